//! What the keys of a function's YAML header mean.

use mir_syntax::{ChunkKind, TextRange, TextSize, line_at, tokens};

use crate::{View, code};

pub(super) fn hover(view: &View<'_>, offset: TextSize) -> Option<(TextRange, String)> {
    let line = line_at(view.text(), offset);
    let section = view.chunk.sections().all.iter().find(|section| section.range.contains_inclusive(offset))?;
    let key = tokens(line.text, line.start).find(|token| token.range().contains(offset))?;
    let is_own = section.key == key.range() || !matches!(&view.text()[section.key], "body" | "machineFunctionInfo");
    let is_key = view.chunk.kind == ChunkKind::Function && view.text()[key.range().end().into()..].starts_with(':');
    let (_, meaning) = MEANINGS.iter().find(|(name, _)| is_own && is_key && *name == key.text)?;
    Some((key.range(), format!("{} {meaning}", code(key.text))))
}

const MEANINGS: &[(&str, &str)] = &[
    ("alignment", "In bytes, of the function's code or of this object."),
    ("exposesReturnsTwice", "The function calls one that may return twice, such as `setjmp`."),
    ("legalized", "GlobalISel's legalizer has run, so the verifier may insist on legal generic instructions."),
    ("regBankSelected", "Every generic virtual register has a bank."),
    (
        "selected",
        "Instruction selection is done: no generic instruction is left, and every virtual register has a class.",
    ),
    ("failedISel", "GlobalISel gave up on the function. Its later passes and the verifier leave it alone."),
    (
        "tracksRegLiveness",
        "The blocks' `liveins:` and the `killed` and `dead` flags are right. Most passes need it, and only then are physical registers checked for being defined.",
    ),
    ("hasWinCFI", "The function has Windows unwind directives."),
    ("noPhis", "There are no PHIs. If it is left out, the body decides."),
    ("isSSA", "Each virtual register has one definition. If it is left out, the body decides."),
    ("noVRegs", "There are no virtual registers. If it is left out, the body decides."),
    ("hasFakeUses", "There is a `FAKE_USE`. If it is left out, the body decides."),
    ("callsEHReturn", "The function calls `llvm.eh.return`."),
    ("callsUnwindInit", "The function calls `llvm.eh.unwind.init`, and so saves every callee-saved register."),
    ("hasEHContTarget", "A block is a valid target for continuing after an exception on Windows."),
    ("hasEHCatchret", "The earlier name of `hasEHContTarget`."),
    ("hasEHScopes", "The function has the scopes of Windows or WebAssembly exception handling."),
    ("hasEHFunclets", "Some blocks are funclets, which have prologues of their own."),
    ("isOutlined", "The machine outliner made this function."),
    (
        "debugInstrRef",
        "Variables are tracked by `DBG_INSTR_REF` and instruction numbers, and not by `DBG_VALUE` alone.",
    ),
    ("failsVerification", "The function is known to be invalid, so the verifier skips it."),
    (
        "tracksDebugUserValues",
        "The allocator keeps debug instructions up to date, so one that names an undefined register is a mistake.",
    ),
    (
        "registers",
        "The class or bank of each virtual register. A row is needless where an operand says the same, as in `%0:gr32`.",
    ),
    ("class", "The register's class or bank; `_` is a generic register without a bank."),
    ("preferred-register", "A hint to the allocator."),
    ("flags", "Flags that only the target understands."),
    ("split-from", "The register that this one was split off from."),
    ("assigned-phys", "The physical register that the allocator has given it."),
    (
        "liveins",
        "The function's arguments: physical registers, each perhaps with the virtual register that it is copied to. The entry block needs its own `liveins:` too.",
    ),
    ("reg", "A physical register."),
    ("virtual-reg", "The virtual register that it is copied to."),
    (
        "calleeSavedRegisters",
        "The registers that the function must preserve, in place of those of its calling convention.",
    ),
    ("frameInfo", "What is known of the stack frame as a whole."),
    ("isFrameAddressTaken", "The function calls `llvm.frameaddress`, and so keeps a frame pointer."),
    ("isReturnAddressTaken", "The function calls `llvm.returnaddress`."),
    ("hasStackMap", "The function has a `STACKMAP`."),
    ("hasPatchPoint", "The function has a `PATCHPOINT`."),
    ("stackSize", "The bytes that the prologue allocates. `prologepilog` sets it."),
    ("offsetAdjustment", "What is added to an object's offset to get its distance from the frame's base."),
    ("maxAlignment", "The greatest alignment of any object. Above the stack's own, the frame is realigned."),
    (
        "adjustsStack",
        "The stack pointer changes in the body, as it does around calls. Once out of SSA form, call-frame pseudos need it.",
    ),
    ("hasCalls", "The function has a call, and so is no leaf."),
    ("framePointerPolicy", "When a frame pointer is kept."),
    ("stackProtector", "The stack object that holds the guard."),
    ("functionContext", "The stack object that holds the context of `setjmp`-based exceptions."),
    (
        "maxCallFrameSize",
        "The most bytes of outgoing arguments for one call. 4294967295 means that it is not yet known.",
    ),
    ("cvBytesOfCalleeSavedRegisters", "The bytes that pushed callee-saved registers take, for CodeView."),
    ("hasOpaqueSPAdjustment", "Something such as inline assembly changes the stack pointer by an unknown amount."),
    ("hasVAStart", "The function calls `llvm.va_start`."),
    ("hasMustTailInVarArgFunc", "A variadic function hands its arguments on in a `musttail` call."),
    ("hasTailCall", "The function has a tail call, which may overwrite its incoming arguments."),
    (
        "isCalleeSavedInfoValid",
        "The callee-saved registers have their slots, so those that are not saved count as live throughout.",
    ),
    ("localFrameSize", "The size of the block in which local objects were laid out early."),
    ("savePoint", "Where shrink-wrapping puts the prologue."),
    ("restorePoint", "Where shrink-wrapping puts the epilogue."),
    (
        "fixedStack",
        "Objects at fixed offsets from the incoming stack pointer, such as arguments. The body names them `%fixed-stack.N`.",
    ),
    ("stack", "Local variables and spill slots. The body names them `%stack.N`."),
    ("id", "The number by which the body refers to it."),
    (
        "type",
        "`spill-slot` for a slot that the allocator made and nothing aliases; `variable-sized` for a dynamic `alloca`.",
    ),
    ("offset", "Of a frame object, in bytes from the stack pointer on entry; of a call, its position in its block."),
    ("size", "In bytes."),
    ("stack-id", "Which stack it lies on. Scalable vectors, for one, have their own."),
    ("isImmutable", "Nothing writes it, so loads from it can be moved and repeated."),
    ("isAliased", "An IR pointer may point to it."),
    ("callee-saved-register", "The register that the prologue saves here."),
    ("callee-saved-restored", "Whether the epilogue loads it back into that register."),
    ("local-offset", "Its offset in the block of local objects."),
    ("debug-info-variable", "The source variable that lives here."),
    ("debug-info-expression", "How the variable's value is got from the location."),
    ("debug-info-location", "Where in the source the variable is declared."),
    ("entry_values", "Variables that are described by a register's value on entry."),
    ("callSites", "For debug information: which register carries each argument of a call."),
    ("bb", "The position of the call's block, from 0."),
    ("fwdArgRegs", "The registers that carry the call's arguments."),
    ("debugValueSubstitutions", "Where a numbered instruction's result went after a pass replaced that instruction."),
    ("constants", "The constant pool. The body names its entries `%const.N`."),
    ("value", "An IR constant with its type."),
    ("isTargetSpecific", "The entry is of a kind that only the target knows, which cannot be read back."),
    ("machineFunctionInfo", "State that the target keeps for the function."),
    ("jumpTable", "The jump tables. The body names them `%jump-table.N`."),
    ("kind", "How each entry of a jump table is encoded."),
    ("entries", "One for each jump table."),
    ("blocks", "The table's targets, in order."),
    ("machineMetadataNodes", "Metadata that passes made after instruction selection, such as scopes of aliasing."),
    ("calledGlobals", "For Windows import call optimisation: which global each call goes to."),
    ("body", "The blocks and their instructions."),
];

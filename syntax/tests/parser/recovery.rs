//! What a mistake is called, how it is fixed, and what survives it.

use mir_syntax::ast::{BlockFlags, OperandKind, RegFlags};

use super::Parsed;

#[test]
fn a_mistake_has_one_plain_message() {
    for (line, diagnostic) in [
        ("OP 1 2", "2: expected `,`, found `2`"),
        ("%0:gr32 =", "=: expected an opcode after `=`"),
        ("%0:gr32 = COPY ...", "...: these dots are not an operand"),
        ("OP 0x10", "0x10: a hexadecimal literal cannot stand here; write it in decimal"),
        ("OP %bb.exit", "%bb.exit: a block is referred to by its number, as in `%bb.1`"),
        ("OP 1 # CHECK: {{.*}}", "#: a comment in a body starts with `;`, not `#`"),
        ("OP debug-locaton !3", "debug-locaton: no operand starts with `debug-locaton`"),
        ("CFI_INSTRUCTION def_cfa_ofset 8", "def_cfa_ofset: `def_cfa_ofset` is not a CFI directive"),
        ("OP $a.lo", "$a.lo: only a virtual register takes a sub-register index"),
        ("OP killed killed $a.lo", "killed killed $a.lo: this register has the same flag twice"),
        ("OP :: (load 4 into @g)", "into: expected `from` for this access"),
        ("OP :: (load 4, align -8)", "-8: an alignment is a power of two"),
        ("predecessors: %bb.1", "predecessors: a block has `successors:` and `liveins:`, but no `predecessors`"),
        ("OP\nliveins: $a", "liveins: `liveins:` must come before the block's instructions"),
        ("A {\nB {\n}\n}", "{: a bundle cannot hold another; is a `}` missing above?"),
        ("A {\nB\nbb.1:", "bb.1: a bundle in the block above has no closing `}`"),
    ] {
        assert_eq!(Parsed::block(line).diagnostics(), [diagnostic]);
    }
}

#[test]
fn a_plain_mistake_is_fixed() {
    for (before, after) in [
        ("OP %0 %1", "OP %0, %1"),
        ("OP #1", "OP 1"),
        ("%0:gr32 OP 1", "%0:gr32 = OP 1"),
        ("%0:_(s32 = OP", "%0:_(s32) = OP"),
        ("OP :: (load (s32) from @g", "OP :: (load (s32) from @g)"),
        ("OP // note", "OP ; note"),
        ("JMP bb.0", "JMP %bb.0"),
        ("successors: bb.0", "successors: %bb.0"),
        ("succesors: %bb.0", "successors: %bb.0"),
        ("liveins: $a, %b", "liveins: $a, $b"),
        ("liveins: a", "liveins: $a"),
        ("OP $a : (load 4)", "OP $a :: (load 4)"),
        ("bb.1", "bb.1:"),
        ("%bb.1:", "bb.1:"),
        ("bb.1.left, right:", "bb.1:"),
    ] {
        let (before, after) = (Parsed::block(before), Parsed::block(after));
        assert_eq!((before.diagnostics().len(), after.diagnostics().len()), (1, 0), "{}", before.text);
        assert_eq!(before.with_fix(), after.text);
    }
}

#[test]
fn a_broken_line_keeps_its_opcode_registers_and_blocks() {
    let parsed = Parsed::block("%1:gr32 = ADD killed %0 ? %bb.2\nRET");
    assert_eq!(parsed.opcodes(), ["ADD", "RET"]);
    assert_eq!(parsed.function.instrs.iter().map(|instr| instr.is_broken).collect::<Vec<_>>(), [true, false]);
    let kinds: Vec<_> = parsed.function.operands.iter().map(|operand| &operand.kind).collect();
    let [OperandKind::Register(def), OperandKind::Register(read), OperandKind::Block(2)] = kinds[..] else {
        panic!("{kinds:?}")
    };
    assert_eq!((def.flags, def.class.is_some(), read.flags), (RegFlags::DEF, true, RegFlags::KILLED));
}

#[test]
fn broken_headers_and_lists_keep_their_numbers() {
    let function = Parsed::body("bb.3 (align:\nsuccessors: %bb.1 %bb.2\nliveins: $a $b").function;
    let broken = BlockFlags::BROKEN_HEADER | BlockFlags::BROKEN_SUCCESSORS | BlockFlags::BROKEN_LIVE_INS;
    assert_eq!((function.blocks[0].number, function.blocks[0].flags), (Some(3), broken));
    assert_eq!((function.successors.len(), function.live_ins.len()), (2, 2));
}

#[test]
fn a_comment_in_the_wrong_style_is_no_instruction() {
    let parsed = Parsed::block("# $a = OP\nliveins: $a\nRET");
    assert_eq!((parsed.diagnostics().len(), parsed.opcodes()), (1, vec!["RET"]));
}

//! What LLVM's names for the operands mean.

use super::encoding::WMMA;
use crate::arch::{AssemblyPrinter, Decoder, OperandRole};
use crate::ir::Instruction;
use crate::target::{Argument, Opcode, Subtarget};

pub(super) struct Named;

/// The bit of a packed source's modifiers that takes its high half from the high half, which is the default.
const OP_SEL_HI: i64 = 8;

impl Decoder for Named {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        let target = subtarget.target();
        let is_packed = is_packed(subtarget, opcode, roles);
        for (index, role) in roles.iter_mut().enumerate() {
            let Some(name) = target.operand_name(opcode, index) else { continue };
            role.meaning = meaning(name);
            if index >= target.desc(opcode).num_defs {
                role.rename(name);
            }
            role.neutral = match name {
                _ if role.class.is_some() => None,
                "simm16" | "imm" | "dpp_ctrl" | "dpp8" | "dmask" | "dim" | "format" | "tgt" | "en" => None,
                "row_mask" | "bank_mask" => Some("15"),
                "dst_sel" | "src0_sel" | "src1_sel" => Some("6"),
                _ if is_packed && name.ends_with("_modifiers") => Some("8"),
                _ => Some("0"),
            };
        }
    }
}

/// A matrix product has its sources packed in one way, so LLVM neither encodes nor prints that it has.
pub(super) fn unencoded_bits(instr: &Instruction<'_>, index: usize) -> i64 {
    let is_modifier =
        || instr.function.target().operand_name(instr.opcode, index).is_some_and(|it| it.ends_with("_modifiers"));
    if instr.desc.ts_flags & WMMA != 0 && is_modifier() { OP_SEL_HI } else { 0 }
}

/// Whether the assembly has to say so if the sources' modifiers are 0.
fn is_packed(subtarget: &Subtarget, opcode: Opcode, roles: &[OperandRole]) -> bool {
    let is_modifier =
        |index| subtarget.target().operand_name(opcode, index).is_some_and(|it| it.ends_with("_modifiers"));
    let length = |modifiers| {
        let arguments = roles.iter().enumerate().map(|(index, role)| match role.class {
            Some(_) => Argument::Virtual(""),
            None => Argument::Immediate(if is_modifier(index) { modifiers } else { 0 }),
        });
        Some(AssemblyPrinter::any_template(subtarget, opcode)?.fill(&arguments.collect::<Vec<_>>())?.text.len())
    };
    (0..roles.len()).any(is_modifier) && length(OP_SEL_HI).zip(length(0)).is_some_and(|(set, clear)| set < clear)
}

fn meaning(name: &str) -> Option<&'static str> {
    Some(match name {
        "src0_modifiers" | "src1_modifiers" | "src2_modifiers" => {
            "Modifiers of the next source: 1 `neg`, 2 `abs` or `neg_hi`, 4 `op_sel`, 8 `op_sel_hi`"
        }
        "op_sel" | "op_sel_hi" | "neg_lo" | "neg_hi" => {
            "Only the assembler uses it; the bits are in the source modifiers"
        }
        "clamp" => "Whether the result saturates",
        "omod" => "Output modifier: the result times 1, 2, 4 or 0.5",
        "old" | "vdst_in" => "What the result keeps where it is not written",
        "dpp_ctrl" | "dpp8" => "The lane from which each lane reads its first source",
        "row_mask" => "The rows of 16 lanes that are written",
        "bank_mask" => "The groups of 4 lanes in each row that are written",
        "bound_ctrl" => "Whether a lane with no valid source reads 0, and is not left unwritten",
        "fi" => "Whether inactive lanes can be read",
        "dst_sel" | "src0_sel" | "src1_sel" => "The byte, word or whole register that is used",
        "dst_unused" => "What becomes of the result's other bits",
        "cpol" => "Cache policy",
        "swz" => "Whether the buffer is swizzled, so that accesses cannot be merged",
        "offset" => "Offset in bytes; in dwords for scalar loads before GFX8",
        "offset0" | "offset1" => "Offset in elements",
        "soffset" => "Scalar offset in bytes",
        "sbase" | "saddr" => "Scalar base address",
        "addr" | "vaddr" | "vaddr0" | "vaddr1" | "vaddr2" => "Address, offset or coordinate of each lane",
        "srsrc" | "rsrc" => "Resource descriptor",
        "ssamp" | "samp" => "Sampler descriptor",
        "dmask" => "The channels that are read or written",
        "gds" => "Whether it uses the global data share, and not the local one",
        "cbsz" | "abid" | "blgp" => "How a matrix source is broadcast between lanes",
        _ => return None,
    })
}

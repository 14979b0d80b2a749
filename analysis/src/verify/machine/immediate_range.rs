//! An immediate that its operand cannot encode. LLVM has these limits only as code, so they are listed here.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::context::Context;
use super::instruction::Instruction;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::target::{ClassId, OperandType};

pub(super) const CODE: Code = Code {
    name: "immediate-range",
    severity: Severity::Error,
    summary: "An immediate is outside what the instruction can encode: a condition code, an x86 scale or displacement, \
              a RISC-V immediate, a MIPS bit field, or a flag of a generic opcode. `llc` lets some of these through.",
    example: "bb.0:\n  liveins: $eflags\n  %0:gr8 = SETCCr 99, implicit $eflags\n",
};

type Limit = (RangeInclusive<i64>, &'static str);

const CONDITION: Limit = (0..=15, "a condition code");

/// The limits of one function's target.
pub(super) struct Ranges {
    /// A target numbers its operand types differently in each LLVM, so each is found through an opcode that has it.
    by_type: SmallVec<[(OperandType, Limit); 4]>,
    family: Family,
}

enum Family {
    X86 { segments: ClassId },
    AArch64,
    Arm,
    Mips,
    Other,
}

impl Ranges {
    pub(super) fn new(cx: &Context<'_>) -> Self {
        let target = cx.target;
        let is_32_bit = !cx.is_mode_guessed() && cx.function.subtarget.triple().starts_with("riscv32");
        let (family, examples): (_, &[(&str, usize, Limit)]) = match target.arch() {
            "x86" => {
                let family = target.class("segment_reg").map_or(Family::Other, |segments| Family::X86 { segments });
                (family, &[("JCC_1", 1, CONDITION)])
            }
            "riscv" => (
                Family::Other,
                &[
                    ("ADDI", 2, (-2048..=2047, "a 12-bit immediate")),
                    ("LUI", 1, (0..=0xf_ffff, "a 20-bit immediate")),
                    ("SLLIW", 2, (0..=31, "a 5-bit immediate")),
                    ("SLLI", 2, (0..=if is_32_bit { 31 } else { 63 }, "a shift amount")),
                ],
            ),
            "aarch64" => (Family::AArch64, &[]),
            "arm" => (Family::Arm, &[]),
            "mips" => (Family::Mips, &[]),
            _ => (Family::Other, &[]),
        };
        let by_type = examples.iter().filter_map(|(opcode, index, limit)| {
            let ty = target.desc(target.opcode(opcode)?).operand(*index)?.ty;
            matches!(ty, OperandType::Target(_)).then(|| (ty, limit.clone()))
        });
        Self { by_type: by_type.collect(), family }
    }
}

pub(super) fn check(cx: &Context<'_>, ranges: &Ranges, instr: &Instruction<'_>) -> Option<Diagnostic> {
    instr.described().find_map(|(index, operand, info)| {
        let value = operand.imm()?;
        let by_type = ranges.by_type.iter().find(|(ty, _)| *ty == info.ty).map(|(_, limit)| limit.clone());
        let (range, what) = match ranges.family {
            _ if instr.is_generic => generic(instr.name(), index),
            Family::X86 { segments } if !matches!(value, 1 | 2 | 4 | 8) && is_scale(cx, instr, index, segments) => {
                let message = format!("the scale of an address is 1, 2, 4 or 8, not {value}");
                return instr
                    .reg(index + 1)
                    .filter(|reg| reg.vreg().is_some() || reg.physical().is_some())
                    .map(|_| cx.report(&CODE, instr.range(index), message));
            }
            Family::X86 { segments } if i32::try_from(value).is_err() && index >= 2 => {
                is_scale(cx, instr, index - 2, segments)
                    .then_some((i32::MIN.into()..=i32::MAX.into(), "a displacement"))
            }
            Family::AArch64 if !CONDITION.0.contains(&value) => {
                (cx.target.condition_operand(instr.opcode) == Some(index)).then_some(CONDITION)
            }
            Family::Arm if info.is_predicate => Some(CONDITION),
            Family::Mips => bit_field(instr, index),
            _ => by_type,
        }?;
        let (low, high) = (range.start(), range.end());
        let message = || match high {
            &i64::MAX => format!("{what} is at least {low}, not {value}"),
            _ => format!("{what} lies between {low} and {high}, and {value} does not"),
        };
        (!range.contains(&value)).then(|| cx.report(&CODE, instr.range(index), message()))
    })
}

fn generic(opcode: &str, index: usize) -> Option<Limit> {
    Some(match (opcode, index) {
        ("G_MEMCPY" | "G_MEMMOVE" | "G_MEMSET", 3) | ("G_BZERO", 2) => (0..=1, "the tail-call flag"),
        ("G_PREFETCH", 1) => (0..=1, "the write flag"),
        ("G_PREFETCH", 2) => (0..=3, "the locality"),
        ("G_PREFETCH", 3) => (0..=1, "the cache type"),
        ("G_IS_FPCLASS", 2) => (0..=1023, "a set of floating-point classes"),
        ("G_UBSANTRAP", 0) => (-128..=255, "the kind of trap"),
        ("G_ASSERT_ALIGN", 2) => (1..=i64::MAX, "an alignment"),
        _ => return None,
    })
}

/// An x86 address is a base, a scale, an index, a displacement and a segment.
fn is_scale(cx: &Context<'_>, instr: &Instruction<'_>, index: usize, segments: ClassId) -> bool {
    let class = |index| cx.function.subtarget.operand_class(instr.opcode, index);
    index > 0 && class(index + 3) == Some(segments) && class(index + 1).is_some() && class(index - 1).is_some()
}

/// The MIPS instructions that extract or insert a field take its position and then its size.
fn bit_field(instr: &Instruction<'_>, index: usize) -> Option<Limit> {
    let (positions, sizes, ends) = match instr.name() {
        "EXT" | "EXT_MM" | "INS" | "INS_MM" | "DINS" => (0..=31, 1..=32, 1..=32),
        "DEXT" => (0..=31, 1..=32, 1..=63),
        "DEXTM" => (0..=31, 33..=64, 33..=64),
        "DINSM" => (0..=31, 2..=64, 33..=64),
        "DEXTU" | "DINSU" => (32..=63, 1..=32, 33..=64),
        _ => return None,
    };
    let position = instr.imm(2)?;
    match index {
        2 => Some((positions, "the position of this field")),
        3 if positions.contains(&position) => {
            let (least, most) = (ends.start() - position, ends.end() - position);
            Some((least.max(*sizes.start())..=most.min(*sizes.end()), "at this position, the size of the field"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::check_faults;

    #[test]
    fn x86_conditions_and_addresses() {
        check_faults(
            "
            bb.0:
              liveins: $rdi, $eflags
              $al = SETCCr 16, implicit $eflags
            ;              ^^ error[immediate-range] a condition code lies between 0 and 15
              $al = SETCCr 15, implicit $eflags
              $eax = MOV32rm $rdi, 3, $rdi, 0, $noreg
            ;                      ^ error[immediate-range] the scale of an address is 1, 2, 4 or 8
              $eax = MOV32rm $rdi, 0, $noreg, 3, $noreg
              $rax = LEA64r $rdi, 8, $rdi, 2147483648, $noreg
            ;                              ^^^^^^^^^^ error[immediate-range] a displacement
              $rax = MOV64ri 2147483648
            ",
        );
    }

    #[test]
    fn other_targets() {
        check_faults(
            "
            # -mtriple=aarch64
            bb.0:
              liveins: $w0, $nzcv
              $w0 = CSELWr $w0, $w0, 16, implicit $nzcv
            ;                        ^^ error[immediate-range]
              $w0 = ADDWri $w0, 16, 0
            ",
        );
        check_faults(
            "
            # -mtriple=riscv32
            bb.0:
              $x5 = ADDI $x0, -2048
              $x5 = ADDI $x0, 2048
            ;                 ^^^^ error[immediate-range]
              $x5 = SLLI $x5, 32
            ;                 ^^ error[immediate-range]
            ",
        );
        check_faults(
            "
            # -mtriple=mips -mcpu=mips32r2
            bb.0:
              $v0 = EXT $zero, 24, 8
              $v0 = EXT $zero, 24, 9
            ;                      ^ error[immediate-range] at this position, the size of the field lies between 1 and 8
            ",
        );
    }
}

//! An immediate that its operand cannot encode. The limits of each target are among its rules in `arch`.

use std::ops::RangeInclusive;

use mir_model::arch::{Violation, check_range};
use mir_model::ir::Instruction;
use mir_model::target::Generic;

use super::{Code, Severity};

pub(super) const CODE: Code = Code {
    name: "immediate-range",
    severity: Severity::Error,
    summary: "An immediate is outside what the instruction can encode: a condition code, an x86 scale or displacement, \
              a RISC-V immediate, a MIPS bit field, or a flag of a generic opcode. `llc` lets some of these through. \
              It is a warning where the limit comes from the target's description.",
    example: "bb.0:\n  liveins: $eflags\n  %0:gr8 = SETCCr 99, implicit $eflags\n",
};

/// The limits of the generic opcodes.
pub(super) fn check(instr: &Instruction<'_>) -> Option<Violation> {
    let limited = |index| {
        let (range, what) = limit(instr.generic?, index)?;
        check_range(instr, index, range, what)
    };
    if instr.is_generic { (0..instr.declared).find_map(limited) } else { None }
}

fn limit(opcode: Generic, index: usize) -> Option<(RangeInclusive<i64>, &'static str)> {
    Some(match (opcode, index) {
        (Generic::Memcpy | Generic::Memmove | Generic::Memset, 3) | (Generic::Bzero, 2) => {
            (0..=1, "the tail-call flag")
        }
        (Generic::Prefetch, 1) => (0..=1, "the write flag"),
        (Generic::Prefetch, 2) => (0..=3, "the locality"),
        (Generic::Prefetch, 3) => (0..=1, "the cache type"),
        (Generic::IsFpClass, 2) => (0..=1023, "a set of floating-point classes"),
        (Generic::Ubsantrap, 0) => (-128..=255, "the kind of trap"),
        (Generic::AssertAlign, 2) => (1..=i64::MAX, "an alignment"),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn x86_conditions_and_addresses() {
        check_verifier(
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
        check_verifier(
            "
            # -mtriple=aarch64
            bb.0:
              liveins: $w0, $nzcv
              $w0 = CSELWr $w0, $w0, 16, implicit $nzcv
            ;                        ^^ error[immediate-range]
              $w0 = ADDWri $w0, 16, 0
            ",
        );
        check_verifier(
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
        check_verifier(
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

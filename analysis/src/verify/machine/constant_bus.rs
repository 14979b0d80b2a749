//! An AMDGPU instruction with more scalar sources than its encoding can carry.
//!
//! Which constants are inline depends on the operand's type, so only those that are inline for no type count.

use smallvec::SmallVec;

use super::context::Context;
use super::instruction::Instruction;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::ir::{Operand, Reg, RegClass};
use crate::wording::plural;

pub(super) const CODE: Code = Code {
    name: "constant-bus",
    severity: Severity::Warning,
    summary: "An AMDGPU vector instruction reads more SGPRs and literals than the constant bus carries (one before \
              GFX10, then two), or a scalar instruction has two different literals.",
    example: "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 %s\n---\nname: f\nbody: |\n  bb.0:\n    \
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec\n",
};

/// The encodings among the target's flags: SOP2 and SOPC; VOP1, VOP2, VOPC and VOP3.
const SCALAR: u64 = 0b11 << 3;
const VECTOR: u64 = 0b1111 << 7;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Register(Reg),
    Literal(i32),
}

/// How many scalar sources a vector instruction may have; `None` on other targets.
pub(super) fn width(cx: &Context<'_>) -> Option<usize> {
    let is_wide = || cx.is_mode_guessed() || cx.function.subtarget.has_feature("gfx10-insts");
    (cx.target.arch() == "amdgcn").then(|| 1 + usize::from(is_wide()))
}

pub(super) fn check(cx: &Context<'_>, width: usize, instr: &Instruction<'_>) -> Option<Diagnostic> {
    let (name, encoding) = (instr.name(), instr.desc.ts_flags);
    let is_vector = name.starts_with("V_DUAL_") || (encoding & VECTOR != 0 && !name.starts_with("V_WRITELANE"));
    if !is_vector && encoding & SCALAR == 0 {
        return None;
    }
    let (limit, noun) = if is_vector { (width, "SGPR or literal operand") } else { (1, "literal") };
    let mut sources = SmallVec::<[Source; 4]>::new();
    let carry = instr.regs().skip_while(|&(index, _)| index < instr.explicit).find_map(|(_, operand)| {
        operand
            .physical()
            .filter(|&reg| is_vector && !operand.is_def() && cx.target.register_name(reg).starts_with("vcc"))
    });
    let room = limit - usize::from(carry.is_some());
    for (index, operand, _) in instr.described() {
        let source = match *operand {
            Operand::Reg(operand) if is_vector && !operand.is_def() && is_sgpr(cx, operand.reg) => {
                let is_carry = operand.physical().zip(carry).is_some_and(|(reg, carry)| cx.target.overlap(reg, carry));
                (!is_carry).then_some(Source::Register(operand.reg))
            }
            Operand::Imm(value) if is_literal(value) => {
                cx.function.subtarget.operand_class(instr.opcode, index).map(|_| Source::Literal(value as i32))
            }
            _ => None,
        };
        sources.extend(source.filter(|source| !sources.contains(source)));
        if sources.len() > room {
            let counting = if carry.is_some() { ", counting its implicit `$vcc`" } else { "" };
            let message = format!("`{name}` can have only {}{counting}", plural(limit, noun));
            return Some(cx.report(&CODE, instr.range(index), message));
        }
    }
    None
}

fn is_sgpr(cx: &Context<'_>, reg: Reg) -> bool {
    let name = match reg {
        Reg::Physical(reg) => cx.target.register_name(reg),
        Reg::Virtual(vreg) => match cx.function.vregs[vreg].class {
            RegClass::Class(class) => cx.target.class_name(class),
            _ => return false,
        },
        Reg::None | Reg::Unknown => return false,
    };
    ["sgpr", "sreg_", "vcc"].iter().any(|prefix| name.starts_with(prefix)) && !name.starts_with("sgpr_null")
}

/// The inline constants are small integers, small powers of two in each floating-point format, and 1/2π.
fn is_literal(value: i64) -> bool {
    const ENDS_OF_INVERSE_TAU: [u16; 4] = [0x3118, 0x3e22, 0xf983, 0xc882];
    !(-16..=64).contains(&(value as i16)) && value & 0x7f != 0 && !ENDS_OF_INVERSE_TAU.contains(&(value as u16))
}

#[cfg(test)]
mod tests {
    use crate::testing::check_faults;

    #[test]
    fn the_width_depends_on_the_generation() {
        check_faults(
            "
            # -mtriple=amdgcn -mcpu=gfx900
            bb.0:
              liveins: $sgpr0, $sgpr1
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec
            ;                                ^^^^^^ warning[constant-bus]
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr0, implicit $exec
              $vgpr0 = V_AND_B32_e64 $sgpr0, 1065353216, implicit $exec
              $sgpr2 = S_AND_B32 100, 200, implicit-def $scc
            ;                         ^^^ warning[constant-bus]
              $sgpr2 = S_AND_B32 100, 64, implicit-def $scc
            ",
        );
        check_faults(
            "
            # -mtriple=amdgcn -mcpu=gfx1030
            bb.0:
              liveins: $sgpr0, $sgpr1
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec
            ",
        );
    }
}

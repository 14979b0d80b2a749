//! An instruction with more scalar sources than its encoding can carry.
//!
//! Which constants are inline depends on the operand's type, so only those that are inline for no type count.

use smallvec::SmallVec;

use super::encoding::{SCALAR, VECTOR, VOP3};
use crate::arch::limits::refuse_literal;
use crate::arch::{Check, Violation, ViolationKind};
use crate::ir::{Function, Instruction, Operand, Reg, RegClass};
use crate::phrases::plural;

/// These have one scalar source on every CPU.
const WIDE_SHIFTS: [&str; 6] = [
    "V_LSHLREV_B64_e64",
    "V_LSHL_B64_e64",
    "V_LSHRREV_B64_e64",
    "V_LSHR_B64_e64",
    "V_ASHRREV_I64_e64",
    "V_ASHR_I64_e64",
];

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Register(Reg),
    Literal(i32),
}

pub(super) fn rule(function: &Function) -> Check<'_> {
    let is_gfx10 = function.is_mode_guessed() || function.subtarget.has_feature("gfx10-insts");
    Box::new(move |instr| check(instr, is_gfx10))
}

/// From GFX10 on, a vector instruction may have two scalar sources, and VOP3 a literal.
fn check(instr: &Instruction<'_>, is_gfx10: bool) -> Option<Violation> {
    let function = instr.function;
    let name = instr.name();
    let encoding = instr.desc.ts_flags;
    let is_vector = name.starts_with("V_DUAL_") || (encoding & VECTOR != 0 && !name.starts_with("V_WRITELANE"));
    if !is_vector && encoding & SCALAR == 0 {
        return None;
    }
    let width = if is_gfx10 && !WIDE_SHIFTS.contains(&name) { 2 } else { 1 };
    let (limit, noun) = if is_vector { (width, "SGPR or literal operand") } else { (1, "literal") };
    let mut sources = SmallVec::<[Source; 4]>::new();
    let implicit = instr.regs().filter(|&(index, operand)| is_vector && index >= instr.explicit && !operand.is_def());
    let is_vcc = |&reg: &_| function.target().register_name(reg).starts_with("vcc");
    let carry = implicit.filter_map(|(_, operand)| operand.physical()).find(is_vcc);
    let room = limit - usize::from(carry.is_some());
    for (index, operand, _) in instr.described() {
        let source = match *operand {
            Operand::Reg(operand) if is_vector && !operand.is_def() && is_sgpr(function, operand.reg) => {
                let is_carry =
                    operand.physical().zip(carry).is_some_and(|(reg, carry)| function.target().overlap(reg, carry));
                (!is_carry).then_some(Source::Register(operand.reg))
            }
            // The constant of `V_FMAAK` and its kin is always a literal.
            Operand::Imm(value) if is_vector && function.target().operand_name(instr.opcode, index) == Some("imm") => {
                Some(Source::Literal(value as i32))
            }
            Operand::Imm(value) if is_literal(value) => {
                function.subtarget.operand_class(instr.opcode, index).map(|_| Source::Literal(value as i32))
            }
            _ => None,
        };
        sources.extend(source.filter(|source| !sources.contains(source)));
        let literals = sources.iter().filter(|source| matches!(source, Source::Literal(_))).count();
        if literals > 0 && sources.len() <= room && encoding & VOP3 != 0 && !is_gfx10 {
            return Some(refuse_literal(instr, index));
        }
        if literals > 1 {
            return Some(ViolationKind::ConstantBus.at(index, format!("`{name}` can have only 1 literal")));
        }
        if sources.len() > room {
            let counting = if carry.is_some() { ", counting its implicit `$vcc`" } else { "" };
            let reason = format!("`{name}` can have only {}{counting}", plural(limit, noun));
            return Some(Violation { kind: ViolationKind::ConstantBus, operand: index, reason });
        }
    }
    None
}

pub(super) fn is_sgpr(function: &Function, reg: Reg) -> bool {
    let name = match reg {
        Reg::Physical(reg) => function.target().register_name(reg),
        Reg::Virtual(vreg) => match function.vregs[vreg].class {
            RegClass::Class(class) => function.target().class_name(class),
            _ => return false,
        },
        Reg::None | Reg::Unknown => return false,
    };
    ["sgpr", "sreg_", "vcc"].iter().any(|prefix| name.starts_with(prefix)) && !name.starts_with("sgpr_null")
}

/// The inline constants are the integers from −16 to 64, and in each floating-point format ±0.5, ±1, ±2, ±4 and 1/2π.
pub(super) fn is_literal(value: i64) -> bool {
    // The bits of 0.5, one step of the exponent, the sign and 1/2π: in half, bfloat, single and double precision.
    const FORMATS: [[u64; 4]; 4] = [
        [0x3800, 1 << 10, 1 << 15, 0x3118],
        [0x3f00, 1 << 7, 1 << 15, 0x3e22],
        [0x3f00_0000, 1 << 23, 1 << 31, 0x3e22_f983],
        [0x3fe0 << 48, 1 << 52, 1 << 63, 0x3fc4_5f30_6dc9_c882],
    ];
    let is_inline = |&[half, step, sign, inverse_tau]: &[u64; 4]| {
        // A narrow value may be written with a sign or without.
        let unused = sign.leading_zeros();
        let bits = value.cast_unsigned() << unused >> unused;
        let signed = value << unused >> unused;
        let is_float = bits == inverse_tau || (0..4).any(|power| bits & !sign == half + power * step);
        (value == signed || value.cast_unsigned() == bits) && (is_float || (-16..=64).contains(&signed))
    };
    !FORMATS.iter().any(is_inline)
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn a_round_number_is_a_literal() {
        check_verifier(
            "
            # -mtriple=amdgcn -mcpu=gfx900
            bb.0:
              liveins: $sgpr0
              $sgpr2 = S_OR_B32 128, 1024, implicit-def $scc
            ;                        ^^^^ warning[constant-bus]
              $vgpr0 = V_OR_B32_e64 $sgpr0, 65536, implicit $exec
            ;                               ^^^^^ warning[constant-bus]
              $vgpr0 = V_OR_B32_e64 $sgpr0, -1065353216, implicit $exec
              $vgpr0 = V_OR_B32_e64 $sgpr0, 4294967280, implicit $exec
              $vgpr0 = V_OR_B32_e64 $sgpr0, 1042479491, implicit $exec
            ",
        );
    }

    #[test]
    fn literals_and_wide_shifts_have_their_own_limits() {
        check_verifier(
            "
            # -mtriple=amdgcn -mcpu=gfx900
            bb.0:
              $vgpr0 = V_OR_B32_e64 undef $vgpr0, 1000, implicit $exec
            ;                                     ^^^^ warning[immediate-range]
            ",
        );
        check_verifier(
            "
            # -mtriple=amdgcn -mcpu=gfx1100
            bb.0:
              liveins: $sgpr0_sgpr1, $sgpr2
              $vgpr0 = V_OR_B32_e64 1000, 1000, implicit $exec
              $vgpr0 = V_OR_B32_e64 1000, 2000, implicit $exec
            ;                             ^^^^ warning[constant-bus]
              $vgpr0_vgpr1 = V_LSHLREV_B64_e64 $sgpr2, $sgpr0_sgpr1, implicit $exec
            ;                                          ^^^^^^^^^^^^ warning[constant-bus]
            ",
        );
    }

    #[test]
    fn the_width_depends_on_the_generation() {
        check_verifier(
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
        check_verifier(
            "
            # -mtriple=amdgcn -mcpu=gfx1030
            bb.0:
              liveins: $sgpr0, $sgpr1
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec
            ",
        );
    }
}

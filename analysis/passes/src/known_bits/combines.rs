//! The instructions that the known bits show to be needless, as GlobalISel's `redundant_and`, `redundant_or`,
//! `redundant_sext_inreg`, `zext_trunc_fold` and `icmp_to_true_false_known_bits` would.

use mir_model::ids::InstrId;
use mir_model::ir::{Function, Instruction, VReg};
use mir_model::target::Generic;

use super::{Bits, KnownBits};
use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Combine {
    pub instr: InstrId,
    pub result: VReg,
    pub redundancy: Redundancy,
}

/// The register is the one that has the result's value already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redundancy {
    /// An AND that clears no bit, or an OR that sets none.
    Mask(VReg),
    Extension(VReg),
    /// A comparison with this outcome.
    Decided(bool),
}

impl Facts {
    pub fn combine_at(&self, id: InstrId) -> Option<Combine> {
        use Generic::*;
        let function = &self.function;
        function.instrs[id].generic.filter(|it| matches!(it, And | Or | SextInReg | Zext | Sext | ICmp))?;
        let instr = Instruction::new(function, id)?;
        let result = instr.vreg(0).filter(|&vreg| function.single_def(vreg).is_some())?;
        Some(Combine { instr: id, result, redundancy: redundancy(&instr, self.known_bits()?)? })
    }
}

fn redundancy(instr: &Instruction<'_>, known: &KnownBits) -> Option<Redundancy> {
    let function = instr.function;
    let bits = |vreg| known.of_element(function, vreg).filter(|pieces| pieces.len() == 1).map(|pieces| pieces[0]);
    let ty = instr.ty(0)?;
    let has_same_type = |&vreg: &VReg| function.vregs[vreg].ty == Some(ty);
    let width = function.element_bits(ty);
    let found = match instr.generic? {
        generic @ (Generic::And | Generic::Or) => {
            let [a, b] = [instr.vreg(1).filter(has_same_type)?, instr.vreg(2).filter(has_same_type)?];
            let is_within = |inner: Bits, outer: Bits| inner.possible() & !outer.ones == 0;
            let keeps =
                |kept, other| if generic == Generic::And { is_within(kept, other) } else { is_within(other, kept) };
            let pairs = [(a, bits(a)?, bits(b)?), (b, bits(b)?, bits(a)?)];
            Redundancy::Mask(pairs.into_iter().find(|&(_, kept, other)| keeps(kept, other))?.0)
        }
        Generic::SextInReg => {
            let source = instr.vreg(1).filter(has_same_type)?;
            let is_extended = i64::from(bits(source)?.sign_bits) > i64::from(width).saturating_sub(instr.imm(2)?);
            is_extended.then_some(Redundancy::Extension(source))?
        }
        generic @ (Generic::Zext | Generic::Sext) => {
            let source = truncated(function, instr.vreg(1)?).filter(has_same_type)?;
            let added = width.checked_sub(function.element_bits(instr.ty(1)?))?;
            let known = bits(source)?;
            let is_extended =
                if generic == Generic::Zext { known.leading_zeros() >= added } else { known.sign_bits > added };
            is_extended.then_some(Redundancy::Extension(source))?
        }
        _ if ty.lanes == 0 => Redundancy::Decided(bits(instr.vreg(0)?)?.value()? != 0),
        _ => return None,
    };
    Some(found)
}

/// The register of which `vreg` is a truncation.
fn truncated(function: &Function, vreg: VReg) -> Option<VReg> {
    Instruction::new(function, function.single_def(vreg)?.instr)
        .filter(|it| it.generic == Some(Generic::Trunc))?
        .vreg(1)
}

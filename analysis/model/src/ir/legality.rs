//! What GlobalISel's legalizer does with an instruction, and where GlobalISel has given up.

use mir_syntax::ast::{ElementKind, Llt, MemSize};
use smallvec::SmallVec;

use super::{Function, InstrId, Instruction, MemOperand, RegClass};
use crate::target::{Access, Generic, InstrFlags, LegalityQuery, LegalizeStep, OperandType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Legality {
    /// On the function's subtarget.
    pub step: LegalizeStep,
    /// False if that subtarget is a guess, and another does otherwise.
    pub is_sure: bool,
    /// Whether the instruction may stay, unless that differs between the possible subtargets.
    pub is_legal: Option<bool>,
}

impl Function {
    /// Whether the subtarget has the very features that the code is meant for.
    pub fn has_known_features(&self) -> bool {
        self.origin.has_known_features
            && self.subtarget.is_cpu_recognized()
            && !self.target().arch().is_mode_open(&self.subtarget)
    }

    /// Whether GlobalISel has given the function up, or has then emptied it for SelectionDAG.
    pub fn is_abandoned(&self) -> bool {
        self.syntax.properties.failed_isel || (self.syntax.is_dump && !self.syntax.is_excerpt && self.cfg.is_empty())
    }

    /// In a function that is printed just after GlobalISel has failed, the instruction that it most likely failed on.
    /// Each pass stops at once, so that is the first in its own order that it has left undone.
    pub fn failed_instr(&self) -> Option<InstrId> {
        let all = self.cfg.reverse_postorder().iter().flat_map(|&block| self.instrs_of(block));
        let all = all.filter_map(|id| Instruction::new(self, id));
        let mut generic = all.filter(|it| it.desc.flags.contains(InstrFlags::GENERIC));
        let properties = self.syntax.properties;
        let found = if properties.selected {
            // If nothing of its block is done, the failure lay at the top of the block before.
            generic.next_back().filter(|it| self.instrs_of(self.parent(it.id)).next_back() != Some(it.id))
        } else if properties.reg_bank_selected {
            let lacks_bank = |vreg| self.vregs[vreg].class == RegClass::Generic;
            generic.find(|it| self.virtual_results(it.id).any(lacks_bank))
        } else if properties.legalized {
            let illegal = generic.filter_map(|it| Some((it.legality()?.step, it))).filter(|it| !it.0.may_stay());
            illegal.max_by_key(|(step, it)| (*step == LegalizeStep::Unsupported, !it.is_artifact())).map(|it| it.1)
        } else {
            None
        };
        found.map(|it| it.id)
    }
}

impl Instruction<'_> {
    /// `None` for an instruction that is not generic, and where LLVM was not asked.
    pub fn legality(&self) -> Option<Legality> {
        let function = self.function;
        if !self.desc.flags.contains(InstrFlags::GENERIC) || !function.target().knows_legality() {
            return None;
        }
        if self.is_beyond_legalizer_rules() {
            return Some(Legality { step: LegalizeStep::Legal, is_sure: true, is_legal: Some(true) });
        }
        let query = self.legality_query()?;
        let step = function.subtarget.legalize_rules(self.opcode)?.step(&query)?;
        let mut found = Legality { step, is_sure: true, is_legal: Some(step.may_stay()) };
        if !function.has_known_features() {
            for other in function.target().all_legalize_rules(self.opcode).filter_map(|rules| rules.step(&query)) {
                found.is_sure &= other == step;
                if other.may_stay() != step.may_stay() {
                    return Some(Legality { is_legal: None, ..found });
                }
            }
        }
        Some(found)
    }

    /// Hints and a target's own generic opcodes stay as they are, and intrinsics go to the target's code.
    pub fn is_beyond_legalizer_rules(&self) -> bool {
        use Generic::*;
        !self.is_generic
            || self.calls_intrinsic()
            || matches!(self.generic, Some(AssertSext | AssertZext | AssertAlign))
    }

    /// The legalizer first tries to cancel these against each other, and so may need no rule for them.
    pub fn is_artifact(&self) -> bool {
        use Generic::*;
        matches!(
            self.generic,
            Some(Trunc | Zext | AnyExt | Sext | MergeValues | UnmergeValues | ConcatVectors | BuildVector | Extract)
        )
    }

    /// For each type index, the operand that has that type.
    pub fn typed_operands(&self) -> SmallVec<[usize; 3]> {
        let mut seen = SmallVec::<[u8; 3]>::new();
        let mut found = SmallVec::new();
        for (position, _, info) in self.described() {
            if let OperandType::Generic(index) = info.ty
                && !seen.contains(&index)
            {
                seen.push(index);
                let is_source = self.generic == Some(Generic::UnmergeValues) && index == 1;
                found.push(if is_source { self.explicit - 1 } else { position });
            }
        }
        found
    }

    pub fn legality_query(&self) -> Option<LegalityQuery> {
        Some(LegalityQuery {
            opcode: self.opcode,
            types: self.typed_operands().iter().map(|&operand| self.ty(operand)).collect::<Option<_>>()?,
            access: self.function.memory(self.id).next().and_then(|access| self.access(access)),
        })
    }

    fn access(&self, access: MemOperand<'_>) -> Option<Access> {
        let ty = match access.size() {
            MemSize::Type(ty) => ty,
            MemSize::Bytes(bytes) => {
                let element = u32::try_from(bytes).ok()?.checked_mul(8)?;
                Llt { element, lanes: 0, kind: ElementKind::Scalar, is_scalable: false }
            }
            MemSize::Unknown => return None,
        };
        let natural = || {
            let bytes = (u64::from(self.function.element_bits(ty)) * u64::from(ty.lanes.max(1))).div_ceil(8);
            1 << (bytes.next_power_of_two() | access.offset().cast_unsigned()).trailing_zeros()
        };
        Some(Access { ty, align: access.align().unwrap_or_else(natural), ordering: access.ordering() })
    }
}

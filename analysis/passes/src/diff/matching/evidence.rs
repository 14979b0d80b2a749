//! The parts that keys are made of: what is known of an instruction, in terms that mean the same in both versions.

use itertools::Itertools;
use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::{Operand, Reg, RegOperand, Role};
use mir_model::target::InstrFlags;

use super::{Matcher, OLD, is_lowered_phi};
use crate::diff::renaming::{Name, name};
use crate::diff::shape::mix;

impl Matcher<'_> {
    /// Equal for the two of a pair.
    pub(super) fn label(&self, side: usize, instr: InstrId) -> Option<u64> {
        let new = if side == OLD { self.pairs.to_new[instr] } else { self.pairs.to_old[instr].map(|_| instr) };
        new.map(|new| mix(new.index()))
    }

    pub(super) fn home(&self, side: usize, instr: InstrId) -> Option<BlockId> {
        self.homes[side][self.sides[side].function.parent(instr)]
    }

    pub(super) fn opcode(&self, side: usize, instr: InstrId) -> &str {
        self.sides[side].function.opcode_name(instr)
    }

    pub(super) fn memory(&self, side: usize, instr: InstrId) -> Option<u64> {
        Some(self.sides[side].memory[instr]).filter(|&hash| hash != 0)
    }

    /// The shape and the memory operands.
    pub(super) fn detail(&self, side: usize, instr: InstrId) -> u64 {
        mix((self.sides[side].shape(instr), self.sides[side].memory[instr]))
    }

    /// The detail, and the explicit registers, blocks and frame objects by their new names.
    pub(super) fn spelling(&self, side: usize, instr: InstrId) -> u64 {
        let function = self.sides[side].function;
        let operands = function.operands(instr).iter();
        operands.fold(self.detail(side, instr), |hash, operand| match operand {
            Operand::Reg(operand) if operand.is_implicit() => hash,
            Operand::Reg(operand) => mix((hash, self.register(side, operand))),
            &Operand::Block(Some(block)) => mix((hash, self.homes[side][block])),
            _ => mix((hash, Name::of_object(function, operand).map(|it| self.now(side, it)))),
        })
    }

    pub(super) fn now(&self, side: usize, name: Name) -> Name {
        if side == OLD { self.names.get(&name).map_or(name, |it| it.1) } else { name }
    }

    /// A physical register goes by its lowest unit, which its sub-registers share.
    pub(super) fn register(&self, side: usize, operand: &RegOperand) -> u64 {
        let function = self.sides[side].function;
        match name(function, operand).map(|name| self.now(side, name)) {
            Some(Name::Physical(reg)) => {
                let part = operand.subreg.and_then(|index| function.target().subreg(reg, index)).unwrap_or(reg);
                mix(function.target().units(part).next())
            }
            other => mix(other),
        }
    }

    pub(super) fn result(&self, side: usize, instr: InstrId) -> Option<u64> {
        self.sides[side].result(instr).map(|result| self.register(side, result))
    }

    pub(super) fn virtual_result(&self, side: usize, instr: InstrId) -> Option<u64> {
        let result = self.sides[side].result(instr)?;
        matches!(result.reg, Reg::Virtual(_)).then(|| self.register(side, result))
    }

    /// Equal for an old PHI and the copy that it became.
    pub(super) fn phi_result(&self, side: usize, instr: InstrId) -> Option<u64> {
        let own = &self.sides[side];
        let counts = if side == OLD { own.function.is_phi(instr) } else { is_lowered_phi(own, instr) };
        if counts { Some(mix((self.home(side, instr), name(own.function, own.result(instr)?)?))) } else { None }
    }

    /// The physical registers of a copy, where they are those that a calling convention or an opcode asks for.
    pub(super) fn fixed_registers(&self, side: usize, instr: InstrId) -> Option<u64> {
        let function = self.sides[side].function;
        let [to, from] = [0, 1].map(|index| function.operands(instr).get(index)?.reg()?.physical());
        let fixed = to.map(|to| mix((0, to))).or(from.map(|from| mix((1, from))));
        if function.instrs[instr].role == Role::Copy && self.has_vregs { fixed } else { None }
    }

    pub(super) fn is_last_definition(&self, side: usize, instr: InstrId) -> bool {
        let function = self.sides[side].function;
        let defs = self.sides[side].result(instr).and_then(RegOperand::vreg).map_or(&[][..], |it| function.defs(it));
        let later = defs.get(defs.partition_point(|def| def.instr <= instr));
        later.is_none_or(|def| function.parent(def.instr) != function.parent(instr))
    }

    /// Copies come and go all the time, so one that only looks like another is not taken for it.
    pub(super) fn is_computation(&self, side: usize, instr: InstrId) -> bool {
        let role = self.sides[side].function.instrs[instr].role;
        !matches!(role, Role::Copy | Role::ImplicitDef | Role::Kill) && !role.is_note()
    }

    pub(super) fn is_spill_code(&self, side: usize, instr: InstrId) -> bool {
        self.sides[side].facts.spill_at(instr).is_some_and(|spill| !spill.is_folded)
    }

    /// A branch is not moved to another block, but made anew there.
    pub(super) fn can_travel(&self, side: usize, instr: InstrId) -> bool {
        !self.sides[side].function.instrs[instr].flags.contains(InstrFlags::BRANCH)
    }

    pub(super) fn real_readers(&self, side: usize, instr: InstrId) -> impl Iterator<Item = InstrId> {
        let readers = self.sides[side].values().readers[instr].iter().copied().dedup();
        readers.filter(move |&it| self.is_computation(side, it) && !self.sides[side].function.is_phi(it))
    }

    pub(super) fn paired_readers(&self, side: usize, instr: InstrId) -> Option<u64> {
        let labels = self.real_readers(side, instr).filter_map(|reader| self.label(side, reader));
        Some(unordered(labels)).filter(|&hash| hash != 0)
    }

    pub(super) fn paired_inputs(&self, side: usize, instr: InstrId) -> Option<u64> {
        let labels = self.sides[side].values().sources(instr).filter_map(|def| self.label(side, def)).sorted().dedup();
        Some(unordered(labels)).filter(|&hash| hash != 0)
    }

    /// What an instruction without a result is for.
    pub(super) fn kind(&self, side: usize, instr: InstrId) -> Option<u64> {
        let info = self.sides[side].function.instrs[instr];
        let purposes =
            InstrFlags::CALL | InstrFlags::RETURN | InstrFlags::BRANCH | InstrFlags::BARRIER | InstrFlags::MAY_STORE;
        (self.sides[side].result(instr).is_none() && self.is_computation(side, instr))
            .then(|| mix((info.flags & purposes).bits()))
    }
}

pub(super) fn unordered(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.map(mix).fold(0, u64::wrapping_add)
}

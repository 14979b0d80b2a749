//! What the instruction that made a term tells of it, where its meaning is unknown.

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_model::meaning::Op;
use mir_model::target::InstrFlags;
use mir_syntax::ast::MiFlags;

use super::walk::Walk;
use crate::validate::program::world;
use crate::validate::terms::Term;

/// How far a value is followed back through instructions that may only copy it.
pub(super) const MOST_COPIED_TERMS: usize = 24;
/// An unknown instruction may ignore the bits above these.
const SURELY_READ: u32 = 32;

impl Walk<'_> {
    fn maker(&self, side: usize, term: Term) -> Option<InstrId> {
        Some(self.trace(side).instr(self.trace(side).maker(term)?))
    }

    pub(super) fn maker_has(&self, side: usize, term: Term, flags: InstrFlags) -> bool {
        self.maker(side, term)
            .is_some_and(|it| self.versions.programs[side].function.instrs[it].flags.intersects(flags))
    }

    /// Whether the old version makes `term` by an instruction that never just hands on a value that is there already.
    pub(super) fn computes(&self, term: Term) -> bool {
        let is_arithmetic =
            self.maker_has(0, term, InstrFlags::MAY_RAISE_FP_EXCEPTION | InstrFlags::CALL | InstrFlags::SIDE_EFFECTS);
        self.pair.terms.op(term) == Op::Load
            || is_arithmetic && !self.maker_has(0, term, InstrFlags::COMPARE | InstrFlags::GENERIC)
    }

    /// Whether the description says which operands of the maker of `term` commute, so that others do not.
    pub(super) fn has_known_swaps(&self, term: Term) -> bool {
        let function = self.versions.programs[0].function;
        self.maker(0, term).and_then(|it| function.desc(it)).is_some_and(|desc| desc.commutable_pairs().len() > 0)
    }

    /// Whether an unknown function may give the same with its operands in another order, or in another tree.
    pub(super) fn may_be_rearranged(&self, side: usize, term: Term) -> bool {
        let function = self.versions.programs[side].function;
        let may_reassociate = |instr| function.instr_syntax(instr).flags.contains(MiFlags::REASSOC);
        matches!(self.pair.terms.op(term), Op::Unknown(_))
            && (self.maker_has(side, term, InstrFlags::COMMUTABLE | InstrFlags::COMPARE)
                || self.maker(side, term).is_some_and(may_reassociate))
    }

    /// How many low bits of its operands a term is sure to depend on.
    pub(super) fn surely_read(&self, term: Term) -> u32 {
        let is_float_arithmetic = |side: usize| {
            let function = self.versions.programs[side].function;
            let Some(opcode) = self.maker(side, term).and_then(|it| function.instrs[it].opcode) else { return false };
            let operands = 0..function.target().desc(opcode).operands().len();
            self.maker_has(side, term, InstrFlags::MAY_RAISE_FP_EXCEPTION)
                && operands.filter_map(|index| function.subtarget.operand_class(opcode, index)).all_equal()
        };
        if (0..2).any(is_float_arithmetic) { 64 } else { SURELY_READ }
    }

    pub(super) fn is_memory(&self, term: Term) -> bool {
        let op = self.pair.terms.op(term);
        op == Op::After || Some(op) == self.versions.programs[0].locations[world()].input.map(Op::Input)
    }

    /// Whether an unknown instruction makes `term` of undefined bits, so that it may be undefined itself.
    pub(super) fn rests_on_hole(&self, term: Term) -> bool {
        let terms = &self.pair.terms;
        let reads_hole = |&it: &Term| {
            matches!(terms.op(it), Op::Unknown(_))
                && terms.operands(it).iter().any(|&operand| terms.has_hole(operand))
                && !self.computes(it)
                && !self.maker_has(0, it, InstrFlags::RETURN | InstrFlags::MAY_STORE)
        };
        terms.has_hole_below(term) && self.sources(term).iter().any(reads_hole)
    }

    /// `term`, and the nearest terms from which it comes by instructions that may only move bits.
    pub(super) fn sources(&self, term: Term) -> Vec<Term> {
        let terms = &self.pair.terms;
        let mut all = vec![term];
        for next in 0..MOST_COPIED_TERMS {
            let Some(&term) = all.get(next) else { break };
            let op = terms.op(term);
            if !(op.is_arithmetic() || matches!(op, Op::Store | Op::After) || self.computes(term)) {
                all.extend(terms.operands(term));
            }
        }
        all.retain(|&it| terms.value(it).is_none());
        all
    }
}

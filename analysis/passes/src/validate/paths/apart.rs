//! Branches that the two versions do not share: one that a pass has added, removed, changed or turned round.

use itertools::Itertools;
use mir_model::ids::IdVec;

use rustc_hash::FxHashMap;

use super::Coverage;
use super::landmark::Landmark;
use super::walk::Walk;
use crate::validate::program::{End, Loc, PieceId};
use crate::validate::terms::Term;
use crate::validate::{Cause, Effect, Witness};

/// How many branches ahead one version looks for the other's.
const LOOKAHEAD: usize = 4;
/// How many branches are tried the other way.
const SUSPECTED_BRANCHES: usize = 4;

impl Walk<'_> {
    /// At least one stands at a branch, and the other not at the same.
    pub(super) fn branch_apart(&mut self, coverage: &mut Coverage) -> Option<[bool; 2]> {
        let is_branch = self.pair.machines.each_ref().map(|it| matches!(it.end(), End::Branch(..)));
        let known = (0..2).find_map(|side| Some((side, self.pair.known_way(side, &self.decided)?)));
        let is_aligned = is_branch == [true; 2] && self.are_counterparts();
        let alone = match known.filter(|_| !is_aligned) {
            Some((side, way)) => Some((side, Some(way), false)),
            None if is_branch != [true; 2] => Some((usize::from(is_branch[1]), None, true)),
            None => (0..2)
                .find_map(|side| Some((side, Some(self.way_to_other(side)?), true)))
                .or_else(|| Some((self.selecting_side()?, None, true))),
        };
        if let Some((side, way, is_free)) = alone {
            let bit = self.pair.machines[side].condition(&mut self.pair.terms);
            let way = self.choose(side, &self.targets(side), way.map(usize::from), coverage);
            self.is_one_sided |= is_free;
            self.decided.push((bit, way == 1));
            let mut to = self.pair.machines.each_ref().map(|it| it.piece);
            to[side] = self.targets(side)[way];
            self.go(to);
            return Some([side == 0, side == 1]);
        }
        if !is_aligned {
            return self.lose_step();
        }
        self.compare_acts(!self.versions.keeps_decisions());
        let is_inverted = self.likely_polarity();
        let [old, new] = self.pair.machines.each_ref().map(|it| it.condition(&mut self.pair.terms));
        let Some(is_inverted) = is_inverted.or_else(|| self.written_polarity([old, new])) else {
            return self.lose_step();
        };
        let new = if is_inverted { self.pair.terms.not(new) } else { new };
        self.compare_decisions([old, new]);
        self.versions.keeps_decisions().then(|| self.branch_both(is_inverted, coverage))
    }

    /// The version that branches on a bit by which the other, having fewer branches, only selects.
    fn selecting_side(&mut self) -> Option<usize> {
        let side = usize::from(self.versions.decisions[1] > self.versions.decisions[0]);
        let bit = self.pair.machines[side].condition(&mut self.pair.terms);
        let bit = self.pair.terms.inverted(bit).unwrap_or(bit);
        (!self.versions.keeps_decisions() && self.trace(1 - side).maker(bit).is_some()).then_some(side)
    }

    /// Whether the two branches are one branch of the program, as far as anything but their conditions tells.
    fn are_counterparts(&self) -> bool {
        let [old, new] = self
            .pair
            .machines
            .each_ref()
            .map(|it| it.program.function.ir_block_name(it.program.pieces[it.piece].block));

        let is_alike = self.likely_polarity().is_some() || old.is_some() && old == new;
        self.versions.keeps_decisions()
            || is_alike && !self.versions.expands_pseudos && !self.versions.has_new_opcodes()
    }

    /// Whether the new version's branch is the old one's reverse, by the code that they go to.
    fn likely_polarity(&self) -> Option<bool> {
        let [old, new] =
            [0, 1].map(|side| self.targets(side).map(|target| Landmark::of(&self.versions.programs[side], target)));
        let likeness = |way: usize| old[0].likeness(new[way]) + old[1].likeness(new[1 - way]);
        (likeness(0).abs_diff(likeness(1)) > 1).then(|| likeness(1) > likeness(0))
    }

    /// The same by the branches themselves, which a pass that keeps the blocks seldom reverses.
    fn written_polarity(&self, bits: [Term; 2]) -> Option<bool> {
        let [old, new] = bits.map(|bit| self.pair.terms.inverted(bit).is_some());
        (old == new).then_some(false)
    }

    /// The first way of `side` towards a branch on the bit that the other stands at.
    fn way_to_other(&mut self, side: usize) -> Option<bool> {
        let wanted = self.pair.machines[1 - side].condition(&mut self.pair.terms);
        let machine = &mut self.pair.machines[side];
        let (trace, risks) = (machine.trace.take(), std::mem::take(&mut machine.risks));
        let start = (machine.piece, machine.values.clone());
        self.pair.terms.is_trial = true;
        let found = [false, true].into_iter().find(|&way| self.reaches(side, &start, way, wanted, LOOKAHEAD));
        self.pair.terms.is_trial = false;
        let machine = &mut self.pair.machines[side];
        (machine.piece, machine.values) = start;
        (machine.trace, machine.risks) = (trace, risks);
        found
    }

    fn reaches(
        &mut self,
        side: usize,
        from: &(PieceId, IdVec<Loc, Term>),
        way: bool,
        wanted: Term,
        depth: usize,
    ) -> bool {
        let machine = &mut self.pair.machines[side];
        machine.piece = from.0;
        machine.values.copy_from_slice(&from.1);
        machine.take(way);
        self.pair.terms.work += from.1.len() / 8;
        if self.advance(side) || !matches!(self.pair.machines[side].end(), End::Branch(..)) {
            return false;
        }
        let machine = &self.pair.machines[side];
        let (bit, here) = (machine.condition(&mut self.pair.terms), (machine.piece, machine.values.clone()));
        let is_wanted = self.pair.terms.value(wanted).is_none() && self.pair.relation(bit, wanted).is_some();
        is_wanted || depth > 1 && [false, true].into_iter().any(|way| self.reaches(side, &here, way, wanted, depth - 1))
    }

    /// The last decisions after which each version went to code that is more like what the other passed by.
    pub(super) fn suspicious_branches(&self) -> Vec<usize> {
        let is_suspicious = |&(from, to): &([PieceId; 2], [PieceId; 2])| {
            let [old, new] = &self.versions.programs;
            let (End::Branch(..), End::Branch(_, targets)) = (&old.pieces[from[0]].end, &new.pieces[from[1]].end)
            else {
                return false;
            };
            let taken = Landmark::of(old, to[0]);
            let likeness = |target| taken.likeness(Landmark::of(new, target));
            from[0] != to[0] && from[1] != to[1] && targets.iter().any(|&other| likeness(other) > likeness(to[1]))
        };
        let mut known = FxHashMap::default();
        self.decisions
            .iter()
            .positions(|decision| *known.entry(decision).or_insert_with(|| is_suspicious(decision)))
            .rev()
            .take(SUSPECTED_BRANCHES)
            .collect()
    }

    /// The witness for the branch that was sent the wrong way, if the two versions then agreed.
    pub(super) fn inverted_branch(&self) -> Option<Witness> {
        let position = self.choices.inverted.filter(|_| self.is_path_sure() && !self.is_one_sided)?;
        let (from, _) = self.decisions.get(position)?;
        // The same branch is wrong again when a loop comes back to it.
        let returns = self.decisions[position + 1..].iter().any(|(later, _)| later[1] == from[1]);
        if self.witness.is_some() && !returns {
            return None;
        }
        let [old, new] = [0, 1].map(|side| self.versions.programs[side].pieces[from[side]].end.instr());
        let block = self.versions.programs[1].pieces[from[1]].block;
        let path = self.trace(1).blocks.iter().copied().take_while_inclusive(|&it| it != block).collect();
        let suspects = new.into_iter().chain(self.condition_makers(new?)).collect();
        Some(Witness {
            path,
            effect: Effect::Branch,
            effect_at: [old, new],
            cause: Cause::Inverted,
            counterpart: old,
            suspects,
        })
    }
}

//! Pairs the instructions of two versions of a function, in rounds from strong evidence to weak.
//!
//! A round gives each free instruction a key, and pairs those whose key occurs once on each side. Keys are made of the
//! shape, the block, the data flow and the registers, and they improve as neighbours get paired. What is still
//! ambiguous goes by its order, and what is left then may be a rewrite. Debug locations are never looked at.

mod evidence;
mod keys;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::{Role, Site};
use rustc_hash::FxHashMap;

use self::evidence::unordered;
use self::keys::{Key, ROUNDS, Round, SAME_NUMBERS};
use super::flow::{Origin, Side};
use super::pairing::Pairing;
use super::renaming::{Name, votes};
use super::shape::mix;

/// The rounds are repeated at most this often. The first few times find nearly all.
const MOST_SWEEPS: usize = 6;

const OLD: usize = 0;
const NEW: usize = 1;

struct Matcher<'a> {
    sides: &'a [Side<'a>; 2],
    blocks: &'a Pairing<BlockId>,
    pairs: Pairing<InstrId>,
    /// The old version has virtual registers.
    has_vregs: bool,
    /// The instructions that were not paired when the last round began.
    free: [Vec<InstrId>; 2],
    /// Equal for paired blocks. One that was split off or merged has that of the block where its code was or went.
    homes: [IdVec<BlockId, Option<BlockId>>; 2],
    /// What the pairs so far show an old register to be called now: by its first definition, or else its first use.
    names: FxHashMap<Name, ((bool, Site), Name)>,
    /// The new instructions that have not had their say in that.
    unlearnt: Vec<InstrId>,
    /// For the free instructions, hashes of all that they are computed from, and of all that they feed.
    ancestry: [IdVec<InstrId, u64>; 2],
    progeny: [IdVec<InstrId, u64>; 2],
}

pub(super) fn match_instrs(sides: &[Side<'_>; 2], blocks: &Pairing<BlockId>) -> Pairing<InstrId> {
    let counts = sides.each_ref().map(|side| side.function.instrs.len());
    let mut matcher = Matcher {
        sides,
        blocks,
        pairs: Pairing::new(counts[NEW], counts[OLD]),
        has_vregs: sides[OLD].function.mentions_vregs(),
        free: sides.each_ref().map(|side| side.function.instrs.ids().collect()),
        homes: Default::default(),
        names: FxHashMap::default(),
        unlearnt: sides[NEW].function.instrs.ids().collect(),
        ancestry: counts.map(|count| IdVec::filled(count, 0)),
        progeny: counts.map(|count| IdVec::filled(count, 0)),
    };
    matcher.learn();
    matcher.pair_untouched_blocks();
    if matcher.drop_paired() && keeps_numbers(sides) {
        SAME_NUMBERS.iter().for_each(|&key| _ = matcher.pair_unique(key));
    }
    for round in ROUNDS {
        match *round {
            Round::Unique(keys) => matcher.sweep(keys),
            Round::Aligned(key) => matcher.align(key),
            Round::InOrder(key) => matcher.pair_in_order(key),
        }
    }
    matcher.pair_unread();
    matcher.pairs
}

/// Whether the virtual registers, if there are any, are nearly all defined as their namesakes were.
fn keeps_numbers([old, new]: &[Side<'_>; 2]) -> bool {
    let agrees = new.function.vregs.ids().filter_map(|vreg| {
        let by_name = || old.function.vreg_named(&new.function.vreg_name(vreg).to_string());
        let namesake =
            new.function.vreg_number(vreg).map_or_else(by_name, |number| old.function.vreg_numbered(number))?;
        let (before, after) = (old.function.defs(namesake), new.function.defs(vreg));
        let is_alike = |a: &Site, b: &Site| {
            old.shape(a.instr) == new.shape(b.instr) || (old.function.is_phi(a.instr) && is_lowered_phi(new, b.instr))
        };
        let (first, last) = (before.first()?, before.last()?);
        after.first().map(|_| after.iter().any(|def| is_alike(first, def) || is_alike(last, def)))
    });
    agrees.map(|agrees| if agrees { 1 } else { -10 }).sum::<i64>() >= 0
}

/// PHI elimination leaves a copy from a new register, which each predecessor defines.
fn is_lowered_phi(Side { function, .. }: &Side<'_>, instr: InstrId) -> bool {
    let source = function.operands(instr).get(1).and_then(|it| it.reg()?.vreg());
    let is_defined_on_edges = |vreg| {
        let predecessors = function.cfg.predecessors(function.parent(instr));
        function.defs(vreg).iter().all(|def| predecessors.contains(&function.parent(def.instr)))
    };
    function.instrs[instr].role == Role::Copy && source.is_some_and(is_defined_on_edges)
}

/// The rounds.
impl Matcher<'_> {
    /// Most passes leave most blocks alone.
    fn pair_untouched_blocks(&mut self) {
        let [old, new] = self.sides.each_ref().map(|side| side.function);
        for block in new.blocks() {
            let Some(partner) = self.blocks.to_old[block] else { continue };
            let near = new.instrs_of(block).map(|instr| self.sides[NEW].text(instr));
            let far = old.instrs_of(partner).map(|instr| self.sides[OLD].text(instr));
            if near.eq(far) {
                new.instrs_of(block).zip(old.instrs_of(partner)).for_each(|(new, old)| _ = self.pairs.pair(new, old));
            }
        }
    }

    /// A line that could not be read is taken for whatever is left in its place.
    fn pair_unread(&mut self) {
        let mut blocks = Vec::new();
        for side in [OLD, NEW] {
            let unread = self.free[side].iter().filter(|&&it| self.sides[side].is_unread(it));
            blocks.extend(unread.filter_map(|&it| self.home(side, it)));
        }
        if !blocks.is_empty() {
            blocks.sort_unstable();
            self.align(|m, side, it| blocks.binary_search(&m.home(side, it)?).ok().map(|_| 0));
        }
    }

    fn sweep(&mut self, keys: &[Key]) {
        for _ in 0..MOST_SWEEPS {
            if !self.drop_paired() {
                return;
            }
            self.learn();
            self.hash_flow();
            if keys.iter().map(|&key| self.pair_unique(key)).sum::<usize>() == 0 {
                return;
            }
        }
    }

    fn pair_unique(&mut self, key: Key) -> usize {
        let [old, new] = self.keyed(key);
        self.pairs.pair_unique(new.into_iter(), old.into_iter())
    }

    fn pair_in_order(&mut self, key: Key) {
        let [old, new] = self.keyed(key);
        self.pairs.pair_in_order(new.into_iter(), old.into_iter());
    }

    /// Pairs those with equal keys that stand between the same pairs of their blocks.
    fn align(&mut self, key: impl Fn(&Matcher<'_>, usize, InstrId) -> Option<u64>) {
        self.drop_paired();
        let blocks = self.free[NEW].iter().map(|&instr| self.sides[NEW].function.parent(instr)).dedup().collect_vec();
        for block in blocks {
            checkpoint();
            let Some(partner) = self.blocks.to_old[block] else { continue };
            let [old, new] = [(OLD, partner), (NEW, block)].map(|(side, block)| {
                let instrs = self.sides[side].function.instrs_of(block);
                let keyed = instrs.filter_map(|it| Some((it, self.label(side, it).or_else(|| key(self, side, it))?)));
                keyed.collect_vec()
            });
            self.pairs.pair_aligned(&new, &old);
        }
    }

    fn keyed(&mut self, key: Key) -> [Vec<(InstrId, u64)>; 2] {
        checkpoint();
        if !self.drop_paired() {
            return Default::default();
        }
        [OLD, NEW].map(|side| self.free[side].iter().filter_map(|&it| Some((it, key(self, side, it)?))).collect())
    }

    /// Returns whether both sides have instructions left.
    fn drop_paired(&mut self) -> bool {
        self.free[OLD].retain(|&instr| self.pairs.to_new[instr].is_none());
        self.free[NEW].retain(|&instr| self.pairs.to_old[instr].is_none());
        self.free.iter().all(|free| !free.is_empty())
    }

    /// Updates `names` and `homes` from the pairs so far.
    fn learn(&mut self) {
        self.unlearnt.retain(|&instr| {
            let Some(partner) = self.pairs.to_old[instr] else { return true };
            for vote in votes(self.sides, partner, instr).filter(|vote| !matches!(vote.old, Name::Physical(_))) {
                let said = ((!vote.is_def, vote.sites[1]), vote.new);
                self.names.entry(vote.old).and_modify(|known| *known = said.min(*known)).or_insert(said);
            }
            false
        });
        let [old, new] = self.sides.each_ref().map(|side| side.function);
        let went_to = |block| old.instrs_of(block).find_map(|it| Some(new.parent(self.pairs.to_new[it]?)));
        let came_from =
            |block| new.instrs_of(block).find_map(|it| self.blocks.to_new[old.parent(self.pairs.to_old[it]?)]);
        self.homes = [
            old.blocks().map(|block| self.blocks.to_new[block].or_else(|| went_to(block))).collect(),
            new.blocks()
                .map(|it| self.blocks.to_old[it].map_or_else(|| came_from(it), |_| None).or(Some(it)))
                .collect(),
        ];
    }

    /// One walk each way. A value that comes round a loop counts by what the walk before made of it.
    fn hash_flow(&mut self) {
        for side in [OLD, NEW] {
            let flow = self.sides[side].values();
            for &instr in &self.free[side] {
                (self.ancestry[side][instr], self.progeny[side][instr]) =
                    (self.detail(side, instr), self.detail(side, instr));
            }
            for &instr in &self.free[side] {
                let inputs = flow.inputs[instr].iter().map(|input| match input.1 {
                    Origin::Instr(def) => self.label(side, def).unwrap_or(self.ancestry[side][def]),
                    Origin::Outside(location) => Origin::outside(location),
                });
                self.ancestry[side][instr] = mix((self.detail(side, instr), unordered(inputs)));
            }
            for &instr in self.free[side].iter().rev() {
                let readers =
                    self.real_readers(side, instr).map(|it| self.label(side, it).unwrap_or(self.progeny[side][it]));
                self.progeny[side][instr] = mix((self.detail(side, instr), unordered(readers)));
            }
        }
    }
}

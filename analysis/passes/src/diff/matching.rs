//! Pairs the instructions of two versions of a function, in rounds from strong evidence to weak.
//!
//! A round gives each free instruction a key, and pairs those whose key occurs once on each side. Keys are made of the
//! shape, the block, the data flow and the registers, and they improve as neighbours get paired. What is still
//! ambiguous goes by its order, and what is left then may be a rewrite. Debug locations are never looked at.

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, Id, IdVec, InstrId};
use mir_model::ir::{Operand, Reg, RegOperand, Role, Site};
use mir_model::target::InstrFlags;
use rustc_hash::FxHashMap;

use super::flow::{Origin, Side};
use super::pairing::Pairing;
use super::renaming::{Name, name, votes};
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
    /// What the pairs so far show an old register to be called now.
    names: FxHashMap<Name, Name>,
    /// For the free instructions, hashes of all that they are computed from, and of all that they feed.
    ancestry: [IdVec<InstrId, u64>; 2],
    progeny: [IdVec<InstrId, u64>; 2],
}

/// `None` keeps an instruction out of the round.
type Key = fn(&Matcher<'_>, usize, InstrId) -> Option<u64>;

/// For instructions that kept their shape.
const SAME_SHAPE: &[Key] = &[
    |m, side, it| Some(mix((m.home(side, it), m.ancestry[side][it], m.fixed_registers(side, it)?))),
    |m, side, it| Some(mix((m.home(side, it), m.ancestry[side][it], m.progeny[side][it]))),
    |m, side, it| Some(mix((m.home(side, it), m.ancestry[side][it], m.spelling(side, it)))),
    |m, side, it| m.is_computation(side, it).then(|| mix((m.home(side, it), m.ancestry[side][it]))),
    |m, side, it| Some(mix((m.home(side, it), m.spelling(side, it)))),
    |m, side, it| m.is_computation(side, it).then(|| mix((m.home(side, it), m.progeny[side][it]))),
    |m, side, it| Some(mix((m.home(side, it), m.spelling(side, it), m.paired_readers(side, it)?))),
    |m, side, it| Some(mix((m.detail(side, it), m.virtual_result(side, it)?, m.home(side, it)))),
    |m, side, it| {
        m.can_travel(side, it).then(|| mix((m.ancestry[side][it], m.progeny[side][it], m.spelling(side, it))))
    },
    |m, side, it| (m.can_travel(side, it) && m.is_computation(side, it)).then(|| m.spelling(side, it)),
];

/// The same, on weaker evidence.
const LIKELY: &[Key] = &[
    |m, side, it| Some(mix((m.home(side, it), m.detail(side, it), m.paired_readers(side, it)?))),
    |m, side, it| Some(mix((m.home(side, it), m.detail(side, it), m.paired_inputs(side, it)?))),
    |m, side, it| m.is_computation(side, it).then(|| mix((m.home(side, it), m.detail(side, it)))),
    |m, side, it| Some(mix((m.detail(side, it), m.paired_readers(side, it)?))),
    |m, side, it| m.virtual_result(side, it).map(|_| m.spelling(side, it)),
    |m, side, it| Some(mix((m.home(side, it), m.ancestry[side][it]))),
];

/// For instructions that were rewritten.
const REWRITTEN: &[Key] = &[
    |m, side, it| Some(mix((m.home(side, it), m.opcode(side, it), m.result(side, it)?, m.paired_inputs(side, it)))),
    |m, side, it| Some(mix((m.home(side, it), m.opcode(side, it), m.paired_readers(side, it)?))),
    |m, side, it| Some(mix((m.home(side, it), m.opcode(side, it), m.memory(side, it)?, m.paired_inputs(side, it)))),
    |m, side, it| Some(mix((m.home(side, it), m.virtual_result(side, it)?, m.is_last_definition(side, it)))),
    |m, side, it| Some(mix((m.home(side, it), m.paired_readers(side, it)?, m.is_spill_code(side, it)))),
    |m, side, it| Some(mix((m.home(side, it), m.result(side, it), m.paired_inputs(side, it)?))),
    |m, side, it| {
        m.paired_inputs(side, it)
            .map(|inputs| mix((m.home(side, it), inputs, m.is_computation(side, it), m.is_spill_code(side, it))))
    },
];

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
        ancestry: counts.map(|count| IdVec::filled(count, 0)),
        progeny: counts.map(|count| IdVec::filled(count, 0)),
    };
    matcher.learn();
    matcher.pair_untouched_blocks();
    if keeps_numbers(sides) {
        matcher.pair_unique(|m, side, it| Some(mix((m.home(side, it), m.sides[side].text(it)))));
        matcher.pair_unique(|m, side, it| m.phi_result(side, it));
    }
    matcher.sweep(SAME_SHAPE);
    matcher.align(|m, side, it| Some(m.spelling(side, it)));
    matcher.sweep(LIKELY);
    matcher.align(|m, side, it| Some(m.detail(side, it)));
    matcher.pair_in_order(|m, side, it| Some(mix((m.home(side, it), m.spelling(side, it)))));
    matcher
        .pair_in_order(|m, side, it| m.is_computation(side, it).then(|| mix((m.home(side, it), m.detail(side, it)))));
    matcher.align(|m, side, it| Some(mix((m.opcode(side, it), m.result(side, it)))));
    matcher.sweep(REWRITTEN);
    matcher.align(|m, side, it| Some(mix(m.result(side, it)?)));
    matcher.align(|m, side, it| Some(mix(m.opcode(side, it))));
    matcher.align(|m, side, it| m.kind(side, it));
    matcher.pairs
}

/// Whether the virtual registers, if there are any, are nearly all defined as their namesakes were.
fn keeps_numbers([old, new]: &[Side<'_>; 2]) -> bool {
    let agrees = new.function.vregs.ids().filter_map(|vreg| {
        let namesake = old.function.vreg_named(&new.function.vreg_name(vreg).to_string())?;
        let (before, after) = (old.function.defs(namesake), new.function.defs(vreg));
        let is_alike = |a: &Site, b: &Site| {
            old.shape(a.instr) == new.shape(b.instr) || (old.function.is_phi(a.instr) && is_lowered_phi(new, b.instr))
        };
        let (first, last) = (before.first()?, before.last()?);
        after.first().map(|_| after.iter().any(|def| is_alike(first, def) || is_alike(last, def)))
    });
    let counts = agrees.counts();
    10 * counts.get(&false).unwrap_or(&0) <= *counts.get(&true).unwrap_or(&0)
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
    fn align(&mut self, key: Key) {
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
        self.names.clear();
        let (defs, uses): (Vec<_>, Vec<_>) = votes(self.sides, &self.pairs).partition(|vote| vote.is_def);
        for vote in defs.into_iter().chain(uses).filter(|vote| !matches!(vote.old, Name::Physical(_))) {
            self.names.entry(vote.old).or_insert(vote.new);
        }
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

/// The parts of keys.
impl Matcher<'_> {
    /// Equal for the two of a pair.
    fn label(&self, side: usize, instr: InstrId) -> Option<u64> {
        let new = if side == OLD { self.pairs.to_new[instr] } else { self.pairs.to_old[instr].map(|_| instr) };
        new.map(|new| mix(new.index()))
    }

    fn home(&self, side: usize, instr: InstrId) -> Option<BlockId> {
        self.homes[side][self.sides[side].function.parent(instr)]
    }

    fn opcode(&self, side: usize, instr: InstrId) -> &str {
        self.sides[side].function.opcode_name(instr)
    }

    fn memory(&self, side: usize, instr: InstrId) -> Option<u64> {
        Some(self.sides[side].memory[instr]).filter(|&hash| hash != 0)
    }

    /// The shape and the memory operands.
    fn detail(&self, side: usize, instr: InstrId) -> u64 {
        mix((self.sides[side].shape(instr), self.sides[side].memory[instr]))
    }

    /// The detail, and the explicit registers, blocks and frame objects by their new names.
    fn spelling(&self, side: usize, instr: InstrId) -> u64 {
        let function = self.sides[side].function;
        let operands = function.operands(instr).iter();
        operands.fold(self.detail(side, instr), |hash, operand| match operand {
            Operand::Reg(operand) if operand.is_implicit() => hash,
            Operand::Reg(operand) => mix((hash, self.register(side, operand))),
            &Operand::Block(Some(block)) => mix((hash, self.homes[side][block])),
            _ => mix((hash, Name::of_object(function, operand).map(|it| self.now(side, it)))),
        })
    }

    fn now(&self, side: usize, name: Name) -> Name {
        if side == OLD { self.names.get(&name).copied().unwrap_or(name) } else { name }
    }

    /// A physical register goes by its lowest unit, which its sub-registers share.
    fn register(&self, side: usize, operand: &RegOperand) -> u64 {
        let function = self.sides[side].function;
        match name(function, operand).map(|name| self.now(side, name)) {
            Some(Name::Physical(reg)) => {
                let part = operand.subreg.and_then(|index| function.target().subreg(reg, index)).unwrap_or(reg);
                mix(function.target().units(part).next())
            }
            other => mix(other),
        }
    }

    fn result(&self, side: usize, instr: InstrId) -> Option<u64> {
        self.sides[side].result(instr).map(|result| self.register(side, result))
    }

    fn virtual_result(&self, side: usize, instr: InstrId) -> Option<u64> {
        let result = self.sides[side].result(instr)?;
        matches!(result.reg, Reg::Virtual(_)).then(|| self.register(side, result))
    }

    /// Equal for an old PHI and the copy that it became.
    fn phi_result(&self, side: usize, instr: InstrId) -> Option<u64> {
        let own = &self.sides[side];
        let counts = if side == OLD { own.function.is_phi(instr) } else { is_lowered_phi(own, instr) };
        Some(mix((self.home(side, instr), name(own.function, own.result(instr).filter(|_| counts)?)?)))
    }

    /// The physical registers of a copy, where they are those that a calling convention or an opcode asks for.
    fn fixed_registers(&self, side: usize, instr: InstrId) -> Option<u64> {
        let function = self.sides[side].function;
        let [to, from] = [0, 1].map(|index| function.operands(instr).get(index)?.reg()?.physical());
        let fixed = to.map(|to| mix((0, to))).or(from.map(|from| mix((1, from))));
        if function.instrs[instr].role == Role::Copy && self.has_vregs { fixed } else { None }
    }

    fn is_last_definition(&self, side: usize, instr: InstrId) -> bool {
        let function = self.sides[side].function;
        let defs = self.sides[side].result(instr).and_then(RegOperand::vreg).map_or(&[][..], |it| function.defs(it));
        let later = defs.get(defs.partition_point(|def| def.instr <= instr));
        later.is_none_or(|def| function.parent(def.instr) != function.parent(instr))
    }

    /// Copies come and go all the time, so one that only looks like another is not taken for it.
    fn is_computation(&self, side: usize, instr: InstrId) -> bool {
        let role = self.sides[side].function.instrs[instr].role;
        !matches!(role, Role::Copy | Role::ImplicitDef | Role::Kill) && !role.is_note()
    }

    fn is_spill_code(&self, side: usize, instr: InstrId) -> bool {
        self.sides[side].facts.spill_at(instr).is_some_and(|spill| !spill.is_folded)
    }

    /// A branch is not moved to another block, but made anew there.
    fn can_travel(&self, side: usize, instr: InstrId) -> bool {
        !self.sides[side].function.instrs[instr].flags.contains(InstrFlags::BRANCH)
    }

    fn real_readers(&self, side: usize, instr: InstrId) -> impl Iterator<Item = InstrId> {
        let readers = self.sides[side].values().readers[instr].iter().copied().dedup();
        readers.filter(move |&it| self.is_computation(side, it) && !self.sides[side].function.is_phi(it))
    }

    fn paired_readers(&self, side: usize, instr: InstrId) -> Option<u64> {
        let labels = self.real_readers(side, instr).filter_map(|reader| self.label(side, reader));
        Some(unordered(labels)).filter(|&hash| hash != 0)
    }

    fn paired_inputs(&self, side: usize, instr: InstrId) -> Option<u64> {
        let labels = self.sides[side].values().sources(instr).filter_map(|def| self.label(side, def)).sorted().dedup();
        Some(unordered(labels)).filter(|&hash| hash != 0)
    }

    /// What an instruction without a result is for.
    fn kind(&self, side: usize, instr: InstrId) -> Option<u64> {
        let info = self.sides[side].function.instrs[instr];
        let purposes =
            InstrFlags::CALL | InstrFlags::RETURN | InstrFlags::BRANCH | InstrFlags::BARRIER | InstrFlags::MAY_STORE;
        (self.sides[side].result(instr).is_none() && self.is_computation(side, instr))
            .then(|| mix((info.flags & purposes).bits()))
    }
}

fn unordered(hashes: impl Iterator<Item = u64>) -> u64 {
    hashes.map(mix).fold(0, u64::wrapping_add)
}

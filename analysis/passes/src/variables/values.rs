//! Numbers the values of a function, before or after register allocation.
//!
//! A question is about one bit of a register or a spill slot, which keeps the halves of a pair apart. The search goes back
//! through copies, spills and reloads to the instructions that compute, and puts a join at the entry of each block. Then
//! the joins of equal values are taken out, as in Aycock and Horspool's construction of SSA form. Answers are kept, and
//! all of them together have a [`Budget`].

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::dataflow::{Budget, Source};
use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::{Function, Point, Reg, Role, Site, VReg};
use mir_model::target::PhysReg;
use mir_syntax::ast::RegFlags;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::moves::{copied_from, subreg_range, within};
use crate::Facts;
use crate::spills::SlotAccess;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// This bit of what the operand writes.
    Result(Site, u32),
    /// What an instruction leaves in a place that no result of it names: a call's clobber, or a folded spill.
    Left(InstrId, Bit),
    /// What a place holds as a block is entered: an argument, or a join of several values.
    Entry(BlockId, Bit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bit(Place, u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    Virtual(VReg),
    /// The smallest register that has the bit.
    Physical(PhysReg),
    Slot(u32),
}

type Inputs = SmallVec<[Value; 2]>;

pub(super) struct Values<'a> {
    facts: &'a Facts,
    /// For each slot, in text order.
    stores: FxHashMap<u32, Vec<(InstrId, SlotAccess)>>,
    inputs: FxHashMap<Value, Inputs>,
    /// What a copy, or a join of equal values, stands for.
    same_as: FxHashMap<Value, Value>,
    pieces: FxHashMap<(PhysReg, u32), Bit>,
    budget: Budget,
}

impl Bit {
    pub(super) fn is_physical(self) -> bool {
        matches!(self.0, Place::Physical(_))
    }
}

impl Value {
    pub fn instr(self) -> Option<InstrId> {
        match self {
            Self::Result(Site { instr, .. }, _) | Self::Left(instr, _) => Some(instr),
            Self::Entry(..) => None,
        }
    }
}

impl<'a> Values<'a> {
    pub(super) fn new(facts: &'a Facts) -> Self {
        let mut stores = FxHashMap::<_, Vec<_>>::default();
        for &spill in facts.spills().iter().filter(|it| it.stores) {
            facts
                .slot_accesses(spill)
                .into_iter()
                .for_each(|it| stores.entry(it.slot).or_default().push((spill.instr, it)));
        }
        let budget = Budget::new(&facts.function);
        let (inputs, same_as, pieces) = Default::default();
        Self { facts, stores, inputs, same_as, pieces, budget }
    }

    /// What a register operand reads or writes, by its lowest bit.
    pub(super) fn of_operand(&mut self, site: Site) -> Option<Value> {
        let is_def = self.facts.function.operand(site).reg()?.is_def();
        let value = if is_def { Value::Result(site, 0) } else { self.read(site, 0)? };
        self.resolve(value)
    }

    pub(super) fn of_register(&mut self, point: Point, reg: Reg) -> Option<Value> {
        let bit = self.bit_of(reg, 0)?;
        let value = self.held(point, bit);
        self.resolve(value)
    }

    /// `offset` is in bits.
    pub(super) fn of_slot(&mut self, point: Point, slot: u32, offset: u32) -> Option<Value> {
        let value = self.held(point, Bit(Place::Slot(slot), offset));
        self.resolve(value)
    }

    /// The values that meet in `value`. It is empty unless that is a join.
    pub(super) fn joined(&mut self, value: Value) -> Inputs {
        let inputs = self.inputs.get(&value).cloned().unwrap_or_default();
        let is_few = inputs.len() <= 2;
        let others = inputs.into_iter().map(|input| self.find(input)).filter(|&input| input != value);
        if is_few { others.dedup().collect() } else { others.unique().collect() }
    }

    fn resolve(&mut self, start: Value) -> Option<Value> {
        // Inputs come before what they flow into, so that most joins go in the first round.
        let mut found = Vec::new();
        let mut stack: SmallVec<[_; 32]> = smallvec![(start, false)];
        while let Some((value, is_done)) = stack.pop() {
            self.budget.spend(1)?;
            if is_done {
                found.push(value);
            } else if !self.inputs.contains_key(&value) {
                let inputs = self.inputs_of(value).unwrap_or_default();
                stack.push((value, true));
                stack.extend(inputs.iter().map(|&input| (input, false)));
                self.inputs.insert(value, inputs);
            }
        }
        loop {
            checkpoint();
            let before = found.len();
            self.budget.spend(before)?;
            found.retain(|&value| match self.joined(value)[..] {
                [only] => self.same_as.insert(value, only).is_some(),
                ref inputs => !inputs.is_empty(),
            });
            if found.len() == before {
                return Some(self.find(start));
            }
        }
    }

    fn find(&mut self, mut value: Value) -> Value {
        while let Some(&next) = self.same_as.get(&value) {
            if let Some(&after) = self.same_as.get(&next) {
                self.same_as.insert(value, after);
            }
            value = next;
        }
        value
    }

    fn inputs_of(&mut self, value: Value) -> Option<Inputs> {
        let facts = self.facts;
        let function = &facts.function;
        match value {
            Value::Entry(block, _) if function.receives_values(block) => None,
            Value::Entry(block, bit) => {
                let sources = function.cfg.predecessors(block).iter().filter(|&&from| function.cfg.is_reachable(from));
                Some(sources.map(|&from| self.held(function.exit(from), bit)).collect())
            }
            Value::Result(site, bit) if let Some(reload) = facts.spill_at(site.instr) => {
                let access = facts.slot_accesses(reload).into_iter().find(|it| it.register == Some(site))?;
                let bit =
                    (bit < access.bits.bits).then_some(Bit(Place::Slot(access.slot), access.bits.offset + bit))?;
                Some(smallvec![self.held(function.before(site.instr), bit)])
            }
            Value::Result(site, bit) => {
                copied_from(function, site, bit).into_iter().map(|(source, bit)| self.read(source, bit)).collect()
            }
            Value::Left(instr, bit @ Bit(Place::Physical(_), _)) if function.instrs[instr].role == Role::Kill => {
                Some(smallvec![self.held(function.before(instr), bit)])
            }
            Value::Left(instr, Bit(Place::Slot(slot), bit)) => {
                let accesses = facts.slot_accesses(facts.spill_at(instr)?).into_iter().filter(|it| it.slot == slot);
                let (source, bit) = accesses.into_iter().find_map(|it| it.register.zip(within(it.bits, bit)))?;
                Some(smallvec![self.read(source, bit)?])
            }
            Value::Left(..) => None,
        }
    }

    fn read(&mut self, site: Site, bit: u32) -> Option<Value> {
        let function = &self.facts.function;
        let operand = function.reg_at(site);
        let offset = operand.subreg.map_or(Some(0), |index| Some(subreg_range(function, operand, index)?.offset))?;
        let bit = self.bit_of(operand.reg, offset + bit)?;
        Some(self.held(function.point(site), bit))
    }

    fn bit_of(&mut self, reg: Reg, bit: u32) -> Option<Bit> {
        let subtarget = &self.facts.function.subtarget;
        let reg = match reg {
            Reg::Virtual(vreg) => return Some(Bit(Place::Virtual(vreg), bit)),
            Reg::Physical(reg) if !subtarget.is_constant(reg) => reg,
            _ => return None,
        };
        Some(*self.pieces.entry((reg, bit)).or_insert_with(|| {
            let holding = subtarget.target().subregs(reg).filter_map(|(_, part)| {
                let range = subtarget.ranges_within(reg, part)?.into_iter().exactly_one().ok()?;
                Some((range.bits, Bit(Place::Physical(part), within(range, bit)?)))
            });
            holding.min_by_key(|(bits, _)| *bits).map_or(Bit(Place::Physical(reg), bit), |(_, piece)| piece)
        }))
    }

    /// One step back, to the last writer in the block.
    fn held(&mut self, point: Point, bit: Bit) -> Value {
        let written = match bit.0 {
            Place::Virtual(vreg) => self.written_to_vreg(point, vreg, bit),
            Place::Physical(piece) => self.written_to_register(point, piece, bit),
            Place::Slot(slot) => {
                let stores = self.stores.get(&slot).map_or(&[][..], Vec::as_slice);
                let only = if let [only] = stores { Some(only) } else { None };
                let mut above = only.into_iter().chain(above_in_block(&self.facts.function, point, stores, |it| it.0));
                let last = above.find(|it| self.budget.spend(1).is_none() || within(it.1.bits, bit.1).is_some());
                last.map(|it| Value::Left(it.0, bit))
            }
        };
        written.unwrap_or(Value::Entry(point.block, bit))
    }

    fn written_to_vreg(&mut self, point: Point, vreg: VReg, bit: Bit) -> Option<Value> {
        let function = &self.facts.function;
        let above = above_in_block(function, point, function.defs(vreg), |def| def.instr).copied();
        function.single_def(vreg).into_iter().chain(above).find_map(|def| {
            let operand = function.reg_at(def);
            let Some(index) = operand.subreg else { return Some(Value::Result(def, bit.1)) };
            match self.budget.spend(1).and(subreg_range(function, operand, index)).map(|range| within(range, bit.1)) {
                Some(Some(own)) => Some(Value::Result(def, own)),
                Some(None) if !operand.flags.contains(RegFlags::UNDEF) => None,
                _ => Some(Value::Left(def.instr, bit)),
            }
        })
    }

    fn written_to_register(&self, point: Point, piece: PhysReg, bit: Bit) -> Option<Value> {
        let function = &self.facts.function;
        let sources = self.facts.reaching_defs().physical_sources(point, piece);
        let def = sources.filter_map(|it| if let Source::Def(def) = it { Some(def) } else { None }).max()?;
        let own = || {
            let whole =
                function.operand(def).reg()?.physical().filter(|_| function.instrs[def.instr].role != Role::Kill)?;
            let own = function.subtarget.ranges_within(whole, piece)?.first()?.offset + bit.1;
            (own < function.subtarget.register_bits(whole)).then_some(own)
        };
        Some(own().map_or(Value::Left(def.instr, bit), |own| Value::Result(def, own)))
    }
}

/// Those of `all`, which are in text order, that stand above `point` in its block, the nearest first.
fn above_in_block<'a, T>(
    function: &Function,
    point: Point,
    all: &'a [T],
    instr: fn(&T) -> InstrId,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    let [start, end] = [function.entry(point.block), point]
        .map(|at| all.partition_point(|it| instr(it).index() < at.position as usize));
    all[start..end].iter().rev()
}

//! Whether what the original saw and left behind is still there at the repeat.
//!
//! Values in SSA form need only dominance. For physical registers and for virtual ones with several definitions, the
//! blocks between the two instructions are searched backwards, with a binary search among the writes for each.

use std::cell::OnceCell;
use std::ops::Range;

use mir_syntax::ast::{BlockFlags, MiFlags, RegFlags};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Obstacle;
use super::profile::Term;
use crate::ids::{BlockId, Id, InstrId, Lists};
use crate::ir::{Function, Mask, Operand, Reg, Role};
use crate::passes::Facts;
use crate::target::{InstrFlags, MaskId, PhysReg, RegUnit};

/// How many edges are followed between two instructions.
const SEARCHED_EDGES: usize = 256;
/// How many instructions are searched for a reader of a physical result that is not marked `dead`.
const SEARCHED_INSTRS: usize = 32;

pub(super) struct Reach<'a> {
    facts: &'a Facts,
    is_flow_certain: bool,
    /// In each block that a call or an `asm goto` may leave, where that happens.
    side_exits: FxHashMap<BlockId, Option<InstrId>>,
    writes: OnceCell<Writes>,
}

/// Each list is in text order.
struct Writes {
    by_unit: Lists<RegUnit, InstrId>,
    by_mask: Vec<(MaskId, Vec<InstrId>)>,
    /// Those that may write any physical register.
    wild: Vec<InstrId>,
    /// Those that may change which threads are active.
    effects: Vec<InstrId>,
}

impl<'a> Reach<'a> {
    pub(super) fn new(facts: &'a Facts) -> Self {
        let function = &facts.function;
        let is_entered_sideways = |&block: &BlockId| {
            function.block_syntax(block).flags.intersects(BlockFlags::LANDING_PAD | BlockFlags::ASM_BR_TARGET)
        };
        let leaves = |&instr: &InstrId| {
            function.instrs[instr].flags.contains(InstrFlags::CALL) || function.opcode_name(instr) == "INLINEASM_BR"
        };
        let mut side_exits = FxHashMap::default();
        for &block in function.blocks().filter(is_entered_sideways).flat_map(|pad| function.cfg.predecessors(pad)) {
            side_exits.entry(block).or_insert_with(|| function.instrs_of(block).rfind(leaves));
        }
        let is_flow_certain = !function.has_uncertain_successors.contains(&true);
        Self { facts, is_flow_certain, side_exits, writes: OnceCell::new() }
    }

    /// Whether `original`, which dominates `repeat` and has the profile `terms` too, has run with the same inputs.
    pub(super) fn check_inputs(&self, original: InstrId, repeat: InstrId, terms: &[Term<'_>]) -> Result<(), Obstacle> {
        let function = &self.facts.function;
        let block = function.instrs[original].block;
        let is_local = block == function.instrs[repeat].block;
        if !is_local && !self.is_flow_certain {
            return Err(Obstacle::UncertainFlow);
        }
        if !is_local && self.side_exits.get(&block).is_some_and(|exit| exit.is_some_and(|exit| exit < original)) {
            return Err(Obstacle::SideExit);
        }
        let is_convergent = |instr: InstrId| {
            function.instrs[instr].flags.contains(InstrFlags::CONVERGENT)
                && !function.instr_syntax(instr).flags.contains(MiFlags::NO_CONVERGENT)
        };
        if (is_convergent(original) || is_convergent(repeat))
            && (!is_local || first_in(&self.writes().effects, original.index()..repeat.index()).is_some())
        {
            return Err(Obstacle::Convergent);
        }
        terms.iter().try_for_each(|term| {
            let reg = match *term {
                Term::Variable(vreg, _) => Reg::Virtual(vreg),
                Term::Physical(reg) if !is_constant(function, reg) => Reg::Physical(reg),
                _ => return Ok(()),
            };
            // The original's own writes count: it may change what it reads.
            let write = self.write_between(reg, block, original.index(), repeat)?;
            write.map_or(Ok(()), |write| Err(Obstacle::Changed(reg, write)))
        })
    }

    /// Whether the physical results of `repeat` are needed, in which case those of `carrier` must serve.
    pub(super) fn check_results(&self, carrier: InstrId, repeat: InstrId) -> Result<bool, Obstacle> {
        let function = &self.facts.function;
        let results = function.regs(repeat).filter(|(_, operand)| operand.is_def());
        let results = results.filter_map(|(_, operand)| Some((operand.physical()?, operand.flags)));
        let mut results = results.filter(|&(reg, _)| !function.subtarget.is_constant(reg));
        if results.clone().all(|(reg, flags)| flags.contains(RegFlags::DEAD) || is_unread(function, repeat, reg)) {
            return Ok(false);
        }
        let (from, to, target) = (function.instrs[carrier].block, function.instrs[repeat].block, function.target());
        results.try_for_each(|(reg, _)| {
            // Before allocation, only registers such as the flags may be live into a block.
            let can_enter = || {
                function.cfg.predecessors(to) == [from]
                    && !target.classes_of(reg).any(|class| target.is_allocatable(class))
            };
            if function.subtarget.is_reserved(reg) || (from != to && !can_enter()) {
                return Err(Obstacle::LiveResult(reg, None));
            }
            let write = self.write_between(Reg::Physical(reg), from, carrier.index() + 1, repeat)?;
            write.map_or(Ok(()), |write| Err(Obstacle::LiveResult(reg, Some(write))))
        })?;
        Ok(true)
    }

    /// A write of `reg` on some path to `end` from the position `start` in `home`, a block that dominates it.
    fn write_between(&self, reg: Reg, home: BlockId, start: usize, end: InstrId) -> Result<Option<InstrId>, Obstacle> {
        let function = &self.facts.function;
        let span = |block| {
            let instrs = &function.block_syntax(block).instrs;
            (if block == home { start } else { instrs.start as usize })..instrs.end as usize
        };
        let last = function.instrs[end].block;
        let write = self.write_in(reg, span(last).start..end.index());
        if write.is_some() || last == home || self.write_in(reg, 0..function.instrs.len()).is_none() {
            return Ok(write);
        }
        let (mut pending, mut seen, mut steps) = (vec![last], FxHashSet::default(), 0);
        while let Some(block) = pending.pop() {
            for &before in function.cfg.predecessors(block) {
                steps += 1;
                if steps > SEARCHED_EDGES {
                    return Err(Obstacle::TooFar);
                }
                if function.cfg.is_reachable(before) && seen.insert(before) {
                    if let Some(write) = self.write_in(reg, span(before)) {
                        return Ok(Some(write));
                    }
                    pending.extend((before != home).then_some(before));
                }
            }
        }
        Ok(None)
    }

    fn write_in(&self, reg: Reg, span: Range<usize>) -> Option<InstrId> {
        let (function, target) = (&self.facts.function, self.facts.function.target());
        match reg {
            Reg::Virtual(vreg) => {
                let defs = function.defs(vreg);
                let first = defs.get(defs.partition_point(|def| def.instr.index() < span.start))?;
                (first.instr.index() < span.end).then_some(first.instr)
            }
            Reg::Physical(reg) => {
                let Writes { by_unit, by_mask, wild, .. } = self.writes();
                let calls = by_mask.iter().filter(|(mask, _)| !target.preserves(*mask, reg)).map(|(_, calls)| &**calls);
                let lists = target.units(reg).map(|unit| &by_unit[unit]).chain(calls).chain([&**wild]);
                lists.filter_map(|list| first_in(list, span.clone())).min()
            }
            Reg::None | Reg::Unknown => None,
        }
    }

    fn writes(&self) -> &Writes {
        self.writes.get_or_init(|| Writes::new(&self.facts.function))
    }
}

impl Writes {
    fn new(function: &Function) -> Self {
        let target = function.target();
        let (mut units, mut wild, mut effects) = (Vec::new(), Vec::new(), Vec::new());
        let mut by_mask: Vec<(MaskId, Vec<InstrId>)> = Vec::new();
        for (instr, info) in function.instrs.entries() {
            let (is_call, acts) =
                (info.flags.contains(InstrFlags::CALL), info.flags.contains(InstrFlags::SIDE_EFFECTS));
            // Assembly does not declare that it sets a control register.
            let mut is_wild = info.is_opaque || (info.role == Role::InlineAsm && acts);
            let mut has_mask = false;
            for operand in function.operands(instr) {
                match *operand {
                    Operand::Reg(operand) if operand.is_def() => {
                        is_wild |= operand.reg == Reg::Unknown;
                        let written = operand.physical().into_iter().flat_map(|reg| target.units(reg));
                        units.extend(written.map(|unit| (unit, instr)));
                    }
                    Operand::Mask(Mask::Named(mask)) => {
                        has_mask = true;
                        match by_mask.iter_mut().find(|(known, _)| *known == mask) {
                            Some((_, calls)) => calls.push(instr),
                            None => by_mask.push((mask, vec![instr])),
                        }
                    }
                    Operand::Mask(_) => is_wild = true,
                    _ => {}
                }
            }
            wild.extend((is_wild || (is_call && !has_mask)).then_some(instr));
            effects.extend((info.is_opaque || is_call || acts).then_some(instr));
        }
        Self { by_unit: Lists::group(target.num_units(), &units), by_mask, wild, effects }
    }
}

fn first_in(instrs: &[InstrId], span: Range<usize>) -> Option<InstrId> {
    let first = instrs.get(instrs.partition_point(|instr| instr.index() < span.start))?;
    (first.index() < span.end).then_some(*first)
}

/// An address relative to the program counter is the same wherever it is written.
pub(super) fn is_constant(function: &Function, reg: PhysReg) -> bool {
    let target = function.target();
    function.subtarget.is_constant(reg) || Some(target.register_name(reg)) == target.arch_tables().program_counter
}

/// Whether the value that `instr` leaves in `reg` is surely never read.
fn is_unread(function: &Function, instr: InstrId, reg: PhysReg) -> bool {
    let (target, block) = (function.target(), function.instrs[instr].block);
    if function.subtarget.is_reserved(reg) {
        return false;
    }
    let rest = crate::ids::ids::<InstrId>(instr.index() + 1..function.span(block).end);
    for (count, next) in rest.filter(|&next| function.instrs[next].role != Role::Debug).enumerate() {
        let touching = || function.regs(next).filter(|(_, it)| it.physical().is_some_and(|it| target.overlap(it, reg)));
        if count == SEARCHED_INSTRS || function.instrs[next].is_opaque || touching().any(|(_, it)| !it.is_def()) {
            return false;
        }
        if touching().any(|(_, operand)| operand.physical() == Some(reg)) {
            return true;
        }
    }
    let successors = function.cfg.successors(block);
    function.syntax.properties.tracks_liveness
        && !function.has_uncertain_successors[block]
        && successors.len() <= SEARCHED_EDGES
        && successors.iter().all(|&next| function.live_ins(next).all(|(live, _)| !target.overlap(live, reg)))
}

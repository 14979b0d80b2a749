//! Whether the original's inputs and physical results are unchanged at the redundant instruction.
//!
//! Values in SSA form need only dominance. For physical registers and for virtual ones with several definitions, the
//! blocks between the two instructions are searched backwards, with a binary search among the writes for each.

use std::ops::Range;

use mir_model::dataflow::PhysicalValue;
use mir_model::ids::{BlockId, Id, InstrId, ids};
use mir_model::ir::{Function, Point, Reg, Site};
use mir_model::target::{PhysReg, Standard};
use mir_syntax::ast::RegFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hidden_state::HiddenState;
use super::profile::Term;
use super::{Facts, Obstacle};

/// How many edges are followed between two instructions.
const SEARCHED_EDGES: usize = 256;
/// How many instructions are searched for a reader of a physical result that is not marked `dead`.
const SEARCHED_INSTRS: usize = 32;

pub(super) struct Availability<'a> {
    facts: &'a Facts,
    is_flow_certain: bool,
    /// In each block that a call or an `asm goto` may leave, where that happens.
    side_exits: FxHashMap<BlockId, Option<InstrId>>,
    hidden: HiddenState<'a>,
}

impl<'a> Availability<'a> {
    pub(super) fn new(facts: &'a Facts) -> Self {
        let function = &facts.function;

        let leaves = |&instr: &InstrId| {
            function.is_call(instr) || function.instrs[instr].standard == Some(Standard::InlineAsmBr)
        };
        let mut side_exits = FxHashMap::default();
        let pads = function.blocks().filter(|&block| function.is_entered_abnormally(block));
        for &block in pads.flat_map(|pad| function.cfg.predecessors(pad)) {
            side_exits.entry(block).or_insert_with(|| function.instrs_of(block).rfind(leaves));
        }
        let is_flow_certain = !function.has_uncertain_successors.contains(&true);
        Self { facts, is_flow_certain, side_exits, hidden: HiddenState::new(facts) }
    }

    /// Whether `original`, which dominates `instr` and has the profile `terms` too, has run with the same inputs.
    pub(super) fn check_inputs(&self, original: InstrId, instr: InstrId, terms: &[Term<'_>]) -> Result<(), Obstacle> {
        let function = &self.facts.function;
        let block = function.parent(original);
        let is_local = block == function.parent(instr);
        if !is_local && !self.is_flow_certain {
            return Err(Obstacle::UncertainFlow);
        }
        if !is_local && self.side_exits.get(&block).is_some_and(|exit| exit.is_some_and(|exit| exit < original)) {
            return Err(Obstacle::SideExit);
        }
        let hidden = &self.hidden;
        if (hidden.is_convergent(original) || hidden.is_convergent(instr))
            && ((!is_local && self.facts.uniformity().is_none())
                || self.between(|span| hidden.thread_change(span), block, original.index(), instr)?.is_some())
        {
            return Err(Obstacle::Convergent);
        }
        if !hidden.is_constant(instr)
            && let Some(change) = self.between(|span| hidden.mode_change(span), block, original.index(), instr)?
        {
            return Err(Obstacle::ModeChanged(change));
        }
        let target = function.target();
        terms.iter().try_for_each(|term| {
            let reg = match *term {
                Term::Variable(vreg, _) => Reg::Virtual(vreg),
                Term::Physical(reg) if !is_constant(function, reg) => Reg::Physical(reg),
                _ => return Ok(()),
            };
            // The original's own writes count: it may change what it reads.
            let mut write = self.write_between(reg, block, original.index(), instr)?;
            if let Reg::Physical(read) = reg
                && Some(target.register_name(read)) == target.arch_tables().ignorable_use
            {
                if write.is_some() && self.serves_each_thread(original, instr) {
                    write = self.between(|span| hidden.unstructured_change(span), block, original.index(), instr)?;
                }
                if write.is_none() {
                    write = self.between(|span| hidden.generic_thread_change(span), block, original.index(), instr)?;
                }
            }
            write.map_or(Ok(()), |write| Err(Obstacle::Changed(reg, write)))
        })
    }

    /// Whether, under structured control flow, each thread that reaches `instr` has the same result from `original`.
    ///
    /// A thread that left a loop early holds the result of its own last iteration, while a uniform operand has gone on
    /// to the wave's last.
    fn serves_each_thread(&self, original: InstrId, instr: InstrId) -> bool {
        let function = &self.facts.function;
        let cycles = self.facts.cycles();
        let Some(uniformity) = self.facts.uniformity() else { return false };
        let (from, to) = (function.parent(original), function.parent(instr));
        let around = std::iter::successors(cycles.innermost(from), |&cycle| cycles.parent(cycle));
        let left_apart = around.take_while(|&it| !cycles.contains(it, to)).filter(|&it| uniformity.exits[it].is_some());
        let goes_on = |cycle| {
            let mut uniform = function.virtual_sources(original).filter(|&vreg| uniformity.values[vreg].is_none());
            uniform.any(|vreg| function.defs(vreg).iter().any(|def| cycles.contains(cycle, function.parent(def.instr))))
        };
        let end = if from == to { instr.index() } else { function.span(from).end };
        self.hidden.is_by_thread(original)
            && self.hidden.is_by_thread(instr)
            && self.hidden.widening(original.index()..end).is_none()
            && !left_apart.last().is_some_and(goes_on)
    }

    /// Whether the physical results of `instr` are needed, in which case those of `available` must serve.
    pub(super) fn check_results(&self, available: InstrId, instr: InstrId) -> Result<bool, Obstacle> {
        let function = &self.facts.function;
        let mut results = function.writes(instr).filter_map(|(site, operand)| Some((site, operand.physical()?)));
        if results.clone().all(|(site, reg)| is_dead(self.facts, site, reg)) {
            return Ok(false);
        }
        let from = function.parent(available);
        let to = function.parent(instr);
        results.try_for_each(|(_, reg)| {
            // Before allocation, only registers such as the flags may be live into a block.
            let can_enter = || function.cfg.predecessors(to) == [from] && !function.target().is_allocatable_reg(reg);
            if function.subtarget.is_reserved(reg) || (from != to && !can_enter()) {
                return Err(Obstacle::LiveResult(reg, None));
            }
            let write = self.write_between(Reg::Physical(reg), from, available.index() + 1, instr)?;
            write.map_or(Ok(()), |write| Err(Obstacle::LiveResult(reg, Some(write))))
        })?;
        Ok(true)
    }

    fn write_between(&self, reg: Reg, home: BlockId, start: usize, end: InstrId) -> Result<Option<InstrId>, Obstacle> {
        self.between(|span| self.facts.reaching_defs().possible_write(reg, span), home, start, end)
    }

    /// What `find` finds on some path to `end` from the position `start` in `home`, a block that dominates it.
    fn between(
        &self,
        find: impl Fn(Range<usize>) -> Option<InstrId>,
        home: BlockId,
        start: usize,
        end: InstrId,
    ) -> Result<Option<InstrId>, Obstacle> {
        let function = &self.facts.function;
        let span = |block| if block == home { start..function.span(block).end } else { function.span(block) };
        let last = function.parent(end);
        let found = find(span(last).start..end.index());
        if found.is_some() || last == home || find(0..function.instrs.len()).is_none() {
            return Ok(found);
        }
        let mut pending = vec![last];
        let mut seen = FxHashSet::default();
        let mut steps = 0;
        while let Some(block) = pending.pop() {
            for &before in function.cfg.predecessors(block) {
                steps += 1;
                if steps > SEARCHED_EDGES {
                    return Err(Obstacle::TooFar);
                }
                if function.cfg.is_reachable(before) && seen.insert(before) {
                    if let Some(found) = find(span(before)) {
                        return Ok(Some(found));
                    }
                    pending.extend((before != home).then_some(before));
                }
            }
        }
        Ok(None)
    }
}

/// An address relative to the program counter is the same wherever it is written.
pub(crate) fn is_constant(function: &Function, reg: PhysReg) -> bool {
    let target = function.target();
    function.subtarget.is_constant(reg) || Some(target.register_name(reg)) == target.arch_tables().program_counter
}

/// Whether the value that the definition at `site` leaves in `reg` is surely never read.
fn is_dead(facts: &Facts, site: Site, reg: PhysReg) -> bool {
    let function = &facts.function;
    if function.reg_at(site).flags.contains(RegFlags::DEAD) {
        return true;
    }
    if function.subtarget.is_reserved(reg) {
        return false;
    }
    let value = PhysicalValue::at(facts.reaching_defs(), site, reg);
    let block = function.parent(site.instr);
    let rest = ids::<InstrId>(site.instr.index() + 1..function.span(block).end);
    for (count, next) in rest.filter(|&next| !function.is_debug(next)).enumerate() {
        if !function.is_inside_bundle(next) && !value.is_in(Point { block, position: next.index() as u32 }, reg) {
            return true;
        }
        if count == SEARCHED_INSTRS
            || function.instrs[next].is_opaque
            || function.reads(next).any(|(read, _)| value.is_read_at(read))
        {
            return false;
        }
    }
    !value.is_in(function.exit(block), reg)
        || (function.syntax.properties.tracks_liveness
            && !function.has_uncertain_successors[block]
            && function.cfg.successors(block).len() <= SEARCHED_EDGES
            && value.live_into(block).next().is_none())
}

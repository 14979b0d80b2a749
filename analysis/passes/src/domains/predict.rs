//! Which domain will LLVM's `ExecutionDomainFix` give each soft instruction?
//!
//! This follows the pass step by step, in linear time, its oddities included: a call's register mask kills nothing,
//! bundles are not entered, and a second visit to a block joins what comes in but skips the instructions.
//!
//! The pass runs after register allocation. Before it, each virtual register is taken to get a register of its own
//! and every copy to be coalesced, so the result is an estimate.

use mir_model::arch::{Execution, Model};
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, Id, IdVec, InstrId};
use mir_model::ir::{Function, Operand, Reg, RegOperand};
use mir_model::target::{Domain, DomainSet, InstrFlags};
use smallvec::SmallVec;

use super::order::{Visit, visits};
use super::recency::{self, NEVER, Writes};
use super::values::{TRACKED_REGS, ValueId, Values};

#[derive(Default)]
pub struct Prediction {
    /// In text order. A soft instruction that has none is left alone.
    pub decisions: Vec<Decision>,
    /// The function is allocated, and nothing that the pass reads is unknown to us.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Decision {
    pub instr: InstrId,
    pub domain: Domain,
    /// The instruction that forced the domain; `None` if the pass took the first that was possible.
    pub cause: Option<InstrId>,
}

impl Prediction {
    pub fn decision(&self, instr: InstrId) -> Option<Decision> {
        self.decisions.binary_search_by_key(&instr, |decision| decision.instr).ok().map(|found| self.decisions[found])
    }
}

pub(super) fn predict(model: Model<'_>) -> Prediction {
    let function = model.function;
    let is_allocated = !function.mentions_vregs();
    let is_known = !function.instrs.iter().any(|instr| instr.is_opaque)
        && !function.has_uncertain_successors.iter().any(|&uncertain| uncertain);
    let mut prediction = Prediction { decisions: Vec::new(), is_exact: is_allocated && is_known };
    if function.origin.is_optnone || !function.instrs.ids().any(|instr| model.opcode_domain(instr).is_some()) {
        return prediction;
    }
    let visits = visits(&function.cfg);
    let mut pass = Pass {
        model,
        visits: &visits,
        values: Values::new(TRACKED_REGS + function.vregs.len()),
        decisions: Vec::new(),
        pending: Vec::new(),
        writes: NEVER,
        entry_writes: None,
    };
    let mut exits = IdVec::<BlockId, _>::filled(function.cfg.len(), 0..0);
    // What the tracked registers hold at the blocks' exits. Most hold nothing.
    let mut held = Vec::new();
    for &visit in &visits {
        checkpoint();
        pass.values.live_regs[..TRACKED_REGS].fill(None);
        for &predecessor in function.cfg.predecessors(visit.block) {
            held[exits[predecessor].clone()].iter().for_each(|&(index, incoming)| pass.values.join(index, incoming));
        }
        pass.visit_block(visit, is_allocated);
        let first = held.len();
        let tracked = pass.values.live_regs[..TRACKED_REGS].iter().enumerate();
        held.extend(tracked.filter_map(|(index, &value)| Some((index, value?))));
        exits[visit.block] = first..held.len();
    }
    prediction.decisions = pass.decisions;
    for (instr, value) in pass.pending {
        let outcome = pass.values.outcome(value);
        prediction.decisions.extend(outcome.map(|(domain, cause)| Decision { instr, domain, cause }));
    }
    prediction.decisions.sort_by_key(|decision| decision.instr);
    prediction
}

/// The instructions of `block` that the pass looks at.
pub(super) fn visited_instrs(function: &Function, block: BlockId) -> impl Iterator<Item = InstrId> {
    function.instrs_of(block).filter(|&instr| !function.is_debug(instr) && !function.is_inside_bundle(instr))
}

/// The positions of the set bits.
pub(super) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

fn indices_of(model: Model<'_>, operand: &RegOperand) -> impl Iterator<Item = usize> + use<> {
    let (tracked, virtual_index) = match operand.reg {
        Reg::Physical(reg) => (model.table.tracked(reg), None),
        Reg::Virtual(vreg) if model.is_vector(operand) => (0, Some(TRACKED_REGS + vreg.index())),
        _ => (0, None),
    };
    bits(tracked).chain(virtual_index)
}

fn indices<'a>(model: Model<'a>, operands: &'a [Operand]) -> impl Iterator<Item = usize> + use<'a> {
    operands.iter().filter_map(Operand::reg).flat_map(move |operand| indices_of(model, operand))
}

/// The declared definitions and the declared uses.
fn declared(function: &Function, instr: InstrId) -> (&[Operand], &[Operand]) {
    let operands = function.operands(instr);
    let (defs, all) = function.desc(instr).map_or((0, 0), |desc| (desc.num_defs, desc.operands().len()));
    let operands = &operands[..all.min(operands.len())];
    operands.split_at(defs.min(operands.len()))
}

struct Pass<'a> {
    model: Model<'a>,
    visits: &'a [Visit],
    values: Values,
    decisions: Vec<Decision>,
    /// The soft instructions that joined an open value.
    pending: Vec<(InstrId, ValueId)>,
    /// The writes so far in the current block.
    writes: Writes,
    entry_writes: Option<IdVec<BlockId, Writes>>,
}

impl Pass<'_> {
    fn visit_block(&mut self, Visit { block, is_first }: Visit, is_allocated: bool) {
        let function = self.model.function;
        if !is_first {
            for phi in visited_instrs(function, block).take_while(|&instr| function.is_phi(instr)) {
                self.coalesce(phi);
            }
            return;
        }
        self.writes = NEVER;
        for (position, instr) in visited_instrs(function, block).enumerate() {
            match self.model.execution(instr) {
                Some(Execution { domain, choices }) if choices.is_empty() => self.hard(instr, domain, Some(instr)),
                Some(Execution { choices, .. }) => self.soft(instr, choices),
                None if !is_allocated && function.instrs[instr].role.is_copy_like() => self.coalesce(instr),
                None => self.kill_defs(instr),
            }
            recency::note(self.model, instr, position as i32, &mut self.writes);
        }
    }

    fn kill_defs(&mut self, instr: InstrId) {
        let function = self.model.function;
        let kills_all = function.instrs[instr].is_opaque || function.instrs[instr].flags.contains(InstrFlags::VARIADIC);
        let operands = if kills_all { function.operands(instr) } else { declared(function, instr).0 };
        for def in operands.iter().filter_map(Operand::reg).filter(|operand| operand.is_def()) {
            indices_of(self.model, def).for_each(|index| self.values.live_regs[index] = None);
        }
    }

    /// Lets the result of a copy or a PHI share its inputs' values.
    fn coalesce(&mut self, instr: InstrId) {
        let Some((result, inputs)) = self.model.function.operands(instr).split_at_checked(1) else { return };
        let Some(result) = indices(self.model, result).next() else { return };
        let incoming: SmallVec<[ValueId; 4]> =
            indices(self.model, inputs).filter_map(|index| self.values.get(index)).collect();
        if !self.model.function.is_phi(instr) {
            self.values.live_regs[result] = None;
        }
        incoming.into_iter().for_each(|value| self.values.join(result, value));
    }

    fn hard(&mut self, instr: InstrId, domain: Domain, cause: Option<InstrId>) {
        let (defs, uses) = declared(self.model.function, instr);
        for index in indices(self.model, uses) {
            self.values.force(index, domain, cause);
        }
        for index in indices(self.model, defs) {
            self.values.live_regs[index] = None;
            self.values.force(index, domain, cause);
        }
    }

    fn soft(&mut self, instr: InstrId, mut available: DomainSet) {
        let model = self.model;
        let function = self.model.function;
        let (defs, uses) = declared(function, instr);
        let mut open = SmallVec::<[usize; 4]>::new();
        let mut narrowed_by = None;
        for index in indices(model, uses) {
            let Some(value) = self.values.get(index) else { continue };
            let common = self.values.available(value).common(available);
            match (self.values.is_open(value), common.is_empty()) {
                (true, false) => open.push(index),
                (true, true) => self.values.live_regs[index] = None,
                (false, false) if common != available => (available, narrowed_by) = (common, Some(value)),
                (false, _) => {}
            }
        }
        if let Some(domain) = available.only() {
            let cause = narrowed_by.and_then(|value| self.values.cause(value, domain));
            self.decisions.push(Decision { instr, domain, cause });
            let cause = cause.or(Some(instr));

            if model.hooks.reads_result(function.opcode_name(instr), domain) {
                indices(model, defs).for_each(|index| self.values.force(index, domain, cause));
            }
            return self.hard(instr, domain, cause);
        }
        let value = self.merge_inputs(instr, open, available).unwrap_or_else(|| self.values.open(available, instr));
        self.pending.push((instr, value));
        for (_, operand) in function.regs(instr) {
            for index in indices_of(model, operand) {
                if operand.is_def() || self.values.live_regs[index].is_none() {
                    self.values.set(index, value);
                }
            }
        }
    }

    /// Merges the open values in `inputs`, the latest first, and drops those that cannot follow.
    fn merge_inputs(
        &mut self,
        instr: InstrId,
        mut inputs: SmallVec<[usize; 4]>,
        available: DomainSet,
    ) -> Option<ValueId> {
        let mut shared = available;
        inputs.retain(|&mut index| {
            let domains = self.values.get(index).map(|value| self.values.available(value).common(available));
            let domains = domains.filter(|domains| !domains.is_empty());
            match domains {
                Some(domains) => shared = shared.common(domains),
                None => self.values.live_regs[index] = None,
            }
            domains.is_some()
        });
        if shared.is_empty() {
            let entries = self.entry_writes.get_or_insert_with(|| recency::at_entries(self.model, self.visits));
            let before = &entries[self.model.function.parent(instr)];
            inputs.sort_by_key(|&index| self.writes.get(index).max(before.get(index)));
        }
        let (&latest, earlier) = inputs.split_last()?;
        let merged = self.values.get(latest)?;
        self.values.restrict(merged, available);
        for &index in earlier.iter().rev() {
            let Some(value) = self.values.get(index) else { continue };
            if !self.values.merge(merged, value) {
                for &index in &inputs {
                    self.values.live_regs[index] = self.values.get(index).filter(|&held| held != value);
                }
            }
        }
        Some(merged)
    }
}

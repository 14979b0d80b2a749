//! Which instructions compute the same value in every iteration of their innermost loop, and would MachineLICM hoist
//! them?
//!
//! Each loop's own blocks are walked once in flow order, so that an instruction may build on earlier invariants. LLVM's
//! estimate of pressure is replaced by the true peak, and its target hooks for cheap instructions by the opcode's flag.

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::dataflow::Sets;
use mir_model::graph::CycleId;
use mir_model::ids::{IdVec, items_of};
use mir_model::ir::{BlockId, Function, Impurity, InstrId, MemOperand, Reg, Role};
use mir_model::lazy::Lazy;
use mir_model::target::InstrFlags;
use mir_syntax::ast::RegFlags;
use rustc_hash::FxHashMap;

use super::Facts;
use super::cse::{self, HiddenState};
use crate::loop_writers::{LoopWriters, Written};

#[derive(Clone, Copy, Debug)]
pub struct Invariant {
    pub instr: InstrId,
    pub cycle: CycleId,
    /// It may leave pressure out of account; see [`Facts::licm`].
    licm: Licm,
    /// Moving it to the preheader, with the invariants that it reads, cannot change what the function does.
    pub is_safe: bool,
}

/// What MachineLICM does with an invariant, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Licm {
    Hoists,
    /// It loads, and this instruction of the loop may write memory.
    MayAlias(InstrId),
    /// It loads, and does not run before every exit.
    Conditional,
    NoPreheader,
    /// The loop has no register of this kind to spare.
    Pressure(&'static str),
    Cheap,
    /// Its result depends on the active threads, though those are the same throughout the loop.
    Convergent,
    /// It reads this invariant, which stays.
    After(InstrId),
    NotSsa,
    Optnone,
}

/// What a loop, with those inside it, does besides computing.
#[derive(Clone, Default)]
struct Hazards {
    memory: Option<InstrId>,
    /// It has a conditional return or tail call.
    returns: bool,
    changes_mode: bool,
    changes_threads: bool,
    /// It changes them other than by structured control flow.
    sets_threads: bool,
}

impl Hazards {
    fn include(&mut self, other: Self) {
        self.memory = self.memory.or(other.memory);
        self.returns |= other.returns;
        self.changes_mode |= other.changes_mode;
        self.changes_threads |= other.changes_threads;
        self.sets_threads |= other.sets_threads;
    }
}

impl Facts {
    /// In text order.
    pub fn invariants(&self) -> &[Invariant] {
        self.cache.invariants.get(|| find(self, false))
    }

    /// This needs the function's pressure, which takes longer than finding the invariants, and few of them are shown.
    pub fn licm(&self, invariant: &Invariant) -> Licm {
        let all = self.cache.invariants_with_pressure.get(|| find(self, true));
        items_of(all, invariant.instr, |it| it.instr)[0].licm
    }

    pub fn invariant_at(&self, instr: InstrId) -> Option<Invariant> {
        let all = self.invariants();
        all.binary_search_by_key(&instr, |found| found.instr).ok().map(|found| all[found])
    }

    /// Whether it does real work, in a loop that would be much faster without its invariants.
    pub fn is_worth_hoisting(&self, invariant: &Invariant) -> bool {
        /// A loop that holds others has no time per iteration, so there only what is as slow as a division counts.
        const SLOW: f64 = 3.0;
        let Invariant { instr, cycle, .. } = *invariant;
        let by_loop = self.cache.hoisting_gains.get(|| self.cycles().ids().map(|_| Lazy::default()).collect());
        let is_slow = || self.function.cost(instr).rthroughput().is_some_and(|cycles| cycles >= SLOW);
        takes_time(&self.function, instr)
            && by_loop[cycle].get(|| hoisting_speeds_up(self, cycle)).unwrap_or_else(is_slow)
    }
}

/// Pressure changes the verdicts alone.
fn find(facts: &Facts, weighs_pressure: bool) -> Vec<Invariant> {
    let function = &facts.function;
    let cycles = facts.cycles();
    if cycles.is_empty() || function.vregs.is_empty() {
        return Vec::new();
    }
    let hidden = HiddenState::new(facts);
    let hazards = hazards(facts, &hidden);
    let lookups: IdVec<CycleId, _> = cycles.ids().map(|_| Lazy::default()).collect();
    let mut writers = LoopWriters::new(facts);
    let mut found = FxHashMap::<InstrId, Invariant>::default();
    for &block in cycles.flow_order() {
        checkpoint();
        let Some(cycle) = cycles.innermost(block).filter(|&cycle| cycles.is_reducible(cycle)) else { continue };
        let own =
            Loop { facts, cycle, hazards: &hazards[cycle], hidden: &hidden, lookup: &lookups[cycle], weighs_pressure };
        for instr in function.instrs_of(block) {
            if own.has_fixed_inputs(instr, &found, &mut writers)
                && !(own.hazards.changes_threads && hidden.is_convergent(instr))
                && (!own.hazards.changes_mode || hidden.is_constant(instr))
            {
                found.extend(own.judge(instr, &found).map(|invariant| (instr, invariant)));
            }
        }
    }
    function.instrs.ids().filter_map(|instr| found.get(&instr).copied()).collect()
}

fn takes_time(function: &Function, instr: InstrId) -> bool {
    !function.instrs[instr].role.is_copy_like() && !function.is_rematerialisable(instr)
}

/// Whether `cycle` would be much faster without its invariants; `None` if it has no time per iteration.
fn hoisting_speeds_up(facts: &Facts, cycle: CycleId) -> Option<bool> {
    /// The least saving, in cycles and as a share of an iteration.
    const LEAST_SAVING: (f64, f64) = (1.0, 0.1);
    let function = &facts.function;
    let instrs = facts.cycles().blocks(cycle).iter().flat_map(|&block| function.instrs_of(block));
    let time = facts.iteration(cycle).filter(|it| !it.is_partial)?.cycles();
    let invariants = instrs.filter(|&instr| facts.invariant_at(instr).is_some() && takes_time(function, instr));
    Some(facts.saving_without(cycle, &invariants.sorted().collect_vec())? >= LEAST_SAVING.0.max(LEAST_SAVING.1 * time))
}

fn hazards(facts: &Facts, hidden: &HiddenState<'_>) -> IdVec<CycleId, Hazards> {
    let function = &facts.function;
    let cycles = facts.cycles();
    let mut all = IdVec::filled(cycles.len(), Hazards::default());
    for (block, cycle) in function.blocks().filter_map(|block| Some((block, cycles.innermost(block)?))) {
        let own = Hazards {
            memory: function.instrs_of(block).find(|&instr| function.may_write_memory(instr)),
            returns: function.instrs_of(block).any(|instr| function.instrs[instr].flags.contains(InstrFlags::RETURN)),
            changes_mode: hidden.mode_change(function.span(block)).is_some(),
            changes_threads: facts.uniformity().is_none() || hidden.thread_change(function.span(block)).is_some(),
            sets_threads: function.target().has_divergence()
                && hidden.unstructured_change(function.span(block)).is_some(),
        };
        all[cycle].include(own);
    }
    for (cycle, parent) in cycles.ids().rev().filter_map(|cycle| Some((cycle, cycles.parent(cycle)?))) {
        let inner = all[cycle].clone();
        all[parent].include(inner);
    }
    all
}

struct Loop<'a> {
    facts: &'a Facts,
    cycle: CycleId,
    hazards: &'a Hazards,
    hidden: &'a HiddenState<'a>,
    lookup: &'a Lazy<Lookup>,
    weighs_pressure: bool,
}

/// What is asked only of a loop that has an invariant.
struct Lookup {
    /// The last block that runs before every exit.
    unavoidable: BlockId,
    has_preheader: bool,
    has_one_entry_edge: bool,
}

impl Loop<'_> {
    fn has_fixed_inputs(
        &self,
        instr: InstrId,
        found: &FxHashMap<InstrId, Invariant>,
        writers: &mut LoopWriters<'_>,
    ) -> bool {
        let function = &self.facts.function;
        let target = function.target();
        let info = function.instrs[instr];
        // An instruction that compares gives a bit for the active lanes alone.
        let ignorable =
            if info.flags.contains(InstrFlags::COMPARE) { None } else { target.arch_tables().ignorable_use };
        let mut is_fixed = |reg| match reg {
            Reg::Virtual(vreg) => match writers.of(reg, self.cycle) {
                Written::Never => true,
                Written::OnlyBy(def) => {
                    function.defs(vreg).len() == 1 && found.get(&def).is_some_and(|it| it.cycle == self.cycle)
                }
                Written::BySeveral => false,
            },
            Reg::Physical(physical) => {
                cse::is_constant(function, physical)
                    || [ignorable, target.arch_tables().caller_preserved]
                        .contains(&Some(target.register_name(physical)))
                    || function.subtarget.is_reserved(physical) && writers.of(reg, self.cycle) == Written::Never
            }
            Reg::None | Reg::Unknown => reg == Reg::None,
        };
        !matches!(info.role, Role::Phi | Role::Debug | Role::InlineAsm | Role::Bundle | Role::Kill)
            && !info.flags.intersects(InstrFlags::CALL | InstrFlags::TERMINATOR)
            && function.regs(instr).all(|(_, operand)| operand.is_def() || is_fixed(operand.reg))
            && function.writes(instr).any(|(_, def)| def.vreg().is_some())
            && function.writes(instr).all(|(_, def)| def.vreg().is_some() || def.flags.contains(RegFlags::DEAD))
    }

    /// `None` if `instr` does more than compute.
    fn judge(&self, instr: InstrId, found: &FxHashMap<InstrId, Invariant>) -> Option<Invariant> {
        let facts = self.facts;
        let function = &facts.function;
        let reads_mutable = match function.impurity(instr) {
            None => false,
            Some(Impurity::MutableLoad | Impurity::UnsafeLoad) if function.memory(instr).len() > 0 => true,
            Some(_) => return None,
        };
        cse::check_identity(function, instr).ok()?;
        let inputs = function.virtual_sources(instr).filter_map(|vreg| found.get(&function.single_def(vreg)?.instr));
        let inputs: Vec<_> = inputs.filter(|input| input.cycle == self.cycle).collect();
        // What builds on a load that may change is too doubtful to name.
        if inputs.iter().any(|input| matches!(input.licm, Licm::MayAlias(_))) {
            return None;
        }
        let Lookup { unavoidable, has_preheader, has_one_entry_edge } = *self.lookup.get(|| self.look_up());
        let always_runs = facts.dominators().dominates(function.parent(instr), unavoidable);
        let flags = function.instrs[instr].flags;
        // MachineLICM asks no alias analysis, so any store keeps a load in its loop.
        let store = if reads_mutable { self.hazards.memory } else { None };
        let is_cheap = |instr: InstrId| function.instrs[instr].flags.contains(InstrFlags::CHEAP_AS_A_MOVE);
        let staying = inputs.iter().find(|input| !matches!(input.licm, Licm::Hoists | Licm::Cheap));
        let licm = match (store, staying) {
            (Some(store), _) => Licm::MayAlias(store),
            _ if function.origin.is_optnone => Licm::Optnone,
            _ if !function.is_ssa => Licm::NotSsa,
            _ if self.hidden.is_convergent(instr) => Licm::Convergent,
            _ if !has_one_entry_edge => Licm::NoPreheader,
            (_, Some(input)) => Licm::After(input.instr),
            _ if flags.contains(InstrFlags::MAY_LOAD)
                && !always_runs
                && !function.memory(instr).any(MemOperand::has_constant_base) =>
            {
                Licm::Conditional
            }
            _ if function.is_rematerialisable(instr) => Licm::Hoists,
            _ if is_cheap(instr) || function.instrs[instr].role.is_copy_like() => Licm::Cheap,
            _ if !self.weighs_pressure => Licm::Hoists,
            _ => self.full_set(instr).map_or(Licm::Hoists, Licm::Pressure),
        };
        let is_safe = has_preheader
            && store.is_none_or(|_| !self.may_overwrite(instr))
            && !self.hazards.sets_threads
            && (!function.may_trap(instr) || always_runs && self.runs_in_first_iteration(instr))
            && function.is_ssa
            && inputs.iter().all(|input| input.is_safe);
        Some(Invariant { instr, cycle: self.cycle, licm, is_safe })
    }

    /// For an instruction that runs before every exit: whether nothing can keep the loop from reaching it, such as a call
    /// that does not return, or a way round that spins for ever.
    fn runs_in_first_iteration(&self, instr: InstrId) -> bool {
        let (cfg, cycles) = (&self.facts.function.cfg, self.facts.cycles());
        let block = self.facts.function.parent(instr);
        let precedes = |later| self.facts.dominators().dominates(block, later);
        let mut nested = cycles.blocks(self.cycle).iter().filter(|&&it| cycles.innermost(it) != Some(self.cycle));
        self.hazards.memory.is_none()
            && !self.hazards.returns
            && (block == cycles.header(self.cycle)
                || cycles.latches(cfg, self.cycle).into_iter().all(precedes) && nested.all(|&it| precedes(it)))
    }

    /// Whether anything in the loop may write what `load` reads.
    fn may_overwrite(&self, load: InstrId) -> bool {
        /// A longer loop is not searched.
        const MOST_INSTRS: usize = 1000;
        let function = &self.facts.function;
        let instrs = self.facts.cycles().blocks(self.cycle).iter().flat_map(|&block| function.instrs_of(block));
        instrs.enumerate().any(|(count, instr)| {
            count >= MOST_INSTRS || function.may_write_memory(instr) && function.may_alias(instr, load)
        })
    }

    fn look_up(&self) -> Lookup {
        let cfg = &self.facts.function.cfg;
        let cycles = self.facts.cycles();
        let dominators = self.facts.dominators();
        let header = cycles.header(self.cycle);
        let ends = [cycles.exiting(cfg, self.cycle), cycles.latches(cfg, self.cycle)];
        // A loop that is never left runs to its latches.
        let mut ends = ends.into_iter().find(|blocks| !blocks.is_empty()).unwrap_or_default().into_iter();
        let first = ends.next().unwrap_or(header);
        let above = |block| std::iter::successors(Some(block), |&block| dominators.idom(block));
        let unavoidable =
            ends.fold(first, |so_far, end| above(so_far).find(|&it| dominators.dominates(it, end)).unwrap_or(header));
        let entries = cfg.predecessors(header).iter().filter(|&&from| !cycles.contains(self.cycle, from)).count();
        Lookup {
            unavoidable,
            has_preheader: self.facts.preheader(self.cycle).is_some(),
            has_one_entry_edge: entries == 1,
        }
    }

    /// The label of the set that the result of `instr` is in, if the loop leaves no room there.
    fn full_set(&self, instr: InstrId) -> Option<&'static str> {
        let function = &self.facts.function;
        let result = function.writes(instr).find_map(|(_, def)| def.vreg())?;
        let mut sets = Sets::default();
        let footprint = sets.of_vreg(&function.subtarget, &function.vregs[result], false);
        let label = sets.sets[sets.footprints[footprint].set?].label;
        let profile = self.facts.profile()?;
        let mut peaks = self.facts.loop_peaks(self.cycle).into_iter().map(|(set, slot)| profile.peak(set, slot));
        peaks.any(|it| it.set == label && it.limit.is_some_and(|limit| it.registers + 1 >= limit)).then_some(label)
    }
}

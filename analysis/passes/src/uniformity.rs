//! Which values may differ between the threads of a wave, and which branches may part them?
//!
//! Divergence starts at the instructions that the target names, and spreads to their users. A divergent branch makes the
//! PHIs at its joins divergent, and so are the uses outside a loop that it lets threads leave at different times. An
//! irreducible loop that threads may enter apart is divergent throughout. This is LLVM's `MachineUniformityInfo`, and it
//! needs SSA form. It is linear but for the search for each divergent branch's joins.

use mir_model::cancel::checkpoint;
use mir_model::graph::{CycleId, JoinFinder};
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::{Function, VReg};
use mir_model::target::{Divergence, InstrFlags};

use super::Facts;

pub struct Uniformity {
    /// `None` for what is uniform.
    pub values: IdVec<VReg, Option<Cause>>,
    pub branches: IdVec<BlockId, Option<Cause>>,
    /// For each loop, a branch that lets threads leave it in different iterations.
    pub exits: IdVec<CycleId, Option<BlockId>>,
}

/// Why an instruction is divergent. The blocks are those of divergent branches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Source,
    Operand(VReg),
    Join(BlockId),
    /// It reads a value from a loop that threads leave at different times.
    Temporal(BlockId),
    Irreducible(BlockId),
}

struct Search<'a> {
    facts: &'a Facts,
    found: Uniformity,
    is_always_uniform: IdVec<InstrId, bool>,
    is_wholly_divergent: IdVec<CycleId, bool>,
    values: Vec<VReg>,
    branches: Vec<BlockId>,
}

impl Facts {
    /// `None` unless the function is for a GPU, and in SSA form.
    pub fn uniformity(&self) -> Option<&Uniformity> {
        let function = &self.function;
        let applies = function.target().has_divergence() && function.is_ssa && !function.syntax.is_excerpt;
        applies.then(|| self.cache.uniformity.get(|| analyse(self)))
    }
}

fn analyse(facts: &Facts) -> Uniformity {
    let function = &facts.function;
    let cycles = facts.cycles();
    let own: IdVec<InstrId, _> =
        function.instrs.ids().map(|id| function.target().arch().divergence(function, id)).collect();
    let mut search = Search {
        facts,
        found: Uniformity {
            values: IdVec::filled(function.vregs.len(), None),
            branches: IdVec::filled(function.cfg.len(), None),
            exits: IdVec::filled(cycles.len(), None),
        },
        is_always_uniform: own.iter().map(|&it| it == Divergence::Never).collect(),
        is_wholly_divergent: IdVec::filled(cycles.len(), false),
        values: Vec::new(),
        branches: Vec::new(),
    };
    own.entries().filter(|&(_, &it)| it == Divergence::Always).for_each(|(id, _)| search.mark(id, Cause::Source));
    let finder = JoinFinder::new(&function.cfg, cycles);
    loop {
        // Values go first, so that a cause is a plain operand wherever it can be.
        while let Some(vreg) = search.values.pop() {
            function.uses(vreg).iter().for_each(|site| search.mark(site.instr, Cause::Operand(vreg)));
        }
        let Some(branch) = search.branches.pop() else { return search.found };
        checkpoint();
        if function.cfg.is_reachable(branch) {
            let joins = finder.joins(branch);
            joins.blocks.into_iter().for_each(|join| search.join(branch, join));
            joins.exits.into_iter().for_each(|exit| search.exit(branch, exit));
        }
    }
}

impl Search<'_> {
    fn mark(&mut self, instr: InstrId, cause: Cause) {
        let function = &self.facts.function;
        if self.is_always_uniform[instr] {
            return;
        }
        if function.instrs[instr].flags.contains(InstrFlags::TERMINATOR) {
            let block = function.parent(instr);
            self.branches.extend(self.found.branches[block].is_none().then_some(block));
            self.found.branches[block].get_or_insert(cause);
            return;
        }
        for vreg in function.virtual_results(instr) {
            if self.found.values[vreg].is_none() && !function.target().arch().is_uniform_register(function, vreg) {
                self.found.values[vreg] = Some(cause);
                self.values.push(vreg);
            }
        }
    }

    fn join(&mut self, branch: BlockId, join: BlockId) {
        let function = &self.facts.function;
        let Some(cycle) = self.entered_apart(branch, join) else {
            let merges = phis(function, join).filter(|&phi| !has_one_value(function, phi));
            return merges.for_each(|phi| self.mark(phi, Cause::Join(branch)));
        };
        if !std::mem::replace(&mut self.is_wholly_divergent[cycle], true) {
            let is_ordinary = |&id: &InstrId| !function.instrs[id].flags.contains(InstrFlags::TERMINATOR);
            let blocks = self.facts.cycles().blocks(cycle).iter();
            let instrs = blocks.flat_map(|&block| function.instrs_of(block).take_while(is_ordinary));
            instrs.for_each(|id| self.mark(id, Cause::Irreducible(branch)));
        }
    }

    /// The irreducible loop around `join` in which it depends on the choice of a header whether threads meet there.
    fn entered_apart(&self, branch: BlockId, join: BlockId) -> Option<CycleId> {
        let cycles = self.facts.cycles();
        let is_above_join = |block| block != join && self.facts.dominators().dominates(block, join);
        let around = || std::iter::successors(cycles.innermost(join), |&cycle| cycles.parent(cycle));
        let shared = || around().skip_while(|&cycle| !cycles.contains(cycle, branch));
        let is_inside = !is_above_join(branch) && shared().next().is_some_and(|cycle| !cycles.is_reducible(cycle));
        let from_inside = shared().take_while(|&cycle| is_inside && !is_above_join(cycles.header(cycle))).last();
        let from_outside = around().take_while(|&cycle| !cycles.contains(cycle, branch)).last();
        from_inside.or(from_outside.filter(|&cycle| !cycles.is_reducible(cycle)))
    }

    fn exit(&mut self, branch: BlockId, exit: BlockId) {
        let facts = self.facts;
        let function = &facts.function;
        let cycles = facts.cycles();
        let depth = cycles.innermost(exit).map_or(0, |cycle| cycles.depth(cycle));
        let around = || std::iter::successors(cycles.innermost(branch), |&cycle| cycles.parent(cycle));
        let Some(left) = around().take_while(|&cycle| cycles.depth(cycle) > depth).last().or(around().next()) else {
            return;
        };
        if self.found.exits[left].is_some() {
            return;
        }
        self.found.exits[left] = Some(branch);
        if around().any(|cycle| self.is_wholly_divergent[cycle] && cycles.contains_cycle(cycle, left)) {
            return;
        }
        let exits = cycles.exits(&function.cfg, left);
        let is_inside = |instr| cycles.contains(left, function.parent(instr));
        let reads_from_loop = |&phi: &InstrId| {
            let mut read = function.regs(phi).filter(|(_, it)| it.reads()).filter_map(|(_, it)| it.vreg());
            read.any(|vreg| function.defs(vreg).iter().any(|def| is_inside(def.instr)))
        };
        let at_exits = exits.iter().flat_map(|&exit| phis(function, exit)).filter(reads_from_loop);
        let is_above_exit = |&&block: &&BlockId| exits.iter().any(|&exit| facts.dominators().dominates(block, exit));
        let defining = cycles.blocks(left).iter().filter(is_above_exit).flat_map(|&block| function.instrs_of(block));
        let users = defining
            .flat_map(|id| function.virtual_results(id))
            .flat_map(|vreg| function.uses(vreg))
            .map(|site| site.instr);
        at_exits
            .chain(users.filter(|&user| !is_inside(user)))
            .for_each(|user| self.mark(user, Cause::Temporal(branch)));
    }
}

fn phis(function: &Function, block: BlockId) -> impl Iterator<Item = InstrId> {
    function.instrs_of(block).take_while(|&instr| function.is_phi(instr))
}

/// Whether all inputs are one register. A generic PHI may have undefined inputs, and itself, besides.
fn has_one_value(function: &Function, phi: InstrId) -> bool {
    let is_generic = function.instrs[phi].flags.contains(InstrFlags::GENERIC);
    let is_void =
        |vreg| function.single_def(vreg).is_some_and(|def| def.instr == phi || function.instrs[def.instr].is_undef());
    let inputs = function.regs(phi).skip(1).filter_map(|(_, operand)| operand.vreg());
    let mut inputs = inputs.filter(|&vreg| !(is_generic && is_void(vreg)));
    inputs.next().is_none_or(|first| inputs.all(|other| other == first))
}

//! Where the cycles of a loop or a block go. It is worked out again on request, so that an estimate stays small.

use itertools::Itertools;
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::Pipeline;
use mir_model::lazy::Lazy;

use super::body::{Body, Node};
use super::chain::Chain;
use super::in_order::{self, Cause};
use super::{Iteration, estimate, throughput};
use crate::Facts;

/// In cycles. A smaller difference would not show.
const LEAST_DIFFERENCE: f64 = 0.005;

/// The lists are in text order, and give the cycles for each iteration.
#[derive(Debug)]
pub struct Explanation {
    /// What each instruction adds to the slowest chain.
    pub links: Vec<(InstrId, f64)>,
    /// What each puts on the busiest resource, per unit of it.
    pub loaders: Vec<(InstrId, f64)>,
    /// The largest bound if the slowest chain did not lead into the next iteration.
    pub without_chain: f64,
    /// The rules without which the time would be another, each with its source.
    pub corrections: Vec<(Correction, &'static str)>,
}

/// A rule of a [`Pipeline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    SplitLoads,
    Fusion,
    FreeMoves,
    Forwarding,
    TakenBranch,
}

/// On an in-order core, `instr` starts late.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stall {
    pub instr: InstrId,
    /// For each time that it runs.
    pub cycles: f64,
    pub cause: Cause,
}

impl Facts {
    pub fn explanation(&self, cycle: CycleId) -> Option<&Explanation> {
        let all = self.cache.explanations.get(|| self.cycles().ids().map(|_| Lazy::default()).collect());
        all[cycle].get(|| explain(self, cycle, self.iteration(cycle)?)).as_ref()
    }

    /// The cycles of an iteration by LLVM's model alone, if the core's rules make another figure of that.
    pub fn uncorrected_cycles(&self, cycle: CycleId) -> Option<f64> {
        let pipeline = Some(self.function.pipeline()).filter(|it| !without_each(it).is_empty())?;
        other_cycles(self, cycle, &pipeline.uncorrected())
    }

    /// That of the steady state in a loop that is timed as a whole, and else that of one pass through the block.
    pub fn stall(&self, instr: InstrId) -> Option<Stall> {
        let block = self.function.parent(instr);
        let cycle = self.timed_loop(block);
        let all = self.cache.stalls.get(|| self.function.blocks().map(|_| Lazy::default()).collect());
        let stalls =
            all[cycle.map_or(block, |it| self.cycles().header(it))].get(|| stalls(self, block).unwrap_or_default());
        Some(stalls[stalls.binary_search_by_key(&instr, |it| it.instr).ok()?])
    }

    /// The loop with which `block` is timed.
    pub fn timed_loop(&self, block: BlockId) -> Option<CycleId> {
        self.cycles().innermost(block).filter(|&cycle| self.iteration(cycle).is_some())
    }
}

/// That of the loop with which `block` is timed, or else its own.
pub(super) fn body_around(facts: &Facts, block: BlockId) -> Option<Body> {
    let function = &facts.function;
    function.subtarget.cost_cpu()?;
    Some(match facts.timed_loop(block) {
        Some(cycle) => Body::of_loop(facts, function.pipeline(), cycle, |_| false)?.0,
        None => Body::of_pass(facts, function.instrs_of(block).filter(|&it| !function.instrs[it].role.is_note())),
    })
}

fn explain(facts: &Facts, cycle: CycleId, iteration: &Iteration) -> Option<Explanation> {
    let subtarget = &facts.function.subtarget;
    let pipeline = facts.function.pipeline();
    let (body, _) = Body::of_loop(facts, pipeline, cycle, |_| false)?;
    let chain = Chain::slowest(&body, |_| false);
    let next = Chain::slowest(&body, |node| chain.links.binary_search_by_key(&node, |link| link.0).is_ok());
    let busiest = throughput::busiest(subtarget, &body.steps).1;
    let loaders = body.steps.iter().filter_map(|step| {
        let (resource, cycles) = step.resources().find(|it| Some(it.0) == busiest)?;
        Some((step.instr, step.share * f64::from(cycles) / f64::from(subtarget.resource_units(resource))))
    });
    let decisive =
        without_each(pipeline).into_iter().filter(|(.., without)| other_cycles(facts, cycle, without).is_some());
    Some(Explanation {
        links: chain
            .links
            .iter()
            .map(|&(node, cycles)| (body.steps[node].instr, cycles))
            .sorted_by_key(|it| it.0)
            .collect(),
        loaders: loaders.filter(|it| it.1 > 0.0).sorted_by_key(|it| it.0).collect(),
        without_chain: next.cycles().max(iteration.port).max(iteration.issue).max(iteration.branches),
        corrections: decisive.map(|(correction, source, _)| (correction, source)).collect(),
    })
}

/// The cycles of an iteration with other rules, if they differ.
fn other_cycles(facts: &Facts, cycle: CycleId, pipeline: &Pipeline) -> Option<f64> {
    let cycles = estimate(facts, pipeline, cycle, |_| false)?.cycles();
    ((cycles - facts.iteration(cycle)?.cycles()).abs() >= LEAST_DIFFERENCE).then_some(cycles)
}

/// Each rule of `all` with its source, and the others.
fn without_each(&all: &Pipeline) -> Vec<(Correction, &'static str, Pipeline)> {
    let rules = [
        all.split_loads.map(|it| (Correction::SplitLoads, it.source, Pipeline { split_loads: None, ..all })),
        all.fusion.map(|it| (Correction::Fusion, it.source, Pipeline { fusion: None, ..all })),
        all.free_moves.map(|it| (Correction::FreeMoves, it.source, Pipeline { free_moves: None, ..all })),
        all.forwarding.map(|it| (Correction::Forwarding, it.source, Pipeline { forwarding: None, ..all })),
        all.taken_branch.map(|it| (Correction::TakenBranch, it.source, Pipeline { taken_branch: None, ..all })),
    ];
    rules.into_iter().flatten().collect()
}

/// In text order.
fn stalls(facts: &Facts, block: BlockId) -> Option<Vec<Stall>> {
    let subtarget = Some(&facts.function.subtarget).filter(|it| it.is_in_order())?;
    let body = body_around(facts, block)?;
    let mut totals = IdVec::<Node, (f64, u32, Option<Cause>)>::filled(body.steps.len(), (0.0, 0, None));
    in_order::cycles(subtarget, &body, |node, issue| {
        let (cycles, runs, cause) = totals[node];
        totals[node] = (cycles + issue.start - issue.turn, runs + 1, issue.cause.or(cause));
    });
    let stall = |(node, &(cycles, runs, cause)): (Node, &(f64, u32, Option<Cause>))| {
        Some(Stall { instr: body.steps[node].instr, cycles: cycles / f64::from(runs), cause: cause? })
    };
    Some(totals.entries().filter_map(stall).sorted_by_key(|it| it.instr).collect())
}

//! How many cycles one iteration of an innermost loop takes in the steady state, or one pass through a block.
//!
//! It is the largest of three lower bounds: the busiest resource, the issue width, and the slowest chain of
//! dependences, which in a loop runs from one iteration into the next. Like `llvm-mca` it assumes perfect branch
//! prediction and cache hits; unlike it, it adds bypass delays, chains through memory and the rules of the core's
//! [`Pipeline`], and has no queues or buffers to fill. A block counts by how often it runs per iteration. An in-order
//! core has a fourth bound, from [`in_order`]. The work is linear in the number of instructions.

mod body;
mod chain;
mod explanation;
mod in_order;
mod latencies;
mod throughput;
mod timeline;

use itertools::Itertools;
use mir_model::graph::CycleId;
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::{Pipeline, Site};

use self::body::{Body, Node};
use self::chain::Chain;
pub use self::explanation::{Correction, Explanation, Stall};
pub use self::in_order::Cause;
use self::latencies::ready_at;
pub use self::timeline::{Row, Timeline};
use crate::Facts;

/// The slowest chain is looked for over this many iterations, after as many to settle.
const ITERATIONS: usize = 12;

#[derive(Debug)]
pub struct Iteration {
    /// Cycles on the busiest resource, per unit of it.
    pub port: f64,
    /// `None` where that is the summed cost of the instructions for which the model names no resource.
    pub resource: Option<&'static str>,
    /// Micro-ops over the issue width.
    pub issue: f64,
    /// The least cycles for its taken branches.
    pub branches: f64,
    pub latency: f64,
    /// The part of `latency` that is paid for crossing between execution domains.
    pub penalties: f64,
    /// The instructions that `latency` runs through, in text order.
    pub chain: Vec<InstrId>,
    /// The cycles with every stall, on an in-order core.
    pub in_order: Option<f64>,
    pub false_dependences: Vec<FalseDependence>,
    /// The loop has calls, barriers or unknown costs, whose time is missing.
    pub is_partial: bool,
}

/// `read` waits without need for `writer`, which is in the same loop and waits for something in turn.
#[derive(Clone, Copy, Debug)]
pub struct FalseDependence {
    pub read: Site,
    pub writer: InstrId,
    pub is_on_chain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bottleneck {
    Latency,
    Port,
    Issue,
    Stalls,
    Branches,
}

impl Iteration {
    pub fn cycles(&self) -> f64 {
        self.port.max(self.issue).max(self.branches).max(self.latency).max(self.in_order.unwrap_or(0.0))
    }

    pub fn bottleneck(&self) -> Bottleneck {
        match self.cycles() {
            cycles if self.latency >= cycles => Bottleneck::Latency,
            cycles if self.port >= cycles => Bottleneck::Port,
            cycles if self.issue >= cycles => Bottleneck::Issue,
            cycles if self.branches >= cycles => Bottleneck::Branches,
            _ => Bottleneck::Stalls,
        }
    }
}

/// The time of an iteration of `cycle`, without the instructions that `is_left_out`.
pub(super) fn estimate(
    facts: &Facts,
    pipeline: &Pipeline,
    cycle: CycleId,
    is_left_out: impl Fn(InstrId) -> bool,
) -> Option<Iteration> {
    let function = &facts.function;
    let subtarget = &function.subtarget;
    let (body, dependences) = Body::of_loop(facts, pipeline, cycle, is_left_out)?;
    let (port, resource) = throughput::busiest(subtarget, &body.steps);
    let slowest = Chain::slowest(&body, |_| false);
    let chain = slowest.links.iter().map(|link| body.steps[link.0].instr).sorted().collect_vec();
    let needless = dependences.iter().filter(|it| {
        function.false_dependences(it.read.instr).contains(&it.read) && !function.awaited(it.def.instr).is_empty()
    });
    let false_dependences = needless.map(|it| {
        let is_on_chain = [it.def, it.read].iter().all(|site| chain.binary_search(&site.instr).is_ok());
        FalseDependence { read: it.read, writer: it.def.instr, is_on_chain }
    });
    let found = Iteration {
        port,
        resource: resource.map(|it| subtarget.resource_name(it)),
        issue: throughput::issue_in_loop(subtarget, &body.steps),
        branches: pipeline.taken_branch.map_or(0.0, |it| it.rule.into()),
        latency: slowest.cycles(),
        penalties: slowest.penalties,
        in_order: subtarget.is_in_order().then(|| in_order::cycles(subtarget, &body, |_, _| {})),
        false_dependences: false_dependences.collect(),
        chain,
        is_partial: body.steps.iter().any(|it| {
            function.cost(it.instr).timing().is_none() || function.is_call(it.instr) || function.is_barrier(it.instr)
        }),
    };
    body.steps.iter().any(|step| step.micro_ops > 0 || step.latency() > 0.0).then_some(found)
}

/// The cycles for one pass through `instrs`, which lie in one block and are in text order.
pub(super) fn one_pass(facts: &Facts, instrs: impl Iterator<Item = InstrId>) -> f64 {
    let subtarget = &facts.function.subtarget;
    let body = Body::of_pass(facts, instrs);
    let mut start = IdVec::<Node, f64>::filled(body.steps.len(), 0.0);
    let mut latency = 0.0_f64;
    for (node, step) in body.steps.entries() {
        start[node] = ready_at(&body.inputs[node], &start).max(step.load.into());
        latency = latency.max(start[node] + step.latency());
    }
    let stalls = if subtarget.is_in_order() { in_order::cycles(subtarget, &body, |_, _| {}) } else { 0.0 };
    latency
        .max(stalls)
        .max(throughput::busiest(subtarget, &body.steps).0)
        .max(throughput::issue(subtarget, &body.steps))
}

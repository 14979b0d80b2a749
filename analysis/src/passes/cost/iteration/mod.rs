//! How many cycles one iteration of an innermost loop takes in the steady state.
//!
//! It is the largest of three lower bounds: the busiest resource, the issue width, and the slowest chain of register
//! dependences that runs from one iteration into the next. Like `llvm-mca` it assumes perfect branch prediction, cache
//! hits and no dependences through memory; unlike it, it adds bypass delays and has no queues or buffers to fill. A
//! block counts by how often it runs per iteration. An in-order core has a fourth bound, from [`in_order`]. The work is
//! linear in the size of the loop.

mod in_order;
mod latencies;

use itertools::Itertools;

use self::latencies::{Input, inputs};
use crate::cancel::checkpoint;
use crate::graph::CycleId;
use crate::ids::{IdVec, InstrId, Lists, id};
use crate::ir::{Function, Role};
use crate::passes::Facts;
use crate::target::ResourceId;

/// The slowest chain is looked for over this many iterations, after as many to settle.
const ITERATIONS: usize = 12;

#[derive(Debug)]
pub(crate) struct Iteration {
    /// Cycles on the busiest resource, per unit of it.
    pub(crate) port: f64,
    /// `None` where that is the summed cost of the instructions for which the model names no resource.
    pub(crate) resource: Option<&'static str>,
    /// Micro-ops over the issue width.
    pub(crate) issue: f64,
    pub(crate) latency: f64,
    /// The part of `latency` that is paid for crossing between execution domains.
    pub(crate) penalties: f64,
    /// The instructions that `latency` runs through, in text order.
    pub(crate) chain: Vec<InstrId>,
    /// The cycles with every stall, on an in-order core.
    pub(crate) in_order: Option<f64>,
    /// The loop has calls or unknown costs, whose time is missing.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bottleneck {
    Latency,
    Port,
    Issue,
    Stalls,
}

id! {
    /// An instruction's position in the loop's flow order.
    Node
}

/// Each instruction with how often it runs per iteration.
type Body = IdVec<Node, (InstrId, f64)>;

impl Iteration {
    pub(crate) fn cycles(&self) -> f64 {
        self.port.max(self.issue).max(self.latency).max(self.in_order.unwrap_or(0.0))
    }

    pub(crate) fn bottleneck(&self) -> Bottleneck {
        match self.cycles() {
            cycles if self.latency >= cycles => Bottleneck::Latency,
            cycles if self.port >= cycles => Bottleneck::Port,
            cycles if self.issue >= cycles => Bottleneck::Issue,
            _ => Bottleneck::Stalls,
        }
    }
}

pub(super) fn estimate(facts: &Facts, cycle: CycleId) -> Option<Iteration> {
    let function = &facts.function;
    let cycles = facts.cycles();
    if !cycles.children(cycle).is_empty() || !cycles.is_reducible(cycle) || !function.target().is_known() {
        return None;
    }
    let iterations = facts.frequency(cycles.header(cycle));
    let mut body = Body::default();
    for &block in cycles.blocks(cycle) {
        let share = if iterations > 0.0 { (facts.frequency(block) / iterations).min(1.0) } else { 1.0 };
        let runs = |&instr: &InstrId| !matches!(function.instrs[instr].role, Role::Debug | Role::Bundle);
        function.instrs_of(block).filter(runs).for_each(|instr| _ = body.push((instr, share)));
    }
    let (port, resource, issue) = throughput(function, &body);
    let inputs = inputs(facts, cycle, &body)?;
    let (latency, penalties, chain) = slowest_chain(&body, &inputs);
    let in_order = function.subtarget.is_in_order().then(|| in_order::cycles(function, &body, &inputs));
    let is_partial = body.iter().any(|&(instr, _)| function.cost(instr).timing().is_none() || function.is_call(instr));
    Some(Iteration { port, resource, issue, latency, penalties, chain, in_order, is_partial })
        .filter(|found| found.cycles() > 0.0)
}

/// The cycles on the busiest resource, its name, and the cycles to issue everything.
fn throughput(function: &Function, body: &Body) -> (f64, Option<&'static str>, f64) {
    let subtarget = &function.subtarget;
    let mut pressure = std::collections::BTreeMap::<Option<ResourceId>, f64>::new();
    let mut issued = 0.0;
    for &(instr, share) in body.iter() {
        let (Some(opcode), Some(timing)) = (function.instrs[instr].opcode, function.cost(instr).timing()) else {
            continue;
        };
        issued += share * f64::from(micro_ops(function, instr));
        if subtarget.micro_ops(opcode).is_none() {
            *pressure.entry(None).or_default() += share * f64::from(timing.rthroughput);
        }
        for (resource, cycles) in subtarget.resources(opcode) {
            let per_unit = f64::from(cycles) / f64::from(subtarget.resource_units(resource));
            *pressure.entry(Some(resource)).or_default() += share * per_unit;
        }
    }
    let (resource, port) = pressure.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    (port, resource.map(|resource| subtarget.resource_name(resource)), issued / f64::from(subtarget.issue_width()))
}

/// The model's count, or else one for an instruction that costs anything.
fn micro_ops(function: &Function, instr: InstrId) -> u32 {
    let modelled = function.instrs[instr].opcode.and_then(|opcode| function.subtarget.micro_ops(opcode));
    modelled.unwrap_or_else(|| function.cost(instr).timing().is_some_and(|timing| timing.rthroughput > 0.0).into())
}

/// Runs the loop on a machine without limits, and returns the cycles per iteration by which the slowest instruction
/// falls behind, the penalties among them, and the recurrence that holds it up.
fn slowest_chain(body: &Body, inputs: &Lists<Node, Input>) -> (f64, f64, Vec<InstrId>) {
    let share = |edge: &Input| body[edge.from].1;
    let mut start = IdVec::<Node, f64>::filled(body.len(), 0.0);
    let mut previous = start.clone();
    let mut settled = start.clone();
    let mut critical = IdVec::<Node, Option<Input>>::filled(body.len(), None);
    for iteration in 1..=2 * ITERATIONS {
        checkpoint();
        std::mem::swap(&mut start, &mut previous);
        for node in body.ids() {
            let ready =
                |edge: &Input| share(edge) * edge.cycles + if edge.is_carried { &previous } else { &start }[edge.from];
            let last = inputs[node].iter().max_by(|a, b| ready(a).total_cmp(&ready(b)));
            (start[node], critical[node]) = (last.map_or(0.0, ready), last.copied());
        }
        if iteration == ITERATIONS {
            settled.clone_from(&start);
        }
    }
    let lag = |node: Node| (start[node] - settled[node]) / ITERATIONS as f64;
    let Some(slowest) = body.ids().max_by(|&a, &b| lag(a).total_cmp(&lag(b))) else { return Default::default() };
    let back = |node: &Node| critical[*node].map(|edge| edge.from);
    let Some(start_node) = std::iter::successors(Some(slowest), back).nth(body.len()) else {
        return Default::default();
    };
    let mut recurrence = vec![start_node];
    recurrence.extend(std::iter::successors(back(&start_node), back).take_while(|node| *node != start_node));
    let edges = || recurrence.iter().filter_map(|&node| critical[node]);
    let distance = edges().filter(|edge| edge.is_carried).count().max(1) as f64;
    let chain = recurrence.iter().map(|&node| body[node].0).sorted().collect();
    let per_iteration = |part: fn(Input) -> f64| edges().map(|edge| share(&edge) * part(edge)).sum::<f64>() / distance;
    (per_iteration(|edge| edge.cycles), per_iteration(|edge| edge.penalty), chain)
}

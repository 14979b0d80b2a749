//! How many cycles one iteration of an innermost loop takes in the steady state, or one pass through a block.
//!
//! It is the largest of three lower bounds: the busiest resource, the issue width, and the slowest chain of
//! dependences, which in a loop runs from one iteration into the next. Like `llvm-mca` it assumes perfect branch
//! prediction and cache hits; unlike it, it adds bypass delays and chains through spill slots, and has no queues or
//! buffers to fill. A block counts by how often it runs per iteration. An in-order core has a fourth bound, from
//! [`in_order`]. The work is linear in the number of instructions.

mod in_order;
mod latencies;
mod throughput;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::dataflow::dependences;
use mir_model::graph::CycleId;
use mir_model::ids::{IdVec, InstrId, Lists, id};
use mir_model::ir::{Function, Operand, Role, Site};
use mir_model::target::{InstrFlags, SchedClass, Timing};

use self::latencies::{Input, inputs, ready_at};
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
    pub latency: f64,
    /// The part of `latency` that is paid for crossing between execution domains.
    pub penalties: f64,
    /// The instructions that `latency` runs through, in text order.
    pub chain: Vec<InstrId>,
    /// The cycles with every stall, on an in-order core.
    pub in_order: Option<f64>,
    pub false_dependences: Vec<FalseDependence>,
    /// The loop has calls or unknown costs, whose time is missing.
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
}

id! {
    /// An instruction's position in the loop's flow order.
    Node
}

/// An instruction as the core sees it.
#[derive(Clone, Copy)]
struct Step {
    instr: InstrId,
    /// How often it runs per iteration.
    share: f64,
    class: Option<SchedClass>,
    /// Zero if the cost is unknown.
    timing: Timing,
    /// The model's count, or else one for an instruction that costs anything.
    micro_ops: u32,
}

type Body = IdVec<Node, Step>;

impl Step {
    fn new(facts: &Facts, instr: InstrId, share: f64) -> Self {
        let function = &facts.function;
        let is_coalesced = function.instrs[instr].role == Role::Copy
            && function.regs(instr).any(|(_, operand)| operand.vreg().is_some())
            && facts.bank_copies().at(instr).is_none();
        let (class, cost) = function.final_cost(instr);
        let timing = if !is_coalesced && !function.is_call_frame(instr) { cost.timing() } else { None };
        let class = timing.and(class);
        let timing = timing.unwrap_or_default();
        let micro_ops = class.map_or((timing.rthroughput > 0.0).into(), SchedClass::micro_ops);
        Self { instr, share, class, timing, micro_ops }
    }
}

impl Iteration {
    pub fn cycles(&self) -> f64 {
        self.port.max(self.issue).max(self.latency).max(self.in_order.unwrap_or(0.0))
    }

    pub fn bottleneck(&self) -> Bottleneck {
        match self.cycles() {
            cycles if self.latency >= cycles => Bottleneck::Latency,
            cycles if self.port >= cycles => Bottleneck::Port,
            cycles if self.issue >= cycles => Bottleneck::Issue,
            _ => Bottleneck::Stalls,
        }
    }
}

/// The time of an iteration of `cycle`, without the instructions that `is_left_out`.
pub(super) fn estimate(facts: &Facts, cycle: CycleId, is_left_out: impl Fn(InstrId) -> bool) -> Option<Iteration> {
    let function = &facts.function;
    let cycles = facts.cycles();
    if !cycles.children(cycle).is_empty() || !cycles.is_reducible(cycle) || !function.target().is_known() {
        return None;
    }
    let iterations = facts.frequency(cycles.header(cycle));
    let mut body = Body::default();
    for &block in cycles.blocks(cycle) {
        let share = if iterations > 0.0 { (facts.frequency(block) / iterations).min(1.0) } else { 1.0 };
        let instrs = function.instrs_of(block).filter(|&instr| runs(function, instr) && !is_left_out(instr));
        instrs.for_each(|instr| _ = body.push(Step::new(facts, instr, share * chance_to_run(function, instr))));
    }
    let (port, resource) = throughput::busiest(&function.subtarget, &body);
    let issue = throughput::issue_in_loop(&function.subtarget, &body);
    let all = dependences::in_loop(facts.reaching_defs(), cycles, cycle)?;
    let inputs = inputs(facts, &body, &all, true);
    let (latency, penalties, chain) = slowest_chain(&body, &inputs);
    let needless = all.iter().filter(|it| {
        function.false_dependences(it.read.instr).contains(&it.read) && !function.awaited(it.def.instr).is_empty()
    });
    let false_dependences = needless.map(|it| {
        let is_on_chain = [it.def, it.read].iter().all(|site| chain.binary_search(&site.instr).is_ok());
        FalseDependence { read: it.read, writer: it.def.instr, is_on_chain }
    });
    let false_dependences = false_dependences.collect();
    let in_order = function.subtarget.is_in_order().then(|| in_order::cycles(&function.subtarget, &body, &inputs));
    let is_partial = body.iter().any(|it| function.cost(it.instr).timing().is_none() || function.is_call(it.instr));
    Some(Iteration { port, resource, issue, latency, penalties, chain, in_order, false_dependences, is_partial })
        .filter(|found| found.cycles() > 0.0)
}

/// The cycles for one pass through `instrs`, which lie in one block and are in text order.
pub(super) fn one_pass(facts: &Facts, instrs: impl Iterator<Item = InstrId>) -> f64 {
    let subtarget = &facts.function.subtarget;
    let mut body = Body::from(Vec::with_capacity(instrs.size_hint().1.unwrap_or(0)));
    instrs.for_each(|instr| _ = body.push(Step::new(facts, instr, 1.0)));
    let all = dependences::in_block(facts.reaching_defs(), body.iter().map(|step| step.instr));
    let inputs = inputs(facts, &body, &all, false);
    let mut start = IdVec::<Node, f64>::filled(body.len(), 0.0);
    let mut latency = 0.0_f64;
    for (node, step) in body.entries() {
        start[node] = ready_at(&inputs[node], &start);
        latency = latency.max(start[node] + f64::from(step.timing.latency));
    }
    let stalls = if subtarget.is_in_order() { in_order::one_pass(subtarget, &body, &inputs) } else { 0.0 };
    latency.max(stalls).max(throughput::busiest(subtarget, &body).0).max(throughput::issue(subtarget, &body))
}

/// A jump below a conditional branch runs only when that is not taken.
fn chance_to_run(function: &Function, instr: InstrId) -> f64 {
    let block = function.parent(instr);
    let is_branch = |instr: InstrId| function.instrs[instr].flags.contains(InstrFlags::BRANCH);
    let follows_branch = || function.instrs_of(block).rev().skip_while(|&it| it >= instr).any(is_branch);
    let [Operand::Block(Some(target)), ..] = *function.operands(instr) else { return 1.0 };
    if !function.instrs[instr].flags.contains(InstrFlags::BARRIER) || !follows_branch() {
        return 1.0;
    }
    let edges = function.cfg.successors(block).iter().zip(&function.probabilities[function.cfg.edge_range(block)]);
    edges.filter(|(to, _)| **to == target).map(|(_, probability)| probability).sum()
}

fn runs(function: &Function, instr: InstrId) -> bool {
    !matches!(function.instrs[instr].role, Role::Debug | Role::Bundle)
}

/// Runs the loop on a machine without limits, and returns the cycles per iteration by which the slowest instruction
/// falls behind, the penalties among them, and the recurrence that holds it up.
fn slowest_chain(body: &Body, inputs: &Lists<Node, Input>) -> (f64, f64, Vec<InstrId>) {
    let share = |edge: &Input| body[edge.from].share;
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
    let chain = recurrence.iter().map(|&node| body[node].instr).sorted().collect();
    let per_iteration = |part: fn(Input) -> f64| edges().map(|edge| share(&edge) * part(edge)).sum::<f64>() / distance;
    (per_iteration(|edge| edge.cycles), per_iteration(|edge| edge.penalty), chain)
}

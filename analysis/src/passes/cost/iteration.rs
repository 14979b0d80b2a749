//! How many cycles one turn of an innermost loop takes in the steady state.
//!
//! It is the largest of three lower bounds: the busiest resource, the issue width, and the slowest chain of register
//! dependences that runs from one turn into the next. Like `llvm-mca` it assumes perfect branch prediction, cache hits
//! and no dependences through memory; unlike it, it adds bypass delays and has no queues or buffers to fill. A block
//! counts by how often it runs per turn. The work is linear in the size of the loop.

use rustc_hash::FxHashMap;

use crate::cancel::checkpoint;
use crate::graph::CycleId;
use crate::ids::{IdVec, InstrId, Lists, id};
use crate::ir::{Function, Operand, Reg, RegOperand, Role, VReg};
use crate::passes::Facts;
use crate::target::{InstrFlags, RegUnit, ResourceId};

/// The slowest chain is looked for over this many turns, after as many to settle.
const TURNS: usize = 12;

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
    /// The loop has calls or unknown costs, whose time is missing.
    pub(crate) is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bottleneck {
    Latency,
    Port,
    Issue,
}

id! {
    /// An instruction's position in the loop's flow order.
    Node
}

/// What must be ready before an instruction can start.
#[derive(Clone, Copy)]
struct Dependence {
    from: Node,
    /// With the penalty.
    cycles: f64,
    penalty: f64,
    /// The value comes from the turn before.
    is_carried: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    Virtual(VReg),
    Unit(RegUnit),
}

/// Each instruction with how often it runs per turn.
type Body = IdVec<Node, (InstrId, f64)>;

impl Iteration {
    pub(crate) fn cycles(&self) -> f64 {
        self.port.max(self.issue).max(self.latency)
    }

    pub(crate) fn bottleneck(&self) -> Bottleneck {
        match self.cycles() {
            cycles if self.latency >= cycles => Bottleneck::Latency,
            cycles if self.port >= cycles => Bottleneck::Port,
            _ => Bottleneck::Issue,
        }
    }
}

pub(super) fn estimate(facts: &Facts, cycle: CycleId) -> Option<Iteration> {
    let (function, cycles) = (&facts.function, facts.cycles());
    if !cycles.children(cycle).is_empty() || !cycles.is_reducible(cycle) || !function.target().is_known() {
        return None;
    }
    let turns = facts.frequency(cycles.header(cycle));
    let mut body = Body::default();
    for &block in cycles.blocks(cycle) {
        let share = if turns > 0.0 { (facts.frequency(block) / turns).min(1.0) } else { 1.0 };
        let runs = |&instr: &InstrId| !matches!(function.instrs[instr].role, Role::Debug | Role::Bundle);
        function.instrs_of(block).filter(runs).for_each(|instr| _ = body.push((instr, share)));
    }
    let (port, resource, issue) = throughput(function, &body);
    let (latency, penalties, chain) = slowest_chain(&body, &dependences(facts, cycle, &body));
    let is_partial = body.iter().any(|&(instr, _)| {
        function.cost(instr).timing().is_none() || function.instrs[instr].flags.contains(InstrFlags::CALL)
    });
    Some(Iteration { port, resource, issue, latency, penalties, chain, is_partial })
        .filter(|found| found.cycles() > 0.0)
}

/// The cycles on the busiest resource, its name, and the cycles to issue everything.
fn throughput(function: &Function, body: &Body) -> (f64, Option<&'static str>, f64) {
    let subtarget = &function.subtarget;
    let mut pressure = std::collections::BTreeMap::<Option<ResourceId>, f64>::new();
    let mut micro_ops = 0.0;
    for &(instr, share) in body.iter() {
        let (Some(opcode), Some(timing)) = (function.instrs[instr].opcode, function.cost(instr).timing()) else {
            continue;
        };
        let modelled = subtarget.micro_ops(opcode);
        micro_ops += share * f64::from(modelled.unwrap_or((timing.rthroughput > 0.0).into()));
        if modelled.is_none() {
            *pressure.entry(None).or_default() += share * f64::from(timing.rthroughput);
        }
        for (resource, cycles) in subtarget.resources(opcode) {
            let per_unit = f64::from(cycles) / f64::from(subtarget.resource_units(resource));
            *pressure.entry(Some(resource)).or_default() += share * per_unit;
        }
    }
    let (resource, port) = pressure.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    (port, resource.map(|resource| subtarget.resource_name(resource)), micro_ops / f64::from(subtarget.issue_width()))
}

/// A use depends on the last definition before it in flow order, or else on the last one of the turn before.
fn dependences(facts: &Facts, cycle: CycleId, body: &Body) -> Lists<Node, Dependence> {
    let function = &facts.function;
    let define = |writers: &mut FxHashMap<_, _>, node: Node| {
        let instr = body[node].0;
        for (position, (_, operand)) in function.regs(instr).filter(|(_, operand)| operand.is_def()).enumerate() {
            for_each_storage(function, operand, |storage| {
                // The first definition is the real one; a later one only widens it to a super-register.
                let writer = writers.entry(storage).or_insert((node, position));
                if writer.0 != node {
                    *writer = (node, position);
                }
            });
        }
    };
    let mut writers = FxHashMap::default();
    body.ids().for_each(|node| define(&mut writers, node));
    let mut edges = Vec::new();
    for (node, &(reader, _)) in body.entries() {
        checkpoint();
        let is_phi = function.instrs[reader].role == Role::Phi;
        let is_header_phi = is_phi && function.instrs[reader].block == facts.cycles().header(cycle);
        // Writing a part of a virtual register keeps the rest, but does not wait for it.
        for (index, operand) in function.regs(reader).filter(|(_, operand)| !operand.is_def() && is_read(operand)) {
            if is_phi
                && let Some(&Operand::Block(Some(from))) = function.operands(reader).get(index + 1)
                && !facts.cycles().contains(cycle, from)
            {
                continue;
            }
            let mut last = None;
            for_each_storage(function, operand, |storage| {
                let Some(&(from, def)) = writers.get(&storage).filter(|&&writer| last != Some(writer)) else { return };
                last = Some((from, def));
                let (writer, share) = body[from];
                let penalty = share * f64::from(facts.crossing_penalty(writer, reader));
                let cycles = share * latency(function, writer, def, reader, index) + penalty;
                edges.push((node, Dependence { from, cycles, penalty, is_carried: is_header_phi || from >= node }));
            });
        }
        define(&mut writers, node);
    }
    Lists::group(body.len(), &edges)
}

/// Inside a bundle, an `internal` use waits like any other.
fn is_read(operand: &RegOperand) -> bool {
    !operand.flags.contains(mir_syntax::ast::RegFlags::UNDEF)
}

fn for_each_storage(function: &Function, operand: &RegOperand, mut visit: impl FnMut(Storage)) {
    match operand.reg {
        Reg::Virtual(vreg) => visit(Storage::Virtual(vreg)),
        Reg::Physical(reg) if !function.subtarget.is_constant(reg) => {
            function.target().units(reg).map(Storage::Unit).for_each(visit);
        }
        _ => {}
    }
}

/// From the start of `writer` until `reader` can start, through definition number `def` and operand `index`.
fn latency(function: &Function, writer: InstrId, def: usize, reader: InstrId, index: usize) -> f64 {
    let (Some(opcode), Some(timing)) = (function.instrs[writer].opcode, function.cost(writer).timing()) else {
        return 0.0;
    };
    let subtarget = &function.subtarget;
    let written = subtarget.write_latency(opcode, def).map_or(f64::from(timing.latency), f64::from);
    let advance = function.instrs[reader].opcode.map_or(0, |reading| {
        let use_index = index.saturating_sub(function.target().desc(reading).num_defs);
        subtarget.read_advance(reading, use_index, opcode, def)
    });
    (written - f64::from(advance)).max(0.0)
}

/// Runs the loop on a machine without limits, and returns the cycles per turn by which the slowest instruction falls
/// behind, the penalties among them, and the circle of dependences that holds it up.
fn slowest_chain(body: &Body, inputs: &Lists<Node, Dependence>) -> (f64, f64, Vec<InstrId>) {
    let mut start = IdVec::<Node, f64>::filled(body.len(), 0.0);
    let mut previous = start.clone();
    let mut settled = start.clone();
    let mut critical = IdVec::<Node, Option<Dependence>>::filled(body.len(), None);
    for turn in 1..=2 * TURNS {
        checkpoint();
        std::mem::swap(&mut start, &mut previous);
        for node in body.ids() {
            let ready = |edge: &Dependence| edge.cycles + if edge.is_carried { &previous } else { &start }[edge.from];
            let last = inputs[node].iter().max_by(|a, b| ready(a).total_cmp(&ready(b)));
            (start[node], critical[node]) = (last.map_or(0.0, ready), last.copied());
        }
        if turn == TURNS {
            settled.clone_from(&start);
        }
    }
    let lag = |node: Node| (start[node] - settled[node]) / TURNS as f64;
    let Some(slowest) = body.ids().max_by(|&a, &b| lag(a).total_cmp(&lag(b))) else { return Default::default() };
    let back = |node: &Node| critical[*node].map(|edge| edge.from);
    let Some(on_circle) = std::iter::successors(Some(slowest), back).nth(body.len()) else { return Default::default() };
    let mut circle = vec![on_circle];
    circle.extend(std::iter::successors(back(&on_circle), back).take_while(|node| *node != on_circle));
    let edges = || circle.iter().filter_map(|&node| critical[node]);
    let spanned_turns = edges().filter(|edge| edge.is_carried).count().max(1) as f64;
    let mut chain: Vec<_> = circle.iter().map(|&node| body[node].0).collect();
    chain.sort_unstable();
    let per_turn = |part: fn(Dependence) -> f64| edges().map(part).sum::<f64>() / spanned_turns;
    (per_turn(|edge| edge.cycles), per_turn(|edge| edge.penalty), chain)
}

//! What each instruction waits for, through registers, memory and counters, and for how long.

use std::cell::LazyCell;
use std::ops::Range;

use mir_model::dataflow::Dependence;
use mir_model::ids::{Id, IdVec, InstrId, Lists};
use mir_model::ir::{Function, Pipeline, Site};
use mir_model::target::{InstrFlags, Timing};
use rustc_hash::FxHashMap;

use super::body::{Node, Step, Steps};
use crate::Facts;
use crate::diff::mix;

/// What must be ready before an instruction can start.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub(super) from: Node,
    /// With the penalty.
    pub(super) cycles: f64,
    pub(super) penalty: f64,
    /// The value comes from the previous iteration.
    pub(super) is_carried: bool,
}

type Edges = Vec<(Node, Input)>;

/// The inputs of each instruction, from those of `dependences` that lie within `steps`.
pub(super) fn inputs(
    facts: &Facts,
    pipeline: &Pipeline,
    steps: &Steps,
    dependences: &[Dependence],
    is_loop: bool,
) -> Lists<Node, Input> {
    let nodes = LazyCell::new(|| FxHashMap::from_iter(steps.entries().map(|(node, step)| (step.instr, node))));
    // Most bodies are consecutive instructions.
    let node = |instr: InstrId| {
        let distance = instr.index().wrapping_sub(steps.first()?.instr.index());
        let is_there = steps.get(distance).is_some_and(|step| step.instr == instr);
        if is_there { Some(Node::new(distance)) } else { nodes.get(&instr).copied() }
    };
    let edge = |&Dependence { def, read, is_carried }| {
        let (from, to) = (node(def.instr)?, node(read.instr)?);
        let penalty = f64::from(facts.crossing_penalty(def.instr, read.instr));
        let cycles = latency(&facts.function, pipeline, (&steps[from], def), (&steps[to], read));
        Some((to, Input { from, cycles, penalty, is_carried }))
    };
    let mut edges = Vec::with_capacity(dependences.len());
    edges.extend(dependences.iter().filter_map(edge));
    limit_advances(steps, &mut edges);
    add_forwarding(facts, pipeline, steps, dependences, is_loop, &mut edges);
    if let Some(waits) = facts.function.waits() {
        for (to, step) in steps.entries().filter(|(_, step)| waits.counts(&facts.function, step.instr).is_some()) {
            let accesses = facts.accesses().ended_by(step.instr).filter_map(node).filter(|&from| is_loop || from < to);
            edges.extend(accesses.map(|from| plain_edge(from, to, steps[from].latency())));
        }
    }
    if steps.iter().any(|step| step.packet.is_some()) {
        gather_packets(steps, &mut edges);
    }
    Lists::group(steps.len(), &edges)
}

/// The cycle in which the last of `inputs` arrives, given when each instruction started.
pub(super) fn ready_at(inputs: &[Input], start: &IdVec<Node, f64>) -> f64 {
    inputs.iter().map(|edge| start[edge.from] + edge.cycles).fold(0.0, f64::max)
}

fn plain_edge(from: Node, to: Node, cycles: f64) -> (Node, Input) {
    (to, Input { from, cycles, penalty: 0.0, is_carried: from >= to })
}

/// A reader that needs its operand late cannot start before the writer. It can before a PHI or a coalesced copy, as it
/// could without one. This also adds the penalties.
fn limit_advances(steps: &Steps, edges: &mut Edges) {
    if edges.iter().any(|(_, edge)| edge.cycles < 0.0) {
        let mut slack = IdVec::<Node, f64>::filled(steps.len(), 0.0);
        // The second round follows the back edge.
        for (to, edge) in edges.iter().chain(&*edges).filter(|(to, _)| steps[*to].timing == Timing::default()) {
            slack[*to] = slack[*to].max(edge.cycles + slack[edge.from]);
        }
        edges.iter_mut().for_each(|(_, edge)| edge.cycles = edge.cycles.max(-slack[edge.from]));
    }
    edges.iter_mut().for_each(|(_, edge)| edge.cycles += edge.penalty);
}

/// Where a load or a store is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Slot(u32),
    /// Equal for the same operands with the same values. Unless it is invariant, that holds for one iteration.
    Address {
        key: u64,
        is_invariant: bool,
    },
}

/// A load waits for the last store to its place, unless that wrote another part of it.
fn add_forwarding(
    facts: &Facts,
    pipeline: &Pipeline,
    steps: &Steps,
    dependences: &[Dependence],
    is_loop: bool,
    edges: &mut Edges,
) {
    let function = &facts.function;
    let has = |step: &Step, flags| function.instrs[step.instr].flags.contains(flags);
    let writers = LazyCell::new(|| {
        let mut all = FxHashMap::<Site, u64>::default();
        dependences.iter().for_each(|it| *all.entry(it.read).or_default() ^= mix((it.def, it.is_carried)));
        all
    });
    let has_both =
        [InstrFlags::MAY_STORE, InstrFlags::MAY_LOAD].into_iter().all(|flag| steps.iter().any(|it| has(it, flag)));
    let access = |(node, step): (Node, &Step)| {
        if let Some(spill) = facts.spill_at(step.instr) {
            return Some((node, Place::Slot(spill.slot), spill.loads, spill.stores));
        }
        let (loads, stores) = (has(step, InstrFlags::MAY_LOAD), has(step, InstrFlags::MAY_STORE));
        if !has_both || !(loads || stores) || pipeline.forwarding.is_none() {
            return None;
        }
        let (mut key, mut is_invariant) = (0, true);
        for site in address(function, pipeline, step.instr)?.map(|index| Site::new(step.instr, index)) {
            key = match function.operands(step.instr).get(site.index as usize)?.reg() {
                Some(operand) => mix((key, operand.reg, writers.get(&site).inspect(|_| is_invariant = false))),
                None => mix((key, function.operand_key(site))),
            };
        }
        Some((node, Place::Address { key, is_invariant }, loads, stores))
    };
    let accesses = Vec::from_iter(steps.entries().filter_map(access));
    let mut last = FxHashMap::default();
    if is_loop {
        let lasting = accesses.iter().filter(|it| it.3 && !matches!(it.1, Place::Address { is_invariant: false, .. }));
        last.extend(lasting.map(|&(node, place, ..)| (place, node)));
    }
    for (node, place, loads, stores) in accesses {
        if loads
            && let Some(&from) = last.get(&place)
            && function.may_alias(steps[from].instr, steps[node].instr)
        {
            edges.push(plain_edge(from, node, forwarding(function, pipeline, &steps[from], &steps[node])));
        }
        last.extend(stores.then_some((place, node)));
    }
}

/// From the start of `store` until `load` can start.
fn forwarding(function: &Function, pipeline: &Pipeline, store: &Step, load: &Step) -> f64 {
    let Some(forwarding) = pipeline.forwarding else { return store.latency() + f64::from(load.load) };
    let plain = |step: &Step| {
        function.subtarget.cost(function.target().fold(function.instrs[step.instr].opcode?)?.register_opcode).timing()
    };
    let is_update = function.instrs[store.instr].flags.contains(InstrFlags::MAY_LOAD);
    let operation = if is_update { plain(store).map_or(1.0, |it| it.latency) } else { 0.0 };
    let unsplit = if load.load > 0.0 { 0.0 } else { load.timing.latency };
    f64::from(operation + (forwarding.rule)(function, store.instr) - unsplit)
}

fn address(function: &Function, pipeline: &Pipeline, instr: InstrId) -> Option<Range<usize>> {
    (pipeline.split_loads?.rule)(&function.subtarget, function.instrs[instr].opcode?)
}

/// A packet waits for the operands of all its members, which then start together.
fn gather_packets(steps: &Steps, edges: &mut Edges) {
    let head = |node: Node| steps[node].packet.unwrap_or(node);
    edges.retain(|(to, edge)| edge.is_carried || head(edge.from) != head(*to));
    edges.iter_mut().for_each(|(to, _)| *to = head(*to));
    edges.extend(steps.entries().filter_map(|(node, step)| Some(plain_edge(step.packet?, node, 0.0))));
}

/// From the start of the instruction that writes until the one that reads can start.
fn latency(
    function: &Function,
    pipeline: &Pipeline,
    (writer, def): (&Step, Site),
    (reader, read): (&Step, Site),
) -> f64 {
    let [def, read] = [def, read].map(|site| as_encoded(function, site));
    let def = function.regs(def.instr).filter(|&(index, it)| it.is_def() && index < def.index as usize).count();
    let written = writer.class.and_then(|class| class.write_latency(def));
    let written = (written.map_or(f64::from(writer.timing.latency), f64::from) - f64::from(writer.load)).max(0.0);
    if reader.load > 0.0 {
        let is_address = address(function, pipeline, read.instr).is_none_or(|it| it.contains(&(read.index as usize)));
        return written + if is_address { reader.load.into() } else { 0.0 };
    }
    let use_index = function.desc(read.instr).and_then(|desc| (read.index as usize).checked_sub(desc.num_defs));
    let advance = reader.class.zip(use_index).map_or(0, |(class, index)| class.read_advance(index, writer.class, def));
    let cycles = written - f64::from(advance);
    if pipeline.halves_latencies { (cycles / 2.0).ceil() } else { cycles }
}

/// An implicit operand that only states the liveness of an explicit one's super- or sub-register has that one's timing.
fn as_encoded(function: &Function, site: Site) -> Site {
    let own = function.reg_at(site);
    if !own.is_implicit() {
        return site;
    }
    let Some(reg) = own.physical() else { return site };
    let mut explicit = function.regs(site.instr).filter(|(_, it)| !it.is_implicit() && it.is_def() == own.is_def());
    let same = explicit.find(|(_, it)| it.physical().is_some_and(|other| function.target().overlap(reg, other)));
    same.map_or(site, |(index, _)| Site::new(site.instr, index))
}

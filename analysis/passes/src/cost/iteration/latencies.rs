//! What each instruction waits for, through registers and spill slots, and for how long.

use std::cell::LazyCell;

use mir_model::dataflow::Dependence;
use mir_model::ids::{Id, IdVec, InstrId, Lists};
use mir_model::ir::{Function, Site};
use mir_model::target::Timing;
use rustc_hash::FxHashMap;

use super::{Body, Facts, Node, Step};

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

/// The inputs of each instruction, from those of `dependences` that lie within `body`.
pub(super) fn inputs(facts: &Facts, body: &Body, dependences: &[Dependence], is_loop: bool) -> Lists<Node, Input> {
    let nodes = LazyCell::new(|| FxHashMap::from_iter(body.entries().map(|(node, step)| (step.instr, node))));
    // Most bodies are consecutive instructions.
    let node = |instr: InstrId| {
        let distance = instr.index().wrapping_sub(body.first()?.instr.index());
        let is_there = body.get(distance).is_some_and(|step| step.instr == instr);
        if is_there { Some(Node::new(distance)) } else { nodes.get(&instr).copied() }
    };
    // A reader that needs its operand late can start before a PHI or a coalesced copy, as it could without one.
    let mut slack = IdVec::<Node, f64>::filled(body.len(), 0.0);
    let edge = |&Dependence { def, read, is_carried }| {
        let (from, to) = (node(def.instr)?, node(read.instr)?);
        let penalty = f64::from(facts.crossing_penalty(def.instr, read.instr));
        let cycles = latency(&facts.function, (&body[from], def), (&body[to], read)).max(-slack[from]) + penalty;
        if body[to].timing == Timing::default() {
            slack[to] = slack[to].max(cycles + slack[from]);
        }
        Some((to, Input { from, cycles, penalty, is_carried }))
    };
    let mut edges = Vec::with_capacity(dependences.len());
    edges.extend(dependences.iter().filter_map(edge));
    add_reloads(facts, body, is_loop, &mut edges);
    Lists::group(body.len(), &edges)
}

/// The cycle in which the last of `inputs` arrives, given when each instruction started.
pub(super) fn ready_at(inputs: &[Input], start: &IdVec<Node, f64>) -> f64 {
    inputs.iter().map(|edge| start[edge.from] + edge.cycles).fold(0.0, f64::max)
}

/// A reload waits for the last spill to its slot, unless that wrote another part of it.
fn add_reloads(facts: &Facts, body: &Body, is_loop: bool, edges: &mut Vec<(Node, Input)>) {
    let accesses = || body.entries().filter_map(|(node, step)| Some((node, facts.spill_at(step.instr)?)));
    let mut last = FxHashMap::default();
    if is_loop {
        last.extend(accesses().filter(|(_, access)| access.stores).map(|(node, access)| (access.slot, node)));
    }
    for (node, access) in accesses() {
        if access.loads
            && let Some(&from) = last.get(&access.slot)
            && facts.function.may_alias(body[from].instr, access.instr)
        {
            let cycles = body[from].timing.latency.into();
            edges.push((node, Input { from, cycles, penalty: 0.0, is_carried: from >= node }));
        }
        last.extend(access.stores.then_some((access.slot, node)));
    }
}

/// From the start of the instruction that writes until the one that reads can start.
fn latency(function: &Function, (writer, def): (&Step, Site), (reader, read): (&Step, Site)) -> f64 {
    let [def, read] = [def, read].map(|site| as_encoded(function, site));
    let def = function.regs(def.instr).filter(|&(index, it)| it.is_def() && index < def.index as usize).count();
    let written = writer.class.and_then(|class| class.write_latency(def));
    let use_index = function.desc(read.instr).and_then(|desc| (read.index as usize).checked_sub(desc.num_defs));
    let advance = reader.class.zip(use_index).map_or(0, |(class, index)| class.read_advance(index, writer.class, def));
    written.map_or(f64::from(writer.timing.latency), f64::from) - f64::from(advance)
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

//! What each instruction of a loop waits for, through registers, and for how long.

use rustc_hash::FxHashMap;

use super::{Body, Facts, Node};
use crate::dataflow::{Dependence, dependences};
use crate::graph::CycleId;
use crate::ids::Lists;
use crate::ir::{Function, Site};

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

/// The inputs of each instruction. Returns `None` if the budget ran out.
pub(super) fn inputs(facts: &Facts, cycle: CycleId, body: &Body) -> Option<Lists<Node, Input>> {
    let nodes: FxHashMap<_, _> = body.entries().map(|(node, &(instr, _))| (instr, node)).collect();
    let edge = |Dependence { def, read, is_carried }| {
        let penalty = f64::from(facts.crossing_penalty(def.instr, read.instr));
        let cycles = latency(&facts.function, def, read) + penalty;
        Some((*nodes.get(&read.instr)?, Input { from: *nodes.get(&def.instr)?, cycles, penalty, is_carried }))
    };
    let all = dependences::in_loop(facts.reaching_defs(), facts.cycles(), cycle)?;
    Some(Lists::group(body.len(), &all.into_iter().filter_map(edge).collect::<Vec<_>>()))
}

/// From the start of the instruction that writes until the one that reads can start.
fn latency(function: &Function, def: Site, read: Site) -> f64 {
    let writer = def.instr;
    let (Some(opcode), Some(timing)) = (function.instrs[writer].opcode, function.cost(writer).timing()) else {
        return 0.0;
    };
    let def = function.regs(writer).filter(|&(index, operand)| operand.is_def() && index < def.index as usize).count();
    let written = function.subtarget.write_latency(opcode, def).map_or(f64::from(timing.latency), f64::from);
    let advance = function.instrs[read.instr].opcode.map_or(0, |reading| {
        let use_index = (read.index as usize).saturating_sub(function.target().desc(reading).num_defs);
        function.subtarget.read_advance(reading, use_index, opcode, def)
    });
    (written - f64::from(advance)).max(0.0)
}

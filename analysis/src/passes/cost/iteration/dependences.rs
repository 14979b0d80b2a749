//! What each instruction of a loop waits for, through registers, and for how long.

use rustc_hash::FxHashMap;

use super::{Body, Node};
use crate::cancel::checkpoint;
use crate::graph::CycleId;
use crate::ids::{InstrId, Lists};
use crate::ir::{Function, Reg, RegOperand, Role, Site, VReg};
use crate::passes::Facts;
use crate::target::RegUnit;

/// What must be ready before an instruction can start.
#[derive(Clone, Copy)]
pub(super) struct Dependence {
    pub(super) from: Node,
    /// With the penalty.
    pub(super) cycles: f64,
    pub(super) penalty: f64,
    /// The value comes from the turn before.
    pub(super) is_carried: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Storage {
    Virtual(VReg),
    Unit(RegUnit),
}

/// A use depends on the last definition before it in flow order, or else on the last one of the turn before.
pub(super) fn dependences(facts: &Facts, cycle: CycleId, body: &Body) -> Lists<Node, Dependence> {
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
        let is_header_phi =
            function.instrs[reader].role == Role::Phi && function.instrs[reader].block == facts.cycles().header(cycle);
        // Writing a part of a virtual register keeps the rest, but does not wait for it.
        for (index, operand) in function.regs(reader).filter(|(_, operand)| !operand.is_def() && is_read(operand)) {
            if let Some(from) = function.phi_source(Site::new(reader, index))
                && !facts.cycles().contains(cycle, from)
            {
                continue;
            }
            let mut last = None;
            for_each_storage(function, operand, |storage| {
                let Some(&(from, def)) = writers.get(&storage).filter(|&&writer| last != Some(writer)) else { return };
                last = Some((from, def));
                let writer = body[from].0;
                let penalty = f64::from(facts.crossing_penalty(writer, reader));
                let cycles = latency(function, writer, def, reader, index) + penalty;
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

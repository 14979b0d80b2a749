//! Every fact about a function, for `analyze --json`. Blocks and instructions are referred to by position.

use serde::Serialize;
use text_size::TextSize;

use super::document::Document;
use super::{cost, cse, domains, pressure};
use crate::ids::{BlockId, Id};
use crate::passes::Facts;
use crate::target::Cost;

/// A cycle lists its nested blocks too, so a deep nest is quadratic. Past this many in all, the lists are left out.
const LISTED_CYCLE_BLOCKS: usize = 10_000_000;

#[derive(Serialize)]
pub struct FunctionReport {
    name: String,
    line: u32,
    arch: String,
    triple: String,
    cpu: String,
    cost_cpu: Option<&'static str>,
    instructions: Vec<InstrReport>,
    blocks: Vec<BlockReport>,
    cycles: Vec<CycleReport>,
    #[serde(flatten)]
    cost: cost::Report,
    #[serde(flatten)]
    cse: cse::Report,
    #[serde(flatten)]
    domains: domains::Report,
    #[serde(flatten)]
    pressure: pressure::Report,
}

#[derive(Serialize)]
struct InstrReport {
    line: u32,
    block: usize,
    opcode: String,
    latency: Option<f32>,
    rthroughput: Option<f32>,
    estimated: bool,
}

#[derive(Serialize)]
struct BlockReport {
    label: String,
    line: u32,
    successors: Vec<usize>,
    idom: Option<usize>,
    frequency: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    live_in: Option<Vec<String>>,
}

#[derive(Serialize)]
struct CycleReport {
    depth: u32,
    parent: Option<usize>,
    entries: Vec<usize>,
    #[serde(flatten)]
    members: Option<CycleMembers>,
}

#[derive(Serialize)]
struct CycleMembers {
    blocks: Vec<usize>,
    latches: Vec<usize>,
    exiting: Vec<usize>,
    exits: Vec<usize>,
    preheader: Option<usize>,
}

impl Document {
    /// `line_of` gives the line number of an offset in the document.
    pub fn report(&self, function: usize, line_of: impl Fn(TextSize) -> u32) -> FunctionReport {
        let view = self.view(function);
        let (facts, function) = (view.facts(), view.function());
        let line = |range: text_size::TextRange| line_of(view.start + range.start());
        let instructions = function.instrs.entries().map(|(id, instr)| {
            let cost = function.cost(id);
            InstrReport {
                line: line(function.instr_syntax(id).range),
                block: instr.block.index(),
                opcode: function.opcode_name(id).to_owned(),
                latency: cost.timing().map(|timing| timing.latency),
                rthroughput: cost.timing().map(|timing| timing.rthroughput),
                estimated: matches!(cost, Cost::Estimated(_)),
            }
        });
        let blocks = function.blocks().map(|block| BlockReport {
            label: function.block_name(block).to_string(),
            line: line(function.block_syntax(block).label),
            successors: positions(function.cfg.successors(block)),
            idom: facts.dominators().idom(block).map(Id::index),
            frequency: facts.frequency(block),
            live_in: pressure::live_in_names(&view, block),
        });
        FunctionReport {
            name: function.syntax.name.clone(),
            line: line(function.syntax.name_range.unwrap_or_default()),
            arch: function.target().arch().to_owned(),
            triple: function.subtarget.triple().to_owned(),
            cpu: function.subtarget.cpu().to_owned(),
            cost_cpu: function.subtarget.cost_cpu(),
            instructions: instructions.collect(),
            blocks: blocks.collect(),
            cycles: cycles(facts),
            cost: cost::report(&view),
            cse: cse::report(&view),
            domains: domains::report(&view),
            pressure: pressure::report(&view),
        }
    }
}

fn cycles(facts: &Facts) -> Vec<CycleReport> {
    let (cycles, cfg) = (facts.cycles(), &facts.function.cfg);
    let is_listed = cycles.ids().map(|cycle| cycles.blocks(cycle).len()).sum::<usize>() <= LISTED_CYCLE_BLOCKS;
    let report = |cycle| CycleReport {
        depth: cycles.depth(cycle),
        parent: cycles.parent(cycle).map(Id::index),
        entries: if is_listed { positions(&cycles.entries(cycle)) } else { vec![cycles.header(cycle).index()] },
        members: is_listed.then(|| CycleMembers {
            blocks: positions(cycles.blocks(cycle)),
            latches: positions(&cycles.latches(cfg, cycle)),
            exiting: positions(&cycles.exiting(cfg, cycle)),
            exits: positions(&cycles.exits(cfg, cycle)),
            preheader: super::loops::preheader(facts, cycle).map(Id::index),
        }),
    };
    cycles.ids().map(report).collect()
}

fn positions(blocks: &[BlockId]) -> Vec<usize> {
    blocks.iter().map(|block| block.index()).collect()
}

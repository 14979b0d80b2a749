//! Every fact about a function, for `analyze --json`.

use mir_model::ids::{Id, positions};
use mir_syntax::TextSize;

use super::Document;
use super::registry::FEATURES;
use crate::json::{BlockReport, FunctionReport, InstrReport};

/// `line_of` gives the line number of an offset in the document.
pub fn report(document: &Document, function: usize, line_of: impl Fn(TextSize) -> u32) -> FunctionReport {
    let view = document.view(function);
    let function = &view.function;
    let line = |range: mir_syntax::TextRange| line_of(view.start + range.start());
    let instructions = function.instrs.entries().map(|(id, instr)| {
        let cost = function.cost(id);
        InstrReport {
            line: line(function.instr_syntax(id).range),
            block: instr.block.index(),
            opcode: function.opcode_name(id).to_owned(),
            assembly: None,
            latency: cost.timing().map(|timing| timing.latency),
            rthroughput: cost.timing().map(|timing| timing.rthroughput),
            estimated: cost.is_estimate(),
            legal: None,
            known_bits: None,
            sign_bits: None,
            source: None,
            inlined_at: Vec::new(),
        }
    });
    let blocks = function.blocks().map(|block| BlockReport {
        label: function.block_name(block).to_string(),
        line: line(function.block_syntax(block).label),
        successors: positions(function.cfg.successors(block)),
        idom: view.dominators().idom(block).map(Id::index),
        frequency: view.frequency(block),
        live_in: None,
    });
    let mut report = FunctionReport {
        name: function.syntax.name.clone(),
        demangled: mir_db::history::demangled(&function.syntax.name),
        line: line(function.syntax.name_range.unwrap_or_default()),
        arch: function.target().arch_name().to_owned(),
        triple: function.subtarget.triple().to_owned(),
        cpu: function.subtarget.cpu().to_owned(),
        cost_cpu: function.subtarget.cost_cpu(),
        instructions: instructions.collect(),
        blocks: blocks.collect(),
        ..FunctionReport::default()
    };
    FEATURES.iter().for_each(|feature| (feature.report)(&view, &mut report));
    report
}

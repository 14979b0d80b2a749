//! A test's own expectations as a baseline: what the pass under test does to each function's cost.

use std::sync::Arc;

use bytestring::ByteString;
use mir_model::ir::{Function, Operand, VRegName};
use mir_model::target::{InstrFlags, Subtarget};
use mir_passes::Facts;
use mir_passes::cost::Comparison;
use mir_passes::validate::validate;
use mir_syntax::check_lines;
use mir_syntax::lit::RunLine;

use super::{Against, Delta};
use crate::Document;
use crate::document::detect;

/// Every function is tried against this many `RUN:` lines at most, and as many prefixes of each.
const MOST_READ: usize = 64;

/// A `RUN:` line as it bears on one function.
#[derive(Clone, PartialEq)]
pub(crate) struct Run {
    prefixes: Vec<String>,
    subtarget: Arc<Subtarget>,
}

impl Document {
    /// One for each prefix with complete checks and each CPU that it is run on, in the order of the `RUN:` lines.
    pub fn check_deltas(&self, function: usize) -> Vec<Delta> {
        let chunk = self.function_chunk(function).1;
        if self.is_dump() || !self.chunks().take(2).any(|(_, chunk)| check_lines::is_generated(&chunk.text)) {
            return Vec::new();
        }
        let run = |line: &RunLine| Run {
            prefixes: line.check_prefixes.iter().take(MOST_READ).cloned().collect(),
            subtarget: detect::run_target(self, function, line).setup.subtarget,
        };
        let runs: Vec<_> = self.part_of(function).run_lines.iter().take(MOST_READ).map(run).collect();
        chunk.caches.check_deltas.get((self.setup(function), runs.clone()), || compare(self, function, &runs))
    }
}

fn compare(document: &Document, function: usize, runs: &[Run]) -> Vec<Delta> {
    let view = document.view(function);
    let Some((name, _)) = view.chunk.name() else { return Vec::new() };
    let analyse = |text: ByteString, run: &Run| {
        Facts::new(Function::parse(text, run.subtarget.clone(), view.function.origin), document.options.clone())
    };
    let mut found: Vec<(&str, Delta)> = Vec::new();
    for run in runs {
        let is_used = |prefix: &&String| view.text().contains(&format!(" {prefix}-LABEL:"));
        let Some(prefix) = run.prefixes.iter().find(is_used) else { continue };
        let is_same_model = |other: &Subtarget| {
            std::ptr::eq(other.target(), run.subtarget.target()) && other.cost_cpu() == run.subtarget.cost_cpu()
        };
        if found.iter().any(|(other, delta)| other == prefix && is_same_model(&delta.comparison.baseline.subtarget)) {
            continue;
        }
        let Some(text) = check_lines::rebuild(view.text(), name, &run.prefixes) else { continue };
        let output = analyse(text.into(), run);
        if !is_whole(&output.function, &view.function) {
            continue;
        }
        let (input, cpu) = match is_same_model(&view.function.subtarget) {
            true => (view.costs(), None),
            false => {
                let cpu = run.subtarget.cost_cpu().unwrap_or(run.subtarget.cpu());
                (analyse(view.chunk.text.clone(), run).costs().clone(), Some(cpu.to_owned()))
            }
        };
        let mut comparison = Comparison::new(input, output.costs().clone(), true);
        comparison.has_data_flow = undefined_reads(&output.function).next().is_none();
        comparison.behaves_otherwise =
            comparison.has_data_flow && comparison.has_saving() && validate(&view.function, &output.function).differs();
        let against = Against::Checks { prefix: prefix.clone(), cpu };
        found.push((prefix, Delta { comparison: Arc::new(comparison), against }));
    }
    found.into_iter().map(|(_, delta)| delta).collect()
}

/// Whether the rebuilt function shows no sign of lost lines: every line parses, every block that it names is there,
/// every variable that it reads is set, and it does not run off its end (the last two unless the input is like that
/// too).
fn is_whole(output: &Function, input: &Function) -> bool {
    let lacks_block = |instr| output.operands(instr).contains(&Operand::Block(None));
    let ends = |function: &Function| {
        function.instrs.last().is_some_and(|last| last.flags.intersects(InstrFlags::RETURN | InstrFlags::BARRIER))
    };
    // A register that is used above its definition, as in a loop's PHI, keeps its number and gets no variable.
    let lacks_variable = undefined_reads(output).any(|name| matches!(name, VRegName::Text(_)));
    let may_end = output.instrs.iter().any(|instr| {
        instr.is_opaque || instr.flags.intersects(InstrFlags::RETURN | InstrFlags::BARRIER | InstrFlags::TERMINATOR)
    });
    !output.syntax.instrs.iter().any(|instr| instr.is_broken)
        && !output.instrs.ids().any(lacks_block)
        && output.syntax.successors.iter().all(|successor| output.block_numbered(successor.number).is_some())
        && (!lacks_variable || undefined_reads(input).next().is_some())
        && (may_end || !ends(input))
}

/// The registers that are read and never written.
fn undefined_reads(function: &Function) -> impl Iterator<Item = VRegName> {
    let undefined = function.vregs.ids().filter(|&vreg| function.is_undefined(vreg));
    undefined.map(|vreg| function.vregs[vreg].name)
}

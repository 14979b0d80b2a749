//! What ties a function to its source: its debug information, and the record of how its dump was made.

use itertools::Itertools;
use mir_model::graph::CycleId;
use mir_model::ir::DebugInfo;
use mir_model::target::InstrFlags;
use mir_passes::variables::Names;
use mir_syntax::module::{Frame, Locals, Metadata};
use mir_syntax::record::Record;

use crate::{Document, View};

/// The branches of this many blocks tell where a loop stands.
const MOST_BLOCKS: usize = 256;
/// A function that is inlined has no code for its closing braces.
const LINES_WITHOUT_CODE: u32 = 2;

impl View<'_> {
    pub fn debug_info(&self) -> DebugInfo<'_> {
        DebugInfo { function: &self.function, metadata: Metadata(self.module()) }
    }

    pub fn names(&self) -> Names<'_> {
        let parameters = self
            .document
            .ir_definition(self.index)
            .filter(|_| self.function.origin.launch.is_none_or(|it| !it.is_entry));
        let parameters = parameters
            .and_then(|(_, text, range)| Locals::scalar_parameters(text, range, self.function.pointer_bits(0)));
        Names::new(self, self.debug_info(), parameters.unwrap_or_default())
    }

    /// Where the statement of a loop stands: the first line of those that its latches and its exits come from, in the
    /// innermost function that has them all.
    pub fn place_of_loop(&self, cycle: CycleId) -> Option<Frame<'_>> {
        let (function, cycles) = (&self.function, self.cycles());
        let steers = |&block: &_| {
            let mut next = function.cfg.successors(block).iter();
            next.any(|&next| next == cycles.header(cycle) || !cycles.contains(cycle, next))
        };
        let blocks = cycles.blocks(cycle).iter().copied().take(MOST_BLOCKS).filter(steers);
        let branches = blocks.flat_map(|block| {
            function
                .instrs_of(block)
                .rev()
                .take_while(|&it| function.is_debug(it) || function.instrs[it].flags.contains(InstrFlags::TERMINATOR))
        });
        let header = function.instrs_of(cycles.header(cycle));
        let places = |instrs: &mut dyn Iterator<Item = _>| {
            let all = instrs.filter(|&it| !function.is_debug(it)).map(|it| self.debug_info().frames(it));
            all.filter(|frames| frames.first().is_some_and(|it| it.line > 0)).take(MOST_BLOCKS).collect_vec()
        };
        let mut all = places(&mut { branches });
        if all.is_empty() {
            all = places(&mut { header });
        }
        all.iter_mut().for_each(|frames| frames.reverse());
        let first = all.first()?;
        let shared =
            |depth: &usize| all.iter().all(|frames| depth + 1 < frames.len() && frames[*depth] == first[*depth]);
        let depth = (0..first.len()).take_while(shared).count();
        all.iter().map(|frames| &frames[depth]).filter(|it| it.line > 0).min_by_key(|it| it.line).cloned()
    }
}

impl Document {
    /// The functions that have code of the source's function on `line` of a file: itself, or else those that it is inlined
    /// into.
    pub fn functions_with_line(&self, line: u32, is_in_file: impl Fn(&Frame<'_>) -> bool) -> Vec<usize> {
        // The first line of a function of the source, the last that has code, whether it is inlined, and where.
        let mut extents = Vec::new();
        for view in (0..self.function_count()).map(|function| self.passing_view(function)) {
            let metadata = view.debug_info().metadata;
            for location in view.function.instrs.ids().filter_map(|it| view.function.debug_location(it)).unique() {
                let frames = metadata.frames(location).zip(metadata.function_lines(location)).collect_vec();
                let own =
                    frames.iter().rev().enumerate().filter(|(_, (frame, first))| *first <= line && is_in_file(frame));
                extents
                    .extend(own.map(|(depth, (frame, first))| (*first, frame.line.max(*first), depth > 0, view.index)));
            }
        }
        let reaching = extents.iter().filter(|&&(_, last, ..)| line <= last.saturating_add(LINES_WITHOUT_CODE));
        let first = reaching.map(|&(first, ..)| first).max();
        extents.retain(|it| Some(it.0) == first);
        extents
            .into_iter()
            .min_set_by_key(|&(_, _, is_inlined, _)| is_inlined)
            .into_iter()
            .map(|it| it.3)
            .unique()
            .collect()
    }

    /// What gives the functions `names`, or else all, their target. See [`Module::outline`](mir_syntax::module::Module::outline).
    pub fn module_outline(&self, names: &[String]) -> Option<String> {
        let (_, chunk, module) = self.module(self.parts().first()?)?;
        let defined = module.globals.iter().filter(|it| it.definition.is_some());
        Some(
            module.outline(
                &chunk.text,
                defined.filter(|it| names.is_empty() || names.iter().any(|name| **name == *it.name)),
            ),
        )
    }

    pub fn record(&self, function: usize) -> Option<Record> {
        Record::read(&self.module(self.part_of(function))?.1.text)
    }
}

//! What the user's own `llc` is given, and what its answer does to our diagnostics.

use std::sync::Arc;

use itertools::Itertools;
use mir_syntax::lit::RunLine;
use mir_syntax::{ChunkKind, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{LLC_FAILED, Message, llc_messages};
use crate::document::Part;
use crate::document::chunk::Chunk;
use crate::document::detect::{Source, function_target, run_target};
use crate::{Document, Found, LlcTarget};

/// A file is given to `llc` for at most this many of its targets.
const MOST_TARGETS: usize = 8;

/// One part of a file, to be read by `llc` for each of its targets until one refuses it.
pub struct LlcInput {
    pub text: String,
    pub targets: Vec<LlcTarget>,
    pub(super) part: usize,
    /// Where `text` starts in the document.
    pub(super) start: TextSize,
}

pub enum LlcExit<'a> {
    Accepted,
    /// With standard error, and how `llc` ended, as in `it was ended by signal 11`.
    Refused(&'a str, &'a str),
}

/// What LLVM made of an earlier text of a document, as far as that still holds.
#[derive(Clone, Default)]
pub struct LlcResult {
    /// Our diagnostics in the functions that `llc` accepted: the function's name, the code and the message. They stay
    /// away while the function is edited.
    pub(super) overruled: FxHashSet<(String, &'static str, String)>,
    pub(super) found: Vec<Anchored>,
}

/// A message that holds until its chunk, the IR module or a `RUN:` line is edited.
#[derive(Clone)]
pub(super) struct Anchored {
    chunk: Arc<Chunk>,
    module: Option<Arc<Chunk>>,
    run_lines: Vec<RunLine>,
    /// With ranges relative to the chunk.
    message: Message,
}

impl Document {
    /// None for a dump or pasted text, which `llc` cannot read, nor for a test that only gives it an edited copy.
    pub fn llc_inputs(&self) -> Vec<LlcInput> {
        let input = |(index, part): (usize, &Part)| {
            if !part.is_file {
                return None;
            }
            let function = part.functions.clone().next()?;
            let chunks =
                self.chunks_of(part).skip_while(|(_, it)| it.kind == ChunkKind::Separator || &*it.text == "\u{feff}");
            let (starts, texts): (Vec<_>, Vec<_>) = chunks.map(|(start, chunk)| (start, &*chunk.text)).unzip();
            let runs = part
                .run_lines
                .iter()
                .enumerate()
                .filter(|(index, run)| !run.reads_pipe && (*index == 0 || !run.expects_failure));
            let runs = runs.map(|(_, run)| Some(run)).chain(part.run_lines.is_empty().then_some(None));
            let target = |run: Option<&RunLine>| {
                let chosen = run.map_or_else(|| function_target(self, function), |run| run_target(self, function, run));
                // `llc` reads a function's attributes by itself.
                let cpu = if chosen.cpu_source == Source::Setting {
                    &self.options.cpu
                } else {
                    run.map_or(&None, |it| &it.cpu)
                };
                let features = run.map(|run| &run.features).into_iter().chain(&self.options.features);
                LlcTarget {
                    triple: chosen.setup.subtarget.triple().to_owned(),
                    cpu: cpu.clone().unwrap_or_default(),
                    features: features.filter(|list| !list.is_empty()).join(","),
                    options: run.map(|run| run.reading_options.clone()).unwrap_or_default(),
                }
            };
            let targets = runs.map(target).unique().take(MOST_TARGETS).collect_vec();
            if targets.is_empty() {
                return None;
            }
            Some(LlcInput { text: texts.concat(), targets, part: index, start: *starts.first()? })
        };
        self.parts().iter().enumerate().filter_map(input).collect()
    }

    /// `llc` stops at the first function that it refuses. What `earlier` overruled in the rest stays so.
    pub fn llc_result(&self, exits: &[(&LlcInput, LlcExit<'_>)], earlier: &LlcResult) -> LlcResult {
        let mut result = LlcResult { found: Vec::new(), ..earlier.clone() };
        for (input, exit) in exits {
            let functions = self.parts()[input.part].functions.clone();
            let found = match exit {
                LlcExit::Accepted => Vec::new(),
                LlcExit::Refused(output, ending) => llc_messages::read(self, input, output, ending),
            };
            let accepted = match found.first() {
                Some(first) if first.diagnostic.code == LLC_FAILED.name => functions.start,
                Some(first) => self.function_at(first.diagnostic.range.start()).unwrap_or(functions.start),
                None => functions.end,
            };
            for function in functions.start..accepted {
                let name = self.function_name(function).map_or("", |(name, _)| name);
                let ours = self.faults(function);
                let doubts = ours.iter().filter(|found| found.predicts_refusal());
                result.overruled.extend(doubts.map(|found| (name.to_owned(), found.code, found.message.clone())));
            }
            result.found.extend(found.into_iter().map(|message| self.anchor(message)));
        }
        result
    }

    pub(super) fn anchor(&self, mut message: Message) -> Anchored {
        let (start, chunk) = self.chunk_at(message.diagnostic.range.start());
        let module = self.module(self.part_at(start)).map(|(_, module, _)| module.clone());
        message.diagnostic.range -= start;
        message.around.iter_mut().for_each(|range| *range -= start);
        Anchored { chunk: chunk.clone(), module, run_lines: self.part_at(start).run_lines.to_vec(), message }
    }
}

impl LlcResult {
    pub(super) fn drop_overruled(&self, document: &Document, all: &mut Vec<Found<'_>>) {
        if self.overruled.is_empty() {
            return;
        }
        all.retain(|(start, found)| {
            let function = document.function_at(found.range.start() + start);
            let name = function.and_then(|function| document.function_name(function)).map_or("", |(name, _)| name);
            !self.overruled.contains(&(name.to_owned(), found.code, found.message.clone()))
        });
    }

    /// Those that still hold in `document`.
    pub(super) fn messages(&self, document: &Document) -> Vec<Message> {
        if self.found.is_empty() {
            return Vec::new();
        }
        let starts: FxHashMap<_, _> = document.chunks().map(|(start, chunk)| (Arc::as_ptr(chunk), start)).collect();
        let has_module = |it: &&Anchored| it.module.as_ref().is_none_or(|it| starts.contains_key(&Arc::as_ptr(it)));
        let placed = |Anchored { chunk, run_lines, message, .. }: &Anchored| {
            let start = *starts.get(&Arc::as_ptr(chunk))?;
            let current = &document.part_at(start).run_lines;
            if current.len() != run_lines.len() || !current.iter().zip(run_lines).all(|(a, b)| a.is_same_command(b)) {
                return None;
            }
            let around = message.around.iter().map(|range| range + start).collect();
            Some(Message { diagnostic: message.diagnostic.clone().shifted(start), around, ..*message })
        };
        self.found.iter().filter(has_module).filter_map(placed).collect()
    }
}

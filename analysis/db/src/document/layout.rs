//! What follows from all the chunks together: which of them count as functions, and which belong together.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use itertools::Itertools;
use mir_syntax::lit::{self, RunLine};
use mir_syntax::module::HEAD_LINES;
use mir_syntax::record::Record;
use mir_syntax::{ChunkKind, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::detect::FileTarget;
use super::ir_printings::IrPrinting;
use super::version::Evidence;
use super::{Chunk, Placed, Setup};

/// A function is verified for at most this many targets besides its first.
const MOST_TARGETS: usize = 32;

pub(super) struct Layout {
    pub(super) is_dump: bool,
    /// Positions among the chunks.
    pub(super) functions: Vec<usize>,
    /// They cover the chunks, and there is at least one.
    pub(super) parts: Vec<Part>,
    pub(super) by_name: OnceLock<ByName>,
    /// For the first function of each name, which of that name each is a printing of.
    pub(super) occurrences: Vec<OnceLock<Box<[usize]>>>,
    /// For the same, which run of its pass made each, where there are several.
    pub(super) runs: Vec<OnceLock<Box<[Option<usize>]>>>,
    /// For each chunk, how many lines stand above it.
    pub(super) lines_above: OnceLock<Vec<usize>>,
    /// By the name of the function.
    pub(super) ir_printings: OnceLock<FxHashMap<String, Vec<IrPrinting>>>,
    /// One for each function.
    pub(super) setups: Vec<OnceLock<Box<Setup>>>,
}

/// Chunks that share an IR module, a target and a version of LLVM. A document has several where it joins several files:
/// by `split-file`, in code fences, or as the output of more than one compiler.
pub struct Part {
    pub(super) chunks: Range<usize>,
    pub functions: Range<usize>,
    pub(super) module: Option<usize>,
    /// It is a compiler's output, with any text between its functions.
    pub is_log: bool,
    /// It is a `.mir` file as `llc` would read it, so anything outside its documents is out of place.
    pub is_file: bool,
    /// The calls of `llc` that read it, with ranges in the document.
    pub run_lines: Arc<[RunLine]>,
    /// The positions there of the later calls that are meant to pass, one for each target.
    pub(super) other_runs: Vec<usize>,
    pub(super) target: OnceLock<FileTarget>,
    pub(super) version: OnceLock<Option<Evidence>>,
    pub(super) prints_every_pass: OnceLock<bool>,
    pub(super) shows_wait_states: OnceLock<bool>,
    /// Those that have check lines.
    pub(crate) checked_functions: OnceLock<FxHashSet<usize>>,
}

pub(super) struct ByName {
    /// The functions of each name in order, sorted by that name.
    pub(super) groups: Vec<Box<[usize]>>,
    /// For each function.
    pub(super) group_of: Vec<usize>,
}

impl Layout {
    pub(super) fn new(chunks: &[Placed]) -> Self {
        let is_dump = is_log(chunks);
        let directives = chunks.iter().take(if is_dump { 0 } else { usize::MAX });
        let directives =
            directives.flat_map(|(at, chunk)| chunk.directives().iter().map(move |it| (it.range + at, it)));
        let splits_file = directives.clone().any(|(_, directive)| directive.splits_file());
        let run_lines = lit::run_lines(directives);

        let mut functions = Vec::new();
        let parts = part_ranges(chunks, splits_file).into_iter().map(|range| {
            let own = &chunks[range.clone()];
            let first = functions.len();
            functions.extend(functions_among(own).map(|position| range.start + position));
            let module =
                own.iter().position(|(_, chunk)| chunk.kind == ChunkKind::Module).or_else(|| printed_module(own));
            let run_lines = run_lines_of(own, &run_lines);
            Part {
                functions: first..functions.len(),
                module: module.map(|position| range.start + position),
                is_log: is_log(own),
                is_file: is_file(own),
                other_runs: other_runs(&run_lines),
                run_lines: run_lines.into(),
                chunks: range,
                target: OnceLock::new(),
                version: OnceLock::new(),
                prints_every_pass: OnceLock::new(),
                shows_wait_states: OnceLock::new(),
                checked_functions: OnceLock::new(),
            }
        });
        let parts = parts.collect();
        let setups = vec![OnceLock::new(); functions.len()];
        let occurrences = vec![OnceLock::new(); functions.len()];
        Self {
            is_dump,
            runs: vec![OnceLock::new(); functions.len()],
            functions,
            parts,
            by_name: OnceLock::new(),
            lines_above: OnceLock::new(),
            ir_printings: OnceLock::new(),
            occurrences,
            setups,
        }
    }

    /// For the module of `part`, if it has one, and then one of its functions.
    pub(super) fn of_one(&self, part: &Part, target: FileTarget, version: Option<Evidence>) -> Self {
        let position = usize::from(part.module.is_some());
        let part = Part {
            chunks: 0..position + 1,
            functions: 0..1,
            module: part.module.map(|_| 0),
            run_lines: part.run_lines.clone(),
            other_runs: part.other_runs.clone(),
            target: target.into(),
            version: version.into(),
            shows_wait_states: part.shows_wait_states.clone(),
            prints_every_pass: OnceLock::new(),
            checked_functions: OnceLock::new(),
            ..*part
        };
        let setups = vec![OnceLock::new()];
        Self {
            is_dump: self.is_dump,
            functions: vec![position],
            parts: vec![part],
            by_name: OnceLock::new(),
            lines_above: OnceLock::new(),
            ir_printings: OnceLock::new(),
            occurrences: vec![OnceLock::new()],
            runs: vec![OnceLock::new()],
            setups,
        }
    }
}

fn is_log(chunks: &[Placed]) -> bool {
    let has = |kind| chunks.iter().any(|(_, chunk)| chunk.kind == kind);
    has(ChunkKind::Dumped) || (has(ChunkKind::Banner) && !has(ChunkKind::Function))
}

fn is_file(chunks: &[Placed]) -> bool {
    let is_yaml = |chunk: &Chunk| matches!(chunk.kind, ChunkKind::Module | ChunkKind::Function) && !chunk.is_masked();
    !is_log(chunks) && chunks.iter().any(|(_, chunk)| is_yaml(chunk))
}

fn part_ranges(chunks: &[Placed], splits_file: bool) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    let mut first_printed: Option<&Chunk> = None;
    let mut has_module_or_dump = false;
    for (position, (_, chunk)) in chunks.iter().enumerate() {
        let starts_part = match chunk.kind {
            ChunkKind::Separator => splits_file || mir_syntax::part_name(&chunk.text).is_none(),
            ChunkKind::Module => has_module_or_dump,
            _ => first_printed.is_some_and(|first| is_next_module(first, chunk, has_module_or_dump)),
        };
        if starts_part && position > 0 {
            starts.push(position);
            (first_printed, has_module_or_dump) = (None, false);
        }
        first_printed = first_printed.or(chunk.printed_triple().map(|_| &**chunk));
        has_module_or_dump |= matches!(chunk.kind, ChunkKind::Module | ChunkKind::Dumped);
    }
    starts.push(chunks.len());
    starts.windows(2).map(|bounds| bounds[0]..bounds[1]).collect()
}

/// The last printing of the module before any machine code, since passes on the IR add attributes such as the size of
/// local memory. The outline after a record is from later still.
fn printed_module(chunks: &[Placed]) -> Option<usize> {
    let is_module = |(_, chunk): &Placed| chunk.printed_triple().is_some();
    let code = chunks.iter().position(|(_, chunk)| chunk.kind == ChunkKind::Dumped).unwrap_or(0);
    let recorded = chunks[..code].iter().rposition(|(_, chunk)| Record::starts(&chunk.text));
    recorded.or_else(|| chunks[..code].iter().rposition(is_module)).or_else(|| chunks.iter().position(is_module))
}

/// Whether `chunk` prints another module than `first` did, or the same one for another compilation.
fn is_next_module(first: &Chunk, chunk: &Chunk, follows_machine_code: bool) -> bool {
    // A banner may have the module's name on its line.
    let banner = |chunk: &Chunk| mir_syntax::line_at(&chunk.text, 0.into()).text.to_owned();
    let source = |chunk: &Chunk| {
        mir_syntax::lines(&chunk.text)
            .take(HEAD_LINES)
            .find(|line| line.text.starts_with("source_filename"))
            .map(|it| it.content().to_owned())
    };
    chunk.printed_triple().is_some()
        && (chunk.printed_triple() != first.printed_triple()
            || source(chunk) != source(first)
            || follows_machine_code && banner(chunk) == banner(first))
}

/// The positions of the functions among the chunks of a part.
fn functions_among(chunks: &[Placed]) -> impl Iterator<Item = usize> {
    let is_log = is_log(chunks);
    let is_file = is_file(chunks);
    // A debug log quotes single instructions all the time.
    let has_blocks = chunks
        .iter()
        .any(|(_, chunk)| matches!(chunk.kind, ChunkKind::Function | ChunkKind::Dumped | ChunkKind::Blocks));
    let is_function = move |chunk: &Chunk| match chunk.kind {
        // A log may hold YAML of other kinds, such as optimisation remarks.
        ChunkKind::Function => !is_log || chunk.sections().body.is_some(),
        ChunkKind::Dumped => true,
        ChunkKind::Blocks => !is_file,
        ChunkKind::Instructions => !is_file && !has_blocks,
        _ => false,
    };
    chunks.iter().enumerate().filter(move |(_, (_, chunk))| is_function(chunk)).map(|(position, _)| position)
}

/// A part of `split-file` has the calls that name it, or else all. Any other has those that stand in it.
fn run_lines_of(chunks: &[Placed], all: &[RunLine]) -> Vec<RunLine> {
    let (Some((start, first)), Some((last_start, last))) = (chunks.first(), chunks.last()) else { return Vec::new() };
    let range = TextRange::new(*start, last_start + TextSize::of(&*last.text));
    let name = if first.kind == ChunkKind::Separator { mir_syntax::part_name(&first.text) } else { None };
    let is_named = name.is_some_and(|name| all.iter().any(|run| run.reads_part(name)));
    let applies = |run: &&RunLine| match name {
        Some(name) => !is_named || run.reads_part(name),
        None => range.contains_range(run.range),
    };
    all.iter().filter(applies).cloned().collect()
}

fn other_runs(runs: &[RunLine]) -> Vec<usize> {
    let all = runs.iter().enumerate();
    let distinct = all.unique_by(|&(_, run)| (&run.triple, &run.march, &run.cpu, &run.features, run.expects_failure));
    distinct.skip(1).filter(|(_, run)| !run.expects_failure).map(|(position, _)| position).take(MOST_TARGETS).collect()
}

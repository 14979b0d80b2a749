//! A text as a list of chunks. A clone is a cheap snapshot that shares their caches.

pub(crate) mod chunk;
pub(crate) mod detect;
mod view;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytestring::ByteString;
use itertools::Itertools;
use mir_syntax::module::Module;
use mir_syntax::{ChunkKind, TextRange, TextSize};

use self::chunk::{Chunk, Recent, Setup};
use self::detect::FileTarget;
pub(crate) use self::view::View;
use crate::ids::items_of;
use crate::options::Options;

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone)]
pub struct Document {
    /// Each with its offset. They cover the text.
    chunks: Arc<Vec<(TextSize, Arc<Chunk>)>>,
    pub(crate) options: Arc<Options>,
    pub(crate) baseline: Baseline,
    layout: Arc<OnceLock<Layout>>,
    recent: Arc<Recent>,
}

/// What cost deltas are measured from.
#[derive(Clone, Default)]
pub enum Baseline {
    /// The previous pass in a dump, and otherwise nothing.
    #[default]
    PreviousPass,
    /// The output that a test's check lines expect.
    Checks,
    /// An earlier text. `name` follows a figure, as in `since opened` or `against HEAD`.
    Text { name: &'static str, document: Arc<Document> },
}

/// What follows from all the chunks together.
struct Layout {
    is_dump: bool,
    /// Positions in `chunks`.
    functions: Vec<usize>,
    module: Option<usize>,
    target: OnceLock<FileTarget>,
    /// The functions, sorted by name and then by position.
    by_name: OnceLock<Vec<usize>>,
}

impl Document {
    /// The most bytes that a document may have.
    pub const MAX_LEN: usize = 1 << 30;

    /// `text` is at most [`Self::MAX_LEN`] long. The chunks share it, while those that an edit makes have texts of
    /// their own.
    pub fn new(text: impl Into<ByteString>, options: Arc<Options>) -> Self {
        let text = text.into();
        let chunks = split(&text, TextSize::new(0))
            .map(|(at, part, kind)| (at, Arc::new(Chunk::new(text.slice_ref(part), kind))));
        let chunks = Arc::new(chunks.collect());
        Self { chunks, options, baseline: Baseline::default(), layout: Arc::default(), recent: Arc::default() }
    }

    /// Replaces `range`, which lies in the text and on character boundaries.
    pub fn edit(&mut self, range: TextRange, replacement: &str) {
        // A changed line can join its chunk to a neighbour, but cannot reach past one.
        let touched = self.chunk_positions(range);
        let window = touched.start.saturating_sub(1)..(touched.end + 1).min(self.chunks.len());
        let old = &self.chunks[window.clone()];
        let start = old.first().map_or(TextSize::new(0), |first| first.0);
        let mut text = old.iter().map(|(_, chunk)| &*chunk.text).collect::<Vec<_>>().concat();
        text.replace_range(Range::<usize>::from(range - start), replacement);

        let unchanged = old.iter().map(|(_, chunk)| (chunk.text.len(), chunk)).into_group_map();
        let new: Vec<_> = split(&text, start)
            .map(|(at, text, kind)| {
                let same = unchanged.get(&text.len()).and_then(|chunks| chunks.iter().find(|old| *old.text == *text));
                (at, same.map_or_else(|| Arc::new(Chunk::new(text.into(), kind)), |&chunk| chunk.clone()))
            })
            .collect();
        let after = window.start + new.len();
        let chunks = Arc::make_mut(&mut self.chunks);
        chunks.splice(window, new);
        for (at, _) in &mut chunks[after..] {
            *at = *at - range.len() + TextSize::of(replacement);
        }
        self.layout = Arc::default();
    }

    pub fn set_options(&mut self, options: Arc<Options>) {
        (self.options, self.layout) = (options, Arc::default());
    }

    /// Chooses what cost deltas are measured from.
    pub fn set_baseline(&mut self, baseline: Baseline) {
        self.baseline = baseline;
    }

    pub fn range(&self) -> TextRange {
        TextRange::up_to(self.chunks.last().map_or(TextSize::new(0), |(at, chunk)| at + TextSize::of(&*chunk.text)))
    }

    pub fn text(&self) -> String {
        self.chunks().map(|(_, chunk)| &*chunk.text).collect()
    }

    /// Whether this is the output of `llc -print-after` or one of its relatives.
    pub fn is_dump(&self) -> bool {
        self.layout().is_dump
    }

    /// Functions are referred to by their position, from 0. A dump has one for each time that it prints a function.
    pub fn function_count(&self) -> usize {
        self.layout().functions.len()
    }

    /// The function whose chunk holds `offset`.
    pub fn function_at(&self, offset: TextSize) -> Option<usize> {
        self.functions_in(TextRange::empty(offset)).next_back()
    }

    /// The functions whose chunks touch `range`.
    pub fn functions_in(&self, range: TextRange) -> Range<usize> {
        let chunks = self.chunk_positions(range);
        let functions = &self.layout().functions;
        functions.partition_point(|&at| at < chunks.start)..functions.partition_point(|&at| at < chunks.end)
    }

    /// A function's name, and its range in the document. Nothing is parsed for it.
    pub fn function_name(&self, function: usize) -> Option<(&str, TextRange)> {
        let (start, chunk) = self.function_chunk(function);
        chunk.name().map(|(name, range)| (name, range + start))
    }

    /// A function's whole text, with its banner if it has one.
    pub fn function_range(&self, function: usize) -> TextRange {
        let (start, chunk) = self.function_chunk(function);
        let range = TextRange::at(start, TextSize::of(chunk.text.trim_ascii_end()));
        self.banner(function).map_or(range, |banner| range.cover(banner.range))
    }

    /// For a dumped function, words such as `after Machine Copy Propagation Pass`.
    pub fn pass_name(&self, function: usize) -> Option<String> {
        self.banner(function)
            .map(|banner| format!("{} {}", if banner.is_before { "before" } else { "after" }, banner.pass))
    }

    /// The lines of a function's blocks.
    pub fn body_range(&self, function: usize) -> Option<TextRange> {
        let view = self.view(function);
        view.function.syntax.body.map(|body| body + view.start)
    }

    /// The functions that have the name of `function`, itself included, in order.
    pub(crate) fn same_named(&self, function: usize) -> &[usize] {
        let name = |function: &usize| self.function_name(*function).map(|(name, _)| name);
        let sorted =
            self.layout().by_name.get_or_init(|| (0..self.function_count()).sorted_by_cached_key(name).collect());
        items_of(sorted, name(&function), name)
    }

    pub(crate) fn chunks(&self) -> impl DoubleEndedIterator<Item = (TextSize, &Arc<Chunk>)> + Clone {
        self.chunks.iter().map(|(at, chunk)| (*at, chunk))
    }

    pub(crate) fn function_chunk(&self, function: usize) -> (TextSize, &Arc<Chunk>) {
        let (at, chunk) = &self.chunks[self.layout().functions[function]];
        (*at, chunk)
    }

    /// The banner of a dumped function, with its range in the document.
    pub(crate) fn banner(&self, function: usize) -> Option<mir_syntax::Banner> {
        let position = self.layout().functions[function];
        let (at, before) = &self.chunks[position.checked_sub(1)?];
        let banner = mir_syntax::banner_at_end(&before.text)?;
        let is_dumped = self.chunks[position].1.kind == ChunkKind::Dumped;
        is_dumped.then(|| mir_syntax::Banner { range: banner.range + at, ..banner })
    }

    /// The IR module, with the offset and the chunk that its ranges are relative to.
    pub(crate) fn module(&self) -> Option<(TextSize, &Arc<Chunk>, &Arc<Module>)> {
        let (at, chunk) = &self.chunks[self.layout().module?];
        Some((*at, chunk, chunk.module()?))
    }

    pub(crate) fn file_target(&self) -> &FileTarget {
        self.layout().target.get_or_init(|| detect::file_target(self))
    }

    /// A function's target and options. Nothing is parsed for it but the module.
    pub(crate) fn setup(&self, function: usize) -> Setup {
        detect::function_target(self, self.function_chunk(function).1).setup
    }

    /// A function with its facts. Nothing is computed until the view is asked for it.
    pub(crate) fn view(&self, function: usize) -> View<'_> {
        let view = self.passing_view(function);
        self.recent.keep(&view.analysis);
        view
    }

    /// The same, but its facts go with it unless they were at hand. A sweep over a large file then uses the same
    /// memory again and again, and does not displace the functions on the screen.
    pub(crate) fn passing_view(&self, function: usize) -> View<'_> {
        let (start, chunk) = self.function_chunk(function);
        View { document: self, index: function, start, chunk, analysis: chunk.analysis(&self.setup(function)) }
    }

    fn chunk_positions(&self, range: TextRange) -> Range<usize> {
        let after = |offset| self.chunks.partition_point(|(at, _)| *at <= offset);
        after(range.start()).saturating_sub(1)..after(range.end())
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| {
            let chunks = || self.chunks().map(|(_, chunk)| chunk).enumerate();
            let has = |kind| chunks().any(|(_, chunk)| chunk.kind == kind);
            let is_dump = has(ChunkKind::Dumped) || (has(ChunkKind::Banner) && !has(ChunkKind::Function));
            // A log may hold YAML of other kinds, such as optimisation remarks.
            let is_function = |chunk: &Chunk| match chunk.kind {
                ChunkKind::Function => !is_dump || chunk.text.contains("\nbody:"),
                kind => kind == ChunkKind::Dumped,
            };
            let module_kind = if is_dump { ChunkKind::Banner } else { ChunkKind::Module };
            let is_module = |chunk: &Chunk| chunk.kind == module_kind && (!is_dump || chunk.module().is_some());
            Layout {
                is_dump,
                functions: chunks().filter(|(_, chunk)| is_function(chunk)).map(|(at, _)| at).collect(),
                module: chunks().position(|(_, chunk)| is_module(chunk)),
                target: OnceLock::new(),
                by_name: OnceLock::new(),
            }
        })
    }
}

/// The chunks of `text`, which starts at the offset `start`. A byte-order mark is a chunk of its own.
fn split(text: &str, start: TextSize) -> impl Iterator<Item = (TextSize, &str, ChunkKind)> {
    let has_mark = start == 0.into() && text.starts_with(BYTE_ORDER_MARK);
    let (mark, text) = text.split_at(if has_mark { BYTE_ORDER_MARK.len() } else { 0 });
    let first = has_mark.then_some((start, mark, ChunkKind::Blank));
    let start = start + TextSize::of(mark);
    let rest = mir_syntax::split(text).into_iter();
    first.into_iter().chain(rest.map(move |(range, kind)| (start + range.start(), &text[range], kind)))
}

//! A text as a list of chunks. A clone is a cheap snapshot that shares their caches.

pub mod caches;
pub mod chunk;
pub mod detect;
pub mod folds;
pub(crate) mod ir_printings;
mod layout;
pub mod nest;
mod occurrences;
mod pipeline;
pub mod printings;
mod stage;
mod sweep;
pub mod version;
mod view;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytestring::ByteString;
use itertools::Itertools;
use mir_passes::options::Options;
use mir_syntax::module::Module;
use mir_syntax::{ChunkKind, Piece, TextRange, TextSize, line_at};
use rustc_hash::FxHashMap;

use self::chunk::{Chunk, Recent, Setup};
use self::detect::FileTarget;
pub use self::layout::Part;
use self::layout::{ByName, Layout};
use self::printings::Printings;
pub use self::sweep::Sweep;
use self::version::Evidence;
pub use self::view::View;
use crate::{Baseline, LlcResult};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A chunk with its offset.
type Placed = (TextSize, Arc<Chunk>);

#[derive(Clone)]
pub struct Document {
    /// They cover the text.
    chunks: Arc<Vec<Placed>>,
    pub options: Arc<Options>,
    pub baseline: Baseline,
    pub llc_results: Vec<Arc<LlcResult>>,
    layout: Arc<OnceLock<Layout>>,
    recent: Arc<Recent>,
}

impl Document {
    /// The most bytes that a document may have.
    pub const MAX_LEN: usize = 1 << 30;

    /// `text` is at most [`Self::MAX_LEN`] long. The chunks share it, while those that an edit makes have texts of
    /// their own.
    pub fn new(text: impl Into<ByteString>, options: Arc<Options>) -> Self {
        let text = text.into();
        let mut printings = Printings::default();
        let chunks = split(&text, TextSize::new(0))
            .map(|(at, part, piece)| (at, printings.share(Chunk::new(text.slice_ref(part), piece), part)));
        let chunks = Arc::new(chunks.collect());
        Self {
            chunks,
            options,
            baseline: Baseline::default(),
            llc_results: Vec::new(),
            layout: Arc::default(),
            recent: Arc::default(),
        }
    }

    /// Another text, with the same options.
    pub fn sibling(&self, text: impl Into<ByteString>) -> Self {
        Self::new(text, self.options.clone())
    }

    /// Replaces `range`, which lies in the text and on character boundaries.
    pub fn edit(&mut self, range: TextRange, replacement: &str) {
        let window = self.window(range);
        let old = &self.chunks[window.clone()];
        let start = old.first().map_or(TextSize::new(0), |first| first.0);
        let mut text = String::with_capacity(replacement.len() + old.iter().map(|it| it.1.text.len()).sum::<usize>());
        text.extend(old.iter().map(|(_, chunk)| chunk.source()));
        text.replace_range(Range::<usize>::from(range - start), replacement);

        let mut unchanged = FxHashMap::<_, Vec<_>>::default();
        old.iter().for_each(|(_, chunk)| unchanged.entry(fingerprint(chunk.source())).or_default().push(chunk));
        let edited = old.iter().rfind(|(at, _)| *at <= range.start());
        let new: Vec<_> = split(&text, start)
            .map(|(at, text, piece)| {
                let same =
                    unchanged.get(&fingerprint(text)).and_then(|all| all.iter().find(|old| old.is_same(text, &piece)));
                let make = || {
                    let chunk = Chunk::new(text.into(), piece);
                    edited.iter().filter(|(start, _)| *start == at).for_each(|(_, old)| chunk.reuse_parse_of(old));
                    Arc::new(chunk)
                };
                (at, same.map_or_else(make, |&chunk| chunk.clone()))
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

    /// A function as the only one, in its place and with its module and target, so that an edit can be tried out in a
    /// time that does not depend on the other functions. `text` replaces its own. Ask only about function 0.
    pub fn alone(&self, function: usize, text: Option<String>) -> Self {
        let (start, own) = self.function_chunk(function);
        let chunk = text.map_or_else(|| own.clone(), |text| Arc::new(own.with_text(text)));
        let part = self.part_of(function);
        let module = part.module.map(|position| self.chunks[position].clone());
        let layout = self.layout().of_one(part, self.file_target(part).clone(), self.version_evidence(part));
        Self {
            chunks: Arc::new(module.into_iter().chain([(start, chunk)]).collect()),
            options: self.options.clone(),
            baseline: Baseline::default(),
            llc_results: Vec::new(),
            layout: Arc::new(layout.into()),
            recent: Arc::default(),
        }
    }

    pub fn set_options(&mut self, options: Arc<Options>) {
        (self.options, self.layout) = (options, Arc::default());
    }

    /// Chooses what cost deltas are measured from.
    pub fn set_baseline(&mut self, baseline: Baseline) {
        self.baseline = baseline;
    }

    /// Lets what the user's LLVM said overrule our diagnostics, and join them.
    pub fn add_llc_result(&mut self, llc_result: Arc<LlcResult>) {
        self.llc_results.push(llc_result);
    }

    pub fn range(&self) -> TextRange {
        TextRange::up_to(self.chunks.last().map_or(TextSize::new(0), |(at, chunk)| at + TextSize::of(&*chunk.text)))
    }

    pub fn text(&self) -> String {
        self.chunks().map(|(_, chunk)| chunk.source()).collect()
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

    /// Whether `function` is blocks or instructions with no function around them. They have the name `excerpt`.
    pub fn is_excerpt(&self, function: usize) -> bool {
        self.function_chunk(function).1.kind.is_excerpt()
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

    /// How many blocks and edges a function has. It is parsed for that, but not analysed.
    pub fn cfg_size(&self, function: usize) -> (usize, usize) {
        let view = self.view(function);
        (view.function.cfg.len(), view.function.probabilities.len())
    }

    /// The CPUs of a function's target.
    pub fn cpu_names(&self, function: usize) -> Vec<&'static str> {
        self.setup(function).subtarget.target().cpu_names().collect()
    }

    /// Reads the module and the tables that a function needs. All other threads would wait for the one that does so,
    /// unless they search the texts meanwhile.
    pub fn prepare_target(&self, function: usize) {
        self.setup(function).subtarget.target().decode_common();
    }

    /// The lines of a function's blocks.
    pub fn body_range(&self, function: usize) -> Option<TextRange> {
        let view = self.view(function);
        view.function.syntax.body.map(|body| body + view.start)
    }

    /// The functions that have the name of `function`, itself included, in order.
    pub(crate) fn same_named(&self, function: usize) -> &[usize] {
        let ByName { groups, group_of } = self.by_name();
        &groups[group_of[function]]
    }

    pub fn named(&self, wanted: Option<&str>) -> &[usize] {
        let groups = &self.by_name().groups;
        let found = groups.binary_search_by_key(&wanted, |group| self.function_name(group[0]).map(|(name, _)| name));
        found.map_or(&[], |found| &groups[found])
    }

    fn by_name(&self) -> &ByName {
        self.layout().by_name.get_or_init(|| {
            let name = |function: &usize| self.function_name(*function).map(|(name, _)| name);
            let sorted = (0..self.function_count()).sorted_by_cached_key(name).collect_vec();
            let groups: Vec<Box<[usize]>> = sorted.chunk_by(|a, b| name(a) == name(b)).map(Box::from).collect();
            let mut group_of = vec![0; sorted.len()];
            for (position, group) in groups.iter().enumerate() {
                group.iter().for_each(|&function| group_of[function] = position);
            }
            ByName { groups, group_of }
        })
    }

    /// The first function here with the name of one in `other`.
    pub fn twin_of(&self, other: &Self, function: usize) -> Option<usize> {
        self.named(Some(other.function_name(function)?.0)).first().copied()
    }

    pub fn has_same_text(&self, own: usize, other: &Self, function: usize) -> bool {
        self.function_chunk(own).1.has_same_text(other.function_chunk(function).1)
    }

    pub fn chunks(&self) -> impl DoubleEndedIterator<Item = (TextSize, &Arc<Chunk>)> + Clone {
        self.chunks.iter().map(|(at, chunk)| (*at, chunk))
    }

    /// Those that touch `range`.
    pub(crate) fn chunks_in(&self, range: TextRange) -> impl Iterator<Item = (TextSize, &Arc<Chunk>)> {
        self.chunks[self.chunk_positions(range)].iter().map(|(at, chunk)| (*at, chunk))
    }

    pub fn chunk_at(&self, offset: TextSize) -> (TextSize, &Arc<Chunk>) {
        let (at, chunk) = &self.chunks[self.chunk_positions(TextRange::empty(offset)).start];
        (*at, chunk)
    }

    pub fn function_chunk(&self, function: usize) -> (TextSize, &Arc<Chunk>) {
        let (at, chunk) = &self.chunks[self.layout().functions[function]];
        (*at, chunk)
    }

    /// The banner of a dumped function, with its range in the document.
    pub fn banner(&self, function: usize) -> Option<mir_syntax::Banner> {
        let position = self.layout().functions[function];
        if !self.chunks[position].1.kind.is_dumped() {
            return None;
        }
        let (at, before) = &self.chunks[position.checked_sub(1)?];
        mir_syntax::banner_at_end(&before.text).map(|banner| mir_syntax::Banner { range: banner.range + at, ..banner })
    }

    pub fn parts(&self) -> &[Part] {
        &self.layout().parts
    }

    pub fn part_of(&self, function: usize) -> &Part {
        &self.parts()[self.parts().partition_point(|part| part.functions.end <= function)]
    }

    pub(crate) fn part_at(&self, offset: TextSize) -> &Part {
        let position = self.chunk_positions(TextRange::empty(offset)).start;
        &self.parts()[self.parts().partition_point(|part| part.chunks.start <= position) - 1]
    }

    pub(crate) fn chunks_of(&self, part: &Part) -> impl Iterator<Item = (TextSize, &Arc<Chunk>)> + use<'_> {
        self.chunks[part.chunks.clone()].iter().map(|(at, chunk)| (*at, chunk))
    }

    /// A part's IR module, with the offset and the chunk that its ranges are relative to.
    pub fn module(&self, part: &Part) -> Option<(TextSize, &Arc<Chunk>, &Arc<Module>)> {
        let (at, chunk) = &self.chunks[part.module?];
        Some((*at, chunk, chunk.module()))
    }

    pub fn file_target<'a>(&self, part: &'a Part) -> &'a FileTarget {
        part.target.get_or_init(|| detect::file_target(self, part))
    }

    /// What shows that a part was written for another LLVM than the one described.
    pub(crate) fn version_evidence(&self, part: &Part) -> Option<Evidence> {
        *part.version.get_or_init(|| version::evidence(self, part))
    }

    /// A function's target and options. Nothing is parsed for it but the module.
    pub fn setup(&self, function: usize) -> Setup {
        Setup::clone(
            self.layout().setups[function].get_or_init(|| detect::function_target(self, function).setup.into()),
        )
    }

    /// A function with its facts. Nothing is computed until the view is asked for it.
    pub fn view(&self, function: usize) -> View<'_> {
        let view = self.passing_view(function);
        self.recent.keep(&view.analysis);
        view
    }

    /// The same, but its facts go with it unless they were at hand. A sweep over a large file then uses the same
    /// memory again and again, and does not displace the functions on the screen.
    pub fn passing_view(&self, function: usize) -> View<'_> {
        let (start, chunk) = self.function_chunk(function);
        View { document: self, index: function, start, chunk, analysis: chunk.analysis(&self.setup(function)) }
    }

    fn chunk_positions(&self, range: TextRange) -> Range<usize> {
        let after = |offset| self.chunks.partition_point(|(at, _)| *at <= offset);
        after(range.start()).saturating_sub(1)..after(range.end())
    }

    /// The chunks that an edit of `range` may change. A changed line can join its chunk to a neighbour, but cannot reach
    /// past one. A neighbour may be a huge module, so it is left out where the lines that part the two stay.
    fn window(&self, range: TextRange) -> Range<usize> {
        let Range { start, end } = self.with_continued(self.chunk_positions(range));
        let keeps_first_line = self.chunks.get(start).is_some_and(|(at, first)| {
            let line = line_at(first.source(), 0.into());
            line.next > line.text.len() && line.full_range().end() + at <= range.start()
        });
        let keeps_marker =
            self.chunks.get(end).is_some_and(|(at, next)| range.end() < *at && next.source().starts_with("--- "));
        let start = start.saturating_sub(usize::from(!keeps_first_line));
        self.with_continued(start..(end + usize::from(!keeps_marker)).min(self.chunks.len()))
    }

    /// Widens `positions` to the chunks that were found together with them.
    fn with_continued(&self, mut positions: Range<usize>) -> Range<usize> {
        let continues = |position: usize| self.chunks.get(position).is_some_and(|(_, chunk)| chunk.continues);
        while continues(positions.start) {
            positions.start -= 1;
        }
        while continues(positions.end) {
            positions.end += 1;
        }
        positions
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::new(&self.chunks))
    }
}

/// Tells most chunks apart, without reading the whole of a huge one.
fn fingerprint(text: &str) -> (usize, &[u8]) {
    (text.len(), &text.as_bytes()[..text.len().min(1 << 16)])
}

/// The chunks of `text`, which starts at the offset `start`. A byte-order mark is a chunk of its own.
fn split(text: &str, start: TextSize) -> impl Iterator<Item = (TextSize, &str, Piece)> {
    let has_mark = start == 0.into() && text.starts_with(BYTE_ORDER_MARK);
    let (mark, text) = text.split_at(if has_mark { BYTE_ORDER_MARK.len() } else { 0 });
    let blank = Piece { range: TextRange::default(), kind: ChunkKind::Blank, masked: None, continues: false };
    let first = has_mark.then_some((start, mark, blank));
    let start = start + TextSize::of(mark);
    let rest = mir_syntax::split(text).into_iter();
    first.into_iter().chain(rest.map(move |piece| (start + piece.range.start(), &text[piece.range], piece)))
}

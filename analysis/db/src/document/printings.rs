//! A dump's printings of each function, and the passes that made them.

use std::sync::Arc;

use itertools::Itertools;
use mir_syntax::{Banner, ChunkKind, line_at};
use rustc_hash::FxHashMap;

use super::{Chunk, Document, Part, pipeline};
use crate::behaviour::ChunkId;

/// The pass whose output a printing is.
pub struct Pass {
    /// Such as `machine-cse`, or `before machine-cse` where the dump does not tell what ran last.
    pub name: String,
    /// Such as `Machine Common Subexpression Elimination`.
    pub title: String,
    pub credit: Credit,
}

/// Whose work the difference from the previous printing is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Credit {
    /// The previous printing is this pass's input.
    Sure,
    /// The dump prints every pass that LLVM can print.
    Presumed,
    /// Other passes may have run in between.
    Shared,
}

/// The latest printing with each heading and length. Most passes change nothing, and a printing that repeats another
/// shares its chunk, with all that is cached there.
#[derive(Default)]
pub(super) struct Printings<'a>(FxHashMap<(&'a str, usize), Arc<Chunk>>);

impl<'a> Printings<'a> {
    /// `text` is the source of `chunk`.
    pub(super) fn share(&mut self, chunk: Chunk, text: &'a str) -> Arc<Chunk> {
        if chunk.kind != ChunkKind::Dumped || chunk.is_masked() || chunk.continues {
            return Arc::new(chunk);
        }
        let key = (line_at(text, 0.into()).text, text.len());
        let same = self.0.get(&key).filter(|latest| latest.has_same_text(&chunk)).cloned();
        same.unwrap_or_else(|| self.0.entry(key).insert_entry(Arc::new(chunk)).get().clone())
    }
}

impl Document {
    /// Whether `function` is printed in a dump, and its end is missing.
    pub fn is_cut_off(&self, function: usize) -> bool {
        let chunk = self.function_chunk(function).1;
        chunk.kind == ChunkKind::Dumped && !chunk.caches.is_whole.get_or_init(|| mir_syntax::is_whole_dump(&chunk.text))
    }

    /// The first printing of each function.
    pub fn first_printings(&self) -> impl Iterator<Item = usize> {
        (0..self.function_count()).filter(|&function| self.is_printing(function) && self.previous(function).is_none())
    }

    /// The whole printings of the same function, in order.
    pub fn printings(&self, function: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.printings_among(function, |all| all)
    }

    /// The printing before. One that is cut off is compared with nothing.
    pub fn previous(&self, function: usize) -> Option<usize> {
        if self.is_cut_off(function) { None } else { self.printings_before(function).next_back() }
    }

    pub(super) fn printings_before(&self, function: usize) -> impl DoubleEndedIterator<Item = usize> {
        self.printings_among(function, move |all| &all[..all.partition_point(|&it| it < function)])
    }

    pub fn next(&self, function: usize) -> Option<usize> {
        self.printings_after(function).next()
    }

    pub(super) fn printings_after(&self, function: usize) -> impl Iterator<Item = usize> {
        self.printings_among(function, move |all| &all[all.partition_point(|&it| it <= function)..])
    }

    /// Whether two printings are the same, slot indexes apart.
    pub(crate) fn are_same(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|it| self.function_chunk(it).1);
        let has_indexes =
            |chunk: &Chunk| *chunk.caches.has_indexes.get_or_init(|| mir_syntax::has_indexes(&chunk.text));
        let compare = || mir_syntax::is_same_without_indexes(&a.text, &b.text);
        a.has_same_text(b) || has_indexes(a) != has_indexes(b) && b.caches.is_repeat.get(ChunkId::of(a), compare)
    }

    /// Whether `function` is a printing that only repeats the one before.
    pub fn is_repeat(&self, function: usize) -> bool {
        self.previous(function).is_some_and(|previous| self.are_same(previous, function))
    }

    /// Whether `function` is printed otherwise than before, if only with slot indexes.
    pub fn has_new_text(&self, function: usize) -> bool {
        let chunk = |printing| self.function_chunk(printing).1;
        self.previous(function).is_some_and(|previous| !chunk(previous).has_same_text(chunk(function)))
    }

    /// The printing that `function` repeats, or else itself.
    pub(crate) fn first_of_repeats(&self, function: usize) -> usize {
        let mut first = function;
        while let Some(previous) = self.previous(first).filter(|&it| self.are_same(it, first)) {
            first = previous;
        }
        first
    }

    /// Under `-print-before-all`, it is the banner of the previous printing that names the pass.
    pub fn pass(&self, function: usize) -> Pass {
        let earlier = self.previous(function).and_then(|it| self.banner(it)).filter(|earlier| earlier.is_before);
        let by_dump = if self.prints_every_pass(self.part_of(function)) { Credit::Presumed } else { Credit::Shared };
        let pass = |banner: Banner, credit| Pass { name: banner.short_name().to_owned(), title: banner.pass, credit };
        match (self.banner(function), earlier) {
            (Some(own), Some(earlier)) if !own.is_before && own.pass == earlier.pass => pass(own, Credit::Sure),
            (Some(own), _) if !own.is_before => pass(own, by_dump),
            (_, Some(earlier)) => pass(earlier, by_dump),
            (Some(own), None) => Pass { name: format!("before {}", own.short_name()), ..pass(own, Credit::Shared) },
            (None, None) => Pass { name: "unnamed pass".into(), title: String::new(), credit: Credit::Shared },
        }
    }

    /// The name of [`Self::pass`] in a spelling that all versions of LLVM and both pass managers share, if it has one.
    pub(crate) fn pass_key(&self, function: usize) -> String {
        let Pass { name, title, .. } = self.pass(function);
        let argument = (name != title).then(|| name.clone());
        let banner = Banner { range: Default::default(), is_before: false, pass: title, argument };
        pipeline::undashed_name(&banner, &self.options.targets).unwrap_or(name)
    }

    /// Which run of its pass made `function`, from 0. Returns `None` if the function has only one.
    pub fn run(&self, function: usize) -> Option<usize> {
        let all = self.same_named(function);
        let number_all = || {
            let pass = |&it: &usize| self.is_printing(it).then(|| (self.occurrence(it), self.pass(it).name));
            let passes = all.iter().map(pass).collect_vec();
            let mut counts = FxHashMap::<_, std::ops::RangeFrom<usize>>::default();
            let numbers = passes.iter().map(|pass| counts.entry(pass).or_insert(0..).next()).collect_vec();
            let numbered = passes.iter().zip(numbers);
            numbered.map(|(pass, number)| number.filter(|_| pass.is_some() && counts[pass].start > 1)).collect()
        };
        self.layout().runs[all[0]].get_or_init(number_all)[all.partition_point(|&other| other < function)]
    }

    pub(crate) fn prints_every_pass(&self, part: &Part) -> bool {
        *part.prints_every_pass.get_or_init(|| {
            let banners = self.chunks_of(part).filter(|(_, chunk)| chunk.kind == ChunkKind::Banner);
            // Those of machine passes are comments.
            let banners = banners.filter(|(_, it)| it.text.starts_with(['#', ';']));
            let banners = banners.unique_by(|(_, it)| line_at(&it.text, 0.into()).text);
            let banners = banners.filter_map(|(_, it)| mir_syntax::banner_at_start(&it.text));
            part.functions.clone().next().is_some_and(|function| {
                pipeline::is_whole(banners, &self.options.targets, self.setup(function).subtarget.target())
            })
        })
    }

    pub(crate) fn is_printing(&self, function: usize) -> bool {
        self.is_dump() && !self.is_cut_off(function) && !self.is_excerpt(function)
    }

    fn printings_among(
        &self,
        function: usize,
        choose: impl FnOnce(&[usize]) -> &[usize],
    ) -> impl DoubleEndedIterator<Item = usize> {
        let all = if self.is_dump() && !self.is_excerpt(function) { self.same_named(function) } else { &[] };
        // Outside a dump, this would sort the functions by name after every edit.
        let own = if all.is_empty() { 0 } else { self.occurrence(function) };
        choose(all).iter().copied().filter(move |&other| self.is_printing(other) && self.occurrence(other) == own)
    }
}

//! Asks every feature for the hints on some lines, and joins those of each line. Two threads can share that work.

use std::ops::Range;

use mir_model::cancel::isolate;
use mir_model::lazy::Lazy;
use mir_syntax::{TextRange, line_at};

use super::feature::Provider;
use super::queries::{each_feature, lines_in};
use super::registry::FEATURES;
use super::{Document, Hint, Hints, View, hint_line};

pub struct HintQuery<'a> {
    document: &'a Document,
    range: TextRange,
    families: Hints,
    functions: Range<usize>,
    providers: Vec<Provider<TextRange, Hint>>,
    /// By function, and then by provider.
    answers: Vec<Lazy<Vec<Hint>>>,
}

/// One hint for each line that touches `range` and has something to say in one of `families`.
pub fn hints(document: &Document, range: TextRange, families: Hints) -> Vec<Hint> {
    HintQuery::new(document, range, families).hints()
}

impl<'a> HintQuery<'a> {
    pub fn new(document: &'a Document, range: TextRange, families: Hints) -> Self {
        let functions = document.functions_in(range);
        let providers: Vec<_> = FEATURES.iter().flat_map(|feature| shown(feature.hints, families)).copied().collect();
        let answers = std::iter::repeat_with(Lazy::default).take(functions.len() * providers.len()).collect();
        Self { document, range, families, functions, providers, answers }
    }

    pub fn hints(&self) -> Vec<Hint> {
        let mut all = each_feature(|feature, out| {
            out.extend(shown(feature.file_hints, self.families).flat_map(|ask| ask(self.document, self.range)))
        });
        for (view, lines) in self.views() {
            let answers = (0..self.providers.len()).flat_map(|provider| self.answer(&view, lines, provider));
            let mut hints: Vec<_> = answers.filter(|hint| lines.contains_inclusive(hint.offset)).cloned().collect();
            hints.iter_mut().for_each(|hint| hint.offset = line_at(view.text(), hint.offset).content_range().end());
            hints.sort_by_key(|hint| hint.offset);
            for parts in hints.chunk_by(|a, b| a.offset == b.offset) {
                let joined = hint_line::join(parts.to_vec(), line_at(view.text(), parts[0].offset).text.len());
                all.extend(joined.map(|hint| Hint { offset: view.start + hint.offset, ..hint }));
            }
        }
        all.sort_by_key(|hint| hint.offset);
        all
    }

    /// For a second thread. It starts with the features that [`Self::hints`] comes to last, until the two meet.
    pub fn work_backwards(&self) {
        for (view, lines) in self.views() {
            (0..self.providers.len()).rev().for_each(|provider| _ = self.answer(&view, lines, provider));
        }
    }

    fn views(&self) -> impl Iterator<Item = (View<'a>, TextRange)> {
        let views = self.functions.clone().map(|function| self.document.view(function));
        views.filter_map(|view| lines_in(&view, self.range).map(|lines| (view, lines)))
    }

    /// A provider that panics loses its own answers alone. The panic hook logs it.
    fn answer(&self, view: &View<'_>, lines: TextRange, provider: usize) -> &[Hint] {
        self.answers[(view.index - self.functions.start) * self.providers.len() + provider].get(|| {
            let mut hints = Vec::new();
            _ = isolate(|| self.providers[provider](view, lines, &mut hints));
            hints
        })
    }
}

fn shown<T>(providers: &[(Hints, T)], families: Hints) -> impl Iterator<Item = &T> {
    providers.iter().filter(move |(family, _)| families.contains(*family)).map(|(_, provider)| provider)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::document;

    #[test]
    fn the_second_thread_changes_no_hint() {
        let source = "
            bb.0:
              liveins: $edi
              %0:gr32 = COPY $edi
            bb.1:
              %1:gr32 = PHI %0, %bb.0, %4, %bb.1
              %2:gr32 = IMUL32rr %0, %0, implicit-def dead $eflags
              %3:gr32 = IMUL32rr %0, %0, implicit-def dead $eflags
              %4:gr32 = SUB32rr %1, %3, implicit-def $eflags
              JCC_1 %bb.1, 5, implicit $eflags
            bb.2:
              $eax = COPY %2
              RET 0, $eax
        ";
        let (alone, shared) = (document(source), document(source));
        let expected = hints(&alone, alone.range(), Hints::all());
        assert!(expected.len() > 3, "{expected:?}");
        let query = HintQuery::new(&shared, shared.range(), Hints::all());
        query.work_backwards();
        assert!(query.answers.iter().all(|answer| answer.if_computed().is_some()));
        assert_eq!(query.hints(), expected);
    }
}

//! What the fuzzers and their seeded versions do to a document. Every answer is checked to lie in the text.

use std::sync::{Arc, LazyLock};

use mir_db::{Baseline, CseMode, Document, Options, TextEdit, apply_edits};
use mir_ide::Hints;
use mir_syntax::{TextRange, TextSize};

static OPTIONS: LazyLock<Arc<Options>> = LazyLock::new(Arc::default);

pub fn open(text: &str) -> Document {
    Document::new(text, OPTIONS.clone())
}

/// Asks everything that concerns the whole document, and returns what an editor would show.
pub fn whole(document: &Document) -> String {
    let text = document.text();
    let inside = |range: TextRange| assert!(text.get(range.start().into()..range.end().into()).is_some(), "{range:?}");
    let diagnostics = mir_ide::diagnostics(document, usize::MAX);
    for found in &diagnostics {
        inside(found.range);
        found.related.iter().for_each(|related| inside(related.range));
    }
    let (hints, lenses) = (mir_ide::hints(document, document.range(), Hints::all()), mir_ide::lenses(document));
    hints.iter().for_each(|hint| inside(TextRange::empty(hint.offset)));
    lenses.iter().for_each(|lens| inside(lens.range));
    let (outline, folds, highlights) =
        (mir_ide::outline(document), document.folds(), mir_ide::highlights(document, document.range()));
    let mut symbols: Vec<_> = outline.iter().collect();
    while let Some(symbol) = symbols.pop() {
        inside(symbol.range);
        assert!(symbol.range.contains_range(symbol.selection) && !symbol.name.trim().is_empty(), "{symbol:?}");
        symbols.extend(&symbol.children);
    }
    folds.iter().for_each(|fold| inside(fold.range));
    assert!(highlights.iter().all(|highlight| !text[highlight.range].contains(['\n', '\r'])));
    assert!(highlights.windows(2).all(|pair| pair[0].range.end() <= pair[1].range.start()));
    let reports: Vec<_> = (0..document.function_count()).map(|it| mir_ide::report(document, it, u32::from)).collect();
    format!("{diagnostics:?}\n{hints:?}\n{lenses:?}\n{outline:?}\n{folds:?}\n{reports:?}")
}

/// Asks everything that concerns one place.
pub fn at(document: &Document, text: &str, offset: usize) {
    let offset = TextSize::new(text.floor_char_boundary(offset) as u32);
    let applies = |edits: &[TextEdit]| drop(apply_edits(text, edits));
    let mut ranges = document.definitions(offset);
    ranges.extend(document.occurrences(offset).iter().map(|found| found.range));
    ranges.extend(document.prepare_rename(offset));
    ranges.push(mir_ide::completions(document, offset).range);
    if let Some(hover) = mir_ide::hover(document, offset) {
        hover.markdown(|target| Some(text[TextRange::empty(target)].to_owned()));
        ranges.push(hover.range);
    }
    assert!(ranges.iter().all(|range| text.get(range.start().into()..range.end().into()).is_some()), "{ranges:?}");
    mir_ide::signature(document, offset);
    mir_ide::actions(document, TextRange::empty(offset)).iter().for_each(|action| applies(&action.fix.edits));
    ["x", "77"].iter().filter_map(|name| document.rename(offset, name).ok()).for_each(|edits| applies(&edits));
}

/// Opens `text`, and asks about all of it and about a few places.
pub fn analyses(text: &str) {
    let mut document = open(text);
    whole(&document);
    (0..=text.len()).step_by(text.len() / 5 + 1).for_each(|offset| at(&document, text, offset));
    apply_edits(text, &mir_ide::fix_all_edits(&document));
    document.set_baseline(Baseline::Checks);
    mir_ide::hints(&document, document.range(), Hints::all());
    (0..document.function_count().min(1)).for_each(|function| drop(mir_ide::history(&document, function, u32::from)));
}

/// Each switches one setting between its default and another value.
pub const SETTINGS: &[fn(&mut Options)] = &[
    |it| it.triple = it.triple.take().xor(Some("i686--".into())),
    |it| it.cpu = it.cpu.take().xor(Some("znver3".into())),
    |it| it.features = it.features.take().xor(Some("+avx512f".into())),
    |it| it.llvm_version = it.llvm_version.xor(Some(19)),
    |it| it.is_intel_syntax ^= true,
    |it| it.shows_idle ^= true,
    |it| it.shows_reuse ^= true,
    |it| it.validates_only_savings ^= true,
    |it| it.cse_mode = if it.cse_mode == CseMode::Dominator { CseMode::Constants } else { CseMode::Dominator },
    |it| it.crossing_penalties = [("x86".into(), 10.0)].into_iter().skip(it.crossing_penalties.len()).collect(),
    |it| it.region_cost_threshold = 100.0 - it.region_cost_threshold,
    |it| it.reuse_threshold = it.reuse_threshold.xor(Some(2)),
    |it| it.scalar_alias_block_limit = it.scalar_alias_block_limit.xor(Some(1)),
    |it| it.severities = [("domain-crossing".into(), "off".into())].into_iter().skip(it.severities.len()).collect(),
];

/// Positions wrap round.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// The start, the length and the new text.
    Edit(usize, usize, &'a str),
    /// A position in [`SETTINGS`].
    Setting(usize),
}

/// After each step, the document must answer as a fresh one does.
pub fn edits<'a>(text: &str, steps: impl Iterator<Item = Step<'a>>) {
    let since = |opened: Document| match opened.is_dump() {
        true => Baseline::PreviousPass,
        false => Baseline::Text { name: "since opened", document: Arc::new(opened) },
    };
    let mut current = text.to_owned();
    let mut options = Options::clone(&OPTIONS);
    let mut document = open(text);
    document.set_baseline(since(document.clone()));
    for step in steps {
        match step {
            Step::Edit(start, length, new) => {
                let start = current.floor_char_boundary(start % (current.len() + 1));
                let end = current.floor_char_boundary(start + length);
                current.replace_range(start..end, new);
                document.edit(TextRange::new((start as u32).into(), (end as u32).into()), new);
                at(&document, &current, start);
            }
            Step::Setting(position) => {
                SETTINGS[position % SETTINGS.len()](&mut options);
                document.set_options(Arc::new(options.clone()));
            }
        }
        let mut fresh = Document::new(&*current, Arc::new(options.clone()));
        fresh.set_baseline(since(fresh.sibling(text)));
        assert_eq!(document.text(), current);
        assert_eq!(whole(&document), whole(&fresh), "{current}");
    }
}

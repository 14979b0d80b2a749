//! What the fuzzers and their seeded versions do to a document. Every answer is checked to lie in the text.

use std::sync::{Arc, LazyLock};

use mir_analysis::{Baseline, Document, Hints, Options, TextEdit, TextRange, TextSize, apply_edits};

static OPTIONS: LazyLock<Arc<Options>> = LazyLock::new(Arc::default);

pub fn open(text: &str) -> Document {
    Document::new(text, OPTIONS.clone())
}

/// Asks everything that concerns the whole document, and returns what an editor would show.
pub fn whole(document: &Document) -> String {
    let text = document.text();
    let inside = |range: TextRange| assert!(text.get(range.start().into()..range.end().into()).is_some(), "{range:?}");
    let diagnostics = document.diagnostics(usize::MAX);
    for found in &diagnostics {
        assert_ne!(found.code, "internal-error", "{}", found.message);
        inside(found.range);
        found.related.iter().for_each(|related| inside(related.range));
    }
    let (hints, lenses) = (document.hints(document.range(), Hints::all()), document.lenses());
    hints.iter().for_each(|hint| inside(TextRange::empty(hint.offset)));
    lenses.iter().for_each(|lens| inside(lens.range));
    let (outline, folds, highlights) = (document.outline(), document.folds(), document.highlights(document.range()));
    let mut symbols: Vec<_> = outline.iter().collect();
    while let Some(symbol) = symbols.pop() {
        inside(symbol.range);
        assert!(symbol.range.contains_range(symbol.selection) && !symbol.name.trim().is_empty(), "{symbol:?}");
        symbols.extend(&symbol.children);
    }
    folds.iter().for_each(|fold| inside(fold.range));
    assert!(highlights.iter().all(|highlight| !text[highlight.range].contains(['\n', '\r'])));
    assert!(highlights.windows(2).all(|pair| pair[0].range.end() <= pair[1].range.start()));
    for function in 0..document.function_count() {
        document.report(function, u32::from);
    }
    format!("{diagnostics:?}\n{hints:?}\n{lenses:?}\n{outline:?}\n{folds:?}")
}

/// Asks everything that concerns one place.
pub fn at(document: &Document, text: &str, offset: usize) {
    let offset = TextSize::new(text.floor_char_boundary(offset) as u32);
    let applies = |edits: &[TextEdit]| drop(apply_edits(text, edits));
    let mut ranges = document.definitions(offset);
    ranges.extend(document.occurrences(offset).iter().map(|found| found.range));
    ranges.extend(document.prepare_rename(offset));
    ranges.push(document.completions(offset).range);
    if let Some(hover) = document.hover(offset) {
        hover.markdown(|target| Some(text[TextRange::empty(target)].to_owned()));
        ranges.push(hover.range);
    }
    assert!(ranges.iter().all(|range| text.get(range.start().into()..range.end().into()).is_some()), "{ranges:?}");
    document.signature(offset);
    document.actions(TextRange::empty(offset)).iter().for_each(|action| applies(&action.fix.edits));
    ["x", "77"].iter().filter_map(|name| document.rename(offset, name).ok()).for_each(|edits| applies(&edits));
}

/// Opens `text`, and asks about all of it and about a few places.
pub fn analyses(text: &str) {
    let mut document = open(text);
    whole(&document);
    (0..=text.len()).step_by(text.len() / 5 + 1).for_each(|offset| at(&document, text, offset));
    apply_edits(text, &document.fix_all_edits());
    document.set_baseline(Baseline::Checks);
    document.hints(document.range(), Hints::all());
    (0..document.function_count().min(1)).for_each(|function| drop(document.history(function, u32::from)));
}

/// After each edit, given as start, length and new text, the document must answer as a fresh one does.
pub fn edits<'a>(text: &str, edits: impl Iterator<Item = (usize, usize, &'a str)>) {
    let (mut document, mut current) = (open(text), text.to_owned());
    document.set_baseline(Baseline::Text { name: "since opened", document: Arc::new(document.clone()) });
    for (start, length, new) in edits {
        let start = current.floor_char_boundary(start % (current.len() + 1));
        let end = current.floor_char_boundary(start + length);
        current.replace_range(start..end, new);
        document.edit(TextRange::new((start as u32).into(), (end as u32).into()), new);
        let mut fresh = open(&current);
        fresh.set_baseline(Baseline::Text { name: "since opened", document: Arc::new(open(text)) });
        assert_eq!(document.text(), current);
        assert_eq!(whole(&document), whole(&fresh), "{current}");
        at(&document, &current, start);
    }
}

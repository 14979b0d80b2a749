//! Edits of a text that know nothing of functions.

use std::cmp::Reverse;

use itertools::Itertools;
use mir_syntax::{TextRange, TextSize, line_at, range_of};

#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub range: TextRange,
    pub text: String,
}

impl TextEdit {
    pub fn replace(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(offset: TextSize, text: impl Into<String>) -> Self {
        Self::replace(TextRange::empty(offset), text)
    }

    pub(crate) fn delete(range: TextRange) -> Self {
        Self::replace(range, "")
    }
}

/// `text` after `edits`, which do not overlap. Insertions at one offset keep their order.
pub fn apply_edits(text: &str, edits: &[TextEdit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits.iter().sorted_by_key(|edit| (edit.range.start(), edit.range.end())) {
        result.push_str(&text[done..edit.range.start().into()]);
        result.push_str(&edit.text);
        done = edit.range.end().into();
    }
    result + &text[done..]
}

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &str {
    let line = line_at(text, TextSize::new(0));
    if line.next > line.text.len() { &text[line.text.len()..line.next] } else { "\n" }
}

/// Deletes a word and the blanks after it.
pub(crate) fn delete_word(text: &str, word: TextRange) -> TextEdit {
    let rest = text[word.end().into()..].trim_start_matches([' ', '\t']);
    TextEdit::delete(word.cover_offset(range_of(text, rest).start()))
}

/// Deletes an item of a list, with the comma and the blanks before it.
pub(crate) fn delete_item(text: &str, item: TextRange) -> TextEdit {
    let before = text[..item.start().into()].trim_end_matches([' ', '\t']);
    TextEdit::delete(item.cover_offset(TextSize::of(before.strip_suffix(',').unwrap_or(before))))
}

/// Drops the edits that lie inside others, and the repeats, and puts the rest in text order.
pub(crate) fn outermost(mut edits: Vec<TextEdit>) -> Vec<TextEdit> {
    // An insertion stays in front of a range that starts where it is.
    edits.sort_by_key(|edit| (edit.range.start(), !edit.range.is_empty(), Reverse(edit.range.end())));
    edits.dedup_by(|inner, outer| inner == outer || inner.range.start() < outer.range.end());
    edits
}

/// The part `range` of `text`, after those of `edits` that lie in it. They are in text order.
pub(crate) fn edited_part(text: &str, range: TextRange, edits: &[TextEdit]) -> String {
    let rest = &edits[edits.partition_point(|edit| edit.range.start() < range.start())..];
    let inside = rest.iter().take_while(|edit| range.contains_range(edit.range));
    let inside = inside.map(|edit| TextEdit { range: edit.range - range.start(), ..edit.clone() }).collect_vec();
    apply_edits(&text[range], &inside)
}

//! The Markdown of hovers, and the way figures are written.
//!
//! Whatever comes from the user's file goes through [`code`] or [`View::link`](super::view::View::link), so that it
//! stays text.

use std::fmt::{Display, Write};

use text_size::{TextRange, TextSize};

/// These bracket a link until its address is known. [`code`] keeps them out of the user's text.
const LINK_START: char = '\u{1}';
const LINK_END: char = '\u{2}';

#[derive(Clone, Debug, PartialEq)]
pub struct Hover {
    pub range: TextRange,
    pub(super) sections: Vec<String>,
}

impl Hover {
    /// `address` gives the URI of an offset in the document; without one, a link is just its label.
    pub fn markdown(&self, address: impl Fn(TextSize) -> Option<String>) -> String {
        let text = self.sections.iter().map(|section| section.trim_end()).collect::<Vec<_>>().join("\n\n---\n\n");
        let mut pieces = text.split(LINK_START);
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (link, rest) = piece.split_once(LINK_END).unwrap_or((piece, ""));
            let (offset, label) = link.split_once(' ').unwrap_or(("", link));
            _ = match offset.parse().ok().and_then(|offset| address(TextSize::new(offset))) {
                Some(uri) => write!(result, "[{label}](<{uri}>){rest}"),
                None => write!(result, "{label}{rest}"),
            };
        }
        result
    }
}

/// A code span that shows `text` as it is. In a table's cell, `|` still needs escaping.
pub(crate) fn code(text: impl Display) -> String {
    let text = text.to_string().replace(|c: char| c.is_control(), " ");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `label`, as code, linked to an offset in the document.
pub(crate) fn link(label: impl Display, offset: TextSize) -> String {
    format!("{LINK_START}{} {}{LINK_END}", u32::from(offset), code(label))
}

/// About three significant digits, without trailing zeros: `0.25`, `3.5`, `400`, `1.8e16`.
pub(crate) fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 1e7 || (size < 0.0005 && size > 1e-9) {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    let text = format!("{value:.*}", [100.0, 10.0, 0.01, 0.001].iter().filter(|&&bound| size < bound).count());
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

/// A difference, always with its sign: `+1`, `−0.5`, `±0`.
pub(crate) fn signed(value: f64) -> String {
    let size = number(value.abs());
    let sign = if size == "0" {
        '±'
    } else if value < 0.0 {
        '−'
    } else {
        '+'
    };
    format!("{sign}{size}")
}

/// Rounding never makes a possible edge look impossible, nor a likely one certain.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round_ties_even() {
        0.0 if share > 0.0 => "<1%".into(),
        100.0 if share < 1.0 => ">99%".into(),
        whole => format!("{whole}%"),
    }
}

/// `1 cycle`, `0.5 cycles`.
pub(crate) fn plural(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if matches!(count.trim_start_matches(['+', '−']), "1") { "" } else { "s" })
}

/// The first few of `items`, and how many more there are: `a, b, c and 12 more`.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_leave_its_code_span() {
        assert_eq!(code("a` [x](command:run) `"), "`` a` [x](command:run) ` ``");
        let hover = Hover { range: TextRange::default(), sections: vec![link("\u{2}\u{1}7 b\n# c", 3.into())] };
        assert_eq!(hover.markdown(|at| Some(format!("file:///f#{at:?}"))), "[`  7 b # c`](<file:///f#3>)");
    }

    #[test]
    fn figures_are_short() {
        let written = [0.0, -0.0, 0.25, 1.0 / 3.0, 12.345, 400.0, 4096.4, 1.8e16, 0.0001].map(number);
        assert_eq!(written, ["0", "0", "0.25", "0.33", "12.3", "400", "4096", "1.8e16", "1e-4"]);
        assert_eq!([-0.5, 1.0, 0.0].map(signed), ["−0.5", "+1", "±0"]);
    }
}

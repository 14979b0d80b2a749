//! Tables of costs for a terminal.

use std::fmt::{Display, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use mir_ide::json::{TimeDelta, TimeReport};
use mir_ide::wording::number;

use super::output::printable;

/// A longer cell does not widen its column. At the start of a row, as a C++ name may be, it gets a line of its own.
const MAX_WIDTH: usize = 48;

#[derive(Default)]
pub(super) struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub(super) fn plain(text: impl Display) -> Self {
        Self { text: printable(&text.to_string()).into(), style: Style::new() }
    }

    pub(super) fn heading(text: &str) -> Self {
        Self { style: Style::new().dimmed(), ..Self::plain(text) }
    }

    pub(super) fn delta(delta: Option<TimeDelta>) -> Self {
        delta.map_or_else(Self::default, |delta| Self::plain(delta).coloured_by(delta.sure()))
    }

    pub(super) fn time(time: Option<TimeReport>) -> Self {
        time.map_or_else(|| Self::plain("unknown"), Self::plain)
    }

    /// Red for a rise in cost, green for a fall.
    pub(super) fn coloured_by(self, delta: f64) -> Self {
        let colour = if delta > 0.0 { AnsiColor::Red } else { AnsiColor::Green };
        if number(delta) == "0" { self } else { Self { style: colour.on_default(), ..self } }
    }
}

/// The columns in `figures` are flush right.
pub(super) fn render<const N: usize>(rows: &[[Cell; N]], figures: Range<usize>) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].text.chars().count()).max().unwrap_or(0);
    let widths: [usize; N] = std::array::from_fn(|column| width(column).min(MAX_WIDTH));
    let mut table = String::new();
    for row in rows {
        for (column, Cell { text, style }) in row.iter().enumerate() {
            let gap = widths[column].saturating_sub(text.chars().count());
            let (left, right) = if figures.contains(&column) { (gap, 0) } else { (0, gap) };
            let style = if text.is_empty() { Style::new() } else { *style };
            if column == 0 && text.chars().count() > MAX_WIDTH {
                _ = write!(table, "  {style}{text}{style:#}\n  {:MAX_WIDTH$}", "");
                continue;
            }
            _ = write!(table, "  {:left$}{style}{text}{style:#}{:right$}", "", "");
        }
        table.truncate(table.trim_end_matches(' ').len());
        table.push('\n');
    }
    table
}

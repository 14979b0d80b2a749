//! `mir-lsp analyze --timeline`: when each instruction of a loop runs.

use std::fmt::Write;

use anstyle::Style;
use itertools::Itertools;
use mir_ide::json::{Timeline, TimelineRow};

use super::input::Source;
use super::output::printable;
use super::progress;

/// A longer timeline has several cycles in each column.
const MOST_COLUMNS: u32 = 80;
const RULER_STEP: usize = 10;
const WIDEST_NAME: usize = 44;
const LEGEND: &str = "= waits, e runs, E is its last cycle, * is on the slowest chain\n";

pub(super) fn render(source: &Source, selected: &[usize]) -> String {
    let all = progress::each(&source.document, selected, |document, function| {
        mir_ide::timelines(document, function, |it| source.line_of(it))
    });
    let bold = Style::new().bold();
    let head = format!("{bold}{}{bold:#}\n", source.name());
    match all.iter().flatten().map(one).join("\n") {
        text if text.is_empty() => {
            head + "There is no timeline: it needs instructions, and a CPU that LLVM has a model of.\n"
        }
        text => head + &text + LEGEND,
    }
}

fn one(Timeline { function, region, cpu, caption, rows, left_out }: &Timeline) -> String {
    let end = rows.iter().map(|row| row.finish.max(row.start + 1)).max().unwrap_or(1);
    let scale = end.div_ceil(MOST_COLUMNS);
    let columns = end.div_ceil(scale) as usize;
    let width = rows.iter().map(|row| row.text.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    let mut text = format!("{}, {region}, on {cpu}: {caption}\n", printable(function));
    let ruler = (0..columns).step_by(RULER_STEP).map(|it| format!("{:<RULER_STEP$}", it as u32 * scale)).join("");
    _ = writeln!(text, "{:>5}  {:width$}  {}", "line", "", ruler.trim_end());
    for row in rows {
        let star = if row.is_on_chain { '*' } else { ' ' };
        let cause = row.waits_for.as_ref().map(|it| format!("  for {it}")).unwrap_or_default();
        let name = printable(&row.text);
        _ = writeln!(text, "{:>5} {star}{name:width$.width$}  {}{cause}", row.line, bar(row, scale, columns));
    }
    if *left_out > 0 {
        _ = writeln!(text, "and {left_out} more instructions");
    }
    text
}

fn bar(row: &TimelineRow, scale: u32, columns: usize) -> String {
    let last = row.finish.saturating_sub(1).max(row.start) / scale;
    let cell = |column| match column {
        _ if column == last => 'E',
        _ if column > last || column < row.dispatch / scale => '.',
        _ if column < row.start / scale => '=',
        _ => 'e',
    };
    (0..columns as u32).map(cell).collect()
}

//! What `mir-lsp analyze` prints for a dump: each function's time, pass by pass.

use std::fmt::Write;

use anstyle::Style;
use itertools::Itertools;
use mir_analysis::Document;
use mir_analysis::json::{PassPoint, TimeDelta};
use mir_analysis::wording::plural;
use rayon::prelude::*;

use super::input::Source;
use super::output::printable;
use super::table::{self, Cell};

/// How many loops a row names.
const SHOWN_LOOPS: usize = 3;

pub(super) fn render(source: &Source) -> String {
    let document = &source.document;
    let bold = Style::new().bold();

    let name = |function| document.function_name(function).map(|(name, _)| name);
    let firsts: Vec<_> = (0..document.function_count())
        .filter(|&function| !document.is_excerpt(function))
        .unique_by(|&function| (name(function), document.target_info(function).arch))
        .collect();
    let mut text = format!("{bold}{}{bold:#}\n", source.name());
    text.par_extend(firsts.into_par_iter().with_max_len(1).map(|function| history(source, function)));
    if document.function_count() == 0 {
        text += "This dump holds no machine code.\n";
    }
    for function in (0..document.function_count()).filter(|&function| document.is_cut_off(function)) {
        let name = printable(name(function).unwrap_or_default());
        let line = source.line_of(document.function_range(function).start());
        _ = writeln!(text, "\nThe printing of {name} at line {line} is cut off, and is left out.");
    }
    match (0..document.function_count()).filter(|&function| document.is_excerpt(function)).count() {
        0 => {}
        count => _ = writeln!(text, "\n--listing also shows {} outside these printings.", plural(count, "excerpt")),
    }
    text
}

fn history(source: &Source, function: usize) -> String {
    let document = &source.document;
    let bold = Style::new().bold();
    let points = document.history(function, |offset| source.line_of(offset));
    if points.is_empty() {
        return String::new();
    }
    let heading = ["pass", "line", "time", "delta", "size", "spills", "reloads", "peak", "loops"];
    let mut rows = vec![heading.map(Cell::heading)];
    let earlier = std::iter::once(None).chain(points.iter().map(Some));
    rows.extend(points.iter().zip(earlier).filter_map(|(point, earlier)| row(point, earlier)));
    let name = printable(document.function_name(function).map_or("", |(name, _)| name));
    let mut text = format!("\n{bold}{name}{bold:#}: {}\n{}", model(document, function), table::render(&rows, 1..7));
    match points.len() + 1 - rows.len() {
        0 => {}
        1 => text += "  1 other printing changes none of these figures\n",
        more => _ = writeln!(text, "  {more} other printings change none of these figures"),
    }
    text
}

fn model(document: &Document, function: usize) -> String {
    let target = document.target_info(function);
    match target.cost_cpu {
        Some(cpu) if !target.costs_are_estimates => format!("cycles per call on {cpu}"),
        Some(cpu) => format!("cycles per call, estimated on {cpu} (choose with --cpu)"),
        None => "cycles per call, estimated without a scheduling model".to_owned(),
    }
}

/// `None` if the pass changed nothing that the row would show.
fn row(point: &PassPoint, earlier: Option<&PassPoint>) -> Option<[Cell; 9]> {
    let sizes = |point: &PassPoint| {
        let counts = (point.instructions, point.unknown_costs, point.spills, point.reloads);
        (counts, point.peak_pressure, point.pressure_set, point.occupancy)
    };
    let is_change = |delta: &TimeDelta| delta.to_string() != "±0";
    let loops = point.loops.iter().filter_map(|found| Some((&found.name, found.time_delta.filter(is_change)?)));
    let loops: Vec<_> = loops.collect();
    let delta = point.time_delta.filter(is_change);
    if earlier.is_some_and(|earlier| sizes(earlier) == sizes(point)) && delta.is_none() && loops.is_empty() {
        return None;
    }
    let peak = point.peak_pressure.zip(point.pressure_set).map(|(peak, set)| format!("{peak} {set}"));
    let occupancy = point.occupancy.map(|waves| match earlier.and_then(|earlier| earlier.occupancy) {
        Some(before) if before != waves => format!("occupancy {before} → {waves}"),
        _ => format!("occupancy {waves}"),
    });
    let named = loops.iter().take(SHOWN_LOOPS).map(|(name, delta)| format!("{name} {delta}"));
    let more = (loops.len() > SHOWN_LOOPS).then(|| format!("{} more", loops.len() - SHOWN_LOOPS));
    let count = |count: u32| if count > 0 { Cell::plain(count) } else { Cell::default() };
    Some([
        Cell::plain(&point.pass),
        Cell::plain(point.line),
        Cell::time(point.time),
        Cell::delta(delta),
        Cell::plain(point.instructions),
        count(point.spills),
        count(point.reloads),
        Cell::plain(peak.into_iter().chain(occupancy).join(", ")),
        Cell::plain(named.chain(more).join(", ")).coloured_by(loops.first().map_or(0.0, |found| found.1.sure())),
    ])
}

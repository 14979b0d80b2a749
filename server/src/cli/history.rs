//! What `mir-lsp analyze` prints for a dump: each function's cost, pass by pass.

use std::fmt::Write;

use anstyle::Style;
use itertools::Itertools;
use mir_analysis::Document;
use mir_analysis::json::PassPoint;
use mir_analysis::wording::{number, plural, signed};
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
    let heading = ["pass", "line", "cost", "delta", "weighted", "delta", "size", "peak", "loops"];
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
        Some(cpu) if !target.costs_are_estimates => format!("cycles of reciprocal throughput on {cpu}"),
        Some(cpu) => format!("cycles of reciprocal throughput, estimated on {cpu} (choose with --cpu)"),
        None => "cycles of reciprocal throughput, estimated without a scheduling model".to_owned(),
    }
}

/// `None` if the pass changed nothing that the row would show.
fn row(point: &PassPoint, earlier: Option<&PassPoint>) -> Option<[Cell; 9]> {
    let sizes = |point: &PassPoint| {
        (point.instructions, point.unknown_costs, point.peak_pressure, point.pressure_set, point.occupancy)
    };
    let is_same = |earlier: &PassPoint| {
        let deltas = [point.cost - earlier.cost, point.weighted_cost - earlier.weighted_cost];
        deltas.map(number) == ["0", "0"] && sizes(earlier) == sizes(point)
    };
    if earlier.is_some_and(is_same) && point.loops.is_empty() {
        return None;
    }
    let delta =
        |of: fn(&PassPoint) -> f64| earlier.map_or_else(Cell::default, |earlier| Cell::delta(of(point) - of(earlier)));
    let peak = point.peak_pressure.zip(point.pressure_set).map(|(peak, set)| format!("{peak} {set}"));
    let occupancy = point.occupancy.map(|waves| match earlier.and_then(|earlier| earlier.occupancy) {
        Some(before) if before != waves => format!("occupancy {before} → {waves}"),
        _ => format!("occupancy {waves}"),
    });
    let loops = point.loops.iter().take(SHOWN_LOOPS).map(|found| format!("{} {}", found.name, signed(found.delta)));
    let more = (point.loops.len() > SHOWN_LOOPS).then(|| format!("{} more", point.loops.len() - SHOWN_LOOPS));
    let costliest = point.loops.first().map_or(0.0, |found| found.delta);
    Some([
        Cell::plain(&point.pass),
        Cell::plain(point.line),
        Cell::plain(table::cost(point.cost, point.unknown_costs)),
        delta(|point| point.cost),
        Cell::plain(number(point.weighted_cost)),
        delta(|point| point.weighted_cost),
        Cell::plain(point.instructions),
        Cell::plain(peak.into_iter().chain(occupancy).join(", ")),
        Cell::plain(loops.chain(more).join(", ")).coloured_by(costliest),
    ])
}

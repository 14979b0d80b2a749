//! What `mir-lsp analyze` prints for a dump: each function's time, pass by pass.

use std::fmt::Write;

use anstyle::Style;
use itertools::Itertools;
use mir_db::Document;
use mir_db::history::{readable_name, run_name};
use mir_ide::json::{Behaviour, IrPoint, PassPoint, TimeDelta};
use mir_ide::wording::{number, plural, signed};
use mir_ide::{Side, Wanted};
use mir_syntax::TextSize;
use rayon::prelude::*;

use super::input::Source;
use super::output::printable;
use super::table::{self, Cell};

/// How many loops a row names.
const SHOWN_LOOPS: usize = 3;

pub(super) fn render(source: &Source, selected: &[usize], is_unfolded: bool) -> String {
    let document = &source.document;
    let bold = Style::new().bold();
    let name = |function| document.function_label(function);
    let firsts: Vec<_> = document.first_printings().filter(|first| selected.binary_search(first).is_ok()).collect();
    let mut text = format!("{bold}{}{bold:#}\n", source.name());
    let line_of = |offset| source.line_of(offset);
    let prepare = |document: &Document, printing| {
        mir_ide::prepare_history(document, printing);
        mir_ide::prepare_diagnostics(document, printing, Wanted::Doubts);
    };
    let (ir, ()) = rayon::join(
        || {
            firsts
                .par_iter()
                .map(|&function| mir_ide::ir_history(Side { document, function, line_of: &line_of }))
                .collect::<Vec<_>>()
        },
        || source.prepare(selected, prepare),
    );
    text.par_extend(
        firsts.par_iter().zip(ir).map(|(&function, ir)| history(document, function, &ir, is_unfolded, line_of)),
    );
    if document.function_count() == 0 {
        text += "This dump holds no machine code.\n";
    }
    for function in selected.iter().copied().filter(|&function| document.is_cut_off(function)) {
        let name = name(function);
        let name = printable(&name);
        let line = source.line_of(document.function_range(function).start());
        _ = writeln!(text, "\nThe printing of {name} at line {line} is cut off, and is left out.");
    }
    match selected.iter().filter(|&&function| document.is_excerpt(function)).count() {
        0 => {}
        count => _ = writeln!(text, "\n--listing also shows {} outside these printings.", plural(count, "excerpt")),
    }
    text
}

pub(crate) fn history(
    document: &Document,
    function: usize,
    ir: &[IrPoint],
    is_unfolded: bool,
    line_of: impl Fn(TextSize) -> u32,
) -> String {
    let bold = Style::new().bold();
    let mut points = Vec::new();
    for mut point in mir_ide::history(document, function, line_of) {
        if let Some(fold) = point.fold.take()
            && !is_unfolded
        {
            points.truncate(points.len() + 1 - fold.printings);
            point = fold.net;
        }
        points.push(point);
    }
    let heading = ["pass", "line", "time", "change", "size", "spills", "reloads", "peak", "what it did"];
    let mut rows = vec![heading.map(Cell::heading)];
    rows.extend(ir.iter().map(ir_row));
    let earlier = std::iter::once(None).chain(points.iter().map(Some));
    let shown = points.iter().zip(earlier).filter(|(point, _)| !point.idle);
    rows.extend(shown.map(|(point, earlier)| row(point, earlier)));
    let name = readable_name(&document.function_label(function));
    let mut text =
        format!("\n{bold}{}{bold:#}: {}\n{}", printable(&name), model(document, function), table::render(&rows, 1..7));
    if points.iter().any(|point| point.shared && !point.idle) {
        text += "  * with any passes before it that the dump does not print\n";
    }
    match points.iter().filter(|point| point.idle).count() {
        0 => {}
        1 => text += "  1 other printing changes nothing\n",
        more => _ = writeln!(text, "  {more} other printings change nothing"),
    }
    text
}

fn model(document: &Document, function: usize) -> String {
    let target = mir_ide::target_info(document, function);
    match target.cost_cpu {
        Some(cpu) if !target.costs_are_estimates => format!("cycles per call on {cpu}"),
        Some(cpu) => format!("cycles per call, estimated on {cpu} (choose with --cpu)"),
        None => "cycles per call, estimated without a scheduling model".to_owned(),
    }
}

fn ir_row(point: &IrPoint) -> [Cell; 9] {
    let mut row: [Cell; 9] = Default::default();
    row[0] = Cell::plain(&point.pass);
    row[1] = Cell::plain(point.line);
    row[4] = Cell::plain(point.size);
    row[8] = Cell::plain(&point.caption);
    row
}

fn row(point: &PassPoint, earlier: Option<&PassPoint>) -> [Cell; 9] {
    let is_change = |delta: &TimeDelta| !delta.is_zero();
    let loops = point.loops.iter().filter_map(|found| Some((&found.name, found.time_delta.filter(is_change)?)));
    let loops: Vec<_> = loops.collect();
    let delta = point.time_delta.filter(is_change);
    let counts = point.counts.filter(|counts| !counts.is_idle);
    let peak = point.peak_pressure.zip(point.pressure_set).map(|(peak, set)| format!("{peak} {set}"));
    let occupancy = point.occupancy.map(|waves| match earlier.and_then(|earlier| earlier.occupancy) {
        Some(before) if before != waves => format!("occupancy {before} → {waves}"),
        _ if point.occupancy_at_most => format!("occupancy at most {waves}"),
        _ => format!("occupancy {waves}"),
    });
    let named = loops.iter().take(SHOWN_LOOPS).map(|(name, delta)| format!("{name} {delta}"));
    let more = (loops.len() > SHOWN_LOOPS).then(|| format!("{} more", loops.len() - SHOWN_LOOPS));
    let loops = (!loops.is_empty()).then(|| format!("loop {}", named.chain(more).join(", ")));
    let by_probabilities = delta.map(|it| it.by_probabilities).filter(|it| number(*it) != "0");
    let by_probabilities = by_probabilities.map(|cycles| format!("{} by branch probabilities", signed(cycles)));
    let difference = (point.behaviour == Some(Behaviour::Differs)).then(|| point.caption.clone());
    let count = |count: u32| if count > 0 { Cell::plain(count) } else { Cell::default() };
    [
        Cell::plain(format_args!("{}{}", run_name(&point.pass, point.run), if point.shared { " *" } else { "" })),
        Cell::plain(point.line),
        Cell::time(point.time),
        Cell::delta(delta),
        Cell::plain(point.instructions),
        count(point.spills),
        count(point.reloads),
        Cell::plain(peak.into_iter().chain(occupancy).join(", ")),
        Cell::plain(
            difference
                .into_iter()
                .chain(counts.map(|it| it.to_string()))
                .chain(loops)
                .chain(by_probabilities)
                .chain(point.lost.clone())
                .chain(point.fallback.clone())
                .join(" · "),
        ),
    ]
}

//! What `mir-lsp diff` prints for a reader. Rows come in the order of their effect on the time of a call.

use std::fmt::Write;

use itertools::{Either, Itertools};
use mir_db::history::readable_name;
use mir_ide::json::{
    Behaviour, DeltaBound, DiffReport, DivergingPass, Figures, FirstDivergence, FunctionDiff, InFile, RegionDiff,
    TimeDelta, Unmatched,
};
use mir_ide::wording::{number, plural, signed};

use crate::cli::code_diff;
use crate::cli::output::printable;
use crate::cli::table::{self, Cell};

/// How many functions with another behaviour the summary names.
const NAMED_FUNCTIONS: usize = 5;
/// How many lost variables and lines are listed for one function.
const LISTED_LOSSES: usize = 10;
/// Of the functions, and of each one's regions, this many get a row. So do more, up to a limit, whose effect is this
/// share of the first's.
const FEWEST_ROWS: usize = 3;
const MOST_ROWS: usize = 20;
const LEAST_SHARE: f64 = 0.05;

pub(super) fn qualified(path: Option<&String>, name: &str) -> String {
    let name = readable_name(name);
    path.map_or_else(|| name.clone(), |path| format!("{path}: {name}"))
}

pub(super) fn title(kind: &str, name: &str) -> String {
    format!("{} {name}", if kind == "marked" { "region" } else { kind })
}

/// `noun` is what the functions of `report` are counted as.
pub(super) fn render(report: &DiffReport, noun: &str, with_minor: bool) -> String {
    if !report.ir.is_empty() {
        return report.ir.iter().map(|diff| code_diff::render(diff, with_minor)).join("\n");
    }
    let changed = report.functions.iter().filter(|found| has_changed(&found.function));
    let changed = changed.sorted_by(|a, b| by_effect(&a.function.figures, &b.function.figures)).collect_vec();
    let mut text = partings(&report.functions);
    for InFile { path, function } in &changed {
        let Some(code) = &function.code else { continue };
        text.extend(path.as_ref().map(|path| format!("{}: ", printable(path))));
        text += &(code_diff::render(code, with_minor) + "\n");
    }
    if changed.iter().any(|found| found.function.code.is_none()) {
        text += &costs(&changed, with_minor);
    }
    text + &losses(&report.functions) + &summary(report, &changed, noun)
}

fn losses(functions: &[InFile<FunctionDiff>]) -> String {
    let mut text = String::new();
    for InFile { path, function } in functions {
        let name = qualified(path.as_ref(), &function.label);
        for loss in function.lost.iter().take(LISTED_LOSSES) {
            _ = writeln!(text, "  {}", printable(&format!("{name}, line {}: {loss}", loss.line)));
        }
        if let Some(more @ 1..) = function.lost.len().checked_sub(LISTED_LOSSES) {
            _ = writeln!(text, "  {}: {more} more are lost, which --json lists", printable(&name));
        }
    }
    text
}

fn by_effect(a: &Figures, b: &Figures) -> std::cmp::Ordering {
    effect(b).total_cmp(&effect(a))
}

fn effect(figures: &Figures) -> f64 {
    figures.time_delta.map_or(figures.weighted_delta, |delta| delta.weighted).abs()
}

fn partings(functions: &[InFile<FunctionDiff>]) -> String {
    let place = |found: &DivergingPass| {
        let before = if found.first {
            " or before"
        } else if found.shared {
            " or an unprinted pass"
        } else {
            ""
        };
        let only = found.only.map(|side| format!(", which only the {side} runs")).unwrap_or_default();
        Cell::plain(format_args!("{}{before}{only}", found.pass))
    };
    let sorted = functions.iter().sorted_by(|a, b| by_effect(&a.function.figures, &b.function.figures));
    let rows = sorted.filter_map(|InFile { path, function }| {
        let Some(FirstDivergence { code: Some(code), cost }) = &function.parting else { return None };
        Some([
            Cell::plain(qualified(path.as_ref(), &function.label)),
            place(code),
            Cell::plain(format_args!("{}, {}", code.old_line, code.new_line)),
            cost.as_ref().map_or_else(|| Cell::plain("(the same)"), place),
            Cell::delta(cost.as_ref().and_then(|cost| cost.time_delta)),
        ])
    });
    let heading = ["", "code first differs after", "lines", "time first differs after", "by"].map(Cell::heading);
    let rows = [heading].into_iter().chain(rows).collect_vec();
    if rows.len() == 1 { String::new() } else { table::render(&rows, 4..5) + "\n" }
}

fn costs(changed: &[&InFile<FunctionDiff>], shows_all: bool) -> String {
    let mut rows = vec![["", "old", "new", "change", "per call", "size", ""].map(Cell::heading)];
    let is_notable = |InFile { function, .. }: &InFile<FunctionDiff>| {
        function.old_occupancy != function.new_occupancy
            || function.behaviour == Behaviour::Differs && function.figures.time_delta.is_none()
    };
    let (functions, other_functions) =
        leading(changed.iter().copied(), |it| &it.function.figures, is_notable, shows_all);
    for InFile { path, function } in functions {
        let occupancies = function.old_occupancy.zip(function.new_occupancy).filter(|(old, new)| old != new);
        let notes = function.cost_cpu.map(str::to_owned).into_iter();
        let notes = notes.chain(occupancies.map(|(old, new)| format!("occupancy {old} → {new}")));
        rows.push(row(&qualified(path.as_ref(), &function.label), &function.figures, notes));
        // A block of a loop that is timed as a whole has no time to show.
        let has_row = |region: &&RegionDiff| region.kind != "block" || region.figures.time_delta.is_some();
        let regions = function.regions.iter().filter(|region| !region.is_duplicate).filter(has_row);
        let regions = regions.sorted_by(|a, b| by_effect(&a.figures, &b.figures));
        let (regions, other_regions) = leading(regions, |it| &it.figures, |it| it.kind == "marked", shows_all);
        for region in regions {
            let status = (region.status != "changed").then(|| region.status.to_owned());
            rows.push(row(&format!("  {}", title(region.kind, &region.name)), &region.figures, status));
        }
        rows.extend(tail_row("  ", &other_regions, "region"));
    }
    rows.extend(tail_row("", &other_functions, "function"));
    table::render(&rows, 1..6)
}

/// Of `sorted`, those that get a row, and the figures of the rest.
fn leading<'a, T>(
    sorted: impl Iterator<Item = &'a T>,
    figures: fn(&T) -> &Figures,
    is_notable: impl Fn(&T) -> bool,
    shows_all: bool,
) -> (Vec<&'a T>, Vec<&'a Figures>) {
    let all = sorted.collect_vec();
    let least = all.first().map_or(0.0, |&first| LEAST_SHARE * effect(figures(first)));
    let has_row =
        |position: usize, it: &T| position < FEWEST_ROWS || position < MOST_ROWS && effect(figures(it)) >= least;
    let shows_all = shows_all || all.len() <= FEWEST_ROWS + 1;
    all.into_iter().enumerate().partition_map(|(position, it)| {
        match shows_all || has_row(position, it) || is_notable(it) {
            true => Either::Left(it),
            false => Either::Right(figures(it)),
        }
    })
}

fn tail_row(indent: &str, rest: &[&Figures], noun: &str) -> Option<[Cell; 7]> {
    let greatest = rest.iter().map(|it| effect(it)).reduce(f64::max)?;
    let mut row: [Cell; 7] = Default::default();
    row[0] = Cell::plain(format_args!("{indent}{}", plural(rest.len(), &format!("more {noun}"))));
    row[6] = Cell::plain(format_args!("up to {} per call each; --json has all", plural(number(greatest), "cycle")));
    Some(row)
}

fn summary(report: &DiffReport, changed: &[&InFile<FunctionDiff>], noun: &str) -> String {
    let mut text = String::new();
    for (verb, functions) in [("added", &report.added), ("removed", &report.removed)] {
        for InFile { path, function: Unmatched { label, totals, .. } } in functions {
            let time = totals.time.map_or_else(|| "unknown time".to_owned(), |time| plural(time, "cycle"));
            let name = qualified(path.as_ref(), label);
            _ = writeln!(text, "  {verb} {}: {time} per call", printable(&name));
        }
    }
    _ = write!(text, "{} of {} {noun} changed", changed.len(), report.functions.len());
    let deltas: Vec<_> = changed.iter().map(|found| found.function.figures.time_delta).collect();
    let count = |keep: fn(f64) -> bool| deltas.iter().flatten().filter(|delta| keep(delta.sure())).count();
    let unknown = deltas.iter().filter(|delta| delta.is_none_or(|delta| delta.bound == DeltaBound::Unknown)).count();
    let counts = [(count(|it| it < 0.0), "faster"), (count(|it| it > 0.0), "slower"), (unknown, "unknown")];
    let verdicts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).join(", ");
    if !verdicts.is_empty() {
        _ = write!(text, ": {verdicts}");
    }
    let other = changed.iter().filter(|found| found.function.behaviour == Behaviour::Differs);
    let names = other
        .map(|found| printable(&qualified(found.path.as_ref(), &found.function.label)).into_owned())
        .unique()
        .collect_vec();
    if !names.is_empty() {
        let more = (names.len() > NAMED_FUNCTIONS).then(|| format!("{} more", names.len() - NAMED_FUNCTIONS));
        _ = write!(
            text,
            "\nThe behaviour differs in {}; `mir-lsp validate` says how",
            names.iter().take(NAMED_FUNCTIONS).chain(&more).join(", ")
        );
    }
    text + "\n"
}

fn has_changed(function: &FunctionDiff) -> bool {
    let has_other_code = function.code.as_ref().is_some_and(|code| !code.counts.is_idle || code.counts.minor > 0);
    has_other_code || function.figures.has_changed || function.regions.iter().any(|region| region.figures.has_changed)
}

/// The times are for a call of a function, an iteration of a loop, and a pass through another region.
fn row(name: &str, figures: &Figures, notes: impl IntoIterator<Item = String>) -> [Cell; 7] {
    let mut notes: Vec<_> = notes.into_iter().collect();
    let counts =
        [("spills", figures.old_spills, figures.new_spills), ("reloads", figures.old_reloads, figures.new_reloads)];
    notes.extend(
        counts.iter().filter(|(_, old, new)| old != new).map(|(noun, old, new)| format!("{noun} {old} → {new}")),
    );
    let by_probabilities = figures.time_delta.map(|it| it.by_probabilities).filter(|it| it.abs() >= 0.005);
    notes.extend(by_probabilities.map(|cycles| format!("{} by branch probabilities", signed(cycles))));
    notes.extend(figures.peaks.iter().map(|peak| format!("{} peak {} → {}", peak.set, peak.old, peak.new)));
    if figures.unknown_erased + figures.unknown_added > 0 {
        notes.push(format!("of unknown cost {} erased and {} added", figures.unknown_erased, figures.unknown_added));
    }
    [
        Cell::plain(name),
        Cell::time(figures.old_time),
        Cell::time(figures.new_time),
        Cell::delta(figures.time_delta),
        Cell::delta(figures.time_delta.map(TimeDelta::per_call)),
        Cell::plain(signed(figures.size_delta as f64)),
        Cell::plain(notes.join(", ")),
    ]
}

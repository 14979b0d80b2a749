//! `mir-lsp diff`: the cost deltas between two files, or between the files of two folders.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use itertools::Itertools;
use mir_analysis::json::{DeltaBound, DiffReport, Figures, FunctionDiff, InFile, RegionDiff, TimeDelta, Unmatched};
use mir_analysis::wording::{number, plural, signed};
use mir_analysis::{Cancel, Document};
use rayon::prelude::*;

use super::comparable::{faults, functions};
use super::input::{self, Source};
use super::output::{self, printable};
use super::table::{self, Cell};
use super::{Environment, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a function, a loop or a marked region gets slower by more than this, or if NEW is broken
    #[arg(long, value_name = "CYCLES", allow_negative_numbers = true, value_parser = parse_limit)]
    fail_above: Option<f64>,
    /// The earlier file or folder; of a dump, the last printing of each function counts
    old: PathBuf,
    /// The later one, whose target and CPU are used for both
    new: PathBuf,
}

fn parse_limit(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|limit: &f64| limit.is_finite() && *limit >= 0.0).ok_or("expected 0 or more cycles")
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let mut report = DiffReport { schema: 1, functions: Vec::new(), added: Vec::new(), removed: Vec::new() };
    let faults = Cancel::default()
        .run(|| compare_paths(args, environment, &mut report))
        .map_err(|_| anyhow!("the comparison failed because of a bug in mir-lsp"))??;
    let is_refused = args.fail_above.is_some() && !faults.is_empty();
    if args.json {
        output::write_stdout(&output::json_line(&report)?)?;
    } else if !is_refused {
        output::write_stdout(&render(&report))?;
    }
    let Some(limit) = args.fail_above else {
        faults.iter().for_each(|fault| output::warn(&format!("{fault}; the costs may be wrong")));
        return Ok(Status::Clean);
    };
    let failures = if is_refused { faults } else { above(&report, limit) };
    failures.iter().for_each(|message| output::complain(&anyhow!("{message}")));
    Ok(if failures.is_empty() { Status::Clean } else { Status::Found })
}

/// Returns the [`faults`] of the new files.
fn compare_paths(
    Args { old, new, .. }: &Args,
    environment: &Environment,
    report: &mut DiffReport,
) -> anyhow::Result<Vec<String>> {
    ensure!(!input::is_stdin(old) || !input::is_stdin(new), "only one of the two can be standard input");
    let is_folder = |path: &Path| !input::is_stdin(path) && path.is_dir();
    let read = |path: &Path| Source::read(path, environment);
    if !is_folder(old) || !is_folder(new) {
        let (old, new) = (read(old)?, read(new)?);
        for source in [&old, &new] {
            ensure!(source.document.function_count() > 0, "{} holds no machine function", source.path.display());
        }
        compare(&old.document, &new.document, None, report);
        return Ok(faults(&old.document, &new));
    }
    let mut below = BTreeSet::new();
    for folder in [old, new] {
        for file in input::files(std::slice::from_ref(folder)) {
            below.insert(file?.strip_prefix(folder)?.to_owned());
        }
    }
    let empty = Document::new("", environment.options.clone());
    let if_there = |path: PathBuf| path.exists().then(|| read(&path)).transpose();
    let mut all_faults = Vec::new();
    for path in &below {
        let (old, new) = (if_there(old.join(path))?, if_there(new.join(path))?);
        let [old_document, new_document] = [&old, &new].map(|source| source.as_ref().map_or(&empty, |it| &it.document));
        compare(old_document, new_document, Some(path), report);
        all_faults.extend(new.iter().flat_map(|new| faults(old_document, new)));
    }
    Ok(all_faults)
}

fn compare(old: &Document, new: &Document, path: Option<&Path>, report: &mut DiffReport) {
    let path = || path.map(|path| path.to_string_lossy().into_owned());
    let (old_list, new_list) = (functions(old), functions(new));
    let [old_names, new_names] = [&old_list, &new_list].map(|list| list.iter().copied().collect::<HashMap<_, _>>());
    report.functions.par_extend(new_list.par_iter().filter_map(|&(name, function)| {
        Some(InFile { path: path(), function: new.diff(function, old, *old_names.get(name)?) })
    }));
    for (document, list, others, out) in
        [(new, &new_list, &old_names, &mut report.added), (old, &old_list, &new_names, &mut report.removed)]
    {
        out.extend(list.iter().filter(|(name, _)| !others.contains_key(name)).map(|&(name, function)| InFile {
            path: path(),
            function: Unmatched { name: name.to_owned(), totals: document.totals(function) },
        }));
    }
}

fn qualified(path: Option<&String>, name: &str) -> String {
    path.map_or_else(|| name.to_owned(), |path| format!("{path}: {name}"))
}

/// A message for each rise of more than `limit`. A new loop has not risen; its function has, if anything did.
fn above(report: &DiffReport, limit: f64) -> Vec<String> {
    let mut messages = Vec::new();
    for InFile { path, function } in &report.functions {
        let name = qualified(path.as_ref(), &function.name);
        let regions = function.regions.iter().filter(|region| region.kind != "block" && region.status == "changed");
        let regions = regions.map(|region| (format!("{name}: {}", title(region.kind, &region.name)), &region.figures));
        let all = std::iter::once((name.clone(), &function.figures)).chain(regions);
        let rises = all.filter_map(|(name, figures)| Some((name, figures.time_delta?.sure())));
        messages.extend(rises.filter(|&(_, rise)| rise > limit).map(|(name, rise)| {
            format!("{name} is slower by {}, above the limit of {limit}", plural(number(rise), "cycle"))
        }));
    }
    messages
}

fn title(kind: &str, name: &str) -> String {
    format!("{} {name}", if kind == "marked" { "region" } else { kind })
}

fn render(report: &DiffReport) -> String {
    let mut rows = vec![["", "old", "new", "delta", "per call", "size", ""].map(Cell::heading)];
    let changed: Vec<_> = report.functions.iter().filter(|found| has_changed(&found.function)).collect();
    for InFile { path, function } in &changed {
        let occupancies = function.old_occupancy.zip(function.new_occupancy).filter(|(old, new)| old != new);
        let notes = function.cost_cpu.map(str::to_owned).into_iter();
        let notes = notes.chain(occupancies.map(|(old, new)| format!("occupancy {old} → {new}")));
        rows.push(row(&qualified(path.as_ref(), &function.name), &function.figures, notes));
        // A block of a loop that is timed as a whole has no time to show.
        let has_row = |region: &&RegionDiff| region.kind != "block" || region.figures.time_delta.is_some();
        for region in function.regions.iter().filter(|region| !region.is_duplicate).filter(has_row) {
            let status = (region.status != "changed").then(|| region.status.to_owned());
            rows.push(row(&format!("  {}", title(region.kind, &region.name)), &region.figures, status));
        }
    }
    let mut text = if changed.is_empty() { String::new() } else { table::render(&rows, 1..6) };
    for (verb, functions) in [("added", &report.added), ("removed", &report.removed)] {
        for InFile { path, function: Unmatched { name, totals } } in functions {
            let time = totals.time.map_or_else(|| "unknown time".to_owned(), |time| plural(time, "cycle"));
            let name = qualified(path.as_ref(), name);
            _ = writeln!(text, "  {verb} {}: {time} per call", printable(&name));
        }
    }
    _ = write!(text, "{} of {} functions in both changed", changed.len(), report.functions.len());
    let deltas: Vec<_> = changed.iter().map(|found| found.function.figures.time_delta).collect();
    let count = |keep: fn(f64) -> bool| deltas.iter().flatten().filter(|delta| keep(delta.sure())).count();
    let unknown = deltas.iter().filter(|delta| delta.is_none_or(|delta| delta.bound == DeltaBound::Unknown)).count();
    let counts = [(count(|it| it < 0.0), "faster"), (count(|it| it > 0.0), "slower"), (unknown, "unknown")];
    let verdicts =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")).join(", ");
    if !verdicts.is_empty() {
        _ = write!(text, ": {verdicts}");
    }
    text + "\n"
}

fn has_changed(function: &FunctionDiff) -> bool {
    function.figures.has_changed || function.regions.iter().any(|region| region.figures.has_changed)
}

/// The times are for a call of a function, an iteration of a loop, and a pass through another region.
fn row(name: &str, figures: &Figures, notes: impl IntoIterator<Item = String>) -> [Cell; 7] {
    let mut notes: Vec<_> = notes.into_iter().collect();
    let counts =
        [("spills", figures.old_spills, figures.new_spills), ("reloads", figures.old_reloads, figures.new_reloads)];
    notes.extend(
        counts.iter().filter(|(_, old, new)| old != new).map(|(noun, old, new)| format!("{noun} {old} → {new}")),
    );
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

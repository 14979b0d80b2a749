//! `mir-lsp diff`: two files, the files of two folders, or a pass's input and output.

mod comparable;
mod text;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use mir_db::{Cancel, Document};
use mir_ide::Side;
use mir_ide::json::{Behaviour, DiffReport, FunctionDiff, InFile, Unmatched};
use mir_ide::wording::{number, plural};
use rayon::prelude::*;

use self::comparable::{faults, functions};
use self::text::{qualified, title};
use super::input::{self, Selection, Source};
use super::{Environment, Status, output};

/// A file and the functions of it that are compared.
type Chosen = (Source, Vec<usize>);

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Exit with 1 if a function, a loop or a marked region gets slower by more than this, if an occupancy falls, if NEW is broken, or if --pass changes the behaviour
    #[arg(long, value_name = "CYCLES", allow_negative_numbers = true, value_parser = parse_limit)]
    fail_above: Option<f64>,
    /// Show each instruction that was moved, rewritten, erased or added
    #[arg(long)]
    instructions: bool,
    #[command(flatten)]
    selection: Selection,
    /// The earlier file or folder; of a dump, the last printing of each function counts. Alone, a dump for --pass
    old: PathBuf,
    /// The later one, whose target and CPU are used for both
    #[arg(required_unless_present = "pass")]
    new: Option<PathBuf>,
}

fn parse_limit(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|limit: &f64| limit.is_finite() && *limit >= 0.0).ok_or("expected 0 or more cycles")
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let mut report =
        DiffReport { schema: 1, functions: Vec::new(), added: Vec::new(), removed: Vec::new(), ir: Vec::new() };
    let faults = Cancel::default()
        .run(|| match &args.new {
            Some(new) => compare_paths(args, new, environment, &mut report),
            None => compare_pass(args, environment, &mut report).map(|()| Vec::new()),
        })
        .map_err(|_| anyhow!("the comparison failed because of a bug in mir-lsp"))??;
    let is_refused = args.fail_above.is_some() && !faults.is_empty();
    if args.json {
        output::write_stdout(&output::json_line(&report)?)?;
    } else if !is_refused {
        let noun = if args.new.is_some() { "functions in both" } else { "printings" };
        output::write_stdout(&text::render(&report, noun, environment.settings.findings.all))?;
    }
    let Some(limit) = args.fail_above else {
        faults.iter().for_each(|fault| output::warn(&format!("{fault}; the costs may be wrong")));
        return Ok(Status::Clean);
    };
    let mut failures = if is_refused { faults } else { above(&report, limit) };
    let miscompiled =
        report.functions.iter().filter(|it| args.new.is_none() && it.function.behaviour == Behaviour::Differs);
    failures.extend(miscompiled.map(|it| {
        format!("the pass changes the behaviour of {}; see `mir-lsp validate`", qualified(None, &it.function.label))
    }));
    failures.iter().for_each(|message| output::complain(&anyhow!("{message}")));
    Ok(if failures.is_empty() { Status::Clean } else { Status::Found })
}

fn compare_pass(args: &Args, environment: &Environment, report: &mut DiffReport) -> anyhow::Result<()> {
    let source = Source::read(&args.old, environment)?;
    let pass = args.selection.pass.as_deref().unwrap_or_default();
    let document = &source.document;
    let named = document.functions_named(args.selection.function.as_deref()).unwrap_or_default();
    let is_of_machine = named.iter().any(|&function| document.pass(function).name == pass);
    for function in named.into_iter().filter(|&it| !is_of_machine && document.previous(it).is_none()) {
        report
            .ir
            .extend(mir_ide::ir_diffs(Side { document, function, line_of: &|offset| source.line_of(offset) }, pass));
    }
    if !report.ir.is_empty() {
        return Ok(());
    }
    let steps = args.selection.apply(&source)?.into_par_iter().filter_map(|printing| {
        let function =
            compare_function([(&source, source.document.previous(printing)?), (&source, printing)], true, true);
        Some(InFile { path: None, function })
    });
    report.functions = steps.collect();
    ensure!(!report.functions.is_empty(), "{}: nothing is printed before `{pass}`; add -print-before", source.name());
    Ok(())
}

/// Returns the [`faults`] of the new files.
fn compare_paths(
    args: &Args,
    new: &Path,
    environment: &Environment,
    report: &mut DiffReport,
) -> anyhow::Result<Vec<String>> {
    let old = &args.old;
    ensure!(!input::is_stdin(old) || !input::is_stdin(new), "only one of the two can be standard input");
    let is_folder = |path: &Path| !input::is_stdin(path) && path.is_dir();
    if !is_folder(old) || !is_folder(new) {
        let read = |path: &Path| {
            let source = Source::read(path, environment)?;
            ensure!(source.document.function_count() > 0, "{} holds no machine function", source.path.display());
            let chosen = args.selection.apply(&source)?;
            Ok((source, chosen))
        };
        return Ok(compare(args, [Some(read(old)?), Some(read(new)?)], None, environment, report));
    }
    let mut below = BTreeSet::new();
    for folder in [old, new] {
        for file in input::files(&[folder.to_owned()]) {
            below.insert(file?.strip_prefix(folder)?.to_owned());
        }
    }
    let if_there = |path: PathBuf| -> anyhow::Result<_> {
        let source = path.exists().then(|| Source::read(&path, environment)).transpose()?;
        Ok(source.and_then(|source| args.selection.apply(&source).ok().map(|chosen| (source, chosen))))
    };
    let mut all_faults = Vec::new();
    for path in &below {
        let both = [if_there(old.join(path))?, if_there(new.join(path))?];
        all_faults.extend(compare(args, both, Some(path), environment, report));
    }
    let is_empty = report.functions.is_empty() && report.added.is_empty() && report.removed.is_empty();
    (args.selection.is_all() || !is_empty).then_some(all_faults).context("no file has that function or pass")
}

/// Returns the [`faults`] of the new file.
fn compare(
    args: &Args,
    files: [Option<Chosen>; 2],
    path: Option<&Path>,
    environment: &Environment,
    report: &mut DiffReport,
) -> Vec<String> {
    let path = || path.map(|path| path.to_string_lossy().into_owned());
    let lists = files
        .each_ref()
        .map(|file| file.as_ref().map_or_else(Vec::new, |(it, chosen)| functions(&it.document, chosen)));
    let names = lists.each_ref().map(|list| list.iter().cloned().collect::<HashMap<_, _>>());
    if let [Some((old, _)), Some((new, _))] = &files {
        report.functions.par_extend(lists[1].par_iter().filter_map(|&(ref name, function)| {
            let versions = [(old, *names[0].get(name)?), (new, function)];
            let mut function = compare_function(versions, args.instructions || args.selection.pass.is_some(), false);
            if args.selection.pass.is_none() {
                function.parting = with_sides(versions, |old, new| new.first_divergence(old));
            }
            Some(InFile { path: path(), function })
        }));
    }
    for (side, out) in [(1, &mut report.added), (0, &mut report.removed)] {
        let Some((source, _)) = &files[side] else { continue };
        let lone = lists[side].iter().filter(|(name, _)| !names[1 - side].contains_key(name));
        out.extend(lone.map(|&(ref name, function)| InFile {
            path: path(),
            function: Unmatched {
                name: source.document.function_name(function).map_or("", |it| it.0).to_owned(),
                label: name.clone(),
                totals: mir_ide::totals(&source.document, function),
            },
        }));
    }
    let empty = Document::new("", environment.options.clone());
    let old = files[0].as_ref().map_or(&empty, |(source, _)| &source.document);
    files[1].as_ref().map_or_else(Vec::new, |(new, _)| faults([(old, &lists[0]), (&new.document, &lists[1])], new))
}

fn compare_function(versions: [(&Source, usize); 2], with_code: bool, is_same_source: bool) -> FunctionDiff {
    let [(old, old_function), (new, function)] = versions;
    let code = with_code.then(|| with_sides(versions, |old, new| new.code_diff(old)));
    let lost = with_sides(versions, |old, new| new.lost(old));
    FunctionDiff { code, lost, ..mir_ide::diff(&new.document, function, &old.document, old_function, is_same_source) }
}

fn with_sides<T>([old, new]: [(&Source, usize); 2], work: impl FnOnce(Side<'_>, Side<'_>) -> T) -> T {
    work(
        Side { document: &old.0.document, function: old.1, line_of: &|offset| old.0.line_of(offset) },
        Side { document: &new.0.document, function: new.1, line_of: &|offset| new.0.line_of(offset) },
    )
}

/// A message for each rise of more than `limit`, and each fall in occupancy. A new loop has not risen; its function has, if anything did.
fn above(report: &DiffReport, limit: f64) -> Vec<String> {
    let mut messages = Vec::new();
    for InFile { path, function } in &report.functions {
        let name = qualified(path.as_ref(), &function.label);
        if let Some((old, new)) = function.old_occupancy.zip(function.new_occupancy)
            && new < old
        {
            messages.push(format!("the occupancy of {name} falls from {old} to {new}"));
        }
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

//! `mir-lsp validate`: the steps of a dump, or the functions of two files.

mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use itertools::Itertools;
use mir_db::{Cancel, Document};
use mir_ide::Side;
use mir_ide::json::{Behaviour, Validation, ValidationReport};

use super::input::{self, Selection, Source};
use super::{Environment, Status, output, progress};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    selection: Selection,
    /// The earlier file; of a dump, the last printing of each function counts. Alone, a dump whose every step is checked
    old: PathBuf,
    /// The later one
    new: Option<PathBuf>,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let old = read(&args.old, environment)?;
    ensure!(
        !input::is_stdin(&args.old) || !args.new.as_deref().is_some_and(input::is_stdin),
        "only one of the two can be standard input"
    );
    let new = args.new.as_ref().map(|new| read(new, environment)).transpose()?;
    let validate = || match &new {
        Some(new) => functions(&old, new, &args.selection),
        None => steps(&old, &args.selection),
    };
    let results =
        Cancel::default().run(validate).map_err(|_| anyhow!("the validation failed because of a bug in mir-lsp"))??;
    let differs = results.iter().any(|result| result.verdict == Behaviour::Differs);
    output::write_stdout(&match args.json {
        true => output::json_line(&ValidationReport { schema: 1, results })?,
        false => text::render(&results, [old.name(), new.as_ref().unwrap_or(&old).name()], new.is_none()),
    })?;
    // The process ends, which frees them sooner.
    std::mem::forget((old, new));
    Ok(if differs { Status::Found } else { Status::Clean })
}

fn read(path: &Path, environment: &Environment) -> anyhow::Result<Source> {
    let source = Source::read(path, environment)?;
    ensure!(source.document.function_count() > 0, "{} holds no machine function", source.name());
    Ok(source)
}

/// Those of the passes that changed the text, and one for each printing that is cut off.
fn steps(source: &Source, selection: &Selection) -> anyhow::Result<Vec<Validation>> {
    let document = &source.document;
    ensure!(document.is_dump(), "{} is no dump; name a second file to compare it with", source.name());
    let chosen = selection.apply(source)?;
    let has_step = |&printing: &usize| document.previous(printing).is_some() || document.is_cut_off(printing);
    ensure!(
        chosen.iter().any(has_step),
        "{}: no function is printed twice; use -print-after-all, or add -print-before",
        source.name()
    );
    let is_step = |&printing: &usize| {
        document.has_new_text(printing)
            || document.is_cut_off(printing)
            || selection.pass.is_some() && has_step(&printing)
    };
    let steps =
        chosen.into_iter().filter(is_step).sorted_by_key(|&printing| document.printings(printing).next()).collect_vec();
    let mut results = progress::each(document, &steps, |document, printing| {
        let side = |function| (document, source, function);
        validation(document.previous(printing).map(side), side(printing))
    });
    results.sort_by_key(|result| result.line);
    Ok(results)
}

fn functions(old: &Source, new: &Source, selection: &Selection) -> anyhow::Result<Vec<Validation>> {
    let [before, now] = [selection.last_versions(old)?, selection.last_versions(new)?];
    let before: HashMap<_, _> = before.into_iter().collect();
    let names: HashMap<_, _> = now.iter().cloned().collect();
    let common =
        now.iter().filter(|(label, _)| before.contains_key(label)).map(|&(_, function)| function).collect_vec();
    ensure!(!common.is_empty(), "{} and {} have no function of the same name", old.name(), new.name());
    let lone = now.iter().filter(|(label, _)| !before.contains_key(label)).map(|(label, _)| (label, new));
    for (label, source) in
        lone.chain(before.keys().filter(|label| !names.contains_key(*label)).sorted().map(|label| (label, old)))
    {
        output::warn(&format!("only {} has `{label}`, so it is not checked", source.name()));
    }
    Ok(progress::each(&new.document, &common, |document, function| {
        let earlier = before[&document.function_label(function)];
        let _held = old.document.passing_view(earlier);
        validation(Some((&old.document, old, earlier)), (document, new, function))
    }))
}

/// A function, with the document to ask about it and the file that has its lines.
type Version<'a> = (&'a Document, &'a Source, usize);

fn validation(old: Option<Version<'_>>, (document, new, function): Version<'_>) -> Validation {
    let old_line = |offset| old.map_or(0, |(_, source, _)| source.line_of(offset));
    mir_ide::validation(
        old.map(|(document, _, function)| Side { document, function, line_of: &old_line }),
        Side { document, function, line_of: &|offset| new.line_of(offset) },
    )
}

//! `mir-lsp trace`: one instruction, from the pass that made it to the end of a dump.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use itertools::Itertools;
use mir_db::history::run_name;
use mir_ide::json::{Event, TraceReport, TraceStep};

use super::batch::{self, Output};
use super::output::json_line;
use super::table::{self, Cell};
use super::{Environment, Status};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The instruction's line, from 1
    #[arg(long, value_name = "N")]
    line: std::num::NonZeroUsize,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The output of llc -print-after-all, or - for standard input
    dump: PathBuf,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    ensure!(!args.dump.is_dir(), "{} is a folder; name one dump", args.dump.display());
    batch::for_each_file(std::slice::from_ref(&args.dump), environment, |source| {
        let name = source.name();
        ensure!(source.document.is_dump(), "{name} is not a dump of llc -print-after-all");
        let line = source.lines().nth(args.line.get() - 1);
        let line = line.with_context(|| format!("{name} has only {} lines", source.lines().count()))?;
        let steps = mir_ide::trace(&source.document, line.end(), &|offset| source.line_of(offset));
        let steps =
            steps.with_context(|| format!("{name}:{}: this is no instruction of a whole printing", args.line))?;
        let text = if args.json { json_line(&TraceReport { schema: 1, steps })? } else { render(&steps) };
        Ok(Output { text, ..Output::default() })
    })
}

fn render(steps: &[TraceStep]) -> String {
    let rows = steps.iter().map(|step| {
        let pass = format!("{}{}", run_name(&step.pass, step.run), if step.shared { " *" } else { "" });
        let text = if step.event == Event::Erased { "" } else { &step.place.text };
        [Cell::plain(pass), Cell::plain(step.place.line), Cell::plain(step.verb()), Cell::plain(text)]
    });
    let heading = ["pass", "line", "", ""].map(Cell::heading);
    let mut text = table::render(&[heading].into_iter().chain(rows).collect_vec(), 1..2);
    if steps.last().is_some_and(|last| last.event != Event::Erased) {
        _ = writeln!(text, "  It stays so to the last printing.");
    }
    if steps.iter().any(|step| step.shared) {
        text += "  * or a pass before it that the dump does not print\n";
    }
    text
}

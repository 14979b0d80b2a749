//! `mir-lsp analyze`: the listing with the editor's hints beside it, or every fact as JSON.

use std::fmt::Write;
use std::io::IsTerminal;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use itertools::Itertools;
use mir_db::{Diagnostic, Document, Severity};
use mir_ide::json::DiagnosticReport;
use mir_ide::{Hints, Wanted};

use super::batch::{self, Output};
use super::input::{Selection, Source};
use super::output::{self, printable};
use super::{Environment, Status, history, progress, timeline};
use crate::settings::Settings;

/// Hints start in this column, unless the line is longer.
const HINT_COLUMN: usize = 72;
/// Longer assembly pushes its line to the right.
const WIDEST_ASSEMBLY: usize = 56;
/// The JSON for this much of a file is made, and then written.
const ROUND_BYTES: usize = 2 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print every fact as JSON, one line per file
    #[arg(long)]
    json: bool,
    /// For a dump, list the code too, and not just each function's history
    #[arg(long, conflicts_with = "json")]
    listing: bool,
    /// List the code with each instruction's assembly in a column of its own
    #[arg(long, conflicts_with = "json")]
    assembly: bool,
    /// Show when each instruction of each innermost loop runs, cycle by cycle; of a dump, for the last printing
    #[arg(long, conflicts_with_all = ["json", "listing", "assembly"])]
    timeline: bool,
    #[command(flatten)]
    selection: Selection,
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let settings = &environment.settings;
    batch::for_each_selected(&args.paths, &args.selection, environment, |source, functions| {
        let text = match has_history(&source.document) {
            _ if args.json => json(source, functions)?,
            true if args.timeline && args.selection.pass.is_none() => {
                let last = functions.iter().copied().filter(|&it| source.document.next(it).is_none());
                timeline::render(source, &last.collect_vec())
            }
            _ if args.timeline => timeline::render(source, functions),
            true if !args.listing && !args.assembly && args.selection.pass.is_none() => {
                history::render(source, functions, settings.findings.all) + &problems(source, functions, settings)
            }
            _ => listing(source, functions, settings, args.assembly),
        };
        Ok(Output { text, ..Output::default() })
    })
}

/// Whether it is a dump, and not just a part of one function.
fn has_history(document: &Document) -> bool {
    let is_whole = |function| !document.is_cut_off(function) && !document.is_excerpt(function);
    document.is_dump() && (document.function_count() == 0 || (0..document.function_count()).any(is_whole))
}

/// The diagnostics come last, since they are known only when all the functions are.
fn json(source: &Source, selected: &[usize]) -> anyhow::Result<String> {
    let document = &source.document;
    let report = |document: &Document, function| {
        let report = mir_ide::report(document, function, |offset| source.line_of(offset));
        mir_ide::prepare_diagnostics(document, function, Wanted::ALL);
        output::json(&report)
    };
    // On a terminal, the line of progress would overwrite a line that is not finished.
    let streams = source.is_alone && !std::io::stdout().is_terminal();
    let mut text = format!(r#"{{"schema":1,"path":{},"functions":["#, output::json(&source.path.to_string_lossy())?);
    progress::FUNCTIONS.expect(selected.len());
    let mut separator = "";
    let round = |&function: &usize| usize::from(document.function_range(function).start()) / ROUND_BYTES;
    for functions in selected.chunk_by(|a, b| round(a) == round(b)) {
        if streams && !separator.is_empty() {
            output::write_exactly(&std::mem::take(&mut text))?;
        }
        for report in progress::each_expected(document, functions, report) {
            text.extend([std::mem::replace(&mut separator, ","), &report?]);
        }
    }
    let diagnostics = mir_ide::diagnostics_of(document, selected, Wanted::ALL, usize::MAX);
    let diagnostics = diagnostics.iter().map(|found| DiagnosticReport {
        line: source.line_of(found.range.start()),
        column: source.column_of(found.range.start()),
        end_line: source.line_of(found.range.end()),
        end_column: source.column_of(found.range.end()),
        severity: found.severity.name(),
        code: found.code,
        message: &found.message,
    });
    text.extend([r#"],"diagnostics":"#, &output::json(&diagnostics.collect_vec())?, "}\n"]);
    Ok(text)
}

/// The lines of the functions' bodies and any other line with something to say, with hints and diagnostics.
fn listing(source: &Source, selected: &[usize], settings: &Settings, has_assembly: bool) -> String {
    let document = &source.document;
    let families = settings.hints.families();
    let (beside, in_column) = match has_assembly {
        true => (families - Hints::ASSEMBLY - Hints::ALL_ASSEMBLY, Hints::ALL_ASSEMBLY),
        false => (families, Hints::empty()),
    };
    let per_function = progress::each(document, selected, |document, function| {
        let hints = |families| mir_ide::hints(document, document.function_range(function), families);
        let lines = (hints(beside), hints(in_column));
        let body = document.body_range(function);
        mir_ide::prepare_diagnostics(document, function, Wanted::Doubts);
        (lines, body)
    });
    let ((hints, assembly), bodies): ((Vec<_>, Vec<_>), Vec<_>) = per_function.into_iter().unzip();
    let width = assembly.iter().flatten().map(|it| it.label.len().min(WIDEST_ASSEMBLY)).max().unwrap_or_default();
    let mut assembly = assembly.into_iter().flatten().peekable();
    let mut hints = hints.into_iter().flatten().peekable();
    let mut bodies = bodies.into_iter().flatten().peekable();
    let diagnostics = serious_diagnostics(source, selected, settings);
    let mut diagnostics = diagnostics.iter().peekable();

    let bold = Style::new().bold();
    let dim = Style::new().dimmed();
    let cyan = AnsiColor::Cyan.on_default();
    let mut text = format!("{bold}{}{bold:#}\n", source.name());
    for (index, line) in source.lines().enumerate() {
        while bodies.next_if(|body| body.end() <= line.end() && usize::from(body.end()) < source.text.len()).is_some() {
        }
        let hint = std::iter::from_fn(|| hints.next_if(|hint| hint.offset <= line.end())).last();
        let errors: Vec<_> =
            std::iter::from_fn(|| diagnostics.next_if(|found| found.range.start() <= line.end())).collect();
        let code = printable(source.text[line].trim_end());
        let is_in_body = bodies.peek().is_some_and(|body| body.contains_inclusive(line.end()));
        let is_code = is_in_body && !code.is_empty() && !is_check_line(&code);
        if !is_code && hint.is_none() && errors.is_empty() {
            continue;
        }
        let own = assembly.next_if(|assembly| assembly.offset <= line.end()).map(|assembly| assembly.label);
        _ = write!(text, "{dim}{:>5}{dim:#}  {:width$}{code}", index + 1, printable(&own.unwrap_or_default()));
        if let Some(hint) = hint {
            let gap = HINT_COLUMN.saturating_sub(code.chars().count()).max(2);
            _ = write!(text, "{:gap$}{cyan}{}{cyan:#}", "", printable(&hint.label));
        }
        text.push('\n');
        errors.into_iter().for_each(|found| write_diagnostic(&mut text, source, found));
    }
    if document.function_count() == 0 {
        text += "This file holds no machine function.\n";
    }
    text
}

/// What the analyses report is in their hints or their table already.
fn serious_diagnostics(source: &Source, selected: &[usize], settings: &Settings) -> Vec<Diagnostic> {
    let mut diagnostics =
        mir_ide::diagnostics_of(&source.document, selected, Wanted::Doubts, settings.diagnostics.limit);
    diagnostics.retain(|found| found.is_doubt() || found.is_version_notice());
    diagnostics
}

/// The diagnostics of a dump's whole printings.
fn problems(source: &Source, selected: &[usize], settings: &Settings) -> String {
    let document = &source.document;
    let mut text = String::new();
    let mut diagnostics = serious_diagnostics(source, selected, settings);
    diagnostics.retain(|found| !document.function_at(found.range.start()).is_some_and(|it| document.is_cut_off(it)));
    for (line, on_line) in &diagnostics.iter().chunk_by(|found| source.line_of(found.range.start())) {
        let on_line = on_line.collect_vec();
        let code = &source.text[source.line_at(on_line[0].range.start())];
        _ = writeln!(text, "\n{line:>5}  {}", printable(code.trim_end()));
        on_line.into_iter().for_each(|found| write_diagnostic(&mut text, source, found));
    }
    text
}

/// `; CHECK-NEXT: …` and the like, which are most of a test.
fn is_check_line(line: &str) -> bool {
    let prefix = line.trim_start().strip_prefix([';', '#']).and_then(|comment| comment.trim_start().split_once(':'));
    prefix.is_some_and(|(prefix, _)| !prefix.contains(|c: char| c.is_lowercase() || c == ' '))
}

fn write_diagnostic(text: &mut String, source: &Source, found: &Diagnostic) {
    let colour = match found.severity {
        Severity::Error => AnsiColor::Red,
        Severity::Warning => AnsiColor::Yellow,
        _ => AnsiColor::Blue,
    };
    let style = colour.on_default();
    let column = source.column_of(found.range.start()).min(200) as usize;
    let severity = found.severity.name();
    let message = printable(&found.message);
    _ = writeln!(text, "{:6}{:column$}{style}^ {severity}[{}]: {message}{style:#}", "", "", found.code);
}

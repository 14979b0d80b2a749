//! `mir-lsp check`: diagnostics with source excerpts.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mir_db::{Diagnostic, LlcResult, Severity};
use mir_ide::Wanted;
use mir_syntax::TextRange;
use rayon::prelude::*;

use super::batch::{self, Output};
use super::input::{Selection, Source};
use super::output::{self, printable};
use super::{Environment, Status};

/// How many of a diagnostic's other places are quoted.
const SHOWN_RELATED: usize = 4;
/// Of a longer line, only this many bytes around the mark are quoted.
const LONGEST_LINE: usize = 4096;
const AROUND_MARK: usize = 100;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The least severe diagnostics to show
    #[arg(long, value_name = "LEVEL", default_value = "hint", value_parser = severities())]
    severity: Severity,
    /// Exit with 1 for warnings too
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    selection: Selection,
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

fn severities() -> impl TypedValueParser<Value = Severity> {
    PossibleValuesParser::new(Severity::ALL.map(Severity::name))
        .map(|name| Severity::named(&name).expect("a possible value"))
}

pub(super) fn run(args: &Args, environment: &Environment) -> anyhow::Result<Status> {
    let failing = if args.deny_warnings { Severity::Warning } else { Severity::Error };
    let wanted = Wanted::DownTo(failing.max(args.severity));
    let renderer = if output::keeps_colour() { Renderer::styled() } else { Renderer::plain() };
    // An `llc` that cannot be started is reported once, after our own diagnostics.
    let failure = OnceLock::new();
    let status = batch::for_each_selected(&args.paths, &args.selection, environment, |source, functions| {
        let (_, llc_result) = rayon::join(
            || source.prepare(functions, |document, function| mir_ide::prepare_diagnostics(document, function, wanted)),
            || environment.llvm.as_ref().map(|llvm| llvm.run_llc(&source.document, &LlcResult::default())),
        );
        let mut document = source.document.clone();
        match llc_result {
            Some(Ok(llc_result)) => document.add_llc_result(Arc::new(llc_result)),
            Some(Err(error)) => _ = failure.set(error),
            None => {}
        }
        let diagnostics = mir_ide::diagnostics_of(&document, functions, wanted, environment.settings.diagnostics.limit);
        let status =
            if diagnostics.iter().any(|found| found.severity <= failing) { Status::Found } else { Status::Clean };
        let text = diagnostics.par_iter().map(|found| render(&renderer, source, found)).collect();
        Ok(Output { status, text, ..Output::default() })
    })?;
    failure.into_inner().map_or(Ok(status), Err)
}

fn render(renderer: &Renderer, source: &Source, found: &Diagnostic) -> String {
    let level = match found.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::NOTE.with_name("hint"),
    };
    let name = source.name();
    let excerpt = |range: TextRange, kind: AnnotationKind, label: Option<String>| {
        let number = source.line_of(range.start()) as usize;
        let line = source.line_at(range.start());
        let marked = Range::<usize>::from(range.intersect(line).unwrap_or(TextRange::empty(line.end())) - line.start());
        let text = &source.text[line];
        let is_cut = text.len() > LONGEST_LINE;
        let around = [marked.start.saturating_sub(AROUND_MARK), marked.start + AROUND_MARK];
        let [from, to] = if is_cut { around.map(|at| text.floor_char_boundary(at)) } else { [0, text.len()] };
        let mark = kind.span(marked.start - from..marked.end.min(to) - from).label(label);
        let snippet = Snippet::source(&text[from..to]).line_start(number).annotation(mark);
        let origin = || Origin::path(&name).line(number).char_column(source.column_of(range.start()) as usize).into();
        if is_cut { vec![origin(), Element::from(snippet)] } else { vec![snippet.path(&name).into()] }
    };
    let related = found.related.iter().take(SHOWN_RELATED);
    let group = Group::with_title(level.primary_title(printable(&found.message)).id(found.code))
        .elements(excerpt(found.range, AnnotationKind::Primary, None))
        .elements(
            related.flat_map(|at| excerpt(at.range, AnnotationKind::Context, Some(printable(&at.message).into()))),
        )
        .elements(found.fixes.iter().map(|fix| Level::HELP.message(printable(&fix.title))));
    renderer.render(&[group]) + "\n\n"
}

//! The commands for writing a test, and the lenses and code actions that offer them.

use std::sync::Arc;

use anyhow::{Context, anyhow};
use mir_db::{Document, LlcResult, Trim};
use mir_syntax::TextRange;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::pass_output::PassOutput;
use super::positions::Text;
use super::session::Server;
use super::snapshot::Snapshot;
use super::uris;
use super::views::nearest_function;
use super::worker::{failed, on_worker};
use crate::cli::code_diff;
use crate::llvm::TestResult;

/// Its arguments are a file's URI, a position, a [`Job`] and, optionally, whether the client shows the result itself.
pub(super) const AUTHOR: &str = "mir-lsp.author";
pub(super) const KIND: CodeActionKind = CodeActionKind::new("source.author.mir-lsp");

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Job {
    Extract,
    ExtractInput,
    Simplify,
    DropIr,
    RunTest,
    RunPass,
    UpdateChecks,
}

enum Outcome {
    /// With the function's name.
    NewFile(String, String),
    /// With the name of the change.
    NewText(&'static str, String),
    Tested(LlcResult, MessageType, String),
    Pass(PassOutput),
}

pub(super) fn lenses(file: &Snapshot) -> Vec<CodeLens> {
    let lens = |(range, title, job): (TextRange, String, Job)| {
        let range = file.text.range(range);
        CodeLens { range, command: Some(command(file, range.start, title, job)), data: None }
    };
    test_jobs(file).into_iter().map(lens).collect()
}

/// Unless they are `asked_for` by kind, those about the whole file are offered only on its `RUN:` and `name:` lines.
pub(super) fn commands(file: &Snapshot, position: Position, asked_for: bool) -> Vec<Command> {
    let document = &file.document;
    let Some(function) = nearest_function(file, position) else { return Vec::new() };
    let is_here = |range: TextRange| asked_for || file.text.line(range.start()) == position.line;
    let is_dumped = document.is_dump() || document.is_excerpt(function);
    let can_show = is_dumped && file.capabilities.shows_documents;
    let on_name = document.function_name(function).is_some_and(|(_, name)| is_here(name));
    let all = [
        (can_show, "Extract this code as a .mir file", Job::Extract),
        (
            can_show && document.previous(function).is_some(),
            "Extract this pass's input as a test of the pass",
            Job::ExtractInput,
        ),
        (!is_dumped && on_name && file.capabilities.applies_edits, "Simplify the file for a test", Job::Simplify),
        (
            !is_dumped && on_name && file.capabilities.applies_edits,
            "Simplify the file and drop its IR, which may change the code",
            Job::DropIr,
        ),
    ];
    let own = all.into_iter().filter(|it| it.0).map(|(_, title, job)| command(file, position, title.into(), job));
    let tests = test_jobs(file).into_iter().filter(|it| is_here(it.0));
    own.chain(tests.map(|(range, title, job)| command(file, file.text.position(range.start()), title, job))).collect()
}

fn test_jobs(file: &Snapshot) -> Vec<(TextRange, String, Job)> {
    let Some(test) = file.llvm.as_ref().and_then(|_| file.document.test_commands()) else { return Vec::new() };
    let passes = if file.capabilities.shows_documents { test.passes } else { Vec::new() };
    let passes = passes.into_iter().map(|pass| (pass.range, format!("Show what {} does", pass.name), Job::RunPass));
    let update = (test.has_checks && file.capabilities.applies_edits)
        .then(|| (test.range, "Update the checks".into(), Job::UpdateChecks));
    [(test.range, "Run the test".into(), Job::RunTest)].into_iter().chain(update).chain(passes).collect()
}

fn command(file: &Snapshot, position: Position, title: String, job: Job) -> Command {
    Command::new(title, AUTHOR.to_owned(), Some(vec![json!(file.uri), json!(position), json!(job)]))
}

impl Server {
    pub(super) async fn author(&self, mut arguments: Vec<Value>) -> Result<Option<Value>> {
        arguments.extend((arguments.len() == 3).then_some(false.into()));
        let (uri, position, job, is_quiet): (Url, Position, Job, bool) = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("{AUTHOR}: {error}")))?;
        let not_open = || Error::invalid_params(format!("{} is not open", uris::original(&uri)));
        let file = Arc::new(self.session().snapshot(&uri).ok_or_else(not_open)?.0);
        let given = file.clone();
        let outcome = on_worker(move |_| work(&given, position, job)).await?;
        let shown = outcome.and_then(|outcome| self.deliver(&file, outcome, is_quiet));
        shown.map_err(|error| failed(format!("{error:#}")))
    }

    fn deliver(&self, file: &Snapshot, outcome: Outcome, is_quiet: bool) -> anyhow::Result<Option<Value>> {
        let client = self.client.clone();
        match outcome {
            Outcome::NewFile(_, text) if is_quiet => return Ok(Some(text.into())),
            Outcome::NewFile(name, text) => self.show(self.write_beside(&file.uri, &name, &text)?, 0),
            Outcome::NewText(_, text) if text == file.document.text() => {
                self.tell(MessageType::INFO, "nothing changes")
            }
            Outcome::NewText(label, text) => {
                let params = ApplyWorkspaceEditParams { label: Some(label.into()), edit: file.edit_into(&text) };
                let is_current = self.session().files.get(&file.uri).is_some_and(|open| open.version == file.version);
                anyhow::ensure!(is_current, "the file was edited meanwhile; run the command again");
                tokio::spawn(async move { client.send_request::<request::ApplyWorkspaceEdit>(params).await });
            }
            Outcome::Tested(llc_result, kind, message) => {
                if let Some(open) = self.session().files.get_mut(&file.uri) {
                    open.llc_results.as_test = Arc::new(llc_result);
                }
                self.refresh(std::slice::from_ref(&file.uri));
                self.tell(kind, &message);
            }
            Outcome::Pass(output) => {
                if !is_quiet {
                    self.show(self.write_scratch(".diff", &rendered(file, &output))?, 0);
                }
                if let Some(open) = self.session().files.get_mut(&file.uri) {
                    open.llc_results.pass = Some(Arc::new(output));
                }
                return Ok(Some(true.into()));
            }
        }
        Ok(None)
    }
}

fn work(file: &Snapshot, position: Position, job: Job) -> anyhow::Result<Outcome> {
    let document = &file.document;
    let function = nearest_function(file, position).context("there is no machine function")?;
    let llvm =
        || file.llvm.as_ref().context("name your LLVM in the setting llvm.path first; that needs a trusted workspace");
    let path = uris::path(&file.uri).ok();
    Ok(match job {
        Job::Extract | Job::ExtractInput => {
            let text = document.extract(function, job == Job::ExtractInput).map_err(|reason| anyhow!(reason))?;
            Outcome::NewFile(document.function_name(function).map_or("", |(name, _)| name).to_owned(), text)
        }
        Job::Simplify | Job::DropIr => {
            let trim = if job == Job::DropIr { Trim::Ir } else { Trim::Unread };
            let text =
                document.simplified(trim).map_err(|it| anyhow!("the file is left alone, as {}", it.why_untrimmed()))?;
            Outcome::NewText("Simplify", text)
        }
        Job::UpdateChecks => Outcome::NewText("Update the checks", llvm()?.update_checks(document)?),
        Job::RunTest => tested(document, &llvm()?.run_test(&document.text(), path.as_deref())?),
        Job::RunPass => {
            let mut passes = document.test_commands().map(|test| test.passes).unwrap_or_default();
            let here = passes.iter().position(|pass| file.text.line(pass.range.start()) == position.line).unwrap_or(0);
            anyhow::ensure!(!passes.is_empty(), "no RUN line has llc run a pass, or stop after one");
            let pass = passes.swap_remove(here);
            let made = llvm()?.run_pass(&document.text(), path.as_deref(), &pass.command)?;
            let made =
                made.map_err(|run| anyhow!("llc failed: {}", document.test_failure(&run.output, &run.name).1))?;
            // The output has the input's target by the same `RUN:` line.
            let text = format!("# RUN: {}\n{made}", pass.command);
            let output_text = Text { rope: text.as_str().into(), encoding: file.text.encoding };
            Outcome::Pass(PassOutput {
                pass: pass.name,
                input: document.clone(),
                output: document.sibling(text),
                output_text,
            })
        }
    })
}

fn tested(document: &Document, run: &TestResult) -> Outcome {
    if run.has_failed() {
        let (llc_result, reason) = document.test_failure(&run.output, &run.name);
        return Outcome::Tested(llc_result, MessageType::WARNING, format!("the test failed: {reason}"));
    }
    let (kind, message) = match &*run.code {
        "PASS" => (MessageType::INFO, "the test passed"),
        "XFAIL" => (MessageType::INFO, "the test failed, as its XFAIL line expects"),
        "XPASS" => (MessageType::WARNING, "the test passed, but its XFAIL line expects it to fail"),
        _ => (MessageType::WARNING, "lit did not run the test, because of its REQUIRES or UNSUPPORTED line"),
    };
    Outcome::Tested(LlcResult::default(), kind, message.to_owned())
}

fn rendered(file: &Snapshot, output: &PassOutput) -> String {
    let line_of = &|offset| file.text.line(offset) + 1;
    let diffs =
        (0..file.document.function_count()).filter_map(|function| output.diff(&file.document, function, line_of));
    diffs.map(|diff| code_diff::render(&diff, file.settings.findings.all) + "\n").collect()
}

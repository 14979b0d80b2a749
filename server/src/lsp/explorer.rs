//! The pass explorer for editors without views of ours: code actions that show a text or go to a line.

use mir_ide::Side;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::session::Server;
use super::snapshot::Snapshot;
use super::views::nearest_function;
use super::worker::failed;
use crate::cli::{code_diff, history};

/// Its arguments are a file's URI, a position and an [`Exploration`].
pub(super) const EXPLORE: &str = "mir-lsp.explore";
/// Editors light no bulb for a source action.
pub(super) const KIND: CodeActionKind = CodeActionKind::new("source.explore.mir-lsp");

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
enum Exploration {
    ShowPass,
    ListPasses,
    PreviousPass,
    NextPass,
    PreviousChange,
    NextChange,
    FirstDifference,
}

enum Outcome {
    /// With the ending of its file's name.
    Text(&'static str, String),
    Line(u32),
}

pub(super) fn commands(file: &Snapshot, position: Position) -> Vec<Command> {
    let document = &file.document;
    let function = nearest_function(file, position).filter(|&it| document.printings(it).nth(1).is_some());
    if !file.capabilities.shows_documents {
        return Vec::new();
    }
    let Some(function) = function else { return Vec::new() };
    let is_instr = document.instr_on_line(file.text.offset(position)).is_some();
    let has_previous =
        document.previous(function).is_some() || document.function_of_ir(file.text.offset(position)).is_some();
    let all = [
        (has_previous, Exploration::ShowPass, "Show what this pass did"),
        (true, Exploration::ListPasses, "List the passes that changed this function"),
        (has_previous, Exploration::PreviousPass, "Go to the previous pass that changed this function"),
        (true, Exploration::NextPass, "Go to the next pass that changed this function"),
        (
            is_instr && has_previous,
            Exploration::PreviousChange,
            "Go to this instruction in the previous pass that changed it",
        ),
        (is_instr, Exploration::NextChange, "Go to this instruction in the next pass that changed it"),
        (true, Exploration::FirstDifference, "Go to the first pass that changes the behaviour"),
    ];
    let action = |(_, exploration, title): (bool, Exploration, &str)| {
        let arguments = vec![json!(file.uri), json!(position), json!(exploration)];
        Command::new(title.to_owned(), EXPLORE.to_owned(), Some(arguments))
    };
    all.into_iter().filter(|action| action.0).map(action).collect()
}

impl Server {
    pub(super) async fn explore(&self, arguments: Vec<Value>) -> Result<()> {
        let (uri, position, exploration): (Url, Position, Exploration) = serde_json::from_value(arguments.into())
            .map_err(|error| Error::invalid_params(format!("{EXPLORE}: {error}")))?;
        let (uri, line) = match self.query(&uri, move |file, _| outcome(file, position, exploration)).await? {
            Some(Outcome::Line(line)) => (uri, line),
            Some(Outcome::Text(ending, text)) => {
                (self.write_scratch(ending, &text).map_err(|it| failed(it.to_string()))?, 0)
            }
            None if exploration == Exploration::FirstDifference => {
                self.tell(MessageType::INFO, "no pass in this dump is known to change the behaviour");
                return Ok(());
            }
            None => {
                self.tell(MessageType::INFO, "there is no such pass in this dump");
                return Ok(());
            }
        };
        self.show(uri, line);
        Ok(())
    }
}

fn outcome(file: &Snapshot, position: Position, exploration: Exploration) -> Option<Outcome> {
    let document = &file.document;
    let function = nearest_function(file, position)?;
    let line_of = &|offset| file.text.line(offset) + 1;
    let shows_all = file.settings.findings.all;
    let view = || mir_ide::pass_view(Side { document, function, line_of }, file.text.offset(position));
    Some(match exploration {
        Exploration::ShowPass => Outcome::Text(".diff", code_diff::render(&view().diff?, shows_all)),
        Exploration::ListPasses => {
            let ir = mir_ide::ir_history(Side { document, function, line_of: &line_of });
            Outcome::Text(".txt", history::history(document, function, &ir, shows_all, line_of))
        }
        Exploration::PreviousPass => Outcome::Line(view().previous? - 1),
        Exploration::NextPass => Outcome::Line(view().next? - 1),
        Exploration::FirstDifference => Outcome::Line(file.text.line(mir_ide::first_difference(document)?)),
        Exploration::PreviousChange | Exploration::NextChange => {
            let mut steps =
                mir_ide::trace(document, file.text.offset(position), &|offset| file.text.line(offset))?.into_iter();
            let step = match exploration {
                Exploration::NextChange => steps.find(|step| step.printing > function),
                _ => steps.rfind(|step| step.printing < function),
            };
            Outcome::Line(step?.place.line)
        }
    })
}

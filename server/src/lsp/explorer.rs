//! The pass explorer for editors without views of ours: code actions that show a text or go to a line.

use mir_db::history::run_name;
use mir_ide::Side;
use mir_ide::json::Event;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::session::Server;
use super::snapshot::Snapshot;
use super::views::nearest_function;
use super::worker::failed;
use crate::cli::{code_diff, history};

/// Its arguments are a file's URI, a position, an [`Exploration`] and, optionally, whether the client goes to the line itself.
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
    /// The line of the pass that erased an instruction.
    Erasure(u32),
}

pub(super) fn commands(file: &Snapshot, position: Position) -> Vec<Command> {
    let document = &file.document;
    let function = nearest_function(file, position).filter(|&it| document.printings(it).nth(1).is_some());
    if !file.capabilities.shows_documents {
        return Vec::new();
    }
    let Some(function) = function else { return Vec::new() };
    let is_instr = document.instr_on_line(file.text.offset(followed(file, position))).is_some();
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
    pub(super) async fn explore(&self, mut arguments: Vec<Value>) -> Result<Option<Value>> {
        arguments.extend((arguments.len() == 3).then_some(false.into()));
        let (uri, position, exploration, is_quiet): (Url, Position, Exploration, bool) =
            serde_json::from_value(arguments.into())
                .map_err(|error| Error::invalid_params(format!("{EXPLORE}: {error}")))?;
        let outcome = self.query(&uri, move |file, _| Some(outcome(file, position, exploration))).await?;
        let line = match outcome.unwrap_or_else(|| Err("the file is not open".into())) {
            Ok(Outcome::Line(line)) => line,
            Ok(Outcome::Erasure(line)) => {
                if let Some(file) = self.session().files.get_mut(&uri) {
                    file.erasure = Some((line, position));
                }
                line
            }
            Ok(Outcome::Text(ending, text)) => {
                self.show(self.write_scratch(ending, &text).map_err(|it| failed(it.to_string()))?, 0);
                return Ok(None);
            }
            Err(reason) if is_quiet => return Ok(Some(reason.into())),
            Err(reason) => {
                self.tell(MessageType::INFO, &reason);
                return Ok(None);
            }
        };
        if !is_quiet {
            self.show(uri, line);
        }
        Ok(is_quiet.then(|| line.into()))
    }
}

/// The error says why there is nowhere to go.
type Explored = std::result::Result<Outcome, String>;

fn outcome(file: &Snapshot, position: Position, exploration: Exploration) -> Explored {
    let document = &file.document;
    let function = nearest_function(file, position).ok_or("there is no machine function")?;
    let line_of = &|offset| file.text.line(offset) + 1;
    let shows_all = file.settings.findings.all;
    let view = || mir_ide::pass_view(Side { document, function, line_of }, file.text.offset(position));
    Ok(match exploration {
        Exploration::ShowPass => {
            let diff = view().diff.ok_or("there is no earlier printing to compare this one with")?;
            Outcome::Text(".diff", code_diff::render(&diff, shows_all))
        }
        Exploration::ListPasses => {
            let ir = mir_ide::ir_history(Side { document, function, line_of: &line_of });
            Outcome::Text(".txt", history::history(document, function, &ir, shows_all, line_of))
        }
        Exploration::PreviousPass => Outcome::Line(view().previous.ok_or("no earlier pass changed this function")? - 1),
        Exploration::NextPass => Outcome::Line(view().next.ok_or("no later pass changed this function")? - 1),
        Exploration::FirstDifference => {
            let first = mir_ide::first_difference(document);
            Outcome::Line(file.text.line(first.ok_or("no pass in this dump is known to change the behaviour")?))
        }
        Exploration::PreviousChange => follow(file, position, function, false)?,
        Exploration::NextChange => follow(file, position, function, true)?,
    })
}

/// Where the instruction that is followed stands: at `position`, or where it was before the pass there erased it.
fn followed(file: &Snapshot, position: Position) -> Position {
    file.erasure.filter(|&(line, _)| line == position.line).map_or(position, |(_, from)| from)
}

fn follow(file: &Snapshot, position: Position, printing: usize, is_later: bool) -> Explored {
    let offset = file.text.offset(followed(file, position));
    let steps = mir_ide::trace(&file.document, offset, &|offset| file.text.line(offset));
    let steps = steps.ok_or("put the cursor on an instruction of a dump first")?;
    let (step, end) = match is_later {
        true => (steps.iter().find(|step| step.printing > printing), steps.last()),
        false => (steps.iter().rfind(|step| step.printing < printing), steps.first()),
    };
    match (step, end.map(|end| (end.event, run_name(&end.pass, end.run)))) {
        (Some(step), _) if step.event == Event::Erased => Ok(Outcome::Erasure(step.place.line)),
        (Some(step), _) => Ok(Outcome::Line(step.place.line)),
        (None, Some((Event::Erased, pass))) => Err(format!("{pass} erased this instruction")),
        _ if is_later => Err("no later pass changed this instruction".into()),
        (None, Some((Event::Made, pass))) => Err(format!("{pass} made this instruction")),
        _ => Err("this instruction is already there in the first printing".into()),
    }
}

//! The actions that number a function's registers, or its blocks, in the order of the text.

use mir_db::rewrite::renumber::{blocks, registers};
use mir_syntax::{TextRange, line_at};

use super::{Action, ActionKind, Feature, Fix, TextEdit, View};

pub(super) const FEATURE: Feature = Feature { actions, ..Feature::EMPTY };

fn actions(view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
    let function = &view.function;
    if function.syntax.is_dump {
        return;
    }
    let line = line_at(view.text(), range.start()).range();
    let on_name = view.name_in(line).is_some();
    let on_definition = function.instrs_in(line).any(|instr| {
        let mut defs = function.regs(instr).filter(|(_, operand)| operand.is_def() && operand.vreg().is_some());
        defs.any(|(index, _)| function.operand_syntax(instr)[index].range.intersect(range).is_some())
    });
    let mut offer = |title: &str, edits: Vec<TextEdit>| {
        if !edits.is_empty() {
            out.push(Action { kind: ActionKind::Refactor, fix: Fix { title: title.into(), edits } });
        }
    };
    if on_name || on_definition {
        offer("Renumber the virtual registers in order", registers(function));
    }
    if on_name || function.headers_in(line).next().is_some() {
        offer("Renumber the blocks in order", blocks(function));
    }
}

//! Rewrites opcodes and immediates to the best assignment of units.

use mir_syntax::{TextRange, whole_lines};

use super::crossings::into;
use super::wording::new_form;
use crate::ide::{Action, ActionKind, Fix, TextEdit, View, plural, signed};
use crate::ids::IdVec;
use crate::passes::domains::Group;

/// One action for each group that has a crossing or a rewrite on the lines of `range`.
pub(super) fn actions(view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
    let groups = &view.crossings().groups;

    let instrs = view.function.instrs_in(whole_lines(view.text(), range));
    let mut is_offered = IdVec::filled(groups.len(), false);
    instrs.clone().flat_map(|instr| into(view, instr)).filter_map(|c| c.group).for_each(|id| is_offered[id] = true);
    let (Some(first), Some(last)) = (instrs.clone().next(), instrs.clone().next_back()) else { return };
    for (id, group) in groups.entries() {
        if is_offered[id] || group.rewrites.iter().any(|rewrite| (first..=last).contains(&rewrite.instr)) {
            out.extend(fix(view, std::slice::from_ref(group)).map(|fix| Action { kind: ActionKind::QuickFix, fix }));
        }
    }
}

pub(super) fn all(view: &View<'_>) -> Option<Fix> {
    fix(view, &view.crossings().groups)
}

fn fix(view: &View<'_>, groups: &[Group]) -> Option<Fix> {
    let function = &view.function;
    let rewrites: Vec<_> = groups.iter().flat_map(|group| &group.rewrites).collect();
    let change = match rewrites[..] {
        [] => return None,
        [only] => format!("{} to {}", function.opcode_name(only.instr), new_form(view, *only, str::to_owned)),
        _ => plural(rewrites.len(), "opcode"),
    };
    let saving: f64 = groups.iter().map(|group| group.saving).sum();
    let mut edits = Vec::new();
    for rewrite in rewrites {
        let opcode = function.target().opcode_name(rewrite.opcode);
        edits.push(TextEdit::replace(function.instr_syntax(rewrite.instr).opcode, opcode));
        if let Some((index, value)) = rewrite.immediate {
            edits.push(TextEdit::replace(function.operand_syntax(rewrite.instr)[index].range, value.to_string()));
        }
    }
    let title = format!("Avoid domain crossings: change {change} ({} per call)", plural(signed(-saving), "cycle"));
    Some(Fix { title, edits })
}

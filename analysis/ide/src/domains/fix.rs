//! Rewrites opcodes and immediates to the best assignment of units.

use mir_db::rewrite::domains::edits;
use mir_model::ids::IdVec;
use mir_passes::domains::{GroupId, Verdict};
use mir_syntax::{TextRange, whole_lines};

use super::crossings::into;
use super::wording::new_form;
use crate::cost::{ByLlvm, net_fix, timed_fix};
use crate::{Action, ActionKind, Fix, TextEdit, View, plural};

/// One action for each group that has a crossing or a rewrite on the lines of `range`.
pub(super) fn actions(view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
    let groups = &view.crossings().groups;

    let instrs = view.function.instrs_in(whole_lines(view.text(), range));
    let mut is_offered = IdVec::filled(groups.len(), false);
    instrs.clone().flat_map(|instr| into(view, instr)).filter_map(|c| c.group).for_each(|id| is_offered[id] = true);
    let (Some(first), Some(last)) = (instrs.clone().next(), instrs.clone().next_back()) else { return };
    for (id, group) in groups.entries() {
        if is_offered[id] || group.rewrites.iter().any(|rewrite| (first..=last).contains(&rewrite.instr)) {
            let fix = fix(view, &[id], timed_fix);
            out.extend(fix.map(|fix| Action { kind: ActionKind::QuickFix, fix }));
        }
    }
}

pub(super) fn all(view: &View<'_>) -> Option<Fix> {
    fix(view, &view.crossings().groups.ids().collect::<Vec<_>>(), net_fix)
}

fn fix<'a>(
    view: &View<'a>,
    chosen: &[GroupId],
    titled: fn(&View<'a>, &str, Vec<TextEdit>, &ByLlvm) -> Fix,
) -> Option<Fix> {
    let crossings = view.crossings();
    let rewrites: Vec<_> = chosen.iter().flat_map(|&group| &crossings.groups[group].rewrites).collect();
    let change = match rewrites[..] {
        [] => return None,
        [only] => format!("{} to {}", view.function.opcode_name(only.instr), new_form(view, *only, str::to_owned)),
        _ => plural(rewrites.len(), "opcode"),
    };
    let mut is_missed = IdVec::filled(crossings.groups.len(), false);
    let missed = crossings.found.iter().filter(|crossing| crossing.verdict == Verdict::Missed);
    missed.filter_map(|crossing| crossing.group).for_each(|group| is_missed[group] = true);
    let found = chosen.iter().filter(|&&group| !is_missed[group]).flat_map(|&group| &crossings.groups[group].rewrites);
    let by_llvm = ByLlvm { pass: "LLVM's pass", edits: edits(&view.function, found) };
    Some(titled(
        view,
        &format!("Avoid domain crossings: change {change}"),
        edits(&view.function, rewrites.into_iter()),
        &by_llvm,
    ))
}

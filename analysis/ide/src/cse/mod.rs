//! Common subexpressions: `redundant-computation`, its hint, its hover and its fixes.

mod hover;
#[cfg(test)]
mod tests;

use mir_db::rewrite::cse as removal;
use mir_model::ids::Id;
use mir_model::ir::Function;
use mir_passes::cse::{CommonSubexpr, GlobalIsel, MachineCse, global_isel, machine_cse};
use mir_syntax::{TextRange, whole_lines};

use super::cost::{ByLlvm, net_fix, timed_fix};
use super::{Action, ActionKind, Code, Cursor, Diagnostic, Feature, Fix, Hint, Hints, Severity, Spot, View, plural};
use crate::json::{CseReport, FunctionReport};

const REDUNDANT_COMPUTATION: Code = Code {
    name: "redundant-computation",
    severity: Severity::Hint,
    summary: "An instruction that always runs earlier has computed the same value, so this one can be removed.",
    example: "bb.0:\n  liveins: $edi\n  %0:gr32 = COPY $edi\n  %1:gr32 = NOT32r %0\n  %2:gr32 = NOT32r %0\n  \
              RET 0, implicit %1, implicit %2\n",
};

/// How many common subexpressions of a selection get a fix of their own.
const OFFERED_FIXES: usize = 4;

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&REDUNDANT_COMPUTATION, diagnostics)],
    hints: &[(Hints::CSE, hints)],
    finding_hover: |view, cursor, out| hover(view, cursor, true, out),
    hover: |view, cursor, out| hover(view, cursor, false, out),
    actions,
    safe_fixes,
    report,
    ..Feature::EMPTY
};

/// LLVM repeats constants and addresses on purpose, except that GlobalISel shares them within a block.
fn is_marked(view: &View<'_>, subexpr: CommonSubexpr) -> bool {
    let function = &view.function;
    let moves_constant =
        || view.bank_copies().at(subexpr.instr).is_some() && function.reads_only_constants(subexpr.instr);
    view.options.shows_idle
        || !(function.is_rematerialisable(subexpr.instr) || moves_constant())
        || global_isel(function, subexpr) == Some(GlobalIsel::Always)
}

fn marked(view: &View<'_>) -> Vec<CommonSubexpr> {
    view.common_subexprs().all.iter().copied().filter(|&it| is_marked(view, it)).collect()
}

fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    out.extend(marked(view).into_iter().map(|subexpr| {
        let message = match subexpr.results(function).next() {
            Some((kept, removed)) => {
                format!("`{}` repeats `{}`", function.vreg_name(removed), function.vreg_name(kept))
            }
            None => format!("this repeats an earlier `{}`", function.opcode_name(subexpr.original)),
        };
        Diagnostic::new(&REDUNDANT_COMPUTATION, function.instr_syntax(subexpr.instr).range, message)
            .faded()
            .with_related(function.instr_syntax(subexpr.original).range, "first computed here")
    }));
}

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    out.extend(subexprs_in(view, range).filter(|&it| is_marked(view, it)).map(|subexpr| {
        let label = format!("same as {}", original_name(&view.function, subexpr));
        Hint::new(view.function.instr_syntax(subexpr.instr).range, label)
    }));
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, is_finding: bool, out: &mut Vec<String>) {
    let subexpr = spot.instr().and_then(|instr| view.common_subexprs().at(instr));
    match spot {
        _ if subexpr.is_some_and(|&it| is_marked(view, it)) != is_finding => {}
        Spot::Function => out.extend(hover::counts(view)),
        Spot::Instr(instr) => out.extend(hover::instruction(view, instr)),
        Spot::Operand(site) if view.function.operand(site).reg().is_some_and(|operand| operand.is_def()) => {
            out.extend(hover::instruction(view, site.instr));
        }
        _ => {}
    }
}

fn actions(view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
    let function = &view.function;

    let mut selected = subexprs_in(view, whole_lines(view.text(), range)).peekable();
    if selected.peek().is_none() || !is_editable(function) {
        return;
    }
    let mut largest = 0;
    for subexpr in selected.take(OFFERED_FIXES) {
        let chain = removal::with_needed_prerequisites(view, &[subexpr]);
        let name = original_name(function, subexpr);
        let title = match chain.len() - 1 {
            0 => format!("Remove the recomputation of {name}"),
            more => format!("Remove the recomputation of {name} and {more} that it builds on"),
        };
        largest = largest.max(chain.len());
        out.push(Action {
            kind: ActionKind::QuickFix,
            fix: timed_fix(view, &title, removal::edits(function, &chain), &by_llvm(view, &chain)),
        });
    }
    let all = &removal::with_needed_prerequisites(view, &marked(view));
    if all.len() > largest {
        let title = format!("Remove all {} common subexpressions in this function", all.len());
        out.push(Action {
            kind: ActionKind::QuickFix,
            fix: timed_fix(view, &title, removal::edits(function, all), &by_llvm(view, all)),
        });
    }
}

fn safe_fixes(view: &View<'_>) -> Option<Fix> {
    let marked = marked(view);
    if marked.is_empty() || !is_editable(&view.function) {
        return None;
    }
    let chosen = removal::without_spills(view, &marked);
    if chosen.is_empty() {
        let title = format!("Left {} whose removal would spill", plural(marked.len(), "common subexpression"));
        return Some(Fix { title, edits: Vec::new() });
    }
    let title = format!("Remove {}", plural(chosen.len(), "common subexpression"));
    Some(net_fix(view, &title, removal::edits(&view.function, &chosen), &by_llvm(view, &chosen)))
}

fn subexprs_in<'a>(view: &'a View<'_>, range: TextRange) -> impl Iterator<Item = CommonSubexpr> + 'a {
    view.function.instrs_in(range).filter_map(|instr| view.common_subexprs().at(instr).copied())
}

/// `%5`, or for a comparison `the CMP32rr in bb.1`.
fn original_name(function: &Function, subexpr: CommonSubexpr) -> String {
    let opcode = function.opcode_name(subexpr.original);
    let block = function.parent(subexpr.original);
    match subexpr.results(function).next() {
        Some((kept, _)) => function.vreg_name(kept).to_string(),
        None if block == function.parent(subexpr.instr) => format!("the {opcode} above"),
        None => format!("the {opcode} in {}", function.block_name(block)),
    }
}

/// A broken line may hold a use that would not be rewritten.
pub(super) fn is_editable(function: &Function) -> bool {
    !function.syntax.is_dump && !function.syntax.instrs.iter().any(|instr| instr.is_broken)
}

fn by_llvm(view: &View<'_>, subexprs: &[CommonSubexpr]) -> ByLlvm {
    let removed: Vec<_> = subexprs.iter().copied().filter(|&it| machine_cse(view, it) == MachineCse::Removes).collect();
    ByLlvm { pass: "MachineCSE", edits: removal::edits(&view.function, &removed) }
}

/// The weighted cycles of reciprocal throughput that `subexprs` take, and `~` if that is an estimate.
fn saving(
    function: &Function,
    subexprs: &[CommonSubexpr],
    weight: impl Fn(CommonSubexpr) -> f64,
) -> Option<(f64, &'static str)> {
    subexprs.iter().try_fold((0.0, ""), |(sum, mark), &subexpr| {
        let cost = function.cost(subexpr.instr);
        let mark = if cost.is_estimate() { "~" } else { mark };
        Some((sum + cost.rthroughput()? * weight(subexpr), mark))
    })
}

fn report(view: &View<'_>, out: &mut FunctionReport) {
    let one = |subexpr: &CommonSubexpr| CseReport {
        instruction: subexpr.instr.index(),
        original: subexpr.original.index(),
        commuted: subexpr.is_commuted,
    };
    out.cse = view.common_subexprs().all.iter().map(one).collect();
}

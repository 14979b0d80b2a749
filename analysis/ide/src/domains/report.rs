//! The `domains` object of a function's JSON.

use itertools::Itertools;
use mir_model::arch::{Model, Rewrite};
use mir_model::ids::Id;
use mir_passes::domains::{Decision, Unit, Verdict};

use crate::View;
use crate::json::{CrossingReport, DomainsReport, FunctionReport, RewriteReport, Weighted};

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    let crossings = view.crossings();
    let totals = crossings.totals;
    let best = crossings.groups.iter().flat_map(|group| &group.rewrites).sorted_by_key(|rewrite| rewrite.instr);
    out.domains = DomainsReport {
        rewrites: predicted_rewrites(view),
        best_rewrites: best.map(|&best| rewrite(view, best, None)).collect(),
        crossings: unit_crossings(view).chain(bank_crossings(view)).collect(),
        weighted: Weighted { written: totals.written, after_llvm: totals.after_llvm, best: totals.best },
        exact: !view.function.mentions_vregs() && view.domain_prediction().is_exact,
        complete: !crossings.gave_up && !view.bank_copies().gave_up,
    };
}

fn predicted_rewrites(view: &View<'_>) -> Vec<RewriteReport> {
    let Some(model) = Model::after_allocation(&view.function) else { return Vec::new() };
    let report = |it: &Decision| Some(rewrite(view, model.rewrite(it.instr, it.domain)?, it.cause.map(Id::index)));
    view.domain_prediction().decisions.iter().filter_map(report).collect()
}

fn rewrite(view: &View<'_>, rewrite: Rewrite, forced_by: Option<usize>) -> RewriteReport {
    RewriteReport {
        instruction: rewrite.instr.index(),
        opcode: view.function.target().opcode_name(rewrite.opcode),
        immediate: rewrite.immediate.map(|(_, value)| value),
        forced_by,
    }
}

fn unit_crossings(view: &View<'_>) -> impl Iterator<Item = CrossingReport> {
    let name = |unit| if unit == Unit::Float { "fp" } else { "int" };
    view.crossings().found.iter().map(move |crossing| CrossingReport {
        from: crossing.from.index(),
        to: crossing.to.index(),
        cycles: view.bypass_delay().cycles,
        avoidable: matches!(crossing.verdict, Verdict::Removed | Verdict::Missed),
        label: match crossing.verdict {
            Verdict::Removed => "removed",
            Verdict::Undecided => "undecided",
            Verdict::Forced => "forced",
            Verdict::Missed => "missed",
        },
        leaves: name(crossing.leaves),
        enters: name(crossing.leaves.other()),
        estimated: view.bypass_delay().is_estimate(),
        frequency: crossing.frequency,
        loop_carried: crossing.is_loop_carried,
    })
}

fn bank_crossings(view: &View<'_>) -> impl Iterator<Item = CrossingReport> {
    let target = view.function.target();
    view.bank_copies().found.iter().map(move |copy| CrossingReport {
        from: copy.producer.unwrap_or(copy.instr).index(),
        to: copy.instr.index(),
        cycles: copy.penalty.cycles,
        avoidable: copy.is_wasted(),
        label: match (copy.undoes, copy.is_invariant) {
            (Some(_), _) => "round-trip",
            (None, true) => "invariant",
            (None, false) => "copy",
        },
        leaves: target.bank_name(copy.from),
        enters: target.bank_name(copy.to),
        estimated: copy.penalty.is_estimate(),
        frequency: view.frequency(view.function.parent(copy.instr)),
        loop_carried: copy.is_loop_carried,
    })
}

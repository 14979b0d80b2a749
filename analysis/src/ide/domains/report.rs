//! The `domains` object of a function's JSON.

use crate::arch::domains::{Model, Rewrite};
use crate::document::View;
use crate::ids::Id;
use crate::json::{CrossingReport, DomainsReport, FunctionReport, RewriteReport, Weighted};
use crate::passes::Facts;
use crate::passes::domains::{Unit, Verdict};

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    let facts = view;
    let (crossings, totals) = (facts.crossings(), facts.crossings().totals);
    let mut best_rewrites: Vec<_> =
        crossings.groups.iter().flat_map(|group| &group.rewrites).map(|&r| rewrite(facts, r, None)).collect();
    best_rewrites.sort_by_key(|rewrite| rewrite.instruction);
    out.domains = DomainsReport {
        rewrites: predicted_rewrites(facts),
        best_rewrites,
        crossings: unit_crossings(facts).chain(bank_crossings(facts)).collect(),
        weighted: Weighted { written: totals.written, after_llvm: totals.after_llvm, best: totals.best },
        exact: !facts.function.mentions_vregs() && facts.domain_prediction().is_exact,
        complete: !crossings.gave_up && !facts.bank_copies().gave_up,
    };
}

fn predicted_rewrites(facts: &Facts) -> Vec<RewriteReport> {
    let Some(model) = Model::new(&facts.function).filter(|_| !facts.function.mentions_vregs()) else {
        return Vec::new();
    };
    (facts.domain_prediction().decisions.iter())
        .filter_map(|decision| {
            Some(rewrite(facts, model.rewrite(decision.instr, decision.domain)?, decision.cause.map(Id::index)))
        })
        .collect()
}

fn rewrite(facts: &Facts, rewrite: Rewrite, forced_by: Option<usize>) -> RewriteReport {
    RewriteReport {
        instruction: rewrite.instr.index(),
        opcode: facts.function.target().opcode_name(rewrite.opcode),
        immediate: rewrite.immediate.map(|(_, value)| value),
        forced_by,
    }
}

fn unit_crossings(facts: &Facts) -> impl Iterator<Item = CrossingReport> {
    let name = |unit| if unit == Unit::Float { "fp" } else { "int" };
    facts.crossings().found.iter().map(move |crossing| CrossingReport {
        from: crossing.from.index(),
        to: crossing.to.index(),
        cycles: facts.bypass_delay().cycles,
        avoidable: matches!(crossing.verdict, Verdict::Removed | Verdict::Missed),
        label: match crossing.verdict {
            Verdict::Removed => "removed",
            Verdict::Undecided => "undecided",
            Verdict::Forced => "forced",
            Verdict::Missed => "missed",
        },
        leaves: name(crossing.leaves),
        enters: name(crossing.leaves.other()),
        estimated: facts.bypass_delay().is_estimate(),
        frequency: crossing.frequency,
        loop_carried: crossing.is_loop_carried,
    })
}

fn bank_crossings(facts: &Facts) -> impl Iterator<Item = CrossingReport> {
    let target = facts.function.target();
    facts.bank_copies().found.iter().map(move |copy| CrossingReport {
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
        frequency: facts.frequency(facts.function.parent(copy.instr)),
        loop_carried: copy.is_loop_carried,
    })
}

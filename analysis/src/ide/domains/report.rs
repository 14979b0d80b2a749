//! The `domains` object of a function's JSON.

use serde::Serialize;

use crate::ide::view::View;
use crate::ids::Id;
use crate::passes::Facts;
use crate::passes::domains::{Model, Rewrite, Unit, Verdict};

#[derive(Serialize)]
pub(in crate::ide) struct Report {
    domains: DomainsReport,
}

#[derive(Serialize)]
struct DomainsReport {
    rewrites: Vec<RewriteReport>,
    best_rewrites: Vec<RewriteReport>,
    crossings: Vec<CrossingReport>,
    weighted: Weighted,
    exact: bool,
    complete: bool,
}

#[derive(Serialize)]
struct RewriteReport {
    instruction: usize,
    opcode: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    immediate: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    forced_by: Option<usize>,
}

#[derive(Serialize)]
struct CrossingReport {
    from: usize,
    to: usize,
    cycles: f32,
    avoidable: bool,
    label: &'static str,
    leaves: &'static str,
    enters: &'static str,
    estimated: bool,
    frequency: f64,
    loop_carried: Option<bool>,
}

#[derive(Serialize)]
struct Weighted {
    written: f64,
    after_llvm: f64,
    best: f64,
}

pub(in crate::ide) fn report(view: &View<'_>) -> Report {
    let facts = view.facts();
    let (crossings, totals) = (facts.crossings(), facts.crossings().totals);
    let mut best_rewrites: Vec<_> =
        crossings.groups.iter().flat_map(|group| &group.rewrites).map(|&r| rewrite(facts, r, None)).collect();
    best_rewrites.sort_by_key(|rewrite| rewrite.instruction);
    let domains = DomainsReport {
        rewrites: predicted_rewrites(facts),
        best_rewrites,
        crossings: unit_crossings(facts).chain(bank_crossings(facts)).collect(),
        weighted: Weighted { written: totals.written, after_llvm: totals.after_llvm, best: totals.best },
        exact: !facts.function.mentions_vregs() && facts.domain_prediction().is_exact,
        complete: !crossings.gave_up && !facts.bank_copies().gave_up,
    };
    Report { domains }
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
        frequency: facts.frequency(facts.function.instrs[copy.instr].block),
        loop_carried: copy.is_loop_carried,
    })
}

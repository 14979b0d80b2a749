//! Describes the copies between register banks.

use std::fmt::Write;

use mir_model::ids::InstrId;
use mir_passes::domains::BankCopy;
use mir_syntax::TextRange;

use super::DOMAIN_CROSSING;
use super::wording::{chain_item, cost_item, delay};
use crate::{Diagnostic, Hint, Links, Severity, View, code, cycles, list, plural};

/// A copy that takes less than this share of its loop's iteration is not worth a mark.
const LEAST_SHARE: f64 = 0.03;

pub(super) fn is_marked(view: &View<'_>, copy: &BankCopy) -> bool {
    let target = view.function.target();
    let is_parked =
        [copy.from, copy.to].iter().any(|&it| Some(target.bank_name(it)) == target.arch_tables().parking_bank);
    let is_wasted = copy.is_invariant || copy.undoes.is_some() && !is_parked;
    let is_noticed = |cycle| match view.iteration(cycle) {
        Some(iteration) => f64::from(copy.penalty.cycles) >= LEAST_SHARE * iteration.cycles(),
        None => view.cycles().children(cycle).is_empty() || copy.undoes.is_some(),
    };
    view.options.shows_idle
        || (is_wasted || copy.is_loop_carried == Some(true))
            && view.cycles().innermost(view.function.parent(copy.instr)).is_none_or(is_noticed)
}

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    for copy in view.bank_copies().found.iter().filter(|copy| is_marked(view, copy)) {
        let chain = if copy.is_loop_carried == Some(true) { " on a loop-carried chain" } else { "" };
        let mut message = format!("{} copy, {}{chain}", direction(view, copy), delay(copy.penalty));
        if let Some(first) = copy.undoes {
            _ = write!(message, ": a round trip that undoes {}", view.function.instr_name(first));
        } else if copy.is_invariant {
            message += ": its source does not change in the loop";
        }
        let opcode = |instr| view.function.instr_syntax(instr).opcode;
        let found = Diagnostic::new(&DOMAIN_CROSSING, opcode(copy.instr), message)
            .with_each_related(copy.undoes.map(opcode), "the value leaves its bank here");
        out.push(if copy.is_wasted() { found } else { found.with_severity(Severity::Hint) });
    }
}

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let copies = view.bank_copies();
    for copy in view.function.instrs_in(range).filter_map(|instr| copies.at(instr)).filter(|copy| is_marked(view, copy))
    {
        let chain = if copy.is_loop_carried == Some(true) { " per iteration" } else { "" };
        let note = match copy {
            BankCopy { undoes: Some(_), .. } => ", round trip",
            BankCopy { is_invariant: true, .. } => ", loop-invariant",
            _ => "",
        };
        let label = format!("{} {}{chain}{note}", direction(view, copy), delay(copy.penalty));
        out.push(Hint::new(view.function.instr_syntax(copy.instr).opcode, label));
    }
}

pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let copy = view.bank_copies().at(instr)?;
    let [from, to] = [copy.from, copy.to].map(|bank| code(view.function.target().bank_name(bank)));
    let block = view.function.parent(instr);
    let mut text = format!("**Bank crossing** from {from} to {to}");
    if let Some(producer) = copy.producer {
        _ = write!(text, ", of the result of {}", view.instr_link(producer));
    }
    _ = write!(text, ".\n{}", cost_item(view, copy.penalty, view.frequency(block)));
    text += chain_item(copy.is_loop_carried);
    if let Some(first) = copy.undoes {
        let first = view.instr_link(first);
        _ = write!(text, "\n- A round trip: {first} took the value out of {to}, where it could stay");
    }
    if copy.is_invariant
        && let Some(cycle) = view.cycles().innermost(block)
    {
        let header = view.block_link(view.cycles().header(cycle));
        _ = write!(text, "\n- Its source does not change in the loop at {header}, so one copy before that could serve");
    }
    Some(text)
}

pub(super) fn summary(view: &View<'_>) -> Option<String> {
    let copies = &view.bank_copies().found;
    let weight = |c: &BankCopy| f64::from(c.penalty.cycles) * view.frequency(view.function.parent(c.instr));
    let total = copies.iter().map(weight).reduce(|a, b| a + b)?;
    let mut text = format!("**{}**, {} per call\n", plural(copies.len(), "bank crossing"), cycles(total));
    let mut item = |title: &str, applies: fn(&&BankCopy) -> bool| {
        let chosen: Vec<_> = copies.iter().filter(applies).collect();
        if !chosen.is_empty() {
            _ = write!(text, "\n- {title}: {}", list(chosen.iter().map(|copy| view.instr_link(copy.instr))));
        }
    };
    item("Round trips", |copy| copy.undoes.is_some());
    item("Loop-invariant", |copy| copy.is_invariant);
    Some(text)
}

fn direction(view: &View<'_>, copy: &BankCopy) -> String {
    format!("{}→{}", view.function.target().bank_name(copy.from), view.function.target().bank_name(copy.to))
}

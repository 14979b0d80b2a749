//! Describes an instruction's domain, and what LLVM's pass will make of it.

use std::fmt::Write;

use mir_model::arch::Model;
use mir_model::ids::InstrId;
use mir_passes::domains::{Decision, Exemption, Units};
use mir_syntax::TextRange;

use super::wording::new_form;
use crate::{Hint, Links, View, code, list};

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let Some(model) = Model::after_allocation(&view.function) else { return };
    let is_soft = |&instr: &InstrId| model.execution(instr).is_some_and(|execution| !execution.choices.is_empty());
    let soft = view.function.instrs_in(range).filter(is_soft);
    for decision in soft.filter_map(|instr| view.domain_prediction().decision(instr)) {
        if let Some(rewrite) = model.rewrite(decision.instr, decision.domain) {
            let verb = if view.domain_prediction().is_exact { "becomes" } else { "may become" };
            let label = format!("{verb} {}", new_form(view, rewrite, str::to_owned));
            out.push(Hint::new(view.function.instr_syntax(decision.instr).opcode, label));
        }
    }
}

pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let model = Model::new(&view.function)?;
    let execution = model.execution(instr)?;
    let mut text = format!("**Execution domain**: {}", model.hooks.name(execution.domain));
    let mut others: Vec<_> = execution.choices.iter().filter_map(|domain| model.rewrite(instr, domain)).collect();
    others.dedup();
    if others.is_empty() {
        text += ", with no equivalent in another.\n";
    } else {
        let forms = others.iter().map(|&rewrite| new_form(view, rewrite, |name| code(name)));
        _ = writeln!(text, ". Equivalents: {}.", list(forms));
        _ = write!(text, "\n- {}", outcome(view, model, instr));
    }
    match Units::new(model).and_then(|units| units.exemption(instr)) {
        Some(Exemption::Load) => text += "\n- A loaded value reaches either unit at no cost",
        Some(Exemption::Store) => text += "\n- A store takes its value from either unit at no cost",
        Some(Exemption::Move) => text += "\n- A register move leaves its value in the unit that made it",
        Some(Exemption::Tuning(feature)) => _ = write!(text, "\n- It pays no delay on this CPU ({})", code(feature)),
        None => {}
    }
    Some(text)
}

fn outcome(view: &View<'_>, model: Model<'_>, instr: InstrId) -> String {
    if view.function.origin.is_optnone {
        return "LLVM's pass skips `optnone` functions".to_owned();
    }
    let prediction = view.domain_prediction();
    let subject = match (prediction.is_exact, !view.function.mentions_vregs()) {
        (true, _) => "LLVM's pass will",
        (false, true) => "LLVM's pass will probably",
        (false, false) => "After register allocation, LLVM's pass will probably",
    };
    let Some(Decision { domain, cause, .. }) = prediction.decision(instr) else {
        return format!("{subject} leave it alone");
    };
    let change = match model.rewrite(instr, domain) {
        Some(rewrite) => format!("make it {}", new_form(view, rewrite, |name| code(name))),
        None => "keep it".to_owned(),
    };
    let domain = model.hooks.name(domain);
    match cause {
        Some(cause) => format!("{subject} {change}: {} forces the {domain} domain", view.instr_link(cause)),
        None => format!("{subject} {change}: nothing forces it, and {domain} is the first domain open to it"),
    }
}

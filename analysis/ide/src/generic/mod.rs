//! GlobalISel's generic code: what the legalizer does with it, which bits are known, and the combines that those prove.

mod combines;
mod known_bits;
#[cfg(test)]
mod tests;

use mir_db::legality::{legal_nearby, step_in_words};
use mir_model::ids::Id;
use mir_model::ir::Instruction;
use mir_model::target::LegalizeStep;

use super::{Cursor, Feature, Spot, View, code};
use crate::json::FunctionReport;

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&combines::MISSED_COMBINE, combines::diagnostics)],
    finding_hover: |view, cursor, out| out.extend(combines::hover(view, cursor)),
    hover: |view, cursor, out| out.extend(legality_hover(view, cursor).or_else(|| known_bits::hover(view, cursor))),
    actions: combines::actions,
    safe_fixes: combines::safe_fixes,
    report,
    ..Feature::EMPTY
};

fn legality_hover(view: &View<'_>, Cursor { spot, .. }: Cursor) -> Option<String> {
    let Spot::Instr(id) = spot else { return None };
    let function = &view.function;
    let instr = Instruction::new(function, id).filter(|it| !it.is_beyond_legalizer_rules())?;
    if !function.target().knows_legality() {
        return None;
    }
    let Some(legality) = instr.legality() else {
        return Some("**Legalizer**: unknown, as LLVM was not asked about these types and features".to_owned());
    };
    let mut text = format!("**Legalizer**: {}", step_in_words(&instr, legality.step));
    text += match legality.step {
        LegalizeStep::Lower => " to other generic instructions",
        LegalizeStep::Libcall => ", to a function of the runtime",
        LegalizeStep::Custom => ", by the target's own code, which may also leave it as it is",
        _ => "",
    };
    if !legality.step.may_stay() && instr.is_artifact() && !function.syntax.properties.legalized {
        text += ", unless it cancels against another extension, truncation or merge";
    }
    if !legality.is_sure {
        text += &format!(
            " (on {}; it depends on the features, which the file does not give)",
            code(function.subtarget.cpu())
        );
    }
    if !legality.step.may_stay() {
        text.extend(legal_nearby(&instr).map(|nearby| format!("; {nearby}")));
    }
    Some(text)
}

fn report(view: &View<'_>, out: &mut FunctionReport) {
    let function = &view.function;
    for id in function.instrs.ids() {
        let report = &mut out.instructions[id.index()];
        report.legal = Instruction::new(function, id).and_then(|instr| instr.legality()?.is_legal);
        let result = function.virtual_results(id).next();
        let known = result.and_then(|vreg| view.known_bits()?.of_element(function, vreg));
        report.known_bits = known.as_deref().map(known_bits::pattern);
        report.sign_bits = known.as_deref().map(known_bits::sign_bits);
    }
}

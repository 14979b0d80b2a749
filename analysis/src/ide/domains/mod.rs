//! Execution domains and register banks: `domain-crossing`, what LLVM's pass will rewrite, and the fix.

mod banks;
mod crossings;
mod fix;
mod prediction;
mod report;
#[cfg(test)]
mod tests;
mod wording;

use super::{Code, Cursor, Diagnostic, Feature, Hints, Severity, Spot, View};

const DOMAIN_CROSSING: Code = Code {
    name: "domain-crossing",
    severity: Severity::Information,
    summary: "A value passes between the integer and floating-point vector units, or between two register banks, and \
              is delayed. It is information where something can be gained, and otherwise a hint.",
    example: "bb.0:\n  liveins: $xmm0\n  $xmm0 = ADDPSrr $xmm0, $xmm0, implicit $mxcsr\n  \
              $xmm0 = PADDDrr $xmm0, $xmm0\n  RET64 implicit $xmm0\n",
};

const DOMAIN_LIMIT: Code = Code {
    name: "domain-analysis-limit",
    severity: Severity::Hint,
    summary: "The function's data flow is too tangled for the work budget, so domain crossings or their \
              fixes are missing.",
    example: "",
};

pub(super) const FEATURE: Feature = Feature {
    codes: || vec![&DOMAIN_CROSSING, &DOMAIN_LIMIT],
    diagnostics: &[crossings::diagnostics, banks::diagnostics, report_limit],
    hints: &[(Hints::DOMAINS, crossings::hints), (Hints::DOMAINS, banks::hints), (Hints::DOMAINS, prediction::hints)],
    hover,
    actions: fix::actions,
    safe_fixes: fix::all,
    report: report::report,
    ..Feature::EMPTY
};

fn report_limit(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    if view.crossings().gave_up || view.bank_copies().gave_up {
        let message = "the data flow is too tangled for the work budget: some domain crossings are not analysed";
        out.push(Diagnostic::new(&DOMAIN_LIMIT, view.function.syntax.name_range.unwrap_or_default(), message));
    }
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, out: &mut Vec<String>) {
    if spot == Spot::Function {
        out.extend(crossings::summary(view));
        out.extend(banks::summary(view));
    } else if let Some(instr) = spot.instr() {
        out.extend(crossings::hover(view, instr));
        out.extend(banks::hover(view, instr));
        if spot == Spot::Instr(instr) {
            out.extend(prediction::hover(view, instr));
        }
    }
}

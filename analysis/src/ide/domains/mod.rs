//! Execution domains and register banks: `domain-crossing`, what LLVM's pass will rewrite, and the fix.

mod banks;
mod crossings;
mod fix;
mod prediction;
mod report;
#[cfg(test)]
mod tests;
mod wording;

use text_size::TextRange;

pub(super) use report::{Report, report};

use super::diagnostic::{Action, Code, Diagnostic, Fix, Severity};
use super::feature::{Feature, Hint, Spot};
use super::view::View;
use crate::options::Hints;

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

pub(super) struct Domains;

impl Feature for Domains {
    fn codes(&self) -> &'static [&'static Code] {
        &[&DOMAIN_CROSSING, &DOMAIN_LIMIT]
    }

    fn diagnostics(&self, view: &View<'_>, out: &mut Vec<Diagnostic>) {
        crossings::diagnostics(view, out);
        banks::diagnostics(view, out);
        if view.facts().crossings().gave_up || view.facts().bank_copies().gave_up {
            let message = "the data flow is too tangled for the work budget: some domain crossings are not analysed";
            out.push(Diagnostic::new(&DOMAIN_LIMIT, view.function().syntax.name_range.unwrap_or_default(), message));
        }
    }

    fn hints(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
        if view.shows(Hints::DOMAINS) {
            crossings::hints(view, range, out);
            banks::hints(view, range, out);
            prediction::hints(view, range, out);
        }
    }

    fn hover(&self, view: &View<'_>, spot: Spot, out: &mut Vec<String>) {
        if spot == Spot::Function {
            out.extend(crossings::summary(view));
            out.extend(banks::summary(view));
        } else if let Some(instr) = spot.instr() {
            out.extend(crossings::hover(view, instr));
            out.extend(banks::hover(view, instr));
            out.extend(prediction::hover(view, instr).filter(|_| spot == Spot::Instr(instr)));
        }
    }

    fn actions(&self, view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
        fix::actions(view, range, out);
    }

    fn safe_fixes(&self, view: &View<'_>) -> Option<Fix> {
        fix::all(view)
    }
}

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
              is delayed. It is reported where LLVM misses a better choice, or each iteration of a loop waits for it.",
    example: "bb.0:\n  liveins: $xmm0\nbb.1:\n  liveins: $xmm0\n  $xmm0 = ADDPSrr $xmm0, $xmm0, implicit $mxcsr\n  \
              $xmm0 = PADDDrr $xmm0, $xmm0\n  JMP_1 %bb.1\n",
};

const DOMAIN_LIMIT: Code = Code {
    name: "domain-analysis-limit",
    severity: Severity::Hint,
    summary: "The function's data flow is too tangled for the work budget, so domain crossings or their \
              fixes are missing.",
    example: "",
};

pub(super) const FEATURE: Feature = Feature {
    findings: &[
        (&DOMAIN_CROSSING, crossings::diagnostics),
        (&DOMAIN_CROSSING, banks::diagnostics),
        (&DOMAIN_LIMIT, report_limit),
    ],
    hints: &[(Hints::DOMAINS, crossings::hints), (Hints::DOMAINS, banks::hints), (Hints::DOMAINS, prediction::hints)],
    finding_hover: |view, cursor, out| out.extend(findings(view, cursor, true)),
    hover,
    actions: fix::actions,
    safe_fixes: fix::all,
    report: report::report,
    ..Feature::EMPTY
};

fn report_limit(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    if view.has_crossings() && view.crossings().gave_up || view.bank_copies().gave_up {
        let message = "the data flow is too tangled for the work budget: some domain crossings are not analysed";
        out.push(Diagnostic::new(&DOMAIN_LIMIT, view.function.syntax.name_range.unwrap_or_default(), message));
    }
}

/// The sections on an instruction's crossings that have a mark, or on those that have none.
fn findings(view: &View<'_>, Cursor { spot, .. }: Cursor, are_marked: bool) -> Vec<String> {
    let Some(instr) = spot.instr() else { return Vec::new() };
    let crosses = crossings::into(view, instr).iter().any(|crossing| crossings::is_marked(view, crossing));
    let copies = view.bank_copies().at(instr).is_some_and(|copy| banks::is_marked(view, copy));
    let crossings = if crosses == are_marked { crossings::hover(view, instr) } else { None };
    let bank_copy = if copies == are_marked { banks::hover(view, instr) } else { None };
    crossings.into_iter().chain(bank_copy).collect()
}

fn hover(view: &View<'_>, cursor @ Cursor { spot, .. }: Cursor, out: &mut Vec<String>) {
    if spot == Spot::Function {
        out.extend(crossings::summary(view));
        out.extend(banks::summary(view));
    } else if let Some(instr) = spot.instr() {
        out.extend(findings(view, cursor, false));
        if spot == Spot::Instr(instr) {
            out.extend(prediction::hover(view, instr));
        }
    }
}

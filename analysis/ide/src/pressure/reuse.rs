//! Describes the verdicts on variable reuse.

use std::fmt::Write;

use mir_model::ids::{InstrId, items_of};
use mir_model::ir::VReg;
use mir_passes::pressure::reuse::{LowPressure, Refusal, Reuse, Tie, Verdict};
use mir_syntax::TextRange;

use super::slot_link;
use crate::{Hint, Links, View};

/// How many sources of one instruction a hover goes through.
const SHOWN: usize = 8;

/// Of one instruction's verdicts, the one to act on. A result has one register, so it takes over one source at most.
pub(super) fn best(verdicts: &[Reuse]) -> Option<&Reuse> {
    verdicts.iter().min_by_key(|reuse| reuse.verdict)
}

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let name = |vreg| view.function.vreg_name(vreg).to_string();
    for instr in view.function.instrs_in(range) {
        let verdicts = verdicts(view, instr);
        let Some(reuse) = verdicts.iter().find(|reuse| reuse.tie == Tie::NeedsCopy).or(best(verdicts)) else {
            continue;
        };
        let source = name(reuse.source);
        let label = match reuse.verdict {
            _ if reuse.tie == Tie::NeedsCopy => format!("needs a copy: {source} is tied and lives on"),
            Verdict::Applied(_) => format!("reuses {source}: last use, low pressure"),
            Verdict::HeldBack { .. } => format!("does not reuse {source}: high pressure"),
            Verdict::Refused(Refusal::OtherKind | Refusal::NotSsa) => continue,
            Verdict::Refused(refusal) => format!("cannot reuse {source}: {}", reason(refusal)),
        };
        out.push(Hint::new(view.function.instr_syntax(instr).range, label));
    }
}

/// The verdicts on `instr`, or those that concern `only`.
pub(super) fn hover(view: &View<'_>, instr: InstrId, only: Option<VReg>) -> Option<String> {
    let verdicts = verdicts(view, instr);
    let best = best(verdicts)?;
    let mut shown: Vec<_> = (verdicts.iter())
        .filter(|reuse| only.is_none_or(|vreg| vreg == reuse.source || vreg == reuse.result))
        .collect();
    shown.sort_by_key(|reuse| reuse.verdict);
    let mut text = format!("**Reuse** by {}\n", view.vreg_link(shown.first()?.result));
    for reuse in shown.into_iter().take(SHOWN) {
        let source = view.vreg_link(reuse.source);
        _ = match reuse.verdict {
            Verdict::Applied(_) if reuse.source != best.source => {
                write!(text, "\n- Could take over the register of {source} instead of {}", view.vreg_link(best.source))
            }
            Verdict::Applied(low) => {
                write!(text, "\n- Takes over the register of {source}, which dies here{}", why(low))
            }
            Verdict::HeldBack { set, slot, threshold } => {
                let peak = view.profile()?.peak(set, slot);
                let pressure = format!("{} pressure is {} at {}", peak.set, peak.registers, slot_link(view, slot));
                let reason = format!("{pressure}, and the threshold is {threshold}");
                write!(text, "\n- Could take over the register of {source}, but is held back: {reason}")
            }
            Verdict::Refused(refusal) => {
                write!(text, "\n- Cannot take over the register of {source}: {}", reason(refusal))
            }
        };
        _ = match reuse.tie {
            Tie::Free => Ok(()),
            Tie::NeedsCopy => write!(text, ". The operand is tied, so **a copy will be needed**"),
            Tie::Commutes(other) => {
                write!(text, ". The operand is tied, but commuting it with {} avoids a copy", view.vreg_link(other))
            }
        };
    }
    Some(text)
}

fn verdicts<'a>(view: &'a View<'_>, instr: InstrId) -> &'a [Reuse] {
    items_of(view.reuse(), instr, |reuse| reuse.user)
}

fn why(low: LowPressure) -> &'static str {
    match low {
        LowPressure::Unlimited => "",
        LowPressure::Function => "; pressure is low in the whole function",
        LowPressure::Block => "; pressure is low in this block",
        LowPressure::Range => "; pressure stays under the threshold from its definition and at each use of the result",
    }
}

fn reason(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::EarlyClobber => "the result is an early clobber",
        Refusal::ResultFeedsPhi => "the result feeds a PHI",
        Refusal::ResultLeavesBlock => "the result leaves the block",
        Refusal::SourceIsPhi => "it is a PHI",
        Refusal::SourceIsCallResult => "it is a call's result",
        Refusal::SourceIsArgument => "it is an argument",
        Refusal::SourceFromOtherBlock => "it comes from another block",
        Refusal::SourceLivesOn => "it lives on",
        Refusal::TiedToOther => "the result is tied to another operand",
        Refusal::NotSsa => "they are not both written exactly once",
        Refusal::OtherKind => "they differ in class, bank or size",
    }
}

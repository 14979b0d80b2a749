//! `missed-combine`, its hover and its fix.

use itertools::Itertools;
use mir_db::rewrite::combine::{edits, is_fixable};
use mir_model::ir::{Operand, VReg};
use mir_model::target::Generic;
use mir_passes::known_bits::{Combine, Redundancy};
use mir_syntax::{TextRange, whole_lines};

use super::known_bits::in_words;
use crate::{Action, ActionKind, Code, Cursor, Diagnostic, Fix, Links, Severity, Spot, View, plural};

pub(super) const MISSED_COMBINE: Code = Code {
    name: "missed-combine",
    severity: Severity::Hint,
    summary: "GlobalISel's last combiner has run, and the known bits show that a mask or an extension changes nothing, or \
              decide a comparison.",
    example: "# RUN: llc -mtriple=aarch64 %s\n---\nname: f\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n    \
              %0:gpr(p0) = COPY $x0\n    %1:gpr(s32) = G_ZEXTLOAD %0 :: (load (s8))\n    \
              %2:gpr(s32) = G_CONSTANT i32 255\n    %3:gpr(s32) = G_AND %1, %2\n    $w0 = COPY %3\n",
};

/// Those that no combiner will see again, and that can be taken out.
fn marked<'a>(view: &'a View<'_>) -> impl Iterator<Item = Combine> + 'a {
    let function = &view.function;
    let properties = function.syntax.properties;
    let is_final = properties.reg_bank_selected && !function.origin.awaits_combiner && !function.origin.is_optnone;
    let is_shown = (is_final || view.options.shows_idle) && !properties.failed_isel;
    let all = function.instrs.ids().take_while(move |_| is_shown).filter_map(|instr| view.combine_at(instr));
    let is_free = |instr| {
        let free = function.target().arch_tables().free_extension;
        function.instrs[instr].generic == Some(Generic::SextInReg)
            && function.operands(instr).get(2).and_then(Operand::imm) == free
    };
    all.filter(move |&it| {
        (view.options.shows_idle || !is_free(it.instr))
            && is_fixable(function, it)
            && function.readers(it.result).next().is_some()
    })
}

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    for combine in marked(view) {
        let message = reason(view, combine, |vreg| format!("`{}`", view.function.vreg_name(vreg)));
        out.push(Diagnostic::new(&MISSED_COMBINE, view.function.instr_syntax(combine.instr).opcode, message));
    }
}

pub(super) fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor) -> Option<String> {
    let Spot::Instr(instr) = spot else { return None };
    Some(format!("**Needless**: {}", reason(view, view.combine_at(instr)?, |vreg| view.vreg_link(vreg))))
}

fn reason(view: &View<'_>, combine: Combine, name: impl Fn(VReg) -> String) -> String {
    let function = &view.function;
    let fact = |vreg| Some(format!("{}: {}", name(vreg), in_words(view, vreg)?));
    let of_sources = || function.virtual_sources(combine.instr).filter_map(fact).join("; ");
    match combine.redundancy {
        Redundancy::Mask(_) if function.instrs[combine.instr].generic == Some(Generic::Or) => {
            format!("this sets no bit ({})", of_sources())
        }
        Redundancy::Mask(_) => format!("this mask clears no bit ({})", of_sources()),
        Redundancy::Extension(kept) => format!("this extension changes nothing ({})", fact(kept).unwrap_or_default()),
        Redundancy::Decided(outcome) => format!("this comparison is always {outcome} ({})", of_sources()),
    }
}

pub(super) fn actions(view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
    let function = &view.function;
    let selected = function.instrs_in(whole_lines(view.text(), range)).filter_map(|instr| view.combine_at(instr));
    let Some(combine) = selected.take_while(|_| crate::cse::is_editable(function)).find(|&it| is_fixable(function, it))
    else {
        return;
    };
    let result = function.vreg_name(combine.result);
    let title = match combine.redundancy {
        Redundancy::Mask(kept) | Redundancy::Extension(kept) => {
            format!("Replace {result} by {}", function.vreg_name(kept))
        }
        Redundancy::Decided(outcome) => format!("Make {result} the constant {}", u8::from(outcome)),
    };
    out.push(Action { kind: ActionKind::QuickFix, fix: Fix { title, edits: edits(function, &[combine]) } });
}

pub(super) fn safe_fixes(view: &View<'_>) -> Option<Fix> {
    let all = marked(view).collect_vec();
    let title = format!("Apply {} that the known bits prove", plural(all.len(), "combine"));
    (!all.is_empty()).then(|| Fix { title, edits: edits(&view.function, &all) })
}

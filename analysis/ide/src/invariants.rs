//! Loop invariants: `loop-invariant`, its hint and hover, and the fix that hoists one.

use itertools::Itertools;
use mir_db::rewrite::hoist::{self, with_inputs};
use mir_model::ids::{Id, InstrId};
use mir_passes::invariants::{Invariant, Licm};
use mir_syntax::{TextRange, whole_lines};

use super::cost::{ByLlvm, timed_fix};
use super::{Action, ActionKind, Code, Cursor, Diagnostic, Feature, Hint, Hints, Severity, Spot, View, cycles};
use crate::Links;
use crate::json::{FunctionReport, InvariantReport};

const LOOP_INVARIANT: Code = Code {
    name: "loop-invariant",
    severity: Severity::Hint,
    summary: "An instruction computes the same value in every iteration, and its loop would be faster with it in the \
              preheader.",
    example: "bb.0:\n  liveins: $xmm0\n  %0:fr32 = COPY $xmm0\nbb.1:\n  \
              %1:fr32 = nofpexcept DIVSSrr %0, %0, implicit $mxcsr\n  JMP_1 %bb.1\n",
};

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&LOOP_INVARIANT, diagnostics)],
    hints: &[(Hints::INVARIANTS, hints)],
    finding_hover: |view, cursor, out| out.extend(hover(view, cursor, true)),
    hover: |view, cursor, out| out.extend(hover(view, cursor, false)),
    actions,
    report,
    ..Feature::EMPTY
};

fn is_marked(view: &View<'_>, invariant: &Invariant) -> bool {
    view.is_worth_hoisting(invariant)
        || (view.options.shows_idle && !view.function.instrs[invariant.instr].role.is_copy_like())
}

fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    for invariant in view.invariants().iter().filter(|it| it.is_safe && view.is_worth_hoisting(it)) {
        let message = format!(
            "this does not change in its loop: {}",
            verdict(view, invariant, |it| view.function.instr_name(it))
        );
        out.push(Diagnostic::new(&LOOP_INVARIANT, view.function.instr_syntax(invariant.instr).opcode, message));
    }
}

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let all = view.function.instrs_in(range).filter_map(|instr| view.invariant_at(instr));
    // A copy between banks says so itself.
    for invariant in all.filter(|it| is_marked(view, it) && view.bank_copies().at(it.instr).is_none()) {
        let label = match view.licm(&invariant) {
            Licm::MayAlias(_) => "loop-invariant unless aliased",
            Licm::Conditional => "loop-invariant, but conditional",
            Licm::Pressure(_) => "loop-invariant, but no register is free",
            Licm::NoPreheader => "loop-invariant, but no preheader",
            _ => "loop-invariant",
        };
        out.push(Hint::new(view.function.instr_syntax(invariant.instr).range, label));
    }
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, is_finding: bool) -> Option<String> {
    let Spot::Instr(instr) = spot else { return None };
    let invariant = view.invariant_at(instr).filter(|it| is_marked(view, it) == is_finding)?;
    let header = view.block_link(view.cycles().header(invariant.cycle));
    let verdict = verdict(view, &invariant, |instr| view.instr_link(instr));
    let mut text = format!("**Invariant** in the loop at {header}: {verdict}.");
    let all = view.invariants().iter().filter(|it| it.cycle == invariant.cycle).map(|it| it.instr).collect_vec();
    let own = with_inputs(view, instr);
    if let Some(saving) = view.saving_without(invariant.cycle, &own) {
        text += &format!("\n\n- Hoisting it saves {} in each iteration", cycles(saving));
        let together = view.saving_without(invariant.cycle, &all).filter(|&together| together > saving);
        text.extend(together.map(|it| format!(", and all {} invariants of the loop {}", all.len(), cycles(it))));
    }
    Some(text)
}

fn verdict(view: &View<'_>, invariant: &Invariant, name: impl Fn(InstrId) -> String) -> String {
    let reason = match view.licm(invariant) {
        Licm::Hoists => return "MachineLICM would hoist it".to_owned(),
        Licm::NotSsa => return "MachineLICM hoists from SSA form, which this function has left".to_owned(),
        Licm::MayAlias(other) => format!("{} may change what it loads", name(other)),
        Licm::Conditional => "it loads, and the loop may be left before it runs".to_owned(),
        Licm::NoPreheader => format!(
            "{} is entered from several blocks, and so gets no preheader",
            view.function.block_name(view.cycles().header(invariant.cycle))
        ),
        Licm::Pressure(set) => format!("the loop has no {set} register to spare"),
        Licm::Cheap => "it is as cheap as a move, unless hoisting frees a register".to_owned(),
        Licm::After(input) => format!("it reads {}, which stays", name(input)),
        Licm::Convergent => "it is convergent, though all branches of the loop are uniform".to_owned(),
        Licm::Optnone => "the function is `optnone`".to_owned(),
    };
    format!("MachineLICM would leave it, as {reason}")
}

fn actions(view: &View<'_>, range: TextRange, out: &mut Vec<Action>) {
    let function = &view.function;
    let mut selected = function.instrs_in(whole_lines(view.text(), range)).filter_map(|instr| view.invariant_at(instr));
    if !super::cse::is_editable(function) {
        return;
    }
    let Some(invariant) = selected.find(|it| it.is_safe) else { return };
    let moved = with_inputs(view, invariant.instr);
    let Some((preheader, edits)) = hoist::edits(view, invariant.cycle, &moved) else { return };
    let preheader = function.block_name(preheader);
    let others = if moved.len() > 1 { format!(" and {} that it builds on", moved.len() - 1) } else { String::new() };
    let title = format!("Hoist {}{others} to {preheader}", view.function.instr_name(invariant.instr));
    let by_llvm = ByLlvm {
        pass: "MachineLICM",
        edits: if view.licm(&invariant) == Licm::Hoists { edits.clone() } else { Vec::new() },
    };
    out.push(Action { kind: ActionKind::QuickFix, fix: timed_fix(view, &title, edits, &by_llvm) });
}

fn report(view: &View<'_>, out: &mut FunctionReport) {
    let one = |invariant: &Invariant| InvariantReport {
        instruction: invariant.instr.index(),
        licm: match view.licm(invariant) {
            Licm::Hoists => "hoists",
            Licm::MayAlias(_) => "may-alias",
            Licm::Conditional => "conditional",
            Licm::NoPreheader => "no-preheader",
            Licm::Pressure(_) => "pressure",
            Licm::Cheap => "cheap",
            Licm::Convergent => "convergent",
            Licm::After(_) => "operand-stays",
            Licm::NotSsa => "not-ssa",
            Licm::Optnone => "optnone",
        },
        safe: invariant.is_safe,
    };
    out.invariants = view.invariants().iter().map(one).collect();
}

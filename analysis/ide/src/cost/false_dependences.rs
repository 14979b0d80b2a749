//! Instructions in loops that wait for a register whose value they do not need.

use mir_model::ids::{Id, InstrId};
use mir_model::ir::Includes;
use mir_passes::cost::{Bottleneck, FalseDependence};
use mir_syntax::TextRange;

use crate::json::FunctionReport;
use crate::{Code, Diagnostic, Hint, Links, Severity, View, code};

pub(super) const FALSE_DEPENDENCE: Code = Code {
    name: "false-dependence",
    severity: Severity::Information,
    summary: "An instruction waits for a register that it reads as `undef` or writes in part, and so makes the \
              iterations of its loop wait for each other. LLVM's `BreakFalseDeps` picks another register, or zeroes \
              this one first.",
    example: "bb.0:\n  liveins: $rdi\nbb.1:\n  liveins: $rdi\n  $xmm0 = VCVTSI642SDrr undef $xmm0, $rdi, implicit $mxcsr\n  \
              $xmm0 = VSQRTSDr undef $xmm0, $xmm0, implicit $mxcsr\n  JMP_1 %bb.1\n",
};

fn at(view: &View<'_>, instr: InstrId) -> Option<(FalseDependence, bool)> {
    view.function.false_dependences(instr).next()?;
    let iteration = view.iteration(view.cycles().innermost(view.function.parent(instr))?)?;
    let found = *iteration.false_dependences.iter().find(|found| found.read.instr == instr)?;
    Some((found, found.is_on_chain && iteration.bottleneck() == Bottleneck::Latency))
}

fn register(view: &View<'_>, found: FalseDependence) -> String {
    view.text()[view.function.name_range(found.read)].to_owned()
}

pub(super) fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    for instr in function.instrs.ids().filter(|&instr| function.includes(instr, Includes::PHYSICAL)) {
        let Some((found, true)) = at(view, instr) else { continue };
        let message =
            format!("a false dependence on `{}` makes each iteration wait for the last", register(view, found));
        let diagnostic = Diagnostic::new(&FALSE_DEPENDENCE, function.name_range(found.read), message);
        out.push(diagnostic.with_related(function.instr_syntax(found.writer).opcode, "it waits for this"));
    }
}

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    for (found, _) in view.function.instrs_in(range).filter_map(|instr| at(view, instr)) {
        let label = format!("false dependence on {}", register(view, found));
        out.push(Hint::new(view.function.instr_syntax(found.read.instr).range, label));
    }
}

pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    let (found, is_bottleneck) = at(view, instr)?;
    let effect =
        if is_bottleneck { "That makes the chain which holds the loop up" } else { "Other work may hide that" };
    Some(format!(
        "**False dependence** on {}: this waits for {}, whose result it does not need. {effect}.\n\n\
         Zero the register just before, or use one that the loop does not write.",
        code(register(view, found)),
        view.instr_link(found.writer),
    ))
}

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    out.false_dependences = view.function.instrs.ids().filter(|&it| at(view, it).is_some()).map(Id::index).collect();
}

//! Shows divergent branches and loop exits, and why a value differs between the threads of a wave.

use std::fmt::Write;

use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::{RegClass, Role, VReg};
use mir_model::target::InstrFlags;
use mir_passes::uniformity::{Cause, Uniformity};
use mir_syntax::TextRange;

use super::{Code, Cursor, Diagnostic, Feature, Hint, Hints, Severity, Spot, View, code};
use crate::Links;
use crate::json::{DivergenceReport, FunctionReport};

const DIVERGENT_SCALAR: Code = Code {
    name: "divergent-in-scalar-bank",
    severity: Severity::Information,
    summary: "A generic instruction puts a result that differs between threads in a bank that holds one value for the \
              whole wave. LLVM's verifier accepts it.",
    example: "# RUN: llc -mtriple=amdgcn %s\n---\nname: f\nbody: |\n  bb.0:\n    %0:vgpr(s32) = COPY $vgpr0\n    \
              %1:sgpr(s32) = G_ADD %0, %0\n",
};

/// A hover shows this many steps of a chain, and then its last.
const SHOWN_STEPS: usize = 6;

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&DIVERGENT_SCALAR, diagnostics)],
    hints: &[(Hints::LOOPS, hints)],
    hover: |view, cursor, out| out.extend(hover(view, cursor)),
    report,
    ..Feature::EMPTY
};

fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    let arch = function.target().arch();
    let has_bank = |vreg: VReg| matches!(function.vregs[vreg].class, RegClass::Bank(_));
    if !function.vregs.ids().any(has_bank) {
        return;
    }
    let Some(uniformity) = view.uniformity() else { return };
    for (id, instr) in function.instrs.entries() {
        // An intrinsic or an opcode of the target's own may combine the lanes.
        let is_by_lane = instr.role == Role::Copy || instr.generic.is_some_and(|opcode| !opcode.calls_intrinsic());
        let scalar = function
            .virtual_results(id)
            .find(|&vreg| is_by_lane && has_bank(vreg) && arch.is_uniform_register(function, vreg));
        let mut read =
            function.regs(id).filter(|(_, operand)| operand.reads()).filter_map(|(_, operand)| operand.vreg());
        if let Some((scalar, source)) =
            scalar.and_then(|scalar| Some((scalar, read.find(|&it| uniformity.values[it].is_some())?)))
        {
            let [result, source] = [scalar, source].map(|vreg| function.vreg_name(vreg));
            let message = format!("`{result}` holds one value for the wave, but `{source}` differs between threads");
            out.push(Diagnostic::new(&DIVERGENT_SCALAR, function.name_range(function.defs(scalar)[0]), message));
        }
    }
}

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    let Some(uniformity) = view.uniformity() else { return };
    for (cycle, header) in view.loops_in(range) {
        if uniformity.exits[cycle].is_some() {
            out.push(Hint::new(header, "divergent exit"));
        }
    }
    let switches = function.target().arch_tables().thread_switches;
    let says_so =
        |instr| !view.options.shows_idle && switches.iter().any(|all| all.contains(&function.opcode_name(instr)));
    let branches = function
        .instrs_in(range)
        .filter(|&instr| !says_so(instr) && divergent_branch(view, uniformity, instr).is_some());
    out.extend(branches.map(|instr| Hint::new(function.instr_syntax(instr).range, "divergent")));
}

/// Why `instr` is divergent, if it is the first terminator of a block that parts threads.
fn divergent_branch(view: &View<'_>, uniformity: &Uniformity, instr: InstrId) -> Option<Cause> {
    let function = &view.function;
    let block = function.parent(instr);
    let is_terminator = |id: InstrId| function.instrs[id].flags.contains(InstrFlags::TERMINATOR);
    let is_first = is_terminator(instr) && function.instrs_of(block).find(|&id| is_terminator(id)) == Some(instr);
    if is_first && function.cfg.successors(block).len() > 1 { uniformity.branches[block] } else { None }
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor) -> Option<String> {
    let uniformity = view.uniformity()?;
    match spot {
        Spot::Operand(site) => {
            let vreg = view.function.operand(site).reg()?.vreg()?;
            Some(match uniformity.values[vreg] {
                None => "**Uniform**: the same in all threads of a wave".to_owned(),
                Some(_) => format!("**Divergent**\n{}", chain(view, uniformity, Subject::Value(vreg))),
            })
        }
        Spot::Instr(instr) => {
            divergent_branch(view, uniformity, instr)?;
            Some(format!(
                "**Divergent branch**\n{}",
                chain(view, uniformity, Subject::Branch(view.function.parent(instr)))
            ))
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
enum Subject {
    Value(VReg),
    Branch(BlockId),
}

/// The steps back to the source. Each cause was found before its effect, so they end.
fn chain(view: &View<'_>, uniformity: &Uniformity, first: Subject) -> String {
    let function = &view.function;
    let cause = |subject| match subject {
        Subject::Value(vreg) => uniformity.values[vreg],
        Subject::Branch(block) => uniformity.branches[block],
    };
    let earlier = |&subject: &Subject| match cause(subject)? {
        Cause::Source => None,
        Cause::Operand(vreg) => Some(Subject::Value(vreg)),
        Cause::Join(block) | Cause::Temporal(block) | Cause::Irreducible(block) => Some(Subject::Branch(block)),
    };
    let name = |subject| match subject {
        Subject::Value(vreg) => view.vreg_link(vreg),
        Subject::Branch(block) => format!("the branch of {}", view.block_link(block)),
    };
    let steps: Vec<_> = std::iter::successors(Some(first), earlier).collect();
    let mut text = String::new();
    for (index, &subject) in
        steps.iter().enumerate().filter(|&(index, _)| index <= SHOWN_STEPS || index + 1 == steps.len())
    {
        let other = earlier(&subject).map(name).unwrap_or_default();
        let reason = match (cause(subject), subject) {
            _ if index == SHOWN_STEPS && index + 1 < steps.len() => "…".to_owned(),
            (Some(Cause::Operand(_)), _) => format!("reads {other}"),
            (Some(Cause::Join(_)), _) => format!("joins the paths from {other}"),
            (Some(Cause::Temporal(_)), _) => {
                format!("reads from a loop that threads leave at different times, by {other}")
            }
            (Some(Cause::Irreducible(_)), _) => {
                format!("is in an irreducible loop that {other} makes threads enter apart")
            }
            (_, Subject::Value(vreg)) => {
                format!("is divergent by its {}", code(function.opcode_name(function.defs(vreg)[0].instr)))
            }
            (_, Subject::Branch(_)) => "is divergent by its opcode".to_owned(),
        };
        _ = write!(text, "\n- {} {reason}", name(subject));
    }
    text
}

fn report(view: &View<'_>, out: &mut FunctionReport) {
    let function = &view.function;
    out.divergent = view.uniformity().map(|uniformity| {
        let is_divergent = |&id: &InstrId| function.virtual_results(id).any(|vreg| uniformity.values[vreg].is_some());
        DivergenceReport {
            instructions: function.instrs.ids().filter(is_divergent).map(Id::index).collect(),
            branches: function.blocks().filter(|&block| uniformity.branches[block].is_some()).map(Id::index).collect(),
        }
    });
}

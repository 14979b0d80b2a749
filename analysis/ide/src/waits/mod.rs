//! A GPU's waits: what each waits for and for how long, `missing-wait` and `missing-wait-states`.

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_passes::waits::MissingWait;
use mir_syntax::TextRange;

use super::{Code, Cursor, Diagnostic, Feature, Hint, Hints, Links, Severity, Spot, View, cycles, list, plural};

const MISSING_WAIT: Code = Code {
    name: "missing-wait",
    severity: Severity::Information,
    summary: "On AMDGPU, a register is read or overwritten while a load into it may still be under way, as no wait on some \
              path covers that load. It is reported only after `si-insert-waitcnts`.",
    example: "\n# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none %s\n---\nname: f\nbody: |\n  bb.0:\n    \
              $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec\n    \
              $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec\n    S_WAITCNT 3953\n    \
              $vgpr4 = V_MOV_B32_e32 $vgpr3, implicit $exec\n",
};

const MISSING_WAIT_STATES: Code = Code {
    name: "missing-wait-states",
    severity: Severity::Information,
    summary: "On AMDGPU from GFX8 to GFX950, two instructions stand closer than the hardware allows, and it has no interlock \
              for them. It is reported only after `post-RA-hazard-rec`.",
    example: "\n# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none %s\n---\nname: f\nbody: |\n  bb.0:\n    \
              $sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec\n    S_NOP 1\n    $sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0\n",
};

/// How many lines a hint names.
const NAMED_LINES: usize = 3;

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&MISSING_WAIT, missing_waits), (&MISSING_WAIT_STATES, missing_wait_states)],
    hints: &[(Hints::WAITS, hints)],
    finding_hover: hover,
    ..Feature::EMPTY
};

fn missing_waits(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    for &MissingWait { operand, load, counter, count } in view.missing_waits() {
        let range = function.name_range(operand);
        let verb = if function.reg_at(operand).is_def() { "overwritten" } else { "read" };
        let message = format!(
            "`{}` is {verb} while `{}` may still be loading it; this needs a wait for {}({count})",
            &function.text[range],
            function.opcode_name(load),
            counter.0,
        );
        out.push(
            Diagnostic::new(&MISSING_WAIT, range, message).with_related(function.instr_syntax(load).opcode, "the load"),
        );
    }
}

fn missing_wait_states(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    for pair in view.missing_wait_states() {
        let message = format!(
            "this needs {} after `{}` and has {}, as {} (`{}`)",
            plural(pair.hazard.wait_states, "wait state"),
            function.opcode_name(pair.first),
            pair.found,
            pair.hazard.reason,
            function.physical_name(pair.hazard.reg),
        );
        let [first, second] = [pair.first, pair.second].map(|it| function.instr_syntax(it).opcode);
        out.push(Diagnostic::new(&MISSING_WAIT_STATES, second, message).with_related(first, "the hazard starts here"));
    }
}

/// `waits ≈76 cycles`, or just `waits` where that is for another block or takes no time.
fn lead(view: &View<'_>, wait: InstrId) -> String {
    view.stall(wait).map_or_else(|| "waits".to_owned(), |stall| format!("waits ≈{}", cycles(stall.cycles)))
}

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    let Some(waits) = function.waits() else { return };
    for wait in function.instrs_in(range).filter(|&it| waits.counts(function, it).is_some()) {
        let line = |instr| view.line_number(function.instr_syntax(instr).range.start());
        let lines = match view.accesses().ended_by(wait).collect_vec()[..] {
            [] => continue,
            [only] => view.line_name(only),
            ref all @ [first, .., last] if all.len() > NAMED_LINES => {
                format!("{} accesses on lines {}–{}", all.len(), line(first), line(last))
            }
            ref all => format!("lines {}", all.iter().map(|&it| line(it)).join(", ")),
        };
        out.push(Hint::new(function.instr_syntax(wait).range, format!("{} for {lines}", lead(view, wait))));
    }
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, out: &mut Vec<String>) {
    let function = &view.function;
    let is_wait = |&instr: &InstrId| function.waits().is_some_and(|waits| waits.counts(function, instr).is_some());
    let Some(wait) = Spot::instr(spot).filter(is_wait) else { return };
    let accesses = view.accesses().ended_by(wait).collect_vec();
    if !accesses.is_empty() {
        out.push(format!(
            "**It {}** for {}",
            lead(view, wait),
            list(accesses.into_iter().map(|it| view.instr_link(it)))
        ));
    }
}

#[cfg(test)]
mod tests;

//! A property in the function's header that its body contradicts. Each is reported once, where it is first broken.

use mir_model::ir::{RegClass, Site, VReg};
use mir_model::target::InstrFlags;
use mir_syntax::TextRange;

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "false-property",
    severity: Severity::Error,
    summary: "The body contradicts `selected`, `regBankSelected`, `noPhis` or `noVRegs`. It is a warning where the \
              function has PHIs and lacks `tracksRegLiveness`.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\nselected: true\nbody: |\n  bb.0:\n    %0:_(s32) = G_IMPLICIT_DEF\n",
};

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    let properties = cx.function.syntax.properties;
    let mut report = |key: &str, violation: Option<(TextRange, String)>| {
        let Some((range, violation)) = violation else { return };
        let found = cx.report(&CODE, range, format!("{violation}, but the function declares `{key}`"));
        out.push(found.with_each_related(function.syntax.header_value(key).map(|it| it.range), "declared here"));
    };
    let register = |violation: &str, violates: &dyn Fn(VReg) -> bool| {
        let site =
            function.vregs.ids().filter(|&vreg| violates(vreg)).filter_map(|vreg| first_mention(cx, vreg)).min()?;
        Some((cx.function.name_range(site), format!("`{}` {violation}", cx.name(site))))
    };
    if properties.selected {
        let generic = function.instrs.entries().find(|&(id, instr)| {
            instr.flags.contains(InstrFlags::GENERIC)
                && !cx.is_opaque[id]
                && instr.opcode.is_some_and(|opcode| cx.target.is_target_independent(opcode))
        });
        let generic = generic
            .map(|(id, _)| (function.instr_syntax(id).opcode, format!("`{}` is generic", function.opcode_name(id))));
        let has_no_class =
            |vreg| matches!(function.vregs[vreg].class, RegClass::Generic | RegClass::Bank(_)) && cx.can_report(vreg);
        report("selected", generic.or_else(|| register("has no class", &has_no_class)));
    } else if properties.reg_bank_selected {
        let has_no_bank = |vreg| function.vregs[vreg].class == RegClass::Generic && cx.can_report(vreg);
        report("regBankSelected", register("has no bank", &has_no_bank));
    }
    if properties.no_phis == Some(true) {
        report("noPhis", cx.first_phi.map(|phi| (function.instr_syntax(phi).opcode, "this is a PHI".into())));
    }
    // Some targets create a few registers after allocation, and scavenge them in the same or the next pass.
    if properties.no_vregs == Some(true) && !function.syntax.is_dump {
        report("noVRegs", register("is virtual", &|_| true));
    }
    out.extend(untracked_phi(cx));
}

/// LLVM checks that a PHI's inputs are live even where it has computed no liveness, so none is.
fn untracked_phi(cx: &Context<'_>) -> Option<Diagnostic> {
    let function = cx.function;
    let syntax = &cx.function.syntax;
    let is_misspelt =
        |key: &str| key.starts_with("track") && !matches!(key, "tracksRegLiveness" | "tracksDebugUserValues");
    let is_untracked = !syntax.properties.tracks_liveness
        && !syntax.is_dump
        && !syntax.header_is_broken
        && !syntax.header.iter().any(|entry| is_misspelt(&entry.key));
    let phi = cx.first_phi.filter(|&phi| is_untracked && cx.target.is_known() && !cx.is_opaque[phi])?;
    let is_checked =
        function.cfg.is_reachable(function.parent(phi)) && function.regs(phi).any(|(_, operand)| operand.reads());
    let message = "a function with PHIs needs `tracksRegLiveness: true`";
    is_checked.then(|| cx.warn(&CODE, function.instr_syntax(phi).opcode, message))
}

/// Debug instructions may go on naming a register that is gone.
fn first_mention(cx: &Context<'_>, vreg: VReg) -> Option<Site> {
    let function = cx.function;

    function.sites(vreg).find(|site| {
        !cx.is_opaque[site.instr] && (!function.is_debug(site.instr) || function.syntax.properties.tracks_debug_values)
    })
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn each_is_reported_once() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            selected: true
            body: |
              bb.0:
                %0:_(s32) = G_IMPLICIT_DEF
              ;             ^^^^^^^^^^^^^^ error[false-property] `G_IMPLICIT_DEF` is generic
                %1:_(s32) = G_ADD %0, %0
            ",
        );
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            regBankSelected: true
            body: |
              bb.0:
                %0:gpr(s32) = G_IMPLICIT_DEF
                %1:_(s32) = G_ADD %0, %0
              ; ^^ error[false-property] `%1` has no bank
                %2:_(s32) = G_ADD %1, %1
            ",
        );
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            noVRegs: true
            body: |
              bb.0:
                %0:gr32 = MOV32ri 1
              ; ^^ error[false-property] `%0` is virtual
            ",
        );
    }

    #[test]
    fn true_ones_are_silent() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            selected: true
            regBankSelected: true
            noPhis: true
            body: |
              bb.0:
                %0:gr32 = MOV32ri 1
            ",
        );
    }

    #[test]
    fn phis_need_liveness() {
        check_verifier(
            "
            # RUN: llc -mtriple=x86_64-- %s
            ---
            name: f
            body: |
              bb.0:
                %0:gr32 = MOV32ri 1
              bb.1:
                %1:gr32 = PHI %0, %bb.0
              ;           ^^^ warning[false-property]
            ",
        );
    }
}

//! A virtual register that can be read before it is written. `virtual_liveness` finds the read.

use mir_model::ids::Id;
use mir_model::ir::{Site, VReg};

use super::{Code, Context, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "use-before-definition",
    severity: Severity::Error,
    summary: "Some path from the entry reaches a read of a virtual register without passing a definition. In SSA form, \
              the definition does not dominate the use. `llc` lets this through in the entry block, where outside SSA form \
              it is information.",
    example: "bb.0:\n  %1:gr32 = COPY %0\n  %0:gr32 = MOV32ri 1\n",
};

pub(super) fn diagnostic(cx: &Context<'_>, vreg: VReg, read: Site) -> Diagnostic {
    let function = cx.function;
    let name = function.vreg_name(vreg);
    let defs = function.defs(vreg);
    let block_of = |site: &Site| function.parent(site.instr);
    let incoming = function.phi_source(read);
    let message = match (incoming, defs) {
        (Some(from), _) => {
            format!("`{name}` is not defined on every path to the end of `{}`", function.block_name(from))
        }
        _ if function.reg_at(read).is_def() => {
            format!("writing a part of `{name}` keeps the rest, which may not be defined yet; is `undef` missing?")
        }
        (_, [def]) if block_of(def) == block_of(&read) => format!("`{name}` is used before its definition"),
        (_, [def]) => {
            format!("the definition of `{name}` in `{}` does not dominate this use", function.block_name(block_of(def)))
        }
        _ => format!("`{name}` is not defined on every path to this use"),
    };
    // LLVM accepts this in the entry block, and outside SSA form its own tests rely on that.
    let is_tolerated = !function.is_ssa && incoming.is_none() && block_of(&read).index() == 0;
    let range = cx.function.name_range(read);
    let found = if is_tolerated { cx.inform(&CODE, range, message) } else { cx.report(&CODE, range, message) };
    found.with_each_related(defs.iter().find(|&&def| def != read).map(|&def| function.name_range(def)), "defined here")
}

#[cfg(test)]
mod tests {
    use mir_testing::check_verifier;

    #[test]
    fn a_definition_dominates_its_uses() {
        check_verifier(
            "
            bb.0:
              %1:gr32 = COPY %0
            ;                ^^ error[use-before-definition] `%0` is used before its definition
              %0:gr32 = MOV32ri 1
              JCC_1 %bb.2, 4, implicit undef $eflags
            bb.1:
              %2:gr32 = MOV32ri 2
              %3:gr32 = MOV32ri 3
            bb.2:
              %4:gr32 = PHI %2, %bb.0, %3, %bb.1
            ;               ^^ error[use-before-definition] `%2` is not defined on every path to the end of `bb.0`
              $eax = COPY %3
            ;             ^^ error[use-before-definition] the definition of `%3` in `bb.1` does not dominate
            ",
        );
    }

    #[test]
    fn several_definitions_may_cover_the_paths_and_dead_code_needs_none() {
        check_verifier(
            "
            bb.0:
              JCC_1 %bb.2, 4, implicit undef $eflags
            bb.1:
              %0:gr32 = MOV32ri 1
              JMP_1 %bb.3
            bb.2:
              %0:gr32 = MOV32ri 2
            bb.3:
              RET 0, %0
            bb.4:
              RET 0, %0
            ",
        );
    }
}

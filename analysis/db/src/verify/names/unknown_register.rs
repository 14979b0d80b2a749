//! A physical register that the target lacks.

use mir_model::ir::{Includes, Reg, Site};
use mir_syntax::ast::RefKind;

use super::{Check, Code, Severity, Vocabulary};

pub(super) const CODE: Code = Code {
    name: "unknown-register",
    severity: Severity::Warning,
    summary: "The target has no such physical register. Their names are in lower case.",
    example: "bb.0:\n  $eex = MOV32ri 1\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let text = check.text;
    let function = check.function;
    let operands = function.instrs.ids().filter(|&id| function.includes(id, Includes::UNKNOWN)).flat_map(|id| {
        let unknown = function.regs(id).filter(|(_, operand)| operand.reg == Reg::Unknown);
        unknown.map(move |(index, _)| function.name_range(Site::new(id, index)))
    });
    let live_ins = function.blocks().flat_map(|block| function.written_live_ins(block));
    let live_ins = live_ins.filter(|(_, reg)| reg.is_none()).map(|(written, _)| written.name);
    let others = live_ins.chain(check.references(RefKind::PhysicalRegister).map(|reference| reference.range));
    let others = others.filter(|&range| &text[range] != "$noreg" && check.target.register(&text[range][1..]).is_none());
    for range in operands.chain(others) {
        check.unknown_in(Vocabulary::Registers, &CODE, &check.of_target("register"), range, "$");
    }
}

#[cfg(test)]
mod tests {
    use mir_testing::check_fix;

    use crate::verify::names::testing::check_with;

    #[test]
    fn registers_are_checked_wherever_they_stand() {
        check_with(
            "",
            "
            liveins: [ { reg: '$eddi' }, { reg: '$esi' } ]
            #                  ^^^^^ warning[unknown-register]
            body: |
              bb.0:
                liveins: $esi, $EDI
              ;                ^^^^ warning[unknown-register]
                CFI_INSTRUCTION offset $rpb, -16
              ;                        ^^^^ warning[unknown-register]
                $eex = COPY $noreg
              ; ^^^^ warning[unknown-register]
            ",
        );
    }

    #[test]
    fn the_fix_corrects_the_case() {
        check_fix("bb.0:\n  $E<|>AX = MOV32ri 1", "Change to", "bb.0:\n  $eax = MOV32ri 1");
    }
}

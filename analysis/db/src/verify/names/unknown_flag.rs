//! A flag of an instruction, an operand or a memory operand that LLVM lacks.

use mir_syntax::ast::{MiFlags, RefKind, RegFlags};
use mir_syntax::{TextRange, range_of};

use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "unknown-flag",
    severity: Severity::Warning,
    summary: "There is no such instruction flag, register flag, target flag or memory-operand flag.",
    example: "bb.0:\n  $eax = frame-stup MOV32ri 1\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    for reference in &check.syntax.references {
        let range = reference.range;
        match reference.kind {
            RefKind::UnknownInstrFlag => {
                check.unknown_among(MiFlags::WORDS.iter().map(|flag| flag.0), &CODE, "instruction flag", range);
            }
            RefKind::UnknownRegisterFlag if MiFlags::from_word(&check.text[range]).is_none() => {
                let words = RegFlags::WORDS.iter().map(|flag| flag.0).chain(["implicit-def"]);
                check.unknown_among(words, &CODE, "register flag", range);
            }
            RefKind::TargetFlag => target_flag(check, range),
            RefKind::MemoryFlag => {
                let name = check.text[range].trim_matches('"');
                if !check.target.memory_flag_names().any(|known| known == name) {
                    let what = check.of_target("memory-operand flag");
                    check.unknown_among(check.target.memory_flag_names(), &CODE, &what, range_of(check.text, name));
                }
            }
            _ => {}
        }
    }
}

fn target_flag(check: &mut Check<'_>, range: TextRange) {
    let name = &check.text[range];
    let target = check.target;
    if target.direct_flag_names().any(|known| known == name) {
        if check.text[..range.start().into()].trim_ascii_end().ends_with(',') {
            let message = format!("in {}, `{name}` can only be the first of an operand's target flags", check.llvm());
            check.report(Diagnostic::new(&CODE, range, message));
        }
    } else if !target.bitmask_flag_names().any(|known| known == name)
        && !target.arch_tables().earlier_target_flags.contains(&name)
    {
        let names = target.direct_flag_names().chain(target.bitmask_flag_names());
        check.unknown_among(names, &CODE, &check.of_target("target flag"), range);
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check;

    #[test]
    fn instruction_and_register_flags() {
        check(
            "
            bb.0:
              $eax = frame-stup nsw MOV32ri 1
            ;        ^^^^^^^^^^ warning[unknown-flag]
              $eax = MOV32r0 implict-def $eflags
            ;                ^^^^^^^^^^^ warning[unknown-flag]
            ",
        );
    }

    #[test]
    fn the_flags_of_a_target() {
        check(
            r#"
            # -mtriple=aarch64
            bb.0:
              $x0 = ADRP target-flags(aarch64-pageoff, aarch64-nc) &a
              $x0 = ADRP target-flags(aarch64-pag) &a
            ;                         ^^^^^^^^^^^ warning[unknown-flag]
              $x0 = ADRP target-flags(aarch64-nc, aarch64-page) &a
            ;                                     ^^^^^^^^^^^^ warning[unknown-flag] in LLVM
              $x0 = LDRXui $x0, 0 :: ("aarch64-suppress-pair" "strided" load (s64))
            ;                                                  ^^^^^^^ warning[unknown-flag]
            "#,
        );
    }

    #[test]
    fn an_earlier_spelling_is_accepted() {
        check(
            "
            # -mtriple=riscv64
            bb.0:
              PseudoCALL target-flags(riscv-plt) &memcpy
            ",
        );
    }
}

//! A bare word that is no register mask, or a target index that the target lacks.

use mir_syntax::ast::RefKind;

use super::{Check, Code, Severity, Vocabulary, suggesting};

pub(super) const CODE: Code = Code {
    name: "unknown-operand",
    severity: Severity::Warning,
    summary: "The target has no such register mask or target index. A word alone as an operand is a register mask.",
    example: "bb.0:\n  CALL64pcrel32 &f, csr_46, implicit $rsp, implicit $ssp\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let target = check.target;
    for range in check.references(RefKind::RegisterMask).map(|reference| reference.range) {
        let name = &check.text[range];
        if target.mask(name).is_some() {
            continue;
        }
        if name == "noreg" || target.register(name).is_some() {
            let message = "a physical register starts with `$`";
            check.report(suggesting(&super::wrong_sigil::CODE, &[range], message, &[format!("${name}")]));
        } else if check.function.instrs_in(range).all(|instr| !check.function.instrs[instr].is_opaque) {
            check.unknown_in(Vocabulary::Masks, &CODE, &check.of_target("register mask or other operand"), range, "");
        }
    }
    for range in check.references(RefKind::TargetIndex).map(|reference| reference.range) {
        if !target.target_index_names().any(|known| known == &check.text[range]) {
            check.unknown_among(target.target_index_names(), &CODE, &check.of_target("target index"), range);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check;

    #[test]
    fn a_bare_word_is_a_mask_or_a_register_without_its_sigil() {
        check(
            "
            bb.0:
              CALL64pcrel32 &f, csr_64
              CALL64pcrel32 &f, csr_46
            ;                   ^^^^^^ warning[unknown-operand]
              $eax = COPY edi
            ;             ^^^ error[wrong-sigil] a physical register starts with `$`; did you mean `$edi`?
              $eax = MOV32ri target-index(start)
            ;                             ^^^^^ warning[unknown-operand]
            ",
        );
    }
}

//! A reference to a stack object, constant or jump table that the header does not declare.

use mir_syntax::ast::RefKind;

use super::{Check, Code, Severity, suggesting};

pub(super) const CODE: Code = Code {
    name: "undefined-object",
    severity: Severity::Error,
    summary: "The function's `stack`, `fixedStack`, `constants` or `jumpTable` has no entry with this `id`.",
    example: "bb.0:\n  $eax = MOV32rm %stack.0, 1, $noreg, 0, $noreg\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    if check.may_lack_declarations {
        return;
    }
    let mentions = check.syntax.references.iter().filter(|reference| key(reference.kind).is_some());
    let mentions = mentions.filter_map(|reference| Some(((reference.kind, reference.number?), reference.range)));
    let missing = mentions.filter(|&((kind, number), _)| check.function.object(kind, number).is_none());
    check.report_once_each(missing, |check, (kind, number), ranges| {
        let message = format!("`{}:` declares no `{}{number}`", key(kind).unwrap_or_default(), kind.sigil());
        let other_stack = match kind {
            RefKind::Stack => Some(RefKind::FixedStack),
            RefKind::FixedStack => Some(RefKind::Stack),
            _ => None,
        };
        let twin = other_stack.filter(|&other| check.function.object(other, number).is_some());
        let twin: Vec<_> = twin.iter().map(|&other| format!("{}{number}", other.sigil())).collect();
        suggesting(&CODE, ranges, message, &twin)
    });
}

/// The YAML key that declares such objects.
fn key(kind: RefKind) -> Option<&'static str> {
    RefKind::DECLARED.into_iter().find_map(|(declared, key)| (declared == kind).then_some(key))
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn each_missing_object_is_reported_once() {
        check_with("", "
            fixedStack: [ { id: 0 } ]
            body: |
              bb.0:
                $eax = MOV32rm %stack.0, 1, _, 0, _ :: (load (s32) from %stack.0)
              ;                ^^^^^^^^ error[undefined-object] `stack:` declares no `%stack.0`; did you mean `%fixed-stack.0`?
                $eax = MOV32rm %fixed-stack.0, 1, _, %const.1, _
              ;                                      ^^^^^^^^ error[undefined-object] `constants:` declares no `%const.1`
            ");
    }

    #[test]
    fn a_misspelt_key_is_the_root_cause() {
        check_with(
            "",
            "
            stack: [ { idd: 0, size: 4 } ]
            #          ^^^ warning[unknown-key]
            body: |
              bb.0:
                $eax = MOV32rm %stack.0, 1, _, 0, _
            ",
        );
    }
}

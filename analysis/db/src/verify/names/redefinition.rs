//! One name declared twice.

use mir_syntax::TextRange;
use mir_syntax::ast::RefKind;
use rustc_hash::FxHashMap;

use super::{Check, Code, Diagnostic, Severity};

pub(super) const CODE: Code = Code {
    name: "redefinition",
    severity: Severity::Error,
    summary: "A function, block, row of `registers`, stack object, constant, jump table, metadata node or YAML key is declared twice.",
    example: "bb.0:\n  NOOP\nbb.0:\n  RET64\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let syntax = check.syntax;
    for block in function.blocks() {
        let written = function.block_syntax(block);
        let first = written.number.and_then(|number| function.block_numbered(number)).unwrap_or(block);
        if first != block {
            let name = function.block_name(block).to_string();
            check.report(repeated(&name, written.label, function.block_syntax(first).label));
        }
    }
    // Rows give registers their ids, so there are as many such registers as rows unless one is repeated.
    if function.vregs.iter().filter(|info| info.row.is_some()).count() < syntax.registers.len() {
        let rows = syntax.registers.iter().map(|row| (("%", row.number), row.id));
        report_duplicates(check, rows);
    }
    report_duplicates(check, syntax.objects.iter().map(|object| ((object.kind.sigil(), object.number), object.id)));
    for object in syntax.objects.iter().filter(|object| object.kind == RefKind::Metadata) {
        if check.ir.module.is_some_and(|(module, _)| module.metadata(object.number).is_some()) {
            let message = format!("`!{}` is already defined in the IR module", object.number);
            check.report(Diagnostic::new(&CODE, object.id, message));
        }
    }
}

/// Reports a second `name:` in one YAML document. The two functions' declarations are mixed, so nothing else holds.
pub(super) fn is_two_functions(check: &mut Check<'_>) -> bool {
    let Some(second) = check.syntax.header.iter().filter(|entry| &*entry.key == "name").nth(1) else { return false };
    let message = "this function already has a name; is `---` missing above this line?";
    check.report(Diagnostic::new(&CODE, second.key_range, message));
    true
}

pub(super) fn repeated(name: &str, range: TextRange, first: TextRange) -> Diagnostic {
    Diagnostic::new(&CODE, range, format!("`{name}` is already defined")).with_related(first, "first defined here")
}

fn report_duplicates<'s>(check: &mut Check<'_>, declarations: impl Iterator<Item = ((&'s str, u32), TextRange)>) {
    let mut firsts = FxHashMap::default();
    for ((sigil, number), range) in declarations {
        let first = *firsts.entry((sigil, number)).or_insert(range);
        if first != range {
            check.report(repeated(&format!("{sigil}{number}"), range, first));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn each_kind_has_its_own_numbers() {
        check_with(
            "",
            "
            registers:
              - { id: 0, class: gr32 }
              - { id: 0, class: gr64 }
              #       ^ error[redefinition] `%0` is already defined
            fixedStack: [ { id: 0 } ]
            stack: [ { id: 0, size: 4 }, { id: 0, size: 4 } ]
            #                                  ^ error[redefinition] `%stack.0` is already defined
            body: |
              bb.0:
                NOOP
                bb.0:
              ; ^^^^ error[redefinition] `bb.0` is already defined
            ",
        );
    }
}

//! `%bb.1.name` or `%stack.0.name` where the number belongs to another name.

use mir_syntax::ast::{BlockFlags, RefKind};
use mir_syntax::module::unquote;

use super::{Check, Code, Severity, suggesting};

pub(super) const CODE: Code = Code {
    name: "name-mismatch",
    severity: Severity::Error,
    summary: "The name after the number of a block or a stack object is not the one that it is declared with. The number decides, and the name may be left out.",
    example: "bb.0:\n  JMP_1 %bb.0.loop\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    for reference in &check.syntax.references {
        let (Some(number), RefKind::Block | RefKind::Stack) = (reference.number, reference.kind) else { continue };
        let Some((written, _)) = check.name_after_number(reference.range) else { continue };
        let (sigil, declared) = match reference.kind {
            RefKind::Block => ("%bb.", block_name(check, number)),
            _ if check.may_lack_declarations => continue,
            _ => (RefKind::Stack.sigil(), check.function.object(RefKind::Stack, number).map(|object| &*object.name)),
        };
        let Some(declared) = declared.filter(|&declared| unquote(declared) != written) else { continue };
        // Then the declaration is what is misspelt.
        if !declared.is_empty() && check.ir.locals().is_some_and(|locals| locals.get(&unquote(declared)).is_none()) {
            continue;
        }
        let (message, corrected) = match declared {
            "" => (format!("`{sigil}{number}` has no name"), format!("{sigil}{number}")),
            _ if declared.contains('"') => {
                (format!("`{sigil}{number}` is named `{declared}`"), format!("{sigil}{number}"))
            }
            _ => (format!("`{sigil}{number}` is named `{declared}`"), format!("{sigil}{number}.{declared}")),
        };
        check.report(suggesting(&CODE, &[reference.range], message, &[corrected]));
    }
}

/// The name in the block's label, or else that of the IR block among its attributes. It is empty if there is neither.
fn block_name<'a>(check: &Check<'a>, number: u32) -> Option<&'a str> {
    let block = check.function.block_numbered(number)?;
    let name = check.function.ir_block_name(block).filter(|name| name.parse::<u32>().is_err());
    (!check.function.block_syntax(block).flags.contains(BlockFlags::BROKEN_HEADER)).then(|| name.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    #[test]
    fn a_name_is_optional_but_must_agree() {
        check_with(
            "",
            "
            stack: [ { id: 0, size: 4 } ]
            body: |
              bb.0.entry:
                $eax = MOV32rm %stack.0.x, 1, _, 0, _
              ;                ^^^^^^^^^^ error[name-mismatch] `%stack.0` has no name; did you mean `%stack.0`?
                JMP_1 %bb.0.exit
              ;       ^^^^^^^^^^ error[name-mismatch] `%bb.0` is named `entry`; did you mean `%bb.0.entry`?
                JMP_1 %bb.0.entry
                JMP_1 %bb.0
            ",
        );
    }
}

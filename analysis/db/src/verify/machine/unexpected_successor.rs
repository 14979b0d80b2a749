//! A listed successor that nothing leads to, or that is listed twice.

use mir_syntax::TextRange;
use mir_syntax::ast::Successor;
use rustc_hash::FxHashSet;

use super::block_exit::Exit;
use super::{Code, Context, Diagnostic, Severity, TextEdit};

pub(super) const CODE: Code = Code {
    name: "unexpected-successor",
    severity: Severity::Warning,
    summary: "A block lists a successor twice, or lists one that is neither a branch target, the block it falls through \
              to, a landing pad nor a target of inline assembly.",
    example: "bb.0:\n  successors: %bb.1, %bb.2\n  JMP_1 %bb.2\nbb.1:\n  RET64\nbb.2:\n  RET64\n",
};

pub(super) fn check(cx: &Context<'_>, exit: &Exit) -> Option<Diagnostic> {
    let function = cx.function;
    let listed = function.syntax.successors_of(function.block_syntax(exit.block));
    let is_distinct = listed.len() < 2 || matches!(listed, [a, b] if a.number != b.number);
    let mut seen = FxHashSet::default();
    let repeated = if is_distinct { None } else { listed.iter().position(|successor| !seen.insert(successor.number)) };
    let position = repeated.or_else(|| exit.unexplained(cx))?;
    let successor = listed.get(position)?;
    let from = function.block_name(exit.block);
    let Successor { number: to, range, .. } = *successor;
    let found = match repeated {
        Some(_) => cx.report(&CODE, range, format!("`{from}` may list `bb.{to}` only once")),
        None => {
            exit.report(cx, &CODE, range, format!("`{from}` has no branch or fall-through to its successor `bb.{to}`"))
        }
    };
    let with_comma = match (position.checked_sub(1), listed.get(position + 1)) {
        _ if function.syntax.is_dump => return Some(found),
        (Some(previous), _) => TextRange::new(listed[previous].range.end(), successor.range.end()),
        (None, Some(next)) => TextRange::new(successor.range.start(), next.range.start()),
        (None, None) => successor.range,
    };
    // Neighbours on two `successors:` lines have more than a comma between them.
    if cx.text(with_comma).contains(['\n', '\r']) {
        return Some(found);
    }
    Some(found.with_fix(format!("Remove `%bb.{to}` from the successors"), [TextEdit::delete(with_comma)]))
}

#[cfg(test)]
mod tests {
    use mir_testing::{check_fix, check_verifier};

    #[test]
    fn a_successor_needs_a_reason() {
        check_verifier(
            "
            bb.0:
              successors: %bb.1, %bb.2
            ;             ^^^^^ warning[unexpected-successor]
              JMP_1 %bb.2
            bb.1:
              successors: %bb.2, %bb.2
            ;                    ^^^^^ warning[unexpected-successor]
            bb.2:
              successors: %bb.3, %bb.4
            bb.3:
              successors: %bb.1, %bb.2
              JMP64r undef $rax
            bb.4 (landing-pad):
              RET64
            ",
        );
    }

    #[test]
    fn the_fix_removes_it() {
        check_fix(
            "bb.0:\n  successors: <|>%bb.1, %bb.2\n  JMP_1 %bb.2\nbb.1:\n  RET64\nbb.2:\n  RET64",
            "Remove `%bb.1`",
            "bb.0:\n  successors: %bb.2\n  JMP_1 %bb.2\nbb.1:\n  RET64\nbb.2:\n  RET64",
        );
    }
}

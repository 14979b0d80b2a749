//! A reference to a block that the function lacks.

use mir_syntax::ast::{BlockFlags, RefKind};
use rustc_hash::FxHashMap;

use super::{Check, Code, Severity, suggesting};

pub(super) const CODE: Code = Code {
    name: "undefined-block",
    severity: Severity::Error,
    summary: "No block of the function has this number.",
    example: "bb.0:\n  JMP_1 %bb.4\n",
};

pub(super) fn check(check: &mut Check<'_>) {
    let function = check.function;
    let syntax = check.syntax;
    let mentions = check.references(RefKind::Block).filter_map(|reference| Some((reference.number?, reference.range)));
    let mentions: Vec<_> = mentions.filter(|&(number, _)| function.block_numbered(number).is_none()).collect();
    let is_label_lost =
        |block: &mir_syntax::ast::Block| block.number.is_none() && block.flags.contains(BlockFlags::BROKEN_HEADER);
    if mentions.is_empty()
        || syntax.blocks.iter().any(is_label_lost)
        || (syntax.body.is_none() && check.may_lack_declarations)
    {
        return;
    }
    let by_name: FxHashMap<_, _> =
        syntax.blocks.iter().filter_map(|block| Some((check.name_after_number(block.label)?.0, block.label))).collect();
    check.report_once_each(mentions, |check, number, ranges| {
        let same_named = check.name_after_number(ranges[0]).and_then(|(name, _)| by_name.get(name));
        let same_named: Vec<_> = same_named.iter().map(|&&label| format!("%{}", &check.text[label])).collect();
        suggesting(&CODE, ranges, format!("this function has no block `bb.{number}`"), &same_named)
    });
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::{check, check_with};

    #[test]
    fn a_missing_block_is_reported_once() {
        check(
            "
            bb.0:
              successors: %bb.4, %bb.0
            ;             ^^^^^ error[undefined-block] this function has no block `bb.4`
              JMP_1 %bb.4
            ",
        );
    }

    #[test]
    fn a_name_tells_which_block_was_meant() {
        check_with(
            "",
            "
            body: |
              bb.0.entry:
                JMP_1 %bb.1.entry
              ;       ^^^^^^^^^^^ error[undefined-block] this function has no block `bb.1`; did you mean `%bb.0.entry`?
            ",
        );
    }

    #[test]
    fn a_malformed_label_may_be_the_missing_one() {
        check(
            "
            bb.0:
              JMP_1 %bb.1
              bb1:
            ; ^^^ error[syntax-error]
            ",
        );
    }
}

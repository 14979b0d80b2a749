//! A reference to a block that the function lacks.

use itertools::Itertools;
use mir_model::ids::{BlockId, Id};
use mir_model::ir::{Function, Operand};
use mir_model::target::InstrFlags;
use mir_syntax::TextRange;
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
        let meant = if let [only] = *ranges { counterpart(function, only) } else { None };
        let meant = meant.map(|block| function.block_syntax(block).label).into_iter().chain(same_named.copied());
        let meant: Vec<_> = meant.dedup().map(|label| format!("%{}", &check.text[label])).collect();
        suggesting(&CODE, ranges, format!("this function has no block `bb.{number}`"), &meant)
    });
}

/// For a branch, the one successor that its block lists and does not reach. For a successor, the one block that a
/// branch names and the list lacks.
fn counterpart(function: &Function, mention: TextRange) -> Option<BlockId> {
    let syntax = &function.syntax;
    let block = syntax.blocks.partition_point(|block| block.label.start() <= mention.start()).checked_sub(1)?;
    let (block, next) = (BlockId::new(block), BlockId::new(block + 1));
    let is_in_list = function.block_syntax(block).successor_list?.contains_range(mention);
    let listed = function.cfg.successors(block);
    let branches = function.instrs_of(block).filter(|&instr| function.instrs[instr].flags.contains(InstrFlags::BRANCH));
    let named = branches.clone().flat_map(|instr| function.operands(instr));
    let mut reached: Vec<_> = named.filter_map(|it| if let Operand::Block(to) = it { *to } else { None }).collect();
    let last = function.instrs_of(block).rfind(|&instr| !function.is_debug(instr));
    if next.index() < function.cfg.len()
        && last.is_none_or(|last| !function.instrs[last].flags.contains(InstrFlags::BARRIER))
    {
        reached.push(next);
    }
    let is_branch = branches.clone().any(|instr| function.instr_syntax(instr).range.contains_range(mention));
    let (candidates, taken) = if is_in_list { (&reached[..], listed) } else { (listed, &reached[..]) };
    let left = candidates.iter().filter(|to| (is_in_list || is_branch) && !taken.contains(to));
    left.copied().filter(|&to| !function.is_entered_abnormally(to)).all_equal_value().ok()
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
    fn the_branches_and_the_successors_tell_each_other_which_block_was_meant() {
        let right = "bb.0:\n  successors: %bb.2, %bb.1\n  JCC_1 %bb.2, 4, implicit undef $eflags\nbb.1:\n  RET64\nbb.2:\n  RET64";
        for (old, new, meant) in
            [("JCC_1 %bb.2", "JCC_1 <|>%bb.9", 2), (": %bb.2", ": <|>%bb.9", 2), (", %bb.1", ", <|>%bb.9", 1)]
        {
            mir_testing::check_fix(&right.replace(old, new), &format!("Change to `%bb.{meant}`"), right);
        }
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

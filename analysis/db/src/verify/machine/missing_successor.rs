//! A block that control can reach from another, which does not list it.

use mir_model::ids::BlockId;
use mir_syntax::span;

use super::block_exit::Exit;
use super::{Code, Context, Diagnostic, Severity, TextEdit};

pub(super) const CODE: Code = Code {
    name: "missing-successor",
    severity: Severity::Error,
    summary: "A block branches or conditionally falls through to a block that its `successors:` leaves out, or falls off \
              the end of the function. It is information where LLVM does not check, as with generic branches.",
    example: "bb.0:\n  successors: %bb.1\n  JMP_1 %bb.2\nbb.1:\n  RET64\nbb.2:\n  RET64\n",
};

pub(super) fn check(cx: &Context<'_>, exit: &Exit) -> Option<Diagnostic> {
    let function = cx.function;
    let from = function.block_name(exit.block);
    let (missing, range, verb) = match exit.targets.iter().find(|(target, _)| !exit.lists(*target)) {
        Some(&(target, range)) => (target, range, "branches"),
        None if !exit.is_understood => return None,
        None => {
            let range = function.instr_syntax(exit.conditional?).opcode;
            let Some(next) = exit.next else {
                let message = "if this branch is not taken, control falls off the end of the function";
                return Some(exit.report(cx, &CODE, range, message));
            };
            (Some(next).filter(|&next| !exit.lists(next))?, range, "can fall through")
        }
    };
    let to = function.block_name(missing);
    let found = exit.report(cx, &CODE, range, format!("`{from}` {verb} to `{to}`, which is not among its successors"));
    Some(if function.syntax.is_dump { found } else { with_fixes(cx, exit, missing, found) })
}

fn with_fixes(cx: &Context<'_>, exit: &Exit, missing: BlockId, found: Diagnostic) -> Diagnostic {
    let block = cx.function.block_syntax(exit.block);
    let Some(list) = block.successor_list else { return found };
    let listed = cx.function.syntax.successors_of(block);
    let name = format!("%{}", cx.function.block_name(missing));
    let found = found.with_related(list, "the successors");
    if let Some(stale) = exit.unexplained(cx).and_then(|position| listed.get(position)) {
        let old = cx.text(stale.range).split('(').next().unwrap_or_default().trim_ascii_end();
        let edit = TextEdit::replace(span(stale.range.start().into(), old.len()), &name);
        // The list and the PHIs that agree with it outvote one branch.
        let branches = exit.targets.iter().filter(|&&(target, _)| target == missing);
        let found = found.with_fix(
            format!("Branch to the listed successor `{old}`"),
            branches.map(|&(_, range)| TextEdit::replace(range, old)),
        );
        return found.with_fix(format!("Replace the successor `{old}` with `{name}`"), [edit]);
    }
    // An edge without a weight among edges with one would never be taken, so it gets their mean.
    let total: u64 = listed.iter().filter_map(|successor| successor.weight).map(u64::from).sum();
    let weight = if total > 0 { format!("({:#010x})", total / listed.len() as u64) } else { String::new() };
    let edit = match listed.last() {
        Some(last) => TextEdit::insert(last.range.end(), format!(", {name}{weight}")),
        None => TextEdit::insert(list.end(), format!(" {name}")),
    };
    found.with_fix(format!("Add `{name}` to the successors"), [edit])
}

#[cfg(test)]
mod tests {
    use mir_testing::{at_cursor, check_fix, check_verifier};

    #[test]
    fn branches_and_conditional_fall_through_are_listed() {
        check_verifier(
            "
            bb.0:
              successors: %bb.1
              JCC_1 %bb.2, 4, implicit undef $eflags
            ;       ^^^^^ error[missing-successor] `bb.0` branches to `bb.2`
            bb.1:
              successors: %bb.1
              JCC_1 %bb.1, 4, implicit undef $eflags
            ; ^^^^^ error[missing-successor] `bb.1` can fall through to `bb.2`
            bb.2:
              JCC_1 %bb.1, 4, implicit undef $eflags
            ; ^^^^^ error[missing-successor] if this branch is not taken
            ",
        );
    }

    #[test]
    fn a_loop_end_without_a_counter_does_not_fall_through() {
        mir_testing::check_diagnostics(
            "# -mtriple=thumbv8.1m.main -mcpu=cortex-m55\nbb.0:\n  successors: %bb.0\n  t2LE %bb.0\nbb.1:\n  successors: %bb.1\n  t2LE %bb.1",
            |_| true,
        );
    }

    #[test]
    fn a_block_may_just_stop_and_generic_branches_are_no_error() {
        check_verifier(
            "
            bb.0:
              successors:
              NOOP
            bb.1:
              successors: %bb.1
              G_BR %bb.2
            bb.2:
              RET64
            ",
        );
    }

    #[test]
    fn the_fix_gives_the_new_edge_a_weight() {
        check_fix(
            "bb.0:\n  successors: %bb.1(0x80000000)\n  JCC_1 <|>%bb.2, 4, implicit undef $eflags\nbb.1:\n  RET64\nbb.2:\n  RET64",
            "Add `%bb.2`",
            "bb.0:\n  successors: %bb.1(0x80000000), %bb.2(0x80000000)\n  JCC_1 %bb.2, 4, implicit undef $eflags\nbb.1:\n  RET64\nbb.2:\n  RET64",
        );
    }

    #[test]
    fn a_mistyped_branch_goes_back_to_the_successor_whose_phi_expects_it() {
        let typed = "bb.0:\n  successors: %bb.1\n  %0:gr32 = MOV32ri 1\n  JMP_1 <|>%bb.2\n\
                     bb.1:\n  %1:gr32 = PHI %0, %bb.0\n  JMP_1 %bb.2\nbb.2:\n  %2:gr32 = PHI %1, %bb.1\n  RET64";
        let (document, offset) = at_cursor(typed);
        let actions = mir_testing::fixes(&document, mir_syntax::TextRange::empty(offset));
        assert_eq!(actions[0].fix.title, "Branch to the listed successor `%bb.1`");
        assert!(actions.iter().all(|action| !action.fix.title.starts_with("Replace the successor")));
        check_fix(typed, "Branch to", &typed.replace("<|>%bb.2", "%bb.1"));
    }

    #[test]
    fn the_fix_replaces_a_stale_successor() {
        check_fix(
            "bb.0:\n  successors: %bb.1(1)\n  JMP_1 <|>%bb.2\nbb.1:\n  RET64\nbb.2:\n  RET64",
            "Replace the successor",
            "bb.0:\n  successors: %bb.2(1)\n  JMP_1 %bb.2\nbb.1:\n  RET64\nbb.2:\n  RET64",
        );
    }
}

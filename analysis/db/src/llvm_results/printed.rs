//! Finds the instruction that a message of LLVM's has printed.

use mir_model::ir::{Function, InstrId};
use mir_syntax::statement::{Statement, lex};
use mir_syntax::{Line, line_at};

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Slot,
    Text,
    Result,
    Opcode,
}

/// Those of `instrs` that are most like `printed`, which has the slot index `slot`. There is at least one.
pub(super) fn named_instrs(
    function: &Function,
    instrs: impl Iterator<Item = InstrId>,
    printed: &str,
    slot: Option<&str>,
) -> Option<(Likeness, Vec<InstrId>)> {
    let tokens = lex(Line { start: 0, text: printed, next: 0 });
    let at = Statement(&tokens).opcode()?;
    let result = tokens[..at].iter().find_map(|token| function.vreg_named(token.text));
    let likeness = |instr| {
        let line = line_at(&function.text, function.instr_syntax(instr).range.start());
        if slot.is_some() && line.text.split_ascii_whitespace().next() == slot {
            Likeness::Slot
        } else if mir_syntax::without_index(line).content().trim_end_matches([' ', '{']) == printed {
            Likeness::Text
        } else if result.is_some() && function.virtual_results(instr).next() == result {
            Likeness::Result
        } else {
            Likeness::Opcode
        }
    };
    let alike: Vec<_> =
        instrs.filter(|&it| function.opcode_name(it) == tokens[at].text).map(|it| (likeness(it), it)).collect();
    let best = alike.iter().map(|it| it.0).min()?;
    Some((best, alike.into_iter().filter(|it| it.0 == best).map(|it| it.1).collect()))
}

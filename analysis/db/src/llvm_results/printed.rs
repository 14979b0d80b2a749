//! Finds the instruction that a message of LLVM's has printed.

use mir_model::ir::{BlockId, Function, InstrId, VReg};
use mir_passes::diff::mix;
use mir_syntax::statement::{Statement, lex};
use mir_syntax::{Line, line_at};
use rustc_hash::FxHashMap;

use crate::View;

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    Slot,
    Text,
    Result,
    Opcode,
}

/// A function's instructions by each likeness, in their block and in the whole function. A log may have a report for each.
pub(crate) struct Index(FxHashMap<u64, Vec<InstrId>>);

/// Those in `block`, or else in the function, that are most like `printed`, which has the slot index `slot`. There is
/// at least one.
pub(super) fn named_instrs<'a>(
    function: &Function,
    Index(index): &'a Index,
    block: Option<BlockId>,
    printed: &str,
    slot: Option<&str>,
) -> Option<(Likeness, &'a [InstrId])> {
    let tokens = lex(Line { start: 0, text: printed, next: 0 });
    let at = Statement(&tokens).opcode()?;
    let result = tokens[..at].iter().find_map(|token| function.vreg_named(token.text));
    let mut keys = keys(tokens[at].text, slot, printed, result);
    keys.find_map(|(likeness, key)| Some((likeness, &**index.get(&mix((block, key)))?)))
}

impl Index {
    pub(super) fn of<'a>(view: &View<'a>) -> &'a Self {
        view.chunk.caches.printed_instrs.get_or_init(|| Self::new(&view.function))
    }

    pub(super) fn new(function: &Function) -> Self {
        let mut all = FxHashMap::<_, Vec<_>>::default();
        for instr in function.instrs.ids() {
            let line = line_at(&function.text, function.instr_syntax(instr).range.start());
            let text = mir_syntax::without_index(line).content().trim_end_matches([' ', '{']);
            let slot = line.text.split_ascii_whitespace().next();
            for (_, key) in keys(function.opcode_name(instr), slot, text, function.virtual_results(instr).next()) {
                for block in [Some(function.parent(instr)), None] {
                    all.entry(mix((block, key))).or_default().push(instr);
                }
            }
        }
        Self(all)
    }
}

fn keys(
    opcode: &str,
    slot: Option<&str>,
    text: &str,
    result: Option<VReg>,
) -> impl Iterator<Item = (Likeness, u64)> + use<> {
    let all = [
        (Likeness::Slot, slot.map(mix)),
        (Likeness::Text, Some(mix(text))),
        (Likeness::Result, result.map(mix)),
        (Likeness::Opcode, Some(0)),
    ];
    all.map(|(likeness, key)| Some((likeness, mix((likeness as u8, opcode, key?))))).into_iter().flatten()
}

//! Moves loop invariants to the preheader.

use std::collections::BTreeSet;

use itertools::Itertools;
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, InstrId};
use mir_model::target::InstrFlags;
use mir_passes::Facts;

use crate::{FunctionEditor, TextEdit};

/// `instr` and the invariants of its loop that it builds on, in text order.
pub fn with_inputs(facts: &Facts, instr: InstrId) -> Vec<InstrId> {
    let function = &facts.function;
    let cycle = facts.cycles().innermost(function.parent(instr));
    let mut all = BTreeSet::new();
    let mut pending = vec![instr];
    while let Some(next) = pending.pop() {
        if facts.invariant_at(next).is_some_and(|it| Some(it.cycle) == cycle) && all.insert(next) {
            pending.extend(function.virtual_sources(next).filter_map(|vreg| Some(function.single_def(vreg)?.instr)));
        }
    }
    all.into_iter().collect()
}

/// The preheader, and the edits. Returns `None` if a physical register that `moved` clobbers may be live there.
pub fn edits(facts: &Facts, cycle: CycleId, moved: &[InstrId]) -> Option<(BlockId, Vec<TextEdit>)> {
    let function = &facts.function;
    let preheader = facts.preheader(cycle)?;
    let is_terminator = |instr: &InstrId| function.instrs[*instr].flags.contains(InstrFlags::TERMINATOR);
    let heads =
        function.bundle_heads(preheader).skip_while(|&head| !function.bundle(head).any(|it| is_terminator(&it)));
    let below = heads.flat_map(|head| function.bundle(head)).collect_vec();
    let clobbers = moved.iter().any(|&instr| function.writes(instr).any(|(_, def)| def.physical().is_some()));
    let has_live_physical = function.live_ins(facts.cycles().header(cycle)).next().is_some()
        || !function.syntax.properties.tracks_liveness
        || below.iter().any(|&instr| function.reads(instr).next().is_some());
    if clobbers && has_live_physical || below.iter().any(|&instr| function.writes(instr).next().is_some()) {
        return None;
    }
    let mut editor = FunctionEditor::new(function);
    // A definition's block dominates its uses', but may stand below them.
    for &instr in moved.iter().sorted_by_key(|&&instr| (facts.dominators().depth(function.parent(instr)), instr)) {
        editor.hoist(instr, preheader);
    }
    Some((preheader, editor.finish()))
}

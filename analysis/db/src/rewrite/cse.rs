//! Removes common subexpressions.

use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, Role};
use mir_passes::Facts;
use mir_passes::cse::CommonSubexpr;
use rustc_hash::FxHashSet;

use crate::{FunctionEditor, TextEdit};

/// `subexpr`, and the common subexpressions without which it would not be one, in text order.
///
/// Two operands may be equal only because one repeats the other. Unless those are merged too, a flag such as `nsw` on
/// one of them could make poison of the other's users.
pub fn with_prerequisites(facts: &Facts, subexpr: CommonSubexpr) -> Vec<CommonSubexpr> {
    let function = &facts.function;
    let mut chain = Vec::new();
    let mut pending = vec![subexpr.instr];
    let mut seen = FxHashSet::default();
    let def = |vreg| function.single_def(vreg).map(|site| site.instr);
    while let Some(instr) = pending.pop() {
        if !seen.insert(instr) {
            continue;
        }
        if let Some(&subexpr) = facts.common_subexprs().at(instr) {
            chain.push(subexpr);
            pending.extend(subexpr.available);
            let [mut first, mut second] =
                [subexpr.original, instr].map(|instr| function.virtual_sources(instr).collect::<Vec<_>>());
            if subexpr.is_commuted {
                first.sort_unstable();
                second.sort_unstable();
            }
            let differing = first.into_iter().zip(second).filter(|(a, b)| a != b);
            pending.extend(differing.flat_map(|(a, b)| [a, b]).filter_map(def));
        } else if function.instrs[instr].role == Role::Copy {
            pending.extend(function.virtual_sources(instr).filter_map(def));
        }
    }
    chain.sort_by_key(|subexpr| subexpr.instr);
    chain
}

/// `subexprs` include their prerequisites.
pub fn edits(function: &Function, subexprs: &[CommonSubexpr]) -> Vec<TextEdit> {
    let mut editor = FunctionEditor::new(function);
    for &subexpr in subexprs {
        checkpoint();
        editor.replace_instr(subexpr.instr, subexpr.original);
        editor.clear_flags(subexpr.original, subexpr.lost_flags(function));
        if let Some(available) = subexpr.available {
            function.writes(subexpr.original).for_each(|(def, _)| editor.keep_live(def, available, subexpr.instr));
        }
    }
    editor.finish()
}

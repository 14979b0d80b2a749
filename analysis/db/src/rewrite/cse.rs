//! Removes common subexpressions.

use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, Role};
use mir_passes::Facts;
use mir_passes::cse::CommonSubexpr;
use rustc_hash::FxHashSet;

use crate::{FunctionEditor, TextEdit, View};

/// `subexprs`, and the common subexpressions without which they would be none, in text order.
///
/// Two operands may be equal only because one repeats the other. Unless those are merged too, a flag such as `nsw` on
/// one of them could make poison of the other's users.
pub fn with_prerequisites(facts: &Facts, subexprs: &[CommonSubexpr]) -> Vec<CommonSubexpr> {
    let function = &facts.function;
    let mut chain = Vec::new();
    let mut pending = Vec::from_iter(subexprs.iter().map(|subexpr| subexpr.instr));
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

/// `wanted` and their prerequisites, in text order. A constant among those stays if something else reads it too, since
/// merging it would lengthen a live range that nobody asked for.
pub fn with_needed_prerequisites(facts: &Facts, wanted: &[CommonSubexpr]) -> Vec<CommonSubexpr> {
    let function = &facts.function;
    let mut going: FxHashSet<_> = wanted.iter().map(|subexpr| subexpr.instr).collect();
    let mut all = with_prerequisites(facts, wanted);
    all.reverse();
    all.retain(|subexpr| {
        let mut readers = subexpr.results(function).flat_map(|(_, removed)| function.readers(removed));
        let is_optional = !going.contains(&subexpr.instr)
            && function.reads_only_constants(subexpr.instr)
            && subexpr.lost_flags(function).is_empty()
            && subexpr.results(function).next().is_some();
        let goes = !is_optional || readers.all(|reader| going.contains(&reader.instr));
        going.extend(goes.then_some(subexpr.instr));
        goes
    });
    all.reverse();
    all
}

/// As many of `wanted` as can go, with the prerequisites that they need, while the forecast of spills gets no worse. A
/// group that makes it worse is tried again in halves.
pub fn without_spills(view: &View<'_>, wanted: &[CommonSubexpr]) -> Vec<CommonSubexpr> {
    /// Each trial analyses the function anew.
    const MOST_TRIALS: usize = 16;
    let mut accepted = Vec::new();
    let mut pending = vec![wanted];
    for _ in 0..MOST_TRIALS {
        let Some(group) = pending.pop() else { break };
        let trial = [&accepted, group].concat();
        if !view.adds_spills(&edits(&view.function, &with_needed_prerequisites(view, &trial))) {
            accepted = trial;
        } else if group.len() > 1 {
            let (first, second) = group.split_at(group.len() / 2);
            pending.extend([second, first]);
        }
    }
    with_needed_prerequisites(view, &accepted)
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

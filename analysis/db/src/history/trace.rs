//! Follows one instruction through a dump, back to the pass that made it and on to the end.

use std::sync::Arc;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::InstrId;
use mir_passes::cost::Comparison;
use mir_passes::diff::{ChangeKind, Fate};
use mir_syntax::{TextSize, line_at};

use crate::Document;

/// What one pass did to the instruction.
pub struct Traced {
    pub printing: usize,
    pub event: Event,
    /// In `printing`, or in the one before if it is erased.
    pub instr: InstrId,
    /// `None` in the first printing.
    pub step: Option<Arc<Comparison>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// It is in the first printing, which is not that of instruction selection.
    Found,
    Made,
    Moved,
    Rewritten,
    Expanded,
    Assigned,
    Erased,
}

impl Document {
    /// The instruction on the line of `offset`, and its function.
    pub fn instr_on_line(&self, offset: TextSize) -> Option<(usize, InstrId)> {
        let view = self.view(self.function_at(offset)?);
        Some((view.index, view.function.instrs_in(line_at(view.text(), offset - view.start).range()).next_back()?))
    }

    /// In the order of the passes. Returns `None` if `function` is no whole printing.
    pub fn follow(&self, function: usize, instr: InstrId) -> Option<Vec<Traced>> {
        let printings = self.printings(function).collect_vec();
        let (earlier, later) = printings.split_at(printings.binary_search(&function).ok()? + 1);
        let mut all = self.follow_back(earlier, instr);
        all.reverse();
        all.extend(self.follow_on(later, instr));
        Some(all)
    }

    /// `instr` is in the last of `printings`.
    fn follow_back(&self, printings: &[usize], mut instr: InstrId) -> Vec<Traced> {
        let mut all = Vec::new();
        for &printing in printings[1..].iter().rev() {
            checkpoint();
            let Some(step) = self.step(printing) else { continue };
            all.extend(change(printing, &step, instr));
            instr = match (step.instrs().fates[instr], step.instrs().instrs.to_old[instr]) {
                (Fate::Expanded(earlier), _) | (_, Some(earlier)) => earlier,
                _ => return all,
            };
        }
        let pass = self.pass(printings[0]);
        let is_selection = pass.title.ends_with("Instruction Selection") || pass.title.starts_with("IRTranslator");
        let event = if is_selection && !pass.name.starts_with("before ") { Event::Made } else { Event::Found };
        all.push(Traced { printing: printings[0], event, instr, step: None });
        all
    }

    /// `instr` is in the printing before `printings`.
    fn follow_on(&self, printings: &[usize], mut instr: InstrId) -> Vec<Traced> {
        let mut all = Vec::new();
        for &printing in printings {
            checkpoint();
            let Some(step) = self.step(printing) else { continue };
            let Some(next) = step.instrs().instrs.to_new[instr] else {
                all.push(Traced { printing, event: Event::Erased, instr, step: Some(step) });
                break;
            };
            instr = next;
            all.extend(change(printing, &step, instr));
        }
        all
    }
}

/// `None` if the pass left `instr` as it was.
fn change(printing: usize, step: &Arc<Comparison>, instr: InstrId) -> Option<Traced> {
    let diff = step.instrs();
    let has_other_parts = || diff.instrs.to_old[instr].is_some_and(|old| diff.fates.contains(&Fate::Expanded(old)));
    let event = match diff.fates[instr] {
        Fate::Added => Event::Made,
        Fate::Expanded(_) => Event::Expanded,
        Fate::Moved => Event::Moved,
        Fate::Rewritten if has_other_parts() => Event::Expanded,
        Fate::Rewritten => Event::Rewritten,
        _ if diff.changes[instr].iter().any(|change| change.kind == ChangeKind::Assignment) => Event::Assigned,
        Fate::Unchanged | Fate::Touched => return None,
    };
    Some(Traced { printing, event, instr, step: Some(step.clone()) })
}

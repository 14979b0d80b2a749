//! Follows one instruction through a dump, back to the pass that made it and on to the end.

use std::sync::Arc;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::InstrId;
use mir_model::ir::{Function, Operand};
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
    /// `None` in the first printing, and where a debug instruction is put back.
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
        let mut position = printings.len();
        while let next @ 1.. = position - 1 {
            checkpoint();
            let printing = printings[next];
            position = next;
            let Some(step) = self.step(printing) else { continue };
            let input = self.input_for_losses(printing).map(|it| it.function).filter(|&it| it < printings[next - 1]);
            if let Some((input, earlier)) = input.and_then(|it| Some((it, self.same_debug_instr(printing, instr, it)?)))
            {
                all.push(Traced { printing, event: Event::Assigned, instr, step: None });
                (position, instr) = (printings.partition_point(|&it| it <= input), earlier);
                continue;
            }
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
        let mut rest = printings.iter().copied();
        while let Some(printing) = rest.next() {
            checkpoint();
            let Some(step) = self.step(printing) else { continue };
            let Some(next) = step.instrs().instrs.to_new[instr] else {
                let back = || {
                    let input = self.previous(printing).filter(|_| self.has_variables_set_aside(printing))?;
                    let back = rest.find(|&it| !self.has_variables_set_aside(it))?;
                    Some((back, self.same_debug_instr(input, instr, back)?))
                };
                if let Some((printing, later)) = { back }() {
                    instr = later;
                    all.push(Traced { printing, event: Event::Assigned, instr, step: None });
                    continue;
                }
                all.push(Traced { printing, event: Event::Erased, instr, step: Some(step) });
                break;
            };
            instr = next;
            all.extend(change(printing, &step, instr));
        }
        all
    }

    /// LLVM takes the debug instructions out while it allocates registers, and then puts them back. They keep their
    /// variable, their block and their order.
    fn same_debug_instr(&self, printing: usize, instr: InstrId, other: usize) -> Option<InstrId> {
        let [own, theirs] = [printing, other].map(|it| self.view(it));
        let variable = |function: &Function, instr: InstrId| {
            let mut operands = function.operands(instr).iter().filter(|_| function.is_debug(instr));
            let index = operands.position(|it| matches!(it, Operand::Metadata(_)))?;
            Some(function.operand_text(instr, index).to_owned())
        };
        let wanted = Some(variable(&own.function, instr)?);
        let alike = |function: &Function, block| {
            function.instrs_of(block).filter(|&it| variable(function, it) == wanted).collect_vec()
        };
        let block = own.function.parent(instr);
        let position = alike(&own.function, block).iter().position(|&it| it == instr)?;
        let found = alike(&theirs.function, theirs.function.block_numbered(own.function.block_syntax(block).number?)?);
        found.get(position).or(found.last()).copied()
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

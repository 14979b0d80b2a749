//! Follows one instruction through a dump, back to the pass that made it and on to the end.

use std::fmt::Write;

use itertools::Itertools;
use mir_syntax::{TextSize, line_at};

use super::listing::{Side, row_change};
use crate::cancel::checkpoint;
use crate::ide::{Document, View, code, link};
use crate::ids::InstrId;
use crate::json::{CodeLine, Event, TraceStep};
use crate::passes::cost::{Comparison, FunctionCosts, Region};
use crate::passes::diff::{ChangeKind, Fate};

/// How many of a step's changes a hover names.
const SHOWN_CHANGES: usize = 3;

impl Document {
    /// The steps of the instruction on the line of `offset`, in order. `None` if that is no instruction of a printing.
    pub fn trace(&self, offset: TextSize, line_of: &dyn Fn(TextSize) -> u32) -> Option<Vec<TraceStep>> {
        let (function, instr) = self.instr_on_line(offset)?;
        steps(Side { document: self, function, line_of }, instr)
    }

    pub fn has_instr_on_line(&self, offset: TextSize) -> bool {
        self.instr_on_line(offset).is_some()
    }

    fn instr_on_line(&self, offset: TextSize) -> Option<(usize, InstrId)> {
        let view = self.view(self.function_at(offset)?);
        Some((view.index, view.function.instrs_in(line_at(view.text(), offset - view.start).range()).next_back()?))
    }
}

fn steps(start: Side<'_>, followed: InstrId) -> Option<Vec<TraceStep>> {
    let document = start.document;
    let printings = document.printings(start.function).collect_vec();
    let (earlier, later) = printings.split_at(printings.binary_search(&start.function).ok()? + 1);
    let at = |function| Side { function, ..start };
    let mut all = Vec::new();
    let mut instr = Some(followed);
    for &printing in earlier[1..].iter().rev() {
        checkpoint();
        let Some((own, step)) = instr.and_then(|own| Some((own, document.step(printing)?))) else { continue };
        all.extend(changed(at(printing), &step, own));
        instr = match step.instrs().fates[own] {
            Fate::Expanded(original) => Some(original),
            _ => step.instrs().instrs.to_old[own],
        };
    }
    if let Some(instr) = instr {
        let pass = document.pass(earlier[0]);
        let is_selection = pass.title.ends_with("Instruction Selection") || pass.title.starts_with("IRTranslator");
        let event = if is_selection && !pass.name.starts_with("before ") { Event::Made } else { Event::Found };
        all.push(plain_step(at(earlier[0]), &document.costs(earlier[0]), instr, event));
    }
    all.reverse();
    let mut instr = followed;
    for &printing in later {
        checkpoint();
        let Some(step) = document.step(printing) else { continue };
        let Some(next) = step.instrs().instrs.to_new[instr] else {
            let last = plain_step(at(document.previous(printing)?), &step.baseline, instr, Event::Erased);
            all.push(TraceStep {
                pass: document.pass(printing).name,
                shared: document.is_shared(printing, &step),
                place: CodeLine { line: at(printing).first_line(), ..last.place },
                printing,
                offset: document.function_range(printing).start().into(),
                ..last
            });
            break;
        };
        instr = next;
        all.extend(changed(at(printing), &step, instr));
    }
    Some(all)
}

/// `None` if the pass left `instr` as it was.
fn changed(side: Side<'_>, step: &Comparison, instr: InstrId) -> Option<TraceStep> {
    let diff = step.instrs();
    let partner = diff.instrs.to_old[instr];
    let has = |kind| diff.changes[instr].iter().any(|change| change.kind == kind);
    let event = match diff.fates[instr] {
        Fate::Added => Event::Made,
        Fate::Expanded(_) => Event::Expanded,
        Fate::Moved => Event::Moved,
        Fate::Rewritten if partner.is_some_and(|old| diff.fates.contains(&Fate::Expanded(old))) => Event::Expanded,
        Fate::Rewritten => Event::Rewritten,
        _ if has(ChangeKind::Assignment) => Event::Assigned,
        Fate::Unchanged | Fate::Touched => return None,
    };
    let old = Side { function: side.document.previous(side.function)?, ..side };
    let old_range = partner.map(|partner| step.baseline.instr_range(partner)).unwrap_or_default();
    let rows = [(old.text(), old_range), (side.text(), step.current.instr_range(instr))];
    let listed = diff.changes[instr].iter().filter(|change| change.kind != ChangeKind::Liveness);
    let old_block = partner.map(|partner| step.baseline.parent(partner));
    let from = old_block.filter(|&block| diff.blocks.to_new[block] != Some(step.current.parent(instr)));
    Some(TraceStep {
        shared: side.document.is_shared(side.function, step),
        from: from.map(|block| step.baseline.name(Region::Block(block))),
        changes: listed.map(|change| row_change(change, rows)).collect(),
        ..plain_step(side, &step.current, instr, event)
    })
}

fn plain_step(side: Side<'_>, costs: &FunctionCosts, instr: InstrId, event: Event) -> TraceStep {
    let range = costs.instr_range(instr);
    TraceStep {
        pass: side.document.pass(side.function).name,
        shared: false,
        event,
        place: side.line(range, costs.name(Region::Block(costs.parent(instr)))),
        from: None,
        changes: Vec::new(),
        printing: side.function,
        offset: (side.document.function_chunk(side.function).0 + range.start()).into(),
    }
}

pub(super) fn hover(view: &View<'_>, instr: InstrId) -> Option<String> {
    view.document.printings(view.index).nth(1)?;
    let all = steps(Side { document: view.document, function: view.index, line_of: &|_| 0 }, instr)?;
    let mut text = "**Through the passes**\n".to_owned();
    for step in all {
        let others = if step.shared { " or an unprinted pass" } else { "" };
        _ = write!(text, "\n- {}{others}: {}", link(&step.pass, step.offset.into()), step.verb());
        let opcode = step.changes.iter().filter(|change| change.kind == "opcode");
        let shown = if opcode.clone().count() > 0 { opcode.collect_vec() } else { step.changes.iter().collect() };
        text.extend(shown.into_iter().map(code).unique().take(SHOWN_CHANGES).map(|change| format!(", {change}")));
    }
    Some(text)
}

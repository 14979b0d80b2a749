//! An instruction's way through a dump, as steps and as a hover.

use std::fmt::Write;

use itertools::Itertools;
use mir_db::history::{Traced, run_name};
use mir_model::ids::InstrId;
use mir_passes::cost::{FunctionCosts, Region};
use mir_passes::diff::ChangeKind;
use mir_syntax::TextSize;

use super::listing::{Side, row_change};
use crate::json::{CodeLine, Event, TraceStep};
use crate::{Document, View, code, link};

/// How many of a step's changes a hover names.
const SHOWN_CHANGES: usize = 3;

/// The steps of the instruction on the line of `offset`, in order. `None` if that is no instruction of a printing.
pub fn trace(document: &Document, offset: TextSize, line_of: &dyn Fn(TextSize) -> u32) -> Option<Vec<TraceStep>> {
    let (function, instr) = document.instr_on_line(offset)?;
    steps(Side { document, function, line_of }, instr)
}

fn steps(start: Side<'_>, instr: InstrId) -> Option<Vec<TraceStep>> {
    let all = start.document.follow(start.function, instr)?;
    all.iter().map(|traced| step(Side { function: traced.printing, ..start }, traced)).collect()
}

fn step(side: Side<'_>, traced: &Traced) -> Option<TraceStep> {
    let Traced { printing, event, instr, .. } = *traced;
    let document = side.document;
    let Some(step) = &traced.step else { return Some(plain_step(side, &document.costs(printing), instr, event)) };
    let old = Side { function: document.previous(printing)?, ..side };
    let shared = document.has_unprinted_passes(printing, step);
    if event == Event::Erased {
        let last = plain_step(old, &step.baseline, instr, event);
        return Some(TraceStep {
            pass: document.pass(printing).name,
            run: document.run(printing),
            shared,
            place: CodeLine { line: side.first_line(), ..last.place },
            printing,
            offset: document.function_range(printing).start().into(),
            ..last
        });
    }
    let diff = step.instrs();
    let partner = diff.instrs.to_old[instr];
    let old_range = partner.map(|partner| step.baseline.instr_range(partner)).unwrap_or_default();
    let rows = [(old.text(), old_range), (side.text(), step.current.instr_range(instr))];
    let listed = diff.changes[instr].iter().filter(|change| change.kind != ChangeKind::Liveness);
    let old_block = partner.map(|partner| step.baseline.parent(partner));
    let from = old_block.filter(|&block| diff.blocks.to_new[block] != Some(step.current.parent(instr)));
    Some(TraceStep {
        shared,
        from: from.map(|block| step.baseline.name(Region::Block(block))),
        changes: listed.map(|change| row_change(change, rows)).collect(),
        ..plain_step(side, &step.current, instr, event)
    })
}

fn plain_step(side: Side<'_>, costs: &FunctionCosts, instr: InstrId, event: Event) -> TraceStep {
    let range = costs.instr_range(instr);
    TraceStep {
        pass: side.document.pass(side.function).name,
        run: side.document.run(side.function),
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
        _ = write!(text, "\n- {}{others}: {}", link(run_name(&step.pass, step.run), step.offset.into()), step.verb());
        let opcode = step.changes.iter().filter(|change| change.kind == "opcode");
        let shown = if opcode.clone().count() > 0 { opcode.collect_vec() } else { step.changes.iter().collect() };
        text.extend(shown.into_iter().map(code).unique().take(SHOWN_CHANGES).map(|change| format!(", {change}")));
    }
    Some(text)
}

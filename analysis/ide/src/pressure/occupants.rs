//! Lists what is live at a peak: where each register is defined and next used, and which only pass through the loop.

use std::collections::VecDeque;
use std::fmt::Write;

use mir_model::dataflow::{Kind, Location, SetId, SlotIndex, Source};
use mir_model::ids::{BlockId, Id, IdVec, InstrId, ids};
use mir_model::ir::{Function, Point, Reg, RegOperand};
use mir_model::target::{PhysReg, RegUnit};
use mir_passes::Facts;

use super::slot_link;
use crate::{Links, View, code, more, source, wording};

/// Enough for the whole register file of a CPU.
const SHOWN: usize = 40;

struct Row {
    name: String,
    registers: u32,
    /// `None` for a physical register that comes from before the block.
    defined: Option<SlotIndex>,
    /// How far away the next use is, and its slot.
    next_use: Option<(u32, SlotIndex)>,
    passes_through: bool,
}

/// Those needed last come first, since they are the cheapest to spill.
pub(super) fn list(view: &View<'_>, set: SetId, instr: InstrId) -> Option<String> {
    let function = &view.function;
    let liveness = view.liveness()?;
    let slot = function.acting_slot(instr);
    let block = function.parent(instr);
    let ranges = liveness.ranges(function);
    let distances = distances(function, block);
    let cycle = view.cycles().innermost(block);
    let block_of = |slot| function.at_slot(slot).0;
    let mut names = view.names();
    let mut rows: Vec<Row> = Vec::new();
    for (var, registers) in liveness.occupants(function, set, slot) {
        let reads = ranges.mentions(var).filter(|&(_, kind)| kind == Kind::Read).map(|(at, _)| at);
        let distance = |at| if at > slot && block_of(at) == block { Some(0) } else { distances[block_of(at)] };
        let next_use = reads.filter_map(|at| Some((distance(at)?, at))).min();
        let writes = || ranges.mentions(var).filter(|&(_, kind)| kind != Kind::Read).map(|(at, _)| at);
        let latest = writes().rfind(|&at| at <= slot);
        let (reg, name, defined, next_use) = match liveness.accesses.location(var) {
            Location::Virtual(vreg) => {
                (Reg::Virtual(vreg), view.vreg_link(vreg), latest.or_else(|| writes().next()), next_use)
            }
            Location::Unit(unit) => {
                let Some(reg) = register_holding(view, instr, unit) else { continue };
                let name = code(function.physical_name(reg));
                (
                    Reg::Physical(reg),
                    name,
                    latest.filter(|&at| block_of(at) == block),
                    next_use.filter(|&(distance, _)| distance == 0),
                )
            }
        };
        // What `instr` writes is live at its peak too.
        let point = Point { block, position: instr.index() as u32 + u32::from(latest == Some(slot)) };
        let name =
            source::register_phrase(&mut names, point, reg).map_or(name.clone(), |held| format!("{name} ({held})"));
        let is_virtual = liveness.accesses.is_virtual(var);
        if let Some(last) = rows.last_mut().filter(|last| !is_virtual && last.name == name) {
            last.registers += registers;
            continue;
        }
        let is_outside = |cycle| ranges.mentions(var).all(|(at, _)| !view.cycles().contains(cycle, block_of(at)));
        let passes_through = is_virtual && cycle.is_some_and(is_outside);
        rows.push(Row { name, registers, defined, next_use, passes_through });
    }
    rows.sort_by_key(|row| std::cmp::Reverse((row.passes_through, row.next_use)));
    let mut text = "\n".to_owned();
    for row in rows.iter().take(SHOWN) {
        let size = if row.registers > 1 { format!(" ({} registers)", row.registers) } else { String::new() };
        let next =
            row.next_use.map_or("no later use".into(), |it| format!("next used at {}", place(view, it.1, block)));
        let defined = row.defined.map_or_else(|| "live-in".to_owned(), |at| format!("from {}", place(view, at, block)));
        _ = write!(text, "\n- {}{size}: {defined}, {next}", row.name);
    }
    text += &more(rows.len(), SHOWN);
    let passing: Vec<_> = rows.into_iter().filter(|row| row.passes_through).map(|row| row.name).collect();
    if !passing.is_empty() {
        let names = wording::list(passing.into_iter());
        _ = write!(text, "\n\nOnly passing through the loop, and so cheap to spill around it: {names}.");
    }
    Some(text)
}

/// A link to `slot`, with its block unless that is `here`.
fn place(view: &View<'_>, slot: SlotIndex, here: BlockId) -> String {
    match view.function.at_slot(slot) {
        (block, Some(instr)) if block != here => format!("{} in {}", view.instr_link(instr), view.block_link(block)),
        _ => slot_link(view, slot),
    }
}

/// The fewest edges, and at least one, from `from` to each block.
fn distances(function: &Function, from: BlockId) -> IdVec<BlockId, Option<u32>> {
    let mut distances = IdVec::filled(function.cfg.len(), None);
    let mut queue = VecDeque::from([(from, 0)]);
    while let Some((block, distance)) = queue.pop_front() {
        for &next in function.cfg.successors(block) {
            if distances[next].is_none() {
                distances[next] = Some(distance + 1);
                queue.push_back((next, distance + 1));
            }
        }
    }
    distances
}

/// The name under which `unit` got its value, or failing that the one under which it is read.
fn register_holding(facts: &Facts, at: InstrId, unit: RegUnit) -> Option<PhysReg> {
    let function = &facts.function;
    let block = function.parent(at);
    let after = Point { block, position: at.index() as u32 + 1 };
    let written = match facts.reaching_defs().unit_source(after, unit) {
        Source::Def(def) => function.operand(def).reg().and_then(RegOperand::physical),
        Source::Earlier(..) => None,
    };
    let reads = ids(at.index()..function.span(block).end).flat_map(|instr| function.reads(instr));
    let names = written.into_iter().chain(function.live_ins(block).map(|(reg, _)| reg));
    names.chain(reads.filter_map(|(_, read)| read.physical())).find(|&reg| function.target().has_unit(reg, unit))
}

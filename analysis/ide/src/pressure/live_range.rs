//! The live range in a register's hover.

use std::fmt::Write;

use mir_model::dataflow::{PhysicalValue, Source};
use mir_model::ids::Id;
use mir_model::ir::{Reg, Site, VReg};
use mir_model::target::{LaneMask, PhysReg};

use super::slot_link;
use crate::{Links, View, list, plural};

pub(super) fn hover(view: &View<'_>, site: Site) -> Option<String> {
    let function = &view.function;
    let operand = view.function.reg_at(site);
    match operand.reg {
        Reg::Virtual(vreg) if !function.defs(vreg).is_empty() => of_virtual(view, vreg),
        Reg::Physical(reg)
            if !function.subtarget.is_reserved(reg) && function.effects(site.instr).any(|(at, _)| at == site) =>
        {
            Some(of_physical(view, site, reg))
        }
        _ => None,
    }
}

fn of_virtual(view: &View<'_>, vreg: VReg) -> Option<String> {
    let function = &view.function;
    let cycles = view.cycles();
    let liveness = view.liveness()?;
    let range = liveness.ranges(function).of(vreg);
    if range.segments.is_empty() {
        return Some("**Live range**: none, as nothing reads the value".to_owned());
    }
    let instrs = range.instrs(function);
    let defs = list(function.defs(vreg).iter().map(|def| view.instr_link(def.instr)));
    let mut text = format!("**Live range**: {}, from {defs}", plural(instrs.clone().count(), "instruction"));
    if !range.ends.is_empty() {
        _ = write!(text, " to {}", list(range.ends.iter().map(|&slot| slot_link(view, slot))));
    }
    text.push('\n');
    if !range.live_in.is_empty() {
        _ = write!(text, "\n- Live into {}", list(range.live_in.iter().map(|&block| view.block_link(block))));
    }
    let mut is_mentioned = vec![false; cycles.len()];
    for site in function.defs(vreg).iter().copied().chain(function.readers(vreg)) {
        let mut next = cycles.innermost(function.parent(site.instr));
        while let Some(cycle) = next.filter(|cycle| !std::mem::replace(&mut is_mentioned[cycle.index()], true)) {
            next = cycles.parent(cycle);
        }
    }
    let is_passed = |&block: &_| cycles.headed_by(block).is_some_and(|cycle| !is_mentioned[cycle.index()]);
    let passed: Vec<_> = range.live_in.iter().copied().filter(is_passed).collect();
    if !passed.is_empty() {
        let loops = if passed.len() == 1 { "loop" } else { "loops" };
        let headers = list(passed.iter().map(|&block| view.block_link(block)));
        _ = write!(text, "\n- Passes unused through the {loops} at {headers}");
    }
    let calls: Vec<_> =
        instrs.filter(|&instr| function.is_call(instr) && range.lanes_at(function.slot(instr) + 1) != 0).collect();
    if !calls.is_empty() {
        let links = list(calls.iter().map(|&call| view.instr_link(call)));
        _ = write!(text, "\n- Lives across {}: {links}", plural(calls.len(), "call"));
    }
    if let Some((set, all)) = liveness.registers_of(vreg, LaneMask::MAX).filter(|&(_, all)| all > 1) {
        let counts = range.segments.iter().filter_map(|&(_, lanes)| liveness.registers_of(vreg, lanes));
        _ = match counts.map(|(_, registers)| registers).max().filter(|&most| most < all) {
            Some(most) => write!(text, "\n- At most {most} of its {all} {} registers are live at once", set.label),
            None => write!(text, "\n- Takes {all} {} registers", set.label),
        };
    }
    Some(text)
}

fn of_physical(view: &View<'_>, site: Site, reg: PhysReg) -> String {
    let function = &view.function;
    let reaching = view.reaching_defs();
    let value = PhysicalValue::at(reaching, site, reg);
    let home = function.parent(site.instr);
    let block = view.block_link(home);
    let written = reaching.physical_sources(function.point(site), reg).filter_map(Source::instr).max();
    let start = written.map_or_else(|| format!("the start of {block}"), |instr| view.instr_link(instr));
    let successors: Vec<_> = value.live_into(home).map(|next| view.block_link(next)).collect();
    if !successors.is_empty() {
        return format!("**Live range**: from {start} to the end of {block}, and into {}", list(successors.iter()));
    }
    match function.instrs_of(home).rfind(|&instr| function.reads(instr).any(|(read, _)| value.is_read_at(read))) {
        Some(last) => format!("**Live range**: from {start} to {}", view.instr_link(last)),
        None => format!("**Live range**: nothing in {block} reads the value, and no successor lists it as live-in"),
    }
}

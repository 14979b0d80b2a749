//! Which definitions reach a point, before or after register allocation. LLVM's counterpart is `ReachingDefInfo`.
//!
//! Nothing is solved ahead. One step back is a binary search among the writers of a location, and gives a definition or
//! a point further up to ask again. [`super::tracer`] follows such steps to their ends.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Location;
use crate::ids::{BlockId, Id, IdVec, InstrId, Lists};
use crate::ir::{Effect, Function, Includes, Mask, Point, Reg, Site};
use crate::target::{LaneMask, PhysReg, RegUnit};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// A register definition, or a mask that clobbers the register.
    Def(Site),
    /// Whatever those lanes of the location hold at that point. For a unit, it is always the entry of a block.
    Earlier(Point, Location, LaneMask),
}

/// What writes physical registers. Each list is in text order.
pub struct Writers {
    by_unit: Lists<RegUnit, Site>,
    by_mask: Vec<(Mask, Vec<Site>)>,
    /// Most blocks write few units, so this saves most searches of those lists.
    by_block: IdVec<BlockId, BlockWrites>,
    /// See [`Function::may_write_anything`].
    unknown: Vec<Site>,
    /// Masks leave out the reserved registers, such as the stack pointer, though calls keep them.
    is_reserved: IdVec<RegUnit, bool>,
}

#[derive(Clone, Copy, Default)]
struct BlockWrites {
    /// The [`unit_bit`] of each unit that the block defines.
    units: u128,
    has_mask: bool,
}

#[derive(Clone, Copy)]
pub struct ReachingDefs<'a> {
    pub function: &'a Function,
    pub writers: &'a Writers,
}

impl Source {
    pub fn instr(self) -> Option<InstrId> {
        if let Self::Def(site) = self { Some(site.instr) } else { None }
    }
}

impl Writers {
    pub fn new(function: &Function) -> Self {
        let target = function.target();
        let mut defs = Vec::new();
        let mut by_mask = BTreeMap::<_, Vec<_>>::new();
        let mut is_reserved = IdVec::filled(target.num_units(), false);
        let mut by_block = IdVec::filled(function.cfg.len(), BlockWrites::default());
        let physical = function.instrs.ids().filter(|&it| function.includes(it, Includes::PHYSICAL | Includes::MASK));
        for (site, effect) in physical.flat_map(|instr| function.effects(instr)) {
            let block = &mut by_block[function.parent(site.instr)];
            match effect {
                Effect::Clobber(mask) => {
                    by_mask.entry(mask).or_default().push(site);
                    block.has_mask = true;
                }
                Effect::Read(operand) | Effect::Write(operand) => {
                    let Some(reg) = operand.physical() else { continue };
                    if function.subtarget.is_reserved(reg) {
                        target.units(reg).for_each(|unit| is_reserved[unit] = true);
                    }
                    if operand.is_def() {
                        for unit in target.units(reg) {
                            defs.push((unit, site));
                            block.units |= unit_bit(unit);
                        }
                    }
                }
            }
        }
        let unknown = function.instrs.ids().filter(|&instr| function.may_write_anything(instr));
        let unknown = unknown.map(|instr| Site::new(instr, 0)).collect();
        let by_unit = Lists::group(target.num_units(), &defs);
        Self { by_unit, by_mask: Vec::from_iter(by_mask), by_block, unknown, is_reserved }
    }
}

impl ReachingDefs<'_> {
    /// Adds the nearest sources of the value of the register operand at `site`.
    pub fn sources(self, site: Site, out: &mut Vec<Source>) {
        let operand = self.function.reg_at(site);
        match operand.reg {
            Reg::Virtual(vreg) => match self.function.defs(vreg) {
                [] => {}
                [only] => out.push(Source::Def(*only)),
                _ => self.step(self.function.point(site), Location::Virtual(vreg), self.function.lanes(operand), out),
            },
            Reg::Physical(reg) => out.extend(self.physical_sources(self.function.point(site), reg)),
            Reg::None | Reg::Unknown => {}
        }
    }

    /// One source for each unit of `reg`.
    pub fn physical_sources(self, point: Point, reg: PhysReg) -> impl Iterator<Item = Source> {
        self.function.target().units(reg).map(move |unit| self.unit_source(point, unit))
    }

    /// Adds the sources that a [`Source::Earlier`] stands for. Code that cannot run reaches only other such code.
    pub(crate) fn expand(self, point: Point, location: Location, lanes: LaneMask, out: &mut Vec<Source>) {
        let cfg = &self.function.cfg;
        if point != self.function.entry(point.block) {
            return self.step(point, location, lanes, out);
        }
        for &from in cfg.predecessors(point.block) {
            if cfg.is_reachable(from) || !cfg.is_reachable(point.block) {
                self.step(self.function.exit(from), location, lanes, out);
            }
        }
    }

    pub fn unit_source(self, point: Point, unit: RegUnit) -> Source {
        let entry = self.function.entry(point.block);
        let span = entry.position as usize..point.position as usize;
        let block = self.writers.by_block[point.block];
        let defs =
            if block.units & unit_bit(unit) == 0 { &[] } else { last_within(&self.writers.by_unit[unit], &span) };
        // Of one instruction's definitions, the first is the real one. A later one only widens it to a super-register.
        let mut last = defs.first().copied();
        if block.has_mask && !self.writers.is_reserved[unit] {
            let masks = self.writers.by_mask.iter().filter_map(|(mask, calls)| {
                let call = last_within(calls, &span).last()?;
                self.function.clobbers(*mask, unit).then_some(call)
            });
            // On a tie the definition wins, since it comes last.
            last = masks.copied().chain(last).max_by_key(|site| self.function.instrs[site.instr].bundle_head);
        }
        last.map_or(Source::Earlier(entry, Location::Unit(unit), LaneMask::MAX), Source::Def)
    }

    /// Whether an operand anywhere in the function writes a part of `reg`.
    pub fn is_defined(self, reg: PhysReg) -> bool {
        self.function.target().units(reg).any(|unit| !self.writers.by_unit[unit].is_empty())
    }

    /// The first instruction at the positions `span` that may change any part of `reg`.
    pub fn possible_write(self, reg: Reg, span: Range<usize>) -> Option<InstrId> {
        let first = |sites: &[Site]| {
            let next = sites.get(sites.partition_point(|site| site.instr.index() < span.start))?;
            Some(next.instr).filter(|instr| instr.index() < span.end)
        };
        let Writers { by_unit, by_mask, unknown, .. } = self.writers;
        match reg {
            Reg::Virtual(vreg) => first(self.function.defs(vreg)),
            Reg::Physical(reg) => {
                let calls = by_mask.iter().filter(|(mask, _)| self.function.preserves(*mask, reg) == Some(false));
                let defs = self.function.target().units(reg).map(|unit| &by_unit[unit]);
                defs.chain(calls.map(|(_, calls)| &**calls)).chain([&**unknown]).filter_map(first).min()
            }
            Reg::None | Reg::Unknown => None,
        }
    }

    /// Goes back from `point` to the last writer in its block.
    fn step(self, point: Point, location: Location, lanes: LaneMask, out: &mut Vec<Source>) {
        let function = self.function;
        let vreg = match location {
            Location::Virtual(vreg) => vreg,
            Location::Unit(unit) => return out.push(self.unit_source(point, unit)),
        };
        let entry = function.entry(point.block);
        let defs = last_within(function.defs(vreg), &(entry.position as usize..point.position as usize));
        let Some(last) = defs.last() else { return out.push(Source::Earlier(entry, location, lanes)) };
        let mut left = lanes;
        for &def in defs.iter().rev() {
            let operand = function.reg_at(def);
            out.extend((function.lanes(operand) & lanes != 0).then_some(Source::Def(def)));
            left &= if operand.keeps_other_lanes() { !function.lanes(operand) } else { 0 };
        }
        let before = Point { position: last.instr.index() as u32, ..point };
        out.extend((left != 0).then_some(Source::Earlier(before, location, left)));
    }
}

/// Units may share one.
fn unit_bit(unit: RegUnit) -> u128 {
    1 << (unit.index() % u128::BITS as usize)
}

/// The sites of the last instruction that has any among the positions `span`.
fn last_within<'a>(sites: &'a [Site], span: &Range<usize>) -> &'a [Site] {
    let before = &sites[..sites.partition_point(|site| site.instr.index() < span.end)];
    let last = before.chunk_by(|a, b| a.instr == b.instr).next_back();
    last.filter(|last| last[0].instr.index() >= span.start).unwrap_or_default()
}

//! The effects of each instruction, laid out for liveness.
//!
//! A bundle acts at its first slot. A block's exit reads what its successors' PHIs take from it, and the units that
//! they list as live-in. Reserved registers are left out, and so are reads of units that hold no value.

use std::ops::Range;

use mir_syntax::ast::RegFlags;

use crate::cancel::checkpoint;
use crate::dataflow::pressure_sets::{Footprint, FootprintId, WHOLE};
use crate::dataflow::{Location, Sets, SlotIndex};
use crate::ids::{BlockId, Id, IdVec, InstrId, Lists, id};
use crate::ir::{Effect, Function, Mask, Reg, RegClass, RegOperand, Site, VReg};
use crate::target::{LaneMask, PhysReg, RegUnit};

id! {
    /// A virtual register, by the same index, or after those a register unit.
    Var
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub var: Var,
    pub lanes: LaneMask,
    pub kind: Kind,
    pub is_early_clobber: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Read,
    /// Writes its lanes and keeps the others.
    Update,
    /// Writes its lanes and leaves the others undefined.
    Replace,
}

/// A variation on the function as written.
#[derive(Clone, Copy, Default)]
pub struct LivenessOptions<'a> {
    /// Follow no lanes, which gives what LLVM calls an interval's main range.
    pub whole_registers: bool,
    /// Nothing will be asked for but [whole ranges](super::Ranges::of) of virtual registers.
    pub only_ranges: bool,
    /// The first register takes over the uses of the second, whose definition goes.
    pub merge: Option<(VReg, VReg)>,
    /// For each virtual register, whether it takes no room.
    pub ignored: &'a [bool],
    /// For each block, whether it is taken to mention no register.
    pub skipped: &'a [bool],
    pub placement: Option<&'a dyn Placement>,
    /// A value with no bank counts once for each register of this many bits that it would fill.
    pub unassigned_bits: Option<u32>,
}

/// Lays virtual registers inside each other. A lane is then one whole register of a tuple.
pub trait Placement {
    /// How many lanes `vreg` has by itself, and how many with all that lies in it.
    fn widths(&self, vreg: VReg) -> (u32, u32);

    /// The register and the lanes that the operand on `vreg` at `site` really reads or writes.
    fn place(&self, site: Site, vreg: VReg) -> (VReg, LaneMask);
}

pub struct Accesses {
    pub sets: Sets,
    footprints: IdVec<Var, FootprintId>,
    vregs: usize,
    /// The variables after the virtual registers.
    units: Vec<RegUnit>,
    /// Within a slot, reads come first.
    pub(super) list: Vec<Access>,
    starts: Vec<u32>,
}

impl Access {
    /// The lanes whose earlier values it ends.
    pub fn killed(&self) -> LaneMask {
        match self.kind {
            Kind::Read => 0,
            Kind::Update => self.lanes,
            Kind::Replace => LaneMask::MAX,
        }
    }
}

impl Accesses {
    pub(super) fn new(function: &Function, options: LivenessOptions<'_>) -> Self {
        let mut sets = Sets::default();
        let by_lane = !options.whole_registers && function.target().arch().tracks_lanes(&function.subtarget);
        let footprints = function.vregs.entries().map(|(vreg, info)| {
            if let Some(placement) = options.placement {
                return sets.of_tuple(&function.subtarget, info, placement.widths(vreg));
            }
            if let (Some(each), RegClass::Generic, Some(ty)) = (options.unassigned_bits, info.class, info.ty) {
                return sets.of_unassigned(&function.subtarget, ty, each);
            }
            let by_lane = by_lane && function.sites(vreg).any(|site| function.reg_at(site).subreg.is_some());
            sets.of_vreg(&function.subtarget, info, by_lane)
        });
        let footprints = footprints.collect();
        let accesses = Self {
            sets,
            footprints,
            vregs: function.vregs.len(),
            units: Vec::new(),
            list: Vec::with_capacity(function.syntax.operands.len() / 2),
            starts: Vec::with_capacity(function.instrs.len() + function.cfg.len() + 1),
        };
        let units = vec![Unit::default(); function.target().num_units()];
        Collector { function, options, accesses, units, writes: Vec::new(), entry: 0, masks: Vec::new() }.collect()
    }

    pub fn vars(&self) -> usize {
        self.footprints.len()
    }

    pub fn slots(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub(super) fn range(&self, slots: Range<SlotIndex>) -> Range<usize> {
        self.starts[slots.start] as usize..self.starts[slots.end] as usize
    }

    #[inline]
    pub fn at(&self, slot: SlotIndex) -> &[Access] {
        &self.list[self.range(slot..slot + 1)]
    }

    #[inline]
    pub fn footprint(&self, var: Var) -> &Footprint {
        &self.sets.footprints[self.footprints[var]]
    }

    #[inline]
    pub fn is_virtual(&self, var: Var) -> bool {
        var.index() < self.vregs
    }

    pub fn location(&self, var: Var) -> Location {
        match var.index().checked_sub(self.vregs) {
            Some(unit) => Location::Unit(self.units[unit]),
            None => Location::Virtual(VReg::new(var.index())),
        }
    }
}

impl From<VReg> for Var {
    fn from(vreg: VReg) -> Self {
        Self::new(vreg.index())
    }
}

#[derive(Clone, Copy, Default)]
struct Unit {
    is_seen: bool,
    /// `None` if it is in no set.
    var: Option<Var>,
    /// The latest slot before which it is known to hold a value.
    valid_at: Option<SlotIndex>,
}

struct Collector<'a> {
    function: &'a Function,
    options: LivenessOptions<'a>,
    accesses: Accesses,
    units: Vec<Unit>,
    /// The present slot's writes, which wait for its reads.
    writes: Vec<(Site, &'a RegOperand)>,
    /// The present block's first slot, and its register masks so far.
    entry: SlotIndex,
    masks: Vec<(SlotIndex, Mask)>,
}

impl<'a> Collector<'a> {
    fn collect(mut self) -> Accesses {
        let function = self.function;
        let phi_reads = phi_reads(function);
        self.accesses.starts.push(0);
        for block in function.blocks() {
            checkpoint();
            if self.options.skipped.get(block.index()) == Some(&true) {
                self.finish_slots(function.slots(block).len());
                continue;
            }
            self.entry = function.slots(block).start;
            self.masks.clear();
            for (reg, lanes) in function.live_ins(block) {
                for (unit, _) in function.target().unit_lanes(reg).filter(|unit| unit.1 & lanes.unwrap_or(!0) != 0) {
                    self.units[unit.index()].valid_at = Some(self.entry);
                }
            }
            for head in function.bundle_heads(block) {
                let count = function.bundle(head).inspect(|&member| self.instr(member)).count();
                self.finish_slots(count);
            }
            phi_reads[block].iter().for_each(|&(site, operand)| self.read(site, operand));
            for (reg, lanes) in function.cfg.successors(block).iter().flat_map(|&next| function.live_ins(next)) {
                self.read_physical(reg, lanes.unwrap_or(!0));
            }
            self.finish_slots(1);
        }
        self.accesses
    }

    fn instr(&mut self, instr: InstrId) {
        let is_merged = |(_, removed)| self.function.defs(removed).first().is_some_and(|def| def.instr == instr);
        if self.options.merge.is_some_and(is_merged) {
            return;
        }
        let is_phi = self.function.is_phi(instr);
        for (site, effect) in self.function.effects(instr) {
            match effect {
                Effect::Read(operand) if is_phi || operand.flags.contains(RegFlags::INTERNAL) => {}
                Effect::Read(operand) => self.read(site, operand),
                Effect::Write(operand) => {
                    self.writes.push((site, operand));
                    // Where lanes are not followed, keeping some is the same as reading the register.
                    if let Some(vreg) = operand.vreg()
                        && operand.keeps_other_lanes()
                        && operand.reads()
                        && !self.lanes(site, vreg, operand).2
                    {
                        self.read(site, operand);
                    }
                }
                Effect::Clobber(mask) => self.masks.push((self.accesses.slots(), mask)),
            }
        }
    }

    /// Adds the writes that waited, and closes their slot and those of the rest of the bundle.
    fn finish_slots(&mut self, count: usize) {
        let slot = self.accesses.slots();
        let first = self.accesses.list.len();
        for index in 0..self.writes.len() {
            self.write(self.writes[index], slot);
        }
        // An `undef` definition of one part must not undo the same slot's definition of another.
        if self.writes.len() > 1 {
            let writes = &mut self.accesses.list[first..];
            writes.sort_unstable_by_key(|write| (write.var, write.kind != Kind::Replace));
            for index in 1..writes.len() {
                if writes[index].var == writes[index - 1].var {
                    writes[index].kind = Kind::Update;
                }
            }
        }
        self.writes.clear();
        self.accesses.starts.extend(std::iter::repeat_n(self.accesses.list.len() as u32, count));
    }

    fn push(&mut self, var: Var, lanes: LaneMask, kind: Kind, is_early_clobber: bool) {
        self.accesses.list.push(Access { var, lanes, kind, is_early_clobber });
    }

    /// The variable of an operand on `vreg`, the lanes that the operand names, and whether lanes are followed.
    #[inline]
    fn lanes(&self, site: Site, vreg: VReg, operand: &RegOperand) -> (Var, LaneMask, bool) {
        if self.options.ignored.get(vreg.index()) == Some(&true) {
            return (vreg.into(), 0, true);
        }
        if let Some(placement) = self.options.placement {
            let (root, lanes) = placement.place(site, vreg);
            return (root.into(), lanes, true);
        }
        let merge = self.options.merge.filter(|&(_, removed)| removed == vreg);
        let var = merge.map_or(vreg, |(original, _)| original).into();
        let all = self.accesses.footprint(var).lanes;
        let subreg = if all == WHOLE { None } else { operand.subreg };
        let part = subreg.map(|index| self.function.target().subreg_lanes(index) & all).filter(|&lanes| lanes != 0);
        (var, part.unwrap_or(all), part.is_some())
    }

    fn read(&mut self, site: Site, operand: &RegOperand) {
        match operand.reg {
            Reg::Virtual(vreg) => {
                let (var, lanes, _) = self.lanes(site, vreg, operand);
                self.push(var, lanes, Kind::Read, false);
            }
            Reg::Physical(reg) => self.read_physical(reg, !0),
            Reg::None | Reg::Unknown => {}
        }
    }

    fn write(&mut self, (site, operand): (Site, &RegOperand), slot: SlotIndex) {
        let is_early_clobber = operand.flags.contains(RegFlags::EARLY_CLOBBER);
        match operand.reg {
            Reg::Virtual(vreg) => {
                let (var, lanes, is_part) = self.lanes(site, vreg, operand);
                let keeps = is_part && (operand.keeps_other_lanes() || self.options.placement.is_some());
                self.push(var, lanes, if keeps { Kind::Update } else { Kind::Replace }, is_early_clobber);
            }
            Reg::Physical(reg) if self.is_followed(reg) => {
                for unit in self.function.target().units(reg) {
                    self.units[unit.index()].valid_at = Some(slot + 1);
                    if let Some(var) = self.unit_var(unit) {
                        self.push(var, WHOLE, Kind::Replace, is_early_clobber);
                    }
                }
            }
            _ => {}
        }
    }

    fn is_followed(&self, reg: PhysReg) -> bool {
        !self.options.only_ranges && !self.function.subtarget.is_reserved(reg)
    }

    /// Reads the units of `reg` that hold a value.
    fn read_physical(&mut self, reg: PhysReg, lanes: LaneMask) {
        let function = self.function;
        if !self.is_followed(reg) {
            return;
        }
        // Without lists of live-ins, any register may arrive with a value.
        let oldest = function.syntax.properties.tracks_liveness.then_some(self.entry);
        let now = self.accesses.slots();
        for (unit, _) in function.target().unit_lanes(reg).filter(|&(_, held)| held & lanes != 0) {
            let valid = self.units[unit.index()].valid_at;
            let earlier = self.masks.iter().rev().skip_while(|&&(slot, _)| slot == now);
            let mut masks = earlier.take_while(|&&(slot, _)| Some(slot) >= valid);
            if valid >= oldest
                && !masks.any(|&(_, mask)| function.clobbers(mask, unit))
                && let Some(var) = self.unit_var(unit)
            {
                self.units[unit.index()].valid_at = Some(now);
                self.push(var, WHOLE, Kind::Read, false);
            }
        }
    }

    fn unit_var(&mut self, unit: RegUnit) -> Option<Var> {
        let state = &mut self.units[unit.index()];
        let accesses = &mut self.accesses;
        if !std::mem::replace(&mut state.is_seen, true) {
            let footprint = accesses.sets.of_unit(&self.function.subtarget, unit);
            if accesses.sets.footprints[footprint].weight > 0 {
                state.var = Some(accesses.footprints.push(footprint));
                accesses.units.push(unit);
            }
        }
        state.var
    }
}

/// The operands that PHIs read, under the block that each comes from.
fn phi_reads(function: &Function) -> Lists<BlockId, (Site, &RegOperand)> {
    let mut reads = Vec::new();
    for phi in function.instrs.ids().filter(|&instr| function.is_phi(instr)) {
        reads.extend(function.reads(phi).filter_map(|(site, read)| Some((function.phi_source(site)?, (site, read)))));
    }
    Lists::group(function.cfg.len(), &reads)
}

//! What will LLVM's register coalescer make of selected code in SSA form?
//!
//! Copies are taken greedily, those in the deepest loops first. One joins the tuples that its two sides lie in, unless
//! a lane would then hold two values at once. The work is bounded by a step budget.

use std::cmp::Reverse;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::dataflow::{Liveness, LivenessOptions, Placement, Ranges};
use mir_model::ids::{IdVec, items_of};
use mir_model::ir::{InstrId, RegClass, Site, VReg};
use mir_model::target::LaneMask;
use mir_syntax::ast::RegFlags;
use smallvec::{SmallVec, smallvec};

use super::Facts;
use super::layout::{Layouts, MOST_LANES, Span};
use super::timeline::{Content, Segment, Timeline};
use super::transfers::{Transfer, Transfers};

/// How many segments of live ranges may be made and compared in one function.
const STEP_BUDGET: usize = 4_000_000;

pub struct Coalescing {
    /// By instruction.
    pub survivors: Vec<SurvivingCopy>,
    transfers: Transfers,
    /// Each value's root, and its first lane in the tuple of that root.
    places: IdVec<VReg, (VReg, u32)>,
    widths: IdVec<VReg, u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct SurvivingCopy {
    pub read: Site,
    pub source: VReg,
    pub registers: u32,
    pub is_constant: bool,
    /// It stays in whatever order the copies are taken.
    pub is_certain: bool,
    pub obstacle: Obstacle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    OtherFile,
    /// The source has another place in the same tuple.
    Elsewhere,
    Alignment,
    /// No class holds both tuples.
    Width,
    /// These two would be live in one register.
    Interference(VReg, VReg),
}

impl Coalescing {
    pub fn at(&self, instr: InstrId) -> &[SurvivingCopy] {
        items_of(&self.survivors, instr, |survivor| survivor.read.instr)
    }

    /// The lane of `outer` where `inner` starts, if they were joined so.
    pub(super) fn lane_in(&self, inner: VReg, outer: VReg) -> Option<u32> {
        let [inner, outer] = [inner, outer].map(|vreg| self.places[vreg]);
        if inner.0 == outer.0 { inner.1.checked_sub(outer.1) } else { None }
    }
}

impl Placement for Coalescing {
    fn widths(&self, vreg: VReg) -> (u32, u32) {
        (self.transfers.widths[vreg], self.widths[vreg])
    }

    fn place(&self, site: Site, vreg: VReg) -> (VReg, LaneMask) {
        let (root, first) = self.places[vreg];
        (root, self.transfers.place(site, vreg).1 << first)
    }
}

struct Tuple {
    lanes: SmallVec<[Timeline; 1]>,
    members: SmallVec<[VReg; 4]>,
    /// The member with the strictest alignment, and that alignment in lanes.
    strictest: (VReg, u32),
    widest: VReg,
}

/// `None` if there is nothing to coalesce, or the budget ran out.
pub(in crate::pressure) fn coalesce(facts: &Facts) -> Option<Coalescing> {
    let function = &facts.function;
    let is_whole_ssa =
        function.is_ssa && !function.syntax.is_excerpt && function.target().arch_tables().allocates_registers;
    let mut layouts = Layouts::new(function);
    let transfers = is_whole_ssa.then(|| Transfers::new(function, &mut layouts)).filter(|it| !it.all.is_empty())?;
    let options = LivenessOptions { placement: Some(&transfers), only_ranges: true, ..Default::default() };
    let liveness = Liveness::new(function, options)?;
    let mut joiner = Joiner {
        facts,
        layouts,
        transfers: &transfers,
        ranges: liveness.ranges(function),
        contents: contents(facts, &transfers),
        places: function.vregs.ids().map(|vreg| (vreg, 0)).collect(),
        tuples: function.vregs.ids().map(|_| None).collect(),
        steps: 0,
    };
    let is_constant = |vreg| function.is_rematerialisable(function.defs(vreg)[0].instr);
    let (mut survivors, mut remade) = (Vec::new(), Vec::new());
    let by_instr = transfers.all.chunk_by(|a, b| a.read.instr == b.read.instr);
    let all = by_instr.flat_map(|siblings| siblings.iter().map(move |transfer| (transfer, siblings)));
    for (transfer, siblings) in all.sorted_by_cached_key(|(transfer, _)| priority(facts, transfer)) {
        checkpoint();
        let Transfer { read, source, lanes, is_tied, .. } = *transfer;
        match joiner.join(transfer) {
            _ if joiner.steps + joiner.ranges.steps() > STEP_BUDGET => return None,
            Err(_) if is_tied => {}
            Err(_) if joiner.origins(transfer).all(|it| is_constant(it) && joiner.is_alone(it)) => remade.push(read),
            Err(obstacle) => {
                let is_constant = joiner.origins(transfer).all(is_constant);
                let is_certain = !is_constant && joiner.must_stay(transfer, siblings);
                survivors.push(SurvivingCopy {
                    read,
                    source,
                    registers: lanes.count_ones(),
                    is_constant,
                    is_certain,
                    obstacle,
                });
            }
            Ok(()) => {}
        }
    }
    survivors.sort_by_key(|survivor| survivor.read);
    let Joiner { places, tuples, .. } = joiner;
    let width = |(vreg, tuple): (VReg, &Option<Tuple>)| {
        tuple.as_ref().map_or(transfers.widths[vreg], |it| it.lanes.len() as u32)
    };
    let widths = tuples.entries().map(width).collect();
    let mut transfers = transfers;
    remade.into_iter().for_each(|read| transfers.narrow(read, 0));
    Some(Coalescing { survivors, transfers, places, widths })
}

/// Within a loop depth, LLVM leaves for last the copies of values that stay in one block.
fn priority(facts: &Facts, transfer: &Transfer) -> impl Ord {
    let function = &facts.function;
    let block = function.phi_source(transfer.read).unwrap_or(function.parent(transfer.read.instr));
    let is_local =
        |vreg| function.sites(vreg).all(|it| function.parent(it.instr) == block && !function.is_phi(it.instr));
    let is_near = |vreg| function.uses(vreg).len() <= 64 && is_local(vreg);
    let depth = facts.cycles().innermost(block).map_or(0, |cycle| facts.cycles().depth(cycle));
    (Reverse(depth), is_near(transfer.source) || is_near(transfer.result), block)
}

fn contents(facts: &Facts, transfers: &Transfers) -> IdVec<VReg, SmallVec<[Content; 2]>> {
    let own = |(vreg, &width): (VReg, &u32)| (0..width).map(|lane| (vreg, lane)).collect();
    let mut contents: IdVec<VReg, SmallVec<[Content; 2]>> = transfers.widths.entries().map(own).collect();
    for transfer in transfers.all.iter().filter(|it| !it.is_tied && !facts.function.is_phi(it.read.instr)) {
        for lane in each_lane(transfer.lanes) {
            contents[transfer.result][lane.wrapping_add_signed(transfer.shift as isize)] =
                contents[transfer.source][lane];
        }
    }
    contents
}

fn each_lane(lanes: LaneMask) -> impl Iterator<Item = usize> {
    (0..(LaneMask::BITS - lanes.leading_zeros()) as usize).filter(move |lane| lanes >> lane & 1 == 1)
}

struct Joiner<'a> {
    facts: &'a Facts,
    layouts: Layouts<'a>,
    transfers: &'a Transfers,
    ranges: Ranges<'a>,
    contents: IdVec<VReg, SmallVec<[Content; 2]>>,
    places: IdVec<VReg, (VReg, u32)>,
    /// By root, once it has been looked at.
    tuples: IdVec<VReg, Option<Tuple>>,
    steps: usize,
}

impl Joiner<'_> {
    fn join(&mut self, transfer: &Transfer) -> Result<(), Obstacle> {
        let Transfer { source, result, shift, .. } = *transfer;
        if self.layouts.set(source) != self.layouts.set(result) {
            return if self.share_registers(source, result) { Ok(()) } else { Err(Obstacle::OtherFile) };
        }
        let ((from, from_lane), (to, to_lane)) = (self.places[source], self.places[result]);
        // Where the source's tuple starts in the result's.
        let offset = to_lane as i32 + shift - from_lane as i32;
        if from == to {
            return if offset == 0 { Ok(()) } else { Err(Obstacle::Elsewhere) };
        }
        let (mut small, mut large) = ((from, self.take(from)), (to, self.take(to)));
        let size = |tuple: &Tuple| tuple.members.len() + tuple.lanes.iter().map(Timeline::len).sum::<usize>();
        let is_swapped = size(&small.1) > size(&large.1);
        if is_swapped {
            std::mem::swap(&mut small, &mut large);
        }
        let offset = if is_swapped { -offset } else { offset };
        self.steps += size(&small.1);
        let verdict =
            self.check_shape(&small.1, &large.1, offset).and_then(|()| check_lanes(&small.1, &large.1, offset));
        match verdict {
            Ok(()) => self.merge(small.1, (large.0, &mut large.1), offset),
            Err(_) => self.tuples[small.0] = Some(small.1),
        }
        self.tuples[large.0] = Some(large.1);
        verdict
    }

    /// Whether the instruction itself, whose copies are `siblings`, rules the copy out. A conflict with a third value may fall on another copy, and LLVM
    /// may solve one between a PHI's values by moving or commuting an instruction.
    fn must_stay(
        &mut self,
        &Transfer { read, source, result, lanes, shift, .. }: &Transfer,
        siblings: &[Transfer],
    ) -> bool {
        let function = &self.facts.function;
        if function.is_phi(read.instr) {
            return false;
        }
        let is_repeat = siblings.iter().any(|other| other.source == source && other.shift != shift);
        // The narrower of the two starts at this lane of the other.
        let inner = if shift >= 0 { source } else { result };
        let lane = shift.unsigned_abs();
        let is_whole = lanes.count_ones() == self.transfers.widths[inner];
        is_repeat || is_whole && self.layouts.alignment(inner).is_some_and(|alignment| lane % alignment != 0)
    }

    /// Whether their classes have a common sub-class, as `av_32` and `agpr_32` do.
    fn share_registers(&self, a: VReg, b: VReg) -> bool {
        let function = &self.facts.function;
        matches!((function.vregs[a].class, function.vregs[b].class),
            (RegClass::Class(a), RegClass::Class(b)) if function.target().common_subclass(a, b).is_some())
    }

    /// The values that first computed what `transfer` copies.
    fn origins(&self, transfer: &Transfer) -> impl Iterator<Item = VReg> {
        each_lane(transfer.lanes).map(|lane| self.contents[transfer.source][lane].0)
    }

    /// LLVM makes a constant again, in place of a copy, only while its instruction still writes a whole register.
    fn is_alone(&self, vreg: VReg) -> bool {
        let tuple = self.tuples[self.places[vreg].0].as_ref();
        tuple.is_none_or(|tuple| tuple.lanes.len() as u32 == self.transfers.widths[vreg])
    }

    fn take(&mut self, root: VReg) -> Tuple {
        self.tuples[root].take().unwrap_or_else(|| {
            let function = &self.facts.function;
            let def = function.defs(root)[0];
            // A result that is never read still overwrites its register.
            let after = function.acting_slot(def.instr) + 1;
            let is_early = function.reg_at(def).flags.contains(RegFlags::EARLY_CLOBBER);
            let written = (after - usize::from(is_early)..after + 1, self.transfers.place(def, root).1);
            let mut lanes: SmallVec<[_; 1]> = smallvec![Timeline::default(); self.transfers.widths[root] as usize];
            let segments = self.ranges.borrowed(root).segments.iter().cloned().coalesce(|above, below| {
                let adjoin = above.0.end == below.0.start && above.1 == below.1;
                if adjoin { Ok((above.0.start..below.0.end, above.1)) } else { Err((above, below)) }
            });
            for (points, live) in segments.chain([written]) {
                self.steps += live.count_ones() as usize;
                for lane in each_lane(live) {
                    lanes[lane].add(Segment::new(points.clone(), self.contents[root][lane], root));
                }
            }
            Tuple {
                lanes,
                members: smallvec![root],
                strictest: (root, self.layouts.alignment(root).unwrap_or(1)),
                widest: root,
            }
        })
    }

    fn check_shape(&mut self, small: &Tuple, large: &Tuple, offset: i32) -> Result<(), Obstacle> {
        let width = (offset + small.lanes.len() as i32).max(large.lanes.len() as i32) - offset.min(0);
        if width == 1 {
            return Ok(());
        }
        if self.layouts.alignment(large.widest).is_none() {
            let (inner, outer) = if small.lanes.len() < large.lanes.len() { (small, large) } else { (large, small) };
            let each = self.layouts.shape(outer.widest).map_or(0, |it| it.bits) / outer.lanes.len() as u32;
            let span = Span { offset: offset.unsigned_abs() * each, bits: inner.lanes.len() as u32 * each };
            let fits = width == outer.lanes.len() as i32 && self.layouts.aligned(inner.widest, outer.widest, span) != 0;
            return if fits { Ok(()) } else { Err(Obstacle::Width) };
        }
        // A tuple that grows must be aligned as a whole too.
        let first = |tuple: &Tuple, start: i32| self.places[tuple.strictest.0].1 as i32 + start - offset.min(0);
        let is_aligned = |(tuple, start): (&Tuple, i32)| first(tuple, start) % tuple.strictest.1 as i32 == 0;
        match [(small, offset), (large, 0)].into_iter().all(is_aligned) {
            _ if width > MOST_LANES as i32 => Err(Obstacle::Width),
            true => Ok(()),
            false => Err(Obstacle::Alignment),
        }
    }

    fn merge(&mut self, small: Tuple, (root, large): (VReg, &mut Tuple), offset: i32) {
        let below = offset.min(0).unsigned_abs();
        let offset = offset.max(0) as u32;
        if below > 0 {
            large.lanes.insert_many(0, vec![Timeline::default(); below as usize]);
            large.members.iter().for_each(|&member| self.places[member].1 += below);
        }
        large.lanes.resize(large.lanes.len().max(offset as usize + small.lanes.len()), Timeline::default());
        for (from, to) in small.lanes.into_iter().zip(&mut large.lanes[offset as usize..]) {
            self.steps += to.absorb(&from);
        }
        small.members.iter().for_each(|&member| self.places[member] = (root, self.places[member].1 + offset));
        large.members.extend(small.members);
        large.strictest = std::cmp::max_by_key(small.strictest, large.strictest, |it| it.1);
        large.widest = std::cmp::max_by_key(small.widest, large.widest, |&it| self.transfers.widths[it]);
    }
}

fn check_lanes(small: &Tuple, large: &Tuple, offset: i32) -> Result<(), Obstacle> {
    let lanes = small.lanes.iter().zip(offset..);
    let mut shared = lanes.filter_map(|(own, at)| Some((own, large.lanes.get(usize::try_from(at).ok()?)?)));
    let conflict = shared.find_map(|(own, other)| own.conflict_with(other));
    conflict.map_or(Ok(()), |(value, holder)| Err(Obstacle::Interference(value, holder)))
}

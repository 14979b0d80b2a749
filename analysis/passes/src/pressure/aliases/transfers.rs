//! The copies that SSA code stands for, lane by lane, and which lanes of each value are defined and needed.
//!
//! A lane is one register of a tuple. Copies come from the sub-register pseudos, from PHIs and from tied operands.

use mir_model::cancel::checkpoint;
use mir_model::dataflow::Placement;
use mir_model::ids::{IdVec, Lists};
use mir_model::ir::{Function, Includes, InstrId, RegClass, Role, Site, VReg};
use mir_model::target::LaneMask;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::layout::{Layouts, Span};
use super::moves::{self, Move};

/// The `lanes` of `source` become those of `result` that lie `shift` higher.
#[derive(Clone, Copy, Debug)]
pub(super) struct Transfer {
    pub(super) read: Site,
    pub(super) source: VReg,
    pub(super) result: VReg,
    pub(super) lanes: LaneMask,
    pub(super) shift: i32,
    /// Its instruction goes on to compute on the copy.
    pub(super) is_tied: bool,
}

type OfInstr = SmallVec<[Transfer; 2]>;

pub(super) struct Transfers {
    /// Outside PHIs, each comes after those that make its source.
    pub(super) all: Vec<Transfer>,
    pub(super) widths: IdVec<VReg, u32>,
    /// The lanes that each operand on a virtual register really reads or writes, unless those are all.
    narrowed: Vec<Option<u32>>,
    /// Where each instruction's operands start in `narrowed`.
    first_operands: IdVec<InstrId, u32>,
}

fn first_lanes(count: u32) -> LaneMask {
    (1 << count) - 1
}

fn shifted(lanes: LaneMask, by: i32) -> LaneMask {
    if by < 0 { lanes >> -by } else { lanes << by }
}

impl Placement for Transfers {
    fn widths(&self, vreg: VReg) -> (u32, u32) {
        (self.widths[vreg], self.widths[vreg])
    }

    fn place(&self, site: Site, vreg: VReg) -> (VReg, LaneMask) {
        (vreg, self.narrowed[self.position(site)].map_or(first_lanes(self.widths[vreg]), LaneMask::from))
    }
}

impl Transfers {
    pub(super) fn new(function: &Function, layouts: &mut Layouts<'_>) -> Self {
        let moves = moves::moves(function, layouts);
        let moves: FxHashMap<_, _> = moves.iter().map(|it| (it.instr, it)).collect();
        let widths = function.vregs.ids().map(|vreg| layouts.lanes(vreg).0).collect();
        let mut reader = Reader { function, layouts, widths: &widths };
        let mut all = Vec::new();
        let mut is_copy = IdVec::filled(function.instrs.len(), false);
        for instr in function.cfg.reverse_postorder().iter().flat_map(|&block| function.instrs_of(block)) {
            let role = function.instrs[instr].role;
            if role == Role::Other && !function.includes(instr, Includes::TIE) && !moves.contains_key(&instr) {
                continue;
            }
            let found = moves.get(&instr).and_then(|made| reader.of_move(made)).or_else(|| reader.of_whole(instr));
            let Some(found) = &found else { continue };
            is_copy[instr] = found.iter().all(|it| !it.is_tied);
            all.extend_from_slice(found);
        }

        let first_operands = function.syntax.instrs.iter().map(|instr| instr.operands.start).collect();
        let narrowed = vec![None; function.syntax.operands.len()];
        let mut found = Self { all: Vec::new(), widths: widths.clone(), narrowed, first_operands };
        let defined = defined_lanes(function, &all, &widths, &is_copy);
        let mut needed = IdVec::filled(function.vregs.len(), 0);
        for vreg in function.vregs.ids() {
            for read in function.readers(vreg) {
                let lanes = if is_copy[read.instr] { 0 } else { reader.touched_lanes(read) };
                needed[vreg] |= lanes;
                if lanes != first_lanes(widths[vreg]) {
                    found.narrow(read, lanes);
                }
            }
        }
        spread_need(&all, &mut needed);
        for transfer in &mut all {
            transfer.lanes &= defined[transfer.source];
            if !transfer.is_tied {
                transfer.lanes &= shifted(needed[transfer.result], -transfer.shift);
                found.narrow(transfer.read, transfer.lanes);
            }
        }
        for vreg in function.vregs.ids() {
            let defs = function.defs(vreg).iter().filter(|def| is_copy[def.instr]);
            defs.for_each(|&def| found.narrow(def, needed[vreg] & defined[vreg]));
        }
        all.retain(|transfer| transfer.lanes != 0);
        Self { all, ..found }
    }

    /// A tuple has at most [`MOST_LANES`](super::layout::MOST_LANES).
    pub(super) fn narrow(&mut self, site: Site, lanes: LaneMask) {
        let position = self.position(site);
        self.narrowed[position] = Some(lanes as u32);
    }

    fn position(&self, site: Site) -> usize {
        (self.first_operands[site.instr] + site.index) as usize
    }
}

/// A PHI is taken to define all its lanes.
fn defined_lanes(
    function: &Function,
    all: &[Transfer],
    widths: &IdVec<VReg, u32>,
    is_copy: &IdVec<InstrId, bool>,
) -> IdVec<VReg, LaneMask> {
    let is_moved = |def: Site| is_copy[def.instr] && !function.is_phi(def.instr);
    let own = |(vreg, &width)| if function.single_def(vreg).is_some_and(is_moved) { 0 } else { first_lanes(width) };
    let mut defined: IdVec<VReg, _> = widths.entries().map(own).collect();
    all.iter().for_each(|it| defined[it.result] |= shifted(it.lanes & defined[it.source], it.shift));
    defined
}

/// What is needed of a result is needed of the sources that it is copied from.
fn spread_need(all: &[Transfer], needed: &mut IdVec<VReg, LaneMask>) {
    let pairs: Vec<_> = all.iter().filter(|it| !it.is_tied).map(|it| (it.result, it)).collect();
    let by_result = Lists::group(needed.len(), &pairs);
    let mut pending: Vec<_> = pairs.iter().map(|pair| pair.0).collect();
    pending.dedup();
    while let Some(result) = pending.pop() {
        checkpoint();
        for transfer in &by_result[result] {
            let new = shifted(needed[result], -transfer.shift) & transfer.lanes & !needed[transfer.source];
            needed[transfer.source] |= new;
            pending.extend((new != 0).then_some(transfer.source));
        }
    }
}

struct Reader<'a, 'f> {
    function: &'a Function,
    layouts: &'a mut Layouts<'f>,
    widths: &'a IdVec<VReg, u32>,
}

impl Reader<'_, '_> {
    /// `None` if it moves a part of a lane.
    fn of_move(&mut self, made: &Move) -> Option<OfInstr> {
        let mut all = OfInstr::new();
        let mut covered = 0;
        for piece in &made.pieces {
            let from = self.lanes_of(piece.value, Span { offset: piece.from, ..piece.to })?;
            let to = self.lanes_of(made.result, piece.to).filter(|to| to & covered == 0)?;
            covered |= to;
            all.push(self.transfer(Site::new(made.instr, piece.operand), made.result, from, to)?);
        }
        let kept = first_lanes(self.widths[made.result]) & !covered;
        if made.base.is_some() {
            all.push(self.transfer(Site::new(made.instr, 1), made.result, kept, kept)?);
        }
        Some(all)
    }

    /// For an instruction whose result is, or starts as, one whole operand.
    fn of_whole(&mut self, instr: InstrId) -> Option<OfInstr> {
        let function = self.function;
        let role = function.instrs[instr].role;
        let result = function.operands(instr).first()?.reg().filter(|it| it.is_def())?.vreg()?;
        let all = first_lanes(self.widths[result]);
        let is_copy = matches!(role, Role::Copy | Role::Phi) || role == Role::SubregToReg && all == 1;
        let reads =
            function.reads(instr).filter(|(_, it)| if is_copy { !it.is_implicit() } else { it.tied_to == Some(0) });
        let mut found = OfInstr::new();
        for (read, _) in reads {
            let (source, span) = self.span(read)?;
            let from = self.lanes_of(source, span)?;
            found.push(Transfer { is_tied: !is_copy, ..self.transfer(read, result, from, all)? });
        }
        (!found.is_empty()).then_some(found)
    }

    fn transfer(&mut self, read: Site, result: VReg, from: LaneMask, to: LaneMask) -> Option<Transfer> {
        let function = self.function;
        let source = function.reg_at(read).vreg()?;
        let shift = to.trailing_zeros() as i32 - from.trailing_zeros() as i32;
        let is_value =
            |vreg| function.single_def(vreg).is_some() && matches!(function.vregs[vreg].class, RegClass::Class(_));
        let is_alike = self.layouts.set(source) != self.layouts.set(result)
            || self.layouts.lanes(source).1 == self.layouts.lanes(result).1;
        (from != 0 && shifted(from, shift) == to && is_value(source) && is_value(result) && is_alike)
            .then_some(Transfer { read, source, result, lanes: from, shift, is_tied: false })
    }

    fn touched_lanes(&mut self, read: Site) -> LaneMask {
        let operand = self.function.reg_at(read);
        let Some(vreg) = operand.vreg() else { return 0 };
        let part = operand.subreg.and_then(|index| self.layouts.lanes_under(vreg, index));
        match part {
            Some(lanes) if self.widths[vreg] > 1 => lanes,
            _ => first_lanes(self.widths[vreg]),
        }
    }

    fn span(&mut self, read: Site) -> Option<(VReg, Span)> {
        let operand = self.function.reg_at(read);
        let vreg = operand.vreg()?;
        match operand.subreg {
            Some(index) => Some((vreg, self.layouts.part(vreg, index)?)),
            None => Some((vreg, Span { offset: 0, bits: self.lane_bits(vreg) * self.widths[vreg] })),
        }
    }

    fn lane_bits(&mut self, vreg: VReg) -> u32 {
        self.layouts.shape(vreg).map_or(1, |shape| shape.bits / self.widths[vreg])
    }

    /// `None` if `span` starts inside a lane.
    fn lanes_of(&mut self, vreg: VReg, span: Span) -> Option<LaneMask> {
        let each = self.lane_bits(vreg);
        let first = span.offset / each;
        let count = span.bits.div_ceil(each);
        (span.offset.is_multiple_of(each) && first + count <= self.widths[vreg]).then(|| first_lanes(count) << first)
    }
}

//! Which bits of each generic register are known, and how many of its top bits are alike.
//!
//! LLVM's `GISelValueTracking` looks six instructions back, and gives up on a loop. This is a fixed point over the whole
//! function instead, of the [meaning](mir_model::meaning) that validation uses. A PHI starts from the inputs that have
//! been seen, and what is known only shrinks from there, so each register changes at most twice for each of its bits and
//! the work is linear. A counter would take that many rounds, so a PHI that keeps changing is cut down to its known low
//! bits at once; a last pass wins back what the loop's body guarantees.
//!
//! As in LLVM, nothing is claimed of a value that is poison, and branches teach nothing.

mod bits;
mod combines;
mod transfer;

use std::collections::BTreeSet;

use mir_model::cancel::checkpoint;
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::{Function, Instruction, Role, VReg};
use mir_model::meaning::MOST_BITS;
use smallvec::SmallVec;

pub use self::bits::Bits;
pub use self::combines::{Combine, Redundancy};
use self::transfer::{Pieces, Transfer, joined, slice};
use crate::Facts;

/// How often a PHI may change before only its low bits are kept.
const PATIENCE: u8 = 3;

pub struct KnownBits {
    /// Each lane in pieces of 64 bits, the lowest first. Empty where the register has no type or no single definition.
    registers: IdVec<VReg, Pieces>,
}

/// How a typed register is cut into pieces.
#[derive(Clone, Copy)]
struct Shape {
    lanes: u32,
    lane_bits: u32,
}

impl Facts {
    /// `None` for a function without generic instructions.
    pub fn known_bits(&self) -> Option<&KnownBits> {
        let is_generic = || self.function.instrs.iter().any(|instr| instr.generic.is_some());
        self.cache.known_bits.get(|| is_generic().then(|| KnownBits::new(&self.function))).as_ref()
    }
}

impl KnownBits {
    fn new(function: &Function) -> Self {
        let unreachable = function.blocks().filter(|&block| !function.cfg.is_reachable(block));
        let blocks = function.cfg.reverse_postorder().iter().copied().chain(unreachable);
        let order: Vec<_> = blocks.flat_map(|block| function.instrs_of(block)).collect();
        let mut positions = IdVec::filled(function.instrs.len(), 0);
        order.iter().enumerate().for_each(|(position, &instr)| positions[instr] = position);

        let mut known = Self { registers: IdVec::filled(function.vregs.len(), Pieces::new()) };
        let mut changes = IdVec::filled(function.vregs.len(), 0u8);
        let mut transfer = Transfer::default();
        let mut again = BTreeSet::new();
        let mut has_widened = false;
        for reached in 0..order.len() {
            let mut next = Some(reached);
            while let Some(position) = next {
                checkpoint();
                let instr = order[position];
                for (vreg, mut new) in known.results(function, instr, &mut transfer) {
                    let old = &known.registers[vreg];
                    new.iter_mut().zip(old).for_each(|(new, &old)| *new = new.either(old));
                    if new == *old {
                        continue;
                    }
                    changes[vreg] = changes[vreg].saturating_add(1);
                    if function.is_phi(instr) && changes[vreg] > PATIENCE {
                        new.iter_mut().for_each(|piece| *piece = piece.low_run());
                        has_widened = true;
                    }
                    known.registers[vreg] = new;
                    again.extend(function.readers(vreg).map(|it| positions[it.instr]).filter(|&it| it <= reached));
                }
                next = again.pop_first();
            }
        }
        // The first pass mends the PHIs of a loop from its body, and the second those of the loops around it.
        for &instr in order.iter().cycle().take(if has_widened { 2 * order.len() } else { 0 }) {
            for (vreg, new) in known.results(function, instr, &mut transfer) {
                known.registers[vreg].iter_mut().zip(new).for_each(|(old, new)| *old = old.and_also(new));
            }
        }
        known
    }

    /// What holds in every lane of `vreg`, in pieces of 64 bits and the lowest first.
    pub fn of_element(&self, function: &Function, vreg: VReg) -> Option<SmallVec<[Bits; 1]>> {
        let mut lanes = self.registers[vreg].chunks(shape(function, vreg)?.lane_bits.div_ceil(64) as usize);
        let first = lanes.next()?.into();
        Some(lanes.fold(first, |all: Pieces, lane| all.iter().zip(lane).map(|(a, &b)| a.either(b)).collect()))
    }

    /// Of each typed result that has no other definition.
    fn results(&self, function: &Function, id: InstrId, transfer: &mut Transfer) -> SmallVec<[(VReg, Pieces); 2]> {
        let tracked = function.virtual_results(id).filter(|&vreg| function.single_def(vreg).is_some());
        let mut results: SmallVec<[_; 2]> =
            tracked.filter_map(|vreg| Some((vreg, shape(function, vreg)?.cut(&[])))).collect();
        let Some(instr) = Instruction::new(function, id).filter(|_| !results.is_empty()) else { return results };
        let whole = |index| instr.reg(index).filter(|it| it.reads() && !it.is_partial())?.vreg();
        let read = |index| whole(index).map(|vreg| self.registers[vreg].clone()).unwrap_or_default();
        let mut set = |vreg, value: &[Bits]| {
            if let Some((result, shape)) = results.iter_mut().find(|it| it.0 == vreg).zip(shape(function, vreg)) {
                result.1 = shape.cut(value);
            }
        };
        match (instr.role, instr.vreg(0).and_then(|vreg| Some((vreg, shape(function, vreg)?)))) {
            (Role::Copy | Role::Phi, Some((result, own))) => {
                // An input that has not been reached yet may still agree.
                let is_awaited = |vreg| {
                    self.registers[vreg].is_empty()
                        && function.single_def(vreg).is_some()
                        && shape(function, vreg).is_some()
                };
                let sources = (1..instr.explicit).step_by(2).map(whole).filter(|it| !it.is_some_and(is_awaited));
                let is_alike = |&vreg: &VReg| shape(function, vreg).is_some_and(|it| it.bits() == own.bits());
                let inputs = sources.map(|it| own.cut(it.filter(is_alike).map_or(&[], |vreg| &self.registers[vreg])));
                let merged = inputs.reduce(|all, next| all.iter().zip(next).map(|(a, b)| a.either(b)).collect());
                set(result, &merged.unwrap_or_default());
            }
            _ if instr.generic.is_some() => transfer.run(&instr, read, set),
            _ => {}
        }
        results
    }
}

fn shape(function: &Function, vreg: VReg) -> Option<Shape> {
    let ty = function.vregs[vreg].ty.filter(|ty| !ty.is_scalable)?;
    let shape = Shape { lanes: ty.lanes.max(1).into(), lane_bits: function.element_bits(ty) };
    // Longer vectors have no meaning either.
    (shape.lanes <= 64 && (1..=MOST_BITS / 64).contains(&shape.lane_bits)).then_some(shape)
}

impl Shape {
    fn bits(self) -> u32 {
        self.lanes * self.lane_bits
    }

    fn cut(self, value: &[Bits]) -> Pieces {
        let starts = (0..self.lanes).flat_map(|lane| (0..self.lane_bits).step_by(64).map(move |at| (lane, at)));
        starts
            .map(|(lane, at)| joined(&slice(value, lane * self.lane_bits + at, 64.min(self.lane_bits - at))))
            .collect()
    }
}

//! Undefined bits.
//!
//! Where the old version gives an operation undefined bits, any bits will do. So a term of the new version becomes the
//! old one if it differs only in such holes.

use mir_model::meaning::{Op, Sign, mask, signed};
use mir_model::target::BitRange;
use smallvec::SmallVec;

use super::{Operands, Term, Terms};
use crate::validate::Side;

/// How many patterns of holes are kept for one operation.
const MOST_PATTERNS: usize = 24;

/// The undefined bits of each operand that has some.
pub(super) type Holes = SmallVec<[(usize, BitRange); 2]>;

impl Terms {
    /// The bits of a term that is about to be made which may rest on undefined ones.
    pub(super) fn undefined_bits(&self, op: Op, bits: u32, operands: &[Term]) -> u64 {
        let of = |term: Term| self.data[term].undefined;
        let any = operands.iter().fold(0, |all, &it| all | of(it));
        let all_if = |is_undefined: bool| if is_undefined { u64::MAX } else { 0 };
        let is_narrow = bits <= 64 && operands.iter().all(|&it| self.bits(it) <= 64);
        let undefined = match (op, operands) {
            (Op::Undef, _) => u64::MAX,
            (Op::Store | Op::After, _) => 0,
            _ if any == 0 => 0,
            (Op::Concat, _) if is_narrow => {
                operands.iter().rfold(0, |high: u64, &it| high.unbounded_shl(self.bits(it)) | of(it))
            }
            (Op::Slice(offset), _) if is_narrow => any >> offset,
            (Op::Sext, &[value]) if is_narrow => signed(any, self.bits(value)).cast_unsigned(),
            (Op::And, &[_, kept]) if let Some(kept) = self.value(kept) => any & kept,
            (Op::And | Op::Or | Op::Xor, _) => any,
            // A carry only goes up.
            (Op::Add | Op::Sub | Op::Mul, _) => u64::MAX << any.trailing_zeros(),
            (Op::Shl, &[_, amount]) if of(amount) == 0 => u64::MAX << any.trailing_zeros(),
            (Op::Shr(Sign::Unsigned), &[_, amount]) if let Some(amount @ ..64) = self.value(amount) => any >> amount,
            (Op::Select, &[condition, ..]) => any | all_if(of(condition) != 0),
            _ => all_if(op.is_arithmetic() || operands.iter().any(|&it| self.is_vague(it))),
        };
        undefined & mask(bits)
    }

    pub(super) fn note_holes(&mut self, op: Op, operands: &[Term]) {
        if op == Op::Concat || !operands.iter().any(|&it| self.has_hole(it)) {
            return;
        }
        let holes_of = |(index, &operand): (usize, &Term)| {
            let undefined = self.pieces(operand).into_iter().filter(|&(piece, _)| self.op(piece) == Op::Undef);
            undefined.map(move |(_, range)| (index, range))
        };
        let holes: Holes = operands.iter().enumerate().flat_map(holes_of).collect();
        let patterns = self.holes.entry(op).or_default();
        if patterns.len() < MOST_PATTERNS && !patterns.contains(&holes) {
            patterns.push(holes);
        }
    }

    pub(super) fn with_holes_of_old(&mut self, op: Op, bits: u32, operands: &[Term]) -> Option<Term> {
        let count = self.holes.get(&op)?.len();
        let was_trial = std::mem::replace(&mut self.is_trial, true);
        let orders = if op.commutes() { 2 } else { 1 };
        let found = (0..count * orders).find_map(|attempt| {
            let mut punched: Operands = operands.into();
            if attempt >= count {
                punched.reverse();
            }
            for (index, range) in self.holes[&op][attempt % count].clone() {
                let whole = *punched.get(index).filter(|&&it| range.end() <= self.bits(it))?;
                let hole = self.undef(range.bits);
                punched[index] = self.insert(whole, range.offset, hole);
            }
            self.find(op, bits, &punched).filter(|&old| self.is_seen(Side::Old, old))
        });
        self.is_trial = was_trial;
        found
    }
}

//! Makes terms, in a form in which copies, sub-registers and constant offsets leave no trace.

use mir_model::meaning::{FlagSource, Op, Sign, Test, mask};
use mir_model::target::BitRange;

use super::{Operands, Term, Terms};
use crate::validate::Side;

impl Terms {
    pub(in crate::validate) fn make(&mut self, op: Op, bits: u32, operands: &[Term]) -> Term {
        match (op, operands) {
            (Op::Slice(offset), &[whole]) => self.slice(whole, BitRange { offset, bits }),
            (Op::Concat, _) => self.concat(operands),
            (Op::Sext, &[value]) => self.sext(value, bits),
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (Op::Partly, &[value]) if self.op(value) == Op::Undef => value,
            (Op::Holds(_), &[flags]) if self.op(flags) == Op::Undef => self.undef(1),
            (Op::Holds(test), &[flags]) => self.holds(test, flags).unwrap_or_else(|| self.intern(op, bits, operands)),
            (Op::Promised(_), &[value, broken]) if self.is_tested() || self.value(broken) == Some(0) => value,
            (Op::Flags(FlagSource::Sum), &[a, b]) => self.intern(op, bits, &[a.min(b), a.max(b)]),
            (_, &[a, b]) if op.is_arithmetic() => self.binary(op, bits, a, b),
            (_, &[a]) if let Some(value) = self.folded(op, bits, a, a) => value,
            _ => self.intern(op, bits, operands),
        }
    }

    pub(in crate::validate) fn constant(&mut self, value: u64, bits: u32) -> Term {
        self.intern(Op::Const(value & mask(bits)), bits, &[])
    }

    pub(in crate::validate) fn undef(&mut self, bits: u32) -> Term {
        self.intern(Op::Undef, bits, &[])
    }

    pub(in crate::validate) fn not(&mut self, bit: Term) -> Term {
        let one = self.constant(1, 1);
        self.binary(Op::Xor, 1, bit, one)
    }

    #[inline]
    pub(in crate::validate) fn slice(&mut self, whole: Term, range: BitRange) -> Term {
        if range.bits == self.bits(whole) { whole } else { self.proper_slice(whole, range) }
    }

    fn proper_slice(&mut self, whole: Term, range: BitRange) -> Term {
        let first = self.operands(whole).first().copied();
        let is_sign = range.bits == 1 && range.end() == self.bits(whole) && matches!(range.end(), 32 | 64);
        match (self.op(whole), first) {
            (Op::Undef, _) => self.undef(range.bits),
            (Op::Const(value), _) => self.constant(value.checked_shr(range.offset).unwrap_or(0), range.bits),
            (Op::Slice(offset), Some(inner)) if !is_sign => {
                self.intern(Op::Slice(offset + range.offset), range.bits, &[inner])
            }
            (Op::Concat, Some(low)) if range == BitRange::whole(self.bits(low)) => low,
            (Op::Concat, _) => {
                let mut parts = Operands::new();
                let mut at = BitRange::whole(0);
                for index in 0..self.operands(whole).len() {
                    let piece = self.operands(whole)[index];
                    at = BitRange { offset: at.end(), bits: self.bits(piece) };
                    let (start, end) = (at.offset.max(range.offset), at.end().min(range.end()));
                    if start < end {
                        parts.push(self.slice(piece, BitRange { offset: start - at.offset, bits: end - start }));
                    }
                }
                self.concat(&parts)
            }
            (Op::Sext, Some(inner)) if range.end() <= self.bits(inner) => self.slice(inner, range),
            (Op::Sext, Some(inner)) if range.offset == 0 => self.intern(Op::Sext, range.bits, &[inner]),
            (Op::Sext, Some(inner)) if range.bits == 1 => {
                self.slice(inner, BitRange { offset: self.bits(inner) - 1, bits: 1 })
            }
            (op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor), _)
                if let &[a, b] = self.operands(whole)
                    && range.offset == 0
                    && [a, b].iter().all(|&it| self.is_extension(it, range.bits)) =>
            {
                let [a, b] = [a, b].map(|it| self.slice(it, range));
                self.binary(op, range.bits, a, b)
            }
            // A sign is a comparison, which few random inputs tell from another.
            _ if is_sign => {
                let zero = self.constant(0, range.end());
                self.intern(Op::Less(Sign::Signed), 1, &[whole, zero])
            }
            _ => self.intern(Op::Slice(range.offset), range.bits, &[whole]),
        }
    }

    /// Whether `term` is a constant, or a value of `bits` with other bits above it.
    fn is_extension(&self, term: Term, bits: u32) -> bool {
        self.value(term).is_some() || self.op(term) == Op::Concat && self.bits(self.operands(term)[0]) == bits
    }

    /// `whole` with `part` in place of its bits from `offset` on.
    pub(in crate::validate) fn insert(&mut self, whole: Term, offset: u32, part: Term) -> Term {
        let (end, bits) = (offset + self.bits(part), self.bits(whole));
        if self.bits(part) == bits {
            return part;
        }
        let below = (offset > 0).then(|| self.slice(whole, BitRange::whole(offset)));
        let above = (end < bits).then(|| self.slice(whole, BitRange { offset: end, bits: bits - end }));
        self.concat(&[below, Some(part), above].into_iter().flatten().collect::<Operands>())
    }

    pub(in crate::validate) fn concat(&mut self, parts: &[Term]) -> Term {
        let mut flat = Operands::new();
        for &part in parts {
            let is_concat = self.op(part) == Op::Concat;
            for index in 0..if is_concat { self.operands(part).len() } else { 1 } {
                let piece = if is_concat { self.operands(part)[index] } else { part };
                match flat.last().and_then(|&low| self.joined(low, piece)) {
                    Some(both) => _ = flat.last_mut().map(|last| *last = both),
                    None => flat.push(piece),
                }
            }
        }
        match flat[..] {
            [only] => only,

            _ => self.intern(Op::Concat, flat.iter().map(|&it| self.bits(it)).sum(), &flat),
        }
    }

    /// The two as one piece, if they are.
    fn joined(&mut self, low: Term, high: Term) -> Option<Term> {
        let (below, bits) = (self.bits(low), self.bits(low) + self.bits(high));
        match (self.op(low), self.op(high)) {
            (Op::Undef, Op::Undef) => Some(self.undef(bits)),
            (Op::Const(value), Op::Const(0)) => Some(self.constant(value, bits)),
            (Op::Const(a), Op::Const(b)) if bits <= 64 => Some(self.constant(a | b << below, bits)),
            (Op::Slice(a), Op::Slice(b)) if a + below == b && self.operands(low) == self.operands(high) => {
                let whole = self.operands(low)[0];
                Some(if bits == self.bits(whole) { whole } else { self.intern(Op::Slice(a), bits, &[whole]) })
            }
            // The bits that a sign extension adds, after the value that it extends.
            (_, Op::Slice(offset))
                if let &[whole] = self.operands(high)
                    && self.op(whole) == Op::Sext =>
            {
                let is_below = offset == below
                    && (self.operands(whole) == [low]
                        || self.op(low) == Op::Sext && self.operands(whole) == self.operands(low));
                is_below.then(|| self.slice(whole, BitRange::whole(bits)))
            }
            _ => None,
        }
    }

    /// A pass may take the extension of an undefined value to be undefined.
    pub(in crate::validate) fn zext(&mut self, value: Term, bits: u32) -> Term {
        if self.op(value) == Op::Undef && self.side == Side::Old {
            return self.undef(bits);
        }
        let zeros = self.constant(0, bits - self.bits(value));
        self.concat(&[value, zeros])
    }

    fn sext(&mut self, value: Term, bits: u32) -> Term {
        match (self.op(value), self.operands(value)) {
            (Op::Sext, &[inner]) => self.intern(Op::Sext, bits, &[inner]),
            (Op::Concat, &[.., top]) if self.value(top) == Some(0) => self.zext(value, bits),
            _ => self.folded(Op::Sext, bits, value, value).unwrap_or_else(|| self.intern(Op::Sext, bits, &[value])),
        }
    }

    fn select(&mut self, condition: Term, a: Term, b: Term) -> Term {
        match self.value(condition) {
            Some(1) => a,
            Some(_) => b,
            None if a == b => a,
            None => match self.inverted(condition) {
                Some(opposite) => self.intern(Op::Select, self.bits(a), &[opposite, b, a]),
                None => self.intern(Op::Select, self.bits(a), &[condition, a, b]),
            },
        }
    }

    /// The bit that `bit` is written as the opposite of.
    pub(in crate::validate) fn inverted(&self, bit: Term) -> Option<Term> {
        match (self.op(bit), self.operands(bit)) {
            (Op::Xor, &[inner, one]) if self.value(one) == Some(1) => Some(inner),
            _ => None,
        }
    }

    fn folded(&mut self, op: Op, bits: u32, a: Term, b: Term) -> Option<Term> {
        let value = op.evaluate(bits, self.bits(a), self.value(a)?, self.value(b)?)?;
        Some(self.constant(value, bits))
    }

    fn binary(&mut self, op: Op, bits: u32, a: Term, b: Term) -> Term {
        if let Some(value) = self.folded(op, bits, a, b) {
            return value;
        }
        let rank = |term| (self.value(term).is_some(), term);
        let (a, b) = if op.commutes() && rank(b) < rank(a) { (b, a) } else { (a, b) };
        let ones = mask(self.bits(a));
        match (op, self.value(a), self.value(b)) {
            (Op::Add | Op::Or | Op::Xor | Op::Shl | Op::Shr(_), _, Some(0)) | (Op::Mul, _, Some(1)) => a,
            (Op::And | Op::Mul, _, Some(0)) => b,
            (Op::Shl | Op::Shr(_), _, Some(amount)) if amount >= bits.into() => self.undef(bits),
            (Op::And, _, Some(all)) if all == ones => a,
            (Op::And, _, Some(low)) if low.wrapping_add(1).is_power_of_two() && self.has_hole(a) => {
                let kept = self.slice(a, BitRange::whole(low.count_ones()));
                self.zext(kept, bits)
            }
            (Op::And | Op::Or, ..) if a == b => a,
            (Op::Xor, ..) if a == b && bits == 1 => self.constant(0, 1),
            (Op::Less(Sign::Unsigned), _, Some(0)) => self.constant(0, 1),
            (Op::Sub, _, Some(value)) => self.with_constant(Op::Add, a, value.wrapping_neg()),
            (Op::Shl, _, Some(amount)) => self.with_constant(Op::Mul, a, 1 << amount),
            (Op::Add | Op::Xor, _, Some(outer))
                if let (true, &[inner, first]) = (self.op(a) == op, self.operands(a))
                    && let Some(both) = self.value(first).and_then(|first| op.evaluate(bits, bits, first, outer)) =>
            {
                self.with_constant(op, inner, both)
            }
            // Of the ways to compare with a constant, one is kept.
            (Op::Less(sign), Some(limit), None) if limit != ones >> u32::from(sign == Sign::Signed) => {
                let next = self.constant(limit.wrapping_add(1), self.bits(b));
                let opposite = self.binary(op, 1, b, next);
                self.not(opposite)
            }
            (Op::Less(Sign::Unsigned), _, Some(1)) => {
                let zero = self.constant(0, self.bits(a));
                self.intern(Op::Equal, 1, &[a, zero])
            }
            (Op::Less(Sign::Signed), _, Some(0)) if self.op(a) == Op::Sext => {
                let inner = self.operands(a)[0];
                let zero = self.constant(0, self.bits(inner));
                self.intern(op, 1, &[inner, zero])
            }
            _ => self.intern(op, bits, &[a, b]),
        }
    }

    /// `op` is not one that simplifies again into itself.
    fn with_constant(&mut self, op: Op, a: Term, value: u64) -> Term {
        let b = self.constant(value, self.bits(a));
        let is_chain = self.op(a) == op && self.is_tested();
        if is_chain && self.value(b) != Some(0) {
            self.intern(op, self.bits(a), &[a, b])
        } else {
            self.binary(op, self.bits(a), a, b)
        }
    }

    /// A test of flags as a comparison, where the instruction that set them is at hand.
    fn holds(&mut self, test: Test, flags: Term) -> Option<Term> {
        let Op::Flags(source) = self.op(flags) else { return None };
        let operands = self.operands(flags);
        let (a, b) = (*operands.first()?, *operands.last()?);
        let bits = self.bits(a);
        let zero = self.constant(0, bits);
        let (a, b) = match (source, test) {
            (FlagSource::Logic, Test::Overflow) => return Some(self.constant(0, 1)),
            (FlagSource::Difference, Test::Overflow) => {
                let difference = self.binary(Op::Sub, bits, a, b);
                let [is_negative, is_less] =
                    [(difference, zero), (a, b)].map(|(a, b)| self.binary(Op::Less(Sign::Signed), 1, a, b));
                return Some(self.binary(Op::Xor, 1, is_negative, is_less));
            }
            (_, Test::Overflow | Test::Parity) => return None,
            (FlagSource::Difference, Test::Negative) => (self.binary(Op::Sub, bits, a, b), zero),
            (FlagSource::Difference, _) => (a, b),
            (FlagSource::Sum, Test::Equal | Test::Negative) => (self.binary(Op::Add, bits, a, b), zero),
            (FlagSource::Logic, Test::Less(Sign::Signed) | Test::AtMost(Sign::Signed))
            | (_, Test::Equal | Test::Negative) => (a, zero),
            _ => return None,
        };
        Some(match test {
            Test::Equal => self.binary(Op::Equal, 1, a, b),
            Test::Less(sign) => self.binary(Op::Less(sign), 1, a, b),
            Test::AtMost(sign) => {
                let greater = self.binary(Op::Less(sign), 1, b, a);
                self.not(greater)
            }
            _ => self.binary(Op::Less(Sign::Signed), 1, a, b),
        })
    }
}

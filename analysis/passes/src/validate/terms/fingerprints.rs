//! Takes two terms to be equal if they have the same value on many random inputs, as in Gulwani and Necula's random
//! interpretation. That sees through any rewrite of arithmetic, and proves nothing.
//!
//! Random inputs would miss the one value in which `<` and `<=` differ, and the digits that a large float swallows. So
//! comparisons and floats are not computed here, but hashed from the numbers that they are given.

use std::hash::BuildHasher;

use itertools::Itertools;
use mir_model::ids::Id;
use mir_model::meaning::{FloatOp, Key, Op, Sign, mask, mix, signed};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::samples::{input, loaded};
use super::{Operands, Term, Terms, number};

/// How many inputs each term is computed on.
pub(in crate::validate) const LANES: usize = 64;

type Lanes = [u64; LANES];

pub(super) struct Fingerprints {
    /// The number of the first input.
    start: usize,
    /// By term, once it is computed or is an operand. For a wide one they are only a seed for its words.
    lanes: Vec<Option<Box<Lanes>>>,
    /// The first term with each hash of a width and lanes.
    first: FxHashMap<u64, Term>,
}

impl Fingerprints {
    pub(super) fn new(seed: usize) -> Self {
        Self { start: seed * LANES, lanes: Vec::new(), first: FxHashMap::default() }
    }
}

impl Terms {
    /// An earlier term with the value of `term`, which has just been added.
    pub(super) fn equal_on_samples(&mut self, term: Term) -> Option<Term> {
        self.fingerprints.as_mut()?.lanes.push(None);
        self.work += LANES / 4;
        let read = self.read_by(term)?;
        read.into_iter().for_each(|operand| self.sample_input(operand));
        let lanes = self.lanes(self.fingerprints.as_ref()?, term);
        let (op, bits) = (self.op(term), self.bits(term));
        if self.is_comparable(term) && !matches!(op, Op::Const(_)) && lanes.iter().all_equal() {
            return Some(self.constant(lanes[0], bits));
        }
        self.keep(term, &lanes)
    }

    fn is_comparable(&self, term: Term) -> bool {
        self.bits(term) <= 64 && !self.has_hole(term)
    }

    /// Gives `term` its lanes, unless it returns an earlier one that has the same.
    fn keep(&mut self, term: Term, lanes: &Lanes) -> Option<Term> {
        let key = self.is_comparable(term).then(|| FxBuildHasher.hash_one((self.bits(term), lanes)));
        let Fingerprints { lanes: all, first, .. } = self.fingerprints.as_mut()?;
        let first = key.map(|key| *first.entry(key).or_insert(term));
        let same = first.filter(|first| all[first.index()].as_deref() == Some(lanes));
        all[term.index()] = same.is_none().then(|| Box::new(*lanes));
        same
    }

    /// Most terms that cannot be computed are states of memory and the like, which no arithmetic ever reads.
    fn sample_input(&mut self, term: Term) {
        let Some(start) = self.fingerprints.as_ref().filter(|it| it.lanes[term.index()].is_none()).map(|it| it.start)
        else {
            return;
        };
        let lanes = each(self.bits(term), |lane| input(mix(number(term), (start + lane) as u64)));
        if self.keep(term, &lanes).is_some() {
            self.fingerprints.iter_mut().for_each(|it| it.lanes[term.index()] = Some(Box::new(lanes)));
        }
    }

    /// The terms whose lanes those of `term` are computed from. Returns `None` if it is an input.
    fn read_by(&self, term: Term) -> Option<Operands> {
        let (op, is_narrow, operands) = (self.op(term), self.bits(term) <= 64, self.operands(term));
        match (op, operands) {
            (Op::Slice(_), &[whole]) if is_narrow && self.op(whole) == Op::Load => {
                Some([whole, self.operands(whole)[1]][..].into())
            }
            (Op::Load, &[_, address]) => (is_narrow && !self.is_big_endian).then(|| [address][..].into()),
            (Op::Slice(_) | Op::Concat | Op::Select, _) => is_narrow.then(|| operands.into()),
            (Op::Const(_) | Op::Object(_), _) | (Op::Equal | Op::Less(_) | Op::Float(_), [_, ..]) => {
                Some(operands.into())
            }
            _ => (op.is_arithmetic() && !operands.is_empty()).then(|| operands.into()),
        }
    }

    fn lanes(&self, &Fingerprints { start, lanes: ref all, .. }: &Fingerprints, term: Term) -> Lanes {
        let (op, bits, operands) = (self.op(term), self.bits(term), self.operands(term));
        let of = |operand: Term| all[operand.index()].as_deref().unwrap_or(&[0; LANES]);
        let (first, last) = (operands.first().copied().unwrap_or(term), operands.last().copied().unwrap_or(term));
        let (a, b, from) = (of(first), of(last), self.bits(first));
        match op {
            Op::Const(value) => [value; LANES],
            Op::Object(key) => each(bits, |lane| mix(key.0, (start + lane) as u64) << 12),
            Op::Slice(offset) if from <= 64 => each(bits, |lane| a[lane] >> offset),
            Op::Slice(offset) => each(bits, |lane| self.word_of_wide(first, offset, start + lane, |it| of(it)[lane])),
            Op::Concat => self.pieces(term).into_iter().fold([0; LANES], |low, (piece, at)| {
                let high = of(piece);
                each(bits, |lane| low[lane] | high[lane] << at.offset)
            }),
            Op::Select => each(bits, |lane| if a[lane] == 1 { of(operands[1])[lane] } else { b[lane] }),
            Op::Load => each(bits, |lane| loaded(mix(number(first), (start + lane) as u64), b[lane])),
            Op::Equal | Op::Less(_) => compared(op, start, from, a, b),
            Op::Float(float) => {
                let sign = if float == FloatOp::FromInteger(Sign::Signed) { Sign::Signed } else { Sign::Unsigned };
                let seed = Key::of((op, bits)).0;
                let read = |it, lane| sign.extend(of(it)[lane], self.bits(it)) as u64;
                each(bits, |lane| {
                    input(mix(mix(mix(seed, (start + lane) as u64), read(first, lane)), read(last, lane)))
                })
            }
            Op::Add => each(bits, |lane| a[lane].wrapping_add(b[lane])),
            Op::Xor => each(bits, |lane| a[lane] ^ b[lane]),
            _ => {
                let limit =
                    if matches!(op, Op::Shl | Op::Shr(_)) { u64::from(bits.next_power_of_two() - 1) } else { u64::MAX };
                each(bits, |lane| {
                    let (a, b) = (a[lane], b[lane] & limit);
                    op.evaluate(bits, from, a, b).unwrap_or_else(|| mix(a, b))
                })
            }
        }
    }

    /// The 64 bits from `offset` on of a wide term, on one sample in which `value` gives the narrow ones.
    pub(super) fn word_of_wide(&self, whole: Term, offset: u32, sample: usize, value: impl Fn(Term) -> u64) -> u64 {
        let (seed, start) = match (self.op(whole), self.operands(whole)) {
            (Op::Load, &[memory, address]) if !self.is_big_endian => (number(memory), value(address)),
            _ => (value(whole), 0),
        };
        let (seed, start) = (mix(seed, sample as u64), start.wrapping_add((offset / 8).into()));
        let both = u128::from(loaded(seed, start)) | u128::from(loaded(seed, start.wrapping_add(8))) << 64;
        (both >> (offset % 8)) as u64
    }
}

fn each(bits: u32, value: impl Fn(usize) -> u64) -> Lanes {
    let mask = mask(bits);
    std::array::from_fn(|lane| value(lane) & mask)
}

fn compared(op: Op, start: usize, bits: u32, a: &Lanes, b: &Lanes) -> Lanes {
    let has_two_values = |lanes: &Lanes| lanes.iter().filter(|&&it| it != lanes[0]).all_equal();
    if has_two_values(a) && has_two_values(b) {
        return std::array::from_fn(|lane| op.evaluate(1, bits, a[lane], b[lane]).unwrap_or(0));
    }
    // Extending both by their signs changes no comparison.
    let all = || a.iter().chain(b);
    let narrowest =
        [8, 16, 32].into_iter().find(|&low| low < bits && all().all(|&it| signed(it, low) == signed(it, bits)));
    let is_signed = op == Op::Less(Sign::Signed) && all().any(|&it| signed(it, bits) < 0);
    let read =
        |value: u64| if is_signed { signed(value, bits) as u64 } else { value & mask(narrowest.unwrap_or(bits)) };
    std::array::from_fn(|lane| {
        let (a, b) = (read(a[lane]), read(b[lane]));
        let (a, b) = if op == Op::Equal { (a.min(b), a.max(b)) } else { (a, b) };
        mix(mix(mix((start + lane) as u64, u64::from(op == Op::Equal) + 2 * u64::from(is_signed)), a), b) & 1
    })
}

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
use super::{Term, Terms, number};

/// How many inputs each term is computed on.
pub(in crate::validate) const LANES: usize = 64;

type Lanes = [u64; LANES];

pub(super) struct Fingerprints {
    /// The number of the first input.
    start: usize,
    /// By term. For a wide one they are only a seed for its words.
    lanes: Vec<Lanes>,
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
        let lanes = self.lanes(self.fingerprints.as_ref()?, term);
        let (op, bits) = (self.op(term), self.bits(term));
        self.work += LANES / 4;
        let is_comparable = bits <= 64 && !self.has_hole(term);
        let fingerprints = self.fingerprints.as_mut()?;
        fingerprints.lanes.push(lanes);
        if !is_comparable {
            return None;
        }
        if !matches!(op, Op::Const(_)) && lanes.iter().all_equal() {
            return Some(self.constant(lanes[0], bits));
        }
        let first = *fingerprints.first.entry(FxBuildHasher.hash_one((bits, &lanes))).or_insert(term);
        (fingerprints.lanes[first.index()] == lanes).then_some(first)
    }

    fn lanes(&self, &Fingerprints { start, lanes: ref all, .. }: &Fingerprints, term: Term) -> Lanes {
        let (op, bits, operands) = (self.op(term), self.bits(term), self.operands(term));
        let of = |operand: Term| &all[operand.index()];
        let each = |value: &dyn Fn(usize) -> u64| std::array::from_fn(|lane| value(lane) & mask(bits));
        match (op, operands) {
            (Op::Const(value), _) => [value; LANES],
            (Op::Object(key), _) => each(&|lane| mix(key.0, (start + lane) as u64) << 12),
            (Op::Slice(offset), &[whole]) if self.bits(whole) <= 64 => of(whole).map(|it| it >> offset & mask(bits)),
            (Op::Slice(offset), &[whole]) if bits <= 64 => {
                each(&|lane| self.word_of_wide(whole, offset, start + lane, |it| of(it)[lane]))
            }
            (Op::Concat, _) if bits <= 64 => {
                let pieces = self.pieces(term);
                each(&|lane| pieces.iter().fold(0, |all, &(piece, at)| all | of(piece)[lane] << at.offset))
            }
            (Op::Select, &[condition, a, b]) if bits <= 64 => {
                each(&|lane| of(if of(condition)[lane] == 1 { a } else { b })[lane])
            }
            (Op::Load, &[memory, address]) if bits <= 64 && !self.is_big_endian => {
                each(&|lane| loaded(mix(number(memory), (start + lane) as u64), of(address)[lane]))
            }
            (Op::Equal | Op::Less(_), &[a, b]) => compared(op, start, self.bits(a), of(a), of(b)),
            (Op::Float(float), &[a, ..]) => {
                let sign = if float == FloatOp::FromInteger(Sign::Signed) { Sign::Signed } else { Sign::Unsigned };
                let (seed, b) = (Key::of((op, bits)).0, operands[operands.len() - 1]);
                let read = |it, lane| sign.extend(of(it)[lane], self.bits(it)) as u64;
                each(&|lane| input(mix(mix(mix(seed, (start + lane) as u64), read(a, lane)), read(b, lane))))
            }
            (Op::Add, &[a, b]) => std::array::from_fn(|lane| of(a)[lane].wrapping_add(of(b)[lane]) & mask(bits)),
            (_, &[a, ..]) if op.is_arithmetic() => {
                let (from, b) = (self.bits(a), operands[operands.len() - 1]);
                let limit =
                    if matches!(op, Op::Shl | Op::Shr(_)) { u64::from(bits.next_power_of_two() - 1) } else { u64::MAX };
                each(&|lane| {
                    let (a, b) = (of(a)[lane], of(b)[lane] & limit);
                    op.evaluate(bits, from, a, b).unwrap_or_else(|| mix(a, b))
                })
            }
            _ => each(&|lane| input(mix(number(term), (start + lane) as u64))),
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

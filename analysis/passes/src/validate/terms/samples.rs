//! The true values of terms on chosen inputs.

use mir_model::meaning::{Key, Op, mask, mix};
use rustc_hash::FxHashMap;

use super::{Term, Terms, is_opaque, number};

const FEWEST_SAMPLES: usize = 8;
const MOST_SAMPLES: usize = 400;
/// About how many terms all the samples of one search compute.
const SAMPLED_TERMS: usize = 400_000;

/// A value for an input. Half are small, or near a power of two, since that is where code goes wrong.
pub(super) fn input(hash: u64) -> u64 {
    let random = mix(hash, 1);
    match hash & 15 {
        0..=2 => random & 15,
        3 => (random & 3).wrapping_neg(),
        4 => random & 1,
        5 => (1u64 << (random & 63)).wrapping_sub(random >> 63),
        6 | 7 => random >> (hash >> 4 & 63),
        _ => random,
    }
}

/// The eight bytes at `address` of a random memory.
pub(super) fn loaded(seed: u64, address: u64) -> u64 {
    let word = |index: u64| input(mix(seed, index));
    match address % 8 * 8 {
        0 => word(address / 8),
        shift => word(address / 8) >> shift | word(address / 8 + 1) << (64 - shift),
    }
}

/// How to choose the value of a term that cannot be computed.
#[derive(Clone, Copy)]
pub(in crate::validate) struct Input {
    /// Those that may be set.
    pub(in crate::validate) free_bits: u64,
    /// It depends on this many low bits of each operand.
    pub(in crate::validate) read_bits: u32,
}

impl Input {
    pub(in crate::validate) const FREE: Self = Self { free_bits: u64::MAX, read_bits: 0 };
}

/// Computes some terms of at most 64 bits, with all that they are made of.
pub(in crate::validate) struct Sampler<'a> {
    terms: &'a Terms,
    /// Operands first.
    order: Vec<(Term, Input)>,
    positions: FxHashMap<Term, usize>,
    /// `None` is poison.
    values: Vec<Option<u64>>,
    runs: usize,
}

impl<'a> Sampler<'a> {
    pub(in crate::validate) fn new(terms: &'a Terms, roots: &[Term], input: impl Fn(Term) -> Input) -> Self {
        let mut positions = FxHashMap::default();
        let mut order = Vec::new();
        let mut stack = roots.to_vec();
        while let Some(term) = stack.pop() {
            if positions.insert(term, 0).is_none() {
                let is_input = is_opaque(terms.op(term)) || matches!(terms.op(term), Op::Input(_));
                let input = if is_input { input(term) } else { Input::FREE };
                order.push((term, input));
                stack.extend(if is_input && input.read_bits == 0 { &[] } else { terms.operands(term) });
            }
        }
        order.sort_unstable_by_key(|&(term, _)| term);
        positions.extend(order.iter().enumerate().map(|(position, &(term, _))| (term, position)));
        Self { terms, order, positions, values: Vec::new(), runs: 0 }
    }

    /// Runs one sample after another, until `test` finds something in one.
    pub(in crate::validate) fn find<T>(&mut self, mut test: impl FnMut(&Self) -> Option<T>) -> Option<T> {
        let count = (SAMPLED_TERMS / (self.order.len() + 1)).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
        (0..count).find_map(|sample| {
            self.run(sample);
            test(self)
        })
    }

    /// In the units of [`Terms::work`].
    pub(in crate::validate) fn work(&self) -> usize {
        self.order.len() * (self.runs + 4) / 4
    }

    /// Whether each of these bits has its value in the last run.
    pub(in crate::validate) fn takes(&self, ways: &[(Term, bool)]) -> bool {
        ways.iter().all(|&(bit, way)| self.value(bit) == Some(way.into()))
    }

    fn run(&mut self, sample: usize) {
        self.runs += 1;
        self.values.clear();
        for position in 0..self.order.len() {
            let (term, Input { free_bits, read_bits }) = self.order[position];
            let value = if read_bits > 0 { self.hashed(term, read_bits, sample) } else { self.compute(term, sample) };
            self.values.push(value.map(|value| value & free_bits & mask(self.terms.bits(term))));
        }
    }

    /// In the last run. Returns `None` for poison.
    pub(in crate::validate) fn value(&self, term: Term) -> Option<u64> {
        self.values[self.positions[&term]]
    }

    /// An unknown function of the low `bits` of each operand.
    fn hashed(&self, term: Term, bits: u32, sample: usize) -> Option<u64> {
        let start = mix(Key::of(self.terms.op(term)).0, sample as u64);
        let low = |&operand: &Term| {
            self.value(if self.terms.bits(operand) > 64 { self.terms.pieces(operand)[0].0 } else { operand })
        };
        self.terms
            .operands(term)
            .iter()
            .try_fold(start, |all, operand| Some(mix(all, low(operand)? & mask(bits))))
            .map(input)
    }

    fn compute(&self, term: Term, sample: usize) -> Option<u64> {
        let terms = self.terms;
        let (op, bits) = (terms.op(term), terms.bits(term));
        Some(match (op, terms.operands(term)) {
            (Op::Const(value), _) => value,
            (Op::Object(key), _) => mix(key.0, sample as u64) >> 36 << 12 | 1 << 30,
            (Op::Slice(offset), &[whole]) if terms.bits(whole) <= 64 => self.value(whole)? >> offset,
            (Op::Slice(offset), &[whole]) => {
                terms.word_of_wide(whole, offset, sample, |it| self.value(it).unwrap_or(0))
            }
            (Op::Concat, _) if bits <= 64 => terms
                .pieces(term)
                .iter()
                .try_fold(0, |all, &(piece, at)| Some(all | self.value(piece)? << at.offset))?,
            (Op::Select, &[condition, a, b]) => self.value(if self.value(condition)? == 1 { a } else { b })?,
            (Op::Load, &[memory, address]) if !terms.is_big_endian => {
                loaded(mix(number(memory), sample as u64), self.value(address)?)
            }
            (_, &[a]) if op.is_arithmetic() => op.evaluate(bits, terms.bits(a), self.value(a)?, 0)?,
            (_, &[a, b]) if op.is_arithmetic() => op.evaluate(bits, terms.bits(a), self.value(a)?, self.value(b)?)?,
            _ => input(mix(number(term), sample as u64)),
        })
    }
}

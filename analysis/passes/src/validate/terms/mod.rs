//! Values as hash-consed terms, which the two versions share: equal ids are equal values.

mod fingerprints;
mod holes;
mod samples;
mod simplify;

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use mir_model::ids::{Id, IdVec, id};
use mir_model::meaning::{Op, signed};
use mir_model::target::BitRange;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use self::fingerprints::Fingerprints;
pub(super) use self::fingerprints::LANES;
use self::holes::Holes;
pub(super) use self::samples::{Input, Sampler};
use super::Side;

const MOST_WRAPPERS: usize = 4;

id! { Term }

pub(super) type Operands = SmallVec<[Term; 4]>;

struct Data {
    op: Op,
    bits: u32,
    first: u32,
    count: u32,
    /// It is `undef`, or a concatenation with some.
    has_hole: bool,
    /// So is it, or something that it is made of, memory aside.
    has_hole_below: bool,
    /// It is computed from undefined bits.
    is_vague: bool,
    /// Those of its low 64 bits that may be undefined, or are computed from such.
    undefined: u64,
    /// For each side, the last round in which that made it.
    seen: [u32; 2],
}

pub(super) struct Terms {
    data: IdVec<Term, Data>,
    operands: Vec<Term>,
    /// Each term as it was made, its hash, and the term that stands for it.
    table: HashTable<(Term, u32, Term)>,
    holes: FxHashMap<Op, Vec<Holes>>,
    /// If present, terms are also equal where they agree on many random inputs.
    fingerprints: Option<Fingerprints>,
    round: u32,
    /// Who makes the terms.
    pub(super) side: Side,
    /// They do not count as made.
    pub(super) is_trial: bool,
    pub(super) is_big_endian: bool,
    /// About how much has been done.
    pub(super) work: usize,
}

impl Terms {
    /// With a `seed`, terms that agree on the inputs that it gives are equal.
    pub(super) fn new(seed: Option<usize>, is_big_endian: bool) -> Self {
        Self {
            data: IdVec::default(),
            operands: Vec::new(),
            table: HashTable::new(),
            holes: FxHashMap::default(),
            fingerprints: seed.map(Fingerprints::new),
            round: 1,
            side: Side::Old,
            is_trial: false,
            is_big_endian,
            work: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.data.len()
    }

    pub(super) fn is_tested(&self) -> bool {
        self.fingerprints.is_some()
    }

    #[inline]
    pub(super) fn op(&self, term: Term) -> Op {
        self.data[term].op
    }

    #[inline]
    pub(super) fn bits(&self, term: Term) -> u32 {
        self.data[term].bits
    }

    #[inline]
    pub(super) fn operands(&self, term: Term) -> &[Term] {
        let Data { first, count, .. } = self.data[term];
        &self.operands[first as usize..][..count as usize]
    }

    #[inline]
    pub(super) fn value(&self, term: Term) -> Option<u64> {
        if let Op::Const(value) = self.op(term) { Some(value) } else { None }
    }

    pub(super) fn has_hole(&self, term: Term) -> bool {
        self.data[term].has_hole
    }

    pub(super) fn has_hole_below(&self, term: Term) -> bool {
        self.data[term].has_hole_below
    }

    pub(super) fn is_vague(&self, term: Term) -> bool {
        self.data[term].is_vague
    }

    /// Whether `side` has made `term` in this round.
    pub(super) fn is_seen(&self, side: Side, term: Term) -> bool {
        self.data[term].seen[side as usize] == self.round
    }

    pub(super) fn start_round(&mut self) {
        self.round += 1;
    }

    /// Whether the state of memory `later` is `earlier`, or comes of it by further acts.
    pub(super) fn follows(&self, later: Term, earlier: Term) -> bool {
        self.history(later).take_while(|&it| it >= earlier).any(|it| it == earlier)
    }

    /// A state of memory, and those before it.
    pub(super) fn history(&self, memory: Term) -> impl Iterator<Item = Term> {
        self.first_operands(memory, |op| op == Op::After)
    }

    /// What is left of `term` without some of the outer operations that `is_wrapper` names.
    pub(super) fn innermost(&self, term: Term, is_wrapper: impl Fn(Op) -> bool) -> Term {
        self.first_operands(term, is_wrapper).take(MOST_WRAPPERS).last().unwrap_or(term)
    }

    fn first_operands(&self, term: Term, goes_on: impl Fn(Op) -> bool) -> impl Iterator<Item = Term> {
        let inner = move |&term: &Term| self.operands(term).first().copied().filter(|_| goes_on(self.op(term)));
        std::iter::successors(Some(term), inner)
    }

    /// An address as a base and a constant.
    pub(super) fn base_and_offset(&self, address: Term) -> (Term, i64) {
        match (self.op(address), self.operands(address)) {
            (Op::Add, &[base, offset]) if let Some(offset) = self.value(offset) => {
                (base, signed(offset, self.bits(base)))
            }
            _ => (address, 0),
        }
    }

    /// The pieces of a concatenation, or else the term itself, each with its bits.
    pub(super) fn pieces(&self, term: Term) -> SmallVec<[(Term, BitRange); 4]> {
        let whole = [term];
        let mut offset = 0;
        let place = |&piece: &Term| {
            let range = BitRange { offset, bits: self.bits(piece) };
            offset = range.end();
            (piece, range)
        };
        if self.op(term) == Op::Concat { self.operands(term) } else { &whole }.iter().map(place).collect()
    }

    /// The term with no more simplified.
    fn intern(&mut self, op: Op, bits: u32, operands: &[Term]) -> Term {
        self.work += 1;
        let hash = hash(op, bits, operands);
        let mut term = self.find_hashed(hash, op, bits, operands).unwrap_or_else(|| self.add(hash, op, bits, operands));
        if self.side == Side::New && !self.holes.is_empty() && !self.is_seen(Side::Old, term) {
            term = self.with_holes_of_old(op, bits, operands).unwrap_or(term);
        }
        if self.side == Side::Old && !self.is_seen(Side::Old, term) {
            self.note_holes(op, operands);
        }
        if !self.is_trial {
            self.data[term].seen[self.side as usize] = self.round;
        }
        term
    }

    fn find(&self, op: Op, bits: u32, operands: &[Term]) -> Option<Term> {
        self.find_hashed(hash(op, bits, operands), op, bits, operands)
    }

    fn find_hashed(&self, hash: u32, op: Op, bits: u32, operands: &[Term]) -> Option<Term> {
        let is_same = |&(key, own, _): &(Term, u32, Term)| {
            own == hash && self.op(key) == op && self.bits(key) == bits && self.operands(key).iter().eq(operands)
        };
        self.table.find(widened(hash), is_same).map(|&(.., term)| term)
    }

    fn add(&mut self, hash: u32, op: Op, bits: u32, operands: &[Term]) -> Term {
        let has_hole = op == Op::Undef || (op == Op::Concat && operands.iter().any(|&it| self.op(it) == Op::Undef));
        let has_hole_below =
            has_hole || !matches!(op, Op::Load | Op::After) && operands.iter().any(|&it| self.has_hole_below(it));
        let undefined = self.undefined_bits(op, bits, operands);
        let is_vague = if op == Op::Concat {
            operands.iter().any(|&it| self.is_vague(it))
        } else {
            op != Op::Undef && undefined != 0
        };
        let (first, count) = (self.operands.len() as u32, operands.len() as u32);
        self.operands.extend(operands);
        let key = self.data.push(Data {
            op,
            bits,
            first,
            count,
            has_hole,
            has_hole_below,
            is_vague,
            undefined,
            seen: [0; 2],
        });
        let term = self.equal_on_samples(key).unwrap_or(key);
        self.table.insert_unique(widened(hash), (key, hash, term), |&(_, hash, _)| widened(hash));
        term
    }
}

/// Whether a term stands for a value that nothing here can compute.
pub(super) fn is_opaque(op: Op) -> bool {
    matches!(op, Op::Unknown(_) | Op::Partly | Op::Result(_) | Op::Flags(_) | Op::Holds(_) | Op::Store | Op::After)
}

fn hash(op: Op, bits: u32, operands: &[Term]) -> u32 {
    let mut hasher = FxHasher::default();
    (op, bits).hash(&mut hasher);
    operands.iter().for_each(|operand| operand.hash(&mut hasher));
    hasher.finish() as u32
}

/// The table looks at both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn number(term: Term) -> u64 {
    term.index() as u64
}

//! The terms that only one version has made.

use itertools::Itertools;
use mir_model::meaning::Op;
use rustc_hash::FxHashSet;

use super::makers::MOST_COPIED_TERMS;
use super::walk::Walk;
use crate::validate::Side;
use crate::validate::terms::{Term, is_opaque};

const MOST_LONE_TERMS: usize = 2000;

/// Those of which two terms are made.
#[derive(Default)]
pub(super) struct Lone {
    pub(super) terms: FxHashSet<Term>,
    /// For each version, the operands of those that the other has too.
    pub(super) shared: [FxHashSet<Term>; 2],
    /// Each has a known meaning, or is an unknown function that both versions apply.
    pub(super) is_known: bool,
    /// The unknown functions that each version applies.
    functions: [FxHashSet<Op>; 2],
}

impl Lone {
    pub(super) fn has_unknown_functions(&self) -> bool {
        !self.functions[0].is_empty()
    }

    pub(super) fn applies(&self, op: Op) -> bool {
        self.functions[0].contains(&op)
    }

    /// The values of both versions that only `side` reads here.
    pub(super) fn read_only_by(&self, side: usize) -> impl Iterator<Item = Term> {
        self.shared[side].difference(&self.shared[1 - side]).copied().sorted()
    }
}

impl Walk<'_> {
    /// Whether the version other than `side` lacks `term`.
    pub(super) fn is_lone(&self, side: usize, term: Term) -> bool {
        !self.pair.terms.is_seen(Side::BOTH[1 - side], term)
    }

    /// `roots` are the old term and the new.
    pub(super) fn lone(&mut self, roots: [Term; 2]) -> Lone {
        let terms = &self.pair.terms;
        let mut lone = Lone { is_known: true, ..Lone::default() };
        let mut stack = vec![(0, roots[0]), (1, roots[1])];
        while let Some((side, term)) = stack.pop().filter(|_| lone.is_known) {
            let (op, operands) = (terms.op(term), terms.operands(term));
            if op == Op::Undef {
                lone.is_known = side == 1;
            } else if !self.is_lone(side, term) {
                lone.is_known = !terms.is_vague(term);
                lone.shared[side].insert(term);
            } else if !lone.terms.insert(term) {
                continue;
            } else if let (Op::Load, &[memory, address]) = (op, operands) {
                lone.is_known = self.is_own_load(address) && !self.is_lone(side, memory);
                stack.push((side, address));
            } else {
                if is_opaque(op) {
                    lone.is_known = self.is_plain_function(side, term);
                    lone.functions[side].insert(op);
                } else {
                    lone.is_known = self.is_computable(term);
                }
                stack.extend(operands.iter().map(|&it| (side, it)));
            }
            lone.is_known &= lone.terms.len() <= MOST_LONE_TERMS;
        }
        let reads_other_memory = (0..2).any(|side| lone.read_only_by(side).any(|it| self.is_memory(it)));
        lone.is_known &= lone.functions[0] == lone.functions[1] && !reads_other_memory;
        // A combiner moves operations through one another, whether or not we know their meaning.
        lone.is_known &= !(self.versions.is_generic && lone.has_unknown_functions());
        self.pair.terms.work += 4 * lone.terms.len();
        lone
    }

    /// Wide arithmetic is not computed, and where a realigned frame lies is not known.
    fn is_computable(&self, term: Term) -> bool {
        let terms = &self.pair.terms;
        let is_stack = |&it: &Term| Some(terms.base_and_offset(it).0) == self.pair.machines[1].memory.top;
        match terms.op(term) {
            Op::And => !terms.operands(term).iter().any(is_stack),
            op => terms.bits(term) <= 64 || matches!(op, Op::Concat | Op::Const(_) | Op::Input(_) | Op::Slice(_)),
        }
    }

    /// Whether an opaque term can be taken to differ wherever an operand does.
    fn is_plain_function(&self, side: usize, term: Term) -> bool {
        !(matches!(self.pair.terms.op(term), Op::After | Op::Store | Op::Partly)
            || self.pair.terms.operands(term).is_empty()
            || self.may_be_rearranged(side, term)
            || side == 0 && self.rests_on_hole(term))
    }

    /// Otherwise the other version has made the same load, and may only have seen another state of memory.
    pub(super) fn is_own_load(&self, address: Term) -> bool {
        let counts = [0, 1].map(|side| self.trace(side).loads.get(&address));
        // LLVM may know that an argument in memory never changes, and a dump does not say so.
        let (base, offset) = self.pair.terms.base_and_offset(address);
        let is_argument = Some(base) == self.pair.machines[0].memory.top && offset >= 0;
        counts[0] != counts[1] && !(is_argument && counts.iter().all(Option::is_some))
    }

    /// Whether `side` has run an unknown instruction that the other has not, which may make up for anything.
    pub(super) fn has_lone_opaque(&self, side: usize) -> bool {
        let known = &self.versions.opcodes[1 - side];
        self.trace(side).made().any(|(term, run)| {
            matches!(self.pair.terms.op(term), Op::Unknown(_))
                && self.is_lone(side, term)
                && self.opcode(side, run).is_some_and(|it| !known.contains(&it))
        })
    }

    /// Whether a value that only one version reads here may equal one that only the other reads, through an instruction
    /// that we do not know and that the pass has left behind: a copy, or another way to make a constant.
    pub(super) fn may_be_copy(&self, lone: &Lone) -> bool {
        let terms = &self.pair.terms;
        let may_move = |term: Term| is_opaque(terms.op(term)) && !self.computes(term) && !self.is_memory(term);
        let whole = |term| terms.innermost(term, |op| matches!(op, Op::Slice(_) | Op::Concat | Op::Sext));
        let own = [0, 1].map(|side| lone.read_only_by(side).map(whole).take(MOST_COPIED_TERMS).collect_vec());
        let may_equal_other = |side: usize, term: Term| {
            let sources = self.sources(term);
            let is_constant =
                sources.iter().all(|&it| may_move(it) || matches!(terms.op(it), Op::Slice(_) | Op::Concat));
            let is_related = |&other: &Term| {
                sources.contains(&other) || may_move(other) && self.sources(other).iter().any(|it| sources.contains(it))
            };
            is_constant
                || side == 0 && self.rests_on_hole(term)
                || own[1 - side].iter().filter(|&&other| other != term).any(is_related)
        };
        (0..2).any(|side| own[side].iter().any(|&term| may_move(term) && may_equal_other(side, term)))
    }
}

//! Are two terms that are not the same sure to differ?
//!
//! If all that only one version computes has a known meaning, the two are computed on chosen inputs, and one input on
//! which they differ settles it. If both are the same unknown function, they are taken to differ where an operand does.
//! Anything else may be an identity that we do not know, and is a doubt.

use itertools::Itertools;
use mir_model::meaning::Op;
use mir_model::target::{BitRange, InstrFlags};
use rustc_hash::FxHashSet;

use super::walk::Walk;
use crate::validate::terms::{Term, is_opaque};
use crate::validate::{Cause, Doubt, Side};

/// How many pairs of terms one judgement looks at.
const MOST_PAIRS: usize = 400;
/// The work that one such pair counts as.
const WORK_PER_PAIR: usize = 32;

pub(super) enum Judgement {
    Differs(Evidence),
    Unknown(Vec<Doubt>),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Evidence {
    /// Where the judgement has found it already.
    pub(super) cause: Option<Cause>,
    /// The two loads, if the cause is their order.
    pub(super) loads: Option<[Term; 2]>,
}

impl Evidence {
    pub(super) fn of(cause: Cause) -> Self {
        Self { cause: Some(cause), ..Self::default() }
    }
}

/// Two terms to compare, the old one first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub(super) terms: [Term; 2],
    /// The terms that they are operands of.
    pub(super) users: Option<[Term; 2]>,
    /// How many of their low bits are sure to be read.
    pub(super) read_bits: u32,
}

pub(super) enum Answer {
    Differs(Evidence),
    Doubt(Doubt),
    /// They differ, if at all, in bits that may not be read.
    Unread(Doubt),
    Operands(Vec<Question>),
}

impl Walk<'_> {
    pub(super) fn judge(&mut self, terms: [Term; 2]) -> Judgement {
        self.pair.terms.is_trial = true;
        let first = Question { terms, users: None, read_bits: u32::MAX };
        let mut open = vec![first];
        let mut asked = FxHashSet::default();
        let mut evidence = None;
        let mut doubts = Vec::new();
        let mut unread = Vec::new();
        while let Some(question) = open.pop() {
            if question.terms[0] == question.terms[1] || !asked.insert(question.terms) {
                continue;
            }
            // Nothing is sure after a doubt, so what has been doubted once need not be looked into again.
            if !self.doubts.is_empty() && !self.doubted.insert(question.terms) {
                continue;
            }
            if asked.len() > MOST_PAIRS {
                doubts.push(self.equality(first));
                break;
            }
            self.pair.terms.work += WORK_PER_PAIR;
            match self.answer(question) {
                Answer::Differs(found) => evidence = evidence.or(Some(found)),
                Answer::Doubt(doubt) => doubts.push(doubt),
                Answer::Unread(doubt) => unread.push(doubt),
                Answer::Operands(more) => open.extend(more.into_iter().rev()),
            }
        }
        self.pair.terms.is_trial = false;
        match evidence {
            Some(evidence) if doubts.is_empty() && self.is_path_sure() => Judgement::Differs(evidence),
            _ if doubts.is_empty() && unread.is_empty() && self.doubts.is_empty() => {
                Judgement::Unknown(vec![self.equality(first)])
            }
            _ => Judgement::Unknown(doubts.into_iter().chain(unread).collect()),
        }
    }

    fn answer(&mut self, question: Question) -> Answer {
        let [old, new] = question.terms;
        let terms = &self.pair.terms;
        let (ops, bits) = (question.terms.map(|it| terms.op(it)), terms.bits(old));
        if self.is_memory(old) || self.is_memory(new) {
            return self.compare_memories(question);
        }
        if bits != terms.bits(new) {
            return Answer::Doubt(self.equality(question));
        }
        if ops[0] == Op::Undef {
            return Answer::Operands(Vec::new());
        }
        if ops.contains(&Op::Partly)
            || self.rests_on_hole(old)
            || terms.is_vague(old)
            || terms.is_vague(new) && terms.is_seen(Side::Old, new)
        {
            return Answer::Doubt(self.equality(question));
        }
        if ops[1] == Op::Undef && self.versions.is_generic && is_opaque(ops[0]) && !self.computes(old) {
            return Answer::Doubt(self.equality(question));
        }
        if ops[1] == Op::Undef {
            return if question.read_bits > 0 {
                Answer::Differs(Evidence::default())
            } else {
                Answer::Unread(self.equality(question))
            };
        }
        if (bits > 64 || terms.has_hole(old)) && ops.contains(&Op::Concat) {
            return Answer::Operands(self.pieces(question));
        }
        let lone = self.lone(question.terms);
        let operands = question.terms.map(|it| self.pair.terms.operands(it).to_vec());
        let is_one_function = ops[0] == ops[1] && operands[0].len() == operands[1].len();
        if lone.is_known && !(is_one_function && is_opaque(ops[0])) {
            // Few inputs may tell two comparisons apart.
            let terms = &self.pair.terms;
            let is_free = |it: Term| {
                terms.value(it).is_none()
                    && !terms.operands(it).iter().any(|inner| operands.iter().any(|all| all.contains(inner)))
            };
            let has_free_operand = operands[0].iter().any(|&it| operands[1].contains(&it) && is_free(it));
            let looks_further = is_one_function
                && (lone.has_unknown_functions() || matches!(ops[0], Op::Less(_) | Op::Equal) && has_free_operand);
            match self.sample(question, &lone) {
                Answer::Doubt(_) if looks_further => {}
                answer => return answer,
            }
        }
        if is_one_function {
            return self.operands(question, operands);
        }
        if ops.contains(&Op::Concat) {
            return Answer::Operands(self.pieces(question));
        }
        if question.read_bits > 0 && self.is_replaced_by_earlier(old, new) {
            return Answer::Differs(Evidence::default());
        }
        Answer::Doubt(self.equality(question))
    }

    /// A result that is gone cannot be had from a value that was there before it.
    fn is_replaced_by_earlier(&mut self, old: Term, new: Term) -> bool {
        let terms = &self.pair.terms;
        let op = terms.op(old);
        let is_gone = !matches!(op, Op::Unknown(_)) && self.is_lone(0, old) && self.computes(old);
        let is_earlier = !self.is_lone(1, new) && terms.is_seen(Side::New, new) && terms.value(new).is_none();
        is_gone && is_earlier && (op != Op::Load || self.lone([old, new]).is_known) && !self.has_lone_opaque(1)
    }

    /// The two cut at the ends of each other's pieces.
    fn pieces(&mut self, question: Question) -> Vec<Question> {
        let terms = &mut self.pair.terms;
        let ends = question
            .terms
            .iter()
            .flat_map(|&it| terms.pieces(it))
            .map(|(_, range)| range.end())
            .sorted()
            .dedup()
            .collect_vec();
        let piece = |(offset, end): (u32, u32)| Question {
            terms: question.terms.map(|it| terms.slice(it, BitRange { offset, bits: end - offset })),
            users: question.users,
            read_bits: question.read_bits.saturating_sub(offset),
        };
        std::iter::once(0).chain(ends).tuple_windows().map(piece).collect()
    }

    /// Both are the same function.
    fn operands(&self, question: Question, [old, mut new]: [Vec<Term>; 2]) -> Answer {
        let terms = &self.pair.terms;
        let op = terms.op(question.terms[0]);
        let commutes = op.commutes() || matches!(op, Op::Unknown(_)) && self.may_be_rearranged(0, question.terms[0]);
        let likeness = |new: &[Term]| {
            old.iter()
                .zip(new)
                .map(|(&a, &b)| 2 * usize::from(a == b) + usize::from(terms.op(a) == terms.op(b)))
                .sum::<usize>()
        };
        let differing = old.iter().zip(&new).positions(|(a, b)| a != b).collect_vec();
        if let &[a, b] = &differing[..] {
            let mut swapped = new.clone();
            swapped.swap(a, b);
            // It may be a swap that LLVM knows only for some immediates, or a chain that has been reassociated.
            let is_chain = |&operand: &Term| {
                let inner = terms.operands(operand).first().filter(|_| matches!(terms.op(operand), Op::Result(_)));
                terms.op(*inner.unwrap_or(&operand)) == op
            };
            let has_common = likeness(&swapped) > likeness(&new) && (swapped[a] == old[a] || swapped[b] == old[b]);
            let is_reassociated = is_opaque(op) && [old[a], old[b], new[a], new[b]].iter().any(is_chain) && !has_common;
            if commutes && swapped == old && !self.has_known_swaps(question.terms[0]) || is_reassociated {
                return Answer::Doubt(self.equality(question));
            }
            if commutes && swapped != old && likeness(&swapped) > likeness(&new) {
                new = swapped;
            }
        }
        // The other version may have put another value into an object that has no fixed name.
        let is_unnamed = |base| matches!(terms.op(base), Op::Unknown(_)) && terms.operands(base).is_empty();
        if op == Op::Store && is_unnamed(terms.base_and_offset(old[0]).0) {
            return Answer::Doubt(self.equality(question));
        }
        let is_act = question.users.is_none()
            && (op == Op::Store || self.maker_has(0, question.terms[0], InstrFlags::CALL | InstrFlags::RETURN));
        let read_bits = match op {
            _ if is_act || op == Op::Load => u32::MAX,
            Op::Result(_) | Op::Slice(_) | Op::Sext if question.read_bits == 0 => 0,
            _ => self.surely_read(question.terms[0]),
        };
        // At another address, a load may pass other stores.
        if op == Op::Load && old[1] != new[1] {
            if !self.is_own_load(old[1]) && !self.is_own_load(new[1]) {
                return Answer::Doubt(self.equality(question));
            }
            new[0] = old[0];
        }
        let ask = |(a, b)| Question { terms: [a, b], users: Some(question.terms), read_bits };
        Answer::Operands(old.into_iter().zip(new).map(ask).collect())
    }

    /// The doubt whether the two are equal, by the instructions that compute them.
    pub(super) fn equality(&self, question: Question) -> Doubt {
        let maker = |side: usize| {
            let term = question.terms[side];
            let own = self.is_lone(side, term).then_some(term);
            let user = question.users.map(|users| users[side]);
            [own, user, Some(term)].into_iter().flatten().find_map(|it| self.trace(side).maker(it))
        };
        let runs = [0, 1].map(maker);
        let [old, new] = [0, 1].map(|side| runs[side].map(|run| self.opcode(side, run)));
        // Where one opcode gives two values, the fact that is missing is about its operands.
        Doubt::Equal(self.instrs(if old == new { self.first_wrong(runs) } else { runs }))
    }
}

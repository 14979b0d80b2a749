//! Searches for an input that leads along the path, and on which two terms differ.

use itertools::Itertools;
use mir_model::meaning::{Op, mask};
use mir_model::target::{BitRange, InstrFlags};

use super::judge::{Answer, Evidence, Question};
use super::lone::Lone;
use super::walk::Walk;
use crate::validate::terms::{Input, Sampler, Term, is_opaque};

impl Walk<'_> {
    /// The two terms have a known meaning.
    pub(super) fn sample(&mut self, question: Question, lone: &Lone) -> Answer {
        let word = BitRange::whole(self.pair.terms.bits(question.terms[0]).min(64));
        let words = question.terms.map(|it| self.pair.terms.slice(it, word));
        if self.may_be_copy(lone) {
            return Answer::Doubt(self.equality(question));
        }
        let conditions = [self.conditions_on(lone), self.promises_on(lone)].concat();
        let roots = words.into_iter().chain(conditions.iter().map(|&(bit, _)| bit)).collect_vec();
        let mut sampler = Sampler::new(&self.pair.terms, &roots, |term| self.input(term, lone));
        let mut differs_elsewhere = false;
        let found = sampler.find(|sampler| {
            let old = sampler.value(words[0]).filter(|_| sampler.takes(&conditions))?;
            let new = sampler.value(words[1])?;
            differs_elsewhere |= old != new;
            ((old ^ new) & mask(question.read_bits.min(64)) != 0).then_some(())
        });
        self.pair.terms.work += sampler.work() + self.decided.len();
        match found {
            Some(()) => Answer::Differs(Evidence::default()),
            None if differs_elsewhere || question.read_bits == 0 => Answer::Unread(self.equality(question)),
            None => Answer::Doubt(self.equality(question)),
        }
    }

    fn input(&self, term: Term, lone: &Lone) -> Input {
        match self.pair.terms.op(term) {
            op @ Op::Unknown(_) if lone.applies(op) => Input { read_bits: self.surely_read(term), ..Input::FREE },
            op if lone.applies(op) => Input { read_bits: self.surely_read(term), free_bits: self.free_bits(term) },
            _ => Input { read_bits: 0, free_bits: self.free_bits(term) },
        }
    }

    /// The bits that an input may have set in a witness. A pass may know that an argument or a result is extended, and
    /// anything at all of an intrinsic's.
    fn free_bits(&self, term: Term) -> u64 {
        let is_from_outside =
            matches!(self.pair.terms.op(term), Op::Input(_)) || self.maker_has(0, term, InstrFlags::CALL);
        match self.versions.is_generic {
            true if is_from_outside => u64::MAX,
            true => 1,
            false => mask(31),
        }
    }

    /// The branches so far that may have told a pass something about the terms that differ.
    fn conditions_on(&self, lone: &Lone) -> Vec<(Term, bool)> {
        let terms = &self.pair.terms;
        let with_operands = |term: Term| terms.operands(term).iter().copied().chain([term]);
        let read_now = lone.read_only_by(1).flat_map(with_operands).flat_map(with_operands).unique().collect_vec();
        let is_involved = |term| {
            lone.terms.contains(&term) || lone.shared.iter().any(|it| it.contains(&term)) || read_now.contains(&term)
        };
        let base = |term| terms.innermost(term, |op| matches!(op, Op::Add | Op::Slice(0) | Op::Concat | Op::Sext));
        let bears = |&(bit, way): &(Term, bool)| {
            let test = terms.inverted(bit).unwrap_or(bit);
            let fixes_value = match (terms.op(test), terms.operands(test)) {
                (Op::Equal, compared) if way == (test == bit) => {
                    let mut values = compared.iter().filter(|&&it| terms.value(it).is_none());
                    values.all(|&value| read_now.iter().any(|&it| base(it) == base(value)))
                }
                _ => false,
            };
            terms.value(bit).is_none() && (is_involved(bit) || is_involved(test) || fixes_value)
        };
        self.decided.iter().copied().filter(bears).collect()
    }

    /// A pass may count on the old version's poison flags being true.
    fn promises_on(&self, lone: &Lone) -> Vec<(Term, bool)> {
        let promises = lone.terms.iter().chain(&lone.shared[0]).filter_map(|it| self.pair.machines[0].promises.get(it));
        promises.map(|it| (it.broken, false)).filter(|&(bit, _)| self.pair.terms.value(bit).is_none()).collect()
    }

    /// Whether a difference here counts. After a doubt the two may be out of step. Where one has taken a branch that the
    /// other lacks, the pass may have seen that it never goes that way, so some input must lead along the path.
    pub(super) fn is_path_sure(&self) -> bool {
        self.versions.admits_witness && self.doubts.is_empty() && (!self.is_one_sided || self.is_path_feasible())
    }

    fn is_path_feasible(&self) -> bool {
        let terms = &self.pair.terms;
        let bits = self.decided.iter().map(|&(bit, _)| bit).collect_vec();
        if self.has_lone_opaque(1) || bits.iter().any(|&bit| is_opaque(terms.op(terms.inverted(bit).unwrap_or(bit)))) {
            return false;
        }
        let mut sampler = Sampler::new(terms, &bits, |term| Input { free_bits: self.free_bits(term), read_bits: 0 });
        sampler.find(|sampler| sampler.takes(&self.decided).then_some(())).is_some()
    }
}

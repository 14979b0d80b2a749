//! Two values that differ only in the state of memory that they were loaded from.

use itertools::Itertools;
use mir_model::ir::Base;
use mir_model::meaning::Op;

use super::judge::{Answer, Evidence, Question};
use super::walk::Walk;
use crate::validate::memory::Bytes;
use crate::validate::terms::Term;
use crate::validate::{Cause, Doubt, Located, Side};

/// How far back two states of memory are followed to one that they share.
const MOST_ACTS: usize = 256;

impl Walk<'_> {
    pub(super) fn compare_memories(&self, question: Question) -> Answer {
        let terms = &self.pair.terms;
        let chains = question.terms.map(|memory| terms.history(memory).take(MOST_ACTS).collect_vec());
        let passed =
            (0..2).find_map(|side| Some((side, chains[side].iter().position(|&it| it == question.terms[1 - side])?)));
        let Some(((side, count), users)) = passed.zip(question.users) else { return self.reordered(&chains, question) };
        let Some(load) = self.trace(0).maker(users[0]).map(|run| self.located(0, run)) else {
            return Answer::Doubt(self.equality(question));
        };
        let read = (terms.op(users[0]) == Op::Load)
            .then(|| Bytes::new(terms, terms.operands(users[0])[1], terms.bits(users[0])));
        let acts = chains[side][..count].iter().map(|&memory| terms.operands(memory)[1]);
        let acts = acts.filter_map(|act| {
            let (side, run) = (0..2).find_map(|side| Some((side, self.trace(side).maker(act)?)))?;
            Some((self.located(side, run), Bytes::written(terms, act), act))
        });
        let acts = acts.collect_vec();
        let is_shared = |act| terms.is_seen(Side::Old, act) && terms.is_seen(Side::New, act);
        match acts.iter().find(|&&(at, bytes, act)| {
            read.is_some() && is_shared(act) && self.must_keep_order((load, read), (at, bytes))
        }) {
            Some(&(_, _, act)) => {
                let at = self.trace(1).maker(act).map_or(load, |run| self.located(1, run));
                Answer::Differs(Evidence { loads: Some(users), ..Evidence::of(Cause::Order(at)) })
            }
            None => {
                Answer::Doubt(acts.last().map_or_else(|| self.equality(question), |&(at, ..)| Doubt::Apart([load, at])))
            }
        }
    }

    /// Whether nothing that LLVM knows could let two accesses, or an access and a call, change places.
    pub(super) fn must_keep_order(&self, a: (Located, Option<Bytes>), b: (Located, Option<Bytes>)) -> bool {
        let function = |at: Located| self.versions.programs[at.side as usize].function;
        let bases = |at: Located| function(at).memory(at.instr).map(|it| it.base()).collect_vec();
        let is_in_frame = [a.0, b.0]
            .iter()
            .any(|&at| bases(at).iter().any(|it| !matches!(it, Base::Unknown | Base::Value(_) | Base::Global(_))));
        let is_call = |at: Located| function(at).is_call(at.instr);
        match (a.1, b.1) {
            (Some(x), Some(y)) => x.overlap(y, &self.pair.terms).unwrap_or_else(|| {
                !is_in_frame && [a.0, b.0].iter().any(|&at| bases(at).iter().all(|it| *it == Base::Unknown))
            }),
            _ => !is_in_frame && [a, b].iter().all(|&(at, bytes)| bytes.is_some() || is_call(at)),
        }
    }

    /// Neither state of memory follows from the other, so the first acts in which they part are compared.
    fn reordered(&self, chains: &[Vec<Term>; 2], question: Question) -> Answer {
        let first_own = |side: usize| {
            let own = chains[side].iter().take_while(|it| !chains[1 - side].contains(it)).last()?;
            let act = *self.pair.terms.operands(*own).get(1)?;
            Some((self.located(side, self.trace(side).maker(act)?), self.is_lone(side, act)))
        };
        Answer::Doubt(match [0, 1].map(first_own) {
            [Some((a, false)), Some((b, false))] => Doubt::Apart([a, b]),
            [Some((a, _)), Some((b, _))] => Doubt::Equal([Some(a.instr), Some(b.instr)]),
            _ => self.equality(question),
        })
    }
}

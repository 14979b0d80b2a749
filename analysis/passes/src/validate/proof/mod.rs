//! Proves that two versions do the same, by a fixed point over pairs of places that the same decisions reach.
//!
//! Both versions run until they stand at a branch on the same bit, at an exit, or each at a join. Such a pair is a node.
//! Its state gives each live location of either version a term; see [`join`] for the lattice. At every node the two must
//! have done the same so far, and at an exit they must return the same.
//!
//! Each round visits the nodes in reverse postorder, assuming what the last round saw on the back edges, and at first
//! that loops change nothing. A round that confirms its assumptions is a proof by induction on the length of a path. A
//! failure under optimistic assumptions would only recur, so the first one ends the attempt.

mod join;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::{IdVec, InstrId, id};
use rustc_hash::FxHashMap;

use self::join::{Joiner, Loop};
use super::machine::Pair;

use super::program::{End, Join, PieceId, decision};
use super::terms::{Term, Terms};
use super::{Side, Versions};

/// How many branches in a row one version may take that the other lacks.
const MOST_OWN_BRANCHES: usize = 4;

id! { NodeId }

/// The terms of the live locations of each version.
type State = [Vec<Term>; 2];

#[derive(Clone, Copy)]
pub(super) struct Strategy {
    pub(super) merge_at: MergeAt,
    /// Accesses that cannot alias may change places.
    pub(super) reorders: bool,
    /// Terms count as equal if they agree on the random inputs that this gives.
    pub(super) seed: Option<usize>,
}

/// Where the states of several paths become one.
#[derive(Clone, Copy)]
pub(super) enum MergeAt {
    /// Merged and duplicated tails need this.
    Branches,
    /// Code motion needs this.
    LastJoins,
    /// This keeps what an outer loop computes from its PHIs known in an inner one.
    AllJoins,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Failure {
    /// With the place that the new version had come to.
    Mismatch(Option<InstrId>),
    Budget,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    pieces: [PieceId; 2],
    /// The new version's branch is on the opposite bit.
    is_inverted: bool,
}

struct Node {
    place: Place,
    /// The states that have arrived in this round before it was visited.
    forward: Vec<State>,
    risks: Vec<(Term, InstrId)>,
    /// What it was given in this round, if it has been visited, and the states that have arrived since.
    current: Option<Loop>,
    /// The same for the last round, if any arrived.
    last: Option<Loop>,
}

struct Prover<'a> {
    versions: &'a Versions<'a>,
    strategy: Strategy,
    pair: Pair<'a>,
    joiner: Joiner<'a>,
    nodes: IdVec<NodeId, Node>,
    by_place: FxHashMap<Place, NodeId>,
    queue: BinaryHeap<Reverse<([u32; 2], NodeId)>>,
}

pub(super) fn prove(versions: &Versions<'_>, strategy: Strategy) -> Result<(), Failure> {
    let terms = Terms::new(strategy.seed, versions.is_big_endian());
    let mut prover = Prover {
        versions,
        strategy,
        pair: Pair::new(&versions.programs, terms, strategy.reorders),
        joiner: Joiner::new(versions),
        nodes: IdVec::default(),
        by_place: FxHashMap::default(),
        queue: BinaryHeap::new(),
    };
    let entry = prover.pair.machines.each_ref().map(|it| (it.piece, it.values.clone()));
    loop {
        for (machine, (piece, values)) in prover.pair.machines.iter_mut().zip(&entry) {
            (machine.piece, machine.values) = (*piece, values.clone());
            machine.promises.clear();
        }
        prover.round()?;
        if prover.has_converged() {
            let broken = prover.pair.broken_promises();
            return broken.first().map_or(Ok(()), |&(_, instr)| Err(Failure::Mismatch(Some(instr))));
        }
    }
}

impl Prover<'_> {
    fn round(&mut self) -> Result<(), Failure> {
        self.follow([true; 2], false, &mut Vec::new())?;
        while let Some(Reverse((_, id))) = self.queue.pop() {
            checkpoint();
            if self.versions.is_spent(&self.pair.terms) {
                return Err(Failure::Budget);
            }
            let node = &mut self.nodes[id];
            let place = node.place;
            let state = self.joiner.join(&mut self.pair.terms, id, place.pieces, &node.forward, node.last.as_ref());
            self.pair.machines[1].risks = std::mem::take(&mut node.risks);
            node.current = Some(Loop { given: state.clone(), back: Vec::new() });
            self.visit(place, &state)?;
        }
        Ok(())
    }

    /// Also makes the nodes ready for another round.
    fn has_converged(&mut self) -> bool {
        let mut has_converged = true;
        for id in self.nodes.ids() {
            let node = &mut self.nodes[id];
            let forward = std::mem::take(&mut node.forward);
            node.last = node.current.take().filter(|it| !it.back.is_empty());
            if let Some(last) = node.last.as_ref().filter(|_| has_converged) {
                has_converged =
                    self.joiner.join(&mut self.pair.terms, id, node.place.pieces, &forward, Some(last)) == last.given;
            }
        }
        has_converged
    }

    fn visit(&mut self, place: Place, state: &State) -> Result<(), Failure> {
        let ways = match [0, 1].map(|side| &self.versions.programs[side].pieces[place.pieces[side]].end) {
            [End::Branch(_, old), End::Branch(_, new)] => {
                (0..2).map(|way| [old[way], new[way ^ usize::from(place.is_inverted)]]).collect_vec()
            }
            [End::Dispatch(_, old), End::Dispatch(_, new)] => {
                let new: FxHashMap<_, _> = new.iter().copied().collect();
                let ways = old.iter().map(|(key, old)| Some([*old, *new.get(key)?])).collect::<Option<Vec<_>>>();
                ways.ok_or_else(|| self.mismatch())?.into_iter().unique().collect()
            }
            _ => {
                self.restore(place.pieces, state);
                return self.follow([true; 2], true, &mut Vec::new());
            }
        };
        for way in ways {
            self.restore(place.pieces, state);
            self.pair.machines.iter_mut().zip(way).for_each(|(machine, piece)| machine.piece = piece);
            self.follow([true; 2], false, &mut Vec::new())?;
        }
        Ok(())
    }

    /// Runs the sides that `moves` names on to the next node or exit. `decided` has the branches that only one has taken.
    fn follow(&mut self, mut moves: [bool; 2], resumes: bool, decided: &mut Vec<(Term, bool)>) -> Result<(), Failure> {
        let merge_at = self.strategy.merge_at;
        let stops = |join| match merge_at {
            MergeAt::Branches => join == Join::Endless,
            MergeAt::LastJoins => join != Join::Earlier,
            MergeAt::AllJoins => true,
        };
        let mut at_joins = self.run(moves, stops, resumes);
        loop {
            if self.versions.is_spent(&self.pair.terms) {
                return Err(Failure::Budget);
            }
            let agrees = self.pair.machines[0].world() == self.pair.machines[1].world();
            if at_joins == [true; 2] && agrees {
                return self.arrive(false);
            }
            if at_joins.contains(&true) {
                at_joins = self.run(at_joins, |join| join == Join::Endless, true);
                if at_joins.contains(&true) && at_joins != [true; 2] {
                    return Err(self.mismatch());
                }
                continue;
            }
            if let Some(result) = self.meet(agrees) {
                return result;
            }
            let Some((side, way)) = (0..2).find_map(|side| Some((side, self.pair.known_way(side, decided)?))) else {
                break;
            };
            self.pair.machines[side].take(way);
            moves = [side == 0, side == 1];
            at_joins = self.run(moves, |join| join == Join::Endless, false);
        }
        self.fork_alone(decided)
    }

    fn run(&mut self, moves: [bool; 2], stops: impl Fn(Join) -> bool, resumes: bool) -> [bool; 2] {
        let Pair { terms, machines, .. } = &mut self.pair;
        [0, 1].map(|side| moves[side] && machines[side].run(terms, &self.versions.flows[side], &stops, resumes))
    }

    /// What comes of it, if the two stand at the same decision or both have ended.
    fn meet(&mut self, agrees: bool) -> Option<Result<(), Failure>> {
        let polarity = self.pair.polarity();
        let [old, new] = &mut self.pair.machines;
        let holds = match (old.end(), new.end()) {
            (End::Branch(..), End::Branch(..)) => {
                polarity?;
                new.values[decision()] = old.values[decision()];
                agrees
            }
            (End::Dispatch(..), End::Dispatch(..)) => agrees && old.values[decision()] == new.values[decision()],
            (&End::Exit(_, a), &End::Exit(_, b)) => old.result(a) == new.result(b),
            // What follows undefined behaviour is free.
            (End::Unreachable, _) => {
                let is_free = old.program.function.span(old.program.pieces[old.piece].block).is_empty();
                let holds = if is_free {
                    self.pair.terms.follows(new.world(), old.world())
                } else {
                    agrees && matches!(new.end(), End::Unreachable)
                };
                new.risks.clear();
                return Some(if holds { Ok(()) } else { Err(self.mismatch()) });
            }
            _ => return None,
        };
        let is_decision = old.end().is_decision();
        if !holds || self.pair.added_risk().is_some() {
            return Some(Err(self.mismatch()));
        }
        Some(if is_decision { self.arrive(polarity == Some(true)) } else { Ok(()) })
    }

    /// Follows both ways of a branch that the other version lacks. That is taken to be the old version's if it has one.
    fn fork_alone(&mut self, decided: &mut Vec<(Term, bool)>) -> Result<(), Failure> {
        let side = self.pair.machines.iter().position(|it| matches!(it.end(), End::Branch(..)));
        let Some(side) = side.filter(|_| decided.len() < MOST_OWN_BRANCHES) else { return Err(self.mismatch()) };
        let bit = self.pair.machines[side].condition(&mut self.pair.terms);
        let (pieces, state) = (self.pieces(), self.snapshot());
        let risks = self.pair.machines[1].risks.clone();
        for way in [false, true] {
            self.restore(pieces, &state);
            self.pair.machines[1].risks.clone_from(&risks);
            self.pair.machines[side].take(way);
            decided.push((bit, way));
            let result = self.follow_alone(side, decided);
            decided.pop();
            result?;
        }
        Ok(())
    }

    fn follow_alone(&mut self, side: usize, decided: &mut Vec<(Term, bool)>) -> Result<(), Failure> {
        let strategy = self.strategy;
        self.strategy.merge_at = MergeAt::Branches;
        let result = self.follow([side == 0, side == 1], false, decided);
        self.strategy = strategy;
        result
    }

    fn arrive(&mut self, is_inverted: bool) -> Result<(), Failure> {
        let place = Place { pieces: self.pieces(), is_inverted };
        let state = self.snapshot();
        let id = *self.by_place.entry(place).or_insert_with(|| {
            self.nodes.push(Node { place, forward: Vec::new(), risks: Vec::new(), current: None, last: None })
        });
        let node = &mut self.nodes[id];
        if let Some(current) = &mut node.current {
            // The next round does not see these risks, so they are judged by what the old version has run by now.
            current.back.push(state);
            return self.pair.added_risk().map_or(Ok(()), |instr| Err(Failure::Mismatch(Some(instr))));
        }
        if node.forward.is_empty() {
            self.queue.push(Reverse(([0, 1].map(|side| self.versions.flows[side].rank[place.pieces[side]]), id)));
        }
        node.forward.push(state);
        node.risks.append(&mut self.pair.machines[1].risks);
        Ok(())
    }

    fn pieces(&self) -> [PieceId; 2] {
        self.pair.machines.each_ref().map(|it| it.piece)
    }

    fn snapshot(&mut self) -> State {
        let state = [0, 1].map(|side| {
            let machine = &self.pair.machines[side];
            self.versions.flows[side].live[machine.piece].iter().map(|&loc| machine.values[loc]).collect_vec()
        });
        self.pair.terms.work += (state[0].len() + state[1].len()) / 4;
        state
    }

    fn restore(&mut self, pieces: [PieceId; 2], state: &State) {
        for (side, machine) in self.pair.machines.iter_mut().enumerate() {
            machine.piece = pieces[side];
            let live = &self.versions.flows[side].live[machine.piece];
            live.iter().zip(&state[side]).for_each(|(&loc, &term)| machine.values[loc] = term);
        }
    }

    fn mismatch(&self) -> Failure {
        Failure::Mismatch(self.pair.machines[Side::New as usize].end().instr())
    }
}

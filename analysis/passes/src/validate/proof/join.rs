//! The state of a node, from those on its edges.
//!
//! Locations are cut into atoms, so that a register can be equal to half of another. An atom that has one term on all
//! edges keeps it. The others are put into classes by the terms that they have on each edge, and each class gets a new
//! input as its term: a PHI, which both versions share if they have atoms in it. From round to round, atoms only lose
//! their terms and classes only split.
//!
//! Where an atom of the old version is undefined on an edge, it joins the class that agrees with it on the others.

use itertools::Itertools;
use mir_model::ids::Id;
use mir_model::meaning::{Key, Op};
use mir_model::target::BitRange;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{NodeId, State};
use crate::validate::program::{PieceId, Step, decision, world};
use crate::validate::terms::{Operands, Term, Terms};
use crate::validate::{Side, Versions};

const WORD: u32 = 32;

/// What a round has seen of the edges that lead back to a node.
pub(super) struct Loop {
    pub(super) given: State,
    pub(super) back: Vec<State>,
}

/// An atom's term on each edge. `None` is on a back edge that brings what the node was given.
type Incoming = SmallVec<[Option<Term>; 4]>;

struct Class {
    incoming: Incoming,
    /// What `None` stands for there.
    given: Option<Term>,
    bits: u32,
    term: Term,
    has_side: [bool; 2],
}

pub(super) struct Joiner<'a> {
    versions: &'a Versions<'a>,
    /// Where atoms end within each word of a location.
    cuts: Vec<u32>,
}

impl<'a> Joiner<'a> {
    pub(super) fn new(versions: &'a Versions<'a>) -> Self {
        let mut mask = 0u32;
        let mut cut = |bit: u32| mask |= 1 << (bit % WORD);
        for program in &versions.programs {
            for (step, bits) in program.steps.iter() {
                match *step {
                    Step::Read(_, offset) => [offset, offset + bits].into_iter().for_each(&mut cut),
                    Step::Write(_, offset, value) => {
                        [offset, offset + program.steps[value].1].into_iter().for_each(&mut cut)
                    }
                    _ => {}
                }
            }
        }
        Self { versions, cuts: (1..WORD).filter(|bit| mask >> bit & 1 == 1).chain([WORD]).collect() }
    }

    pub(super) fn join(
        &self,
        terms: &mut Terms,
        node: NodeId,
        pieces: [PieceId; 2],
        forward: &[State],
        last: Option<&Loop>,
    ) -> State {
        let mut state = forward[0].clone();
        if forward.len() == 1 && last.is_none() {
            return state;
        }
        let mut classes = Vec::<Class>::new();
        let mut by_incoming = FxHashMap::<(Incoming, u32), usize>::default();
        // Each location that changes, with the class of each of its atoms.
        let mut changed = Vec::new();
        let back = last.map_or(&[][..], |last| &last.back);
        for side in Side::BOTH {
            terms.side = side;
            let side = side as usize;
            for (position, &loc) in self.versions.flows[side].live[pieces[side]].iter().enumerate() {
                let of = |state: &State| state[side][position];
                let given = last.map(|last| of(&last.given));
                if forward.iter().map(of).all_equal() && back.iter().all(|it| Some(of(it)) == given) {
                    continue;
                }
                let location = self.versions.programs[side].locations[loc];
                let is_token = loc == world()
                    || loc == decision()
                    || self.versions.programs[side].saves.iter().any(|it| it.1 == loc);
                let mut atoms = SmallVec::<[usize; 4]>::new();
                for range in self.atoms(if is_token { location.bits } else { location.read_bits }, is_token) {
                    let given = given.map(|whole| terms.slice(whole, range));
                    let mut incoming: Incoming = forward.iter().map(|it| Some(terms.slice(of(it), range))).collect();
                    // An atom that is undefined on entry does not go back to being so.
                    let given = given.filter(|&given| {
                        terms.op(given) == Op::Undef || !incoming.iter().flatten().all(|&it| terms.op(it) == Op::Undef)
                    });
                    incoming
                        .extend(back.iter().map(|it| Some(terms.slice(of(it), range)).filter(|&it| Some(it) != given)));
                    terms.work += incoming.len();
                    let class = *by_incoming.entry((incoming, range.bits)).or_insert_with_key(|(incoming, _)| {
                        let phi = || {
                            terms.make(
                                Op::Input(Key::of((node.index(), side, loc.index(), range.offset))),
                                range.bits,
                                &[],
                            )
                        };
                        let term = kept(incoming, forward.len()).unwrap_or_else(phi);
                        classes.push(Class {
                            incoming: incoming.clone(),
                            given,
                            bits: range.bits,
                            term,
                            has_side: [false; 2],
                        });
                        classes.len() - 1
                    });
                    classes[class].has_side[side] = true;
                    atoms.push(class);
                }
                changed.push((side, position, location.bits, atoms));
            }
        }
        let old_terms = self.fill_holes(terms, &mut classes, forward, pieces);
        for (side, position, bits, atoms) in changed {
            terms.side = Side::BOTH[side];
            let mut parts: Operands =
                atoms.iter().map(|&it| if side == 0 { old_terms[it] } else { classes[it].term }).collect();
            // The bits that are never read do not count as a change.
            if atoms.iter().zip(&parts).all(|(&it, &part)| kept(&classes[it].incoming, forward.len()) == Some(part)) {
                continue;
            }
            let unread = bits - parts.iter().map(|&it| terms.bits(it)).sum::<u32>();
            parts.extend((unread > 0).then(|| terms.undef(unread)));
            state[side][position] = terms.concat(&parts);
        }
        state
    }

    fn atoms(&self, bits: u32, is_token: bool) -> impl Iterator<Item = BitRange> {
        let ends = (0..bits).step_by(WORD as usize).flat_map(|start| self.cuts.iter().map(move |cut| start + cut));
        let ends = ends.filter(move |&end| end < bits && !is_token).chain((bits > 0).then_some(bits));
        std::iter::once(0).chain(ends).tuple_windows().map(|(offset, end)| BitRange { offset, bits: end - offset })
    }

    /// Gives the new version's classes the terms of the old ones with holes that they fill. Returns the term of each class
    /// in the old version.
    fn fill_holes(
        &self,
        terms: &mut Terms,
        classes: &mut [Class],
        forward: &[State],
        pieces: [PieceId; 2],
    ) -> Vec<Term> {
        let mut old_terms = classes.iter().map(|class| class.term).collect_vec();
        let mut is_claimed = classes.iter().map(|class| class.has_side[0]).collect_vec();
        let mut unchanged = None;
        for index in 0..classes.len() {
            let is_hole = |term: &Option<Term>| term.is_some_and(|it| terms.op(it) == Op::Undef);
            let Class { incoming: wanted, given, bits, term, has_side: [true, is_matched] } = &classes[index] else {
                continue;
            };
            if !wanted.iter().any(is_hole) || terms.op(*term) == Op::Undef {
                continue;
            }
            let fits = |other: &Class| {
                other.has_side[1]
                    && other.bits == *bits
                    && wanted
                        .iter()
                        .zip(&other.incoming)
                        .all(|(a, b)| a == b || a.or(*given) == b.or(other.given) || is_hole(a))
            };
            let (term, is_matched) = (*term, *is_matched);
            let fitting = classes.iter().positions(fits).collect_vec();
            let only = wanted.iter().filter(|it| !is_hole(it)).flatten().all_equal_value().ok().copied();
            let is_phi = |other: usize| kept(&classes[other].incoming, forward.len()).is_none();
            let free = fitting.iter().copied().filter(|&other| !is_claimed[other] && is_phi(other)).collect_vec();
            terms.work += classes.len() / 4;
            // The new version may hold the one defined value on all edges.
            let mut is_held = |only: Term| {
                let all: &Vec<Term> = unchanged.get_or_insert_with(|| self.unchanged_atoms(terms, forward, pieces));
                all.binary_search(&only).is_ok()
            };
            if free.is_empty() && !is_matched {
                old_terms[index] = fitting
                    .first()
                    .map(|&other| classes[other].term)
                    .or_else(|| only.filter(|&it| is_held(it)))
                    .unwrap_or(term);
            }
            for other in free {
                is_claimed[other] = true;
                classes[other].term = term;
            }
        }
        old_terms
    }

    /// The sorted atoms of the new version that are the same on all forward edges.
    fn unchanged_atoms(&self, terms: &mut Terms, forward: &[State], pieces: [PieceId; 2]) -> Vec<Term> {
        let mut all = Vec::new();
        for (position, &loc) in self.versions.flows[1].live[pieces[1]].iter().enumerate() {
            for range in self.atoms(self.versions.programs[1].locations[loc].read_bits, false) {
                all.extend(forward.iter().map(|it| terms.slice(it[1][position], range)).all_equal_value());
            }
        }
        all.sort_unstable();
        all
    }
}

/// The term that an atom has on all `forward` edges, if the others leave it alone.
fn kept(incoming: &Incoming, forward: usize) -> Option<Term> {
    let (forward, back) = incoming.split_at(forward);
    (forward.iter().all_equal() && back.iter().all(Option::is_none)).then_some(forward[0]?)
}

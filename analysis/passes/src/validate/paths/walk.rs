//! One path through both versions, in step.

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_model::meaning::{Key, mix};
use mir_model::target::Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aim::{Distances, leads_straight_to_goal};
use super::judge::Judgement;
use super::{Coverage, MOST_DOUBTS};
use crate::validate::machine::Pair;
use crate::validate::program::{End, Join, PieceId, decision};
use crate::validate::terms::{Term, Terms};
use crate::validate::trace::{Run, Trace};
use crate::validate::{Doubt, Effect, Located, Side, Versions, Witness};

/// How often a path follows a constant condition round a loop before it leaves.
const CONSTANT_ITERATIONS: u32 = 2;
/// The ways that a path takes.
#[derive(Clone)]
pub(super) struct Choices {
    seed: u64,
    /// The position of each in its decision's list. Those that are not here yet are chosen when they come.
    made: Vec<usize>,
    /// The decision at which the new version is sent the wrong way.
    pub(super) inverted: Option<usize>,
}

pub(super) struct Walk<'a> {
    pub(super) versions: &'a Versions<'a>,
    pub(super) pair: Pair<'a>,
    pub(super) choices: Choices,
    /// The pieces of each decision so far, and the pieces that they went to.
    pub(super) decisions: Vec<([PieceId; 2], [PieceId; 2])>,
    visits: FxHashMap<PieceId, u32>,
    /// Where the old version is to go first.
    pub(super) way: Option<Distances>,
    /// The bits that have been branched on, and their values.
    pub(super) decided: Vec<(Term, bool)>,
    /// One version has taken a branch that the other lacks.
    pub(super) is_one_sided: bool,
    /// The acts that have been found the same.
    pub(super) agreed: Vec<[Run; 2]>,
    /// After one of these the two may be out of step.
    pub(super) doubts: Vec<Doubt>,
    /// The pairs of terms that have been looked into since the first of those.
    pub(super) doubted: FxHashSet<[Term; 2]>,
    /// These have no bearing on what follows.
    lesser_doubts: Vec<Doubt>,
    pub(super) witness: Option<Witness>,
}

pub(super) struct Found {
    pub(super) terms: Terms,
    pub(super) choices: Choices,
    pub(super) doubts: Vec<Doubt>,
    pub(super) witness: Option<Witness>,
}

impl Choices {
    pub(super) fn least_taken(seed: u64) -> Self {
        Self { seed, made: Vec::new(), inverted: None }
    }

    pub(super) fn with_inverted(&self, position: usize) -> Self {
        Self { seed: self.seed, made: self.made.clone(), inverted: Some(position) }
    }
}

impl<'a> Walk<'a> {
    pub(super) fn new(versions: &'a Versions<'a>, mut terms: Terms, choices: Choices) -> Self {
        terms.start_round();
        terms.work += versions.programs.iter().map(|it| it.steps.len() + it.locations.len()).sum::<usize>() / 8;
        let mut pair = Pair::new(&versions.programs, terms, versions.keeps_blocks());
        pair.machines.iter_mut().for_each(|machine| machine.trace = Some(Trace::new(machine.program)));
        Self {
            versions,
            pair,
            choices,
            decisions: Vec::new(),
            visits: FxHashMap::default(),
            way: None,
            decided: Vec::new(),
            is_one_sided: false,
            agreed: Vec::new(),
            doubts: Vec::new(),
            doubted: FxHashSet::default(),
            lesser_doubts: Vec::new(),
            witness: None,
        }
    }

    pub(super) fn finish(mut self) -> Found {
        self.doubts.append(&mut self.lesser_doubts);
        Found { terms: self.pair.terms, choices: self.choices, doubts: self.doubts, witness: self.witness }
    }

    pub(super) fn trace(&self, side: usize) -> &Trace {
        self.pair.machines[side].trace.as_ref().expect("a walk keeps traces")
    }

    pub(super) fn located(&self, side: usize, run: Run) -> Located {
        Located { side: Side::BOTH[side], instr: self.trace(side).instr(run) }
    }

    pub(super) fn instrs(&self, runs: [Option<Run>; 2]) -> [Option<InstrId>; 2] {
        [0, 1].map(|side| runs[side].map(|run| self.trace(side).instr(run)))
    }

    pub(super) fn opcode(&self, side: usize, run: Run) -> Option<Opcode> {
        self.versions.programs[side].function.instrs[self.trace(side).instr(run)].opcode
    }

    pub(super) fn run(&mut self, coverage: &mut Coverage) {
        let longest = 32 + 2 * self.versions.programs[0].pieces.len();
        let mut moves = [true; 2];
        for _ in 0..longest {
            let is_endless =
                (0..2).filter(|&side| moves[side]).map(|side| self.advance(side)).fold(false, |a, b| a | b);
            let Some(next) = self.step(coverage).filter(|_| !is_endless) else { break };
            if self.witness.is_some() || self.doubts.len() > MOST_DOUBTS || self.versions.is_spent(&self.pair.terms) {
                break;
            }
            moves = next;
        }
        if self.witness.is_none() {
            self.compare_promises();
        }
    }

    /// Runs to the next decision. Returns whether it is in a loop without one instead.
    pub(super) fn advance(&mut self, side: usize) -> bool {
        let Pair { terms, machines, .. } = &mut self.pair;
        let flow = &self.versions.flows[side];
        let is_endless = |join| join == Join::Endless;
        machines[side].run(terms, flow, is_endless, false) && machines[side].run(terms, flow, is_endless, true)
    }

    /// Compares the two where they stand, and sends them on. Returns which are to run, or `None` at the path's end.
    fn step(&mut self, coverage: &mut Coverage) -> Option<[bool; 2]> {
        if let Some(is_inverted) = self.pair.polarity() {
            self.compare_acts(false);
            self.compare_risks();
            return Some(self.branch_both(is_inverted, coverage));
        }
        match self.pair.machines.each_ref().map(|it| it.end()) {
            [End::Dispatch(_, old), End::Dispatch(_, new)] => self.dispatch(old, new, coverage),
            [&End::Exit(_, old), &End::Exit(_, new)] => {
                self.compare_acts(false);
                self.compare_exits([old, new]);
                self.compare_risks();
                None
            }
            [End::Jump(_), End::Jump(_)] | [End::Unreachable, _] => {
                self.compare_acts(true);
                None
            }
            [End::Exit(..), End::Unreachable] => {
                self.compare_acts(true);
                self.miss_return().or_else(|| self.lose_step().map(drop));
                None
            }
            [End::Branch(..), _] | [_, End::Branch(..)] => self.branch_apart(coverage),
            _ => self.lose_step(),
        }
    }

    pub(super) fn lose_step(&mut self) -> Option<[bool; 2]> {
        self.doubts.push(Doubt::SameWay(self.ends()));
        None
    }

    pub(super) fn ends(&self) -> [Option<InstrId>; 2] {
        self.pair.machines.each_ref().map(|it| it.end().instr())
    }

    fn compare_risks(&mut self) {
        let added = self.pair.added_risk().filter(|_| self.doubts.is_empty());
        self.lesser_doubts.extend(added.map(Doubt::Safe));
    }

    /// The position in `targets` of the way to take from the piece at which `side` stands.
    pub(super) fn choose(
        &mut self,
        side: usize,
        targets: &[PieceId],
        forced: Option<usize>,
        coverage: &mut Coverage,
    ) -> usize {
        let from = self.pair.machines[side].piece;
        let position = self.decisions.len();
        let random = mix(self.choices.seed, position as u64);
        // Some of the time it goes at random, so that the ways come in other combinations.
        let weight = |&way: &usize| {
            let taken = if random.is_multiple_of(3) && self.choices.seed > 1 {
                0
            } else {
                coverage.get(&(from, targets[way])).copied().unwrap_or(0)
            };
            (taken, mix(random, way as u64))
        };
        let chosen = self.choices.made.get(position).copied().filter(|&way| way < targets.len());
        let nearest = self.way.as_ref().filter(|_| side == 0).map(|distances| {
            (0..targets.len())
                .filter(|&way| distances[targets[way]] < distances[from])
                .min_by_key(|&way| distances[targets[way]])
        });
        let way =
            forced.or(chosen).or(nearest.flatten()).or_else(|| (0..targets.len()).min_by_key(weight)).unwrap_or(0);
        if let Some(distances) = self.way.as_ref().filter(|_| side == 0)
            && (nearest == Some(None) || leads_straight_to_goal(&self.versions.programs[0], distances, targets[way]))
        {
            self.way = None;
        }
        self.choices.made.truncate(if chosen == Some(way) { usize::MAX } else { position });
        self.choices.made.extend((self.choices.made.len() == position).then_some(way));
        *coverage.entry((from, targets[way])).or_default() += 1;
        way
    }

    pub(super) fn go(&mut self, to: [PieceId; 2]) {
        self.decisions.push((self.pair.machines.each_ref().map(|it| it.piece), to));
        self.pair.machines.iter_mut().zip(to).for_each(|(machine, piece)| machine.piece = piece);
    }

    pub(super) fn targets(&self, side: usize) -> [PieceId; 2] {
        match *self.pair.machines[side].end() {
            End::Branch(_, targets) => targets,
            _ => [self.pair.machines[side].piece; 2],
        }
    }

    pub(super) fn branch_both(&mut self, is_inverted: bool, coverage: &mut Coverage) -> [bool; 2] {
        let bit = self.pair.machines[0].condition(&mut self.pair.terms);
        let visits = self.visits.entry(self.pair.machines[0].piece).or_default();
        *visits += 1;
        let is_stuck = *visits > CONSTANT_ITERATIONS && self.pair.terms.value(bit).is_some();
        let known =
            self.pair.known_way(0, &self.decided[self.decided.len().saturating_sub(256)..]).filter(|_| !is_stuck);
        let way = self.choose(0, &self.targets(0), known.map(usize::from), coverage);
        let is_sent_wrong = self.choices.inverted == Some(self.decisions.len());
        if known.is_none() && !is_stuck {
            self.decided.push((bit, way == 1));
        }
        self.go([self.targets(0)[way], self.targets(1)[way ^ usize::from(is_inverted != is_sent_wrong)]]);
        [true; 2]
    }

    fn dispatch(
        &mut self,
        old: &[(Key, PieceId)],
        new: &[(Key, PieceId)],
        coverage: &mut Coverage,
    ) -> Option<[bool; 2]> {
        self.compare_acts(false);
        let addresses = self.pair.machines.each_ref().map(|it| it.values[decision()]);
        if addresses[0] != addresses[1] {
            let earlier = self.doubts.len();
            self.compare_decisions(addresses);
            // Both go on by one entry of the table, so they stay in step.
            self.lesser_doubts.extend(self.doubts.drain(earlier..));
        }
        let targets = old.iter().map(|&(_, target)| target).collect_vec();
        let (key, target) = *old.get(if old.is_empty() { 0 } else { self.choose(0, &targets, None, coverage) })?;
        let Some(&(_, other)) = new.iter().find(|it| it.0 == key) else { return self.lose_step() };
        self.go([target, other]);
        Some([true; 2])
    }

    pub(super) fn compare_decisions(&mut self, values: [Term; 2]) {
        if self.witness.is_some() {
            return;
        }
        let runs = [0, 1].map(|side| self.trace(side).last());
        match self.judge(values) {
            Judgement::Differs(evidence) => self.witness = Some(self.blame(Effect::Branch, runs, evidence)),
            Judgement::Unknown(doubts) => self.doubts.extend(doubts),
        }
    }
}

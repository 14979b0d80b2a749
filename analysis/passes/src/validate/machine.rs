//! Runs one version on terms.

use itertools::Itertools;
use mir_model::ids::{Id, IdVec, InstrId, ids};
use mir_model::meaning::Op;
use mir_model::target::{BitRange, Field};
use mir_syntax::ast::MiFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lower::entry_key;
use super::memory::Memory;
use super::program::{End, Flow, Join, Loc, Location, PieceId, Program, Step, Temp, decision, world};
use super::terms::{Input, Operands, Sampler, Term, Terms};
use super::trace::Trace;

pub(super) struct Machine<'a> {
    pub(super) program: &'a Program<'a>,
    /// It is about to run this piece, or has run it if that ends in anything but a jump.
    pub(super) piece: PieceId,
    pub(super) values: IdVec<Loc, Term>,
    temps: IdVec<Temp, Term>,
    pub(super) memory: Memory,
    /// The addresses and results for which it may have trapped since this was last cleared.
    pub(super) risks: Vec<(Term, InstrId)>,
    /// The stack pointers with which it has made calls since this was last cleared.
    pub(super) calls: Vec<Term>,
    /// For each value that generic instructions compute, the flags that all of them have.
    pub(super) promises: FxHashMap<Term, Promise>,
    pub(super) trace: Option<Trace>,
    instr: InstrId,
}

#[derive(Clone, Copy)]
pub(super) struct Promise {
    pub(super) flags: MiFlags,
    /// The bit that is set where they are untrue.
    pub(super) broken: Term,
    pub(super) instr: InstrId,
}

impl<'a> Machine<'a> {
    /// At the entry. If it `reorders`, it takes accesses that cannot alias to be in no order.
    pub(super) fn new(program: &'a Program<'a>, terms: &mut Terms, reorders: bool) -> Self {
        terms.side = program.side;
        let initial = |it: &Location| terms.make(it.input.map_or(Op::Undef, Op::Input), it.bits, &[]);
        let values: IdVec<Loc, Term> = program.locations.iter().map(initial).collect();
        let entry = |field: Field| {
            let whole =
                terms.make(Op::Input(entry_key(field.cell)), program.function.subtarget.register_bits(field.cell), &[]);
            terms.slice(whole, field.range)
        };
        let mut entries = program.stack_pointer.into_iter().chain(program.saves.iter().map(|it| it.0)).map(entry);
        let top = program.stack_pointer.and_then(|_| entries.next());
        Self {
            program,
            piece: program.entry,
            temps: IdVec::filled(program.steps.len(), values[world()]),
            values,
            memory: Memory::new(top, entries.collect(), reorders),
            risks: Vec::new(),
            calls: Vec::new(),
            promises: FxHashMap::default(),
            trace: None,
            instr: InstrId::new(0),
        }
    }

    pub(super) fn end(&self) -> &'a End {
        &self.program.pieces[self.piece].end
    }

    pub(super) fn world(&self) -> Term {
        self.values[world()]
    }

    /// The bit of the branch at which it stands.
    pub(super) fn condition(&self, terms: &mut Terms) -> Term {
        terms.side = self.program.side;
        terms.slice(self.values[decision()], BitRange::whole(1))
    }

    pub(super) fn result(&self, temp: Temp) -> Term {
        self.temps[temp]
    }

    /// Leaves the branch at which it stands.
    pub(super) fn take(&mut self, is_taken: bool) {
        if let End::Branch(_, targets) = self.end() {
            self.piece = targets[usize::from(is_taken)];
        }
    }

    /// Runs up to a decision or an exit, or else to a join of which `stops` says so, and returns whether it was that.
    /// With `resumes` it leaves a join at which it stands.
    pub(super) fn run(
        &mut self,
        terms: &mut Terms,
        flow: &Flow,
        stops: impl Fn(Join) -> bool,
        mut resumes: bool,
    ) -> bool {
        terms.side = self.program.side;
        loop {
            if !std::mem::take(&mut resumes) && flow.joins[self.piece] != Join::No && stops(flow.joins[self.piece]) {
                return true;
            }
            self.run_piece(terms);
            match *self.end() {
                End::Jump(next) => self.piece = next,
                _ => return false,
            }
        }
    }

    pub(super) fn run_piece(&mut self, terms: &mut Terms) {
        let piece = &self.program.pieces[self.piece];
        terms.work += 1 + piece.steps.len();
        if let Some(trace) = &mut self.trace {
            trace.enter(piece.block);
        }
        for temp in ids::<Temp>(piece.steps.clone()) {
            if let Some(term) = self.step(terms, temp) {
                self.temps[temp] = term;
                self.trace.iter_mut().for_each(|trace| {
                    trace.computed(temp, term, !matches!(self.program.steps[temp].0, Step::Read(..)))
                });
            }
        }
    }

    fn step(&mut self, terms: &mut Terms, temp: Temp) -> Option<Term> {
        let program = self.program;
        let &(ref step, bits) = &program.steps[temp];
        match *step {
            Step::Instr(instr) => {
                self.instr = instr;
                self.trace.iter_mut().for_each(|trace| trace.begin(instr));
            }
            Step::Read(loc, offset) => {
                let range = BitRange { offset, bits };
                let term = terms.slice(self.values[loc], range);
                self.trace.iter_mut().for_each(|trace| trace.read(loc, range, term));
                return Some(term);
            }
            Step::Write(loc, offset, value) => {
                self.values[loc] = terms.insert(self.values[loc], offset, self.temps[value]);
                let range = BitRange { offset, bits: program.steps[value].1 };
                self.trace.iter_mut().for_each(|trace| trace.wrote(loc, range, Some(value)));
            }
            Step::Apply(op, ref operands) => {
                let operands: Operands = program.operands(operands).iter().map(|&it| self.temps[it]).collect();
                if let (Op::Promised(flags), true) = (op, terms.is_tested()) {
                    let promise = Promise { flags, broken: operands[1], instr: self.instr };
                    let weakest = self.promises.entry(operands[0]).or_insert(promise);
                    if !flags.contains(weakest.flags) {
                        *weakest = Promise { flags: flags & weakest.flags, ..promise };
                    }
                }
                return Some(terms.make(op, bits, &operands));
            }
            // Every run of the instruction makes all of them, so the oldest is the same each time.
            Step::AnyOf(ref all) => return program.operands(all).iter().map(|&it| self.temps[it]).min(),
            Step::ZeroExtend(value) => return Some(terms.zext(self.temps[value], bits)),
            Step::Visible(memory) => return Some(self.seen_memory(terms, self.temps[memory])),
            Step::Load { memory, address } => {
                return Some(self.load(terms, self.temps[memory], self.temps[address], bits));
            }
            Step::Store { address, value } => self.store(terms, self.temps[address], self.temps[value]),
            Step::Act(token) => self.act(terms, self.temps[token]),
            Step::Call(top) => {
                self.calls.extend((self.calls.last() != Some(&self.temps[top])).then_some(self.temps[top]))
            }
            Step::Clobber(mask) => {
                for &(loc, kept) in &program.clobbers[mask].kept {
                    let whole = BitRange::whole(program.locations[loc].bits);
                    let lost = terms.make(program.clobbers[mask].filler, whole.bits, &[]);
                    let part = kept.map(|range| (range.offset, terms.slice(self.values[loc], range)));
                    self.values[loc] = part.map_or(lost, |(offset, part)| terms.insert(lost, offset, part));
                    let lost = kept
                        .filter(|it| it.offset == 0)
                        .map_or(whole, |it| BitRange { offset: it.bits, bits: whole.bits - it.bits });
                    self.trace.iter_mut().for_each(|trace| trace.wrote(loc, lost, None));
                }
            }
            Step::Risk(cause) if !self.memory.is_in_frame(terms, self.temps[cause]) => {
                self.risks.push((self.temps[cause], self.instr))
            }
            Step::Risk(_) => {}
        }
        None
    }

    pub(super) fn instr(&self) -> InstrId {
        self.instr
    }
}

/// The two machines, and what they share.
pub(super) struct Pair<'a> {
    pub(super) terms: Terms,
    pub(super) machines: [Machine<'a>; 2],
    /// The addresses and results for which the old version may trap.
    risked: FxHashSet<Term>,
}

impl<'a> Pair<'a> {
    pub(super) fn new(programs: &'a [Program<'a>; 2], mut terms: Terms, reorders: bool) -> Self {
        let machines = programs.each_ref().map(|program| Machine::new(program, &mut terms, reorders));
        Self { terms, machines, risked: FxHashSet::default() }
    }

    /// If both stand at a branch on one bit, whether the new version's is the opposite.
    pub(super) fn polarity(&mut self) -> Option<bool> {
        if !self.machines.iter().all(|it| matches!(it.end(), End::Branch(..))) {
            return None;
        }
        let [old, new] = self.machines.each_ref().map(|it| it.condition(&mut self.terms));
        self.relation(old, new)
    }

    /// Whether the bit `b` is the opposite of `a`, if it is either that or `a`.
    pub(super) fn relation(&mut self, a: Term, b: Term) -> Option<bool> {
        if a == b { Some(false) } else { (self.opposite(b) == a).then_some(true) }
    }

    /// It does not count as made by either version.
    fn opposite(&mut self, bit: Term) -> Term {
        let was_trial = std::mem::replace(&mut self.terms.is_trial, true);
        let opposite = self.terms.not(bit);
        self.terms.is_trial = was_trial;
        opposite
    }

    /// The way that `side` goes at its branch, if that is constant or one of `decided`.
    pub(super) fn known_way(&mut self, side: usize, decided: &[(Term, bool)]) -> Option<bool> {
        if !matches!(self.machines[side].end(), End::Branch(..)) {
            return None;
        }
        let bit = self.machines[side].condition(&mut self.terms);
        let constant = self.terms.value(bit).map(|value| value == 1);
        if constant.is_some() || decided.is_empty() {
            return constant;
        }
        let opposite = self.opposite(bit);
        decided.iter().rfind(|it| [bit, opposite].contains(&it.0)).map(|&(other, way)| way == (other == bit))
    }

    /// An instruction of the new version that may trap where the old one has run nothing like it.
    pub(super) fn added_risk(&mut self) -> Option<InstrId> {
        let [old, new] = &mut self.machines;
        self.risked.extend(old.risks.drain(..).map(|(cause, _)| cause));
        let added = new.risks.iter().find(|(cause, _)| !self.risked.contains(cause)).map(|&(_, instr)| instr);
        new.risks.clear();
        added
    }

    /// The values that the old version computes without a flag that the new one always has, and that is untrue for some
    /// input. Each has an instruction of the new version.
    pub(super) fn broken_promises(&self) -> Vec<(Term, InstrId)> {
        let [old, new] = &self.machines;
        let both = new.promises.iter().filter_map(|(&value, &new)| Some((value, [*old.promises.get(&value)?, new])));
        let is_broken = |[old, new]: [Promise; 2]| {
            let mut sampler = Sampler::new(&self.terms, &[old.broken, new.broken], |_| Input::FREE);
            sampler.find(|it| it.takes(&[(old.broken, false), (new.broken, true)]).then_some(())).is_some()
        };
        let added = both.filter(|&(_, promises @ [old, new])| !old.flags.contains(new.flags) && is_broken(promises));
        added.map(|(value, [_, new])| (value, new.instr)).sorted().collect()
    }
}

//! What one version has done along one path, and where each value that it read came from.

use std::ops::Range;

use mir_model::ids::{BlockId, IdVec, InstrId, id};
use mir_model::target::BitRange;
use rustc_hash::FxHashMap;

use super::program::{Loc, Program, Temp, decision, world};
use super::terms::Term;

id! {
    /// One run of an instruction.
    Run
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub(super) term: Term,
    pub(super) loc: Loc,
    /// `None` for the value on entry.
    pub(super) writer: Option<Run>,
}

#[derive(Clone, Copy)]
struct Write {
    run: Run,
    range: BitRange,
    earlier: Option<usize>,
}

pub(super) struct Trace {
    pub(super) blocks: Vec<BlockId>,
    runs: IdVec<Run, (InstrId, Range<usize>)>,
    reads: Vec<Read>,
    writes: Vec<Write>,
    last_write: IdVec<Loc, Option<usize>>,
    /// The run that last computed each step.
    computers: IdVec<Temp, Option<Run>>,
    /// The first run that made each term.
    makers: FxHashMap<Term, Run>,
    /// How often it has loaded from each address.
    pub(super) loads: FxHashMap<Term, u32>,
    /// The acts that have not been compared yet.
    pub(super) acts: Vec<(Term, Run)>,
}

impl Trace {
    pub(super) fn new(program: &Program<'_>) -> Self {
        Self {
            blocks: Vec::new(),
            runs: IdVec::default(),
            reads: Vec::new(),
            writes: Vec::new(),
            last_write: IdVec::filled(program.locations.len(), None),
            computers: IdVec::filled(program.steps.len(), None),
            makers: FxHashMap::default(),
            loads: FxHashMap::default(),
            acts: Vec::new(),
        }
    }

    pub(super) fn instr(&self, run: Run) -> InstrId {
        self.runs[run].0
    }

    pub(super) fn reads(&self, run: Run) -> &[Read] {
        &self.reads[self.runs[run].1.clone()]
    }

    pub(super) fn maker(&self, term: Term) -> Option<Run> {
        self.makers.get(&term).copied()
    }

    pub(super) fn made(&self) -> impl Iterator<Item = (Term, Run)> {
        self.makers.iter().map(|(&term, &run)| (term, run))
    }

    pub(super) fn runs_of(&self, instr: InstrId) -> impl Iterator<Item = Run> {
        self.runs.ids().filter(move |&run| self.instr(run) == instr)
    }

    pub(super) fn last(&self) -> Option<Run> {
        self.runs.ids().next_back()
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        self.blocks.extend((self.blocks.last() != Some(&block)).then_some(block));
    }

    pub(super) fn begin(&mut self, instr: InstrId) {
        self.runs.push((instr, self.reads.len()..self.reads.len()));
    }

    pub(super) fn computed(&mut self, temp: Temp, term: Term, is_made: bool) {
        self.computers[temp] = self.last();
        if let Some(run) = self.last().filter(|_| is_made) {
            self.makers.entry(term).or_insert(run);
        }
    }

    pub(super) fn read(&mut self, loc: Loc, range: BitRange, term: Term) {
        let Some(run) = self.last().filter(|_| loc != world() && loc != decision()) else { return };
        let writes =
            std::iter::successors(self.last_write[loc], |&write| self.writes[write].earlier).map(|it| self.writes[it]);
        let writer =
            writes.take(16).find(|it| it.range.offset < range.end() && range.offset < it.range.end()).map(|it| it.run);
        self.reads.push(Read { term, loc, writer });
        self.runs[run].1.end = self.reads.len();
    }

    /// The PHIs of a block write after all have read, so the writer is whoever computed `value`.
    pub(super) fn wrote(&mut self, loc: Loc, range: BitRange, value: Option<Temp>) {
        let Some(run) = value.and_then(|value| self.computers[value]).or(self.last()) else { return };
        let earlier = self.last_write[loc].replace(self.writes.len());
        self.writes.push(Write { run, range, earlier });
    }

    pub(super) fn acted(&mut self, act: Term) {
        if let Some(run) = self.last() {
            self.makers.entry(act).or_insert(run);
            self.acts.push((act, run));
        }
    }
}

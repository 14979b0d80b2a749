//! Finds the first instruction on a path that went wrong, and what it read.
//!
//! From the act that differs, it follows back the values that the old version never had. The earliest instruction that
//! makes one from values that the old version did have is the first suspect. The copies that brought it the wrong value
//! come next, and then the instruction that made that value.

use itertools::Itertools;
use mir_model::ids::InstrId;
use mir_model::meaning::Op;
use mir_model::target::{BitRange, Field};
use mir_syntax::ast::RegFlags;
use rustc_hash::FxHashSet;

use super::judge::Evidence;
use super::walk::Walk;
use crate::validate::terms::Term;
use crate::validate::trace::{Read, Run};
use crate::validate::{Cause, Effect, Located, Side, Source, Witness};

/// How many runs of each version are looked at, and how many copies are followed.
const MOST_RUNS: usize = 2000;
const MOST_COPIES: usize = 64;
const MOST_SUSPECTS: usize = 8;

impl Walk<'_> {
    /// `runs` are those of the act that differs.
    pub(super) fn blame(&self, effect: Effect, runs: [Option<Run>; 2], evidence: Evidence) -> Witness {
        let first = match (evidence.loads, evidence.cause) {
            (Some(loads), _) => [0, 1].map(|side| self.trace(side).maker(loads[side])),
            (None, Some(_)) => runs,
            (None, None) => self.behind_choices(self.first_wrong(runs)),
        };
        let (cause, reads) = match (evidence.cause, first) {
            (None, [Some(old), Some(new)]) => self.cause([old, new]),
            (cause, _) => (cause.unwrap_or(Cause::Computation), Vec::new()),
        };
        let feeders = reads.into_iter().flat_map(|read| self.writers(1, read)).map(|run| self.trace(1).instr(run));
        let other = match cause {
            Cause::Order(Located { side: Side::New, instr }) => Some(instr),
            _ => None,
        };
        let [counterpart, suspect] = self.instrs(first);
        let mut effect_at = self.instrs(runs);
        match cause {
            Cause::Missing => effect_at[1] = None,
            Cause::Added => effect_at[0] = None,
            _ => {}
        }
        Witness {
            path: self.trace(1).blocks.clone(),
            effect,
            effect_at,
            cause,
            counterpart,
            suspects: suspect
                .into_iter()
                .chain(feeders)
                .chain(other)
                .chain(self.instrs(runs)[1])
                .unique()
                .take(MOST_SUSPECTS)
                .collect(),
        }
    }

    /// The new version's earliest wrong run, with the old version's that is most like it.
    pub(super) fn first_wrong(&self, runs: [Option<Run>; 2]) -> [Option<Run>; 2] {
        let [old, new] = [0, 1].map(|side| runs[side].map(|run| self.lone_runs(side, run)).unwrap_or_default());
        let Some(&earliest) = new.iter().min() else { return runs };
        // A constant that is made for an instruction of a new kind is a part of that.
        let is_new_reader = |&run: &Run| {
            self.trace(1).reads(run).iter().any(|read| read.writer == Some(earliest))
                && old.iter().all(|&it| self.opcode(0, it) != self.opcode(1, run))
        };
        let is_constant = self.trace(1).reads(earliest).is_empty();
        let first = new.into_iter().find(|run| is_constant && is_new_reader(run)).unwrap_or(earliest);

        let likeness = |&run: &Run| {
            let is_read = |read: &&Read| self.trace(1).reads(first).iter().any(|it| it.term == read.term);
            let is_same_role = (Some(run) == runs[0]) == (Some(first) == runs[1]);
            (
                is_same_role,
                self.opcode(0, run) == self.opcode(1, first),
                self.trace(0).reads(run).iter().filter(is_read).count(),
                std::cmp::Reverse(run),
            )
        };
        [old.into_iter().max_by_key(likeness), Some(first)]
    }

    /// A select that is given the wrong condition hands on a value that the old version has too, and so looks like a copy.
    fn behind_choices(&self, runs: [Option<Run>; 2]) -> [Option<Run>; 2] {
        let chooser = |side: usize| {
            let is_own = |read: &&Read| {
                runs[1 - side].is_some_and(|run| self.trace(1 - side).reads(run).iter().all(|it| it.term != read.term))
            };
            let read = *self.trace(side).reads(runs[side]?).iter().find(is_own)?;
            self.writers(side, read).find(|&run| self.trace(side).reads(run).len() > 2)
        };
        match [0, 1].map(chooser) {
            [Some(old), Some(new)]
                if self.opcode(0, old) == self.opcode(1, new)
                    && matches!(self.cause([old, new]).0, Cause::Operand(_)) =>
            {
                [Some(old), Some(new)]
            }
            _ => runs,
        }
    }

    /// `last`, and the runs behind it whose results the other version never had.
    fn lone_runs(&self, side: usize, last: Run) -> Vec<Run> {
        let mut all = vec![last];
        let mut seen = FxHashSet::default();
        for next in 0..MOST_RUNS {
            let Some(&run) = all.get(next) else { break };
            let is_lone = |term: Term| {
                let (low, _) = self.pair.terms.pieces(term)[0];
                let whole = self.pair.terms.innermost(low, |op| matches!(op, Op::Slice(_)));
                self.is_lone(side, term) && (self.is_lone(side, whole) || self.pair.terms.value(low).is_some())
            };
            let lone = self
                .trace(side)
                .reads(run)
                .iter()
                .filter(|read| is_lone(read.term) && self.pair.terms.op(read.term) != Op::Undef);
            all.extend(lone.filter_map(|&read| self.producer(side, read)).filter(|&it| seen.insert(it)));
        }
        all
    }

    /// How the new run differs from the old, and those of its reads that may have a part in that.
    fn cause(&self, runs: [Run; 2]) -> (Cause, Vec<Read>) {
        let reads = [0, 1].map(|side| self.trace(side).reads(runs[side]));
        let fills = |old: Term, new: Term| {
            let terms = &self.pair.terms;
            terms.has_hole(old) && terms.pieces(old).first().map(|it| it.0) == terms.pieces(new).first().map(|it| it.0)
        };
        let is_match = |side: usize, own: Term, other: Term| {
            own == other || if side == 0 { fills(own, other) } else { fills(other, own) }
        };
        let own = |side: usize| {
            reads[side]
                .iter()
                .find(|read| !reads[1 - side].iter().any(|it| is_match(side, read.term, it.term)))
                .copied()
        };
        let by_position =
            || reads[0].iter().zip(reads[1]).find(|(a, b)| !is_match(0, a.term, b.term)).map(|(&a, &b)| [a, b]);
        let marks_undef = |side: usize| {
            let function = self.versions.programs[side].function;
            let mut operands = function.regs(self.trace(side).instr(runs[side]));
            operands.any(|(_, it)| !it.is_def() && it.flags.contains(RegFlags::UNDEF))
        };
        let moved = by_position().filter(|_| reads[0].len() == reads[1].len());
        let whole = |read: Read| self.pair.terms.innermost(read.term, |op| matches!(op, Op::Slice(_)));
        let changed = |[old, new]: [Read; 2]| {
            let cause = if whole(old) == whole(new) {
                Cause::OtherBits(self.source(0, old))
            } else {
                Cause::Operand([self.source(0, old), self.source(1, new)])
            };
            (cause, vec![new])
        };
        let is_same_opcode = self.opcode(0, runs[0]) == self.opcode(1, runs[1]);
        let is_constant = |read: Read| self.pair.terms.value(read.term).is_some();
        match (own(0), own(1), moved) {
            (Some(_), Some(new), _) if !is_same_opcode && is_constant(new) => (Cause::Computation, vec![new]),
            (Some(old), Some(new), _) => changed([old, new]),
            (Some(old), None, _) if marks_undef(1) && !marks_undef(0) => {
                (Cause::Operand([self.source(0, old), Source::MarkedUndef]), Vec::new())
            }
            (None, None, moved) if is_same_opcode => {
                (if moved.is_some() { Cause::Swapped } else { Cause::Constant }, reads[1].to_vec())
            }
            (None, None, _) | (.., None) => (Cause::Computation, reads[1].to_vec()),
            (.., Some(pair)) => changed(pair),
        }
    }

    /// The run that wrote what `read` gets, and if that only copied it, the one before, and so on.
    fn writers(&self, side: usize, read: Read) -> impl Iterator<Item = Run> {
        self.copies(side, read).filter_map(|read| read.writer)
    }

    /// `read`, and the reads of the copies that brought its value.
    fn copies(&self, side: usize, read: Read) -> impl Iterator<Item = Read> {
        let terms = &self.pair.terms;
        let low = |term: Term| {
            let (piece, _) = terms.pieces(term)[0];
            if terms.op(piece) == Op::Slice(0) { terms.operands(piece)[0] } else { piece }
        };
        let earlier = move |read: &Read| {
            let run = read.writer?;
            let function = self.versions.programs[side].function;
            let info = &function.instrs[self.trace(side).instr(run)];
            let reads = self.trace(side).reads(run);
            let only = reads.first().filter(|_| reads.len() == 1 && info.role.is_copy_like());
            reads
                .iter()
                .find(|it| low(it.term) == low(read.term) && (terms.value(it.term).is_none() || it.term == read.term))
                .or(only)
                .copied()
        };
        std::iter::successors(Some(read), earlier).take(MOST_COPIES)
    }

    /// The run that made the value of `read`.
    pub(super) fn producer(&self, side: usize, read: Read) -> Option<Run> {
        self.copies(side, read).last()?.writer
    }

    fn source(&self, side: usize, read: Read) -> Source {
        let first = self.copies(side, read).last().unwrap_or(read);
        let writer = first.writer.map(|run| self.trace(side).instr(run));
        let terms = &self.pair.terms;
        match (terms.value(read.term), writer, self.versions.programs[side].locations[first.loc].cell) {
            _ if terms.has_hole(read.term) && side == 1 || terms.op(read.term) == Op::Undef => {
                Source::Undefined(writer)
            }
            (_, Some(writer), _) => Source::Result(writer),
            (Some(value), ..) => Source::Constant(value),
            (_, _, Some(cell)) => Source::Incoming(
                self.versions.programs[side]
                    .function
                    .subtarget
                    .register_of(Field { cell, range: BitRange::whole(terms.bits(first.term)) }),
            ),
            _ => Source::Other,
        }
    }

    /// The instructions that made what the first run of `branch` read.
    pub(super) fn condition_makers(&self, branch: InstrId) -> Vec<InstrId> {
        let trace = self.trace(1);
        let reads = trace.runs_of(branch).take(1).flat_map(|run| trace.reads(run));
        reads.filter_map(|&read| self.producer(1, read)).map(|run| trace.instr(run)).collect()
    }
}

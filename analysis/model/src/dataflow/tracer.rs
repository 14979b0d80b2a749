//! Follows reaching definitions back across blocks and through copies, within a budget.

use std::ops::Range;

use mir_syntax::ast::BlockFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reaching::{ReachingDefs, Source};
use crate::cancel::checkpoint;
use crate::ids::{BlockId, Id, InstrId};
use crate::ir::{Function, Site};

/// Clearing a set takes a time that grows with its room, so one large search must not leave all of that behind.
const KEPT_ROOM: usize = 256;

/// The steps that a search has left.
pub struct Budget(usize);

impl Budget {
    pub fn new(function: &Function) -> Self {
        Self((1 << 19) + 16 * (function.instrs.len() + function.cfg.len()))
    }

    /// Returns `None` once the steps have run out.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}

/// Remembers its answers, so that in flow order each search soon meets an earlier one.
///
/// The *origins* that it finds are definitions, and the entries of the blocks where values come in from outside.
pub struct Tracer<'a, F> {
    reaching: ReachingDefs<'a>,
    /// Whether an instruction passes on the value that it reads there. One that does so for some operand is no origin.
    passes: F,
    /// No search goes above the entry of this block.
    pub(super) boundary: Option<BlockId>,
    budget: Budget,
    known: FxHashMap<Source, Range<usize>>,
    origins: Vec<Source>,
    /// Room for one search.
    stack: Vec<Source>,
    seen: FxHashSet<Source>,
}

impl Function {
    /// Whether the block's live-ins come from outside the function's own code.
    pub fn receives_values(&self, block: BlockId) -> bool {
        block.index() == 0
            || self.cfg.predecessors(block).is_empty()
            || self.block_syntax(block).flags.contains(BlockFlags::LANDING_PAD)
    }
}

impl<'a, F: Fn(Site) -> bool> Tracer<'a, F> {
    pub fn new(reaching: ReachingDefs<'a>, passes: F) -> Self {
        let budget = Budget::new(reaching.function);
        let (known, origins, stack, seen) = Default::default();
        Self { reaching, passes, boundary: None, budget, known, origins, stack, seen }
    }

    /// Replaces `out` with the origins of what `reads` read, one for each instruction. Returns `None` if the budget ran
    /// out.
    pub fn trace(&mut self, reads: impl IntoIterator<Item = Site>, out: &mut Vec<Source>) -> Option<()> {
        out.clear();
        reads.into_iter().for_each(|read| self.reaching.sources(read, out));
        self.resolve(out)?;
        out.dedup_by(|a, b| a.instr().is_some() && a.instr() == b.instr());
        Some(())
    }

    /// Replaces `sources` with their origins, the definitions first and in text order.
    pub fn resolve(&mut self, sources: &mut Vec<Source>) -> Option<()> {
        for index in (0..sources.len()).rev() {
            if sources[index].instr().is_none_or(|instr| self.passed_on(instr).next().is_some()) {
                let origins = self.search(sources.swap_remove(index))?;
                self.budget.spend(origins.len())?;
                sources.extend_from_slice(&self.origins[origins]);
            }
        }
        sources.sort_unstable();
        sources.dedup();
        Some(())
    }

    fn passed_on(&self, instr: InstrId) -> impl Iterator<Item = Site> {
        self.reaching.function.reads(instr).map(|(read, _)| read).filter(|&read| (self.passes)(read))
    }

    fn search(&mut self, start: Source) -> Option<Range<usize>> {
        if let Some(origins) = self.known.get(&start) {
            return Some(origins.clone());
        }
        checkpoint();
        let function = self.reaching.function;
        let mut found = Vec::new();
        let mut stack = std::mem::take(&mut self.stack);
        stack.push(start);
        self.seen.clear();
        self.seen.shrink_to(KEPT_ROOM);
        while let Some(source) = stack.pop() {
            self.budget.spend(1)?;
            match source {
                _ if !self.seen.insert(source) => {}
                _ if let Some(origins) = self.known.get(&source) => {
                    self.budget.spend(origins.len())?;
                    found.extend_from_slice(&self.origins[origins.clone()]);
                }
                Source::Earlier(point, ..) if self.boundary.is_some_and(|block| function.entry(block) == point) => {
                    found.push(source)
                }
                Source::Earlier(point, location, lanes) => {
                    let comes_in = function.entry(point.block) == point && function.receives_values(point.block);
                    found.extend(comes_in.then_some(source));
                    self.reaching.expand(point, location, lanes, &mut stack);
                }
                Source::Def(def) => {
                    let mut inputs = self.passed_on(def.instr).peekable();
                    found.extend(inputs.peek().is_none().then_some(source));
                    inputs.for_each(|input| self.reaching.sources(input, &mut stack));
                }
            }
        }
        self.stack = stack;
        found.sort_unstable();
        found.dedup();
        let origins = self.origins.len()..self.origins.len() + found.len();
        self.origins.append(&mut found);
        self.known.insert(start, origins.clone());
        Some(origins)
    }
}

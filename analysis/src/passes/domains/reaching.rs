//! Which instructions may have written the value that an operand reads, before or after register allocation?
//!
//! The answer is found on demand, by a search backwards from the use. Register masks are ignored: valid code does not
//! read what a call has clobbered.

use std::ops::Range;

use mir_syntax::ast::RegFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::cancel::checkpoint;
use crate::ids::{BlockId, Id, InstrId, Lists};
use crate::ir::{Function, Reg, RegOperand, Role, VReg};
use crate::target::RegUnit;

/// A search may take this many steps for each instruction and block, and [`BASE_STEPS`] more.
const STEPS_PER_ITEM: usize = 16;
const BASE_STEPS: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Unit(RegUnit),
    Virtual(VReg),
}

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Source {
    Instr(InstrId),
    /// Whatever the block's predecessors leave in the place.
    Entry(BlockId, Place),
}

/// The steps that a search has left.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn new(function: &Function) -> Self {
        Self(BASE_STEPS + STEPS_PER_ITEM * (function.instrs.len() + function.cfg.len()))
    }

    /// `None` once the steps have run out.
    pub(super) fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}

/// The definitions of each register.
pub(super) struct Definitions<'a> {
    pub(super) function: &'a Function,
    of_units: Lists<RegUnit, InstrId>,
}

impl<'a> Definitions<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let (target, mut pairs) = (function.target(), Vec::new());
        for (instr, _) in function.instrs.entries().filter(|(_, instr)| instr.role != Role::Bundle) {
            for reg in function.regs(instr).filter(|(_, o)| o.is_def()).filter_map(|(_, def)| def.physical()) {
                pairs.extend(target.units(reg).map(|unit| (unit, instr)));
            }
        }
        Self { function, of_units: Lists::group(target.num_units(), &pairs) }
    }

    /// Adds the sources of an operand of `instr`, if it is read.
    pub(super) fn sources(&self, instr: InstrId, operand: &RegOperand, out: &mut Vec<Source>) {
        let block = self.function.instrs[instr].block;
        match operand.reg {
            _ if !operand.reads() && !operand.flags.contains(RegFlags::INTERNAL) => {}
            Reg::Virtual(vreg) => out.push(match self.function.defs(vreg) {
                [] => return,
                [only] => Source::Instr(only.instr),
                _ => self.last_before(block, instr.index(), Place::Virtual(vreg)),
            }),
            Reg::Physical(reg) => {
                let units = self.function.target().units(reg);
                out.extend(units.map(|unit| self.last_before(block, instr.index(), Place::Unit(unit))));
            }
            Reg::None | Reg::Unknown => {}
        }
    }

    /// Adds what each reachable predecessor of `block` leaves in `place`.
    pub(super) fn incoming(&self, block: BlockId, place: Place, out: &mut Vec<Source>) {
        let cfg = &self.function.cfg;
        for &from in cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)) {
            out.push(self.last_before(from, self.function.span(from).end, place));
        }
    }

    fn last_before(&self, block: BlockId, end: usize, place: Place) -> Source {
        let last = match place {
            Place::Unit(unit) => {
                let defs = &self.of_units[unit];
                defs[..defs.partition_point(|def| def.index() < end)].last().copied()
            }
            Place::Virtual(vreg) => {
                let defs = self.function.defs(vreg);
                defs[..defs.partition_point(|def| def.instr.index() < end)].last().map(|def| def.instr)
            }
        };
        last.filter(|&def| self.function.instrs[def].block == block).map_or(Source::Entry(block, place), Source::Instr)
    }
}

/// Traces values back to the instructions that made them, and remembers its answers.
pub(super) struct Tracer<'a, F> {
    definitions: &'a Definitions<'a>,
    /// Whether an instruction passes the value of this operand on. One that does so for some operand is no origin.
    passes: F,
    pub(super) budget: Budget,
    known: FxHashMap<Source, Range<usize>>,
    origins: Vec<InstrId>,
    stack: Vec<Source>,
}

/// Stands among the origins for a value that the function is given.
pub(super) fn argument() -> InstrId {
    InstrId::new(u32::MAX as usize)
}

impl<'a, F: Fn(InstrId, &RegOperand) -> bool> Tracer<'a, F> {
    pub(super) fn new(definitions: &'a Definitions<'a>, passes: F) -> Self {
        let budget = Budget::new(definitions.function);
        Self { definitions, passes, budget, known: FxHashMap::default(), origins: Vec::new(), stack: Vec::new() }
    }

    /// Replaces `out` with the origins of what `instr` reads in `operands`, in text order. `None` if the budget ran
    /// out.
    pub(super) fn trace<'o>(
        &mut self,
        instr: InstrId,
        operands: impl IntoIterator<Item = &'o RegOperand>,
        out: &mut Vec<InstrId>,
    ) -> Option<()> {
        out.clear();
        self.stack.clear();
        operands.into_iter().for_each(|operand| self.definitions.sources(instr, operand, &mut self.stack));
        while let Some(source) = self.stack.pop() {
            match source {
                Source::Instr(origin) if self.passed_on(origin).next().is_none() => out.push(origin),
                _ => {
                    let origins = self.search(source)?;
                    self.budget.spend(origins.len())?;
                    out.extend_from_slice(&self.origins[origins]);
                }
            }
        }
        out.sort_unstable();
        out.dedup();
        Some(())
    }

    fn passed_on(&self, instr: InstrId) -> impl Iterator<Item = &'a RegOperand> {
        let operands = self.definitions.function.regs(instr).map(|(_, operand)| operand);
        operands.filter(move |operand| (!operand.is_def() || operand.reads()) && (self.passes)(instr, operand))
    }

    fn search(&mut self, start: Source) -> Option<Range<usize>> {
        if let Some(origins) = self.known.get(&start) {
            return Some(origins.clone());
        }
        checkpoint();
        let (mut found, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![start]);
        while let Some(source) = stack.pop() {
            self.budget.spend(1)?;
            if !seen.insert(source) {
                continue;
            }
            if let Some(origins) = self.known.get(&source) {
                self.budget.spend(origins.len())?;
                found.extend_from_slice(&self.origins[origins.clone()]);
                continue;
            }
            match source {
                Source::Entry(block, place) => {
                    found.extend((block.index() == 0).then(argument));
                    self.definitions.incoming(block, place, &mut stack);
                }
                Source::Instr(instr) => {
                    let mut inputs = self.passed_on(instr).peekable();
                    found.extend(inputs.peek().is_none().then_some(instr));
                    inputs.for_each(|input| self.definitions.sources(instr, input, &mut stack));
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        let origins = self.origins.len()..self.origins.len() + found.len();
        self.origins.append(&mut found);
        self.known.insert(start, origins.clone());
        Some(origins)
    }
}

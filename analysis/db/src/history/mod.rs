//! A function's way through a dump: what each pass did, where an instruction came from, and where two dumps diverge.

mod divergence;
mod fallback;
mod ir;
mod lost;
mod pages;
mod repeats;
mod selection;
mod spilled;
mod trace;

use std::sync::Arc;

use mir_passes::cost::{Comparison, Regression, slowed_loops};
use mir_passes::diff::Fate;
use mir_passes::pressure::Peak;

pub use self::divergence::{DivergingPass, FirstDivergence, first_divergence};
pub use self::fallback::Fallback;
pub use self::ir::{IrLine, IrStep};
pub(crate) use self::repeats::Anchor;
pub use self::selection::{demangled, readable_name, run_name};
pub(crate) use self::spilled::SlotOwners;
pub use self::spilled::Spilled;
pub use self::trace::{Event, Traced};
use crate::Document;
use crate::behaviour::ChunkId;
use crate::document::printings::Credit;

/// The first two add copies that the last takes out again. Each has its names under both pass managers.
const PHI_ELIMINATION: [&str; 2] = ["phi-node-elimination", "PHIEliminationPass"];
const TWO_ADDRESS: [&str; 2] = ["twoaddressinstruction", "TwoAddressInstructionPass"];
const COALESCER: [&str; 3] = ["register-coalescer", "simple-register-coalescing", "RegisterCoalescerPass"];

impl Document {
    /// `None` for a first printing, and for one that only repeats the previous.
    pub fn step(&self, printing: usize) -> Option<Arc<Comparison>> {
        let previous = self.previous(printing).filter(|&previous| !self.are_same(previous, printing))?;
        // Through the document, so that facts that are at hand are used.
        self.costs(previous);
        Some(self.compare(printing, self, previous))
    }

    /// The same, without deltas in time if the pass has saved some by changing the behaviour.
    pub fn validated_step(&self, printing: usize) -> Option<Arc<Comparison>> {
        let step = self.step(printing)?;
        Some(if step.has_saving() { self.compare_same_source(printing, self.step_input(printing)?) } else { step })
    }

    /// The loops that the pass which made `printing` has made slower.
    pub fn slowed_loops(&self, printing: usize) -> Arc<[Regression]> {
        let Some(input) = self.step_input(printing) else { return Arc::default() };
        let old = self.first_of_repeats(input.function);
        let key = ([old, printing].map(|it| self.setup(it)), ChunkId::of(self.function_chunk(old).1));
        let find = || slowed_loops(&self.view(old), &self.view(printing), self.options.region_cost_threshold).into();
        self.function_chunk(printing).1.caches.slowed_loops.get(key, find)
    }

    /// Whether passes that are not printed may have had a part in `step`, which led to `printing`.
    pub fn has_unprinted_passes(&self, printing: usize, step: &Comparison) -> bool {
        let opcodes = step.current.subtarget.target().arch_tables().added_by_unprinted_passes;
        // The outliner works on the whole module, so no machine function is printed after it.
        let is_sign = |word: &str| {
            word.starts_with("@OUTLINED_FUNCTION_") || opcodes.iter().any(|opcode| word.starts_with(opcode))
        };
        match self.pass(printing).credit {
            Credit::Sure => false,
            Credit::Shared => true,
            Credit::Presumed => step.instrs().fates.entries().any(|(instr, fate)| {
                let has_sign = |text: &str| text.split(' ').any(is_sign);
                let had_none =
                    || step.instrs().instrs.to_old[instr].is_some_and(|old| !has_sign(step.baseline.instr_text(old)));
                *fate != Fate::Unchanged
                    && has_sign(step.current.instr_text(instr))
                    && (matches!(fate, Fate::Added | Fate::Expanded(_)) || had_none())
            }),
        }
    }

    /// The nearest printing before or after `function` whose pass changed the code.
    pub fn changing_printing(&self, function: usize, is_later: bool) -> Option<usize> {
        let neighbour = |&printing: &usize| if is_later { self.next(printing) } else { self.previous(printing) };
        let mut all = std::iter::successors(Some(function), neighbour).skip(1);
        all.find(|&printing| self.step(printing).is_some_and(|step| !step.instrs().counts.is_idle()))
    }

    /// The one peak of pressure that stands for a function.
    pub fn leading_peak(&self, function: usize) -> Option<Peak> {
        let caches = &self.function_chunk(function).1.caches;
        caches.leading_peak.get(self.setup(function), || self.view(function).leading_peak())
    }
}

/// The positions among `passes` of the first that takes a function out of SSA form, and of the coalescer after it.
pub fn leaving_ssa(passes: &[&str]) -> Option<(usize, usize)> {
    let first = passes.iter().position(|pass| PHI_ELIMINATION.contains(pass) || is_two_address(pass))?;
    Some((first, first + passes[first..].iter().position(|pass| is_coalescer(pass))?))
}

pub fn is_coalescer(pass: &str) -> bool {
    COALESCER.contains(&pass)
}

pub fn is_two_address(pass: &str) -> bool {
    TWO_ADDRESS.contains(&pass)
}

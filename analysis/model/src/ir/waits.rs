//! The waits that code must make for itself, on a processor that has no interlocks for them.

use smallvec::SmallVec;

use super::{Function, InstrId};
use crate::target::PhysReg;

/// It counts the accesses of some kinds that have been issued and have not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Counter(pub &'static str);

/// An access that a counter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Event {
    pub counter: Counter,
    /// Such accesses finish in the order of their issue. Otherwise only a count of 0 shows that this one has.
    pub is_in_order: bool,
}

/// How many accesses each counter may still have when a wait ends.
pub type Counts = SmallVec<[(Counter, u32); 3]>;

/// An instruction must stand this many wait states after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hazard {
    pub wait_states: u32,
    /// The one that is at stake.
    pub reg: PhysReg,
    /// Such as "an MFMA's result is used".
    pub reason: &'static str,
}

/// The counterpart of LLVM's `SIInsertWaitcnts` and `GCNHazardRecognizer`.
pub trait Waits: Send + Sync {
    fn events(&self, function: &Function, instr: InstrId) -> SmallVec<[Event; 2]>;

    /// `None` unless `instr` is a wait.
    fn counts(&self, function: &Function, instr: InstrId) -> Option<Counts>;

    /// Whether `instr` is a wait that the pass which inserts them has yet to look at.
    fn is_provisional(&self, function: &Function, instr: InstrId) -> bool;

    /// `None` unless `instr` does nothing but idle.
    fn idle_states(&self, function: &Function, instr: InstrId) -> Option<u32>;

    /// Whether `instr` only tells the hardware how to schedule.
    fn is_advice(&self, function: &Function, instr: InstrId) -> bool;

    /// Whether `instr` has no part in what the program computes, as long as it has waited enough.
    fn only_delays(&self, function: &Function, instr: InstrId) -> bool {
        self.counts(function, instr).is_some()
            || self.idle_states(function, instr).is_some()
            || self.is_advice(function, instr)
    }

    /// Whether `instr` ends the wave, so that no caller reads its registers.
    fn ends_program(&self, function: &Function, instr: InstrId) -> bool;

    /// Whether `instr` waits for other waves.
    fn is_barrier(&self, function: &Function, instr: InstrId) -> bool;

    /// No hazard after `instr` lasts more wait states than this.
    fn hazard_span(&self, function: &Function, instr: InstrId) -> u32;

    fn hazard(&self, function: &Function, first: InstrId, second: InstrId) -> Option<Hazard>;

    /// Whether `second` may not follow `run`, which are the instructions right before it, the nearest first.
    fn breaks_replay(
        &self,
        function: &Function,
        run: &mut dyn Iterator<Item = InstrId>,
        second: InstrId,
    ) -> Option<(InstrId, Hazard)>;

    /// Whether MIR text has an instruction that only the pass which inserts wait states would write.
    fn shows_wait_states(&self, text: &str) -> bool;

    /// The passes from the one that inserts the waits on, in their order; and the position of the one that inserts the
    /// wait states.
    fn late_passes(&self) -> (&'static [&'static str], usize);
}

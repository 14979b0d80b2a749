//! What a GPU's waits wait for, and which waits and wait states are missing.
//!
//! This is the check of what LLVM's `SIInsertWaitcnts` and `GCNHazardRecognizer` insert. The same facts give the time
//! that is spent at a wait.

mod counters;
mod hazards;

use mir_model::ir::Function;

pub use self::counters::{Accesses, MissingWait};
pub use self::hazards::{Hazards, MissingStates};
use crate::Facts;

impl Facts {
    pub fn accesses(&self) -> &Accesses {
        self.cache.accesses.get(|| Accesses::new(&self.function))
    }

    /// It is empty until the waits have been inserted.
    pub fn missing_waits(&self) -> &[MissingWait] {
        if has_waits(&self.function, || self.accesses()) { &self.accesses().missing } else { &[] }
    }

    /// It is empty until the wait states have been inserted.
    pub fn missing_wait_states(&self) -> Vec<MissingStates> {
        if has_wait_states(&self.function) { Hazards::new(&self.function).missing } else { Vec::new() }
    }
}

/// A program may have a few waits of its own, from intrinsics. So unless the stage is known, they must outnumber the
/// missing ones.
pub(crate) fn has_waits<'a>(function: &Function, accesses: impl FnOnce() -> &'a Accesses) -> bool {
    let Some(waits) = function.waits() else { return false };
    function.origin.has_waits.unwrap_or_else(|| {
        let all = function.instrs.ids().filter(|&it| waits.counts(function, it).is_some());
        let count = all.clone().count();
        count > 0
            && !all.clone().any(|it| waits.is_provisional(function, it))
            && !function.mentions_vregs()
            && accesses().missing.len() <= count.div_ceil(2)
    })
}

pub(crate) fn has_wait_states(function: &Function) -> bool {
    function.origin.has_wait_states == Some(true) && !function.mentions_vregs()
}

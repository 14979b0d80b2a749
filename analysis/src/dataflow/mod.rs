//! Liveness, reaching definitions and dependences, over virtual registers and register units alike. All three are built
//! on the effects that `ir` gives.
//!
//! Only the machine verifier and the prediction of `ExecutionDomainFix` walk the code on their own, because they must
//! equal LLVM's walks step for step.

pub(crate) mod dependences;
mod liveness;
mod physical;
mod pressure_sets;
mod reaching;
mod slots;
#[cfg(test)]
mod tests;
mod tracer;

use crate::ir::VReg;
use crate::target::RegUnit;

pub(crate) use self::dependences::{Dependence, Recurrences};
pub(crate) use self::liveness::{Access, Accesses, Kind, LiveRange, Liveness, LivenessOptions, Placement, Ranges, Var};
pub(crate) use self::physical::PhysicalValue;
pub(crate) use self::pressure_sets::{Footprint, Set, SetId, Sets, best_class, element_bits};
pub(crate) use self::reaching::{ReachingDefs, Source, Writers};
pub(crate) use self::slots::SlotIndex;
pub(crate) use self::tracer::{Budget, Tracer};

/// What holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Location {
    Virtual(VReg),
    Unit(RegUnit),
}

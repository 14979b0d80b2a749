//! Liveness, reaching definitions and dependences, over virtual registers and register units alike. All three are built
//! on the effects that `ir` gives.
//!
//! Only the machine verifier and the prediction of `ExecutionDomainFix` walk the code on their own, because they must
//! equal LLVM's walks step for step.

pub mod dependences;
mod liveness;
mod origins;
mod physical;
mod pressure_sets;
mod reaching;
mod slots;
mod tracer;

pub use self::dependences::{Dependence, Recurrences};
pub use self::liveness::{Access, Accesses, Kind, LiveRange, Liveness, LivenessOptions, Placement, Ranges, Var};
pub use self::origins::SourceGraph;
pub use self::physical::PhysicalValue;
pub use self::pressure_sets::{Footprint, Set, SetId, Sets, best_class, element_bits};
pub use self::reaching::{ReachingDefs, Source, Writers};
pub use self::slots::SlotIndex;
pub use self::tracer::{Budget, Tracer};
use crate::ir::VReg;
use crate::target::RegUnit;

/// What holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    Virtual(VReg),
    Unit(RegUnit),
}

//! Liveness, reaching definitions and dependences, over virtual registers and register units alike. All three are built
//! on the effects that `ir` gives.
//!
//! Only the machine verifier and the prediction of `ExecutionDomainFix` walk the code on their own, because they must
//! equal LLVM's walks step for step.

pub(crate) mod dependences;
pub(crate) mod liveness;
pub(crate) mod physical;
pub(crate) mod pressure_sets;
pub(crate) mod reaching;
pub(crate) mod slots;
#[cfg(test)]
mod tests;
pub(crate) mod tracer;

use crate::ir::VReg;
use crate::target::RegUnit;

/// What holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Location {
    Virtual(VReg),
    Unit(RegUnit),
}

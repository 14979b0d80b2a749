//! What a core does that LLVM's scheduling model cannot say, or does not.

use std::ops::Range;

use super::{Function, InstrId};
use crate::target::{Opcode, Subtarget};

/// A rule about a family of cores.
#[derive(Clone, Copy)]
pub struct Sourced<T> {
    pub rule: T,
    /// Where it is published.
    pub source: &'static str,
}

/// The operands of a folded load's address.
type AddressOperands = fn(&Subtarget, Opcode) -> Option<Range<usize>>;
/// Whether an instruction and the branch right after it are one micro-op.
type Fuses = fn(&Function, InstrId, InstrId) -> bool;
/// Whether a move only renames a register.
type IsFreeMove = fn(&Subtarget, Opcode) -> bool;
/// The cycles from a store's data until a load of the same address has it.
type ForwardingCycles = fn(&Function, InstrId) -> f32;

#[derive(Clone, Copy)]
pub struct Pipeline {
    /// A folded load waits only for its address.
    pub split_loads: Option<Sourced<AddressOperands>>,
    pub fusion: Option<Sourced<Fuses>>,
    pub free_moves: Option<Sourced<IsFreeMove>>,
    pub forwarding: Option<Sourced<ForwardingCycles>>,
    /// The least cycles from one taken branch to the next.
    pub taken_branch: Option<Sourced<f32>>,
    /// A bundle issues as one.
    pub has_packets: bool,
    /// The model counts latencies in half cycles.
    pub halves_latencies: bool,
}

impl Pipeline {
    /// LLVM's model as it stands.
    pub(crate) const PLAIN: Self = Self {
        split_loads: None,
        fusion: None,
        free_moves: None,
        forwarding: None,
        taken_branch: None,
        has_packets: false,
        halves_latencies: false,
    };

    /// Without the rules that override the model.
    pub fn uncorrected(self) -> Self {
        Self { has_packets: self.has_packets, halves_latencies: self.halves_latencies, ..Self::PLAIN }
    }
}

//! The cycles that one crossing costs.

use mir_model::ir::Function;

use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty {
    pub cycles: f32,
    pub basis: Basis,
}

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    Setting,
    Source(&'static str),
    /// The latency of this opcode in the scheduling model.
    Latency {
        opcode: &'static str,
        is_estimate: bool,
    },
    Estimate,
}

impl Penalty {
    pub(super) const ESTIMATE: Self = Self { cycles: 1.0, basis: Basis::Estimate };

    pub fn is_estimate(self) -> bool {
        matches!(self.basis, Basis::Estimate | Basis::Latency { is_estimate: true, .. })
    }
}

/// The user's figure for the CPU that the function is tuned for, its CPU or its architecture, in that order.
pub(super) fn setting(function: &Function, options: &Options) -> Option<Penalty> {
    let names = [function.subtarget.tune_cpu(), function.subtarget.cpu(), function.target().arch_name()];
    let cycles = *names.into_iter().find_map(|name| options.crossing_penalties.get(name))?;
    Some(Penalty { cycles, basis: Basis::Setting })
}

/// The delay between the integer and floating-point vector units.
pub(super) fn bypass_delay(function: &Function, options: &Options) -> Penalty {
    let known = || {
        let (cycles, source) = (function.target().arch_tables().bypass.as_ref()?.delay)(&function.subtarget)?;
        Some(Penalty { cycles, basis: Basis::Source(source) })
    };
    setting(function, options).or_else(known).unwrap_or(Penalty::ESTIMATE)
}

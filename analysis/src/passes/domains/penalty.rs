//! The cycles that one crossing costs. LLVM's scheduling models leave bypass delays out, so they are listed here.

use crate::ir::Function;
use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Penalty {
    pub(crate) cycles: f32,
    pub(crate) basis: Basis,
}

/// Where a figure comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Basis {
    Setting,
    Source(&'static str),
    /// The latency of this opcode in the scheduling model.
    Latency {
        opcode: &'static str,
        is_estimate: bool,
    },
    Estimate,
}

/// LLVM's names of one core, its delay between the integer and floating-point vector units, and the source.
const BYPASS_DELAYS: [(&[&str], f32, &str); 6] = [
    (&["core2", "penryn", "core_2_duo_ssse3", "core_2_duo_sse4_1"], 1.0, "Agner Fog's instruction tables"),
    (&["nehalem", "corei7", "core_i7_sse4_2"], 2.0, "Intel developer forum, topic 279382"),
    (&["sandybridge", "corei7-avx", "core_2nd_gen_avx"], 1.0, "Intel developer forum, topic 279382"),
    (&["icelake-client", "icelake-server", "icelake_client", "icelake_server"], 1.0, CITING_FOG),
    (&["znver3"], 1.0, CITING_FOG),
    (&["znver1"], 1.0, "timing a chain of mulps and pand against one of mulps and andps"),
];
const CITING_FOG: &str = "llvm-project issue 57499, citing Agner Fog";

impl Penalty {
    pub(super) const ESTIMATE: Self = Self { cycles: 1.0, basis: Basis::Estimate };

    pub(crate) fn is_estimate(self) -> bool {
        matches!(self.basis, Basis::Estimate | Basis::Latency { is_estimate: true, .. })
    }
}

/// The user's figure for the CPU that the function is tuned for, its CPU or its architecture, in that order.
pub(super) fn setting(function: &Function, options: &Options) -> Option<Penalty> {
    let names = [function.subtarget.tune_cpu(), function.subtarget.cpu(), function.target().arch()];
    let cycles = *names.into_iter().find_map(|name| options.crossing_penalties.get(name))?;
    Some(Penalty { cycles, basis: Basis::Setting })
}

/// The delay between x86's integer and floating-point vector units.
pub(super) fn bypass_delay(function: &Function, options: &Options) -> Penalty {
    let subtarget = &function.subtarget;
    setting(function, options).unwrap_or_else(|| {
        if subtarget.has_feature("no-bypass-delay") {
            return Penalty { cycles: 0.0, basis: Basis::Source("LLVM's no-bypass-delay feature") };
        }
        let listed = BYPASS_DELAYS.iter().find(|(cpus, ..)| cpus.contains(&subtarget.tune_cpu()));
        listed.map_or(Penalty::ESTIMATE, |&(_, cycles, source)| Penalty { cycles, basis: Basis::Source(source) })
    })
}

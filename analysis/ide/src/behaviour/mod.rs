//! Is it still the same program? The verdict on each pass of a dump and on each edit, and the miscompiles that one
//! version shows by itself.

mod faults;
mod report;
mod steps;
#[cfg(test)]
mod tests;
mod words;

pub use report::validation;
pub use steps::first_difference;
pub(crate) use steps::{banner_section, difference, step_difference};
pub use words::short_path;

use super::Feature;

pub(super) const FEATURE: Feature = Feature {
    findings: &[
        (&faults::UNBALANCED_STACK, faults::unbalanced_stack),
        (&faults::UNRESTORED_REGISTER, faults::unrestored_register),
        (&faults::UNWRITTEN_SLOT, faults::unwritten_slot),
    ],
    uncached_findings: &[(&steps::BEHAVIOUR_DIFFERS, steps::diagnostics)],
    ..Feature::EMPTY
};

//! The way back to the source: the line of each instruction and loop, the variable in each register, and what a pass has
//! lost of those.

mod lines;
mod lost;
#[cfg(test)]
mod tests;
mod variables;

pub use lines::{SourceFile, source_lines};
pub(crate) use lost::{lost, lost_caption, lost_section};
pub(crate) use variables::{Held, held_by_spills, register_phrase};

use crate::{Feature, Hints};

pub(super) const FEATURE: Feature = Feature {
    hints: &[(Hints::SOURCE, lines::hints)],
    hover: |view, cursor, out| out.extend(variables::hover(view, cursor)),
    report: lines::report,
    ..Feature::EMPTY
};

//! The domains passes.

#[derive(Default)]
pub(super) struct Cache {}

impl super::Facts {
    /// The cycles that a value pays between the instruction `from` that makes it and the instruction `to` that reads it.
    pub(crate) fn crossing_penalty(&self, _from: crate::ids::InstrId, _to: crate::ids::InstrId) -> f32 {
        0.0
    }
}

//! The cost passes.

#[derive(Default)]
pub(super) struct Cache {}

//! The cse passes.

#[derive(Default)]
pub(super) struct Cache {}

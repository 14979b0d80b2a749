//! The pressure feature.

use serde::Serialize;

use super::feature::Feature;
use super::view::View;

pub(super) struct Pressure;

impl Feature for Pressure {}

/// This feature's fields in a function's JSON.
#[derive(Serialize)]
pub(super) struct Report {}

pub(super) fn report(_view: &View<'_>) -> Report {
    Report {}
}

/// The virtual registers that are live into `block`; `None` if that is unknown.
pub(super) fn live_in_names(_view: &View<'_>, _block: crate::ids::BlockId) -> Option<Vec<String>> {
    None
}

//! The domains feature.

use serde::Serialize;

use super::feature::Feature;
use super::view::View;

pub(super) struct Domains;

impl Feature for Domains {}

/// This feature's fields in a function's JSON.
#[derive(Serialize)]
pub(super) struct Report {}

pub(super) fn report(_view: &View<'_>) -> Report {
    Report {}
}

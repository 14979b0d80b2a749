//! The cost feature.

use serde::Serialize;

use super::feature::Feature;
use super::view::View;

pub(super) struct Costs;

impl Feature for Costs {}

/// This feature's fields in a function's JSON.
#[derive(Serialize)]
pub(super) struct Report {}

pub(super) fn report(_view: &View<'_>) -> Report {
    Report {}
}

use std::sync::Arc;

use text_size::{TextRange, TextSize};

use super::{Diagnostic, Document, Hint, Hover};

/// What cost deltas are measured from.
#[derive(Clone, Default)]
pub enum Baseline {
    /// The previous pass in a dump, and otherwise nothing.
    #[default]
    PreviousPass,
    /// The output that a test's check lines expect.
    Checks,
    /// An earlier text. `name` follows a figure, as in `since opened` or `against HEAD`.
    Text { name: &'static str, document: Arc<Document> },
}

/// A line of text above a function or a region.
#[derive(Clone, Debug, PartialEq)]
pub struct Lens {
    pub range: TextRange,
    pub title: String,
}

/// A function after one pass of a dump.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PassPoint {
    /// The position of the dumped function in the document.
    #[serde(skip)]
    pub function: usize,
    pub pass: String,
    /// The sum of the known costs.
    pub cost: f64,
    pub weighted_cost: f64,
    pub instructions: u32,
    pub unknown_costs: u32,
    /// The peak of the fullest pressure set, and the name of that set.
    pub peak_pressure: Option<u32>,
    pub pressure_set: Option<&'static str>,
}

#[derive(Default)]
pub(super) struct ChunkCache {}

impl Document {
    /// A lens on each changed region.
    pub fn lenses(&self) -> Vec<Lens> {
        Vec::new()
    }

    /// In a dump, every printing of the function with the same name as `function`, in order.
    pub fn history(&self, _function: usize) -> Vec<PassPoint> {
        Vec::new()
    }
}

/// The diagnostics that depend on the baseline, relative to the function. This is asked of every function after every
/// edit, so it must cost nearly nothing where neither the function nor its baseline changed.
pub(super) fn baseline_diagnostics(_document: &Document, _function: usize) -> Vec<Diagnostic> {
    Vec::new()
}

/// Hints at the ends of the banners that touch `range`, with offsets in the document.
pub(super) fn banner_hints(_document: &Document, _range: TextRange) -> Vec<Hint> {
    Vec::new()
}

/// A hover outside any function.
pub(super) fn banner_hover(_document: &Document, _offset: TextSize) -> Option<Hover> {
    None
}

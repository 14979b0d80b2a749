//! Tests of costs and their deltas.

mod checks;
mod deltas;
mod iterations;
mod markers;
mod properties;

use std::sync::Arc;

use super::Baseline;
use crate::ide::Document;
use crate::ide::testing::{document_with, hinted_lines};
use crate::options::Hints;

/// A document that shows no hints but costs.
fn costed(source: &str) -> Document {
    document_with(source, |options| options.hints = Hints::COST)
}

fn edited(old: &str, new: &str) -> Document {
    let mut document = costed(new);
    document.set_baseline(Baseline::Text { name: "since opened", document: Arc::new(costed(old)) });
    document
}

fn lenses(document: &Document) -> String {
    document.lenses().into_iter().map(|lens| lens.title + "\n").collect()
}

fn hints(source: &str) -> String {
    hinted_lines(&costed(source))
}

/// The messages of `region-cost`.
fn dearer(document: &Document) -> Vec<String> {
    let all = document.diagnostics(usize::MAX).into_iter();
    all.filter(|found| found.code == "region-cost").map(|found| found.message).collect()
}

//! Tests of costs and their deltas.

mod bottlenecks;
mod checks;
mod deltas;
mod iterations;
mod markers;
mod pipelines;
mod properties;

use std::sync::Arc;

use mir_db::{Baseline, Document};

use crate::Hints;
use crate::testing::{document, hinted_lines};

fn edited(old: &str, new: &str) -> Document {
    let mut edited = document(new);
    edited.set_baseline(Baseline::Text { name: "since opened", document: Arc::new(document(old)) });
    edited
}

fn lenses(document: &Document) -> String {
    crate::lenses(document).into_iter().map(|lens| lens.title + "\n").collect()
}

fn hints(source: &str) -> String {
    hinted_lines(&document(source), Hints::COST)
}

/// The messages of `region-cost`.
fn regressions(document: &Document) -> Vec<String> {
    let all = crate::diagnostics(document, usize::MAX).into_iter();
    all.filter(|found| found.code == "region-cost").map(|found| found.message).collect()
}

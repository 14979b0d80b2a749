//! What each banner of a dump shows.
//!
//! A banner needs two printings of one function and no others, so a screen of a large dump costs little.

use itertools::Itertools;
use mir_db::baseline::Delta;
use mir_model::cancel::checkpoint;
use mir_model::graph::CycleId;
use mir_passes::cost::{Comparison, Region};
use mir_syntax::{Banner, TextRange, TextSize};

use super::deltas::change_summary;
use super::report::time_delta;
use super::{hover, wording};
use crate::fallback::fallback_caption;
use crate::json::{Counts, LoopDelta};
use crate::{Document, Hint, behaviour, code, source};

/// The greatest rise in time for each call comes first.
pub(crate) fn loop_deltas(comparison: &Comparison, is_wanted: impl Fn(CycleId) -> bool) -> Vec<LoopDelta> {
    let cycles = comparison.current.cycles();
    let changed = cycles.ids().filter(|&cycle| is_wanted(cycle)).map(Region::Loop).filter_map(|region| {
        let change = comparison.change(region);
        let found =
            LoopDelta { name: comparison.current.name(region), delta: change.delta(), time_delta: time_delta(&change) };
        let takes_other_time = found.time_delta.is_some_and(|time| time.cycles != 0.0);
        (change.is_matched && (found.delta != 0.0 || takes_other_time)).then_some(found)
    });
    let rise = |found: &LoopDelta| found.time_delta.map_or(0.0, |time| time.per_call().sure());
    changed.sorted_by(|a, b| rise(b).total_cmp(&rise(a))).collect()
}

/// The printing that shows what the banner's pass did, if there is also one to compare it with.
fn outcome(document: &Document, function: usize, banner: &Banner) -> Option<usize> {
    if !banner.is_before {
        return document.previous(function).map(|_| function);
    }
    // Where an `After` banner follows, that one tells.
    document.next(function).filter(|&next| document.banner(next).is_none_or(|banner| banner.is_before))
}

fn change_in(document: &Document, outcome: usize) -> Option<Delta> {
    let has_changed = |it: &Comparison| it.has_changed(Region::Function) || !it.instrs().counts.is_idle();
    document.delta_since_previous(outcome).filter(|delta| has_changed(&delta.comparison))
}

/// The banners that touch `range`, each with its function.
fn banners_in(document: &Document, range: TextRange) -> impl Iterator<Item = (usize, Banner)> {
    let touched = if document.is_dump() { document.functions_in(range) } else { document.function_count()..0 };
    let functions = touched.start..(touched.end + 1).min(document.function_count());
    let banners = functions.filter_map(|function| Some((function, document.banner(function)?)));
    banners.filter(move |(_, banner)| banner.range.intersect(range).is_some())
}

/// Hints at the ends of the banners that touch `range`, with offsets in the document.
pub(super) fn banner_hints(document: &Document, range: TextRange) -> Vec<Hint> {
    let label = |function, banner: &Banner| {
        checkpoint();
        if document.is_cut_off(function) {
            return Some("cut off, so not compared".to_owned());
        }
        if let Some(fallback) = document.fallback(function).filter(|_| !banner.is_before) {
            return Some(fallback_caption(document, &fallback));
        }
        let outcome = outcome(document, function, banner)?;
        if let Some(difference) = behaviour::step_difference(document, outcome) {
            return Some(difference);
        }
        let Some(delta) = change_in(document, outcome) else {
            return Some("cost unchanged".to_owned());
        };
        if !delta.comparison.has_changed(Region::Function) {
            return Some(format!("cost unchanged · {}", Counts::from(delta.comparison.instrs().counts)));
        }
        let baseline = if banner.is_before { "by the next printing".to_owned() } else { wording::baseline(&delta) };
        let mut label = change_summary(&delta, Region::Function, &baseline);
        if let Some(LoopDelta { name, time_delta: Some(time), .. }) = loop_deltas(&delta.comparison, |_| true).first()
            && time.sure() > 0.0
            && !label.contains(&format!(" in {name} "))
        {
            label += &format!(" · loop at {name} {time}");
        }
        Some(label)
    };
    banners_in(document, range)
        .filter_map(|(function, banner)| {
            let lost = outcome(document, function, &banner).and_then(|outcome| source::lost_caption(document, outcome));
            let label = [label(function, &banner)?].into_iter().chain(lost).join(" · ");
            Some(Hint::new(TextRange::empty(banner.range.end()), label))
        })
        .collect()
}

/// A hover outside any function.
pub(super) fn banner_hover(document: &Document, offset: TextSize) -> Option<(TextRange, String)> {
    let (function, banner) = banners_in(document, TextRange::empty(offset)).next()?;
    let outcome = outcome(document, function, &banner)?;
    let title = format!("**Pass** {} on {}", code(&banner.pass), code(document.function_name(function)?.0));
    let body = match change_in(document, outcome) {
        Some(delta) => hover::changes(&document.view(outcome), &delta, Region::Function),
        None => "The code and its time are the same.".to_owned(),
    };
    let sections = [
        Some(title),
        behaviour::banner_section(document, outcome),
        source::lost_section(document, outcome),
        Some(body),
    ];
    Some((banner.range, sections.into_iter().flatten().join("\n\n")))
}

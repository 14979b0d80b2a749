//! The previous pass as a baseline: what each banner of a dump shows, and each function's history.
//!
//! A banner needs two printings of one function and no others, so a screen of a large dump costs little.

use std::ops::RangeBounds;

use itertools::Itertools;
use mir_syntax::{Banner, ChunkKind, TextRange, TextSize};

use super::baseline::{Delta, has_same_text};
use super::hover;
use super::report::{time_delta, time_report};
use crate::cancel::checkpoint;
use crate::ide::{Document, Hint, code};
use crate::json::{LoopDelta, PassPoint};
use crate::passes::cost::Region;

impl Document {
    /// In a dump, every printing of the function with the same name as `function`, in order. One that is cut off is
    /// left out. `line_of` gives the line number of an offset in the document.
    pub fn history(&self, function: usize, line_of: impl Fn(TextSize) -> u32) -> Vec<PassPoint> {
        let mut points: Vec<PassPoint> = Vec::new();
        let mut previous = None;
        for printing in printings(self, function, ..) {
            checkpoint();
            let pass = producing_pass(self, printing, previous);
            let line = line_of(self.function_range(printing).start());
            points.push(match points.last().zip(previous.replace(printing)) {
                Some((last, previous)) if are_same(self, previous, printing) => {
                    PassPoint { line, pass, time_delta: None, loops: Vec::new(), ..last.clone() }
                }
                _ => point(self, printing, line, pass),
            });
        }
        points
    }

    /// Whether `function` is printed in a dump, and its end is missing.
    pub fn is_cut_off(&self, function: usize) -> bool {
        let chunk = self.function_chunk(function).1;
        chunk.kind == ChunkKind::Dumped && !mir_syntax::is_whole_dump(&chunk.text)
    }
}

fn point(document: &Document, function: usize, line: u32, pass: String) -> PassPoint {
    let view = document.view(function);
    let costs = view.costs();
    let total = costs.total(Region::Function);
    let peak = view.chunk.cached(document.setup(function), || view.leading_peak());
    let delta = since_previous(document, function);
    PassPoint {
        line,
        pass,
        time: costs.time(Region::Function).map(|time| time_report(time, total)),
        time_delta: delta.as_ref().and_then(|delta| time_delta(&delta.comparison.change(Region::Function))),
        spills: total.spills,
        reloads: total.reloads,
        cost: total.cost,
        weighted_cost: total.weighted,
        instructions: total.instructions,
        unknown_costs: total.unknown,
        peak_pressure: peak.map(|peak| peak.registers),
        pressure_set: peak.map(|peak| peak.set),
        occupancy: costs.occupancy,
        loops: delta.map_or_else(Vec::new, |delta| loop_deltas(&delta)),
    }
}

fn loop_deltas(Delta { comparison, .. }: &Delta) -> Vec<LoopDelta> {
    let cycles = &comparison.current.cycles;
    let changed = cycles.ids().map(Region::Loop).filter_map(|region| {
        let change = comparison.change(region);
        let found =
            LoopDelta { name: comparison.current.name(region), delta: change.delta(), time_delta: time_delta(&change) };
        let takes_other_time = found.time_delta.is_some_and(|time| time.cycles != 0.0);
        (change.is_matched && (found.delta != 0.0 || takes_other_time)).then_some(found)
    });
    let rise = |found: &LoopDelta| found.time_delta.map_or(0.0, |time| time.per_call().sure());
    changed.sorted_by(|a, b| rise(b).total_cmp(&rise(a))).collect()
}

fn are_same(document: &Document, a: usize, b: usize) -> bool {
    has_same_text(document.function_chunk(a).1, document.function_chunk(b).1)
}

/// The whole printings of the same function for the same target, among the functions `within`, in order.
fn printings(
    document: &Document,
    function: usize,
    within: impl RangeBounds<usize>,
) -> impl DoubleEndedIterator<Item = usize> {
    let is_printed = document.is_dump() && !document.is_excerpt(function);
    let all = if is_printed { document.same_named(function) } else { &[] };
    let target = |function| document.setup(function).subtarget.target();
    let own = target(function);
    let is_whole = |other| !document.is_cut_off(other) && !document.is_excerpt(other);
    all.iter()
        .copied()
        .filter(move |&other| within.contains(&other) && is_whole(other) && std::ptr::eq(target(other), own))
}

/// A printing that is cut off is compared with nothing.
fn previous(document: &Document, function: usize) -> Option<usize> {
    if document.is_cut_off(function) { None } else { printings(document, function, ..function).next_back() }
}

fn next(document: &Document, function: usize) -> Option<usize> {
    printings(document, function, function + 1..).next()
}

fn short_name(banner: &Banner) -> &str {
    banner.argument.as_deref().unwrap_or(&banner.pass)
}

/// The pass whose output a printing is. Under `-print-before-all`, the banner before it names that.
fn producing_pass(document: &Document, function: usize, previous: Option<usize>) -> String {
    let earlier = previous.and_then(|previous| document.banner(previous)).filter(|earlier| earlier.is_before);
    match (document.banner(function), earlier) {
        (Some(own), _) if !own.is_before => short_name(&own).to_owned(),
        (_, Some(earlier)) => short_name(&earlier).to_owned(),
        (Some(own), None) => format!("before {}", short_name(&own)),
        (None, None) => "unnamed pass".to_owned(),
    }
}

/// Passes that are not printed may lie between two printings, so a delta names the earlier printing and not a culprit.
fn since(document: &Document, previous: usize) -> String {
    match document.banner(previous) {
        Some(banner) => format!("since {}{}", if banner.is_before { "before " } else { "" }, short_name(&banner)),
        None => "since the previous printing".to_owned(),
    }
}

pub(super) fn since_previous(document: &Document, function: usize) -> Option<Delta> {
    let previous = previous(document, function).filter(|&previous| !are_same(document, previous, function))?;
    // Through the document, so that facts that are at hand are used.
    document.costs(previous);
    let comparison = document.compare(function, document.function_chunk(previous).1);
    Some(Delta { comparison, name: since(document, previous) })
}

/// The printing that shows what the banner's pass did, if there is also one to compare it with.
fn outcome(document: &Document, function: usize, banner: &Banner) -> Option<usize> {
    if !banner.is_before {
        return previous(document, function).map(|_| function);
    }
    // Where an `After` banner follows, that one tells.
    let next = next(document, function);
    next.filter(|&next| document.banner(next).is_none_or(|banner| banner.is_before))
}

fn change_in(document: &Document, outcome: usize) -> Option<Delta> {
    since_previous(document, outcome).filter(|delta| delta.comparison.has_changed(Region::Function))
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
        let Some(delta) = change_in(document, outcome(document, function, banner)?) else {
            return Some("cost unchanged".to_owned());
        };
        let mut label =
            delta.summary(Region::Function, if banner.is_before { "by the next printing" } else { &delta.name });
        if let Some(LoopDelta { name, time_delta: Some(time), .. }) = loop_deltas(&delta).first()
            && time.sure() > 0.0
        {
            label += &format!(" · loop at {name} {time}");
        }
        Some(label)
    };
    banners_in(document, range)
        .filter_map(|(function, banner)| {
            Some(Hint::new(TextRange::empty(banner.range.end()), label(function, &banner)?))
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
        None => "No instruction was erased or added, and the time is the same.".to_owned(),
    };
    Some((banner.range, format!("{title}\n\n{body}")))
}

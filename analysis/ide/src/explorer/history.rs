//! A function's figures, pass by pass.

use itertools::Itertools;
use mir_db::history::{is_coalescer, is_two_address, leaving_ssa};
use mir_model::cancel::checkpoint;
use mir_passes::cost::Region;
use mir_syntax::TextSize;

use super::caption;
use super::step::{Step, step};
use crate::cost::time_report;
use crate::fallback::fallback_caption;
use crate::json::{Behaviour, Counts, PassFold, PassPoint};
use crate::{Document, behaviour, source};

/// In a dump, every printing of the function with the same name as `function`, in order. One that is cut off is
/// left out. `line_of` gives the line number of an offset in the document.
pub fn history(document: &Document, function: usize, line_of: impl Fn(TextSize) -> u32) -> Vec<PassPoint> {
    let printings = document.printings(function).collect_vec();
    let no_change = Counts::from(mir_passes::diff::Counts::default());
    let mut points: Vec<PassPoint> = Vec::new();
    for &printing in &printings {
        checkpoint();
        let line = line_of(document.function_range(printing).start());
        let pass = document.pass(printing).name;
        let step = document.step_input(printing).map(|input| step(document, &[input.function, printing]));
        points.push(match (points.last(), step) {
            (Some(last), None) => PassPoint {
                line,
                pass,
                run: document.run(printing),
                time_delta: None,
                loops: Vec::new(),
                counts: Some(no_change),
                caption: caption(None, no_change),
                idle: true,
                behaviour: None,
                lost: None,
                shared: false,
                ..last.clone()
            },
            (last, step) => point(document, printing, line, pass, last.zip(step)),
        });
    }
    fold_fallback(document, &printings, &mut points);
    fold(document, &printings, &mut points);
    points
}

/// Computes and keeps what the history needs of one printing. Calling this on several threads spreads its work.
pub fn prepare_history(document: &Document, printing: usize) {
    if document.is_repeat(printing) || document.is_cut_off(printing) || document.is_excerpt(printing) {
        return;
    }
    document.leading_peak(printing);
    document.costs(printing);
    let Some(input) = document.step_input(printing) else { return };
    step(document, &[input.function, printing]);
    source::lost_caption(document, printing);
    if is_coalescer(&document.pass(printing).name) {
        let printings = document.printings(printing).take_while(|&it| it <= printing).collect_vec();
        let names = printings.iter().map(|&it| document.pass(it).name).collect_vec();
        if let Some((first @ 1.., _)) = leaving_ssa(&names.iter().map(String::as_str).collect_vec()) {
            step(document, &printings[first - 1..]);
        }
    }
}

/// `since` is an earlier point, and the step from its printing.
fn point(
    document: &Document,
    function: usize,
    line: u32,
    pass: String,
    since: Option<(&PassPoint, Step)>,
) -> PassPoint {
    let (earlier, step) = since.unzip();
    let costs = document.costs(function);
    let total = costs.total(Region::Function);
    let peak = document.leading_peak(function);
    let delta = step.as_ref().and_then(|step| step.delta);
    let counts = step.as_ref().map(|step| step.comparison.instrs().counts.into());
    let verdict = step.as_ref().and_then(|step| step.verdict.clone());
    let shared = step.as_ref().is_some_and(|step| document.has_unprinted_passes(function, &step.comparison));
    let difference = verdict.as_deref().and_then(behaviour::difference);
    let point = PassPoint {
        line,
        pass,
        run: document.run(function),
        time: costs.time(Region::Function).map(|time| time_report(time, total)),
        time_delta: delta,
        spills: total.spills,
        reloads: total.reloads,
        cost: total.cost,
        weighted_cost: total.weighted,
        instructions: total.instructions,
        unknown_costs: total.unknown,
        peak_pressure: peak.map(|peak| peak.registers),
        pressure_set: peak.map(|peak| peak.set),
        occupancy: costs.occupancy,
        occupancy_at_most: costs.is_occupancy_at_most,
        loops: step.map_or_else(Vec::new, |step| step.loops),
        counts,
        caption: difference.or(counts.map(|counts| caption(delta, counts))).unwrap_or_default(),
        behaviour: verdict.as_deref().map(Behaviour::of),
        lost: source::lost_caption(document, function),
        fallback: None,
        idle: false,
        shared,
        fold: None,
    };
    PassPoint { idle: earlier.is_some_and(|earlier| is_idle(&point, earlier)), ..point }
}

/// The code that GlobalISel gave up never runs, so all from its failure to SelectionDAG's code is one row with no delta.
fn fold_fallback(document: &Document, printings: &[usize], points: &mut [PassPoint]) -> Option<()> {
    let (first, fallback) = printings.iter().enumerate().find_map(|(at, &it)| Some((at, document.fallback(it)?)))?;
    let last = printings.iter().position(|&it| Some(it) == fallback.selected).unwrap_or(printings.len() - 1);
    let words = fallback_caption(document, &fallback);
    for (at, point) in points.iter_mut().enumerate().take(last + 1).skip(first) {
        (point.counts, point.behaviour, point.lost, point.time_delta) = (None, None, None, None);
        point.loops.clear();
        point.idle = at != first && at != last;
        point.caption.clone_from(&words);
        point.fallback = Some(words.clone());
    }
    let pass = format!("{} to {}", points[first].pass, points[last].pass);
    let net = PassPoint { pass, run: None, shared: false, ..points[last].clone() };
    points[last].fold = (first < last).then(|| Box::new(PassFold { printings: last + 1 - first, net }));
    Some(())
}

/// The fold's name has every other pass in it that changed the code, so that none is hidden.
fn fold(document: &Document, printings: &[usize], points: &mut [PassPoint]) -> Option<()> {
    let (first, last) = leaving_ssa(&points.iter().map(|point| &*point.pass).collect_vec())?;
    let net = step(document, &printings[first.checked_sub(1)?..=last]);
    // A pass that goes wrong is not hidden among others.
    let has_difference = points[first..=last].iter().any(|point| point.behaviour == Some(Behaviour::Differs));
    if has_difference || net.verdict.as_ref().is_some_and(|it| it.differs()) {
        return None;
    }
    let is_named = |point: &&PassPoint| !is_two_address(&point.pass) && point.counts.is_some_and(|it| !it.is_idle);
    let named = [&points[first]].into_iter().chain(points[first + 1..last].iter().filter(is_named));
    let pass = format!("{} to {}", named.map(|point| &point.pass).join(", "), points[last].pass);
    let shared = points[first..=last].iter().any(|point| point.shared);
    let net = PassPoint {
        shared,
        run: None,
        lost: points[first..=last].iter().filter_map(|point| point.lost.clone()).reduce(|a, b| format!("{a} · {b}")),
        ..point(document, printings[last], points[last].line, pass, Some((&points[first - 1], net)))
    };
    let net = PassPoint { idle: net.idle && net.lost.is_none(), ..net };
    points[last].fold = Some(Box::new(PassFold { printings: last + 1 - first, net }));
    Some(())
}

fn is_idle(point: &PassPoint, earlier: &PassPoint) -> bool {
    let sizes = |point: &PassPoint| {
        let counts = (point.instructions, point.unknown_costs, point.spills, point.reloads);
        (counts, point.peak_pressure, point.pressure_set, point.occupancy)
    };
    let mut deltas = point.loops.iter().filter_map(|found| found.time_delta).chain(point.time_delta);
    point.behaviour != Some(Behaviour::Differs)
        && point.lost.is_none()
        && deltas.all(|delta| delta.is_zero())
        && point.counts.is_none_or(|it| it.is_idle)
        && sizes(point) == sizes(earlier)
}

//! A function's figures, pass by pass.

use itertools::Itertools;
use mir_db::history::{is_two_address, leaving_ssa};
use mir_model::cancel::checkpoint;
use mir_passes::cost::{Comparison, Region};
use mir_syntax::TextSize;

use super::caption;
use crate::cost::{loop_deltas, time_delta, time_report};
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
        points.push(match (points.last(), document.validated_step(printing)) {
            (Some(last), None) => PassPoint {
                line,
                pass,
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
            (last, step) => point(document, printing, line, pass, last.zip(step.as_deref())),
        });
    }
    fold_fallback(document, &printings, &mut points);
    fold(document, &printings, &mut points);
    points
}

/// `since` is an earlier point, and the comparison with its printing.
fn point(
    document: &Document,
    function: usize,
    line: u32,
    pass: String,
    since: Option<(&PassPoint, &Comparison)>,
) -> PassPoint {
    let step = since.map(|(_, step)| step);
    let costs = document.costs(function);
    let total = costs.total(Region::Function);
    let peak = document.leading_peak(function);
    let delta = step.and_then(|step| time_delta(&step.change(Region::Function)));
    let counts = step.map(|step| step.instrs().counts.into());
    let verdict = step.and_then(|_| document.shown_verdict(function));
    let difference = verdict.as_deref().and_then(behaviour::difference);
    let point = PassPoint {
        line,
        pass,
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
        loops: step.map_or_else(Vec::new, loop_deltas),
        counts,
        caption: difference.or(counts.map(|counts| caption(delta, counts))).unwrap_or_default(),
        behaviour: verdict.as_deref().map(Behaviour::of),
        lost: source::lost_caption(document, function),
        fallback: None,
        idle: false,
        shared: step.is_some_and(|step| document.has_unprinted_passes(function, step)),
        fold: None,
    };
    PassPoint { idle: since.is_some_and(|(earlier, _)| is_idle(&point, earlier)), ..point }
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
    let net = PassPoint { pass, shared: false, ..points[last].clone() };
    points[last].fold = (first < last).then(|| Box::new(PassFold { printings: last + 1 - first, net }));
    Some(())
}

/// The fold's name has every other pass in it that changed the code, so that none is hidden.
fn fold(document: &Document, printings: &[usize], points: &mut [PassPoint]) -> Option<()> {
    let (first, last) = leaving_ssa(&points.iter().map(|point| &*point.pass).collect_vec())?;
    let net = document.compare(printings[last], document, printings[first.checked_sub(1)?]);
    // A pass that goes wrong is not hidden among others.
    let verdicts = printings[first..=last].iter().filter_map(|&printing| {
        if net.has_saving() { document.step_verdict(printing) } else { document.shown_verdict(printing) }
    });
    let verdict = verdicts.map(|it| Behaviour::of(&it)).max();
    if verdict == Some(Behaviour::Differs) {
        return None;
    }
    let is_named = |point: &&PassPoint| !is_two_address(&point.pass) && point.counts.is_some_and(|it| !it.is_idle);
    let named = [&points[first]].into_iter().chain(points[first + 1..last].iter().filter(is_named));
    let pass = format!("{} to {}", named.map(|point| &point.pass).join(", "), points[last].pass);
    let shared = points[first..=last].iter().any(|point| point.shared);
    let net = PassPoint {
        shared,
        behaviour: verdict,
        lost: points[first..=last].iter().filter_map(|point| point.lost.clone()).reduce(|a, b| format!("{a} · {b}")),
        ..point(document, printings[last], points[last].line, pass, Some((&points[first - 1], &net)))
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

//! What a row of the history says of one pass, or of several together.

use std::sync::Arc;

use mir_db::behaviour::Version;
use mir_passes::cost::{Comparison, Region};
use mir_passes::validate::Verdict;

use crate::Document;
use crate::cost::{loop_deltas, time_delta};
use crate::json::{Behaviour, LoopDelta, TimeDelta};

/// The least shares of a function's time and of an iteration's that the command line lists a change for.
const LEAST_OF_FUNCTION: f64 = 0.001;
const LEAST_OF_LOOP: f64 = 0.05;

pub(super) struct Step {
    pub(super) comparison: Arc<Comparison>,
    pub(super) delta: Option<TimeDelta>,
    pub(super) loops: Vec<LoopDelta>,
    /// The worst of the passes'. The command line has one only where it lists a saving.
    pub(super) verdict: Option<Arc<Verdict>>,
}

/// From the first of `printings`, which follow each other, to the last.
pub(super) fn step(document: &Document, printings: &[usize]) -> Step {
    let [first, last] = [printings[0], printings[printings.len() - 1]];
    let mut step = unvalidated(document, document.compare_instrs(last, first));
    let mut deltas = step.loops.iter().filter_map(|it| it.time_delta).chain(step.delta);
    if !document.options.validates_only_savings || deltas.any(|delta| delta.cycles < 0.0) {
        let verdicts = printings[1..].iter().filter_map(|&printing| document.step_verdict(printing));
        let verdict = verdicts.max_by_key(|it| Behaviour::of(it));
        if printings.len() == 2 && verdict.as_ref().is_some_and(|it| it.differs()) {
            step = unvalidated(document, document.compare_same_source(last, Version { document, function: first }));
        }
        step.verdict = verdict;
    }
    step
}

fn unvalidated(document: &Document, comparison: Arc<Comparison>) -> Step {
    let delta = time_delta(&comparison.change(Region::Function));
    if !document.options.validates_only_savings || document.options.shows_idle {
        return Step { delta, loops: loop_deltas(&comparison, |_| true), comparison, verdict: None };
    }
    let share = |region| {
        let change = comparison.change(region);
        change.times.zip(time_delta(&change)).map_or(0.0, |((old, _), delta)| delta.cycles / old.cycles.max(1.0))
    };
    let is_slower = share(Region::Function) >= LEAST_OF_FUNCTION;
    // The time of an outer loop is a guess, like the function's, and only repeats that.
    let is_listed = |cycle| {
        let share = share(Region::Loop(cycle));
        comparison.current.cycles().children(cycle).is_empty()
            && (share >= LEAST_OF_LOOP || !is_slower && share <= -LEAST_OF_LOOP)
    };
    let is_notable =
        |delta: &TimeDelta| delta.sure() != delta.cycles || share(Region::Function).abs() >= LEAST_OF_FUNCTION;
    let mut loops = loop_deltas(&comparison, is_listed);
    let weight = |found: &LoopDelta| found.time_delta.map_or(0.0, |it| it.weighted.abs());
    loops.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    Step { delta: delta.filter(is_notable), loops, comparison, verdict: None }
}

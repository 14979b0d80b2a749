//! A function's figures, pass by pass.

use itertools::Itertools;
use mir_syntax::TextSize;

use super::caption;
use crate::cancel::checkpoint;
use crate::ide::Document;
use crate::ide::cost::{loop_deltas, time_delta, time_report};
use crate::json::{Counts, PassFold, PassPoint};
use crate::passes::cost::{Comparison, Region};

/// The first two add copies that the last takes out again. Each has its names under both pass managers.
const PHI_ELIMINATION: [&str; 2] = ["phi-node-elimination", "PHIEliminationPass"];
const TWO_ADDRESS: [&str; 2] = ["twoaddressinstruction", "TwoAddressInstructionPass"];
const COALESCER: [&str; 3] = ["register-coalescer", "simple-register-coalescing", "RegisterCoalescerPass"];

impl Document {
    /// In a dump, every printing of the function with the same name as `function`, in order. One that is cut off is
    /// left out. `line_of` gives the line number of an offset in the document.
    pub fn history(&self, function: usize, line_of: impl Fn(TextSize) -> u32) -> Vec<PassPoint> {
        let printings = self.printings(function).collect_vec();
        let mut points: Vec<PassPoint> = Vec::new();
        for &printing in &printings {
            checkpoint();
            let line = line_of(self.function_range(printing).start());
            let pass = self.pass(printing).name;
            points.push(match (points.last(), self.step(printing)) {
                (Some(last), None) => PassPoint {
                    line,
                    pass,
                    time_delta: None,
                    loops: Vec::new(),
                    counts: Some(Counts::default()),
                    caption: caption(None, Counts::default()),
                    idle: true,
                    shared: false,
                    ..last.clone()
                },
                (last, step) => self.point(printing, line, pass, last.zip(step.as_deref())),
            });
        }
        self.fold(&printings, &mut points);
        points
    }

    /// The nearest printing before or after `function` whose pass changed the code.
    pub fn changing_printing(&self, function: usize, is_later: bool) -> Option<usize> {
        let neighbour = |&printing: &usize| if is_later { self.next(printing) } else { self.previous(printing) };
        let mut all = std::iter::successors(Some(function), neighbour).skip(1);
        all.find(|&printing| self.step(printing).is_some_and(|step| !step.instrs().counts.is_idle()))
    }

    /// `since` is an earlier point, and the comparison with its printing.
    fn point(&self, function: usize, line: u32, pass: String, since: Option<(&PassPoint, &Comparison)>) -> PassPoint {
        let step = since.map(|(_, step)| step);
        let view = self.view(function);
        let costs = self.costs(function);
        let total = costs.total(Region::Function);
        let peak = view.chunk.cached(self.setup(function), || view.leading_peak());
        let delta = step.and_then(|step| time_delta(&step.change(Region::Function)));
        let counts = step.map(|step| step.instrs().counts);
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
            loops: step.map_or_else(Vec::new, loop_deltas),
            counts,
            caption: counts.map(|counts| caption(delta, counts)).unwrap_or_default(),
            idle: false,
            shared: step.is_some_and(|step| self.is_shared(function, step)),
            fold: None,
        };
        PassPoint { idle: since.is_some_and(|(earlier, _)| is_idle(&point, earlier)), ..point }
    }

    /// The fold's name has every other pass in it that changed the code, so that none is hidden.
    fn fold(&self, printings: &[usize], points: &mut [PassPoint]) -> Option<()> {
        let is = |point: &PassPoint, names: &[&str]| names.contains(&point.pass.as_str());
        let first = points.iter().position(|it| is(it, &PHI_ELIMINATION) || is(it, &TWO_ADDRESS))?;
        let last = first + points[first..].iter().position(|point| is(point, &COALESCER))?;
        let net = self.compare(printings[last], self.function_chunk(printings[first.checked_sub(1)?]).1);
        let is_named = |point: &&PassPoint| !is(point, &TWO_ADDRESS) && point.counts.is_some_and(|it| !it.is_idle());
        let named = [&points[first]].into_iter().chain(points[first + 1..last].iter().filter(is_named));
        let pass = format!("{} to {}", named.map(|point| &point.pass).join(", "), points[last].pass);
        let shared = points[first..=last].iter().any(|point| point.shared);
        let net = PassPoint {
            shared,
            ..self.point(printings[last], points[last].line, pass, Some((&points[first - 1], &net)))
        };
        points[last].fold = Some(Box::new(PassFold { printings: last + 1 - first, net }));
        Some(())
    }
}

fn is_idle(point: &PassPoint, earlier: &PassPoint) -> bool {
    let sizes = |point: &PassPoint| {
        let counts = (point.instructions, point.unknown_costs, point.spills, point.reloads);
        (counts, point.peak_pressure, point.pressure_set, point.occupancy)
    };
    let mut deltas = point.loops.iter().filter_map(|found| found.time_delta).chain(point.time_delta);
    deltas.all(|delta| delta.is_zero()) && point.counts.is_none_or(Counts::is_idle) && sizes(point) == sizes(earlier)
}

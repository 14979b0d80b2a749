//! When each instruction is dispatched, starts and finishes, as in the timeline of `llvm-mca`.
//!
//! An in-order core is run as for its estimate. On another, instructions are dispatched in order at the issue width,
//! and each starts in the first cycle in which its operands and its resources are there; the older goes first.

use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, InstrId};
use mir_model::target::{ResourceId, Subtarget};
use rustc_hash::FxHashMap;

use super::body::{Body, Node, Starts};
use super::explanation::body_around;
use super::in_order::{Cause, Core, Issue};
use crate::Facts;

const SHOWN_ITERATIONS: usize = 3;
const MOST_ROWS: usize = 2000;

pub struct Timeline {
    pub rows: Vec<Row>,
    /// How many instructions of the first iteration have no row, for want of room.
    pub left_out: usize,
}

/// The times are cycles from the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    pub instr: InstrId,
    /// From 0.
    pub iteration: usize,
    pub dispatch: u32,
    pub start: u32,
    /// Its results can be read in this cycle.
    pub finish: u32,
    /// What it waits for between its dispatch and its start.
    pub cause: Option<Cause>,
}

impl Facts {
    /// That of the loop with which `block` is timed, or else of one pass through it. `None` without a model.
    pub fn timeline(&self, block: BlockId) -> Option<Timeline> {
        let subtarget = &self.function.subtarget;
        let body = body_around(self, block)?;
        let iterations =
            if body.is_loop { (MOST_ROWS / body.steps.len().max(1)).clamp(1, SHOWN_ITERATIONS) } else { 1 };
        let mut rows = Vec::new();
        let mut in_order = Core::new(subtarget, &body);
        let mut out_of_order = Window::new(subtarget, &body);
        for iteration in 0..iterations {
            let add = |node: Node, Issue { turn, start, cause }| {
                let step = &body.steps[node];
                if step.micro_ops > 0 || step.class.is_some() {
                    let finish = start + step.latency();
                    // A folded load is shown with its instruction.
                    let start = (start - f64::from(step.load)).max(turn);
                    let [dispatch, start, finish] = [turn, start, finish].map(|it| it as u32);
                    rows.push(Row {
                        instr: step.instr,
                        iteration,
                        dispatch,
                        start,
                        finish,
                        cause: cause.filter(|_| start > dispatch),
                    });
                }
            };
            if subtarget.is_in_order() {
                in_order.iterate(iteration + 1, add)
            } else {
                out_of_order.iterate(iteration + 1, add)
            }
        }
        let left_out = rows.len().saturating_sub(MOST_ROWS);
        rows.truncate(MOST_ROWS);
        Some(Timeline { rows, left_out })
    }
}

/// An out-of-order core whose queues never fill.
struct Window<'a> {
    subtarget: &'a Subtarget,
    body: &'a Body,
    starts: Starts,
    /// The micro-ops that have been dispatched, with the slots that were left empty.
    slots: u32,
    /// How many units of a resource are taken in a cycle, and the last instruction that took one.
    taken: FxHashMap<(ResourceId, u32), (u32, InstrId)>,
}

impl<'a> Window<'a> {
    fn new(subtarget: &'a Subtarget, body: &'a Body) -> Self {
        Self { subtarget, body, starts: body.no_starts(), slots: 0, taken: FxHashMap::default() }
    }

    fn iterate(&mut self, iteration: usize, mut issued: impl FnMut(Node, Issue)) {
        let width = self.subtarget.issue_width();
        for (index, (node, step)) in self.body.steps.entries().filter(|(_, step)| step.runs_in(iteration)).enumerate() {
            checkpoint();
            if self.slots % width + step.micro_ops > width {
                self.slots = self.slots.next_multiple_of(width);
            }
            let turn = f64::from(self.slots.saturating_sub((step.micro_ops == 0).into()) / width);
            self.slots += step.micro_ops;
            let earliest = if step.micro_ops == 0 && step.class.is_none() { 0.0 } else { turn + f64::from(step.load) };
            let mut issue = Issue { turn, start: earliest, cause: None };
            let input = self.body.last_input(node, &self.starts);
            if let Some((arrival, source)) = input.filter(|it| it.0 > issue.start) {
                (issue.start, issue.cause) = (arrival.ceil(), Some(Cause::Result(source)));
            }
            if index < MOST_ROWS {
                self.take_units(node, &mut issue);
            }
            self.starts[node] = (issue.start, step.source(input));
            issued(node, issue);
        }
    }

    /// Delays `issue` until each resource has a free unit, and takes its cycles on them from then on.
    fn take_units(&mut self, node: Node, issue: &mut Issue) {
        let step = &self.body.steps[node];
        let units = |resource| self.subtarget.resource_units(resource);
        let used = step.resources().filter(|it| it.1 > 0);
        while let Some(cause) = used.clone().find_map(|(resource, _)| {
            let &(_, holder) = self.taken.get(&(resource, issue.start as u32)).filter(|it| it.0 >= units(resource))?;
            Some(Cause::Unit(holder, self.subtarget.resource_name(resource)))
        }) {
            (issue.start, issue.cause) = (issue.start + 1.0, Some(cause));
        }
        for (resource, mut cycles) in used {
            for cycle in issue.start as u32.. {
                let entry = self.taken.entry((resource, cycle)).or_insert((0, step.instr));
                if entry.0 < units(resource) {
                    *entry = (entry.0 + 1, step.instr);
                    cycles -= 1;
                }
                if cycles == 0 {
                    break;
                }
            }
        }
    }
}

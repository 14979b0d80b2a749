//! Runs code on a core that issues in order, where an instruction that must wait holds up all that follow.
//!
//! An instruction waits for its operands, its resources and a place in an issue group. Unless the model exempts it, it
//! also waits until it cannot finish before an earlier one. These are the rules of `llvm-mca`'s in-order pipeline.

use mir_model::cancel::checkpoint;
use mir_model::ids::{IdVec, Lists};
use mir_model::target::{IssueRules, ResourceId, SchedClass, Subtarget};
use rustc_hash::FxHashMap;

use super::latencies::ready_at;
use super::{Body, ITERATIONS, Input, Node, Step};

/// The cycles per iteration in the steady state. A block that does not run in every iteration runs in its share of
/// them.
pub(super) fn cycles(subtarget: &Subtarget, body: &Body, inputs: &Lists<Node, Input>) -> f64 {
    let mut core = Core::default();
    let mut settled = 0.0;
    let mut start = IdVec::<Node, f64>::filled(body.len(), f64::NEG_INFINITY);
    for iteration in 1..=2 * ITERATIONS {
        checkpoint();
        let runs = |share: f64| (share * iteration as f64).round() > (share * (iteration - 1) as f64).round();
        for (node, step) in body.entries().filter(|(_, step)| runs(step.share)) {
            start[node] = core.issue(subtarget, step, ready_at(&inputs[node], &start));
        }
        if iteration == ITERATIONS {
            settled = core.cycle;
        }
    }
    (core.cycle - settled) / ITERATIONS as f64
}

/// The cycles until all of `body` has issued.
pub(super) fn one_pass(subtarget: &Subtarget, body: &Body, inputs: &Lists<Node, Input>) -> f64 {
    let mut core = Core::default();
    let mut start = IdVec::<Node, f64>::filled(body.len(), 0.0);
    for (node, step) in body.entries() {
        start[node] = core.issue(subtarget, step, ready_at(&inputs[node], &start));
    }
    core.cycle + f64::from(core.issued > 0)
}

#[derive(Default)]
struct Core {
    cycle: f64,
    /// The micro-ops that have issued in this cycle.
    issued: u32,
    /// When each unit of each resource comes free.
    busy_until: FxHashMap<ResourceId, Vec<f64>>,
    /// When the last instruction that keeps its place in line finishes.
    last_finish: f64,
}

impl Core {
    /// Returns the cycle in which `step` starts, whose operands are there at `ready`.
    fn issue(&mut self, subtarget: &Subtarget, step: &Step, ready: f64) -> f64 {
        let micro_ops = step.micro_ops;
        let width = subtarget.issue_width();
        if micro_ops == 0 {
            return ready;
        }
        let rules = step.class.map_or(IssueRules::RETIRES_FREELY, SchedClass::issue_rules);
        let resources = step.class.into_iter().flat_map(SchedClass::resources);
        let latency = f64::from(step.timing.latency);
        let is_full = self.issued + micro_ops > width && micro_ops <= width;
        let needs_next = is_full || (self.issued > 0 && rules.contains(IssueRules::BEGINS_GROUP));
        let mut at = ready.ceil().max(self.cycle + f64::from(needs_next));
        for (resource, _) in resources.clone() {
            at = at.max(*self.first_free(subtarget, resource));
        }
        if !rules.contains(IssueRules::RETIRES_FREELY) {
            let writes = (0..).map_while(|def| step.class?.write_latency(def));
            at = at.max(self.last_finish - writes.map(f64::from).fold(latency, f64::min));
            self.last_finish = at + latency;
        }
        for (resource, cycles) in resources {
            *self.first_free(subtarget, resource) = at + f64::from(cycles);
        }
        let issued = micro_ops + if at == self.cycle { self.issued } else { 0 };
        let issued = if rules.contains(IssueRules::ENDS_GROUP) { issued.next_multiple_of(width) } else { issued };
        (self.cycle, self.issued) = (at + f64::from(issued / width), issued % width);
        at
    }

    /// When the unit of `resource` that is free soonest is so.
    fn first_free(&mut self, subtarget: &Subtarget, resource: ResourceId) -> &mut f64 {
        const MOST_UNITS: u32 = 64;
        let idle = || vec![0.0; subtarget.resource_units(resource).min(MOST_UNITS) as usize];
        let units = self.busy_until.entry(resource).or_insert_with(idle);
        units.iter_mut().min_by(|a, b| a.total_cmp(b)).expect("a resource has a unit")
    }
}

//! Runs code on a core that issues in order, where an instruction that must wait holds up all that follow.
//!
//! An instruction waits for its operands, its resources and a place in an issue group. Unless the model exempts it, it
//! also waits until it cannot finish before an earlier one. These are the rules of `llvm-mca`'s in-order pipeline.

use mir_model::cancel::checkpoint;
use mir_model::ids::InstrId;
use mir_model::target::{IssueRules, ResourceId, SchedClass, Subtarget};
use rustc_hash::FxHashMap;

use super::ITERATIONS;
use super::body::{Body, Node, Starts, Step};

/// When an instruction starts.
#[derive(Clone, Copy)]
pub(super) struct Issue {
    /// The cycle in which it is next in line.
    pub(super) turn: f64,
    pub(super) start: f64,
    /// What it waits for, if the two differ.
    pub(super) cause: Option<Cause>,
}

/// What an instruction waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Result(InstrId),
    /// The instruction that holds it, and its name.
    Unit(InstrId, &'static str),
    /// It may not finish before this one.
    Order(InstrId),
}

impl Cause {
    pub fn instr(self) -> InstrId {
        let (Self::Result(instr) | Self::Unit(instr, _) | Self::Order(instr)) = self;
        instr
    }
}

/// The cycles for each iteration in the steady state, or until all of a block has issued. `issued` sees each step of the
/// iterations that are measured.
pub(super) fn cycles(subtarget: &Subtarget, body: &Body, mut issued: impl FnMut(Node, Issue)) -> f64 {
    let mut core = Core::new(subtarget, body);
    if !body.is_loop {
        core.iterate(1, issued);
        return core.cycle + f64::from(core.issued > 0);
    }
    (1..=ITERATIONS).for_each(|iteration| core.iterate(iteration, |_, _| {}));
    let settled = core.cycle;
    (1..=ITERATIONS).for_each(|iteration| core.iterate(ITERATIONS + iteration, &mut issued));
    (core.cycle - settled) / ITERATIONS as f64
}

pub(super) struct Core<'a> {
    subtarget: &'a Subtarget,
    body: &'a Body,
    starts: Starts,
    cycle: f64,
    /// The micro-ops that have issued in this cycle.
    issued: u32,
    /// When each unit of each resource comes free, and who holds it.
    busy_until: FxHashMap<ResourceId, Vec<(f64, Option<InstrId>)>>,
    /// The last instruction that keeps its place in line, and when it finishes.
    last: Option<(InstrId, f64)>,
}

impl<'a> Core<'a> {
    pub(super) fn new(subtarget: &'a Subtarget, body: &'a Body) -> Self {
        Self {
            subtarget,
            body,
            starts: body.no_starts(),
            cycle: 0.0,
            issued: 0,
            busy_until: FxHashMap::default(),
            last: None,
        }
    }

    /// A block that does not run in every iteration runs in its share of them.
    pub(super) fn iterate(&mut self, iteration: usize, mut issued: impl FnMut(Node, Issue)) {
        checkpoint();
        for (node, step) in self.body.steps.entries().filter(|(_, step)| step.runs_in(iteration)) {
            let input = self.body.last_input(node, &self.starts);
            let issue = self.issue(step, input);
            self.starts[node] = (issue.start, step.source(input));
            issued(node, issue);
        }
    }

    /// `operand` is the last to arrive, with its writer.
    fn issue(&mut self, step: &Step, operand: Option<(f64, InstrId)>) -> Issue {
        let micro_ops = step.micro_ops;
        let width = self.subtarget.issue_width();
        if micro_ops == 0 {
            let start = operand.map_or(0.0, |it| it.0.max(0.0));
            return Issue { turn: start, start, cause: None };
        }
        let rules = step.class.map_or(IssueRules::RETIRES_FREELY, SchedClass::issue_rules);
        let is_full = self.issued + micro_ops > width && micro_ops <= width;
        let needs_next = is_full || (self.issued > 0 && rules.contains(IssueRules::BEGINS_GROUP));
        let turn = self.cycle + f64::from(needs_next);
        let mut issue = Issue { turn, start: turn, cause: None };
        let mut wait = |until: f64, cause| {
            if until > issue.start {
                (issue.start, issue.cause) = (until, Some(cause));
            }
        };
        operand.into_iter().for_each(|(at, writer)| wait(at.ceil(), Cause::Result(writer)));
        for (resource, _) in step.resources() {
            if let (until, Some(holder)) = *self.first_free(resource) {
                wait(until, Cause::Unit(holder, self.subtarget.resource_name(resource)));
            }
        }
        if !rules.contains(IssueRules::RETIRES_FREELY) {
            let writes = (0..).map_while(|def| step.class?.write_latency(def));
            let soonest = writes.map(f64::from).fold(step.latency(), f64::min);
            self.last.into_iter().for_each(|(instr, finish)| wait(finish - soonest, Cause::Order(instr)));
            self.last = Some((step.instr, issue.start + step.latency()));
        }
        let at = issue.start;
        for (resource, cycles) in step.resources() {
            *self.first_free(resource) = (at + f64::from(cycles), Some(step.instr));
        }
        let issued = micro_ops + if at == self.cycle { self.issued } else { 0 };
        let issued = if rules.contains(IssueRules::ENDS_GROUP) { issued.next_multiple_of(width) } else { issued };
        (self.cycle, self.issued) = (at + f64::from(issued / width), issued % width);
        issue
    }

    /// The unit of `resource` that is free soonest.
    fn first_free(&mut self, resource: ResourceId) -> &mut (f64, Option<InstrId>) {
        const MOST_UNITS: u32 = 64;
        let idle = || vec![(0.0, None); self.subtarget.resource_units(resource).min(MOST_UNITS) as usize];
        let units = self.busy_until.entry(resource).or_insert_with(idle);
        units.iter_mut().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a resource has a unit")
    }
}

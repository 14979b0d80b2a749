//! The slowest chain of dependences from one iteration of a loop into the next.

use mir_model::cancel::checkpoint;
use mir_model::ids::IdVec;

use super::ITERATIONS;
use super::body::{Body, Node};
use super::latencies::Input;

#[derive(Default)]
pub(super) struct Chain {
    /// The steps in flow order, each with the cycles for each iteration until the next can start.
    pub(super) links: Vec<(Node, f64)>,
    /// The part of the cycles that is paid for crossing between execution domains.
    pub(super) penalties: f64,
}

impl Chain {
    /// Runs the loop on a machine without limits, and finds the recurrence that holds up the instruction which falls
    /// behind the most. What the steps that are `cut` give to the next iteration is not waited for.
    pub(super) fn slowest(Body { steps, inputs, .. }: &Body, is_cut: impl Fn(Node) -> bool) -> Self {
        let share = |edge: &Input| steps[edge.from].share;
        let mut start = IdVec::<Node, f64>::filled(steps.len(), 0.0);
        let mut previous = start.clone();
        let mut settled = start.clone();
        let mut critical = IdVec::<Node, Option<Input>>::filled(steps.len(), None);
        for iteration in 1..=2 * ITERATIONS {
            checkpoint();
            std::mem::swap(&mut start, &mut previous);
            for node in steps.ids() {
                let ready = |edge: &Input| {
                    share(edge) * edge.cycles + if edge.is_carried { &previous } else { &start }[edge.from]
                };
                let awaited = inputs[node].iter().filter(|edge| !(edge.is_carried && is_cut(edge.from)));
                let last = awaited.max_by(|a, b| ready(a).total_cmp(&ready(b)));
                (start[node], critical[node]) = (last.map_or(0.0, ready), last.copied());
            }
            if iteration == ITERATIONS {
                settled.clone_from(&start);
            }
        }
        let lag = |node: Node| start[node] - settled[node];
        let slowest = steps.ids().max_by(|&a, &b| lag(a).total_cmp(&lag(b)));
        let back = |node: &Node| critical[*node].map(|edge| edge.from);
        let Some(first) = std::iter::successors(slowest, back).nth(steps.len()) else { return Self::default() };
        let others = std::iter::successors(back(&first), back).take_while(|node| *node != first);
        let edges = Vec::from_iter(std::iter::once(first).chain(others).filter_map(|node| critical[node]));
        let distance = edges.iter().filter(|edge| edge.is_carried).count().max(1) as f64;
        let mut links = Vec::from_iter(edges.iter().map(|edge| (edge.from, share(edge) * edge.cycles / distance)));
        links.sort_by_key(|link| link.0);
        Self { links, penalties: edges.iter().map(|edge| share(edge) * edge.penalty).sum::<f64>() / distance }
    }

    pub(super) fn cycles(&self) -> f64 {
        self.links.iter().fold(0.0, |sum, link| sum + link.1).max(0.0)
    }
}

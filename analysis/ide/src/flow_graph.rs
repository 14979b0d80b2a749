//! A function's control-flow graph with its loops, costs and diagnostics, worded for drawing.

use crate::wording::frequency;
use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::graph::{CycleId, Cycles};
use mir_model::ids::{BlockId, Id};
use mir_passes::Facts;
use mir_passes::cost::Region;
use mir_syntax::TextSize;

use super::cost::wording;
use super::diagnostics::{Wanted, of_function};
use super::{Diagnostic, Document, View, number, percent, plural, tilde};
use crate::json::{FlowBlock, FlowEdge, FlowEdgeKind, FlowFindings, FlowGraph, FlowLoop};

/// How many of a block's diagnostics are quoted.
const QUOTED_MESSAGES: usize = 5;

/// `line_of` gives the line number of an offset in the document.
pub fn flow_graph(document: &Document, function: usize, line_of: impl Fn(TextSize) -> u32) -> FlowGraph {
    let view = &document.view(function);
    let code = &view.function;
    let diagnostics = of_function(document, function, Wanted::ALL);
    let mut by_block = vec![Vec::new(); code.cfg.len()];
    for found in diagnostics.iter().flat_map(|group| &**group) {
        let is_in_body = code.syntax.body.is_some_and(|body| body.contains_inclusive(found.range.start()));
        if is_in_body && let Some(block) = code.block_at(found.range.start()) {
            by_block[block.index()].push(found);
        }
    }
    let hottest = code.blocks().map(|id| view.costs().weighted_time(id)).fold(0.0, f64::max);
    FlowGraph {
        function: code.syntax.name.clone(),
        pass: document.pass_name(function),
        caption: summary(view),
        refusal: None,
        blocks: code.blocks().zip(by_block).map(|(id, found)| block(view, id, hottest, found, &line_of)).collect(),
        edges: code.blocks().flat_map(|from| edges(view, from)).collect(),
        loops: view.cycles().ids().map(|cycle| flow_loop(view, cycle)).collect(),
        order: view.cycles().flow_order().iter().map(|block| block.index()).collect(),
    }
}

fn summary(facts: &Facts) -> String {
    let loops = facts.cycles().len();
    let mut parts = vec![plural(facts.function.cfg.len(), "block")];
    parts.extend((loops > 0).then(|| plural(loops, "loop")));
    parts.push(wording::time(facts.costs(), Region::Function).unwrap_or_else(|| "time unknown".to_owned()));
    parts.extend(wording::spills(facts.costs().total(Region::Function)));
    parts.join(" · ")
}

fn block(
    view: &View<'_>,
    id: BlockId,
    hottest: f64,
    mut diagnostics: Vec<&Diagnostic>,
    line_of: impl Fn(TextSize) -> u32,
) -> FlowBlock {
    checkpoint();
    let written = view.function.block_syntax(id);
    let sum = view.costs().total(Region::Block(id));
    let is_reachable = view.function.cfg.is_reachable(id);
    let innermost = view.cycles().innermost(id);
    let times = format!("{}{}", tilde(view.frequencies_are_estimated()), number(view.frequency(id)));
    let runs = if is_reachable {
        frequency(view.frequency(id), view.frequencies_are_estimated())
    } else {
        "unreachable".to_owned()
    };

    let mut description = plural(sum.instructions, "instruction");
    if sum.unknown > 0 {
        description += &format!(" ({} of unknown cost)", sum.unknown);
    }
    if is_reachable {
        description += &format!(", run {} per call", plural(times, "time"));
    }
    let costs = view.costs();
    if let Some(share) = share(view, costs.weighted_time(id)) {
        description += &format!(": {share} of the time");
    }
    diagnostics.sort_by_key(|found| found.severity);
    let parts_threads =
        view.function.cfg.successors(id).len() > 1 && view.uniformity().is_some_and(|it| it.branches[id].is_some());
    let region =
        view.cycles().headed_by(id).filter(|&it| view.iteration(it).is_some()).map_or(Region::Block(id), Region::Loop);
    let time = wording::time(&costs, region).or_else(|| costs.is_unknown(sum).then(|| "time unknown".to_owned()));
    let parts = [Some(runs), time, wording::spills(sum), parts_threads.then(|| "divergent".to_owned())];
    FlowBlock {
        name: if written.number.is_some() { view.text()[written.label].to_owned() } else { "bb.?".to_owned() },
        line: line_of(view.start + written.range.start()),
        caption: parts.into_iter().flatten().join(" · "),
        description,
        heat: if hottest > 0.0 && !costs.is_unknown(sum) { costs.weighted_time(id) / hottest } else { 0.0 },
        innermost: innermost.map(Id::index),
        is_reachable,
        is_irreducible_entry: nearest_irreducible(view.cycles(), id).any(|cycle| view.cycles().is_entry(cycle, id)),
        findings: diagnostics.first().map(|worst| FlowFindings {
            count: diagnostics.len(),
            severity: worst.severity.name(),
            messages: diagnostics.iter().take(QUOTED_MESSAGES).map(|found| found.message.clone()).collect(),
        }),
    }
}

/// The irreducible loops that `block` may be an entry of. An entry of a loop is one of each smaller loop that holds it,
/// and a header lies in no smaller loop. So a block that enters any irreducible loop enters its innermost one or, as a
/// natural loop's header, that loop's parent.
fn nearest_irreducible(cycles: &Cycles, block: BlockId) -> impl Iterator<Item = CycleId> {
    let nearest = std::iter::successors(cycles.innermost(block), |&cycle| cycles.parent(cycle)).take(2);
    nearest.filter(|&cycle| !cycles.is_reducible(cycle))
}

fn edges(facts: &Facts, from: BlockId) -> impl Iterator<Item = FlowEdge> {
    let function = &facts.function;
    let cycles = facts.cycles();
    let probabilities = &function.probabilities[function.cfg.edge_range(from)];
    function.cfg.successors(from).iter().zip(probabilities).map(move |(&to, &probability)| {
        let enters = |cycle| function.cfg.is_reachable(from) && !cycles.contains(cycle, from);
        let kind = if cycles.headed_by(to).is_some_and(|cycle| cycles.contains(cycle, from)) {
            FlowEdgeKind::Back
        } else if nearest_irreducible(cycles, to).any(enters) {
            FlowEdgeKind::IrreducibleEntry
        } else {
            FlowEdgeKind::Forward
        };
        FlowEdge { from: from.index(), to: to.index(), probability, kind }
    })
}

fn flow_loop(facts: &Facts, cycle: CycleId) -> FlowLoop {
    let cycles = facts.cycles();
    let kind = if cycles.is_reducible(cycle) { "loop" } else { "irreducible" };
    FlowLoop {
        header: cycles.header(cycle).index(),
        parent: cycles.parent(cycle).map(Id::index),
        depth: cycles.depth(cycle) as usize,
        is_reducible: cycles.is_reducible(cycle),
        caption: match facts.costs().time(Region::Loop(cycle)).and_then(|time| share(facts, time.weighted)) {
            Some(share) => format!("{kind} · {share}"),
            None => kind.to_owned(),
        } + if facts.uniformity().is_some_and(|it| it.exits[cycle].is_some()) {
            " · divergent exit"
        } else {
            ""
        },
    }
}

fn share(facts: &Facts, weighted: f64) -> Option<String> {
    let share = weighted / facts.costs().time(Region::Function)?.cycles;
    (share > 0.0).then(|| percent(share))
}

#[cfg(test)]
mod tests {
    use crate::json::FlowEdgeKind::{Back, Forward, IrreducibleEntry};
    use crate::testing::document;

    #[test]
    fn an_inner_natural_loop_can_be_an_entry_of_an_irreducible_one() {
        let graph = crate::flow_graph(
            &document(
                "
            bb.0:
              successors: %bb.1, %bb.2
            bb.1:
              successors: %bb.2
            bb.2:
              successors: %bb.3
            bb.3:
              successors: %bb.2, %bb.1, %bb.4
            bb.4:
              RET64
            bb.5:
              successors: %bb.3",
            ),
            0,
            |_| 0,
        );
        let marked: Vec<_> = graph.edges.iter().filter(|edge| edge.kind == IrreducibleEntry).collect();
        assert!(marked.iter().all(|edge| edge.from == 0) && marked.len() == 2, "{marked:?}");
        let entries = graph.blocks.iter().filter(|block| block.is_irreducible_entry).map(|block| &block.name);
        assert_eq!(entries.collect::<Vec<_>>(), ["bb.1", "bb.2"]);
        let position = |block| graph.order.iter().position(|&other| other == block);
        for edge in graph.edges.iter().filter(|edge| edge.from != 5) {
            assert_eq!(edge.kind == Back, position(edge.to) <= position(edge.from), "{edge:?}");
        }
        assert_eq!(graph.edges.last().map(|edge| edge.kind), Some(Forward));
    }

    #[test]
    fn an_unknown_cost_is_never_shown_as_zero() {
        let graph =
            crate::flow_graph(&document("bb.0:\n  MYSTERY\nbb.1:\n  MYSTERY\n  $eax = MOV32ri 1\n  RET64"), 0, |_| 0);
        assert_eq!(graph.blocks[0].caption, "×1 · time unknown");
        assert!(graph.blocks[1].caption.starts_with("×1 · ≥"), "{}", graph.blocks[1].caption);
    }
}

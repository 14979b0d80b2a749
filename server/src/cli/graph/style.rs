//! The colours and words that DOT and SVG share.

use mir_ide::json::{FlowBlock, FlowEdge, FlowEdgeKind, FlowGraph, FlowLoop};
use mir_ide::wording::percent;

const LINE: &str = "#6e7781";
const LOOP: &str = "#0969da";
const IRREDUCIBLE: &str = "#8250df";
const HOTTEST: [f64; 3] = [244.0, 150.0, 120.0];
/// The probabilities of a wider branch would lie on top of each other.
const LABELLED_SUCCESSORS: usize = 3;

pub(super) fn fill(block: &FlowBlock) -> String {
    let [red, green, blue] = HOTTEST.map(|hot| (255.0 + (hot - 255.0) * block.heat).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The colour and width of a block's border.
pub(super) fn border(block: &FlowBlock) -> (&'static str, f64) {
    if block.is_irreducible_entry { (IRREDUCIBLE, 2.5) } else { (LINE, 1.0) }
}

pub(super) fn loop_colour(cycle: &FlowLoop) -> &'static str {
    if cycle.is_reducible { LOOP } else { IRREDUCIBLE }
}

pub(super) fn edge_colour(kind: FlowEdgeKind) -> &'static str {
    match kind {
        FlowEdgeKind::Forward => LINE,
        FlowEdgeKind::Back => LOOP,
        FlowEdgeKind::IrreducibleEntry => IRREDUCIBLE,
    }
}

pub(super) fn severity_colour(severity: &str) -> &'static str {
    match severity {
        "error" => "#cf222e",
        "warning" => "#9a6700",
        _ => LOOP,
    }
}

pub(super) fn title(graph: &FlowGraph) -> String {
    graph.pass.as_ref().map_or_else(|| graph.function.clone(), |pass| format!("{}, {pass}", graph.function))
}

pub(super) fn tooltip(block: &FlowBlock) -> impl Iterator<Item = &String> {
    [&block.name, &block.description].into_iter().chain(block.findings.iter().flat_map(|found| &found.messages))
}

/// Each edge, with its probability where that is worth showing.
pub(super) fn labelled_edges(graph: &FlowGraph) -> impl Iterator<Item = (&FlowEdge, Option<String>)> {
    graph.edges.chunk_by(|a, b| a.from == b.from).flat_map(|branch| {
        let is_labelled = (2..=LABELLED_SUCCESSORS).contains(&branch.len());
        branch.iter().map(move |edge| (edge, is_labelled.then(|| percent(edge.probability))))
    })
}

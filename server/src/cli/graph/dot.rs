//! The graph in Graphviz's language, with loops as nested clusters.

use std::fmt::Write;

use itertools::Itertools;
use mir_ide::json::{FlowBlock, FlowEdgeKind, FlowGraph};

use super::placement::level_of;
use super::style;
use crate::cli::output::printable;

/// Deeper clusters are indented no further, or the text would be quadratic.
const DEEPEST_INDENT: usize = 16;

pub(super) fn render(graph: &FlowGraph) -> String {
    let mut text = String::from("digraph cfg {\n");
    let label = quoted([&style::title(graph), &graph.caption]);
    _ = writeln!(text, "  graph [label={label} labelloc=t labeljust=l fontname=Helvetica fontsize=12]");
    _ = writeln!(text, "  node [shape=box style=\"filled,rounded\" fontname=Helvetica fontsize=11]");
    _ = writeln!(text, "  edge [fontname=Helvetica fontsize=9 arrowsize=0.7]");

    let mut members = vec![Vec::new(); graph.loops.len() + 1];
    for (index, block) in graph.blocks.iter().enumerate() {
        members[level_of(block.innermost)].push((index, block));
    }
    members[0].iter().for_each(|&(index, block)| node(&mut text, 0, index, block));
    for (number, cycle) in graph.loops.iter().enumerate() {
        let label = quoted([&cycle.caption]);
        let colour = style::loop_colour(cycle);
        let line = if cycle.is_reducible { "rounded" } else { "\"rounded,dashed\"" };
        _ = writeln!(text, "{}subgraph cluster_{number} {{", indent(cycle.depth - 1));
        let inside = indent(cycle.depth);
        _ = writeln!(text, "{inside}graph [label={label} color=\"{colour}\" fontcolor=\"{colour}\" style={line}]");
        members[number + 1].iter().for_each(|&(index, block)| node(&mut text, cycle.depth, index, block));
        let still_open = graph.loops.get(number + 1).map_or(0, |next| next.depth - 1);
        (still_open..cycle.depth).rev().for_each(|depth| _ = writeln!(text, "{}}}", indent(depth)));
    }

    for (edge, probability) in style::labelled_edges(graph) {
        _ = write!(text, "  b{} -> b{} [color=\"{}\"", edge.from, edge.to, style::edge_colour(edge.kind));
        probability.inspect(|label| _ = write!(text, " label=\" {label}\""));
        text += match edge.kind {
            FlowEdgeKind::Forward => "]\n",
            FlowEdgeKind::Back => " style=dashed class=back]\n",
            FlowEdgeKind::IrreducibleEntry => " style=bold class=irreducible]\n",
        };
    }
    text + "}\n"
}

fn node(text: &mut String, depth: usize, index: usize, block: &FlowBlock) {
    let findings = block.findings.as_ref().map(|found| format!("diagnostics: {}", found.count));
    let label = quoted([&block.name, &block.caption].into_iter().chain(&findings));
    let fill = style::fill(block);
    let (colour, width) = style::border(block);
    *text += &indent(depth);
    _ = write!(text, "b{index} [label={label} fillcolor=\"{fill}\" color=\"{colour}\" penwidth={width}");
    let line = if block.is_reachable { "" } else { " style=\"dashed,rounded\"" };
    _ = writeln!(text, "{line} tooltip={}]", quoted(style::tooltip(block)));
}

fn indent(depth: usize) -> String {
    "  ".repeat(depth.min(DEEPEST_INDENT) + 1)
}

/// Graphviz expands backslash escapes and HTML entities even in a quoted string.
fn quoted<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    let escape = |line: &String| printable(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escape).join("\\n"))
}

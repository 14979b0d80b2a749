//! The graph as a picture that needs no other program.

use std::collections::BTreeMap;
use std::fmt::Write;

use mir_ide::json::{FlowBlock, FlowEdgeKind, FlowGraph, FlowLoop};

use super::placement::{Level, Node, Point, ROW_GAP, Wire, block_size, is_stray};
use super::style;
use crate::cli::output::printable;

/// Room for the title.
const TOP: f64 = 56.0;
const LEAST_WIDTH: f64 = 420.0;
const NAME_LENGTH: usize = 19;
const ARROW: f64 = 7.0;
const STYLE: &str = "text{font:11px sans-serif;fill:#1f2328}path{fill:none}.middle{text-anchor:middle}\
    .name{font:bold 12px monospace}.label{paint-order:stroke;stroke:#fff;stroke-width:3}";

pub(super) fn render(graph: &FlowGraph, levels: &[Level]) -> String {
    let width = (levels[0].width + 40.0).max(LEAST_WIDTH);
    let height = levels[0].height + TOP + 16.0;
    let mut text = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width:.0}' height='{height:.0}' \
         viewBox='0 0 {width:.0} {height:.0}'>\n<style>{STYLE}</style>\n\
         <rect width='100%' height='100%' fill='#fff'/>\n"
    );
    _ = writeln!(text, "<text class='name' x='14' y='20'>{}</text>", escaped(&style::title(graph)));
    _ = writeln!(text, "<text x='14' y='36'>{}</text>", escaped(&graph.caption));

    let probabilities: BTreeMap<_, _> =
        style::labelled_edges(graph).filter_map(|(edge, label)| Some(((edge.from, edge.to), label?))).collect();
    let mut origins = vec![Point::new(0.0, TOP); levels.len()];
    for (index, level) in levels.iter().enumerate() {
        let origin = origins[index];
        let cycle = index.checked_sub(1).map(|cycle| &graph.loops[cycle]);
        _ = writeln!(text, "<g transform='translate({:.1} {:.1})'>", origin.x, origin.y);
        let right_side = |block| {
            let size = block_size(&graph.blocks[block]);
            level.corners[&Node::Block(block)].plus(Point::new(size.x, size.y / 2.0))
        };
        let mut labels = String::new();
        cycle.inspect(|cycle| frame(&mut text, &mut labels, cycle, level));
        for piece in &level.wires {
            match cycle.filter(|cycle| piece.to == Node::Exit(piece.link) && piece.link.target == cycle.header) {
                Some(cycle) => back_edge(&mut text, piece, level, right_side(cycle.header)),
                None => wire(&mut text, piece),
            }
            if let Node::Block(from) = piece.from
                && let Some(label) = probabilities.get(&(from, piece.link.target))
            {
                let (x, y) = (piece.start.x, piece.start.y + 12.0);
                _ = writeln!(labels, "<text class='label middle' x='{x:.1}' y='{y:.1}'>{}</text>", escaped(label));
            }
        }
        if cycle.is_none() {
            for edge in graph.edges.iter().filter(|edge| is_stray(graph, edge)) {
                stray(&mut text, right_side(edge.from), right_side(edge.to));
            }
        }
        for (node, &corner) in &level.corners {
            match *node {
                Node::Block(index) => block(&mut text, &graph.blocks[index], corner),
                Node::Loop(inner) => origins[inner + 1] = origin.plus(corner),
                _ => {}
            }
        }
        text.extend([&labels, "</g>\n"]);
    }
    text + "</svg>\n"
}

fn frame(text: &mut String, labels: &mut String, cycle: &FlowLoop, Level { width, height, .. }: &Level) {
    let colour = style::loop_colour(cycle);
    let dashes = if cycle.is_reducible { "none" } else { "7 4" };
    _ = writeln!(
        text,
        "<rect class='loop' width='{width:.1}' height='{height:.1}' rx='8' fill='{colour}' fill-opacity='.05' \
         stroke='{colour}' stroke-opacity='.6' stroke-dasharray='{dashes}'/>"
    );
    _ = writeln!(labels, "<text class='label' x='8' y='14' style='fill:{colour}'>{}</text>", escaped(&cycle.caption));
}

fn block(text: &mut String, block: &FlowBlock, Point { x, y }: Point) {
    let tooltip: Vec<_> = style::tooltip(block).map(|line| escaped(line)).collect();
    let fill = style::fill(block);
    let (colour, stroke) = style::border(block);
    let dashes = if block.is_reachable { "none" } else { "3 3" };
    let size = block_size(block);
    let middle = size.x / 2.0;
    let name = match block.name.chars().nth(NAME_LENGTH) {
        Some(_) => block.name.chars().take(NAME_LENGTH - 1).chain(['…']).collect(),
        None => block.name.clone(),
    };
    _ = write!(
        text,
        "<g class='block middle' transform='translate({x:.1} {y:.1})'><title>{}</title>\
         <rect width='{}' height='{}' rx='4' fill='{fill}' stroke='{colour}' stroke-width='{stroke}' \
         stroke-dasharray='{dashes}'/><text class='name' x='{middle}' y='17'>{}</text>\
         <text x='{middle}' y='32'>{}</text>",
        tooltip.join("&#10;"),
        size.x,
        size.y,
        escaped(&name),
        escaped(&block.caption),
    );
    if let Some(found) = &block.findings {
        let colour = style::severity_colour(found.severity);
        let x = size.x - 2.0;
        let count = found.count;
        _ = write!(text, "<circle cx='{x}' cy='2' r='9' fill='{colour}'/>");
        _ = write!(text, "<text x='{x}' y='6' style='fill:#fff'>{count}</text>");
    }
    *text += "</g>\n";
}

fn wire(text: &mut String, &Wire { to, link, start, end, .. }: &Wire) {
    let tip = if matches!(to, Node::Block(_)) { ARROW } else { 0.0 };
    let top = end.y - ROW_GAP;
    let bottom = end.y - tip;
    let Point { x, y } = start;
    let middle = (top + bottom) / 2.0;
    let to_x = end.x;
    let path = format!("M{x:.1} {y:.1}V{top:.1}C{x:.1} {middle:.1} {to_x:.1} {middle:.1} {to_x:.1} {bottom:.1}");
    line(text, link.kind, &path, (tip > 0.0).then_some((end, 90)));
}

/// Along the bottom of the loop, and up its right side to the header.
fn back_edge(text: &mut String, &Wire { start, .. }: &Wire, level: &Level, tip: Point) {
    let side = level.width - 10.0;
    let Point { x, y } = start;
    let bottom = level.height - 12.0;
    let path = format!("M{x:.1} {y:.1}V{bottom:.1}H{side:.1}V{:.1}H{:.1}", tip.y, tip.x + ARROW);
    line(text, FlowEdgeKind::Back, &path, Some((tip, 180)));
}

fn stray(text: &mut String, from: Point, to: Point) {
    let (start, tip) = (from.plus(Point::new(0.0, 12.0)), to.plus(Point::new(0.0, -6.0)));
    let side = start.x.max(tip.x) + 36.0;
    let path = format!("M{:.1} {1:.1}C{side:.1} {1:.1} {side:.1} {2:.1} {3:.1} {2:.1}", start.x, start.y, tip.y, tip.x);
    line(text, FlowEdgeKind::Forward, &path, Some((tip, 180)));
}

/// `arrow` is the tip of an arrowhead, and the angle that it points at.
fn line(text: &mut String, kind: FlowEdgeKind, path: &str, arrow: Option<(Point, u32)>) {
    let colour = style::edge_colour(kind);
    let look = match kind {
        FlowEdgeKind::Forward => "",
        FlowEdgeKind::Back => " stroke-dasharray='5 3'",
        FlowEdgeKind::IrreducibleEntry => " stroke-width='1.8'",
    };
    _ = writeln!(text, "<path d='{path}' stroke='{colour}'{look}/>");
    if let Some((Point { x, y }, angle)) = arrow {
        let place = format!("translate({x:.1} {y:.1}) rotate({angle})");
        _ = writeln!(text, "<polygon points='0,0 -{ARROW},3.5 -{ARROW},-3.5' fill='{colour}' transform='{place}'/>");
    }
}

/// For an element's content. XML also forbids the last two characters of the basic plane.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

//! Places a graph with its loops as nested boxes.
//!
//! Each loop is laid out alone, innermost first, and is then one large node in its parent. Without its back edges it
//! is acyclic, so its nodes go in rows. An edge that crosses a border does so at a port on the top or the bottom, and
//! a back edge runs to the bottom and returns up the right side. Edges to one block share their ports and lanes.

use std::collections::{BTreeMap, BTreeSet};

use mir_ide::json::{FlowBlock, FlowEdge, FlowEdgeKind, FlowGraph};

use super::columns::{self, Extent, Tie};

const SMALLEST_BLOCK: Point = Point { x: 148.0, y: 40.0 };
/// The mean width of a caption's letters, with room to spare.
const LETTER: f64 = 6.2;
pub(super) const ROW_GAP: f64 = 34.0;
const MARGIN: f64 = 14.0;
/// The room on a loop's right for its back edges.
const RETURN_LANE: f64 = 20.0;
/// The most blocks, loops, ports and lanes in all.
const MAX_NODES: usize = 50_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
}

impl Point {
    pub(super) fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

/// The function or one of its loops. Coordinates are relative to its own corner.
#[derive(Default)]
pub(super) struct Level {
    pub(super) width: f64,
    pub(super) height: f64,
    /// The top left corner of each block and loop directly inside.
    pub(super) corners: BTreeMap<Node, Point>,
    pub(super) wires: Vec<Wire>,
    /// The x coordinate of each [`Node::Entry`] and [`Node::Exit`].
    ports: BTreeMap<Node, f64>,
}

/// A piece of the edges to one block: down from `start` to the last [`ROW_GAP`], and across that to `end`.
pub(super) struct Wire {
    pub(super) from: Node,
    pub(super) to: Node,
    pub(super) link: Link,
    pub(super) start: Point,
    pub(super) end: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Link {
    pub(super) target: usize,
    pub(super) kind: FlowEdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Node {
    Entry(Link),
    Block(usize),
    Loop(usize),
    /// Where a link passes a row.
    Lane(Link, usize),
    Exit(Link),
}

type Hop = (Node, Node, Link);

/// The function, and then each of its loops; `None` if that would take too many lanes.
pub(super) fn place(graph: &FlowGraph) -> Option<Vec<Level>> {
    let mut hops = vec![BTreeSet::new(); graph.loops.len() + 1];
    for edge in graph.edges.iter().filter(|edge| !is_stray(graph, edge)) {
        split(graph, edge, &mut hops);
    }
    let mut members = vec![Vec::new(); hops.len()];
    let unreachable = (0..graph.blocks.len()).filter(|&block| !graph.blocks[block].is_reachable);
    for block in unreachable.chain(graph.order.iter().copied()) {
        let innermost = graph.blocks[block].innermost;
        if let Some(cycle) = innermost.filter(|&cycle| graph.loops[cycle].header == block) {
            members[level_of(graph.loops[cycle].parent)].push(Node::Loop(cycle));
        }
        members[level_of(innermost)].push(Node::Block(block));
    }
    let mut levels: Vec<_> = hops.iter().map(|_| Level::default()).collect();
    let mut budget = MAX_NODES;
    for index in (0..levels.len()).rev() {
        let (rows, hops) = rank(&members[index], &hops[index], &mut budget)?;
        levels[index] = arrange(graph, &rows, &hops, &levels, if index == 0 { 0.0 } else { RETURN_LANE });
    }
    Some(levels)
}

pub(super) fn block_size(block: &FlowBlock) -> Point {
    Point::new(SMALLEST_BLOCK.x.max((block.caption.chars().count() as f64 * LETTER).ceil()), SMALLEST_BLOCK.y)
}

/// The function is level 0, and its loops follow.
pub(super) fn level_of(cycle: Option<usize>) -> usize {
    cycle.map_or(0, |cycle| cycle + 1)
}

/// Unreachable blocks are in no loop and go in text order, so an edge among them can point up. It is not routed.
pub(super) fn is_stray(graph: &FlowGraph, edge: &FlowEdge) -> bool {
    !graph.blocks[edge.to].is_reachable && edge.to <= edge.from
}

/// Cuts an edge into one hop for each level that it passes through.
fn split(graph: &FlowGraph, edge: &FlowEdge, hops: &mut [BTreeSet<Hop>]) {
    let link = Link { target: edge.to, kind: edge.kind };
    let depth = |cycle: Option<usize>| cycle.map_or(0, |cycle| graph.loops[cycle].depth);
    let mut from = Node::Block(edge.from);
    let mut source = graph.blocks[edge.from].innermost;
    let mut to = Node::Block(edge.to);
    let mut target = graph.blocks[edge.to].innermost;
    while source != target {
        match (source, target) {
            (Some(cycle), _) if depth(source) >= depth(target) => {
                hops[cycle + 1].insert((from, Node::Exit(link), link));
                (from, source) = (Node::Loop(cycle), graph.loops[cycle].parent);
            }
            (_, None) => break,
            (_, Some(cycle)) => {
                hops[cycle + 1].insert((Node::Entry(link), to, link));
                (to, target) = (Node::Loop(cycle), graph.loops[cycle].parent);
            }
        }
    }
    hops[level_of(source)].insert((from, if edge.kind == FlowEdgeKind::Back { Node::Exit(link) } else { to }, link));
}

/// Gives each node a row, and adds lanes so that every hop goes down by one. `members` are in topological order.
fn rank(members: &[Node], hops: &BTreeSet<Hop>, budget: &mut usize) -> Option<(BTreeMap<Node, usize>, BTreeSet<Hop>)> {
    let mut sources: BTreeMap<Node, Vec<Node>> = BTreeMap::new();
    hops.iter().for_each(|&(from, to, _)| sources.entry(to).or_default().push(from));
    let mut rows: BTreeMap<_, _> =
        hops.iter().filter(|hop| matches!(hop.0, Node::Entry(_))).map(|hop| (hop.0, 0)).collect();
    for member in members {
        let below = sources.get(member).into_iter().flatten().filter_map(|source| Some(rows.get(source)? + 1));
        rows.insert(*member, below.max().unwrap_or(0));
    }
    let bottom = rows.values().max().map_or(0, |last| last + 1);
    rows.extend(hops.iter().filter(|hop| matches!(hop.1, Node::Exit(_))).map(|hop| (hop.1, bottom)));

    let mut short = BTreeSet::new();
    for &(mut from, to, link) in hops {
        for row in rows[&from] + 1..rows[&to] {
            short.insert((from, Node::Lane(link, row), link));
            from = Node::Lane(link, row);
            rows.insert(from, row);
        }
        short.insert((from, to, link));
        budget.checked_sub(rows.len())?;
    }
    *budget = budget.checked_sub(rows.len())?;
    Some((rows, short))
}

fn arrange(
    graph: &FlowGraph,
    rows: &BTreeMap<Node, usize>,
    hops: &BTreeSet<Hop>,
    levels: &[Level],
    extra_width: f64,
) -> Level {
    let size = |node| match node {
        Node::Block(block) => block_size(&graph.blocks[block]),
        Node::Loop(cycle) => Point::new(levels[cycle + 1].width, levels[cycle + 1].height),
        _ => Point::default(),
    };
    let mut heights = vec![0.0_f64; rows.values().max().map_or(0, |last| last + 1)];
    rows.iter().for_each(|(&node, &row)| heights[row] = heights[row].max(size(node).y));
    let tops: Vec<_> =
        heights.iter().scan(0.0, |y, height| Some(std::mem::replace(y, *y + height + ROW_GAP))).collect();

    let offset = |node, port| match node {
        Node::Loop(cycle) => levels[cycle + 1].ports[&port],
        _ => size(node).x / 2.0,
    };
    let indices: BTreeMap<_, _> = rows.keys().copied().zip(0..).collect();
    let extents: Vec<_> = rows.iter().map(|(&node, &row)| Extent { row, width: size(node).x }).collect();
    let tie = |&(from, to, link): &Hop| Tie {
        upper: (indices[&from], offset(from, Node::Exit(link))),
        lower: (indices[&to], offset(to, Node::Entry(link))),
    };
    let lefts = columns::lefts(&extents, &hops.iter().map(tie).collect::<Vec<_>>());
    let corner = |node| Point::new(lefts[indices[&node]] + MARGIN, tops[rows[&node]]);
    let port = |node, port| corner(node).x + offset(node, port);
    let wire = |&(from, to, link): &Hop| {
        let start = Point::new(port(from, Node::Exit(link)), corner(from).y + size(from).y);
        let end = Point::new(port(to, Node::Entry(link)), corner(to).y);
        Wire { from, to, link, start, end }
    };
    let right = rows.keys().map(|&node| corner(node).x + size(node).x).fold(0.0, f64::max);
    let nodes = |keep: fn(&Node) -> bool| rows.keys().copied().filter(keep);
    Level {
        width: right + MARGIN + extra_width,
        height: tops.last().zip(heights.last()).map_or(0.0, |(top, last)| top + last),
        corners: nodes(|node| matches!(node, Node::Block(_) | Node::Loop(_))).map(|it| (it, corner(it))).collect(),
        ports: nodes(|node| matches!(node, Node::Entry(_) | Node::Exit(_))).map(|it| (it, corner(it).x)).collect(),
        wires: fan_out(graph, hops.iter().map(wire).collect()),
    }
}

/// Spreads each block's wires along its bottom, in the order of where they go. A back edge will turn right.
fn fan_out(graph: &FlowGraph, mut wires: Vec<Wire>) -> Vec<Wire> {
    for fan in wires.chunk_by_mut(|a, b| a.from == b.from) {
        let Node::Block(block) = fan[0].from else { continue };
        let width = block_size(&graph.blocks[block]).x;
        let turns = |wire: &Wire| wire.link.kind == FlowEdgeKind::Back && matches!(wire.to, Node::Exit(_));
        fan.sort_by(|a, b| turns(a).cmp(&turns(b)).then(a.end.x.total_cmp(&b.end.x)));
        let step = width / (fan.len() + 1) as f64;
        for (index, wire) in fan.iter_mut().enumerate() {
            wire.start.x += step * (index + 1) as f64 - width / 2.0;
        }
    }
    wires
}

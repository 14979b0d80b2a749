//! Which blocks head a cycle, and which cycle directly holds each block?
//!
//! A block heads a cycle if one of its descendants in the search tree branches to it, and the cycle is the descendants
//! that reach it without leaving its subtree. Headers are taken innermost first, and each cycle is merged into its
//! header. LLVM looks at an edge into an irreducible cycle again at every level that the edge enters, which is
//! quadratic. Here, as Ramalingam proposed, an edge is held back until the search-tree ancestor common to its two ends
//! is reached. No earlier header could use it, and so each edge is followed once.

use petgraph::unionfind::UnionFind;

use crate::graph::Cfg;
use crate::graph::search::{Search, Successors, Visit};
use crate::ids::{Id, IdVec, Lists, id};

/// The cycle forest, in terms of a search's preorder.
pub(super) struct Nesting {
    pub(super) search: Search,
    pub(super) is_header: IdVec<Visit, bool>,
    /// The header of the smallest cycle that holds the block and is not headed by it.
    pub(super) enclosing: IdVec<Visit, Option<Visit>>,
    /// The deepest ancestor whose subtree holds the block and all its predecessors; `None` for the function's entry.
    /// The block is an entry of those of its cycles whose header comes later than this.
    pub(super) entered_from: IdVec<Visit, Option<Visit>>,
}

id! {
    /// A node in a linked list of edge sources.
    Link
}

pub(super) fn nesting(cfg: &Cfg) -> Nesting {
    let mut edges = Vec::new();
    let search = Search::with_edges(cfg, Successors::LastToFirst, |path, to| {
        let common_ancestor = path[path.partition_point(|&ancestor| ancestor <= to) - 1];
        edges.push((common_ancestor, (path[path.len() - 1], to)));
    });
    let len = search.block.len();
    let mut entered_from: IdVec<Visit, _> = search.block.ids().map(|v| (v.index() > 0).then_some(v)).collect();
    for &(common_ancestor, (_, to)) in &edges {
        entered_from[to] = entered_from[to].min(Some(common_ancestor));
    }
    let held_back = Lists::group(len, &edges);

    let mut is_header = IdVec::filled(len, false);
    let mut enclosing = IdVec::filled(len, None);
    let mut merged = Merged { sets: UnionFind::new(len), header: search.block.ids().collect() };
    let mut incoming: IdVec<Visit, Option<Link>> = IdVec::filled(len, None);
    let mut links: IdVec<Link, (Visit, Option<Link>)> = Vec::with_capacity(edges.len()).into();
    let mut worklist = Vec::new();
    for header in search.block.ids().rev() {
        for &(from, to) in &held_back[header] {
            let to = merged.outermost(to);
            incoming[to] = Some(links.push((from, incoming[to])));
        }
        is_header[header] = incoming[header].is_some();
        worklist.extend(incoming[header].take());
        while let Some(link) = worklist.pop() {
            let (from, next) = links[link];
            worklist.extend(next);
            let member = merged.outermost(from);
            if member != header {
                enclosing[member] = Some(header);
                merged.absorb(header, member);
                worklist.extend(incoming[member].take());
            }
        }
    }
    Nesting { search, is_header, enclosing, entered_from }
}

/// The outermost cycles found so far.
struct Merged {
    sets: UnionFind<u32>,
    /// The header of each set, at the position of its representative.
    header: Vec<Visit>,
}

impl Merged {
    /// The header of the largest cycle that holds `visit`, or else `visit` itself.
    fn outermost(&mut self, visit: Visit) -> Visit {
        self.header[self.sets.find_mut(visit.index() as u32) as usize]
    }

    fn absorb(&mut self, header: Visit, member: Visit) {
        self.sets.union(header.index() as u32, member.index() as u32);
        self.header[self.sets.find_mut(header.index() as u32) as usize] = header;
    }
}

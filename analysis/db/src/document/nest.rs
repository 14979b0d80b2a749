//! A function's blocks as a tree of loops, small enough to keep for every function of a file.

use std::sync::Arc;

use itertools::Itertools;
use mir_model::ids::{Id, IdVec};
use mir_passes::Facts;
use mir_syntax::TextRange;

use super::Document;

/// Deeper loops are left out, but not their blocks. An outline, with its function and its blocks, then has 16 levels.
const GREATEST_DEPTH: u32 = 14;

/// A block, or a loop with the label of its header. Ranges are relative to the function.
#[derive(Clone)]
pub struct Member {
    /// A loop's blocks need not lie together, so its range runs from its first to its last.
    pub range: TextRange,
    pub label: TextRange,
    pub number: Option<u32>,
    pub cycle: Option<Box<Cycle>>,
}

#[derive(Clone)]
pub struct Cycle {
    pub is_reducible: bool,
    pub depth: u32,
    /// With those of the loops inside it.
    pub blocks: usize,
    pub members: Vec<Member>,
}

impl Document {
    /// The outermost loops and the blocks outside them, in text order.
    pub fn nest(&self, function: usize) -> Arc<[Member]> {
        // Loops depend on the target, which tells what falls through.
        let caches = &self.function_chunk(function).1.caches;
        caches.nest.get(self.setup(function), || members(&self.passing_view(function)).into())
    }
}

fn members(facts: &Facts) -> Vec<Member> {
    let cycles = facts.cycles();
    let of_block = |block| {
        let written = facts.function.block_syntax(block);
        Member { range: written.range.cover(written.label), label: written.label, number: written.number, cycle: None }
    };
    // The members of each loop, then those of the function; and the list that each loop's blocks go to.
    let top = cycles.len();
    let mut lists = vec![Vec::new(); top + 1];
    let mut owner = IdVec::filled(top, top);
    for cycle in cycles.ids() {
        let hidden_in = if cycles.depth(cycle) > GREATEST_DEPTH { cycles.parent(cycle) } else { None };
        owner[cycle] = hidden_in.map_or(cycle.index(), |parent| owner[parent]);
    }
    for block in facts.function.blocks() {
        lists[cycles.innermost(block).map_or(top, |cycle| owner[cycle])].push(of_block(block));
    }
    let in_order = |members: Vec<Member>| members.into_iter().sorted_by_key(|it| it.range.start()).collect_vec();
    for cycle in cycles.ids().rev().filter(|&cycle| cycles.depth(cycle) <= GREATEST_DEPTH) {
        let header = of_block(cycles.header(cycle));
        let members = in_order(std::mem::take(&mut lists[cycle.index()]));
        let range = members.iter().fold(header.label, |range, member| range.cover(member.range));
        let blocks = cycles.blocks(cycle).len();
        let inside = Cycle { is_reducible: cycles.is_reducible(cycle), depth: cycles.depth(cycle), blocks, members };
        lists[cycles.parent(cycle).map_or(top, Id::index)].push(Member { range, cycle: Some(inside.into()), ..header });
    }
    in_order(lists.pop().unwrap_or_default())
}

//! Leads each path of a large function straight to a block that the pass has changed. Left to chance, most paths would
//! spend the budget on code that is the same in both versions.

use std::collections::VecDeque;

use mir_model::ids::{BlockId, Id, IdVec, Lists};
use mir_model::ir::Function;
use rustc_hash::FxHashSet;

use crate::diff::mix;
use crate::validate::program::{End, PieceId, Program};

/// In a smaller function the paths reach every branch anyway.
const FEWEST_PIECES: usize = 500;

pub(super) struct Aim<'a> {
    program: &'a Program<'a>,
    predecessors: Lists<PieceId, PieceId>,
    /// The old version's blocks that differ, and that no path has been through or been sent to.
    is_wanted: IdVec<BlockId, bool>,
}

/// How many pieces each is from where a path is to go.
pub(super) type Distances = IdVec<PieceId, u32>;

impl<'a> Aim<'a> {
    pub(super) fn new([old, new]: &'a [Program<'a>; 2]) -> Option<Self> {
        (old.pieces.len() >= FEWEST_PIECES).then(|| {
            let kept: FxHashSet<_> = new.function.blocks().map(|block| code(new.function, block)).collect();
            let edges = old.pieces.entries().flat_map(|(from, piece)| piece.end.targets().map(move |to| (to, from)));
            Self {
                program: old,
                predecessors: Lists::group(old.pieces.len(), &Vec::from_iter(edges)),
                is_wanted: old.function.blocks().map(|block| !kept.contains(&code(old.function, block))).collect(),
            }
        })
    }

    /// The way for the next path. Returns `None` once every changed block has had one.
    pub(super) fn next(&mut self) -> Option<Distances> {
        // The way to a late block leads through earlier ones.
        let (block, _) = self.is_wanted.entries().rfind(|(_, is_wanted)| **is_wanted)?;
        self.is_wanted[block] = false;
        let mut distances = Distances::filled(self.program.pieces.len(), u32::MAX);
        let mut queue = VecDeque::from([(PieceId::new(block.index()), 0)]);
        while let Some((piece, distance)) = queue.pop_front() {
            if distances[piece] == u32::MAX {
                distances[piece] = distance;
                queue.extend(self.predecessors[piece].iter().map(|&from| (from, distance + 1)));
            }
        }
        Some(distances)
    }

    pub(super) fn note(&mut self, path: impl Iterator<Item = BlockId>) {
        path.for_each(|block| self.is_wanted[block] = false);
    }
}

fn code(function: &Function, block: BlockId) -> u64 {
    let start = mix(function.block_syntax(block).number);
    function.instrs_of(block).fold(start, |hash, instr| mix((hash, &function.text[function.instr_syntax(instr).range])))
}

/// Whether a path that goes to `piece` gets where it is to go with no further decision.
pub(super) fn leads_straight_to_goal(program: &Program<'_>, distances: &Distances, piece: PieceId) -> bool {
    let next = |&piece: &PieceId| match program.pieces[piece].end {
        End::Jump(to) if distances[to] < distances[piece] => Some(to),
        _ => None,
    };
    std::iter::successors(Some(piece), next).any(|piece| distances[piece] == 0)
}

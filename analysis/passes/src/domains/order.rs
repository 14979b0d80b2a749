//! The order in which `ExecutionDomainFix` visits blocks, which is that of LLVM's `LoopTraversal`.
//!
//! Each block is visited in reverse postorder. One that was visited before all its predecessors were final is visited
//! once more, as soon as they are.

use mir_model::graph::Cfg;
use mir_model::ids::{BlockId, IdVec};

#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub(super) block: BlockId,
    pub(super) is_first: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// How many incoming edges come from visited blocks.
    visited: usize,
    /// What `visited` was at the block's first visit.
    visited_at_first: Option<usize>,
    /// How many incoming edges come from final blocks.
    finished: usize,
}

pub(super) fn visits(cfg: &Cfg) -> Vec<Visit> {
    let mut progress = IdVec::<BlockId, _>::filled(cfg.len(), Progress::default());
    let is_final = |progress: Progress, block| {
        progress.visited_at_first == Some(progress.finished) && progress.visited == cfg.predecessors(block).len()
    };
    let (mut order, mut ready) = (Vec::new(), Vec::new());
    for &block in cfg.reverse_postorder() {
        progress[block].visited_at_first = Some(progress[block].visited);
        ready.push(Visit { block, is_first: true });
        while let Some(visit) = ready.pop() {
            order.push(visit);
            let is_finished = is_final(progress[visit.block], visit.block);
            for &next in cfg.successors(visit.block) {
                if !is_final(progress[next], next) {
                    progress[next].visited += usize::from(visit.is_first);
                    progress[next].finished += usize::from(is_finished);
                    ready.extend(is_final(progress[next], next).then_some(Visit { block: next, is_first: false }));
                }
            }
        }
    }
    // A block with an unreachable predecessor never becomes final.
    let unfinished = cfg.reverse_postorder().iter().filter(|&&block| !is_final(progress[block], block));
    order.extend(unfinished.map(|&block| Visit { block, is_first: false }));
    order
}

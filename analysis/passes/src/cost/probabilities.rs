//! Carries the probabilities of branches over to another version of a function, so that a delta shows only what the code
//! did.

use itertools::Itertools;
use mir_model::ids::BlockId;

use super::FunctionCosts;
use crate::diff::Pairing;

/// LLVM rounds probabilities to 31 bits, and again whenever it normalises them.
const ROUNDING: f64 = 1e-6;

/// The baseline's probabilities, with those of `current` for the branches that both have. Returns `None` if that changes
/// none.
///
/// A block that was merged or duplicated has other predecessors, and its new probabilities are the work of the code.
pub(super) fn carried_over(
    current: &FunctionCosts,
    baseline: &FunctionCosts,
    blocks: &Pairing<BlockId>,
) -> Option<Vec<f64>> {
    let (new, old) = (&current.skeleton.cfg, &baseline.skeleton.cfg);
    let correspond = |new: &[BlockId], old: &[BlockId]| {
        new.len() == old.len()
            && new.iter().map(|&it| blocks.to_old[it]).sorted().eq(old.iter().copied().map(Some).sorted())
    };
    let mut carried = None;
    for block in new.blocks().filter(|&block| new.successors(block).len() > 1) {
        let Some(partner) = blocks.to_old[block] else { continue };
        let successors = new.successors(block).iter().map(|&to| blocks.to_old[to]);
        if successors.eq(old.successors(partner).iter().copied().map(Some))
            && current.probabilities[new.edge_range(block)] == baseline.probabilities[old.edge_range(partner)]
        {
            continue;
        }
        let own = new.successors(block).iter().zip(&current.probabilities[new.edge_range(block)]);
        let own = own.map(|(&to, &probability)| (blocks.to_old[to], probability)).sorted_by_key(|it| it.0);
        let theirs = old.successors(partner).iter().zip(old.edge_range(partner)).sorted();
        let pairs = own.zip(theirs).map(|((_, probability), (_, edge))| (edge, probability));
        if pairs.clone().any(|(edge, probability)| (baseline.probabilities[edge] - probability).abs() > ROUNDING)
            && correspond(new.successors(block), old.successors(partner))
            && correspond(new.predecessors(block), old.predecessors(partner))
        {
            let all: &mut Vec<_> = carried.get_or_insert_with(|| baseline.probabilities.clone());
            pairs.for_each(|(edge, probability)| all[edge] = probability);
        }
    }
    carried
}

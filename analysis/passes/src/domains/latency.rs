//! The direct def-use edges that carry a crossing, for estimates that add up latencies edge by edge.

use mir_model::dataflow::Tracer;
use mir_model::ids::InstrId;
use rustc_hash::FxHashSet;

use super::{Edge, Facts, Units};

/// The pairs of a directly reaching definition and a consumer. A value that enters a loop through a copy or a PHI
/// crosses once, not on every iteration, so it is left out.
pub(super) fn delayed_edges(facts: &Facts, units: Units<'_>, crossings: &[Edge]) -> FxHashSet<(InstrId, InstrId)> {
    let function = &facts.function;
    let mut direct = Tracer::new(facts.reaching_defs(), |_| false);
    let mut through = Tracer::new(facts.reaching_defs(), |read| units.passes(read));
    let mut delayed: FxHashSet<_> = crossings.iter().map(|crossing| (crossing.from, crossing.to)).collect();
    let (mut reaching, mut origins) = (Vec::new(), Vec::new());
    for group in crossings.chunk_by(|a, b| a.to == b.to) {
        let to = group[0].to;
        let cycle = facts.cycles().innermost(function.parent(to));
        let recurs = |origin: InstrId| {
            group.binary_search_by_key(&origin, |crossing| crossing.from).is_ok()
                && cycle.is_none_or(|cycle| facts.cycles().contains(cycle, function.parent(origin)))
        };
        if direct.trace(units.inputs(to), &mut reaching).is_none() {
            break;
        }
        for copy in reaching.iter().filter_map(|origin| origin.instr()) {
            let inputs = function.reads(copy).map(|(read, _)| read).filter(|&read| units.passes(read));
            if through.trace(inputs, &mut origins).is_some()
                && origins.iter().filter_map(|origin| origin.instr()).any(recurs)
            {
                delayed.insert((copy, to));
            }
        }
    }
    delayed
}

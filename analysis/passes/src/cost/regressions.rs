//! Which loops has a pass made slower? Only those whose code it has changed are timed.
//!
//! An outer loop's time rests on guesses at the trip counts inside it, so the innermost ones alone count.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use mir_model::graph::CycleId;
use mir_model::ir::Operand;
use mir_syntax::TextRange;
use mir_syntax::ast::{OperandKind, RegFlags};
use rustc_hash::{FxHashSet, FxHasher};

use super::{Change, Comparison, Region};
use crate::Facts;
use crate::diff::{match_blocks, match_loops};

/// A loop is cold if it runs less often than the function, or than this share of the hottest loop.
const COLD_SHARE: f64 = 0.05;
/// A smaller share of a loop's time is within the error of the estimate.
const LEAST_RISE: f64 = 0.1;

const LIVENESS: RegFlags = RegFlags::KILLED.union(RegFlags::DEAD).union(RegFlags::RENAMABLE);

/// A region that takes longer than it did.
#[derive(Clone)]
pub struct Regression {
    pub region: Region,
    pub name: String,
    pub head: TextRange,
    pub change: Change,
}

impl Comparison {
    /// The marked regions and the loops that are slower by more than `threshold`.
    pub fn regressions(&self, threshold: f32) -> impl Iterator<Item = Regression> {
        let regions = self.current.marked_regions().chain(self.current.cycles().ids().map(Region::Loop));
        regions.filter(move |&region| self.is_regression(region, threshold)).map(|region| self.regression(region))
    }

    fn regression(&self, region: Region) -> Regression {
        let (name, head) = (self.current.name(region), self.current.head(region));
        Regression { region, name, head, change: self.change(region) }
    }
}

/// Those that are hot, and slower by more than `threshold` and by a tenth.
pub fn slowed_loops(old: &Facts, new: &Facts, threshold: f32) -> Vec<Regression> {
    let unchanged: FxHashSet<_> = loop_hashes(old).iter().map(|&(_, hash)| hash).collect();
    let frequency = |cycle| new.frequency(new.cycles().header(cycle));
    let cold = innermost(new).map(|cycle| COLD_SHARE * frequency(cycle)).fold(1.0, f64::max);
    let changed =
        loop_hashes(new).iter().filter(|&&(cycle, hash)| frequency(cycle) >= cold && !unchanged.contains(&hash));
    let changed: Vec<_> = changed.map(|&(cycle, _)| cycle).collect();
    if changed.is_empty() {
        return Vec::new();
    }
    let loops = match_loops(new.skeleton(), old.skeleton(), &match_blocks(new.skeleton(), old.skeleton()));
    let is_notable = |before: f64, rise: f64| rise > f64::from(threshold) && rise >= LEAST_RISE * before;
    let slower = changed.into_iter().filter_map(|cycle| {
        let partner = loops.to_old[cycle]?;
        let (before, now) = (old.iteration(partner)?.cycles(), new.iteration(cycle)?.cycles());
        is_notable(before, now - before).then_some((cycle, partner))
    });
    let (cycles, partners): (Vec<_>, Vec<_>) = slower.unzip();
    if cycles.is_empty() {
        return Vec::new();
    }
    // The rise may be that of a call or of the probabilities, which only a comparison tells.
    let costs =
        |facts: &Facts, all: &[CycleId]| Arc::new(facts.costs_of(all.iter().map(|&it| facts.cycles().header(it))));
    let comparison = Comparison::new(costs(new, &cycles), costs(old, &partners), false);
    let all = cycles.into_iter().map(|cycle| comparison.regression(Region::Loop(cycle)));
    let is_sure = |Regression { change, .. }: &Regression| {
        change
            .times
            .zip(change.rise_above(threshold.into()))
            .is_some_and(|((old, _), rise)| is_notable(old.cycles, rise.cycles))
    };
    all.filter(is_sure).collect()
}

fn innermost(facts: &Facts) -> impl Iterator<Item = CycleId> {
    facts.cycles().ids().filter(|&cycle| facts.cycles().children(cycle).is_empty())
}

/// Each printing is the new version in one step and the old in the next, so these are kept.
fn loop_hashes(facts: &Facts) -> &[(CycleId, u64)] {
    facts.cache.loop_hashes.get(|| innermost(facts).map(|cycle| (cycle, code(facts, cycle))).collect())
}

/// A hash of the loop's instructions, without what passes change all the time at no cost: flags for liveness, and the
/// numbers of blocks.
fn code(facts: &Facts, cycle: CycleId) -> u64 {
    let function = &facts.function;
    let mut hasher = FxHasher::default();
    for instr in facts.cycles().blocks(cycle).iter().flat_map(|&block| function.instrs_of(block)) {
        function.instrs[instr].opcode.hash(&mut hasher);
        for (operand, written) in function.operands(instr).iter().zip(function.operand_syntax(instr)) {
            match (operand, written.kind) {
                (Operand::Reg(it), OperandKind::Register(register)) => {
                    (&function.text[register.name], it.subreg, it.flags - LIVENESS).hash(&mut hasher);
                }
                (Operand::Block(_), _) => {}
                _ => function.text[written.range].hash(&mut hasher),
            }
        }
    }
    hasher.finish()
}

//! One value in a physical register, and where it can be read.

use rustc_hash::FxHashSet;

use super::{Location, ReachingDefs, Source};
use crate::cancel::checkpoint;
use crate::ir::{BlockId, Point, Site};
use crate::target::{LaneMask, PhysReg};

/// What `sources` put in `reg`. Until it has [spread](Self::spread), it is known only inside their own blocks.
pub struct PhysicalValue<'a> {
    reaching: ReachingDefs<'a>,
    reg: PhysReg,
    sources: FxHashSet<Source>,
}

impl<'a> PhysicalValue<'a> {
    pub fn new(reaching: ReachingDefs<'a>, reg: PhysReg, sources: impl IntoIterator<Item = Source>) -> Self {
        Self { reaching, reg, sources: sources.into_iter().collect() }
    }

    /// The value that the operand at `site`, which names `reg`, reads or writes.
    pub fn at(reaching: ReachingDefs<'a>, site: Site, reg: PhysReg) -> Self {
        Self::new(reaching, reg, reaching.physical_sources(reaching.function.point(site), reg))
    }

    /// Whether `other` holds some of the value at `point`.
    pub fn is_in(&self, point: Point, other: PhysReg) -> bool {
        let target = self.reaching.function.target();
        let mut shared = target.units(other).filter(|&unit| target.has_unit(self.reg, unit));
        shared.any(|unit| self.sources.contains(&self.reaching.unit_source(point, unit)))
    }

    pub fn is_read_at(&self, read: Site) -> bool {
        let function = self.reaching.function;
        function.reg_at(read).physical().is_some_and(|other| self.is_in(function.point(read), other))
    }

    /// The successors of `block` that list what it leaves of the value as live-in.
    pub fn live_into(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let function = self.reaching.function;
        let needs =
            move |&next: &BlockId| function.live_ins(next).any(|(reg, _)| self.is_in(function.exit(block), reg));
        function.cfg.successors(block).iter().copied().filter(needs)
    }

    /// Follows the value into every block that it reaches.
    pub fn spread(mut self) -> Self {
        let function = self.reaching.function;
        let mut pending: Vec<_> = function.blocks().collect();
        while let Some(block) = pending.pop() {
            checkpoint();
            for unit in function.target().units(self.reg) {
                if self.sources.contains(&self.reaching.unit_source(function.exit(block), unit)) {
                    let entering = |next| Source::Earlier(function.entry(next), Location::Unit(unit), LaneMask::MAX);
                    let successors = function.cfg.successors(block).iter();
                    pending.extend(successors.filter(|&&next| self.sources.insert(entering(next))));
                }
            }
        }
        self
    }
}

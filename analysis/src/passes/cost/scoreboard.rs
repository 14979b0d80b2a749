//! What changed in each region between two versions of a function.
//!
//! This is the scoreboard of LLVM's SandboxIR regions. That one follows each edit; this one compares the two ends, so
//! an instruction that came and went leaves no trace. Within a region, instructions of one shape cancel wherever they
//! stand. They cost the same, so the cost added less the cost erased is the change in the region's total.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::matching::{self, Projection};
use super::pairing::Pairing;
use super::sheet::{Region, Sheet};
use super::tally::Tally;
use crate::cancel::checkpoint;
use crate::graph::CycleId;
use crate::ids::{BlockId, InstrId, id, ids};

/// Regions are those of our sheet, which is the text on the screen.
pub(crate) struct Comparison {
    pub(crate) ours: Arc<Sheet>,
    pub(crate) theirs: Arc<Sheet>,
    /// Theirs is what a pass makes of ours, so a change runs from ours to theirs.
    pub(crate) looks_ahead: bool,
    blocks: Pairing<BlockId>,
    loops: Pairing<CycleId>,
    /// Their side of each of our marked regions.
    marked: Vec<(Vec<InstrId>, Tally)>,
}

/// A region's totals in the earlier and the later version.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Change {
    pub(crate) old: Tally,
    pub(crate) new: Tally,
    /// Both versions have the region.
    pub(crate) is_matched: bool,
}

/// Instructions of the earlier and of the later version that have no equal in the other.
pub(crate) struct Score {
    pub(crate) erased: Vec<InstrId>,
    pub(crate) added: Vec<InstrId>,
    pub(crate) before: Tally,
    pub(crate) after: Tally,
}

id! {
    /// A position among a region's members.
    Member
}

impl Comparison {
    pub(crate) fn new(ours: Arc<Sheet>, theirs: Arc<Sheet>, looks_ahead: bool) -> Self {
        let blocks = matching::blocks(&ours, &theirs);
        let loops = matching::loops(&ours, &theirs, &blocks);
        let marked = marked_counterparts(&ours, &theirs, &blocks);
        Self { ours, theirs, looks_ahead, blocks, loops, marked }
    }

    /// Puts something of ours and something of theirs in order of time.
    pub(crate) fn in_order<T>(&self, ours: T, theirs: T) -> (T, T) {
        if self.looks_ahead { (ours, theirs) } else { (theirs, ours) }
    }

    /// The region of their sheet that is our function, loop or block.
    pub(crate) fn counterpart(&self, region: Region) -> Option<Region> {
        match region {
            Region::Function => Some(region),
            Region::Marked(_) => None,
            Region::Loop(cycle) => self.loops.theirs[cycle].map(Region::Loop),
            Region::Block(block) => self.blocks.theirs[block].map(Region::Block),
        }
    }

    /// Their loops and blocks that we lack.
    pub(crate) fn unmatched(&self) -> impl Iterator<Item = Region> {
        self.theirs.regions().filter(|&region| match region {
            Region::Loop(cycle) => self.loops.ours[cycle].is_none(),
            Region::Block(block) => self.blocks.ours[block].is_none(),
            _ => false,
        })
    }

    /// In constant time.
    pub(crate) fn change(&self, region: Region) -> Change {
        let theirs = match region {
            Region::Marked(index) => Some(self.marked[index].1),
            _ => self.counterpart(region).map(|partner| self.theirs.tally(partner)),
        };
        let (old, new) = self.in_order(self.ours.tally(region), theirs.unwrap_or_default());
        Change { old, new, is_matched: theirs.is_some() }
    }

    /// Whether the region's instructions changed. A function also changes with how often they run; that would mark
    /// every block below an edited branch.
    pub(crate) fn has_changed(&self, region: Region) -> bool {
        let change = self.change(region);
        change.old.fingerprint != change.new.fingerprint
            || (region == Region::Function && change.weighted_delta() != 0.0)
    }

    /// Their instructions in our region.
    pub(crate) fn their_members(&self, region: Region) -> Vec<InstrId> {
        match region {
            Region::Marked(index) => self.marked[index].0.clone(),
            _ => self.counterpart(region).map_or_else(Vec::new, |partner| self.theirs.members(partner)),
        }
    }

    /// In time linear in the size of the region.
    pub(crate) fn score(&self, region: Region) -> Score {
        checkpoint();
        let (old_sheet, new_sheet) = self.in_order(&*self.ours, &*self.theirs);
        let (old, new) = self.in_order(self.ours.members(region), self.their_members(region));
        let mut pairs = Pairing::<Member>::new(old.len(), new.len());
        // Where only some of one shape went, the ones that are still spelt the same are taken to have stayed.
        pairs.pair_in_order(spellings(old_sheet, &old), spellings(new_sheet, &new));
        let shape = |(member, (shape, _))| (member, shape);
        pairs.pair_in_order(spellings(old_sheet, &old).map(shape), spellings(new_sheet, &new).map(shape));
        let single = |members: Vec<InstrId>, partners: &[Option<Member>]| -> Vec<_> {
            members
                .into_iter()
                .zip(partners)
                .filter_map(|(instr, partner)| partner.is_none().then_some(instr))
                .collect()
        };
        let (erased, added) = (single(old, &pairs.theirs), single(new, &pairs.ours));
        let (before, after) = (old_sheet.sum(erased.iter().copied()), new_sheet.sum(added.iter().copied()));
        Score { erased, added, before, after }
    }
}

fn spellings<'a>(
    sheet: &'a Sheet,
    members: &'a [InstrId],
) -> impl DoubleEndedIterator<Item = (Member, (u64, &'a str))> {
    ids(0..members.len()).zip(members.iter().map(|&instr| (sheet.shape(instr), sheet.instr_text(instr))))
}

/// Marking a region changes no cost, so one that they lack is compared with the code that stood in its place.
fn marked_counterparts(ours: &Sheet, theirs: &Sheet, blocks: &Pairing<BlockId>) -> Vec<(Vec<InstrId>, Tally)> {
    let by_name: FxHashMap<_, _> = theirs.marked.iter().map(|region| (&region.name, &region.members)).collect();
    let projection = LazyCell::new(|| Projection::new(ours, theirs, blocks));
    let counterparts = ours.marked.iter().map(|region| {
        let members = by_name.get(&region.name).map_or_else(|| projection.apply(&region.members), |all| all.to_vec());
        let tally = theirs.sum(members.iter().copied());
        (members, tally)
    });
    counterparts.collect()
}

impl Change {
    pub(crate) fn delta(&self) -> f64 {
        difference(self.old.cost, self.new.cost)
    }

    /// Each version is weighted by its own frequencies.
    pub(crate) fn weighted_delta(&self) -> f64 {
        difference(self.old.weighted, self.new.weighted)
    }

    pub(crate) fn size_delta(&self) -> i64 {
        i64::from(self.new.instructions) - i64::from(self.old.instructions)
    }

    /// Whether instructions of unknown cost came or went, so that the deltas tell only a part.
    pub(crate) fn is_partial(&self) -> bool {
        self.old.unknown_fingerprint != self.new.unknown_fingerprint
    }

    /// Whether the true delta is surely above `threshold`. An unknown cost that went could outweigh any rise.
    pub(crate) fn exceeds(&self, threshold: f64) -> bool {
        self.is_matched && self.delta() > threshold + 1e-6 && (self.old.unknown == 0 || !self.is_partial())
    }
}

/// Rounding must not show as a change: three thirds of a cycle are one, and probabilities have 31 bits.
fn difference(old: f64, new: f64) -> f64 {
    if (new - old).abs() <= 1e-7 * old.max(new) { 0.0 } else { new - old }
}

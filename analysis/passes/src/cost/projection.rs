//! Carries a set of instructions over to a version of the function that lacks the comments that mark it.

use itertools::Itertools;
use mir_model::ids::{Id, InstrId, Lists, ids};

use super::{FunctionCosts, Region};
use crate::diff::Pairing;

pub(super) struct Projection {
    /// For each new instruction, the old ones that it stands for, each with another new one that must be in the set.
    stands_for: Lists<InstrId, (InstrId, InstrId)>,
}

impl Projection {
    /// An old instruction goes with its partner, or else with the one in its place. If it was erased with nothing in
    /// its place, it belongs to a set that has both its neighbours.
    pub(super) fn new(new: &FunctionCosts, old: &FunctionCosts, pairs: &Pairing<InstrId>) -> Self {
        let members = new.members(Region::Function);
        let mut links: Vec<_> = members.iter().filter_map(|&it| Some((it, (pairs.to_old[it]?, it)))).collect();
        let kept = pairs.kept_in_order(members.into_iter()).into_iter().map(Some);
        for (above, below) in [None].into_iter().chain(kept).chain([None]).tuple_windows() {
            let (new_start, old_start) = above.map_or((0, 0), |(new, old)| (new.index(), old.index()));
            let (new_end, old_end) =
                below.map_or((pairs.to_old.len(), pairs.to_new.len()), |(new, old)| (new.index(), old.index()));
            let mut added = ids(new_start..new_end).filter(|&it| pairs.to_old[it].is_none() && new.is_counted(it));
            let mut owners = above.zip(below).map(|(above, below)| (above.0, below.0));
            for erased in ids(old_start..old_end).filter(|&it| pairs.to_new[it].is_none() && old.is_counted(it)) {
                owners = added.next().map(|instr| (instr, instr)).or(owners);
                links.extend(owners.map(|(first, second)| (first, (erased, second))));
            }
        }
        Self { stands_for: Lists::group(pairs.to_old.len(), &links) }
    }

    /// `members` and the result are in text order.
    pub(super) fn apply(&self, members: &[InstrId]) -> Vec<InstrId> {
        let links = members.iter().flat_map(|&member| &self.stands_for[member]);
        links.filter(|(_, also)| members.binary_search(also).is_ok()).map(|link| link.0).sorted().collect()
    }
}

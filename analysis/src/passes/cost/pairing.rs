//! A one-to-one match between the items of two versions, built up in rounds from strong evidence to weak.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp};

use crate::ids::{Id, IdVec};

/// Myers' algorithm is quadratic, so longer runs of changes are left to the later rounds.
const ALIGNED_ITEMS: usize = 4000;

pub(super) struct Pairing<I> {
    /// The old partner of each new item.
    pub(super) to_old: IdVec<I, Option<I>>,
    /// The new partner of each old item.
    pub(super) to_new: IdVec<I, Option<I>>,
}

impl<I: Id> Pairing<I> {
    pub(super) fn new(new_count: usize, old_count: usize) -> Self {
        Self { to_old: IdVec::filled(new_count, None), to_new: IdVec::filled(old_count, None) }
    }

    /// Pairs the two if both are still free, and says whether they were.
    pub(super) fn pair(&mut self, new: I, old: I) -> bool {
        let are_free = self.to_old[new].is_none() && self.to_new[old].is_none();
        if are_free {
            (self.to_old[new], self.to_new[old]) = (Some(old), Some(new));
        }
        are_free
    }

    /// Pairs the free items of equal keys, first with first. Returns the new items that it paired.
    pub(super) fn pair_in_order<K: Hash + Eq>(
        &mut self,
        new: impl Iterator<Item = (I, K)>,
        old: impl DoubleEndedIterator<Item = (I, K)>,
    ) -> Vec<I> {
        let mut waiting: FxHashMap<K, smallvec::SmallVec<[I; 4]>> = FxHashMap::default();
        for (item, key) in old.rev().filter(|&(item, _)| self.to_new[item].is_none()) {
            waiting.entry(key).or_default().push(item);
        }
        let mut paired = Vec::new();
        for (item, key) in new {
            if self.to_old[item].is_none()
                && let Some(partner) = waiting.get_mut(&key).and_then(|items| items.pop())
                && self.pair(item, partner)
            {
                paired.push(item);
            }
        }
        paired
    }

    /// Pairs the free items whose key occurs once on each side.
    pub(super) fn pair_unique<K: Hash + Eq>(&mut self, new: impl Fn(I) -> Option<K>, old: impl Fn(I) -> Option<K>) {
        let singles = |partners: &IdVec<I, Option<I>>, key: &dyn Fn(I) -> Option<K>| {
            let mut found = FxHashMap::default();
            for (item, key) in
                partners.ids().filter(|&item| partners[item].is_none()).filter_map(|i| Some((i, key(i)?)))
            {
                found.entry(key).and_modify(|single| *single = None).or_insert(Some(item));
            }
            found
        };
        let (new_singles, old_singles) = (singles(&self.to_old, &new), singles(&self.to_new, &old));
        for item in self.to_old.ids() {
            if let Some(key) = new(item)
                && let (Some(&Some(single)), Some(&Some(partner))) = (new_singles.get(&key), old_singles.get(&key))
            {
                self.pair(single, partner);
            }
        }
    }

    /// Pairs a longest common subsequence of the two lists of keys.
    pub(super) fn pair_aligned(&mut self, new: &[u64], old: &[u64]) {
        let start = new.iter().zip(old).take_while(|(a, b)| a == b).count();
        let end = new[start..].iter().rev().zip(old[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (new_end, old_end) = (new.len() - end, old.len() - end);
        let mut runs = vec![(0, 0, start), (new_end, old_end, end)];
        if new_end + old_end - 2 * start <= ALIGNED_ITEMS {
            let steps = similar::capture_diff_slices(Algorithm::Myers, &new[start..new_end], &old[start..old_end]);
            runs.extend(steps.into_iter().filter_map(|step| match step {
                DiffOp::Equal { old_index, new_index, len } => Some((start + old_index, start + new_index, len)),
                _ => None,
            }));
        }
        for (new_start, old_start, len) in runs {
            (0..len).for_each(|offset| _ = self.pair(I::new(new_start + offset), I::new(old_start + offset)));
        }
    }
}

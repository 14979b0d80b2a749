//! A one-to-one match between the items of two versions, built up in rounds from strong evidence to weak.

use std::hash::Hash;

use mir_model::ids::{Id, IdVec};
use mir_model::sequence::longest_increasing;
use rustc_hash::{FxBuildHasher, FxHashMap};
use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Myers' algorithm is quadratic, so longer runs of changes are left to the later rounds.
const ALIGNED_ITEMS: usize = 4000;

#[derive(Clone)]
pub struct Pairing<I> {
    /// The old partner of each new item.
    pub to_old: IdVec<I, Option<I>>,
    /// The new partner of each old item.
    pub to_new: IdVec<I, Option<I>>,
}

impl<I: Id> Pairing<I> {
    pub fn new(new_count: usize, old_count: usize) -> Self {
        Self { to_old: IdVec::filled(new_count, None), to_new: IdVec::filled(old_count, None) }
    }

    /// Pairs the two if both are still free, and says whether they were.
    pub fn pair(&mut self, new: I, old: I) -> bool {
        let are_free = self.to_old[new].is_none() && self.to_new[old].is_none();
        if are_free {
            (self.to_old[new], self.to_new[old]) = (Some(old), Some(new));
        }
        are_free
    }

    /// Pairs the free items of equal keys, first with first. Returns the new items that it paired.
    pub fn pair_in_order<K: Hash + Eq>(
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

    /// Pairs the free items whose key occurs once on each side, and counts them.
    pub(crate) fn pair_unique<K: Hash + Eq>(
        &mut self,
        new: impl Iterator<Item = (I, K)>,
        old: impl Iterator<Item = (I, K)>,
    ) -> usize {
        let mut positions = FxHashMap::with_capacity_and_hasher(new.size_hint().1.unwrap_or(0), FxBuildHasher);
        // For each key, its new and its old item, and how many items have it.
        let mut groups: Vec<(I, Option<I>, u32)> = Vec::new();
        for (item, key) in new.filter(|&(item, _)| self.to_old[item].is_none()) {
            let position = *positions.entry(key).or_insert_with(|| {
                groups.push((item, None, 0));
                groups.len() - 1
            });
            groups[position].2 += 1;
        }
        for (item, key) in old.filter(|&(item, _)| self.to_new[item].is_none()) {
            if let Some(&position) = positions.get(&key) {
                groups[position].1 = Some(item);
                groups[position].2 += 1;
            }
        }
        groups.into_iter().filter(|&(new, old, count)| count == 2 && old.is_some_and(|old| self.pair(new, old))).count()
    }

    /// Pairs the free items in a longest common subsequence of the two lists of keys.
    pub(crate) fn pair_aligned(&mut self, new: &[(I, u64)], old: &[(I, u64)]) {
        let is_equal = |(a, b): &(&(I, u64), &(I, u64))| a.1 == b.1;
        let start = new.iter().zip(old).take_while(is_equal).count();
        let end = new[start..].iter().rev().zip(old[start..].iter().rev()).take_while(is_equal).count();
        let (new_end, old_end) = (new.len() - end, old.len() - end);
        let mut runs = vec![(0, 0, start), (new_end, old_end, end)];
        if new_end + old_end - 2 * start <= ALIGNED_ITEMS {
            let keys = |items: &[(I, u64)]| items.iter().map(|item| item.1).collect::<Vec<_>>();
            let steps = capture_diff_slices(Algorithm::Myers, &keys(&new[start..new_end]), &keys(&old[start..old_end]));
            runs.extend(steps.into_iter().filter_map(|step| match step {
                DiffOp::Equal { old_index, new_index, len } => Some((start + old_index, start + new_index, len)),
                _ => None,
            }));
        }
        for (new_start, old_start, len) in runs {
            (0..len).for_each(|offset| _ = self.pair(new[new_start + offset].0, old[old_start + offset].0));
        }
    }

    /// The same pairs, with the two versions exchanged.
    pub fn reversed(self) -> Self {
        Self { to_old: self.to_new, to_new: self.to_old }
    }

    /// The most of `new` whose partners stand in the same order, each with its partner. The rest have moved.
    pub(crate) fn kept_in_order(&self, new: impl Iterator<Item = I>) -> Vec<(I, I)> {
        let pairs: Vec<_> = new.filter_map(|item| Some((item, self.to_old[item]?))).collect();
        longest_increasing(&pairs, |(_, old)| old.index())
    }
}

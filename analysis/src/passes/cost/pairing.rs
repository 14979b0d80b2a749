//! A one-to-one match between the items of two versions, built up in rounds from strong evidence to weak.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp};

use crate::ids::{Id, IdVec};

/// Myers' algorithm is quadratic, so longer changed stretches are left to the later rounds.
const ALIGNED_ITEMS: usize = 4000;

pub(super) struct Pairing<I> {
    /// For each of our items, theirs.
    pub(super) theirs: IdVec<I, Option<I>>,
    /// For each of their items, ours.
    pub(super) ours: IdVec<I, Option<I>>,
}

impl<I: Id> Pairing<I> {
    pub(super) fn new(our_count: usize, their_count: usize) -> Self {
        Self { theirs: IdVec::filled(our_count, None), ours: IdVec::filled(their_count, None) }
    }

    /// Pairs the two if both are still free, and says whether they were.
    pub(super) fn pair(&mut self, ours: I, theirs: I) -> bool {
        let are_free = self.theirs[ours].is_none() && self.ours[theirs].is_none();
        if are_free {
            (self.theirs[ours], self.ours[theirs]) = (Some(theirs), Some(ours));
        }
        are_free
    }

    /// Pairs the free items of equal keys, first with first. Returns our newly paired items.
    pub(super) fn pair_in_order<K: Hash + Eq>(
        &mut self,
        ours: impl Iterator<Item = (I, K)>,
        theirs: impl DoubleEndedIterator<Item = (I, K)>,
    ) -> Vec<I> {
        let mut waiting: FxHashMap<K, smallvec::SmallVec<[I; 4]>> = FxHashMap::default();
        for (item, key) in theirs.rev().filter(|&(item, _)| self.ours[item].is_none()) {
            waiting.entry(key).or_default().push(item);
        }
        let mut paired = Vec::new();
        for (item, key) in ours {
            if self.theirs[item].is_none()
                && let Some(partner) = waiting.get_mut(&key).and_then(|items| items.pop())
                && self.pair(item, partner)
            {
                paired.push(item);
            }
        }
        paired
    }

    /// Pairs the free items whose key occurs once on each side.
    pub(super) fn pair_unique<K: Hash + Eq>(&mut self, ours: impl Fn(I) -> Option<K>, theirs: impl Fn(I) -> Option<K>) {
        let singles = |partners: &IdVec<I, Option<I>>, key: &dyn Fn(I) -> Option<K>| {
            let mut found = FxHashMap::default();
            for (item, key) in
                partners.ids().filter(|&item| partners[item].is_none()).filter_map(|i| Some((i, key(i)?)))
            {
                found.entry(key).and_modify(|single| *single = None).or_insert(Some(item));
            }
            found
        };
        let (our_singles, their_singles) = (singles(&self.theirs, &ours), singles(&self.ours, &theirs));
        for item in self.theirs.ids() {
            if let Some(key) = ours(item)
                && let (Some(&Some(single)), Some(&Some(partner))) = (our_singles.get(&key), their_singles.get(&key))
            {
                self.pair(single, partner);
            }
        }
    }

    /// Pairs a longest common subsequence of the two lists of keys.
    pub(super) fn pair_aligned(&mut self, ours: &[u64], theirs: &[u64]) {
        let start = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let end = ours[start..].iter().rev().zip(theirs[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (our_end, their_end) = (ours.len() - end, theirs.len() - end);
        let mut runs = vec![(0, 0, start), (our_end, their_end, end)];
        if our_end + their_end - 2 * start <= ALIGNED_ITEMS {
            let steps =
                similar::capture_diff_slices(Algorithm::Myers, &ours[start..our_end], &theirs[start..their_end]);
            runs.extend(steps.into_iter().filter_map(|step| match step {
                DiffOp::Equal { old_index, new_index, len } => Some((start + old_index, start + new_index, len)),
                _ => None,
            }));
        }
        for (our_start, their_start, len) in runs {
            (0..len).for_each(|offset| _ = self.pair(I::new(our_start + offset), I::new(their_start + offset)));
        }
    }
}

//! A stable sort that is compiled once. The standard library's is compiled anew for each key and each type, which for
//! our many short lists took an eighth of the build.

use std::cmp::Ordering;

pub(crate) trait SortOn<T> {
    fn sort_on<K: Ord>(&mut self, key: impl FnMut(&T) -> K);
}

impl<T> SortOn<T> for [T] {
    fn sort_on<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let mut sources = order(keys.len(), &|a, b| keys[a].cmp(&keys[b]));
        // Each cycle of the permutation is followed once, and leaves its places pointing at themselves.
        for start in 0..sources.len() {
            let mut place = start;
            while sources[place] != start {
                let source = std::mem::replace(&mut sources[place], place);
                self.swap(place, source);
                place = source;
            }
            sources[place] = place;
        }
    }
}

pub(crate) trait SortedOn: Iterator + Sized {
    fn sorted_on<K: Ord>(self, key: impl FnMut(&Self::Item) -> K) -> std::vec::IntoIter<Self::Item> {
        let mut all = Vec::from_iter(self);
        all.sort_on(key);
        all.into_iter()
    }
}

impl<I: Iterator> SortedOn for I {}

/// For each place, the position of the item that belongs there.
#[inline(never)]
fn order(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut all = Vec::from_iter(0..len);
    all.sort_by(|&a, &b| compare(a, b));
    all
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn it_sorts_as_the_standard_library_does(mut pairs in prop::collection::vec((0..8u8, any::<u8>()), 0..40)) {
            let sorted: Vec<_> = pairs.iter().copied().sorted_on(|pair| pair.0).collect();
            pairs.sort_by_key(|pair| pair.0);
            prop_assert_eq!(sorted, pairs);
        }
    }
}

//! The longest increasing subsequence, which tells what kept its order between two versions from what moved.

/// The most of `items`, in their order, whose keys rise. It takes O(n log n).
pub fn longest_increasing<T: Copy>(items: &[T], key: impl Fn(T) -> usize) -> Vec<T> {
    // The item that ends the best run of each length, and the item before each item in its run.
    let mut ends: Vec<usize> = Vec::new();
    let mut before = Vec::with_capacity(items.len());
    for (position, &item) in items.iter().enumerate() {
        let length = ends.partition_point(|&end| key(items[end]) < key(item));
        before.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    let mut run: Vec<_> = std::iter::successors(ends.last().copied(), |&at| before[at]).map(|at| items[at]).collect();
    run.reverse();
    run
}

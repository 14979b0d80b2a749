//! The two shapes that a decoded section has: a list of names, or rows of 32-bit words.
//!
//! Reading past the end of either gives something empty, so a missing section needs no special case.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// Stands for "no id" in a word.
pub(super) const NONE: u32 = u32::MAX;

/// The position that `word` holds, unless it is [`NONE`].
pub(super) fn optional(word: u32) -> Option<usize> {
    (word != NONE).then_some(word as usize)
}

/// Joins the two halves of a 64-bit value.
pub(super) fn wide(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Names by position and positions by name. An empty name keeps its position and is never found.
#[derive(Default)]
pub(super) struct Names {
    /// Each name followed by a line feed.
    text: String,
    /// Where each name starts, and where the last one's line ends.
    starts: Vec<u32>,
    positions: HashTable<u32>,
}

impl Names {
    pub(super) fn decode(bytes: Vec<u8>) -> Result<Self, &'static str> {
        let text = String::from_utf8(bytes).map_err(|_| "it is not UTF-8")?;
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end as u32 + 1));
        let mut names = Self { text, starts, positions: HashTable::new() };
        let mut positions = HashTable::with_capacity(names.len());
        let name = |index: &u32| names.get(*index as usize);
        let hash = |index: &u32| FxBuildHasher.hash_one(name(index));
        for index in (0..names.len() as u32).filter(|index| !name(index).is_empty()) {
            positions.entry(hash(&index), |other| name(other) == name(&index), hash).or_insert(index);
        }
        names.positions = positions;
        Ok(names)
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &str {
        match self.starts.get(index..index + 2) {
            Some(&[start, end]) => &self.text[start as usize..end as usize - 1],
            _ => "",
        }
    }

    #[inline]
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let found = self.positions.find(FxBuildHasher.hash_one(name), |&index| {
            let index = index as usize;
            let own = &self.text.as_bytes()[self.starts[index] as usize..self.starts[index + 1] as usize - 1];
            is_same(own, name.as_bytes())
        });
        found.map(|&index| index as usize)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.text.split('\n').filter(|name| !name.is_empty())
    }

    /// The value of `key`, where each line is `key=value`.
    pub(super) fn value(&self, key: &str) -> Option<&str> {
        self.iter().find_map(|line| line.strip_prefix(key)?.strip_prefix('='))
    }
}

/// Most names are too short to repay a call of `memcmp`.
#[inline]
fn is_same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            2..4 => (a.first_chunk::<2>(), a.last_chunk::<2>()) == (b.first_chunk(), b.last_chunk()),
            4..8 => (a.first_chunk::<4>(), a.last_chunk::<4>()) == (b.first_chunk(), b.last_chunk()),
            8..=16 => (a.first_chunk::<8>(), a.last_chunk::<8>()) == (b.first_chunk(), b.last_chunk()),
            _ => a == b,
        }
}

/// Rows of any length: their count, the offset of each, then a pool in which equal rows are stored once, each after
/// its length.
#[derive(Default)]
pub(super) struct Rows {
    offsets: Vec<u32>,
    pool: Vec<u32>,
}

impl Rows {
    /// `words` are as they were in the file, little-endian.
    pub(super) fn decode(mut words: Vec<u32>) -> Result<Self, &'static str> {
        if cfg!(target_endian = "big") {
            words.iter_mut().for_each(|word| *word = word.swap_bytes());
        }
        match words.first() {
            Some(&count) if (count as usize) < words.len() => {
                let offsets = words.drain(..=count as usize).skip(1).collect();
                Ok(Self { offsets, pool: words })
            }
            _ => Err("it is shorter than its row count"),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.offsets.len()
    }

    /// `None` if there is no such row, or if it does not lie inside the section.
    #[inline]
    pub(super) fn try_row(&self, index: usize) -> Option<&[u32]> {
        let (&len, rest) = self.pool.get(*self.offsets.get(index)? as usize..)?.split_first()?;
        rest.get(..len as usize)
    }

    #[inline]
    pub(super) fn row(&self, index: usize) -> &[u32] {
        self.try_row(index).unwrap_or_default()
    }

    /// The first `N` words of a row.
    #[inline]
    pub(super) fn head<const N: usize>(&self, index: usize) -> Option<[u32; N]> {
        self.row(index).first_chunk().copied()
    }

    /// A row that is a list of items of `N` words.
    #[inline]
    pub(super) fn items<const N: usize>(&self, index: usize) -> &[[u32; N]] {
        self.row(index).as_chunks().0
    }

    /// One word of a row, read as an optional position.
    #[inline]
    pub(super) fn cell(&self, index: usize, column: usize) -> Option<usize> {
        optional(*self.row(index).get(column)?)
    }

    /// A row that is a set.
    #[inline]
    pub(super) fn set(&self, index: usize) -> Set<'_> {
        match self.row(index) {
            [skipped, words @ ..] => Set { skipped: *skipped as usize, words },
            [] => Set { skipped: 0, words: &[] },
        }
    }
}

/// A bit set without its leading zero words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Set<'a> {
    skipped: usize,
    words: &'a [u32],
}

impl Set<'_> {
    #[inline]
    pub(super) fn contains(self, member: usize) -> bool {
        self.words.get((member / 32).wrapping_sub(self.skipped)).is_some_and(|word| word >> (member % 32) & 1 == 1)
    }

    /// The members, in rising order.
    pub(super) fn iter(self) -> impl Iterator<Item = usize> + Clone {
        self.words.iter().enumerate().flat_map(move |(position, &word)| {
            let base = self.skipped.saturating_add(position).saturating_mul(32);
            let nonzero = |bits: u32| (bits != 0).then_some(bits);
            std::iter::successors(nonzero(word), move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| base | bits.trailing_zeros() as usize)
        })
    }
}

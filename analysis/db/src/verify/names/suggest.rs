//! Finds the names that a misspelt one may stand for.
//!
//! An edit changes a name's length by at most one, and adds and removes at most one letter. So a search reads only the
//! names of nearly the right length, and measures the distance only to those with nearly the right letters: a few dozen
//! of AMDGPU's 47,000 opcodes.

use std::sync::{Arc, Mutex, PoisonError};

use mir_model::cancel::checkpoint;
use mir_model::target::Target;

const MOST_SUGGESTIONS: usize = 3;
const MOST_TIES: usize = 6;

/// The distance takes quadratic time, and nobody types a longer name.
const LONGEST_NAME: usize = 128;

/// How many letters a suggestion may add to the end of a name, as `sub_32bit` does to `sub_32`.
const LONGEST_ENDING: usize = 4;

/// Names with their [`letters`], shortest first.
pub struct Dictionary<'a>(Vec<(u128, &'a str)>);

/// A target's long lists of names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Vocabulary {
    Opcodes,
    Registers,
    ClassesAndBanks,
    SubregIndexes,
    Masks,
    Intrinsics,
}

impl Vocabulary {
    /// It is built on first use and kept, as the target is.
    pub fn of(self, target: &'static Target) -> Arc<Dictionary<'static>> {
        static BUILT: Mutex<Vec<(&Target, Vocabulary, Arc<Dictionary<'static>>)>> = Mutex::new(Vec::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((.., dictionary)) = built.iter().find(|kept| (kept.0, kept.1) == (target, self)) {
            return dictionary.clone();
        }
        let dictionary = Arc::new(match self {
            Self::Opcodes => Dictionary::new(target.opcode_names()),
            Self::Registers => Dictionary::new(target.register_names().chain(["noreg"])),
            Self::ClassesAndBanks => Dictionary::new(target.class_names().chain(target.bank_names())),
            Self::SubregIndexes => Dictionary::new(target.subreg_index_names()),
            Self::Masks => Dictionary::new(target.mask_names()),
            Self::Intrinsics => Dictionary::new(target.intrinsic_names()),
        });
        built.push((target, self, dictionary.clone()));
        dictionary
    }
}

impl<'a> Dictionary<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut entries: Vec<_> = names.into_iter().map(|name| (letters(name), name)).collect();
        entries.sort_by_key(|(_, name)| name.len());
        Self(entries)
    }

    /// The nearest names, ignoring case, best first; none if all are far.
    pub fn nearest(&self, name: &str) -> Vec<&'a str> {
        checkpoint();
        let most_edits = match name.len() {
            0 | LONGEST_NAME.. => return Vec::new(),
            1 => 0,
            2..=6 => 1,
            _ => 2,
        };
        let wanted = letters(name);
        let folded = name.to_ascii_lowercase();
        let within = |edits: usize| -> Vec<_> {
            let differs_little = |a: u128, b: u128| (a & !b).count_ones() as usize <= edits;
            (self.of_lengths(name.len() - edits, name.len() + edits).iter())
                .filter(|&&(letters, _)| differs_little(letters, wanted) && differs_little(wanted, letters))
                .filter(|(_, other)| strsim::osa_distance(&other.to_ascii_lowercase(), &folded) <= edits)
                .map(|&(_, other)| other)
                .collect()
        };
        let completions = || -> Vec<_> {
            let longer = self.of_lengths(name.len() + 1, name.len() + LONGEST_ENDING).iter();
            let longer = longer.filter(|&&(letters, other)| wanted & !letters == 0 && other.starts_with(name));
            longer.map(|&(_, other)| other).collect()
        };
        let mut found = (0..=most_edits).map(within).find(|found| !found.is_empty()).unwrap_or_else(completions);
        found.sort_by_cached_key(|other| {
            let shared_start = other.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
            (letters(other) != wanted, std::cmp::Reverse(shared_start), other.len().abs_diff(name.len()), *other)
        });
        found.dedup();
        // Among many that are as near, any would be a guess.
        found.truncate(if found.len() > MOST_TIES { 0 } else { MOST_SUGGESTIONS });
        found
    }

    fn of_lengths(&self, shortest: usize, longest: usize) -> &[(u128, &'a str)] {
        let end = |length| self.0.partition_point(|(_, name)| name.len() < length);
        &self.0[end(shortest)..end(longest + 1)]
    }
}

/// One bit for each of the first three occurrences of each letter, of each digit, and of any other character.
fn letters(name: &str) -> u128 {
    name.chars().fold(0, |set, c| {
        let field = 0b111 << (3 * c.to_digit(36).unwrap_or(36));
        let free = field & !set;
        set | (free & free.wrapping_neg())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_nearest_names_come_first() {
        let names = Dictionary::new(["ADD32rr", "ADD32ri", "AND32rr", "sub_32bit", "eax", "rax", "ax"]);
        assert_eq!(names.nearest("add32rr"), ["ADD32rr"]);
        assert_eq!(names.nearest("ADD23rr"), ["ADD32rr"]);
        assert_eq!(names.nearest("ADD32r"), ["ADD32ri", "ADD32rr"]);
        assert_eq!(names.nearest("xax"), ["eax", "rax", "ax"]);
        assert_eq!(names.nearest("sub_32"), ["sub_32bit"]);
        assert!(names.nearest("MUL64m").is_empty());
    }

    proptest! {
        #![proptest_config(mir_testing::seeded(256))]

        #[test]
        fn the_filters_lose_no_near_name(names in prop::collection::vec("[ab_1]{5,10}", 1..MOST_TIES), name in "[ab_1]{7,9}") {
            let distance = |other: &str| strsim::osa_distance(other, &name);
            let least = names.iter().map(|other| distance(other)).min().filter(|&least| least <= 2);
            let found = Dictionary::new(names.iter().map(String::as_str)).nearest(&name);
            prop_assert_eq!(found.first().map(|other| distance(other)).filter(|&edits| edits <= 2), least);
        }
    }
}

//! Names in order, so that those like a given one are found without reading the rest.

use std::cmp::Ordering;
use std::sync::OnceLock;

/// How many names on each side of a given one are its neighbours.
const REACH: usize = 24;

#[derive(Debug)]
pub struct SortedNames {
    names: Vec<Box<str>>,
    /// Positions in `names`, sorted from the names' ends.
    by_ending: OnceLock<Vec<usize>>,
}

impl SortedNames {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<Box<str>> = names.into_iter().map(Box::from).collect();
        names.sort_unstable();
        Self { names, by_ending: OnceLock::new() }
    }

    pub fn has_prefix(&self, prefix: &str) -> bool {
        self.names.get(self.names.partition_point(|it| **it < *prefix)).is_some_and(|it| it.starts_with(prefix))
    }

    /// The names that start or end most like `name`, each once; in a short list, all. A slip leaves one half of a name
    /// as it is, so what was meant is among them unless very many names share that half.
    pub fn neighbours(&self, name: &str) -> impl Iterator<Item = &str> {
        let by_ending = self.by_ending.get_or_init(|| {
            let mut all = Vec::from_iter(0..self.names.len());
            all.sort_unstable_by(|&a, &b| compare_endings(&self.names[a], &self.names[b]));
            all
        });
        let around = |at: usize| {
            let end = (at.max(REACH) + REACH).min(self.names.len());
            end.saturating_sub(2 * REACH)..end
        };
        let starting = around(self.names.partition_point(|it| **it < *name));
        let ending =
            &by_ending[around(by_ending.partition_point(|&it| compare_endings(&self.names[it], name).is_lt()))];
        let others = ending.iter().copied().filter({
            let starting = starting.clone();
            move |position| !starting.contains(position)
        });
        starting.chain(others).map(|position| &*self.names[position])
    }
}

fn compare_endings(a: &str, b: &str) -> Ordering {
    a.bytes().rev().cmp(b.bytes().rev())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_a_slip_at_either_end_has_the_meant_one_for_a_neighbour() {
        let all: Vec<_> = (0..5000).map(|n| format!("{n}_table_{n}")).collect();
        let names = SortedNames::new(all.iter().map(String::as_str));
        for slip in ["x234_table_1234", "1234_tabel_1234", "1234_table_123x"] {
            assert!(names.neighbours(slip).any(|name| name == "1234_table_1234"), "{slip}");
            assert!(names.neighbours(slip).count() <= 4 * REACH);
        }
    }
}

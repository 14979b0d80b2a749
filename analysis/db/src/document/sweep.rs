//! Goes through many functions on several threads, so that each is parsed once and few are in memory.

use std::cmp::Reverse;
use std::sync::Arc;

use itertools::Itertools;

use super::Document;
use super::chunk::{Analysis, KEPT_FUNCTIONS, Recent};

/// A printing is parsed with the help of one that is at most this many away.
const SEARCHED_PRINTINGS: usize = 32;

/// One thread's part in a sweep. It keeps the facts of its last function, which the next printing needs.
pub struct Sweep {
    document: Document,
    held: Vec<Arc<Analysis>>,
}

impl Sweep {
    pub fn new(document: &Document) -> Self {
        let mut document = document.clone();
        // The same memory is then used again and again, and the functions on the screen stay.
        if document.function_count() > KEPT_FUNCTIONS {
            document.recent = Arc::new(Recent::with_room(0));
        }
        Self { document, held: Vec::new() }
    }

    /// The document to ask about `function`.
    pub fn turn_to(&mut self, function: usize) -> &Document {
        let document = &self.document;
        let input = document.step_input(function).map(|it| [it.function, document.first_of_repeats(it.function)]);
        self.held =
            input.into_iter().flatten().chain([function]).map(|it| document.passing_view(it).analysis).collect();
        document
    }
}

impl Document {
    /// `functions` in the best order for a sweep: the largest first, so that no core is left waiting for one at the end,
    /// the printings of each in a row, and without those that only repeat another. They are given in order.
    pub fn work_order(&self, functions: &[usize]) -> Vec<usize> {
        let key = |&function: &usize| {
            let first = self.printings(function).next().unwrap_or(function);
            (Reverse(self.function_chunk(first).1.text.len()), first)
        };
        functions
            .iter()
            .copied()
            .filter(|&it| !self.adds_no_diagnostics(it, functions))
            .sorted_by_cached_key(key)
            .collect()
    }

    /// The nearest printing before `function` that is parsed at the moment, or else the nearest after it.
    pub(super) fn parsed_neighbour(&self, function: usize) -> Option<Arc<Analysis>> {
        let earlier = self.printings_before(function).rev().take(SEARCHED_PRINTINGS);
        let later = self.printings_after(function).take(SEARCHED_PRINTINGS);
        earlier.chain(later).find_map(|printing| self.function_chunk(printing).1.parsed())
    }
}

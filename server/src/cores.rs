//! Spreads the work on a document's functions over the cores.

use std::sync::{Mutex, PoisonError};

use mir_db::{Document, Sweep};
use rayon::prelude::*;

/// The results are in order. A core goes through neighbours one after another, since a printing builds on the one
/// before, and one that runs out takes half of what another has left.
pub(crate) fn sweep<T: Send>(
    document: &Document,
    functions: &[usize],
    work: impl Fn(&Document, usize) -> T + Sync,
) -> Vec<T> {
    let sweeps: Vec<_> = (0..rayon::current_num_threads()).map(|_| Mutex::new(Sweep::new(document))).collect();
    let one = |&function: &usize| {
        let own = &sweeps[rayon::current_thread_index().unwrap_or(0)];
        work(own.lock().unwrap_or_else(PoisonError::into_inner).turn_to(function), function)
    };
    functions.par_iter().with_max_len(1).map(one).collect()
}

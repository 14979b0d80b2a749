//! The difference between two versions of a file, line by line.
//!
//! Myers's algorithm takes the length times the number of changes. So the lines that stand once in each version are
//! matched first, and it gets only the gaps between those.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use mir_model::sequence::longest_increasing;
use similar::DiffOp;
use similar::algorithms::{Capture, DiffHook, NoFinishHook, Replace, myers};

/// After this long the diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(5);

pub fn diff(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let deadline = Some(Instant::now() + PATIENCE);
    let mut steps = NoFinishHook::new(Replace::new(Capture::new()));
    let mut done = (0, 0);
    for next in anchors(old, new).into_iter().chain([(old.len(), new.len())]) {
        let Ok(()) = myers::diff_deadline(&mut steps, old, done.0..next.0, new, done.1..next.1, deadline);
        done = next;
    }
    let mut steps = steps.into_inner();
    let Ok(()) = steps.finish();
    steps.into_inner().into_ops()
}

/// The positions of as many such lines as are in the same order in both.
fn anchors(old: &[&str], new: &[&str]) -> Vec<(usize, usize)> {
    // In each version, how often the line stands there, and where last.
    let mut seen = HashMap::<&str, [(usize, usize); 2]>::new();
    for (version, lines) in [old, new].into_iter().enumerate() {
        for (position, line) in lines.iter().enumerate() {
            let entry = &mut seen.entry(line).or_default()[version];
            *entry = (entry.0 + 1, position);
        }
    }
    let once =
        old.iter().filter_map(|line| if let [(1, old), (1, new)] = seen[line] { Some((old, new)) } else { None });
    longest_increasing(&once.collect::<Vec<_>>(), |(_, new)| new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_line_is_one_removal_and_one_addition() {
        let [old, new] = ["a b x c x d", "b x c x y d a"].map(|text| text.split(' ').collect::<Vec<_>>());
        let steps = diff(&old, &new);
        let changes = steps.iter().flat_map(|step| step.iter_changes(&old, &new));
        let written: String = changes.map(|change| format!("{}{}", change.tag(), change.value())).collect();
        assert_eq!(written, "-a b x c x+y d+a");
    }
}

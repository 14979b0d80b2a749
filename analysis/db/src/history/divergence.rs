//! Aligns the passes of two dumps of a function, and finds the first after which its code and its time differ.

use itertools::{EitherOrBoth, Itertools};
use mir_model::cancel::checkpoint;
use mir_passes::cost::{Change, Region};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::Document;

#[derive(Default)]
pub struct FirstDivergence {
    pub code: Option<DivergingPass>,
    pub time: Option<DivergingPass>,
}

pub struct DivergingPass {
    /// As [`Document::made_by`] takes it.
    pub pass: String,
    /// The dump that has the pass, 0 for the old, if the other lacks it.
    pub only_in: Option<usize>,
    /// It is the first pass that both print, so they may have diverged before.
    pub is_first: bool,
    pub follows_unprinted_passes: bool,
    /// The old and the new.
    pub printings: [usize; 2],
    pub change: Change,
}

/// `sides` are the old and the new dump, each with a printing of the function. Returns `None` unless they print some pass
/// in common.
pub fn first_divergence(sides: [(&Document, usize); 2]) -> Option<FirstDivergence> {
    let dumps = sides.map(|(dump, _)| dump);
    let printings = sides.map(|(dump, function)| dump.printings(function).collect_vec());
    let names = [0, 1].map(|side| printings[side].iter().map(|&it| dumps[side].pass_key(it)).collect_vec());
    // Of a pass that one dump lacks, that dump tells something only if it prints every pass that has an effect.
    let are_whole = sides.iter().all(|&(dump, function)| dump.prints_every_pass(dump.part_of(function)));
    let mut found = FirstDivergence::default();
    let mut last: Option<[usize; 2]> = None;
    for pass in align(&names) {
        checkpoint();
        let (now, only_in) = match (pass, last) {
            (EitherOrBoth::Both(old, new), _) => ([printings[0][old], printings[1][new]], None),
            (EitherOrBoth::Left(old), Some([_, new])) if are_whole => ([printings[0][old], new], Some(0)),
            (EitherOrBoth::Right(new), Some([old, _])) if are_whole => ([old, printings[1][new]], Some(1)),
            _ => continue,
        };
        let before = last.replace(now);
        let is_repeat = before.is_some_and(|before| (0..2).all(|side| dumps[side].are_same(before[side], now[side])));
        if is_repeat || dumps[0].has_same_text(now[0], dumps[1], now[1]) {
            continue;
        }
        let comparison = dumps[1].compare(now[1], dumps[0], now[0]);
        let change = comparison.change(Region::Function);
        let owner = only_in.unwrap_or(1);
        let hides_passes = |side: usize| {
            dumps[side].step(now[side]).is_some_and(|step| dumps[side].has_unprinted_passes(now[side], &step))
        };
        let here = || DivergingPass {
            pass: dumps[owner].pass_argument(now[owner]),
            only_in,
            is_first: before.is_none(),
            follows_unprinted_passes: before.is_some()
                && only_in.map_or_else(|| (0..2).any(hides_passes), hides_passes),
            printings: now,
            change,
        };
        if found.code.is_none() && (change.may_differ_in_time() || !comparison.instrs().counts.is_idle()) {
            found.code = Some(here());
        }
        if change.may_differ_in_time() {
            found.time = Some(here());
            break;
        }
    }
    last.map(|_| found)
}

/// Positions in the old and the new list. Passes that stand in each other's place are taken for one with another name.
fn align([old, new]: &[Vec<String>; 2]) -> Vec<EitherOrBoth<usize>> {
    let steps = capture_diff_slices(Algorithm::Myers, old, new).into_iter().map(|step| step.as_tag_tuple());
    let positions = steps.flat_map(|(tag, old, new)| match tag {
        DiffTag::Equal | DiffTag::Replace if old.len() == new.len() => old.zip_longest(new).collect_vec(),
        _ => old.map(EitherOrBoth::Left).chain(new.map(EitherOrBoth::Right)).collect(),
    });
    positions.collect()
}

//! Aligns the passes of two dumps of a function, and finds those at which its code and its cost part.

use itertools::{EitherOrBoth, Itertools};
use similar::{Algorithm, ChangeTag, capture_diff_slices};

use super::Side;
use crate::cancel::checkpoint;
use crate::ide::cost::time_delta;
use crate::json::{Parting, PartingPass};
use crate::passes::cost::Region;

impl Side<'_> {
    /// `None` unless the two dumps print some pass in common.
    pub fn parting(self, old: Self) -> Option<Parting> {
        let sides = [old, self];
        let printings = sides.map(|side| side.document.printings(side.function).collect_vec());
        let names = [0, 1].map(|it| printings[it].iter().map(|&at| sides[it].document.pass(at).name).collect_vec());
        // Of a pass that one dump lacks, that dump tells something only if it prints every pass that has an effect.
        let are_whole = sides.iter().all(|side| side.document.prints_every_pass(side.document.part_of(side.function)));
        let mut parting = Parting::default();
        let mut last: Option<[usize; 2]> = None;
        for pass in align(&names) {
            checkpoint();
            let (now, only) = match (pass, last) {
                (EitherOrBoth::Both(old, new), _) => ([printings[0][old], printings[1][new]], None),
                (EitherOrBoth::Left(old), Some([_, new])) if are_whole => ([printings[0][old], new], Some(0)),
                (EitherOrBoth::Right(new), Some([old, _])) if are_whole => ([old, printings[1][new]], Some(1)),
                _ => continue,
            };
            let before = last.replace(now);
            let [old, new] = [0, 1].map(|it| Side { function: now[it], ..sides[it] });
            let chunk = old.document.function_chunk(old.function).1;
            let is_repeat =
                before.is_some_and(|before| (0..2).all(|it| sides[it].document.are_same(before[it], now[it])));
            if is_repeat || chunk.has_same_text(new.document.function_chunk(new.function).1) {
                continue;
            }
            let comparison = new.document.compare(new.function, chunk);
            let delta = time_delta(&comparison.change(Region::Function));
            let owner = [old, new][only.unwrap_or(1)];
            let is_shared = |side: &Side<'_>| {
                side.document.step(side.function).is_some_and(|step| side.document.is_shared(side.function, &step))
            };
            let here = || PartingPass {
                pass: owner.document.pass_argument(owner.function),
                only: only.map(|side| ["old", "new"][side]),
                first: before.is_none(),
                shared: before.is_some() && only.map_or([old, new].iter().any(is_shared), |_| is_shared(&owner)),
                old_line: old.first_line(),
                new_line: new.first_line(),
                time_delta: delta,
            };
            let costs_differ = delta.is_some_and(|delta| !delta.is_zero());
            if parting.code.is_none() && (costs_differ || !comparison.instrs().counts.is_idle()) {
                parting.code = Some(here());
            }
            if costs_differ {
                parting.cost = Some(here());
                break;
            }
        }
        last.map(|_| parting)
    }
}

/// Positions in the old and the new list.
fn align([old, new]: &[Vec<String>; 2]) -> Vec<EitherOrBoth<usize>> {
    let steps = capture_diff_slices(Algorithm::Myers, old, new);
    let changes = steps.iter().flat_map(|step| step.iter_changes(old, new));
    let positions = changes.filter_map(|change| {
        Some(match change.tag() {
            ChangeTag::Equal => EitherOrBoth::Both(change.old_index()?, change.new_index()?),
            ChangeTag::Delete => EitherOrBoth::Left(change.old_index()?),
            ChangeTag::Insert => EitherOrBoth::Right(change.new_index()?),
        })
    });
    positions.collect()
}

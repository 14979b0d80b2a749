//! Leaves each finding of a dump at the printing where it first appears, and tells how long it lasts.

use itertools::Itertools;
use mir_model::ids::{Id, id, ids};
use mir_model::ir::Function;
use mir_passes::diff::{Pairing, mix};
use mir_syntax::{TextRange, line_at};

use crate::{Document, Found, Severity};

/// An analysis may lose sight of a finding for a while, as during register allocation. One that is back within this many
/// changed printings is the same.
const LONGEST_GAP: usize = 32;

id! { Position }

/// What tells a finding again in a later printing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor {
    /// Hashes, from the strongest evidence to the weakest.
    keys: [u64; 3],
    /// LLVM has reported this very printing, so it is shown in any case.
    pub(crate) is_reported: bool,
}

/// One finding on its way through the printings.
struct Track {
    /// The position of the one that is shown.
    first: usize,
    latest: usize,
    /// Where it was last seen, among the function's printings that were checked.
    seen_at: usize,
}

impl Anchor {
    /// A finding goes with its instruction, or else with its opcode in the same block of the IR, or in any.
    pub(crate) fn at(function: &Function, range: TextRange) -> Self {
        let line = line_at(&function.text, range.start());
        let instr = function.instrs_in(line.range()).next();
        let block = instr.map(|it| function.parent(it)).or_else(|| function.headers_in(line.range()).next());
        let opcode = instr.map(|it| function.opcode_name(it));
        let origin = block.and_then(|it| function.ir_block_name(it));
        let text = mir_syntax::without_index(line).content();
        Self { keys: [mix(text), mix((opcode, origin)), mix(opcode)], is_reported: false }
    }

    pub(crate) fn about(subject: &str) -> Self {
        Self { keys: [mix(subject); 3], is_reported: false }
    }
}

impl Document {
    /// Whether `function` could only repeat the diagnostics of another of `selected`, which are in order.
    pub fn adds_no_diagnostics(&self, function: usize, selected: &[usize]) -> bool {
        self.previous(function).is_some_and(|it| selected.binary_search(&it).is_ok() && self.are_same(it, function))
            && !self.has_verifier_reports(function)
    }

    /// `all` has the diagnostics of `checked`, which are those of `selected` that add any.
    pub fn drop_repeats(&self, all: &mut Vec<Found<'_>>, selected: &[usize], checked: &[usize]) {
        if !self.is_dump() {
            return;
        }
        let anchored =
            all.iter().enumerate().filter(|(_, (_, found))| found.anchor.is_some() && found.mismatch.is_none());
        let printing = |(start, found): &Found<'_>| self.function_at(found.range.start() + start);
        let by_printing = anchored.filter_map(|(position, it)| Some((printing(it)?, position))).into_group_map();
        let whole = checked.iter().copied().filter(|&it| self.is_printing(it));
        let by_function =
            whole.sorted_by_cached_key(|&it| self.printings(it).next()).chunk_by(|&it| self.printings(it).next());
        let mut is_repeat = vec![false; all.len()];
        for (_, printings) in &by_function {
            let printings = printings.collect_vec();
            let findings = printings.iter().map(|printing| by_printing.get(printing).map_or(&[][..], Vec::as_slice));
            for track in follow(all, findings, &mut is_repeat) {
                let words = self.duration(&printings, track.seen_at, printing(&all[track.first]), selected);
                all[track.first].1.to_mut().message.extend(words);
            }
        }
        let mut is_repeat = is_repeat.into_iter();
        all.retain(|_| is_repeat.next() == Some(false));
    }

    /// For a finding that is shown in the printing `first`, and was last seen in `printings[seen_at]`.
    fn duration(
        &self,
        printings: &[usize],
        seen_at: usize,
        first: Option<usize>,
        selected: &[usize],
    ) -> Option<String> {
        let is_selected = |printing: &usize| selected.binary_search(printing).is_ok();
        if let Some(&gone) = printings.get(seen_at + 1) {
            return self.previous(gone).filter(is_selected).map(|_| format!(" (until {})", self.pass_argument(gone)));
        }
        let last = self.printings(printings[seen_at]).next_back().filter(|&last| Some(last) != first);
        last.filter(is_selected).map(|_| " (to the last printing)".to_owned())
    }
}

/// `printings` has the positions in `all` of each printing's findings.
fn follow<'a>(all: &[Found<'_>], printings: impl Iterator<Item = &'a [usize]>, is_repeat: &mut [bool]) -> Vec<Track> {
    let (mut tracks, mut ended) = (Vec::<Track>::new(), Vec::new());
    let is_fault = |position: usize| all[position].1.severity <= Severity::Warning;
    for (now, findings) in printings.enumerate() {
        ended.extend(tracks.extract_if(.., |it| now - it.seen_at > if is_fault(it.latest) { 1 } else { LONGEST_GAP }));
        tracks.sort_by_key(|track| std::cmp::Reverse(track.seen_at));
        let mut pairs = Pairing::<Position>::new(findings.len(), tracks.len());
        for round in 0..3 {
            // A fault must not hide behind another that only has its opcode.
            let key = |position: usize| {
                let found = &all[position].1;
                let message = is_fault(position).then_some(&found.message);
                (found.code, message, found.anchor.map(|it| it.keys[round]))
            };
            let old = ids(0..tracks.len()).zip(tracks.iter().map(|track| key(track.latest)));
            pairs.pair_in_order(ids(0..findings.len()).zip(findings.iter().map(|&it| key(it))), old);
        }
        for (&position, partner) in findings.iter().zip(pairs.to_old.iter()) {
            let Some(partner) = partner else {
                tracks.push(Track { first: position, latest: position, seen_at: now });
                continue;
            };
            let track = &mut tracks[partner.index()];
            (track.latest, track.seen_at) = (position, now);
            is_repeat[position] = all[position].1.anchor.is_some_and(|it| !it.is_reported);
        }
    }
    ended.append(&mut tracks);
    ended
}

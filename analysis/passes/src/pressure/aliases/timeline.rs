//! When one lane of a tuple is live, and what it then holds.

use std::ops::Range;

use mir_model::dataflow::SlotIndex;
use mir_model::ir::VReg;
use smallvec::SmallVec;

/// Moving this many segments aside takes as long as one step of the coalescer.
const MOVES_PER_STEP: usize = 128;

/// A lane of the value that first computed it.
pub(super) type Content = (VReg, u32);

/// Segments that do not overlap, in order.
#[derive(Clone, Default)]
pub(super) struct Timeline(SmallVec<[Segment; 2]>);

#[derive(Clone, Copy)]
pub(super) struct Segment {
    start: u32,
    end: u32,
    content: Content,
    /// A value that has that content.
    value: VReg,
}

impl Segment {
    pub(super) fn new(points: Range<SlotIndex>, content: Content, value: VReg) -> Self {
        Self { start: points.start as u32, end: points.end as u32, content, value }
    }
}

impl Timeline {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// A value of each that would be live at once with different contents.
    pub(super) fn conflict_with(&self, other: &Self) -> Option<(VReg, VReg)> {
        self.0.iter().find_map(|own| {
            let held = other.0[other.overlapping(own)].iter().rfind(|held| held.content != own.content)?;
            Some((own.value, held.value))
        })
    }

    /// Adds the segments of `other`, which has no conflict with this. Returns the steps that making room took.
    pub(super) fn absorb(&mut self, other: &Self) -> usize {
        let Some(first) = other.0.first() else { return 0 };
        // The later segments move once, and not once for each new one.
        let later: SmallVec<[Segment; 8]> = self.0.drain(self.overlapping(first).end..).collect();
        let mut rest = &later[..];
        for &new in &other.0 {
            let before;
            (before, rest) = rest.split_at(rest.partition_point(|own| own.start < new.end));
            self.0.extend_from_slice(before);
            self.add(new);
        }
        self.0.extend_from_slice(rest);
        later.len() / MOVES_PER_STEP
    }

    /// The segments that `new` overlaps have its content, and join it.
    pub(super) fn add(&mut self, new: Segment) {
        if self.0.last().is_none_or(|last| last.end <= new.start) {
            return self.0.push(new);
        }
        let joined = self.overlapping(&new);
        if let Some(last) = joined.clone().next_back() {
            let start = new.start.min(self.0[joined.start].start);
            self.0[last] = Segment { start, end: new.end.max(self.0[last].end), ..new };
            self.0.drain(joined.start..last);
        } else {
            self.0.insert(joined.start, new);
        }
    }

    fn overlapping(&self, segment: &Segment) -> Range<usize> {
        let end = self.0.partition_point(|own| own.start < segment.end);
        end - self.0[..end].iter().rev().take_while(|own| own.end > segment.start).count()..end
    }
}

//! The rules of the opcodes that build values from parts, take them apart, or reduce them.

use mir_model::ir::Operand;
use mir_model::target::Generic;

use super::{Outcome, Rules, Stop, element, is_vector};

impl Rules<'_> {
    pub(super) fn vectors(&self) -> Outcome {
        let last = self.instr.explicit.saturating_sub(1);
        let Some(opcode) = self.instr.generic else { return Ok(()) };
        match opcode {
            Generic::MergeValues => self.no_vector(0).and(self.no_vector(1)).and(self.parts(1, last, 0)),
            Generic::UnmergeValues => {
                let (part, whole) = (self.ty(0)?, self.ty(last)?);
                let keeps_elements = is_vector(whole) && (whole.is_pointer() || element(whole) == element(part));
                self.need(!is_vector(part) || keeps_elements, &[last, 0], "keeps the element type of vectors")?;
                self.parts(0, last, last)
            }
            Generic::BuildVector => {
                self.vector(0).and(self.no_vector(1)).and(self.same_elements(1, 0)).and(self.alike(1, last))?;
                let fits = usize::from(self.ty(0)?.lanes) == last;
                self.need(fits, &[0], &format!("has {last} operands, one for each lane"))
            }
            Generic::BuildVectorTrunc => {
                self.vector(0).and(self.no_vector(1)).and(self.alike(1, last))?;
                self.need(self.bits(1)? > self.ty(0)?.element.into(), &[1, 0], "narrows its operands")
            }
            Generic::ConcatVectors => {
                self.vector(0).and(self.vector(1)).and(self.alike(1, last))?;
                self.need(last >= 2, &[1], "joins at least two vectors")?;
                let lanes = usize::from(self.ty(1)?.lanes) * last;
                self.need(usize::from(self.ty(0)?.lanes) == lanes, &[0], &format!("yields {lanes} lanes here"))
            }
            Generic::ShuffleVector => self.vector(0).and(self.vector(1)).and(self.same_elements(1, 0)).and(self.mask()),
            Generic::InsertSubvector => self.subvector(2, 0, 3),
            Generic::ExtractSubvector => self.subvector(0, 1, 2),
            Generic::ExtractVectorElt => self.no_vector(0).and(self.vector(1)),
            Generic::InsertVectorElt => self.vector(0).and(self.no_vector(2)),
            Generic::SplatVector => {
                self.scalable(0).and(self.no_vector(1))?;
                let result = self.ty(0)?;
                let fits = result.is_pointer() || self.bits(1)? >= result.element.into();
                self.need(fits, &[1, 0], "needs an operand at least as wide as an element")
            }
            Generic::StepVector => {
                self.scalable(0).and(self.no_pointers(0))?;
                self.need(self.constant(1).is_none_or(|step| step > 0), &[1], "needs a positive step")?;
                let fits = self.constant_bits(1)? == self.ty(0)?.element.into();
                self.need(fits, &[1, 0], "needs a step as wide as an element")
            }
            Generic::Vscale => self.need(self.constant(1) != Some(0), &[1], "needs a factor other than zero"),
            Generic::VecReduceSeqFAdd | Generic::VecReduceSeqFMul => {
                self.scalar(0).and(self.scalar(1)).and(self.vector(2))
            }
            _ if opcode.is_vector_reduction() => self.scalar(0),
            _ => Ok(()),
        }
    }

    fn constant(&self, index: usize) -> Option<i64> {
        self.instr.operands.get(index)?.int()
    }

    fn scalable(&self, index: usize) -> Outcome {
        self.is(index, |ty| ty.is_scalable, "yields a scalable vector")
    }

    fn same_elements(&self, index: usize, other: usize) -> Outcome {
        self.need(element(self.ty(index)?) == element(self.ty(other)?), &[index, other], "keeps the element type")
    }

    /// The `count` operands from `first` on have one type.
    fn alike(&self, first: usize, count: usize) -> Outcome {
        (first + 1..first + count).try_for_each(|index| self.same(index, first))
    }

    /// The `count` operands from `first` on are the equal parts of `whole`.
    fn parts(&self, first: usize, count: usize, whole: usize) -> Outcome {
        self.alike(first, count)?;
        let sum = self.bits(first)?.saturating_mul(count as u64);
        self.need(sum == self.bits(whole)?, &[whole], &format!("has parts that add up to {sum} bits"))
    }

    fn mask(&self) -> Outcome {
        let Some(&Operand::ShuffleMask(mask)) = self.instr.operands.get(3) else { return Err(Stop::Unknown) };
        let lanes = &self.cx.function.literals.shuffles[mask];
        let fits = lanes.len() == self.ty(0)?.lanes.into();
        self.need(fits, &[3, 0], "needs a mask entry for each lane of its result")?;
        let limit = 2 * i64::from(self.ty(1)?.lanes);
        let in_range = lanes.iter().flatten().all(|&lane| lane < limit);
        self.need(in_range, &[3], &format!("has only {limit} lanes to choose from"))
    }

    fn subvector(&self, part: usize, whole: usize, index: usize) -> Outcome {
        self.vector(part).and(self.vector(whole)).and(self.same_elements(part, whole))?;
        let small = self.ty(part)?;
        let large = self.ty(whole)?;
        let first = self.imm(index)?;
        self.need(large.is_scalable || !small.is_scalable, &[part, whole], "has no scalable part of a fixed vector")?;
        let lanes = i128::from(small.lanes);
        self.need(first % lanes == 0, &[index, part], "needs an index that is a multiple of the part's lanes")?;
        let fits = small.is_scalable != large.is_scalable || (first >= 0 && first + lanes <= large.lanes.into());
        self.need(fits, &[index, part, whole], "needs an index that keeps the part inside the whole")
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::check_rules;

    #[test]
    fn each_rule_admits_one_form_and_refuses_its_neighbour() {
        check_rules(&[
            ("(s64) = G_MERGE_VALUES %w, %w", "(s64) = G_MERGE_VALUES %w, %w, %w"),
            ("(s32), %s:_(s32) = G_UNMERGE_VALUES %v2", "(s32), %s:_(s32) = G_UNMERGE_VALUES %v4"),
            ("(<2 x s32>) = G_BUILD_VECTOR %w, %w", "(<4 x s32>) = G_BUILD_VECTOR %w, %w"),
            ("(<2 x s16>) = G_BUILD_VECTOR_TRUNC %w, %w", "(<2 x s16>) = G_BUILD_VECTOR_TRUNC %h, %h"),
            ("(<4 x s32>) = G_CONCAT_VECTORS %v2, %v2", "(<6 x s32>) = G_CONCAT_VECTORS %v2, %v4"),
            (
                "(<2 x s32>) = G_SHUFFLE_VECTOR %v2, %v2, shufflemask(3, undef)",
                "(<2 x s32>) = G_SHUFFLE_VECTOR %v2, %v2, shufflemask(4, undef)",
            ),
            ("(<2 x s32>) = G_EXTRACT_SUBVECTOR %v4, 2", "(<2 x s32>) = G_EXTRACT_SUBVECTOR %v4, 1"),
            ("(<4 x s32>) = G_INSERT_SUBVECTOR %v4, %v2, 2", "(<4 x s32>) = G_INSERT_SUBVECTOR %v4, %v2, 4"),
            ("(s32) = G_EXTRACT_VECTOR_ELT %v2, %d", "(s32) = G_EXTRACT_VECTOR_ELT %d, %d"),
            ("(<vscale x 4 x s32>) = G_SPLAT_VECTOR %d", "(<vscale x 4 x s32>) = G_SPLAT_VECTOR %h"),
            ("(<vscale x 4 x s32>) = G_STEP_VECTOR i32 1", "(<vscale x 4 x s32>) = G_STEP_VECTOR i32 0"),
            ("(s32) = G_VECREDUCE_ADD %nx", "(<2 x s32>) = G_VECREDUCE_ADD %v4"),
        ]);
    }
}

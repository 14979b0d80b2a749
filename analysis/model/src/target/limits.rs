//! What each target's `verifyInstruction` and encoder refuse of one operand and which features an opcode needs, as the
//! extractor found by trying; and the other facts that only the verifier needs.

use std::ops::RangeInclusive;

use super::schema::{Table, Text};
use super::tables::{optional, wide};
use super::{BankId, Opcode, Subtarget, Target};
use crate::ids::Id;

pub struct Limit {
    /// `None` for the opcode itself.
    pub operand: Option<usize>,
    pub refusals: Refusals,
    /// A bit for each operand that must be 0 for `values` to hold.
    pub conditions: u32,
    pub values: Option<RefusedValues>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Refusals: u32 {
        const REGISTER = 1;
        const IMMEDIATE = 1 << 1;
        /// An AMDGPU immediate that is no inline constant.
        const LITERAL = 1 << 2;
        const BLOCK = 1 << 3;
        /// The verifier accepts the opcode, but the emitter has no encoding for it.
        const ENCODING = 1 << 4;
    }
}

/// Values that are surely refused. Others may be too.
#[derive(Clone, Copy)]
pub struct RefusedValues {
    /// The accepted values are multiples of this.
    pub step: i64,
    ranges: &'static [[u32; 4]],
}

impl RefusedValues {
    /// In rising order.
    pub fn ranges(self) -> impl Iterator<Item = RangeInclusive<i64>> + Clone {
        self.ranges.iter().map(|&[a, b, c, d]| wide(a, b).cast_signed()..=wide(c, d).cast_signed())
    }

    pub fn contains(self, value: i64) -> bool {
        value % self.step != 0 || self.ranges().any(|range| range.contains(&value))
    }
}

impl Subtarget {
    pub fn limits(&self, opcode: Opcode) -> impl Iterator<Item = Limit> {
        let column = self.target().table(Table::LimitColumn).cell(self.setup, 0);
        let set = column.and_then(|column| self.target().table(Table::Limits).cell(opcode.index(), column));
        set.into_iter().flat_map(|set| self.target().limit_set(set))
    }

    /// Features of which `opcode` needs one, and of which none is on.
    #[inline]
    pub fn missing_features(&self, opcode: Opcode) -> Option<impl Iterator<Item = &'static str>> {
        let target = self.target();
        let rows = target.table(Table::Requirements).row(opcode.index()).iter();
        let mut sets = rows.map(|&row| target.table(Table::RequiredFeatures).set(row as usize));
        let missing = sets.find(|set| !set.iter().any(|feature| self.features[feature]))?;
        (!self.has_feature("all")).then(|| missing.iter().map(|feature| target.text(Text::Features).get(feature)))
    }
}

impl Target {
    /// The limits of `opcode` on each kind of subtarget.
    pub(crate) fn all_limits(&'static self, opcode: Opcode) -> impl Iterator<Item = impl Iterator<Item = Limit>> {
        self.table(Table::Limits).row(opcode.index()).iter().map(|&set| self.limit_set(set as usize))
    }

    fn limit_set(&'static self, set: usize) -> impl Iterator<Item = Limit> {
        self.table(Table::LimitOperands).items(set).iter().map(|&[operand, refusals, conditions, values]| Limit {
            operand: optional(operand),
            refusals: Refusals::from_bits_truncate(refusals),
            conditions,
            values: self.refused_values(Table::LimitValues, values),
        })
    }

    /// The immediates of `opcode` that its encoding has no room for.
    pub(crate) fn encoding_limits(&'static self, opcode: Opcode) -> impl Iterator<Item = Limit> {
        self.table(Table::Encodable).items(opcode.index()).iter().map(|&[operand, conditions, values]| Limit {
            operand: optional(operand),
            refusals: Refusals::empty(),
            conditions,
            values: self.refused_values(Table::EncodableValues, values),
        })
    }

    fn refused_values(&'static self, table: Table, row: u32) -> Option<RefusedValues> {
        let (&step, ranges) = self.table(table).row(optional(row)?).split_first()?;
        Some(RefusedValues { step: step.max(1).into(), ranges: ranges.as_chunks().0 })
    }

    /// The most bits that a value in `bank` may have.
    pub fn bank_size(&self, bank: BankId) -> Option<usize> {
        self.table(Table::BankSize).cell(bank.index(), 0)
    }

    /// The opcodes that set up and destroy a call frame.
    pub fn call_frame_opcodes(&self) -> Option<[Opcode; 2]> {
        let cell = |column| self.table(Table::CallFrame).cell(0, column).map(Opcode::new);
        Some([cell(0)?, cell(1)?])
    }

    /// Whether `analyzeBranch` gives up on a block that ends in this branch.
    pub fn is_unanalyzed(&self, opcode: Opcode) -> bool {
        self.table(Table::Unanalyzed).set(0).contains(opcode.index())
    }
}

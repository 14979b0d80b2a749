//! What a scheduling model says of one instruction. LLVM's counterpart is `MCSchedClassDesc`.

use super::schema::Table;
use super::{Opcode, PhysReg, ResourceId, Subtarget, Target, Timing};
use crate::ids::Id;

#[derive(Clone, Copy)]
pub struct SchedClass {
    target: &'static Target,
    row: usize,
}

/// As much of an operand as a class can vary with.
#[derive(Clone, Copy, PartialEq)]
pub enum SchedOperand {
    Immediate(i64),
    NoRegister,
    Physical(PhysReg),
    Virtual(usize),
    Other,
}

bitflags::bitflags! {
    /// What an in-order core asks of an instruction.
    #[derive(Clone, Copy, Debug)]
    pub struct IssueRules: u32 {
        /// Nothing issues before it in its cycle.
        const BEGINS_GROUP = 1;
        /// Nothing issues after it in its cycle.
        const ENDS_GROUP = 1 << 1;
        /// It may finish before an earlier instruction, and a later one before it.
        const RETIRES_FREELY = 1 << 2;
    }
}

impl Subtarget {
    /// The class for distinct registers and immediates of 1. `None` where the model says nothing of `opcode`.
    pub fn sched_class(&self, opcode: Opcode) -> Option<SchedClass> {
        self.class_in(self.target().table(Table::TimingColumn).cell(opcode.index(), 0)?)
    }

    #[inline]
    pub(crate) fn resolve_class(&self, opcode: Opcode, operand: impl Fn(usize) -> SchedOperand) -> Option<SchedClass> {
        let table = |table| self.target().table(table);
        let passes = |&[index, kind, value]: &[u32; 3]| {
            let is_among = |number: u8| table(Table::VariantValues).set(value as usize).contains(number.into());
            match (kind, operand(index as usize)) {
                (0, SchedOperand::Immediate(number)) => is_among(number.try_into().unwrap_or(u8::MAX)),
                (0, SchedOperand::Other) => is_among(u8::MAX),
                (1, SchedOperand::NoRegister) => true,
                (2, SchedOperand::Physical(reg)) => reg.index() == value as usize,
                (3, own @ (SchedOperand::Physical(_) | SchedOperand::Virtual(_))) => own == operand(value as usize),
                _ => false,
            }
        };
        let mut variants = table(Table::Variants).items(opcode.index()).iter();
        match variants.find(|&&[tests, _]| table(Table::VariantTests).items(tests as usize).iter().all(passes)) {
            Some(&[_, column]) => self.class_in(column as usize),
            None => self.sched_class(opcode),
        }
    }

    #[inline]
    fn class_in(&self, column: usize) -> Option<SchedClass> {
        let target = self.target();
        let row = target.table(Table::ModelTimings).cell(self.model()?, column)?;
        (row < target.table(Table::Timing).len()).then_some(SchedClass { target, row })
    }
}

impl SchedClass {
    #[inline]
    pub(super) fn timing(self) -> Timing {
        Timing { latency: f32::from_bits(self.word(0)), rthroughput: f32::from_bits(self.word(1)) }
    }

    pub fn micro_ops(self) -> u32 {
        self.word(2)
    }

    pub fn issue_rules(self) -> IssueRules {
        IssueRules::from_bits_truncate(self.word(3))
    }

    /// The resources that it holds, each with its cycles. As in LLVM's tables, cycles on a resource are also counted on
    /// every group that contains it, so a resource's pressure is the plain sum over its units.
    pub fn resources(self) -> impl ExactSizeIterator<Item = (ResourceId, u32)> + Clone {
        self.items(Table::TimingResources)
            .iter()
            .map(|&[resource, cycles]| (ResourceId::new(resource as usize), cycles))
    }

    /// The latency of definition number `def`, counting explicit and then implicit register definitions.
    pub fn write_latency(self, def: usize) -> Option<u32> {
        self.items(Table::Writes).get(def).map(|&[latency, _]| latency)
    }

    /// The cycles to take off the latency of definition `def` of `writer` when use number `use_index` reads it.
    /// `llvm-mca` counts the operands after the definitions, registers or not; LLVM's scheduler counts the register
    /// uses.
    pub fn read_advance(self, use_index: usize, writer: Option<Self>, def: usize) -> i32 {
        let write_kind = writer.and_then(|it| it.items(Table::Writes).get(def)).map_or(0, |&[_, kind]| kind);
        self.items(Table::ReadAdvances)
            .iter()
            .find(|&&[index, kind, _]| index as usize == use_index && (kind == 0 || kind == write_kind))
            .map_or(0, |&[_, _, cycles]| cycles.cast_signed())
    }

    #[inline]
    fn word(self, index: usize) -> u32 {
        self.target.table(Table::Timing).row(self.row).get(index).copied().unwrap_or(0)
    }

    fn items<const N: usize>(self, table: Table) -> &'static [[u32; N]] {
        self.target.table(table).items(self.row)
    }
}

//! What an opcode costs on a CPU, from LLVM's `MCSchedModel`.
//!
//! A class that varies with the operands was resolved on an instruction with distinct registers, so idioms such as
//! `xor eax, eax` cost what the general form does.

use super::schema::{Table, Text};
use super::{Opcode, ResourceId, Subtarget, Target};
use crate::ids::Id;

/// The cost of one instruction, and how far to trust it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cost {
    /// From the named CPU's scheduling model, or zero for what emits no code.
    Known(Timing),
    /// From the fallback CPU's model or the table of estimates.
    Estimated(Timing),
    Unknown,
}

/// Times in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timing {
    pub(crate) latency: f32,
    /// Reciprocal throughput: the time between two independent instructions of this kind.
    pub(crate) rthroughput: f32,
}

bitflags::bitflags! {
    /// What an in-order core asks of an instruction.
    #[derive(Clone, Copy, Debug)]
    pub(crate) struct IssueRules: u32 {
        /// Nothing issues before it in its cycle.
        const BEGINS_GROUP = 1;
        /// Nothing issues after it in its cycle.
        const ENDS_GROUP = 1 << 1;
        /// It may finish before an earlier instruction, and a later one before it.
        const RETIRES_FREELY = 1 << 2;
    }
}

impl Cost {
    /// The figures, whether known or estimated.
    pub(crate) fn timing(self) -> Option<Timing> {
        match self {
            Self::Known(timing) | Self::Estimated(timing) => Some(timing),
            Self::Unknown => None,
        }
    }

    pub(crate) fn rthroughput(self) -> Option<f64> {
        self.timing().map(|timing| timing.rthroughput.into())
    }

    pub(crate) fn is_estimate(self) -> bool {
        matches!(self, Self::Estimated(_))
    }
}

/// The CPU whose model stands in, per architecture.
const FALLBACK_CPUS: [(&str, &str); 6] = [
    ("x86", "x86-64-v3"),
    ("aarch64", "neoverse-n1"),
    ("arm", "cortex-a57"),
    ("riscv", "sifive-u74"),
    ("amdgcn", "gfx900"),
    ("ppc", "pwr9"),
];

/// The scheduling model in use.
#[derive(Debug, PartialEq)]
pub(super) struct CostModel {
    /// A CPU and its row in the `model` sections.
    source: Option<(usize, usize)>,
    is_fallback: bool,
}

impl CostModel {
    /// `named` is the CPU that the user named and its model, if it has one.
    pub(super) fn choose(target: &Target, named: Option<(usize, usize)>) -> Self {
        let fallback = || {
            let (_, name) = FALLBACK_CPUS.iter().find(|(arch, _)| *arch == target.arch_name())?;
            let cpu = target.text(Text::Cpus).find(name)?;
            Some((cpu, target.table(Table::CpuModel).cell(cpu, 0)?))
        };
        Self { source: named.or_else(fallback), is_fallback: named.is_none() }
    }
}

impl Subtarget {
    /// The cost of `opcode`, in constant time.
    #[inline]
    pub(crate) fn cost(&self, opcode: Opcode) -> Cost {
        let Some([latency, rthroughput, _]) = self.timing_record(opcode) else {
            return self.target().estimate(opcode);
        };
        let timing = Timing { latency: f32::from_bits(latency), rthroughput: f32::from_bits(rthroughput) };
        if self.costs.is_fallback { Cost::Estimated(timing) } else { Cost::Known(timing) }
    }

    /// The CPU whose scheduling model gives the costs; `None` if they all come from the table of estimates.
    pub(crate) fn cost_cpu(&self) -> Option<&'static str> {
        self.costs.source.map(|(cpu, _)| self.target().text(Text::Cpus).get(cpu))
    }

    /// Whether no CPU with a scheduling model was named, so that every cost is an estimate.
    pub(crate) fn costs_are_fallback(&self) -> bool {
        self.costs.is_fallback
    }

    /// The micro-ops that can start in one cycle; at least 1.
    pub(crate) fn issue_width(&self) -> u32 {
        let width = self.costs.source.and_then(|(_, model)| self.target().table(Table::Model).head(model));
        width.map_or(1, |[width]| width.max(1))
    }

    /// Whether the core issues instructions in the order in which they stand.
    pub(crate) fn is_in_order(&self) -> bool {
        self.costs.source.is_some_and(|(_, model)| self.target().table(Table::Model).cell(model, 1) == Some(1))
    }

    /// An opcode of which the model says nothing holds nothing up.
    pub(crate) fn issue_rules(&self, opcode: Opcode) -> IssueRules {
        let record = self.timing_row(opcode).and_then(|row| self.target().table(Table::Timing).head(row));
        record.map_or(IssueRules::RETIRES_FREELY, |[_, _, _, bits]| IssueRules::from_bits_truncate(bits))
    }

    /// `None` where the model says nothing of `opcode`.
    pub(crate) fn micro_ops(&self, opcode: Opcode) -> Option<u32> {
        self.timing_record(opcode).map(|[_, _, micro_ops]| micro_ops)
    }

    /// The resources that `opcode` holds, each with its cycles. As in LLVM's tables, cycles on a resource are also
    /// counted on every group that contains it, so a resource's pressure is the plain sum over its units.
    pub(crate) fn resources(&self, opcode: Opcode) -> impl ExactSizeIterator<Item = (ResourceId, u32)> + Clone + use<> {
        let items = self.timing_items(Table::TimingResources, opcode);
        items.iter().map(|&[resource, cycles]| (ResourceId::new(resource as usize), cycles))
    }

    /// A name such as `SKLPort015`.
    pub(crate) fn resource_name(&self, resource: ResourceId) -> &'static str {
        self.target().text(Text::Resources).get(resource.index())
    }

    /// How many instructions can hold `resource` at once; at least 1.
    pub(crate) fn resource_units(&self, resource: ResourceId) -> u32 {
        self.target().table(Table::ResourceUnits).head(resource.index()).map_or(1, |[units]| units.max(1))
    }

    /// The resources that make up a group; none if `resource` is not a group.
    pub(crate) fn sub_units(&self, resource: ResourceId) -> impl ExactSizeIterator<Item = ResourceId> + Clone + use<> {
        let members = self.target().table(Table::ResourceMembers).row(resource.index());
        members.iter().map(|&member| ResourceId::new(member as usize))
    }

    /// The latency of definition number `def`, counting explicit and then implicit register definitions.
    pub(crate) fn write_latency(&self, opcode: Opcode, def: usize) -> Option<u32> {
        self.timing_items(Table::Writes, opcode).get(def).map(|&[latency, _]| latency)
    }

    /// The cycles to take off the latency of definition `def` of `writer` when use number `use_index` of `reader`
    /// reads it. `llvm-mca` counts the operands after the definitions, registers or not; LLVM's scheduler counts
    /// the register uses.
    pub(crate) fn read_advance(&self, reader: Opcode, use_index: usize, writer: Opcode, def: usize) -> i32 {
        let write_kind = self.timing_items(Table::Writes, writer).get(def).map_or(0, |&[_, kind]| kind);
        self.timing_items(Table::ReadAdvances, reader)
            .iter()
            .find(|&&[index, kind, _]| index as usize == use_index && (kind == 0 || kind == write_kind))
            .map_or(0, |&[_, _, cycles]| cycles.cast_signed())
    }

    #[inline]
    fn timing_row(&self, opcode: Opcode) -> Option<usize> {
        let (_, model) = self.costs.source?;
        let column = self.target().table(Table::TimingColumn).cell(opcode.index(), 0)?;
        self.target().table(Table::ModelTimings).cell(model, column)
    }

    #[inline]
    fn timing_record(&self, opcode: Opcode) -> Option<[u32; 3]> {
        self.target().table(Table::Timing).head(self.timing_row(opcode)?)
    }

    fn timing_items<const N: usize>(&self, table: Table, opcode: Opcode) -> &'static [[u32; N]] {
        self.timing_row(opcode).map_or(&[], |row| self.target().table(table).items(row))
    }
}

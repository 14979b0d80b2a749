//! What an instruction costs on a CPU, from LLVM's `MCSchedModel`.

use super::schema::{Table, Text};
use super::tables::optional;
use super::{Opcode, ResourceId, SchedClass, Subtarget, Target};
use crate::ids::Id;

/// The cost of one instruction, and how far to trust it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    /// From the named CPU's scheduling model, or zero for what emits no code.
    Known(Timing),
    /// From the fallback CPU's model or the table of estimates.
    Estimated(Timing),
    Unknown,
}

/// Times in cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Timing {
    pub latency: f32,
    /// Reciprocal throughput: the time between two independent instructions of this kind.
    pub rthroughput: f32,
}

impl Cost {
    /// The figures, whether known or estimated.
    pub fn timing(self) -> Option<Timing> {
        match self {
            Self::Known(timing) | Self::Estimated(timing) => Some(timing),
            Self::Unknown => None,
        }
    }

    pub fn rthroughput(self) -> Option<f64> {
        self.timing().map(|timing| timing.rthroughput.into())
    }

    pub fn is_estimate(self) -> bool {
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
    /// The cost of `opcode` with ordinary operands, in constant time.
    pub fn cost(&self, opcode: Opcode) -> Cost {
        self.cost_in(opcode, self.sched_class(opcode))
    }

    /// The cost of `opcode` with the operands that resolve to `class`.
    #[inline]
    pub fn cost_in(&self, opcode: Opcode, class: Option<SchedClass>) -> Cost {
        match class.map(SchedClass::timing) {
            None => self.target().estimate(opcode),
            Some(timing) if self.costs.is_fallback => Cost::Estimated(timing),
            Some(timing) => Cost::Known(timing),
        }
    }

    /// The CPU whose scheduling model gives the costs; `None` if they all come from the table of estimates.
    pub fn cost_cpu(&self) -> Option<&'static str> {
        self.costs.source.map(|(cpu, _)| self.target().text(Text::Cpus).get(cpu))
    }

    /// Whether no CPU with a scheduling model was named, so that every cost is an estimate.
    pub fn costs_are_fallback(&self) -> bool {
        self.costs.is_fallback
    }

    /// The micro-ops that can start in one cycle; at least 1.
    pub fn issue_width(&self) -> u32 {
        let width = self.model().and_then(|model| self.target().table(Table::Model).head(model));
        width.map_or(1, |[width]| width.max(1))
    }

    /// Whether the core issues instructions in the order in which they stand.
    pub fn is_in_order(&self) -> bool {
        self.model().is_some_and(|model| self.target().table(Table::Model).cell(model, 1) == Some(1))
    }

    /// A name such as `SKLPort015`.
    pub fn resource_name(&self, resource: ResourceId) -> &'static str {
        self.target().text(Text::Resources).get(resource.index())
    }

    /// How many instructions can hold `resource` at once; at least 1.
    pub fn resource_units(&self, resource: ResourceId) -> u32 {
        self.target().table(Table::ResourceUnits).head(resource.index()).map_or(1, |[units]| units.max(1))
    }

    /// The resources that make up a group; none if `resource` is not a group.
    pub fn sub_units(&self, resource: ResourceId) -> impl ExactSizeIterator<Item = ResourceId> + Clone + use<> {
        let members = self.target().table(Table::ResourceMembers).row(resource.index());
        members.iter().map(|&member| ResourceId::new(member as usize))
    }

    /// Whether `opcode` does not wait for its two sources if they are one register.
    pub(crate) fn is_idiom(&self, opcode: Opcode) -> bool {
        self.model().is_some_and(|model| self.target().table(Table::Idioms).set(model).contains(opcode.index()))
    }

    /// The mask of the operands whose register `opcode` waits for even if it does not need the value.
    pub fn false_dependences(&self, opcode: Opcode) -> u32 {
        let holds = |feature| self.has_feature(self.target().text(Text::Features).get(feature));
        let entries = self.target().table(Table::FalseDependences).items(opcode.index()).iter();
        entries.filter(|&&[feature, _]| optional(feature).is_none_or(holds)).fold(0, |all, [_, mask]| all | mask)
    }

    /// The row in the `model` sections.
    #[inline]
    pub(super) fn model(&self) -> Option<usize> {
        self.costs.source.map(|(_, model)| model)
    }
}

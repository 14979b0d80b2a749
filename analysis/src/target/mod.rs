//! What LLVM's tables say about each target: opcodes, registers, CPUs and scheduling models.
//!
//! [`Targets`] finds the [`Target`] for a triple, and the [`Subtarget`] for a CPU and features. The facts come from
//! the descriptions in `analysis/targets/`; `docs/targets.md` gives their format. Ids are LLVM's own numbers, and
//! mean something only together with the target that gave them.

mod assembly;
mod container;
mod cost;
mod description;
mod divergence;
mod domains;
mod estimates;
mod infer;
mod instr;
mod limits;
mod registers;
mod registry;
mod sched_class;
mod schema;
mod subtarget;
mod tables;
mod template;
#[cfg(test)]
mod tests;
mod triple;

pub(crate) use assembly::{Dialect, Lowering};
pub(crate) use container::DescriptionError;
pub(crate) use cost::{Cost, Timing};
pub(crate) use description::{Intrinsic, Target};
pub(crate) use divergence::Divergence;
pub(crate) use domains::{Domain, DomainSet, DomainTable};
pub(crate) use infer::Sample;
pub(crate) use instr::{InstrDesc, InstrFlags, OperandInfo, OperandType};
pub(crate) use limits::{Limit, Refusals, RefusedValues};
pub(crate) use registers::LaneMask;
pub(crate) use registry::Targets;
pub(crate) use sched_class::{IssueRules, SchedClass, SchedOperand};
pub(crate) use subtarget::Subtarget;
pub(crate) use template::{Argument, Assembly, Span, Template};
pub(crate) use triple::{implied_cpu, is_later_triple};

use crate::ids::id;

id! {
    /// A generic or target opcode.
    Opcode,
    /// A physical register. `$noreg` is not one.
    PhysReg,
    /// A smallest piece of a physical register. Two registers overlap when they share a unit.
    RegUnit,
    /// A register class.
    ClassId,
    /// A GlobalISel register bank.
    BankId,
    /// A sub-register index, such as `sub_32bit`.
    SubRegIdx,
    /// A named register mask, such as `csr_64`.
    MaskId,
    /// A set of register units that compete in allocation.
    PressureSet,
    /// A processor resource of a scheduling model: a port, a pipeline, or a group of them.
    ResourceId
}

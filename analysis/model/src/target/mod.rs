//! What LLVM's tables say about each target: opcodes, registers, CPUs and scheduling models.
//!
//! [`Targets`] finds the [`Target`] for a triple, and the [`Subtarget`] for a CPU and features. The facts come from
//! the descriptions in `analysis/model/targets/`; `docs/targets.md` gives their format. Ids are LLVM's own numbers, and
//! mean something only together with the target that gave them.

mod assembly;
mod cells;
mod container;
mod cost;
mod description;
mod divergence;
mod domains;
mod equivalents;
mod estimates;
mod independent;
mod infer;
mod instr;
mod legality;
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

pub use assembly::{Dialect, Lowering};
pub use cells::{BitRange, Field};
pub use container::DescriptionError;
pub use cost::{Cost, Timing};
pub use description::{Intrinsic, Target};
pub use divergence::Divergence;
pub use domains::{Domain, DomainSet, DomainTable};
pub use equivalents::{Fold, Form, MoveOperand};
pub use independent::{Generic, Standard};
pub use infer::Sample;
pub use instr::{InstrDesc, InstrFlags, OperandInfo, OperandType};
pub use legality::{Access, LegalityQuery, LegalizeRules, LegalizeStep};
pub use limits::{Limit, Refusals, RefusedValues};
pub use registers::LaneMask;
pub use registry::Targets;
pub use sched_class::{IssueRules, SchedClass, SchedOperand};
pub use subtarget::Subtarget;
pub use template::{Argument, Assembly, Span, Template};
pub use triple::{implied_cpu, is_later_triple};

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

//! Whether an instruction only computes, whether it may trap, and whether two may touch the same memory. Whatever
//! merges, moves or orders instructions asks here.

use mir_syntax::ast::MiFlags;

use super::{Function, MemOperand, Operand, Reg, Role};
use crate::ids::InstrId;
use crate::target::{Generic, InstrFlags, Intrinsic, Standard};

/// RISC-V builds an address in two steps, and a copy may follow.
const CONSTANT_STEPS: usize = 3;

/// Why an instruction is no plain function of its operands, from the least grave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impurity {
    /// It loads memory that is `invariant`, but not `dereferenceable`.
    UnsafeLoad,
    MutableLoad,
    FpException,
    /// A volatile or atomic load.
    OrderedLoad,
    SideEffects,
    /// An unknown opcode, register or intrinsic, or a broken line.
    Unknown,
}

impl Function {
    /// The gravest. Returns `None` for an instruction that only computes its results.
    pub fn impurity(&self, instr: InstrId) -> Option<Impurity> {
        use Standard::{ConvergenceAnchor, ConvergenceEntry, ConvergenceGlue, ConvergenceLoop, LoadStackGuard};
        let info = &self.instrs[instr];
        if info.is_opaque {
            return Some(Impurity::Unknown);
        }
        // A stack guard that is kept in a register may be spilled where an overflow reaches it. Convergence tokens are
        // tied to their position.
        let acts = info.flags.intersects(InstrFlags::SIDE_EFFECTS | InstrFlags::MAY_STORE | InstrFlags::NOT_DUPLICABLE)
            || matches!(
                info.standard,
                Some(LoadStackGuard | ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop | ConvergenceGlue)
            );
        if acts {
            return Some(Impurity::SideEffects);
        }
        let is_undescribed_load = info.flags.contains(InstrFlags::MAY_LOAD) && self.memory(instr).len() == 0;
        let of_memory = self.memory(instr).map(access_impurity).max().flatten();
        let of_operands = self.operands(instr).iter().map(operand_impurity).max().flatten();
        (of_memory.max(of_operands))
            .max(is_undescribed_load.then_some(Impurity::MutableLoad))
            .max(self.may_raise_fp_exception(instr).then_some(Impurity::FpException))
    }

    /// Whether an instruction without side effects may trap where the program would not have run it. Targets give their
    /// trapping divisions side effects.
    pub fn may_trap(&self, instr: InstrId) -> bool {
        use Generic::{SDiv, SDivfix, SDivfixsat, SDivrem, SRem, UDiv, UDivfix, UDivfixsat, UDivrem, URem};
        let info = &self.instrs[instr];
        // An address that is computed may be dereferenceable only behind the branches that lead to the load.
        let is_harmless_load = || {
            self.memory(instr).len() > 0
                && self.memory(instr).all(MemOperand::is_dereferenceable)
                && self.reads_only_constants(instr)
        };
        matches!(
            info.generic,
            Some(SDiv | UDiv | SRem | URem | SDivrem | UDivrem | SDivfix | UDivfix | SDivfixsat | UDivfixsat)
        ) || self.intrinsic(instr).is_some()
            || info.flags.contains(InstrFlags::MAY_LOAD) && !is_harmless_load()
    }

    /// Whether `instr` may change memory, or orders the accesses around it as if it did.
    pub fn may_write_memory(&self, instr: InstrId) -> bool {
        let info = &self.instrs[instr];
        info.is_opaque
            || info.flags.intersects(InstrFlags::MAY_STORE | InstrFlags::CALL | InstrFlags::SIDE_EFFECTS)
                && !info.flags.intersects(InstrFlags::TERMINATOR | InstrFlags::META)
            || self.memory(instr).any(MemOperand::is_ordered)
    }

    /// Whether two instructions that access memory may touch the same bytes, as in `MachineInstr::mayAlias` without
    /// the IR's alias analysis.
    pub fn may_alias(&self, a: InstrId, b: InstrId) -> bool {
        let is_described = |instr: InstrId| {
            let info = &self.instrs[instr];
            !info.is_opaque
                && !info.flags.intersects(InstrFlags::CALL | InstrFlags::SIDE_EFFECTS)
                && self.memory(instr).len() > 0
                && !self.memory(instr).any(MemOperand::is_ordered)
        };
        !is_described(a) || !is_described(b) || self.memory(a).any(|x| self.memory(b).any(|y| x.may_alias(y)))
    }

    fn may_raise_fp_exception(&self, instr: InstrId) -> bool {
        self.instrs[instr].flags.contains(InstrFlags::MAY_RAISE_FP_EXCEPTION)
            && !self.instr_syntax(instr).flags.contains(MiFlags::NO_FP_EXCEPT)
    }

    /// Whether `instr` makes a constant or an address that LLVM would sooner make again than keep in a register.
    pub fn is_rematerialisable(&self, instr: InstrId) -> bool {
        self.is_constant_within(instr, CONSTANT_STEPS)
    }

    pub fn reads_only_constants(&self, instr: InstrId) -> bool {
        self.reads_constants_within(instr, CONSTANT_STEPS)
    }

    fn is_constant_within(&self, instr: InstrId, steps: usize) -> bool {
        use Generic::{Constant, ConstantPool, FConstant, FrameIndex, GlobalValue, ImplicitDef};
        let info = self.instrs[instr];
        let is_cheap = info.flags.intersects(InstrFlags::REMATERIALIZABLE | InstrFlags::MOVE_IMM)
            || matches!(info.role, Role::Copy | Role::SubregToReg | Role::ImplicitDef)
            || matches!(
                info.generic,
                Some(Constant | FConstant | ImplicitDef | FrameIndex | GlobalValue | ConstantPool)
            );
        is_cheap
            && (!info.flags.contains(InstrFlags::MAY_LOAD)
                || self.memory(instr).next().is_some_and(MemOperand::is_immutable))
            && self.reads_constants_within(instr, steps - 1)
    }

    fn reads_constants_within(&self, instr: InstrId, steps: usize) -> bool {
        self.reads(instr).all(|(_, read)| match read.reg {
            Reg::Virtual(vreg) => {
                steps > 0 && self.single_def(vreg).is_some_and(|def| self.is_constant_within(def.instr, steps))
            }
            reg => matches!(reg, Reg::Physical(reg) if self.subtarget.is_reserved(reg)),
        })
    }
}

fn access_impurity(access: MemOperand<'_>) -> Option<Impurity> {
    if access.is_store() {
        Some(Impurity::SideEffects)
    } else if access.is_ordered() {
        Some(Impurity::OrderedLoad)
    } else if !access.is_immutable() {
        Some(Impurity::MutableLoad)
    } else {
        (!access.is_dereferenceable()).then_some(Impurity::UnsafeLoad)
    }
}

fn operand_impurity(operand: &Operand) -> Option<Impurity> {
    match *operand {
        Operand::Reg(operand) if operand.reg == Reg::Unknown || operand.has_unknown_subreg => Some(Impurity::Unknown),
        Operand::Intrinsic { properties: None, .. } | Operand::SubregIndex(None) | Operand::Anonymous => {
            Some(Impurity::Unknown)
        }
        Operand::Intrinsic { properties: Some(properties), .. } => {
            let acts = properties.intersects(Intrinsic::SIDE_EFFECTS | Intrinsic::WRITES_MEMORY);
            let reads = properties.contains(Intrinsic::READS_MEMORY);
            acts.then_some(Impurity::SideEffects).or(reads.then_some(Impurity::MutableLoad))
        }
        Operand::Mask(_) => Some(Impurity::SideEffects),
        _ => None,
    }
}

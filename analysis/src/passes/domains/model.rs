//! The domain of one instruction, the domains that it can move to, and what it becomes there.
//!
//! The description answers for the opcode. `x86` and `arm` add what depends on the operands.

use super::{arm, x86};
use crate::ids::InstrId;
use crate::ir::{Function, Reg, RegClass, RegOperand, Role};
use crate::target::{Domain, DomainSet, DomainTable, Opcode};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Execution {
    pub(crate) domain: Domain,
    /// Empty for a hard instruction, which cannot move.
    pub(crate) choices: DomainSet,
}

/// A change to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rewrite {
    pub(crate) instr: InstrId,
    pub(crate) opcode: Opcode,
    /// An operand's position and its new value.
    pub(crate) immediate: Option<(usize, i64)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub(super) function: &'a Function,
    pub(super) table: DomainTable,
    /// Or else ARM.
    pub(crate) is_x86: bool,
}

impl<'a> Model<'a> {
    /// `None` if the target has no execution domains.
    pub(crate) fn new(function: &'a Function) -> Option<Self> {
        let table = function.subtarget.domain_table()?;
        Some(Self { function, table, is_x86: function.target().arch() == "x86" })
    }

    /// The domain alone, which is quicker to find.
    pub(super) fn opcode_domain(self, instr: InstrId) -> Option<Domain> {
        self.table.domain(self.opcode(instr)?).map(|(domain, _)| domain)
    }

    pub(crate) fn execution(self, instr: InstrId) -> Option<Execution> {
        let opcode = self.opcode(instr)?;
        let (domain, choices) = self.table.domain(opcode)?;
        let of_opcode = Execution { domain, choices };
        Some(if self.is_x86 {
            x86::execution(self, instr, opcode, of_opcode)
        } else {
            arm::execution(self, instr, opcode, of_opcode)
        })
    }

    /// What moving `instr` to `domain`, one of its choices, changes; `None` if nothing.
    pub(crate) fn rewrite(self, instr: InstrId, domain: Domain) -> Option<Rewrite> {
        let opcode = self.opcode(instr)?;
        let rewrite = if self.is_x86 {
            x86::rewrite(self, instr, opcode, domain)
        } else {
            arm::rewrite(self, instr, opcode, domain)
        };
        rewrite.filter(|rewrite| rewrite.opcode != opcode)
    }

    /// Whether the operand is a register of the file that has domains.
    pub(super) fn is_vector(self, operand: &RegOperand) -> bool {
        let reg = match operand.reg {
            Reg::Physical(reg) => Some(reg),
            Reg::Virtual(vreg) => match self.function.vregs[vreg].class {
                RegClass::Class(class) => self.function.target().class_members(class).next(),
                _ => None,
            },
            Reg::None | Reg::Unknown => None,
        };
        reg.is_some_and(|reg| self.table.tracked(reg) != 0)
    }

    fn opcode(self, instr: InstrId) -> Option<Opcode> {
        let instr = &self.function.instrs[instr];
        instr.opcode.filter(|_| !instr.is_opaque)
    }
}

/// Whether `role` only renames or regroups values, so that the register allocator may leave nothing of it.
pub(super) fn is_renaming(role: Role) -> bool {
    use Role::{Copy, ExtractSubreg, InsertSubreg, Kill, Phi, RegSequence, SubregToReg};
    matches!(role, Phi | Copy | Kill | RegSequence | InsertSubreg | ExtractSubreg | SubregToReg)
}

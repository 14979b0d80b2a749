//! The domain of one instruction, the domains that it can move to, and what it becomes there.
//!
//! The description answers for the opcode. The architecture adds what depends on the operands.

use crate::ir::{Function, InstrId, Reg, RegClass, RegOperand};
use crate::target::{Domain, DomainSet, DomainTable, Opcode, Subtarget};

/// What `getExecutionDomain` and `setExecutionDomain` decide from an instruction's operands.
pub trait ExecutionDomains: Sync {
    fn name(&self, domain: Domain) -> &'static str;

    fn execution(&self, model: Model<'_>, instr: InstrId, opcode: Opcode, of_opcode: Execution) -> Execution;

    /// Returns `None` if `instr` cannot be expressed in `domain`.
    fn rewrite(&self, model: Model<'_>, instr: InstrId, opcode: Opcode, domain: Domain) -> Option<Rewrite>;

    /// Whether the form of `opcode` in `domain` also reads the register that it writes.
    fn reads_result(&self, _opcode: &str, _domain: Domain) -> bool {
        false
    }
}

/// The delay between an integer and a floating-point vector unit. LLVM's scheduling models leave it out.
pub struct Bypass {
    /// The cycles, with the source of that figure; `None` if none is established.
    pub delay: fn(&Subtarget) -> Option<(f32, &'static str)>,
    /// The features that each waive the delay for one kind of instruction.
    pub waivers: &'static [&'static str],
    /// The one of those that applies to an opcode.
    pub waiver: fn(&str) -> Option<&'static str>,
    /// Whether the core has its shuffles in the integer unit alone.
    pub shuffles_as_integers: fn(&Subtarget) -> bool,
    /// Whether an opcode then runs in the integer unit, whatever its domain is.
    pub is_integer_anyway: fn(&str) -> bool,
    /// For a conversion between vectors of integers and of floats, whether its result holds the integers.
    pub converts_to_integers: fn(&str) -> Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct Execution {
    pub domain: Domain,
    /// Empty for a hard instruction, which cannot move.
    pub choices: DomainSet,
}

/// A change to an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rewrite {
    pub instr: InstrId,
    pub opcode: Opcode,
    /// An operand's position and its new value.
    pub immediate: Option<(usize, i64)>,
}

#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub function: &'a Function,
    pub table: DomainTable,
    pub hooks: &'static dyn ExecutionDomains,
}

impl<'a> Model<'a> {
    /// `None` if the target has no execution domains.
    pub fn new(function: &'a Function) -> Option<Self> {
        let hooks = function.target().arch_tables().execution_domains?;
        Some(Self { function, table: function.subtarget.domain_table()?, hooks })
    }

    /// `None` also for a function with virtual registers, which LLVM's pass never sees.
    pub fn after_allocation(function: &'a Function) -> Option<Self> {
        if function.mentions_vregs() { None } else { Self::new(function) }
    }

    /// The domain alone, which is quicker to find.
    pub fn opcode_domain(self, instr: InstrId) -> Option<Domain> {
        self.table.domain(self.opcode(instr)?).map(|(domain, _)| domain)
    }

    pub fn execution(self, instr: InstrId) -> Option<Execution> {
        let opcode = self.opcode(instr)?;
        let (domain, choices) = self.table.domain(opcode)?;
        Some(self.hooks.execution(self, instr, opcode, Execution { domain, choices }))
    }

    /// What moving `instr` to `domain`, one of its choices, changes; `None` if nothing.
    pub fn rewrite(self, instr: InstrId, domain: Domain) -> Option<Rewrite> {
        let opcode = self.opcode(instr)?;
        self.hooks.rewrite(self, instr, opcode, domain).filter(|rewrite| rewrite.opcode != opcode)
    }

    /// Whether the operand is a register of the file that has domains.
    pub fn is_vector(self, operand: &RegOperand) -> bool {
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
        self.function.instrs[instr].described_opcode()
    }
}

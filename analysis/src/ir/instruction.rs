//! An instruction whose opcode is known, laid beside its description.

use mir_syntax::TextRange;
use mir_syntax::ast::{self, Llt, OperandKind};

use super::{Function, Instr, Operand, RegOperand, Role, VReg};
use crate::ids::InstrId;
use crate::target::{InstrDesc, InstrFlags, Opcode, OperandInfo};

pub(crate) struct Instruction<'a> {
    pub(crate) id: InstrId,
    pub(crate) opcode: Opcode,
    pub(crate) desc: InstrDesc,
    pub(crate) role: Role,
    /// A `G_*` opcode that every target has. LLVM has no type rules for a target's own.
    pub(crate) is_generic: bool,
    pub(crate) syntax: &'a ast::Instr,
    pub(crate) operands: &'a [Operand],
    pub(crate) written: &'a [ast::Operand],
    /// How many operands come before the first implicit one.
    pub(crate) explicit: usize,
    /// How many operands the description declares.
    pub(crate) declared: usize,
    pub(crate) function: &'a Function,
}

impl<'a> Instruction<'a> {
    /// `None` where the operands cannot be matched with the description.
    pub(crate) fn new(function: &'a Function, id: InstrId) -> Option<Self> {
        let opcode = function.instrs[id].described_opcode()?;
        let desc = function.target().desc(opcode);
        let operands = function.operands(id);
        let is_implicit = |operand: &Operand| operand.reg().is_some_and(RegOperand::is_implicit);
        let explicit = operands.iter().position(is_implicit).unwrap_or(operands.len());
        let declared = desc.operands().len();
        // LLVM moves an explicit operand in front of the implicit ones.
        let is_in_order = explicit >= declared || operands[explicit..].iter().all(is_implicit);
        is_in_order.then(|| Self {
            id,
            opcode,
            desc,
            role: function.instrs[id].role,
            is_generic: desc.flags.contains(InstrFlags::GENERIC) && function.target().is_target_independent(opcode),
            syntax: function.instr_syntax(id),
            operands,
            written: function.operand_syntax(id),
            explicit,
            declared,
            function,
        })
    }

    pub(crate) fn name(&self) -> &'a str {
        self.function.opcode_name(self.id)
    }

    pub(crate) fn is_variadic(&self) -> bool {
        self.desc.flags.contains(InstrFlags::VARIADIC)
    }

    /// The explicit operands that the description declares, with their positions.
    pub(crate) fn described(&self) -> impl Iterator<Item = (usize, &'a Operand, OperandInfo)> + use<'a> {
        let pairs = self.operands[..self.explicit].iter().zip(self.desc.operands());
        pairs.enumerate().map(|(index, (operand, info))| (index, operand, info))
    }

    pub(crate) fn regs(&self) -> impl Iterator<Item = (usize, &'a RegOperand)> + use<'a> {
        self.operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.reg()?)))
    }

    /// How many explicit definitions lead the operands.
    pub(crate) fn results(&self) -> usize {
        self.operands[..self.explicit].iter().take_while(|it| it.reg().is_some_and(RegOperand::is_def)).count()
    }

    pub(crate) fn reg(&self, index: usize) -> Option<&'a RegOperand> {
        self.operands.get(index)?.reg()
    }

    pub(crate) fn vreg(&self, index: usize) -> Option<VReg> {
        self.reg(index)?.vreg()
    }

    pub(crate) fn imm(&self, index: usize) -> Option<i64> {
        self.operands.get(index)?.imm()
    }

    pub(crate) fn ty(&self, index: usize) -> Option<Llt> {
        self.function.vregs[self.vreg(index)?].ty
    }

    /// The operand's range; the opcode's if there is no such operand.
    pub(crate) fn range(&self, index: usize) -> TextRange {
        self.written.get(index).map_or(self.syntax.opcode, |operand| operand.range)
    }

    /// A register's bare name, or all of any other operand.
    pub(crate) fn text(&self, index: usize) -> &'a str {
        match self.written.get(index).map(|operand| &operand.kind) {
            Some(OperandKind::Register(register)) => &self.function.text[register.name],
            _ => &self.function.text[self.range(index)],
        }
    }
}

impl Instr {
    /// `None` where the opcode's description says nothing about the operands as they are written.
    pub(crate) fn described_opcode(&self) -> Option<Opcode> {
        if self.is_opaque { None } else { self.opcode }
    }
}

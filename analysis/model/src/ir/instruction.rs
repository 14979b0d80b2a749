//! An instruction whose opcode is known, laid beside its description.

use mir_syntax::TextRange;
use mir_syntax::ast::{self, Llt, OperandKind, RegFlags};

use super::{Function, Includes, Operand, RegOperand, Role, SymbolBase, VReg};
use crate::ids::InstrId;
use crate::target::{Generic, InstrDesc, InstrFlags, Opcode, OperandInfo, Standard};

pub struct Instruction<'a> {
    pub id: InstrId,
    pub opcode: Opcode,
    pub desc: InstrDesc,
    pub role: Role,
    pub standard: Option<Standard>,
    pub generic: Option<Generic>,
    /// A `G_*` opcode that every target has. LLVM has no type rules for a target's own.
    pub is_generic: bool,
    pub syntax: &'a ast::Instr,
    pub operands: &'a [Operand],
    pub written: &'a [ast::Operand],
    /// How many operands come before the first implicit one.
    pub explicit: usize,
    /// How many operands the description declares.
    pub declared: usize,
    pub function: &'a Function,
}

impl<'a> Instruction<'a> {
    /// `None` where the operands cannot be matched with the description.
    #[inline]
    pub fn new(function: &'a Function, id: InstrId) -> Option<Self> {
        if function.instrs[id].is_opaque { None } else { Self::even_if_opaque(function, id) }
    }

    /// For saying how the operands differ from the description.
    #[inline]
    pub fn even_if_opaque(function: &'a Function, id: InstrId) -> Option<Self> {
        let opcode = function.instrs[id].opcode?;
        let desc = function.target().desc(opcode);
        let operands = function.operands(id);
        let is_implicit = |operand: &Operand| operand.reg().is_some_and(RegOperand::is_implicit);
        let has_implicit = function.instrs[id].reg_flags.contains(RegFlags::IMPLICIT);
        let explicit = has_implicit.then(|| operands.iter().position(is_implicit)).flatten().unwrap_or(operands.len());
        let declared = desc.operands().len();
        // LLVM moves an explicit operand in front of the implicit ones.
        let is_in_order = explicit >= declared || operands[explicit..].iter().all(is_implicit);
        is_in_order.then(|| Self {
            id,
            opcode,
            desc,
            role: function.instrs[id].role,
            standard: function.instrs[id].standard,
            generic: function.instrs[id].generic,
            is_generic: desc.flags.contains(InstrFlags::GENERIC) && function.target().is_target_independent(opcode),
            syntax: function.instr_syntax(id),
            operands,
            written: function.operand_syntax(id),
            explicit,
            declared,
            function,
        })
    }

    pub fn name(&self) -> &'a str {
        self.function.opcode_name(self.id)
    }

    pub fn includes(&self, wanted: Includes) -> bool {
        self.function.includes(self.id, wanted)
    }

    /// Whether a register operand has any of `flags`.
    pub fn has_flag(&self, flags: RegFlags) -> bool {
        self.function.instrs[self.id].reg_flags.intersects(flags)
    }

    pub fn is_variadic(&self) -> bool {
        self.desc.flags.contains(InstrFlags::VARIADIC)
    }

    /// The explicit operands that the description declares, with their positions.
    pub fn described(&self) -> impl Iterator<Item = (usize, &'a Operand, OperandInfo)> + use<'a> {
        let pairs = self.operands[..self.explicit].iter().zip(self.desc.operands());
        pairs.enumerate().map(|(index, (operand, info))| (index, operand, info))
    }

    pub fn regs(&self) -> impl Iterator<Item = (usize, &'a RegOperand)> + use<'a> {
        self.operands.iter().enumerate().filter_map(|(index, operand)| Some((index, operand.reg()?)))
    }

    /// How many explicit definitions lead the operands.
    pub fn results(&self) -> usize {
        self.operands[..self.explicit].iter().take_while(|it| it.reg().is_some_and(RegOperand::is_def)).count()
    }

    /// Whether an ordinary instruction has other numbers of results or operands than its description.
    pub(super) fn has_other_shape(&self) -> bool {
        let differs = || self.has_wrong_results() || self.has_too_few() || self.extra_operand().is_some();
        self.role == Role::Other && !self.calls_intrinsic() && differs()
    }

    /// Such an opcode has any number of results, and then the intrinsic's name.
    pub fn calls_intrinsic(&self) -> bool {
        self.is_generic && self.desc.num_defs == 0 && self.is_variadic()
    }

    pub fn has_wrong_results(&self) -> bool {
        let wanted = self.desc.num_defs;
        let found = self.results();
        let is_optional = || self.desc.operand(found.min(wanted)).is_some_and(|info| info.is_optional_def);
        let may_vary = || match found < wanted {
            true => self.standard == Some(Standard::Patchpoint),
            false => {
                self.desc.flags.contains(InstrFlags::VARIADIC_OPS_ARE_DEFS)
                    || (self.is_variadic() && wanted + 1 >= self.declared && self.role != Role::Phi)
            }
        };
        wanted != found && !is_optional() && !may_vary()
    }

    pub fn has_too_few(&self) -> bool {
        // LLVM lets an implicit operand stand for the last one of a variadic instruction.
        let stand_in = usize::from(self.is_variadic() && self.operands.len() > self.explicit);
        self.explicit + stand_in < self.declared
    }

    /// The position of the first operand that is one too many.
    pub fn extra_operand(&self) -> Option<usize> {
        let is_extra = |&index: &usize| match self.operands[index] {
            Operand::Reg(operand) => !operand.is_implicit(),
            Operand::Mask(_) | Operand::Metadata(_) | Operand::Anonymous => false,
            Operand::Symbol(symbol) => !matches!(self.function.literals.symbols[symbol].base, SymbolBase::Mc(_)),
            _ => true,
        };
        if self.is_variadic() { None } else { (self.declared..self.operands.len()).find(is_extra) }
    }

    pub fn reg(&self, index: usize) -> Option<&'a RegOperand> {
        self.operands.get(index)?.reg()
    }

    pub fn vreg(&self, index: usize) -> Option<VReg> {
        self.reg(index)?.vreg()
    }

    pub fn imm(&self, index: usize) -> Option<i64> {
        self.operands.get(index)?.imm()
    }

    pub fn ty(&self, index: usize) -> Option<Llt> {
        self.function.vregs[self.vreg(index)?].ty
    }

    /// The operand's range; the opcode's if there is no such operand.
    pub fn range(&self, index: usize) -> TextRange {
        self.written.get(index).map_or(self.syntax.opcode, |operand| operand.range)
    }

    /// A register's bare name, or all of any other operand.
    pub fn text(&self, index: usize) -> &'a str {
        match self.written.get(index).map(|operand| &operand.kind) {
            Some(OperandKind::Register(register)) => &self.function.text[register.name],
            _ => &self.function.text[self.range(index)],
        }
    }
}

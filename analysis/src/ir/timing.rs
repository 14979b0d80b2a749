//! What an instruction costs with its own operands, and which registers it waits for.

use mir_syntax::ast::RegFlags;

use super::{Function, InstrId, Operand, Reg, RegOperand, Site};
use crate::ids::Id;
use crate::target::{Cost, SchedClass, SchedOperand};

impl Function {
    pub(crate) fn cost(&self, instr: InstrId) -> Cost {
        let opcode = self.instrs[instr].described_opcode();
        opcode.map_or(Cost::Unknown, |opcode| self.subtarget.cost_in(opcode, self.sched_class(instr)))
    }

    /// `None` where the model says nothing of `instr`.
    pub(crate) fn sched_class(&self, instr: InstrId) -> Option<SchedClass> {
        self.subtarget.resolve_class(self.instrs[instr].described_opcode()?, |index| self.sched_operand(instr, index))
    }

    /// The operands whose registers must be ready before `instr` starts. An idiom such as `xor eax, eax` waits for
    /// neither source.
    pub(crate) fn awaited(&self, instr: InstrId) -> impl Iterator<Item = Site> {
        let is_idiom = self.instrs[instr].opcode.is_some_and(|opcode| self.subtarget.is_idiom(opcode))
            && self.sched_operand(instr, 1) != SchedOperand::Other
            && self.sched_operand(instr, 1) == self.sched_operand(instr, 2);
        let needed = self.reads(instr).filter(move |(_, read)| !is_idiom || read.is_implicit());
        let merges = |reg| self.target().arch().merges_write(&self.subtarget, reg);
        let merged = self.writes(instr).filter(move |(_, def)| def.physical().is_some_and(merges));
        needed.chain(merged).map(|(site, _)| site).chain(self.false_dependences(instr))
    }

    /// The operands that `BreakFalseDeps` looks at: an `undef` use or a partly written result, in a physical register
    /// that `instr` does not read anyway.
    pub(crate) fn false_dependences(&self, instr: InstrId) -> impl Iterator<Item = Site> {
        let mask = self.instrs[instr].described_opcode().map_or(0, |opcode| self.subtarget.false_dependences(opcode));
        let is_false = move |operand: &RegOperand| {
            let mut read = self.reads(instr).filter_map(|(_, read)| read.physical());
            (operand.is_def() || operand.flags.contains(RegFlags::UNDEF))
                && operand.physical().is_some_and(|reg| !read.any(|other| self.target().overlap(reg, other)))
        };
        let listed = self.regs(instr).take_while(move |&(index, _)| index < 32 && mask >> index != 0);
        listed.filter(move |&(index, it)| mask >> index & 1 == 1 && is_false(it)).map(move |it| Site::new(instr, it.0))
    }

    fn sched_operand(&self, instr: InstrId, index: usize) -> SchedOperand {
        match self.operands(instr).get(index) {
            Some(&Operand::Imm(value)) => SchedOperand::Immediate(value),
            Some(Operand::Reg(operand)) if !operand.is_partial() => match operand.reg {
                Reg::Virtual(vreg) => SchedOperand::Virtual(vreg.index()),
                Reg::Physical(reg) => SchedOperand::Physical(reg),
                Reg::None => SchedOperand::NoRegister,
                Reg::Unknown => SchedOperand::Other,
            },
            _ => SchedOperand::Other,
        }
    }
}

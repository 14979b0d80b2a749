//! What an instruction costs with its own operands, and which registers it waits for.

use mir_syntax::ast::RegFlags;
use smallvec::SmallVec;

use super::{Function, InstrId, Operand, Pipeline, Reg, RegOperand, Role, Site, Waits};
use crate::ids::Id;
use crate::target::{Cost, InstrFlags, Opcode, SchedClass, SchedOperand};

impl Function {
    pub fn pipeline(&self) -> &Pipeline {
        self.pipeline.get_or_init(|| (self.target().arch_tables().pipeline)(&self.subtarget))
    }

    /// `None` where the hardware waits by itself.
    pub fn waits(&self) -> Option<&dyn Waits> {
        self.waits.get_or_init(|| self.target().arch().waits(&self.subtarget)).as_deref()
    }

    /// Whether `instr` waits for other waves, which may take any time.
    pub fn is_barrier(&self, instr: InstrId) -> bool {
        self.waits().is_some_and(|waits| waits.is_barrier(self, instr))
    }

    pub fn cost(&self, instr: InstrId) -> Cost {
        self.cost_in(instr, self.sched_class(instr))
    }

    /// The same, given its [class](Self::sched_class).
    pub fn cost_in(&self, instr: InstrId, class: Option<SchedClass>) -> Cost {
        self.instrs[instr].described_opcode().map_or(Cost::Unknown, |opcode| self.subtarget.cost_in(opcode, class))
    }

    /// `None` where the model says nothing of `instr`.
    pub fn sched_class(&self, instr: InstrId) -> Option<SchedClass> {
        self.subtarget.resolve_class(self.instrs[instr].described_opcode()?, |index| self.sched_operand(instr, index))
    }

    /// The class and the cost of the one instruction that the pseudo `instr` becomes, or else its own.
    pub fn final_cost(&self, instr: InstrId) -> (Option<SchedClass>, Cost) {
        let Some(real) = self.expansion(instr) else {
            let class = self.sched_class(instr);
            return (class, self.cost_in(instr, class));
        };
        // A pseudo that makes a constant becomes an idiom, whose sources are one register.
        let class = match self.instrs[instr].role {
            Role::Copy => self.subtarget.sched_class(real),
            _ => self.subtarget.resolve_class(real, |_| SchedOperand::Virtual(0)),
        };
        (class, self.subtarget.cost_in(real, class))
    }

    /// The opcode of the one instruction that the pseudo `instr` becomes, or else its own.
    pub fn final_opcode(&self, instr: InstrId) -> Option<Opcode> {
        self.expansion(instr).or(self.instrs[instr].opcode)
    }

    fn expansion(&self, instr: InstrId) -> Option<Opcode> {
        let target = self.target();
        let info = &self.instrs[instr];
        match (info.role, self.operands(instr)) {
            _ if info.is_opaque || !info.flags.intersects(InstrFlags::PSEUDO | InstrFlags::RETURN) => None,
            (Role::Copy, [Operand::Reg(to), Operand::Reg(from), ..]) => {
                let both = [to.physical()?, from.physical()?];
                let resolve = |&(class, opcode): &(&str, &str)| target.class(class).zip(target.opcode(opcode));
                let moves = self.moves.get_or_init(|| target.arch_tables().moves.iter().filter_map(resolve).collect());
                Some(moves.iter().find(|(class, _)| both.iter().all(|&reg| target.class_contains(*class, reg)))?.1)
            }
            _ => {
                let name = self.opcode_name(instr);
                target.opcode(target.arch_tables().expansions.iter().find(|(pseudo, _)| *pseudo == name)?.1)
            }
        }
    }

    /// The operands whose registers must be ready before `instr` starts. An idiom such as `xor eax, eax` waits for
    /// neither source.
    pub fn awaited(&self, instr: InstrId) -> SmallVec<[Site; 8]> {
        let is_idiom = self.instrs[instr].opcode.is_some_and(|opcode| self.subtarget.is_idiom(opcode))
            && self.sched_operand(instr, 1) != SchedOperand::Other
            && self.sched_operand(instr, 1) == self.sched_operand(instr, 2);
        let mut all = SmallVec::new();
        self.reads(instr).filter(|(_, read)| !is_idiom || read.is_implicit()).for_each(|(site, _)| all.push(site));
        if !self.merged_classes.is_empty() {
            let merges = |reg| self.merged_classes.iter().any(|&class| self.target().class_contains(class, reg));
            all.extend(self.writes(instr).filter(|(_, def)| def.physical().is_some_and(merges)).map(|(site, _)| site));
        }
        self.false_dependences(instr).for_each(|site| all.push(site));
        all
    }

    /// The operands that `BreakFalseDeps` looks at: an `undef` use or a partly written result, in a physical register
    /// that `instr` does not read anyway.
    pub fn false_dependences(&self, instr: InstrId) -> impl Iterator<Item = Site> {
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

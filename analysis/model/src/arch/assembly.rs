//! The assembly of a function's instructions.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::ir::{Function, InstrId, Instruction, Operand, Reg, Site, SymbolBase};
use crate::target::{Argument, Assembly, Dialect, Lowering, Opcode, Subtarget, Template};

pub struct AssemblyPrinter<'a> {
    function: &'a Function,
    /// Those that the function may be in. It has assembly only where they agree.
    dialects: Vec<Dialect>,
}

impl<'a> AssemblyPrinter<'a> {
    pub fn new(function: &'a Function, is_intel: bool) -> Self {
        let (subtarget, target) = (&function.subtarget, function.target());
        let own = match target.arch().is_mode_open(subtarget) {
            false => subtarget.dialect(is_intel),
            // Given a triple and no CPU, `llc` writes for the first generation.
            true if function.origin.has_known_abi && !function.origin.is_dumped => target.dialects().next(),
            true => None,
        };
        Self { function, dialects: own.map_or_else(|| target.dialects().collect(), |dialect| vec![dialect]) }
    }

    /// The template of `opcode` on this subtarget, or else on the last that has one.
    pub(super) fn any_template(subtarget: &Subtarget, opcode: Opcode) -> Option<Template> {
        let mut dialects = subtarget.dialect(false).into_iter().chain(subtarget.target().dialects().rev());
        dialects.find_map(|dialect| dialect.lowering(opcode).template())
    }

    pub fn print(&self, instr: InstrId) -> Option<Assembly> {
        let instr = Instruction::new(self.function, instr).filter(|instr| !instr.has_too_few())?;
        if self.function.origin.is_other_version && instr.extra_operand().is_some() {
            return None;
        }
        if (self.function.target().arch_tables().is_misprinted)(&instr) {
            return None;
        }
        let arguments: SmallVec<[_; 16]> = (0..instr.explicit).map(|index| argument(&instr, index)).collect();
        let mut texts = self.dialects.iter().filter_map(|dialect| match dialect.lowering(instr.opcode) {
            Lowering::Instruction(template) => Some(template.fill(&arguments)),
            Lowering::NoInstruction => None,
            Lowering::Unknown => Some(None),
        });
        let first = texts.next()??;
        texts.all(|other| other.is_some_and(|other| other.text == first.text)).then_some(first)
    }

    /// Whether `instr` has a target's opcode that does not become one instruction.
    pub fn is_pseudo(&self, instr: InstrId) -> bool {
        let is_expanded =
            |opcode| self.dialects.iter().all(|it| matches!(it.lowering(opcode), Lowering::NoInstruction));
        !self.dialects.is_empty() && self.function.instrs[instr].opcode.is_some_and(is_expanded)
    }
}

fn argument<'a>(instr: &Instruction<'a>, index: usize) -> Argument<'a> {
    // Allocation gives a tied use the register of its definition.
    let tied = instr.reg(index).and_then(|operand| operand.tied_to).map(usize::from);
    let index = tied.filter(|&def| def < instr.explicit).unwrap_or(index);
    let name = instr.function.operand_text(instr.id, index);
    let flags = instr.function.target_flags(Site::new(instr.id, index));
    match instr.operands[index] {
        Operand::Reg(operand) => match operand.reg {
            Reg::Virtual(_) => Argument::Virtual(name),
            Reg::Physical(reg) if !operand.is_partial() => Argument::Physical(Some(reg)),
            Reg::None => Argument::Physical(None),
            _ => Argument::Other,
        },
        Operand::Imm(value) if flags.is_none() => {
            Argument::Immediate(value & !(instr.function.target().arch_tables().unencoded_bits)(instr, index))
        }
        Operand::Frame(_) => Argument::FrameObject(name),
        Operand::Symbol(symbol)
            if matches!(instr.function.literals.symbols[symbol].base, SymbolBase::TargetIndex(_)) =>
        {
            Argument::Other
        }
        Operand::Block(_) | Operand::Symbol(_) => match flags {
            None => Argument::Symbol(name.into()),
            Some(flags) => {
                let wrapped = instr.function.target().wrap_symbol(name, &flags.split(',').map(str::trim).join(","));
                wrapped.map_or(Argument::Other, |symbol| Argument::Symbol(symbol.into()))
            }
        },
        _ => Argument::Other,
    }
}

//! What a function's header declares: frame objects and their kin, and the target's function info.

use mir_syntax::TextRange;
use mir_syntax::ast::{Object, RefKind};

use super::{FramePointer, Function};
use crate::target::PhysReg;

impl Function {
    /// The first declaration of a stack object, constant, jump table or machine metadata node.
    pub fn object(&self, kind: RefKind, number: u32) -> Option<&Object> {
        self.objects.get(&(kind, number)).map(|&index| &self.syntax.objects[index])
    }

    /// Whether the prologue is in place, as LLVM's parser decides it.
    pub fn is_callee_saved_info_valid(&self) -> bool {
        self.syntax.properties.is_callee_saved_info_valid
            || self.syntax.objects.iter().any(|it| it.saved_register.is_some())
    }

    /// Whether the frame pointer is surely taken.
    pub fn keeps_frame_pointer(&self) -> bool {
        match self.origin.frame_pointer {
            FramePointer::Always => true,
            FramePointer::WithCalls => self.instrs.ids().any(|instr| self.is_call(instr)),
            FramePointer::Free => false,
        }
    }

    /// The function's live-ins, in the order of its arguments.
    pub fn argument_registers(&self) -> Vec<PhysReg> {
        let dumped =
            self.syntax.function_live_ins.iter().filter_map(|it| self.target().register(&self.text[it.physical][1..]));
        dumped.chain(self.syntax.listed_live_ins.into_iter().flat_map(|list| self.registers_in(list))).collect()
    }

    /// The registers that the prologue saves.
    pub fn saved_registers(&self) -> impl Iterator<Item = PhysReg> {
        self.syntax.objects.iter().filter_map(|object| object.saved_register).flat_map(|name| self.registers_in(name))
    }

    /// The `calleeSavedRegisters` list, which replaces that of the calling convention.
    pub fn listed_callee_saved(&self) -> Option<impl Iterator<Item = PhysReg>> {
        Some(self.registers_in(self.syntax.callee_saved?))
    }

    /// The registers that `machineFunctionInfo` sets aside, such as a stack pointer of the function's own choice.
    pub fn info_registers(&self) -> impl Iterator<Item = PhysReg> {
        self.syntax.info_values.iter().flat_map(|&value| self.registers_in(value))
    }

    fn registers_in(&self, value: TextRange) -> impl Iterator<Item = PhysReg> {
        let names = self.syntax.references_in(value).iter();
        names.filter_map(|name| self.target().register(self.text[name.range].strip_prefix('$')?))
    }
}

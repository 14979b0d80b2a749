//! Passes over the instructions that have nothing to do with the frame, where only that is checked.

use mir_model::ids::{Id, InstrId};
use mir_model::meaning::{Key, Op};
use mir_model::target::InstrFlags;
use mir_syntax::ast::MiFlags;

use super::Lowering;
use crate::validate::alone::varying;
use crate::validate::program::Step;

impl Lowering<'_, '_> {
    /// Returns whether `instr` is such an instruction. All that it then does is to overwrite its results.
    pub(super) fn skip_in_body(&mut self, instr: InstrId) -> Option<bool> {
        let function = self.function;
        let (info, block) = (&function.instrs[instr], function.parent(instr));
        let written = || function.writes(instr).filter_map(|(_, it)| it.physical());
        if block.index() == 0
            || function.cfg.successors(block).is_empty()
            || info.flags.intersects(InstrFlags::TERMINATOR | InstrFlags::CALL | InstrFlags::BRANCH)
            || info.standard.is_some() && !info.role.is_copy_like()
            || function.instr_syntax(instr).flags.intersects(MiFlags::FRAME_SETUP | MiFlags::FRAME_DESTROY)
            || written().any(|reg| function.subtarget.is_stack_register(reg))
        {
            return Some(false);
        }
        let is_move = info.role.is_copy_like() || function.target().move_operands(info.opcode?).len() > 0;
        let may_restore = is_move || info.flags.contains(InstrFlags::MAY_LOAD);
        let op = if may_restore { varying() } else { Op::Unknown(Key::of("computed")) };
        for field in written().flat_map(|reg| function.subtarget.fields(reg)) {
            let loc = self.cell(field.cell);
            let value = self.apply(op, self.program.locations[loc].bits, &[]);
            self.step(Step::Write(loc, 0, value), 0);
        }
        Some(true)
    }
}

//! Passes over the instructions that have nothing to do with the frame, where only that is checked.

use itertools::Itertools;
use mir_model::ids::{BlockId, Id, IdVec, InstrId};
use mir_model::ir::Includes;
use mir_model::meaning::{Key, Op};
use mir_model::target::{InstrFlags, PhysReg};
use mir_syntax::ast::MiFlags;

use super::control::Reached;
use super::{Lowering, does_nothing};
use crate::validate::alone::varying;
use crate::validate::program::{End, PieceId, Step};

const OF_FRAME: MiFlags = MiFlags::FRAME_SETUP.union(MiFlags::FRAME_DESTROY);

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
            || function.instr_syntax(instr).flags.intersects(OF_FRAME)
            || written().any(|reg| function.subtarget.is_stack_register(reg))
        {
            return Some(false);
        }
        let is_move = info.role.is_copy_like() || function.target().move_operands(info.opcode?).len() > 0;
        let may_restore = is_move || info.flags.contains(InstrFlags::MAY_LOAD);
        let op = if may_restore { varying() } else { Op::Unknown(Key::of("computed")) };
        written().flat_map(|reg| function.subtarget.fields(reg)).for_each(|field| self.overwrite(field.cell, op));
        Some(true)
    }

    /// See [`super::lower_outline`].
    pub(super) fn outline(&mut self) -> Option<()> {
        let function = self.function;
        let is_exit = |&block: &BlockId| function.cfg.successors(block).is_empty();
        let (ends, body): (Vec<_>, Vec<_>) = function.blocks().partition(|block| block.index() == 0 || is_exit(block));
        function.blocks().for_each(|block| _ = self.new_piece(block));
        let middle = self.new_piece(BlockId::new(0));
        self.open(middle);
        let mut is_written = IdVec::filled(function.target().num_registers(), false);
        let mut masks = Vec::new();
        for &block in &body {
            self.program.pieces[PieceId::new(block.index())].end = End::Jump(middle);
            for instr in function.instrs_of(block).filter(|&it| !does_nothing(function, it)) {
                let flags = function.instrs[instr].flags;
                if flags.contains(InstrFlags::RETURN) || function.instr_syntax(instr).flags.intersects(OF_FRAME) {
                    return None;
                }
                masks.extend(function.includes(instr, Includes::MASK).then(|| self.mask(instr)));
                for reg in function.writes(instr).filter_map(|(_, it)| it.physical()) {
                    // A call leaves the stack pointer as it was.
                    is_written[reg] |= !(flags.contains(InstrFlags::CALL) && function.subtarget.is_stack_register(reg));
                }
            }
        }
        for mask in masks.into_iter().unique() {
            self.step(Step::Clobber(mask?), 0);
        }
        for field in is_written.entries().filter(|it| *it.1).flat_map(|(reg, _)| function.subtarget.fields(reg)) {
            self.overwrite(field.cell, varying());
        }
        let exits = ends.iter().filter(|block| block.index() > 0).map(|block| (Key(0), PieceId::new(block.index())));
        self.close(End::Dispatch(InstrId::new(0), exits.collect()));
        for block in ends {
            self.open(PieceId::new(block.index()));
            self.block(block, &mut Reached::new())?;
        }
        self.edges.is_empty().then_some(())
    }

    fn overwrite(&mut self, cell: PhysReg, op: Op) {
        let loc = self.cell(cell);
        let value = self.apply(op, self.program.locations[loc].bits, &[]);
        self.step(Step::Write(loc, 0, value), 0);
    }
}

//! What tells the code at a piece from other code, in any version.

use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::Function;
use mir_model::meaning::Key;
use mir_model::target::InstrFlags;

use crate::validate::lower::does_nothing;
use crate::validate::program::{End, PieceId, Program};

/// How many pieces without work are passed over.
const MOST_HOPS: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Landmark {
    opcodes: Key,
    ir_block: Option<Key>,
    number: Option<u32>,
}

impl Landmark {
    pub(super) fn of(program: &Program<'_>, mut piece: PieceId) -> Self {
        let function = program.function;
        let start = program.pieces[piece].block;
        for hop in 0..MOST_HOPS {
            let here = &program.pieces[piece];
            // A branch is followed by a piece for the rest of its block, and an edge may have a block of its own.
            let is_rest = here.block == start && hop < 2 && piece.index() >= function.cfg.len();
            let is_empty = is_rest || work(function, here.block).next().is_none();
            match here.end {
                End::Jump(next) if is_empty && !program.pieces[next].end.is_decision() => piece = next,
                _ => break,
            }
        }
        let block = program.pieces[piece].block;
        Self {
            opcodes: work(function, block).fold(Key(0), |all, it| Key::of((all, function.instrs[it].opcode))),
            ir_block: function.ir_block_name(block).map(Key::of),
            number: function.block_syntax(block).number,
        }
    }

    pub(super) fn likeness(self, other: Self) -> u32 {
        2 * u32::from(self.opcodes == other.opcodes)
            + 2 * u32::from(self.ir_block.is_some() && self.ir_block == other.ir_block)
            + u32::from(self.number == other.number)
    }
}

/// The instructions of `block` other than copies and branches.
fn work(function: &Function, block: BlockId) -> impl Iterator<Item = InstrId> {
    function.instrs_of(block).filter(|&instr| {
        let info = &function.instrs[instr];
        !does_nothing(function, instr) && !info.role.is_copy_like() && !info.flags.contains(InstrFlags::BRANCH)
    })
}

//! What LLVM's own rewrites say of an opcode: its swaps, its reverse, its folded access, and whether it is a copy. An
//! older description has none of this.

use std::ops::Range;

use smallvec::SmallVec;

use super::schema::Table;
use super::tables::{NONE, optional};
use super::{Opcode, PhysReg, Target};
use crate::ids::Id;

const ANY_IMMEDIATES: u32 = NONE;
const ZERO_IMMEDIATES: u32 = NONE - 1;

/// An opcode with the values of its immediates.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Form {
    pub opcode: Opcode,
    pub immediates: SmallVec<[i64; 4]>,
}

/// How an opcode with a folded load or store differs from the one with registers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub register_opcode: Opcode,
    /// The operands of that which are now in memory: one, or a result and its tied source.
    pub registers: Range<usize>,
    /// The operands that stand in their place.
    pub address: Range<usize>,
}

/// What an operand must be for its instruction to be a copy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MoveOperand {
    Result,
    Source,
    Immediate(i64),
    /// `None` is `$noreg`.
    Register(Option<PhysReg>),
}

impl Target {
    /// Each pair of operands that can be swapped, with what `form` then becomes.
    pub fn swaps(&'static self, form: &Form) -> impl Iterator<Item = ((usize, usize), Form)> {
        let plain = self.desc(form.opcode).commutable_pairs().map(|pair| (pair, form.clone()));
        let items = self.table(Table::Swaps).items(form.opcode.index()).iter();
        plain.chain(items.filter_map(|&[first, second, opcode, before, after]| {
            Some(((first as usize, second as usize), form.rewritten([opcode, before, after])?))
        }))
    }

    /// The branch that is taken whenever `form` is not.
    pub fn reversed(&self, form: &Form) -> Option<Form> {
        self.table(Table::Reversals).items(form.opcode.index()).iter().find_map(|&item| form.rewritten(item))
    }

    pub fn fold(&self, opcode: Opcode) -> Option<Fold> {
        let [register_opcode, start, count, length] =
            self.table(Table::Folds).head(opcode.index())?.map(|it| it as usize);
        let register_opcode = Opcode::new(register_opcode);
        Some(Fold { register_opcode, registers: start..start + count, address: start..start + length })
    }

    /// One for each explicit operand. It is empty if `opcode` is never a copy.
    pub fn move_operands(&self, opcode: Opcode) -> impl ExactSizeIterator<Item = MoveOperand> + Clone {
        self.table(Table::Moves).items(opcode.index()).iter().map(|&[kind, value]| match kind {
            0 => MoveOperand::Result,
            1 => MoveOperand::Source,
            2 => MoveOperand::Immediate(value.cast_signed().into()),
            _ => MoveOperand::Register((value != 0).then(|| PhysReg::new(value as usize))),
        })
    }
}

impl Form {
    fn rewritten(&self, [opcode, before, after]: [u32; 3]) -> Option<Self> {
        let count = self.immediates.len();
        let unpack = |word: u32| [word & 0xffff, word >> 16].into_iter().take(count).map(i64::from);
        let immediates = match before {
            ANY_IMMEDIATES => self.immediates.clone(),
            ZERO_IMMEDIATES if self.immediates.iter().all(|&it| it == 0) => self.immediates.clone(),
            _ if unpack(before).eq(self.immediates.iter().copied()) => unpack(after).collect(),
            _ => return None,
        };
        Some(Self { opcode: optional(opcode).map_or(self.opcode, Opcode::new), immediates })
    }
}

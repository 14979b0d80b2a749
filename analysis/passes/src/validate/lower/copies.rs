//! The opcodes that only move values between registers.

use itertools::Itertools;
use mir_model::ir::{Instruction, Operand, Reg, RegOperand, Role};
use mir_model::meaning::Op;
use mir_model::target::{BitRange, Standard, SubRegIdx};
use smallvec::SmallVec;

use super::Lowering;
use super::registers::Writer;
use crate::validate::program::Temp;

pub(super) fn is_copy(instr: &Instruction<'_>) -> bool {
    instr.role.is_copy_like()
        || instr.function.instrs[instr.id].is_undef()
        || instr.standard == Some(Standard::InitUndef)
}

impl Lowering<'_, '_> {
    pub(super) fn copy(&mut self, instr: &Instruction<'_>) -> Option<()> {
        let result = instr.reg(0).filter(|it| it.is_def());
        let source = instr.reg(1).filter(|it| !it.is_def());
        // Of physical registers, a `KILL` only says that they are alive.
        if instr.role == Role::Kill && result.is_none_or(|it| it.physical().is_some()) {
            return Some(());
        }
        let result = result?;
        let bits = self.function.operand_bits(result)?;
        let (value, writer) = match instr.role {
            Role::Copy | Role::Kill if source?.reg == Reg::None => (self.apply(Op::Undef, bits, &[]), Writer::Marker),
            Role::Copy | Role::Kill => (self.read(source?, bits)?, Writer::Copy),
            Role::ExtractSubreg => {
                let whole = self.read(source?, self.function.operand_bits(source?)?)?;
                let ranges = self.ranges(source?, instr, 2, self.bits(whole))?;
                let parts: SmallVec<[_; 2]> = ranges.iter().map(|it| self.slice(whole, it.offset, it.bits)).collect();
                (self.concat(&parts), Writer::Copy)
            }
            Role::InsertSubreg => {
                let base = self.read(source?, bits)?;
                (self.inserted(base, instr, [2])?, Writer::Copy)
            }
            Role::SubregToReg => {
                let position = instr.explicit.checked_sub(2)?;
                let value = if self.clears(self.index(instr, position + 1)?) {
                    let low = self.ranges(result, instr, position + 1, bits)?.first()?.bits;
                    let low = self.read(instr.reg(position)?, low)?;
                    self.fit(low, bits, Op::Const(0))
                } else {
                    let base = self.apply(Op::Undef, bits, &[]);
                    self.inserted(base, instr, [position])?
                };
                (value, Writer::Copy)
            }
            Role::RegSequence => {
                let base = self.apply(Op::Undef, bits, &[]);
                (self.inserted(base, instr, (1..instr.explicit).step_by(2))?, Writer::Copy)
            }
            _ => (self.apply(Op::Undef, bits, &[]), Writer::Marker),
        };
        self.write(result, value, writer)
    }

    fn index(&self, instr: &Instruction<'_>, position: usize) -> Option<SubRegIdx> {
        match *instr.operands.get(position)? {
            Operand::SubregIndex(index) => index,
            Operand::Imm(number) => self.function.target().subreg_index_numbered(number),
            _ => None,
        }
    }

    /// The bits of `register` that the index at `position` selects, which lie within `bits`.
    fn ranges(
        &self,
        register: &RegOperand,
        instr: &Instruction<'_>,
        position: usize,
        bits: u32,
    ) -> Option<SmallVec<[BitRange; 2]>> {
        let ranges = self.subreg_ranges(register, self.index(instr, position)?)?;
        ranges.iter().all(|it| it.bits > 0 && it.end() <= bits).then_some(ranges)
    }

    /// `base` with the registers at `positions`, each where the index after it says.
    fn inserted(
        &mut self,
        base: Temp,
        instr: &Instruction<'_>,
        positions: impl IntoIterator<Item = usize>,
    ) -> Option<Temp> {
        let bits = self.bits(base);
        let mut parts = Vec::new();
        for position in positions {
            let ranges = self.ranges(instr.reg(0)?, instr, position + 1, bits)?;
            let value = self.read(instr.reg(position)?, ranges.iter().map(|it| it.bits).sum())?;
            let mut offset = 0;
            for range in ranges {
                parts.push((range, self.slice(value, offset, range.bits)));
                offset += range.bits;
            }
        }
        let mut all = Vec::new();
        let mut end = 0;
        for (range, part) in parts.into_iter().sorted_by_key(|(range, _)| range.offset) {
            if range.offset.checked_sub(end)? > 0 {
                all.push(self.slice(base, end, range.offset - end));
            }
            all.push(part);
            end = range.end();
        }
        if end < bits {
            all.push(self.slice(base, end, bits - end));
        }
        Some(self.concat(&all))
    }
}

//! Where an instruction that only moves values takes each bit from.

use itertools::Itertools;
use mir_model::ir::{Function, InstrId, Operand, Reg, RegClass, RegOperand, Role, Site};
use mir_model::target::{BitRange, MoveOperand, SubRegIdx};

/// The operands that the bit `bit` of the result `def` may be a copy of, each with its own bit. It is empty if the
/// instruction computes it.
pub(super) fn copied_from(function: &Function, def: Site, bit: u32) -> Vec<(Site, u32)> {
    let instr = def.instr;
    let operands = function.operands(instr);
    let from = |index: usize, bit: u32| {
        let source = operands.get(index)?.reg().filter(|it| !it.is_def())?;
        function.operand_bits(source).is_none_or(|bits| bit < bits).then_some((Site::new(instr, index), bit))
    };
    let range = |register: usize, index: usize| {
        let index = match *operands.get(index)? {
            Operand::SubregIndex(index) => index?,
            Operand::Imm(number) => function.target().subreg_index_numbered(number)?,
            _ => return None,
        };
        subreg_range(function, operands.get(register)?.reg()?, index)
    };
    let inserted = |index: usize| from(index, within(range(0, index + 1)?, bit)?);
    let source = match function.instrs[instr].role {
        _ if def.index != 0 => None,
        Role::Phi => return (1..operands.len()).step_by(2).filter_map(|index| from(index, bit)).collect(),
        Role::Copy | Role::Kill => from(1, bit),
        Role::ExtractSubreg => range(1, 2).and_then(|range| from(1, range.offset + bit)),
        Role::InsertSubreg => inserted(2).or_else(|| from(1, bit)),
        Role::SubregToReg => operands.iter().skip(1).position(|it| it.reg().is_some()).and_then(|at| inserted(at + 1)),
        Role::RegSequence => (1..operands.len()).step_by(2).find_map(inserted),
        _ => moved_operand(function, instr).and_then(|index| from(index, bit)),
    };
    source.into_iter().collect()
}

/// The bits that `index` selects of the register of `operand`, if they lie together.
pub(super) fn subreg_range(function: &Function, operand: &RegOperand, index: SubRegIdx) -> Option<BitRange> {
    let subtarget = &function.subtarget;
    match operand.vreg().map(|vreg| function.vregs[vreg].class) {
        Some(RegClass::Class(class)) => subtarget.subreg_ranges(class, index)?.into_iter().exactly_one().ok(),
        _ => Some(BitRange { offset: subtarget.subreg_offset(index)?, bits: subtarget.subreg_size(index)? }),
    }
}

pub(super) fn within(range: BitRange, bit: u32) -> Option<u32> {
    bit.checked_sub(range.offset).filter(|&bit| bit < range.bits)
}

/// The source of one of the target's own moves.
fn moved_operand(function: &Function, instr: InstrId) -> Option<usize> {
    let pattern = function.target().move_operands(function.instrs[instr].opcode?);
    let source = pattern.clone().position(|it| it == MoveOperand::Source)?;
    let operands = function.operands(instr);
    let name = |index: usize| operands.get(index)?.reg().map(|it| (it.reg, it.subreg));
    let fits = |(index, wanted)| match wanted {
        MoveOperand::Result => true,
        MoveOperand::Source => name(index) == name(source),
        MoveOperand::Immediate(value) => operands.get(index) == Some(&Operand::Imm(value)),
        MoveOperand::Register(reg) => name(index) == Some((reg.map_or(Reg::None, Reg::Physical), None)),
    };
    pattern.enumerate().all(fits).then_some(source)
}

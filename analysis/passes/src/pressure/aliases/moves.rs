//! Reads the instructions that take vectors apart and put them together, generic and selected, into one form.

use mir_model::cancel::checkpoint;
use mir_model::ir::{Function, Includes, Instr, InstrId, Instruction, Operand, Role, VReg};
use mir_model::target::{Generic, InstrFlags, SubRegIdx};
use smallvec::{SmallVec, smallvec};

use super::layout::{Layouts, Span};

/// `result` is `base`, or undefined, with the pieces written over it. Every value in it is written exactly once.
#[derive(Clone, Debug)]
pub(super) struct Move {
    pub(super) instr: InstrId,
    pub(super) form: Form,
    pub(super) result: VReg,
    pub(super) base: Option<VReg>,
    /// The undefined ones are left out.
    pub(super) pieces: SmallVec<[Piece; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Extract,
    Build,
    Insert,
}

/// The bits of `value` from `from` on become the bits `to` of the result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub(super) operand: usize,
    pub(super) value: VReg,
    pub(super) from: u32,
    pub(super) to: Span,
}

/// The moves of the reachable blocks. In SSA form, each comes after those of its operands.
pub(super) fn moves(function: &Function, layouts: &mut Layouts<'_>) -> Vec<Move> {
    let mut moves = Vec::new();
    let is_candidate = |instr: &Instr| match instr.role {
        Role::Copy => instr.includes.contains(Includes::SUBREG),
        Role::ExtractSubreg | Role::InsertSubreg | Role::RegSequence => true,
        _ => instr.flags.contains(InstrFlags::GENERIC),
    };
    for &block in function.cfg.reverse_postorder() {
        checkpoint();
        let candidates = function.instrs_of(block).filter(|&instr| is_candidate(&function.instrs[instr]));
        for instr in candidates.filter_map(|instr| Instruction::new(function, instr)) {
            Reader { function, layouts, instr }.read(&mut moves);
        }
    }
    moves
}

struct Reader<'a, 'f> {
    function: &'a Function,
    layouts: &'a mut Layouts<'f>,
    instr: Instruction<'a>,
}

impl Reader<'_, '_> {
    fn read(&mut self, moves: &mut Vec<Move>) -> Option<()> {
        let Instruction { role, operands, is_generic, .. } = self.instr;
        let found = match role {
            Role::Copy if operands.get(1)?.reg()?.subreg.is_some() => self.extract(0, 1, 0)?,
            Role::ExtractSubreg if !operands.get(1)?.reg()?.is_partial() => {
                let part = self.part(1, 2)?;
                self.extract(0, 1, part.offset)?
            }
            Role::InsertSubreg => {
                let part = self.part(0, 3)?;
                self.assemble(Form::Insert, &[(2, part)])?
            }
            Role::RegSequence => {
                let parts = (1..operands.len()).step_by(2).map(|index| Some((index, self.part(0, index + 1)?)));
                let parts: Vec<_> = parts.collect::<Option<_>>()?;
                self.assemble(Form::Build, &parts)?
            }
            _ if is_generic => return self.read_generic(moves),
            _ => return None,
        };
        moves.push(found);
        Some(())
    }

    fn read_generic(&mut self, moves: &mut Vec<Move>) -> Option<()> {
        let last = self.instr.operands.len().checked_sub(1)?;
        let found = match self.instr.generic? {
            Generic::ExtractVectorElt | Generic::ExtractSubvector => {
                let offset = self.element_offset(1, 2)?;
                self.extract(0, 1, offset)?
            }
            Generic::InsertVectorElt | Generic::InsertSubvector => {
                let part = Span { offset: self.element_offset(0, 3)?, bits: self.bits(2)? };
                self.assemble(Form::Insert, &[(2, part)])?
            }
            Generic::BuildVector | Generic::ConcatVectors => {
                let bits = self.bits(1)?;
                let part = |index: usize| Some((index, Span { offset: bits.checked_mul(index as u32 - 1)?, bits }));
                self.assemble(Form::Build, &(1..=last).map(part).collect::<Option<Vec<_>>>()?)?
            }
            Generic::UnmergeValues => {
                let bits = self.bits(0)?;
                moves.extend((0..last).filter_map(|index| self.extract(index, last, bits.checked_mul(index as u32)?)));
                return Some(());
            }
            _ => return None,
        };
        moves.push(found);
        Some(())
    }

    fn extract(&mut self, result: usize, source: usize, offset: u32) -> Option<Move> {
        let result = self.result(result)?;
        let to = Span { offset: 0, bits: self.layouts.shape(result)?.bits };
        let piece = self.piece(source, offset, to)?;
        let is_real = self.layouts.shape(piece.value)?.is_vector && self.reads(source);
        is_real.then(|| Move {
            instr: self.instr.id,
            form: Form::Extract,
            result,
            base: None,
            pieces: smallvec![piece],
        })
    }

    /// `parts` are operands, and where each goes in the result.
    fn assemble(&mut self, form: Form, parts: &[(usize, Span)]) -> Option<Move> {
        let result = self.result(0)?;
        let shape = self.layouts.shape(result).filter(|shape| shape.is_vector)?;
        let mut pieces = SmallVec::new();
        for &(index, to) in parts {
            if to.offset.checked_add(to.bits)? > shape.bits {
                return None;
            }
            if !self.is_undefined(index) {
                pieces.push(self.piece(index, 0, to)?);
            }
        }
        let mut base = None;
        if form == Form::Insert && !self.is_undefined(1) {
            let is_whole = self.bits(1) == Some(shape.bits) && self.subreg(1).is_none();
            base = Some(is_whole.then_some(self.value(1)?)?);
        }
        Some(Move { instr: self.instr.id, form, result, base, pieces })
    }

    fn piece(&mut self, index: usize, offset: u32, to: Span) -> Option<Piece> {
        let value = self.value(index)?;
        let bits = self.bits(index)?;
        let read =
            self.subreg(index).map_or(Some(Span { offset: 0, bits }), |index| self.layouts.part(value, index))?;
        (offset.checked_add(to.bits)? <= read.bits).then_some(Piece {
            operand: index,
            value,
            from: read.offset + offset,
            to,
        })
    }

    fn result(&self, index: usize) -> Option<VReg> {
        self.value(index).filter(|&vreg| self.function.defs(vreg)[0].instr == self.instr.id)
    }

    fn value(&self, index: usize) -> Option<VReg> {
        let operand = self.instr.reg(index)?;
        operand.vreg().filter(|&vreg| !operand.has_unknown_subreg && self.function.single_def(vreg).is_some())
    }

    fn subreg(&self, index: usize) -> Option<SubRegIdx> {
        self.instr.reg(index)?.subreg
    }

    fn bits(&mut self, index: usize) -> Option<u32> {
        let vreg = self.instr.reg(index)?.vreg()?;
        Some(self.layouts.shape(vreg)?.bits)
    }

    fn reads(&self, index: usize) -> bool {
        self.instr.reg(index).is_none_or(|reg| reg.reads())
    }

    /// Whether the operand only fills a gap. An `IMPLICIT_DEF` that is taken apart stands for a real vector.
    fn is_undefined(&self, index: usize) -> bool {
        let whole = if self.subreg(index).is_none() { self.value(index) } else { None };
        !self.reads(index)
            || whole.is_some_and(|vreg| self.function.instrs[self.function.defs(vreg)[0].instr].is_undef())
    }

    /// The part of operand `vector` that the sub-register index in operand `index` selects.
    fn part(&mut self, vector: usize, index: usize) -> Option<Span> {
        let &Operand::SubregIndex(Some(index)) = self.instr.operands.get(index)? else { return None };
        self.layouts.part(self.value(vector)?, index)
    }

    /// The first bit of the element of operand `vector` that operand `index`, a constant, numbers.
    fn element_offset(&mut self, vector: usize, index: usize) -> Option<u32> {
        let number = self.instr.operands.get(index)?.imm().or_else(|| {
            let def = self.function.defs(self.value(index)?)[0].instr;
            let is_constant = self.function.instrs[def].generic == Some(Generic::Constant);
            if is_constant { self.function.operands(def).get(1)?.int() } else { None }
        })?;
        self.layouts.shape(self.value(vector)?)?.element.checked_mul(number.try_into().ok()?)
    }
}

//! What is known of an instruction's results, given what is known of its operands.

use mir_model::ir::{FrameObject, Function, Instruction, Operand, VReg};
use mir_model::meaning::{Meaning, Node, Op, Sign, Value, mask};
use mir_model::target::Generic;
use mir_syntax::ast::RefKind;
use smallvec::{SmallVec, smallvec};

use super::Bits;

/// A value of any width in pieces, the lowest first.
pub(super) type Pieces = SmallVec<[Bits; 1]>;

pub(super) fn unknown(width: u32) -> Pieces {
    (0..width).step_by(64).map(|offset| Bits::unknown(64.min(width - offset))).collect()
}

/// The `width` bits from `offset` on. What lies beyond `pieces` is unknown.
pub(super) fn slice(pieces: &[Bits], offset: u32, width: u32) -> Pieces {
    let mut found = Pieces::new();
    let mut start = 0;
    for piece in pieces {
        let (from, to) = (offset.max(start), (offset + width).min(start + piece.width));
        found.extend((from < to).then(|| piece.slice(from - start, to - from)));
        start += piece.width;
    }
    found.extend(unknown((offset + width).saturating_sub(start.max(offset))));
    found
}

/// `pieces` have at most 64 bits.
pub(super) fn joined(pieces: &[Bits]) -> Bits {
    pieces.iter().copied().reduce(Bits::below).expect("a value has bits")
}

/// Buffers that serve one instruction after another.
#[derive(Default)]
pub(super) struct Transfer {
    meaning: Meaning,
    values: Vec<Pieces>,
}

impl Transfer {
    /// Calls `set` with each result that `instr` is known to have. It is a generic instruction.
    pub(super) fn run(
        &mut self,
        instr: &Instruction<'_>,
        read: impl Fn(usize) -> Pieces,
        mut set: impl FnMut(VReg, &[Bits]),
    ) {
        if let Some((result, bits)) = instr.vreg(0).zip(promised(instr, &read)) {
            return set(result, &[bits]);
        }
        self.meaning.read(instr);
        self.values.clear();
        for &(ref node, width) in &self.meaning.nodes {
            let value = match *node {
                Node::Operand(index) => match instr.operands[index] {
                    Operand::Frame(object) if width <= 64 => smallvec![frame_address(instr.function, object, width)],
                    _ => slice(&read(index), 0, width),
                },
                Node::Apply(op, ref operands) => self.apply(op, width, operands),
                Node::SetOperand(index, value) => {
                    instr.vreg(index).into_iter().for_each(|vreg| set(vreg, self.pieces(value)));
                    Pieces::new()
                }
                _ => unknown(width),
            };
            self.values.push(value);
        }
    }

    fn pieces(&self, value: Value) -> &[Bits] {
        &self.values[value.node as usize]
    }

    fn apply(&self, op: Op, width: u32, operands: &[Value]) -> Pieces {
        let bits = |value| joined(self.pieces(value));
        match (op, operands) {
            (Op::Const(value), _) => {
                let piece = |offset: u32| Bits::constant(64.min(width - offset), if offset == 0 { value } else { 0 });
                (0..width).step_by(64).map(piece).collect()
            }
            (Op::Slice(offset), &[whole]) => slice(self.pieces(whole), offset, width),
            (Op::Concat, _) => operands.iter().flat_map(|&part| self.pieces(part)).copied().collect(),
            (Op::Promised(_), &[value, _]) => self.pieces(value).into(),
            (Op::Select, &[condition, a, b]) => match bits(condition).value() {
                Some(bit) => self.pieces(if bit == 1 { a } else { b }).into(),
                None if width <= 64 => smallvec![bits(a).either(bits(b)).and_also(self.extreme(condition, a, b))],
                None => {
                    let piece = |value, offset| joined(&slice(self.pieces(value), offset, 64.min(width - offset)));
                    (0..width).step_by(64).map(|offset| piece(a, offset).either(piece(b, offset))).collect()
                }
            },
            (_, &[a] | &[a, _]) if op.is_arithmetic() => {
                smallvec![Bits::apply(op, width, bits(a), bits(operands[operands.len() - 1]))]
            }
            _ => unknown(width),
        }
    }

    /// The range of a choice between `a` and `b`, if that is a minimum, a maximum or an absolute value.
    fn extreme(&self, condition: Value, a: Value, b: Value) -> Bits {
        let (sign, is_minimum) = match &self.meaning.nodes[condition.node as usize].0 {
            Node::Apply(Op::Less(sign), compared) if compared[..] == [a, b] => (*sign, true),
            Node::Apply(Op::Less(sign), compared) if compared[..] == [b, a] => (*sign, false),
            Node::Apply(Op::Slice(top), tested) if tested[..] == [b] && top + 1 == b.bits && self.negates(a, b) => {
                let (least, most) = joined(self.pieces(b)).bounds(Sign::Signed);
                return Bits::between(a.bits, 0, most.max(-least));
            }
            _ => return Bits::unknown(a.bits),
        };
        let [first, second] = [a, b].map(|it| joined(self.pieces(it)).bounds(sign));
        let pick = if is_minimum { i128::min } else { i128::max };
        Bits::between(a.bits, pick(first.0, second.0), pick(first.1, second.1))
    }

    fn negates(&self, a: Value, b: Value) -> bool {
        matches!(&self.meaning.nodes[a.node as usize].0, Node::Apply(Op::Sub, both)
            if both[1] == b && joined(self.pieces(both[0])).value() == Some(0))
    }
}

/// The results that rest on a promise, which their meaning leaves out.
fn promised(instr: &Instruction<'_>, read: impl Fn(usize) -> Pieces) -> Option<Bits> {
    let function = instr.function;
    let width = function.element_bits(instr.ty(0).filter(|ty| ty.lanes == 0)?);
    let source = || {
        let width = function.element_bits(instr.ty(1).filter(|ty| ty.lanes == 0)?);
        (1..=64).contains(&width).then(|| joined(&slice(&read(1), 0, width)))
    };
    let count = |op| {
        let source = source()?;
        let (least, most) = Bits::apply(op, 64, source, source).bounds(Sign::Unsigned);
        Some(Bits::between(width, least, most.min((source.width - 1).into()).max(least)))
    };
    let loaded = || u32::try_from(function.memory(instr.id).next()?.bits()?).ok().filter(|it| (1..width).contains(it));
    match instr.generic.filter(|_| (1..=64).contains(&width))? {
        Generic::AssertAlign => {
            let aligned = Bits::new(width, mask(instr.imm(2)?.checked_ilog2()?), 0, 1);
            Some(source().filter(|it| it.width == width)?.and_also(aligned))
        }
        Generic::CtlzZeroUndef => count(Op::LeadingZeros),
        Generic::CttzZeroUndef => count(Op::TrailingZeros),
        // These hold even where the load has a range, and so no meaning.
        Generic::ZextLoad => Some(Bits::new(width, !mask(loaded()?), 0, 1)),
        Generic::SextLoad => Some(Bits::new(width, 0, 0, width - loaded()? + 1)),
        _ => None,
    }
}

fn frame_address(function: &Function, object: FrameObject, width: u32) -> Bits {
    let declared = match object {
        FrameObject::Stack(number) => function.object(RefKind::Stack, number),
        FrameObject::Fixed(number) => function.object(RefKind::FixedStack, number),
    };
    let power = declared.and_then(|it| it.layout.alignment?.checked_ilog2());
    Bits::new(width, mask(power.unwrap_or(0)), 0, 1)
}

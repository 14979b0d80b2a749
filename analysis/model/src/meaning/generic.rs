//! The defined meaning of GlobalISel's opcodes. That of a vector is the scalar's in each lane.

use mir_syntax::ast::{AccessMetadata, MiFlags, Outcomes, Predicate, RefKind};
use smallvec::SmallVec;

use super::Sign::{Signed, Unsigned};
use super::builder::Builder;
use super::{FloatOp, Key, Node, Op, Sign, Value};
use crate::ir::{Operand, SymbolBase};
use crate::target::Generic as G;

/// The flags that make a result poison where they are untrue.
pub const POISON_FLAGS: MiFlags = MiFlags::NUW
    .union(MiFlags::NSW)
    .union(MiFlags::EXACT)
    .union(MiFlags::DISJOINT)
    .union(MiFlags::NNEG)
    .union(MiFlags::NNAN)
    .union(MiFlags::NINF);

/// The flags that let a floating-point result be another.
const LICENCES: MiFlags = MiFlags::NSZ
    .union(MiFlags::ARCP)
    .union(MiFlags::CONTRACT)
    .union(MiFlags::AFN)
    .union(MiFlags::REASSOC)
    .union(MiFlags::NNAN)
    .union(MiFlags::NINF);

/// A longer vector is one unknown value.
const MOST_LANES: u32 = 64;

type Values = SmallVec<[Value; 4]>;

pub(super) fn describe(m: &Builder<'_>, generic: G) -> Option<()> {
    if (0..m.count())
        .any(|index| m.instr.ty(index).is_some_and(|ty| ty.is_scalable || u32::from(ty.lanes) > MOST_LANES))
    {
        return None;
    }
    match generic {
        G::Br => {}
        G::BrCond => m.emit(Node::Branch(m.get(0, 1))),
        G::BrIndirect => m.emit(Node::Dispatch(m.whole(0))),
        G::BrJt => m.emit(Node::Dispatch(m.apply(Op::Unknown(m.key_of(1)), 64, &[m.zext(m.whole(2), 64)]))),
        G::Store => m.store(m.whole(1), m.get(0, accessed_bits(m, 0)?)),
        G::IndexedLoad | G::IndexedSextLoad | G::IndexedZextLoad | G::IndexedStore => indexed(m, generic)?,
        G::UnmergeValues => {
            let (whole, bits) = (m.whole(m.count().checked_sub(1)?), m.bits(0)?);
            (0..m.count() - 1).for_each(|index| m.set(index, m.slice(whole, index as u32 * bits, bits)));
        }
        G::UAddo | G::USubo | G::SAddo | G::SSubo | G::UMulo | G::SMulo | G::UAdde | G::USube => {
            with_overflow(m, generic)?
        }
        _ => match regrouped(m, generic) {
            Some(value) => (value.bits == m.bits(0)?).then(|| m.set(0, value))?,
            None => m.set(0, by_lane(m, generic)?),
        },
    }
    Some(())
}

/// The results that are the bits of their operands, of memory, or of a constant.
fn regrouped(m: &Builder<'_>, generic: G) -> Option<Value> {
    let bits = m.bits(0)?;
    let sources = || 1..m.count();
    let position = |index| u32::try_from(m.imm(index)?).ok();
    let load = |sign| Some(m.extend(sign, m.load(m.whole(1), accessed_bits(m, 0)?), bits));
    Some(match generic {
        G::Constant | G::FConstant | G::FrameIndex | G::GlobalValue => m.get(1, bits),
        G::ConstantFoldBarrier | G::AssertAlign => m.whole(1),
        G::Bitcast if !m.function().subtarget.is_big_endian() => m.whole(1),
        G::MergeValues | G::BuildVector | G::ConcatVectors => {
            m.concat(&sources().map(|it| m.whole(it)).collect::<Values>())
        }
        G::BuildVectorTrunc => m.concat(&sources().map(|it| m.get(it, bits / lanes(m, 0))).collect::<Values>()),
        G::Extract => m.slice(m.whole(1), position(2)?, bits),
        G::Insert => {
            let (whole, part, start) = (m.whole(1), m.whole(2), position(3)?);
            let end = start.checked_add(part.bits).filter(|&end| end <= bits)?;
            let parts = [
                (start > 0).then(|| m.slice(whole, 0, start)),
                Some(part),
                (end < bits).then(|| m.slice(whole, end, bits - end)),
            ];
            m.concat(&parts.into_iter().flatten().collect::<Values>())
        }
        G::ExtractVectorElt => {
            let (vector, index) = (split(m, 1)?, m.whole(2));
            let choose = |chosen, (at, &lane): (usize, &Value)| m.select(is_lane(m, index, at), lane, chosen);
            vector.iter().enumerate().fold(m.apply(Op::Undef, bits, &[]), choose)
        }
        G::InsertVectorElt => {
            let (vector, element, index) = (split(m, 1)?, m.whole(2), m.whole(3));
            let choose = |(at, &lane): (usize, &Value)| m.select(is_lane(m, index, at), element, lane);
            let is_inside = m.compare(Op::Less(Unsigned), index, m.constant(vector.len() as i64, index.bits));
            let inserted = m.concat(&vector.iter().enumerate().map(choose).collect::<Values>());
            m.select(is_inside, inserted, m.apply(Op::Undef, bits, &[]))
        }
        G::ShuffleVector => {
            let &Operand::ShuffleMask(chosen) = m.operand(3)? else { return None };
            let both: Values = split(m, 1)?.into_iter().chain(split(m, 2)?).collect();
            let lane = |at: &Option<i64>| match *at {
                Some(at @ 0..) => both.get(usize::try_from(at).ok()?).copied(),
                _ => Some(m.apply(Op::Undef, both.first()?.bits, &[])),
            };
            m.concat(&m.function().literals.shuffles[chosen].iter().map(lane).collect::<Option<Values>>()?)
        }
        G::Load if let Some(value) = pooled_constant(m, bits) => m.constant(value, bits),
        G::Load => any_extend(m, m.load(m.whole(1), accessed_bits(m, 0)?), bits),
        G::ZextLoad => load(Unsigned)?,
        G::SextLoad => load(Signed)?,
        _ => return None,
    })
}

/// A load or a store that also moves its base, before the access or after it.
fn indexed(m: &Builder<'_>, generic: G) -> Option<()> {
    let base = m.whole(2);
    let moved = m.op(Op::Add, base, m.sext(m.whole(3), base.bits));
    let address = if m.imm(4)? == 0 { base } else { moved };
    if generic == G::IndexedStore {
        m.store(address, m.get(1, accessed_bits(m, 1)?));
        m.set(0, moved);
        return Some(());
    }
    let (loaded, bits) = (m.load(address, accessed_bits(m, 0)?), m.bits(0)?);
    m.set(
        0,
        match generic {
            G::IndexedSextLoad => m.sext(loaded, bits),
            G::IndexedZextLoad => m.zext(loaded, bits),
            _ => any_extend(m, loaded, bits),
        },
    );
    m.set(1, moved);
    Some(())
}

/// The bits of the scalar that a load takes from the constant pool. A dump does not give its type.
fn pooled_constant(m: &Builder<'_>, bits: u32) -> Option<i64> {
    let function = m.function();
    let address = function.single_def(m.instr.vreg(1)?)?.instr;
    let symbol = function.symbol(function.operands(address).get(1)?)?;
    let is_whole =
        function.instrs[address].generic == Some(G::ConstantPool) && symbol.offset == 0 && accessed_bits(m, 0)? == bits;
    let (SymbolBase::Constant(number), true) = (&symbol.base, is_whole && lanes(m, 0) == 1) else { return None };
    let written = &function.text[function.object(RefKind::Constant, *number)?.contents];
    let literal = written
        .split(", align")
        .next()
        .filter(|it| !it.contains(['<', '[', '{']))?
        .trim_matches('\'')
        .rsplit(' ')
        .next()?;
    let double = || {
        literal
            .parse()
            .ok()
            .or_else(|| Some(f64::from_bits(u64::from_str_radix(literal.strip_prefix("0x")?, 16).ok()?)))
    };
    match bits {
        _ if let Ok(value) = literal.parse() => Some(value),
        32 => Some((double()? as f32).to_bits().into()),
        64 => Some(double()?.to_bits() as i64),
        _ => None,
    }
}

/// Returns `None` where the access is not simply the low bits of operand `index`, or has a promised range.
fn accessed_bits(m: &Builder<'_>, index: usize) -> Option<u32> {
    let access = m.function().memory(m.instr.id).next()?;
    let own = m.bits(index)?;
    let bits = access.bits().map_or(Some(own), |bits| u32::try_from(bits).ok())?;
    let is_plain = bits == own || (bits < own && lanes(m, index) == 1);
    (is_plain && bits % 8 == 0 && access.metadata(AccessMetadata::Range).is_none()).then_some(bits)
}

fn lanes(m: &Builder<'_>, index: usize) -> u32 {
    m.instr.ty(index).map_or(1, |ty| ty.lanes.max(1).into())
}

fn split(m: &Builder<'_>, index: usize) -> Option<Values> {
    let (count, whole) = (lanes(m, index), m.get(index, m.bits(index)?));
    Some((0..count).map(|lane| m.slice(whole, lane * (whole.bits / count), whole.bits / count)).collect())
}

fn is_lane(m: &Builder<'_>, index: Value, lane: usize) -> Value {
    m.compare(Op::Equal, index, m.constant(lane as i64, index.bits))
}

fn any_extend(m: &Builder<'_>, value: Value, bits: u32) -> Value {
    if bits > value.bits { m.concat(&[value, m.apply(Op::Undef, bits - value.bits, &[])]) } else { m.zext(value, bits) }
}

fn by_lane(m: &Builder<'_>, generic: G) -> Option<Value> {
    let count = lanes(m, 0);
    let bits = m.bits(0)? / count;
    let registers = (1..m.count()).filter(|&index| m.instr.reg(index).is_some());
    let sources: SmallVec<[Values; 3]> = registers.map(|index| split(m, index)).collect::<Option<_>>()?;
    if sources.iter().any(|source| source.len() != count as usize && source.len() != 1) {
        return None;
    }
    let promised = m.instr.syntax.flags & POISON_FLAGS;
    let lane = |lane: usize| {
        let operands: Values = sources.iter().map(|source| source[lane % source.len()]).collect();
        let value = scalar(m, generic, bits, &operands).filter(|value| value.bits == bits)?;
        if promised.is_empty() && (operands.len() != 2 || generic == G::PtrAdd) {
            return Some(value);
        }
        let broken = breaks_promise(m, generic, promised, value, &operands);
        Some(m.apply(Op::Promised(promised), bits, &[value, broken]))
    };
    let results: Values = (0..count as usize).map(lane).collect::<Option<_>>()?;
    Some(if let [only] = results[..] { only } else { m.concat(&results) })
}

fn scalar(m: &Builder<'_>, generic: G, bits: u32, operands: &[Value]) -> Option<Value> {
    let width = || u32::try_from(m.imm(2)?).ok();
    let less = |sign, a, b| m.compare(Op::Less(sign), a, b);
    Some(match (generic, operands) {
        (G::Trunc | G::Zext | G::PtrToInt | G::IntToPtr, &[a]) => m.zext(a, bits),
        (G::Sext, &[a]) => m.sext(a, bits),
        (G::AnyExt, &[a]) => any_extend(m, a, bits),
        (G::SextInReg | G::AssertSext, &[a]) => m.sext(m.slice(a, 0, width()?), bits),
        (G::AssertZext, &[a]) => m.zext(m.slice(a, 0, width()?), bits),
        (G::Abs, &[a]) => m.select(m.slice(a, bits - 1, 1), m.negate(a), a),
        (G::Ctlz, &[a]) => m.apply(Op::LeadingZeros, bits, &[a]),
        (G::Cttz, &[a]) => m.apply(Op::TrailingZeros, bits, &[a]),
        (G::Ctpop, &[a]) => m.apply(Op::Ones, bits, &[a]),
        (G::Bswap, &[a]) => m.concat(&(0..bits / 8).rev().map(|byte| m.slice(a, 8 * byte, 8)).collect::<Values>()),
        (G::PtrAdd, &[a, b]) => m.op(Op::Add, a, m.sext(b, bits)),
        (G::SMin, &[a, b]) => m.select(less(Signed, a, b), a, b),
        (G::SMax, &[a, b]) => m.select(less(Signed, b, a), a, b),
        (G::UMin, &[a, b]) => m.select(less(Unsigned, a, b), a, b),
        (G::UMax, &[a, b]) => m.select(less(Unsigned, b, a), a, b),
        (G::Rotr, &[a, by]) => funnel(m, false, a, a, by)?,
        (G::Rotl, &[a, by]) => funnel(m, true, a, a, by)?,
        (G::Fshr, &[a, b, by]) => funnel(m, false, a, b, by)?,
        (G::Fshl, &[a, b, by]) => funnel(m, true, a, b, by)?,
        (G::Ubfx | G::Sbfx, &[a, low, count]) => {
            let above = m.op(Op::Sub, m.constant(bits.into(), count.bits), count);
            let at_top = m.op(Op::Shl, a, m.op(Op::Sub, above, low));
            m.op(Op::Shr(if generic == G::Sbfx { Signed } else { Unsigned }), at_top, above)
        }
        (G::Select, &[condition, a, b]) => m.select(m.slice(condition, 0, 1), a, b),
        (G::ICmp | G::FCmp, &[a, b]) => {
            let &Operand::Predicate(predicate) = m.operand(1)? else { return None };
            m.extend(truth(m), compare(m, predicate, a, b), bits)
        }
        (_, &[a, b]) if let Some(op) = integer_op(generic) => m.op(op, a, b),
        _ => float(m, generic, bits, operands)?,
    })
}

fn integer_op(generic: G) -> Option<Op> {
    Some(match generic {
        G::Add => Op::Add,
        G::Sub => Op::Sub,
        G::Mul => Op::Mul,
        G::UMulh => Op::MulHigh(Unsigned),
        G::SMulh => Op::MulHigh(Signed),
        G::UDiv => Op::Div(Unsigned),
        G::SDiv => Op::Div(Signed),
        G::URem => Op::Rem(Unsigned),
        G::SRem => Op::Rem(Signed),
        G::And | G::PtrMask => Op::And,
        G::Or => Op::Or,
        G::Xor => Op::Xor,
        G::Shl => Op::Shl,
        G::LShr => Op::Shr(Unsigned),
        G::AShr => Op::Shr(Signed),
        _ => return None,
    })
}

/// A float that may be rounded otherwise is an unknown function of its lane.
fn float(m: &Builder<'_>, generic: G, bits: u32, operands: &[Value]) -> Option<Value> {
    let (op, float_bits) = match (generic, operands) {
        (G::FAdd, [_, _]) => (FloatOp::Add, bits),
        (G::FSub, [_, _]) => (FloatOp::Sub, bits),
        (G::FMul, [_, _]) => (FloatOp::Mul, bits),
        (G::FDiv, [_, _]) => (FloatOp::Div, bits),
        (G::UiToFp, [_]) => (FloatOp::FromInteger(Unsigned), bits),
        (G::SiToFp, [_]) => (FloatOp::FromInteger(Signed), bits),
        (G::FpToUi, [a]) => (FloatOp::ToInteger(Unsigned), a.bits),
        (G::FpToSi, [a]) => (FloatOp::ToInteger(Signed), a.bits),
        (G::FMa | G::FNeg | G::FAbs | G::FSqrt | G::FpExt | G::FpTrunc, _) => {
            return Some(m.apply(Op::Unknown(Key::of((generic.name(), bits))), bits, operands));
        }
        _ => return None,
    };
    if matches!(float_bits, 32 | 64) && !m.instr.syntax.flags.intersects(LICENCES) {
        return Some(m.apply(Op::Float(op), bits, operands));
    }
    let unknown = |operands: &[Value]| m.apply(Op::Unknown(Key::of((op, bits))), bits, operands);
    Some(match *operands {
        [a, b] if Op::Float(op).commutes() => {
            m.push(Node::AnyOf([unknown(&[a, b]), unknown(&[b, a])][..].into()), bits)
        }
        _ => unknown(operands),
    })
}

/// How a comparison widens its bit: vectors have all ones for true on the targets that use GlobalISel.
fn truth(m: &Builder<'_>) -> Sign {
    if lanes(m, 0) > 1 { Signed } else { Unsigned }
}

fn compare(m: &Builder<'_>, predicate: Predicate, a: Value, b: Value) -> Value {
    let (outcomes, all) = match predicate {
        Predicate::Integer { outcomes, .. } => (outcomes, Outcomes::all() - Outcomes::UNORDERED),
        Predicate::Float(outcomes) => (outcomes, Outcomes::all()),
    };
    let Predicate::Integer { is_signed, .. } = predicate else {
        let is_inverted = outcomes.contains(Outcomes::UNORDERED);
        let ordered = if is_inverted { all - outcomes } else { outcomes };
        let is_mirrored = ordered & (Outcomes::LESS | Outcomes::GREATER) == Outcomes::GREATER;
        let ordered = if is_mirrored { ordered ^ (Outcomes::LESS | Outcomes::GREATER) } else { ordered };
        let operands = if is_mirrored { [b, a] } else { [a, b] };
        return m.not_if(is_inverted, m.apply(Op::Unknown(Key::of(Predicate::Float(ordered))), 1, &operands));
    };
    let is_inverted = outcomes.bits().count_ones() == 2;
    let less = Op::Less(if is_signed { Signed } else { Unsigned });
    let only = match if is_inverted { all - outcomes } else { outcomes } {
        Outcomes::LESS => m.compare(less, a, b),
        Outcomes::GREATER => m.compare(less, b, a),
        _ => m.compare(Op::Equal, a, b),
    };
    m.not_if(is_inverted, only)
}

/// Shifts `high` and `low` as one, and gives the half that they are shifted towards.
fn funnel(m: &Builder<'_>, is_left: bool, high: Value, low: Value, by: Value) -> Option<Value> {
    let bits = high.bits.is_power_of_two().then_some(high.bits)?;
    let (near, far) = if is_left { (Op::Shl, Op::Shr(Unsigned)) } else { (Op::Shr(Unsigned), Op::Shl) };
    let (kept, other) = if is_left { (high, low) } else { (low, high) };
    let by = m.zext(by, 64);
    let incoming = m.shift(far, m.with(far, other, 1), m.not(by), bits);
    Some(m.op(Op::Or, m.shift(near, kept, by, bits), incoming))
}

fn with_overflow(m: &Builder<'_>, generic: G) -> Option<()> {
    let (op, sign) = match generic {
        G::UAddo | G::UAdde => (Op::Add, Unsigned),
        G::USubo | G::USube => (Op::Sub, Unsigned),
        G::UMulo => (Op::Mul, Unsigned),
        G::SAddo => (Op::Add, Signed),
        G::SSubo => (Op::Sub, Signed),
        _ => (Op::Mul, Signed),
    };
    let (a, b) = (m.whole(2), m.whole(3));
    let (mut value, mut overflow) = (m.op(op, a, b), overflows(m, op, sign, a, b));
    if matches!(generic, G::UAdde | G::USube) {
        let carry = m.zext(m.get(4, 1), a.bits);
        overflow = m.op(Op::Or, overflow, overflows(m, op, sign, value, carry));
        value = m.op(op, value, carry);
    }
    m.set(0, value);
    m.set(1, m.zext(overflow, m.bits(1)?));
    (lanes(m, 0) == 1).then_some(())
}

fn overflows(m: &Builder<'_>, op: Op, sign: Sign, a: Value, b: Value) -> Value {
    let value = m.op(op, a, b);
    let is_negative = |it: Value| m.slice(it, it.bits - 1, 1);
    let differs = |a, b| m.not(m.compare(Op::Equal, a, b));
    match (op, sign) {
        (Op::Add, Unsigned) => m.compare(Op::Less(Unsigned), value, a),
        (Op::Sub, Unsigned) => m.compare(Op::Less(Unsigned), a, b),
        (Op::Add, Signed) => is_negative(m.op(Op::And, m.op(Op::Xor, value, a), m.op(Op::Xor, value, b))),
        (Op::Sub, Signed) => is_negative(m.op(Op::And, m.op(Op::Xor, value, a), m.op(Op::Xor, a, b))),
        (Op::Mul, _) => {
            let fill = if sign == Signed { m.sext(is_negative(value), a.bits) } else { m.constant(0, a.bits) };
            differs(m.op(Op::MulHigh(sign), a, b), fill)
        }
        _ => differs(m.op(Op::Shr(sign), value, b), a),
    }
}

/// A bit that is set where one of `flags` is untrue.
fn breaks_promise(m: &Builder<'_>, generic: G, flags: MiFlags, value: Value, operands: &[Value]) -> Value {
    let differs = |a, b| m.not(m.compare(Op::Equal, a, b));
    let is_nonzero = |it: Value| differs(it, m.constant(0, it.bits));
    let op = if generic == G::PtrAdd { Some(Op::Add) } else { integer_op(generic) };
    let broken = |flag| {
        let sign = if flag == MiFlags::NSW { Signed } else { Unsigned };
        match (flag, op, operands) {
            (MiFlags::NUW | MiFlags::NSW, Some(op @ (Op::Add | Op::Sub | Op::Mul)), &[a, b]) => {
                overflows(m, op, sign, a, m.sext(b, a.bits))
            }
            (MiFlags::NUW | MiFlags::NSW, Some(Op::Shl), &[a, b]) => overflows(m, Op::Shl, sign, a, b),
            (MiFlags::NUW | MiFlags::NSW, None, &[a]) if a.bits <= 64 => differs(m.extend(sign, value, a.bits), a),
            (MiFlags::DISJOINT, Some(Op::Or), &[a, b]) => is_nonzero(m.op(Op::And, a, b)),
            (MiFlags::EXACT, Some(Op::Shr(_)), &[a, b]) => differs(m.op(Op::Shl, value, b), a),
            (MiFlags::EXACT, Some(Op::Div(sign)), &[a, b]) => is_nonzero(m.op(Op::Rem(sign), a, b)),
            (MiFlags::NNEG, None, &[a]) => m.slice(a, a.bits - 1, 1),
            _ => m.apply(Op::Unknown(Key::of(flag)), 1, &[value]),
        }
    };
    flags.iter().map(broken).reduce(|a, b| m.op(Op::Or, a, b)).unwrap_or_else(|| m.constant(0, 1))
}

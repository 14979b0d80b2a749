//! The operations that an instruction's meaning is made of, and their values.

use std::hash::{Hash, Hasher};

use mir_syntax::ast::MiFlags;

/// Each has a width in bits, and operands. Arithmetic is on at most 64 bits, and wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Zero-extended, if it is wider.
    Const(u64),
    Undef,
    /// A value that comes from outside. Equal keys mean the same value.
    Input(Key),
    /// The address of a global or of a frame object, which overlaps no other.
    Object(Key),
    /// The bits of its operand from this one on.
    Slice(u32),
    /// The lowest operand first.
    Concat,
    Sext,
    Add,
    Sub,
    Mul,
    MulHigh(Sign),
    Div(Sign),
    Rem(Sign),
    And,
    Or,
    Xor,
    /// The amount may have any width. One that is too large gives poison.
    Shl,
    Shr(Sign),
    LeadingZeros,
    TrailingZeros,
    Ones,
    Equal,
    Less(Sign),
    /// One bit, the value if it is set, and the value if not.
    Select,
    Float(FloatOp),
    /// A processor's condition flags.
    Flags(FlagSource),
    /// Whether such flags pass a test.
    Holds(Test),
    /// The value of its operand, or poison if these flags of a generic instruction are untrue.
    Promised(MiFlags),
    /// Some function of its operands. Equal keys mean the same function.
    Unknown(Key),
    /// Its operand, of which the instruction may need only a part, or which only bounds what it computes.
    Partly,
    /// One of the results of the instruction that its operand stands for.
    Result(u32),
    /// Memory, and an address.
    Load,
    /// The act of storing at an address a value.
    Store,
    /// Memory, and an act that is then done.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

/// On IEEE numbers of 32 or 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    FromInteger(Sign),
    /// A value that does not fit gives poison.
    ToInteger(Sign),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FlagSource {
    /// Two values, which are compared.
    Difference,
    Sum,
    /// A result that cannot have overflowed.
    Logic,
    /// A result, of which only the sign is told, and whether it is zero.
    Other,
}

/// By what it means after a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Equal,
    Less(Sign),
    AtMost(Sign),
    Negative,
    Overflow,
    Parity,
}

/// Stands for a name or a description, in any function. It is a hash, long enough that two are taken never to collide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    pub fn of(value: impl Hash) -> Self {
        let mut key = Self(0);
        value.hash(&mut key);
        key
    }
}

impl Hasher for Key {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        for word in bytes.chunks(8) {
            self.write_u64(word.iter().fold(word.len() as u64, |all, &byte| all.rotate_left(8) ^ u64::from(byte)));
        }
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = mix(self.0, word);
    }
}

/// A hash in which each bit depends on every bit of both.
#[inline]
pub fn mix(state: u64, word: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    fold(fold(state ^ 0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15) ^ word, 0xd6e8_feb8_6659_fd93)
}

/// The low `bits` of a word.
#[inline]
pub fn mask(bits: u32) -> u64 {
    if bits >= 64 { u64::MAX } else { (1 << bits) - 1 }
}

#[inline]
pub fn signed(value: u64, bits: u32) -> i64 {
    let unused = 64 - bits.clamp(1, 64);
    (value << unused).cast_signed() >> unused
}

impl Sign {
    #[inline]
    pub fn extend(self, value: u64, bits: u32) -> i128 {
        if self == Self::Signed { signed(value, bits).into() } else { value.into() }
    }
}

impl Op {
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(
            self,
            Add | Mul
                | MulHigh(_)
                | And
                | Or
                | Xor
                | Equal
                | Float(FloatOp::Add | FloatOp::Mul)
                | Flags(FlagSource::Sum)
        )
    }

    /// Whether [`Self::evaluate`] knows it.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(self, Sext | Add | Sub | Mul | MulHigh(_) | Div(_) | Rem(_) | And | Or | Xor | Shl | Shr(_))
            || matches!(self, LeadingZeros | TrailingZeros | Ones | Equal | Less(_) | Float(_))
    }

    /// The result of `bits` for operands `a`, which has `from` bits, and `b`. Returns `None` for poison.
    #[inline]
    pub fn evaluate(self, bits: u32, from: u32, a: u64, b: u64) -> Option<u64> {
        let is_in_range = b < bits.into();
        let value = match self {
            Self::Sext => signed(a, from) as u64,
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh(sign) => (sign.extend(a, bits).wrapping_mul(sign.extend(b, bits)) >> bits) as u64,
            Self::Div(Sign::Unsigned) => a.checked_div(b)?,
            Self::Rem(Sign::Unsigned) => a.checked_rem(b)?,
            Self::Div(Sign::Signed) => signed(a, bits).checked_div(signed(b, bits))? as u64,
            Self::Rem(Sign::Signed) => signed(a, bits).checked_rem(signed(b, bits))? as u64,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl if is_in_range => a << b,
            Self::Shr(sign) if is_in_range => (sign.extend(a, bits) >> b) as u64,
            Self::LeadingZeros => (a.leading_zeros() - (64 - from)).into(),
            Self::TrailingZeros => a.trailing_zeros().min(from).into(),
            Self::Ones => a.count_ones().into(),
            Self::Equal => (a == b).into(),
            Self::Less(sign) => (sign.extend(a, from) < sign.extend(b, from)).into(),
            Self::Float(op) => op.evaluate(bits, from, a, b)?,
            _ => return None,
        };
        Some(value & mask(bits))
    }
}

impl FloatOp {
    /// A NaN counts as poison, since its bits are not defined.
    fn evaluate(self, bits: u32, from: u32, a: u64, b: u64) -> Option<u64> {
        let read = |word: u64| if from == 32 { f32::from_bits(word as u32).into() } else { f64::from_bits(word) };
        // A double has enough digits that rounding twice does no harm in these four.
        let value = match self {
            Self::Add => read(a) + read(b),
            Self::Sub => read(a) - read(b),
            Self::Mul => read(a) * read(b),
            Self::Div => read(a) / read(b),
            Self::FromInteger(sign) if bits == 32 => (sign.extend(a, from) as f32).into(),
            Self::FromInteger(sign) => sign.extend(a, from) as f64,
            Self::ToInteger(sign) => {
                let whole = read(a) as i128;
                let fits = !read(a).is_nan() && sign.extend(whole as u64 & mask(bits), bits) == whole;
                return fits.then_some(whole as u64);
            }
        };
        (!value.is_nan()).then(|| if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arithmetic_wraps_at_its_width_and_knows_its_poison() {
        let of_bytes = |op: Op, a, b| op.evaluate(8, 8, a, b);
        assert_eq!(of_bytes(Op::Add, 200, 100), Some(44));
        assert_eq!(of_bytes(Op::MulHigh(Sign::Unsigned), 255, 255), Some(254));
        assert_eq!(of_bytes(Op::MulHigh(Sign::Signed), 255, 255), Some(0));
        assert_eq!(of_bytes(Op::Div(Sign::Signed), 249, 2), Some(253));
        assert_eq!(of_bytes(Op::Shr(Sign::Signed), 128, 7), Some(255));
        assert_eq!(of_bytes(Op::LeadingZeros, 0, 0), Some(8));
        assert_eq!([of_bytes(Op::Shl, 1, 8), of_bytes(Op::Rem(Sign::Unsigned), 1, 0)], [None; 2]);
        let truncate = |sign, value: f64| Op::Float(FloatOp::ToInteger(sign)).evaluate(8, 64, value.to_bits(), 0);
        assert_eq!([truncate(Sign::Signed, -2.7), truncate(Sign::Unsigned, -2.7)], [Some(254), None]);
    }
}

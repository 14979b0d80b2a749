//! What is known of a number of at most 64 bits, and what each operation makes of it.

use mir_model::meaning::{Op, Sign, mask, signed};

/// LLVM's `KnownBits`, with its count of sign bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub width: u32,
    pub zeros: u64,
    pub ones: u64,
    /// How many of the top bits are alike; at least one.
    pub sign_bits: u32,
}

impl Bits {
    /// Known bits and sign bits each add to the other.
    pub(super) fn new(width: u32, zeros: u64, ones: u64, sign_bits: u32) -> Self {
        let sign_bits = sign_bits.clamp(1, width);
        let copies = mask(width) & !mask(width - sign_bits);
        let [zeros, ones] = [zeros, ones].map(|it| it & mask(width) | if it & copies == 0 { 0 } else { copies });
        // A contradiction comes from poison, or from code that never runs.
        if zeros & ones != 0 {
            return Self::unknown(width);
        }
        let leading = |known: u64| (known << (64 - width)).leading_ones();
        Self { width, zeros, ones, sign_bits: sign_bits.max(leading(zeros)).max(leading(ones)) }
    }

    pub(super) fn unknown(width: u32) -> Self {
        Self { width, zeros: 0, ones: 0, sign_bits: 1 }
    }

    pub(super) fn constant(width: u32, value: u64) -> Self {
        Self::new(width, !value, value, 1)
    }

    pub fn value(self) -> Option<u64> {
        (self.zeros | self.ones == mask(self.width)).then_some(self.ones)
    }

    pub fn is_unknown(self) -> bool {
        self == Self::unknown(self.width)
    }

    pub fn leading_zeros(self) -> u32 {
        (self.zeros << (64 - self.width)).leading_ones()
    }

    pub fn leading_ones(self) -> u32 {
        (self.ones << (64 - self.width)).leading_ones()
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// The bits that may be set.
    pub fn possible(self) -> u64 {
        !self.zeros & mask(self.width)
    }

    /// What holds of both.
    pub(super) fn either(self, other: Self) -> Self {
        Self::new(self.width, self.zeros & other.zeros, self.ones & other.ones, self.sign_bits.min(other.sign_bits))
    }

    /// Two accounts of one value, together.
    pub(super) fn and_also(self, other: Self) -> Self {
        Self::new(self.width, self.zeros | other.zeros, self.ones | other.ones, self.sign_bits.max(other.sign_bits))
    }

    /// Only the known bits below the lowest unknown one.
    pub(super) fn low_run(self) -> Self {
        let kept = mask((self.zeros | self.ones).trailing_ones());
        Self::new(self.width, self.zeros & kept, self.ones & kept, 1)
    }

    pub(super) fn slice(self, offset: u32, width: u32) -> Self {
        let above = self.width - offset - width;
        Self::new(width, self.zeros >> offset, self.ones >> offset, self.sign_bits.saturating_sub(above))
    }

    /// The two together have at most 64 bits.
    pub(super) fn below(self, high: Self) -> Self {
        let [zeros, ones] = [self.zeros | high.zeros << self.width, self.ones | high.ones << self.width];
        Self::new(self.width + high.width, zeros, ones, high.sign_bits)
    }

    /// The least and the greatest value.
    pub(super) fn bounds(self, sign: Sign) -> (i128, i128) {
        let top = 1 << (self.width - 1);
        if sign == Sign::Unsigned || (self.zeros | self.ones) & top != 0 {
            return (sign.extend(self.ones, self.width), sign.extend(self.possible(), self.width));
        }
        let low = mask(self.width - self.sign_bits);
        (signed(self.ones | !low, self.width).into(), (self.possible() & low).into())
    }

    /// What all values from `low` to `high` have in common. Nothing is known if they do not fit.
    pub(super) fn between(width: u32, low: i128, high: i128) -> Self {
        let needed = |value: i128| 129 - (value ^ value >> 127).leading_zeros();
        let fits_signed = needed(low).max(needed(high)) <= width;
        if !fits_signed && (low < 0 || high > mask(width).into()) {
            return Self::unknown(width);
        }
        let shared = !mask(64 - (low ^ high).cast_unsigned().min(u64::MAX.into()).leading_zeros().saturating_sub(64));
        let sign_bits = if fits_signed { width + 1 - needed(low).max(needed(high)) } else { 1 };
        Self::new(width, !(low as u64) & shared, low as u64 & shared, sign_bits)
    }

    /// The result, of `width` bits, of an [arithmetic](Op::is_arithmetic) operation. With one operand, `b` repeats it.
    pub(super) fn apply(op: Op, width: u32, a: Self, b: Self) -> Self {
        if let (Some(x), Some(y)) = (a.value(), b.value()) {
            return op.evaluate(width, a.width, x, y).map_or(Self::unknown(width), |it| Self::constant(width, it));
        }
        let alike = a.sign_bits.min(b.sign_bits);
        let counted = |least: u32, most: u32| Self::between(width, least.into(), most.min(a.width).into());
        match op {
            Op::And => Self::new(width, a.zeros | b.zeros, a.ones & b.ones, alike),
            Op::Or => Self::new(width, a.zeros & b.zeros, a.ones | b.ones, alike),
            Op::Xor => {
                let known = (a.zeros | a.ones) & (b.zeros | b.ones);
                Self::new(width, !(a.ones ^ b.ones) & known, (a.ones ^ b.ones) & known, alike)
            }
            Op::Sext => {
                let [zeros, ones] = [a.zeros, a.ones].map(|it| signed(it, a.width).cast_unsigned());
                Self::new(width, zeros, ones, a.sign_bits + width - a.width)
            }
            Op::Add => a.sum(b, false).and_also(a.by_corners(b, Sign::Signed, |x, y| x.checked_add(y))),
            Op::Sub => a.sum(b.not(), true).and_also(a.by_corners(b, Sign::Signed, |x, y| x.checked_sub(y))),
            Op::Mul => {
                let ranges = [Sign::Unsigned, Sign::Signed].map(|sign| a.by_corners(b, sign, i128::checked_mul));
                ranges.into_iter().fold(a.low_product(b), Self::and_also)
            }
            Op::MulHigh(sign) => a.by_corners(b, sign, |x, y| match x.checked_mul(y) {
                Some(product) => Some(product >> width),
                None => Some(((x.cast_unsigned() * y.cast_unsigned()) >> width).cast_signed()),
            }),
            Op::Div(sign) | Op::Rem(sign) => a.divided(b, sign, op == Op::Rem(sign)),
            Op::Shl | Op::Shr(_) => {
                let amounts = (b.ones..u64::from(width)).filter(|it| it & b.zeros == 0 && it & b.ones == b.ones);
                amounts.map(|by| a.shifted(op, by as u32)).reduce(Self::either).unwrap_or(Self::unknown(width))
            }
            Op::LeadingZeros => counted(a.leading_zeros(), (a.ones << (64 - a.width)).leading_zeros()),
            Op::TrailingZeros => counted(a.trailing_zeros(), a.ones.trailing_zeros()),
            Op::Ones => counted(a.ones.count_ones(), a.possible().count_ones()),
            Op::Equal => {
                let [(least, most), (other_least, other_most)] = [a, b].map(|it| it.bounds(Sign::Signed));
                let are_apart = a.ones & b.zeros != 0 || a.zeros & b.ones != 0;
                if are_apart || most < other_least || other_most < least {
                    Self::constant(1, 0)
                } else {
                    Self::unknown(1)
                }
            }
            Op::Less(sign) => {
                let [(least, most), (other_least, other_most)] = [a, b].map(|it| it.bounds(sign));
                Self::new(1, (least >= other_most).into(), (most < other_least).into(), 1)
            }
            _ => Self::unknown(width),
        }
    }

    fn not(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, ..self }
    }

    /// A carry is known where it is the same in the least and in the greatest sum.
    fn sum(self, other: Self, carry: bool) -> Self {
        let add = |a: u64, b: u64| a.wrapping_add(b).wrapping_add(carry.into());
        let least = add(self.ones, other.ones);
        let varying = least ^ add(self.possible(), other.possible());
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !varying;
        Self::new(self.width, !least & known, least & known, 1)
    }

    /// For an operation that takes its extremes where its operands do.
    fn by_corners(self, other: Self, sign: Sign, op: impl Fn(i128, i128) -> Option<i128>) -> Self {
        let [(a, b), (c, d)] = [self, other].map(|it| it.bounds(sign));
        match [op(a, c), op(a, d), op(b, c), op(b, d)] {
            [Some(w), Some(x), Some(y), Some(z)] => {
                Self::between(self.width, w.min(x).min(y).min(z), w.max(x).max(y).max(z))
            }
            _ => Self::unknown(self.width),
        }
    }

    /// Above their trailing zeros, the product has as many known low bits as the poorer factor.
    fn low_product(self, other: Self) -> Self {
        let run = |it: Self| (it.zeros | it.ones).trailing_ones() - it.trailing_zeros();
        let known = mask(self.trailing_zeros() + other.trailing_zeros() + run(self).min(run(other)));
        let product = self.low_run().ones.wrapping_mul(other.low_run().ones);
        Self::new(self.width, !product & known, product & known, 1)
    }

    fn divided(self, divisor: Self, sign: Sign, is_remainder: bool) -> Self {
        let [(least, most), (low, high)] = [self, divisor].map(|it| it.bounds(sign));
        if is_remainder {
            let limit = (high.max(-low) - 1).max(0);
            let kept = mask(divisor.trailing_zeros());
            let low_bits = Self::new(self.width, self.zeros & kept, self.ones & kept, 1);
            return Self::between(self.width, least.clamp(-limit, 0), most.clamp(0, limit)).and_also(low_bits);
        }
        // Division by zero is undefined.
        let corners = |x: i128, y: i128| x.checked_div(y.max(1));
        if low >= 0 { self.by_corners(divisor, sign, corners) } else { Self::unknown(self.width) }
    }

    fn shifted(self, op: Op, by: u32) -> Self {
        let Self { width, zeros, ones, sign_bits } = self;
        match op {
            Op::Shl => Self::new(width, zeros << by | mask(by), ones << by, sign_bits.saturating_sub(by)),
            _ if by == 0 => self,
            Op::Shr(Sign::Unsigned) => self.slice(by, width - by).below(Self::constant(by, 0)),
            _ => {
                let [zeros, ones] = [zeros, ones].map(|it| (signed(it, width) >> by).cast_unsigned());
                Self::new(width, zeros, ones, sign_bits + by)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A value, and some of what is true of it.
    fn known(width: u32) -> impl Strategy<Value = (u64, Bits)> {
        (any::<[u64; 3]>(), 0..64u32, 0..3usize, 1..=64u32).prop_map(move |([value, a, b], drop, density, copies)| {
            let value = (value.cast_signed() >> drop).cast_unsigned() & mask(width);
            let told = [a & b, a | b, u64::MAX << drop][density];
            let sign_bits = Bits::constant(width, value).sign_bits.min(copies);
            (value, Bits::new(width, !value & told, value & told, sign_bits))
        })
    }

    fn operations() -> Vec<Op> {
        use Op::*;
        let signed = [MulHigh, Div, Rem, Shr, Less].into_iter().flat_map(|op| [op(Sign::Signed), op(Sign::Unsigned)]);
        signed.chain([Sext, Add, Sub, Mul, And, Or, Xor, Shl, LeadingZeros, TrailingZeros, Ones, Equal]).collect()
    }

    proptest! {
        #![proptest_config(mir_testing::seeded(4000))]

        #[test]
        fn every_operation_agrees_with_its_value(
            ((x, a), (y, b)) in prop::sample::select(vec![1, 3, 8, 32, 64]).prop_flat_map(|it| (known(it), known(it))),
        ) {
            for op in operations() {
                let width = match op {
                    Op::Equal | Op::Less(_) => 1,
                    Op::Sext => 64,
                    _ => a.width,
                };
                let Some(value) = op.evaluate(width, a.width, x, y) else { continue };
                let found = Bits::apply(op, width, a, b);
                prop_assert_eq!(found.either(Bits::constant(width, value)), found, "{:?} gives {:#x}", op, value);
            }
        }
    }
}

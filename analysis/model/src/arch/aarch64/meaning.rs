//! What the common integer instructions, loads and stores do.

use crate::arch::arm::meaning::test;
use crate::meaning::Sign::{Signed, Unsigned};
use crate::meaning::{Builder, FlagSource, Node, Op, Semantics, Sign, Value, mask};

const FLAGS: &str = "nzcv";

pub(super) struct AArch64;

impl Semantics for AArch64 {
    fn describe(&self, m: &Builder<'_>) -> Option<()> {
        let name = m.name();
        match name {
            "Bcc" => m.emit(Node::Branch(condition(m, 0)?)),
            "CBZW" | "CBZX" | "CBNZW" | "CBNZX" => {
                let value = m.whole(0);
                m.emit(Node::Branch(
                    m.not_if(name.contains('N'), m.compare(Op::Equal, value, m.constant(0, value.bits))),
                ));
            }
            "TBZW" | "TBZX" | "TBNZW" | "TBNZX" => {
                m.emit(Node::Branch(m.not_if(!name.contains('N'), m.slice(m.whole(0), m.imm(1)?.try_into().ok()?, 1))));
            }
            "RET_ReallyLR" => m.plain_return(0),
            "RET" if m.physical(0) == m.function().target().register("lr") => m.plain_return(0),
            "MOVi32imm" | "MOVi64imm" => m.set(0, m.get(1, m.bits(0)?)),
            "FMOVS0" | "FMOVD0" => m.set(0, m.constant(0, m.bits(0)?)),
            "FMOVSi" => m.set(0, m.constant((small_float(m.imm(1)?) as f32).to_bits().into(), 32)),
            "FMOVDi" => m.set(0, m.constant(small_float(m.imm(1)?).to_bits() as i64, 64)),
            "MOVID" | "MOVIv2d_ns" if m.imm(1)? == 0 => m.set(0, m.constant(0, m.bits(0)?)),
            "FMOVSr" | "FMOVDr" | "FMOVWSr" | "FMOVSWr" | "FMOVXDr" | "FMOVDXr" => m.set(0, m.whole(1)),
            _ if name.starts_with("LD") || name.starts_with("ST") => return access(m, name),
            _ => m.set(0, integer(m, name)?),
        }
        Some(())
    }
}

fn condition(m: &Builder<'_>, index: usize) -> Option<Value> {
    Some(m.holds(FLAGS, test(m.imm(index)?)?))
}

/// A sign, three bits of exponent and four of fraction.
fn small_float(encoded: i64) -> f64 {
    let size = f64::from(16 + (encoded & 15) as i32) * 2f64.powi(((encoded >> 4 & 7) as i32 ^ 4) - 7);
    if encoded & 0x80 == 0 { size } else { -size }
}

/// The opcodes that are a mnemonic, `W` or `X`, and a form.
fn integer(m: &Builder<'_>, name: &str) -> Option<Value> {
    let (mnemonic, rest) = name.split_at(name.rfind(['W', 'X', 'L'])?);
    let (size, form) = rest.split_at(1);
    let bits = if size == "W" { 32 } else { 64 };
    let get = |index| m.get(index, bits);
    if size == "L" {
        let (sign, op) = match (mnemonic, form) {
            ("UMADD", "rrr") => (Unsigned, Op::Add),
            ("SMADD", "rrr") => (Signed, Op::Add),
            ("UMSUB", "rrr") => (Unsigned, Op::Sub),
            ("SMSUB", "rrr") => (Signed, Op::Sub),
            _ => return None,
        };
        let factor = |index| m.extend(sign, m.get(index, 32), 64);
        return Some(m.op(op, get(3), m.op(Op::Mul, factor(1), factor(2))));
    }
    let halfword = |index| Some(m.imm(index)? << u32::try_from(m.imm(index + 1)?).ok().filter(|&it| it < 64)?);
    Some(match (mnemonic, form) {
        ("ADD" | "ADDS" | "SUB" | "SUBS", _) => {
            let (op, source) =
                if mnemonic.starts_with('A') { (Op::Add, FlagSource::Sum) } else { (Op::Sub, FlagSource::Difference) };
            let second =
                if form == "ri" { m.with(Op::Shl, get(2), m.imm(3)? & 63) } else { second_source(m, form, bits)? };
            if mnemonic.len() == 4 {
                m.set_flags(FLAGS, source, &[get(1), second]);
            }
            m.op(op, get(1), second)
        }
        ("AND" | "ANDS" | "BIC" | "BICS" | "ORR" | "ORN" | "EOR" | "EON", _) => {
            let second = match form {
                "ri" => m.constant(bit_pattern(m.imm(2)?)? as i64, bits),
                _ => m.not_if(mnemonic.starts_with('B') || mnemonic.ends_with('N'), second_source(m, form, bits)?),
            };
            let op = if mnemonic.starts_with('O') {
                Op::Or
            } else if mnemonic.starts_with('E') {
                Op::Xor
            } else {
                Op::And
            };
            let value = m.op(op, get(1), second);
            if mnemonic.len() == 4 {
                m.set_flags(FLAGS, FlagSource::Logic, &[value]);
            }
            value
        }
        ("MOVZ", "i") => m.constant(halfword(1)?, bits),
        ("MOVN", "i") => m.constant(!halfword(1)?, bits),
        ("MOVK", "i") => m.with(Op::Or, m.with(Op::And, get(1), !(0xffff << (m.imm(3)? & 63))), halfword(2)?),
        ("MADD", "rrr") => m.op(Op::Add, get(3), m.op(Op::Mul, get(1), get(2))),
        ("MSUB", "rrr") => m.op(Op::Sub, get(3), m.op(Op::Mul, get(1), get(2))),
        ("LSLV", "r") => m.shift(Op::Shl, get(1), get(2), bits),
        ("LSRV", "r") => m.shift(Op::Shr(Unsigned), get(1), get(2), bits),
        ("ASRV", "r") => m.shift(Op::Shr(Signed), get(1), get(2), bits),
        ("UBFM", "ri") => bit_field(m, Unsigned, bits)?,
        ("SBFM", "ri") => bit_field(m, Signed, bits)?,
        ("BFM", "ri") => {
            let (rotation, top) = (m.imm(3)? & i64::from(bits - 1), m.imm(4)? & i64::from(bits - 1));
            let field = if top >= rotation {
                mask((top - rotation + 1) as u32)
            } else {
                mask(top as u32 + 1) << (i64::from(bits) - rotation)
            };
            m.op(
                Op::Or,
                m.with(Op::And, get(1), !field as i64),
                m.with(Op::And, m.rotate_right(get(2), rotation), field as i64),
            )
        }
        ("CSEL", "r") => m.select(condition(m, 3)?, get(1), get(2)),
        ("CSINC", "r") => m.select(condition(m, 3)?, get(1), m.offset(get(2), 1)),
        ("CSINV", "r") => m.select(condition(m, 3)?, get(1), m.not(get(2))),
        ("CSNEG", "r") => m.select(condition(m, 3)?, get(1), m.negate(get(2))),
        _ => return None,
    })
}

/// A register that is plain, shifted or extended.
fn second_source(m: &Builder<'_>, form: &str, bits: u32) -> Option<Value> {
    if form == "rr" {
        return Some(m.get(2, bits));
    }
    let how = m.imm(3)?;
    Some(match (form, how >> 6) {
        ("rs", 0) => m.with(Op::Shl, m.get(2, bits), how & 63),
        ("rs", 1) => m.with(Op::Shr(Unsigned), m.get(2, bits), how & 63),
        ("rs", 2) => m.with(Op::Shr(Signed), m.get(2, bits), how & 63),
        ("rs", 3) => m.rotate_right(m.get(2, bits), how & 63),
        ("rx" | "rx64", 0) => {
            let part = m.get(2, m.bits(2)?.min(8 << (how >> 3 & 3)));
            m.with(Op::Shl, m.extend(if how >> 5 == 0 { Unsigned } else { Signed }, part, bits), how & 7)
        }
        _ => return None,
    })
}

/// The value of a logical immediate: a run of ones, rotated within an element that repeats.
fn bit_pattern(encoded: i64) -> Option<u64> {
    let (rotation, length) = ((encoded >> 6 & 63) as u32, (encoded & 63) as u32);
    let size = 1 << ((encoded >> 6 & 64) as u32 | !length & 63).checked_ilog2()?;
    let (ones, rotation) = (mask(length % size + 1), rotation % size);
    let element = (ones >> rotation | ones << ((size - rotation) % size)) & mask(size);
    Some(element.wrapping_mul(u64::MAX / mask(size)))
}

fn bit_field(m: &Builder<'_>, sign: Sign, bits: u32) -> Option<Value> {
    let field = |index| u32::try_from(m.imm(index)?).ok().filter(|&it| it < bits);
    let (rotation, top) = (field(2)?, field(3)?);
    Some(match top >= rotation {
        true => m.extend(sign, m.slice(m.get(1, top + 1), rotation, top + 1 - rotation), bits),
        false => m.with(Op::Shl, m.extend(sign, m.get(1, top + 1), bits), (bits - rotation).into()),
    })
}

/// The opcodes such as `LDRSWui`, `STURXi` and `LDPQpost`.
fn access(m: &Builder<'_>, name: &str) -> Option<()> {
    let (kind, rest) = ["UR", "R", "P"].iter().find_map(|kind| Some((*kind, name[2..].strip_prefix(kind)?)))?;
    let (size, form) = rest.split_at(rest.find(|c: char| c.is_ascii_lowercase())?);
    let (bytes, sign) = match size {
        "B" | "BB" => (1, Unsigned),
        "H" | "HH" => (2, Unsigned),
        "S" | "W" => (4, Unsigned),
        "D" | "X" => (8, Unsigned),
        "Q" => (16, Unsigned),
        "SBW" | "SBX" => (1, Signed),
        "SHW" | "SHX" => (2, Signed),
        "SW" => (4, Signed),
        _ => return None,
    };
    let first = usize::from(matches!(form, "pre" | "post"));
    let count = if kind == "P" { 2 } else { 1 };
    let base = m.get(first + count, 64);
    let index = first + count + 1;
    let moved = match form {
        "roW" | "roX" => {
            // Only the lowest bit of each is encoded.
            let extended = m.extend(if m.imm(index + 1)? & 1 == 0 { Unsigned } else { Signed }, m.whole(index), 64);
            m.op(Op::Add, base, m.with(Op::Mul, extended, if m.imm(index + 2)? & 1 == 0 { 1 } else { bytes }))
        }
        "ui" if m.imm(index).is_none() => m.op(Op::Add, base, m.get(index, 64)),
        _ if form == "ui" || kind == "P" => m.offset(base, m.imm(index)?.checked_mul(bytes)?),
        "i" | "pre" | "post" => m.offset(base, m.imm(index)?),
        _ => return None,
    };
    for position in 0..count {
        let address = m.offset(if form == "post" { base } else { moved }, position as i64 * bytes);
        let operand = first + position;
        match name.starts_with('L') {
            true => m.set(operand, m.extend(sign, m.load(address, 8 * bytes as u32), m.bits(operand)?)),
            false => m.store(address, m.get(operand, 8 * bytes as u32)),
        }
    }
    if first == 1 {
        m.set(0, moved);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_immediate_has_eight_bits() {
        assert_eq!([0, 96, 112, 0xf8].map(small_float), [2.0, 0.5, 1.0, -1.5]);
    }

    #[test]
    fn a_logical_immediate_is_a_rotated_run_that_repeats() {
        assert_eq!(bit_pattern(4103), Some(0xff));
        assert_eq!(bit_pattern(7), Some(0xff_0000_00ff));
        assert_eq!(bit_pattern(8092), Some(0x7fff_fffc));
        assert_eq!(bit_pattern(60), Some(0x5555_5555_5555_5555));
    }
}

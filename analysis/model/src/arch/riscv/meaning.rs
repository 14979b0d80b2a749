//! What the common integer instructions, loads and stores do.

use super::operands::LENGTH;
use crate::meaning::Sign::{Signed, Unsigned};
use crate::meaning::{Builder, Node, Op, Semantics, Value};

pub(super) struct RiscV;

impl Semantics for RiscV {
    fn describe(&self, m: &Builder<'_>) -> Option<()> {
        let xlen = m.function().pointer_bits(0);
        let name = m.name();
        let branch = |op, is_inverted| {
            m.emit(Node::Branch(m.not_if(is_inverted, m.compare(op, m.get(0, xlen), m.get(1, xlen)))))
        };
        let address =
            || if m.imm(2) == Some(0) { m.get(1, xlen) } else { m.op(Op::Add, m.get(1, xlen), m.get(2, xlen)) };
        let load = |sign, bits| m.bits(0).map(|to| m.set(0, m.extend(sign, m.load(address(), bits), to)));
        let store = |bits| m.store(address(), m.get(0, bits));
        match name {
            "BEQ" | "BNE" => branch(Op::Equal, name == "BNE"),
            "BLT" | "BGE" => branch(Op::Less(Signed), name == "BGE"),
            "BLTU" | "BGEU" => branch(Op::Less(Unsigned), name == "BGEU"),
            "PseudoRET" => m.plain_return(0),
            "LB" => load(Signed, 8)?,
            "LBU" => load(Unsigned, 8)?,
            "LH" | "FLH" => load(Signed, 16)?,
            "LHU" => load(Unsigned, 16)?,
            "LW" | "FLW" => load(Signed, 32)?,
            "LWU" => load(Unsigned, 32)?,
            "LD" | "FLD" => load(Signed, 64)?,
            "SB" => store(8),
            "SH" | "FSH" => store(16),
            "SW" | "FSW" => store(32),
            "SD" | "FSD" => store(64),
            _ => m.set(0, integer(m, name, xlen)?),
        }
        Some(())
    }

    /// The vector length, and the value for the elements that are not computed.
    fn may_ignore(&self, m: &Builder<'_>, index: usize) -> bool {
        let is_length = |ty| Some(ty) == LENGTH.ty(m.function().target());
        m.name().starts_with("PseudoV")
            && m.instr.desc.operand(index).is_some_and(|it| it.tied_to.is_some() || is_length(it.ty))
    }
}

fn integer(m: &Builder<'_>, name: &str, xlen: u32) -> Option<Value> {
    let get = |index| m.get(index, xlen);
    let low = |sign, bits| m.extend(sign, m.get(1, bits), xlen);
    let less = |sign, a, b| m.compare(Op::Less(sign), get(a), get(b));
    let first = || if name.ends_with("_UW") { low(Unsigned, 32) } else { get(1) };
    let shifted_sum = |amount| m.op(Op::Add, m.with(Op::Shl, first(), amount), get(2));
    Some(match name {
        "LUI" => m.constant(((m.imm(1)? << 12) as i32).into(), xlen),
        "PseudoMovImm" | "FMV_D_X" | "FMV_X_D" => get(1),
        "FMV_W_X" => m.get(1, 32),
        "FMV_X_W" => low(Signed, 32),
        "SEXT_B" => low(Signed, 8),
        "SEXT_H" => low(Signed, 16),
        "ZEXT_H_RV32" | "ZEXT_H_RV64" => low(Unsigned, 16),
        "SLT" | "SLTI" => m.zext(less(Signed, 1, 2), xlen),
        "SLTU" | "SLTIU" => m.zext(less(Unsigned, 1, 2), xlen),
        "MIN" => m.select(less(Signed, 1, 2), get(1), get(2)),
        "MAX" => m.select(less(Signed, 2, 1), get(1), get(2)),
        "MINU" => m.select(less(Unsigned, 1, 2), get(1), get(2)),
        "MAXU" => m.select(less(Unsigned, 2, 1), get(1), get(2)),
        "ADD_UW" => shifted_sum(0),
        "SH1ADD" | "SH1ADD_UW" => shifted_sum(1),
        "SH2ADD" | "SH2ADD_UW" => shifted_sum(2),
        "SH3ADD" | "SH3ADD_UW" => shifted_sum(3),
        "SLLI_UW" => m.shift(Op::Shl, first(), get(2), xlen),
        "ANDN" => m.op(Op::And, get(1), m.not(get(2))),
        "ORN" => m.op(Op::Or, get(1), m.not(get(2))),
        "MULH" => m.op(Op::MulHigh(Signed), get(1), get(2)),
        "MULHU" => m.op(Op::MulHigh(Unsigned), get(1), get(2)),
        _ => {
            // The legalizer makes generic opcodes of the shifts of a word.
            let name = name.strip_prefix("G_").unwrap_or(name);
            let (name, bits) = name.strip_suffix('W').map_or((name, xlen), |name| (name, 32));
            let (a, b) = (m.get(1, bits), m.get(2, bits));
            let value = match name.strip_suffix('I').unwrap_or(name) {
                "ADD" => m.op(Op::Add, a, b),
                "SUB" => m.op(Op::Sub, a, b),
                "MUL" => m.op(Op::Mul, a, b),
                "AND" => m.op(Op::And, a, b),
                "OR" => m.op(Op::Or, a, b),
                "XOR" => m.op(Op::Xor, a, b),
                "SLL" => m.shift(Op::Shl, a, b, bits),
                "SRL" => m.shift(Op::Shr(Unsigned), a, b, bits),
                "SRA" => m.shift(Op::Shr(Signed), a, b, bits),
                _ => return None,
            };
            m.sext(value, xlen)
        }
    })
}

//! What the common integer instructions do. Those with a folded load or store follow from these.

use std::ops::Range;

use crate::ir::Operand;
use crate::meaning::Sign::{Signed, Unsigned};
use crate::meaning::{Builder, FlagSource, Node, Op, Semantics, Test, Value};

const FLAGS: &str = "eflags";
const ADDRESS_OPERANDS: usize = 5;

/// By half the condition code, whose lowest bit inverts it.
const TESTS: [Test; 8] = [
    Test::Overflow,
    Test::Less(Unsigned),
    Test::Equal,
    Test::AtMost(Unsigned),
    Test::Negative,
    Test::Parity,
    Test::Less(Signed),
    Test::AtMost(Signed),
];

impl Semantics for super::X86 {
    fn describe(&self, m: &Builder<'_>) -> Option<()> {
        let name = m.name();
        match name {
            "JCC_1" => m.emit(Node::Branch(condition(m, 1)?)),
            "SETCCr" => m.set(0, m.zext(condition(m, 1)?, 8)),
            "RET" | "RETI64" | "RETI32" => m.plain_return(m.imm(0)?),
            "RET64" | "RET32" => m.plain_return(0),
            "MOV32r0" => {
                set_logic_flags(m, m.constant(0, 32));
                m.set(0, m.constant(0, 32));
            }
            "V_SET0" | "AVX_SET0" | "FsFLD0SS" | "FsFLD0SD" => m.set(0, m.constant(0, m.bits(0)?)),
            "MOV32ri64" => m.set(0, m.zext(m.get(1, 32), 64)),
            "LEA64r" => m.set(0, sum(m, 1, 64)?),
            "LEA32r" | "LEA64_32r" => m.set(0, sum(m, 1, 32)?),
            "VZEROUPPER" => {
                for reg in (0..16).map(|number| [format!("ymm{number}"), format!("xmm{number}")]) {
                    m.set_register(&reg[0], m.zext(m.register(&reg[1]), 256));
                }
            }
            "CDQ" => m.set_register("edx", m.with(Op::Shr(Signed), m.register("eax"), 31)),
            "CQO" => m.set_register("rdx", m.with(Op::Shr(Signed), m.register("rax"), 63)),
            _ => return scalar_float(m, name).or_else(|| integer(m, name)),
        }
        Some(())
    }

    fn address(&self, m: &Builder<'_>, operands: Range<usize>) -> Option<Value> {
        address(m, operands.start).filter(|_| operands.len() == ADDRESS_OPERANDS)
    }
}

fn condition(m: &Builder<'_>, index: usize) -> Option<Value> {
    let code = usize::try_from(m.imm(index)?).ok()?;
    Some(m.holds(FLAGS, (*TESTS.get(code / 2)?, code % 2 == 1)))
}

/// Carry and overflow are cleared, as by a comparison with zero.
fn set_logic_flags(m: &Builder<'_>, result: Value) {
    m.set_flags(FLAGS, FlagSource::Difference, &[result, m.constant(0, result.bits)]);
}

/// Base, scale, index and displacement. An address that is relative to the instruction is that of its symbol.
fn sum(m: &Builder<'_>, first: usize, bits: u32) -> Option<Value> {
    let is_rip = m.physical(first).is_some_and(|reg| m.function().target().register_name(reg) == "rip");
    let term = |index| match m.bits(index) {
        Some(own) => m.zext(m.get(index, own.min(bits)), bits),
        None => m.get(index, bits),
    };
    let base = (!m.is_noreg(first) && !is_rip).then(|| term(first));
    let scaled = match m.imm(first + 1)? {
        _ if m.is_noreg(first + 2) => None,
        1 => Some(term(first + 2)),
        scale => Some(m.with(Op::Mul, term(first + 2), scale)),
    };
    let displacement = (m.imm(first + 3) != Some(0)).then(|| m.get(first + 3, bits));
    let parts = [base, scaled, displacement].into_iter().flatten();
    Some(parts.reduce(|a, b| m.op(Op::Add, a, b)).unwrap_or_else(|| m.constant(0, bits)))
}

fn address(m: &Builder<'_>, first: usize) -> Option<Value> {
    let offset = sum(m, first, m.function().pointer_bits(0))?;
    Some(if m.is_noreg(first + 4) { offset } else { m.op(Op::Add, m.zext(m.whole(first + 4), offset.bits), offset) })
}

/// The loads, stores and moves of one float, and the idiom for zero.
fn scalar_float(m: &Builder<'_>, name: &str) -> Option<()> {
    let name = name.strip_prefix('V').unwrap_or(name);
    if matches!(name, "XORPSrr" | "XORPDrr" | "PXORrr") {
        return has_one_source(m).then(|| m.set(0, m.constant(0, 128)));
    }
    if ["MOVSDto64", "MOV64toSD", "MOVSS2DI", "MOVDI2SS"].iter().any(|it| name.starts_with(it)) && name.ends_with("rr")
    {
        m.set(0, m.whole(1));
        return Some(());
    }
    let (bits, form) = [("MOVSS", 32), ("MOVSD", 64)].iter().find_map(|it| Some((it.1, name.strip_prefix(it.0)?)))?;
    match form.trim_start_matches('Z') {
        "mr" => m.store(address(m, 0)?, m.get(ADDRESS_OPERANDS, bits)),
        "rm" | "rm_alt" => m.set(0, m.zext(m.load(address(m, 1)?, bits), m.bits(0)?)),
        _ => return None,
    }
    Some(())
}

fn has_one_source(m: &Builder<'_>) -> bool {
    let name = |index| m.operand(index).and_then(Operand::reg).map(|it| (it.reg, it.subreg));
    name(1).is_some() && name(1) == name(2)
}

/// The opcodes that are a mnemonic, a width and a form, as `ADD`, `32` and `ri8`.
fn integer(m: &Builder<'_>, name: &str) -> Option<()> {
    let (mnemonic, rest) = name.split_at(name.find(|c: char| c.is_ascii_digit())?);
    let (bits, form) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let bits: u32 = bits.parse().ok()?;
    let form = form.trim_end_matches("_NOREX");
    let get = |index| m.get(index, bits);

    match (mnemonic, form) {
        ("MOV", "mi" | "mi32") => m.store(address(m, 0)?, get(ADDRESS_OPERANDS)),
        ("CMP", _) if is_binary(form) => m.set_flags(FLAGS, FlagSource::Difference, &[get(0), get(1)]),
        ("TEST", _) if is_binary(form) => set_logic_flags(m, m.op(Op::And, get(0), get(1))),
        ("PUSH" | "POP", _) => stack(m, mnemonic, form, bits)?,
        _ => m.set(0, result(m, mnemonic, form, bits)?),
    }
    Some(())
}

fn is_binary(form: &str) -> bool {
    matches!(form, "rr" | "ri" | "ri8" | "ri32")
}

/// What an integer instruction writes to its first operand. This sets the flags too.
fn result(m: &Builder<'_>, mnemonic: &str, form: &str, bits: u32) -> Option<Value> {
    let get = |index| m.get(index, bits);
    Some(match (mnemonic, form) {
        ("MOV", "rr" | "ri" | "ri32") => get(1),
        ("MOVZX", "rr8" | "rr16") => m.zext(m.whole(1), bits),
        ("MOVSX", "rr8" | "rr16" | "rr32") => m.sext(m.whole(1), bits),
        ("ADD" | "SUB", _) if is_binary(form) => {
            let (op, source) =
                if mnemonic == "ADD" { (Op::Add, FlagSource::Sum) } else { (Op::Sub, FlagSource::Difference) };
            m.set_flags(FLAGS, source, &[get(1), get(2)]);
            m.op(op, get(1), get(2))
        }
        ("AND" | "OR" | "XOR", _) if is_binary(form) => {
            let value = match mnemonic {
                "XOR" if has_one_source(m) => m.constant(0, bits),
                "XOR" => m.op(Op::Xor, get(1), get(2)),
                "AND" => m.op(Op::And, get(1), get(2)),
                _ => m.op(Op::Or, get(1), get(2)),
            };
            set_logic_flags(m, value);
            value
        }
        ("INC" | "DEC", "r") => {
            let value = m.offset(get(1), if mnemonic == "INC" { 1 } else { -1 });
            m.set_flags(FLAGS, FlagSource::Other, &[value]);
            value
        }
        ("NEG", "r") => {
            m.set_flags(FLAGS, FlagSource::Difference, &[m.constant(0, bits), get(1)]);
            m.negate(get(1))
        }
        ("NOT", "r") => m.not(get(1)),
        ("IMUL", "rr" | "rri" | "rri8" | "rri32") => m.op(Op::Mul, get(1), get(2)),
        ("CMOV", "rr") => m.select(condition(m, 3)?, get(2), get(1)),
        ("ROR", "ri") | ("RORX", "ri") => m.rotate_right(get(1), m.imm(2)?),
        ("ROL", "ri") => m.rotate_right(get(1), -(m.imm(2)? & 63)),
        _ => shift(m, mnemonic, form, bits)?,
    })
}

fn shift(m: &Builder<'_>, mnemonic: &str, form: &str, bits: u32) -> Option<Value> {
    let op = match mnemonic.strip_suffix('X').unwrap_or(mnemonic) {
        "SHL" => Op::Shl,
        "SHR" => Op::Shr(Unsigned),
        "SAR" => Op::Shr(Signed),
        _ => return None,
    };
    let amount = match form {
        "ri" | "rr" => m.get(2, 8),
        "r1" => m.constant(1, 8),
        "rCL" => m.register("cl"),
        _ => return None,
    };
    let wide = m.extend(if op == Op::Shr(Signed) { Signed } else { Unsigned }, m.get(1, bits), bits.max(32));
    Some(m.slice(m.shift(op, wide, amount, wide.bits), 0, bits))
}

fn stack(m: &Builder<'_>, mnemonic: &str, form: &str, bits: u32) -> Option<()> {
    let name = if bits == 64 { "rsp" } else { "esp" };
    let bytes = i64::from(bits / 8);
    let top = m.register(name);
    match (mnemonic, form) {
        ("PUSH", "r" | "i" | "i8" | "i32") => m.store(m.offset(top, -bytes), m.get(0, bits)),
        ("POP", "r") => m.set(0, m.load(top, bits)),
        _ => return None,
    }
    m.set_register(name, m.offset(top, if mnemonic == "PUSH" { -bytes } else { bytes }));
    (bits == m.function().pointer_bits(0)).then_some(())
}

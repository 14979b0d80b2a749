//! What predicates do, and the instructions that move values, add to addresses and make the frame.

use crate::ir::Operand;
use crate::meaning::Sign::{Signed, Unsigned};
use crate::meaning::{Builder, FlagSource, Op, Semantics, Test, Value};
use crate::target::InstrFlags;

const FLAGS: &str = "cpsr";

/// The test of a condition code, and whether it is inverted. AArch64 has the same codes.
pub(in crate::arch) fn test(code: i64) -> Option<(Test, bool)> {
    let (test, even_is_inverted) = match code >> 1 {
        0 => (Test::Equal, false),
        1 => (Test::Less(Unsigned), true),
        2 => (Test::Negative, false),
        3 => (Test::Overflow, false),
        4 => (Test::AtMost(Unsigned), true),
        5 => (Test::Less(Signed), true),
        6 => (Test::AtMost(Signed), true),
        _ => return None,
    };
    Some((test, even_is_inverted != (code & 1 == 1)))
}

impl Semantics for super::Arm {
    fn guard(&self, m: &mut Builder<'_>) -> Option<Value> {
        let index = m.instr.desc.operands().position(|operand| operand.is_predicate)?;
        let code = m.imm(index)?;
        m.operand(index + 1)?.reg()?;
        m.hide(index);
        m.hide(index + 1);
        Some(m.holds(FLAGS, test(code)?))
    }

    fn describe(&self, m: &Builder<'_>) -> Option<()> {
        let get = |index| m.get(index, 32);
        let name = m.name().strip_prefix("t2").unwrap_or(m.name());
        let moved = |base, offset| Some(m.offset(get(base), m.imm(offset)?));
        match name {
            "Bcc" | "tBcc" | "B" | "tB" | "IT" => {}
            "BX_RET" | "tBX_RET" | "MOVPCLR" => m.plain_return(0),
            "MOVi" | "MOVi16" | "MOVi32imm" => m.set(0, m.constant(m.imm(1)?, 32)),
            "MVNi" => m.set(0, m.not(get(1))),
            "MOVr" | "tMOVr" | "VMOVS" | "VMOVD" | "VMOVRS" | "VMOVSR" => m.set(0, m.whole(1)),
            "MOVCCr" | "MOVCCi" | "MOVCCi16" | "VMOVScc" | "VMOVDcc" => m.set(0, m.get(2, m.bits(0)?)),
            "MVNCCi" => m.set(0, m.not(get(2))),
            "ADDri" | "ADDrr" | "ADDri12" | "ADDspImm" | "ADDspImm12" => m.set(0, m.op(Op::Add, get(1), get(2))),
            "SUBri" | "SUBrr" | "SUBri12" | "SUBspImm" | "SUBspImm12" => m.set(0, m.op(Op::Sub, get(1), get(2))),
            "tADDspi" | "tADDrSPi" => m.set(0, m.offset(get(1), m.imm(2)?.checked_mul(4)?)),
            "tSUBspi" => m.set(0, m.offset(get(1), m.imm(2)?.checked_mul(-4)?)),
            "CMPri" | "CMPrr" | "tCMPi8" | "tCMPr" | "tCMPhir" => {
                m.set_flags(FLAGS, FlagSource::Difference, &[get(0), get(1)])
            }
            "LDRi12" | "LDRi8" if m.physical(0) != m.function().target().register("pc") => {
                m.set(0, m.load(moved(1, 2)?, 32))
            }
            "STRi12" | "STRi8" => m.store(moved(1, 2)?, get(0)),
            "tLDRi" | "tLDRspi" => m.set(0, m.load(m.offset(get(1), m.imm(2)?.checked_mul(4)?), 32)),
            "tSTRi" | "tSTRspi" => m.store(m.offset(get(1), m.imm(2)?.checked_mul(4)?), get(0)),
            "VLDRS" | "VLDRD" => m.set(0, m.load(float_address(m)?, m.bits(0)?)),
            "VSTRS" | "VSTRD" => m.store(float_address(m)?, m.whole(0)),
            "VLD1q64" => m.set(0, m.load(get(1), 128)),
            "VST1q64" => m.store(get(0), m.whole(2)),
            "LDR_POST" | "LDR_PRE" | "LDR_PRE_IMM" => {
                m.set(0, m.load(if name == "LDR_POST" { get(2) } else { moved(2, 3)? }, 32));
                m.set(1, moved(2, 3)?);
            }
            "STR_POST" | "STR_PRE" | "STR_PRE_IMM" => {
                m.store(if name == "STR_POST" { get(2) } else { moved(2, 3)? }, get(1));
                m.set(0, moved(2, 3)?);
            }
            "STMDB_UPD" | "VSTMDDB_UPD" => m.set(0, push(m, get(1), 4)?),
            "tPUSH" => m.set_register("sp", push(m, m.register("sp"), 2)?),
            "LDMIA_UPD" | "LDMIA_RET" | "VLDMDIA_UPD" => m.set(0, pop(m, get(1), 4)?),
            "tPOP" | "tPOP_RET" => m.set_register("sp", pop(m, m.register("sp"), 2)?),
            _ => return None,
        }
        Some(())
    }
}

/// The offset counts words, and its ninth bit is its sign.
fn float_address(m: &Builder<'_>) -> Option<Value> {
    let encoded = m.imm(2)?;
    Some(m.offset(m.get(1, 32), (encoded & 0xff) * if encoded & 0x100 == 0 { 4 } else { -4 }))
}

/// The registers from operand `first` on, in the order in which they lie in memory, with their sizes in bytes.
fn list(m: &Builder<'_>, first: usize) -> Option<Vec<(usize, i64)>> {
    let target = m.function().target();
    let number = |index| match target.register_name(m.operand(index).and_then(Operand::reg)?.physical()?) {
        "lr" => Some(14),
        "pc" => Some(15),
        name => name.get(1..)?.parse::<u32>().ok(),
    };
    let mut all: Vec<_> = (first..m.count()).map(|index| Some((number(index)?, index))).collect::<Option<_>>()?;
    all.sort_unstable();
    all.into_iter().map(|(_, index)| Some((index, i64::from(m.bits(index)? / 8)))).collect()
}

/// Returns the new top.
fn push(m: &Builder<'_>, top: Value, first: usize) -> Option<Value> {
    let mut offset = 0;
    for (index, bytes) in list(m, first)?.into_iter().rev() {
        offset -= bytes;
        m.store(m.offset(top, offset), m.whole(index));
    }
    Some(m.offset(top, offset))
}

fn pop(m: &Builder<'_>, top: Value, first: usize) -> Option<Value> {
    let mut offset = 0;
    for (index, bytes) in list(m, first)? {
        let value = m.load(m.offset(top, offset), 8 * bytes as u32);
        // A return through `$pc` is as good as one through `$lr`.
        if m.physical(index) == m.function().target().register("pc") {
            m.set_register("lr", value);
        }
        m.set(index, value);
        offset += bytes;
    }
    if m.instr.desc.flags.contains(InstrFlags::RETURN) {
        m.plain_return(0);
    }
    Some(m.offset(top, offset))
}

//! The operands that vector pseudos have in place of `vtype` and `frm`.

use rustc_hash::FxHashMap;

use super::operands::{POLICY, ROUNDING, SEW, policy_text};
use crate::arch::rules::check_comment;
use crate::arch::{Check, Violation, ViolationKind};
use crate::ir::{Function, InstrId, Instruction};
use crate::target::InstrFlags;

const DYNAMIC_ROUNDING: i64 = 7;
/// By the low three bits of `vtype`.
const LMULS: [&str; 8] = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"];
/// These work on one element, or may when VL is 1, so LLVM leaves them under other types than their own.
const LENIENT: [&str; 7] = ["_S_X", "_X_S", "_S_F", "_FPR", "VSLIDE", "MV_V_", "VRED"];

pub(super) fn rule(function: &Function) -> Check<'_> {
    let types = [ROUNDING, SEW, POLICY].map(|kind| kind.ty(function.target()));
    let vtypes = vtypes_in_force(function);
    Box::new(move |instr| {
        if !instr.name().starts_with("PseudoV") {
            return None;
        }
        if instr.name().starts_with("PseudoVSET") {
            return check_comment(
                instr,
                2,
                |comment| is_sew(comment.split(',').next().unwrap_or_default()),
                vtype_text,
            );
        }
        let [rounding, sew, policy] = types.map(|ty| instr.desc.operands().position(|info| Some(info.ty) == ty));
        let is_policy = |comment: &str| (0..4).any(|bits| policy_text(bits) == comment);
        (rounding.and_then(|index| check_rounding(instr, index)))
            .or_else(|| check_vtype(instr, sew?, *vtypes.get(&instr.id)?))
            .or_else(|| check_comment(instr, sew?, is_sew, |log| Some(format!("e{}", 1u32.checked_shl(log as u32)?))))
            .or_else(|| check_comment(instr, policy?, is_policy, |bits| Some(policy_text(bits))))
    })
}

fn check_rounding(instr: &Instruction<'_>, index: usize) -> Option<Violation> {
    let frm = instr.function.target().register("frm");
    let is_unread = instr.imm(index)? == DYNAMIC_ROUNDING && !instr.regs().any(|(_, it)| it.physical() == frm);
    is_unread.then(|| ViolationKind::TargetRule.at(index, "the dynamic rounding mode needs `implicit $frm`"))
}

/// For each instruction that reads `$vtype`, the value that a `vsetvli` above it in its block has set.
fn vtypes_in_force(function: &Function) -> FxHashMap<InstrId, i64> {
    let mut found = FxHashMap::default();
    let vtype = function.target().register("vtype");
    for block in function.blocks() {
        let mut current = None;
        for id in function.instrs_of(block) {
            let mention =
                function.regs(id).map(|(_, it)| it).filter(|it| it.physical() == vtype).max_by_key(|it| it.is_def());
            match mention {
                Some(operand) if !operand.is_def() => found.extend(current.map(|value| (id, value))),
                Some(_) if function.opcode_name(id).starts_with("PseudoVSET") => {
                    current = function.operands(id).get(2).and_then(|operand| operand.imm());
                }
                None if !function.is_call(id) && !function.instrs[id].is_opaque => {}
                _ => current = None,
            }
        }
    }
    found
}

fn check_vtype(instr: &Instruction<'_>, index: usize, vtype: i64) -> Option<Violation> {
    let name = instr.name();
    let own_lmul =
        name.split('_').find_map(|part| LMULS.iter().position(|it| !it.is_empty() && it.eq_ignore_ascii_case(part)))?;
    if LENIENT.iter().any(|part| name.contains(part)) || name.contains("EI") || vtype >> 8 != 0 {
        return None;
    }
    let logs = |lmul: i64, sew: i64| (if lmul > 4 { lmul - 8 } else { lmul }, sew);
    let own = logs(own_lmul as i64, instr.imm(index).filter(|log| (3..=6).contains(log))?);
    let set = logs(vtype & 7, (vtype >> 3 & 7) + 3);
    // A load or a store has its element size in its encoding, and needs only the same number of elements.
    let is_access = instr.desc.flags.intersects(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE);
    let agrees = own == set || (is_access && own.1 - own.0 == set.1 - set.0);
    let reason = format!(
        "this needs `e{}, {}`, but the `vsetvli` above sets `{}`",
        1 << own.1,
        LMULS[own_lmul],
        vtype_text(vtype)?
    );
    (!agrees).then(|| ViolationKind::WrongMode.at(index, reason))
}

fn is_sew(comment: &str) -> bool {
    matches!(comment, "e8" | "e16" | "e32" | "e64")
}

fn vtype_text(vtype: i64) -> Option<String> {
    let text = || format!("e{}, {}, {}", 8 << (vtype >> 3 & 7), LMULS[vtype as usize & 7], policy_text(vtype >> 6));
    (vtype >> 8 == 0).then(text)
}

//! A predicate at odds with its IT block, which decides in Thumb code, or with its comment.

use rustc_hash::FxHashMap;

use super::conditions::{CONDITIONS, VALUES};
use crate::arch::rules::check_comment;
use crate::arch::{Check, ViolationKind};
use crate::ids::{Id, ids};
use crate::ir::{Function, InstrId, Instruction, Role};
use crate::target::InstrFlags;

pub(super) fn rule(function: &Function) -> Check<'_> {
    let imposed = imposed_conditions(function);
    let mnemonic = |value: i64| Some(VALUES.get(usize::try_from(value).ok()?)?.mnemonic);
    Box::new(move |instr| {
        let index = (CONDITIONS.operand)(function.target(), instr.opcode)?;
        match imposed.get(&instr.id).zip(instr.imm(index)) {
            Some((&wanted, own)) if wanted != own => {
                let reason = format!("its IT block runs this on `{}`, not on `{}`", mnemonic(wanted)?, mnemonic(own)?);
                Some(ViolationKind::WrongMode.at(index, reason))
            }
            _ => check_comment(
                instr,
                index,
                |it| it.starts_with("CC::"),
                |value| Some(format!("CC::{}", mnemonic(value)?)),
            ),
        }
    })
}

/// From the top, each bit of the mask above its lowest set one says whether a further instruction takes the opposite
/// condition.
fn imposed_conditions(function: &Function) -> FxHashMap<InstrId, i64> {
    let mut imposed = FxHashMap::default();
    let opcode = function.target().opcode("t2IT");
    let its = function.instrs.ids().filter(|&id| function.instrs[id].opcode == opcode);
    for it in its.filter_map(|id| Instruction::new(function, id)) {
        let (Some(condition), Some(mask @ 1..16)) = (it.imm(0), it.imm(1)) else { continue };
        let is_executed = |&id: &InstrId| {
            !function.instrs[id].flags.contains(InstrFlags::META) && function.instrs[id].role != Role::Bundle
        };
        let block = ids(it.id.index() + 1..function.span(function.parent(it.id)).end).filter(is_executed);
        let conditions = (mask.trailing_zeros() + 1..=4).rev().map(|bit| condition ^ (mask >> bit & 1));
        imposed.extend(block.zip(conditions));
    }
    imposed
}

//! IT blocks, which decide the conditions in Thumb code, and a predicate at odds with its block or its comment.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::conditions::{CONDITIONS, VALUES};
use crate::arch::rules::check_comment;
use crate::arch::{Check, Decoded, Decoder, OperandRole, ViolationKind};
use crate::ids::{Id, ids};
use crate::ir::{Function, InstrId, Instruction, Role};
use crate::target::{InstrFlags, Opcode, Subtarget};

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
        imposed.extend(block.zip(conditions(condition, mask)));
    }
    imposed
}

/// From the top, each bit of the mask above its lowest set one says whether a further instruction takes the opposite
/// condition.
fn conditions(first: i64, mask: i64) -> impl Iterator<Item = i64> {
    (mask.trailing_zeros() + 1..=4).rev().map(move |bit| first ^ (mask >> bit & 1))
}

pub(super) struct ItMask;

impl Decoder for ItMask {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        if let ("t2IT", [_, mask]) = (subtarget.target().opcode_name(opcode), roles) {
            (mask.name, mask.neutral) = ("mask", Some("8"));
        }
    }

    fn decode(&self, instr: &Instruction<'_>) -> Option<Decoded> {
        let ("t2IT", Some(first @ 0..15), Some(mask @ 1..16)) = (instr.name(), instr.imm(0), instr.imm(1)) else {
            return None;
        };
        let letters: String = conditions(first, mask).map(|own| if own == first { 't' } else { 'e' }).collect();
        let each = conditions(first, mask).map(|own| format!("`{}`", VALUES[own as usize].mnemonic)).join(", ");
        let meaning = Some(format!("the instructions that follow run on {each}"));
        let value = format!("i{letters}");
        Some(Decoded { operands: 1..2, kind: "IT mask", summary: Some(value.clone()), value, meaning })
    }
}

//! Which instructions spill or reload a register? They are counted as in the greedy allocator's remarks.
//!
//! A dump does not mark its spill slots. There, once allocation has begun, a slot counts if it is stored to and loaded
//! from, and its address is not taken. Saving and restoring a callee-saved register is no spill.

use mir_model::ir::{Base, FrameObject, Function, InstrId, Operand};
use mir_model::target::InstrFlags;
use mir_syntax::ast::{MemFlags, MiFlags, RefKind};
use rustc_hash::FxHashMap;

use super::Facts;

#[derive(Clone, Copy, Debug)]
pub struct Spill {
    pub instr: InstrId,
    /// The number after `%stack.`.
    pub slot: u32,
    /// One that also stores counts as a reload alone.
    pub loads: bool,
    pub stores: bool,
    /// The instruction does more than move the value.
    pub is_folded: bool,
}

impl Facts {
    /// In text order.
    pub fn spills(&self) -> &[Spill] {
        self.cache.spills.get(|| find(&self.function))
    }

    pub fn spill_at(&self, instr: InstrId) -> Option<Spill> {
        let all = self.spills();
        all.binary_search_by_key(&instr, |spill| spill.instr).ok().map(|found| all[found])
    }
}

fn find(function: &Function) -> Vec<Spill> {
    let syntax = &function.syntax;
    let is_undeclared = syntax.is_dump || syntax.is_excerpt;
    let may_have_any = match is_undeclared {
        true => syntax.properties.tracks_debug_values || !function.mentions_vregs(),
        false => syntax.objects.iter().any(|object| object.is_spill_slot),
    };
    if !may_have_any {
        return Vec::new();
    }
    let mut all: Vec<_> = function.instrs.ids().filter_map(|instr| access(function, instr)).collect();
    if is_undeclared {
        let mut uses = FxHashMap::<u32, (bool, bool)>::default();
        for found in &all {
            let (is_loaded, is_stored) = uses.entry(found.slot).or_default();
            *is_loaded |= found.loads;
            *is_stored |= found.stores;
        }
        let is_access = |instr| all.binary_search_by_key(&instr, |found| found.instr).is_ok();
        for instr in function.instrs.ids().filter(|&it| !function.is_debug(it) && !is_access(it)) {
            named_slots(function, instr).for_each(|slot| _ = uses.remove(&slot));
        }
        all.retain(|found| {
            uses.get(&found.slot).is_some_and(|&(loaded, stored)| syntax.is_excerpt || loaded && stored)
        });
    } else {
        let object = |slot| function.object(RefKind::Stack, slot);
        all.retain(|found| object(found.slot).is_some_and(|it| it.is_spill_slot && it.saved_register.is_none()));
    }
    all
}

/// The access of `instr` to a stack object, of whatever kind that is.
fn access(function: &Function, instr: InstrId) -> Option<Spill> {
    let info = function.instrs[instr];
    let is_move = info.opcode.is_some_and(|opcode| function.target().is_slot_move(opcode));
    let mut accesses = function.memory(instr).filter_map(|access| match access.base() {
        Base::Frame(FrameObject::Stack(slot)) => Some((slot, access.flags())),
        _ => None,
    });
    let (slot, flags) = match accesses.next() {
        Some((slot, first)) => (slot, accesses.fold(first, |all, (_, flags)| all | flags)),
        None if !is_move => return None,
        None if info.flags.contains(InstrFlags::MAY_STORE) => (named_slots(function, instr).next()?, MemFlags::STORE),
        None => (named_slots(function, instr).next()?, MemFlags::LOAD),
    };
    let is_of_frame = function.instr_syntax(instr).flags.intersects(MiFlags::FRAME_SETUP | MiFlags::FRAME_DESTROY);
    let (loads, stores) = (flags.contains(MemFlags::LOAD), flags.contains(MemFlags::STORE));
    // A pair of reloads that became one instruction has two memory operands.
    let is_folded = !is_move && (loads && stores || function.memory(instr).len() == 1);
    (!is_of_frame).then_some(Spill { instr, slot, loads, stores, is_folded })
}

fn named_slots(function: &Function, instr: InstrId) -> impl Iterator<Item = u32> {
    let slot =
        |operand: &Operand| if let Operand::Frame(FrameObject::Stack(slot)) = *operand { Some(slot) } else { None };
    function.operands(instr).iter().filter_map(slot)
}

//! Which instructions spill or reload a register? They are counted as in the greedy allocator's remarks.
//!
//! A dump does not mark its spill slots. There, once allocation has begun, a slot counts if it is stored to and loaded
//! from, and its address is not taken. Saving and restoring a callee-saved register is no spill.

use itertools::Itertools;
use mir_model::ids::Id;
use mir_model::ir::{Base, FrameObject, Function, InstrId, Operand, Reg, RegOperand, Role, Site};
use mir_model::meaning::MOST_BITS;
use mir_model::target::{BitRange, InstrFlags, OperandType};
use mir_syntax::ast::{MemFlags, MiFlags, RefKind};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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

/// The part of a spill or a reload that concerns one slot.
#[derive(Clone, Copy, Debug)]
pub struct SlotAccess {
    pub slot: u32,
    pub bits: BitRange,
    /// The operand that is stored or loaded, unless the access is folded.
    pub register: Option<Site>,
}

/// How many blocks above a reload, and how many spills and reloads in each, are searched for its value.
const MOST_SEARCHED: usize = 64;

impl Facts {
    /// In text order.
    pub fn spills(&self) -> &[Spill] {
        self.cache.spills.get(|| find(&self.function))
    }

    pub fn spill_at(&self, instr: InstrId) -> Option<Spill> {
        let all = self.spills();
        all.binary_search_by_key(&instr, |spill| spill.instr).ok().map(|found| all[found])
    }

    /// By rising address. A pair has two.
    pub fn slot_accesses(&self, spill: Spill) -> SmallVec<[SlotAccess; 2]> {
        let function = &self.function;
        let to_bits = |bytes: i64| u32::try_from(bytes).ok()?.checked_mul(8);
        let accesses = function.memory(spill.instr).filter_map(|access| {
            let Base::Frame(FrameObject::Stack(slot)) = access.base() else { return None };
            let bits = BitRange {
                offset: to_bits(access.offset())?,
                bits: access.bits().and_then(|it| it.try_into().ok()).unwrap_or(MOST_BITS),
            };
            Some(SlotAccess { slot, bits, register: None })
        });
        let mut accesses: SmallVec<[_; 2]> =
            accesses.filter(|it| it.bits.offset < MOST_BITS && it.bits.bits <= MOST_BITS).collect();
        if accesses.is_empty() {
            accesses.push(SlotAccess { slot: spill.slot, bits: BitRange::whole(MOST_BITS), register: None });
        }
        let place = |it: &SlotAccess| function.object(RefKind::Stack, it.slot).and_then(|it| it.layout.offset);
        accesses.sort_by_key(|it| (place(it), it.bits.offset));
        if !spill.is_folded && accesses.len() >= function.memory(spill.instr).len() {
            accesses
                .iter_mut()
                .zip(data_operands(function, spill))
                .for_each(|(access, site)| access.register = Some(site));
        }
        accesses
    }

    /// A physical register that already has what `reload` loads, and the spill or reload that left it there.
    pub fn still_in_register(&self, reload: Spill) -> Option<Site> {
        let function = &self.function;
        let [wanted] = self.slot_accesses(reload)[..] else { return None };
        let mut spans = Vec::new();
        let mut point = function.before(reload.instr);
        for _ in 0..if reload.stores { 0 } else { MOST_SEARCHED } {
            let span = function.span(point.block).start..point.position as usize;
            let spills = self.spills();
            let [first, end] = [span.start, span.end].map(|at| spills.partition_point(|it| it.instr.index() < at));
            for &earlier in spills[first..end].iter().rev().take(MOST_SEARCHED) {
                let Some(access) = self.slot_accesses(earlier).into_iter().find(|it| it.slot == wanted.slot) else {
                    continue;
                };
                let between = spans.iter().cloned().chain(std::iter::once(earlier.instr.index() + 1..span.end));
                let is_kept = |site: &Site| {
                    let operand = function.reg_at(*site);
                    let mut writes = between.filter_map(|span| self.reaching_defs().possible_write(operand.reg, span));
                    operand.physical().is_some() && writes.next().is_none()
                };
                let covers = access.bits.offset == wanted.bits.offset && access.bits.contains(wanted.bits);
                let holder = if covers { access.register.filter(is_kept) } else { None };
                if holder.is_some() || earlier.stores {
                    return holder;
                }
            }
            let &[from] = function.cfg.predecessors(point.block) else { return None };
            if end - first > MOST_SEARCHED || function.receives_values(point.block) {
                return None;
            }
            spans.push(span);
            point = function.exit(from);
        }
        None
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
    // A `BUNDLE` repeats the accesses of its members.
    let code = function.instrs.ids().filter(|&it| function.instrs[it].role != Role::Bundle);
    let mut all: Vec<_> = code.filter_map(|instr| access(function, instr)).collect();
    if is_undeclared {
        let mut uses = FxHashMap::<u32, (bool, bool)>::default();
        for found in &all {
            let (is_loaded, is_stored) = uses.entry(found.slot).or_default();
            // Folding a tied operand leaves only the store's memory operand.
            *is_loaded |= found.loads || function.instrs[found.instr].flags.contains(InstrFlags::MAY_LOAD);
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
        None if !is_move || function.memory(instr).any(|it| matches!(it.base(), Base::Value(_))) => return None,
        None if info.flags.contains(InstrFlags::MAY_STORE) => (named_slots(function, instr).next()?, MemFlags::STORE),
        None => (named_slots(function, instr).next()?, MemFlags::LOAD),
    };
    let is_of_frame = function.instr_syntax(instr).flags.intersects(MiFlags::FRAME_SETUP | MiFlags::FRAME_DESTROY);
    let (loads, stores) = (flags.contains(MemFlags::LOAD), flags.contains(MemFlags::STORE));
    // A pair of reloads that became one instruction has two memory operands.
    let is_folded = !is_move && (loads && stores || function.memory(instr).len() == 1);
    let spill = Spill { instr, slot, loads, stores, is_folded };
    (!is_of_frame).then(|| Spill { is_folded: is_folded && !only_moves(function, spill), ..spill })
}

/// Laying out the frame gives some spills and reloads another opcode, such as one with an unscaled offset.
fn only_moves(function: &Function, spill: Spill) -> bool {
    let has_register_form = function.instrs[spill.instr].opcode.is_none_or(|it| function.target().fold(it).is_some());
    let is_base =
        |it: &RegOperand| !it.is_def() && it.physical().is_none_or(|reg| function.subtarget.may_be_reserved(reg));
    let operands = function.regs(spill.instr).filter(|(_, it)| !it.is_implicit() && !is_base(it));
    let Ok((index, operand)) = operands.exactly_one() else { return false };
    let class = function.instrs[spill.instr].opcode.and_then(|it| function.subtarget.operand_class(it, index));
    let accessed = function.memory(spill.instr).next().and_then(|access| access.bits());
    spill.loads != spill.stores
        && operand.is_def() == spill.loads
        && !has_register_form
        && named_slots(function, spill.instr).next().is_none()
        && function.desc(spill.instr).is_some_and(|it| it.implicit_defs().len() == 0)
        && class.is_some_and(|class| accessed == Some(function.subtarget.class_size(class).into()))
}

/// The operands of a plain spill or reload that are no part of its address.
fn data_operands(function: &Function, spill: Spill) -> impl Iterator<Item = Site> {
    let desc = function.desc(spill.instr);
    let is_data = move |&(index, operand): &(usize, &RegOperand)| {
        let is_address = desc.and_then(|it| it.operand(index)).is_some_and(|it| it.ty == OperandType::Memory);
        let is_base = operand
            .physical()
            .is_some_and(|reg| function.subtarget.is_reserved(reg) && !function.subtarget.is_constant(reg));
        operand.is_def() == spill.loads && !operand.is_implicit() && operand.reg != Reg::None && !is_address && !is_base
    };
    function.regs(spill.instr).filter(is_data).map(move |(index, _)| Site::new(spill.instr, index))
}

fn named_slots(function: &Function, instr: InstrId) -> impl Iterator<Item = u32> {
    let slot =
        |operand: &Operand| if let Operand::Frame(FrameObject::Stack(slot)) = *operand { Some(slot) } else { None };
    function.operands(instr).iter().filter_map(slot)
}

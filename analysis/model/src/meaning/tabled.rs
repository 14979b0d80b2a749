//! What the target's description tells of any instruction: which operands it reads and writes, and which other ways
//! there are to write it.

use itertools::Itertools;
use mir_syntax::ast::RegFlags;
use smallvec::SmallVec;

use super::builder::{Builder, Place};
use super::{Key, Node, Op, Value};
use crate::ids::Id;
use crate::ir::{Base, Impurity, Includes, Operand, Reg, RegOperand, Role};
use crate::target::{Form, InstrFlags, MoveOperand, Opcode, PhysReg};

/// Three operands can be written in six orders.
const MOST_ORDERS: usize = 6;
/// The width of a value that stands for a whole instruction.
const TOKEN: u32 = 64;

/// Makes `builder` show the form with registers, if the instruction has a folded load or store, and returns whether it has.
pub(super) fn unfold(builder: &mut Builder<'_>) -> bool {
    let target = builder.function().target();
    let Some(fold) = target.fold(builder.opcode).filter(|fold| fold.address.end <= builder.count()) else {
        return false;
    };
    let mut address = None;
    builder.attempt(|it| {
        let known = target.arch_tables().semantics.address(it, fold.address.clone());
        address = known.or_else(|| start_of_frame_object(it, fold.address.clone()));
        address.map(drop)
    });
    if let Some(address) = address {
        builder.places.drain(fold.address.clone());
        builder.places.insert_many(fold.address.start, fold.registers.map(|_| Place::Memory(address)));
        builder.opcode = fold.register_opcode;
    }
    address.is_some()
}

/// The address of the one frame object among `operands`, if no number there can move it.
fn start_of_frame_object(builder: &Builder<'_>, operands: std::ops::Range<usize>) -> Option<Value> {
    let is_frame = |&index: &usize| matches!(builder.operand(index), Some(Operand::Frame(_)));
    let object = operands.clone().filter(is_frame).exactly_one().ok()?;
    let is_plain = operands.filter_map(|index| builder.imm(index)).all(|value| value == 0);
    is_plain.then(|| builder.get(object, builder.function().pointer_bits(0)))
}

pub(super) fn describe_move(builder: &Builder<'_>) -> Option<()> {
    let pattern = builder.function().target().move_operands(builder.opcode);
    let source = pattern.clone().position(|it| it == MoveOperand::Source)?;
    let name = |index| builder.operand(index).and_then(Operand::reg).map(|it| (it.reg, it.subreg));
    let fits = |(index, wanted)| match (builder.places[index], wanted) {
        (Place::Hidden, _) | (_, MoveOperand::Result) => true,
        (Place::Memory(_), wanted) => wanted == MoveOperand::Source,
        (_, MoveOperand::Source) => name(index).is_some() && name(index) == name(source),
        (_, MoveOperand::Immediate(value)) => builder.imm(index) == Some(value),
        (_, MoveOperand::Register(reg)) => name(index) == Some((reg.map_or(Reg::None, Reg::Physical), None)),
    };
    // A target may copy its registers with the opcode of their narrowest class.
    let whole = |index| Some(builder.function().subtarget.register_bits(builder.physical(index)?));
    let [bits, source_bits] = whole(0).zip(whole(source)).or_else(|| builder.bits(0).zip(builder.bits(source)))?.into();
    (pattern.len() == builder.count() && pattern.enumerate().all(fits) && source_bits == bits)
        .then(|| builder.set(0, builder.get(source, bits)))
}

/// A spill or a reload.
pub(super) fn describe_slot_move(builder: &Builder<'_>) -> Option<()> {
    let function = builder.function();
    let address = start_of_frame_object(builder, 0..builder.count())?;
    let is_register = |&index: &usize| builder.operand(index).is_some_and(|it| it.reg().is_some());
    let mut registers = (0..builder.count()).filter(|index| is_register(index) && !builder.is_noreg(*index));
    let index = registers.next()?;
    let bits = builder.bits(index)?;
    let accessed = function.memory(builder.instr.id).next().and_then(|access| access.bits());
    let is_base = |index| builder.physical(index).is_some_and(|reg| function.subtarget.may_be_reserved(reg));
    // Some targets do not say which instructions these are, but they access all of a register and name their slot.
    let flags = builder.instr.desc.flags
        & (InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE | InstrFlags::CALL | InstrFlags::BRANCH);
    let names_slot = function
        .memory(builder.instr.id)
        .exactly_one()
        .is_ok_and(|it| matches!(it.base(), Base::Frame(_)) && !it.is_ordered());
    let is_def = builder.operand(index)?.reg()?.is_def();
    let looks_plain = flags == if is_def { InstrFlags::MAY_LOAD } else { InstrFlags::MAY_STORE }
        && names_slot
        && accessed == Some(bits.into())
        && builder.instr.desc.implicit_defs().len() == 0;
    if !(function.target().is_slot_move(builder.opcode) || looks_plain)
        || builder.opcode != builder.instr.opcode
        || accessed.is_some_and(|accessed| accessed < bits.into())
        || !registers.all(is_base)
    {
        return None;
    }
    match is_def {
        true => builder.set(index, builder.load(address, bits)),
        false => builder.store(address, builder.get(index, bits)),
    }
    Some(())
}

/// The results that a description has left out, such as flags.
pub(super) fn describe_other_results(builder: &Builder<'_>) {
    let is_set = |index: usize, reg: Option<PhysReg>| {
        builder.has_node(|node| match *node {
            Node::SetOperand(written, _) => written == index,
            Node::SetRegister(written, _) => Some(written) == reg,
            _ => false,
        })
    };
    let mut token = None;
    let is_declared =
        |it: &RegOperand| !it.is_implicit() || builder.instr.desc.implicit_defs().any(|reg| Some(reg) == it.physical());
    for (index, operand) in written_results(builder)
        .filter(|(_, it)| is_declared(it))
        .filter(|(index, operand)| !is_set(*index, operand.physical()))
    {
        set_result(builder, index, operand, || *token.get_or_insert_with(|| computation(builder).0));
    }
}

pub(super) fn describe_unknown(builder: &Builder<'_>) {
    let function = builder.function();
    let flags = function.instrs[builder.instr.id].flags;
    if flags.contains(InstrFlags::RETURN) && !flags.contains(InstrFlags::CALL) {
        return describe_return(builder, Key::of(inputs(builder, &[])));
    }
    let (token, is_reversed) = computation(builder);
    let outcome = match acts(builder) {
        true => {
            let before = builder.push(Node::Memory, TOKEN);
            builder.emit(Node::Act(token));
            builder.apply(Op::Unknown(Key::of("outcome")), TOKEN, &[token, before])
        }
        false => token,
    };
    let folded = builder.places.iter().position(|it| matches!(it, Place::Memory(_)));
    if folded == Some(0) && function.target().desc(builder.opcode).num_defs > 0 {
        builder.set(0, builder.apply(Op::Result(0), builder.bits(0).unwrap_or(TOKEN), &[outcome]));
    }
    written_results(builder).for_each(|(index, operand)| set_result(builder, index, operand, || outcome));
    let condition = || builder.not_if(is_reversed, builder.apply(Op::Result(u32::MAX), 1, &[outcome]));
    let has_block = builder.instr.operands.iter().any(|it| matches!(it, Operand::Block(_)));
    if flags.contains(InstrFlags::INDIRECT_BRANCH) && builder.instr.role != Role::InlineAsm {
        builder.emit(Node::Dispatch(outcome));
    } else if flags.contains(InstrFlags::RETURN) || jumps_away(builder) {
        builder.emit(Node::Return(builder.constant(0, TOKEN)));
    } else if has_block && is_branch(builder) && !flags.contains(InstrFlags::BARRIER) {
        builder.emit(Node::Branch(condition()));
    }
}

/// `kind` tells it from other returns.
pub(super) fn describe_return(builder: &Builder<'_>, kind: Key) {
    let is_value =
        |it: &RegOperand| !it.is_def() && !it.flags.contains(RegFlags::UNDEF) && !is_frame_register(builder, it);
    let is_result =
        |(index, it): &(usize, &RegOperand)| is_value(it) && (it.is_implicit() || *index >= builder.instr.declared);
    let is_listed = builder.instr.is_variadic() && builder.instr.desc.flags.contains(InstrFlags::MAY_LOAD);
    let values = builder.instr.regs().filter(is_result).filter(|it| !is_listed || it.1.is_implicit()).collect_vec();
    let (names, values) = registers_by_name(builder, values);
    builder.emit(Node::Return(builder.apply(Op::Unknown(Key::of((kind, names))), TOKEN, &values)));
}

fn is_branch(builder: &Builder<'_>) -> bool {
    builder.instr.role == Role::InlineAsm
        || builder.instr.desc.flags.intersects(InstrFlags::BRANCH | InstrFlags::TERMINATOR)
}

/// Whether it is a branch to a symbol, which is a tail call.
fn jumps_away(builder: &Builder<'_>) -> bool {
    let flags = builder.instr.desc.flags;
    flags.contains(InstrFlags::BRANCH)
        && !flags.contains(InstrFlags::INDIRECT_BRANCH)
        && !builder.instr.operands.iter().any(|it| matches!(it, Operand::Block(_)))
}

/// Whether it does more than compute and load.
fn acts(builder: &Builder<'_>) -> bool {
    let function = builder.function();
    let id = builder.instr.id;
    let flags = match builder.opcode == builder.instr.opcode {
        true => function.instrs[id].flags,
        false => {
            return function
                .target()
                .desc(builder.opcode)
                .flags
                .intersects(InstrFlags::SIDE_EFFECTS | InstrFlags::CALL);
        }
    };
    // Many branches have side effects only because they have no pattern.
    if flags.contains(InstrFlags::BRANCH) && builder.instr.role != Role::InlineAsm {
        return flags.contains(InstrFlags::MAY_STORE) || jumps_away(builder);
    }
    flags.intersects(InstrFlags::CALL | InstrFlags::MAY_STORE | InstrFlags::SIDE_EFFECTS)
        || function.memory(id).any(|access| access.is_store() || access.is_ordered())
        || function.intrinsic(id).is_some() && function.impurity(id) >= Some(Impurity::SideEffects)
}

/// The register operands that it writes. One that only tells which wider register is alive is left out.
fn written_results<'a>(builder: &'a Builder<'_>) -> impl Iterator<Item = (usize, &'a RegOperand)> {
    let instr = builder.instr;
    let target = instr.function.target();
    let is_own = move |reg| {
        let is_declared =
            instr.desc.implicit_defs().any(|declared| declared == reg || stands_for(builder, reg, declared));
        let overlaps =
            |(_, it): (_, &RegOperand)| !it.is_implicit() && it.physical().is_some_and(|it| target.overlap(it, reg));
        let is_added = instr.desc.flags.contains(InstrFlags::CALL)
            || instr.role == Role::InlineAsm
            || !instr.regs().any(overlaps) && !instr.desc.implicit_defs().any(|declared| target.overlap(declared, reg));
        is_declared || is_added
    };
    let defs = instr.regs().filter(|(_, it)| it.is_def() && it.reg != Reg::None);
    defs.filter(move |(_, it)| {
        !it.is_implicit()
            || instr.role == Role::InlineAsm
            || it.physical().is_some_and(is_own) && !is_frame_register(builder, it)
    })
}

/// Whether `operand` is the stack pointer, which the instruction names though what it does is the same wherever that stands.
fn is_frame_register(builder: &Builder<'_>, operand: &RegOperand) -> bool {
    let subtarget = &builder.function().subtarget;
    let flags = builder.instr.desc.flags;
    let only_computes = !flags.intersects(InstrFlags::MAY_LOAD | InstrFlags::MAY_STORE)
        && builder.instr.desc.implicit_defs().len() == 0;
    (flags.intersects(InstrFlags::CALL | InstrFlags::RETURN)
        || only_computes && !operand.is_def() && builder.instr.desc.num_defs > 0)
        && operand.is_implicit()
        && operand.physical().is_some_and(|reg| subtarget.is_stack_register(reg))
}

fn set_result(builder: &Builder<'_>, index: usize, operand: &RegOperand, outcome: impl FnOnce() -> Value) {
    let function = builder.function();
    let place = builder.places.iter().position(|it| matches!(*it, Place::Operand(written) if written == index));
    let Some(bits) = place.map_or_else(|| function.operand_bits(operand), |place| builder.bits(place)) else { return };
    let number = match (place, operand.physical()) {
        (Some(place), _) => place,
        (None, reg) => usize::from(u16::MAX) + reg.map_or(index, Id::index),
    };
    // A part of a dead register may be read, and so may a reserved one.
    let overlaps = |other: &RegOperand| {
        other.physical().zip(operand.physical()).is_some_and(|(a, b)| function.target().overlap(a, b))
    };
    let has_live_part =
        || builder.instr.regs().any(|(_, it)| it.is_def() && !it.flags.contains(RegFlags::DEAD) && overlaps(it));
    let value = match operand.flags.contains(RegFlags::DEAD)
        && !has_live_part()
        && !operand.physical().is_some_and(|reg| function.subtarget.is_reserved(reg))
    {
        true => builder.apply(Op::Undef, bits, &[]),
        false => builder.apply(Op::Result(number as u32), bits, &[outcome()]),
    };
    builder.emit(Node::SetOperand(index, value));
}

/// The opcode with its numbers, and a key for its other operands that are no values. It leaves out `modifiers`,
/// which are the positions of those that go with a source, and of that.
fn inputs(builder: &Builder<'_>, modifiers: &[(usize, usize)]) -> (Form, Key) {
    let mut form = Form { opcode: plainest(builder), immediates: SmallVec::new() };
    let mut others = Key(0);
    let has_modifiers = !modifiers.is_empty();
    for (position, place) in builder.places.iter().enumerate() {
        let Place::Operand(index) = *place else { continue };
        let kind = match builder.instr.operands[index] {
            Operand::Imm(_) if constant_bits(builder, position).is_some() => continue,
            Operand::Imm(_) if modifiers.iter().any(|it| it.0 == position) => continue,
            Operand::Imm(value) if has_modifiers => Key::of(value),
            Operand::Imm(value) => {
                form.immediates.push(value);
                Key(1)
            }
            Operand::Reg(operand) if operand.reg == Reg::None && operand.tied_to.is_none() => Key(2),
            Operand::Reg(_) | Operand::Frame(_) | Operand::Mask(_) => continue,
            Operand::Block(_) if is_branch(builder) => continue,
            _ => builder.key_of(index),
        };
        others = Key::of((others, position, kind));
    }
    // One generic opcode is another function for each type.
    if builder.instr.generic.is_some() {
        others = (0..builder.count()).fold(others, |all, index| Key::of((all, builder.instr.ty(index))));
    }
    (form, others)
}

/// The opcode that a pseudo becomes, or the first of those that differ only in their execution domain.
fn plainest(builder: &Builder<'_>) -> Opcode {
    let target = builder.function().target();
    if builder.instr.desc.flags.contains(InstrFlags::CALL) {
        let expansion = target.arch_tables().expansions.iter().find(|(pseudo, _)| *pseudo == builder.name());
        return expansion.and_then(|(_, name)| target.opcode(name)).unwrap_or(builder.opcode);
    }
    let has_immediate = (0..builder.count()).any(|index| builder.imm(index).is_some());
    let alike = builder.function().subtarget.domain_table().filter(|_| !has_immediate).and_then(|table| {
        let (_, domains) = table.domain(builder.opcode)?;
        let shape = |opcode| target.desc(opcode).operands().len();
        let others = domains.iter().filter_map(|domain| table.replacement(builder.opcode, domain));
        others.filter(|&other| shape(other) == shape(builder.opcode)).min()
    });
    alike.unwrap_or(builder.opcode)
}

/// A value that stands for the instruction with all that it reads; and for a branch, whether that is its reverse.
pub(super) fn computation(builder: &Builder<'_>) -> (Value, bool) {
    let function = builder.function();
    let target = function.target();
    let semantics = target.arch_tables().semantics;
    let modifier = |index| Some((index, builder.imm(index).and_then(|_| semantics.modified_source(builder, index))?));
    let modifiers: SmallVec<[_; 4]> =
        (0..builder.count()).filter_map(modifier).filter(|it| source_is_value(builder, it.1)).collect();
    let (mut form, others) = inputs(builder, &modifiers);
    if builder.instr.desc.flags.contains(InstrFlags::CALL) && builder.instr.desc.flags.contains(InstrFlags::RETURN) {
        // A tail call's pseudo has the bytes to pop as one more operand.
        form.immediates.retain(|value| *value != 0);
    }
    let reversed = target.reversed(&form).filter(|other| *other < form);
    let is_reversed = reversed.is_some();
    let explicit: SmallVec<[_; 8]> = (0..builder.count())
        .map(|index| {
            let own = modifiers.iter().filter(|it| it.1 == index).map(|it| builder.imm(it.0));
            let own = own.enumerate().filter(|it| it.1 != Some(0));
            let modify = |value: Value, how| builder.apply(Op::Unknown(Key::of(how)), value.bits, &[value]);
            let value = own.fold(source(builder, index)?, modify);
            Some(if semantics.may_ignore(builder, index) {
                builder.apply(Op::Partly, value.bits, &[value])
            } else {
                value
            })
        })
        .collect();
    let (names, mut implicit) = registers_by_name(builder, implicit_sources(builder));
    let loads = function.instrs[builder.instr.id].flags.contains(InstrFlags::MAY_LOAD)
        && builder.opcode == builder.instr.opcode
        || function.intrinsic(builder.instr.id).is_some()
            && function.impurity(builder.instr.id) == Some(Impurity::MutableLoad);
    if loads && !acts(builder) {
        implicit.push(builder.push(Node::Memory, TOKEN));
    }
    let mut orders: SmallVec<[_; 2]> = SmallVec::new();
    orders.push((reversed.unwrap_or(form), explicit));
    let mut next = 0;
    while let Some((form, sources)) = orders.get(next).cloned() {
        for ((first, second), swapped_form) in target.swaps(&form) {
            if sources.get(first).is_some_and(Option::is_some) && sources.get(second).is_some_and(Option::is_some) {
                let mut swapped = (swapped_form, sources.clone());
                swapped.1.swap(first, second);
                if orders.len() < MOST_ORDERS && !orders.contains(&swapped) {
                    orders.push(swapped);
                }
            }
        }
        next += 1;
    }
    let is_tail_call = builder.instr.desc.flags.contains(InstrFlags::CALL | InstrFlags::RETURN);
    let others = if is_tail_call { callee(builder) } else { others };
    let token = |(form, sources): &(Form, SmallVec<[Option<Value>; 8]>)| {
        let all: SmallVec<[Value; 8]> = sources.iter().flatten().chain(&implicit).copied().collect();
        builder.apply(Op::Unknown(Key::of((form, others, names))), TOKEN, &all)
    };
    let tokens: SmallVec<_> = orders.iter().map(token).collect();
    (if let [only] = tokens[..] { only } else { builder.push(Node::AnyOf(tokens), TOKEN) }, is_reversed)
}

fn callee(builder: &Builder<'_>) -> Key {
    let symbols = builder.instr.operands.iter().positions(|it| matches!(it, Operand::Symbol(_)));
    Key::of(symbols.map(|index| builder.key_of(index)).collect_vec())
}

/// The value that it reads at an explicit position.
fn source(builder: &Builder<'_>, index: usize) -> Option<Value> {
    match builder.operand(index) {
        None if index < builder.function().target().desc(builder.opcode).num_defs => None,
        None => matches!(builder.places[index], Place::Memory(_)).then(|| builder.whole(index)),
        Some(Operand::Frame(_)) => Some(builder.get(index, builder.function().pointer_bits(0))),
        Some(Operand::Reg(operand)) if operand.is_def() => None,
        // A tied `$noreg` is an operand that is not defined.
        Some(Operand::Reg(operand)) if operand.reg == Reg::None => {
            Some(builder.get(index, builder.bits(operand.tied_to?.into())?))
        }
        Some(Operand::Reg(_)) => Some(builder.whole(index)),
        Some(Operand::Imm(_)) => Some(builder.get(index, constant_bits(builder, index)?)),
        Some(_) => None,
    }
}

fn source_is_value(builder: &Builder<'_>, index: usize) -> bool {
    builder
        .operand(index)
        .is_some_and(|it| it.reg().is_some() || it.imm().is_some() && constant_bits(builder, index).is_some())
}

/// The width of a number that stands where a register may. One that needs more than 32 bits may be read in other ways.
fn constant_bits(builder: &Builder<'_>, index: usize) -> Option<u32> {
    let subtarget = &builder.function().subtarget;
    let bits = subtarget.class_bits(subtarget.operand_class(builder.opcode, index)?);
    let has_flags = builder.instr.includes(Includes::TARGET_FLAGS);
    (!has_flags && (bits == 32 || bits == 64 && (-16..=64).contains(&builder.imm(index)?))).then_some(bits)
}

/// The implicit operands that it reads. Those that are added to keep a register alive are left out.
fn implicit_sources<'a>(builder: &'a Builder<'_>) -> Vec<(usize, &'a RegOperand)> {
    let instr = builder.instr;
    let function = instr.function;
    let target = function.target();
    let reads_all = instr.desc.flags.contains(InstrFlags::CALL) || jumps_away(builder) || instr.standard.is_some();
    let overlaps_explicit =
        |reg| instr.regs().any(|(_, it)| !it.is_implicit() && it.physical().is_some_and(|it| target.overlap(it, reg)));
    let is_read = |reg| {
        let is_control = function.subtarget.is_reserved(reg) && !overlaps_explicit(reg);
        (reads_all && !(instr.role == Role::InlineAsm && overlaps_explicit(reg))
            || is_control
            || instr.desc.implicit_uses().contains(&reg)
            || instr.desc.implicit_uses().any(|declared| stands_for(builder, reg, declared)))
            && !is_thread_mask(builder, reg)
    };
    let implicit = instr.regs().filter(|(_, it)| it.is_implicit() && !it.is_def() && !is_frame_register(builder, it));
    implicit.filter(|(_, it)| it.physical().map_or(reads_all, is_read)).collect()
}

/// In a wave of 32 threads, an instruction has the low half of a register that its opcode declares.
fn stands_for(builder: &Builder<'_>, reg: PhysReg, declared: PhysReg) -> bool {
    builder.function().target().subregs(declared).any(|(_, sub)| sub == reg)
        && !builder.instr.regs().any(|(_, it)| it.physical() == Some(declared))
}

/// Whether `reg` only tells for which threads an instruction computes. In SSA form the CFG says that, and LLVM moves
/// such instructions as if there were one thread.
fn is_thread_mask(builder: &Builder<'_>, reg: PhysReg) -> bool {
    let function = builder.function();
    let target = function.target();
    let flags = builder.instr.desc.flags;
    target.arch_tables().ignorable_use.is_some_and(|name| name == target.register_name(reg))
        && !flags.intersects(
            InstrFlags::CONVERGENT
                | InstrFlags::COMPARE
                | InstrFlags::MAY_LOAD
                | InstrFlags::MAY_STORE
                | InstrFlags::BRANCH,
        )
}

/// The values of `operands` in the order of their registers, and a key for those registers.
fn registers_by_name(builder: &Builder<'_>, mut operands: Vec<(usize, &RegOperand)>) -> (Key, SmallVec<[Value; 4]>) {
    let function = builder.function();
    operands.sort_by_key(|(_, it)| it.physical());
    operands.dedup_by(|a, b| a.1.physical().is_some() && a.1.physical() == b.1.physical());
    let names = operands.iter().fold(Key(0), |all, (_, it)| Key::of((all, it.physical())));
    let read = |&(index, operand): &(usize, &RegOperand)| Some(builder.written(index, function.operand_bits(operand)?));
    (names, operands.iter().filter_map(read).collect())
}

//! How the frames of the two versions correspond.
//!
//! An object whose address is only ever used to load or store it directly is *private*: it is a register by another
//! name, and each version may have its own. Any other object is memory. Once the frame is laid out, an object is an
//! offset from the stack pointer, and that and the callee-saved registers must be as they were at each return.

use std::ops::Range;

use itertools::Itertools;
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::{Base, FrameObject, Function, Includes, Instruction, Operand};
use mir_model::meaning::{Address, Key, MOST_BITS, Meaning, Node, Op};
use mir_model::target::Field;
use mir_syntax::ast::{FrameLayout, MiFlags, RefKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// What stands for a frame object in one version.
#[derive(Clone, Copy)]
pub(super) enum Placement {
    Private {
        bits: u32,
        input: Option<Key>,
    },
    /// Both versions have it under this name.
    Shared(Key),
    /// The other version may have it under another name, as stack colouring gives it.
    Opaque(Key),
    /// At this offset from the stack pointer on entry.
    OnStack(i64),
}

#[derive(Default)]
pub(super) struct Frame {
    pub(super) objects: FxHashMap<FrameObject, Placement>,
    /// The prologue and the epilogues are in place.
    pub(super) is_laid_out: bool,
    /// It has a prologue, and has not merely no need of one.
    pub(super) has_prologue: bool,
    /// The registers that the other version's prologue sets. The stack pointer has its offset, if that is known.
    pub(super) anticipated: Vec<(Field, Option<i64>)>,
    /// The stack pointer, if it is compared at the returns.
    pub(super) stack_pointer: Option<Field>,
    /// Whether a call sees the same stack pointer in both versions.
    pub(super) calls_see_stack: bool,
    /// The callee-saved registers that are compared there.
    pub(super) callee_saved: Vec<Field>,
    /// The bytes of the objects that are [`Placement::OnStack`] in either version.
    pub(super) occupied: Vec<Range<i64>>,
    /// Only what may belong to the prologue or an epilogue is followed.
    pub(super) skips_body: bool,
}

/// How one version uses a frame object.
#[derive(Clone, Copy, Default)]
struct Usage {
    escapes: bool,
    /// An instruction of unknown meaning loads or stores it as a spill slot is.
    is_accessed_somehow: bool,
    /// The end of the furthest direct access.
    bits: u32,
    /// The same for stores.
    stored_bits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    BeforeLayout,
    AfterLayout,
    /// It needs no frame, and does not say.
    Either,
}

pub(super) fn frames(functions: [&Function; 2]) -> [Frame; 2] {
    let [old, new] = functions;
    let usages = functions.map(usages);
    let stages = [0, 1].map(|side| stage(functions[side], !usages[side].is_empty()));
    let is_checked =
        stages[1] != Stage::BeforeLayout && !old.mentions_vregs() && stages != [Stage::BeforeLayout, Stage::Either];
    let is_layout = stages[0] == Stage::BeforeLayout && stages[1] != Stage::BeforeLayout && has_layout(new, &usages[0]);
    let mut frames = [0, 1].map(|side| Frame {
        objects: placements(functions, &usages, side),
        is_laid_out: stages[side] != Stage::BeforeLayout,
        has_prologue: stages[side] == Stage::AfterLayout,
        anticipated: if side == 0 && stages == [Stage::BeforeLayout, Stage::AfterLayout] {
            frame_registers(old)
        } else {
            Vec::new()
        },
        stack_pointer: stack_pointer(new).filter(|_| is_checked || is_layout),
        calls_see_stack: !stages.contains(&Stage::BeforeLayout),
        callee_saved: if is_checked { written_callee_saved(&functions) } else { Vec::new() },
        occupied: Vec::new(),
        skips_body: false,
    });
    if is_layout {
        let occupied = lay_out(&mut frames[0], functions, &usages[0]);
        frames.iter_mut().for_each(|frame| frame.occupied.clone_from(&occupied));
    }
    frames
}

/// The frame of a function that is checked by itself.
pub(super) fn frame_alone(function: &Function) -> Frame {
    let usages = usages(function);
    let stage = stage(function, !usages.is_empty());
    let is_laid_out = stage != Stage::BeforeLayout;
    Frame {
        objects: placements([function; 2], &[usages.clone(), usages], 0),
        is_laid_out,
        has_prologue: stage == Stage::AfterLayout,
        stack_pointer: stack_pointer(function).filter(|_| is_laid_out),
        calls_see_stack: is_laid_out,
        callee_saved: if is_laid_out { written_callee_saved(&[function]) } else { Vec::new() },
        skips_body: stage == Stage::AfterLayout,
        ..Frame::default()
    }
}

fn stack_pointer(function: &Function) -> Option<Field> {
    function.subtarget.fields(function.subtarget.stack_pointer()?).first().copied()
}

/// The stack pointer, and any frame pointer that `function` reads without having set it.
fn frame_registers(function: &Function) -> Vec<(Field, Option<i64>)> {
    let subtarget = &function.subtarget;
    let named = function.register_operands().filter_map(|(_, it)| Some((it.physical()?, it.is_def())));
    let pointers = named.filter(|&(reg, _)| subtarget.is_frame_pointer(reg) || subtarget.is_base_pointer(reg));
    let fields = pointers
        .flat_map(|(reg, is_def)| subtarget.fields(reg).iter().map(move |&field| (field, is_def)))
        .collect_vec();
    let written: FxHashSet<_> = fields.iter().filter(|it| it.1).map(|it| it.0.cell).collect();
    let unset = fields.iter().filter(|(field, _)| !written.contains(&field.cell));
    stack_pointer(function)
        .into_iter()
        .chain(unset.map(|it| it.0).unique_by(|field| field.cell))
        .map(|field| (field, None))
        .collect()
}

fn written_callee_saved(functions: &[&Function]) -> Vec<Field> {
    let subtarget = &functions[0].subtarget;
    let defs = functions.iter().flat_map(|function| function.register_operands()).filter(|(_, it)| it.is_def());
    let mut is_seen = IdVec::filled(subtarget.target().num_registers(), false);
    let regs = defs.filter_map(|(_, it)| it.physical()).filter(|&reg| !std::mem::replace(&mut is_seen[reg], true));
    let written: FxHashSet<_> = regs.flat_map(|reg| subtarget.fields(reg)).map(|it| it.cell).collect();
    let saved =
        subtarget.callee_saved().filter(|&reg| !subtarget.is_stack_register(reg)).flat_map(|reg| subtarget.fields(reg));
    let narrowest_first =
        saved.filter(|field| written.contains(&field.cell)).sorted_by_key(|it| (it.cell, it.range.bits));
    narrowest_first.copied().dedup_by(|a, b| a.cell == b.cell).collect()
}

fn stage(function: &Function, names_objects: bool) -> Stage {
    let instrs = || function.instrs.ids();
    if names_objects || function.mentions_vregs() || instrs().any(|instr| function.is_call_frame(instr)) {
        return Stage::BeforeLayout;
    }

    let is_prologue =
        |instr| function.instr_syntax(instr).flags.contains(MiFlags::FRAME_SETUP) || moves_stack(function, instr);
    let saves_below_stack = || {
        function.syntax.is_dump
            && function.syntax.objects.iter().any(|it| it.layout.offset.is_some_and(|offset| offset < 0))
    };
    if function.is_callee_saved_info_valid() || instrs().any(is_prologue) || saves_below_stack() {
        Stage::AfterLayout
    } else if written_callee_saved(&[function]).is_empty() {
        Stage::Either
    } else {
        Stage::BeforeLayout
    }
}

pub(super) fn moves_stack(function: &Function, instr: InstrId) -> bool {
    let pointer = function.subtarget.stack_pointer();
    let mut written = function.regs(instr).filter(|(_, it)| it.is_def()).filter_map(|(_, it)| it.physical());
    !function.is_call(instr) && written.any(|reg| Some(reg) == pointer)
}

fn usages(function: &Function) -> FxHashMap<FrameObject, Usage> {
    let mut all = FxHashMap::<_, Usage>::default();
    let mut meaning = Meaning::default();
    let naming = function.instrs.ids().filter(|&instr| function.includes(instr, Includes::FRAME_OBJECT));
    for instr in naming.filter(|&instr| !super::lower::does_nothing(function, instr)) {
        let mut named = function.operands(instr).iter().filter_map(Operand::frame_object).peekable();
        let Some(instruction) = named.peek().and_then(|_| Instruction::new(function, instr)) else { continue };
        named.for_each(|object| _ = all.entry(object).or_default());
        meaning.read(&instruction);
        let object_at = |node: u32| match meaning.nodes[node as usize].0 {
            Node::Operand(index) => instruction.operands[index].frame_object(),
            _ => None,
        };
        let is_needed = meaning.needed();
        for (node, bits) in
            meaning.nodes.iter().zip(&is_needed).filter(|(_, is_needed)| **is_needed).map(|(node, _)| node)
        {
            let access = match *node {
                Node::Load(address) => Some((address, *bits, false)),
                Node::Store(address, value) => Some((address, value.bits, true)),
                _ => None,
            };
            if let Some((Address { base, offset }, bits, is_store)) = access
                && let Some(usage) = object_at(base.node).and_then(|object| all.get_mut(&object))
            {
                let end = offset.saturating_mul(8).saturating_add(bits.into());
                usage.escapes |= offset < 0 && is_store
                    || end > MOST_BITS.into()
                    || (offset > 0 && function.subtarget.is_big_endian());
                usage.bits = usage.bits.max(end.max(0) as u32);
                usage.stored_bits = usage.stored_bits.max(if is_store { end.max(1) as u32 } else { 0 });
            }
            for object in node.operands().skip(usize::from(access.is_some())).filter_map(|value| object_at(value.node))
            {
                let usage = all.entry(object).or_default();
                usage.escapes = true;
                usage.is_accessed_somehow |= matches!(node, Node::Apply(Op::Unknown(_), _))
                    && function.memory(instr).any(|it| it.base() == Base::Frame(object));
            }
        }
    }
    all
}

fn layout(function: &Function, object: FrameObject) -> FrameLayout {
    let (kind, number) = match object {
        FrameObject::Stack(number) => (RefKind::Stack, number),
        FrameObject::Fixed(number) => (RefKind::FixedStack, number),
    };
    function.object(kind, number).map(|it| it.layout).unwrap_or_default()
}

/// Fixed objects are numbered anew when one is added, and so go by their place.
fn name(function: &Function, object: FrameObject) -> Key {
    match (object, layout(function, object).offset) {
        (FrameObject::Fixed(_), Some(offset)) => Key::of(offset),
        _ => Key::of(object),
    }
}

fn placements(
    functions: [&Function; 2],
    usages: &[FxHashMap<FrameObject, Usage>; 2],
    side: usize,
) -> FxHashMap<FrameObject, Placement> {
    let is_private = |function, object, usage: Usage| {
        let fits = layout(function, object).size.is_none_or(|bytes| {
            u64::from(usage.stored_bits)
                <= bytes.saturating_mul(8) << u32::from(layout(function, object).stack_id > Some(0))
        });
        // The caller may read what is stored in a fixed object.
        !usage.escapes && fits && !(usage.stored_bits > 0 && matches!(object, FrameObject::Fixed(_)))
    };
    let (function, other) = (functions[side], functions[1 - side]);
    let is_fixed_stored = usages
        .iter()
        .flatten()
        .any(|(object, it)| matches!(object, FrameObject::Fixed(_)) && (it.stored_bits > 0 || it.escapes));
    let others: FxHashMap<_, _> =
        usages[1 - side].iter().map(|(&object, &usage)| (name(other, object), (object, usage))).collect();
    let place = |(&object, &usage): (&FrameObject, &Usage)| {
        let key = name(function, object);
        let is_fixed = matches!(object, FrameObject::Fixed(_));
        let twin = others.get(&key);
        let placement = if is_private(function, object, usage)
            && twin.is_none_or(|&(twin, usage)| is_private(other, twin, usage))
            && !(is_fixed && is_fixed_stored)
        {
            Placement::Private { bits: usage.bits.max(1), input: is_fixed.then_some(key) }
        } else if twin.is_some_and(|&(twin, _)| {
            let sizes = [layout(function, object).size, layout(other, twin).size];
            sizes[side] <= sizes[1 - side]
        }) {
            if usage.is_accessed_somehow || twin.is_some_and(|(_, it)| it.is_accessed_somehow) {
                Placement::Opaque(key)
            } else {
                Placement::Shared(key)
            }
        } else {
            Placement::Opaque(Key::of((key, side)))
        };
        (object, placement)
    };
    usages[side].iter().map(place).collect()
}

fn has_layout(new: &Function, named: &FxHashMap<FrameObject, Usage>) -> bool {
    stack_pointer(new).is_some() && !named.is_empty()
}

/// Puts the old version's objects where the new one has them, and returns the bytes that they take. Objects that
/// overlap there get no place, so that nothing is proved of them.
fn lay_out(frame: &mut Frame, [old, new]: [&Function; 2], named: &FxHashMap<FrameObject, Usage>) -> Vec<Range<i64>> {
    let bytes = |&object: &FrameObject| {
        let function = if matches!(object, FrameObject::Fixed(_)) { old } else { new };
        let FrameLayout { offset, size, stack_id, .. } = layout(function, object);
        let bias = if function.syntax.is_dump { 0 } else { function.target().arch().unprinted(function).frame_bias };
        let start = offset?.checked_add(bias)?;
        let end = start.checked_add_unsigned(size.max(layout(old, object).size)?)?;
        (stack_id.unwrap_or(0) == 0).then_some((start..end, object))
    };
    let placed = named.keys().filter_map(bytes).sorted_by_key(|(range, object)| (range.start, *object)).collect_vec();
    let is_local = |(_, object): &&(Range<i64>, FrameObject)| matches!(object, FrameObject::Stack(_));
    let has_overlap = placed.iter().filter(is_local).tuple_windows().any(|(a, b)| b.0.start < a.0.end);
    frame.objects = named.keys().map(|&object| (object, Placement::Opaque(name(old, object)))).collect();
    if !has_overlap {
        frame.objects.extend(placed.iter().map(|(range, object)| (*object, Placement::OnStack(range.start))));
    }
    placed.into_iter().map(|(range, _)| range).collect()
}

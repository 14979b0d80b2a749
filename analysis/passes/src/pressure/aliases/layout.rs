//! Where the parts of a vector lie, and which of them the target can treat as registers of their own.

use mir_model::dataflow::{Footprint, SetId, Sets, best_class, element_bits};
use mir_model::ids::IdVec;
use mir_model::ir::{Function, RegClass, VReg, VRegInfo};
use mir_model::target::{ClassId, LaneMask, PhysReg, SubRegIdx, Subtarget};
use rustc_hash::FxHashMap;

use super::Refusal;

/// A run of bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub(super) offset: u32,
    pub(super) bits: u32,
}

/// How a value divides into elements.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) bits: u32,
    pub(super) element: u32,
    pub(super) is_vector: bool,
    /// Its type or its registers fix the element size. That is not so for one wide register, such as a `vr256`.
    has_fixed_elements: bool,
}

/// The registers of a root's class that it can still take, as bits over [`ClassLayout::samples`].
pub(super) type Choices = u32;

/// The nominal element of a register whose elements are not fixed.
const WORD: u32 = 32;
/// The widest tuple that any target has.
pub(super) const MOST_LANES: u32 = 32;
/// Larger values are no real vectors, and sums of their offsets could overflow.
const MOST_BITS: u32 = 1 << 20;

pub(super) struct Layouts<'a> {
    function: &'a Function,
    sets: Sets,
    classes: FxHashMap<ClassId, ClassLayout>,
    /// For the values without a type.
    of_classes: IdVec<ClassId, Option<ValueLayout>>,
    choices: FxHashMap<(ClassId, Span, ClassId), Choices>,
}

#[derive(Clone, Copy)]
struct ValueLayout {
    shape: Option<Shape>,
    set: Option<SetId>,
    lanes: (u32, u32),
}

struct ClassLayout {
    /// The first and last members. Alignment repeats, so they stand for all.
    samples: Vec<PhysReg>,
    /// How many separately allocated registers make a member.
    registers: u32,
    parts: Vec<(SubRegIdx, Span)>,
}

impl Span {
    pub(super) fn end(self) -> u32 {
        self.offset + self.bits
    }
}

impl<'a> Layouts<'a> {
    pub(super) fn new(function: &'a Function) -> Self {
        let of_classes = IdVec::filled(function.target().num_classes(), None);
        Self {
            function,
            sets: Sets::default(),
            classes: FxHashMap::default(),
            of_classes,
            choices: FxHashMap::default(),
        }
    }

    /// `None` if its size is unknown or not fixed, or its elements are smaller than a byte.
    pub(super) fn shape(&mut self, vreg: VReg) -> Option<Shape> {
        self.layout(vreg).shape
    }

    /// How many lanes the allocator follows in `vreg`, and the weight of each.
    pub(super) fn lanes(&mut self, vreg: VReg) -> (u32, u32) {
        self.layout(vreg).lanes
    }

    pub(super) fn set(&mut self, vreg: VReg) -> Option<SetId> {
        self.layout(vreg).set
    }

    #[inline(always)]
    fn layout(&mut self, vreg: VReg) -> ValueLayout {
        let VRegInfo { class: RegClass::Class(class), ty: None, .. } = self.function.vregs[vreg] else {
            return self.find_layout(vreg);
        };
        if self.of_classes[class].is_none() {
            self.of_classes[class] = Some(self.find_layout(vreg));
        }
        self.of_classes[class].expect("it was just found")
    }

    fn find_layout(&mut self, vreg: VReg) -> ValueLayout {
        let subtarget = &*self.function.subtarget;
        let info = &self.function.vregs[vreg];
        let footprint = self.sets.of_vreg(subtarget, info, false);
        let Footprint { set, weight, .. } = self.sets.footprints[footprint];
        let shape = self.find_shape(vreg);
        let has_lanes = matches!(info.class, RegClass::Class(_))
            && info.ty.is_none()
            && self.function.target().arch().tracks_lanes(subtarget);
        let tuple = shape.filter(|shape| has_lanes && shape.has_fixed_elements && shape.is_vector);
        let lanes = tuple.map_or(1, |tuple| tuple.bits / tuple.element);
        let is_split = lanes <= MOST_LANES && weight.is_multiple_of(lanes);
        ValueLayout { shape, set, lanes: if is_split { (lanes, weight / lanes) } else { (1, weight) } }
    }

    fn find_shape(&mut self, vreg: VReg) -> Option<Shape> {
        let info = &self.function.vregs[vreg];
        let subtarget = &*self.function.subtarget;
        let shape = match (info.ty, info.class) {
            (Some(ty), _) if !ty.is_scalable => {
                let element = element_bits(subtarget, ty);
                let bits = element.checked_mul(ty.lanes.max(1).into())?;
                Shape { bits, element, is_vector: ty.lanes > 0, has_fixed_elements: true }
            }
            (None, RegClass::Class(class)) => {
                let bits = subtarget.class_size(class);
                let layout = self.class(class);
                let registers = layout.registers;
                let has_parts = !layout.parts.is_empty();
                let footprint = self.sets.of_vreg(subtarget, info, false);
                let footprint = &self.sets.footprints[footprint];
                let set = &self.sets.sets[footprint.set?];
                let is_integer = !set.holds_vectors && set.registers(footprint.weight) == 1;
                let is_tuple = registers > 1 && !is_integer;
                let element = if is_tuple { bits / registers } else { bits.min(WORD) };
                Shape { bits, element, is_vector: has_parts && !is_integer, has_fixed_elements: is_tuple }
            }
            _ => return None,
        };
        Some(shape).filter(|shape| shape.element >= 8 && shape.bits <= MOST_BITS)
    }

    /// The lanes of a tuple that `index` selects all or a part of.
    pub(super) fn lanes_under(&mut self, vreg: VReg, index: SubRegIdx) -> Option<LaneMask> {
        let count = self.lanes(vreg).0;
        let footprint = self.sets.of_vreg(&self.function.subtarget, &self.function.vregs[vreg], true);
        let parts = Some(&self.sets.footprints[footprint].parts).filter(|parts| parts.len() as u32 == count)?;
        let selected = self.function.target().subreg_lanes(index);
        Some(parts.iter().rfold(0, |lanes, part| lanes << 1 | LaneMask::from(part.0 & selected != 0)))
    }

    /// The number of lanes that the first register of `vreg` is a multiple of, where tuples of any width exist.
    pub(super) fn alignment(&mut self, vreg: VReg) -> Option<u32> {
        let (shape, set) = (self.shape(vreg)?, self.set(vreg)?);
        let arch = self.function.target().arch();
        Some((arch.subvector_alignment(&self.function.subtarget, self.sets.sets[set].label, shape.bits)? / WORD).max(1))
    }

    /// The bits of `vreg` that `index` selects.
    pub(super) fn part(&mut self, vreg: VReg, index: SubRegIdx) -> Option<Span> {
        let RegClass::Class(class) = self.function.vregs[vreg].class else { return None };
        self.class(class).parts.iter().find(|part| part.0 == index).map(|part| part.1)
    }

    /// Whether `value` is of the right kind to be a part of `vector`, wherever it lies.
    pub(super) fn check_kind(&mut self, value: VReg, vector: VReg) -> Result<(), Refusal> {
        let (small, large) = self.shape(value).zip(self.shape(vector)).ok_or(Refusal::ElementSize)?;
        if self.set(value) != self.set(vector) {
            return Err(Refusal::OtherFile);
        }
        let element = if small.has_fixed_elements { small.element } else { small.bits };
        if large.has_fixed_elements && element != large.element { Err(Refusal::ElementSize) } else { Ok(()) }
    }

    /// The choices for `root` under which `span` of it is a register that `value` can have.
    pub(super) fn aligned(&mut self, value: VReg, root: VReg, span: Span) -> Choices {
        let subtarget = &*self.function.subtarget;
        let bits = self.shape(root).map_or(0, |shape| shape.bits);
        let file = self.set(root).map_or("", |set| self.sets.sets[set].label);
        let is_aligned = match (self.function.vregs[value].class, self.function.vregs[root].class) {
            (RegClass::Class(small), RegClass::Class(large)) => return self.class_choices(small, large, span),
            _ if span.bits == bits => true,
            _ if let Some(step) = self.function.target().arch().subvector_alignment(subtarget, file, span.bits) => {
                span.offset.is_multiple_of(step)
            }
            (_, RegClass::Class(class)) => self.class(class).parts.iter().any(|part| part.1 == span),
            (_, RegClass::Bank(bank)) => best_class(subtarget, bank, bits).is_some_and(|(class, _)| {
                let size = subtarget.class_size(class);
                span.offset.is_multiple_of(size) || self.class(class).parts.iter().any(|part| part.1 == span)
            }),
            _ => span.offset.is_multiple_of(span.bits.next_power_of_two()),
        };
        if is_aligned { Choices::MAX } else { 0 }
    }

    fn class_choices(&mut self, small: ClassId, large: ClassId, span: Span) -> Choices {
        if let Some(&known) = self.choices.get(&(small, span, large)) {
            return known;
        }
        let target = self.function.target();
        let is_whole = span.bits == self.function.subtarget.class_size(large);
        let layout = self.class(large);
        let fits = |reg| {
            let indexes = layout.parts.iter().filter(|part| part.1 == span);
            let parts = indexes.filter_map(|&(index, _)| target.subreg(reg, index));
            parts.chain(is_whole.then_some(reg)).any(|part| target.class_contains(small, part))
        };
        let choices = layout.samples.iter().rfold(0, |choices, &reg| choices << 1 | Choices::from(fits(reg)));
        self.choices.insert((small, span, large), choices);
        choices
    }

    fn class(&mut self, class: ClassId) -> &ClassLayout {
        self.classes.entry(class).or_insert_with(|| class_layout(&self.function.subtarget, class))
    }
}

fn class_layout(subtarget: &Subtarget, class: ClassId) -> ClassLayout {
    let target = subtarget.target();
    let mut samples: Vec<_> = target.class_members(class).collect();
    let half = Choices::BITS as usize / 2;
    if samples.len() > 2 * half {
        samples.drain(half..samples.len() - half);
    }
    let allocated = |reg| target.units(reg).filter(|&unit| target.unit_pressure_sets(unit).len() > 0);
    let Some(&model) = samples.iter().rev().max_by_key(|&&reg| allocated(reg).count()) else {
        return ClassLayout { samples, registers: 1, parts: Vec::new() };
    };
    let units: Vec<_> = allocated(model).collect();
    let registers = units.len().max(1) as u32;
    let each = subtarget.class_size(class) / registers;
    // Many targets give no offsets for the members of a tuple, so there the units say where a part lies.
    let span = |index, part| {
        if registers == 1 {
            // The upper halves that LLVM makes up are in no class.
            target.is_allocatable_reg(part).then_some(())?;
            return Some(Span { offset: subtarget.subreg_offset(index)?, bits: subtarget.subreg_size(index)? });
        }
        let own: Vec<_> = allocated(part).collect();
        let first = units.windows(own.len().max(1)).position(|run| run == own)?;
        let bits = (own.len() as u32 * each).min(subtarget.subreg_size(index).unwrap_or(u32::MAX));
        Some(Span { offset: first as u32 * each, bits })
    };
    let parts = target.subregs(model).filter_map(|(index, part)| Some((index, span(index, part)?)));
    let parts = parts.filter(|(_, span)| span.bits > 0 && span.offset.max(span.bits) <= MOST_BITS).collect();
    ClassLayout { samples, registers, parts }
}

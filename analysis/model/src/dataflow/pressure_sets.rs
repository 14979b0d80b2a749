//! The few pressure sets that stand for whole register files, and what each register adds to them.
//!
//! LLVM has a set for nearly every union and intersection of classes. We count a register in one only: the widest of
//! its sets that is named after a class.

use mir_syntax::ast::Llt;
use rustc_hash::FxHashMap;

use crate::ids::{Id, IdVec, id};
use crate::ir::{RegClass, VRegInfo};
use crate::target::{BankId, ClassId, LaneMask, PhysReg, PressureSet, RegUnit, Subtarget};

id! {
    /// A set that one function uses.
    SetId,
    /// A [`Footprint`] that some of a function's registers share.
    FootprintId
}

#[derive(Clone, Copy, Debug)]
pub struct Set {
    /// LLVM's name, such as `GR16`.
    pub name: &'static str,
    /// What people call its registers, such as `GPR`.
    pub label: &'static str,
    pub holds_vectors: bool,
    /// In whole registers.
    pub limit: Option<u32>,
    /// The weight of one whole register.
    scale: u32,
    source: Option<PressureSet>,
    /// The class of one whole register.
    class: Option<ClassId>,
}

/// The room that a register takes.
#[derive(Clone, Debug)]
pub struct Footprint {
    pub set: Option<SetId>,
    pub weight: u32,
    /// [`WHOLE`] unless its lanes are followed one by one.
    pub lanes: LaneMask,
    /// The pieces that can be allocated apart, with their weights.
    pub parts: Vec<(LaneMask, u32)>,
}

/// The one lane of a register that is followed as a whole.
pub(crate) const WHOLE: LaneMask = 1;

#[derive(Default)]
pub struct Sets {
    pub sets: IdVec<SetId, Set>,
    pub footprints: IdVec<FootprintId, Footprint>,
    known: FxHashMap<Key, FootprintId>,
    /// By class, the entries for [`Key::Whole`], which are asked for all the time.
    whole: Vec<Option<FootprintId>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Whole(ClassId),
    ByLane(ClassId),
    Bank(BankId, Option<Llt>),
    Unit(RegUnit),
    /// A set, the weight of a lane, and how many lanes there are.
    Tuple(Option<SetId>, u32, u32),
    Unassigned(u32),
}

/// A set with fewer registers than this holds flags or the like, which are not allocated in the usual way.
const SMALLEST_FILE: u32 = 4;

impl Set {
    /// `weight` in whole registers.
    pub fn registers(&self, weight: u32) -> u32 {
        weight.div_ceil(self.scale)
    }

    /// The greatest weight that fits, if there is a limit.
    pub fn capacity(&self) -> Option<u32> {
        self.limit.map(|limit| limit * self.scale)
    }

    /// One for each whole register that the CPU does not reserve. Empty if the set has no class of its own.
    pub fn members(&self, subtarget: &Subtarget) -> impl Iterator<Item = PhysReg> {
        let all = self.class.into_iter().flat_map(|class| subtarget.target().class_members(class));
        all.filter(|&reg| !subtarget.is_reserved(reg))
    }

    pub fn is_worth_showing(&self) -> bool {
        self.limit.is_none_or(|limit| limit >= SMALLEST_FILE)
    }
}

impl Footprint {
    /// The weight while `live` are the live lanes.
    #[inline]
    pub fn weight_of(&self, live: LaneMask) -> u32 {
        match live {
            0 => 0,
            _ if live == self.lanes => self.weight,
            _ => self.parts.iter().filter(|(lanes, _)| lanes & live != 0).map(|(_, weight)| weight).sum(),
        }
    }
}

impl Sets {
    pub fn of_vreg(&mut self, subtarget: &Subtarget, vreg: &VRegInfo, by_lane: bool) -> FootprintId {
        let key = match vreg.class {
            RegClass::Class(class) if by_lane => Key::ByLane(class),
            RegClass::Class(class) if let Some(&Some(known)) = self.whole.get(class.index()) => return known,
            RegClass::Class(class) => Key::Whole(class),
            RegClass::Bank(bank) => Key::Bank(bank, vreg.ty),
            RegClass::Generic | RegClass::Unknown(_) | RegClass::Unstated => Key::Unassigned(1),
        };
        self.intern(subtarget, key)
    }

    /// For `vreg`, which has `own` lanes of equal weight, widened to `lanes` of them.
    pub(crate) fn of_tuple(&mut self, subtarget: &Subtarget, vreg: &VRegInfo, (own, lanes): (u32, u32)) -> FootprintId {
        let whole = self.of_vreg(subtarget, vreg, false);
        let Footprint { set, weight, .. } = self.footprints[whole];
        if lanes == 1 { whole } else { self.intern(subtarget, Key::Tuple(set, weight / own, lanes)) }
    }

    /// For a value with no bank, in registers of `each` bits.
    pub(crate) fn of_unassigned(&mut self, subtarget: &Subtarget, ty: Llt, each: u32) -> FootprintId {
        self.intern(subtarget, Key::Unassigned(type_bits(subtarget, ty).div_ceil(each).clamp(1, u16::MAX.into())))
    }

    pub(crate) fn of_unit(&mut self, subtarget: &Subtarget, unit: RegUnit) -> FootprintId {
        self.intern(subtarget, Key::Unit(unit))
    }

    fn intern(&mut self, subtarget: &Subtarget, key: Key) -> FootprintId {
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let footprint = match key {
            Key::Whole(class) => self.class(subtarget, class),
            Key::ByLane(class) => by_lane(subtarget, class, self.class(subtarget, class)),
            Key::Bank(bank, ty) => self.bank(subtarget, bank, ty),
            Key::Unit(unit) => self.unit(subtarget, unit),
            Key::Tuple(set, each, lanes) => {
                let parts = (0..lanes).map(|lane| (1 << lane, each)).collect();
                Footprint { set, weight: each * lanes, lanes: (1 << lanes) - 1, parts }
            }
            Key::Unassigned(weight) => whole(Some(self.set(subtarget, None)), weight),
        };
        let id = self.footprints.push(footprint);
        self.known.insert(key, id);
        if let Key::Whole(class) = key {
            self.whole.resize(self.whole.len().max(class.index() + 1), None);
            self.whole[class.index()] = Some(id);
        }
        id
    }

    fn class(&mut self, subtarget: &Subtarget, class: ClassId) -> Footprint {
        let target = subtarget.target();
        let default = || target.pressure_set(target.arch_tables().default_file?);
        let set = widest(subtarget, target.class_pressure_sets(class))
            .or_else(default)
            .map(|it| self.set(subtarget, Some(it)));
        whole(set, target.arch().class_weight(subtarget, class, set.map_or(1, |set| self.sets[set].scale)))
    }

    /// As many registers of the bank's best fitting class as hold the type.
    fn bank(&mut self, subtarget: &Subtarget, bank: BankId, ty: Option<Llt>) -> Footprint {
        let target = subtarget.target();
        let mut bits = ty.map_or(1, |ty| type_bits(subtarget, ty));
        if Some(target.bank_name(bank)) == target.arch_tables().lane_mask_bank {
            bits = target.arch().lane_mask_bits(subtarget);
        }
        let Some((class, copies)) = best_class(subtarget, bank, bits) else { return whole(None, 0) };
        let one = self.class(subtarget, class);
        whole(one.set, one.weight * copies)
    }

    fn unit(&mut self, subtarget: &Subtarget, unit: RegUnit) -> Footprint {
        let target = subtarget.target();
        let Some(source) = widest(subtarget, target.unit_pressure_sets(unit)) else { return whole(None, 0) };
        let set = self.set(subtarget, Some(source));
        whole(Some(set), target.arch().unit_weight(target, unit, self.sets[set].scale))
    }

    fn set(&mut self, subtarget: &Subtarget, source: Option<PressureSet>) -> SetId {
        let known = self.sets.entries().find(|(_, set)| set.source == source).map(|(id, _)| id);
        known.unwrap_or_else(|| self.sets.push(describe(subtarget, source)))
    }
}

/// The class of `bank` that holds `bits` with the least waste, and how many of its registers that takes.
pub fn best_class(subtarget: &Subtarget, bank: BankId, bits: u32) -> Option<(ClassId, u32)> {
    let target = subtarget.target();
    (target.bank_classes(bank))
        .filter(|&class| target.is_allocatable(class) && target.class_pressure_sets(class).len() > 0)
        .map(|class| (class, bits.div_ceil(subtarget.class_size(class).max(1)).clamp(1, u16::MAX.into())))
        .min_by_key(|&(class, copies)| (copies, subtarget.class_size(class), target.class_weight(class)))
}

/// The size of a scalar or of a vector's element. A pointer's is the target's usual one.
pub fn element_bits(subtarget: &Subtarget, ty: Llt) -> u32 {
    if ty.is_pointer() { subtarget.target().arch().pointer_bits(subtarget, ty.element) } else { ty.element }
}

fn type_bits(subtarget: &Subtarget, ty: Llt) -> u32 {
    element_bits(subtarget, ty).saturating_mul(ty.lanes.max(1).into())
}

fn whole(set: Option<SetId>, weight: u32) -> Footprint {
    Footprint { set, weight, lanes: WHOLE, parts: Vec::new() }
}

fn by_lane(subtarget: &Subtarget, class: ClassId, whole: Footprint) -> Footprint {
    let lanes = subtarget.target().class_lanes(class);
    if lanes.count_ones() < 2 {
        return whole;
    }
    let parts = subtarget.target().arch().allocated_parts(subtarget, class);
    Footprint { lanes, parts, ..whole }
}

fn widest(subtarget: &Subtarget, sets: impl Iterator<Item = PressureSet> + Clone) -> Option<PressureSet> {
    let target = subtarget.target();
    let files = target.arch_tables().register_files;
    let is_listed = |&set: &PressureSet| {
        let name = target.pressure_set_name(set);
        files.iter().any(|file| file.set == name)
    };
    sets.clone().find(is_listed).or_else(|| {
        sets.max_by_key(|&set| {
            let name = target.pressure_set_name(set);
            (!name.contains("_with_") && !name.contains("_and_"), subtarget.pressure_limit(set))
        })
    })
}

fn describe(subtarget: &Subtarget, source: Option<PressureSet>) -> Set {
    let Some(set) = source else {
        let name = "unassigned";
        return Set { name, label: name, holds_vectors: false, limit: None, scale: 1, source, class: None };
    };
    let target = subtarget.target();
    let name = target.pressure_set_name(set);
    let file = target.arch_tables().register_files.iter().find(|file| file.set == name);
    let whole_register = target.class(file.and_then(|file| file.class).unwrap_or(&name.to_lowercase()));
    let scale = whole_register.map_or(1, |class| target.class_weight(class).max(1));
    let holds_vectors = file.is_some_and(|file| file.holds_vectors);
    let label = file.map_or(name, |file| file.label);
    let found = Set { name, label, holds_vectors, limit: None, scale, source, class: whole_register };
    // LLVM's limit may count the stack pointer and the zero register.
    let members = file.and(whole_register).map_or(u32::MAX, |_| found.members(subtarget).count() as u32);
    let limit = target.arch().register_limit(subtarget, name, members.min(subtarget.pressure_limit(set) / scale));
    Set { limit: (limit > 0 && target.arch_tables().allocates_registers).then_some(limit), ..found }
}

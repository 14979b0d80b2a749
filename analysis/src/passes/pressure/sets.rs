//! The few pressure sets that stand for whole register files, and what each register adds to them.
//!
//! LLVM has a set for nearly every union and intersection of classes. We count a register in one only: the widest of
//! its sets that is named after a class.

use mir_syntax::ast::Llt;
use rustc_hash::FxHashMap;

use crate::ids::{Id, IdVec, id};
use crate::ir::{RegClass, VRegInfo};
use crate::target::{BankId, ClassId, LaneMask, PressureSet, RegUnit, Subtarget};

id! {
    /// A set that one function uses.
    SetId
}
id! {
    /// A [`Footprint`] that some of a function's registers share.
    FootprintId
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Set {
    /// LLVM's name, such as `GR16`.
    pub(crate) name: &'static str,
    /// What people call its registers, such as `GPR`.
    pub(crate) label: &'static str,
    /// In whole registers.
    pub(crate) limit: Option<u32>,
    /// The weight of one whole register.
    scale: u32,
    source: Option<PressureSet>,
}

/// The room that a register takes.
#[derive(Clone, Debug)]
pub(super) struct Footprint {
    pub(super) set: Option<SetId>,
    pub(super) weight: u32,
    /// [`WHOLE`] unless its lanes are followed one by one.
    pub(super) lanes: LaneMask,
    /// The pieces that can be allocated apart, with their weights.
    parts: Vec<(LaneMask, u32)>,
}

/// The one lane of a register that is followed as a whole.
pub(super) const WHOLE: LaneMask = 1;

#[derive(Default)]
pub(super) struct Sets {
    pub(super) sets: IdVec<SetId, Set>,
    pub(super) footprints: IdVec<FootprintId, Footprint>,
    known: FxHashMap<Key, FootprintId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Whole(ClassId),
    ByLane(ClassId),
    Bank(BankId, Option<Llt>),
    Unit(RegUnit),
    Unassigned,
}

/// Per architecture, LLVM's name for a register file and the usual one. These win over any other set.
const LABELS: &[(&str, &[(&str, &str)])] = &[
    ("x86", &[("GR16", "GPR"), ("FR16X", "XMM"), ("VK1", "mask"), ("RFP32", "x87"), ("VR64", "MMX")]),
    ("aarch64", &[("GPR32", "GPR"), ("FPR8", "FPR"), ("PPRorPNR", "predicate")]),
    ("amdgcn", &[("VGPR_32", "VGPR"), ("SReg_32", "SGPR"), ("AGPR_32", "AGPR")]),
    ("arm", &[("GPR", "GPR"), ("DPR", "DPR")]),
    ("riscv", &[("GPRAll", "GPR"), ("FPR16", "FPR")]),
    ("ppc", &[("GPRC", "GPR"), ("VSSRC", "VSR"), ("CRBITRC", "CR bit")]),
    ("mips", &[("DSPR", "GPR"), ("MSA128F16", "FPR")]),
    ("s390", &[("GRX32Bit", "GPR"), ("VR16Bit", "VR")]),
    ("loongarch", &[("FPR32", "FPR")]),
];

/// These keep virtual registers to the end, so their sets' limits mean nothing.
const UNLIMITED: [&str; 3] = ["wasm", "nvvm", "spv"];

/// A set with fewer registers than this holds flags or the like, which are not allocated in the usual way.
const SMALLEST_FILE: u32 = 4;

impl Set {
    /// `weight` in whole registers.
    pub(super) fn registers(&self, weight: u32) -> u32 {
        weight.div_ceil(self.scale)
    }

    /// The greatest weight that fits, if there is a limit.
    pub(super) fn capacity(&self) -> Option<u32> {
        self.limit.map(|limit| limit * self.scale)
    }

    /// Whether its registers are integers, whose parts are no elements of a vector.
    pub(super) fn is_general_purpose(&self) -> bool {
        self.label.starts_with("GPR")
    }

    pub(crate) fn is_worth_showing(&self) -> bool {
        self.limit.is_none_or(|limit| limit >= SMALLEST_FILE)
    }
}

impl Footprint {
    /// The weight while `live` are the live lanes.
    #[inline]
    pub(super) fn weight_of(&self, live: LaneMask) -> u32 {
        match live {
            0 => 0,
            _ if live == self.lanes => self.weight,
            _ => self.parts.iter().filter(|(lanes, _)| lanes & live != 0).map(|(_, weight)| weight).sum(),
        }
    }
}

impl Sets {
    pub(super) fn of_vreg(&mut self, subtarget: &Subtarget, vreg: &VRegInfo, by_lane: bool) -> FootprintId {
        let key = match vreg.class {
            RegClass::Class(class) if by_lane => Key::ByLane(class),
            RegClass::Class(class) => Key::Whole(class),
            RegClass::Bank(bank) => Key::Bank(bank, vreg.ty),
            RegClass::Generic | RegClass::Unknown(_) | RegClass::Unstated => Key::Unassigned,
        };
        self.intern(subtarget, key)
    }

    pub(super) fn of_unit(&mut self, subtarget: &Subtarget, unit: RegUnit) -> FootprintId {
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
            Key::Unassigned => whole(Some(self.set(subtarget, None)), 1),
        };
        let id = self.footprints.push(footprint);
        self.known.insert(key, id);
        id
    }

    fn class(&mut self, subtarget: &Subtarget, class: ClassId) -> Footprint {
        let target = subtarget.target();
        let mut source = widest(subtarget, target.class_pressure_sets(class));
        let mut weight = target.class_weight(class);
        if target.arch() == "amdgcn" {
            // As in `GCNRegPressure`: what may be a VGPR or an AGPR counts as VGPRs, one for each 32 bits.
            let mut sets = (0..target.num_pressure_sets()).map(PressureSet::new);
            source = source.or_else(|| sets.find(|&set| target.pressure_set_name(set) == "VGPR_32"));
            weight = subtarget.class_size(class).div_ceil(32);
        }
        let set = source.map(|source| self.set(subtarget, Some(source)));
        if let (Some(set), "x86") = (set, target.arch()) {
            // Two bytes do not share a register in practice.
            weight = weight.next_multiple_of(self.sets[set].scale);
        }
        whole(set, weight)
    }

    /// As many registers of the bank's best fitting class as hold the type.
    fn bank(&mut self, subtarget: &Subtarget, bank: BankId, ty: Option<Llt>) -> Footprint {
        let target = subtarget.target();
        let mut bits = ty.map_or(1, |ty| element_bits(subtarget, ty).saturating_mul(ty.lanes.max(1).into()));
        if target.arch() == "amdgcn" && target.bank_name(bank) == "vcc" {
            bits = if subtarget.has_feature("wavefrontsize32") { 32 } else { 64 };
        }
        let Some((class, copies)) = best_class(subtarget, bank, bits) else { return whole(None, 0) };
        let one = self.class(subtarget, class);
        whole(one.set, one.weight * copies)
    }

    fn unit(&mut self, subtarget: &Subtarget, unit: RegUnit) -> Footprint {
        let target = subtarget.target();
        let Some(source) = widest(subtarget, target.unit_pressure_sets(unit)) else { return whole(None, 0) };
        let set = self.set(subtarget, Some(source));
        if target.arch() != "x86" {
            return whole(Some(set), target.unit_weight(unit));
        }
        // The low byte stands for the whole register.
        let mut high_bytes = ["ah", "bh", "ch", "dh"].into_iter().filter_map(|name| target.register(name));
        let is_high = high_bytes.any(|reg| target.units(reg).eq([unit]));
        whole(Some(set), if is_high { 0 } else { self.sets[set].scale })
    }

    fn set(&mut self, subtarget: &Subtarget, source: Option<PressureSet>) -> SetId {
        let known = self.sets.entries().find(|(_, set)| set.source == source).map(|(id, _)| id);
        known.unwrap_or_else(|| self.sets.push(describe(subtarget, source)))
    }
}

/// Whether LLVM follows the lanes of this target's virtual registers, as `enableSubRegLiveness` says.
pub(super) fn tracks_lanes(subtarget: &Subtarget) -> bool {
    match subtarget.target().arch() {
        "amdgcn" | "hexagon" | "ppc" | "riscv" | "s390" => true,
        "arm" => subtarget.has_feature("mve"),
        _ => false,
    }
}

/// The class of `bank` that holds `bits` with the least waste, and how many of its registers that takes.
pub(super) fn best_class(subtarget: &Subtarget, bank: BankId, bits: u32) -> Option<(ClassId, u32)> {
    let target = subtarget.target();
    (target.bank_classes(bank))
        .filter(|&class| target.is_allocatable(class) && target.class_pressure_sets(class).len() > 0)
        .map(|class| (class, bits.div_ceil(subtarget.class_size(class).max(1)).clamp(1, u16::MAX.into())))
        .min_by_key(|&(class, copies)| (copies, subtarget.class_size(class), target.class_weight(class)))
}

/// The size of a scalar or of a vector's element. A pointer's is the target's usual one.
pub(super) fn element_bits(subtarget: &Subtarget, ty: Llt) -> u32 {
    if !ty.is_pointer {
        return ty.element;
    }
    let machine = subtarget.triple().split('-').next().unwrap_or_default();
    match (subtarget.target().arch(), ty.element) {
        ("amdgcn", 2 | 3 | 5 | 6) => 32,
        ("amdgcn", 7) => 160,
        ("amdgcn", 8) => 128,
        ("amdgcn", 9) => 192,
        ("amdgcn" | "bpf" | "s390", _) => 64,
        _ if machine.contains("64") && !machine.ends_with("_32") => 64,
        _ => 32,
    }
}

fn whole(set: Option<SetId>, weight: u32) -> Footprint {
    Footprint { set, weight, lanes: WHOLE, parts: Vec::new() }
}

fn by_lane(subtarget: &Subtarget, class: ClassId, whole: Footprint) -> Footprint {
    let target = subtarget.target();
    let lanes = target.class_lanes(class);
    if lanes.count_ones() < 2 {
        return whole;
    }
    let parts = match target.arch() {
        // Two 16-bit lanes make a register, and either one takes all of it.
        "amdgcn" => (0..whole.weight.min(32)).map(|index| (0b11 << (2 * index), 1)).collect(),
        _ => (target.class_members(class).take(1).flat_map(|reg| target.unit_lanes(reg)))
            .filter(|&(unit, _)| target.unit_pressure_sets(unit).len() > 0)
            .map(|(unit, lanes)| (lanes, target.unit_weight(unit)))
            .collect(),
    };
    Footprint { lanes, parts, ..whole }
}

fn labels(arch: &str) -> &'static [(&'static str, &'static str)] {
    LABELS.iter().find(|(listed, _)| *listed == arch).map_or(&[], |(_, labels)| labels)
}

fn widest(subtarget: &Subtarget, sets: impl Iterator<Item = PressureSet> + Clone) -> Option<PressureSet> {
    let target = subtarget.target();
    let labels = labels(target.arch());
    let is_listed = |&set: &PressureSet| labels.iter().any(|(name, _)| *name == target.pressure_set_name(set));
    sets.clone().find(is_listed).or_else(|| {
        sets.max_by_key(|&set| {
            let name = target.pressure_set_name(set);
            (!name.contains("_with_") && !name.contains("_and_"), subtarget.pressure_limit(set))
        })
    })
}

fn describe(subtarget: &Subtarget, source: Option<PressureSet>) -> Set {
    let Some(set) = source else {
        return Set { name: "unassigned", label: "unassigned", limit: None, scale: 1, source };
    };
    let target = subtarget.target();
    let (arch, name) = (target.arch(), target.pressure_set_name(set));
    let whole_register = if (arch, name) == ("s390", "GRX32Bit") { "gr64bit".into() } else { name.to_lowercase() };
    let scale = target.class(&whole_register).map_or(1, |class| target.class_weight(class).max(1));
    // The description's limits are each CPU's own, but a feature string can add registers.
    let limit = match (arch, name, subtarget.pressure_limit(set) / scale) {
        ("x86", "FR16X", 16) if subtarget.has_feature("avx512f") => 32,
        ("x86", "GR16", limit @ 9..=16) if subtarget.has_feature("egpr") => limit + 16,
        ("arm", "DPR", 16) if subtarget.has_feature("d32") => 32,
        (.., limit) => limit,
    };
    let limit = Some(limit).filter(|&limit| limit > 0 && !UNLIMITED.contains(&arch));
    let label = labels(arch).iter().find(|(listed, _)| *listed == name).map_or(name, |(_, label)| label);
    Set { name, label, limit, scale, source }
}

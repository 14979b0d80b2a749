//! What LLVM's `TargetRegisterInfo` says: units, sub-registers, classes, masks, banks and pressure sets.
//!
//! Sizes in bits depend on the hardware mode, and are asked of the [`super::Subtarget`].

use super::schema::{Table, Text};
use super::tables::{optional, wide};
use super::{BankId, ClassId, MaskId, PhysReg, PressureSet, RegUnit, SubRegIdx, Target};
use crate::ids::Id;

/// The parts of a register, one bit each, as in LLVM's `LaneBitmask`.
pub type LaneMask = u64;

/// Physical registers and their units.
impl Target {
    /// An upper bound on the index of a [`PhysReg`].
    pub fn num_registers(&self) -> usize {
        self.text(Text::Registers).len()
    }

    /// An upper bound on the index of a [`RegUnit`].
    #[inline]
    pub(crate) fn num_units(&self) -> usize {
        self.table(Table::UnitWeight).len()
    }

    /// The units of `reg`, in rising order.
    #[inline]
    pub fn units(&self, reg: PhysReg) -> impl Iterator<Item = RegUnit> + Clone {
        self.unit_lanes(reg).map(|(unit, _)| unit)
    }

    /// The units of `reg`, each with the lanes of `reg` that it holds.
    #[inline]
    pub(crate) fn unit_lanes(&self, reg: PhysReg) -> impl Iterator<Item = (RegUnit, LaneMask)> + Clone {
        let [first] = self.table(Table::FirstUnit).head(reg.index()).unwrap_or_default();
        let count = self.num_units();
        self.table(Table::Units).items(reg.index()).iter().filter_map(move |&[distance, low, high]| {
            let unit = first.wrapping_add(distance) as usize;
            (unit < count).then(|| (RegUnit::new(unit), wide(low, high)))
        })
    }

    pub fn has_unit(&self, reg: PhysReg, unit: RegUnit) -> bool {
        self.units(reg).any(|own| own == unit)
    }

    /// A register that holds `unit` and has no sub-registers.
    pub(crate) fn unit_root(&self, unit: RegUnit) -> Option<PhysReg> {
        let roots = self.unit_roots.get_or_init(|| {
            let mut roots = vec![None; self.num_units()];
            for leaf in (1..self.num_registers()).map(PhysReg::new).filter(|&reg| self.subregs(reg).next().is_none()) {
                self.units(leaf).for_each(|unit| roots[unit.index()] = Some(leaf));
            }
            roots
        });
        roots[unit.index()]
    }

    /// Whether `reg` shares a unit with another register.
    pub fn has_aliases(&self, reg: PhysReg) -> bool {
        let holders = self.unit_holders.get_or_init(|| {
            let mut holders = vec![0; self.num_units()];
            let all = (1..self.num_registers()).flat_map(|reg| self.units(PhysReg::new(reg)));
            all.for_each(|unit| holders[unit.index()] += 1);
            holders
        });
        self.units(reg).any(|unit| holders[unit.index()] > 1)
    }

    /// Whether the two registers share a unit.
    pub fn overlap(&self, a: PhysReg, b: PhysReg) -> bool {
        let mut others = self.units(b).peekable();
        a == b
            || self.units(a).any(|unit| {
                while others.next_if(|&other| other < unit).is_some() {}
                others.peek() == Some(&unit)
            })
    }

    /// Every sub-register of `reg`, with its index.
    pub fn subregs(&self, reg: PhysReg) -> impl Iterator<Item = (SubRegIdx, PhysReg)> + Clone {
        let count = self.num_registers();
        self.table(Table::SubRegisters).items(reg.index()).iter().filter_map(move |&[index, distance]| {
            let sub = (reg.index() as u32).wrapping_add(distance) as usize;
            (sub < count).then(|| (SubRegIdx::new(index as usize), PhysReg::new(sub)))
        })
    }

    /// The sub-register of `reg` at `index`.
    pub fn subreg(&self, reg: PhysReg, index: SubRegIdx) -> Option<PhysReg> {
        self.subregs(reg).find_map(|(at, sub)| (at == index).then_some(sub))
    }

    /// Whether a call with this register mask leaves `reg` unchanged.
    #[inline]
    pub fn preserves(&self, mask: MaskId, reg: PhysReg) -> bool {
        self.table(Table::Preserved).set(mask.index()).contains(reg.index())
    }

    /// The registers that `mask` preserves.
    pub fn preserved(&self, mask: MaskId) -> impl Iterator<Item = PhysReg> + Clone {
        self.table(Table::Preserved).set(mask.index()).iter().map(PhysReg::new)
    }
}

/// Classes and banks.
impl Target {
    /// An upper bound on the index of a [`ClassId`].
    pub fn num_classes(&self) -> usize {
        self.text(Text::Classes).len()
    }

    #[inline]
    pub fn class_contains(&self, class: ClassId, reg: PhysReg) -> bool {
        self.table(Table::Members).set(class.index()).contains(reg.index())
    }

    /// The members by rising id, which is not the allocation order.
    pub fn class_members(&self, class: ClassId) -> impl Iterator<Item = PhysReg> + Clone {
        self.table(Table::Members).set(class.index()).iter().map(PhysReg::new)
    }

    /// The classes that contain `reg`, super-classes first. It visits every class.
    pub fn classes_of(&self, reg: PhysReg) -> impl Iterator<Item = ClassId> + Clone {
        (0..self.num_classes()).map(ClassId::new).filter(move |&class| self.class_contains(class, reg))
    }

    /// All the lanes of a register of `class`.
    #[inline]
    pub(crate) fn class_lanes(&self, class: ClassId) -> LaneMask {
        let [low, high, ..] = self.class_record(class);
        wide(low, high)
    }

    /// Whether a virtual register may have `class`.
    pub fn is_allocatable(&self, class: ClassId) -> bool {
        self.class_record(class)[2] != 0
    }

    /// Whether the allocator may assign `reg`.
    pub fn is_allocatable_reg(&self, reg: PhysReg) -> bool {
        self.classes_of(reg).any(|class| self.is_allocatable(class))
    }

    /// Whether `sub` is `class` or one of its sub-classes.
    #[inline]
    pub fn is_subclass(&self, sub: ClassId, class: ClassId) -> bool {
        self.table(Table::SubClasses).set(class.index()).contains(sub.index())
    }

    /// The largest class that is a sub-class of both.
    pub fn common_subclass(&self, a: ClassId, b: ClassId) -> Option<ClassId> {
        // LLVM numbers larger classes first.
        self.table(Table::SubClasses).set(a.index()).iter().map(ClassId::new).find(|&sub| self.is_subclass(sub, b))
    }

    /// The largest sub-class of `class` whose members all have a sub-register at `index`. The class supports the
    /// index when that is the class itself.
    pub fn subclass_with_subreg(&self, class: ClassId, index: SubRegIdx) -> Option<ClassId> {
        self.class_subreg(class, index).map(|[_, subclass, _]| ClassId::new(subclass as usize))
    }

    /// The class of the sub-registers at `index` of the members of `class`.
    pub fn subreg_class(&self, class: ClassId, index: SubRegIdx) -> Option<ClassId> {
        optional(self.class_subreg(class, index)?[2]).map(ClassId::new)
    }

    #[inline]
    pub fn bank_covers(&self, bank: BankId, class: ClassId) -> bool {
        self.table(Table::BankClasses).set(bank.index()).contains(class.index())
    }

    /// The classes that `bank` covers.
    pub(crate) fn bank_classes(&self, bank: BankId) -> impl Iterator<Item = ClassId> + Clone {
        self.table(Table::BankClasses).set(bank.index()).iter().map(ClassId::new)
    }

    #[inline]
    fn class_record(&self, class: ClassId) -> [u32; 4] {
        self.table(Table::Class).head(class.index()).unwrap_or_default()
    }

    fn class_subreg(&self, class: ClassId, index: SubRegIdx) -> Option<[u32; 3]> {
        let items = self.table(Table::ClassSubRegs).items(class.index());
        items.binary_search_by_key(&index.index(), |item: &[u32; 3]| item[0] as usize).ok().map(|found| items[found])
    }
}

/// Sub-register indexes.
impl Target {
    /// The index that an immediate stands for.
    pub fn subreg_index_numbered(&self, number: i64) -> Option<SubRegIdx> {
        usize::try_from(number)
            .ok()
            .filter(|number| (1..self.text(Text::SubRegs).len()).contains(number))
            .map(SubRegIdx::new)
    }

    /// The lanes that `index` selects.
    #[inline]
    pub fn subreg_lanes(&self, index: SubRegIdx) -> LaneMask {
        self.table(Table::SubRegLanes).head(index.index()).map_or(LaneMask::MAX, |[low, high]| wide(low, high))
    }
}

/// Register pressure.
impl Target {
    pub fn pressure_set(&self, name: &str) -> Option<PressureSet> {
        self.text(Text::PressureSets).find(name).map(PressureSet::new)
    }

    /// The name in LLVM's case, such as `VGPR_32`.
    pub(crate) fn pressure_set_name(&self, set: PressureSet) -> &str {
        self.text(Text::PressureSets).get(set.index())
    }

    /// What one register of `class` adds to each of its pressure sets.
    #[inline]
    pub(crate) fn class_weight(&self, class: ClassId) -> u32 {
        self.class_record(class)[3]
    }

    #[inline]
    pub(crate) fn class_pressure_sets(&self, class: ClassId) -> impl ExactSizeIterator<Item = PressureSet> + Clone {
        self.table(Table::ClassPressure).row(class.index()).iter().map(|&set| PressureSet::new(set as usize))
    }

    /// What `unit` adds to each of its pressure sets.
    #[inline]
    pub(crate) fn unit_weight(&self, unit: RegUnit) -> u32 {
        self.table(Table::UnitWeight).head(unit.index()).map_or(0, |[weight]| weight)
    }

    #[inline]
    pub fn unit_pressure_sets(&self, unit: RegUnit) -> impl ExactSizeIterator<Item = PressureSet> + Clone {
        self.table(Table::UnitPressure).row(unit.index()).iter().map(|&set| PressureSet::new(set as usize))
    }
}

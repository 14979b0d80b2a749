//! Which bits a physical register holds. Register units tell only whether two registers overlap.
//!
//! A *cell* is a register that is no tuple and lies in no other cell, such as `$rax`, `$z0` or `$vgpr3`. Every register
//! is some bits of one cell, or a row of such fields. The sub-register indexes of tuples often have no true offsets, so
//! a tuple's fields are laid end to end.

use itertools::Itertools;
use smallvec::SmallVec;

use super::{ClassId, PhysReg, SubRegIdx, Subtarget};
use crate::ids::{IdVec, Lists, ids};

/// The size of a register that no class has, and the least size of a tuple's member.
const WORD: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitRange {
    pub offset: u32,
    pub bits: u32,
}

impl BitRange {
    pub fn whole(bits: u32) -> Self {
        Self { offset: 0, bits }
    }

    pub fn end(self) -> u32 {
        self.offset + self.bits
    }

    pub fn contains(self, other: Self) -> bool {
        self.offset <= other.offset && other.end() <= self.end()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub cell: PhysReg,
    pub range: BitRange,
}

pub(super) struct Cells {
    /// The size of each register's widest class.
    declared: IdVec<PhysReg, u32>,
    fields: Lists<PhysReg, Field>,
}

impl Subtarget {
    /// The lowest first.
    pub fn fields(&self, reg: PhysReg) -> &[Field] {
        &self.cells().fields[reg]
    }

    /// The register that is just `field`, or else its cell.
    pub fn register_of(&self, field: Field) -> PhysReg {
        let mut parts = self
            .target()
            .subregs(field.cell)
            .map(|(_, sub)| sub)
            .filter(|_| field.range.bits < self.register_bits(field.cell));
        parts.find(|&sub| self.fields(sub) == [field]).unwrap_or(field.cell)
    }

    pub fn register_bits(&self, reg: PhysReg) -> u32 {
        self.fields(reg).iter().map(|field| field.range.bits).sum()
    }

    /// How many of the low bits of `reg` count where it stands for a member of `class`.
    pub fn bits_as(&self, reg: PhysReg, class: ClassId) -> u32 {
        let size = self.class_size(class);
        let whole = self.register_bits(reg);
        // A class of one bit stands for lane masks of any size.
        if (8..self.cells().declared[reg]).contains(&size) { size.min(whole) } else { whole }
    }

    /// How many bits a virtual register of `class` holds.
    pub fn class_bits(&self, class: ClassId) -> u32 {
        match self.target().class_members(class).next() {
            Some(member) => self.bits_as(member, class),
            None => self.class_size(class).max(2 * WORD),
        }
    }

    /// The bits that `index` selects of a virtual register of `class`.
    pub fn subreg_ranges(&self, class: ClassId, index: SubRegIdx) -> Option<SmallVec<[BitRange; 2]>> {
        let target = self.target();
        let (whole, part) = target.class_members(class).find_map(|reg| Some((reg, target.subreg(reg, index)?)))?;
        self.ranges_within(whole, part)
    }

    /// The bits of `whole` that are its sub-register `part`.
    pub fn ranges_within(&self, whole: PhysReg, part: PhysReg) -> Option<SmallVec<[BitRange; 2]>> {
        let place = |field: &Field| {
            let position = self.fields(whole).iter().position(|it| it.cell == field.cell)?;
            let before: u32 = self.fields(whole)[..position].iter().map(|it| it.range.bits).sum();
            let within = field.range.offset.checked_sub(self.fields(whole)[position].range.offset)?;
            Some(BitRange { offset: before + within, bits: field.range.bits })
        };
        let ranges: SmallVec<[BitRange; 2]> = self.fields(part).iter().map(place).collect::<Option<_>>()?;
        let join = |a: BitRange, b: BitRange| match a.end() == b.offset {
            true => Ok(BitRange { bits: a.bits + b.bits, ..a }),
            false => Err((a, b)),
        };
        Some(ranges.into_iter().coalesce(join).collect())
    }
}

impl Cells {
    pub(super) fn new(subtarget: &Subtarget) -> Self {
        let target = subtarget.target();
        let count = target.num_registers();
        let mut declared = IdVec::<PhysReg, u32>::filled(count, 0);
        let mut allocatable_classes = IdVec::<PhysReg, u32>::filled(count, 0);
        for class in ids::<ClassId>(0..target.num_classes()) {
            for reg in target.class_members(class) {
                declared[reg] = declared[reg].max(subtarget.class_size(class));
                allocatable_classes[reg] += u32::from(target.is_allocatable(class));
            }
        }
        let sizes = sizes(subtarget, &declared);
        let mut placed = IdVec::<PhysReg, Option<Field>>::filled(count, None);
        let widest_first = declared.ids().sorted_by_cached_key(|&reg| {
            std::cmp::Reverse((sizes[reg], allocatable_classes[reg], target.subregs(reg).count()))
        });
        for cell in widest_first {
            let members =
                target.subregs(cell).map(|(_, sub)| sub).filter(|&it| allocatable_classes[it] > 0 && sizes[it] >= WORD);
            let is_tuple = || members.clone().tuple_combinations().any(|(a, b)| !target.overlap(a, b));
            if placed[cell].is_some() || target.subregs(cell).any(|(_, sub)| placed[sub].is_some()) || is_tuple() {
                continue;
            }
            let whole = BitRange::whole(sizes[cell]);
            placed[cell] = Some(Field { cell, range: whole });
            // An index may stand for several depths, and its offset is then that in the narrowest register.
            let inner = target.subregs(cell).map(|(_, sub)| sub).sorted_by_key(|&sub| std::cmp::Reverse(sizes[sub]));
            for parent in std::iter::once(cell).chain(inner) {
                let start = placed[parent].map_or(0, |field| field.range.offset);
                for (index, sub) in target.subregs(parent) {
                    let range =
                        BitRange { offset: start + subtarget.subreg_offset(index).unwrap_or(0), bits: sizes[sub] };
                    placed[sub] = Some(Field { cell, range: if whole.contains(range) { range } else { whole } });
                }
            }
        }
        let fields = declared.ids().flat_map(|reg| {
            let mut fields = placed[reg].map_or_else(|| members(subtarget, reg, &placed), |field| vec![field]);
            // Two registers may extend one, as on PowerPC. They share its cell.
            if let [only] = &mut fields[..]
                && only.range.offset == 0
            {
                only.range.bits = sizes[reg].clamp(only.range.bits, sizes[only.cell].max(only.range.bits));
            }
            fields.into_iter().map(move |field| (reg, field))
        });
        Self { fields: Lists::group(count, &fields.collect_vec()), declared }
    }
}

fn sizes(subtarget: &Subtarget, declared: &IdVec<PhysReg, u32>) -> IdVec<PhysReg, u32> {
    let target = subtarget.target();
    let mut sizes = declared.clone();
    for (index, sub) in declared.ids().flat_map(|reg| target.subregs(reg)) {
        if let (Some(_), Some(bits @ 1..)) = (subtarget.subreg_offset(index), subtarget.subreg_size(index))
            && (sizes[sub] == 0 || bits < sizes[sub])
        {
            sizes[sub] = bits;
        }
    }
    let size_of = |reg| {
        // A scalable register has the size of its low part in the tables, and is given as much again.
        let is_low_part = |sub| declared[sub] == declared[reg] && target.units(sub).count() < target.units(reg).count();
        match sizes[reg] {
            0 => WORD,
            bits if bits > 2 * WORD && target.subregs(reg).any(|(_, sub)| is_low_part(sub)) => 2 * bits,
            bits => bits,
        }
    };
    declared.ids().map(size_of).collect()
}

/// The widest sub-register that `tuple` has in each cell.
fn members(subtarget: &Subtarget, tuple: PhysReg, placed: &IdVec<PhysReg, Option<Field>>) -> Vec<Field> {
    let mut all =
        subtarget.target().subregs(tuple).filter_map(|(index, sub)| Some((index, placed[sub]?))).collect_vec();
    all.sort_by_key(|(_, field)| (field.cell, std::cmp::Reverse(field.range.bits)));
    all.dedup_by_key(|(_, field)| field.cell);
    all.sort_by_key(|&(index, _)| (subtarget.subreg_offset(index), index));
    all.into_iter().map(|(_, field)| field).collect()
}

#[cfg(test)]
mod tests {
    use crate::target::Targets;

    /// Each field of each of `registers` as `cell[offset..end]`.
    fn fields(triple: &str, registers: &str) -> String {
        let subtarget = Targets::default().subtarget(triple, None, None, "");
        let target = subtarget.target();
        let of = |name| {
            let fields = subtarget.fields(target.register(name).unwrap()).iter();
            let words =
                fields.map(|it| format!("{}[{}..{}]", target.register_name(it.cell), it.range.offset, it.range.end()));
            words.collect::<Vec<_>>().join("+")
        };
        registers.split(' ').map(of).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_register_is_bits_of_cells() {
        assert_eq!(fields("x86_64", "ah eax xmm1"), "rax[8..16] rax[0..32] zmm1[0..128]");
        assert_eq!(fields("aarch64", "w3 d8 z8 d31_d0"), "x3[0..32] z8[0..64] z8[0..256] z31[0..64]+z0[0..64]");
        assert_eq!(fields("armv7", "d1 d16"), "s2[0..32]+s3[0..32] d16[0..64]");
        assert_eq!(fields("amdgcn", "vgpr1_hi16 vgpr1_vgpr2"), "vgpr1[16..32] vgpr1[0..32]+vgpr2[0..32]");
        assert_eq!(fields("s390x", "f8d f8s r2d"), "v8[64..128] v8[96..128] r2l[0..32]+r2h[0..32]");
        assert_eq!(fields("powerpc64le", "r4 x4 cr0gt f1"), "x4[0..32] x4[0..64] cr0[1..2] vsl1[0..64]");
    }
}

//! What LLVM's `getExecutionDomain` and `setExecutionDomain` answer for an opcode, on x86 and ARM.
//!
//! The answers hold for low, distinct registers and immediates of zero.

use super::schema::Table;
use super::tables::{Rows, optional};
use super::{Opcode, PhysReg, Subtarget};
use crate::ids::Id;

/// An execution domain by LLVM's number, from 1 to 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain(u8);

impl Domain {
    pub const SINGLE: Self = Self(1);
    pub(crate) const DOUBLE: Self = Self(2);
    pub const INTEGER: Self = Self(3);
    /// ARM's second domain. Its first is VFP.
    pub(crate) const NEON: Self = Self(2);
    pub const ALL: [Self; 3] = [Self(1), Self(2), Self(3)];

    /// The position in [`Self::ALL`].
    pub fn index(self) -> usize {
        usize::from(self.0 - 1)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DomainSet(u8);

impl DomainSet {
    pub fn of(domain: Domain) -> Self {
        Self(1 << domain.0)
    }

    pub fn with(self, domain: Domain) -> Self {
        Self(self.0 | 1 << domain.0)
    }

    pub fn without(self, domain: Domain) -> Self {
        Self(self.0 & !(1 << domain.0))
    }

    pub fn contains(self, domain: Domain) -> bool {
        self.0 & 1 << domain.0 != 0
    }

    pub fn common(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// In LLVM's order of preference.
    pub fn iter(self) -> impl Iterator<Item = Domain> {
        Domain::ALL.into_iter().filter(move |&domain| self.contains(domain))
    }

    pub fn first(self) -> Option<Domain> {
        self.iter().next()
    }

    pub fn only(self) -> Option<Domain> {
        if self.0.is_power_of_two() { self.first() } else { None }
    }
}

/// The domains of one subtarget.
#[derive(Clone, Copy)]
pub struct DomainTable {
    opcodes: &'static Rows,
    registers: &'static Rows,
    combination: usize,
}

impl Subtarget {
    /// `None` if the target has no execution domains.
    pub fn domain_table(&self) -> Option<DomainTable> {
        let target = self.target();
        let (opcodes, registers) = (target.table(Table::DomainOpcodes), target.table(Table::DomainRegisters));
        let selectors = target.table(Table::DomainFeatures).row(0).iter();
        let combination = selectors.rfold(0, |bits, &feature| bits << 1 | usize::from(self.features[feature as usize]));
        (opcodes.len() > 0).then_some(DomainTable { opcodes, registers, combination })
    }
}

impl DomainTable {
    /// The opcode's domain, and those that it can move to. They are none for what LLVM calls a hard instruction.
    #[inline]
    pub fn domain(self, opcode: Opcode) -> Option<(Domain, DomainSet)> {
        let &[domain, mask, ..] = self.record(opcode)?;
        matches!(domain, 1..=3).then_some((Domain(domain as u8), DomainSet(mask as u8 & 0b1110)))
    }

    /// The opcode's domain where no feature lets it move.
    pub(crate) fn plain_domain(self, opcode: Opcode) -> Option<Domain> {
        Self { combination: 0, ..self }.domain(opcode).map(|(domain, _)| domain)
    }

    /// What `opcode` becomes in `domain`. Where that has no opcode of its own, this is one of a kindred domain.
    pub fn replacement(self, opcode: Opcode, domain: Domain) -> Option<Opcode> {
        optional(self.record(opcode)?[2 + domain.index()]).map(Opcode::new)
    }

    /// A bit for each register that `reg` overlaps, of the 32 or fewer that `ExecutionDomainFix` tracks.
    #[inline]
    pub fn tracked(self, reg: PhysReg) -> u32 {
        self.registers.head(reg.index()).map_or(0, |[bits]| bits)
    }

    #[inline]
    fn record(self, opcode: Opcode) -> Option<&'static [u32; 5]> {
        self.opcodes.items(opcode.index()).get(self.combination)
    }
}

//! The definitions and the uses of each virtual register.

use super::{Function, Operand, RegOperand, Role, Site, VReg};
use crate::ids::{BlockId, InstrId};

impl Function {
    /// The register operand at a site that [`Self::defs`] or [`Self::uses`] gave.
    #[inline]
    pub fn reg_at(&self, site: Site) -> &RegOperand {
        self.operand(site).reg().expect("a register's site")
    }

    /// In text order.
    pub fn defs(&self, vreg: VReg) -> &[Site] {
        &self.defs[vreg]
    }

    /// In text order, debug and `undef` uses included.
    pub fn uses(&self, vreg: VReg) -> &[Site] {
        &self.uses[vreg]
    }

    /// The definitions, and then the uses.
    pub fn sites(&self, vreg: VReg) -> impl Iterator<Item = Site> + Clone {
        self.defs(vreg).iter().chain(self.uses(vreg)).copied()
    }

    pub fn virtual_results(&self, instr: InstrId) -> impl Iterator<Item = VReg> + Clone {
        self.regs(instr).filter(|(_, operand)| operand.is_def()).filter_map(|(_, operand)| operand.vreg())
    }

    pub fn virtual_sources(&self, instr: InstrId) -> impl Iterator<Item = VReg> + Clone {
        self.regs(instr).filter(|(_, operand)| !operand.is_def()).filter_map(|(_, operand)| operand.vreg())
    }

    /// The uses that need the register's value.
    pub fn readers(&self, vreg: VReg) -> impl Iterator<Item = Site> + Clone {
        self.uses(vreg).iter().copied().filter(|&site| self.reg_at(site).reads())
    }

    /// Whether the register is read, and never written.
    pub fn is_undefined(&self, vreg: VReg) -> bool {
        self.defs(vreg).is_empty() && self.readers(vreg).next().is_some()
    }

    /// The definition of a register that has exactly one, which is whole.
    #[inline]
    pub fn single_def(&self, vreg: VReg) -> Option<Site> {
        if let [site] = self.defs(vreg) { Some(*site).filter(|&site| !self.reg_at(site).is_partial()) } else { None }
    }

    /// The predecessor that the value at `site` comes from, if that is an input of a PHI.
    pub fn phi_source(&self, site: Site) -> Option<BlockId> {
        match self.operands(site.instr).get(site.index as usize + 1)? {
            &Operand::Block(from) if self.instrs[site.instr].role == Role::Phi => from,
            _ => None,
        }
    }

    /// False once registers are allocated, even if `registers:` still has rows.
    pub fn mentions_vregs(&self) -> bool {
        self.vregs.ids().any(|vreg| !self.defs(vreg).is_empty() || !self.uses(vreg).is_empty())
    }
}

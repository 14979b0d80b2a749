//! What an instruction reads, writes and clobbers. Every analysis takes this from here, under these policies:
//!
//! - **Bundles** act at once: their members read before any writes, except that an `internal` use reads what an earlier
//!   member wrote. A `BUNDLE` counts as the first member, so the members' own definitions hide its summary of them.
//! - **PHIs** read at the end of the predecessor that an input comes from.
//! - **Masks** clobber each register unit that no preserved register holds, so the low half of a vector register can
//!   survive a call that destroys the high half. A call's own results are written after that.
//! - **Partial definitions** write their lanes and keep the others, without reading them. With `undef` they keep none.
//! - **Constant registers**, **`undef` uses** and **debug uses** are neither read nor written.
//! - **Unknown instructions** read and write what their operands say. They [may write](Function::may_write_anything)
//!   any other physical register too, which ends no live range but stops a transformation.

use mir_syntax::ast::RegFlags;

use super::{Function, Includes, Mask, Operand, Reg, RegClass, RegOperand, Role, Site};
use crate::ids::{BlockId, Id, InstrId};
use crate::target::{InstrFlags, LaneMask, PhysReg, RegUnit};

#[derive(Clone, Copy)]
pub enum Effect<'a> {
    Read(&'a RegOperand),
    Write(&'a RegOperand),
    Clobber(Mask),
}

/// The moment in `block` just before the instruction at `position`, which may be the block's end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub block: BlockId,
    pub position: u32,
}

impl RegOperand {
    pub(crate) fn keeps_other_lanes(&self) -> bool {
        self.is_def() && self.is_partial() && !self.flags.contains(RegFlags::UNDEF)
    }
}

impl Function {
    /// In the order of the operands.
    #[inline]
    pub fn effects(&self, instr: InstrId) -> impl Iterator<Item = (Site, Effect<'_>)> + Clone {
        self.operands(instr).iter().enumerate().filter_map(move |(index, operand)| {
            let effect = match operand {
                Operand::Reg(operand) => match operand.reg {
                    Reg::None | Reg::Unknown => return None,
                    Reg::Physical(reg) if self.subtarget.is_constant(reg) => return None,
                    _ if operand.is_def() => Effect::Write(operand),
                    _ if operand.flags.intersects(RegFlags::UNDEF | RegFlags::DEBUG) => return None,
                    _ => Effect::Read(operand),
                },
                &Operand::Mask(mask) if mask != Mask::Unknown => Effect::Clobber(mask),
                _ => return None,
            };
            Some((Site::new(instr, index), effect))
        })
    }

    pub fn reads(&self, instr: InstrId) -> impl Iterator<Item = (Site, &RegOperand)> + Clone {
        self.effects(instr)
            .filter_map(|(site, effect)| if let Effect::Read(read) = effect { Some((site, read)) } else { None })
    }

    pub fn writes(&self, instr: InstrId) -> impl Iterator<Item = (Site, &RegOperand)> + Clone {
        self.effects(instr)
            .filter_map(|(site, effect)| if let Effect::Write(def) = effect { Some((site, def)) } else { None })
    }

    /// Whether `instr` may write physical registers that its effects leave out.
    pub(crate) fn may_write_anything(&self, instr: InstrId) -> bool {
        let info = &self.instrs[instr];
        let operands = self.operands(instr);
        let is_unknown = |operand: &Operand| match operand {
            Operand::Reg(operand) => operand.is_def() && operand.reg == Reg::Unknown,
            _ => *operand == Operand::Mask(Mask::Unknown),
        };
        info.is_opaque
            || (info.includes.contains(Includes::UNKNOWN) && operands.iter().any(is_unknown))
            // Assembly does not declare that it sets a control register.
            || (info.role == Role::InlineAsm && info.flags.contains(InstrFlags::SIDE_EFFECTS))
            || (info.flags.contains(InstrFlags::CALL) && !info.includes.contains(Includes::MASK))
    }

    /// Whether a call with `mask` leaves all of `reg` unchanged; `None` if the mask is unknown.
    pub fn preserves(&self, mask: Mask, reg: PhysReg) -> Option<bool> {
        match mask {
            Mask::Named(mask) => Some(self.target().preserves(mask, reg)),
            Mask::Custom(list) => Some(self.literals.register_lists[list].binary_search(&reg).is_ok()),
            Mask::Unknown => None,
        }
    }

    pub fn clobbers(&self, mask: Mask, unit: RegUnit) -> bool {
        let target = self.target();
        match mask {
            Mask::Named(mask) => !target.unit_root(unit).is_some_and(|root| target.preserves(mask, root)),
            Mask::Custom(list) => !self.literals.register_lists[list].iter().any(|&reg| target.has_unit(reg, unit)),
            Mask::Unknown => false,
        }
    }

    /// The lanes that an operand on a virtual register names.
    pub fn lanes(&self, operand: &RegOperand) -> LaneMask {
        match (operand.subreg, operand.vreg().map(|vreg| self.vregs[vreg].class)) {
            (Some(index), _) => self.target().subreg_lanes(index),
            (None, Some(RegClass::Class(class))) => self.target().class_lanes(class),
            _ => LaneMask::MAX,
        }
    }

    /// Where the register at `site` holds the value that the operand reads or writes.
    pub fn point(&self, site: Site) -> Point {
        let info = &self.instrs[site.instr];
        let operand = self.reg_at(site);
        let position = match self.phi_source(site) {
            _ if operand.is_def() && info.role == Role::Bundle => site.instr.index() + self.bundle(site.instr).count(),
            _ if operand.is_def() => site.instr.index() + 1,
            Some(from) => return self.exit(from),
            None if operand.flags.contains(RegFlags::INTERNAL) => site.instr.index(),
            None => info.bundle_head.index(),
        };
        Point { block: info.block, position: position as u32 }
    }

    pub fn before(&self, instr: InstrId) -> Point {
        Point { block: self.parent(instr), position: instr.index() as u32 }
    }

    pub fn entry(&self, block: BlockId) -> Point {
        Point { block, position: self.block_syntax(block).instrs.start }
    }

    pub fn exit(&self, block: BlockId) -> Point {
        Point { block, position: self.block_syntax(block).instrs.end }
    }
}

//! Which instructions compute what an earlier one has computed already, and why others that look alike do not.
//!
//! [`numbering`] walks the dominator tree and finds instructions with equal [`profile`]s. [`eligibility`] judges one
//! instruction alone, and [`availability`] judges what lies between two. The rest is computed for a hover, on demand.

mod availability;
mod eligibility;
mod hidden_state;
mod look_alike;
mod mechanism;
mod numbering;
mod profile;

pub(super) use availability::is_constant;
pub(super) use eligibility::check_identity;
pub(super) use hidden_state::HiddenState;
pub use look_alike::look_alike;
pub use mechanism::{GlobalIsel, MachineCse, global_isel, machine_cse};
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::{Function, Impurity, Reg, RegClass, VReg};
use mir_model::target::PhysReg;
use mir_syntax::ast::MiFlags;

use super::Facts;

/// The flags that make a result poison if they do not hold. A merged instruction keeps those that both had.
pub(crate) const POISON_FLAGS: MiFlags = MiFlags::all()
    .difference(MiFlags::FRAME_SETUP.union(MiFlags::FRAME_DESTROY).union(MiFlags::NO_FP_EXCEPT))
    .difference(MiFlags::NO_MERGE.union(MiFlags::UNPREDICTABLE).union(MiFlags::NO_CONVERGENT));

#[derive(Default)]
pub struct CommonSubexprs {
    /// In text order.
    pub all: Vec<CommonSubexpr>,
    /// The first register to hold each register's value.
    values: IdVec<VReg, VReg>,
}

#[derive(Clone, Copy, Debug)]
pub struct CommonSubexpr {
    pub instr: InstrId,
    /// It dominates `instr`, and is not redundant itself.
    pub original: InstrId,
    /// Where `instr` sets a physical register that is read later: the original, or its last recomputation, whose
    /// setting is still there. It lies in the same block or in the only predecessor.
    pub available: Option<InstrId>,
    pub is_commuted: bool,
}

/// Why an instruction cannot be replaced by an earlier one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Obstacle {
    Impure(Impurity),
    Bundled,
    /// A symbol, a marker or `nomerge` gives it an identity.
    Marked,
    PhysicalResult(PhysReg),
    /// A result is written in part, or elsewhere too, or is read where this definition may not have run.
    SharedResult(VReg),
    /// The mode leaves it out.
    Mode,
    Swapped,
    /// The results' types, banks or classes, or the sizes of the accesses.
    Shapes,
    NotDominated,
    /// A broken line hides edges of the graph.
    UncertainFlow,
    /// The original follows a call or an `asm goto` that may leave its block.
    SideExit,
    Convergent,
    /// This instruction between the two sets a mode, such as rounding or the vector length.
    ModeChanged(InstrId),
    /// An operand is written between the two.
    Changed(Reg, InstrId),
    /// A physical result is needed, and the original's is overwritten there, or cannot be kept until here.
    LiveResult(PhysReg, Option<InstrId>),
    /// The paths between the two have more blocks than are searched.
    TooFar,
}

impl Facts {
    pub fn common_subexprs(&self) -> &CommonSubexprs {
        self.cache.subexprs.get(|| numbering::find(self))
    }
}

impl CommonSubexprs {
    pub fn at(&self, instr: InstrId) -> Option<&CommonSubexpr> {
        self.all.binary_search_by_key(&instr, |subexpr| subexpr.instr).ok().map(|found| &self.all[found])
    }
}

impl CommonSubexpr {
    /// Each virtual result of the original, with the redundant instruction's that it stands for.
    pub fn results(self, function: &Function) -> impl Iterator<Item = (VReg, VReg)> {
        function.virtual_results(self.original).zip(function.virtual_results(self.instr))
    }

    /// The original's flags that do not hold for the redundant instruction.
    pub fn lost_flags(self, function: &Function) -> MiFlags {
        (function.instr_syntax(self.original).flags - function.instr_syntax(self.instr).flags) & POISON_FLAGS
    }
}

/// The class or bank of a register that serves for both `a` and `b`.
pub fn common_class(function: &Function, a: RegClass, b: RegClass) -> Option<RegClass> {
    match (a, b) {
        _ if a == b => Some(a),
        (RegClass::Class(a), RegClass::Class(b)) => {
            let size = |class| function.subtarget.class_size(class);
            let common = function.target().common_subclass(a, b)?;
            (function.target().is_allocatable(common) && size(a) == size(common) && size(b) == size(common))
                .then_some(RegClass::Class(common))
        }
        (RegClass::Unknown(first), RegClass::Unknown(second)) => {
            (function.text[first] == function.text[second]).then_some(a)
        }
        (RegClass::Generic | RegClass::Unstated, RegClass::Generic | RegClass::Unstated) => Some(a),
        (stated @ (RegClass::Bank(_) | RegClass::Class(_)), RegClass::Generic)
        | (RegClass::Generic, stated @ (RegClass::Bank(_) | RegClass::Class(_))) => Some(stated),
        _ => None,
    }
}

//! What calls preserve.
//!
//! A dump lists only the first registers of a mask. Another version of LLVM may have a mask that ours lacks, or one that
//! starts like another of ours. There the C convention says what the list leaves open.

use mir_model::ir::{Function, Mask, Operand, Site};
use mir_model::target::{BitRange, PhysReg};
use rustc_hash::FxHashMap;

/// The bits of each cell that a call leaves alone.
pub(super) struct Preserved {
    pub(super) cells: FxHashMap<PhysReg, BitRange>,
    /// It may leave others alone too.
    pub(super) is_guessed: bool,
}

/// Returns `None` if there is no telling what the mask at `site` is.
pub(super) fn preserved(function: &Function, site: Site) -> Option<Preserved> {
    let &Operand::Mask(mask) = function.operand(site) else { return None };
    let subtarget = &function.subtarget;
    let listed = function.listed_in_mask(site);
    let registers: Vec<_> = match mask {
        Mask::Named(mask) => function.target().preserved(mask).collect(),
        Mask::Custom(list) => function.literals.register_lists[list].clone(),
        Mask::Unknown => listed.as_ref()?.0.clone(),
    };
    let mut cells = FxHashMap::<PhysReg, BitRange>::default();
    let widen = |cells: &mut FxHashMap<_, BitRange>, reg| {
        for field in subtarget.fields(reg) {
            let kept = cells.entry(field.cell).or_insert(field.range);
            *kept = std::cmp::max_by_key(*kept, field.range, |range| range.bits);
        }
    };
    registers.into_iter().for_each(|reg| widen(&mut cells, reg));
    for reg in subtarget.callee_saved().filter(|_| matches!(listed, Some((_, true)))) {
        if mask == Mask::Unknown || subtarget.fields(reg).iter().all(|field| cells.contains_key(&field.cell)) {
            widen(&mut cells, reg);
        }
    }
    Some(Preserved { cells, is_guessed: mask == Mask::Unknown })
}

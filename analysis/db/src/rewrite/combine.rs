//! Takes out the instructions that the known bits show to be needless.

use mir_model::ir::{Function, Instruction, VReg};
use mir_model::target::Generic;
use mir_passes::known_bits::{Combine, Redundancy};
use rustc_hash::FxHashSet;

use crate::{FunctionEditor, TextEdit};

/// A register in another bank, or with a class, cannot stand in for the result.
pub fn is_fixable(function: &Function, combine: Combine) -> bool {
    kept(combine).is_none_or(|kept| {
        function.vregs[kept].class == function.vregs[combine.result].class && function.single_def(kept).is_some()
    })
}

/// `combines` are [fixable](is_fixable). The constants and truncations that only they read go too.
pub fn edits(function: &Function, combines: &[Combine]) -> Vec<TextEdit> {
    let mut editor = FunctionEditor::new(function);
    for combine in combines {
        match combine.redundancy {
            Redundancy::Decided(outcome) => editor.make_constant(combine.instr, outcome.into()),
            Redundancy::Mask(kept) | Redundancy::Extension(kept) => {
                editor.erase(combine.instr);
                editor.replace_register(combine.result, kept);
            }
        }
    }
    let changed: FxHashSet<_> = combines.iter().map(|it| it.instr).collect();
    let survivors: FxHashSet<_> = combines.iter().filter_map(|&it| kept(it)).collect();
    let sources = combines.iter().flat_map(|it| function.virtual_sources(it.instr));
    let is_unread =
        |vreg: &VReg| !survivors.contains(vreg) && function.readers(*vreg).all(|it| changed.contains(&it.instr));
    for def in sources.filter(is_unread).filter_map(|vreg| Instruction::new(function, function.single_def(vreg)?.instr))
    {
        if matches!(def.generic, Some(Generic::Constant | Generic::Trunc)) {
            editor.erase(def.id);
        }
    }
    editor.finish()
}

fn kept(combine: Combine) -> Option<VReg> {
    match combine.redundancy {
        Redundancy::Mask(kept) | Redundancy::Extension(kept) => Some(kept),
        Redundancy::Decided(_) => None,
    }
}

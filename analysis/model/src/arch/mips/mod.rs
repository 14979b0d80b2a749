//! MIPS.

mod bit_fields;

use super::{Check, DEFAULT, Tables, Violation, ViolationKind, scalars, vectors};
use crate::ir::Function;

pub(super) const TABLES: Tables = Tables {
    rules: &[|_| Box::new(bit_fields::check), jump_guards],
    reserved_by_feature: &[("mips16", &["ra", "s0", "s2", "t0", "t1"]), ("noabicalls", &["gp_64"])],
    register_files: &[scalars("DSPR", "GPR"), vectors("MSA128F16", "FPR")],
    narrow_types: &[("msa128f16", 16)],
    mode_changes: &["CTC1", "CTCMSA", "WRDSP"],
    repeated_passes: &["mips-isel"],
    ..DEFAULT
};

fn jump_guards(function: &Function) -> Check<'_> {
    const UNGUARDED: [&str; 7] = ["TAILCALLREG", "PseudoIndirectBranch", "JR", "JR64", "JALR", "JALR64", "JALRPseudo"];
    let is_guarded = function.subtarget.has_feature("use-indirect-jump-hazard");
    Box::new(move |instr| {
        let reason = || format!("`{}` has no hazard barrier, which `use-indirect-jump-hazard` demands", instr.name());
        (is_guarded && UNGUARDED.contains(&instr.name()))
            .then(|| ViolationKind::TargetRule.at(Violation::OPCODE, reason()))
    })
}

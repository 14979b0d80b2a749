//! ARM and Thumb.

pub(super) mod conditions;
mod domains;
mod immediates;
pub(super) mod meaning;
mod predicates;

use mir_syntax::schema::Shape::Bool;
use mir_syntax::schema::key;

use self::conditions::{CONDITIONS, Predicate};
use super::{Arch, DEFAULT, Tables, scalars, vectors};
use crate::target::Subtarget;

pub(super) struct Arm;

const TABLES: Tables = Tables {
    rules: &[|_| Box::new(|instr| CONDITIONS.check(instr)), predicates::rule, |_| Box::new(immediates::check)],
    rules_read_other_lines: true,
    decoders: &[&CONDITIONS, &Predicate, &predicates::ItMask],
    semantics: &Arm,
    execution_domains: Some(&Arm),
    register_files: &[scalars("GPR", "GPR"), vectors("DPR", "DPR")],
    narrow_types: &[("hpr", 16), ("vccr", 1)],
    mode_changes: &["VMSR", "llvm.arm.set.fpscr"],
    unanalyzed_branches: &["t2Loop", "t2While", "t2LE", "t2WLS", "MVE_", "tCB"],
    always_taken: &["t2LE"],
    is_misprinted: |instr| immediates::check(instr).is_some(),
    function_info: &[key("isLRSpilled", Bool)],
    repeated_passes: &["thumb2-reduce-size"],
    ..DEFAULT
};

impl Arch for Arm {
    fn tables(&self) -> &Tables {
        &TABLES
    }

    fn tracks_lanes(&self, subtarget: &Subtarget) -> bool {
        subtarget.has_feature("mve")
    }

    fn register_limit(&self, subtarget: &Subtarget, set: &str, of_cpu: u32) -> u32 {
        if (set, of_cpu) == ("DPR", 16) && subtarget.has_feature("d32") { 32 } else { of_cpu }
    }
}

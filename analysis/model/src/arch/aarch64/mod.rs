//! AArch64.

mod conditions;
mod immediates;
mod meaning;
mod pipeline;

use mir_syntax::schema::Shape::{Any, Bool, Unsigned};
use mir_syntax::schema::key;

use self::conditions::CONDITIONS;
use super::{DEFAULT, Tables, scalars, vectors};

pub(super) const TABLES: Tables = Tables {
    rules: &[|_| Box::new(|instr| CONDITIONS.check(instr)), |_| Box::new(immediates::check)],
    presumes_frame_pointer: true,
    reserved_by_feature: &[("sme", &["za"]), ("sme2", &["zt0"]), ("sve", &["ffr"])],
    decoders: &[&CONDITIONS],
    semantics: &meaning::AArch64,
    scalable_classes: &["zpr"],
    mask_classes: &["ppr", "pnr"],
    zero_register: Some("xzr"),
    clearing_writes: &["sub_32", "bsub", "hsub", "ssub", "dsub"],
    register_files: &[scalars("GPR32", "GPR"), vectors("FPR8", "FPR"), vectors("PPRorPNR", "predicate")],
    bank_moves: &[
        ("gpr", "fpr", &["FMOVXDr", "FMOVWSr", "FMOVWHr", "FMOVXHr"]),
        ("fpr", "gpr", &["FMOVDXr", "FMOVSWr", "FMOVHWr", "FMOVHXr"]),
    ],
    // `smstart` and `smstop`, which change `vscale`, are `MSR`s too.
    mode_changes: &["MSR", "llvm.aarch64.set.fp"],
    function_info: &[
        key("hasRedZone", Bool).without_default(),
        key("stackSizeZPR", Unsigned).without_default(),
        key("stackSizePPR", Unsigned).without_default(),
        key("stackSizeSVE", Any),
    ],
    moves: &[
        ("gpr64", "ORRXrr"),
        ("gpr32", "ORRWrr"),
        ("fpr128", "ORRv16i8"),
        ("fpr64", "FMOVDr"),
        ("fpr32", "FMOVSr"),
    ],
    expansions: &[("RET_ReallyLR", "RET")],
    repeated_passes: &["aarch64-ldst-opt"],
    pipeline: pipeline::of,
    ..DEFAULT
};

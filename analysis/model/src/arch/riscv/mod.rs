//! RISC-V.

mod immediates;
mod meaning;
mod operands;
mod vector;

use mir_syntax::schema::Shape::Signed;
use mir_syntax::schema::key;

use super::{DEFAULT, Tables, scalars, vectors};

pub(super) const TABLES: Tables = Tables {
    rules: &[immediates::rule, vector::rule],
    rules_read_other_lines: true,
    decoders: operands::DECODERS,
    semantics: &meaning::RiscV,
    scalable_classes: &["vr"],
    mask_classes: &["vm"],
    zero_register: Some("x0"),
    has_abi_names: true,
    register_files: &[scalars("GPRAll", "GPR"), vectors("FPR16", "FPR")],
    tracks_lanes: true,
    bank_moves: &[
        ("gprb", "fprb", &["FMV_W_X", "FMV_D_X", "FMV_H_X"]),
        ("fprb", "gprb", &["FMV_X_W", "FMV_X_D", "FMV_X_H"]),
    ],
    mode_changes: &["CSRRC", "CSRRS", "CSRRW", "ClearFCSR", "SetFCSR", "SwapFRM", "WriteFCSR", "WriteFRM"],
    function_info: &[key("varArgsFrameIndex", Signed), key("varArgsSaveSize", Signed)],
    earlier_target_flags: &["riscv-plt"],
    moves: &[("gpr", "ADDI"), ("fpr64", "FSGNJ_D"), ("fpr32", "FSGNJ_S")],
    repeated_passes: &["regallocfast", "virtregrewriter"],
    free_extension: Some(32),
    ..DEFAULT
};

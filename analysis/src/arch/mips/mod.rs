//! MIPS.

mod bit_fields;

use super::{DEFAULT, Tables, scalars, vectors};

pub(super) const TABLES: Tables = Tables {
    rules: &[|_| Box::new(bit_fields::check)],
    register_files: &[scalars("DSPR", "GPR"), vectors("MSA128F16", "FPR")],
    narrow_types: &[("msa128f16", 16)],
    mode_changes: &["CTC1", "CTCMSA", "WRDSP"],
    ..DEFAULT
};

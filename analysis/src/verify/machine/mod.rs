//! What LLVM's machine verifier checks.

use crate::ide::feature::Feature;

pub(crate) struct Machine;

impl Feature for Machine {}

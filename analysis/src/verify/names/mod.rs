//! What LLVM's parser checks.

use crate::ide::feature::Feature;

pub(crate) struct Names;

impl Feature for Names {}

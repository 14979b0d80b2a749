//! The target API against facts read from LLVM 22's tools, and against damaged descriptions.

mod facts;
mod loading;
mod selection;

use std::sync::Arc;

use super::{Subtarget, Target, Targets};

fn target(triple: &str) -> &'static Target {
    Targets::default().for_triple(triple).unwrap()
}

/// An empty `cpu` names none.
fn subtarget(triple: &str, cpu: &str, features: &str) -> Arc<Subtarget> {
    Targets::default().subtarget(triple, Some(cpu), None, features)
}

//! Finds the values whose register the calling convention chooses: arguments and the results of calls.

use mir_model::dataflow::Source;
use mir_model::ids::Id;
use mir_model::ir::{Role, Site, VReg};

use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    /// A copy of a physical register as the function received it.
    Argument,
    /// A call's own result, or a copy of a physical register as a call left it.
    CallResult,
    Other,
}

/// A register with several definitions is `Other`.
pub(super) fn origin(facts: &Facts, vreg: VReg) -> Origin {
    let function = &facts.function;
    let Some(Site { instr, .. }) = function.single_def(vreg) else { return Origin::Other };
    let copied = function.reads(instr).next().and_then(|(site, source)| Some((site, source.physical()?)));
    match copied {
        _ if function.is_call(instr) => Origin::CallResult,
        Some((site, reg)) if function.instrs[instr].role == Role::Copy && !function.subtarget.is_reserved(reg) => {
            match facts.reaching_defs().physical_sources(function.point(site), reg).filter_map(Source::instr).max() {
                Some(writer) if function.is_call(writer) => Origin::CallResult,
                None if function.parent(instr).index() == 0 => Origin::Argument,
                _ => Origin::Other,
            }
        }
        _ => Origin::Other,
    }
}

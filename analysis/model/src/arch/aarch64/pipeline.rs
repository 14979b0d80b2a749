//! Where Arm's large cores differ from LLVM's models of them.

use crate::ir::{Function, InstrId, Operand, Pipeline, Sourced};
use crate::target::Subtarget;

/// How the names start of the cores whose guides list the pairs in [`fuses`].
const FUSING_CPUS: [&str; 7] =
    ["neoverse-n2", "neoverse-n3", "neoverse-v", "cortex-a77", "cortex-a78", "cortex-a71", "cortex-x"];

pub(super) fn of(subtarget: &Subtarget) -> Pipeline {
    let is_fusing = subtarget.cost_cpu().is_some_and(|cpu| FUSING_CPUS.iter().any(|it| cpu.starts_with(it)));
    let source = "Arm's Software Optimization Guide for that core";
    Pipeline { fusion: is_fusing.then_some(Sourced { rule: fuses, source }), ..Pipeline::PLAIN }
}

/// `CMP`, `CMN` or `TST` with no shifted register, and a conditional branch.
fn fuses(function: &Function, first: InstrId, branch: InstrId) -> bool {
    let (name, operands) = (function.opcode_name(first), function.operands(first));
    let result = operands.first().and_then(Operand::reg);
    let is_discarded = result.is_some_and(|it| match it.physical() {
        Some(reg) => function.subtarget.is_constant(reg),
        None => it.vreg().is_some_and(|vreg| function.readers(vreg).next().is_none()),
    });
    let is_plain = match name.get(5..) {
        Some("ri" | "rr") => true,
        Some("rs") => operands.get(3).and_then(Operand::imm) == Some(0),
        _ => false,
    };
    let sets_flags = ["SUBS", "ADDS", "ANDS"].iter().any(|it| name.starts_with(it));
    function.opcode_name(branch) == "Bcc" && sets_flags && is_plain && is_discarded
}

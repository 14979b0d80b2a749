//! Reports what the rules in `arch` find.

use super::{Code, Context, Diagnostic, Severity, immediate_range};
use crate::arch::{Violation, ViolationKind};
use crate::ir::Instruction;

pub(super) const CONSTANT_BUS: Code = Code {
    name: "constant-bus",
    severity: Severity::Warning,
    summary: "An AMDGPU vector instruction reads more SGPRs and literals than the constant bus carries (one before \
              GFX10, then two), or a scalar instruction has two different literals.",
    example: "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 %s\n---\nname: f\nbody: |\n  bb.0:\n    \
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec\n",
};

pub(super) fn diagnostic(cx: &Context<'_>, instr: &Instruction<'_>, violation: Violation) -> Diagnostic {
    let code = match violation.kind {
        ViolationKind::ImmediateRange => &immediate_range::CODE,
        ViolationKind::ConstantBus => &CONSTANT_BUS,
    };
    cx.report(code, instr.range(violation.operand), violation.reason)
}

//! Reports what the rules in `arch` find.

use mir_model::arch::{Violation, ViolationKind};
use mir_model::ir::Instruction;

use super::{Code, Context, Diagnostic, Severity, immediate_range, operand_kind};

pub(super) const CONSTANT_BUS: Code = Code {
    name: "constant-bus",
    severity: Severity::Warning,
    summary: "An AMDGPU vector instruction reads more SGPRs and literals than the constant bus carries (one before \
              GFX10, then two), or a scalar instruction has two different literals.",
    example: "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 %s\n---\nname: f\nbody: |\n  bb.0:\n    \
              $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec\n",
};

pub(super) const TARGET_RULE: Code = Code {
    name: "target-rule",
    severity: Severity::Warning,
    summary: "An instruction breaks another rule of its target's own verifier.",
    example: "# RUN: llc -mtriple=mips -mattr=+use-indirect-jump-hazard %s\n---\nname: f\nbody: |\n  bb.0:\n    JR $ra\n",
};

pub(super) const UNAVAILABLE_OPCODE: Code = Code {
    name: "unavailable-opcode",
    severity: Severity::Information,
    summary: "The opcode needs a feature that the function's CPU and features do not give, or this generation of AMDGPU has \
              no encoding for it. LLVM's verifier accepts it.",
    example: "# RUN: llc -mtriple=amdgcn -mcpu=gfx803 %s\n---\nname: f\nbody: |\n  bb.0:\n    \
              $vgpr0 = V_ADD_U32_e32 $vgpr0, $vgpr1, implicit $exec\n",
};

pub(super) const UNENCODABLE: Code = Code {
    name: "unencodable-immediate",
    severity: Severity::Information,
    summary: "An immediate of x86, AArch64, ARM or RISC-V has no encoding. LLVM's verifier accepts it, and other code is emitted.",
    example: "bb.0:\n  $rax = MOV64ri32 4294967295\n",
};

pub(super) const ILLEGAL_COPY: Code = Code {
    name: "illegal-copy",
    severity: Severity::Information,
    summary: "A physical VGPR is copied to an SGPR. LLVM's verifier accepts it, and the copy cannot be expanded.",
    example: "# RUN: llc -mtriple=amdgcn %s\n---\nname: f\nbody: |\n  bb.0:\n    $sgpr0 = COPY $vgpr0\n",
};

pub(super) const WRONG_MODE: Code = Code {
    name: "mode-mismatch",
    severity: Severity::Information,
    summary: "An instruction's operands disagree with the `vsetvli` or the IT block above it, which is what counts when it runs.",
    example: "# RUN: llc -mtriple=thumbv7 %s\n---\nname: f\nbody: |\n  bb.0:\n    t2IT 0, 8, implicit-def $itstate\n    \
              $r0 = tMOVr $r1, 1, $cpsr, implicit $itstate\n",
};

pub(super) const STALE_COMMENT: Code = Code {
    name: "stale-comment",
    severity: Severity::Information,
    summary: "The comment that `llc` wrote after an operand no longer says what its value means.",
    example: "# RUN: llc -mtriple=armv7 %s\n---\nname: f\nbody: |\n  bb.0:\n    BX_RET 0 /* CC::al */, $cpsr\n",
};

pub(super) fn diagnostic(cx: &Context<'_>, instr: &Instruction<'_>, violation: Violation) -> Diagnostic {
    let range = instr.range(violation.operand);
    let code = match violation.kind {
        ViolationKind::ImmediateRange => &immediate_range::CODE,
        ViolationKind::DescribedRange => return cx.warn(&immediate_range::CODE, range, violation.reason),
        ViolationKind::OperandKind => &operand_kind::CODE,
        ViolationKind::ConstantBus => &CONSTANT_BUS,
        ViolationKind::TargetRule => &TARGET_RULE,
        ViolationKind::UnavailableOpcode => &UNAVAILABLE_OPCODE,
        ViolationKind::Unencodable => &UNENCODABLE,
        ViolationKind::IllegalCopy => &ILLEGAL_COPY,
        ViolationKind::WrongMode => &WRONG_MODE,
        ViolationKind::StaleComment => &STALE_COMMENT,
    };
    cx.report(code, range, violation.reason)
}

//! Sub-dword addressing exists from GFX8 to GFX10, and on GFX8 it takes only VGPRs.

use super::constant_bus::is_sgpr;
use super::encoding::SDWA;
use crate::arch::{Check, Violation, ViolationKind};
use crate::ir::{Function, Operand};

pub(super) fn rule(function: &Function) -> Check<'_> {
    let lacks = |feature| !function.is_mode_guessed() && !function.subtarget.has_feature(feature);
    let [lacks_sdwa, lacks_scalars] = ["sdwa", "sdwa-scalar"].map(lacks);
    Box::new(move |instr| {
        if instr.desc.ts_flags & SDWA == 0 {
            return None;
        }
        if lacks_sdwa {
            return Some(ViolationKind::TargetRule.at(Violation::OPCODE, "this CPU has no SDWA"));
        }
        let (index, ..) = instr.described().find(|&(_, operand, _)| match *operand {
            Operand::Reg(operand) => lacks_scalars && !operand.is_def() && is_sgpr(function, operand.reg),
            _ => false,
        })?;
        Some(ViolationKind::TargetRule.at(index, "SDWA takes only VGPRs on this CPU"))
    })
}

#[cfg(test)]
mod tests {
    use mir_testing::{document, faults};

    #[test]
    fn sdwa_depends_on_the_generation() {
        let complaint = |cpu| {
            let line = "$vgpr0 = V_NOT_B32_sdwa 0, undef $sgpr0, 0, 6, 0, 5, implicit $exec";
            let found = faults(&document(&format!("# -mtriple=amdgcn -mcpu={cpu}\nbb.0:\n  {line}")));
            found.iter().map(|it| format!("{} {}", it.severity.name(), it.message)).collect::<String>()
        };
        assert!(complaint("gfx803").ends_with("SDWA takes only VGPRs on this CPU"));
        assert_eq!(complaint("gfx900"), "");
        assert_eq!(complaint("gfx1100"), "warning in LLVM 22.1.8, this CPU has no SDWA");
    }
}

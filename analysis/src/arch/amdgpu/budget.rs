//! The registers that a function gives up so that enough waves fit on a SIMD. LLVM reserves them.

use mir_syntax::module::Attributes;

use crate::target::{PhysReg, Subtarget};

/// With this many waves or more, GFX9 and earlier have fewer SGPRs than they can address.
const WAVES_THAT_LIMIT_SGPRS: u32 = 7;

pub(super) fn is_shader(attributes: &Attributes<'_>) -> bool {
    attributes.words().any(|word| word.strip_prefix("amdgpu_").is_some_and(|stage| stage.len() == 2))
}

/// Where the budget is not sure, the smallest that it can be counts.
pub(super) fn may_exceed(subtarget: &Subtarget, attributes: &Attributes<'_>, reg: PhysReg) -> bool {
    let name = subtarget.target().register_name(reg);
    let Some(last) = name.rsplit('_').find(|part| part.contains("gpr")) else { return false };
    let Ok(number) = last[4..].parse::<u32>() else { return false };
    let waves = least_waves(subtarget, attributes);
    let requested = |key| number_in(attributes, key, 0).filter(|&count| count > 0).unwrap_or(u32::MAX);
    if last.starts_with('s') {
        let share = if waves >= WAVES_THAT_LIMIT_SGPRS { 512 / waves / 16 * 16 } else { u32::MAX };
        // VCC and its kin are taken from the budget.
        return number + 8 >= share.min(requested("amdgpu-num-sgpr"));
    }
    let is_unified = subtarget.has_feature("gfx90a-insts");
    let total = match (subtarget.has_feature("gfx10-insts"), subtarget.has_feature("wavefrontsize32")) {
        (true, true) => 1024,
        (true, false) => 512,
        (false, _) if is_unified && attributes.get("amdgpu-agpr-alloc") == Some("0") && last.starts_with('v') => 512,
        (false, _) => 256,
    };
    let is_split_by_hand =
        is_unified && attributes.get("amdgpu-agpr-alloc").is_some_and(|it| it != "0" || last.starts_with('a'));
    is_split_by_hand || number >= (total / waves / 8 * 8).min(requested("amdgpu-num-vgpr"))
}

/// The waves that must fit on one SIMD: those that are asked for, and those of one work-group.
fn least_waves(subtarget: &Subtarget, attributes: &Attributes<'_>) -> u32 {
    let wave_size = if subtarget.has_feature("wavefrontsize32") { 32 } else { 64 };
    let is_graphics = is_shader(attributes) && !attributes.has("amdgpu_cs");
    let group_size =
        number_in(attributes, "amdgpu-flat-work-group-size", 1).unwrap_or(if is_graphics { wave_size } else { 1024 });
    let simds = if subtarget.has_feature("gfx10-insts") && subtarget.has_feature("cumode") { 2 } else { 4 };
    let requested = number_in(attributes, "amdgpu-waves-per-eu", 0).unwrap_or(1);
    group_size.div_ceil(wave_size).div_ceil(simds).max(requested).max(1)
}

fn number_in(attributes: &Attributes<'_>, key: &str, position: usize) -> Option<u32> {
    attributes.get(key)?.split(',').nth(position)?.trim().parse().ok()
}

//! The registers that a function may use so that enough waves fit on a SIMD. LLVM reserves the rest.

use super::hardware::Hardware;
use crate::ir::{Function, Launch};

const LARGEST_GROUP: u32 = 1024;
/// The most that `$vcc`, the XNACK mask and the flat scratch base take from the SGPRs, rounded up to their granule.
const SPECIAL_SGPRS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Budget {
    pub(super) hardware: Hardware,
    launch: Launch,
    /// The attributes are missing, so the smallest work-group is assumed, which leaves the most registers.
    pub is_assumed: bool,
    /// A dump lacks the size of the work-group or of its local memory, so fewer waves may fit.
    pub lacks_facts: bool,
    /// The waves on a SIMD that must fit.
    pub least_waves: u32,
    /// The most that the work-group size and its local memory allow, and the most that are asked for.
    pub(super) group_waves: u32,
    pub(super) most_waves: u32,
    pub local_memory: u32,
    /// The VGPRs, with the AGPRs where they are one file.
    pub registers: u32,
}

impl Budget {
    pub(super) fn new(function: &Function) -> Self {
        let launch = function.origin.launch.unwrap_or_default();
        let hardware = Hardware::new(&function.subtarget, launch.dynamic_register_block);
        let is_assumed = function.origin.launch.is_none();
        let usual_group = if launch.is_graphics || is_assumed { hardware.wave_size } else { LARGEST_GROUP };
        let group = match launch.group_size {
            [Some(least @ 1..), Some(most)] if least <= most && most <= LARGEST_GROUP => [least, most],
            _ => [1, usual_group],
        };
        // LLVM ignores a request that the work-group cannot meet.
        let possible = hardware.waves_with_groups(group, launch.local_memory.unwrap_or(0));
        let needed = hardware.waves_of_group(group[1]).min(possible);
        let (least_waves, most_waves) = match (launch.waves[0], launch.waves[1].unwrap_or(hardware.most_waves)) {
            (Some(least), most) if (needed..=possible.min(most)).contains(&least) && most <= hardware.most_waves => {
                (least, most)
            }
            _ => (needed, hardware.most_waves),
        };
        let of_waves = hardware.vgprs_for(least_waves);
        let requested = launch.vector_registers.map(|count| count.saturating_mul(1 + u32::from(hardware.is_unified)));
        let local_memory = function.syntax.local_memory.max(launch.local_memory.unwrap_or(0));
        Self {
            hardware,
            launch,
            is_assumed,
            lacks_facts: is_assumed || function.syntax.is_dump && local_memory == 0 && uses_local_memory(function),
            least_waves,
            group_waves: hardware.waves_with_groups(group, local_memory),
            most_waves,
            local_memory,
            registers: requested
                .map_or(of_waves, |count| count.max(hardware.least_vgprs_for(most_waves)).min(of_waves)),
        }
    }

    /// The limit of the pressure set `set`, whose CPU has `of_cpu`. `peak` gives the peak of any set.
    pub fn limit(self, set: &str, of_cpu: u32, peak: impl Fn(&str) -> u32) -> u32 {
        match set {
            // What does not fit in the VGPRs goes to free AGPRs, and not to memory.
            "VGPR_32" if self.hardware.is_unified => {
                self.registers.saturating_sub(peak("AGPR_32")).max(self.registers / 2)
            }
            "VGPR_32" | "AGPR_32" => self.registers.min(of_cpu),
            "SReg_32" => self.sgprs().min(of_cpu),
            _ => of_cpu,
        }
    }

    fn sgprs(self) -> u32 {
        let asked = self.hardware.sgprs_for(self.least_waves).min(self.launch.scalar_registers.unwrap_or(u32::MAX));
        let with_special = self.hardware.fixed_sgprs.unwrap_or(asked);
        with_special.saturating_sub(SPECIAL_SGPRS)
    }

    /// Whether the register `name` may be reserved. Where the split of a unified file is not sure, any of it may.
    pub(super) fn may_withhold(self, name: &str) -> bool {
        let Some((file, number)) = last_register(name) else { return false };
        let accumulators = if self.hardware.is_unified { self.launch.accumulators } else { None };
        match (file, accumulators) {
            // LLVM rounds this budget down further.
            ('s', _) => number + SPECIAL_SGPRS >= self.sgprs(),
            ('v', Some(0)) => number >= self.registers,
            (_, Some(_)) => true,
            (_, None) => number >= self.registers >> u32::from(self.hardware.is_unified),
        }
    }
}

fn uses_local_memory(function: &Function) -> bool {
    const LOCAL: u32 = 3;
    function.instrs.ids().flat_map(|instr| function.memory(instr)).any(|access| access.address_space() == LOCAL)
}

/// `('v', 3)` for `vgpr2_vgpr3`.
pub(super) fn last_register(name: &str) -> Option<(char, u32)> {
    let (file, number) = name.rsplit('_').find_map(|part| part.split_once("gpr"))?;
    Some((file.chars().next()?, number.parse().ok()?))
}

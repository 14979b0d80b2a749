//! How many waves of a function run on a SIMD at once, as `llc` prints it for a kernel.

use super::budget::{Budget, last_register};
use crate::ir::Function;

/// How many registers of each file a function uses.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    vgprs: u32,
    agprs: u32,
    sgprs: u32,
    uses_vcc: bool,
    sets_flat_scratch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occupancy {
    pub waves: u32,
    pub limiter: Limiter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limiter {
    Hardware,
    /// The most waves that the function asks for.
    Request,
    WorkGroup,
    LocalMemory,
    /// With at most `next` of the pressure set's registers in place of `used`, `next_waves` would fit.
    Registers {
        set: &'static str,
        used: u32,
        next: u32,
        next_waves: u32,
    },
}

impl Usage {
    /// A wave gets every register up to the highest that it names. `peak` gives the pressure of a set of virtual ones.
    pub fn new(function: &Function, peak: impl Fn(&str) -> u32) -> Self {
        let mut usage =
            Self { vgprs: peak("VGPR_32"), agprs: peak("AGPR_32"), sgprs: peak("SReg_32"), ..Self::default() };
        let operands = function.instrs.ids().filter(|&id| !function.is_debug(id)).flat_map(|id| function.regs(id));
        for (operand, reg) in operands.filter_map(|(_, operand)| Some((operand, operand.physical()?))) {
            let name = function.target().register_name(reg);
            usage.uses_vcc |= name.starts_with("vcc");
            usage.sets_flat_scratch |= operand.is_def() && name.starts_with("flat_scr");
            let Some((file, number)) = last_register(name) else { continue };
            let count = match file {
                'v' => &mut usage.vgprs,
                'a' => &mut usage.agprs,
                _ => &mut usage.sgprs,
            };
            *count = (*count).max(number + 1);
        }
        usage
    }
}

impl Budget {
    /// `is_allocated` is false while the usage is a forecast, which spills will keep within the budget.
    pub fn occupancy(self, usage: Usage, is_allocated: bool) -> Occupancy {
        let hardware = self.hardware;
        let vgprs = match usage.agprs {
            1.. if hardware.is_unified => usage.vgprs.next_multiple_of(4) + usage.agprs,
            _ => usage.vgprs.max(usage.agprs),
        };
        let vgprs = if is_allocated { vgprs } else { vgprs.min(self.registers) };
        let special = match hardware.generation {
            8.. if usage.sets_flat_scratch || !is_allocated => 6,
            _ if usage.sets_flat_scratch => 4,
            _ if usage.uses_vcc || !is_allocated => hardware.special_sgprs.max(2),
            _ => hardware.special_sgprs,
        };
        let by_vgprs = hardware.waves_with_vgprs(vgprs);
        let by_sgprs = hardware.waves_with_sgprs(hardware.fixed_sgprs.unwrap_or(usage.sgprs + special));
        let of_group = match self.group_waves {
            waves if waves == hardware.most_waves => Limiter::Hardware,
            _ if self.local_memory > 0 => Limiter::LocalMemory,
            _ => Limiter::WorkGroup,
        };
        // LLVM meets a request for few waves by claiming more registers than are used.
        let requested = hardware.waves_with_vgprs(hardware.least_vgprs_for(self.most_waves));
        let cap = self.group_waves.min(requested);
        let next_vgprs = hardware.vgprs_for(by_vgprs + 1);
        let next_sgprs = hardware.sgprs_for(by_sgprs + 1).saturating_sub(special);
        let registers =
            |set, used, next, next_waves: u32| Limiter::Registers { set, used, next, next_waves: next_waves.min(cap) };
        let limits = [
            (self.group_waves, of_group),
            (hardware.waves_with_sgprs(hardware.fixed_sgprs.unwrap_or(0)), Limiter::Hardware),
            (requested, Limiter::Request),
            (by_vgprs, registers("VGPR_32", vgprs, next_vgprs, hardware.waves_with_vgprs(next_vgprs).min(by_sgprs))),
            (by_sgprs, registers("SReg_32", usage.sgprs, next_sgprs, by_sgprs + 1)),
        ];
        let (waves, limiter) = limits
            .into_iter()
            .reduce(|least, next| if next.0 < least.0 { next } else { least })
            .expect("there are limits");
        Occupancy { waves, limiter }
    }
}

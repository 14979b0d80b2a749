//! AMDGPU, from GCN on.

mod budget;
mod constant_bus;
mod counters;
mod divergence;
mod encoding;
mod function_info;
mod hardware;
mod hazards;
mod literals;
mod meaning;
mod occupancy;
mod operands;
mod registers;
mod sdwa;
mod spills;
mod unprinted;

use mir_syntax::module::Attributes;

pub use self::budget::Budget;
pub use self::occupancy::{Limiter, Occupancy, Usage};
pub use self::spills::SpillTotals;
use super::{Arch, DEFAULT, Tables, Unprinted, vectors};
use crate::ir::{Function, InstrId, Launch, VReg, Waits};
use crate::target::{ClassId, Divergence, LaneMask, PhysReg, Subtarget};

pub(super) struct Amdgpu;

const TABLES: Tables = Tables {
    rules: &[sdwa::rule, constant_bus::rule, registers::rule],
    decoders: &[&operands::Named, &literals::FloatLiteral],
    is_literal: constant_bus::is_literal,
    ignores_dead_branches: true,
    reserved_by_info: &["sgpr0_sgpr1_sgpr2_sgpr3", "sgpr32", "sgpr33"],
    register_files: &[vectors("VGPR_32", "VGPR"), vectors("SReg_32", "SGPR"), vectors("AGPR_32", "AGPR")],
    // As in `GCNRegPressure`, what may be a VGPR or an AGPR counts as VGPRs.
    default_file: Some("VGPR_32"),
    tracks_lanes: true,
    bank_moves: &[
        ("sgpr", "vgpr", &["V_MOV_B32_e32", "V_MOV_B64_e32", "V_MOV_B64_PSEUDO"]),
        ("vgpr", "sgpr", &["V_READFIRSTLANE_B32"]),
        ("vgpr", "agpr", &["V_ACCVGPR_WRITE_B32_e64"]),
        ("agpr", "vgpr", &["V_ACCVGPR_READ_B32_e64"]),
    ],
    lane_mask_bank: Some("vcc"),
    parking_bank: Some("agpr"),
    narrow_types: &[("av_32", 16), ("sreg_32", 16), ("sreg_32", 1), ("sreg_64", 1)],
    semantics: &Amdgpu,
    named_immediate: counters::delay,
    unencoded_bits: operands::unencoded_bits,
    ignorable_use: Some("exec"),
    thread_switches: [&["SI_IF", "SI_LOOP"], &["SI_ELSE", "SI_END_CF"]],
    mode_changes: &["S_SETREG", "S_ROUND_MODE", "S_DENORM_MODE", "S_SET_GPR_IDX", "llvm.amdgcn.s.setreg"],
    cse_look_ahead: 500,
    unanalyzed_branches: &["SI_"],
    plain_terminators: &["_term"],
    function_info: function_info::KEYS,
    vreg_flags: &["WWM_REG"],
    combines_after_banks: true,
    repeated_passes: &[
        "early-machinelicm",
        "machine-cse",
        "regallocfast",
        "si-fold-operands",
        "si-shrink-instructions",
        "stack-slot-coloring",
        "virtregrewriter",
    ],
    ..DEFAULT
};

impl Arch for Amdgpu {
    fn tables(&self) -> &Tables {
        &TABLES
    }

    fn spill_totals(&self, function: &Function) -> Option<SpillTotals> {
        Some(spills::totals(function))
    }

    fn is_mode_open(&self, subtarget: &Subtarget) -> bool {
        subtarget.cpu().starts_with("generic")
    }

    fn launch(&self, attributes: &Attributes<'_>) -> Launch {
        let number = |key, position| attributes.get(key)?.split(',').nth(position)?.trim().parse().ok();
        let stage = attributes.words().filter_map(|word| word.strip_prefix("amdgpu_")).find(|stage| stage.len() == 2);
        Launch {
            is_entry: stage.is_some() || attributes.has("amdgpu_kernel"),
            is_graphics: stage.is_some_and(|stage| stage != "cs"),
            group_size: [0, 1].map(|position| number("amdgpu-flat-work-group-size", position)),
            waves: [0, 1].map(|position| number("amdgpu-waves-per-eu", position)),
            local_memory: number("amdgpu-lds-size", 0),
            vector_registers: number("amdgpu-num-vgpr", 0).filter(|&count| count > 0),
            scalar_registers: number("amdgpu-num-sgpr", 0).filter(|&count| count > 0),
            dynamic_register_block: number("amdgpu-dynamic-vgpr-block-size", 0).filter(|size| matches!(size, 16 | 32)),
            accumulators: number("amdgpu-agpr-alloc", 0),
        }
    }

    fn budget(&self, function: &Function) -> Option<Budget> {
        let subtarget = &function.subtarget;
        (subtarget.is_cpu_recognized() && !self.is_mode_open(subtarget)).then(|| Budget::new(function))
    }

    fn waits(&self, subtarget: &Subtarget) -> Option<Box<dyn Waits>> {
        let is_known = subtarget.is_cpu_recognized() && !self.is_mode_open(subtarget);
        is_known.then(|| Box::new(counters::Counters::new(subtarget)) as _)
    }

    fn divergence(&self, function: &Function, instr: InstrId) -> Divergence {
        divergence::of_instr(function, instr)
    }

    fn is_uniform_register(&self, function: &Function, vreg: VReg) -> bool {
        divergence::is_scalar(function, vreg) == Some(true)
    }

    fn unprinted(&self, function: &Function) -> Unprinted {
        unprinted::infer(function)
    }

    fn may_withhold(&self, function: &Function, reg: PhysReg) -> bool {
        Budget::new(function).may_withhold(function.target().register_name(reg))
    }

    fn knows_pointer_bits(&self, _: &Subtarget, address_space: u32) -> bool {
        address_space <= 6
    }

    fn pointer_bits(&self, _: &Subtarget, address_space: u32) -> u32 {
        match address_space {
            2 | 3 | 5 | 6 => 32,
            7 => 160,
            8 => 128,
            9 => 192,
            _ => 64,
        }
    }

    fn class_weight(&self, subtarget: &Subtarget, class: ClassId, _: u32) -> u32 {
        subtarget.class_size(class).div_ceil(32)
    }

    /// Two 16-bit lanes make a register, and either one takes all of it.
    fn allocated_parts(&self, subtarget: &Subtarget, class: ClassId) -> Vec<(LaneMask, u32)> {
        (0..self.class_weight(subtarget, class, 1).min(32)).map(|index| (0b11 << (2 * index), 1)).collect()
    }

    fn lane_mask_bits(&self, subtarget: &Subtarget) -> u32 {
        if subtarget.has_feature("wavefrontsize32") { 32 } else { 64 }
    }

    /// Tuples of SGPRs are aligned everywhere, and tuples of VGPRs on some CPUs.
    fn subvector_alignment(&self, subtarget: &Subtarget, file: &str, bits: u32) -> Option<u32> {
        Some(match bits {
            ..=32 => 32,
            65.. if file == "SGPR" => 128,
            _ if file == "SGPR" || subtarget.has_feature("gfx90a-insts") || subtarget.has_feature("gfx1250-insts") => {
                64
            }
            _ => 32,
        })
    }
}

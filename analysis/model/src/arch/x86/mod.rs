//! x86, in 32 and 64 bits.

mod address;
mod bypass;
mod conditions;
mod controls;
mod domains;
mod immediates;
mod meaning;
mod pipeline;
mod shuffles;
mod ternary;

use mir_syntax::schema::Shape::OneOf;
use mir_syntax::schema::key;

use self::conditions::CONDITIONS;
use super::{Arch, DEFAULT, Tables, Unprinted, scalars, vectors};
use crate::ir::Function;
use crate::target::{ClassId, RegUnit, Subtarget, Target};

pub(super) struct X86;

const TABLES: Tables = Tables {
    rules: &[
        |_| Box::new(address::check),
        |_| Box::new(|instr| CONDITIONS.check(instr)),
        |_| Box::new(immediates::check),
    ],
    ignores_dead_branches: true,
    moves: &[
        ("gr64", "MOV64rr"),
        ("gr32", "MOV32rr"),
        ("gr16", "MOV16rr"),
        ("gr8", "MOV8rr"),
        ("vr128x", "MOVAPSrr"),
        ("vr256x", "VMOVAPSYrr"),
        ("vr512", "VMOVAPSZrr"),
    ],
    expansions: &[
        ("MOV32r0", "XOR32rr"),
        ("MOV32ri64", "MOV32ri"),
        ("V_SET0", "XORPSrr"),
        ("FsFLD0SS", "XORPSrr"),
        ("FsFLD0SD", "XORPSrr"),
        ("AVX_SET0", "VXORPSrr"),
        ("V_SETALLONES", "PCMPEQDrr"),
        ("AVX2_SETALLONES", "VPCMPEQDYrr"),
        ("RET", "RET64"),
        ("TCRETURNdi64", "TAILJMPd64"),
        ("TCRETURNri64", "TAILJMPr64"),
        ("TCRETURNmi64", "TAILJMPm64"),
        ("TCRETURNdi64cc", "TAILJMPd64_CC"),
        ("TCRETURNdi", "TAILJMPd"),
        ("TCRETURNri", "TAILJMPr"),
        ("TCRETURNmi", "TAILJMPm"),
        ("TCRETURNdicc", "TAILJMPd_CC"),
    ],
    decoders: &[&CONDITIONS, &address::Address, &controls::Control],
    mask_classes: &["vk"],
    semantics: &X86,
    pushed_bytes_operand: Some(2),
    clearing_writes: &["sub_32bit"],
    execution_domains: Some(&X86),
    bypass: Some(bypass::BYPASS),
    register_files: &[
        scalars("GR16", "GPR"),
        vectors("FR16X", "XMM"),
        vectors("VK1", "mask"),
        scalars("RFP32", "x87"),
        vectors("VR64", "MMX"),
    ],
    narrow_types: &[("fr16x", 16), ("vk1", 1)],
    added_by_unprinted_passes: &["VZEROUPPER", "ENDBR", "NOOP", "WAIT", "MOVPC32r"],
    program_counter: Some("rip"),
    mode_changes: &[
        "LDMXCSR",
        "VLDMXCSR",
        "FLDCW",
        "FLDENV",
        "FNINIT",
        "FRSTOR",
        "FXRSTOR",
        "XRSTOR",
        "WRFSBASE",
        "WRGSBASE",
        "SWAPGS",
        "LDTILECFG",
        "PLDTILECFG",
        "llvm.x86.sse.ldmxcsr",
    ],
    unanalyzed_branches: &["JCXZ", "JECXZ", "JRCXZ", "XBEGIN"],
    function_info: &[key("amxProgModel", OneOf(&["None", "DirectReg", "ManagedRA"])).or("None")],
    pipeline: pipeline::of,
    ..DEFAULT
};

impl Arch for X86 {
    fn tables(&self) -> &Tables {
        &TABLES
    }

    /// Offsets count from above the return address, and vector registers from 16 are reserved without AVX-512.
    fn unprinted(&self, function: &Function) -> Unprinted {
        let names =
            function.register_operands().filter_map(|(_, it)| Some(function.target().register_name(it.physical()?)));
        let mut vectors = names.filter_map(|name| name.split_once("mm"));
        let has_avx512 = vectors.any(|(width, number)| width == "z" || number.parse().is_ok_and(|it: u32| it >= 16));
        let frame_bias = if function.subtarget.has_feature("64bit-mode") { 8 } else { 4 };
        Unprinted { cpu: has_avx512.then_some("x86-64-v4"), frame_bias, ..Unprinted::default() }
    }

    fn callees_may_pop(&self, subtarget: &Subtarget) -> bool {
        !subtarget.has_feature("64bit-mode")
    }

    /// Two bytes do not share a register in practice.
    fn class_weight(&self, subtarget: &Subtarget, class: ClassId, whole: u32) -> u32 {
        subtarget.target().class_weight(class).next_multiple_of(whole)
    }

    /// The low byte stands for the whole register.
    fn unit_weight(&self, target: &Target, unit: RegUnit, whole: u32) -> u32 {
        let mut high_bytes = ["ah", "bh", "ch", "dh"].into_iter().filter_map(|name| target.register(name));
        if high_bytes.any(|reg| target.units(reg).eq([unit])) { 0 } else { whole }
    }

    /// LLVM's models of AMD's cores rename whole registers only.
    fn merged_classes(&self, subtarget: &Subtarget) -> &'static [&'static str] {
        let is_amd = |cpu: &str| ["znver", "btver2", "bdver"].iter().any(|it| cpu.starts_with(it));
        if subtarget.cost_cpu().is_some_and(is_amd) { &["gr8", "gr16"] } else { &[] }
    }

    fn register_limit(&self, subtarget: &Subtarget, set: &str, of_cpu: u32) -> u32 {
        match (set, of_cpu) {
            ("FR16X", 16) if subtarget.has_feature("avx512f") => 32,
            ("GR16", 9..=16) if subtarget.has_feature("egpr") => of_cpu + 16,
            _ => of_cpu,
        }
    }
}

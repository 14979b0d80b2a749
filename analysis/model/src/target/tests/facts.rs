//! Opcodes, registers and costs.

use super::{subtarget, target};
use crate::target::{Cost, InstrFlags, Intrinsic, OperandType, Subtarget, Target, Targets, Timing};

fn cost(subtarget: &Subtarget, opcode: &str) -> Cost {
    subtarget.cost(subtarget.target().opcode(opcode).unwrap())
}

fn timing(latency: f32, rthroughput: f32) -> Timing {
    Timing { latency, rthroughput }
}

#[test]
fn describes_an_opcode() {
    let x86 = target("x86_64");
    let add = x86.desc(x86.opcode("ADD32rr").unwrap());
    assert_eq!(add.num_defs, 1);
    assert_eq!(add.operands().map(|operand| operand.tied_to).collect::<Vec<_>>(), [None, Some(0), None]);
    assert_eq!(add.implicit_defs().map(|reg| x86.register_name(reg)).collect::<Vec<_>>(), ["eflags"]);
    assert_eq!(add.implicit_uses().len(), 0);

    let flags = |name| x86.desc(x86.opcode(name).unwrap()).flags;
    assert!(flags("JMP_1").contains(InstrFlags::BRANCH | InstrFlags::TERMINATOR | InstrFlags::BARRIER));
    assert!(flags("MOV32rm").contains(InstrFlags::MAY_LOAD) && !flags("MOV32rm").contains(InstrFlags::MAY_STORE));
    assert!(flags("ADDPSrr").contains(InstrFlags::MAY_RAISE_FP_EXCEPTION));
    assert!(flags("MFENCE").contains(InstrFlags::SIDE_EFFECTS));
    assert_eq!(x86.opcode("add32rr"), None);
    assert_eq!(x86.opcode(""), None);

    let arm = target("thumbv7");
    let add = arm.desc(arm.opcode("t2ADDrr").unwrap());
    assert_eq!(add.size, 4);
    assert!(add.operand(3).unwrap().is_predicate && add.operand(5).unwrap().is_optional_def);
}

#[test]
fn only_clean_swaps_commute() {
    for (triple, name, pairs) in [
        ("x86_64", "ADD32rr", &[(1, 2)][..]),
        ("x86_64", "VPADDDZrrk", &[(3, 4)]),
        ("x86_64", "G_UADDO", &[(2, 3)]),
        ("x86_64", "CMOV32rr", &[]),
        ("x86_64", "BLENDPSrri", &[]),
        ("x86_64", "CMPPSrri", &[]),
        ("amdgcn", "V_ADD_U32_e32", &[(1, 2)]),
        ("amdgcn", "V_SUB_U32_e32", &[]),
    ] {
        let target = target(triple);
        assert_eq!(target.desc(target.opcode(name).unwrap()).commutable_pairs().collect::<Vec<_>>(), pairs, "{name}");
    }
}

#[test]
fn the_unknown_target_has_generic_facts_alone() {
    let unknown = Target::unknown();
    assert!(!unknown.is_known() && target("x86_64").is_known());
    let compare = unknown.desc(unknown.opcode("G_ICMP").unwrap());
    assert!(compare.flags.contains(InstrFlags::GENERIC));
    assert_eq!(compare.operand(2).unwrap().ty, OperandType::Generic(1));
    assert_eq!((unknown.opcode("ADD32rr"), unknown.register("eax")), (None, None));
    assert!(unknown.intrinsic("llvm.trap").is_some() && unknown.intrinsic("llvm.x86.rdtsc").is_none());
}

#[test]
fn registers_overlap_through_units() {
    let x86 = target("x86_64");
    let reg = |name| x86.register(name).unwrap();
    assert!(x86.overlap(reg("rax"), reg("ah")) && x86.overlap(reg("xmm3"), reg("zmm3")));
    assert!(!x86.overlap(reg("al"), reg("ah")) && !x86.overlap(reg("rax"), reg("rbx")));
    assert_eq!(x86.subreg(reg("rcx"), x86.subreg_index("sub_8bit_hi").unwrap()), Some(reg("ch")));
    assert_eq!(x86.register("noreg"), None);
    let csr = x86.mask("csr_64").unwrap();
    assert!(x86.preserves(csr, reg("ebx")) && !x86.preserves(csr, reg("rax")));

    let gpu = target("amdgcn");
    let (tuple, index) = (gpu.register("vgpr4_vgpr5_vgpr6_vgpr7").unwrap(), |name| gpu.subreg_index(name).unwrap());
    assert_eq!(gpu.subreg(tuple, index("sub2")), gpu.register("vgpr6"));
    let lanes = gpu.unit_lanes(tuple).fold(0, |all, (_, lanes)| all | lanes);
    assert_eq!(lanes, gpu.class_lanes(gpu.class("vreg_128").unwrap()));
    assert_eq!(lanes, gpu.subreg_lanes(index("sub0_sub1")) | gpu.subreg_lanes(index("sub2_sub3")));
    let gfx900 = subtarget("amdgcn", "gfx900", "");
    assert_eq!(
        (gfx900.subreg_offset(index("sub2_sub3")), gfx900.subreg_size(index("sub2_sub3"))),
        (Some(64), Some(64))
    );
}

#[test]
fn classes_and_banks() {
    let a64 = target("aarch64");
    let class = |name| a64.class(name).unwrap();
    assert!(a64.class_contains(class("gpr64sp"), a64.register("sp").unwrap()));
    assert!(!a64.class_contains(class("gpr64"), a64.register("sp").unwrap()));
    assert_eq!(a64.class_members(class("fpr128")).count(), 32);
    assert_eq!(a64.common_subclass(class("gpr64"), class("gpr64sp")), Some(class("gpr64common")));
    assert_eq!(a64.common_subclass(class("gpr64"), class("fpr64")), None);
    let sub_32 = a64.subreg_index("sub_32").unwrap();
    assert_eq!(a64.subclass_with_subreg(class("gpr64"), sub_32), Some(class("gpr64")));
    assert_eq!(a64.subclass_with_subreg(class("fpr64"), sub_32), None);
    assert_eq!(a64.subreg_class(class("gpr64"), sub_32), Some(class("gpr32")));
    assert!(a64.bank_covers(a64.bank("fpr").unwrap(), class("fpr64")));
    assert!(!a64.is_allocatable(class("ccr")));
}

#[test]
fn the_hardware_mode_sets_operand_classes_and_sizes() {
    for (triple, cpu, features, opcode, index, expected) in [
        ("x86_64", "", "", "MOV32rm", 1, "gr64"),
        ("i686", "", "", "MOV32rm", 1, "gr32"),
        ("powerpc64le", "", "", "LWZ", 2, "g8rc_nox0"),
        ("powerpc", "", "", "LWZ", 2, "gprc_nor0"),
        ("mips64el", "", "", "LW", 1, "gpr64"),
        ("mipsel", "", "", "LW", 1, "gpr32"),
        ("amdgcn", "gfx900", "", "GLOBAL_LOAD_DWORDX2", 0, "vreg_64"),
        ("amdgcn", "gfx90a", "", "GLOBAL_LOAD_DWORDX2", 0, "av_64_align2"),
    ] {
        let subtarget = subtarget(triple, cpu, features);
        let target = subtarget.target();
        let class = subtarget.operand_class(target.opcode(opcode).unwrap(), index).unwrap();
        assert_eq!(target.class_name(class), expected, "{triple} {cpu}");
    }
    for (triple, features, class, bits) in [
        ("riscv32", "", "gpr", 32),
        ("riscv64", "", "gpr", 64),
        ("hexagon", "+hvxv66,+hvx-length64b", "hvxvr", 512),
        ("hexagon", "+hvxv66,+hvx-length128b", "hvxvr", 1024),
    ] {
        let subtarget = subtarget(triple, "", features);
        assert_eq!(subtarget.class_size(subtarget.target().class(class).unwrap()), bits, "{triple} {features}");
    }
}

#[test]
fn reserved_and_constant_registers() {
    let a64 = target("aarch64");
    let reg = |name| a64.register(name).unwrap();
    let linux = subtarget("aarch64-linux-gnu", "", "");
    assert!(linux.is_reserved(reg("sp")) && linux.is_constant(reg("wzr")) && !linux.is_constant(reg("sp")));
    assert!(!linux.is_reserved(reg("x18")) && linux.may_be_reserved(reg("x18")) && !linux.may_be_reserved(reg("x0")));
    assert!(subtarget("arm64-apple-ios14", "", "").is_reserved(reg("x18")));
    assert!(subtarget("aarch64", "", "+reserve-x5").is_reserved(reg("w5")));

    let r8 = target("x86_64").register("r8").unwrap();
    assert!(subtarget("i686", "", "").is_reserved(r8) && !subtarget("x86_64", "", "").may_be_reserved(r8));
}

#[test]
fn pressure_weights_and_limits() {
    let gfx900 = subtarget("amdgcn-amd-amdhsa", "gfx900", "");
    let gpu = gfx900.target();
    let tuple = gpu.class("vreg_128").unwrap();
    let sets: Vec<_> =
        gpu.class_pressure_sets(tuple).map(|set| (gpu.pressure_set_name(set), gfx900.pressure_limit(set))).collect();
    assert_eq!((gpu.class_weight(tuple), sets), (4, vec![("VGPR_32", 256)]));
}

#[test]
fn intrinsics_and_other_spellings() {
    let gpu = target("amdgcn");
    assert_eq!(gpu.intrinsic("llvm.ctpop.v4i32"), Some(Intrinsic::OVERLOADED));
    assert!(gpu.intrinsic("llvm.amdgcn.s.barrier").unwrap().contains(Intrinsic::CONVERGENT | Intrinsic::SIDE_EFFECTS));
    assert_eq!(gpu.intrinsic("llvm.trap.i32"), None);
    assert!(gpu.direct_flag_names().any(|name| name == "amdgpu-rel32-lo"));
    assert!(gpu.memory_flag_names().any(|name| name == "amdgpu-noclobber"));
    assert!(gpu.target_index_names().any(|name| name == "amdgpu-constdata-start"));
    assert!(gpu.function_info_keys().any(|name| name == "argumentInfo"));
    assert!(target("aarch64").bitmask_flag_names().any(|name| name == "aarch64-nc"));
}

#[test]
fn costs_are_known_estimated_or_unknown() {
    let skylake = subtarget("x86_64", "skylake", "");
    assert_eq!(cost(&skylake, "IMUL32rr"), Cost::Known(timing(3.0, 1.0)));
    // A variant class: the zero idiom is not the general form.
    assert_eq!(cost(&skylake, "XOR32rr"), Cost::Known(timing(1.0, 0.25)));
    assert_eq!(cost(&skylake, "G_SDIV"), Cost::Estimated(timing(20.0, 8.0)));
    assert_eq!(cost(&skylake, "G_LOAD"), Cost::Estimated(timing(4.0, 0.5)));
    assert_eq!(cost(&skylake, "INLINEASM"), Cost::Unknown);
    for triple in ["x86_64", "aarch64", "riscv64", "amdgcn", "thumbv7", "powerpc64le", "s390x", "mips", "private"] {
        for nothing in ["PHI", "G_PHI", "DBG_VALUE", "IMPLICIT_DEF", "KILL", "CFI_INSTRUCTION", "BUNDLE"] {
            assert_eq!(cost(&subtarget(triple, "", ""), nothing), Cost::Known(timing(0.0, 0.0)), "{triple} {nothing}");
        }
    }
}

#[test]
fn the_model_follows_the_tune_cpu_or_falls_back() {
    let tuned = Targets::default().subtarget("x86_64", Some("pentium4"), Some("znver3"), "");
    assert_eq!((tuned.cost_cpu(), tuned.costs_are_fallback(), tuned.issue_width()), (Some("znver3"), false, 6));
    assert!(!tuned.has_feature("avx"));
    for cpu in ["", "i486", "future-lake"] {
        let fallback = subtarget("i386", cpu, "");
        assert_eq!((fallback.cost_cpu(), fallback.costs_are_fallback()), (Some("x86-64-v3"), true));
        assert_eq!(cost(&fallback, "IMUL32rr"), Cost::Estimated(timing(3.0, 1.0)));
        assert!(!fallback.has_feature("avx2"));
    }
    for triple in ["aarch64", "armv7", "riscv32", "amdgcn", "ppc64le"] {
        assert!(subtarget(triple, "", "").cost_cpu().is_some(), "{triple}");
    }
    assert_eq!(subtarget("wasm32", "", "").cost_cpu(), None);
}

#[test]
fn resources_and_read_advances() {
    let skylake = subtarget("x86_64", "skylake", "");
    let opcode = |name| skylake.target().opcode(name).unwrap();
    let (port, cycles) = skylake.sched_class(opcode("ADD32rr")).unwrap().resources().next().unwrap();
    assert_eq!((skylake.resource_name(port), cycles, skylake.resource_units(port)), ("SKLPort0156", 1, 4));
    let members: Vec<_> = skylake.sub_units(port).map(|unit| skylake.resource_name(unit)).collect();
    assert_eq!(members, ["SKLPort0", "SKLPort1", "SKLPort5", "SKLPort6"]);
    let add = skylake.sched_class(opcode("ADD32rm")).unwrap();
    assert_eq!((add.micro_ops(), add.write_latency(0)), (2, Some(6)));
    // The register operand is not needed until the load is done; the address is needed at once.
    let advance = |use_index| add.read_advance(use_index, skylake.sched_class(opcode("ADD32rr")), 0);
    assert_eq!((advance(0), advance(1)), (5, 0));
}

#[test]
fn every_listed_change_of_mode_is_an_opcode_or_an_intrinsic() {
    for name in
        ["x86_64", "aarch64", "amdgcn", "arm", "riscv64", "mips", "loongarch64", "powerpc64", "s390x", "sparc", "ve"]
    {
        let target = target(name);
        assert!(!target.arch_tables().mode_changes.is_empty(), "{name}");
        for start in target.arch_tables().mode_changes {
            assert!(target.opcode_names().chain(target.intrinsic_names()).any(|it| it.starts_with(start)), "{start}");
        }
    }
}

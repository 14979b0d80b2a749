//! From triples, CPUs, features and names to a subtarget.

use super::{subtarget, target};
use crate::target::{Sample, Targets};

#[test]
fn every_spelling_finds_its_target() {
    for (arch, triples) in [
        ("x86", "i686-pc-win32 x86_64-- amd64 x86_64h-apple-macosx"),
        ("aarch64", "arm64-apple-ios arm64e arm64_32-apple-watchos aarch64_be arm64ec-pc-windows-msvc"),
        ("arm", "arm-none-eabi armebv7 armv7eb thumbv7em-none-eabihf armv8.1m.main armv8.6a thumb xscale"),
        ("mips", "mips64el-linux mipsisa32r6el"),
        ("ppc", "ppc64le ppc32 powerpc64-ibm-aix7.2"),
        ("riscv", "riscv32 riscv64-unknown-elf"),
        ("amdgcn", "amdgcn-amd-amdpal"),
        ("r600", "r600--"),
        ("s390", "s390x-ibm-zos systemz"),
        ("spv", "spirv1.5-unknown-vulkan spirv64v1.2"),
        ("wasm", "wasm64"),
    ] {
        for triple in triples.split(' ') {
            assert_eq!(target(triple).arch_name(), arch, "{triple}");
        }
    }
    for triple in ["", "-", "toy-unknown-elf", "armada"] {
        assert_eq!(Targets::default().for_triple(triple), None, "{triple}");
        assert!(!subtarget(triple, "", "+x").target().is_known());
    }
}

#[test]
fn march_names() {
    let targets = Targets::default();
    let triples = ["x86", "x86-64", "arm64", "systemz", "ppc32", "toy"].map(|march| targets.triple_for_march(march));
    assert_eq!(
        triples,
        [Some("i386--"), Some("x86_64--"), Some("aarch64--"), Some("s390x--"), Some("powerpc--"), None]
    );
}

#[test]
fn features_come_from_triple_cpu_and_string() {
    for (triple, cpu, features, on, off) in [
        ("x86_64", "", "", "64bit-mode sse2", "avx"),
        ("i686", "", "", "32bit-mode", "64bit-mode"),
        ("x86_64", "haswell", "", "avx2 sse4.2", "avx512f"),
        ("x86_64", "", "+avx512dq, +no-such", "avx512f avx2", "avx512bw no-such"),
        ("x86_64", "haswell", "-avx", "sse4.2 bmi", "avx avx2 fma"),
        ("x86_64", "", "-avx2,+avx2", "avx2", "avx512f"),
        ("thumbv7em-none-eabi", "", "", "thumb-mode mclass dsp", "neon"),
        ("armv7a-linux-gnueabihf", "cortex-a9", "+neon", "neon vfp3 aclass", "thumb-mode"),
        ("aarch64", "apple-m1", "", "fullfp16", "sve"),
        ("amdgcn", "gfx900", "", "wavefrontsize64", "wavefrontsize32"),
        ("amdgcn", "gfx1100", "", "wavefrontsize32", "wavefrontsize64"),
        ("amdgcn", "gfx1100", "+wavefrontsize64", "wavefrontsize64", "wavefrontsize32"),
    ] {
        let subtarget = subtarget(triple, cpu, features);
        assert!(on.split(' ').all(|name| subtarget.has_feature(name)), "{triple} {cpu} {features}");
        assert!(!off.split(' ').any(|name| subtarget.has_feature(name)), "{triple} {cpu} {features}");
    }
}

#[test]
fn default_and_unrecognized_cpus() {
    for (triple, cpu) in [("x86_64", "generic"), ("mips64el", "mips64"), ("amdgcn-amd-amdhsa", "generic-hsa")] {
        assert_eq!(subtarget(triple, "", "").cpu(), cpu);
    }
    let future = subtarget("x86_64", "future-lake", "");
    assert_eq!((future.cpu(), future.is_cpu_recognized()), ("future-lake", false));
    assert!(subtarget("x86_64", "znver3", "").is_cpu_recognized());
}

#[test]
fn names_give_away_the_target() {
    for (opcodes, registers, triple) in [
        ("COPY ADD32rr RET64", "edi eflags", Some("x86_64--")),
        ("PUSH32r RET32", "esp", Some("i386--")),
        ("G_ADD RET_ReallyLR", "w0 w1", Some("aarch64--")),
        ("ADDI PseudoRET", "x10", Some("riscv64--")),
        ("t2ADDri tBX_RET", "r0 noreg", Some("thumbv7--")),
        ("ADDri BX_RET", "r0", Some("armv7--")),
        ("COPY", "vgpr0", Some("amdgcn--")),
        ("ADD8 BLR8", "x3 lr8", Some("powerpc64le--")),
        ("ADD32rr SUB32rr ADD32typo", "eflags", Some("x86_64--")),
        ("TOY_ADD TOY_RET", "r0 r1 r2", None),
        ("COPY G_ADD", "noreg", None),
    ] {
        let names = |list: &'static str| list.split(' ').collect::<Vec<_>>();
        let sample = Sample { opcodes: names(opcodes), registers: names(registers), ..Sample::default() };
        assert_eq!(Targets::default().infer(&sample), triple, "{opcodes}");
    }
}

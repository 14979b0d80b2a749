//! Compiles programs with LLVM 22, with and without `mir-lsp fix` on the way, and compares what they print.

use std::fs;

use mir_lsp_tests::{attempt, on_every_core, require, workspace};

use crate::llvm_fix::fix;

/// Among the notes, this says that a fix has moved a call site.
const MOVED: &str = "a call site moved\n";
const CALL_SITES: &str = "-emit-call-site-info";

/// What a program is compiled for.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Machine {
    /// An x86-64 CPU whose code the host can run.
    Host(&'static str),
    /// An architecture that QEMU emulates.
    Emulated(&'static str),
}

/// Compiles a program up to each of `passes`, and finishes it with and without the fixes. Returns the notes of `fix`.
fn compare_runs(program: &str, machine: Machine, is_optimised: bool, selector: &[&str], passes: &[&str]) -> String {
    let folder = tempfile::tempdir().expect("a folder");
    let (folder, source) = (folder.path(), workspace().join("tests/programs").join(program));
    let source = source.to_str().expect("UTF-8");
    let target = match machine {
        Machine::Host(cpu) => format!("-march={cpu}"),
        Machine::Emulated(arch) => format!("--target={arch}-linux-gnu"),
    };
    let clang = ["-O2", "-g", "-ffp-contract=off", &target, "-S", "-emit-llvm", source, "-o", "p.ll"];
    if is_optimised {
        require(folder, "clang-22", &clang);
    } else {
        // With only its variables in registers, the code keeps the repeats that its source has.
        require(folder, "clang-22", &[&clang[..], &["-Xclang", "-disable-llvm-passes"]].concat());
        require(folder, "opt-22", &["-passes=sroa", "-S", "p.ll", "-o", "p.ll"]);
    }
    // With sub-register liveness, LLVM's own verifier refuses the debug values that GlobalISel leaves on RISC-V.
    let risc_v = ["-mattr=+m,+a,+d,+c", "-enable-subreg-liveness=false"];
    let features: &[_] = if machine == Machine::Emulated("riscv64") { &risc_v } else { &[] };
    let llc =
        |args: &[&str]| require(folder, "llc-22", &[&["-relocation-model=pic"], features, selector, args].concat());
    let mut notes = String::new();
    for pass in passes {
        let finish = || {
            llc(&[
                &format!("-start-before={pass}"),
                CALL_SITES,
                "-verify-machineinstrs",
                "-filetype=obj",
                "p.mir",
                "-o",
                "p.o",
            ]);
            match machine {
                Machine::Host(_) => {
                    require(folder, "clang-22", &["p.o", "-o", "p"]);
                    require(folder, folder.join("p").to_str().expect("UTF-8"), &[])
                }
                Machine::Emulated(arch) => {
                    require(folder, "clang-22", &[&target, "-static", "-fuse-ld=lld", "p.o", "-o", "p"]);
                    require(folder, &format!("qemu-{arch}"), &["p"])
                }
            }
        };
        let stop = [&format!("-stop-before={pass}"), "p.ll", "-o", "p.mir"];
        llc(&[&stop[..], &[CALL_SITES]].concat());
        // LLVM writes a call site with its block's number, and reads that as a position. They may differ.
        if attempt(folder, "llc-22", &[CALL_SITES, "-run-pass=none", "p.mir", "-o", "/dev/null"]).is_err() {
            llc(&stop);
        }
        let offsets = || {
            let text = fs::read_to_string(folder.join("p.mir")).expect("a text");
            text.lines().filter(|line| line.contains("fwdArgRegs")).collect::<String>()
        };
        let old_offsets = offsets();
        let (expected, said) = (finish(), fix(folder, "p.mir"));
        let case = format!("{program} for {machine:?} before {pass}, optimised: {is_optimised}\n{said}");
        assert!(expected.lines().count() >= 100 && !said.contains("left alone"), "{case}");
        assert!(said.contains("nothing to fix") || finish() == expected, "the results differ: {case}");
        notes += &said;
        notes.extend((offsets() != old_offsets).then_some(MOVED));
    }
    notes
}

/// In SSA form, then without PHIs, then allocated: before LLVM's domain pass, and after it, where nothing undoes a fix.
const PASSES: &[&str] = &["machine-cse", "register-coalescer", "x86-execution-domain-fix", "break-false-deps"];

fn cases() -> Vec<(Machine, bool)> {
    let flags = fs::read_to_string("/proc/cpuinfo").expect("a Linux host");
    let cpus = [("nehalem", "sse4_2"), ("haswell", "avx2"), ("skylake-avx512", "avx512vl")];
    let runnable: Vec<_> = cpus.into_iter().filter(|(_, flag)| flags.contains(flag)).collect();
    assert!(!runnable.is_empty(), "this needs an x86-64 host");
    runnable.into_iter().flat_map(|(cpu, _)| [(Machine::Host(cpu), false), (Machine::Host(cpu), true)]).collect()
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22 and an x86-64 Linux host"]
fn a_scalar_program_prints_the_same_after_the_fix() {
    let notes =
        on_every_core(&cases(), |&(cpu, is_optimised)| compare_runs("scalar.c", cpu, is_optimised, &[], PASSES));
    assert!(notes.concat().contains("chains: Remove") && notes.concat().contains(MOVED), "{notes:?}");
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22 and an x86-64 Linux host"]
fn generic_code_prints_the_same_after_the_fix() {
    let passes = ["legalizer", "regbankselect", "instruction-select"];
    let notes = compare_runs("generic.c", Machine::Host("x86-64"), false, &["-global-isel"], &passes);
    assert!(notes.contains("chains: Remove"), "{notes}");
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22 and an x86-64 Linux host"]
fn a_vector_program_prints_the_same_after_the_fix() {
    let notes =
        on_every_core(&cases(), |&(cpu, is_optimised)| compare_runs("vector.c", cpu, is_optimised, &[], PASSES));
    assert!(notes.concat().contains("common subexpression") && notes.concat().contains("crossing"), "{notes:?}");
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22, lld-22, qemu-user and the C libraries of AArch64 and RISC-V"]
fn programs_print_the_same_after_the_fix_on_aarch64_and_risc_v() {
    on_every_core(&["aarch64", "riscv64"].map(Machine::Emulated), |&machine| {
        for (program, is_optimised) in [("scalar.c", false), ("scalar.c", true), ("vector.c", false)] {
            let notes = compare_runs(program, machine, is_optimised, &[], &PASSES[..2]);
            assert!(notes.contains("common subexpression"), "{notes}");
        }
        let notes = compare_runs("generic.c", machine, false, &["-global-isel"], &["legalizer", "instruction-select"]);
        assert!(notes.contains("chains: Remove"), "{notes}");
    });
}

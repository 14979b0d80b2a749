//! Holds `extract`, `simplify` and the checks of check lines against live LLVM 22 and its own tests.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use itertools::Itertools;
use mir_lsp_tests::{on_every_core, run, run_in, tool, workspace};
use regex::{Captures, Regex};

use crate::llvm_fix::{conformance_cases, mir_files, sampled_cases, verify};

const CPU_PROGRAMS: &[&str] = &["scalar.c", "vector.c", "awkward.c"];
/// The triple, the CPU, and the programs.
const TARGETS: [(&str, &str, &[&str]); 5] = [
    ("x86_64-linux-gnu", "-march=skylake", CPU_PROGRAMS),
    ("aarch64-linux-gnu", "-mcpu=neoverse-v2", CPU_PROGRAMS),
    ("riscv64-linux-gnu", "-mcpu=sifive-x280", CPU_PROGRAMS),
    ("amdgcn-amd-amdhsa", "-mcpu=gfx900", &["kernels.cl", "awkward.c"]),
    ("amdgcn-amd-amdhsa", "-mcpu=gfx1100", &["awkward.c"]),
];
/// Of each program's printings, evenly spaced.
const SAMPLES: usize = 60;

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn llc_accepts_what_is_extracted_from_real_dumps() {
    let jobs = TARGETS.iter().flat_map(|it| it.2.iter().map(move |program| (it.0, it.1, program))).collect_vec();
    let results = on_every_core(&jobs, |&(triple, cpu, program)| {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        fs::copy(workspace().join("tests/programs").join(program), folder.join(program)).unwrap();
        let flags = if triple.starts_with("amdgcn") { "-nogpulib -fno-unroll-loops" } else { "-g" };
        tool(folder, &format!("clang-22 --target={triple} {cpu} {flags} -O2 -S -emit-llvm {program} -o a.ll"));
        let mut llc = std::process::Command::new("llc-22");
        let dump = llc.args(["-print-changed=quiet", "a.ll"]).current_dir(folder).output().unwrap().stderr;
        let dump = String::from_utf8(dump).unwrap();
        let printings = dump.split("*** IR Dump After ").filter(|it| it.contains("# Machine code for")).collect_vec();
        let verdicts = printings.iter().step_by(printings.len().div_ceil(SAMPLES)).map(|printing| {
            let args = ["extract", "--triple", triple, "--cpu", cpu.split_once('=').unwrap().1, "-"];
            let extracted = run(&args, format!("*** IR Dump After {printing}"));
            let verdict = verify(&folder.join("a.mir"), &extracted.stdout).map_err(|complaint| {
                eprintln!("{program}, {cpu}, after {}: {}", printing.lines().next().unwrap(), reason(&complaint));
            });
            (triple, extracted.code == 0 && verdict.is_ok())
        });
        verdicts.collect_vec()
    });
    for (triple, verdicts) in results.into_iter().flatten().into_group_map().into_iter().sorted() {
        let accepted = verdicts.iter().filter(|&&is_accepted| is_accepted).count();
        eprintln!("{triple}: {accepted} of {}", verdicts.len());
        assert!(verdicts.len() > 100 && 100 * accepted >= 95 * verdicts.len());
    }
}

fn reason(complaint: &str) -> &str {
    complaint.lines().find(|line| line.contains("error") || line.starts_with("*** Bad")).unwrap_or("a crash")
}

/// What `simplify` may change in what `llc` prints, each with what stands for it.
static OF_THE_IR: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let all = [
        (r"\n(registers|machineMetadataNodes|debugValueSubstitutions):.*(\n  .*)*", ""),
        (r", *\n +", ", "),
        (r" (name|debug-info-\w+): ('[^']*'|[^,\n]*),?", ""),
        (r"!DILocation\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)", "!0"),
        (r",? debug-(location|instr-number) !?\d+", ""),
        (r"\n  bb\.(\d+)\.[^(:\n]*?( \(|:)", "\n  bb.$1$2"),
        (r#" (from|into|on) (%ir\.|@)("[^"]*"|[\w.$-]+)| (from|into|on) (`[^`]*`|unknown-address)"#, ""),
        (r", !(tbaa|alias.scope|noalias|range|noalias.addrspace) [^,)]+", ""),
        (r"(bb|%stack)\.(\d+)\.[\w.$-]+", "$1.$2"),
        (r#" \(%ir-block\.("[^"]*"|[\w.$-]+)\)"#, ""),
        (r#"\(%ir-block\.("[^"]*"|[\w.$-]+), "#, "("),
        (r"!\d+|<0x[0-9a-f]+>", "!"),
    ];
    all.map(|(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement)).into()
});

/// The functions with bodies in `llc`'s output, by name, with their registers numbered in order.
fn functions(output: &str) -> BTreeMap<String, String> {
    let register = Regex::new(r"%\d+\b").unwrap();
    let documents = output.split("\n---\n").filter(|it| it.starts_with("name:") && it.contains("\n  bb."));
    let one = |document: &str| {
        let plain = OF_THE_IR.iter().fold(document.to_owned(), |text, (it, new)| it.replace_all(&text, *new).into());
        let (header, body) = plain.split_once("\nbody:").unwrap();
        let mut numbers = HashMap::new();
        let renumber = |found: &Captures<'_>| {
            let next = numbers.len();
            format!("%{}", numbers.entry(found[0].to_owned()).or_insert(next))
        };
        let text = format!("{}\n{header}", body.trim_end_matches(['.', '\n']));
        (header.lines().next().unwrap().to_owned(), register.replace_all(&text, renumber).into_owned())
    };
    documents.map(one).collect()
}

#[test]
#[ignore = "needs llc-22 and ../shared/conformance"]
fn llc_reads_the_same_functions_after_simplify() {
    let folder = sampled_cases(13);
    let read = |file: &PathBuf| fs::read_to_string(file).unwrap();
    let mut files = mir_files(folder.path()).into_iter().map(|file| (read(&file), file)).collect_vec();
    let notes = run_in(folder.path(), &["simplify", "--drop-ir", "."], "").stderr;
    files.retain(|(before, file)| *before != read(file));

    let verdicts = on_every_core(&files, |(before, file)| {
        let expected = verify(file, before).ok()?;
        let difference = match verify(file, &read(file)) {
            Ok(output) if output == expected => None,
            Ok(output) => {
                let both = [&expected, &output].map(|output| functions(output));
                let [old, new] = both.each_ref().map(|all| all.values().flat_map(|text| text.lines()).collect_vec());
                (old != new).then(|| format!("{:?}", old.iter().zip(&new).find(|(old, new)| old != new)))
            }
            Err(complaint) => Some(reason(&complaint).to_owned()),
        };
        let wrong = difference.map(|difference| format!("{}: {difference}", file.display()));
        Some((before.lines().count(), read(file).lines().count(), wrong))
    });
    let (before, after, wrong): (Vec<_>, Vec<_>, Vec<_>) = verdicts.into_iter().flatten().multiunzip();
    eprintln!("{} files, from {} lines to {}", before.len(), before.iter().sum::<usize>(), after.iter().sum::<usize>());
    let bugs = notes.lines().filter(|line| line.starts_with("error") || line.contains("a bug")).map(str::to_owned);
    let again = run_in(folder.path(), &["simplify", "--drop-ir", "--diff", "."], "").stdout;
    let unsettled = again.lines().filter(|line| line.starts_with("+++ ")).map(|it| format!("a second run trims {it}"));
    assert_eq!(wrong.into_iter().flatten().chain(bugs).chain(unsettled).join("\n"), "");
    assert!(before.len() > 75);
}

#[test]
#[ignore = "needs ../shared/conformance"]
fn in_llvms_tests_only_lines_that_filecheck_passes_over_are_pointed_out() {
    let folder = conformance_cases();
    let args = ["check", "--severity", "information", "llvm-19", "llvm-21"];
    let report = run_in(folder.path(), &args, "").stdout;
    let codes = report.lines().filter_map(|line| line.strip_prefix("info[")?.split_once(']')).map(|it| it.0);
    let counts = codes.filter(|code| code.contains("check") || code.contains("-run-")).counts();
    assert_eq!(counts, HashMap::from([("misspelt-check", 6)]));
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn llc_writes_the_same_assembly_after_simplify() {
    let programs = TARGETS.iter().flat_map(|&(triple, cpu, programs)| programs.iter().map(move |it| (triple, cpu, it)));
    let cases = programs.cartesian_product(["-g0", "-g"]).collect_vec();
    let counts = on_every_core(&cases, |&((triple, cpu, program), debug)| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        fs::copy(workspace().join("tests/programs").join(program), folder.join(program)).unwrap();
        tool(
            folder,
            &format!("clang-22 --target={triple} {cpu} -nogpulib -w -O2 {debug} -S -emit-llvm {program} -o a.ll"),
        );
        tool(folder, "llc-22 -stop-after=finalize-isel a.ll -o a.mir");
        let finish = || tool(folder, "llc-22 -start-after=finalize-isel a.mir -o -");
        let before = finish();
        assert!(run_in(folder, &["simplify", "a.mir"], "").stderr.contains(" lines to "));
        assert!(finish() == before, "{program} for {triple} with {debug}");
        before.matches("-- Begin function").count()
    });
    assert!(counts.iter().sum::<usize>() >= 200);
}

#[test]
#[ignore = "needs llc-22"]
fn a_test_from_the_new_pass_managers_dump_runs_its_pass() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::copy(workspace().join("examples/damp.mir"), folder.join("a.mir")).unwrap();
    let printed = std::process::Command::new("llc-22")
        .args([
            "-passes=machine-cse,dead-mi-elimination,phi-node-elimination",
            "-print-after-all",
            "-o=/dev/null",
            "a.mir",
        ])
        .current_dir(folder)
        .output();
    let dump = String::from_utf8(printed.unwrap().stderr).unwrap();
    let with_parameters = dump.replace("PHIEliminationPass", "RAGreedyPass");
    assert!(
        run(&["extract", "--pass", "RAGreedyPass", "--before", "-"], with_parameters)
            .stdout
            .contains(" -passes=greedy ")
    );
    for (class, name) in
        [("DeadMachineInstructionElimPass", "dead-mi-elimination"), ("PHIEliminationPass", "phi-node-elimination")]
    {
        let test = run(&["extract", "--pass", class, "--before", "-"], &dump).stdout;
        assert!(test.lines().next().unwrap().contains(&format!(" -passes={name} ")), "{test}");
        fs::write(folder.join("b.mir"), test).unwrap();
        tool(folder, &format!("llc-22 -mtriple=x86_64-- -passes={name} b.mir -o -"));
    }
}

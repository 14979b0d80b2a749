//! Source lines, variables and spill totals of real compilations, against what LLVM emits.

use std::fs;
use std::path::Path;

use itertools::{Itertools, iproduct};
use mir_lsp_tests::{on_every_core, require, run_in, tool, workspace};
use serde_json::Value;

const TARGETS: [&str; 3] = ["x86_64-linux-gnu", "aarch64-linux-gnu", "riscv64-linux-gnu"];
const SOURCES: [&str; 2] = ["tests/programs/scalar.c", "examples/blur.c"];

fn functions(folder: &Path, arguments: &str) -> Vec<Value> {
    let arguments = format!("analyze --json {arguments}");
    serde_json::from_value(run_in(folder, &arguments.split(' ').collect_vec(), "").json()["functions"].take()).unwrap()
}

fn items<'a>(object: &'a Value, key: &str) -> &'a [Value] {
    object[key].as_array().unwrap()
}

/// Gives `check` a folder with `a.c`, and the target's flag.
fn for_each_program(check: impl Fn(&Path, &str) + Sync) {
    on_every_core(&iproduct!(TARGETS, SOURCES).collect_vec(), |(target, source)| {
        let folder = tempfile::tempdir().unwrap();
        fs::copy(workspace().join(source), folder.path().join("a.c")).unwrap();
        check(folder.path(), &format!("--target={target}"));
    });
}

/// The `.loc` of a function itself has no column.
fn is_place(&(line, column): &(u64, u64)) -> bool {
    line > 0 && column > 0
}

/// The line and column in force at each instruction of each function, without repeats.
fn emitted_places(assembly: &str) -> Vec<Vec<(u64, u64)>> {
    let places = |function: &str| {
        let locs = function.lines().filter_map(|line| line.strip_prefix("\t.loc\t"));
        let places = locs
            .map(|loc| loc.split_whitespace().skip(1).take(2).map(|it| it.parse().unwrap()).collect_tuple().unwrap());
        places.filter(is_place).dedup().collect()
    };
    assembly.split(".Lfunc_begin").filter(|part| part.lines().next().unwrap().ends_with(':')).map(places).collect()
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn every_instruction_has_the_line_that_llc_emits() {
    for_each_program(|folder, target| {
        tool(folder, &format!("clang-22 {target} -O2 -g -S -emit-llvm a.c"));
        tool(folder, "llc-22 a.ll -o a.s");
        tool(folder, "llc-22 a.ll -stop-after=stack-frame-layout -o a.mir");
        require(folder, "sh", &["-c", "llc-22 a.ll -print-after=stack-frame-layout -o /dev/null 2>a.txt"]);
        let expected = emitted_places(&fs::read_to_string(folder.join("a.s")).unwrap());
        for file in ["a.mir", "a.txt"] {
            let text = fs::read_to_string(folder.join(file)).unwrap();
            let lines = text.lines().collect_vec();
            // The emitter gives the prologue the function's own line.
            let is_emitted = |instr: &&Value| {
                let line = lines[instr["line"].as_u64().unwrap() as usize - 1];
                !["DBG_", "CFI_INSTRUCTION", "KILL", "IMPLICIT_DEF", "frame-setup"]
                    .iter()
                    .any(|word| line.contains(word))
            };
            let places = |function: &Value| {
                let sources = items(function, "instructions").iter().filter(is_emitted).map(|it| &it["source"]);
                sources
                    .filter_map(|it| it["line"].as_u64().zip(it["column"].as_u64()))
                    .filter(is_place)
                    .dedup()
                    .collect_vec()
            };
            let found = functions(folder, file).iter().map(places).collect_vec();
            assert!(found.len() == expected.len() && found.iter().all(|it| !it.is_empty()));
            found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected, "{target} {file}"));
        }
    });
}

/// What a function's report says apart from positions and the source.
fn results(function: &Value) -> Vec<String> {
    let whole = ["time", "size", "cost", "weighted_cost", "spill_count", "reload_count", "occupancy"];
    let counted = [
        "cse",
        "invariants",
        "cycles",
        "false_dependences",
        "reuse",
        "tied_copies",
        "surviving_copies",
        "repeated_reloads",
    ];
    let peaks = items(function, "pressure").iter().map(|it| format!("{} {}", it["set"], it["peak"]));
    let times = items(function, "regions").iter().map(|it| it["time"].to_string());
    let whole = whole.iter().map(|key| format!("{key} {}", function[key]));
    whole
        .chain(counted.iter().map(|key| format!("{key} {}", items(function, key).len())))
        .chain(peaks)
        .chain(times)
        .collect()
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn debug_information_changes_no_other_result() {
    for_each_program(|folder, target| {
        tool(folder, &format!("clang-22 {target} -O2 -g -S -emit-llvm a.c"));
        for stop in ["finalize-isel", "machine-scheduler", "stack-slot-coloring", "stack-frame-layout"] {
            tool(folder, &format!("llc-22 a.ll -stop-after={stop} -o with.mir"));
            let strip = r"/^ *DBG_/d; s/,? debug-(location|instr-number) (!DILocation\([^)]*\)|!?[0-9]+)//g";
            fs::write(folder.join("without.mir"), require(folder, "sed", &["-E", strip, "with.mir"])).unwrap();
            let [with, without] = ["with.mir", "without.mir"].map(|file| {
                let report = run_in(folder, &["analyze", "--json", file], "").json();
                let findings = items(&report, "diagnostics").iter().map(|it| it["code"].to_string()).collect_vec();
                (items(&report, "functions").iter().map(results).collect_vec(), findings)
            });
            assert_eq!(with, without, "{target} {stop}");
        }
    });
}

#[test]
#[ignore = "needs llvm-22 and clang-22"]
fn one_command_leads_from_a_source_file_to_what_its_loop_reloads() {
    let source = "examples/blur.c";
    for target in TARGETS {
        let flags = format!("dump --llvm /usr/lib/llvm-22 {source} --function blur -- -O2 --target={target}");
        let dump = run_in(workspace(), &flags.split(' ').collect_vec(), "").stdout;
        let history = run_in(workspace(), &["analyze", "-"], &dump).stdout;
        assert!(
            history.contains("SROAPass") && history.contains("loop-reduce") && !history.contains(" lost "),
            "{history}"
        );
        let listing = run_in(workspace(), &["analyze", "--pass", "prologepilog", "-"], &dump).stdout;
        assert!(listing.contains("loop header, depth 1 · blur.c:11"), "{listing}");
        assert_eq!(listing.contains("reloads `gain` (%"), target.starts_with("x86"), "{listing}");
    }
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn a_kernel_spills_as_much_as_llc_says() {
    on_every_core(&["gfx900", "gfx1100"], |cpu| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        let each = |part: fn(usize) -> String| (0..40).map(part).join(" ");
        let source = format!(
            "__attribute__((amdgpu_num_vgpr(24), amdgpu_num_sgpr(32))) kernel void f(global volatile int *a, constant int *c) {{ {} {} }}",
            each(|it| format!("int v{it} = a[{it}], s{it} = c[{it}];")),
            format_args!("while (a[0]) {{ {} }}", each(|it| format!("a[{it}] = v{it} * s{it};"))),
        );
        fs::write(folder.join("a.cl"), source).unwrap();
        tool(folder, &format!("clang-22 -O2 --target=amdgcn-amd-amdhsa -mcpu={cpu} -nogpulib -S -emit-llvm a.cl"));
        require(folder, "sh", &["-c", "llc-22 a.ll -o a.s -print-after=prologepilog,branch-relaxation 2>a.txt"]);
        tool(folder, "llc-22 a.ll -stop-after=branch-relaxation -o a.mir");
        let assembly = fs::read_to_string(folder.join("a.s")).unwrap();
        let said =
            |key: &str| assembly.split_once(key).unwrap().1.split_whitespace().next().unwrap().parse::<u64>().unwrap();
        let expected = [".sgpr_spill_count:", ".vgpr_spill_count:", ".private_segment_fixed_size:"].map(said);
        assert!(expected.iter().all(|&it| it > 0), "{expected:?}");
        for function in ["a.txt", "a.mir"].iter().flat_map(|file| functions(folder, &format!("--function f {file}"))) {
            assert_eq!(
                ["scalar", "vector", "scratch_bytes"].map(|key| function["gpu_spills"][key].as_u64().unwrap()),
                expected,
                "{cpu}"
            );
        }
    });
}

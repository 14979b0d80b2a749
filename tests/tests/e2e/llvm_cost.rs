//! The estimate of cycles per iteration, against `llvm-mca` on loops that Clang and `llc` make.

use std::fmt::Write;
use std::path::Path;

use itertools::Itertools;
use mir_lsp_tests::{on_every_core, run_in, tool};
use serde_json::Value;

const ITERATIONS: u32 = 300;
/// A triple, a CPU, and how the assembler starts a comment.
const CPUS: [(&str, &str, &str); 6] = [
    ("x86_64-linux-gnu", "skylake", "#"),
    ("x86_64-linux-gnu", "znver3", "#"),
    ("aarch64-linux-gnu", "neoverse-n1", "//"),
    ("aarch64-linux-gnu", "neoverse-v2", "//"),
    ("aarch64-linux-gnu", "cortex-a55", "//"),
    ("riscv64-linux-gnu", "sifive-u54", "#"),
];
/// Other ways to compile the same loops: flags for Clang and for `llc`.
const VARIATIONS: [(&str, &str); 4] = [
    ("-ffast-math", ""),
    ("-ffp-contract=off", "-enable-misched=false -enable-post-misched=false"),
    ("", "-disable-lsr"),
    ("", "-disable-machine-licm -disable-postra-machine-licm -disable-peephole -disable-cgp"),
];
const TYPES: [&str; 6] = ["unsigned char", "short", "int", "unsigned long", "float", "double"];

/// Loop bodies over the arrays `a`, `b` and `c`, the scalars `s` and `t`, and the constant `k`.
const BODIES: [&str; 20] = [
    "a[i] = b[i] + c[i];",
    "a[i] = b[i] * k + c[i];",
    "a[i] = b[i] / k;",
    "a[i] = b[i] > c[i] ? b[i] : c[i];",
    "a[i] = ((b[i] * k + 3) * b[i] + 5) * b[i] + 7;",
    "a[i] = b[i] + b[i + 1] + b[i + 2];",
    "a[i] = b[3 * i] - c[2 * i];",
    "a[i] = b[(int)c[i]];",
    "a[i] = b[n - i];",
    "a[i] = (double)b[i] * 1.5 + (float)i;",
    "a[i] = b[i] * c[i]; c[i] = b[i] - k;",
    "s += b[i];",
    "s += b[i] * c[i];",
    "s = s * k + b[i];",
    "s = s / k + b[i];",
    "s = b[i] < s ? b[i] : s;",
    "s += b[i]; a[i] = s;",
    "s = s * b[i] + t; t = t * c[i] - s;",
    "s += (b[i] - c[i]) * (b[i] - c[i]); t += b[i];",
    "s = b[(int)s] + k;",
];

fn source() -> String {
    let mut text = String::new();
    for (number, (ty, body)) in TYPES.iter().flat_map(|ty| BODIES.map(|body| (ty, body))).enumerate() {
        _ = writeln!(
            text,
            "{ty} f{number}({ty} *restrict a, {ty} *restrict b, {ty} *restrict c, {ty} k, {ty} s, {ty} t, long n) {{
               for (long i = 0; i < n; i++) {{ {body} }}
               return s + t;
             }}"
        );
    }
    text
}

/// The function and the instructions of each block that branches to its own label, in text order.
fn assembly_loops(assembly: &str, comment: &str) -> Vec<(String, Vec<String>)> {
    let (mut loops, mut function, mut label, mut block) = (Vec::new(), "", None, Vec::new());
    for line in assembly.lines() {
        let code = line.split(comment).next().unwrap_or_default().trim();
        if code.ends_with(':') || (code.is_empty() && line.contains("%bb.")) {
            (label, block) = (code.strip_suffix(':'), Vec::new());
            function = label.filter(|label| label.starts_with('f')).unwrap_or(function);
        } else if !code.is_empty() && !code.starts_with('.') {
            block.push(code.to_owned());
            if label.is_some_and(|label| code.split_whitespace().last() == Some(label)) {
                loops.push((function.to_owned(), std::mem::take(&mut block)));
            }
        }
    }
    loops
}

/// Writes `NAME.mir`, and returns the function and `llvm-mca`'s cycles per iteration for each loop of one block.
fn compile(folder: &Path, name: &str, cpu: (&str, &str, &str), (clang, llc): (&str, &str)) -> Vec<(String, f64)> {
    let (triple, cpu, comment) = cpu;
    let target = format!("-mtriple={triple} -mcpu={cpu}");
    std::fs::write(folder.join("loops.c"), source()).unwrap();
    let cpu_flag = if triple.starts_with("x86") { "-march" } else { "-mcpu" };
    let flags = format!("--target={triple} {cpu_flag}={cpu} -O2 -fno-unroll-loops {clang}");
    tool(folder, &format!("clang-22 {flags} -S -emit-llvm loops.c"));
    tool(folder, &format!("llc-22 {target} {llc} -stop-after=livedebugvalues loops.ll -o {name}.mir"));
    let loops = assembly_loops(&tool(folder, &format!("llc-22 {target} {llc} loops.ll -o -")), comment);
    let region = |lines: &[String]| format!("{comment} LLVM-MCA-BEGIN\n{}\n{comment} LLVM-MCA-END\n", lines.join("\n"));
    std::fs::write(folder.join("loops.s"), loops.iter().map(|found| region(&found.1)).collect::<String>()).unwrap();
    let views = "-all-views=false -summary-view";
    let summary = tool(folder, &format!("llvm-mca-22 {target} -iterations={ITERATIONS} {views} loops.s"));
    let totals = summary.lines().filter_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok());
    loops.into_iter().zip_eq(totals).map(|((function, _), total)| (function, total / f64::from(ITERATIONS))).collect()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

/// Our estimate for each loop of one block, in text order, without the rules that override LLVM's model.
fn estimates(report: &Value) -> Vec<f64> {
    let mut found = Vec::new();
    for function in list(&report["functions"]) {
        for (index, block) in list(&function["blocks"]).iter().enumerate() {
            if list(&block["successors"]).contains(&index.into()) {
                let mut regions = list(&function["regions"]).iter();
                let region = regions.find(|region| region["kind"] == "loop" && region["name"] == block["label"]);
                found.push(region.and_then(|region| region["iteration"]["llvm_cycles"].as_f64()).expect("an estimate"));
            }
        }
    }
    found
}

#[test]
#[ignore = "needs clang-22, llc-22 and llvm-mca-22"]
fn cycles_per_iteration_are_close_to_llvm_mca() {
    let are_close = on_every_core(&CPUS, |&cpu| {
        let folder = tempfile::tempdir().unwrap();
        let simulated = compile(folder.path(), "loops", cpu, ("", ""));
        let estimated = estimates(&run_in(folder.path(), &["analyze", "--json", "loops.mir"], "").json());
        let errors = estimated.iter().zip_eq(&simulated).map(|(ours, (_, mca))| 100.0 * (ours - mca).abs() / mca);
        let errors = errors.sorted_by(f64::total_cmp).collect_vec();
        let [median, high] = [50, 90].map(|part| errors[errors.len() * part / 100]);
        eprintln!("{}: {} loops, median error {median:.1}%, 90th percentile {high:.1}%", cpu.1, errors.len());
        errors.len() >= 100 && median < 5.0 && high < 20.0
    });
    assert_eq!(are_close, [true; CPUS.len()]);
}

#[test]
#[ignore = "needs clang-22, llc-22 and llvm-mca-22"]
fn a_verdict_has_the_sign_that_llvm_mca_gives() {
    let verdicts = on_every_core(&CPUS, |&cpu| {
        let folder = tempfile::tempdir().unwrap();
        let scalar = |name: &str, (clang, llc)| {
            let loops = compile(folder.path(), name, cpu, (&format!("-fno-vectorize -fno-slp-vectorize {clang}"), llc));
            let mut loops = loops.into_iter().into_group_map();
            let report = run_in(folder.path(), &["analyze", "--json", &format!("{name}.mir")], "").json();
            // There we differ on purpose.
            let is_corrected = |region: &Value| region["iteration"]["cycles"] != region["iteration"]["llvm_cycles"];
            for function in list(&report["functions"]).iter().filter(|it| list(&it["regions"]).iter().any(is_corrected))
            {
                loops.remove(function["name"].as_str().unwrap());
            }
            loops
        };
        let old = scalar("old", ("", ""));
        let mut verdicts = Vec::new();
        for variation in VARIATIONS {
            let new = scalar("new", variation);
            let report = run_in(folder.path(), &["diff", "--json", "old.mir", "new.mir"], "").json();
            for function in list(&report["functions"]) {
                let name = function["name"].as_str().unwrap();
                let [Some(&[old]), Some(&[new])] = [&old, &new].map(|all| all.get(name).map(Vec::as_slice)) else {
                    continue;
                };
                let row =
                    list(&function["regions"]).iter().find(|it| it["kind"] == "loop" && it["status"] == "changed");
                let delta = row.and_then(|row| row["time_delta"]["cycles"].as_f64()).unwrap_or(0.0);
                if old.max(new) > 1.1 * old.min(new) {
                    verdicts.push(delta * (new - old) > 0.0);
                    if delta * (new - old) <= 0.0 {
                        eprintln!("{} {name} {variation:?}: {old:.2} to {new:.2}, but we say {delta}", cpu.1);
                    }
                }
            }
        }
        verdicts
    });
    let (agreeing, all) = (verdicts.iter().flatten().filter(|&&agrees| agrees).count(), verdicts.concat().len());
    eprintln!("{agreeing} of {all} verdicts have the same sign");
    assert!(all >= 300 && 100 * agreeing >= 97 * all);
}

//! The estimate of cycles per iteration, against `llvm-mca` on loops that Clang and `llc` make.

use std::fmt::Write;
use std::path::Path;

use mir_lsp_tests::{require, run_in};
use serde_json::Value;

const ITERATIONS: u32 = 300;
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

fn tool(folder: &Path, command: &str) -> String {
    let words: Vec<_> = command.split(' ').collect();
    require(folder, words[0], &words[1..])
}

/// The instructions of each block that branches to its own label, in text order.
fn assembly_loops(assembly: &str, comment: &str) -> Vec<Vec<String>> {
    let (mut loops, mut label, mut block) = (Vec::new(), None, Vec::new());
    for line in assembly.lines() {
        let code = line.split(comment).next().unwrap_or_default().trim();
        if code.ends_with(':') || (code.is_empty() && line.contains("%bb.")) {
            (label, block) = (code.strip_suffix(':'), Vec::new());
        } else if !code.is_empty() && !code.starts_with('.') {
            block.push(code.to_owned());
            if label.is_some_and(|label| code.split_whitespace().last() == Some(label)) {
                loops.push(std::mem::take(&mut block));
            }
        }
    }
    loops
}

/// Our estimate for each loop of one block, in text order.
fn estimates(report: &Value) -> Vec<f64> {
    let list = |value: &Value| value.as_array().expect("a list").clone();
    let mut found = Vec::new();
    for function in list(&report["functions"]) {
        let regions = list(&function["regions"]);
        for (index, block) in list(&function["blocks"]).iter().enumerate() {
            if list(&block["successors"]).contains(&index.into()) {
                let region = regions.iter().find(|region| region["kind"] == "loop" && region["name"] == block["label"]);
                found.push(region.and_then(|region| region["iteration"]["cycles"].as_f64()).expect("an estimate"));
            }
        }
    }
    found
}

/// Returns the median relative error.
fn compare(triple: &str, cpu: &str, comment: &str) -> f64 {
    let folder = tempfile::tempdir().expect("a folder");
    let (folder, target) = (folder.path(), format!("-mtriple={triple} -mcpu={cpu}"));
    std::fs::write(folder.join("loops.c"), source()).expect("a file");
    let cpu_flag = if triple.starts_with("x86") { "-march" } else { "-mcpu" };
    tool(folder, &format!("clang-22 --target={triple} {cpu_flag}={cpu} -O2 -fno-unroll-loops -S -emit-llvm loops.c"));
    tool(folder, &format!("llc-22 {target} -stop-after=livedebugvalues loops.ll -o loops.mir"));
    let loops = assembly_loops(&tool(folder, &format!("llc-22 {target} loops.ll -o -")), comment);
    let region =
        |lines: &Vec<String>| format!("{comment} LLVM-MCA-BEGIN\n{}\n{comment} LLVM-MCA-END\n", lines.join("\n"));
    std::fs::write(folder.join("loops.s"), loops.iter().map(region).collect::<String>()).expect("a file");
    let views = "-all-views=false -summary-view";
    let summary = tool(folder, &format!("llvm-mca-22 {target} -iterations={ITERATIONS} {views} loops.s"));
    let totals = summary.lines().filter_map(|line| line.strip_prefix("Total Cycles:")?.trim().parse::<f64>().ok());
    let simulated: Vec<_> = totals.map(|total| total / f64::from(ITERATIONS)).collect();

    let estimated = estimates(&run_in(folder, &["analyze", "--json", "--cpu", cpu, "loops.mir"], "").json());
    assert_eq!(estimated.len(), simulated.len());
    assert!(estimated.len() >= 100, "only {} loops", estimated.len());
    let mut errors: Vec<_> =
        estimated.iter().zip(&simulated).map(|(mir_lsp, mca)| (mir_lsp - mca).abs() / mca).collect();
    errors.sort_by(f64::total_cmp);
    let percentile = |part: usize| 100.0 * errors[errors.len() * part / 100];
    eprintln!(
        "{cpu}: {} loops, median error {:.1}%, 90th percentile {:.1}%",
        errors.len(),
        percentile(50),
        percentile(90)
    );
    percentile(50)
}

#[test]
#[ignore = "needs clang-22, llc-22 and llvm-mca-22"]
fn x86_loops_are_within_a_tenth_of_llvm_mca() {
    for cpu in ["skylake", "znver3"] {
        assert!(compare("x86_64-linux-gnu", cpu, "#") <= 10.0);
    }
}

#[test]
#[ignore = "needs clang-22, llc-22 and llvm-mca-22"]
fn aarch64_loops_are_within_a_tenth_of_llvm_mca() {
    for cpu in ["neoverse-n1", "neoverse-v2"] {
        assert!(compare("aarch64-linux-gnu", cpu, "//") <= 10.0);
    }
}

#[test]
#[ignore = "needs clang-22, llc-22 and llvm-mca-22"]
fn loops_on_in_order_cores_are_within_a_tenth_of_llvm_mca() {
    for (triple, cpu, comment) in [("aarch64-linux-gnu", "cortex-a55", "//"), ("riscv64-linux-gnu", "sifive-u54", "#")]
    {
        assert!(compare(triple, cpu, comment) <= 10.0);
    }
}

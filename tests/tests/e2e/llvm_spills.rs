//! Counts and forecasts of spills, against the remarks of LLVM's greedy allocator.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::{Itertools, iproduct};
use mir_lsp_tests::{on_every_core, require, run_in, tool};
use serde_json::Value;

/// Clang's options, and the instance of the allocator that has the scalar registers.
const TARGETS: [(&str, u32); 3] = [
    ("--target=x86_64-linux-gnu -march=skylake", 0),
    ("--target=aarch64-linux-gnu -mcpu=neoverse-n1", 0),
    ("--target=riscv64-linux-gnu -mcpu=sifive-u74", 1),
];

/// Loops that keep more and more accumulators, with and without a call.
fn source() -> String {
    let shapes = iproduct!(["long", "double"], ["", "g();"], (1..40).step_by(3));
    let function = |(number, (ty, call, count)): (usize, (&str, &str, usize))| {
        let each = |part: &dyn Fn(usize) -> String| (0..count).map(part).join(" ");
        let starts = each(&|it| format!("{ty} s{it} = a[{it}];"));
        let steps = each(&|it| format!("s{it} = s{it} * s{} + a[i];", (it + 1) % count));
        let ends = each(&|it| format!("a[{it}] = s{it};"));
        format!(
            "void f{number}({ty} *a, long n) {{ {starts} for (long i = 0; i < n; i++) {{ {steps} {call} }} {ends} }}\n"
        )
    };
    format!("void g(void);\n{}", shapes.enumerate().map(function).join(""))
}

/// The spills and the reloads of each function that has any, folded ones included.
fn remarks(text: &str) -> BTreeMap<String, [usize; 2]> {
    let whole = text.split("--- !").filter(|remark| !remark.contains("LoopSpillReloadCopies"));
    let counts = whole.filter_map(|remark| {
        let field =
            |key: &str| Some(remark.split_once(&format!("{key}:"))?.1.lines().next()?.trim_matches([' ', '\'']));
        let count =
            |kind| ["Num", "NumFolded"].map(|it| field(&format!("{it}{kind}")).map_or(0, |it| it.parse().unwrap()));
        Some((field("Function")?.to_owned(), ["Spills", "Reloads"].map(|kind| count(kind).iter().sum())))
    });
    counts.filter(|(_, counts)| *counts != [0, 0]).collect()
}

fn report(folder: &Path, file: &str) -> Value {
    run_in(folder, &["analyze", "--json", file], "").json()
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn spills_are_counted_as_the_remarks_do_and_foreseen() {
    on_every_core(&TARGETS, |(target, instance)| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("a.c"), source()).unwrap();
        tool(
            folder,
            &format!("clang-22 {target} -O2 -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -S -emit-llvm a.c"),
        );
        tool(folder, &format!("llc-22 -stop-before=greedy,{instance} a.ll -o before.mir"));
        let remark = "-pass-remarks-output=remarks.yaml -pass-remarks-filter=regalloc";
        tool(folder, &format!("llc-22 -stop-after=virtregrewriter,{instance} {remark} a.ll -o after.mir"));
        let expected = remarks(&std::fs::read_to_string(folder.join("remarks.yaml")).unwrap());

        let name = |function: &Value| function["name"].as_str().unwrap().to_owned();
        let after = report(folder, "after.mir");
        let counts = |function: &Value| ["spills", "reloads"].map(|key| function[key].as_array().unwrap().len());
        let counted = after["functions"].as_array().unwrap().iter().map(|it| (name(it), counts(it)));
        assert_eq!(counted.filter(|it| it.1 != [0, 0]).collect::<BTreeMap<_, _>>(), expected, "{target}");

        let before = report(folder, "before.mir");
        let functions = before["functions"].as_array().unwrap();
        let findings = before["diagnostics"].as_array().unwrap().iter().filter(|it| it["code"] == "high-pressure");
        let owner =
            |found: &Value| functions.iter().rfind(|it| it["line"].as_u64() <= found["line"].as_u64()).map(name);
        let marked = findings.filter_map(owner).unique().collect_vec();
        let right = marked.iter().filter(|name| expected.contains_key(*name)).count();
        eprintln!("{target}: {} functions spill, {} are marked, {right} both", expected.len(), marked.len());
        assert!(right >= 20 && 100 * right >= 85 * expected.len().max(marked.len()), "{target}");
    });
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn a_dump_blames_the_allocator_for_the_spills_of_its_remarks() {
    on_every_core(&["x86_64", "aarch64", "riscv64", "powerpc64le", "s390x"], |arch| {
        let folder = tempfile::tempdir().unwrap();
        let folder = folder.path();
        std::fs::write(folder.join("a.c"), source().lines().step_by(13).join("\n")).unwrap();
        tool(folder, &format!("clang-22 --target={arch}-linux-gnu -O2 -fno-unroll-loops -S -emit-llvm a.c"));
        let remark = "-pass-remarks-output=remarks.yaml -pass-remarks-filter=regalloc";
        let printed = "-print-after=register-coalescer,machine-scheduler,greedy,virtregrewriter";
        require(folder, "sh", &["-c", &format!("llc-22 {remark} {printed} a.ll 2> dump.txt")]);
        let expected = remarks(&std::fs::read_to_string(folder.join("remarks.yaml")).unwrap());
        assert!(expected.len() >= 2, "{arch}");
        for (name, counts) in expected {
            let table = run_in(folder, &["analyze", "--function", &name, "dump.txt"], "").stdout;
            let header = table.lines().find(|line| line.contains("reloads")).unwrap();
            let cell = |row: &str, title: &str| {
                let end = header.find(title).unwrap() + title.len();
                row.chars().take(end).collect::<String>().rsplit(' ').next().unwrap().parse().unwrap_or(0)
            };
            let first = table.lines().find(|row| cell(row, "spills") > 0).unwrap();
            assert!(first.trim_start().starts_with("greedy"), "{arch}: {table}");
            assert_eq!(["spills", "reloads"].map(|title| cell(first, title)), counts, "{arch}: {table}");
        }
    });
}

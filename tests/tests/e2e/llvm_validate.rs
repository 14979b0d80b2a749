//! `validate` on the dumps of real compilations, and in the steps of `docs/guides/miscompile.md`.

use std::process::Command;

use itertools::iproduct;
use mir_lsp_tests::{on_every_core, run_in, workspace};

const TARGETS: [&str; 5] = [
    "--target=x86_64-linux-gnu -march=haswell",
    "--target=aarch64-linux-gnu",
    "--target=riscv64-linux-gnu",
    "--target=thumbv7m-none-eabi",
    "--target=powerpc64le-linux-gnu",
];

fn dump(options: &str, source: &str) -> Vec<u8> {
    let mut clang = Command::new("clang-22");
    clang.args(options.split(' ')).args(["-w", "-S", "-o", "/dev/null", "-mllvm", "-print-after-all"]);
    let output = clang.arg(workspace().join(source)).output().expect("clang-22");
    assert!(output.status.success(), "clang-22 {options} {source}");
    output.stderr
}

#[test]
#[ignore = "needs clang-22"]
fn no_step_of_a_correct_compilation_differs_and_most_are_the_same() {
    let jobs: Vec<_> = iproduct!(TARGETS, ["examples/damp.c", "examples/ranks.c"]).collect();
    on_every_core(&jobs, |(target, source)| {
        let done = run_in(workspace(), &["validate", "--json", "-"], dump(&format!("{target} -O2"), source));
        let report = done.json();
        let results = report["results"].as_array().unwrap();
        let same = results.iter().filter(|it| it["verdict"] == "same").count();
        assert!(done.code == 0 && same * 4 >= results.len() * 3, "{target} {source}: {report}");
    });
}

#[cfg(unix)]
#[test]
#[ignore = "needs clang-22 and llvm-22"]
fn the_guide_leads_from_a_source_file_to_a_small_test() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use mir_lsp_tests::{binary, require};

    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("dump.txt"), dump("--target=arm64-apple-macos -O3", "examples/ranks.c")).unwrap();
    assert!(run_in(folder, &["validate", "dump.txt"], "").stdout.starts_with("differs: ranks after machine-cp"));

    let test = run_in(folder, &["extract", "dump.txt", "--pass", "machine-cp,2", "--before"], "").stdout;
    let lines = test.split_inclusive('\n').filter(|line| !line.contains("CFI_INSTRUCTION"));
    fs::write(folder.join("test.mir"), lines.collect::<String>()).unwrap();
    let guide = fs::read_to_string(workspace().join("docs/guides/miscompile.md")).unwrap();
    let script = guide[guide.find("#!/bin/sh").unwrap()..].split("```").next().unwrap();
    let script = script.replace("\nllc ", "\nllc-22 ").replace("mir-lsp ", &format!("'{}' ", binary().display()));
    fs::write(folder.join("differs.sh"), script).unwrap();
    fs::set_permissions(folder.join("differs.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    require(folder, "llvm-reduce-22", &["-mtriple=arm64-apple-macos", "--test=./differs.sh", "test.mir"]);

    require(folder, "sh", &["differs.sh", "reduced.mir"]);
    let instructions = |file| {
        let report = run_in(folder, &["analyze", "--json", file], "").json();
        report["functions"][0]["instructions"].as_array().unwrap().len()
    };
    assert!(instructions("test.mir") > 30 && instructions("reduced.mir") <= 8);
}

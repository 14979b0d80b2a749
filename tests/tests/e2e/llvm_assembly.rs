//! Every opcode with random operands, printed by live LLVM and by us.

use std::path::Path;

use mir_lsp_tests::{on_every_core, require, run, workspace};

const ARCHS: [&str; 5] = ["x86", "aarch64", "riscv", "amdgcn", "arm"];

/// For each instruction of a file of samples: its line, which ends in LLVM's assembly, and our assembly.
fn printed(path: &Path) -> Vec<(String, Option<String>)> {
    let text = std::fs::read_to_string(path).unwrap();
    let lines: Vec<_> = text.lines().collect();
    let syntax = if lines[0].contains("intel") { "intel" } else { "att" };
    let report = run(&["analyze", "--json", "--x86-syntax", syntax, path.to_str().unwrap()], "").json();
    let instructions =
        report["functions"].as_array().unwrap().iter().flat_map(|f| f["instructions"].as_array().unwrap());
    let pair = |instr: &serde_json::Value| {
        let line = lines[instr["line"].as_u64().unwrap() as usize - 1].trim().to_owned();
        (line, instr["assembly"].as_str().map(|ours| ours.replace("@SYMBOL", "SYMBOL")))
    };
    instructions.map(pair).collect()
}

#[test]
#[ignore = "needs LLVM 22's headers and libraries"]
fn every_opcode_is_printed_as_llvm_prints_it() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, build) = (folder.path(), folder.path().display());
    let make = ["-C", "analysis/model/extractor", &format!("BUILD={build}"), &format!("{build}/extract")];
    require(workspace(), "make", &make);
    let shares = on_every_core(&ARCHS, |arch| {
        require(folder, &format!("{build}/extract"), &["--samples", arch, arch]);
        let files = std::fs::read_dir(folder.join(arch)).unwrap();
        let all: Vec<_> = files.flat_map(|file| printed(&file.unwrap().path())).collect();
        let missing = all.iter().filter(|(_, ours)| ours.is_none()).count();
        let is_wrong = |line: &str, ours: &str| line.split_once(" ; ").unwrap().1 != ours;
        let wrong: Vec<_> =
            all.iter().filter(|(line, ours)| ours.as_ref().is_some_and(|it| is_wrong(line, it))).collect();
        let share = 100.0 * (all.len() - missing - wrong.len()) as f64 / all.len() as f64;
        eprintln!("{arch}: {share:.2}% of {} agree, {} differ, {missing} have no assembly", all.len(), wrong.len());
        wrong.iter().take(10).for_each(|(line, ours)| eprintln!("  {line} ; we print {ours:?}"));
        share >= 99.0 && all.len() > 3000 && wrong.len() * 1000 <= all.len()
    });
    assert_eq!(shares, [true; ARCHS.len()]);
}

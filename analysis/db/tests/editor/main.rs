//! After any sequence of the editor's operations, a function has no new error.

mod operations;

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use mir_db::{Document, Severity, TextEdit, apply_edits};
use mir_lsp_tests::{attempt, on_every_core, tool, workspace};
use operations::Operations;

const AWKWARD: &str = include_str!("awkward.mir");

fn errors(document: &Document) -> Vec<String> {
    let all = mir_testing::faults(document).into_iter().filter(|found| found.severity <= Severity::Warning);
    all.map(|found| found.message).collect()
}

/// The text after some rounds of operations on every function, and the names of those.
fn edited(text: &str, seed: u64) -> (String, BTreeSet<&'static str>) {
    let mut random = Rng::with_seed(seed);
    let mut document = Document::new(text, Default::default());
    let mut applied = BTreeSet::new();
    assert_eq!(errors(&document), [""; 0]);
    for _ in 0..3 {
        let mut edits = Vec::new();
        for function in 0..document.function_count() {
            let view = document.view(function);
            let count = random.usize(1..12);
            let mut operations = Operations::new(&view, &mut random);
            applied.extend((0..count).filter_map(|_| operations.apply_one()));
            let own = operations.editor.finish().into_iter();
            edits.extend(own.map(|edit| TextEdit { range: edit.range + view.start, ..edit }));
        }
        let before = document.text();
        document = document.sibling(apply_edits(&before, &edits));
        let after = document.text();
        assert_eq!(errors(&document), [""; 0], "with seed {seed}, from:\n{before}\nto:\n{after}");
        assert_eq!(after.matches('\r').count() > 0, after.matches('\r').count() == after.matches('\n').count());
        let comments = ["; a copy", "; invariant", "# narrow", "# The rows below"];
        assert_eq!(comments.map(|it| after.contains(it)), comments.map(|it| text.contains(it)), "{after}");
    }
    (document.text(), applied)
}

#[test]
fn random_operations_add_no_error() {
    let example = |name| fs::read_to_string(workspace().join("examples").join(name)).unwrap();
    let texts = [AWKWARD.to_owned(), AWKWARD.replace('\n', "\r\n"), example("damp.mir"), example("collatz.mir")];
    let applied: BTreeSet<_> = (0..240).flat_map(|seed| edited(&texts[seed as usize % texts.len()], seed).1).collect();
    assert_eq!(applied, operations::ALL.iter().map(|it| it.0).collect());
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn nor_does_llc_find_one() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut texts = vec![("x86_64", AWKWARD.to_owned()); 30];
    for (triple, program, stop) in [
        ("x86_64", "scalar", "-stop-before=early-machinelicm"),
        ("x86_64", "awkward", "-stop-after=livevars"),
        ("aarch64", "vector", "-stop-after=finalize-isel"),
        ("aarch64", "generic", "-global-isel -stop-after=legalizer"),
        ("riscv64", "scalar", "-stop-before=machine-cse"),
        ("aarch64", "scalar", "-stop-after=postmisched"),
    ] {
        fs::copy(workspace().join(format!("tests/programs/{program}.c")), folder.join("a.c")).unwrap();
        tool(folder, &format!("clang-22 --target={triple}-linux-gnu -ffreestanding -O2 -g -S -emit-llvm a.c"));
        let text = tool(folder, &format!("llc-22 {stop} -emit-call-site-info a.ll -o -"));
        texts.extend(std::iter::repeat_n((triple, text), 5));
    }
    on_every_core(&Vec::from_iter(texts.iter().zip(0..)), |&((triple, text), seed)| {
        let (file, text) = (format!("{seed}.mir"), edited(text, seed).0);
        fs::write(folder.join(&file), &text).unwrap();
        let args = [&format!("-mtriple={triple}"), "-run-pass=none", "-verify-machineinstrs", "-emit-call-site-info"];
        let said = attempt(folder, "llc-22", &[&args[..], &["-o", "-", &file]].concat());
        assert_eq!(said.err(), None, "with seed {seed}:\n{text}");
    });
}

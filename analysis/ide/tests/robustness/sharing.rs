//! What a printing takes over from the one before it changes no answer.

use itertools::Itertools;
use mir_db::{Document, Sweep};
use mir_ide::{Hints, Wanted};

use crate::exercise::open;

fn answers(document: &Document, printing: usize) -> String {
    let diagnostics = mir_ide::diagnostics_of(document, &[printing], Wanted::ALL, usize::MAX);
    let (start, chunk) = document.function_chunk(printing);
    let hints = mir_ide::hints(document, mir_syntax::span(start.into(), chunk.text.len()), Hints::all());
    format!("{diagnostics:#?}\n{hints:#?}\n{:#?}", mir_ide::report(document, printing, u32::from))
}

/// Returns how many instructions were taken over.
#[track_caller]
fn check(text: &str) -> usize {
    let copies = |document: &Document, printing| {
        document.view(printing).function.syntax.instrs.iter().filter(|it| it.copy_of.is_some()).count()
    };
    let whole = open(text);
    let mut sweep = Sweep::new(&whole);
    let changed = (0..whole.function_count()).filter(|&it| !whole.is_repeat(it)).collect_vec();
    let one = |printing| {
        let (plain, shared) = (open(text), sweep.turn_to(printing));
        assert_eq!(copies(&plain, printing), 0);
        assert_eq!(answers(shared, printing), answers(&plain, printing), "printing {printing} of:\n{text}");
        copies(shared, printing)
    };
    changed.into_iter().map(one).sum()
}

#[test]
fn a_damaged_dump_has_the_answers_of_its_printings_alone() {
    let text = include_str!("../../../../examples/damp-passes.txt");
    let lines = text.lines().collect_vec();
    let words = text.split([' ', ',', '\n']).filter(|word| word.len() > 1).collect_vec();
    assert!(check(text) > 100);
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut lines = lines.iter().map(|&line| line.to_owned()).collect_vec();
        for _ in 0..6 {
            let line = lines[random.usize(..lines.len())].clone();
            let Some(word) = random.choice(line.split(' ').collect_vec()).filter(|_| line.starts_with(' ')) else {
                continue;
            };
            let other = random.choice(words.iter().filter(|it| it.get(..1) == word.get(..1)).collect_vec());
            let damaged = other.filter(|_| random.bool()).map_or(String::new(), |it| line.replacen(word, it, 1));
            // A fault comes, stays or goes, and may show on another line, which is the same throughout.
            let (start, len) = (random.usize(..3), random.usize(1..5));
            lines.iter_mut().filter(|it| **it == line).skip(start).take(len).for_each(|it| it.clone_from(&damaged));
        }
        check(&lines.join("\n"));
    }
}

#[test]
#[ignore = "needs clang-22"]
fn so_has_a_whole_pipeline() {
    let source =
        "void g(float); void f(float *a, int *b, int n) { for (int i = 0; i < n; i++) { g(a[b[i]] * 3); a[i] = n; } }";
    let targets = ["x86_64 -g", "aarch64 -fglobal-isel", "riscv64", "armv7a-eabi", "amdgcn -mcpu=gfx90a -nogpulib"];
    for target in targets {
        let command = format!("echo '{source}' | clang-22 --target={target} -O2 -mllvm -print-after-all -S -o - -xc -");
        let done = std::process::Command::new("sh").args(["-c", &command]).output().unwrap();
        assert!(done.status.success(), "{done:?}");
        assert!(check(&String::from_utf8(done.stderr).unwrap()) > 200, "{target}");
    }
}

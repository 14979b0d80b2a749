//! Seeded, quick versions of the fuzzers: nothing panics, and an edited document answers as a fresh one.

mod exercise;
mod sharing;

use exercise::Step;
use mir_ide::Hints;

/// Names the case if `work` panics.
fn without_panics(case: impl std::fmt::Display, work: impl FnOnce()) {
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_ok(), "a panic on:\n{case}");
}

/// The dump is cut after its second function.
fn examples() -> [String; 3] {
    ["damp.mir", "tangle.mir", "damp-passes.txt"].map(|name| {
        let text = std::fs::read_to_string(format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        text.split_inclusive("# End machine code for function damp.\n").take(2).collect()
    })
}

/// A bug report: prose, a quoted file, fenced blocks, and a coloured dump behind numbers with LLVM's verdict.
fn pasted() -> String {
    let [file, _, dump] = examples();
    let blocks = dump.lines().skip_while(|line| !line.starts_with("bb.")).take(12).collect::<Vec<_>>().join("\n");
    let quoted: String = file.lines().map(|line| format!("│ {line}\n")).collect();
    let verdict = "*** Bad machine code: Odd ***\n- function: damp\n- basic block: %bb.0\n";
    let log = dump + verdict;
    let numbered: String = log.lines().enumerate().map(|(at, line)| format!("{at:>3} {line}\x1b[0m\n")).collect();
    format!("See:\n{quoted}\n```\n{blocks}\n```\n{numbered}")
}

/// Every `step`th offset.
fn offsets(text: &str, step: usize) -> impl Iterator<Item = usize> {
    (0..=text.len()).filter(|&offset| text.is_char_boundary(offset)).step_by(step)
}

fn open_prefixes(step: usize) {
    for text in examples() {
        for end in offsets(&text, step) {
            without_panics(&text[..end], || {
                let document = exercise::open(&text[..end]);
                mir_ide::diagnostics(&document, usize::MAX);
                mir_ide::hints(&document, document.range(), Hints::all());
            });
        }
    }
}

fn ask_at_offsets(step: usize) {
    for text in examples().into_iter().chain([pasted()]) {
        let document = exercise::open(&text);
        offsets(&text, step)
            .for_each(|offset| without_panics(&text[..offset], || exercise::at(&document, &text, offset)));
    }
}

#[test]
fn no_prefix_of_an_example_panics() {
    open_prefixes(13);
}

#[test]
fn no_request_at_a_position_panics() {
    ask_at_offsets(13);
}

#[test]
#[ignore = "needs an optimised build, or several minutes"]
fn nor_does_any_other_prefix_or_position() {
    open_prefixes(1);
    ask_at_offsets(1);
}

#[test]
fn an_edited_document_answers_as_a_fresh_one() {
    let examples = [&examples()[..], &[pasted()]].concat();
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = &examples[seed as usize % examples.len()];
        let words: Vec<_> = examples.iter().flat_map(|text| text.split_inclusive([' ', '\n'])).collect();
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let marks = ["", "\r", "\r\n", "é", "\u{feff}", "\n---\n", "\n...\n", "{", "}", "4294967295", "undef "];
        let edits = (0..6).map(|_| {
            let pieces = [&words[..], &lines, &marks][random.usize(..3)];
            let longest = [1, 6, 200][random.usize(..3)];
            match random.usize(..4) {
                0 => Step::Setting(random.usize(..)),
                _ => Step::Edit(random.usize(..), random.usize(..longest), pieces[random.usize(..pieces.len())]),
            }
        });
        without_panics(format!("seed {seed}"), || exercise::edits(text, edits));
    }
}

#[test]
fn each_change_of_a_setting_reaches_every_answer() {
    for text in examples() {
        // The edit gives the function a delta, and the second change of a setting takes the first back.
        let edit = Step::Edit(text.find("SHL64ri").unwrap_or(0), 3, "SHR");
        for setting in 0..exercise::SETTINGS.len() {
            exercise::edits(&text, [edit, Step::Setting(setting), Step::Setting(setting)].into_iter());
        }
    }
}

#[test]
fn shuffled_words_do_not_panic() {
    let examples = examples();
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<_> = examples[seed as usize % examples.len()].split_inclusive([' ', ',', ':']).collect();
        for _ in 0..random.usize(1..40) {
            // Words with the same first character keep most lines parsing.
            let from = words[random.usize(..words.len())];
            let alike: Vec<_> = (0..words.len()).filter(|&at| words[at].get(..1) == from.get(..1)).collect();
            words[alike[random.usize(..alike.len())]] = from;
        }
        let text = words.concat();
        without_panics(&text, || exercise::analyses(&text));
    }
}

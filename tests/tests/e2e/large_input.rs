//! The short cuts that large input gets change no answer.

use mir_lsp_tests::{Client, binary, require, run, run_in, x86_function};
use serde_json::Value;

const WRONG_PRINTING: &str = "# *** IR Dump After P (p) ***:\n# Machine code for function f: IsSSA, TracksLiveness\n\n\
                              bb.0:\n  %0:gr32 = MOV32rr %9:gr32\n\n# End machine code for function f.\n\n";

fn lines(diagnostics: &[Value]) -> Vec<u64> {
    diagnostics.iter().map(|found| found["range"]["start"]["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_repeated_printing_is_edited_alone() {
    let mut client = Client::start();
    let mut file = client.open_as("file:///tests/llc.log", &WRONG_PRINTING.repeat(3));
    assert_eq!(lines(&client.diagnostics(&file)), [4]);
    let second = WRONG_PRINTING.len() + WRONG_PRINTING.find("rr %9:gr32").unwrap();
    client.edit(&mut file, second..second + "rr %9:gr32".len(), "ri 1");
    assert_eq!(lines(&client.diagnostics(&file)), [4, 20]);
}

#[test]
fn json_that_is_written_in_pieces_is_the_same_as_when_it_is_held_back() {
    let long = format!("bb.0:\n  NOOP ? ; {}", "x".repeat(1 << 20));
    let functions = (0..5).map(|n| x86_function(&long).replace("name: f", &format!("name: f{n}")));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mir"), functions.collect::<String>()).unwrap();
    let alone = run_in(folder.path(), &["analyze", "--json", "a.mir"], "");
    assert_eq!(["functions", "diagnostics"].map(|key| alone.json()[key].as_array().unwrap().len()), [5, 5]);
    assert_eq!(run_in(folder.path(), &["analyze", "--json", "a.mir", "a.mir"], "").stdout, alone.stdout.repeat(2));
}

#[test]
fn of_a_very_long_line_only_the_text_around_the_mark_is_quoted() {
    let operands = "implicit undef $eax, ".repeat(300);
    let said =
        run(&["check", "-"], x86_function(&format!("bb.0:\n  NOOP {operands}implicit $eaxx ; é{}", "é".repeat(99))));
    let column = "    NOOP implicit ".len() + operands.len() + 1;
    assert!(said.stdout.contains(&format!("<stdin>:7:{column}")), "{said:?}");
    assert!(said.stdout.contains("implicit $eaxx") && said.stdout.len() < 1000, "{said:?}");
}

#[test]
#[ignore = "needs script, from util-linux"]
fn a_long_command_shows_progress_on_a_terminal_alone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mir"), x86_function("bb.0:\n  NOOP ?")).unwrap();
    let slow = format!("(sleep 3; cat a.mir) | TERM=xterm '{}' analyze -", binary().display());
    let screen = |command: &str| require(folder.path(), "script", &["--quiet", "--command", command, "/dev/null"]);
    let shown = screen(&slow);
    let (progress, results) = shown.split_once("<stdin>").unwrap();
    assert!(progress.contains(" 1 s") && results.contains("syntax-error"), "{shown:?}");
    screen(&format!("{slow} 2>errors"));
    assert_eq!(std::fs::read_to_string(folder.path().join("errors")).unwrap(), "");
}

//! `analyze`, `check`, and what all the commands share.

use std::io::Read;
use std::process::{Command, Stdio};

use mir_lsp_tests::{binary, run, run_in, x86_function};
use serde_json::{Value, json};

const BROKEN: &str = "bb.0:\n  INLINEASM &\"é😀\", 1 2\n  RET64";

#[test]
fn the_example_shows_loops_subexprs_crossings_and_costs() {
    let listing = run(&["analyze", "examples/damp.mir"], "");
    assert_eq!((listing.code, &*listing.stderr), (0, ""));
    let line = |code: &str| listing.stdout.lines().find(|line| line.contains(code)).unwrap();
    assert!(line("bb.2.do.body1:").contains("loop header, depth 2 · ≈13 cycles/iteration"));
    assert!(line("bb.2.do.body1:").contains("peak 8/15 GPR"));
    assert!(line("%36:gr64_nosp =").contains("same as %28"));
    assert!(line("PANDrr").contains("fp→int +2 cycles"));
    assert!(!listing.stdout.contains('\u{1b}'), "colour is for terminals");
}

#[test]
fn an_empty_file_is_said_to_hold_nothing() {
    assert_eq!(run(&["analyze", "-"], "").stdout, "<stdin>\nThis file holds no machine function.\n");
}

#[test]
fn json_gives_one_line_per_file_with_the_documented_fields() {
    let output = run(&["analyze", "--json", "examples/tangle.mir", "-"], x86_function(BROKEN));
    let files: Vec<Value> = output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let function = &files[0]["functions"][0];
    assert_eq!([&files[0]["schema"], &files[0]["path"]], [&json!(1), &json!("examples/tangle.mir")]);
    assert_eq!([&function["name"], &function["arch"], &function["cpu"]], ["tangle", "aarch64", "neoverse-n1"]);
    assert_eq!(function["blocks"][2]["successors"], json!([1, 3]));
    assert_eq!(function["blocks"][2]["idom"], 0);
    assert_eq!(function["cycles"][0]["entries"], json!([1, 2]));
    assert_eq!(function["instructions"][3]["opcode"], "G_CONSTANT");
    let found = &files[1]["diagnostics"][0];
    assert_eq!([&found["line"], &found["column"], &found["severity"]], [&json!(7), &json!(24), &json!("error")]);
}

#[test]
fn check_exits_with_0_when_clean_1_on_errors_and_2_when_it_cannot_run() {
    assert_eq!(run(&["check", "--deny-warnings", "examples"], "").code, 0);
    let broken = run(&["check", "-"], x86_function(BROKEN));
    assert_eq!(broken.code, 1);
    for part in ["error[syntax-error]: expected `,`, found `2`", "<stdin>:7:24", "INLINEASM &\"é😀\", 1 2"] {
        assert!(broken.stdout.contains(part), "no {part} in {}", broken.stdout);
    }
    let doubtful = x86_function("bb.0:\n  %0:_(i8) = G_IMPLICIT_DEF\n  RET64");
    assert_eq!(run(&["check", "-"], &doubtful).code, 0);
    assert_eq!(run(&["check", "--deny-warnings", "-"], &doubtful).code, 1);
    assert_eq!(run(&["check", "--no-such-flag", "-"], "").code, 2);
}

#[test]
fn a_path_that_cannot_be_read_is_named_and_the_others_are_still_done() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("empty")).unwrap();
    std::fs::write(folder.path().join("broken.mir"), x86_function(BROKEN)).unwrap();
    std::fs::File::create(folder.path().join("huge.mir")).unwrap().set_len(3 << 30).unwrap();
    let output = run_in(folder.path(), &["check", "missing.mir", "empty", "huge.mir", "broken.mir"], "");
    assert_eq!(output.code, 2);
    assert!(output.stdout.contains("broken.mir:7:24"));
    let causes = ["cannot read missing.mir", "empty holds no .mir file", "huge.mir: it is larger"];
    assert_eq!(output.stderr.lines().count(), causes.len());
    assert!(output.stderr.lines().zip(causes).all(|(line, cause)| line.contains(cause)), "{}", output.stderr);
}

#[test]
fn flags_override_detection_and_a_settings_file() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("good.json"), r#"{"mir-lsp.target.cpu": "znver3"}"#).unwrap();
    std::fs::write(folder.path().join("bad.json"), r#"{"version": 2}"#).unwrap();
    let analyze = |flags: &[&str]| {
        run_in(folder.path(), &[&["analyze", "--json", "-"], flags].concat(), x86_function("bb.0:\n  RET64"))
    };
    let function = |flags: &[&str]| analyze(flags).json()["functions"][0].take();
    assert_eq!(function(&[])["cpu"], "skylake");
    assert_eq!(function(&["--settings", "good.json"])["cpu"], "znver3");
    assert_eq!(function(&["--settings", "good.json", "--cpu", "haswell", "--features", "-avx2"])["cpu"], "haswell");
    assert_eq!(function(&["--triple", "riscv64"])["arch"], "riscv");
    assert!(analyze(&["--settings", "bad.json"]).stderr.contains("version 2 is unknown"));
    assert!(analyze(&["--description", "good.json"]).stderr.contains("cannot load the target description good.json"));
}

#[test]
fn a_files_text_cannot_steer_the_terminal() {
    let text = x86_function("bb.0:\n  NOOP ? ; \u{1b}]0;title\u{7}\u{1b}[2J");
    for command in ["analyze", "check"] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.mir"), &text).unwrap();
        let mut coloured = Command::new(binary());
        coloured.args([command, "."]).current_dir(&folder).env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");
        let output = String::from_utf8(coloured.output().unwrap().stdout).unwrap();
        assert!(output.contains("\u{1b}[") && output.contains("title"), "{output}");
        assert!(
            !output.contains("\u{1b}]") && !output.contains("\u{1b}[2J") && !output.contains('\u{7}'),
            "{output:?}"
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly_and_hides_no_error() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.mir"), x86_function(&format!("bb.0:{}", "\n  NOOP ?".repeat(50)))).unwrap();
    for (args, code) in [(&["analyze", "--json"][..], 0), (&["check"], 1)] {
        let mut command = Command::new(binary());
        command.args(args).args(["a.mir"; 100]).current_dir(&folder);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(code), vec![]), "{args:?}");
    }
}

#[test]
fn help_lists_the_commands_and_the_version_names_llvm() {
    let help = run(&["--help"], "").stdout;
    assert!(
        ["analyze", "check", "diff", "fix", "graph", "--triple", "Exit status"].iter().all(|word| help.contains(word))
    );
    assert!(run(&["--version"], "").stdout.contains("(describes LLVM 22."));
}

#[test]
fn c1_controls_do_not_reach_the_terminal() {
    let text = mir_lsp_tests::x86_function("bb.0:\n  NOOP ? ; \u{9b}2J").replace("name: f", "name: \"f\\x9b2J\"");
    for command in [&["check"][..], &["analyze"], &["analyze", "--json"], &["graph"], &["fix", "--diff"]] {
        let run = run(&[command, &["-"]].concat(), &text);
        let said = run.stdout + &run.stderr;
        assert!(said.contains("2J") && !said.contains('\u{9b}'), "{command:?}: {said}");
    }
    assert_eq!(run(&["analyze", "--json", "-"], &text).json()["functions"][0]["name"], "f\u{9b}2J");
}

#[test]
fn other_encodings_are_read_but_not_rewritten() {
    let text =
        x86_function("bb.0:\n  %0:gr32 = MOV32ri 7 ; café\n  %1:gr32 = MOV32ri 7\n  RET 0, implicit %0, implicit %1");
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
    let latin1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    let expected = run(&["analyze", "--json", "-"], &text).stdout;
    for (bytes, line) in [(utf16(u16::to_le_bytes), 1), (utf16(u16::to_be_bytes), 1), (latin1, 7)] {
        assert_eq!(run(&["analyze", "--json", "-"], &bytes).stdout, expected);
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.mir"), &bytes).unwrap();
        let refused = run_in(folder.path(), &["fix", "a.mir"], "");
        assert!(
            refused.code == 2 && refused.stderr.contains(&format!("a.mir: line {line} is not UTF-8")),
            "{refused:?}"
        );
        assert_eq!(std::fs::read(folder.path().join("a.mir")).unwrap(), bytes);
    }
}

#[test]
fn an_input_without_a_function_is_told_the_likely_cause() {
    for (text, cause) in [
        ("--- |\n  define void @f() { ret void }\n...\n", "this is LLVM IR"),
        ("*** IR Dump After Module Verifier (verify) ***\ndefine void @f() {\n  ret void\n}\n", "this is LLVM IR"),
        ("# RUN: llc %s\n", "no LLVM machine function was found"),
    ] {
        for command in ["check", "analyze"] {
            let said = run(&[command, "-"], text).stdout;
            assert!(said.contains("[not-machine-ir]") && said.contains(cause), "{command} of {text}: {said}");
        }
    }
    assert_eq!(run(&["check", "-"], " \n").stdout, "");
}

#[test]
fn the_history_of_a_dump_is_followed_by_each_of_its_errors_once() {
    let printing = "# *** IR Dump After P (p) ***:\n# Machine code for function f: IsSSA, TracksLiveness\n\nbb.0:\n  \
                    $eax = MOV32ri 1, 2\n\n# End machine code for function f.\n\n";
    let said = run(&["analyze", "-"], printing.repeat(2)).stdout;
    assert!(said.contains("cycles per call") && said.matches("[operand-count]").count() == 1, "{said}");
}

#[test]
fn assembly_is_a_column_and_a_field_in_either_syntax() {
    let file = x86_function("bb.0:\n  $eax = MOV32rm $rdi, 4, $rsi, 8, $noreg");
    let listing = run(&["analyze", "--assembly", "-"], &file).stdout;
    assert!(listing.contains("  movl 8(%rdi,%rsi,4), %eax    $eax = MOV32rm"), "{listing}");
    let report = run(&["analyze", "--json", "--x86-syntax=intel", "-"], &file).json();
    assert_eq!(report["functions"][0]["instructions"][0]["assembly"], "mov eax, dword ptr [rdi + 4*rsi + 8]");
}

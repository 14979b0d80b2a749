//! Times mir-lsp beside `llc-22` in the same run, and prints Markdown. Run it with `cargo bench`.
//!
//! It needs `clang-22`, `llc-22`, the stb headers, git and GNU `time`. Arguments choose sections by name, and
//! `--against=COMMIT` adds a comparison with an older release.

#![expect(clippy::print_stdout, reason = "the tables are the result")]

mod builds;
mod editor;
mod inputs;
mod measure;
mod shapes;

use std::path::Path;

use itertools::{Itertools, iproduct};
use measure::{Usage, header, in_turns, llc, median, mir_lsp, percentile, size, text, title};
use mir_lsp_tests::binary;
use shapes::Shape;

/// It takes a quarter of an hour, so it runs only when it is named.
const SLOW_SECTION: &str = "build";
const OLDER_SECTION: &str = "older";

fn main() {
    let arguments = std::env::args().skip(1).collect_vec();
    let older = arguments.iter().find_map(|argument| argument.strip_prefix("--against="));
    let chosen = arguments.iter().filter(|argument| !argument.starts_with('-')).collect_vec();
    let sections: [(&str, &dyn Fn()); 9] = [
        ("check", &check),
        ("dump", &dump),
        ("keystroke", &keystroke),
        ("start", &start),
        ("open", &open),
        ("long", &long),
        ("growth", &growth),
        (OLDER_SECTION, &|| against(older.expect("--against=COMMIT"))),
        (SLOW_SECTION, &|| builds::from_scratch(older)),
    ];
    let is_chosen = |name| match name {
        OLDER_SECTION if older.is_some() => true,
        _ if chosen.is_empty() => ![OLDER_SECTION, SLOW_SECTION].contains(&name),
        _ => chosen.iter().any(|it| *it == name),
    };
    for (name, section) in sections.into_iter().filter(|(name, _)| is_chosen(*name)) {
        println!("\n### {name}\n");
        section();
    }
}

fn check() {
    header("File | Size | `llc` | `check --severity warning` | `check` | Memory, ours and `llc`'s");
    for path in [inputs::real_ssa(), inputs::real_allocated()] {
        let [warnings, all] = ["check --severity warning FILE", "check FILE"].map(|it| mir_lsp(it, &path));
        let [llc, ours @ ..] = in_turns([&llc(&path), &warnings, &all], 9);
        let times =
            ours.iter().map(|it| format!("{:.0} ms, {:.1}×", it.seconds * 1e3, llc.seconds / it.seconds)).join(" | ");
        let memory = format!("{:.0} MB, {:.0} MB", ours[1].megabytes, llc.megabytes);
        println!("| {} | {:.2} s | {times} | {memory} |", title(&path), llc.seconds);
    }
}

fn dump() {
    header("Command | File | Size | Time | `llc` on `real-ssa.mir` | Ratio | Memory");
    let (real, large, peer) = (inputs::real_dump(), inputs::large_dump(), inputs::real_ssa());
    let commands = [("check", &real, 9), ("analyze", &real, 9), ("validate", &real, 3), ("analyze --json", &large, 1)];
    for (command, path, rounds) in commands {
        let arguments = format!("{command} FILE");
        let [ours, llc] = in_turns([&mir_lsp(&arguments, path), &llc(&peer)], rounds);
        let times = format!("{:.2} s | {:.2} s | {:.2}×", ours.seconds, llc.seconds, llc.seconds / ours.seconds);
        let memory = format!("{:.0} MB, {:.1}× the file", ours.megabytes, ours.megabytes / size(path));
        println!("| `{command}` | {} | {times} | {memory} |", title(path));
    }
}

fn keystroke() {
    header("File | Size | Median | 95th percentile | `llc` | Ratios");
    for path in [inputs::real_ssa(), inputs::real_allocated(), shapes::MODULE.file(1), shapes::MODULE.file(10)] {
        let [times] = editor::keystrokes([binary()], &path, 200);
        let [llc] = in_turns([&llc(&path)], if size(&path) < 50.0 { 3 } else { 1 });
        let (median, slow, llc) = (percentile(times.clone(), 50), percentile(times, 95), llc.seconds);
        let ratios = format!("{:.0}×, {:.0}×", llc / median, llc / slow);
        println!("| {} | {:.1} ms | {:.1} ms | {llc:.2} s | {ratios} |", title(&path), median * 1e3, slow * 1e3);
    }
}

fn against(commit: &str) {
    let older = builds::release(commit);
    header(&format!("Task | File | Size | Now | At {commit} | Ratio"));
    let row = |task: &str, path: &Path, [now, then]: [f64; 2]| {
        println!("| {task} | {} | {:.1} ms | {:.1} ms | {:.2} |", title(path), now * 1e3, then * 1e3, now / then);
    };
    let (files, dump) = ([inputs::real_ssa(), inputs::real_allocated()], inputs::real_dump());
    let of_files = iproduct!(["check", "check --severity warning"], &files);
    for (command, path) in of_files.chain([("check", &dump), ("analyze", &dump)]) {
        let arguments = format!("{command} FILE");
        let now = mir_lsp(&arguments, path);
        let times = in_turns([&now, &[&[text(&older)], &now[1..]].concat()], 15);
        row(&format!("`{command}`"), path, times.map(|it| it.seconds));
    }
    for path in &files {
        let times = editor::keystrokes([binary(), &older], path, 1000);
        row("A keystroke's 95th percentile", path, times.map(|times| percentile(times, 95)));
    }
}

fn start() {
    header("File | Size | Start to diagnostics | `llc` | Ratio");
    for path in inputs::small() {
        let mir_lsp = percentile((0..21).map(|_| editor::first_diagnostics(&path)).collect(), 50);
        let [Usage { seconds: llc, .. }] = in_turns([&llc(&path)], 21);
        println!("| {} | {:.1} ms | {:.1} ms | {:.1}× |", title(&path), mir_lsp * 1e3, llc * 1e3, llc / mir_lsp);
    }
}

fn open() {
    header("File | Size | Outline and first hints | `llc` on `real-ssa.mir` | Ratio | Peak memory | After closing");
    let (path, [Usage { seconds: llc, .. }]) = (inputs::real_dump(), in_turns([&llc(&inputs::real_ssa())], 3));
    let (usages, left): (Vec<_>, Vec<_>) = (0..3).map(|_| editor::open_dump(&path)).unzip();
    let (Usage { seconds, megabytes, .. }, left) = (median(usages), percentile(left, 50));
    let memory = format!("{megabytes:.0} MB, {:.1}× the file | {left:.0} MB", megabytes / size(&path));
    println!("| {} | {seconds:.2} s | {llc:.2} s | {:.1}× | {memory} |", title(&path), llc / seconds);
}

fn long() {
    header("File | Size | Completion | Opcode hover | Hints");
    let path = shapes::STRAIGHT.file(10);
    let [completion, hover, hints] = editor::typing_in_a_long_function(&path).map(|times| percentile(times, 50) * 1e3);
    println!("| {} | {completion:.1} ms | {hover:.1} ms | {hints:.0} ms |", title(&path));
}

fn growth() {
    const OF_ANY: [&str; 4] = ["check FILE", "analyze FILE", "analyze --json FILE", "diff FILE FILE"];
    const OF_FILES: [&str; 3] = ["fix --diff FILE", "simplify --diff FILE", "graph --function f FILE"];
    const OF_DUMPS: [&str; 5] = [
        "validate FILE",
        "diff --pass pass FILE",
        "trace --line 5 FILE",
        "graph --pass pass FILE",
        "extract --pass pass,7 FILE",
    ];
    let table = |shapes: &[Shape], commands: &[&str]| {
        let names = commands.iter().map(|command| {
            format!(
                "`{}`",
                command
                    .split(' ')
                    .take_while(|word| !matches!(*word, "FILE" | "--function" | "pass" | "--line"))
                    .join(" ")
            )
        });
        header(&["Shape".to_owned()].into_iter().chain(names).join(" | "));
        for &shape in shapes {
            println!("| {} | {} |", shape.name, commands.iter().map(|command| slowdown(shape, command)).join(" | "));
        }
        println!();
    };
    table(&[&shapes::VALID[..], &shapes::MISTAKEN].concat(), &[&OF_ANY[..], &OF_FILES].concat());
    table(&[shapes::PRINTINGS], &[&OF_ANY[..], &OF_DUMPS].concat());
    table(&[shapes::REPORTS], &OF_ANY[..3]);
    header("Shape | `validate`, against other numbers of its registers");
    for shape in shapes::VALID {
        let files = [1, 10].map(|times| [shape.file(times), shape.renumbered(times)]);
        let [small, large] =
            files.each_ref().map(|[old, new]| [mir_lsp("validate FILE", old), vec![text(new)]].concat());
        println!("| {} | {} |", shape.name, growth_between(&small, &large));
    }
    println!();
    let [small, large] = [1, 10].map(|times| percentile(editor::distant_edits(&shapes::FUNCTIONS.file(times)), 50));
    println!("Two distant edits in one change: {:.1}× ({:.0} ms)", large / small, large * 1e3);
}

/// How many times as long `command` takes on ten times the size, and how long that is.
fn slowdown(shape: Shape, command: &str) -> String {
    let files = [1, 10].map(|times| shape.file(times));
    let [small, large] = files.each_ref().map(|path| mir_lsp(command, path));
    growth_between(&small, &large)
}

fn growth_between(small: &[&str], large: &[&str]) -> String {
    let [small, large] = in_turns([small, large], 3);
    format!("{:.1}× ({:.1} s)", large.seconds / small.seconds, large.seconds)
}

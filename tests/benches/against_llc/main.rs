//! Times mir-lsp beside `llc-22` and its own first release in the same run, and prints Markdown. Run it with
//! `cargo bench`.
//!
//! It needs `clang-22`, `llc-22`, the stb headers, git and GNU `time`. Arguments choose sections by name.

#![expect(clippy::print_stdout, reason = "the tables are the result")]

mod builds;
mod editor;
mod inputs;
mod measure;
mod shapes;

use itertools::Itertools;
use measure::{Usage, header, in_turns, llc, median, mir_lsp, percentile, size, text, title};
use shapes::Shape;

/// It takes a quarter of an hour, so it runs only when it is named.
const SLOW_SECTION: &str = "build";

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections: [(&str, fn()); 8] = [
        ("check", check),
        ("dump", dump),
        ("keystroke", keystroke),
        ("start", start),
        ("open", open),
        ("long", long),
        ("growth", growth),
        (SLOW_SECTION, builds::from_scratch),
    ];
    let is_chosen = |name| if chosen.is_empty() { name != SLOW_SECTION } else { chosen.iter().any(|it| it == name) };
    for (name, section) in sections.into_iter().filter(|(name, _)| is_chosen(*name)) {
        println!("\n### {name}\n");
        section();
    }
}

fn check() {
    let first_release = builds::first_release();
    header(
        "File | Size | `llc` | `check --severity warning` | `check` | First release's `check` | Memory, ours and `llc`'s",
    );
    for path in [inputs::real_ssa(), inputs::real_allocated()] {
        let [warnings, all] = ["check --severity warning FILE", "check FILE"].map(|it| mir_lsp(it, &path));
        let [llc, ours @ ..] =
            in_turns([&llc(&path), &warnings, &all, &[text(&first_release), "check", text(&path)]], 9);
        let times =
            ours.iter().map(|it| format!("{:.0} ms, {:.1}×", it.seconds * 1e3, llc.seconds / it.seconds)).join(" | ");
        let memory = format!("{:.0} MB, {:.0} MB", ours[1].megabytes, llc.megabytes);
        println!("| {} | {:.2} s | {times} | {memory} |", title(&path), llc.seconds);
    }
}

fn dump() {
    header("Command | File | Size | Time | `llc` on `real-ssa.mir` | Ratio | Memory");
    let (real, large, peer) = (inputs::real_dump(), inputs::large_dump(), inputs::real_ssa());
    let commands = [("check", &real, 5), ("analyze", &real, 3), ("validate", &real, 3), ("analyze --json", &large, 1)];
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
        let (times, [llc]) =
            (editor::keystrokes(&path), in_turns([&llc(&path)], if size(&path) < 50.0 { 3 } else { 1 }));
        let (median, slow, llc) = (percentile(times.clone(), 50), percentile(times, 95), llc.seconds);
        let ratios = format!("{:.0}×, {:.0}×", llc / median, llc / slow);
        println!("| {} | {:.1} ms | {:.1} ms | {llc:.2} s | {ratios} |", title(&path), median * 1e3, slow * 1e3);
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

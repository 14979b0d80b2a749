//! Times mir-lsp beside `llc-22` in the same run, and prints Markdown. Run it with `cargo bench`.
//!
//! It needs `clang-22`, `llc-22`, the stb headers and GNU `time`. Arguments choose sections by name.

#![expect(clippy::print_stdout, reason = "the tables are the result")]

mod editor;
mod inputs;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use mir_lsp_tests::binary;

const LLC: [&str; 4] = ["llc-22", "-run-pass=none", "-o", "/dev/null"];
/// `llc` is stopped after this many seconds on a hostile shape.
const PATIENCE: &str = "20";

#[derive(Clone, Copy)]
struct Usage {
    seconds: f64,
    megabytes: f64,
}

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let sections: [(&str, fn()); 6] = [
        ("check", check),
        ("keystroke", keystroke),
        ("start", start),
        ("dump", dump),
        ("shapes", shapes),
        ("long", long),
    ];
    for (name, section) in
        sections.into_iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|c| c == name))
    {
        println!("\n### {name}\n");
        section();
    }
}

fn check() {
    header("File | Size | `check` | `llc` | Ratio | `check` memory | `llc` memory");
    for path in [inputs::real_ssa(), inputs::real_allocated()] {
        // Taking turns, so that a change in the machine's load falls on both.
        let round = |_| (mir_lsp(&path, 1), llc(&path, 1));
        let (mir_lsp, llc_usage) = (0..9).map(round).unzip();
        let (mir_lsp, llc_usage) = (median(mir_lsp), median(llc_usage));
        let times = format!(
            "{:.3} s | {:.2} s | {:.1}×",
            mir_lsp.seconds,
            llc_usage.seconds,
            llc_usage.seconds / mir_lsp.seconds
        );
        println!("| {} | {times} | {:.0} MB | {:.0} MB |", title(&path), mir_lsp.megabytes, llc_usage.megabytes);
    }
}

fn keystroke() {
    header("File | Size | Median | 95th percentile | `llc` | Ratios");
    for path in [inputs::real_ssa(), inputs::real_allocated()] {
        let (times, llc) = (editor::keystrokes(&path), llc(&path, 3).seconds);
        let (median, slow) = (percentile(times.clone(), 50), percentile(times, 95));
        let ratios = format!("{:.0}×, {:.0}×", llc / median, llc / slow);
        println!("| {} | {:.1} ms | {:.1} ms | {llc:.2} s | {ratios} |", title(&path), median * 1e3, slow * 1e3);
    }
}

fn start() {
    header("File | Size | Start to diagnostics | `llc` | Ratio");
    for path in inputs::small() {
        let mir_lsp = percentile((0..21).map(|_| editor::first_diagnostics(&path)).collect(), 50);
        let llc = llc(&path, 21).seconds;
        println!("| {} | {:.1} ms | {:.1} ms | {:.1}× |", title(&path), mir_lsp * 1e3, llc * 1e3, llc / mir_lsp);
    }
}

fn dump() {
    header("File | Size | Outline and first hints | `llc` on `real-ssa.mir` | Ratio | Peak memory | After closing");
    let (path, llc) = (inputs::real_dump(), llc(&inputs::real_ssa(), 3).seconds);
    let (usages, left): (Vec<_>, Vec<_>) = (0..3).map(|_| editor::open_dump(&path)).unzip();
    let (Usage { seconds, megabytes }, left) = (median(usages), percentile(left, 50));
    let memory = format!("{megabytes:.0} MB, {:.1}× the file | {left:.0} MB", megabytes / size(&path));
    println!("| {} | {seconds:.2} s | {llc:.2} s | {:.1}× | {memory} |", title(&path), llc / seconds);
}

fn shapes() {
    header("File | Size | `check` | `llc` | Memory | Time at 10× the size | Memory at 10× the size");
    for shape in inputs::SHAPES {
        let path = inputs::shape(shape, 20_000);
        let (small, large) = (mir_lsp(&path, 5), mir_lsp(&inputs::shape(shape, 200_000), 5));
        let flags = ["-mtriple=x86_64--", "-mcpu=skylake", &path.to_string_lossy()];
        let llc = measure(&[&["timeout", PATIENCE][..], &LLC, &flags].concat());
        let llc = llc.map_or(format!("fails, or over {PATIENCE} s"), |llc| format!("{:.2} s", llc.seconds));
        let growth = format!("{:.1}× | {:.1}×", large.seconds / small.seconds, large.megabytes / small.megabytes);
        println!("| {} | {:.3} s | {llc} | {:.0} MB | {growth} |", title(&path), small.seconds, small.megabytes);
    }
}

fn long() {
    header("File | Size | Completion | Opcode hover | Hints");
    let path = inputs::shape("straight", 20_000);
    let [completion, hover, hints] = editor::typing_in_a_long_function(&path).map(|times| percentile(times, 50) * 1e3);
    println!("| {} | {completion:.1} ms | {hover:.1} ms | {hints:.0} ms |", title(&path));
}

fn header(columns: &str) {
    println!("| {columns} |\n{}|", "|---".repeat(columns.split('|').count()));
}

fn title(path: &Path) -> String {
    let size = if size(path) < 0.1 { format!("{:.1} KB", size(path) * 1e3) } else { format!("{:.1} MB", size(path)) };
    format!("`{}` | {size}", path.file_name().expect("a file").display())
}

fn size(path: &Path) -> f64 {
    path.metadata().expect("an input").len() as f64 / 1e6
}

fn mir_lsp(path: &Path, runs: usize) -> Usage {
    let check = || measure(&[&binary().to_string_lossy(), "check", &path.to_string_lossy()]).expect("a clean file");
    median((0..runs).map(|_| check()).collect())
}

fn llc(path: &Path, runs: usize) -> Usage {
    let read = || measure(&[&LLC[..], &[&path.to_string_lossy()]].concat()).expect("llc reads its own output");
    median((0..runs).map(|_| read()).collect())
}

/// `None` if the command fails.
fn measure(command: &[&str]) -> Option<Usage> {
    let start = Instant::now();
    let output =
        Command::new("time").args(["-f", "%M"]).args(command).stdout(Stdio::null()).output().expect("GNU time");
    let seconds = start.elapsed().as_secs_f64();
    let kilobytes: f64 = String::from_utf8_lossy(&output.stderr).lines().last()?.parse().ok()?;
    output.status.success().then_some(Usage { seconds, megabytes: kilobytes * 1.024e-3 })
}

fn median(all: Vec<Usage>) -> Usage {
    let of = |field: fn(&Usage) -> f64| percentile(all.iter().map(field).collect(), 50);
    Usage { seconds: of(|usage| usage.seconds), megabytes: of(|usage| usage.megabytes) }
}

fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

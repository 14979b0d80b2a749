//! Times programs, and words the figures.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

pub const LLC: [&str; 4] = ["llc-22", "-run-pass=none", "-o", "/dev/null"];

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub seconds: f64,
    /// On all cores together.
    pub cpu_seconds: f64,
    pub megabytes: f64,
}

/// `None` if the command ends with a status above `worst`.
pub fn measure(command: &[&str], worst: i32) -> Option<Usage> {
    let start = Instant::now();
    let mut time = Command::new("time");
    let output = time.args(["-f", "%U %S %M"]).args(command).stdout(Stdio::null()).output().expect("GNU time");
    let seconds = start.elapsed().as_secs_f64();
    let figures = String::from_utf8_lossy(&output.stderr);
    let figures: Vec<f64> = figures.lines().last()?.split(' ').map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let usage = Usage { seconds, cpu_seconds: figures[0] + figures[1], megabytes: figures[2] * 1.024e-3 };
    (output.status.code()? <= worst).then_some(usage)
}

/// The median of each command. They take turns, so that a change in the machine's load falls on all.
pub fn in_turns<const N: usize>(commands: [&[&str]; N], rounds: usize) -> [Usage; N] {
    let run = |command: &[&str]| measure(command, 1).unwrap_or_else(|| panic!("{command:?} failed"));
    let all: Vec<_> = (0..rounds).map(|_| commands.map(run)).collect();
    std::array::from_fn(|command| median(all.iter().map(|round| round[command]).collect()))
}

pub fn llc(path: &Path) -> Vec<&str> {
    [&LLC[..], &[text(path)]].concat()
}

/// `FILE` among the arguments stands for `path`.
pub fn mir_lsp<'a>(arguments: &'a str, path: &'a Path) -> Vec<&'a str> {
    let arguments = arguments.split(' ').map(|word| if word == "FILE" { text(path) } else { word });
    [text(mir_lsp_tests::binary())].into_iter().chain(arguments).collect()
}

pub fn text(path: &Path) -> &str {
    path.to_str().expect("a path in UTF-8")
}

pub fn median(all: Vec<Usage>) -> Usage {
    let of = |field: fn(&Usage) -> f64| percentile(all.iter().map(field).collect(), 50);
    Usage { seconds: of(|it| it.seconds), cpu_seconds: of(|it| it.cpu_seconds), megabytes: of(|it| it.megabytes) }
}

pub fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}

pub fn header(columns: &str) {
    println!("| {columns} |\n{}|", "|---".repeat(columns.split('|').count()));
}

/// The columns of the name and the size.
pub fn title(path: &Path) -> String {
    let size = if size(path) < 0.1 { format!("{:.1} KB", size(path) * 1e3) } else { format!("{:.1} MB", size(path)) };
    format!("`{}` | {size}", path.file_name().expect("a file").display())
}

/// In megabytes.
pub fn size(path: &Path) -> f64 {
    path.metadata().expect("an input").len() as f64 / 1e6
}

//! The first release as a peer, and the time that a first build takes.

use std::path::{Path, PathBuf};
use std::process::Command;

use mir_lsp_tests::workspace;

use crate::measure::{header, measure, text};

const FIRST_RELEASE: &str = "8bca35c";

/// Its program, which is built once.
pub fn first_release() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(FIRST_RELEASE);
    let program = folder.join("target/release/mir-lsp");
    if !program.exists() {
        export(FIRST_RELEASE, &folder);
        cargo(&folder, "build --release --package mir-lsp");
    }
    program
}

/// Each starts from the sources of a commit, with the dependencies downloaded and not built.
pub fn from_scratch() {
    header("Command | CPU time | Wall time | First release | Ratios");
    for command in ["build --release --package mir-lsp", "test"] {
        let [new, old] = ["HEAD", FIRST_RELEASE].map(|commit| {
            let folder = tempfile::tempdir().expect("a folder");
            export(commit, folder.path());
            cargo(folder.path(), command)
        });
        let [cpu, wall] = [new[0] / old[0], new[1] / old[1]];
        let first = format!("{:.0} s, {:.0} s", old[0], old[1]);
        println!("| `cargo {command}` | {:.0} s | {:.0} s | {first} | {cpu:.2}, {wall:.2} |", new[0], new[1]);
    }
}

fn export(commit: &str, folder: &Path) {
    std::fs::create_dir_all(folder).expect("room for the sources");
    let archive = folder.join("sources.tar");
    let succeeds = |command: &mut Command| assert!(command.status().is_ok_and(|it| it.success()), "{command:?}");
    succeeds(Command::new("git").current_dir(workspace()).args(["archive", "--output", text(&archive), commit]));
    succeeds(Command::new("tar").current_dir(folder).args(["-xf", text(&archive)]));
    cargo(folder, "fetch");
}

/// The CPU time and the wall time.
fn cargo(folder: &Path, command: &str) -> [f64; 2] {
    let start = ["env", "-C", text(folder), "-u", "CARGO_TARGET_DIR", "-u", "MIR_LSP_BINARY", env!("CARGO")];
    let words: Vec<_> = start.into_iter().chain(command.split(' ')).chain(["--locked"]).collect();
    let usage = measure(&words, 0).unwrap_or_else(|| panic!("cargo {command} failed in {}", folder.display()));
    [usage.cpu_seconds, usage.seconds]
}

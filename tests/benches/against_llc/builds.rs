//! An older release as a peer, and the time that a first build takes.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::iproduct;
use mir_lsp_tests::workspace;

use crate::measure::{header, measure, text};

/// The program of a commit, which is built once.
pub fn release(commit: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(commit.replace(|c: char| !c.is_alphanumeric(), "-"));
    let program = folder.join("target/release/mir-lsp");
    if !program.exists() {
        export(commit, &folder);
        cargo(&folder, "build --release --package mir-lsp");
    }
    program
}

/// Each starts from the sources of a commit, with the dependencies downloaded and not built.
pub fn from_scratch(older: Option<&str>) {
    header("Command | Commit | CPU time | Wall time");
    for (command, commit) in iproduct!(["build --release --package mir-lsp", "test"], ["HEAD"].into_iter().chain(older))
    {
        let folder = tempfile::tempdir().expect("a folder");
        export(commit, folder.path());
        let [cpu, wall] = cargo(folder.path(), command);
        println!("| `cargo {command}` | {commit} | {cpu:.0} s | {wall:.0} s |");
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

//! Runs the other programs that the opt-in tests need. A missing one fails the test.

use std::path::Path;
use std::process::Command;

/// Standard output, or else standard error.
pub fn attempt(folder: &Path, program: &str, args: &[&str]) -> Result<String, String> {
    let output = Command::new(program).args(args).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

#[track_caller]
pub fn require(folder: &Path, program: &str, args: &[&str]) -> String {
    attempt(folder, program, args).unwrap_or_else(|error| panic!("{program} {args:?} failed:\n{error}"))
}

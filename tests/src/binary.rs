//! Builds and runs the binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use serde_json::Value;

/// The root of the workspace.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("a workspace")
}

/// The binary that `MIR_LSP_BINARY` names, or else a fresh build in the caller's profile. Cargo does not build one
/// package's binary for another's tests.
pub fn binary() -> &'static Path {
    static BINARY: OnceLock<PathBuf> = OnceLock::new();
    BINARY.get_or_init(|| std::env::var_os("MIR_LSP_BINARY").map_or_else(build, PathBuf::from))
}

fn build() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--workspace", "--bin", "mir-lsp", "--message-format=json-render-diagnostics"]);
    // With the tests selected too, features unify as for `cargo test`, so nothing is compiled a second way.
    cargo.args(if cfg!(debug_assertions) { &["--test", "e2e"][..] } else { &["--release"] });
    // Build scripts watch some of the variables that Cargo sets for a test.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    let output = cargo.current_dir(workspace()).output().expect("cargo runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().flatten();
    let mut built = messages.filter(|message| message["target"]["name"] == "mir-lsp");
    built.find_map(|message| message["executable"].as_str().map(PathBuf::from)).expect("a binary")
}

/// What a command did.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// The one JSON value on standard output.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

/// Runs `mir-lsp` in the root of the workspace, with `stdin` as its input.
pub fn run(args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    run_in(workspace(), args, stdin)
}

pub fn run_in(folder: &Path, args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    let mut command = Command::new(binary());
    command.args(args).current_dir(folder).env_remove("CLICOLOR_FORCE");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts");
    let (mut input, bytes) = (child.stdin.take().expect("a pipe"), stdin.as_ref().to_vec());
    // The command may end without reading its input.
    std::thread::spawn(move || _ = input.write_all(&bytes));
    let output = child.wait_with_output().expect("it ends");
    let text = |bytes| String::from_utf8(bytes).expect("UTF-8 output");
    let stderr = text(output.stderr);
    // The program outlives the panic of one analysis, and logs it.
    assert!(!stderr.contains("panicked"), "{stderr}");
    Run { code: output.status.code().expect("an exit code"), stdout: text(output.stdout), stderr }
}

/// What `analyze --json` makes of `text`: a line for each function, then one for each diagnostic that is not a hint.
pub fn summary(flags: &[&str], text: impl AsRef<[u8]>) -> String {
    let report = run(&[&["analyze", "--json", "-"], flags].concat(), text).json();
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let functions = items(&report["functions"]).into_iter().map(|function| {
        let [blocks, instructions, loops] = ["blocks", "instructions", "cycles"].map(|key| items(&function[key]).len());
        let [name, arch, cpu] = ["name", "arch", "cpu"].map(|key| word(&function[key]));
        format!("{name}: {arch} {cpu}, {blocks} blocks, {instructions} instructions, {loops} loops\n")
    });
    let diagnostics = items(&report["diagnostics"]).into_iter().filter(|found| found["severity"] != "hint");
    let diagnostics = diagnostics.map(|found| {
        let [severity, code, message] = ["severity", "code", "message"].map(|key| word(&found[key]));
        format!("{}:{} {severity}[{code}] {message}\n", found["line"], found["column"])
    });
    functions.chain(diagnostics).collect()
}

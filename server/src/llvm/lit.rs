//! What runs a test's `RUN:` lines: lit, and LLVM's script that writes check lines. Both work on a copy of the text,
//! unless the test is saved and lies in LLVM's own suite.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use itertools::Itertools;
use mir_db::Document;

use super::Llvm;
use crate::interruption::ScratchFolder;
use crate::programs;

const COPY: &str = "test.mir";
const SCRIPT: &str = "update_mir_test_checks.py";
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// A test may call `llc` this many times, each to its time limit.
const CALLS: u32 = 10;

pub(crate) struct TestResult {
    /// lit's word, such as `PASS` or `UNSUPPORTED`.
    pub(crate) code: String,
    pub(crate) output: String,
    /// The file's name in `output`.
    pub(crate) name: String,
}

impl TestResult {
    pub(crate) fn has_failed(&self) -> bool {
        matches!(&*self.code, "FAIL" | "UNRESOLVED" | "TIMEOUT")
    }
}

impl Llvm {
    /// `path` is where the test is saved, if it is.
    pub(crate) fn run_test(&self, text: &str, path: Option<&Path>) -> anyhow::Result<TestResult> {
        let is_in_suite = |path: &&Path| {
            self.build_lit().is_some()
                && path.ancestors().any(|folder| folder.join("lit.cfg.py").is_file())
                && crate::files::read_text(path, drop).is_ok_and(|(saved, _)| saved == text)
        };
        let suite = suite(text)?;
        self.lit(path.filter(is_in_suite).unwrap_or(&suite.path().join(COPY)), path, &suite)
    }

    /// What `command`, which writes to `%{output}`, makes of the test. The inner error is a failed run.
    pub(crate) fn run_pass(
        &self,
        text: &str,
        path: Option<&Path>,
        command: &str,
    ) -> anyhow::Result<Result<String, TestResult>> {
        // Every line keeps its number.
        let (before, after) = text.split_once("RUN:").context("there is no RUN line")?;
        let after = after.find(['\r', '\n']).map_or("", |end| &after[end..]);
        let silence = |text: &str| {
            ["RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:"]
                .iter()
                .fold(text.to_owned(), |text, word| text.replace(word, &word.to_lowercase()))
        };
        let suite = suite(&format!("{}RUN: {command}{}", silence(before), silence(after)))?;
        let result = self.lit(&suite.path().join(COPY), path, &suite)?;
        Ok(if result.has_failed() { Err(result) } else { Ok(crate::files::read_text(&output_of(&suite), drop)?.0) })
    }

    /// The text with the check lines that LLVM's script writes for it. The script ends well even where it has skipped the
    /// file or only deleted its checks, so its warnings and its result are looked at.
    pub(crate) fn update_checks(&self, document: &Document) -> anyhow::Result<String> {
        let suite = suite(&document.text())?;
        let copy = suite.path().join(COPY);
        // It finds `llc` on the path. It would hand `--llc-binary` to a shell without quotes.
        let done = programs::run(self.python(&self.script()?).arg(&copy), "", CALLS * self.time_limit)?;
        let said = done.stderr.replace(&*copy.to_string_lossy(), COPY);
        // Python's last words only say that `llc` failed.
        let cause = said.lines().find(|line| line.to_lowercase().contains("error:"));
        let last_words = cause.or(said.lines().rfind(|line| !line.trim().is_empty())).unwrap_or_default();
        ensure!(done.status.success(), "{SCRIPT} failed: {last_words}");
        let text = crate::files::read_text(&copy, drop)?.0;
        let updated = document.sibling(text.as_str());
        let warnings = said.lines().filter(|line| line.starts_with("WARNING:")).unique().collect_vec();
        let skips_one_line = |warning: &&str| warning.contains("Skipping") && warning.contains("RUN line");
        let functions = 0..updated.function_count();
        let is_whole = warnings.iter().all(skips_one_line)
            && updated.function_count() == document.function_count()
            && functions.clone().any(|function| updated.has_check_lines(function))
            && functions.into_iter().all(|it| updated.has_check_lines(it) || !document.has_check_lines(it));
        let words = if warnings.is_empty() { "it left a function without checks".into() } else { warnings.join("\n") };
        ensure!(is_whole, "the file is left alone, as {SCRIPT} did not update all of it: {words}");
        Ok(text)
    }

    fn lit(&self, test: &Path, saved: Option<&Path>, suite: &ScratchFolder) -> anyhow::Result<TestResult> {
        let installed = Some(self.tool("lit")).filter(|lit| lit.is_file()).unwrap_or_else(|| "lit".into());
        let mut lit = self.build_lit().map_or_else(|| self.command(&installed), |script| self.python(&script));
        lit.env("MIR_LSP_FOLDER", saved.and_then(Path::parent).unwrap_or(suite.path()))
            .env("MIR_LSP_OUTPUT", output_of(suite));
        let done = programs::run(lit.arg("--verbose").arg(test), "", CALLS * self.time_limit);
        let done = done.with_context(|| format!("lit, from {} or from PATH, gave no result", self.bin().display()))?;
        let code = done.stdout.lines().find_map(|line| line.split_once(": ").filter(|it| it.1.contains(" :: ")));
        let code =
            code.with_context(|| format!("lit ran no test: {}", done.stderr.lines().last().unwrap_or_default()))?.0;
        let name = test.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(TestResult { code: code.to_owned(), name, output: done.stdout })
    }

    /// A build has a lit that knows its test suite.
    fn build_lit(&self) -> Option<PathBuf> {
        ["llvm-lit", "llvm-lit.py"].map(|name| self.bin().join(name)).into_iter().find(|lit| lit.is_file())
    }

    /// It is looked for from the LLVM alone, and never from the test, which may be a stranger's.
    fn script(&self) -> anyhow::Result<PathBuf> {
        // A build with several configurations has a folder for each.
        let read = |folder: &Path| std::fs::read_to_string(folder.join("CMakeCache.txt")).ok();
        let cache = self
            .folder
            .ancestors()
            .take(if self.is_configuration() { 2 } else { 1 })
            .find_map(read)
            .unwrap_or_default();
        let source = cache.lines().find_map(|line| line.strip_prefix("LLVM_SOURCE_DIR:STATIC=")).map(PathBuf::from);
        let mut all = source.into_iter().chain([self.folder.clone()]).map(|folder| folder.join("utils").join(SCRIPT));
        all.find(|script| script.is_file()).with_context(|| {
            format!(
                "{SCRIPT} is neither in the sources that {} was built from, nor in its utils",
                self.folder.display()
            )
        })
    }

    fn python(&self, script: &Path) -> Command {
        let mut python = self.command(Path::new(PYTHON));
        python.arg(script);
        python
    }
}

fn suite(text: &str) -> std::io::Result<ScratchFolder> {
    let folder = ScratchFolder::new()?;
    std::fs::write(folder.path().join("lit.cfg"), include_str!("lit.cfg"))?;
    std::fs::write(folder.path().join(COPY), text)?;
    Ok(folder)
}

fn output_of(suite: &ScratchFolder) -> PathBuf {
    suite.path().join("output")
}

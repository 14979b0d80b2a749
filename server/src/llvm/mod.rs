//! The user's own LLVM: its programs, and the jobs that they are given.

pub(crate) mod describe;
pub(crate) mod dump;
pub(crate) mod flags;
mod lit;
mod store;

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use mir_db::{Document, LlcExit, LlcInput, LlcResult};

pub(crate) use self::lit::TestResult;
use crate::programs::{self, Stopped};

/// The folders that Xcode, Visual Studio and Ninja Multi-Config build in.
const CONFIGURATIONS: [&str; 4] = ["Release", "RelWithDebInfo", "MinSizeRel", "Debug"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Llvm {
    /// A build or install folder, without links.
    pub(crate) folder: PathBuf,
    /// For one run of `llc`.
    time_limit: Duration,
}

impl Llvm {
    /// `path` is the folder, or its `bin`, or the `llc` in that. Of several configurations, the last built is taken.
    pub(crate) fn find(path: &Path, time_limit: Duration) -> anyhow::Result<Self> {
        let real = dunce::canonicalize(path).with_context(|| format!("cannot use the LLVM in {}", path.display()))?;
        let mut all = real.ancestors().take(3).map(|folder| Self { folder: folder.to_owned(), time_limit });
        let is_it = |llvm: &Self| llvm.llc().is_file() && [&llvm.folder, &llvm.bin(), &llvm.llc()].contains(&&real);
        let configurations = CONFIGURATIONS.map(|name| Self { folder: real.join(name), time_limit }).into_iter();
        let built = configurations.filter_map(|llvm| Some((llvm.llc().metadata().ok()?.modified().ok()?, llvm)));
        all.find(is_it)
            .or_else(|| Some(built.max_by_key(|(time, _)| *time)?.1))
            .with_context(|| format!("{} has no bin/llc; name a build or install folder of LLVM", path.display()))
    }

    /// Has `llc` parse and verify the document. It fails only if `llc` cannot be started.
    pub(crate) fn run_llc(&self, document: &Document, earlier: &LlcResult) -> anyhow::Result<LlcResult> {
        let llc_inputs = document.llc_inputs();
        let refusals = llc_inputs.iter().map(|input| self.refusal(input)).collect::<anyhow::Result<Vec<_>>>()?;
        let verdicts =
            refusals.iter().map(|it| it.as_ref().map_or(LlcExit::Accepted, |(said, end)| LlcExit::Refused(said, end)));
        Ok(document.llc_result(&llc_inputs.iter().zip(verdicts).collect::<Vec<_>>(), earlier))
    }

    /// Standard error, and how `llc` ended, for the first target that it refuses the text for.
    fn refusal(&self, input: &LlcInput) -> anyhow::Result<Option<(String, String)>> {
        for target in &input.targets {
            let mut llc = self.command(&self.llc());
            // The parser runs the verifier on each function.
            llc.args(target.arguments()).args(["-x=mir", "-run-pass=none", "-o=-", "-"]);
            match programs::run(&mut llc, &input.text, self.time_limit) {
                Ok(done) if done.status.success() => {}
                Ok(done) => return Ok(Some((done.stderr, format!("it ended with {}", done.status)))),
                Err(error) => return Ok(Some((String::new(), error.downcast::<Stopped>()?.to_string()))),
            }
        }
        Ok(None)
    }

    fn is_configuration(&self) -> bool {
        CONFIGURATIONS.iter().any(|name| self.folder.ends_with(name))
    }

    fn bin(&self) -> PathBuf {
        self.folder.join("bin")
    }

    pub(crate) fn llc(&self) -> PathBuf {
        self.tool("llc")
    }

    fn tool(&self, name: &str) -> PathBuf {
        self.bin().join(format!("{name}{EXE_SUFFIX}"))
    }

    /// It finds this LLVM's tools first, and runs outside the user's folders, whose files Windows would find first.
    fn command(&self, program: &Path) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let folders =
            [self.bin(), self.folder.join("libexec/llvm")].into_iter().chain(std::env::split_paths(&inherited));
        let path: OsString = std::env::join_paths(folders).unwrap_or_else(|_| inherited.clone());
        let mut command = Command::new(program);
        // A stack trace with symbols takes seconds.
        command.current_dir(std::env::temp_dir()).env("PATH", path).env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command
    }
}

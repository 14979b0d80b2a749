//! `mir-lsp dump`: from a source file to a dump of every pass.

use std::path::PathBuf;

use anyhow::{Context, anyhow, ensure};
use mir_db::Cancel;

use super::{Environment, Status, output};
use crate::files;
use crate::llvm::dump::{Job, Wanted};
use crate::llvm::flags::Author;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Only this function, by its mangled or demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Write the dump here, and not to standard output. If the compiler fails, the file stays as it is
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// A source file for clang, or a .ll or .bc file for llc
    file: PathBuf,
    /// The compiler's flags, such as -O2 -march=znver3
    #[arg(last = true)]
    flags: Vec<String>,
}

pub(super) fn run(args: Args, environment: &Environment) -> anyhow::Result<Status> {
    let llvm =
        environment.llvm.as_ref().context("name the LLVM whose compiler is to run, as in --llvm /usr/lib/llvm-22")?;
    let out = args.output.filter(|path| !files::is_stdin(path));
    let is_source =
        |out: &PathBuf| out.canonicalize().is_ok_and(|out| args.file.canonicalize().is_ok_and(|it| it == out));
    ensure!(!out.as_ref().is_some_and(is_source), "the dump would replace {}", args.file.display());
    let job = Job {
        source: args.file,
        directory: std::env::current_dir()?,
        flags: args.flags,
        author: Author::User,
        wanted: args.function.map_or(Wanted::All, |name| Wanted::Named(vec![name])),
    };
    let made = Cancel::default().run(|| llvm.dump(&job, &environment.options));
    let dump = match made.map_err(|_| anyhow!("the dump failed because of a bug in mir-lsp"))? {
        Ok(dump) => dump,
        Err(error) => {
            output::complain_in_lines(&error);
            return Ok(Status::CouldNotRun);
        }
    };
    if !dump.dropped_flags.is_empty() {
        output::warn(&format!(
            "left out, as it may load a plugin, write a file or make no machine code: {}",
            dump.dropped_flags.join(", ")
        ));
    }
    match out {
        Some(path) => {
            files::write_whole(&path, &dump.text).with_context(|| format!("cannot write {}", path.display()))?
        }
        None if std::io::IsTerminal::is_terminal(&std::io::stdout()) => {
            output::write_stdout(&dump.text.lines().map(|line| output::printable(line) + "\n").collect::<String>())?;
        }
        None => output::write_exactly(&dump.text)?,
    }
    Ok(Status::Clean)
}

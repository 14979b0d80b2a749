//! The command line.

mod analyze;
mod batch;
mod check;
pub(crate) mod code_diff;
mod describe;
mod diff;
mod dump;
mod extract;
mod fix;
mod graph;
pub(crate) mod history;
mod input;
mod output;
mod patch;
mod progress;
mod rewrite;
mod simplify;
mod table;
mod timeline;
mod trace;
mod validate;
mod version;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use itertools::Itertools;
use mir_db::{Options, Severity};

use crate::llvm::Llvm;
use crate::settings::{CseMode, Settings, X86Syntax};

/// A language server and analyser for LLVM Machine IR: `.mir` files and the dumps of `llc -print-after-all`.
///
/// Without a command it is the language server, on standard input and output.
#[derive(Parser)]
#[command(after_help = "\
Examples:
  mir-lsp check test.mir                            the mistakes and findings
  mir-lsp analyze test.mir                          the code, with loops and costs beside it
  mir-lsp diff old.mir new.mir                      what an edit costs
  mir-lsp dump --llvm DIR a.c -o dump.txt -- -O2    a dump of every pass
  mir-lsp analyze dump.txt                          which passes changed each function
  mir-lsp diff --pass machine-cse dump.txt          what one pass did
  mir-lsp validate dump.txt                         which pass miscompiled it
  mir-lsp extract dump.txt --pass greedy --before   a test of that pass

A PATH is a file, a folder (its .mir files) or - for standard input.
Exit status: 0 clean, 1 errors found, a limit passed or a difference in behaviour, 2 could not run.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Be the language server, which is also the default
    #[arg(long)]
    stdio: bool,
    /// Print the version, the LLVM that is described, and the LLVM that each PATH seems to be for
    #[arg(short = 'V', long, num_args = 0.., value_name = "PATH")]
    version: Option<Vec<PathBuf>>,
    /// The editor's process, with which the server ends
    #[arg(long = "clientProcessId", hide = true)]
    client_process_id: Option<String>,
    #[command(flatten, next_help_heading = "Analysis options")]
    overrides: Overrides,
}

#[derive(clap::Args)]
struct Overrides {
    /// The target triple, instead of the detected one
    #[arg(long, global = true)]
    triple: Option<String>,
    /// The CPU, instead of the detected one
    #[arg(long, global = true)]
    cpu: Option<String>,
    /// Features to add or remove, such as +avx2,-bmi
    #[arg(long, global = true, allow_hyphen_values = true)]
    features: Option<String>,
    /// The major version of LLVM that the files are written for, instead of the detected one
    #[arg(long, global = true, value_name = "MAJOR")]
    llvm_version: Option<u32>,
    /// A build or install folder of your own LLVM, whose llc and descriptions are used
    #[arg(long, global = true, value_name = "DIR")]
    llvm: Option<PathBuf>,
    /// A target description extracted from another LLVM; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    description: Vec<PathBuf>,
    /// Also mark the findings that are true but seldom worth acting on
    #[arg(long, global = true)]
    all_findings: bool,
    /// The syntax of x86's assembly
    #[arg(long, global = true, value_name = "SYNTAX")]
    x86_syntax: Option<X86Syntax>,
    /// Which common subexpressions to find
    #[arg(long, global = true, value_name = "MODE")]
    cse: Option<CseMode>,
    /// Give a code another severity: off, hint, information, warning or error; may be repeated
    #[arg(long, global = true, value_name = "CODE=LEVEL", value_parser = mir_ide::parse_choice)]
    diagnostic: Vec<(&'static str, Option<Severity>)>,
    /// A JSON file with any of the editor's settings
    #[arg(long, global = true, value_name = "FILE")]
    settings: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// List the code with the editor's hints beside it, or for a dump each function's cost pass by pass
    Analyze(analyze::Args),
    /// Report diagnostics with source excerpts
    Check(check::Args),
    /// Print a script that makes a shell complete these commands and options
    Completions { shell: Shell },
    /// Extract and store the target descriptions of the LLVM that --llvm names
    Describe(describe::Args),
    /// Compare two files or dumps, or show what one pass of a dump did
    Diff(diff::Args),
    /// Compile a source file with the LLVM that --llvm names, and print a dump of every pass
    Dump(dump::Args),
    /// Print the manual's entry for a diagnostic code
    Explain { code: String },
    /// Turn one printing of a dump, or a pasted fragment, into a .mir file with a RUN line
    Extract(extract::Args),
    /// Apply the safe fixes
    Fix(fix::Args),
    /// Draw a function's control-flow graph with its loops, as DOT or SVG
    Graph(graph::Args),
    /// Trim what no pass can read from a .mir file, or with --drop-ir all that reviewers ask to
    Simplify(simplify::Args),
    /// Follow an instruction through a dump: which pass made it, and which moved, rewrote or erased it
    Trace(trace::Args),
    /// Check that each pass of a dump, or the later of two files, keeps the behaviour of the program
    Validate(validate::Args),
    #[command(skip)]
    Version(Vec<PathBuf>),
}

/// How a command ended. The worst of several is the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    #[default]
    Clean = 0,
    Found = 1,
    CouldNotRun = 2,
}

/// What every command is given.
#[derive(Default)]
struct Environment {
    settings: Settings,
    options: Arc<Options>,
    llvm: Option<Llvm>,
}

pub(crate) fn run() -> ExitCode {
    // The shells of Windows leave wildcards to the program.
    dispatch(Cli::parse_from(wild::args_os())).unwrap_or_else(|error| {
        output::complain(&error);
        ExitCode::from(Status::CouldNotRun as u8)
    })
}

fn dispatch(cli: Cli) -> anyhow::Result<ExitCode> {
    let settings = cli.overrides.into_settings()?;
    let Some(command) = cli.version.map(Command::Version).or(cli.command) else {
        return crate::lsp::serve(settings, cli.client_process_id.and_then(|id| id.parse().ok()));
    };
    // The rest of the work is still done without it.
    let found = settings.llvm.find(Path::new("")).map(|found| found.inspect_err(output::complain));
    let least = if matches!(found, Some(Err(_))) { Status::CouldNotRun } else { Status::Clean };
    let llvm = found.and_then(Result::ok);
    if matches!(command, Command::Dump(_)) && least != Status::Clean {
        return Ok(ExitCode::from(least as u8));
    }
    if let Command::Describe(args) = &command {
        let status = if least == Status::Clean { describe::run(args, llvm.as_ref())? } else { least };
        return Ok(ExitCode::from(status as u8));
    }
    llvm.iter().filter_map(Llvm::has_moved_on).for_each(|message| output::warn(&message));
    let (mut options, errors) = settings.options(llvm.as_ref());
    // To validate a whole dump takes longer than all else, and has a command of its own.
    options.validates_only_savings = true;
    anyhow::ensure!(errors.is_empty(), errors.join("; "));
    let environment = Environment { settings, options: Arc::new(options), llvm };
    crate::heap::keep_pages();
    progress::begin();
    let status = match command {
        Command::Analyze(args) => analyze::run(&args, &environment),
        Command::Check(args) => check::run(&args, &environment),
        Command::Completions { shell } => completions(shell),
        Command::Describe(_) => unreachable!("it needs no options"),
        Command::Diff(args) => diff::run(&args, &environment),
        Command::Dump(args) => dump::run(args, &environment),
        Command::Explain { code } => explain(&code),
        Command::Extract(args) => extract::run(&args, &environment),
        Command::Fix(args) => fix::run(&args, &environment),
        Command::Graph(args) => graph::run(&args, &environment),
        Command::Simplify(args) => simplify::run(&args, &environment),
        Command::Trace(args) => trace::run(&args, &environment),
        Command::Validate(args) => validate::run(&args, &environment),
        Command::Version(paths) => version::run(&paths, &environment),
    };
    progress::end();
    Ok(ExitCode::from(status?.max(least) as u8))
}

fn completions(shell: Shell) -> anyhow::Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mir-lsp", &mut script);
    output::write_exactly(&String::from_utf8(script)?)?;
    Ok(Status::Clean)
}

fn explain(code: &str) -> anyhow::Result<Status> {
    let unknown =
        || format!("there is no diagnostic code `{code}`; the codes are {}", mir_ide::code_names().join(", "));
    output::write_stdout(&mir_ide::explain(code).with_context(unknown)?)?;
    Ok(Status::Clean)
}

impl Overrides {
    fn into_settings(self) -> anyhow::Result<Settings> {
        let mut settings = match &self.settings {
            Some(path) => {
                read_settings(path).with_context(|| format!("cannot use the settings in {}", path.display()))?
            }
            None => Settings::default(),
        };
        let target = &mut settings.target;
        for (setting, flag) in
            [(&mut target.triple, self.triple), (&mut target.cpu, self.cpu), (&mut target.features, self.features)]
        {
            *setting = flag.unwrap_or(std::mem::take(setting));
        }
        target.llvm_version = self.llvm_version.unwrap_or(target.llvm_version);
        target.descriptions.extend(self.description);
        settings.llvm.path = self.llvm.unwrap_or(settings.llvm.path);
        let levels =
            self.diagnostic.into_iter().map(|(code, it)| (code.into(), it.map_or("off", Severity::name).into()));
        settings.diagnostics.severity.extend(levels);
        settings.assembly.x86_syntax = self.x86_syntax.unwrap_or(settings.assembly.x86_syntax);
        settings.findings.all |= self.all_findings;
        settings.cse.mode = self.cse.unwrap_or(settings.cse.mode);
        Ok(settings)
    }
}

fn read_settings(path: &PathBuf) -> anyhow::Result<Settings> {
    let bytes = std::fs::read(path)?;
    let (settings, errors) = Settings::default().with(&serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?);
    anyhow::ensure!(errors.is_empty(), errors.join("; "));
    Ok(settings)
}

//! Makes a dump from a source file. A first run stops after instruction selection, and tells which functions there are and
//! what their attributes became. A second prints every pass.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use itertools::Itertools;
use mir_db::{Document, Options};
use mir_syntax::record::Record;

use super::Llvm;
use super::flags::{self, Author};
use crate::programs::{self, Finished};

/// A dump may take this many times as long as a run of `llc` on one test.
const PATIENCE: u32 = 20;
/// How many lines of a compiler's message are shown.
const MESSAGE_LINES: usize = 40;

pub(crate) struct Job {
    pub(crate) source: PathBuf,
    /// Where the compiler runs. It is absolute.
    pub(crate) directory: PathBuf,
    pub(crate) flags: Vec<String>,
    pub(crate) author: Author,
    pub(crate) wanted: Wanted,
}

#[derive(Clone)]
pub(crate) enum Wanted {
    All,
    /// Mangled or not.
    Named(Vec<String>),
    /// Those that have code of the source's function on this line, from 1. If there is none, all are taken.
    AtLine(u32),
}

pub(crate) struct Dump {
    pub(crate) text: String,
    /// Empty for all.
    pub(crate) functions: Vec<String>,
    pub(crate) dropped_flags: Vec<String>,
}

pub(crate) fn is_ir(source: &Path) -> bool {
    source.extension().is_some_and(|ending| ending == "ll" || ending == "bc")
}

impl Llvm {
    pub(crate) fn dump(&self, job: &Job, options: &Arc<Options>) -> anyhow::Result<Dump> {
        let path = job.directory.join(&job.source);
        ensure!(
            path.metadata().with_context(|| format!("cannot read {}", job.source.display()))?.is_file(),
            "{} is not a file",
            job.source.display()
        );
        let is_ir = is_ir(&job.source);
        let program = self.tool(if is_ir { "llc" } else { "clang" });
        ensure!(
            program.is_file(),
            "{} has no bin/clang; name an LLVM that has, or give a .ll file",
            self.folder.display()
        );
        let mut sifted = if is_ir { flags::for_llc(&job.flags) } else { flags::for_clang(&job.flags, job.author) };
        if !is_ir {
            add_defaults(&mut sifted.kept, &job.source);
        }
        let command = |flags: &[String], options: &[String]| {
            let mut command = self.command(&program);
            command.current_dir(&job.directory).args(flags);
            options.iter().for_each(|option| _ = command.args((!is_ir).then_some("-mllvm")).arg(option));
            // A name must not pass for a flag, or for a file of flags.
            let is_plain = !job.source.to_string_lossy().starts_with(['-', '@']);
            command.args(["-o", "-"]).arg(if is_plain { &job.source } else { &path });
            command
        };

        let mut listing = command(&without_stops(&sifted.kept), &["-stop-before=finalize-isel".to_owned()]);
        let selected = Document::new(self.compile(&mut listing)?.stdout, options.clone());
        ensure!(
            selected.function_count() > 0,
            "{} has no function that is compiled to machine code",
            job.source.display()
        );
        let functions = choose(&selected, job, &path)?;
        let filter = (!functions.is_empty()).then(|| format!("-filter-print-funcs={}", functions.join(",")));
        let mut printing =
            command(&sifted.kept, &Vec::from_iter(["-print-after-all".to_owned()].into_iter().chain(filter)));
        let log = self.compile(&mut printing)?.stderr;

        let words = [printing.get_program()]
            .into_iter()
            .chain(printing.get_args())
            .map(|word| word.to_string_lossy())
            .collect_vec();
        let record = Record {
            directory: job.directory.to_string_lossy().into(),
            source: job.source.to_string_lossy().into(),
            command: shlex::try_join(words.iter().map(|word| &**word))?,
        };
        let text = format!("{record}{}{log}", selected.module_outline(&functions).unwrap_or_default());
        Ok(Dump { text, functions, dropped_flags: sifted.dropped })
    }

    fn compile(&self, command: &mut Command) -> anyhow::Result<Finished> {
        let done = programs::run(command, "", self.time_limit * PATIENCE)?;
        if !done.status.success() {
            // A late failure comes after the printings of the passes before it.
            let said = done
                .stderr
                .rsplit_once("# End machine code")
                .map_or(&*done.stderr, |(_, rest)| rest.split_once('\n').unwrap_or_default().1);
            let name = Path::new(command.get_program()).file_stem().unwrap_or_default().display();
            bail!("{name} failed with {}:\n{}", done.status, said.trim().lines().take(MESSAGE_LINES).join("\n"));
        }
        Ok(done)
    }
}

fn add_defaults(flags: &mut Vec<String>, source: &Path) {
    let has = |test: fn(&str) -> bool| flags.iter().any(|flag| test(flag));
    let is_offloaded = source.extension().is_some_and(|ending| ending == "hip" || ending == "cu")
        || has(|it| it.starts_with("--offload-arch"));
    let defaults = [
        ("-g", !has(|it| it.starts_with("-g") && !it.starts_with("-gcc") && !it.starts_with("-global"))),
        ("-fno-discard-value-names", !has(|it| it == "-fdiscard-value-names")),
        (
            "--offload-device-only",
            is_offloaded && !has(|it| it.ends_with("-host-only") || it.ends_with("-device-only")),
        ),
    ];
    flags.extend(defaults.into_iter().filter(|&(_, is_due)| is_due).map(|(flag, _)| flag.to_owned()));
    flags.extend(["-S", "-w", "-fno-crash-diagnostics"].map(str::to_owned));
}

/// LLVM takes only one place to stop at.
fn without_stops(flags: &[String]) -> Vec<String> {
    let is_stop = |flag: &String| flag.trim_start_matches('-').starts_with("stop-");
    let groups = flags
        .chunk_by(|first, next| first == "-mllvm" || is_stop(first) && !first.contains('=') && !next.starts_with('-'));
    groups.filter(|group| !group.iter().any(is_stop)).flatten().cloned().collect()
}

/// The names of the functions to print, or none for all.
fn choose(selected: &Document, job: &Job, path: &Path) -> anyhow::Result<Vec<String>> {
    let chosen = match &job.wanted {
        Wanted::All => Vec::new(),
        Wanted::Named(names) => {
            let each = names.iter().map(|name| selected.functions_named(Some(name))).flatten_ok();
            each.try_collect().map_err(|reason| {
                anyhow!("{}: {reason}; one that is always inlined has no code of its own", job.source.display())
            })?
        }
        &Wanted::AtLine(line) if is_ir(path) => {
            let text = crate::files::read_text(path, drop)?.0;
            let offset = mir_syntax::lines(&text).nth(line as usize - 1).map(|line| line.range().start());
            let all = mir_syntax::ir_printing::definitions(&text);
            let here = all.iter().find(|(_, range)| offset.is_some_and(|offset| range.contains_inclusive(offset)));
            here.map_or_else(Vec::new, |(name, _)| selected.named(Some(name)).to_vec())
        }
        &Wanted::AtLine(line) => {
            selected.functions_with_line(line, |file| Path::new(&*file.file).file_name() == path.file_name())
        }
    };
    let names = chosen.into_iter().filter_map(|function| Some(selected.function_name(function)?.0.to_owned()));
    Ok(names.collect())
}

//! Builds the extractor against the user's LLVM, runs it, and stores what it writes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::Llvm;
use crate::interruption::{self, ScratchFolder};
use crate::programs::{self, Finished};

const OLDEST_VERSION: u32 = 19;
/// For each step. A debug build of LLVM is very slow.
const TIME_LIMIT: Duration = Duration::from_secs(2 * 3600);
/// The description of what all targets share.
const GENERIC: &str = "generic";

pub(crate) enum Event<'a> {
    /// A stage begins, with this many steps.
    Stage(&'a str, usize),
    Step,
    /// Something that cannot be had from this LLVM.
    Lack(&'a str),
}

pub(crate) struct Described {
    pub(crate) version: String,
    pub(crate) architectures: Vec<String>,
    pub(crate) store: PathBuf,
}

/// `wanted` names architectures; if it is empty, all are described.
pub(crate) fn describe(
    llvm: &Llvm,
    wanted: &[String],
    with_assembly: bool,
    tell: impl Fn(Event<'_>) + Sync,
) -> anyhow::Result<Described> {
    ensure!(cfg!(unix), "the extractor needs Linux or macOS; descriptions made there can be named with --description");
    let version = version(llvm)?;
    tell(Event::Stage("Building the extractor", 1));
    let scratch = ScratchFolder::new()?;
    let extractor = build(llvm, scratch.path(), &version)?;
    let listed = succeeded(programs::run(llvm.command(&extractor).arg("--list"), "", TIME_LIMIT)?)?;
    let all = listed.lines().filter(|&name| name != GENERIC).collect_vec();
    if let Some(unknown) = wanted.iter().find(|name| !all.contains(&name.as_str())) {
        bail!("this LLVM has no architecture `{unknown}`, only {}", all.join(", "));
    }
    let chosen =
        listed.lines().filter(|&name| name == GENERIC || wanted.is_empty() || wanted.iter().any(|it| it == name));

    // Returns those that it succeeded for.
    let stage = |title: &str, option: Option<&str>, names: Vec<&'_ str>| -> Vec<String> {
        tell(Event::Stage(title, names.len()));
        let one = |name: &str| {
            let done =
                programs::run(llvm.command(&extractor).args(option).arg(scratch.path()).arg(name), "", TIME_LIMIT);
            let said = done.iter().flat_map(|done| done.stderr.lines()).filter_map(|it| it.strip_prefix("extract: "));
            if option.is_some() {
                said.for_each(|lack| tell(Event::Lack(lack)));
            }
            let done = done.and_then(succeeded);
            done.as_ref().err().inspect(|error| tell(Event::Lack(&format!("{title}: {name} failed: {error}"))));
            tell(Event::Step);
            done.ok().map(|_| name.to_owned())
        };
        names.into_par_iter().with_max_len(1).filter_map(one).collect()
    };
    let mut described = stage("Reading the tables", Some("--no-assembly"), chosen.collect());
    ensure!(described.iter().any(|name| name != GENERIC), "no architecture of LLVM {version} could be described");
    let store = keep(llvm, scratch.path(), &described).context("cannot store the descriptions")?;
    described.retain(|name| name != GENERIC);
    if with_assembly {
        let learnt = stage("Learning the assembly", None, described.iter().map(String::as_str).collect());
        keep(llvm, scratch.path(), &learnt).context("cannot store the descriptions")?;
    }
    Ok(Described { version, architectures: described, store })
}

fn version(llvm: &Llvm) -> anyhow::Result<String> {
    let config = llvm.tool("llvm-config");
    ensure!(config.is_file(), "there is no {}; build it, or install LLVM's headers and libraries", config.display());
    let version = succeeded(programs::run(llvm.command(&config).arg("--version"), "", llvm.time_limit)?)?;
    let version = version.trim().to_owned();
    ensure!(
        version
            .split('.')
            .next()
            .and_then(|major| major.parse().ok())
            .is_some_and(|major: u32| major >= OLDEST_VERSION),
        "LLVM {version} cannot be described, as the extractor needs {OLDEST_VERSION} or later; its llc can still be the judge"
    );
    Ok(version)
}

fn build(llvm: &Llvm, folder: &Path, version: &str) -> anyhow::Result<PathBuf> {
    for (name, text) in mir_db::EXTRACTOR {
        std::fs::write(folder.join(name), text)?;
    }
    let mut make = llvm.command(Path::new("make"));
    // A compiler that is killed leaves its temporary files.
    make.current_dir(folder).env("TMPDIR", folder).args([
        "--silent",
        "LLVM_CONFIG=llvm-config",
        "BUILD=.",
        "./extract",
    ]);
    succeeded(programs::run(&mut make, "", TIME_LIMIT)?).with_context(|| {
        format!("the extractor, which is tested with LLVM 19, 21 and 22, does not build against {version}")
    })?;
    Ok(folder.join("extract"))
}

/// Descriptions of an earlier build go, so that those in the store always agree.
fn keep(llvm: &Llvm, from: &Path, names: &[String]) -> anyhow::Result<PathBuf> {
    let _until_stored = interruption::defer();
    let store = llvm.store()?;
    std::fs::create_dir_all(&store)?;
    if llvm.has_moved_on().is_some() {
        llvm.descriptions().iter().try_for_each(std::fs::remove_file)?;
    }
    for file in names.iter().map(|name| format!("{name}.mirtarget")) {
        let copy = tempfile::NamedTempFile::new_in(&store)?;
        std::fs::copy(from.join(&file), &copy)?;
        copy.persist(store.join(file))?;
    }
    llvm.write_stamp()?;
    Ok(store)
}

/// Standard output, or else the first line that tells why not.
fn succeeded(done: Finished) -> anyhow::Result<String> {
    let is_telling = |line: &&str| ["error", "undefined", "cannot", "No such file"].iter().any(|it| line.contains(it));
    let reason = || done.stderr.lines().find(is_telling).map_or_else(|| done.status.to_string(), str::to_owned);
    ensure!(done.status.success(), reason());
    Ok(done.stdout)
}

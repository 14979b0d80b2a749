//! A source file's flags, from the `compile_commands.json` of its build. The compiler that it names is never run.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;

use crate::files::read_text;

const NAME: &str = "compile_commands.json";
const LAUNCHERS: [&str; 5] = ["ccache", "sccache", "distcc", "icecc", "env"];

#[derive(Deserialize)]
struct Entry {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The folder to compile in, and the flags. The file is looked for in each folder from that of `source` up to `root`, and
/// in a `build` there. Outside `root` nothing is trusted.
pub(super) fn flags_of(source: &Path, root: &Path) -> anyhow::Result<Option<(PathBuf, Vec<String>)>> {
    let folders = source.ancestors().skip(1).take_while(|folder| root.is_absolute() && folder.starts_with(root));
    let real = dunce::canonicalize(source)?;
    let is_source =
        |path: PathBuf| path.file_name() == source.file_name() && dunce::canonicalize(path).is_ok_and(|it| it == real);
    for path in
        folders.flat_map(|folder| [folder.join(NAME), folder.join("build").join(NAME)]).filter(|it| it.is_file())
    {
        let read = || {
            anyhow::Ok(serde_json::from_str::<Vec<Entry>>(read_text(&path, drop)?.0.trim_start_matches('\u{feff}'))?)
        };
        for entry in read().with_context(|| format!("cannot read {}", path.display()))? {
            let directory = path.parent().unwrap_or(root).join(&entry.directory);
            if is_source(directory.join(&entry.file)) {
                let words = entry.arguments.or_else(|| split(&entry.command?));
                let words = words.with_context(|| {
                    format!("{} has no command for {} that can be read", path.display(), source.display())
                })?;
                let mut flags = flags(&words, &directory)?;
                flags.retain(|word| !is_source(directory.join(word)));
                return Ok(Some((directory, flags)));
            }
        }
    }
    Ok(None)
}

fn split(command: &str) -> Option<Vec<String>> {
    // On Windows a backslash parts folders, and escapes only a quote.
    if cfg!(windows) {
        shlex::split(&command.replace('\\', r"\\").replace(r#"\\""#, r#"\""#))
    } else {
        shlex::split(command)
    }
}

/// What follows the compiler, with what its name implies, and with the contents of each `@FILE`.
fn flags(words: &[String], directory: &Path) -> anyhow::Result<Vec<String>> {
    let stem = |word: &str| word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe").to_owned();
    let mut words = words.iter().skip_while(|word| LAUNCHERS.contains(&&*stem(word)) || word.contains('='));
    let compiler = words.next().map(|word| stem(word)).unwrap_or_default();
    ensure!(
        !matches!(&*compiler, "cl" | "clang-cl"),
        "the flags of {compiler} are not understood; run `mir-lsp dump` with clang's"
    );
    let triple = ["-gcc", "-g++", "-clang", "-cc", "-c++"].iter().find_map(|name| Some(compiler.split_once(name)?.0));
    let mut flags = Vec::from_iter(triple.filter(|it| it.contains('-')).map(|triple| format!("--target={triple}")));
    flags.extend(compiler.contains("++").then(|| "--driver-mode=g++".to_owned()));
    for word in words.filter(|&word| word != "--") {
        let file = word.strip_prefix('@').map(|name| directory.join(name)).filter(|path| path.is_file());
        flags
            .extend(file.and_then(|path| split(&read_text(&path, drop).ok()?.0)).unwrap_or_else(|| vec![word.clone()]));
    }
    Ok(flags)
}

//! Finds and reads the files that a command is given.

use std::collections::HashMap;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use mir_db::{ByteString, Document};
use mir_syntax::{LineIndex, Place, TextRange, TextSize};
use rayon::prelude::*;

use super::{Environment, progress};
pub(super) use crate::files::is_stdin;
use crate::files::{map_text, read_text};

/// The functions that a command is about.
#[derive(clap::Args, Default)]
pub(super) struct Selection {
    /// Only this function, by its mangled or demangled name
    #[arg(long, value_name = "NAME")]
    pub(super) function: Option<String>,
    /// In a dump, only what this pass made, such as machine-cse; machine-cp,1 is its second run
    #[arg(long, value_name = "NAME")]
    pub(super) pass: Option<String>,
}

/// A file that has been read and split.
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) text: ByteString,
    /// `text` is the file's own bytes, byte-order mark included, so it can be written back.
    pub(super) is_exact: bool,
    /// Nothing waits to be printed before its results, so they may be written as they come.
    pub(super) is_alone: bool,
    pub(super) document: Document,
    index: LineIndex,
}

/// The files that `paths` name, with each folder replaced by the `.mir` files below it.
pub(super) fn files(paths: &[PathBuf]) -> Vec<anyhow::Result<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if is_stdin(path) || !path.is_dir() {
            files.push(Ok(path.clone()));
            continue;
        }
        let before = files.len();
        for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
            match entry.map(walkdir::DirEntry::into_path) {
                Ok(file) if file.extension().is_some_and(|ending| ending == "mir") && file.is_file() => {
                    files.push(Ok(file))
                }
                Ok(_) => {}
                Err(error) => files.push(Err(anyhow!("{error}"))),
            }
        }
        if files.len() == before {
            files.push(Err(anyhow!("{} holds no .mir file", path.display())));
        }
    }
    files
}

impl Selection {
    pub(super) fn is_all(&self) -> bool {
        self.function.is_none() && self.pass.is_none()
    }

    /// In order. It fails if a name matches nothing.
    pub(super) fn apply(&self, source: &Source) -> anyhow::Result<Vec<usize>> {
        let document = &source.document;
        let named = document.functions_named(self.function.as_deref());
        let chosen = match &self.pass {
            Some(pass) => named.and_then(|named| document.made_by(&named, pass)),
            None => named,
        };
        chosen.map_err(|reason| anyhow!("{}: {reason}", source.name()))
    }

    /// Each function's label and position, in order. Of its printings the last counts, even if it is cut off.
    pub(super) fn last_versions(&self, source: &Source) -> anyhow::Result<Vec<(String, usize)>> {
        Ok(last_of_each(&source.document, self.apply(source)?))
    }
}

/// The label and the position of the last of `functions` with each label, in order.
pub(super) fn last_of_each(document: &Document, functions: impl IntoIterator<Item = usize>) -> Vec<(String, usize)> {
    let named = functions.into_iter().filter(|&function| document.function_name(function).is_some());
    let mut labelled: Vec<_> = named.map(|it| (document.function_label(it), it)).collect();
    let last: HashMap<_, _> = labelled.iter().cloned().collect();
    labelled.retain(|(name, function)| last[name] == *function);
    labelled
}

impl Source {
    pub(super) fn read(path: &Path, environment: &Environment) -> anyhow::Result<Self> {
        if is_stdin(path) && std::io::stdin().is_terminal() {
            progress::end();
        }
        let read = || read_text(path, drop).map(|(text, is_exact)| (text.into(), is_exact));
        let (text, is_exact): (ByteString, _) = map_text(path)
            .map_or_else(read, |text| Ok((text, true)))
            .with_context(|| format!("cannot read {}", path.display()))?;
        let (document, index) = rayon::join(
            || Document::new(text.clone(), environment.options.clone()),
            || LineIndex::new(text.strip_prefix('\u{feff}').unwrap_or(&text)),
        );
        Ok(Self { path: path.to_owned(), text, is_exact, is_alone: false, document, index })
    }

    /// Lets `work` compute what will be asked of `functions`, on every core.
    pub(super) fn prepare(&self, functions: &[usize], work: impl Fn(&Document, usize) + Sync) {
        let document = &self.document;
        let (_, functions) = rayon::join(
            || functions.first().map(|&first| document.prepare_target(first)),
            || {
                let functions = document.work_order(functions);
                functions.par_iter().for_each(|&function| mir_ide::prepare_text(document, function));
                functions
            },
        );
        rayon::join(|| progress::each(document, &functions, &work), || document.prepare_messages());
    }

    /// The path, fit to print.
    pub(super) fn name(&self) -> String {
        if is_stdin(&self.path) {
            "<stdin>".into()
        } else {
            super::output::printable(&self.path.to_string_lossy()).into()
        }
    }

    /// Each line without its end, and the first without a byte-order mark. There is at least one.
    pub(super) fn lines(&self) -> impl Iterator<Item = TextRange> {
        let (text, start) = self.after_mark();
        let lines = mir_syntax::lines(text).map(move |line| line.range() + start);
        lines.chain(text.is_empty().then_some(TextRange::empty(start)))
    }

    /// The one of those that holds `offset`.
    pub(super) fn line_at(&self, offset: TextSize) -> TextRange {
        let (text, start) = self.after_mark();
        let last = text.strip_suffix('\n').unwrap_or(text);
        let last = last.strip_suffix('\r').unwrap_or(last);
        mir_syntax::line_at(last, offset.max(start) - start).range() + start
    }

    /// Counted from 1.
    pub(super) fn line_of(&self, offset: TextSize) -> u32 {
        self.place(offset).line
    }

    /// Counted from 1, in characters.
    pub(super) fn column_of(&self, offset: TextSize) -> u32 {
        self.place(offset).column
    }

    fn place(&self, offset: TextSize) -> Place {
        let (text, start) = self.after_mark();
        self.index.place(text, offset.max(start) - start)
    }

    /// The text without a byte-order mark, and its offset.
    fn after_mark(&self) -> (&str, TextSize) {
        let text = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
        (text, TextSize::of(&*self.text) - TextSize::of(text))
    }
}

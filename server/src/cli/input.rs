//! Finds and reads the files that a command is given.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, anyhow};
use mir_analysis::{ByteString, Document, TextRange, TextSize};

use super::Environment;
pub(super) use crate::files::is_stdin;
use crate::files::read_text;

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
    pub(super) document: Document,
    lines: OnceLock<Vec<TextRange>>,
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
}

impl Source {
    pub(super) fn read(path: &Path, environment: &Environment) -> anyhow::Result<Self> {
        let (text, is_exact) = read_text(path, drop).with_context(|| format!("cannot read {}", path.display()))?;
        let text = ByteString::from(text);
        let document = Document::new(text.clone(), environment.options.clone());
        Ok(Self { path: path.to_owned(), text, is_exact, document, lines: OnceLock::new() })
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
    pub(super) fn lines(&self) -> &[TextRange] {
        self.lines.get_or_init(|| {
            let text = self.text.strip_prefix('\u{feff}').unwrap_or(&self.text);
            let start = TextSize::of(&*self.text) - TextSize::of(text);
            let mut lines: Vec<_> = mir_analysis::lines(text).map(|line| line.range() + start).collect();
            if lines.is_empty() {
                lines.push(TextRange::empty(start));
            }
            lines
        })
    }

    /// Counted from 1.
    pub(super) fn line_of(&self, offset: TextSize) -> u32 {
        self.lines().partition_point(|line| line.start() <= offset).max(1) as u32
    }

    /// Counted from 1, in characters.
    pub(super) fn column_of(&self, offset: TextSize) -> u32 {
        let start = self.lines()[self.line_of(offset) as usize - 1].start();
        self.text[TextRange::new(start.min(offset), offset)].chars().count() as u32 + 1
    }
}

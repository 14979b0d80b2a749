//! Finds and reads the files that a command is given.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, ensure};
use mir_analysis::{ByteString, Document, TextRange, TextSize};

use super::Environment;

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
                Err(error) => files.push(Err(anyhow::anyhow!("{error}"))),
            }
        }
        if files.len() == before {
            files.push(Err(anyhow::anyhow!("{} holds no .mir file", path.display())));
        }
    }
    files
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Source {
    pub(super) fn read(path: &Path, environment: &Environment) -> anyhow::Result<Self> {
        let (text, is_exact) = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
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

/// The text, and whether it is exact.
fn read_text(path: &Path) -> anyhow::Result<(String, bool)> {
    let limit = Document::MAX_LEN as u64;
    let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
    let mut bytes = Vec::new();
    if is_stdin(path) {
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = std::fs::File::open(path)?;
        let size = file.metadata()?.len();
        ensure!(size <= limit, too_large());
        bytes.reserve(size as usize);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() as u64 <= limit, too_large());
    if let Cow::Owned(converted) = encoding_rs::UTF_8.decode(&bytes).0 {
        ensure!(converted.len() as u64 <= limit, too_large());
        return Ok((converted, false));
    }
    Ok((String::from_utf8(bytes)?, true))
}

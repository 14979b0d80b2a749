//! Asks the client to show a message, a line, or a text that is written to a file for it.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, anyhow};
use itertools::Itertools;
use tower_lsp::lsp_types::*;

use super::session::Server;
use super::uris;
use crate::interruption::ScratchFolder;

/// Of a file that is named after a function.
const LONGEST_STEM: usize = 60;

impl Server {
    pub(super) fn tell(&self, kind: MessageType, message: &str) {
        let client = self.client.clone();
        let message = format!("mir-lsp: {message}");
        tokio::spawn(async move { client.show_message(kind, message).await });
    }

    pub(super) fn warn(&self, errors: impl IntoIterator<Item = String>) {
        let message = errors.into_iter().join("; ");
        if !message.is_empty() {
            log::warn!("{message}");
            self.tell(MessageType::WARNING, &message);
        }
    }

    /// For what would otherwise be said on every save.
    pub(super) fn warn_once(&self, errors: impl IntoIterator<Item = String>) {
        let new = errors.into_iter().filter(|error| self.session().warned.insert(error.clone())).collect_vec();
        self.warn(new);
    }

    pub(super) fn show(&self, uri: Url, line: u32) {
        let selection = Some(Range::new(Position::new(line, 0), Position::new(line, 0)));
        let client = self.client.clone();
        let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
        tokio::spawn(async move { client.show_document(params).await });
    }

    /// The file lasts as long as the server. Colour codes are left out.
    pub(super) fn write_scratch(&self, ending: &str, text: &str) -> anyhow::Result<Url> {
        let scratch = &mut self.session().scratch;
        let folder = match scratch {
            Some(folder) => folder,
            None => scratch.insert(ScratchFolder::new()?),
        };
        let (mut file, path) =
            tempfile::Builder::new().prefix("pass-").suffix(ending).tempfile_in(folder.path())?.keep()?;
        write!(file, "{}", anstream::adapter::strip_str(text))?;
        uri_of(&path)
    }

    /// A new `.mir` file in the folder of `neighbour`, or else of the workspace. No file is replaced.
    pub(super) fn write_beside(&self, neighbour: &Url, name: &str, text: &str) -> anyhow::Result<Url> {
        let beside = uris::path(neighbour).ok().and_then(|path| Some(path.parent()?.to_owned()));
        let folder = std::path::absolute(beside.unwrap_or_else(|| self.session().root.join(".")))?;
        let stem: String =
            name.chars().take(LONGEST_STEM).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        let mut path = folder.join(format!("{stem}.mir"));
        for number in 2.. {
            match File::create_new(&path).and_then(|mut file| file.write_all(text.as_bytes())) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    path.set_file_name(format!("{stem}-{number}.mir"))
                }
                done => {
                    done.with_context(|| format!("cannot write {}", path.display()))?;
                    break;
                }
            }
        }
        uri_of(&path)
    }
}

fn uri_of(path: &Path) -> anyhow::Result<Url> {
    Url::from_file_path(path).map_err(|()| anyhow!("{} is no absolute path", path.display()))
}

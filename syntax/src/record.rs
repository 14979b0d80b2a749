//! The lines with which `mir-lsp dump` starts a dump. They say how it was made, and the outline of the IR module that
//! follows them gives each function its target.

use crate::lines;
use crate::module::{quote, unquote};

/// With the version of the format.
const BANNER: &str = "; *** IR Dump Made by mir-lsp, format 1 ***";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Record {
    /// Where the compiler ran.
    pub directory: String,
    pub source: String,
    /// For people to read. It is never run.
    pub command: String,
}

impl Record {
    pub fn starts(text: &str) -> bool {
        text.starts_with(BANNER)
    }

    pub fn read(text: &str) -> Option<Self> {
        let value = |key| lines(text).take(4).find_map(|line| line.content().strip_prefix(key));
        Self::starts(text).then(|| Self {
            directory: value("; directory: ").map(unquote).unwrap_or_default().into(),
            source: value("; source: ").map(unquote).unwrap_or_default().into(),
            command: value("; command: ").unwrap_or_default().into(),
        })
    }
}

impl std::fmt::Display for Record {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(out, "{BANNER}\n; directory: {}\n; source: {}", quote(&self.directory), quote(&self.source))?;
        writeln!(out, "; command: {}", self.command.replace(char::is_control, " "))
    }
}

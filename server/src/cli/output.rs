//! Writing to a terminal or a pipe.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use anstyle::AnsiColor;

pub(super) fn keeps_colour() -> bool {
    anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

/// Writes in one piece, with colour only on a terminal.
pub(super) fn write_stdout(text: &str) -> io::Result<()> {
    match !text.contains('\u{1b}') || keeps_colour() {
        true => write_exactly(text),
        false => write_exactly(&anstream::adapter::strip_str(text).to_string()),
    }
}

/// A reader that has left, as `head` does, is no error, and does not change the exit status.
pub(super) fn write_exactly(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub(super) fn complain(error: &anyhow::Error) {
    let red = AnsiColor::Red.on_default().bold();
    _ = writeln!(anstream::stderr(), "{red}error{red:#}: {}", printable(&format!("{error:#}")));
}

/// The user's text without the control characters that would steer a terminal.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

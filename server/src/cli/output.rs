//! Writing to a terminal or a pipe.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use anstyle::AnsiColor;

use super::progress;

/// Making the stream also switches colour codes on in a Windows console.
pub(super) fn keeps_colour() -> bool {
    anstream::AutoStream::auto(io::stdout()).current_choice() == anstream::ColorChoice::AlwaysAnsi
}

/// Writes in one piece, with colour only on a terminal. No colour code of ours has a C1 control, so those are replaced.
pub(super) fn write_stdout(text: &str) -> io::Result<()> {
    let text = &*replace_c1_controls(text, |_| "\u{fffd}".to_owned());
    match !text.contains('\u{1b}') || keeps_colour() {
        true => write_exactly(text),
        false => write_exactly(&anstream::adapter::strip_str(text).to_string()),
    }
}

/// A reader that has left, as `head` does, is no error, and does not change the exit status.
pub(super) fn write_exactly(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout();
    match progress::suspend(|| stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush())) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub(super) fn write_stderr(text: &str) {
    _ = progress::suspend(|| anstream::stderr().write_all(text.as_bytes()));
}

/// JSON in which every control character is escaped.
pub(super) fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    Ok(match replace_c1_controls(&json, |control| format!("\\u{:04x}", u32::from(control))) {
        Cow::Owned(escaped) => escaped,
        Cow::Borrowed(_) => json,
    })
}

pub(super) fn json_line(value: &impl serde::Serialize) -> serde_json::Result<String> {
    Ok(json(value)? + "\n")
}

/// A terminal may take U+009B for `ESC [`.
fn replace_c1_controls(text: &str, with: impl Fn(char) -> String) -> Cow<'_, str> {
    // In UTF-8 they are this byte and one below 0xa0.
    let bytes = text.as_bytes();
    if !bytes.contains(&0xc2) || !bytes.windows(2).any(|pair| pair[0] == 0xc2 && pair[1] < 0xa0) {
        return text.into();
    }
    let controls = ('\u{80}'..='\u{9f}').filter(|&control| text.contains(control));
    controls.fold(text.into(), |text, control| text.replace(control, &with(control)).into())
}

pub(super) fn complain(error: &anyhow::Error) {
    let red = AnsiColor::Red.on_default().bold();
    write_stderr(&format!("{red}error{red:#}: {}\n", printable(&format!("{error:#}"))));
}

/// For an error that quotes another program.
pub(super) fn complain_in_lines(error: &anyhow::Error) {
    let text = format!("{error:#}");
    let mut lines = text.lines();
    complain(&anyhow::anyhow!("{}", lines.next().unwrap_or_default()));
    lines.for_each(|line| write_stderr(&format!("{}\n", printable(line))));
}

pub(super) fn warn(message: &str) {
    let yellow = AnsiColor::Yellow.on_default().bold();
    write_stderr(&format!("{yellow}warning{yellow:#}: {}\n", printable(message)));
}

/// The user's text without the control characters that would steer a terminal.
pub(super) fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() && c != '\t';
    if text.contains(steers) { text.replace(steers, "\u{fffd}").into() } else { text.into() }
}

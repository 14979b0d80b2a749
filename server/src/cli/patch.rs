//! Unified diffs that `patch -p0` and `git apply -p0` take.

use std::fmt::Write;
use std::io::IsTerminal;
use std::time::Duration;

use anstyle::{AnsiColor, Style};

use super::batch::Output;
use super::input::{Source, is_stdin};
use super::output::printable;

/// After this long the diff is still right, but may not be the shortest.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);

/// Puts the change from `source` to `new` in `output`: exact for `patch`, or coloured and printable for a terminal.
pub(super) fn show(source: &Source, new: &str, output: &mut Output) {
    let text = unified(source, new);
    output.is_exact = !std::io::stdout().is_terminal();
    output.text = if output.is_exact { text } else { text.lines().map(coloured).collect() };
}

fn unified(source: &Source, new: &str) -> String {
    // Only a line feed ends a line of a patch.
    let [old, new] = [&*source.text, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let diff = similar::TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let mut text = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        _ = writeln!(text, "{}", hunk.header());
        for change in hunk.iter_changes() {
            let end = if change.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            _ = write!(text, "{}{}{end}", change.tag(), change.value());
        }
    }
    if text.is_empty() { text } else { format!("--- {0}\n+++ {0}\n{text}", header_name(source)) }
}

/// The path, quoted as in C unless it is plain.
fn header_name(source: &Source) -> String {
    let bytes = source.path.as_os_str().as_encoded_bytes();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    if is_stdin(&source.path) || bytes.iter().all(is_plain) {
        return source.name();
    }
    let escaped =
        |byte: &u8| if is_plain(byte) || *byte == b' ' { char::from(*byte).into() } else { format!("\\{byte:03o}") };
    format!("\"{}\"", bytes.iter().map(escaped).collect::<String>())
}

fn coloured(line: &str) -> String {
    let style = match line.as_bytes().first() {
        Some(b'-') => AnsiColor::Red.on_default(),
        Some(b'+') => AnsiColor::Green.on_default(),
        Some(b'@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    };
    format!("{style}{}{style:#}\n", printable(line))
}

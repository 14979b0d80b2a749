//! Unified diffs that `patch -p0` and `git apply -p0` take.

use std::fmt::Write;
use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};
use similar::udiff::UnifiedHunkHeader;

use super::batch::Output;
use super::input::{Source, is_stdin};
use super::output::printable;
use mir_db::line_diff;

const CONTEXT_LINES: usize = 3;

/// Puts the change from `source` to `new` in `output`: exact for `patch`, or coloured and printable for a terminal.
pub(super) fn show(source: &Source, new: &str, output: &mut Output) {
    let text = unified(source, new);
    output.is_exact = !std::io::stdout().is_terminal();
    output.text = if output.is_exact { text } else { text.lines().map(coloured).collect() };
}

fn unified(source: &Source, new: &str) -> String {
    // Only a line feed ends a line of a patch.
    let [old, new] = [&*source.text, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut text = String::new();
    for hunk in similar::group_diff_ops(line_diff::diff(&old, &new), CONTEXT_LINES) {
        _ = writeln!(text, "{}", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            let end = if change.value().ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
            _ = write!(text, "{}{}{end}", change.tag(), change.value());
        }
    }
    if text.is_empty() { text } else { format!("--- {0}\n+++ {0}\n{text}", header_name(source)) }
}

/// The path with `/` between its parts, quoted as in C unless it is plain.
fn header_name(source: &Source) -> String {
    if is_stdin(&source.path) {
        return source.name();
    }
    let bytes = source.path.as_os_str().as_encoded_bytes().iter();
    let bytes: Vec<_> = bytes.map(|&byte| if std::path::is_separator(byte.into()) { b'/' } else { byte }).collect();
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    let escaped =
        |byte: &u8| if is_plain(byte) || *byte == b' ' { char::from(*byte).into() } else { format!("\\{byte:03o}") };
    let name: String = bytes.iter().map(escaped).collect();
    if bytes.iter().all(is_plain) { name } else { format!("\"{name}\"") }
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

//! The frames on standard input and output.
//!
//! tower-lsp's own reader quits at the first malformed frame or lone surrogate, and copies a large text several times.

use std::io::{self, BufRead, Read, Write};
use std::thread;
use std::time::Duration;

use mir_db::Document;
use serde_json::Value;
use tokio::sync::mpsc;

/// JSON's escapes make a frame longer than the document in it.
const MAX_FRAME: u64 = 2 * Document::MAX_LEN as u64;
const MAX_HEADER: u64 = 1 << 16;
const LENGTH_HEADER: &str = "content-length:";
/// At the end, a client that takes no piece of this many bytes in this time has stopped reading.
const PIECE: usize = 1 << 16;
const PATIENCE: Duration = Duration::from_secs(2);

/// A frame's JSON, or why it has none.
pub(super) type Incoming = Result<Value, String>;

/// The channel closes when the input ends.
pub(super) fn spawn_reader() -> mpsc::Receiver<Incoming> {
    let (sender, receiver) = mpsc::channel(64);
    thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(Some(frame)) = read(&mut input)
            && sender.blocking_send(frame).is_ok()
        {}
    });
    receiver
}

/// The thread that writes frames. It reports each piece that the client has taken.
pub(super) struct Writer(std::sync::mpsc::Receiver<()>);

impl Writer {
    /// Waits until all is written, or until the client has stopped reading.
    pub(super) fn finish(self) {
        while self.0.recv_timeout(PATIENCE).is_ok() {}
    }
}

/// The thread ends when every sender is gone or the client closes its end.
pub(super) fn spawn_writer() -> (mpsc::UnboundedSender<String>, Writer) {
    let (sender, mut receiver) = mpsc::unbounded_channel::<String>();
    let (progress, reports) = std::sync::mpsc::sync_channel(1);
    thread::spawn(move || -> io::Result<()> {
        let mut output = io::BufWriter::new(io::stdout().lock());
        while let Some(json) = receiver.blocking_recv() {
            write!(output, "Content-Length: {}\r\n\r\n", json.len())?;
            for piece in json.as_bytes().chunks(PIECE) {
                output.write_all(piece)?;
                _ = progress.try_send(());
            }
            output.flush()?;
        }
        Ok(())
    });
    (sender, Writer(reports))
}

/// `None` at the end of the input. After garbage, reading resumes at the next `Content-Length`.
fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut length = None;
    let mut has_header = false;
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        match line.rsplit_once(LENGTH_HEADER) {
            Some((_, value)) => length = value.trim().parse::<u64>().ok(),
            None if line.is_empty() && has_header => break,
            None => {}
        }
        has_header |= !line.is_empty();
    }
    let length = match length {
        Some(length @ ..=MAX_FRAME) => length,
        Some(_) => return Ok(Some(Err(format!("the frame is longer than the limit of {} MiB", MAX_FRAME >> 20)))),
        None => return Ok(Some(Err("the frame has no valid Content-Length".to_owned()))),
    };
    let mut body = Vec::with_capacity(length as usize);
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then(|| parse(&body)))
}

/// Dropping an edit would put the document out of step, so broken characters are replaced and not refused.
fn parse(body: &[u8]) -> Incoming {
    serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))))
        .map_err(|error| format!("the frame is not JSON: {error}"))
}

/// U+FFFD is one UTF-16 unit too, so the client's columns stay right.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (text, length) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (&escape[..12], 12),
            (Some(0xD800..0xE000), _) => ("\u{fffd}", 6),
            _ if escape.starts_with(r"\\") => (r"\\", 2),
            _ => ("\\", 1),
        };
        repaired.extend([before, text]);
        rest = &escape[length..];
    }
    repaired + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let text = parse(br#""\ud83d\ude00 \ud83d \ude00 \\ud83d \ud83d\n""#);
        assert_eq!(text, Ok("😀 \u{fffd} \u{fffd} \\ud83d \u{fffd}\n".into()));
    }
}

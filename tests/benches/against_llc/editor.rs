//! What an editor waits for, timed through the protocol.

use std::path::Path;
use std::time::{Duration, Instant};

use mir_lsp_tests::{Client, File};
use serde_json::{Value, json};

use crate::measure::Usage;

const SCREEN_LINES: usize = 60;

fn open(client: &mut Client, path: &Path) -> File {
    client.open(&std::fs::read_to_string(path).expect("an input"))
}

/// The numbers of the lines that hold an instruction with a result.
fn instruction_lines(text: &str) -> Vec<usize> {
    let mut in_body = false;
    let is_instruction = |&(_, line): &(usize, &str)| {
        in_body = line.starts_with("body:") || (in_body && !line.starts_with("..."));
        in_body && line.starts_with("    ") && line.contains(" = ")
    };
    text.lines().enumerate().filter(is_instruction).map(|(number, _)| number).collect()
}

fn position(line: usize, character: usize) -> Value {
    json!({"line": line, "character": character})
}

fn screen(uri: &str, line: usize) -> Value {
    let top = line.saturating_sub(SCREEN_LINES / 2);
    json!({"textDocument": {"uri": uri}, "range": {"start": position(top, 0), "end": position(top + SCREEN_LINES, 0)}})
}

/// Types a blank at the start of each of `lines`, in one change.
fn type_at(client: &mut Client, file: &mut File, lines: &[usize]) {
    file.version += 1;
    let change = |&line| json!({"range": {"start": position(line, 4), "end": position(line, 4)}, "text": " "});
    let changes: Value = lines.iter().map(change).collect();
    let document = json!({"uri": file.uri, "version": file.version});
    client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
}

/// From each keystroke to the screen's hints. The places are instructions picked at random, so large functions get
/// their share, and each is on the screen before it is edited. The programs take turns at each place.
pub fn keystrokes<const N: usize>(programs: [&Path; N], path: &Path, count: usize) -> [Vec<f64>; N] {
    let mut editors = programs.map(|program| {
        let mut client = Client::start_program(program);
        let file = open(&mut client, path);
        client.diagnostics(&file);
        (client, file, Vec::new())
    });
    let (lines, mut random) = (instruction_lines(&editors[0].1.text), fastrand::Rng::with_seed(1));
    for line in (0..count).map(|_| lines[random.usize(..lines.len())]) {
        for (client, file, times) in &mut editors {
            client.request("textDocument/inlayHint", screen(&file.uri, line));
            let start = Instant::now();
            type_at(client, file, &[line]);
            client.request("textDocument/inlayHint", screen(&file.uri, line));
            times.push(start.elapsed().as_secs_f64());
            client.diagnostics(file);
        }
    }
    editors.map(|(.., times)| times)
}

/// From one change of the first and the last instruction to the screen's hints.
pub fn distant_edits(path: &Path) -> Vec<f64> {
    let mut client = Client::start();
    let mut file = open(&mut client, path);
    client.diagnostics(&file);
    let lines = instruction_lines(&file.text);
    let change = |_| {
        let start = Instant::now();
        type_at(&mut client, &mut file, &[lines[0], lines[lines.len() - 1]]);
        client.request("textDocument/inlayHint", screen(&file.uri, lines[0]));
        let seconds = start.elapsed().as_secs_f64();
        client.diagnostics(&file);
        seconds
    };
    (0..7).map(change).collect()
}

pub fn first_diagnostics(path: &Path) -> f64 {
    mir_lsp_tests::binary();
    let start = Instant::now();
    let mut client = Client::start();
    let file = open(&mut client, path);
    client.diagnostics(&file);
    start.elapsed().as_secs_f64()
}

/// The time from sending the text to having the outline and the hints of the first dumped function's screen, and the
/// peak memory once the diagnostics have come too. Beside them, the megabytes in use a second after closing.
pub fn open_dump(path: &Path) -> (Usage, f64) {
    let text = std::fs::read_to_string(path).expect("an input");
    let line = text.lines().position(|line| line.starts_with("# Machine code")).expect("a function") + SCREEN_LINES / 3;
    let file = File { uri: "file:///dump.txt".into(), text, version: 1 };
    let item = json!({"uri": file.uri, "languageId": "llvm-mir", "version": 1, "text": file.text});
    let frame =
        json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": item}}).to_string();
    let mut client = Client::start();
    let start = Instant::now();
    client.send_frame(&frame);
    let outline = client.send("textDocument/documentSymbol", file.params());
    client.request("textDocument/inlayHint", screen(&file.uri, line));
    client.reply(outline).expect("an outline");
    let seconds = start.elapsed().as_secs_f64();
    client.diagnostics(&file);
    client.notify("textDocument/didClose", file.params());
    std::thread::sleep(Duration::from_secs(1));
    let megabytes = |field| client.memory_kilobytes(field) as f64 * 1.024e-3;
    (Usage { seconds, megabytes: megabytes("VmHWM"), ..Usage::default() }, megabytes("VmRSS"))
}

/// From a keystroke to the completions, the hover on an opcode and the hints, all asked for at once, hints first.
pub fn typing_in_a_long_function(path: &Path) -> [Vec<f64>; 3] {
    let mut client = Client::start();
    let mut file = open(&mut client, path);
    client.diagnostics(&file);
    let (lines, mut times) = (instruction_lines(&file.text), [const { Vec::new() }; 3]);
    for &line in lines.iter().skip(1).step_by(lines.len() / 11) {
        let opcode = file.text.lines().nth(line).and_then(|line| line.find(" = ")).expect("an opcode") + 7;
        let at = json!({"textDocument": {"uri": file.uri}, "position": position(line, opcode)});
        let start = Instant::now();
        type_at(&mut client, &mut file, &[line]);
        let hints = client.send("textDocument/inlayHint", screen(&file.uri, line));
        let requests =
            [client.send("textDocument/completion", at.clone()), client.send("textDocument/hover", at), hints];
        for (id, times) in requests.into_iter().zip(&mut times) {
            assert!(!client.reply(id).expect("an answer").is_null());
            times.push(start.elapsed().as_secs_f64());
        }
        client.diagnostics(&file);
    }
    times
}

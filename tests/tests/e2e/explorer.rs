//! The pass explorer, on a real dump, through the command line and the protocol.

use expect_test::expect;
use mir_lsp_tests::{Client, File, run, workspace};
use serde_json::{Value, json};

const DUMP: &str = "examples/damp-passes.txt";

fn dump() -> String {
    std::fs::read_to_string(workspace().join(DUMP)).unwrap()
}

/// From 1, of the first line with `text` below the first with `banner`.
fn line_of(banner: &str, text: &str) -> usize {
    dump().lines().enumerate().skip_while(|it| !it.1.contains(banner)).find(|it| it.1.contains(text)).unwrap().0 + 1
}

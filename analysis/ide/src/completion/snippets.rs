//! The items that write more than an instruction's own operands: a function, a module, a block, a PHI.

use itertools::Itertools;
use mir_syntax::line_at;

use super::{Completion, List, Request, written};
use crate::HighlightKind::{Block, Symbol};
use crate::indentation::label_indentation;

/// The word, what it makes, and the text, in which `${1:f}` is a placeholder and `$0` the cursor's last place.
const DOCUMENTS: [(&str, &str, &str); 3] = [
    ("function", "A machine function", "---\nname: ${1:f}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    $0\n...\n"),
    ("module", "An IR module", "--- |\n  define void @${1:f}() {\n    ret void\n  }\n...\n$0"),
    (
        "run",
        "A RUN line for one pass",
        "# RUN: llc -mtriple=${1:TRIPLE} -run-pass=${2:none} -verify-machineinstrs -o - %s | FileCheck %s\n$0",
    ),
];

/// For the start of a line that is not indented.
pub(super) fn documents(triple: &str, list: &mut List<'_>) {
    for (word, detail, snippet) in DOCUMENTS {
        if let Some(item) = list.add(word, Symbol) {
            item.detail = Some(detail.into());
            fill(item, snippet.replace("TRIPLE", triple));
        }
    }
}

pub(super) fn block(request: &Request<'_>, list: &mut List<'_>) -> Option<()> {
    let line = line_at(&request.chunk.text, request.offset);
    let indentation = label_indentation(request.chunk, line)?;
    let item = list.add("block", Block)?;
    item.detail = Some("A block with the next number".into());
    fill(item, format!("bb.${{1:{}}}:\n{}  $0", written::first_unused_block(request), indentation.text));
    item.indentation = Some(indentation);
    Some(())
}

/// An input for each predecessor. `result` is the number of its register, unless one is written already.
pub(super) fn fill_phi(request: &Request<'_>, result: Option<u64>, item: &mut Completion) {
    let view = request.document.view(request.function);
    let function = &view.function;
    let predecessors = function.block_at(request.offset).map_or(&[][..], |block| function.cfg.predecessors(block));
    let mut sources = predecessors.iter().unique().map(|&block| function.block_name(block).to_string()).collect_vec();
    sources.extend(sources.is_empty().then(|| "bb.0".into()));
    let inputs = sources.iter().zip(2..).map(|(source, stop)| format!(" ${{{stop}:value}}, %{source}")).join(",");
    let class = if item.label == "PHI" { "${1:class}" } else { "_(${1:type})" };
    let result = result.map(|number| format!("%{number}:{class} = ")).unwrap_or_default();
    fill(item, format!("{result}{}{inputs}", item.label));
}

/// An editor without snippets gets the placeholders' own texts.
fn fill(item: &mut Completion, snippet: String) {
    let without_end = snippet.replace("$0", "");
    let mut pieces = without_end.split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    let rest = pieces.map(|piece| piece.split_once(':').map_or(piece, |(_, rest)| rest).replacen('}', "", 1));
    item.text = Some([first].into_iter().chain(rest).collect());
    item.snippet = Some(snippet);
}

//! The rows of `registers:`. There is one per virtual register, so the form that `llc` writes is read directly, and
//! only other forms go to the YAML library.

use crate::ast::{DiagnosticKind, Function, RegisterRow};
use crate::lines::lines_from;
use crate::yaml::{self, Node};
use crate::{TextRange, range_of, span};

pub(crate) fn parse(text: &str, range: TextRange, function: &mut Function) {
    let text = &text[..range.end().into()];
    let mut lines = lines_from(text, range.start().into()).filter(|line| !line.is_blank_or_comment()).peekable();
    while let Some(first) = lines.next() {
        let starts_row = |line: &crate::Line<'_>| line.indent() <= first.indent() && line.content().starts_with('-');
        let mut last = first;
        while let Some(line) = lines.next_if(|line| !starts_row(line)) {
            last = line;
        }
        let row = first.content_range().cover(last.content_range());
        match plain_row(text, row) {
            Some(row) => function.registers.push(row),
            None => any_rows(text, span(first.start, last.next - first.start), row, function),
        }
    }
}

/// `- { id: 0, class: gr32, preferred-register: '', flags: [  ] }`, with or without its last two keys.
fn plain_row(text: &str, range: TextRange) -> Option<RegisterRow> {
    let rest = text[range].strip_prefix("- { id: ")?;
    let (id, rest) = rest.split_at(rest.bytes().position(|b| !b.is_ascii_digit())?);
    let rest = rest.strip_prefix(", class: ")?;
    let (class, mut rest) = rest.split_at(rest.bytes().position(|b| !b.is_ascii_alphanumeric() && b != b'_')?);
    for key in ["preferred-register: ''", "flags: [  ]"] {
        rest = rest.strip_prefix(',').and_then(|rest| rest.trim_ascii_start().strip_prefix(key)).unwrap_or(rest);
    }
    (rest == " }" && !class.is_empty()).then_some(())?;
    let number = id.parse().ok()?;
    let class = Some(range_of(text, class));
    Some(RegisterRow { range, number, id: range_of(text, id), class, node: None })
}

fn any_rows(text: &str, lines: TextRange, range: TextRange, function: &mut Function) {
    let (node, diagnostic) = yaml::parse(text, lines);
    let rows = node.as_ref().map_or(&[][..], Node::items);
    let mut is_whole = matches!(node, Some(Node { value: yaml::Value::Sequence(_), .. }));
    for row in rows {
        let found = from_node(row, if rows.len() == 1 { range } else { row.range });
        is_whole &= found.is_some();
        function.registers.extend(found);
    }
    function.header_is_broken |= diagnostic.is_some() || !is_whole;
    match diagnostic {
        Some(diagnostic) => function.diagnostics.push(diagnostic),
        None if !is_whole => {
            function.report(DiagnosticKind::Yaml, range, "expected a row such as `- { id: 0, class: _ }`")
        }
        None => {}
    }
}

pub(crate) fn from_node(row: &Node, range: TextRange) -> Option<RegisterRow> {
    let id = row.get("id")?;
    let class = row.get("class").filter(|class| class.scalar().is_some()).map(|class| class.range);
    let number = id.integer()?.try_into().ok()?;
    Some(RegisterRow { range, number, id: id.range, class, node: Some(row.clone().into()) })
}

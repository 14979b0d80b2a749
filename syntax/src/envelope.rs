//! The YAML document around a function's body.
//!
//! The YAML library stops at its first error and is slower than the body's parser, so it gets one top-level entry at a
//! time, and never those that grow with the function: the body, and the plain rows of `registers`.

use crate::ast::{Diagnostic, DiagnosticKind, Function};
use crate::body::reuse::{self, Parsed};
use crate::chunks::{content_lines, is_marker};
use crate::lines::{Line, line_at, lines_from, unindented_lines};
use crate::yaml::{self, Entry, Node, Value};
use crate::{TextRange, TextSize, body, header, range_of, register_rows, span};

/// Parses a chunk of kind [`Function`](crate::ChunkKind::Function).
pub fn parse_function(text: &str) -> Function {
    parse_function_after(text, None)
}

/// The same, but sooner if `old` is the function before an edit.
pub fn parse_function_after(text: &str, old: Option<Parsed<'_>>) -> Function {
    let mut function = Function::default();
    for part in parts(text) {
        match part.key {
            Some(("body", rest)) if rest.starts_with(['|', '>']) => {
                part.add_key_alone(text, &mut function);
                if function.body.is_none() {
                    function = parse_body(text, part.below(), old, function);
                }
            }
            Some(("registers", rest)) if rest.is_empty() || rest.starts_with('#') => {
                part.add_key_alone(text, &mut function);
                register_rows::parse(text, part.below(), &mut function);
            }
            _ => parse_entry(text, &part, &mut function),
        }
    }
    header::read(text, &mut function);
    function
}

pub(crate) fn name(text: &str) -> Option<(String, TextRange)> {
    let part = parts(text).find(|part| matches!(part.key, Some(("name", _))))?;
    let entry = yaml::parse(text, part.range()).0?;
    let name = entry.get("name")?;
    Some((name.scalar()?.to_owned(), name.range))
}

/// A top-level entry: its first line, and the lines up to the next one.
pub(crate) struct Part<'a> {
    first: Line<'a>,
    /// The key and the rest of its line.
    pub(crate) key: Option<(&'a str, &'a str)>,
    end: usize,
}

impl Part<'_> {
    pub(crate) fn range(&self) -> TextRange {
        span(self.first.start, self.end - self.first.start)
    }

    pub(crate) fn below(&self) -> TextRange {
        span(self.first.next, self.end - self.first.next)
    }

    fn add_key_alone(&self, text: &str, function: &mut Function) {
        function.header.extend(self.key.map(|(key, _)| Entry {
            key: key.into(),
            key_range: range_of(text, key),
            value: Node { range: self.below(), value: Value::Scalar("".into()) },
        }));
    }
}

pub(crate) fn parts(text: &str) -> impl Iterator<Item = Part<'_>> {
    let mut next = content_lines(text).next();
    let margin = next.map_or(0, |first| first.indent());
    std::iter::from_fn(move || {
        let first = next.take()?;
        let key = key_of(first.content());
        let in_body = matches!(key, Some(("body", _)));
        let mut end = text.len();
        let mut lines = (lines_from(text, first.next), unindented_lines(text, first.next));
        while let Some(line) = if margin > 0 { lines.0.next() } else { lines.1.next() } {
            if line.text.as_bytes().get(margin).is_none_or(u8::is_ascii_whitespace) && line.indent() > margin {
                continue;
            }
            if is_marker(line.text, "...") {
                end = line.start;
                break;
            }
            let continues = match key_of(line.content()) {
                _ if line.is_blank_or_comment() => true,
                Some((key, _)) => in_body && (key.starts_with("bb.") || key == "successors"),
                None => in_body || line.content().starts_with(['-', ']', '}']),
            };
            if !continues {
                (end, next) = (line.start, Some(line));
                break;
            }
        }
        Some(Part { first, key, end })
    })
}

/// The key of `key: value`, and the rest.
pub fn key_of(content: &str) -> Option<(&str, &str)> {
    let (key, rest) =
        content.split_at(content.bytes().position(|b| !b.is_ascii_alphanumeric() && !b"_-.".contains(&b))?);
    let rest = rest.trim_ascii_start().strip_prefix(':')?;
    key.starts_with(|c: char| c.is_ascii_alphabetic()).then(|| (key, rest.trim_ascii_start()))
}

fn parse_entry(text: &str, part: &Part<'_>, function: &mut Function) {
    let (node, diagnostic) = yaml::parse(text, part.range());
    let is_mapping = matches!(node, Some(Node { value: Value::Mapping(_), .. }));
    function.header_is_broken |= diagnostic.is_some() || !is_mapping;
    if let Some(Node { value: Value::Mapping(entries), .. }) = node {
        function.header.extend(entries);
    }
    let line = part.first.content_range();
    match diagnostic {
        _ if part.first.content().starts_with(';') => {
            let diagnostic =
                Diagnostic::new(DiagnosticKind::Yaml, line, "a comment outside a body starts with `#`, not `;`");
            function.diagnostics.push(diagnostic.with_fix("Change to `#`", TextRange::at(line.start(), 1.into()), "#"));
        }
        _ if matches!(part.key, Some(("body", ""))) && content_lines(&text[part.below()]).next().is_some() => {
            let diagnostic = Diagnostic::new(DiagnosticKind::Yaml, line, "a body is a block of text: write `body: |`");
            function.diagnostics.push(diagnostic.with_fix("Add `|`", TextRange::empty(line.end()), " |"));
        }
        Some(diagnostic) => function.diagnostics.push(diagnostic),
        None if !is_mapping => function.report(DiagnosticKind::Yaml, line, "expected `key: value`"),
        None => {}
    }
}

/// YAML ends the body at the first line that is indented less than its first. We report that line and read on.
fn parse_body(text: &str, range: TextRange, old: Option<Parsed<'_>>, mut function: Function) -> Function {
    function.body = Some(range);
    let filled = |range: TextRange| {
        lines_from(&text[..range.end().into()], range.start().into()).filter(|it| !it.content().is_empty())
    };
    let margin = filled(range).next().map_or(0, |first| first.indent()).max(1);
    let unchanged = old.and_then(|old| reuse::unchanged(text, range, old));
    let mut outdented_comment = None;
    let mut diagnostics = Vec::new();
    let lines = filled(unchanged.as_ref().map_or(range, |it| it.rest)).filter(|line| {
        let indent = line.text.bytes().take(margin).take_while(|&b| b == b' ').count();
        if indent < margin && line.is_blank_or_comment() {
            outdented_comment.get_or_insert(line.content_range());
            return false;
        }
        if let Some(comment) = outdented_comment.take() {
            let message = "this `#` comment ends the body; indent it and start it with `;`";
            let start = line_at(text, comment.start()).range().start();
            let lead = TextRange::new(start, comment.start() + TextSize::new(1));

            let diagnostic = Diagnostic::new(DiagnosticKind::Yaml, comment, message);
            diagnostics.push(diagnostic.with_fix("Change to `;`", lead, " ".repeat(margin) + ";"));
        } else if indent < margin {
            let message = match line.text.as_bytes()[indent] {
                b'\t' => "YAML does not allow a tab as indentation",
                _ => "this line is indented less than the first line of the body",
            };
            let depth = margin + if line.content().starts_with("bb.") { 0 } else { 2 };
            let diagnostic = Diagnostic::new(DiagnosticKind::Yaml, line.content_range(), message);
            let indentation = span(line.start, line.indent());
            diagnostics.push(diagnostic.with_fix("Indent the line", indentation, " ".repeat(depth)));
        }
        true
    });
    body::reserve(&mut function);
    if let Some(unchanged) = &unchanged {
        unchanged.above.append_to(&mut function);
    }
    let mut function = body::parse(function, lines.map(body::Input::New));
    if let Some(unchanged) = &unchanged {
        unchanged.below.append_to(&mut function);
    }
    function.diagnostics.append(&mut diagnostics);
    function
}

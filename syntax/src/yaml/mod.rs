//! A YAML tree with ranges, for the small parts of a function's header.

mod printed;

use compact_str::CompactString;
use granit_parser::{Event, Parser, ScalarStyle};

use crate::ast::{Diagnostic, DiagnosticKind};
use crate::{TextRange, TextSize, span};

#[derive(Clone, Debug)]
pub struct Node {
    /// A quoted scalar's range leaves out the quotes.
    pub range: TextRange,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// Empty where no value is written.
    Scalar(CompactString),
    Sequence(Vec<Node>),
    Mapping(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: CompactString,
    pub key_range: TextRange,
    pub value: Node,
}

impl Node {
    pub fn scalar(&self) -> Option<&str> {
        if let Value::Scalar(text) = &self.value { Some(text) } else { None }
    }

    /// The items of a sequence; none for any other node.
    pub fn items(&self) -> &[Node] {
        if let Value::Sequence(items) = &self.value { items } else { &[] }
    }

    /// The entries of a mapping; none for any other node.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Mapping(entries) = &self.value { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().iter().find(|entry| *entry.key == *key).map(|entry| &entry.value)
    }

    pub fn boolean(&self) -> Option<bool> {
        parse_boolean(self.scalar()?)
    }

    pub fn integer(&self) -> Option<i128> {
        parse_integer(self.scalar()?)
    }

    /// Calls `visit` on each scalar value below this node. The YAML library limits the depth.
    pub fn for_each_scalar(&self, visit: &mut impl FnMut(&str, TextRange)) {
        match &self.value {
            Value::Scalar(text) => visit(text, self.range),
            Value::Sequence(items) => items.iter().for_each(|item| item.for_each_scalar(visit)),
            Value::Mapping(entries) => entries.iter().for_each(|entry| entry.value.for_each_scalar(visit)),
        }
    }
}

/// A boolean in any spelling that LLVM takes.
pub fn parse_boolean(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "y" | "Y" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "n" | "N" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// An integer in any base that LLVM takes.
pub fn parse_integer(text: &str) -> Option<i128> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
    let (base, digits) = match text.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        Some(("0o", digits)) => (8, digits),
        _ => (if text.starts_with('0') { 8 } else { 10 }, text),
    };
    u64::from_str_radix(digits, base).ok().map(|value| sign * i128::from(value))
}

/// Parses the part `range` of `text`. On an error the tree holds what came before it.
pub(crate) fn parse(text: &str, range: TextRange) -> (Option<Node>, Option<Diagnostic>) {
    if let Some(node) = printed::parse(text, range) {
        return (Some(node), None);
    }
    let strict = parse_source(&text[range], text, range);
    if strict.1.is_some() {
        let lenient = parse_source(&as_llvm_reads_it(&text[range]), text, range);
        if lenient.1.is_none() {
            return lenient;
        }
    }
    strict
}

/// LLVM takes two things that YAML forbids: tabs as indentation, and rows with dashes inside braces, which it writes
/// itself under `callSites`. This gives their standard form, with every offset unchanged.
fn as_llvm_reads_it(source: &str) -> String {
    let mut text = String::with_capacity(source.len());
    // The depth of braces, and that of the list being rewritten.
    let mut depth = 0usize;
    let mut list = None;
    for (at, c) in source.char_indices() {
        let is_dash = c == '-' && depth > 0 && text.ends_with(' ') && source[at + 1..].starts_with(' ');
        match c {
            '-' if is_dash => text.push(if list.replace(depth).is_none() { '[' } else { ',' }),
            '}' if list == Some(depth) && text.ends_with(' ') => {
                text.pop();
                text.push_str("]}");
                list = None;
            }
            '\t' => text.push(' '),
            _ => text.push(c),
        }
        depth = (depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
    }
    text
}

/// `source` stands for the part `range` of `text`.
fn parse_source(source: &str, text: &str, range: TextRange) -> (Option<Node>, Option<Diagnostic>) {
    let mut tree = Tree::default();
    let mut diagnostic = None;
    for event in Parser::new_from_str_with_options(source, granit_parser::options! { emit_comments: false }) {
        let (event, at) = match event {
            Ok((event, at)) => (event, at.byte_range().unwrap_or_default()),
            Err(error) => {
                let at = offending_word(source, error.marker().byte_offset().unwrap_or(0)) + range.start();
                diagnostic = Some(explain(text, at, error.info()));
                break;
            }
        };
        let at = span(at.start, at.len()) + range.start();
        match event {
            Event::Scalar { value, style, .. } => tree.add(scalar(&value, style, at, text)),
            Event::Alias { .. } => tree.add(Node { range: at, value: Value::Scalar(CompactString::default()) }),
            Event::SequenceStart { .. } => tree.open.push((at, false, Vec::new())),
            Event::MappingStart { .. } => tree.open.push((at, true, Vec::new())),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                tree.close(text[at].ends_with([']', '}']).then_some(at))
            }
            _ => {}
        }
    }
    while !tree.open.is_empty() {
        tree.close(None);
    }
    (tree.root, diagnostic)
}

fn scalar(value: &str, style: ScalarStyle, at: TextRange, text: &str) -> Node {
    let one = TextSize::new(1);
    let written = &text[at];
    let range = match style {
        ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }
            if written.len() >= 2 && written.ends_with(['\'', '"']) =>
        {
            TextRange::new(at.start() + one, at.end() - one)
        }
        // The library spells a missing value `~`.
        ScalarStyle::Plain { .. } if value == "~" && written != "~" => {
            return Node { range: TextRange::empty(at.start()), value: Value::Scalar(CompactString::default()) };
        }
        _ => at,
    };
    Node { range, value: Value::Scalar(value.into()) }
}

/// The library's `message` about the word at `range`, unless the mistake is one that MIR invites.
fn explain(text: &str, range: TextRange, message: String) -> Diagnostic {
    let Some(word) = text.get(std::ops::Range::<usize>::from(range)).filter(|word| word.starts_with(['%', '@'])) else {
        return Diagnostic::new(DiagnosticKind::Yaml, range, message);
    };
    let value = word.split([',', ']', '}']).next().unwrap_or(word);
    let range = crate::range_of(text, value);
    let message = format!("in YAML, a value that starts with `{}` needs quotes", &value[..1]);
    Diagnostic::new(DiagnosticKind::Yaml, range, message).with_fix("Add quotes", range, format!("'{value}'"))
}

/// The word at `offset`, or the last one if the text ends there.
fn offending_word(source: &str, offset: usize) -> TextRange {
    let (before, after) = source.split_at(source.floor_char_boundary(offset));
    let word = after.split_ascii_whitespace().next().or_else(|| before.split_ascii_whitespace().next_back());
    word.map_or_else(TextRange::default, |word| crate::range_of(source, word))
}

#[derive(Default)]
struct Tree {
    /// Unfinished collections: where each starts, whether it is a mapping, and its nodes so far.
    open: Vec<(TextRange, bool, Vec<Node>)>,
    root: Option<Node>,
}

impl Tree {
    fn add(&mut self, node: Node) {
        match self.open.last_mut() {
            Some((.., nodes)) => nodes.push(node),
            None => self.root = Some(node),
        }
    }

    fn close(&mut self, bracket: Option<TextRange>) {
        let Some((start, is_mapping, nodes)) = self.open.pop() else { return };
        let last = nodes.iter().rev().map(|node| node.range).find(|range| !range.is_empty());
        let range = start.cover(bracket.or(last).unwrap_or(start));
        let value = if is_mapping {
            let mut nodes = nodes.into_iter();
            let pairs = std::iter::from_fn(|| Some((nodes.next()?, nodes.next()?)));
            let entry = |(key, value): (Node, Node)| match key.value {
                Value::Scalar(text) => Entry { key: text, key_range: key.range, value },
                _ => Entry { key: CompactString::default(), key_range: key.range, value },
            };
            Value::Mapping(pairs.map(entry).collect())
        } else {
            Value::Sequence(nodes)
        };
        self.add(Node { range, value });
    }
}

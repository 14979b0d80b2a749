//! An index of the embedded LLVM IR module: what machine functions refer to, and what selects their target. The module
//! is not validated.

mod attributes;
mod debug_info;
mod lexer;
mod locals;
mod prune;
mod sorted_names;

use std::sync::OnceLock;

use attributes::AttributeList;
pub use attributes::Attributes;
pub use debug_info::{Frame, Metadata, read_location_comment};
use lexer::{Kind, Token, tokens};
pub use lexer::{quote, unquote};
pub use locals::{Local, Locals};
pub use prune::{Needs, names, prune, remove};
use rustc_hash::FxHashMap;
pub use sorted_names::SortedNames;

use crate::{TextRange, line_at, lines, range_of, span};

/// A module names its source and its target within this many lines.
pub const HEAD_LINES: usize = 10;

#[derive(Debug, Default)]
pub struct Module {
    pub triple: Option<String>,
    /// The major version of the clang that wrote it, from `!llvm.ident`, and where that stands.
    pub clang_version: Option<(u32, TextRange)>,
    /// Variables, aliases and functions, in text order.
    pub globals: Vec<Global>,
    by_name: FxHashMap<Box<str>, usize>,
    sorted_names: OnceLock<SortedNames>,
    metadata: FxHashMap<u32, MetadataNode>,
    groups: FxHashMap<Box<str>, (AttributeList, TextRange)>,
}

#[derive(Debug)]
pub struct Global {
    pub name: Box<str>,
    /// The name with its `@`.
    pub range: TextRange,
    pub is_function: bool,
    /// A defined function's text, from its parameters to its closing brace.
    pub definition: Option<TextRange>,
    attributes: AttributeList,
    groups: Vec<Box<str>>,
}

#[derive(Clone, Copy, Debug)]
pub struct MetadataNode {
    /// The `!12` before `=`.
    pub range: TextRange,
    /// The `DILocation` of `!DILocation(…)`; missing for a tuple.
    pub kind: Option<TextRange>,
}

impl Module {
    pub fn parse(text: &str) -> Self {
        let mut module = Self::default();
        statements(text, |it| module.add(text, it.tokens, it.body.map(|body| body.end().into())));
        module
    }

    /// The global `name`, given without `@` or quotes.
    pub fn global(&self, name: &str) -> Option<&Global> {
        self.by_name.get(name).map(|&index| &self.globals[index])
    }

    /// Those of the globals.
    pub fn sorted_names(&self) -> &SortedNames {
        self.sorted_names.get_or_init(|| SortedNames::new(self.globals.iter().map(|global| &*global.name)))
    }

    pub fn metadata(&self, number: u32) -> Option<MetadataNode> {
        self.metadata.get(&number).copied()
    }

    pub fn attributes<'a>(&'a self, function: &'a Global) -> Attributes<'a> {
        let groups = function.groups.iter().filter_map(|group| Some(&self.groups.get(group)?.0));
        Attributes([&function.attributes].into_iter().chain(groups).collect())
    }

    /// Where the function's groups of attributes are defined.
    fn groups_of(&self, function: &Global) -> impl Iterator<Item = TextRange> {
        function.groups.iter().filter_map(|group| Some(self.groups.get(group)?.1))
    }

    /// The lines of `text`, which this was parsed from, that give `functions` their triple, CPU and features.
    pub fn outline<'a>(&'a self, text: &str, functions: impl Iterator<Item = &'a Global> + Clone) -> String {
        let line = |range: TextRange| line_at(text, range.start()).content();
        let mut heads = lines(text).take(HEAD_LINES).map(|line| line.content());
        let mut outline =
            String::from_iter(heads.find(|it| it.starts_with("source_filename")).map(|it| format!("{it}\n")));
        outline.extend(self.triple.as_ref().map(|triple| format!("target triple = \"{triple}\"\n")));
        outline.extend(functions.clone().flat_map(|function| [line(function.range), " }\n"]));
        let mut groups: Vec<_> = functions.flat_map(|function| self.groups_of(function)).collect();
        groups.sort_by_key(|group| group.start());
        groups.dedup();
        outline.extend(groups.into_iter().flat_map(|group| [line(group), "\n"]));
        outline
    }

    fn add(&mut self, text: &str, statement: &[Token<'_>], body_end: Option<usize>) {
        let [first, second, rest @ ..] = statement else { return };
        let value = || rest.get(1).map(|value| unquote(value.text).into_owned());
        match (first.kind, first.text, second.text) {
            (Kind::Word, "target", "triple") => self.triple = value().filter(|triple| !triple.is_empty()),
            (Kind::Word, "attributes", group) => {
                _ = self.groups.insert(group.into(), (AttributeList::new(rest), range_of(text, group)))
            }
            (Kind::Metadata, id, "=") => {
                self.clang_version = self.clang_version.or_else(|| clang_version(text, rest));
                let kind = rest.iter().take(2).find(|token| token.kind == Kind::Metadata && !token.text.ends_with('"'));
                let kind = kind.and_then(|kind| (rest[0].text != "!").then(|| range_of(text, &kind.text[1..])));
                self.metadata
                    .extend(id[1..].parse().ok().map(|n| (n, MetadataNode { range: range_of(text, id), kind })));
            }
            (Kind::Global, _, "=") | (Kind::Word, "define" | "declare", _) => {
                self.add_global(text, statement, body_end)
            }
            _ => {}
        }
    }

    fn add_global(&mut self, text: &str, statement: &[Token<'_>], body_end: Option<usize>) {
        let Some(at) = statement.iter().position(|token| token.kind == Kind::Global) else { return };
        let name = statement[at].text;
        let rest = &statement[at + 1..];
        let range = range_of(text, name);
        let name: Box<str> = unquote(&name[1..]).into();
        self.by_name.entry(name.clone()).or_insert(self.globals.len());
        self.globals.push(Global {
            name,
            range,
            is_function: at > 0,
            definition: body_end.map(|end| span(range.end().into(), end - usize::from(range.end()))),
            attributes: AttributeList::new(if body_end.is_some() { statement } else { &[] }),
            groups: rest.iter().filter(|token| token.kind == Kind::Group).map(|token| token.text.into()).collect(),
        });
    }
}

struct Statement<'a, 'b> {
    /// Those of a definition end with its opening brace.
    tokens: &'b [Token<'a>],
    /// From after that brace to after the closing one.
    body: Option<TextRange>,
    /// From the end of the statement before to the end of this one's last line.
    lines: TextRange,
}

fn statements<'a>(text: &'a str, mut visit: impl FnMut(Statement<'a, '_>)) {
    let mut tokens = Vec::new();
    let mut done = 0;
    while done < text.len() {
        let rest = next_statement(&text[done..], &mut tokens);
        let has_body = tokens.last().is_some_and(|last| last.text == "{");
        let body = has_body.then(|| span(text.len() - rest.len(), rest.len() - after_body(rest).len()));
        let last = body.map_or(text.len() - rest.len(), |body| body.end().into()) - 1;
        let end = line_at(text, span(text.floor_char_boundary(last), 0).start()).next;
        // Another statement may follow a body on its line.
        let is_alone = !has_body || self::tokens(&text[last + 1..end]).all(|token| token.kind == Kind::LineEnd);
        let end = if is_alone { end.max(last + 1) } else { last + 1 };
        visit(Statement { tokens: &tokens, body, lines: span(done, end - done) });
        done = end;
    }
}

/// Reads tokens to the end of the line, or for a function's definition to the brace that opens its body. Returns the
/// text after them.
fn next_statement<'a>(text: &'a str, statement: &mut Vec<Token<'a>>) -> &'a str {
    statement.clear();
    let mut depth = 0usize;
    let mut is_named = false;
    for token in tokens(text) {
        let first = statement.first().map_or("", |first| first.text);
        let after = &text[range_of(text, token.text).end().into()..];
        match token.kind {
            Kind::LineEnd if first == "define" || (depth > 0 && matches!(first, "attributes" | "declare")) => continue,
            Kind::LineEnd if first.is_empty() => continue,
            Kind::LineEnd => return after,
            Kind::Open if first == "define" && is_named && depth == 0 && token.text == "{" => {
                statement.push(token);
                return after;
            }
            Kind::Open => depth += 1,
            Kind::Close => depth = depth.saturating_sub(1),
            Kind::Global => is_named = true,
            _ => {}
        }
        statement.push(token);
    }
    ""
}

/// The text after the brace that closes a body. Bodies are most of a module, so they are skipped without tokens.
fn after_body(text: &str) -> &str {
    let bytes = text.as_bytes();
    let mut depth = 1;
    let mut at = 0;
    while let Some(found) = next_special(&bytes[at..]) {
        at += found + 1;
        let skip_to = |end| memchr::memchr3(end, b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |n| at + n + 1);
        match bytes[at - 1] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return &text[at..],
            b'}' => depth -= 1,
            b'"' => at = skip_to(b'"'),
            _ => at = skip_to(b'\n'),
        }
    }
    ""
}

/// The first brace, quote or `;`.
fn next_special(bytes: &[u8]) -> Option<usize> {
    let near = memchr::memchr3(b'}', b'"', b';', bytes);
    memchr::memchr(b'{', &bytes[..near.unwrap_or(bytes.len())]).or(near)
}

/// Apple's and some other vendors' version numbers are not LLVM's, but they do tell that it is not the one described.
fn clang_version(text: &str, node: &[Token<'_>]) -> Option<(u32, TextRange)> {
    let [_, _, ident, _] = node else { return None };
    let version = ident.text.split_once("clang version ")?.1;
    Some((version.split('.').next()?.parse().ok()?, range_of(text, ident.text)))
}

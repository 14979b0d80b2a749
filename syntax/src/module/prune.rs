//! Cuts a module down to what some names need, with no function's body but those that are asked for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Token, tokens};
use super::{Statement, statements, unquote};
use crate::{TextRange, line_at, range_of, span};

/// What the machine functions need of their module.
#[derive(Default)]
pub struct Needs {
    /// Globals and metadata, with their sigils and without quotes.
    pub names: Vec<String>,
    /// The functions, without `@`, whose values or blocks are referred to.
    pub bodies: FxHashSet<String>,
    /// LLVM discards debug information unless its lists, flags and attachments are all there.
    pub debug_info: bool,
    pub triple: bool,
}

/// The ranges to replace, in text order, and their new texts. `text` is a module's chunk, with its YAML markers.
pub fn prune(text: &str, needs: &Needs) -> Vec<(TextRange, String)> {
    let mut all = Vec::new();
    statements(text, |statement| all.extend(Entry::new(text, statement, needs)));
    let by_name: FxHashMap<_, _> = all.iter().enumerate().map(|(index, it)| (it.name.clone(), index)).collect();
    let is_root = |entry: &Entry| match &*entry.name {
        "target triple" => needs.triple,
        "!llvm.dbg.cu" | "!llvm.module.flags" => needs.debug_info,
        // Numbers must not leave gaps.
        name => is_numbered_global(name) && needs.names.iter().any(|needed| is_numbered_global(needed)),
    };
    let mut pending: Vec<_> = all.iter().filter(|it| is_root(it)).map(|it| &it.name).chain(&needs.names).collect();
    let mut is_kept = vec![false; all.len()];
    while let Some(name) = pending.pop() {
        if let Some(&index) = by_name.get(name).filter(|&&index| !is_kept[index]) {
            is_kept[index] = true;
            pending.extend(&all[index].uses);
        }
    }
    let edits = all.into_iter().zip(is_kept);
    edits.flat_map(|(entry, is_kept)| if is_kept { entry.edits } else { vec![(entry.lines, String::new())] }).collect()
}

fn is_numbered_global(name: &str) -> bool {
    name.strip_prefix('@').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// One statement, as it will be if it is kept.
struct Entry {
    /// What it defines, or else its first two words.
    name: String,
    uses: Vec<String>,
    edits: Vec<(TextRange, String)>,
    /// With the comments and blank lines above it.
    lines: TextRange,
}

impl Entry {
    fn new(text: &str, Statement { tokens: header, body, lines }: Statement<'_, '_>, needs: &Needs) -> Option<Self> {
        let [first, second, ..] = *header else { return None };
        let name = match (first.kind, first.text) {
            (_, "---" | "...") => return None,
            (Kind::Word, "define" | "declare") => name_of(header.iter().find(|token| token.kind == Kind::Global)?)?,
            (Kind::Word, "attributes") => second.text.to_owned(),
            _ => name_of(&first).unwrap_or_else(|| format!("{} {}", first.text, second.text)),
        };
        let mut edits = Vec::new();
        let mut uses = Vec::new();
        let mut rest = header;
        while let [token, after @ ..] = rest {
            rest = after;
            match after {
                [node, after @ ..] if is_attachment(token, node) && name.starts_with('@') && !needs.debug_info => {
                    let before = text[..range_of(text, token.text).start().into()].trim_end_matches([' ', ',']);
                    edits.push((range_of(text, node.text).cover(span(before.len(), 0)), String::new()));
                    rest = after;
                }
                _ if token.text == "comdat" => uses.push(name.replacen('@', "$", 1)),
                _ => uses.extend(name_of(token)),
            }
        }
        match body {
            Some(body) if needs.bodies.contains(&name[1..]) => uses.extend(names(&text[body])),
            Some(body) => {
                let line = line_at(text, range_of(text, first.text).start());
                let (indent, end) = (&line.text[..line.indent()], &text[line.range().end().into()..line.next]);
                edits.push((body, format!("{end}{indent}  unreachable{end}{indent}}}")));
            }
            None => {}
        }
        Some(Self { name, uses, edits, lines })
    }
}

/// Such as `!dbg !4`.
fn is_attachment(kind: &Token<'_>, node: &Token<'_>) -> bool {
    kind.kind == Kind::Metadata && node.kind == Kind::Metadata && node.text[1..].parse::<u32>().is_ok()
}

/// What a piece of IR refers to, as [`Needs::names`] takes it.
pub fn names(text: &str) -> impl Iterator<Item = String> {
    tokens(text).filter_map(|token| name_of(&token))
}

fn name_of(token: &Token<'_>) -> Option<String> {
    let is_name = matches!(token.kind, Kind::Global | Kind::Local | Kind::Metadata | Kind::Group);
    (is_name || token.text.starts_with('$')).then(|| format!("{}{}", &token.text[..1], unquote(&token.text[1..])))
}

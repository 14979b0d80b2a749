//! Cuts a module down to what some names need, with no function's body but those that are asked for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Token, tokens};
use super::{Statement, statements, unquote};
use crate::{Line, TextRange, TextSize, line_at, lines, lines_touching, range_of, span};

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
    /// Every definition stays whole, with the module's flags. Only what nothing refers to and nothing emits can go.
    pub all_that_is_emitted: bool,
}

/// The ranges to replace, and their new texts. `text` is a module's chunk, with its YAML markers. People's comments
/// stay, since they may be check lines.
pub fn prune(text: &str, needs: &Needs) -> Vec<(TextRange, String)> {
    // The verifier wants the user of each block's address, wherever that is.
    let takes_addresses = text.contains("blockaddress(");
    let mut all: Vec<Entry> = Vec::new();
    statements(text, |statement| match (defined_name(statement.tokens), all.last_mut()) {
        _ if statement.tokens.first().is_none_or(|first| matches!(first.text, "---" | "..." | "#")) => {}
        (Some(name), _) => {
            let keeps_body = needs.all_that_is_emitted || takes_addresses || needs.bodies.contains(&name[1..]);
            all.push(Entry::new(text, name, statement, keeps_body, needs.debug_info || needs.all_that_is_emitted));
        }
        (None, Some(continued)) => {
            continued.uses.extend(names(&text[statement.lines]));
            continued.lines = continued.lines.cover(statement.lines);
        }
        (None, None) => {}
    });
    let by_name: FxHashMap<_, _> = all.iter().enumerate().map(|(index, it)| (it.name.clone(), index)).collect();
    let is_root = |entry: &Entry| match &*entry.name {
        _ if needs.all_that_is_emitted => !entry.is_passive,
        "target triple" => needs.triple,
        "!llvm.dbg.cu" | "!llvm.module.flags" => needs.debug_info,
        _ if takes_addresses && text[entry.lines].contains("blockaddress(") => true,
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
    edits
        .flat_map(|(entry, is_kept)| if is_kept { entry.edits } else { deletions(text, entry.lines).collect() })
        .collect()
}

/// Takes out the whole module. People's comments in it become YAML's.
pub fn remove(text: &str) -> Vec<(TextRange, String)> {
    let markers = lines(text).filter(is_comment).filter_map(|line| {
        Some((span(line.start, line.text.find(';').filter(|&at| at == line.indent())? + 1), "#".into()))
    });
    deletions(text, span(0, text.len())).chain(markers).collect()
}

/// All of `range` but its lines of comment.
fn deletions(text: &str, range: TextRange) -> impl Iterator<Item = (TextRange, String)> {
    let code = lines_touching(text, range).filter(|line| !is_comment(line));
    code.filter_map(move |line| Some((line.full_range().intersect(range).filter(|it| !it.is_empty())?, String::new())))
}

fn is_comment(line: &Line<'_>) -> bool {
    let is_llvms =
        ["; ModuleID", "; Function Attrs", "; <label>"].iter().any(|start| line.content().starts_with(start));
    (line.content().starts_with(';') || line.text.starts_with('#')) && !is_llvms
}

/// What a statement defines, or else its first two words. `None` for a line that continues a statement.
fn defined_name(statement: &[Token<'_>]) -> Option<String> {
    let [first, second, ..] = statement else { return None };
    match first.text {
        "define" | "declare" => name_of(statement.iter().find(|token| token.kind == Kind::Global)?),
        "attributes" => Some(second.text.to_owned()),
        "target" | "source_filename" | "module" => Some(format!("{} {}", first.text, second.text)),
        "$" => Some(format!("${}", unquote(second.text))),
        _ if second.kind == Kind::Equals => name_of(first),
        _ => None,
    }
}

fn is_numbered_global(name: &str) -> bool {
    name.strip_prefix('@').is_some_and(|number| number.parse::<u32>().is_ok())
}

/// One statement, as it will be if it is kept.
struct Entry {
    name: String,
    uses: Vec<String>,
    edits: Vec<(TextRange, String)>,
    /// It has no effect unless something refers to it: a group of attributes or a node of metadata.
    is_passive: bool,
    /// With the comments and blank lines above it.
    lines: TextRange,
}

impl Entry {
    fn new(text: &str, name: String, statement: Statement<'_, '_>, keeps_body: bool, keeps_attachments: bool) -> Self {
        let Statement { tokens: header, body, lines } = statement;
        let mut edits = Vec::new();
        let mut uses = Vec::new();
        let mut rest = header;
        while let [token, after @ ..] = rest {
            rest = after;
            match after {
                [node, after @ ..] if is_attachment(token, node) && name.starts_with('@') && !keeps_attachments => {
                    let before = text[..range_of(text, token.text).start().into()].trim_end_matches([' ', ',']);
                    edits.push((range_of(text, node.text).cover(span(before.len(), 0)), String::new()));
                    rest = after;
                }
                _ if token.text == "comdat" => uses.push(name.replacen('@', "$", 1)),
                [quoted, ..] if token.text == "$" => uses.push(format!("${}", unquote(quoted.text))),
                _ => uses.extend(name_of(token)),
            }
        }
        match body {
            Some(body) if keeps_body => uses.extend(names(&text[body])),
            Some(body) => {
                let line = line_at(text, range_of(text, header[0].text).start());
                let indent = &line.text[..line.indent()];
                let end = &text[line.range().end().into()..line.next];
                let brace = TextRange::new(body.end() - TextSize::of('}').min(body.len()), body.end());
                edits.push((TextRange::empty(body.start()), end.to_owned()));
                edits.extend(deletions(text, TextRange::new(body.start(), brace.start())));
                edits.push((brace, format!("{indent}  unreachable{end}{indent}}}")));
            }
            None => {}
        }
        let is_node = name.strip_prefix('!').is_some_and(|number| number.parse::<u32>().is_ok());
        let is_passive = is_node || name.starts_with('#');
        Self { name, uses, edits, is_passive, lines }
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

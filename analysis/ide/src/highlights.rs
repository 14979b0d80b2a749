//! Semantic tokens, from the tokens of the requested lines alone.

use mir_model::cancel::checkpoint;
use mir_syntax::ast::{BlockFlags, MemFlags, MiFlags};
use mir_syntax::statement::{Statement, statements};
use mir_syntax::{TextRange, TextSize, Token, TokenKind, lines_touching, tokens};

use super::Document;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Highlight {
    /// Within one line.
    pub range: TextRange,
    pub kind: HighlightKind,
    pub is_definition: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighlightKind {
    Opcode,
    VirtualRegister,
    PhysicalRegister,
    /// A class, a bank or a low-level type.
    Type,
    SubregIndex,
    Flag,
    Block,
    /// A global, a symbol, a stack object, or a name in the IR module.
    Symbol,
    Number,
    Comment,
}

/// The semantic tokens of the lines that touch `range`, in text order.
pub fn highlights(document: &Document, range: TextRange) -> Vec<Highlight> {
    let (mut all, mut line_tokens) = (metadata(document, range), Vec::new());
    for function in document.functions_in(range) {
        let (start, chunk) = document.function_chunk(function);
        let Some(part) = range.intersect(TextRange::at(start, TextSize::of(&*chunk.text))) else { continue };
        for line in lines_touching(&chunk.text, part - start) {
            checkpoint();
            if let Some(code) = chunk.sections().code(line) {
                line_tokens.clear();
                line_tokens.extend(tokens(code.text, usize::from(start) + code.start));
                statements(&line_tokens).for_each(|statement| add_statement(statement, &mut all));
            } else if line.text.contains(['%', '$']) && !line.content().starts_with('#') {
                // The rest of the header is YAML, which editors colour themselves.
                let names =
                    tokens(line.text, usize::from(start) + line.start).filter(|t| t.text.starts_with(['%', '$']));
                all.extend(names.filter_map(|name| {
                    Some(Highlight { range: name.range(), kind: plain_kind(name.kind)?, is_definition: false })
                }));
            }
        }
    }
    all.sort_by_key(|highlight| highlight.range.start());
    all
}

/// The lines of metadata in a module are dimmed, as comments are.
fn metadata(document: &Document, range: TextRange) -> Vec<Highlight> {
    let modules = document.parts().iter().filter(|part| !part.is_log).filter_map(|part| document.module(part));
    let lines = modules.flat_map(|(start, chunk, _)| {
        let shown = range.intersect(TextRange::at(start, TextSize::of(&*chunk.text)));
        let lines = shown.into_iter().flat_map(move |shown| lines_touching(&chunk.text, shown - start));
        lines.filter(|line| line.content().starts_with('!')).map(move |line| line.content_range() + start)
    });
    lines.map(dimmed).collect()
}

fn dimmed(range: TextRange) -> Highlight {
    Highlight { range, kind: HighlightKind::Comment, is_definition: false }
}

fn add_statement(statement: Statement<'_>, out: &mut Vec<Highlight>) {
    let opcode = statement.opcode();
    let is_debug = opcode.is_some_and(|opcode| statement.0[opcode].text.starts_with("DBG_"));
    let is_debug_word = |index: usize| matches!(statement.0[index].text, "debug-location" | "debug-instr-number");
    let equals = statement.equals().unwrap_or(0);
    let mut has_def_flag = false;
    for (index, token) in statement.0.iter().enumerate() {
        if is_debug && !token.is_register() || is_debug_word(index) || is_debug_word(index.saturating_sub(1)) {
            out.push(dimmed(token.range()));
            continue;
        }
        let kind = match token.kind {
            TokenKind::Word if Some(index) == opcode => Some(HighlightKind::Opcode),
            TokenKind::Word | TokenKind::Underscore => word_kind(statement, index, token),
            kind => plain_kind(kind),
        };
        let is_register = matches!(kind, Some(HighlightKind::VirtualRegister | HighlightKind::PhysicalRegister));
        let is_definition = token.kind == TokenKind::Label || (is_register && (index < equals || has_def_flag));
        has_def_flag =
            token.kind == TokenKind::RegisterFlag && (has_def_flag || matches!(token.text, "def" | "implicit-def"));
        out.extend(kind.map(|kind| Highlight { range: token.range(), kind, is_definition }));
    }
}

fn word_kind(statement: Statement<'_>, index: usize, token: &Token<'_>) -> Option<HighlightKind> {
    let word = token.text;
    let is_type = word.strip_prefix(['s', 'p', 'i']).is_some_and(|bits| bits.parse::<u32>().is_ok());
    let keywords = ["successors", "liveins", "target-flags", "tied-def", "load", "store"];
    let is_flag = || {
        keywords.contains(&word)
            || MiFlags::from_word(word).is_some()
            || MemFlags::from_word(word).is_some()
            || BlockFlags::from_word(word).is_some()
    };
    let names = [TokenKind::NumberedRegister, TokenKind::NamedRegister, TokenKind::Word];
    let follows_register = || statement.kind_before(index - 1).is_some_and(|kind| names.contains(&kind));
    match statement.kind_before(index) {
        Some(TokenKind::Colon) if follows_register() => Some(HighlightKind::Type),
        Some(TokenKind::Dot) => Some(HighlightKind::SubregIndex),
        _ if is_type => Some(HighlightKind::Type),
        _ => is_flag().then_some(HighlightKind::Flag),
    }
}

/// The kind of a token that means the same wherever it stands.
fn plain_kind(kind: TokenKind) -> Option<HighlightKind> {
    use TokenKind::*;
    Some(match kind {
        NumberedRegister | NamedRegister => HighlightKind::VirtualRegister,
        PhysicalRegister => HighlightKind::PhysicalRegister,
        RegisterFlag => HighlightKind::Flag,
        Label | Block => HighlightKind::Block,
        SubregIndex => HighlightKind::SubregIndex,
        Stack | FixedStack | Constant | JumpTable | IrValue | IrBlock | Global | ExternalSymbol | McSymbol
        | Metadata => HighlightKind::Symbol,
        Integer | Hex | Float => HighlightKind::Number,
        Comment => HighlightKind::Comment,
        _ => return None,
    })
}

//! Words a statement's parse error, and proposes a fix where the mistake is plain.

use chumsky::error::{Rich, RichPattern};

use super::grammar::{Statement, Tokens};
use crate::ast::{Diagnostic, DiagnosticKind};
use crate::lexer::{Token, TokenKind, cover};
use crate::lines::Line;
use crate::{TextRange, TextSize};

pub(super) fn explain<'t>(error: &Rich<'t, Token<'t>>, statement: Statement, tokens: Tokens<'t>) -> Diagnostic {
    let labels: Vec<&str> = error
        .expected()
        .filter_map(|pattern| if let RichPattern::Label(label) = pattern { Some(&**label) } else { None })
        .collect();
    let (read, rest) = tokens.split_at(error.span().start.min(tokens.len()));
    if let Some(diagnostic) = known_mistake(statement, read, rest, &labels) {
        return diagnostic;
    }
    let expected = match labels.as_slice() {
        [] => None,
        [one] => Some((*one).to_owned()),
        [most @ .., last] => Some(format!("{} or {last}", most.join(", "))),
    };
    let found = rest.first();
    let at = found.unwrap_or(&tokens[tokens.len() - 1]);
    let message = match (found.and_then(mistake), found, expected) {
        (Some(mistake), ..) => return syntax(at.range(), mistake),
        (None, Some(_), Some(expected)) => format!("expected {expected}, found {}", quote(at.text)),
        (None, Some(_), None) => format!("unexpected {}", quote(at.text)),
        (None, None, Some(expected)) => format!("expected {expected} after {}", quote(at.text)),
        (None, None, None) => format!("the line ends too early, after {}", quote(at.text)),
    };
    let diagnostic = syntax(at.range(), message);
    match (missing_punctuation(&labels, read, rest), read.last()) {
        (Some(text), Some(last)) => {
            diagnostic.with_fix(format!("Insert `{}`", text.trim()), TextRange::empty(last.range().end()), text)
        }
        _ => diagnostic,
    }
}

/// The error for `token` if it starts a comment as YAML or C++ writes them. `#1` is more likely an immediate.
pub(super) fn foreign_comment(token: &Token<'_>, line: Line<'_>) -> Option<Diagnostic> {
    let rest = &line.text[usize::from(token.range().start()) - line.start..];
    let marker = ["#", "//"].into_iter().find(|marker| rest.starts_with(marker))?;
    let range = TextRange::at(token.range().start(), TextSize::of(marker));
    let diagnostic = || syntax(range, format!("a comment in a body starts with `;`, not `{marker}`"));
    (!rest[1..].starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        .then(|| diagnostic().with_fix("Change to `;`", range, ";"))
}

fn syntax(range: TextRange, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(DiagnosticKind::Syntax, range, message)
}

/// The mistakes that show in the tokens around the error. `read` are those before it.
fn known_mistake(statement: Statement, read: Tokens<'_>, rest: Tokens<'_>, labels: &[&str]) -> Option<Diagnostic> {
    use TokenKind::*;
    let found = rest.first()?;
    let change = |message: &str, text: std::string::String| {
        syntax(found.range(), message).with_fix(format!("Change to `{text}`"), found.range(), text)
    };
    Some(match (read, found.kind) {
        ([], Block) if statement == Statement::Header => change("a label has no `%`", found.text[1..].to_owned()),
        ([label], kind) if statement == Statement::Header && kind != Open && label.text.matches('.').count() > 1 => {
            let name = rest.split_last().filter(|(colon, _)| colon.kind == Colon)?.1;
            let number = label.text.splitn(3, '.').take(2).collect::<Vec<_>>().join(".");
            let range = label.range().cover(cover(name.split(|token| token.kind == Open).next()?));
            let message =
                format!("LLVM cannot read a label with {} in its name, though it writes them", quote(found.text));
            syntax(range, message).with_fix(format!("Shorten to `{number}`"), range, number)
        }
        ([word], Colon) if statement == Statement::Instruction => {
            syntax(word.range(), format!("a block has `successors:` and `liveins:`, but no {}", quote(word.text)))
        }
        ([.., before], Label)
            if before.kind == Comma || labels.iter().any(|l| l.starts_with("a block such") || *l == "an operand") =>
        {
            change("a reference to a block starts with `%`", format!("%{}", found.text))
        }
        (_, NamedRegister) if labels.contains(&"a physical register") => {
            change("a physical register starts with `$`, not `%`", format!("${}", &found.text[1..]))
        }
        (_, Word) if statement == Statement::LiveIns && labels.contains(&"a physical register") => {
            change("a physical register starts with `$`", format!("${}", found.text))
        }
        ([.., colon], Open) if colon.kind == Colon && statement != Statement::Header => {
            syntax(colon.range(), "memory operands follow `::`").with_fix("Change to `::`", colon.range(), "::")
        }
        ([.., opcode, word], _) if opcode.is_word("CFI_INSTRUCTION") && word.kind == Word && labels.is_empty() => {
            let message = format!("{} is not a CFI directive", quote(word.text));
            Diagnostic::new(DiagnosticKind::Version, word.range(), message)
        }
        ([.., word], _) if word.kind == Word && labels.is_empty() => {
            syntax(word.range(), format!("no operand starts with {}", quote(word.text)))
        }
        (_, Invalid) if found.text == "#" => {
            syntax(found.range(), "an immediate has no `#`").with_fix("Remove `#`", found.range(), "")
        }
        ([.., dot], Dot) if dot.kind == Dot => {
            let dots = rest.iter().take_while(|token| token.kind == Dot).count();
            syntax(dot.range().cover(cover(&rest[..dots])), "these dots are not an operand")
        }
        _ => return None,
    })
}

/// The one token whose absence explains the error.
fn missing_punctuation(labels: &[&str], read: Tokens<'_>, rest: Tokens<'_>) -> Option<&'static str> {
    use TokenKind::*;
    let count = |kind| read.iter().chain(rest).filter(|token| token.kind == kind).count();
    let expects = |label| labels.contains(&label);
    let next = rest.first().map(|token| token.kind);
    match next {
        _ if expects("`)`") && count(Open) > count(Close) => Some(")"),
        Some(Word) if expects("`=`") && count(Equals) == 0 => Some(" ="),
        _ if expects("`:`") && count(Colon) == 0 => Some(":"),
        None | Some(Invalid | Equals | Colon | Open | Close | Dot | Less | Greater) => None,
        Some(_) => expects("`,`").then_some(","),
    }
}

/// The cause, where the token alone shows it.
fn mistake(token: &Token<'_>) -> Option<&'static str> {
    Some(match token.kind {
        TokenKind::Invalid if token.text.contains('"') && !token.text.ends_with('"') || token.text == "\"" => {
            "this string has no closing `\"`"
        }
        TokenKind::Invalid if token.text.starts_with("/*") => "this comment has no closing `*/`",
        TokenKind::Invalid if token.text.starts_with("<regmask") => {
            "a dump abbreviates register masks; a `.mir` file needs the mask's name"
        }
        TokenKind::Invalid if token.text.starts_with('<') && token.text.ends_with('>') => {
            "LLVM writes this for what it has no name for, and cannot read it back"
        }
        TokenKind::BlockWithoutNumber => "a block is referred to by its number, as in `%bb.1`",
        TokenKind::Label => "a label starts its line",
        TokenKind::Hex => "a hexadecimal literal cannot stand here; write it in decimal",
        _ => return None,
    })
}

fn quote(text: &str) -> String {
    match text.chars().next() {
        Some(c) if !c.is_ascii_graphic() && !c.is_alphanumeric() => format!("the character U+{:04X}", u32::from(c)),
        _ => format!("`{}`", &text[..text.floor_char_boundary(60)]),
    }
}

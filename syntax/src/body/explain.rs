//! Words a statement's parse error.

use chumsky::error::{Rich, RichPattern};

use super::grammar::Tokens;
use crate::ast::{Problem, ProblemKind};
use crate::lexer::{Token, TokenKind};

pub(super) fn explain<'t>(error: &Rich<'t, Token<'t>>, tokens: Tokens<'t>) -> Problem {
    let labels: Vec<&str> = error
        .expected()
        .filter_map(|pattern| if let RichPattern::Label(label) = pattern { Some(&**label) } else { None })
        .collect();
    let expected = match labels.as_slice() {
        [] => None,
        [one] => Some((*one).to_owned()),
        [most @ .., last] => Some(format!("{} or {last}", most.join(", "))),
    };
    let found = tokens.get(error.span().start);
    let at = found.unwrap_or(&tokens[tokens.len() - 1]);
    let message = match (found.and_then(slip), found, expected) {
        (Some(slip), ..) => slip.to_owned(),
        (None, Some(_), Some(expected)) => format!("expected {expected}, found {}", quote(at.text)),
        (None, Some(_), None) => format!("unexpected {}", quote(at.text)),
        (None, None, Some(expected)) => format!("expected {expected} after {}", quote(at.text)),
        (None, None, None) => format!("the line ends too early, after {}", quote(at.text)),
    };
    Problem { kind: ProblemKind::Syntax, range: at.range(), message }
}

/// The cause, where the token alone shows it.
fn slip(token: &Token<'_>) -> Option<&'static str> {
    Some(match token.kind {
        TokenKind::Invalid if token.text == "#" => "a comment in a body starts with `;`, not `#`",
        TokenKind::Invalid if token.text.contains('"') && !token.text.ends_with('"') || token.text == "\"" => {
            "this string has no closing `\"`"
        }
        TokenKind::Invalid if token.text.starts_with("/*") => "this comment has no closing `*/`",
        TokenKind::Invalid if token.text.starts_with('/') => "a comment in a body starts with `;`",
        TokenKind::Invalid if token.text.starts_with("<regmask") => {
            "a dump abbreviates register masks; a `.mir` file needs the mask's name"
        }
        TokenKind::BlockWithoutNumber => "a block is referred to by its number, as in `%bb.1`",
        TokenKind::Label => "a label starts its line; a reference to a block starts with `%`",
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

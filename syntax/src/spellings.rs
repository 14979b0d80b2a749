//! The spellings that show a function to be written for an earlier or a later LLVM than 22.
//!
//! The parser reads all of them alike. They are found here without parsing, since the version of a file depends on
//! all its functions.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::body::is_asm_word;
use crate::lexer::{Token, TokenKind};
use crate::statement::lex;
use crate::{Line, TextRange, TextSize, key_of, line_at, range_of};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub range: TextRange,
    pub era: Era,
    /// What LLVM 22 wants instead, to follow "in LLVM 22, ".
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    Earlier,
    Later,
    /// A type such as `i32`. One alone may be a slip, since LLVM IR writes types so.
    LaterType,
}

/// The keys that LLVM 23 added.
pub const LATER_KEYS: [&str; 5] =
    ["framePointerPolicy", "prefetch-targets", "split-from", "assigned-phys", "minNumAGPRs"];

/// One of these, or of [`TYPE_SIGNS`], is on every line that has such a spelling. The search stops wherever the
/// first four bytes of one stand, so each is a part of its word that starts as few other words do.
const SIGNS: &str = "Catchret|ePoint:|s-taken|r-split|llvm_register_pair|llvm_vector_|rPolicy|h-targets|t-from|d-phys|\
    mAGPRs|EASM|_TO_REG| x i| x f| x bf| f0x|+inf|-inf|qnan|nan(";

/// These would stop that search all the time, since they are so short.
const TYPE_SIGNS: [&str; 3] = ["(i", "(f", "(bf"];

/// Only a leftmost search uses vector instructions.
static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let signs = SIGNS.split('|');
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(signs).expect("a few short patterns")
});

/// Those of a function's `text`, whose blocks start at `body`. There is at most one on a line.
pub fn spellings(text: &str, body: impl Fn() -> TextSize) -> Vec<Spelling> {
    let mut signs = Vec::from_iter(FINDER.find_iter(text).map(|sign| sign.start()));
    signs.extend(TYPE_SIGNS.into_iter().flat_map(|sign| memchr::memmem::find_iter(text.as_bytes(), sign)));
    signs.sort_unstable();
    let mut found = Vec::new();
    let mut done = 0;
    for sign in signs {
        if sign < done {
            continue;
        }
        let line = line_at(text, TextSize::new(sign as u32));
        done = line.next;
        if !line.content().starts_with(['#', ';']) {
            // The start of the body is looked for only once a line has something to report.
            let is_in_header = || line.range().start() < body();
            if let Some(spelling) = in_header(text, line)
                && is_in_header()
            {
                found.push(spelling);
            }
            if let Some(spelling) = in_body(&lex(line))
                && !is_in_header()
            {
                found.push(spelling);
            }
        }
    }
    found
}

fn in_header(text: &str, line: Line<'_>) -> Option<Spelling> {
    let mut entries = line.text.split(['{', ',']).filter_map(|entry| key_of(entry.trim_start_matches([' ', '-'])));
    entries.find_map(|(key, value)| {
        let (era, message) = match key {
            "hasEHCatchret" => (Era::Earlier, format!("`{key}` is called `hasEHContTarget`")),
            "savePoint" | "restorePoint" if value.starts_with(['\'', '"']) => {
                (Era::Earlier, format!("`{key}` is a list of `point:` entries"))
            }
            _ if LATER_KEYS.contains(&key) => (Era::Later, format!("there is no key `{key}`")),
            _ => return None,
        };
        Some(Spelling { range: range_of(text, key), era, message })
    })
}

fn in_body(line: &[Token<'_>]) -> Option<Spelling> {
    use TokenKind::*;
    let is_asm = line.iter().any(|token| token.kind == Word && token.text.starts_with("INLINEASM"));
    line.iter().enumerate().find_map(|(index, token)| {
        let before = index.checked_sub(1).map(|before| line[before]);
        let after = line.get(index + 1).map(|after| after.kind);
        let is_type =
            || before.is_some_and(|it| it.kind == Open || it.is_word("x")) && matches!(after, Some(Close | Greater));
        let (era, message) = match (token.kind, token.text) {
            (Word, "address-taken") => (Era::Earlier, "`address-taken` is called `machine-block-address-taken`".into()),
            (Word, "SUBREG_TO_REG")
                if after.is_some_and(|kind| kind != Integer) && has_two_operands(&line[index..]) =>
            {
                (Era::Later, "`SUBREG_TO_REG` takes an immediate before its register".into())
            }
            (Word, word) if word == "lr-split" || word == "llvm_register_pair" || word.starts_with("llvm_vector_") => {
                (Era::Later, format!("there is no `{word}`"))
            }
            (Word, word) if is_asm && before?.kind == Comma && is_asm_word(word) => {
                (Era::Later, "the flags of inline assembly are written as numbers".into())
            }
            (Word, word) if is_type() => {
                let bits =
                    ["i", "f", "bf"].into_iter().find_map(|kind| word.strip_prefix(kind)?.parse::<u32>().ok())?;
                (Era::LaterType, format!("a scalar type is written `s{bits}`"))
            }
            (Float, literal) if literal.starts_with('f') || literal.contains('n') => {
                (Era::Later, "this constant is written as `0x` and its bits".into())
            }
            _ => return None,
        };
        Some(Spelling { range: token.range(), era, message })
    })
}

/// Whether the first sub-register index among `tokens` is their second operand.
fn has_two_operands(tokens: &[Token<'_>]) -> bool {
    let mut operands = tokens.split(|token| token.kind == TokenKind::Comma);
    operands
        .nth(1)
        .and_then(<[_]>::first)
        .is_some_and(|first| matches!(first.kind, TokenKind::SubregIndex | TokenKind::Integer))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_later_key_has_a_sign() {
        for key in LATER_KEYS {
            let text = format!("{key}: 1\n");
            assert_eq!(spellings(&text, || TextSize::of(&text)).len(), 1, "{key}");
        }
    }
}

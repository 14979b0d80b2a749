//! Just enough of LLVM IR's tokens to find what a module defines.

use std::borrow::Cow;

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t]+")]
#[logos(skip(r";[^\r\n]*", allow_greedy = true))]
#[logos(subpattern name = r#"[A-Za-z0-9_.$\-\u{80}-\u{10FFFF}]+|"[^"\r\n]*""#)]
pub(super) enum Kind {
    #[regex(r"[A-Za-z0-9_.$\-]+")]
    Word,
    #[regex(r#""[^"\r\n]*""#)]
    String,
    #[regex("(?&name):")]
    Label,
    #[regex("%(?&name)")]
    Local,
    #[regex("@(?&name)")]
    Global,
    #[regex("!(?&name)")]
    Metadata,
    #[regex("#[0-9]+")]
    Group,
    #[token("=")]
    Equals,
    #[token(",")]
    Comma,
    #[regex(r"[(\[{<]")]
    Open,
    #[regex(r"[)\]}>]")]
    Close,
    #[regex(r"[\r\n]")]
    LineEnd,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
}

#[derive(Clone)]
pub(super) struct Tokens<'a>(logos::Lexer<'a, Kind>);

pub(super) fn tokens(text: &str) -> Tokens<'_> {
    Tokens(Kind::lexer(text))
}

impl Tokens<'_> {
    /// Takes the next token if it is `=`.
    pub(super) fn take_equals(&mut self) -> bool {
        let rest = self.0.remainder();
        let blanks = rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_next = rest.as_bytes().get(blanks) == Some(&b'=');
        self.0.bump(if is_next { blanks + 1 } else { 0 });
        is_next
    }

    /// Passes over the rest of the line if it can define no name and leaves no list open, which is most of a function.
    pub(super) fn skip_operands(&mut self) {
        let rest = self.0.remainder().as_bytes();
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
        if memchr::memchr2(b'=', b':', line).is_none() && !line.trim_ascii_end().ends_with(b",") {
            self.0.bump(line.len());
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        // The lexer would take as long over blanks as over a token.
        self.0.bump(self.0.remainder().bytes().take_while(|&byte| byte == b' ').count());
        Some(Token { kind: self.0.next()?.unwrap_or(Kind::Other), text: self.0.slice() })
    }
}

/// A name without its sigil, as LLVM knows it: `"a\20b"` is `a b`.
pub fn unquote(name: &str) -> Cow<'_, str> {
    let Some(inner) = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) else { return name.into() };
    if !inner.contains('\\') {
        return inner.into();
    }
    let mut bytes = Vec::new();
    let mut at = 0;
    while let Some(&byte) = inner.as_bytes().get(at) {
        let escaped = inner.get(at + 1..at + 3).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let (byte, length) = match (byte, escaped) {
            (b'\\', Some(escaped)) => (escaped, 3),
            (b'\\', None) if inner[at..].starts_with(r"\\") => (byte, 2),
            _ => (byte, 1),
        };
        bytes.push(byte);
        at += length;
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// The reverse of [`unquote`]: a name as it is written after a sigil.
pub fn quote(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.$-".contains(&b)) {
        return name.into();
    }
    let escape = |b: u8| match b {
        b' '..=b'~' if !matches!(b, b'"' | b'\\') => char::from(b).to_string(),
        _ => format!("\\{b:02X}"),
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>()).into()
}

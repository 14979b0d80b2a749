//! The tokens of one line of a function's body.

use logos::Logos;

use crate::ast::{RefKind, RegFlags};
use crate::{TextRange, span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    start: u32,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t]+")]
#[logos(skip r"/\*([^*]|\*+[^*/])*\*+/")]
#[logos(subpattern name = r"[A-Za-z0-9_.$\-\u{C0}-\u{1FFF}\u{3040}-\u{D7FF}\u{10000}-\u{10FFFF}]")]
#[logos(subpattern string = r#""[^"]*""#)]
pub enum TokenKind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_.$\-]*", priority = 1)]
    Word,
    #[regex("implicit|implicit-def|def|dead|killed|undef|internal|early-clobber|debug-use|renamable", priority = 5)]
    RegisterFlag,
    #[regex(r"bb\.[0-9]+(\.(?&name)*)?")]
    Label,

    #[regex("%[0-9]+")]
    NumberedRegister,
    #[regex(r"%[A-Za-z_$\-][A-Za-z0-9_$\-]*")]
    NamedRegister,
    #[regex(r"\$[A-Za-z0-9_$\-]+")]
    PhysicalRegister,
    #[token("_", priority = 5)]
    Underscore,

    #[regex(r"%bb\.[0-9]+(\.(?&name)*)?")]
    Block,
    #[regex(r"%bb\.([A-Za-z_][A-Za-z0-9_.]*)?")]
    BlockWithoutNumber,
    #[regex(r"%stack\.[0-9]+(\.(?&name)*)?")]
    Stack,
    #[regex(r"%fixed-stack\.[0-9]+")]
    FixedStack,
    #[regex(r"%const\.[0-9]+")]
    Constant,
    #[regex(r"%jump-table\.[0-9]+")]
    JumpTable,
    #[regex(r"%subreg\.(?&name)+")]
    SubregIndex,
    #[regex(r"%ir\.((?&name)+|(?&string)|<badref>)")]
    IrValue,
    #[regex(r"%ir-block\.((?&name)+|(?&string)|<badref>)")]
    IrBlock,
    #[regex("`[^`]*`")]
    IrConstant,
    #[regex("@((?&name)+|(?&string))")]
    Global,
    #[regex("&((?&name)*|(?&string))")]
    ExternalSymbol,
    #[regex(r#"<mcsymbol ([^>"]|(?&string))*>"#)]
    McSymbol,
    #[regex("![0-9]+")]
    Metadata,
    #[regex("![A-Za-z_][A-Za-z0-9_.]*")]
    MetadataWord,
    #[regex("!(?&string)")]
    MetadataString,

    #[regex("-?[0-9]+")]
    Integer,
    #[regex("0[xX][0-9A-Fa-f]+")]
    Hex,
    #[regex(r"-?[0-9]+\.[0-9]*([eE][\-+]?[0-9]+)?|0x[HKLMR][0-9A-Fa-f]+")]
    #[regex(r"f0x[0-9A-Fa-f]+|[+\-](inf|qnan|s?nan\(0x[0-9A-Fa-f]+\))", priority = 5)]
    Float,
    #[regex("(?&string)")]
    String,

    #[token(",")]
    Comma,
    #[token("=")]
    Equals,
    #[token(":")]
    Colon,
    #[token("::")]
    DoubleColon,
    #[token(".")]
    Dot,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,
    #[token("<")]
    Less,
    #[token(">")]
    Greater,
    #[token(";", |lexer| lexer.bump(lexer.remainder().len()))]
    Comment,

    /// The rest are printed by dumps alone.
    #[regex("<regmask[^>]*>")]
    AbbreviatedMask,
    #[regex(r"<(0x[0-9a-f]+|unknown[^>]*|unserializable[^>]*|ir-block badref|badref)>|\$[0-9]+:\[[^\]]*\]")]
    Opaque,
    #[regex(r"\[[a-z]+\]")]
    AsmProperty,

    /// The word that starts an operand of inline assembly, such as `regdef`. Only the parser tells it from a `Word`.
    AsmWord,
    Invalid,
}

/// See [`Token::referent`].
pub(crate) const REFERENCES: [(TokenKind, RefKind, bool); 10] = [
    (TokenKind::Block, RefKind::Block, true),
    (TokenKind::Stack, RefKind::Stack, true),
    (TokenKind::FixedStack, RefKind::FixedStack, true),
    (TokenKind::Constant, RefKind::Constant, true),
    (TokenKind::JumpTable, RefKind::JumpTable, true),
    (TokenKind::Metadata, RefKind::Metadata, true),
    (TokenKind::Global, RefKind::Global, false),
    (TokenKind::IrValue, RefKind::IrValue, false),
    (TokenKind::IrBlock, RefKind::IrBlock, false),
    (TokenKind::SubregIndex, RefKind::SubregIndex, false),
];

/// The tokens of `line`, which starts at the offset `start`.
pub fn tokens(line: &str, start: usize) -> impl Iterator<Item = Token<'_>> {
    let mut at = line.bytes().take_while(|&byte| byte == b' ').count();
    std::iter::from_fn(
        #[inline(always)]
        move || {
            // The lexer would take as long over a comma or a blank as over any other token, and they are half of all.
            let (kind, text) = if *line.as_bytes().get(at)? == b',' {
                (TokenKind::Comma, &line[at..=at])
            } else {
                let mut lexer = TokenKind::lexer(&line[at..]);
                let kind = lexer.next()?.unwrap_or(TokenKind::Invalid);
                at += lexer.span().start;
                (kind, lexer.slice())
            };
            let token = Token { kind, start: (start + at) as u32, text };
            at += text.len();
            at += usize::from(line.as_bytes().get(at) == Some(&b' '));
            Some(token)
        },
    )
}

/// A set of kinds of token. Knowing those of a line saves searching it for what few lines have.
#[derive(Clone, Copy, Default)]
pub(crate) struct Kinds(u64);

impl Kinds {
    pub(crate) fn with(self, kind: TokenKind) -> Self {
        Self(self.0 | 1 << kind as u8)
    }

    #[inline]
    pub(crate) fn has_any<const N: usize>(self, kinds: [TokenKind; N]) -> bool {
        self.0 & kinds.into_iter().fold(Self::default(), Self::with).0 != 0
    }
}

impl Token<'_> {
    pub fn range(&self) -> TextRange {
        span(self.start as usize, self.text.len())
    }

    pub(crate) fn is_word(&self, word: &str) -> bool {
        self.kind == TokenKind::Word && self.text == word
    }

    pub fn is_register(&self) -> bool {
        use TokenKind::*;
        matches!(self.kind, NumberedRegister | NamedRegister | PhysicalRegister | Underscore)
    }

    pub(crate) fn register_flag(&self) -> Option<RegFlags> {
        (self.kind == TokenKind::RegisterFlag)
            .then(|| RegFlags::from_word(self.text).unwrap_or(RegFlags::IMPLICIT | RegFlags::DEF))
    }

    /// The first run of digits, which is the number of a block, an object or a register.
    pub fn number(&self) -> Option<u32> {
        let digits = self.text.bytes().skip_while(|b| !b.is_ascii_digit()).take_while(u8::is_ascii_digit);
        digits.map(|digit| u32::from(digit - b'0')).try_fold(0u32, |sum, digit| sum.checked_mul(10)?.checked_add(digit))
    }

    /// The value of an integer or hexadecimal literal.
    pub fn integer(&self) -> Option<i128> {
        match self.kind {
            TokenKind::Hex => i128::from_str_radix(&self.text[2..], 16).ok(),
            _ => self.text.parse::<i64>().map(i128::from).or_else(|_| self.text.parse()).ok(),
        }
    }

    /// What this token refers to wherever it stands, and whether it does so by number.
    pub(crate) fn referent(&self) -> Option<(RefKind, bool)> {
        REFERENCES.into_iter().find(|row| row.0 == self.kind).map(|(_, kind, by_number)| (kind, by_number))
    }
}

/// From the first of `tokens` to the last.
pub(crate) fn cover(tokens: &[Token<'_>]) -> TextRange {
    match tokens {
        [] => TextRange::default(),
        [first, ..] => TextRange::new(first.start.into(), tokens[tokens.len() - 1].range().end()),
    }
}

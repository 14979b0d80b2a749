//! The shape of one line of a body, read from its tokens. It holds for half-typed lines, and costs the same in a
//! function of any size.

use crate::ast::MiFlags;
use crate::{Line, TextSize, Token, TokenKind, tokens};

/// A label, a list or an instruction. A line holds several where a bundle's brace or a label's colon parts them.
#[derive(Clone, Copy)]
pub struct Statement<'a>(pub &'a [Token<'a>]);

pub fn lex(line: Line<'_>) -> Vec<Token<'_>> {
    tokens(line.text, line.start).collect()
}

/// Each statement ends with the token that parts it from the next.
pub fn statements<'a>(line: &'a [Token<'a>]) -> impl Iterator<Item = Statement<'a>> {
    let has_label = line.first().is_some_and(|first| first.kind == TokenKind::Label);
    let colon = || line.iter().position(|token| token.kind == TokenKind::Colon).map_or(line.len(), |colon| colon + 1);
    let (label, rest) = line.split_at(if has_label { colon() } else { 0 });
    has_label.then_some(label).into_iter().chain(rest.split_inclusive(is_brace)).map(Statement)
}

/// The statement that the text typed at `offset` would belong to; none in a comment.
pub fn statement_at<'a>(line: &'a [Token<'a>], offset: TextSize) -> Option<Statement<'a>> {
    if line.last().is_some_and(|last| last.kind == TokenKind::Comment && last.range().start() < offset) {
        return None;
    }
    let is_over = |statement: &Statement<'_>| {
        let ends = |last: &Token<'_>| is_brace(last) || (statement.is_label() && last.kind == TokenKind::Colon);
        statement.0.last().is_some_and(|last| ends(last) && last.range().end() <= offset)
    };
    Some(statements(line).find(|statement| !is_over(statement)).unwrap_or(Statement(&[])))
}

fn is_brace(token: &Token<'_>) -> bool {
    matches!(token.kind, TokenKind::OpenBrace | TokenKind::CloseBrace)
}

impl<'a> Statement<'a> {
    pub fn is_label(self) -> bool {
        self.0.first().is_some_and(|first| first.kind == TokenKind::Label)
    }

    /// `successors` or `liveins`.
    pub fn list(self) -> Option<&'a str> {
        self.0.first().map(|first| first.text).filter(|&word| matches!(word, "successors" | "liveins"))
    }

    /// The tokens that end at or before `offset`.
    pub fn before(self, offset: TextSize) -> Self {
        Self(&self.0[..self.0.partition_point(|token| token.range().end() <= offset)])
    }

    /// The position of the `=` after the definitions.
    pub fn equals(self) -> Option<usize> {
        self.outermost().find(|(_, token)| token.kind == TokenKind::Equals).map(|(index, _)| index)
    }

    /// The position of the opcode, known or not.
    pub fn opcode(self) -> Option<usize> {
        if self.is_label() || self.list().is_some() {
            return None;
        }

        let first = self.equals().unwrap_or(0);
        self.outermost().map(|(index, _)| index).find(|&index| index >= first && self.may_be_opcode(index))
    }

    pub(crate) fn may_be_opcode(self, index: usize) -> bool {
        self.0[index].kind == TokenKind::Word
            && MiFlags::from_word(self.0[index].text).is_none()
            && !matches!(self.kind_before(index), Some(TokenKind::Colon | TokenKind::Dot | TokenKind::Open))
    }

    pub fn kind_before(self, index: usize) -> Option<TokenKind> {
        Some(self.0[index.checked_sub(1)?].kind)
    }

    /// The position of the operand at `offset` among all the instruction's operands, and that operand's tokens.
    /// Without an `=`, the operands after the opcode are counted from `declared_defs`.
    pub fn operand_at(self, offset: TextSize, declared_defs: usize) -> Option<(usize, &'a [Token<'a>])> {
        let opcode = self.opcode()?;
        let mut position = 0;
        let mut start = 0;
        let mut has_equals = false;
        let mut is_inside = true;
        for (index, token) in self.outermost() {
            let is_operand_end = matches!(token.kind, TokenKind::Comma | TokenKind::Equals | TokenKind::DoubleColon);
            if is_operand_end && offset <= token.range().start() {
                return is_inside.then(|| (position, &self.0[start..index]));
            }
            if index == opcode {
                if offset <= token.range().end() {
                    return None;
                }
                (position, start, is_inside) = (if has_equals { position } else { declared_defs }, index + 1, true);
            } else if token.kind == TokenKind::DoubleColon {
                return None;
            } else if is_operand_end {
                (position, start, is_inside) = (position + 1, index + 1, token.kind == TokenKind::Comma);
                has_equals |= token.kind == TokenKind::Equals;
            }
        }
        Some((position, &self.0[start..]))
    }

    /// The token before the innermost parenthesis that is still open at the end.
    pub fn open_call(self) -> Option<&'a Token<'a>> {
        let mut depth = 0;
        let open = self.0.iter().rposition(|token| {
            depth += i32::from(token.kind == TokenKind::Close) - i32::from(token.kind == TokenKind::Open);
            depth < 0
        })?;
        self.0.get(open.checked_sub(1)?)
    }

    /// The tokens outside parentheses, with their positions.
    fn outermost(self) -> impl Iterator<Item = (usize, &'a Token<'a>)> {
        let mut depth = 0usize;
        self.0.iter().enumerate().filter(move |(_, token)| {
            match token.kind {
                TokenKind::Open => depth += 1,
                TokenKind::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0
        })
    }
}

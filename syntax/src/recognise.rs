//! Tells Machine IR from the prose and the log text around it, a line at a time, from its first tokens.

use crate::ast::MiFlags;
use crate::body::looks_like_opcode;
use crate::lexer::{Token, TokenKind, tokens};
use crate::lines::Line;

/// Enough for the results, flags and first operands of an instruction.
const READ_TOKENS: usize = 64;

/// `bb.3:` or `bb.3.name (attributes):`.
pub(crate) fn is_label(text: &str) -> bool {
    let mut kinds = tokens(text, 0).map(|token| token.kind);
    text.trim_ascii_start().starts_with("bb.")
        && kinds.next() == Some(TokenKind::Label)
        && kinds.any(|kind| kind == TokenKind::Colon)
}

/// Whether `line`, which stands among the lines of a function, is one of them. What is indented gets the benefit of the
/// doubt, so that a damaged instruction is not passed over.
pub(crate) fn is_statement(line: Line<'_>) -> bool {
    use TokenKind::*;
    let is_indented = line.indent() > 0;
    let mut rest = tokens(line.text, 0);
    let Some(first) = rest.next() else { return false };
    match first.kind {
        Label => is_label(line.text),
        OpenBrace | CloseBrace => true,
        Comment => is_indented,
        _ if first.is_register() || first.kind == RegisterFlag => is_indented || is_instruction(line.text),
        Word => match rest.next() {
            Some(next) if next.kind == Colon => matches!(first.text, "successors" | "liveins"),
            Some(next) if matches!(next.kind, Open | Equals) => false,
            // As in the pipeliner's `Node 3:`.
            Some(next) if next.kind == Integer && rest.next().is_some_and(|it| it.kind == Colon) => false,
            _ if !is_indented => is_instruction(line.text),
            Some(next) if next.kind == Word => {
                let is_sentence = !first.text.contains('_') && rest.next().is_some_and(|it| it.kind == Word);
                is_flag(&first)
                    || (is_sure_opcode(first.text) && !is_sentence)
                    || (!looks_like_opcode(first.text) && is_sure_opcode(next.text))
            }
            _ => looks_like_opcode(first.text),
        },
        _ => false,
    }
}

/// Whether `text` can be nothing but an instruction: it has the form of one, and names a register or a block.
pub(crate) fn is_sure_instruction(text: &str) -> bool {
    let names_operand = |token: Token<'_>| token.is_register() || token.kind == TokenKind::Block;
    is_instruction(text) && tokens(text, 0).take(READ_TOKENS).any(names_operand)
}

/// The statement that ends `line`, where other output, such as a build's progress, lacked its line end.
pub(crate) fn statement_after_output(line: Line<'_>) -> Option<Line<'_>> {
    /// Each start costs a look at the rest of the line.
    const MOST_STARTS: usize = 16;
    let indents = line.text.match_indices("  ").map(|(at, _)| at).filter(|&at| at > 0);
    let labels = line.text.match_indices("bb.").map(|(at, _)| at).filter(|&at| !line.text[..at].ends_with('%'));
    let mut rests = indents.chain(labels).take(MOST_STARTS).map(|at| Line {
        start: line.start + at,
        text: &line.text[at..],
        ..line
    });
    let is_list =
        |rest: &Line<'_>| ["successors: %bb.", "liveins: $"].iter().any(|start| rest.content().starts_with(start));
    rests.find(|rest| {
        // After a colon it is a message about an instruction, such as `Folding:   %1 = …`.
        let is_quoted = line.text[..rest.start - line.start].trim_ascii_end().ends_with(':');
        !is_quoted && (is_label(rest.text) || is_instruction(rest.text) || is_list(rest))
    })
}

/// Whether `text` has something that only an instruction has, and is no message about one.
pub(crate) fn may_be_operands(text: &str) -> bool {
    use TokenKind::*;
    let is_message =
        text.split_once(": ").is_some_and(|(lead, _)| !lead.contains(['%', '$', '(', ':']) && !lead.is_empty());
    let is_of_code = |token: Token<'_>| {
        token.is_register() || matches!(token.kind, Block | RegisterFlag | DoubleColon | Global | IrValue | Metadata)
    };
    tokens(text, 0).next().is_some_and(|first| matches!(first.kind, Comma | DoubleColon | Open))
        || !is_message && tokens(text, 0).take(READ_TOKENS).any(is_of_code)
}

pub(crate) fn is_instruction(text: &str) -> bool {
    use TokenKind::*;
    let mut rest = tokens(text, 0).take(READ_TOKENS).peekable();
    let has_results = rest.peek().is_some_and(|first| first.is_register() || first.kind == RegisterFlag);
    if has_results && !rest.any(|token| token.kind == Equals) {
        return false;
    }
    let Some(opcode) = rest.find(|token| !is_flag(token)).filter(|token| token.kind == Word) else { return false };
    if !(is_sure_opcode(opcode.text) || has_results && looks_like_opcode(opcode.text)) {
        return false;
    }
    let Some(operand) = rest.find(|token| token.kind != RegisterFlag) else { return true };
    let after = rest.next().map(|token| token.kind);
    match operand.kind {
        Comment | OpenBrace | DoubleColon => true,
        Invalid | Colon | Equals | Open | Close | Comma | Minus | Greater | Less => false,
        // As in `target-flags(…)`, `G_CONSTANT i32 1` and `CFI_INSTRUCTION def_cfa_offset 8`.
        Word => has_results || after == Some(Open) || opcode.text.contains('_'),
        _ => after.is_none_or(|after| !matches!(after, Word | Equals | Invalid)),
    }
}

fn is_flag(token: &Token<'_>) -> bool {
    MiFlags::from_word(token.text).is_some()
}

/// A word of prose has at most one capital, at its start.
fn is_sure_opcode(word: &str) -> bool {
    !word.contains(['.', '-']) && looks_like_opcode(if word.len() == 1 { word } else { &word[1..] })
}

//! An instruction: definitions, flags, the opcode, operands, attachments and memory operands.

use chumsky::prelude::*;

use super::memory::memory_operand;
use super::operand::other_operand;
use super::register::register;
use super::{BoxedRule, ParseError, Rule, any_word, comma, integer, matching, metadata, token, unknown_flag, word};
use crate::ast::{Attachment, AttachmentKind, MiFlags, Operand, OperandKind, RefKind, RegFlags};
use crate::body::looks_like_opcode;
use crate::lexer::TokenKind::*;

/// The rules for an instruction with `=` and without. Both fill in the last instruction.
pub(super) fn rules<'t, E: ParseError<'t>>() -> (BoxedRule<'t, (), E>, BoxedRule<'t, (), E>) {
    let definitions =
        register(RegFlags::DEF).expecting("a register").separated_by(comma()).allow_trailing().at_least(1);
    let operation = operation();
    (definitions.then(token(Equals).expecting("`=`")).ignore_then(operation.clone()).boxed(), operation)
}

fn operation<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let known_flag = matching(|token| MiFlags::from_word(token.text));
    let unknown = unknown_flag(RefKind::UnknownInstrFlag, |next| {
        next.kind == Word && (looks_like_opcode(next.text) || MiFlags::from_word(next.text).is_some())
    });
    let flags = empty()
        .to(MiFlags::empty())
        .foldl(known_flag.or(unknown.to(MiFlags::empty())).repeated(), |all, flag| all | flag);
    let opcode = flags.then(token(Word).expecting("an opcode")).build(|(flags, opcode), _, function| {
        if let Some(instr) = function.instrs.last_mut() {
            (instr.flags, instr.opcode) = (flags, opcode.range());
        }
    });
    let operand = choice((immediate(), register(RegFlags::empty()), attachment(), other_operand()));
    let operands = operand.expecting("an operand").separated_by(comma()).allow_trailing();
    let memory = token(DoubleColon).then(memory_operand().separated_by(comma()).allow_trailing());
    opcode.then(operands).then(memory.or_not()).ignored().boxed()
}

fn immediate<'t, E: ParseError<'t>>() -> impl Rule<'t, (), E> {
    token(Integer).build(|token, range, function| {
        // An unsigned 64-bit literal is the immediate with the same bits.
        let value =
            token.text.parse().or_else(|_| token.text.parse::<u64>().map(u64::cast_signed)).unwrap_or_else(|_| {
                function.error(range, "this immediate does not fit in 64 bits");
                0
            });
        function.operands.push(Operand { range, kind: OperandKind::Immediate(value) });
    })
}

/// What follows the operands without being one, such as `debug-location !4`.
fn attachment<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let symbol = token(McSymbol).expecting("a symbol such as `<mcsymbol name>`");
    let extra_info = choice((
        any_word(&["heap-alloc-marker", "pcsections", "mmra"]).ignore_then(metadata()),
        word("cfi-type").then(integer::<u32, E>()).ignored(),
        any_word(&["pre-instr-symbol", "post-instr-symbol"]).then(symbol).ignored(),
        word("deactivation-symbol").then(token(Global).expecting("a global")).ignored(),
    ));
    choice((
        word("debug-location").then(metadata()).to(AttachmentKind::DebugLocation),
        word("debug-instr-number").ignore_then(integer::<u32, E>()).map(AttachmentKind::InstrNumber),
        extra_info.to(AttachmentKind::ExtraInfo),
    ))
    .build(|kind, range, function| function.attachments.push(Attachment { kind, range }))
    .boxed()
}

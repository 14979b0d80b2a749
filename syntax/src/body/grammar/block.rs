//! A block's header and its `successors:` and `liveins:` lists. Each rule fills in the last block.

use chumsky::prelude::*;

use super::{BoxedRule, ParseError, Rule, alignment, comma, integer, matching, parenthesised, token, word};
use crate::ast::{BlockFlags, DiagnosticKind, LiveIn, Successor};
use crate::lexer::TokenKind::*;

pub(super) fn header<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let argument = matching(|token| matches!(token.kind, Integer | Word | IrBlock | Opaque).then_some(()));
    let named = token(Word).build(|token, range, function| {
        let flag = match token.text {
            "address-taken" => Some(BlockFlags::ADDRESS_TAKEN),
            "bbsections" | "bb_id" | "call-frame-size" => Some(BlockFlags::empty()),
            word => BlockFlags::from_word(word),
        };
        match (flag, function.blocks.last_mut()) {
            (Some(flag), Some(block)) => block.flags |= flag,
            _ => function.report(DiagnosticKind::Version, range, format!("`{}` is not a block attribute", token.text)),
        }
    });
    let attribute = choice((
        word("align").ignore_then(alignment()).ignored(),
        matching(|token| matches!(token.kind, IrBlock | Opaque).then_some(())),
        named.and_is(word("align").not()).then_ignore(argument.repeated()),
    ))
    .labelled("a block attribute");
    let attributes = attribute.separated_by(comma()).delimited_by(token(Open), super::close());
    let label = token(Label).labelled("a block label such as `bb.0`");
    label.then(attributes.or_not()).then(token(Colon).labelled("`:`")).ignored().boxed()
}

pub(super) fn successors<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let weight = token(Open).rewind().ignore_then(parenthesised(integer::<u32, E>()));
    let successor = token(Block).labelled("a block such as `%bb.1`").then(weight.or_not());
    list(successor.build(|(block, weight), range, function| {
        let successor = |number| Successor { number, weight, range, starts_list: false };
        function.successors.extend(block.number().map(successor));
    }))
}

pub(super) fn live_ins<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let lanes = token(Colon).ignore_then(integer::<u64, E>());
    let register = token(PhysicalRegister).labelled("a physical register");
    list(register.then(lanes.or_not()).build(|(register, lanes), _, function| {
        function.live_ins.push(LiveIn { name: register.range(), lanes });
    }))
}

fn list<'t, E: ParseError<'t>>(item: impl Rule<'t, (), E>) -> BoxedRule<'t, (), E> {
    token(Word).then(token(Colon).labelled("`:`")).ignore_then(item.separated_by(comma())).boxed()
}

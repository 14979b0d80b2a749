//! A block's header and its `successors:` and `liveins:` lists. Each rule fills in the last block.

use chumsky::prelude::*;

use super::{BoxedRule, ParseError, Rule, alignment, any_integer, comma, matching, parenthesised, token, word};
use crate::ast::{BlockFlags, DiagnosticKind, Function, LiveIn, Successor};
use crate::lexer::Token;
use crate::lexer::TokenKind::*;

pub(super) fn header<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let argument = matching(|token| matches!(token.kind, Integer | Hex | Word | IrBlock | Opaque).then_some(token));
    let arguments = argument.clone().or_not().then(argument.repeated().count());
    let named = token(Word)
        .then(arguments)
        .build(|(name, (argument, more)), _, function| attribute(name, argument, more, function));
    let attribute = choice((
        word("align").ignore_then(alignment()).ignored(),
        matching(|token| matches!(token.kind, IrBlock | Opaque).then_some(())),
        word("align").not().ignore_then(named),
    ))
    .expecting("a block attribute");
    let attributes = attribute.separated_by(comma()).allow_trailing().delimited_by(token(Open), super::close());
    let label = token(Label).expecting("a block label such as `bb.0`");
    label.then(attributes.or_not()).then(token(Colon).expecting("`:`")).ignored().boxed()
}

/// Applies the attribute `name`, which has `argument` and `more` after that.
fn attribute(name: &Token<'_>, argument: Option<&Token<'_>>, more: usize, function: &mut Function) {
    let is_number = argument.is_some_and(|it| matches!(it.kind, Integer | Hex));
    let is = |test: fn(&Token<'_>) -> bool| more == 0 && argument.is_some_and(test);
    let (fits, wanted) = match name.text {
        "call-frame-size" => (is_number && more == 0, "a size"),
        "bb_id" => (is_number && more <= 1, "one or two numbers"),
        "bbsections" => {
            (is(|it| it.kind == Integer || matches!(it.text, "Cold" | "Exception")), "`Cold`, `Exception` or a number")
        }
        "ir-block-address-taken" => (is(|it| matches!(it.kind, IrBlock | Opaque)), "an IR block"),
        word if word == "address-taken" || BlockFlags::from_word(word).is_some() => (argument.is_none(), "no argument"),
        word => {
            return function.report(
                DiagnosticKind::Version,
                name.range(),
                format!("`{word}` is not a block attribute"),
            );
        }
    };
    if !fits {
        function.error(name.range(), format!("`{}` takes {wanted}", name.text));
    }
    let Some(block) = function.blocks.last_mut() else { return };
    match name.text {
        "address-taken" => block.flags |= BlockFlags::ADDRESS_TAKEN,
        "call-frame-size" => block.call_frame_size = argument.and_then(|it| it.integer()).unwrap_or(0) as u32,
        word => block.flags |= BlockFlags::from_word(word).unwrap_or_default(),
    }
}

pub(super) fn successors<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let weight = token(Open).rewind().ignore_then(parenthesised(any_integer::<u32, E>()));
    let successor = token(Block).expecting("a block such as `%bb.1`").then(weight.or_not());
    list(successor.build(|(block, weight), range, function| {
        let successor = |number| Successor { number, weight, range, starts_list: false };
        function.successors.extend(block.number().map(successor));
    }))
}

pub(super) fn live_ins<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let lanes = token(Colon).ignore_then(any_integer::<u64, E>());
    let register = token(PhysicalRegister).expecting("a physical register");
    list(register.then(lanes.or_not()).build(|(register, lanes), _, function| {
        function.live_ins.push(LiveIn { name: register.range(), lanes });
    }))
}

fn list<'t, E: ParseError<'t>>(item: impl Rule<'t, (), E>) -> BoxedRule<'t, (), E> {
    token(Word).then(token(Colon).expecting("`:`")).ignore_then(item.separated_by(comma())).boxed()
}

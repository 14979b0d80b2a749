//! The grammar of one statement of a body, in chumsky.
//!
//! Rules append to the function being built instead of returning trees, so they allocate nothing. They are generic in
//! the error: every line is first tried with one that costs nothing, and only a line that fails is parsed again to
//! learn what was expected. A token that is required has a label, and an optional one has none.

mod block;
mod instruction;
mod memory;
mod operand;
mod register;

use chumsky::error::Error;
use chumsky::inspector::SimpleState;
use chumsky::prelude::*;
use chumsky::primitive::select_ref;
pub(super) use register::bare_register;

use crate::TextRange;
use crate::ast::{Function, RefKind, Reference};
use crate::lexer::{Token, TokenKind, cover};

pub(super) type Tokens<'t> = &'t [Token<'t>];
/// chumsky moves a value of this size for each statement, so the function is boxed.
pub(super) type State = SimpleState<Box<Function>>;
type Extra<E> = extra::Full<E, State, ()>;
type BoxedRule<'t, O, E> = Boxed<'t, 't, Tokens<'t>, O, Extra<E>>;

pub(super) trait ParseError<'t>: Error<'t, Tokens<'t>> + 't {
    fn label<O: 't>(rule: impl Rule<'t, O, Self>, label: &'static str) -> impl Rule<'t, O, Self>;
}

impl<'t> ParseError<'t> for EmptyErr {
    /// Even a label that is thrown away takes time to run and to compile.
    fn label<O: 't>(rule: impl Rule<'t, O, Self>, _: &'static str) -> impl Rule<'t, O, Self> {
        rule
    }
}

impl<'t> ParseError<'t> for Rich<'t, Token<'t>> {
    fn label<O: 't>(rule: impl Rule<'t, O, Self>, label: &'static str) -> impl Rule<'t, O, Self> {
        rule.labelled(label)
    }
}

/// What a line holds, as told by its first tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statement {
    Header,
    Successors,
    LiveIns,
    Assignment,
    Instruction,
}

pub(super) struct Grammar<'t, E: ParseError<'t>>([BoxedRule<'t, (), E>; 5]);

impl<'t, E: ParseError<'t>> Grammar<'t, E> {
    pub(super) fn new() -> Self {
        let (assignment, instruction) = instruction::rules();
        Self([block::header(), block::successors(), block::live_ins(), assignment, instruction])
    }

    /// On an error, part of the statement may have been appended.
    pub(super) fn parse(&self, statement: Statement, tokens: Tokens<'t>, state: &mut State) -> Option<E> {
        self.0[statement as usize].parse_with_state(tokens, state).into_errors().pop()
    }
}

pub(super) trait Rule<'t, O, E: ParseError<'t>>: Parser<'t, Tokens<'t>, O, Extra<E>> + Clone + 't {
    /// Names the rule in the message for a line that lacks it.
    fn expecting(self, label: &'static str) -> impl Rule<'t, O, E>
    where
        O: 't,
    {
        E::label(self, label)
    }

    /// Maps the output with the rule's range and the function at hand. Unlike `map`, it runs even where the output is
    /// ignored.
    fn build<U: 't>(self, f: impl Fn(O, TextRange, &mut Function) -> U + Clone + 't) -> impl Rule<'t, U, E>
    where
        O: 't,
    {
        self.validate(move |output, extra, _| {
            let range = cover(extra.slice());
            f(output, range, &mut extra.state().0)
        })
    }
}
impl<'t, O, E: ParseError<'t>, P: Parser<'t, Tokens<'t>, O, Extra<E>> + Clone + 't> Rule<'t, O, E> for P {}

fn matching<'t, O: 't, E: ParseError<'t>>(f: impl Fn(&'t Token<'t>) -> Option<O> + Clone + 't) -> impl Rule<'t, O, E> {
    select_ref(move |token, _| f(token))
}

/// Takes no token, and fails unless `test` holds for the next one, or for `None` at the end.
fn next_is<'t, E: ParseError<'t>>(test: impl Fn(Option<&Token<'t>>) -> bool + Clone + 't) -> impl Rule<'t, (), E> {
    custom(move |input| Ok(test(input.peek_ref()))).filter(|&holds| holds).ignored()
}

fn token<'t, E: ParseError<'t>>(kind: TokenKind) -> impl Rule<'t, &'t Token<'t>, E> {
    matching(move |token| (token.kind == kind).then_some(token))
}

fn word<'t, E: ParseError<'t>>(text: &'static str) -> impl Rule<'t, (), E> {
    matching(move |token| token.is_word(text).then_some(()))
}

fn any_word<'t, E: ParseError<'t>>(words: &'static [&'static str]) -> impl Rule<'t, &'t Token<'t>, E> {
    matching(move |token| (token.kind == TokenKind::Word && words.contains(&token.text)).then_some(token))
}

fn comma<'t, E: ParseError<'t>>() -> impl Rule<'t, (), E> {
    token(TokenKind::Comma).ignored().expecting("`,`")
}

fn close<'t, E: ParseError<'t>>() -> impl Rule<'t, (), E> {
    token(TokenKind::Close).ignored().expecting("`)`")
}

fn parenthesised<'t, O: 't, E: ParseError<'t>>(inner: impl Rule<'t, O, E>) -> impl Rule<'t, O, E> {
    inner.delimited_by(token(TokenKind::Open).expecting("`(`"), close())
}

/// A decimal literal that fits `T`. One that does not is reported and read as zero.
fn integer<'t, T: TryFrom<i128> + Default + 't, E: ParseError<'t>>() -> impl Rule<'t, T, E> {
    literal(&[TokenKind::Integer])
}

/// The same where LLVM takes a hexadecimal literal too.
fn any_integer<'t, T: TryFrom<i128> + Default + 't, E: ParseError<'t>>() -> impl Rule<'t, T, E> {
    literal(&[TokenKind::Integer, TokenKind::Hex])
}

fn literal<'t, T: TryFrom<i128> + Default + 't, E: ParseError<'t>>(kinds: &'static [TokenKind]) -> impl Rule<'t, T, E> {
    matching(|token| kinds.contains(&token.kind).then_some(token))
        .expecting(if kinds == [TokenKind::Hex] { "a hexadecimal literal" } else { "an integer" })
        .build(|token, range, function| {
            token.integer().and_then(|value| T::try_from(value).ok()).unwrap_or_else(|| {
                let message = match token.text.starts_with('-') && T::try_from(-1).is_err() {
                    true => "this number cannot be negative".to_owned(),
                    false => format!("this number does not fit in {} bits", 8 * size_of::<T>()),
                };
                function.error(range, message);
                T::default()
            })
        })
}

fn alignment<'t, E: ParseError<'t>>() -> impl Rule<'t, u64, E> {
    integer::<i128, E>().build(|value, range, function| {
        u64::try_from(value).ok().filter(|value| value.is_power_of_two()).unwrap_or_else(|| {
            function.error(range, "an alignment is a power of two");
            1
        })
    })
}

/// An optional `+ 8` or `- 8`.
fn offset<'t, E: ParseError<'t>>() -> impl Rule<'t, i64, E> {
    let sign = matching(|token| match token.kind {
        TokenKind::Plus => Some(1),
        TokenKind::Minus => Some(-1),
        _ => None,
    });
    let signed = sign.then(integer::<u64, E>()).map(|(sign, size)| size.cast_signed().wrapping_mul(sign));
    signed.or_not().map(Option::unwrap_or_default)
}

/// A token that is a name of the given kind because of where it stands.
fn reference<'t, E: ParseError<'t>>(token_kind: TokenKind, kind: RefKind) -> impl Rule<'t, (), E> {
    token(token_kind).build(move |_, range, function| function.references.push(Reference { kind, range, number: None }))
}

/// `!12`, or a node written in place, such as `!DIExpression(…)`, whose arguments are not examined.
fn metadata<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    use TokenKind::*;
    let arguments = custom(|input| {
        let mut depth = 0usize;
        while let Some(Token { kind, .. }) = input.peek() {
            match kind {
                Open => depth += 1,
                Close if depth == 0 => break,
                Close => depth -= 1,
                _ => {}
            }
            input.skip();
        }
        Ok(())
    });
    let in_place = word("distinct").or_not().then(token(MetadataWord)).then(parenthesised(arguments)).ignored();
    let named = matching(|token| matches!(token.kind, Metadata | MetadataString | Opaque).then_some(()));
    named.or(in_place).expecting("a metadata node").boxed()
}

/// A word in lower case that stands where a flag can. It is a mistake, or a flag of another LLVM version.
fn unknown_flag<'t, E: ParseError<'t>>(
    kind: RefKind,
    next: impl Fn(&Token<'t>) -> bool + Clone + 't,
) -> impl Rule<'t, (), E> {
    let is_flag_like = |text: &str| {
        // These CFI directives stand before a register too.
        !matches!(text, "offset" | "register" | "restore" | "undefined")
            && text.bytes().all(|b| b.is_ascii_lowercase() || b == b'-')
    };
    matching(move |token| (token.kind == TokenKind::Word && is_flag_like(token.text)).then_some(()))
        .then_ignore(next_is(move |token| token.is_some_and(&next)))
        .build(move |(), range, function| function.references.push(Reference { kind, range, number: None }))
}

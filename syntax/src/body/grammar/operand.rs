//! Operands other than registers and plain immediates.

use chumsky::prelude::*;

use super::{
    BoxedRule, ParseError, Rule, any_word, comma, integer, matching, metadata, next_is, offset, parenthesised,
    reference, token, word,
};
use crate::ast::{
    DiagnosticKind, FloatType, Operand, OperandKind, Outcomes, Predicate, RefKind, SymbolKind, widen_float,
};
use crate::lexer::TokenKind::*;
use crate::lexer::{Token, TokenKind};

/// In the order of their [`Outcomes`].
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
];

pub(super) fn other_operand<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let flag = reference(Word, RefKind::TargetFlag).or(token(Opaque).ignored()).expecting("a target flag");
    let target_flags = word("target-flags").then(parenthesised(flag.separated_by(comma()).at_least(1))).boxed();
    let value = choice((
        matching(single_token),
        with_offset(matching(symbol)).then_ignore(token(AsmProperty).repeated()),
        typed_integer(),
        typed_float(),
        vector_constant(),
        call_like(),
        cfi().to(OperandKind::Cfi),
        metadata().to(OperandKind::Metadata),
        // A target may spell an immediate by name, as in `S_DELAY_ALU .id0_VALU_DEP_1`.
        token(Dot).then(token(Word)).to(OperandKind::Opaque),
        asm_words(),
        named_mask(),
    ));
    target_flags
        .or_not()
        .ignore_then(value.expecting("an operand"))
        .build(|kind, range, function| function.operands.push(Operand { range, kind }))
        .boxed()
}

/// `<4 x float> zeroinitializer` or `<2 x i64> splat (i64 1)`, as LLVM 23 writes them in debug values.
fn vector_constant<'t, E: ParseError<'t>>() -> impl Rule<'t, OperandKind, E> {
    let inside = |end: TokenKind| matching(move |token| (token.kind != end).then_some(())).repeated().then(token(end));
    let value = word("zeroinitializer").ignored().or(word("splat").then(token(Open)).then(inside(Close)).ignored());
    token(Less).then(inside(Greater)).then(value).build(|_, range, function| {
        function.report(DiagnosticKind::Outdated, range, "an operand cannot be a vector constant");
        OperandKind::Opaque
    })
}

/// Such as `sideeffect attdialect`, `regdef:GR32` or `reguse tiedto:$1`.
fn asm_words<'t, E: ParseError<'t>>() -> impl Rule<'t, OperandKind, E> {
    let more = matching(|token| matches!(token.kind, Word | Colon | PhysicalRegister).then_some(()));
    token(AsmWord).then(more.repeated()).to(OperandKind::AsmWords)
}

fn single_token(token: &Token<'_>) -> Option<OperandKind> {
    // A number that is too large is reported with the line's references.
    let number = || token.number().unwrap_or(u32::MAX);
    Some(match token.kind {
        Block => OperandKind::Block(number()),
        Stack => OperandKind::Stack(number()),
        FixedStack => OperandKind::FixedStack(number()),
        JumpTable => OperandKind::JumpTable(number()),
        SubregIndex => OperandKind::SubregIndex,
        Integer => OperandKind::Immediate(token.integer()? as i64),
        AbbreviatedMask => OperandKind::AbbreviatedMask,
        Opaque => OperandKind::Opaque,
        _ => return None,
    })
}

/// A token that an offset may follow.
fn symbol(token: &Token<'_>) -> Option<SymbolKind> {
    Some(match token.kind {
        Global => SymbolKind::Global,
        ExternalSymbol => SymbolKind::External,
        McSymbol => SymbolKind::Mc,
        Constant => SymbolKind::Constant(token.number().unwrap_or(u32::MAX)),
        _ => return None,
    })
}

fn with_offset<'t, E: ParseError<'t>>(symbol: impl Rule<'t, SymbolKind, E>) -> impl Rule<'t, OperandKind, E> {
    symbol.then(offset()).map(|(kind, offset)| OperandKind::Symbol { kind, offset })
}

fn integer_predicate(token: &Token<'_>) -> Option<OperandKind> {
    let outcomes = match token.text {
        "eq" => Outcomes::EQUAL,
        "ne" => Outcomes::LESS | Outcomes::GREATER,
        "ugt" | "sgt" => Outcomes::GREATER,
        "uge" | "sge" => Outcomes::GREATER | Outcomes::EQUAL,
        "ult" | "slt" => Outcomes::LESS,
        "ule" | "sle" => Outcomes::LESS | Outcomes::EQUAL,
        _ => return None,
    };
    Some(OperandKind::Predicate(Predicate::Integer { outcomes, is_signed: token.text.starts_with('s') }))
}

fn float_predicate(token: &Token<'_>) -> Option<OperandKind> {
    let number = FLOAT_PREDICATES.iter().position(|&word| word == token.text)?;
    Some(OperandKind::Predicate(Predicate::Float(Outcomes::from_bits(number as u8)?)))
}

fn integer_type(token: &Token<'_>) -> Option<u32> {
    token.text.strip_prefix(['i', 's', 'p'])?.parse().ok()
}

fn float_type(token: &Token<'_>) -> Option<FloatType> {
    FloatType::ALL.iter().find(|row| token.is_word(row.1)).map(|row| row.0)
}

fn typed_integer<'t, E: ParseError<'t>>() -> impl Rule<'t, OperandKind, E> {
    let value = matching(|token| match token.text {
        "true" => Some(Some(1)),
        "false" => Some(Some(0)),
        _ => (token.kind == Integer).then(|| token.integer()),
    });
    let value = value.map_with(|value, extra| (value, extra.slice()[0].kind == Word));
    let ty = matching(|token| Some((integer_type(token)?, token.text.starts_with('i'))));
    ty.then(value.expecting("an integer")).build(|((bits, is_integer_type), (value, is_boolean)), range, function| {
        if !is_integer_type {
            function.error(range, format!("the type of a constant is written `i{bits}`"));
        } else if is_boolean && bits != 1 {
            function.error(range, "only an `i1` is `true` or `false`");
        }
        let unused = 128 - bits.clamp(1, 128);
        OperandKind::TypedInt { bits, value: value.and_then(|value| i64::try_from(value << unused >> unused).ok()) }
    })
}

fn typed_float<'t, E: ParseError<'t>>() -> impl Rule<'t, OperandKind, E> {
    let literal = matching(|token| matches!(token.kind, Float | Hex).then_some(token));
    matching(float_type).then(literal.expecting("a floating-point literal")).build(|(ty, literal), range, function| {
        if let Some(written_for) = FloatType::of_literal(literal.text).filter(|&it| it != ty) {
            function.error(range, format!("this literal is a `{}`, not a `{}`", written_for.name(), ty.name()));
        }
        let value = float_value(literal.text, ty);
        let is_double = !literal.text.starts_with(['f', '+']) && !literal.text.contains(['H', 'R', 'K', 'L', 'M', 'n']);
        if is_double && value.is_some_and(|value| !holds(ty, value)) {
            let message = format!("`{}` must be exactly a `{}`", literal.text, ty.name());
            function.report(DiagnosticKind::Outdated, literal.range(), message);
        }
        OperandKind::Float { ty, value }
    })
}

/// `1.0`, `1.000000e+00` and `0x3FF0000000000000` are one value.
fn float_value(literal: &str, ty: FloatType) -> Option<f64> {
    if let Some(bits) = literal.strip_prefix("f0x") {
        return match ty {
            FloatType::Half => widen_float(u16::from_str_radix(bits, 16).ok()?, 10),
            FloatType::BFloat => widen_float(u16::from_str_radix(bits, 16).ok()?, 7),
            FloatType::Float => Some(f32::from_bits(u32::from_str_radix(bits, 16).ok()?).into()),
            FloatType::Double => Some(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)),
            _ => None,
        };
    }
    match (literal.strip_prefix("0xH"), literal.strip_prefix("0xR"), literal.strip_prefix("0x")) {
        (Some(half), ..) => widen_float(u16::from_str_radix(half, 16).ok()?, 10),
        (_, Some(bfloat), _) => widen_float(u16::from_str_radix(bfloat, 16).ok()?, 7),
        (.., Some(double)) => u64::from_str_radix(double, 16).ok().map(f64::from_bits),
        _ => literal.parse().ok(),
    }
}

/// Whether LLVM takes the double `value` for a constant of type `ty`, which must lose nothing.
fn holds(ty: FloatType, value: f64) -> bool {
    let (fraction_bits, largest_exponent) = match ty {
        FloatType::Half => (10, 15),
        FloatType::BFloat => (7, 127),
        FloatType::Float => (23, 127),
        other => return other == FloatType::Double,
    };
    if !value.is_finite() {
        return value.to_bits().trailing_zeros() >= 52 - fraction_bits as u32;
    }
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    let last_place = exponent.max(1 - largest_exponent) - fraction_bits;
    exponent <= largest_exponent && (value / 2f64.powi(last_place)).fract() == 0.0
}

fn physical_register<'t, E: ParseError<'t>>() -> impl Rule<'t, (), E> {
    reference(PhysicalRegister, RefKind::PhysicalRegister).or(token(Opaque).ignored()).expecting("a physical register")
}

/// The operands of the form `name(arguments)`.
fn call_like<'t, E: ParseError<'t>>() -> BoxedRule<'t, OperandKind, E> {
    fn call<'t, O: 't, E: ParseError<'t>>(name: &'static str, arguments: impl Rule<'t, O, E>) -> BoxedRule<'t, O, E> {
        word(name).ignore_then(parenthesised(arguments)).boxed()
    }
    let registers = || physical_register().separated_by(comma()).allow_trailing();
    let required = |kind: TokenKind, label| token(kind).expecting(label);
    let lane = matching(|token| (token.kind == Integer || token.text == "undef").then_some(()));
    let lanes = lane.expecting("an integer or `undef`").separated_by(comma()).at_least(1).count();
    let mask = lanes.build(|lanes, range, function| {
        if lanes == 1 {
            function.report(DiagnosticKind::Version, range, "a shuffle mask has at least two elements");
        }
    });
    let block = required(Global, "a function").then(comma()).then(required(IrBlock, "an IR block"));
    let index = reference(Word, RefKind::TargetIndex).or(token(Opaque).ignored()).expecting("a target index");
    let instr_ref = integer::<u32, E>().then_ignore(comma()).then(integer::<u32, E>());
    choice((
        call("intrinsic", required(Global, "an intrinsic such as `@llvm.trap`").to(OperandKind::Intrinsic)),
        call("intpred", matching(integer_predicate).expecting("an integer predicate")),
        call("floatpred", matching(float_predicate).expecting("a floating-point predicate")),
        call("shufflemask", mask.to(OperandKind::ShuffleMask)),
        call("dbg-instr-ref", instr_ref.map(|(instr, operand)| OperandKind::DbgInstrRef { instr, operand })),
        call("CustomRegMask", registers().to(OperandKind::CustomMask)),
        call("liveout", registers().to(OperandKind::LiveOut)),
        call("lanemask", super::any_integer::<u64, E>().map(OperandKind::LaneMask)),
        with_offset(call("blockaddress", block.to(SymbolKind::BlockAddress))),
        with_offset(call("target-index", index.to(SymbolKind::TargetIndex))),
    ))
    .boxed()
}

fn cfi<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let label = token(McSymbol).build(|_, range, function| {
        let message = "the label of a CFI directive is written, but cannot be read back";
        function.report(DiagnosticKind::Version, range, message);
    });
    let directive = |words| any_word(words).then(label.clone().or_not());
    let then_offset = || comma().then(integer::<i32, E>());
    let plain =
        &["remember_state", "restore_state", "window_save", "negate_ra_sign_state", "negate_ra_sign_state_with_pc"];
    choice((
        directive(plain).ignored(),
        directive(&["same_value", "def_cfa_register", "restore", "undefined"]).ignore_then(physical_register()),
        directive(&["def_cfa_offset", "adjust_cfa_offset"]).then(integer::<i32, E>()).ignored(),
        directive(&["offset", "rel_offset", "def_cfa"]).then(physical_register()).then(then_offset()).ignored(),
        directive(&["llvm_def_aspace_cfa"]).then(physical_register()).then(then_offset()).then(then_offset()).ignored(),
        directive(&["register"]).then(physical_register()).then(comma()).ignore_then(physical_register()),
        directive(&["llvm_register_pair", "llvm_vector_registers", "llvm_vector_offset", "llvm_vector_register_mask"])
            .ignore_then(physical_register().or(integer::<i32, E>().ignored()).separated_by(comma()).at_least(1)),
        directive(&["escape"]).ignore_then(super::literal::<u8, E>(&[Hex]).separated_by(comma()).at_least(1)),
    ))
    .boxed()
}

/// A word that ends the operand. Any other word starts one of the forms above, whose error says more.
fn named_mask<'t, E: ParseError<'t>>() -> impl Rule<'t, OperandKind, E> {
    let is_name =
        |token: &Token<'t>| token.kind == Word && integer_type(token).is_none() && float_type(token).is_none();
    let ends = next_is(|next| next.is_none_or(|next| matches!(next.kind, Comma | DoubleColon)));
    let alone = matching(move |token| is_name(token).then_some(())).then(ends).rewind();
    alone.ignore_then(reference(Word, RefKind::RegisterMask)).to(OperandKind::NamedMask)
}

//! Operands other than registers and plain immediates.

use chumsky::prelude::*;

use super::{
    BoxedRule, ParseError, Rule, any_word, comma, integer, matching, metadata, next_is, offset, parenthesised,
    reference, token, word,
};
use crate::ast::{DiagnosticKind, FloatType, Operand, OperandKind, RefKind, widen_float};
use crate::lexer::TokenKind::*;
use crate::lexer::{Token, TokenKind};

const FLOAT_TYPES: &[FloatType] = &[
    ("half", 16),
    ("bfloat", 16),
    ("float", 32),
    ("double", 64),
    ("x86_fp80", 80),
    ("fp128", 128),
    ("ppc_fp128", 128),
];
const INTEGER_PREDICATES: &[&str] = &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
const FLOAT_PREDICATES: &[&str] = &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
];

pub(super) fn other_operand<'t, E: ParseError<'t>>() -> BoxedRule<'t, (), E> {
    let flag = reference(Word, RefKind::TargetFlag).or(token(Opaque).ignored()).expecting("a target flag");
    let target_flags = word("target-flags").then(parenthesised(flag.separated_by(comma()).at_least(1))).boxed();
    let value = choice((
        matching(single_token),
        matching(symbol).then_ignore(offset()).then_ignore(token(AsmProperty).repeated()),
        typed_integer(),
        typed_float(),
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
fn symbol(token: &Token<'_>) -> Option<OperandKind> {
    Some(match token.kind {
        Global => OperandKind::Global,
        ExternalSymbol => OperandKind::ExternalSymbol,
        McSymbol => OperandKind::McSymbol,
        Constant => OperandKind::Constant(token.number().unwrap_or(u32::MAX)),
        _ => return None,
    })
}

fn integer_type(token: &Token<'_>) -> Option<u32> {
    token.text.strip_prefix(['i', 's', 'p'])?.parse().ok()
}

fn float_type(token: &Token<'_>) -> Option<&'static FloatType> {
    FLOAT_TYPES.iter().find(|ty| token.is_word(ty.0))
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
        let written_for = match literal.text.get(..3) {
            Some("0xH") => "half",
            Some("0xR") => "bfloat",
            Some("0xK") => "x86_fp80",
            Some("0xL") => "fp128",
            Some("0xM") => "ppc_fp128",
            _ => ty.0,
        };
        if written_for != ty.0 {
            function.error(range, format!("this literal is a `{written_for}`, not a `{}`", ty.0));
        }
        let value = float_value(literal.text, ty);
        let is_double = !literal.text.starts_with(['f', '+']) && !literal.text.contains(['H', 'R', 'K', 'L', 'M', 'n']);
        if is_double && value.is_some_and(|value| !holds(ty, value)) {
            let message = format!("`{}` must be exactly a `{}`", literal.text, ty.0);
            function.report(DiagnosticKind::Outdated, literal.range(), message);
        }
        OperandKind::Float { ty, value }
    })
}

/// `1.0`, `1.000000e+00` and `0x3FF0000000000000` are one value.
fn float_value(literal: &str, ty: &FloatType) -> Option<f64> {
    if let Some(bits) = literal.strip_prefix("f0x") {
        return match ty.0 {
            "half" => widen_float(u16::from_str_radix(bits, 16).ok()?, 10),
            "bfloat" => widen_float(u16::from_str_radix(bits, 16).ok()?, 7),
            "float" => Some(f32::from_bits(u32::from_str_radix(bits, 16).ok()?).into()),
            "double" => Some(f64::from_bits(u64::from_str_radix(bits, 16).ok()?)),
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
fn holds(ty: &FloatType, value: f64) -> bool {
    let (fraction_bits, largest_exponent) = match ty.0 {
        "half" => (10, 15),
        "bfloat" => (7, 127),
        "float" => (23, 127),
        other => return other == "double",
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
    fn call<'t, O: 't, E: ParseError<'t>>(
        name: &'static str,
        arguments: impl Rule<'t, O, E>,
        kind: OperandKind,
    ) -> BoxedRule<'t, OperandKind, E> {
        word(name).then(parenthesised(arguments)).to(kind).boxed()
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
    let instr_ref = integer::<u32, E>().then(comma()).then(integer::<u32, E>());
    choice((
        call("intrinsic", required(Global, "an intrinsic such as `@llvm.trap`"), OperandKind::Intrinsic),
        call("intpred", any_word(INTEGER_PREDICATES).expecting("an integer predicate"), OperandKind::Predicate),
        call("floatpred", any_word(FLOAT_PREDICATES).expecting("a floating-point predicate"), OperandKind::Predicate),
        call("shufflemask", mask, OperandKind::ShuffleMask),
        call("dbg-instr-ref", instr_ref, OperandKind::DbgInstrRef),
        call("CustomRegMask", registers(), OperandKind::CustomMask),
        call("liveout", registers(), OperandKind::LiveOut),
        call("lanemask", super::any_integer::<u64, E>(), OperandKind::LaneMask),
        call("blockaddress", block, OperandKind::BlockAddress).then_ignore(offset()),
        call("target-index", index, OperandKind::TargetIndex).then_ignore(offset()),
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

//! Scalars of the wrong form. Whether the names in them exist is checked with the body's.

use mir_model::phrases::listed;
use mir_syntax::schema::Shape;
use mir_syntax::yaml::{Entry, parse_boolean, parse_integer};
use mir_syntax::{TextRange, TokenKind, tokens};

use crate::verify::names::wrong_referent::expect_node;
use crate::verify::names::{Check, Code, Diagnostic, Dictionary, Severity, suggesting};

pub(in crate::verify::names) const INVALID_VALUE: Code = Code {
    name: "invalid-value",
    severity: Severity::Error,
    summary: "A YAML value is not of the form that its key takes. It is a warning where another LLVM may take it.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\nalignment: 12\nbody: |\n  bb.0:\n    RET64\n",
};

const NAMED_TYPES: &[&str] =
    &["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128", "ptr", "x86_mmx", "target", "void"];

pub(super) fn check(check: &mut Check<'_>, text: &str, range: TextRange, shape: &Shape) {
    let is_token = |kinds: &[TokenKind]| {
        let mut tokens = tokens(text, 0);
        tokens.next().is_some_and(|token| kinds.contains(&token.kind)) && tokens.next().is_none()
    };
    let fits = match *shape {
        Shape::Any | Shape::Text => true,
        // This is how LLVM's YAML leaves an optional key at its default.
        _ if text == "<none>" => true,
        Shape::Optional(_) if text.is_empty() => true,
        Shape::Optional(inner) => return self::check(check, text, range, inner),
        Shape::List(_) | Shape::ListOr(..) | Shape::Map(_) | Shape::FunctionInfo => matches!(text, "" | "~" | "null"),
        Shape::Bool => parse_boolean(text).is_some(),
        Shape::Unsigned => parse_integer(text).is_some_and(|value| u64::try_from(value).is_ok()),
        Shape::Signed => parse_integer(text).is_some_and(|value| i64::try_from(value).is_ok()),
        Shape::Alignment => text.parse::<u64>().is_ok_and(|value| value.count_ones() <= 1),
        Shape::OneOf(words) => return one_of(check, text, range, words),
        Shape::RegisterFlag => return one_of(check, text, range, check.target.arch_tables().vreg_flags),
        Shape::Physical => is_token(&[TokenKind::PhysicalRegister]),
        Shape::PhysicalIn(class, placeholder) => {
            is_token(&[TokenKind::PhysicalRegister]) && (text == placeholder || may_be_in(check, text, class))
        }
        Shape::Virtual => is_token(&[TokenKind::NumberedRegister, TokenKind::NamedRegister]),
        Shape::Register => {
            is_token(&[TokenKind::PhysicalRegister, TokenKind::NumberedRegister, TokenKind::NamedRegister])
        }
        Shape::Block => is_token(&[TokenKind::Block]),
        Shape::StackObject => is_token(&[TokenKind::Stack, TokenKind::FixedStack]),
        Shape::Metadata(kind) if is_token(&[TokenKind::Metadata]) => return expect_node(check, range, kind),
        Shape::Metadata(kind) => text.strip_prefix('!').is_some_and(|rest| rest.starts_with(kind)),
        Shape::MetadataDefinition => is_metadata_definition(text),
        Shape::Constant => starts_with_type(text),
    };
    if !fits {
        expected(check, range, shape);
    }
}

/// Reports that the value at `range` is not of this shape.
pub(super) fn expected(check: &mut Check<'_>, range: TextRange, shape: &Shape) {
    check.may_lack_declarations |=
        matches!(shape, Shape::List(_) | Shape::Map(_) | Shape::Unsigned | Shape::MetadataDefinition);
    let written = &check.text[range];
    let nearest = match shape {
        // The YAML error is on a later line, which ran into this value.
        _ if check.syntax.header_is_broken && written.contains(['\n', '\r']) => return,
        Shape::Optional(inner) => return expected(check, range, inner),
        Shape::Bool => Dictionary::new(["true", "false"]).nearest(written).into_iter().map(str::to_owned).collect(),
        Shape::Physical | Shape::PhysicalIn(..) if !written.starts_with('$') => {
            let name = written.trim_start_matches('%');
            check.target.register(name).iter().map(|_| format!("${name}")).collect()
        }
        _ => Vec::new(),
    };
    // A collection may span many lines, and its first is enough.
    let first_line = mir_syntax::line_at(check.text, range.start()).range();
    let diagnostic = suggesting(&INVALID_VALUE, &[range], format!("expected {}", describe(shape)), &nearest);
    check.report(Diagnostic { range: range.intersect(first_line).unwrap_or(range), ..diagnostic });
}

pub(super) fn absent(check: &mut Check<'_>, entry: &Entry) {
    check.may_lack_declarations |= matches!(&*entry.key, "id" | "class");
    check.report(Diagnostic::new(&INVALID_VALUE, entry.key_range, format!("`{}` needs a value", entry.key)));
}

pub(super) fn unreadable(check: &mut Check<'_>, range: TextRange) {
    let message = format!("{} writes target-specific constants, but cannot read them back", check.llvm());
    check.report(Diagnostic::new(&INVALID_VALUE, range, message).with_severity(Severity::Warning));
}

fn describe(shape: &Shape) -> String {
    let words = match *shape {
        Shape::Any | Shape::Text | Shape::RegisterFlag => "a single value",
        Shape::Bool => "`true` or `false`",
        Shape::Unsigned => "an integer that is not negative",
        Shape::Signed => "an integer",
        Shape::Alignment => "a power of two, in decimal",
        Shape::OneOf(words) => return listed(words, "or"),
        Shape::Physical => "a physical register such as `$name`",
        Shape::PhysicalIn(class, _) => return format!("a register of the class `{class}`"),
        Shape::Virtual => "a virtual register such as `%0`",
        Shape::Register => "a register such as `%0` or `$name`",
        Shape::Block => "a block such as `%bb.0`",
        Shape::StackObject => "a stack object such as `%stack.0`",
        Shape::Metadata(kind) => return format!("a {kind} node such as `!0`"),
        Shape::MetadataDefinition => "a definition such as `!2 = distinct !{!2, !1, !\"name\"}`",
        Shape::Constant => "a type and a constant, such as `double 1.0`",
        Shape::Optional(inner) => return describe(inner),
        Shape::List(_) | Shape::ListOr(..) => "a list",
        Shape::Map(_) | Shape::FunctionInfo => "keys with values",
    };
    words.to_owned()
}

fn one_of(check: &mut Check<'_>, text: &str, range: TextRange, words: &[&str]) {
    const IN_THIS_VERSION: Code = Code { severity: Severity::Warning, ..INVALID_VALUE };
    if !words.contains(&text) {
        check.unknown_among(words.iter().copied(), &IN_THIS_VERSION, "such value as", range);
    }
}

/// A name that the target lacks has a diagnostic of its own.
fn may_be_in(check: &Check<'_>, register: &str, class: &str) -> bool {
    let known = register.strip_prefix('$').and_then(|name| check.target.register(name)).zip(check.target.class(class));
    register != "$noreg" && known.is_none_or(|(register, class)| check.target.class_contains(class, register))
}

/// `!2 = distinct !{!2, !"name"}`. The fields of a node such as `!DILocation(…)` are not examined.
fn is_metadata_definition(text: &str) -> bool {
    use TokenKind::*;
    let significant = tokens(text, 0).filter(|token| token.text != "distinct");
    let kinds: Vec<_> = significant.map(|token| if token.text == "!" { Dot } else { token.kind }).collect();
    match kinds.as_slice() {
        [Metadata, Equals, MetadataWord, Open, .., Close] | [Metadata, Equals, Dot, OpenBrace, CloseBrace] => true,
        [Metadata, Equals, Dot, OpenBrace, elements @ .., CloseBrace] => {
            elements.split(|&kind| kind == Comma).all(|element| matches!(element, [Metadata | MetadataString]))
        }
        _ => false,
    }
}

fn starts_with_type(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
    let is_integer = word.strip_prefix('i').is_some_and(|bits| bits.parse::<u32>().is_ok());
    text.starts_with(['<', '[', '{', '%']) || ((is_integer || NAMED_TYPES.contains(&word)) && word != text)
}

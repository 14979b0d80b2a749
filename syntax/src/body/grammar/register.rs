//! Register operands and GlobalISel types.

use chumsky::prelude::*;

use super::{BoxedRule, ParseError, Rule, close, integer, matching, next_is, token, unknown_flag, word};
use crate::TextRange;
use crate::ast::{
    DiagnosticKind, ElementKind, Function, Llt, Operand, OperandKind, RefKind, RegFlags, Register, RegisterKind,
};
use crate::lexer::Token;
use crate::lexer::TokenKind::*;

/// A register operand, which has the flags `given` by where it stands.
pub(super) fn register<'t, E: ParseError<'t>>(given: RegFlags) -> impl Rule<'t, (), E> {
    let known = matching(|token| token.register_flag());
    let unknown = unknown_flag(RefKind::UnknownRegisterFlag, |next| next.is_register() || next.kind == RegisterFlag);
    let flags =
        empty().to((given, false)).foldl(known.map(Some).or(unknown.to(None)).repeated(), |(all, twice), flag| {
            flag.map_or((all, twice), |flag| (all | flag, twice || all.contains(flag)))
        });
    let name = matching(|token| token.is_register().then_some(token)).expecting("a register");
    let is_bare = next_is(|next| !matches!(next.map(|next| next.kind), Some(Dot | Colon | Open)));
    group((flags, name, is_bare.to(None).or(annotations().map(Some)))).build(
        |((flags, twice), name, annotations), range, function| {
            let mut register = bare_register(name, flags, function);
            if let Some(Annotations { subreg, class, tied_def, ty }) = annotations {
                register = Register { subreg, class, tied_def, ty, ..register };
            }
            if let Some(message) = misuse(&register, twice) {
                function.error(range, message);
            }
            function.operands.push(Operand { range, kind: OperandKind::Register(register) });
        },
    )
}

/// What may follow a register's name.
#[derive(Clone)]
struct Annotations {
    subreg: Option<TextRange>,
    class: Option<TextRange>,
    tied_def: Option<u16>,
    ty: Option<Llt>,
}

fn annotations<'t, E: ParseError<'t>>() -> BoxedRule<'t, Annotations, E> {
    let subreg = token(Dot).ignore_then(token(Word).expecting("a sub-register index"));
    let class = matching(|token| matches!(token.kind, Word | Underscore).then_some(token));
    let class = token(Colon).ignore_then(class.expecting("a register class, a bank or `_`"));
    let tie = word("tied-def").ignore_then(integer::<u16, E>()).map(|index| (Some(index), None));
    let detail =
        tie.or(llt().map(|ty| (None, Some(ty)))).expecting("a type or `tied-def`").then_ignore(close()).boxed();
    let details = empty()
        .to((None, None))
        .foldl(token(Open).ignore_then(detail).repeated(), |all, one| (all.0.or(one.0), all.1.or(one.1)));
    group((subreg.map(Token::range).or_not(), class.map(Token::range).or_not(), details))
        .map(|(subreg, class, (tied_def, ty))| Annotations { subreg, class, tied_def, ty })
        .boxed()
}

/// The register that `name` names, with nothing written after it.
#[inline(always)]
pub(in crate::body) fn bare_register(name: &Token<'_>, flags: RegFlags, function: &mut Function) -> Register {
    let kind = match name.kind {
        NumberedRegister => name.number().map(RegisterKind::Numbered).unwrap_or_else(|| {
            function.error(name.range(), "this register number does not fit in 32 bits");
            RegisterKind::None
        }),
        NamedRegister => RegisterKind::Named,
        PhysicalRegister if name.text != "$noreg" => RegisterKind::Physical,
        _ => RegisterKind::None,
    };
    Register { kind, name: name.range(), flags, subreg: None, class: None, ty: None, tied_def: None }
}

fn misuse(register: &Register, flag_twice: bool) -> Option<&'static str> {
    let is_physical = matches!(register.kind, RegisterKind::Physical | RegisterKind::None);
    let is_def = register.flags.contains(RegFlags::DEF);
    Some(match () {
        () if flag_twice => "this register has the same flag twice",
        () if is_physical && register.subreg.is_some() => "only a virtual register takes a sub-register index",
        () if is_physical && register.class.is_some() => "only a virtual register takes a class or a bank",
        () if is_physical && is_def && register.ty.is_some() => "only a virtual register takes a type",
        () if is_def && register.tied_def.is_some() => "`tied-def` goes on the use, not on the definition",
        () => return None,
    })
}

pub(super) fn llt<'t, E: ParseError<'t>>() -> BoxedRule<'t, Llt, E> {
    let element = matching(|token| {
        let (letters, digits) = token.text.split_at(token.text.find(|c: char| c.is_ascii_digit())?);
        let size = digits.parse::<u64>().ok()?;
        Some((ElementKind::LETTERS.iter().find(|kind| kind.1 == letters)?.0, size))
    })
    .expecting("a type such as `s32` or `p0`")
    .build(|(kind, size), range, function| element(kind, size, range, function));
    let times = || word("x").expecting("`x`");
    let scalable = word("vscale").then(times()).or_not().map(|scalable| scalable.is_some());
    let vector = group((scalable, integer::<u64, E>().then_ignore(times()), element.clone()))
        .delimited_by(token(Less), token(Greater).expecting("`>`"))
        .build(|(is_scalable, lanes, element), range, function| {
            let lanes = u16::try_from(lanes).unwrap_or(0);
            if lanes == 0 || (element.element == 0 && !element.is_pointer()) {
                function.error(range, "a vector has 1 to 65535 elements, of at least one bit");
            }
            // LLVM reads a fixed vector of one element as that element.
            Llt { lanes: if lanes == 1 && !is_scalable { 0 } else { lanes }, is_scalable, ..element }
        });
    element.or(vector).boxed()
}

fn element(kind: ElementKind, size: u64, range: TextRange, function: &mut Function) -> Llt {
    match kind {
        ElementKind::Pointer if size >= 1 << 24 => function.error(range, "an address space fits in 24 bits"),
        ElementKind::Pointer => {}
        _ if size >= 1 << 16 => function.report(DiagnosticKind::Version, range, "a scalar has at most 65535 bits"),
        _ => {}
    }
    Llt { element: size as u32, lanes: 0, kind, is_scalable: false }
}

//! The values of the operands that are too large for an [`Operand`]. They compare equal across functions.

use bytestring::ByteString;
use mir_syntax::ast::{self, FloatType, RefKind, SymbolKind};
use mir_syntax::module::unquote;
use mir_syntax::{TextRange, TokenKind, tokens};

use super::{Function, Includes, Operand, Site};
use crate::ids::{InstrId, Interned, id};
use crate::target::{Intrinsic, PhysReg, Target};

/// An integer with more digits is [anonymous](Operand::Anonymous), since reading it takes quadratic time.
const MOST_DIGITS: usize = 2500;

id! { SymbolId, NameId, WideId, ShuffleId, RegListId, CfiId }

#[derive(Default)]
pub struct Literals {
    pub symbols: Interned<SymbolId, Symbol>,
    pub names: Interned<NameId, ByteString>,
    /// In two's complement, the lowest word first, without those that only repeat the sign.
    pub wide: Interned<WideId, Vec<u64>>,
    /// `None` is `undef`.
    pub shuffles: Interned<ShuffleId, Vec<Option<i64>>>,
    /// Sorted.
    pub register_lists: Interned<RegListId, Vec<PhysReg>>,
    pub cfis: Interned<CfiId, Cfi>,
}

/// An address that the linker or a later pass fills in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub base: SymbolBase,
    pub offset: i64,
    /// See [`Function::target_flags`].
    pub flags: Option<ByteString>,
}

/// Names have no sigil and no quotes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SymbolBase {
    Global(ByteString),
    External(ByteString),
    Mc(ByteString),
    BlockAddress { function: ByteString, block: ByteString },
    TargetIndex(ByteString),
    Constant(u32),
    JumpTable(u32),
}

/// Such as `offset $rbp, -16`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cfi {
    pub directive: ByteString,
    pub registers: Vec<Option<PhysReg>>,
    pub numbers: Vec<i64>,
}

/// An operand as it is written.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    /// The function's.
    pub(super) text: &'a ByteString,
    pub(super) syntax: &'a ast::Function,
    pub(super) range: TextRange,
}

impl Literals {
    pub(super) fn symbol(&mut self, written: Written<'_>, kind: SymbolKind, offset: i64) -> Option<Operand> {
        let first = || tokens(written.value(), 0).next().map(|token| token.text);
        let base = match kind {
            SymbolKind::Constant(number) => SymbolBase::Constant(number),
            SymbolKind::Global => SymbolBase::Global(written.name(RefKind::Global, "@")?),
            SymbolKind::External => SymbolBase::External(written.unquoted(first()?.strip_prefix('&')?)),
            SymbolKind::Mc => {
                let name = first()?.strip_prefix("<mcsymbol")?.trim_end_matches('>').trim_ascii();
                SymbolBase::Mc((!name.is_empty()).then(|| written.unquoted(name))?)
            }
            SymbolKind::BlockAddress if written.value().contains("<badref>") => return None,
            SymbolKind::BlockAddress => SymbolBase::BlockAddress {
                function: written.name(RefKind::Global, "@")?,
                block: written.name(RefKind::IrBlock, "%ir-block.")?,
            },
            SymbolKind::TargetIndex => SymbolBase::TargetIndex(written.name(RefKind::TargetIndex, "")?),
        };
        Some(self.add_symbol(written, base, offset))
    }

    pub(super) fn add_symbol(&mut self, written: Written<'_>, base: SymbolBase, offset: i64) -> Operand {
        let flags = split_target_flags(&written.text[written.range]).0.map(|flags| written.text.slice_ref(flags));
        Operand::Symbol(self.symbols.add(Symbol { base, offset, flags }))
    }

    pub(super) fn intrinsic(&mut self, written: Written<'_>, target: &Target) -> Option<Operand> {
        let name = written.name(RefKind::Intrinsic, "@")?;
        Some(Operand::Intrinsic { properties: target.intrinsic(&name), name: self.names.add(name) })
    }

    pub(super) fn metadata(&mut self, written: Written<'_>) -> Operand {
        Operand::Metadata(self.names.add(written.text.slice_ref(written.value())))
    }

    pub(super) fn shuffle_mask(&mut self, written: Written<'_>) -> Operand {
        let lanes = tokens(written.value(), 0).filter(|it| it.kind == TokenKind::Integer || it.text == "undef");
        Operand::ShuffleMask(self.shuffles.add(lanes.map(|lane| lane.text.parse().ok()).collect()))
    }

    pub(super) fn register_list(&mut self, written: Written<'_>, target: &Target) -> RegListId {
        let mut all: Vec<_> = written.registers(target).flatten().collect();
        all.sort_unstable();
        self.register_lists.add(all)
    }

    pub(super) fn cfi(&mut self, written: Written<'_>, target: &Target) -> Option<Operand> {
        let mut all = tokens(written.value(), 0);
        let directive = written.text.slice_ref(all.next()?.text);
        let numbers = all.filter(|it| matches!(it.kind, TokenKind::Integer | TokenKind::Hex));
        let numbers = numbers.map(|it| it.integer()?.try_into().ok()).collect::<Option<_>>()?;
        Some(Operand::Cfi(self.cfis.add(Cfi { directive, registers: written.registers(target).collect(), numbers })))
    }

    /// The value is cut to `bits`.
    pub(super) fn wide_int(&mut self, written: Written<'_>, bits: u32) -> Option<Operand> {
        let literal = written.value().split_ascii_whitespace().next_back().filter(|it| it.len() <= MOST_DIGITS)?;
        let mut words = words_of(literal.trim_start_matches('-'), 10)?;
        if literal.starts_with('-') {
            words.iter_mut().for_each(|word| *word = !*word);
            multiply_add(&mut words, 1, 1);
        }
        if bits as usize <= 64 * words.len() {
            words.truncate(bits.div_ceil(64) as usize);
            let unused = bits.wrapping_neg() % 64;
            let top = words.last_mut()?;
            *top = ((*top << unused).cast_signed() >> unused).cast_unsigned();
        }
        Some(match *shortened(&mut words) {
            [value] => Operand::Int { bits, value: value.cast_signed() },
            _ => Operand::WideInt { bits, value: self.wide.add(words) },
        })
    }

    pub(super) fn float_bits(&mut self, written: Written<'_>, ty: FloatType) -> Option<Operand> {
        let literal = written.value().split_ascii_whitespace().next_back()?;
        let is_hexadecimal = literal.starts_with("f0x") || FloatType::of_literal(literal).is_some();
        let digits = literal.get(3..).filter(|digits| is_hexadecimal && digits.len() <= 32)?;
        let mut words = words_of(digits, 16)?;
        // LLVM writes the low word of these two first.
        if literal.starts_with("0xL") || literal.starts_with("0xM") {
            words.resize(3, 0);
            words.swap(0, 1);
        }
        shortened(&mut words);
        Some(Operand::FloatBits { ty, bits: self.wide.add(words) })
    }
}

impl<'a> Written<'a> {
    /// Without its target flags.
    pub(super) fn value(self) -> &'a str {
        split_target_flags(&self.text[self.range]).1
    }

    fn name(self, kind: RefKind, sigil: &str) -> Option<ByteString> {
        let reference = self.syntax.references_in(self.range).iter().find(|it| it.kind == kind)?;
        Some(self.unquoted(self.text[reference.range].strip_prefix(sigil)?))
    }

    fn unquoted(self, name: &str) -> ByteString {
        if name.starts_with('"') { unquote(name).into_owned().into() } else { self.text.slice_ref(name) }
    }

    fn registers(self, target: &Target) -> impl Iterator<Item = Option<PhysReg>> {
        let names = self.syntax.references_in(self.range).iter().filter(|it| it.kind == RefKind::PhysicalRegister);
        names.map(move |name| target.register(&self.text[name.range][1..]))
    }
}

impl Function {
    /// The list in `target-flags(…)` before an operand.
    pub fn target_flags(&self, site: Site) -> Option<&str> {
        if !self.includes(site.instr, Includes::TARGET_FLAGS) {
            return None;
        }
        split_target_flags(&self.text[self.operand_syntax(site.instr)[site.index as usize].range]).0
    }

    /// The name of the intrinsic that `instr` calls, with its properties if the target has it.
    #[inline]
    pub fn intrinsic(&self, instr: InstrId) -> Option<(&str, Option<Intrinsic>)> {
        let operands = if self.includes(instr, Includes::INTRINSIC) { self.operands(instr) } else { &[] };
        operands.iter().find_map(|operand| match *operand {
            Operand::Intrinsic { name, properties } => Some((&*self.literals.names[name], properties)),
            _ => None,
        })
    }

    pub fn symbol(&self, operand: &Operand) -> Option<&Symbol> {
        if let Operand::Symbol(symbol) = *operand { Some(&self.literals.symbols[symbol]) } else { None }
    }
}

/// The list of flags, and the rest of the operand.
pub(super) fn split_target_flags(operand: &str) -> (Option<&str>, &str) {
    let parts = operand.strip_prefix("target-flags").and_then(|rest| rest.split_once('(')?.1.split_once(')'));
    parts.map_or((None, operand), |(flags, rest)| (Some(flags), rest.trim_ascii()))
}

/// The number, with a last word of zero.
fn words_of(digits: &str, radix: u32) -> Option<Vec<u64>> {
    let mut words = vec![0];
    for digit in digits.chars() {
        multiply_add(&mut words, radix.into(), digit.to_digit(radix)?.into());
        words.extend((words.last() != Some(&0)).then_some(0));
    }
    Some(words)
}

fn multiply_add(words: &mut [u64], factor: u64, mut carry: u64) {
    words.iter_mut().for_each(|word| (*word, carry) = word.carrying_mul(factor, carry));
}

fn shortened(words: &mut Vec<u64>) -> &[u64] {
    while let [.., below, top] = words[..]
        && top.cast_signed() == below.cast_signed() >> 63
    {
        words.pop();
    }
    words
}

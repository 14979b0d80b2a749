//! Fills in the template of an instruction's assembly. `schema.rs` describes its nodes.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use super::schema::{Table, Text};
use super::tables::{NONE, wide};
use super::{Dialect, PhysReg};
use crate::ids::Id;

/// Stands for the mnemonic in a template, and for the symbol in a relocation.
pub(super) const MARK: char = '\u{1}';
const KEY_MARK: char = '\u{3}';
const TEXT_BIT: u32 = 1 << 31;
/// These bound the work and the stack that a damaged description can take.
const MAX_STEPS: u32 = 2000;
const MAX_DEPTH: u32 = 100;

#[derive(Clone, Copy)]
pub struct Template {
    pub(super) dialect: Dialect,
    pub(super) root: u32,
    /// The opcode's own; an alias may replace it.
    pub mnemonic: &'static str,
}

/// An explicit operand, as a template sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument<'a> {
    Immediate(i64),
    /// `None` is `$noreg`.
    Physical(Option<PhysReg>),
    Virtual(&'a str),
    Symbol(Cow<'a, str>),
    /// It may stand for a register or for a number.
    FrameObject(&'a str),
    /// No template has a place for it.
    Other,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assembly {
    pub text: String,
    /// Inner ones come first.
    pub spans: Vec<Span>,
}

/// The text that an operand, or a bit field of one, decides.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub operand: usize,
    /// The value of an immediate's field.
    pub field: Option<i64>,
    pub range: Range<usize>,
    /// Other operands are printed inside it.
    pub encloses: bool,
    mask: u32,
}

impl Template {
    /// `None` where LLVM's text for these operands is not known.
    pub fn fill(self, arguments: &[Argument<'_>]) -> Option<Assembly> {
        let mut writer = Writer { template: self, arguments, assembly: Assembly::default(), steps: 0 };
        writer.write(self.root, Key::default(), 0)?;
        Some(writer.assembly)
    }
}

impl Assembly {
    /// The pieces of text that `operand` decides, without the separators around them.
    pub fn pieces(&self, operand: usize) -> impl Iterator<Item = (&Span, &str)> {
        let spans = self.spans.iter().filter(move |span| span.operand == operand);
        let pieces = spans.map(|span| (span, self.text[span.range.clone()].trim_matches([' ', ','])));
        pieces.filter(|(_, piece)| !piece.is_empty())
    }
}

struct Writer<'a> {
    template: Template,
    arguments: &'a [Argument<'a>],
    assembly: Assembly,
    steps: u32,
}

/// The operand that the nodes look at.
#[derive(Clone, Copy, Default)]
struct Key {
    operand: usize,
    mask: u32,
    /// It starts a list of registers that goes on to the last operand.
    is_list: bool,
}

const IMMEDIATE: u32 = 0;
const REGISTER: u32 = 1;
const SYMBOL: u32 = 2;
const LIST: u32 = 3;

impl Writer<'_> {
    fn write(&mut self, node: u32, key: Key, depth: u32) -> Option<()> {
        self.steps += 1;
        if node == NONE || self.steps > MAX_STEPS || depth > MAX_DEPTH {
            return None;
        }
        let target = self.template.dialect.target;
        if node & TEXT_BIT != 0 {
            self.push(target.text(Text::Pieces).get((node & !TEXT_BIT) as usize));
            return Some(());
        }
        let depth = depth + 1;
        let (&length, words) = target.table(Table::Nodes).row(0).get(node as usize..)?.split_first()?;
        match *words.get(..length as usize)? {
            [0, ref parts @ ..] => parts.iter().try_for_each(|&part| self.write(part, key, depth)),
            [1, operand, mask, body] => {
                self.select(body, Key { operand: operand as usize, mask, is_list: false }, depth)
            }
            [2, ref cases @ ..] => {
                let &[kind, .., then] = cases.as_chunks().0.iter().find(|&&[kind, a, b, c, d, _]| {
                    let range = wide(a, b).cast_signed()..=wide(c, d).cast_signed();
                    self.number(key, kind).is_some_and(|number| range.contains(&number))
                })?;
                self.write(then, Key { is_list: kind == LIST, ..key }, depth)
            }
            [3, first, second, same, other] => {
                let is_same = self.arguments.get(first as usize)? == self.arguments.get(second as usize)?;
                self.write(if is_same { same } else { other }, key, depth)
            }
            [4] if key.is_list => self.write_list(key.operand),
            [4] => self.write_name(key.operand),
            [5, style, a, b, c, d] => {
                let number = self.number(key, IMMEDIATE)?.cast_unsigned();
                let number = number.wrapping_mul(wide(a, b)).wrapping_add(wide(c, d));
                let text = &mut self.assembly.text;
                match style {
                    0 => write!(text, "{}", number.cast_signed()),
                    1 => write!(text, "{number}"),
                    _ => write!(text, "{number:x}"),
                }
                .ok()
            }
            [6, line, low, high] => {
                let number = self.number(key, IMMEDIATE).or(self.number(key, REGISTER))?;
                let distance = u32::try_from(number.checked_sub(wide(low, high).cast_signed())?).ok()?;
                let entry = target.text(Text::Entries).get(line.checked_add(distance)? as usize);
                (entry != "?").then(|| self.push(&entry.replace(KEY_MARK, &number.to_string())))
            }
            _ => None,
        }
    }

    fn select(&mut self, body: u32, key: Key, depth: u32) -> Option<()> {
        let start = self.assembly.text.len();
        let first_inner = self.assembly.spans.len();
        self.write(body, key, depth)?;
        let inner = &self.assembly.spans[first_inner..];
        // An outer choice picks an alias, and an inner one then has the operand's own text.
        if !inner.iter().any(|span| (span.operand, span.mask) == (key.operand, key.mask)) {
            let encloses = inner.iter().any(|span| span.operand != key.operand && !span.range.is_empty());
            let range = start..self.assembly.text.len();
            let field = self.number(key, IMMEDIATE);
            self.assembly.spans.push(Span { operand: key.operand, field, range, encloses, mask: key.mask });
        }
        Some(())
    }

    /// The key's number, if it is of `kind`.
    fn number(&self, key: Key, kind: u32) -> Option<i64> {
        match (kind, self.arguments.get(key.operand)?) {
            (IMMEDIATE, &Argument::Immediate(value)) if key.mask == 0 => Some(value),
            (IMMEDIATE, &Argument::Immediate(value)) => {
                let bits = (0..32).rev().filter(|bit| key.mask >> bit & 1 != 0);
                Some(bits.fold(0, |field, bit| field << 1 | value >> bit & 1))
            }
            (REGISTER, Argument::Physical(reg)) => Some(reg.map_or(0, |reg| reg.index() as i64)),
            (REGISTER, Argument::Virtual(_) | Argument::FrameObject(_)) => Some(NONE.into()),
            (SYMBOL, Argument::Symbol(_) | Argument::FrameObject(_)) => Some(0),
            (LIST, _) => Some((self.arguments.len() - key.operand) as i64),
            _ => None,
        }
    }

    fn push(&mut self, piece: &str) {
        for (position, part) in piece.split(MARK).enumerate() {
            self.assembly.text.extend([if position > 0 { self.template.mnemonic } else { "" }, part]);
        }
    }

    fn write_name(&mut self, operand: usize) -> Option<()> {
        self.assembly.text += match self.arguments.get(operand)? {
            Argument::Physical(reg) => self.template.dialect.register_name((*reg)?)?,
            Argument::Virtual(name) | Argument::FrameObject(name) => name,
            Argument::Symbol(name) => name,
            Argument::Immediate(_) | Argument::Other => return None,
        };
        Some(())
    }

    fn write_list(&mut self, first: usize) -> Option<()> {
        // A base register is not written back if the list has it, which a template cannot ask.
        if self.assembly.text.contains('!') && self.arguments.get(first..)?.contains(self.arguments.first()?) {
            return None;
        }
        (first..self.arguments.len()).try_for_each(|operand| {
            self.assembly.text += if operand > first { ", " } else { "" };
            self.write_name(operand)
        })
    }
}

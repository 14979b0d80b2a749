//! Gives each virtual register a dense id, and gathers its class and type from wherever they are written.

use mir_syntax::TextRange;
use mir_syntax::ast::{self, Llt, RegisterKind};
use rustc_hash::FxHashMap;

use crate::ids::{IdVec, id};
use crate::target::{BankId, ClassId, Target};

id! {
    /// A virtual register, in order of first mention. This is not the number after `%`.
    VReg
}

#[derive(Clone, Copy, Debug)]
pub struct VRegInfo {
    pub name: VRegName,
    /// From its row in `registers:`, or else the first operand that says.
    pub class: RegClass,
    pub ty: Option<Llt>,
    /// Its position in [`ast::Function::registers`].
    pub row: Option<u32>,
}

#[derive(Clone, Copy, Debug)]
pub enum VRegName {
    Number(u32),
    /// With its `%`.
    Text(TextRange),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegClass {
    Class(ClassId),
    Bank(BankId),
    /// `_`.
    Generic,
    /// A name, written here, that the target lacks.
    Unknown(TextRange),
    Unstated,
}

/// From what is written after `%` to the id.
pub(super) struct Numbering {
    /// By number, up to a bound that keeps the table in proportion to the text.
    low: Vec<Option<VReg>>,
    high: FxHashMap<u32, Option<VReg>>,
    named: FxHashMap<Box<str>, VReg>,
}

impl Numbering {
    pub(super) fn get(&self, name: &str) -> Option<VReg> {
        match name.strip_prefix('%')?.parse::<u32>() {
            Ok(number) => self.numbered(number),
            Err(_) => self.named.get(name).copied(),
        }
    }

    pub(super) fn numbered(&self, number: u32) -> Option<VReg> {
        *self.low.get(number as usize).or_else(|| self.high.get(&number))?
    }
}

pub(super) struct VRegs<'a> {
    text: &'a str,
    target: &'static Target,
    infos: IdVec<VReg, VRegInfo>,
    numbering: Numbering,
}

impl<'a> VRegs<'a> {
    /// Starts with the rows of `registers:`.
    pub(super) fn new(text: &'a str, syntax: &ast::Function, target: &'static Target) -> Self {
        let low = vec![None; syntax.registers.len() + syntax.operands.len()];
        let numbering = Numbering { low, high: FxHashMap::default(), named: FxHashMap::default() };
        let mut vregs = Self { text, target, infos: IdVec::default(), numbering };
        for (index, row) in syntax.registers.iter().enumerate() {
            let vreg = vregs.numbered(row.number);
            vregs.infos[vreg].row.get_or_insert(index as u32);
            vregs.state_class(vreg, row.class);
        }
        vregs
    }

    pub(super) fn mention(&mut self, register: &ast::Register) -> VReg {
        let vreg = match register.kind {
            RegisterKind::Numbered(number) => self.numbered(number),
            _ => self.named(register.name),
        };
        self.state_class(vreg, register.class);
        let info = &mut self.infos[vreg];
        info.ty = info.ty.or(register.ty);
        vreg
    }

    pub(super) fn finish(self) -> (IdVec<VReg, VRegInfo>, Numbering) {
        (self.infos, self.numbering)
    }

    fn numbered(&mut self, number: u32) -> VReg {
        let slot = match self.numbering.low.get_mut(number as usize) {
            Some(slot) => slot,
            None => self.numbering.high.entry(number).or_default(),
        };
        *slot.get_or_insert_with(|| self.infos.push(blank(VRegName::Number(number))))
    }

    fn named(&mut self, range: TextRange) -> VReg {
        let name = &self.text[range];
        self.numbering.named.get(name).copied().unwrap_or_else(|| {
            let vreg = self.infos.push(blank(VRegName::Text(range)));
            self.numbering.named.insert(name.into(), vreg);
            vreg
        })
    }

    fn state_class(&mut self, vreg: VReg, written: Option<TextRange>) {
        if let (class @ RegClass::Unstated, Some(range)) = (&mut self.infos[vreg].class, written) {
            *class = RegClass::resolve(self.text, range, self.target);
        }
    }
}

impl RegClass {
    /// What the name at `range` means. A class wins over a bank of the same name.
    pub fn resolve(text: &str, range: TextRange, target: &Target) -> Self {
        match &text[range] {
            "_" => Self::Generic,
            name => (target.class(name).map(Self::Class))
                .or_else(|| target.bank(name).map(Self::Bank))
                .unwrap_or(Self::Unknown(range)),
        }
    }
}

fn blank(name: VRegName) -> VRegInfo {
    VRegInfo { name, class: RegClass::Unstated, ty: None, row: None }
}

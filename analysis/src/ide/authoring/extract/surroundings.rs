//! What an excerpt refers to but lacks: the definitions of registers, and blocks.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use mir_syntax::ast::{OperandKind, RefKind};

use super::Notes;
use crate::ids::BlockId;
use crate::ir::{Function, RegClass, VReg};

pub(super) struct Surroundings<'a> {
    function: &'a Function,
    undefined: Vec<VReg>,
    /// By number, each with the blocks whose PHIs name it.
    missing: BTreeMap<u32, BTreeSet<u32>>,
    /// The first number that no block has.
    unused: u32,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(function: &'a Function, notes: &mut Notes) -> Self {
        let syntax = &function.syntax;
        let named = syntax.references.iter().filter(|it| it.kind == RefKind::Block).filter_map(|it| it.number);
        let last = named.clone().chain(syntax.blocks.iter().filter_map(|block| block.number)).max();
        let missing = named.filter(|&it| function.block_numbered(it).is_none()).map(|it| (it, BTreeSet::new()));
        let is_undefined = |&vreg: &VReg| syntax.is_excerpt && function.is_undefined(vreg);
        let undefined = function.vregs.ids().filter(is_undefined).collect();
        let unused = last.map_or(0, |last| last.saturating_add(1));
        let mut found = Self { function, undefined, missing: missing.collect(), unused };
        for phi in function.instrs.ids().filter(|&instr| function.is_phi(instr)) {
            let own = found.number(function.parent(phi));
            for operand in function.operand_syntax(phi) {
                if let OperandKind::Block(source) = operand.kind {
                    found.missing.entry(source).and_modify(|successors| _ = successors.insert(own));
                }
            }
        }
        if !found.undefined.is_empty() || !found.missing.is_empty() {
            notes.insert("The blocks and definitions that lie outside the excerpt are stand-ins.");
        }
        found
    }

    pub(super) fn number(&self, block: BlockId) -> u32 {
        self.function.block_syntax(block).number.unwrap_or(self.unused)
    }

    /// It leads to the stand-ins that PHIs name, or else to the first block.
    pub(super) fn entry(&self) -> Option<String> {
        let first = self.function.blocks().next()?;
        let has_phi = self.function.instrs_of(first).any(|instr| self.function.is_phi(instr));
        if self.undefined.is_empty() && !has_phi {
            return None;
        }
        let sources = self.missing.iter().filter(|it| !it.1.is_empty()).map(|it| *it.0);
        let successors = (!has_phi).then(|| self.number(first)).into_iter().chain(sources);
        let definitions: String = self.undefined.iter().map(|&vreg| self.definition(vreg)).collect();
        Some(block(self.unused.saturating_add(1), successors) + &definitions)
    }

    pub(super) fn stubs(&self) -> impl Iterator<Item = String> {
        self.missing.iter().map(|(&number, successors)| block(number, successors.iter().copied()))
    }

    fn definition(&self, vreg: VReg) -> String {
        let function = self.function;
        let (target, info) = (function.target(), function.vregs[vreg]);
        let wanted = || {
            let mut uses = function.uses(vreg).iter().filter(|&&site| function.reg_at(site).subreg.is_none());
            uses.find_map(|site| {
                let by_opcode = function.subtarget.operand_class(function.instrs[site.instr].opcode?, site.index as usize);
                by_opcode.or_else(|| match function.vregs[function.regs(site.instr).next()?.1.vreg()?].class {
                    RegClass::Class(class) => Some(class),
                    _ => None,
                })
            })
        };
        let class = match info.class {
            RegClass::Class(class) => target.class_name(class),
            RegClass::Bank(bank) => target.bank_name(bank),
            RegClass::Unknown(name) => &function.text[name],
            RegClass::Unstated if info.ty.is_none() => wanted().map_or("_", |class| target.class_name(class)),
            RegClass::Generic | RegClass::Unstated => "_",
        };
        let name = function.vreg_name(vreg);
        match info.ty {
            Some(ty) if !matches!(info.class, RegClass::Class(_)) => format!("    {name}:{class}({ty}) = G_IMPLICIT_DEF\n"),
            _ => format!("    {name}:{class} = IMPLICIT_DEF\n"),
        }
    }
}

fn block(number: u32, successors: impl Iterator<Item = u32>) -> String {
    let list = successors.map(|successor| format!(" %bb.{successor}")).join(",");
    format!("  bb.{number}:\n    successors:{list}\n")
}

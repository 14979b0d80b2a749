//! Closes an excerpt. A new first block defines what the excerpt reads from outside, the blocks that it branches to are
//! empty, and the edges that come from outside are cut.

use std::collections::BTreeSet;

use itertools::Itertools;
use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::{Function, Operand, RegClass, Role, VReg};
use mir_model::target::InstrFlags;
use mir_passes::Facts;
use mir_syntax::ast::{OperandKind, RefKind};

use super::Notes;
use crate::TextEdit;
use crate::edit::text::delete_item;

pub(super) struct Surroundings<'a> {
    function: &'a Function,
    undefined: BTreeSet<VReg>,
    /// The number of the new first block. An unlabelled block gets the next.
    entry: u32,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(facts: &'a Facts, notes: &mut Notes) -> Self {
        let (function, syntax) = (&facts.function, &facts.function.syntax);
        let named = syntax.references.iter().filter(|it| it.kind == RefKind::Block).filter_map(|it| it.number);
        let last = named.chain(syntax.blocks.iter().filter_map(|block| block.number)).max();
        let mut undefined = BTreeSet::new();
        if syntax.is_excerpt {
            notes.insert("The blocks and definitions that lie outside the excerpt are stand-ins.");
            undefined.extend(function.vregs.ids().filter(|&vreg| function.is_undefined(vreg)));
            undefined.extend(facts.live_in(BlockId::new(0)).into_iter().flatten());
        }
        Self { function, undefined, entry: last.map_or(0, |last| last.saturating_add(1)) }
    }

    pub(super) fn number(&self, block: BlockId) -> u32 {
        self.function.block_syntax(block).number.unwrap_or(self.entry.saturating_add(1))
    }

    pub(super) fn entry(&self) -> Option<String> {
        let definitions: String = self.undefined.iter().map(|&vreg| self.definition(vreg)).collect();
        let is_needed =
            !definitions.is_empty() || self.function.instrs_of(BlockId::new(0)).any(|it| self.function.is_phi(it));
        is_needed.then(|| format!("  bb.{}:\n{definitions}", self.entry))
    }

    /// The block that the last one falls through to comes first.
    pub(super) fn exits(&self) -> impl Iterator<Item = String> {
        let function = self.function;
        let listed = function.syntax.successors.iter().map(|successor| successor.number);
        let named = function.blocks().flat_map(|block| self.branch_targets(block));
        let missing = self.fall_through().into_iter().chain(listed).chain(named).unique();
        let has_invoke = |&block: &BlockId| function.instrs_of(block).any(|it| function.instrs[it].role == Role::Label);
        let invokes = function.blocks().filter(|&block| !self.is_cut(block)).filter(has_invoke);
        let pads: BTreeSet<_> = invokes.flat_map(|block| self.unnamed_successors(block)).collect();
        let exit = move |it| {
            format!("  bb.{it}{}:\n    successors:\n", if pads.contains(&it) { " (landing-pad)" } else { "" })
        };
        missing.filter(|&it| function.block_numbered(it).is_none()).map(exit)
    }

    /// Whether what the text says of the block's successors can stand. An excerpt may start below a block's list, or end
    /// above its branches.
    pub(super) fn has_sound_successors(&self, block: BlockId) -> bool {
        let written = self.function.block_syntax(block);
        let is_exit = |number| Some(number) == self.fall_through() && self.function.block_numbered(number).is_none();
        match written.successor_list {
            None => written.number.is_some() && !self.is_cut(block),
            Some(_) => !self.is_cut(block) || self.unnamed_successors(block).all(is_exit),
        }
    }

    fn is_cut(&self, block: BlockId) -> bool {
        self.function.syntax.is_excerpt && block.index() + 1 == self.function.blocks().len()
    }

    fn fall_through(&self) -> Option<u32> {
        if !self.function.syntax.is_excerpt {
            return None;
        }
        let last = self.function.blocks().next_back()?;
        let end = self.function.instrs_of(last).next_back();
        if end.is_some_and(|it| self.function.instrs[it].flags.contains(InstrFlags::BARRIER)) {
            return None;
        }
        Some(self.unnamed_successors(last).exactly_one().unwrap_or(self.entry.saturating_add(2)))
    }

    fn unnamed_successors(&self, block: BlockId) -> impl Iterator<Item = u32> {
        let listed = self.function.syntax.successors_of(self.function.block_syntax(block)).iter().map(|it| it.number);
        listed.filter(move |number| !self.branch_targets(block).contains(number))
    }

    fn branch_targets(&self, block: BlockId) -> impl Iterator<Item = u32> {
        let function = self.function;
        let operands =
            function.instrs_of(block).filter(|&it| !function.is_phi(it)).flat_map(|it| function.operand_syntax(it));
        operands.filter_map(|operand| if let OperandKind::Block(number) = operand.kind { Some(number) } else { None })
    }

    /// Takes out a PHI's inputs from outside. In the first block one of them comes from the new block instead.
    pub(super) fn cut_inputs(&self, phi: InstrId) -> Vec<TextEdit> {
        let function = self.function;
        let (written, operands) = (function.operand_syntax(phi), function.operands(phi));
        let own = self.number(function.parent(phi));
        let is_outside = |&index: &usize| match operands[index] {
            Operand::Block(Some(source)) => self.is_cut(source) && !self.branch_targets(source).contains(&own),
            _ => true,
        };
        let outside = (2..operands.len()).step_by(2).filter(is_outside).collect_vec();
        let is_defined = |index: usize| {
            operands[index - 1].reg().and_then(|it| it.vreg()).is_some_and(|it| self.undefined.contains(&it))
        };
        let kept = if function.parent(phi) == BlockId::new(0) {
            outside.iter().copied().find_or_first(|&index| is_defined(index))
        } else {
            None
        };
        if kept.is_none() && !outside.is_empty() && outside.len() == operands.len() / 2 {
            let operation = function.instr_syntax(phi).opcode.cover(written[written.len() - 1].range);
            return vec![TextEdit::replace(operation, function.opcode_name(phi).replace("PHI", "IMPLICIT_DEF"))];
        }
        let first_left = (2..operands.len()).step_by(2).find(|index| !outside.contains(index) || kept == Some(*index));
        let cut = |&index: &usize| match written[index - 1].range.cover(written[index].range) {
            _ if kept == Some(index) && is_defined(index) => {
                TextEdit::replace(written[index].range, format!("%bb.{}", self.entry))
            }
            pair if kept == Some(index) => {
                TextEdit::replace(pair, format!("undef {}, %bb.{}", function.operand_text(phi, index - 1), self.entry))
            }
            pair if Some(index) < first_left => TextEdit::delete(pair.cover_offset(written[index + 1].range.start())),
            pair => delete_item(&function.text, pair),
        };
        outside.iter().map(cut).collect()
    }

    fn definition(&self, vreg: VReg) -> String {
        let function = self.function;
        let target = function.target();
        let info = function.vregs[vreg];
        let wanted = || {
            let mut uses = function.uses(vreg).iter().filter(|&&site| function.reg_at(site).subreg.is_none());
            uses.find_map(|site| {
                let by_opcode =
                    function.subtarget.operand_class(function.instrs[site.instr].opcode?, site.index as usize);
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
            Some(ty) if !matches!(info.class, RegClass::Class(_)) => {
                format!("    {name}:{class}({ty}) = G_IMPLICIT_DEF\n")
            }
            _ => format!("    {name}:{class} = IMPLICIT_DEF\n"),
        }
    }
}

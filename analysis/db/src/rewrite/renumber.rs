//! Numbers a function's registers, or its blocks, in the order of the text.
//!
//! There are no edits where a name that refers to nothing would come to mean something.

use itertools::Itertools;
use mir_model::ir::{Function, Site, VRegName};
use mir_syntax::ast::RefKind;

use crate::names::{all_references, header_references};
use crate::{FunctionEditor, TextEdit};

/// In order of first definition, with the undefined ones last. Named registers keep their names.
pub fn registers(function: &Function) -> Vec<TextEdit> {
    let number_of = |vreg| if let VRegName::Number(number) = function.vregs[vreg].name { Some(number) } else { None };
    let rank = |sites: &[Site]| (sites.is_empty(), sites.first().copied());
    let numbered = function.vregs.ids().filter(|&vreg| number_of(vreg).is_some());
    let order = numbered.sorted_by_key(|&vreg| (rank(function.defs(vreg)), rank(function.uses(vreg)))).collect_vec();
    let is_captured = header_references(function).iter().any(|it| {
        it.kind == RefKind::VirtualRegister
            && it.number.is_some_and(|old| (old as usize) < order.len())
            && function.vreg_named(&function.text[it.range]).is_none()
    });
    let changed = order.iter().zip(0..).filter(|&(&vreg, number)| number_of(vreg) != Some(number)).collect_vec();
    if is_captured || changed.is_empty() {
        return Vec::new();
    }
    let mut editor = FunctionEditor::new(function);
    changed.into_iter().for_each(|(&vreg, number)| editor.rename_register(vreg, &number.to_string()));
    editor.sort_rows();
    editor.finish()
}

pub fn blocks(function: &Function) -> Vec<TextEdit> {
    let number_of = |block| function.block_syntax(block).number;
    let labelled = function.blocks().filter(|&block| number_of(block).is_some()).collect_vec();
    let is_captured = |old: u32| (old as usize) < labelled.len() && function.block_numbered(old).is_none();
    if all_references(function).iter().any(|it| it.kind == RefKind::Block && it.number.is_some_and(is_captured)) {
        return Vec::new();
    }
    let changed = labelled.iter().zip(0..).filter(|&(&block, number)| number_of(block) != Some(number));
    FunctionEditor::edits(function, |editor| changed.for_each(|(&block, number)| editor.renumber_block(block, number)))
}

//! Numbers a function's registers, or its blocks, in the order of the text.

use itertools::Itertools;
use mir_model::ids::{BlockId, Id, IdVec};
use mir_model::ir::{Function, Site, VReg, VRegName};
use mir_model::target::InstrFlags;
use mir_syntax::TextRange;
use mir_syntax::ast::{Bundle, RefKind};
use rustc_hash::FxHashMap;

use crate::names::{all_references, digits, header_references};
use crate::{TextEdit, View, apply_edits};

/// Makes the number in the name at `range` read `number`, unless it does.
fn set_number(function: &Function, range: TextRange, number: u32) -> Option<TextEdit> {
    let range = digits(&function.text[range]) + range.start();
    (function.text[range].parse() != Ok(number)).then(|| TextEdit::replace(range, number.to_string()))
}

/// In order of first definition, with the undefined ones last. Named registers keep their names. `None` where a name
/// that refers to nothing would come to mean something.
pub fn registers(view: &View<'_>) -> Option<Vec<TextEdit>> {
    let function = &view.function;
    let numbered = function.vregs.ids().filter(|&vreg| matches!(function.vregs[vreg].name, VRegName::Number(_)));
    let rank = |sites: &[Site]| (sites.is_empty(), sites.first().copied());
    let order = numbered.sorted_by_key(|&vreg| (rank(function.defs(vreg)), rank(function.uses(vreg)))).collect_vec();
    let mut numbers = IdVec::<VReg, u32>::filled(function.vregs.len(), 0);
    let mut edits = Vec::new();
    for (number, &vreg) in (0..).zip(&order) {
        numbers[vreg] = number;
        edits.extend(function.sites(vreg).filter_map(|site| set_number(function, function.name_range(site), number)));
    }
    let new_number = |old: u32| function.vreg_named(&format!("%{old}")).map(|vreg| numbers[vreg]);
    let mut header = Vec::new();
    for reference in header_references(view).iter().filter(|found| found.kind == RefKind::VirtualRegister) {
        let Some(old) = reference.number else { continue };
        let number = new_number(old).or((old as usize >= order.len()).then_some(old))?;
        header.extend(set_number(function, reference.range, number));
    }
    let rows = &function.syntax.registers;
    let row_numbers = rows.iter().map(|row| new_number(row.number)).collect::<Option<Vec<_>>>()?;
    header.extend(rows.iter().zip(&row_numbers).filter_map(|(row, &number)| set_number(function, row.id, number)));
    if !edits.is_empty() || !header.is_empty() {
        edits.extend(with_rows_sorted(function, header, &row_numbers));
    }
    Some(edits)
}

/// The header's `edits`, changed so that the rows of `registers:` also end up in the order of their new numbers.
fn with_rows_sorted(function: &Function, edits: Vec<TextEdit>, numbers: &[u32]) -> Vec<TextEdit> {
    let rows = &function.syntax.registers;
    if function.syntax.header_is_broken || !rows.is_sorted_by(|a, b| a.range.end() <= b.range.start()) {
        return edits;
    }
    let mut in_rows = vec![Vec::new(); rows.len()];
    let mut result = Vec::new();
    for edit in edits {
        let at = rows.partition_point(|row| row.range.end() < edit.range.end());
        match rows.get(at).filter(|row| row.range.contains_range(edit.range)) {
            Some(row) => in_rows[at].push(TextEdit { range: edit.range - row.range.start(), ..edit }),
            None => result.push(edit),
        }
    }

    for (place, row) in rows.iter().zip((0..rows.len()).sorted_by_key(|&row| numbers[row])) {
        let text = apply_edits(&function.text[rows[row].range], &in_rows[row]);
        result.extend((text != function.text[place.range]).then(|| TextEdit::replace(place.range, text)));
    }
    result
}

/// Where a label is repeated, references follow the first. `None` as for [`registers`].
pub fn blocks(view: &View<'_>) -> Option<Vec<TextEdit>> {
    let function = &view.function;
    let labels = function.syntax.blocks.iter().filter_map(|block| Some((block.number?, block.label)));
    let mut numbers = FxHashMap::default();
    let mut edits = Vec::new();
    let mut count = 0;
    for (old, label) in labels {
        numbers.entry(old).or_insert(count);
        edits.extend(set_number(function, label, count));
        count += 1;
    }
    if edits.is_empty() {
        return None;
    }
    for reference in all_references(view).iter().filter(|found| found.kind == RefKind::Block) {
        let Some(old) = reference.number else { continue };
        let number = numbers.get(&old).copied().or((old >= count).then_some(old))?;
        edits.extend(set_number(function, reference.range, number));
    }
    edits.extend(call_sites(function));
    Some(edits)
}

/// LLVM reads the `bb` of a call site as a position, whatever the labels say, so a row that finds its call that way is
/// right already. One that finds it only by label, as after a block was inserted, follows that label.
fn call_sites(function: &Function) -> impl Iterator<Item = TextEdit> {
    function.syntax.call_sites.iter().filter_map(|row| {
        let has_call = |block: &BlockId| {
            function.instrs_of(*block).nth(row.offset.value).is_some_and(|instr| {
                let info = function.instrs[instr];
                info.is_opaque
                    || info.flags.contains(InstrFlags::CALL)
                    || function.instr_syntax(instr).bundle == Bundle::Header
            })
        };
        if function.blocks().nth(row.block.value).as_ref().is_some_and(has_call) {
            return None;
        }
        let labelled = function.block_numbered(row.block.value.try_into().ok()?).filter(has_call)?;
        set_number(function, row.block.range, labelled.index() as u32)
    })
}

//! The edits that remove common subexpressions, and leave the function as valid as it was.

use std::collections::BTreeMap;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, Id, InstrId, ids};
use mir_model::ir::{Function, RegClass, Role, Site, VReg};
use mir_model::target::PhysReg;
use mir_passes::Facts;
use mir_passes::cse::{CommonSubexpr, common_class, sources};
use mir_syntax::ast::{MiFlags, OperandKind, RefKind, RegFlags};
use mir_syntax::{TextRange, TextSize, TokenKind, line_at, lines, tokens};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::TextEdit;
use crate::edit::text::{add_live_ins, append_operands, delete_word, remove_instrs, remove_register_flag};

/// `subexpr`, and the common subexpressions without which it would not be one, in text order.
///
/// Two operands may be equal only because one repeats the other. Unless those are merged too, a flag such as `nsw` on
/// one of them could make poison of the other's users.
pub fn with_prerequisites(facts: &Facts, subexpr: CommonSubexpr) -> Vec<CommonSubexpr> {
    let function = &facts.function;
    let mut chain = Vec::new();
    let mut pending = vec![subexpr.instr];
    let mut seen = FxHashSet::default();
    let def = |vreg| function.single_def(vreg).map(|site| site.instr);
    while let Some(instr) = pending.pop() {
        if !seen.insert(instr) {
            continue;
        }
        if let Some(&subexpr) = facts.common_subexprs().at(instr) {
            chain.push(subexpr);
            pending.extend(subexpr.available);
            let [mut first, mut second] =
                [subexpr.original, instr].map(|instr| sources(function, instr).collect::<Vec<_>>());
            if subexpr.is_commuted {
                first.sort_unstable();
                second.sort_unstable();
            }
            let differing = first.into_iter().zip(second).filter(|(a, b)| a != b);
            pending.extend(differing.flat_map(|(a, b)| [a, b]).filter_map(def));
        } else if function.instrs[instr].role == Role::Copy {
            pending.extend(sources(function, instr).filter_map(def));
        }
    }
    chain.sort_by_key(|subexpr| subexpr.instr);
    chain
}

/// `subexprs` are in text order, and include their prerequisites.
pub fn edits(function: &Function, subexprs: &[CommonSubexpr]) -> Vec<TextEdit> {
    let mut merged = BTreeMap::<VReg, Vec<VReg>>::new();
    let mut edits = Vec::new();
    let mut removals = remove_instrs(function, &subexprs.iter().map(|subexpr| subexpr.instr).collect_vec());
    let mut live_ins = BTreeMap::<BlockId, Vec<PhysReg>>::new();
    for &subexpr in subexprs {
        checkpoint();
        edits.extend(remove_flags(function, subexpr.original, subexpr.lost_flags(function)));
        for (kept, removed) in subexpr.results(function) {
            merged.entry(kept).or_default().push(removed);
            let row = function.vreg_row(removed).into_iter().flat_map(|row| delete_row(&function.text, row.range));
            removals.extend(row.map(TextEdit::delete));
        }
        if let Some(available) = subexpr.available {
            keep_physical_results(function, subexpr, available, &mut live_ins, &mut edits);
        }
    }
    for (&kept, removed) in &merged {
        merge_registers(function, kept, removed, &mut edits);
    }
    rename_in_header(function, &merged, &mut edits);
    move_debug_numbers(function, subexprs, &mut edits);

    removals.sort_by_key(|removal| removal.range.start());
    edits.retain(|edit| {
        let before = removals.partition_point(|removal| removal.range.start() <= edit.range.start());
        !removals[..before].last().is_some_and(|removal| removal.range.contains(edit.range.start()))
    });
    for (&block, regs) in &live_ins {
        edits.extend(add_live_ins(function, block, &regs.iter().map(|&reg| function.physical_name(reg)).join(", ")));
    }
    edits.append(&mut removals);
    edits.sort_by_key(|edit| (edit.range.start(), edit.range.end()));
    edits.dedup();
    edits
}

/// A row's lines, but for their comments. A row that shares a line stays: an unused declaration does no harm.
fn delete_row(text: &str, row: TextRange) -> Vec<TextRange> {
    let (first, last) = (line_at(text, row.start()), line_at(text, row.end()));
    if first.content_range().start() != row.start() || !first.content().starts_with('-') {
        return Vec::new();
    }
    let whole = first.full_range().cover(last.full_range());
    let deleted = lines(&text[whole]).filter_map(|line| match line.content().find('#') {
        Some(0) => None,
        Some(comment) => Some(TextRange::at(line.content_range().start(), TextSize::new(comment as u32))),
        None => Some(line.full_range()),
    });
    deleted.map(|range| range + whole.start()).collect()
}

fn remove_flags(function: &Function, instr: InstrId, flags: MiFlags) -> impl Iterator<Item = TextEdit> {
    let range = function.instr_syntax(instr).range;
    tokens(&function.text[range], range.start().into())
        .filter(move |word| MiFlags::from_word(word.text).is_some_and(|flag| flags.contains(flag)))
        .map(|word| delete_word(&function.text, word.range()))
}

/// Gives `kept` the uses of `removed`, and a class that suits them all.
fn merge_registers(function: &Function, kept: VReg, removed: &[VReg], edits: &mut Vec<TextEdit>) {
    let class = removed.iter().fold(function.vregs[kept].class, |class, &vreg| {
        common_class(function, class, function.vregs[vreg].class).unwrap_or(class)
    });
    let restate = |written: Option<TextRange>| {
        let name = match class {
            RegClass::Class(class) => function.target().class_name(class),
            RegClass::Bank(bank) => function.target().bank_name(bank),
            _ => return None,
        };
        written.filter(|&range| &function.text[range] != name).map(|range| TextEdit::replace(range, name))
    };
    let name = function.vreg_name(kept).to_string();
    let gained = removed.iter().flat_map(|&vreg| function.uses(vreg));
    let lives_longer = gained.clone().any(|&site| function.reg_at(site).reads());
    edits.extend(gained.clone().map(|&site| TextEdit::replace(function.name_range(site), &name)));
    for &site in function.defs(kept).iter().chain(function.uses(kept)).chain(gained) {
        edits.extend(restate(function.register_syntax(site).class));
        if lives_longer {
            let flag = if function.reg_at(site).is_def() { RegFlags::DEAD } else { RegFlags::KILLED };
            edits.extend(remove_register_flag(function, site, flag));
        }
    }
    edits.extend(restate(function.vreg_row(kept).and_then(|row| row.class)));
}

/// Such as another register's `preferred-register`.
fn rename_in_header(function: &Function, merged: &BTreeMap<VReg, Vec<VReg>>, edits: &mut Vec<TextEdit>) {
    let pairs = merged.iter().flat_map(|(&kept, removed)| removed.iter().map(move |&removed| (removed, kept)));
    let replacements: FxHashMap<_, _> = pairs.collect();
    for reference in function.syntax.references.iter().filter(|it| it.kind == RefKind::VirtualRegister) {
        let kept = function.vreg_named(&function.text[reference.range]).and_then(|vreg| replacements.get(&vreg));
        edits.extend(kept.map(|&kept| TextEdit::replace(reference.range, function.vreg_name(kept).to_string())));
    }
}

/// Makes the original's physical results live from `available` to the redundant instruction.
fn keep_physical_results(
    function: &Function,
    subexpr: CommonSubexpr,
    available: InstrId,
    live_ins: &mut BTreeMap<BlockId, Vec<PhysReg>>,
    edits: &mut Vec<TextEdit>,
) {
    let (from, to) = (function.parent(available), function.parent(subexpr.instr));
    let (start, end) = (available.index() + 1, subexpr.instr.index());
    let between = match from == to {
        true => [start..end, 0..0],
        false => [start..function.span(from).end, function.span(to).start..end],
    };
    for (def, result) in function.writes(subexpr.original) {
        let Some(reg) = result.physical() else { continue };
        edits.extend(remove_register_flag(function, def, RegFlags::DEAD));
        for instr in between.clone().into_iter().flat_map(ids::<InstrId>) {
            for (index, operand) in function.regs(instr) {
                if operand.physical().is_some_and(|read| function.target().overlap(read, reg)) {
                    edits.extend(remove_register_flag(function, Site::new(instr, index), RegFlags::KILLED));
                }
            }
        }
        if from != to && function.live_ins(to).all(|(live, _)| live != reg) {
            let added = live_ins.entry(to).or_default();
            added.extend((!added.contains(&reg)).then_some(reg));
        }
    }
}

/// Points what referred to a common subexpression's `debug-instr-number` at the original, which takes the number if it
/// has none.
fn move_debug_numbers(function: &Function, subexprs: &[CommonSubexpr], edits: &mut Vec<TextEdit>) {
    let number_of = |instr| function.instr_number(instr).map(|(number, _)| number);
    let (mut numbers, mut renumbered) = (FxHashMap::default(), FxHashMap::default());
    for subexpr in subexprs {
        let Some(old) = number_of(subexpr.instr) else { continue };
        let new = *numbers.entry(subexpr.original).or_insert_with(|| {
            number_of(subexpr.original).unwrap_or_else(|| {
                edits.push(append_operands(function, subexpr.original, &format!("debug-instr-number {old}")));
                old
            })
        });
        renumbered.extend((old != new).then_some((old, new)));
    }
    if renumbered.is_empty() {
        return;
    }
    let operands =
        function.syntax.operands.iter().filter(|operand| matches!(operand.kind, OperandKind::DbgInstrRef { .. }));
    let in_body = operands.filter_map(|operand| {
        let mut words = tokens(&function.text[operand.range], operand.range.start().into());
        words.find(|token| token.kind == TokenKind::Integer).map(|token| token.range())
    });
    let substitutions = function.syntax.header_value("debugValueSubstitutions").into_iter().flat_map(|it| it.items());
    for range in in_body.chain(substitutions.filter_map(|row| Some(row.get("dstinst")?.range))) {
        let new = function.text[range].parse().ok().and_then(|old| renumbered.get(&old));
        edits.extend(new.map(|new| TextEdit::replace(range, new.to_string())));
    }
}

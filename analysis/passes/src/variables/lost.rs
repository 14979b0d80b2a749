//! What the later of two versions no longer says of the source, though it could.
//!
//! A variable is lost if fewer of its values are described than before, and one that no longer is has kept both its
//! definition and a use. A line is lost if an instruction stays in its block and has no location any more. LLVM's rules
//! have a pass drop the location of what it hoists or merges, so that is no loss. Nor is it for a copy or a branch, which
//! passes make anew all the time.

use itertools::Itertools;
use mir_model::ids::{Id, InstrId};
use mir_model::ir::{Described, Site, Variable};
use mir_model::target::InstrFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{Binding, Names};
use super::values::Value;
use crate::Facts;
use crate::diff::InstrDiff;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub what: Lost,
    /// Where it is missed in the new version.
    pub new: InstrId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lost {
    /// With an operand of the new version that reads the value.
    Variable(String, Site),
    /// With its number.
    Line(u32),
}

/// In the order of the new version.
pub fn losses<'a>(mut old: Names<'a>, mut new: Names<'a>, diff: &InstrDiff) -> Vec<Loss> {
    let mut all = lost_lines(&old, new.facts, diff);
    let bindings = [&mut old, &mut new].map(|it| std::mem::take(&mut it.bindings));
    let [before, now] = bindings.each_ref().map(|all| by_variable(all));
    let mut readers = None;
    for (variable, bindings) in before.iter().sorted_by_key(|(_, all)| all[0].instr) {
        let left = now.get(variable).map_or(&[][..], Vec::as_slice);
        if described_count(left) >= described_count(bindings) {
            continue;
        }
        let readers = readers.get_or_insert_with(|| surviving_readers(&mut old, new.facts, diff));
        all.extend(bindings.iter().find_map(|binding| {
            let value = binding.value.filter(|&it| !old.is_constant(it))?;
            let mut later = readers.get(&value)?.iter().filter(|&&it| follows(old.facts, binding.instr, it));
            let (read, kept) =
                later.find_map(|&reader| counterpart(&mut new, diff, value, diff.instrs.to_new[reader]?))?;
            let is_described = left.iter().any(|it| it.value == Some(kept) || may_be_substituted(new.facts, it, kept));
            let undefined = left
                .iter()
                .find(|it| it.described == Described::Nothing && diff.instrs.to_old[it.instr] == Some(binding.instr));
            let place = undefined.map(|it| it.instr).or(kept.instr()).unwrap_or(read.instr);
            (!is_described).then(|| Loss { what: Lost::Variable(variable.name.to_string(), read), new: place })
        }));
    }
    all.sort_by_key(|loss| loss.new);
    all
}

fn lost_lines(old: &Names<'_>, new: &Facts, diff: &InstrDiff) -> Vec<Loss> {
    let [before, now] = [&old.facts.function, &new.function];
    let bare = now.instrs.entries().filter(|&(instr, info)| {
        let is_remade = info.role.is_copy_like() || info.flags.contains(InstrFlags::BRANCH);
        !info.role.is_note() && !is_remade && !info.is_opaque && now.debug_location(instr).is_none()
    });
    let lost = bare.filter_map(|(instr, info)| {
        let partner = diff.instrs.to_old[instr]?;
        let has_stayed = diff.blocks.to_old[info.block] == Some(before.parent(partner));
        let line = old.debug.frames(partner).first().map(|it| it.line).filter(|&line| line > 0)?;
        (has_stayed && before.instrs[partner].opcode == info.opcode)
            .then_some(Loss { what: Lost::Line(line), new: instr })
    });
    lost.collect()
}

fn by_variable<'a>(bindings: &'a [Binding<'a>]) -> FxHashMap<&'a Variable<'a>, Vec<&'a Binding<'a>>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    bindings.iter().for_each(|binding| groups.entry(&binding.variable).or_default().push(binding));
    groups
}

/// A value counts once, however often it is described.
fn described_count(bindings: &[&Binding<'_>]) -> usize {
    let values: FxHashSet<_> = bindings.iter().filter_map(|it| it.value).collect();
    values.len() + bindings.iter().filter(|it| it.described == Described::Otherwise).count()
}

/// For each value of the old version, the instructions that compute on it and are still there.
fn surviving_readers(old: &mut Names<'_>, new: &Facts, diff: &InstrDiff) -> FxHashMap<Value, Vec<InstrId>> {
    let function = &old.facts.function;
    let mut readers = FxHashMap::<_, Vec<_>>::default();
    for (instr, info) in function.instrs.entries().filter(|(_, info)| !info.role.is_note() && !info.role.is_copy_like())
    {
        if diff.instrs.to_new[instr].is_some_and(|partner| new.function.instrs[partner].opcode == info.opcode) {
            let values = old.operands(instr).filter_map(|read| old.values.of_operand(read));
            values.for_each(|value| readers.entry(value).or_default().push(instr));
        }
    }
    readers
}

/// Whether every path to `later` goes through `instr`.
fn follows(facts: &Facts, instr: InstrId, later: InstrId) -> bool {
    let [own, other] = [instr, later].map(|it| facts.function.parent(it));
    if own == other { instr.index() < later.index() } else { facts.dominators().dominates(own, other) }
}

/// The operand of `reader` that reads what `value` of the old version has become, and that value.
fn counterpart(new: &mut Names<'_>, diff: &InstrDiff, value: Value, reader: InstrId) -> Option<(Site, Value)> {
    let is_same = |now: Value| match (value, now) {
        (Value::Result(old, a), Value::Result(new, b)) => {
            diff.instrs.to_new[old.instr] == Some(new.instr) && (old.index, a) == (new.index, b)
        }
        (Value::Entry(old, a), Value::Entry(new, b)) => {
            diff.blocks.to_new[old] == Some(new) && a.is_physical() && a == b
        }
        _ => false,
    };
    new.operands(reader).find_map(|read| Some((read, new.values.of_operand(read).filter(|&it| is_same(it))?)))
}

/// A dump does not print the table by which a reference passes on to another instruction.
fn may_be_substituted(facts: &Facts, binding: &Binding<'_>, value: Value) -> bool {
    let function = &facts.function;
    let is_dangling = matches!(binding.described, Described::Result { .. }) && binding.value.is_none();
    function.syntax.is_dump && is_dangling && value.instr().is_none_or(|instr| function.instr_number(instr).is_some())
}

//! Branch probabilities as percentages.

use mir_model::ids::{BlockId, Id, InstrId, ids};
use mir_model::ir::{Function, Operand};
use mir_model::target::InstrFlags;
use mir_passes::Facts;
use mir_syntax::{TextRange, TextSize, line_at};

use crate::{Hint, Links, View, list, number, percent};

/// How many successors a hint lists.
const SHOWN: usize = 6;

/// The percentages of a `successors:` list, in its order, unless they are all the same. A dump prints its own.
pub(super) fn list_hints(function: &Function, range: TextRange, out: &mut Vec<Hint>) {
    let Some(last) = function.block_at(range.end()) else { return };
    let first = function.block_at(range.start()).map_or(0, Id::index);
    for block in ids::<BlockId>(first..last.index() + 1).filter(|&block| has_weights(function, block)) {
        let shares = shares(function, block);
        if shares.iter().all(|&share| share == shares[0]) {
            continue;
        }
        let mut words: Vec<_> = shares.iter().take(SHOWN).map(|&share| percent(share)).collect();
        words.extend((shares.len() > SHOWN).then(|| "…".into()));
        out.extend(function.block_syntax(block).successor_list.map(|list| Hint::new(list, words.join(", "))));
    }
}

pub(super) fn list_hover(view: &View<'_>, offset: TextSize) -> Option<String> {
    let function = &view.function;
    let block = function.block_at(offset).filter(|&block| !function.has_uncertain_successors[block])?;
    function.block_syntax(block).successor_list?.intersect(line_at(view.text(), offset).range())?;
    let edges = function.cfg.successors(block).iter().zip(shares(function, block));
    let edges = edges.map(|(&to, share)| format!("{} {}%", view.block_link(to), number(share * 100.0)));
    let note = if edges.len() > 1 && !has_weights(function, block) { " (no weights are written)" } else { "" };
    (edges.len() > 0).then(|| format!("**Successors** {}{note}", list(edges)))
}

/// A conditional branch that closes a loop says so, and how likely it is.
pub(super) fn branch_hint(facts: &Facts, instr: InstrId) -> Option<String> {
    let function = &facts.function;
    let info = facts.function.instrs[instr];
    if !info.flags.contains(InstrFlags::BRANCH) || !has_weights(function, info.block) {
        return None;
    }
    let to = function.operands(instr).iter().find_map(|it| if let Operand::Block(to) = it { *to } else { None })?;
    let cycle = facts.cycles().headed_by(to)?;
    let is_inside = facts.cycles().smallest_common(cycle, facts.cycles().innermost(info.block)?) == Some(cycle);
    is_inside.then_some(format!("back edge {}", percent(share(function, info.block, to)?)))
}

pub(super) fn branch_hover(function: &Function, instr: InstrId, to: BlockId) -> Option<String> {
    let info = function.instrs[instr];
    let is_weighed = info.flags.contains(InstrFlags::BRANCH) && has_weights(function, info.block);
    let share = number(share(function, info.block, to)? * 100.0);
    is_weighed.then(|| format!("**Probability** {share}% of the runs of `{}` go here", function.block_name(info.block)))
}

/// Whether the block has a choice of successors, and says how likely they are.
fn has_weights(function: &Function, block: BlockId) -> bool {
    let written = function.syntax.successors_of(function.block_syntax(block));
    written.len() > 1 && !function.has_uncertain_successors[block] && written.iter().any(|to| to.weight.is_some())
}

fn shares(function: &Function, block: BlockId) -> &[f64] {
    &function.probabilities[function.cfg.edge_range(block)]
}

fn share(function: &Function, from: BlockId, to: BlockId) -> Option<f64> {
    let edges = function.cfg.successors(from).iter().zip(shares(function, from));
    edges.filter(|&(&next, _)| next == to).map(|(_, &share)| share).reduce(|sum, share| sum + share)
}

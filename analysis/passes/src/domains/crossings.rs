//! Which values cross between x86's integer and floating-point vector units, and which of them need not?
//!
//! Instructions that can change unit form *groups*, joined by def-use edges. Each group is assigned on its own by a
//! minimum cut, which is then compared with the text and with what LLVM's pass will choose.

use mir_model::arch::{Model, Rewrite};
use mir_model::cancel::checkpoint;
use mir_model::dataflow::Recurrences;
use mir_model::ids::{Id, IdVec, InstrId, id};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::cut::{Link, Node, minimum_cut, weight};
use super::edges::{Edge, Unit, Units};
use super::{Facts, Penalty};

/// The flow search is quadratic, so a group costs the square of its edges. This is what a function may spend.
const CUT_STEPS: usize = 1 << 24;
/// Weights are frequencies in these parts, so that sums compare exactly.
const WEIGHT_SCALE: f64 = (1 << 24) as f64;

id! {
    GroupId
}

#[derive(Default)]
pub struct Crossings {
    /// In the text as it stands, by consumer in text order.
    pub found: Vec<Crossing>,
    /// The groups that can be improved.
    pub groups: IdVec<GroupId, Group>,
    pub totals: Totals,
    /// A work budget ran out, so crossings or better assignments may be missing.
    pub gave_up: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub from: InstrId,
    pub to: InstrId,
    /// The unit of `from`.
    pub leaves: Unit,
    pub frequency: f64,
    pub verdict: Verdict,
    /// `None` if the search ran out of steps.
    pub is_loop_carried: Option<bool>,
    /// The group whose rewrites remove it.
    pub group: Option<GroupId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The best assignment removes it, and so will LLVM's pass.
    Removed,
    /// Its group was too large to solve.
    Undecided,
    /// The best assignment keeps it.
    Forced,
    /// The best assignment removes it, and LLVM's pass will not.
    Missed,
}

pub struct Group {
    /// In text order.
    pub rewrites: Vec<Rewrite>,
}

/// Penalty times frequency, summed over the crossings under each assignment: cycles per call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub written: f64,
    pub after_llvm: f64,
    pub best: f64,
}

/// An instruction at an end of an edge.
#[derive(Clone, Copy)]
struct End {
    written: Unit,
    after_llvm: Unit,
    /// `None` if its group was too large to solve.
    best: Option<Unit>,
    /// What takes it to the other unit.
    rewrite: Option<Rewrite>,
    group: Option<GroupId>,
}

pub(super) fn find(facts: &Facts, units: Units<'_>, edges: &[Edge], penalty: Penalty) -> Crossings {
    let (mut ends, links) = ends_and_links(facts, units, edges);
    let mut result = Crossings::default();
    assign(&mut ends, &links, &mut result);
    for (edge, &(a, b, _)) in edges.iter().zip(&links) {
        let (a, b) = (ends[a], ends[b]);
        let cycles = |crosses: bool| if crosses { edge.frequency * f64::from(penalty.cycles) } else { 0.0 };
        let llvm_keeps = a.after_llvm != b.after_llvm;
        let best_keeps = a.best.zip(b.best).map(|(a, b)| a != b);
        result.totals.written += cycles(a.written != b.written);
        result.totals.after_llvm += cycles(llvm_keeps);
        result.totals.best += cycles(best_keeps.unwrap_or(llvm_keeps));
        if a.written != b.written {
            let verdict = match (best_keeps, llvm_keeps) {
                (Some(true), _) => Verdict::Forced,
                (_, false) => Verdict::Removed,
                (Some(false), true) => Verdict::Missed,
                (None, true) => Verdict::Undecided,
            };
            let Edge { from, to, frequency, .. } = *edge;
            let group = if verdict == Verdict::Forced { None } else { a.group.or(b.group) };

            result.found.push(Crossing {
                from,
                to,
                leaves: a.written,
                frequency,
                verdict,
                is_loop_carried: None,
                group,
            });
        }
    }
    if !result.found.is_empty() {
        let recurrences =
            Recurrences::new(facts.reaching_defs(), facts.cycles(), result.found.iter().map(|crossing| crossing.to));
        result.gave_up |= recurrences.is_none();
        for crossing in &mut result.found {
            crossing.is_loop_carried =
                recurrences.as_ref().map(|recurrences| recurrences.contains_edge(crossing.from, crossing.to));
        }
    }
    result
}

/// The links are in the order of `edges`.
fn ends_and_links(facts: &Facts, units: Units<'_>, edges: &[Edge]) -> (Vec<End>, Vec<Link>) {
    let mut ends = Vec::new();
    let mut positions = vec![u32::MAX; facts.function.instrs.len()];
    let mut position = |instr: InstrId, is_reader: bool| {
        let written = units.written(instr, is_reader);
        if units.is_fixed(instr) {
            ends.push(End { written, after_llvm: written, best: Some(written), rewrite: None, group: None });
            return ends.len() - 1;
        }
        if positions[instr.index()] == u32::MAX {
            positions[instr.index()] = ends.len() as u32;
            ends.push(end(facts, units.model, instr, written));
        }
        positions[instr.index()] as usize
    };
    let weight = |edge: &Edge| ((edge.frequency * WEIGHT_SCALE).round() as u64).max(1);
    let links = edges.iter().map(|edge| (position(edge.from, false), position(edge.to, true), weight(edge))).collect();
    (ends, links)
}

fn end(facts: &Facts, model: Model<'_>, instr: InstrId, written: Unit) -> End {
    let changes_unit =
        |rewrite: &Rewrite| model.table.domain(rewrite.opcode).is_some_and(|(domain, _)| Unit::of(domain) != written);
    let choices = model.execution(instr).map(|execution| execution.choices).unwrap_or_default();
    let rewrite = choices.iter().filter_map(|domain| model.rewrite(instr, domain)).find(changes_unit);
    let llvm_rewrite = rewrite.and_then(|_| model.rewrite(instr, facts.domain_prediction().decision(instr)?.domain));
    let after_llvm = if llvm_rewrite.as_ref().is_some_and(changes_unit) { written.other() } else { written };
    End { written, after_llvm, best: Some(written), rewrite, group: None }
}

/// Finds the best unit of each end that can move.
fn assign(ends: &mut [End], links: &[Link], result: &mut Crossings) {
    let can_move = |end: usize| ends[end].rewrite.is_some();
    let mut sets = UnionFind::new(ends.len());
    for &(a, b, _) in links.iter().filter(|&&(a, b, _)| can_move(a) && can_move(b)) {
        sets.union(a, b);
    }
    let set_of = |&(a, b, _): &Link| [a, b].into_iter().find(|&end| can_move(end)).map(|end| sets.find(end));
    let mut grouped: Vec<_> = links.iter().filter_map(|link| Some((set_of(link)?, *link))).collect();
    grouped.sort_by_key(|&(set, _)| set);
    let mut steps = CUT_STEPS;
    for group in grouped.chunk_by(|a, b| a.0 == b.0) {
        if group.iter().all(|&(_, (a, b, _))| ends[a].written == ends[b].written) {
            continue;
        }
        checkpoint();
        let (members, links) = renumber(group.iter().map(|&(_, link)| link));
        let Some(left) = steps.checked_sub(links.len().saturating_mul(links.len())) else {
            result.gave_up = true;
            members.iter().for_each(|&end| ends[end].best = ends[end].rewrite.is_none().then_some(ends[end].written));
            continue;
        };
        steps = left;
        let (best, saving) = solve(&members.iter().map(|&end| ends[end]).collect::<Vec<_>>(), &links);
        let id = (saving > 0).then(|| GroupId::new(result.groups.len()));
        let mut rewrites = Vec::new();
        for (&member, unit) in members.iter().zip(best) {
            let end = &mut ends[member];
            if let Some(rewrite) = end.rewrite {
                (end.best, end.group) = (Some(unit), id);
                rewrites.extend((unit != end.written).then_some(rewrite));
            }
        }
        if id.is_some() {
            rewrites.sort_by_key(|rewrite| rewrite.instr);
            result.groups.push(Group { rewrites });
        }
    }
}

/// The ends that `links` mention, and the links by positions among those.
fn renumber(links: impl Iterator<Item = Link>) -> (Vec<usize>, Vec<Link>) {
    let mut members = Vec::new();
    let mut positions = FxHashMap::default();
    let mut position = |end| {
        *positions.entry(end).or_insert_with(|| {
            members.push(end);
            members.len() - 1
        })
    };
    let links = links.map(|(a, b, weight)| (position(a), position(b), weight)).collect();
    (members, links)
}

/// The best unit of each end, and the weight that this saves.
fn solve(ends: &[End], links: &[Link]) -> (Vec<Unit>, u128) {
    let nodes: Vec<_> = ends.iter().map(|end| Node { unit: end.written, can_move: end.rewrite.is_some() }).collect();
    let (written, after_llvm): (Vec<_>, Vec<_>) = ends.iter().map(|end| (end.written, end.after_llvm)).unzip();
    let mut best = minimum_cut(&nodes, links);
    // Where LLVM's choice is just as good, though it keeps other crossings, it has missed nothing.
    let is_missed =
        |&(a, b, _): &Link| written[a] != written[b] && after_llvm[a] != after_llvm[b] && best[a] == best[b];
    if weight(links, &after_llvm) == weight(links, &best) && links.iter().any(is_missed) {
        best = after_llvm;
    }
    let saving = weight(links, &written) - weight(links, &best);
    (best, saving)
}

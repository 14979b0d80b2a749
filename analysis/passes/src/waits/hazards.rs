//! The pairs of instructions that stand too close for a processor without interlocks.
//!
//! From each instruction that can start a hazard, every path is walked for as long as that can last.

use std::collections::{BTreeMap, BTreeSet};

use mir_model::cancel::checkpoint;
use mir_model::ids::{Id, InstrId, ids};
use mir_model::ir::{Function, Hazard, Role, Waits};
use mir_model::target::InstrFlags;

/// How many blocks one walk may enter.
const MOST_BLOCKS: usize = 64;
/// How far back a clause of memory accesses is followed.
const LONGEST_CLAUSE: usize = 32;

#[derive(Default)]
pub struct Hazards {
    /// In text order, with the worst for each instruction.
    pub missing: Vec<MissingStates>,
    /// The idle instructions that stand within a hazard which we know.
    pub(crate) explained: BTreeSet<InstrId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingStates {
    pub first: InstrId,
    pub second: InstrId,
    pub hazard: Hazard,
    /// The wait states between the two, on the shortest path.
    pub found: u32,
}

impl Hazards {
    pub(crate) fn new(function: &Function) -> Self {
        let mut all = Self::default();
        let Some(waits) = function.waits() else { return all };
        let mut worst = BTreeMap::<InstrId, MissingStates>::new();
        let mut note = |pair: MissingStates, idle: &[InstrId]| {
            all.explained.extend(idle);
            if pair.lacking() > worst.get(&pair.second).map_or(0, MissingStates::lacking) {
                worst.insert(pair.second, pair);
            }
        };
        for block in function.blocks().filter(|&block| function.cfg.is_reachable(block)) {
            checkpoint();
            for instr in function.instrs_of(block) {
                walk_from(function, waits, instr, &mut note);
                check_clause(function, waits, instr, &mut note);
            }
        }
        Self { missing: worst.into_values().collect(), ..all }
    }
}

impl MissingStates {
    pub fn lacking(&self) -> u32 {
        self.hazard.wait_states.saturating_sub(self.found)
    }
}

fn emits_code(function: &Function, instr: InstrId) -> bool {
    !function.instrs[instr].role.is_note() && !function.instrs[instr].flags.contains(InstrFlags::META)
}

/// Gives `note` each hazard that starts at `first`, with the idle instructions inside it.
fn walk_from(function: &Function, waits: &dyn Waits, first: InstrId, note: &mut impl FnMut(MissingStates, &[InstrId])) {
    let span = waits.hazard_span(function, first);
    if span == 0 {
        return;
    }
    let mut open = vec![(function.parent(first), first.index() + 1, 0, Vec::new())];
    let mut entered = Vec::new();
    'paths: while let Some((block, start, mut found, mut idle)) = open.pop() {
        for second in ids(start..function.span(block).end).filter(|&it| emits_code(function, it)) {
            if let Some(hazard) = waits.hazard(function, first, second) {
                note(MissingStates { first, second, hazard, found }, &idle);
            }
            let states = waits.idle_states(function, second);
            idle.extend(states.map(|_| second));
            found += states.unwrap_or(1);
            if found > span || function.is_call(second) || function.instrs[second].role == Role::InlineAsm {
                continue 'paths;
            }
        }
        for &next in function.cfg.successors(block) {
            if entered.len() < MOST_BLOCKS && !entered.iter().any(|&(other, states)| other == next && states <= found) {
                entered.push((next, found));
                open.push((next, function.span(next).start, found, idle.clone()));
            }
        }
    }
}

/// The same for the clause that `second` would join, if no idle instruction stood right above it.
fn check_clause(
    function: &Function,
    waits: &dyn Waits,
    second: InstrId,
    note: &mut impl FnMut(MissingStates, &[InstrId]),
) {
    let above = ids(function.span(function.parent(second)).start..second.index()).rev().take(LONGEST_CLAUSE);
    let mut above = above.filter(|&it| emits_code(function, it)).peekable();
    let idle = above.next_if(|&it| waits.idle_states(function, it).is_some());
    if let Some((first, hazard)) = waits.breaks_replay(function, &mut above, second) {
        note(MissingStates { first, second, hazard, found: idle.is_some().into() }, idle.as_slice());
    }
}

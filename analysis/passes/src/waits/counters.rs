//! The memory accesses that may still be under way at each instruction.
//!
//! A forward dataflow keeps, for each access, the least number of later ones on its counter over all paths. A wait for
//! a count of n ends those that have n or more behind them. Like LLVM it takes every path to be possible.

use std::collections::BTreeSet;

use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::{Counter, Event, Function, Role, Site, Waits};
use mir_model::target::{InstrFlags, PhysReg};
use smallvec::SmallVec;

/// No counter counts higher: the wave stalls instead.
const LARGEST_COUNT: u32 = 63;
/// Past this many at one place, the earliest in the text are forgotten.
const MOST_PENDING: usize = 192;
/// The dataflow may visit each block this often on average.
const VISITS_PER_BLOCK: usize = 64;

#[derive(Default)]
pub struct Accesses {
    /// Each wait with an access that it may wait for, in text order.
    ends: Vec<(InstrId, InstrId)>,
    pub missing: Vec<MissingWait>,
    /// Each instruction that other threads or functions can observe, with the counters that may be above 0 there.
    pub(crate) at_acts: Vec<(InstrId, SmallVec<[Counter; 4]>)>,
}

/// An operand reads or overwrites the result of a load that may not have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MissingWait {
    pub operand: Site,
    pub load: InstrId,
    /// The weakest wait that would do.
    pub counter: Counter,
    pub count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    access: InstrId,
    event: Event,
    /// How many have been issued after it that cannot overtake it.
    later: u32,
    result: Option<PhysReg>,
}

/// In order, with one entry for each access and counter.
type State = Vec<Pending>;

impl Accesses {
    pub(crate) fn new(function: &Function) -> Self {
        let mut found = Self::default();
        let Some(waits) = function.waits() else { return found };
        let Some(entries) = solve(function, waits) else { return found };
        let mut reported = BTreeSet::new();
        for (block, state) in entries.entries() {
            let Some(mut state) = state.clone() else { continue };
            for instr in function.instrs_of(block).filter(|&it| !function.instrs[it].role.is_note()) {
                if let Some(missing) = missing_wait(function, waits, &state, instr) {
                    // One wait here would mend the rest of the block too.
                    state.retain(|it| !it.is_ended_by(missing.counter, missing.count));
                    found.missing.extend(reported.insert(missing.load).then_some(missing));
                }
                if is_act(function, waits, instr) {
                    let counters = BTreeSet::from_iter(state.iter().map(|it| it.event.counter));
                    found.at_acts.push((instr, counters.into_iter().collect()));
                }
                step(function, waits, &mut state, instr, |access| found.ends.push((instr, access)));
            }
        }
        found.ends.dedup();
        found
    }

    /// The accesses that `wait` may wait for, in text order.
    pub fn ended_by(&self, wait: InstrId) -> impl Iterator<Item = InstrId> + Clone {
        let first = self.ends.partition_point(|it| it.0 < wait);
        self.ends[first..].iter().take_while(move |it| it.0 == wait).map(|it| it.1)
    }
}

impl Pending {
    fn is_ended_by(&self, counter: Counter, count: u32) -> bool {
        self.event.counter == counter && self.later >= count
    }
}

/// The state at the entry of each reachable block. Returns `None` if the budget ran out.
fn solve(function: &Function, waits: &dyn Waits) -> Option<IdVec<BlockId, Option<State>>> {
    let order = function.cfg.reverse_postorder();
    let mut ranks = IdVec::filled(function.cfg.len(), 0);
    order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    let mut entries = IdVec::filled(function.cfg.len(), None);
    entries[*order.first()?] = Some(State::new());
    let mut open = BTreeSet::from([0]);
    for _ in 0..=VISITS_PER_BLOCK * order.len() {
        checkpoint();
        let Some(block) = open.pop_first().map(|rank| order[rank]) else { return Some(entries) };
        let mut state = entries[block].clone()?;
        function.instrs_of(block).for_each(|instr| step(function, waits, &mut state, instr, |_| {}));
        for &next in function.cfg.successors(block) {
            let mut merged = [entries[next].as_deref().unwrap_or_default(), &state].concat();
            merged.sort();
            merged.dedup_by_key(|it| (it.access, it.event));
            merged.drain(..merged.len().saturating_sub(MOST_PENDING));
            if entries[next].as_ref() != Some(&merged) {
                entries[next] = Some(merged);
                open.insert(ranks[next]);
            }
        }
    }
    None
}

fn step(function: &Function, waits: &dyn Waits, state: &mut State, instr: InstrId, mut ended: impl FnMut(InstrId)) {
    // A callee starts with a wait for everything, and inline assembly may have any.
    if function.is_call(instr) || function.instrs[instr].role == Role::InlineAsm {
        return state.clear();
    }
    if let Some(counts) = waits.counts(function, instr) {
        let is_ended = |it: &mut Pending| counts.iter().any(|&(counter, count)| it.is_ended_by(counter, count));
        return state.extract_if(.., is_ended).for_each(|it| ended(it.access));
    }
    for event in waits.events(function, instr) {
        if event.is_in_order {
            state.iter_mut().filter(|it| it.event == event).for_each(|it| it.later += 1);
        }
        state.retain(|it| it.later <= LARGEST_COUNT && (it.access, it.event) != (instr, event));
        let result =
            function.writes(instr).next().filter(|(_, it)| !it.is_implicit()).and_then(|(_, it)| it.physical());
        let pending = Pending { access: instr, event, later: 0, result };
        state.insert(state.partition_point(|it| *it < pending), pending);
        state.drain(..state.len().saturating_sub(MOST_PENDING));
    }
}

fn missing_wait(function: &Function, waits: &dyn Waits, state: &State, instr: InstrId) -> Option<MissingWait> {
    let desc = function.desc(instr)?;
    if state.is_empty() || desc.flags.contains(InstrFlags::META) {
        return None;
    }
    let is_exit = desc.flags.contains(InstrFlags::RETURN) && !waits.ends_program(function, instr);
    let own = waits.events(function, instr);
    let clashes = function.regs(instr).flat_map(|(index, operand)| {
        // Other implicit operands only state that the rest of a tuple lives.
        let is_real = !operand.is_implicit()
            || is_exit
            || operand.physical().is_some_and(|reg| desc.implicit_uses().any(|it| it == reg));
        let reg = operand.physical().filter(|_| is_real && (operand.is_def() || operand.reads()));
        let is_result = operand.is_def() || desc.operand(index).is_some_and(|it| it.tied_to.is_some());
        let own = &own;
        let clashes = state.iter().filter(move |it| {
            reg.zip(it.result).is_some_and(|(a, b)| function.target().overlap(a, b))
                && !(is_result && it.event.is_in_order && own.contains(&it.event))
        });
        clashes.map(move |it| MissingWait {
            operand: Site::new(instr, index),
            load: it.access,
            counter: it.event.counter,
            count: it.later,
        })
    });
    clashes.min_by_key(|it| it.count)
}

fn is_act(function: &Function, waits: &dyn Waits, instr: InstrId) -> bool {
    let flags = function.instrs[instr].flags;
    (flags.intersects(InstrFlags::SIDE_EFFECTS | InstrFlags::CALL | InstrFlags::RETURN)
        || function.memory(instr).any(|it| it.is_ordered()))
        && !waits.only_delays(function, instr)
}

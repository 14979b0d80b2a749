//! Runs one version by itself, and keeps at each place the values that it has on every path there.

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::ids::IdVec;
use mir_model::meaning::{Key, Op};

use super::machine::Machine;
use super::program::{Flow, PieceId, Program};
use super::terms::{Term, Terms};

/// Calls `visit` with the machine at the end of each piece, once the values there are final. Locations that differ
/// between paths have values of which nothing is known. Returns `None` past `budget`.
pub(super) fn for_each_piece(
    program: &Program<'_>,
    flow: &Flow,
    terms: &mut Terms,
    budget: usize,
    mut visit: impl FnMut(&mut Terms, &Machine<'_>),
) -> Option<()> {
    let mut machine = Machine::new(program, terms, false);
    let mut states = IdVec::<PieceId, Option<Vec<Term>>>::filled(program.pieces.len(), None);
    let snapshot =
        |machine: &Machine<'_>, piece| flow.live[piece].iter().map(|&loc| machine.values[loc]).collect::<Vec<_>>();
    states[program.entry] = Some(snapshot(&machine, program.entry));
    let mut order: Vec<_> = program.pieces.ids().filter(|&piece| flow.rank[piece] != u32::MAX).collect();
    order.sort_by_key(|&piece| flow.rank[piece]);
    let mut is_stale = IdVec::filled(program.pieces.len(), false);
    is_stale[program.entry] = true;
    let run = |machine: &mut Machine<'_>, terms: &mut Terms, piece, state: &[Term]| {
        flow.live[piece].iter().zip(state).for_each(|(&loc, &term)| machine.values[loc] = term);
        terms.work += state.len() / 4;
        machine.piece = piece;
        machine.risks.clear();
        machine.calls.clear();
        machine.run_piece(terms);
    };
    while is_stale.contains(&true) {
        checkpoint();
        terms.work += order.len();
        for &piece in &order {
            let Some(state) = states[piece].as_ref().filter(|_| std::mem::take(&mut is_stale[piece])) else { continue };
            run(&mut machine, terms, piece, state);
            for to in program.pieces[piece].end.targets() {
                let incoming = snapshot(&machine, to);
                is_stale[to] |= match &mut states[to] {
                    Some(state) => merge(terms, state, &incoming),
                    empty => empty.replace(incoming).is_none(),
                };
            }
            if terms.work > budget {
                return None;
            }
        }
    }
    for &piece in &order {
        run(&mut machine, terms, piece, states[piece].as_ref()?);
        visit(terms, &machine);
    }
    Some(())
}

pub(super) fn varying() -> Op {
    Op::Input(Key::of("varying"))
}

/// Returns whether `state` has changed. All that is unknown of one width is one term, so nothing may be concluded from
/// two such values being equal.
fn merge(terms: &mut Terms, state: &mut [Term], incoming: &[Term]) -> bool {
    let mut has_changed = false;
    for (kept, &term) in state.iter_mut().zip(incoming).filter(|(kept, term)| **kept != **term) {
        let varying = terms.make(varying(), terms.bits(term), &[]);
        has_changed |= std::mem::replace(kept, varying) != varying;
    }
    has_changed
}

/// How far the stack pointer is from where it was on entry, if that is the same at all calls.
pub(super) fn offset_at_calls(program: &Program<'_>, flow: &Flow, budget: usize) -> Option<i64> {
    let mut offsets = Vec::new();
    let mut terms = Terms::new(None, program.function.subtarget.is_big_endian());
    for_each_piece(program, flow, &mut terms, budget, |terms, machine| {
        let tops = machine.calls.iter().map(|&top| terms.base_and_offset(top));
        offsets.extend(tops.map(|(base, offset)| (Some(base) == machine.memory.top).then_some(offset)));
    })?;
    offsets.into_iter().all_equal_value().ok()?
}

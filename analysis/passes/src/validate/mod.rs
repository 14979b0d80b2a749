//! Is it still the same program?
//!
//! Two versions of a function do the same if they make the same stores, calls and other acts with the same operands,
//! take the same branches and return the same. Both are [lowered](lower) to steps on bits of locations, and run on
//! [terms]. A [proof] is tried first. Where none is found, single [paths] are run, which give a witness or else the
//! facts that are missing.
//!
//! It shares no reasoning with the analyses whose fixes it checks. LLVM has no counterpart.

mod alone;
mod faults;
mod frame;
mod identical;
mod lower;
mod machine;
mod memory;
mod paths;
mod program;
mod proof;
mod terms;
mod trace;
mod unmodelled;
mod verdict;
mod waits;
mod whole;

use mir_model::ir::Function;
use mir_model::target::{InstrFlags, Opcode};
use rustc_hash::FxHashSet;

pub use self::faults::{Fault, FaultKind};
use self::program::{Flow, Join, Program};
use self::proof::{Failure, MergeAt, Strategy};
use self::terms::Terms;
pub use self::verdict::{Cause, Doubt, Effect, Located, Side, Source, Verdict, Witness};
use self::whole::flaw;

/// On how many random inputs a rewrite of arithmetic is tested.
pub const TESTED_INPUTS: usize = TESTS * terms::LANES;
const TESTS: usize = 8;

/// Each attempt may do this much work, and as much again for each step of the two versions.
const BASE_BUDGET: usize = 4_000_000;
const BUDGET_PER_STEP: usize = 200;
/// Each term that is tested takes half a kilobyte.
const MOST_TESTED_TERMS: usize = 200_000;

/// The two versions, ready to run.
struct Versions<'a> {
    programs: [Program<'a>; 2],
    flows: [Flow; 2],
    /// How many each has.
    decisions: [usize; 2],
    /// Those of each that compute something.
    opcodes: [FxHashSet<Opcode>; 2],
    is_generic: bool,
    /// The pass has made several branches in one block, as it does for a select.
    expands_pseudos: bool,
    /// Nothing shows that the pass counts on what is not modelled.
    admits_witness: bool,
    budget: usize,
}

/// Both are for one subtarget.
pub fn validate(old: &Function, new: &Function) -> Verdict {
    let unknown = |doubt| Verdict::Unknown(vec![doubt]);

    if let Some(doubt) = flaw(new, Side::New).or_else(|| flaw(old, Side::Old)) {
        return unknown(doubt);
    }
    let verdict = match identical::are_identical(old, new) {
        true => Verdict::Same { is_proved: true },
        false => Versions::new([old, new]).map_or_else(unknown, |versions| versions.verdict()),
    };
    if verdict.differs() {
        return verdict;
    }
    match waits::check([old, new]) {
        Some(found) if found.differs() || matches!(verdict, Verdict::Same { .. }) => found,
        _ => verdict,
    }
}

/// Without copies, spills and branches, and as they are with registers in place of a folded load.
fn computing_opcodes(function: &Function) -> FxHashSet<Opcode> {
    let target = function.target();
    let computing = function.instrs.iter().filter(|it| it.standard.is_none() && !it.flags.contains(InstrFlags::BRANCH));
    let opcodes = computing.filter_map(|it| it.opcode).filter(|&it| !target.is_slot_move(it));
    opcodes.map(|it| target.fold(it).map_or(it, |fold| fold.register_opcode)).collect()
}

fn budget_for(steps: usize) -> usize {
    BASE_BUDGET + BUDGET_PER_STEP * steps
}

impl<'a> Versions<'a> {
    fn new(functions: [&'a Function; 2]) -> Result<Self, Doubt> {
        let [mut old_frame, new_frame] = frame::frames(functions);
        let new = lower::lower(functions[1], &new_frame, Side::New)?;
        let budget = budget_for(2 * new.steps.len());
        let new_flow = new.flow(budget).ok_or(Doubt::Budget)?;
        if let Some((_, offset)) =
            old_frame.anticipated.first_mut().filter(|_| functions[0].subtarget.stack_pointer().is_some())
        {
            *offset = alone::offset_at_calls(&new, &new_flow, budget);
        }
        let old = lower::lower(functions[0], &old_frame, Side::Old)?;
        let budget = budget.max(budget_for(2 * old.steps.len()));
        let flows = [old.flow(budget).ok_or(Doubt::Budget)?, new_flow];
        let programs = [old, new];
        let decisions = programs.each_ref().map(|it| it.pieces.iter().filter(|piece| piece.end.is_decision()).count());
        let is_generic = functions[0].instrs.iter().any(|it| it.generic.is_some());
        let opcodes = functions.map(computing_opcodes);
        let expands_pseudos = decisions[1] > decisions[0] && !opcodes[0].is_subset(&opcodes[1]);
        Ok(Self {
            opcodes,
            admits_witness: !expands_pseudos && !unmodelled::is_counted_on(functions),
            expands_pseudos,
            is_generic,
            decisions,
            flows,
            programs,
            budget,
        })
    }

    fn verdict(&self) -> Verdict {
        let mut failure = Failure::Mismatch(None);
        let mut seed = 0;
        for strategy in self.strategies() {
            let seeds = if strategy.seed.is_some() { 0..TESTS } else { 0..1 };
            let attempt = |next| {
                seed = next;
                proof::prove(self, Strategy { seed: strategy.seed.map(|_| next), ..strategy })
            };
            match seeds.into_iter().try_for_each(attempt) {
                Ok(()) => return Verdict::Same { is_proved: strategy.seed.is_none() },
                Err(next) => failure = failure.max(next),
            }
            if failure == Failure::Budget || seed > 0 {
                break;
            }
        }
        paths::search(self, failure, seed)
    }

    /// The cheapest first. A pass that only moves machine instructions about is held to a proof.
    fn strategies(&self) -> impl Iterator<Item = Strategy> {
        let keeps_blocks = self.keeps_blocks();
        let early = Strategy { merge_at: MergeAt::LastJoins, reorders: false, seed: None };
        let late = Strategy { merge_at: MergeAt::Branches, reorders: keeps_blocks, seed: None };
        let tested = [Some(Strategy { reorders: keeps_blocks, ..early }), (!keeps_blocks).then_some(late)];
        let tested = tested.into_iter().flatten().map(|strategy| Strategy { seed: Some(0), ..strategy });
        let has_chained_joins = self.flows.iter().all(|flow| flow.joins.contains(&Join::Earlier));
        let nested = has_chained_joins.then_some(Strategy { merge_at: MergeAt::AllJoins, ..early });
        [early, late].into_iter().chain(nested).chain(tested.take_while(|_| self.is_generic || self.has_new_opcodes()))
    }

    /// Otherwise tails may have been merged, with their memory operands, and the two may disagree on what aliases.
    fn keeps_blocks(&self) -> bool {
        self.programs[0].function.cfg.len() == self.programs[1].function.cfg.len()
    }

    fn keeps_decisions(&self) -> bool {
        self.decisions[0] == self.decisions[1]
    }

    /// Whether the new version has an opcode that the old one lacks, other than those that move values.
    fn has_new_opcodes(&self) -> bool {
        !self.opcodes[1].is_subset(&self.opcodes[0])
    }

    fn is_big_endian(&self) -> bool {
        self.programs[1].function.subtarget.is_big_endian()
    }

    fn is_spent(&self, terms: &Terms) -> bool {
        terms.work > self.budget || terms.is_tested() && terms.len() > MOST_TESTED_TERMS
    }
}

//! Which instructions of a loop may write a register? This is the one test of whether a value stays the same there.
//!
//! A register's writers are sorted into the loops around them when it is first asked for, in time linear in their
//! number and that of the loops.

use mir_model::graph::CycleId;
use mir_model::ids::{Id, InstrId};
use mir_model::ir::Reg;
use rustc_hash::FxHashMap;

use crate::Facts;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Written {
    Never,
    OnlyBy(InstrId),
    BySeveral,
}

pub(crate) struct LoopWriters<'a> {
    facts: &'a Facts,
    known: FxHashMap<Reg, FxHashMap<CycleId, Written>>,
}

impl<'a> LoopWriters<'a> {
    pub(crate) fn new(facts: &'a Facts) -> Self {
        Self { facts, known: FxHashMap::default() }
    }

    /// The loops inside `cycle` count too.
    pub(crate) fn of(&mut self, reg: Reg, cycle: CycleId) -> Written {
        let function = &self.facts.function;
        let cycles = self.facts.cycles();
        if let Reg::Virtual(vreg) = reg
            && let [def] = function.defs(vreg)
        {
            let is_inside = cycles.contains(cycle, function.parent(def.instr));
            return if is_inside { Written::OnlyBy(def.instr) } else { Written::Never };
        }
        let by_loop = self.known.entry(reg).or_insert_with(|| sort_into_loops(self.facts, reg));
        by_loop.get(&cycle).copied().unwrap_or(Written::Never)
    }
}

fn sort_into_loops(facts: &Facts, reg: Reg) -> FxHashMap<CycleId, Written> {
    let function = &facts.function;
    let cycles = facts.cycles();
    let next = |from| facts.reaching_defs().possible_write(reg, from..function.instrs.len());
    // A call's mask does not list reserved registers such as `$rip`, yet the call leaves them as they were.
    let really_writes = |&instr: &InstrId| match reg {
        Reg::Physical(reg) if function.subtarget.is_reserved(reg) => {
            function.writes(instr).filter_map(|(_, def)| def.physical()).any(|def| function.target().overlap(def, reg))
        }
        _ => true,
    };
    let mut by_loop = FxHashMap::default();
    for instr in std::iter::successors(next(0), |last| next(last.index() + 1)).filter(really_writes) {
        for cycle in std::iter::successors(cycles.innermost(function.parent(instr)), |&cycle| cycles.parent(cycle)) {
            match by_loop.get(&cycle) {
                None => by_loop.insert(cycle, Written::OnlyBy(instr)),
                Some(Written::BySeveral) => break,
                Some(_) => by_loop.insert(cycle, Written::BySeveral),
            };
        }
    }
    by_loop
}

//! Value numbering down the dominator tree, as LLVM's MachineCSE does it, in one pass and in linear time.
//!
//! A register's value is the first register that held it. A copy and a common subexpression pass that on, so a chain of
//! common subexpressions is found in one walk. This is right because a definition dominates its uses: on any path, the
//! original runs after the last definition of its operands and before the redundant instruction. Unlike MachineCSE, it
//! does not ask whether a merge pays.

use std::hash::BuildHasher;

use mir_model::cancel::checkpoint;
use mir_model::ids::{Id, IdVec, InstrId};
use mir_model::ir::{Function, Operand, RegClass, Role, VReg};
use mir_syntax::ast::MiFlags;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::availability::Availability;
use super::profile::{self, Term};
use super::{CommonSubexpr, CommonSubexprs, Facts, GlobalIsel, Obstacle, common_class, eligibility, mechanism};
use crate::options::CseMode;

/// How many earlier instructions with one profile are tried, where their classes or flags do not fit.
const TRIED_ORIGINALS: usize = 16;

/// What is known of a function while it is walked.
pub(super) struct Numbering<'a> {
    facts: &'a Facts,
    function: &'a Function,
    availability: Availability<'a>,
    /// The only definition of each register that has just one, which is whole.
    defs: IdVec<VReg, Option<InstrId>>,
    pub(super) values: IdVec<VReg, VReg>,
    /// The classes of the originals that serve common subexpressions of narrower classes.
    narrowed: FxHashMap<VReg, RegClass>,
}

/// An instruction that later ones may repeat.
#[derive(Clone, Copy)]
struct Available {
    original: InstrId,
    /// The original, or a common subexpression that has kept its physical results alive.
    available: InstrId,
    /// The entry with the same hash that this one hides.
    hidden: Option<u32>,
}

pub(super) fn find(facts: &Facts) -> CommonSubexprs {
    let function = &facts.function;
    if function.vregs.is_empty() {
        return CommonSubexprs::default();
    }
    let mut numbering = Numbering::new(facts);
    let mut latest = FxHashMap::<u64, Option<u32>>::with_capacity_and_hasher(function.instrs.len() / 2, FxBuildHasher);
    let mut entries = Vec::<Available>::new();
    let mut all = Vec::new();
    let (mut terms, mut scratch) = (Vec::new(), Vec::new());
    let unreachable = function.blocks().filter(|&block| !function.cfg.is_reachable(block));
    let blocks = facts.dominators().preorder().iter().copied().chain(unreachable);
    for instr in blocks.flat_map(|block| function.instrs_of(block)) {
        if instr.index() % 1024 == 0 {
            checkpoint();
        }
        if function.instrs[instr].role == Role::Copy {
            numbering.pass_through(instr);
        }
        if !eligibility::is_computation(function, instr) || numbering.check_alone(instr).is_err() {
            continue;
        }
        numbering.profile(instr, &mut terms);
        let head = latest.entry(FxBuildHasher.hash_one((function.instrs[instr].opcode, &terms))).or_default();
        // In preorder, an entry that is out of scope stays so.
        while let Some(entry) = head.map(|at| entries[at as usize])
            && !numbering.is_in_scope(entry.original, instr)
        {
            *head = entry.hidden;
        }
        let mut chain = std::iter::successors(*head, |&at| entries[at as usize].hidden).take(TRIED_ORIGINALS);
        let verdict = chain.find_map(|at| {
            let Available { original, available, .. } = entries[at as usize];
            numbering.profile(original, &mut scratch);
            let is_equal = function.instrs[original].opcode == function.instrs[instr].opcode && scratch == terms;
            let available = if numbering.dominates(available, instr) { available } else { original };
            match is_equal.then(|| numbering.check_pair(original, available, instr, &terms))? {
                Err(Obstacle::Shapes | Obstacle::Mode | Obstacle::Marked | Obstacle::SideExit) => None,
                verdict => Some((at, verdict)),
            }
        });
        if let Some((at, Ok(subexpr))) = verdict {
            if subexpr.available.is_some() {
                entries[at as usize].available = instr;
            }
            numbering.merge(subexpr);
            all.push(subexpr);
        } else {
            entries.push(Available { original: instr, available: instr, hidden: head.replace(entries.len() as u32) });
        }
    }
    all.sort_by_key(|subexpr| subexpr.instr);
    CommonSubexprs { all, values: numbering.values }
}

impl<'a> Numbering<'a> {
    pub(super) fn new(facts: &'a Facts) -> Self {
        let function = &facts.function;
        Self {
            facts,
            function,
            availability: Availability::new(facts),
            defs: function.vregs.ids().map(|vreg| function.single_def(vreg).map(|site| site.instr)).collect(),
            values: function.vregs.ids().collect(),
            narrowed: FxHashMap::default(),
        }
    }

    /// The terms of `instr`, in the order written.
    pub(super) fn describe(&self, instr: InstrId, terms: &mut Vec<Term<'a>>) {
        profile::describe(self.function, instr, |vreg| self.value_at(vreg, instr), terms);
    }

    pub(super) fn profile(&self, instr: InstrId, terms: &mut Vec<Term<'a>>) {
        self.describe(instr, terms);
        if self.is_thorough() {
            profile::commute(self.function, instr, terms);
        }
    }

    pub(super) fn check_alone(&self, instr: InstrId) -> Result<(), Obstacle> {
        eligibility::check(self.function, instr)?;
        let level = || mechanism::level(self.function, instr);
        let is_wanted = match self.facts.options.cse_mode {
            CseMode::Constants => level() == Some(GlobalIsel::Always),
            CseMode::GlobalIsel => level().is_some(),
            CseMode::Dominator => true,
        };
        if is_wanted { Ok(()) } else { Err(Obstacle::Mode) }
    }

    /// Judges two instructions that pass [`Self::check_alone`], and that both have the profile `terms`.
    pub(super) fn check_pair(
        &self,
        original: InstrId,
        available: InstrId,
        instr: InstrId,
        terms: &[Term<'_>],
    ) -> Result<CommonSubexpr, Obstacle> {
        let function = self.function;
        let mut subexpr = CommonSubexpr { instr, original, available: None, is_commuted: false };
        if !self.dominates(original, instr) {
            return Err(Obstacle::NotDominated);
        }
        let differing = function.instr_syntax(original).flags ^ function.instr_syntax(instr).flags;
        if differing.intersects(MiFlags::FRAME_SETUP | MiFlags::FRAME_DESTROY) {
            return Err(Obstacle::Marked);
        }
        if subexpr.results(function).any(|(kept, removed)| self.merged_class(kept, removed).is_none()) {
            return Err(Obstacle::Shapes);
        }
        if !self.is_thorough() && mechanism::global_isel(function, subexpr).is_none() {
            return Err(Obstacle::Mode);
        }
        self.availability.check_inputs(original, instr, terms)?;
        subexpr.available = self.availability.check_results(available, instr)?.then_some(available);
        if let Some(shared) = function.virtual_results(instr).find(|&vreg| self.is_read_early(vreg)) {
            return Err(Obstacle::SharedResult(shared));
        }
        let values = |at| function.virtual_sources(at).map(move |vreg| self.value_at(vreg, at));
        subexpr.is_commuted = !values(original).eq(values(instr));
        Ok(subexpr)
    }

    pub(super) fn dominates(&self, first: InstrId, second: InstrId) -> bool {
        let (a, b) = (self.function.parent(first), self.function.parent(second));
        if a == b { first < second } else { self.facts.dominators().dominates(a, b) }
    }

    fn is_thorough(&self) -> bool {
        self.facts.options.cse_mode == CseMode::Dominator
    }

    fn is_in_scope(&self, original: InstrId, instr: InstrId) -> bool {
        self.dominates(original, instr)
            && (self.is_thorough() || self.function.parent(original) == self.function.parent(instr))
    }

    /// `None` unless the register's one definition always runs before `instr`.
    fn value_at(&self, vreg: VReg, instr: InstrId) -> Option<VReg> {
        self.defs[vreg].filter(|&def| self.dominates(def, instr)).map(|_| self.values[vreg])
    }

    /// Whether some use may see the value of an earlier iteration of a loop, which the original has since replaced.
    fn is_read_early(&self, vreg: VReg) -> bool {
        let function = self.function;
        function.readers(vreg).any(|site| {
            let user = function.instrs[site.instr];
            self.value_at(vreg, site.instr).is_none() && user.role != Role::Phi && function.cfg.is_reachable(user.block)
        })
    }

    fn merged_class(&self, kept: VReg, removed: VReg) -> Option<RegClass> {
        let function = self.function;
        let has_flags = |vreg| function.vreg_row(vreg).is_some_and(|row| row.has_flags());
        let class = self.narrowed.get(&kept).copied().unwrap_or(function.vregs[kept].class);
        let common = common_class(function, class, function.vregs[removed].class)?;
        (!has_flags(kept) && !has_flags(removed)).then_some(common)
    }

    fn merge(&mut self, subexpr: CommonSubexpr) {
        for (kept, removed) in subexpr.results(self.function) {
            if self.is_thorough() {
                self.values[removed] = self.values[kept];
            }
            if let Some(class) = self.merged_class(kept, removed)
                && class != self.function.vregs[kept].class
            {
                self.narrowed.insert(kept, class);
            }
        }
    }

    /// A copy keeps the value if it is whole and stays in one kind of register. Others may drop or invent bits.
    fn pass_through(&mut self, copy: InstrId) {
        let function = self.function;
        if let [Operand::Reg(to), Operand::Reg(from)] = function.operands(copy)
            && let (Some(result), Some(source)) = (to.vreg(), from.vreg())
            && self.is_thorough()
            && self.defs[result] == Some(copy)
            && from.reads()
            && !from.is_partial()
            && !function.instrs[copy].is_opaque
            && !function.is_bundled(copy)
            && function.vregs[result].ty == function.vregs[source].ty
            && common_class(function, function.vregs[result].class, function.vregs[source].class).is_some()
            && let Some(value) = self.value_at(source, copy)
        {
            self.values[result] = value;
        }
    }
}

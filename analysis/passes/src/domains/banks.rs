//! Which instructions copy a value from one register bank to another, and which of them are wasted?
//!
//! Where `arch` lists the moves between banks, this covers code at any stage. On other targets it covers the registers
//! that GlobalISel has given a bank, where the copy is an artefact of that choice.

use mir_model::dataflow::{Recurrences, Source, Tracer};
use mir_model::ids::{Id, InstrId};
use mir_model::ir::{Function, Instr, Reg, RegClass, RegOperand, Role, Site};
use mir_model::target::{BankId, ClassId, InstrFlags, Opcode, PhysReg, Target};
use rustc_hash::FxHashMap;

use super::penalty::{self, Basis, Penalty};
use crate::Facts;
use crate::loop_writers::{LoopWriters, Written};

#[derive(Default)]
pub struct BankCopies {
    /// In text order.
    pub found: Vec<BankCopy>,
    /// A work budget ran out, so some waste may not be marked.
    pub gave_up: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct BankCopy {
    pub instr: InstrId,
    pub from: BankId,
    pub to: BankId,
    pub penalty: Penalty,
    /// The first instruction that may have written the source.
    pub producer: Option<InstrId>,
    /// The copy that took this same value out of the bank that it now returns to.
    pub undoes: Option<InstrId>,
    /// It could be hoisted out of its loop, where nothing else writes its source or its result.
    pub is_invariant: bool,
    /// `None` if the search ran out of steps.
    pub is_loop_carried: Option<bool>,
}

impl BankCopy {
    pub fn is_wasted(&self) -> bool {
        self.undoes.is_some() || self.is_invariant
    }
}

impl BankCopies {
    pub fn at(&self, instr: InstrId) -> Option<&BankCopy> {
        self.found.binary_search_by_key(&instr, |copy| copy.instr).ok().map(|found| &self.found[found])
    }
}

pub(super) fn find(facts: &Facts) -> BankCopies {
    let mut copies = BankCopies { found: copies(facts), gave_up: false };
    if !copies.found.is_empty() {
        copies.gave_up = explain(facts, &mut copies).is_none();
    }
    copies
}

fn copies(facts: &Facts) -> Vec<BankCopy> {
    let function = &facts.function;
    let target = facts.function.target();
    let rows = || target.arch_tables().bank_moves.iter();
    let moves: Vec<Opcode> = rows().flat_map(|row| row.2).filter_map(|name| target.opcode(name)).collect();
    if moves.is_empty() && !function.vregs.iter().any(|vreg| matches!(vreg.class, RegClass::Bank(_))) {
        return Vec::new();
    }
    let setting = penalty::setting(function, &facts.options);
    let mut banks = Banks { function, of_classes: FxHashMap::default(), of_registers: FxHashMap::default() };
    let copy = |(instr, info): (InstrId, &Instr)| {
        let opcode = info.opcode.filter(|opcode| info.role == Role::Copy || moves.contains(opcode))?;
        let (result, source) = ends(function, instr)?;
        if moves.is_empty() && !has_bank(function, result) && !has_bank(function, source) {
            return None;
        }
        let (from, to) = banks.crossed(source, result)?;
        let priced_as = || {
            let row = rows().find(|row| (row.0, row.1) == (target.bank_name(from), target.bank_name(to)))?;
            target.opcode(row.2[0])
        };
        let priced = if info.role == Role::Copy { priced_as() } else { Some(opcode) };
        let penalty = setting.or_else(|| latency(function, priced?)).unwrap_or(Penalty::ESTIMATE);
        Some(BankCopy {
            instr,
            from,
            to,
            penalty,
            producer: None,
            undoes: None,
            is_invariant: false,
            is_loop_carried: None,
        })
    };
    function.instrs.entries().filter(|(_, info)| function.cfg.is_reachable(info.block)).filter_map(copy).collect()
}

/// A copy's result and source, unless the source is undefined or a constant register.
fn ends(function: &Function, instr: InstrId) -> Option<(&RegOperand, &RegOperand)> {
    let (read, source) = function.reads(instr).next()?;
    let result = function.operands(instr).first()?.reg()?;
    (!function.instrs[instr].is_opaque && result.is_def() && read.index == 1).then_some((result, source))
}

/// Whether GlobalISel has given the register a bank, and as yet no class.
fn has_bank(function: &Function, operand: &RegOperand) -> bool {
    operand.vreg().is_some_and(|vreg| matches!(function.vregs[vreg].class, RegClass::Bank(_)))
}

fn latency(function: &Function, opcode: Opcode) -> Option<Penalty> {
    let cost = function.subtarget.cost(opcode);
    let opcode = function.target().opcode_name(opcode);
    let is_estimate = cost.is_estimate();
    Some(Penalty { cycles: cost.timing()?.latency, basis: Basis::Latency { opcode, is_estimate } })
}

/// Marks round trips, invariants and loop-carried copies. `None` if a budget ran out.
fn explain(facts: &Facts, copies: &mut BankCopies) -> Option<()> {
    let function = &facts.function;
    let cycles = facts.cycles();
    let crossing: Vec<_> = copies.found.iter().map(|copy| copy.instr).collect();
    let is_whole = |instr| ends(function, instr).is_some_and(|(a, b)| !a.is_partial() && !b.is_partial());
    let mut direct = Tracer::new(facts.reaching_defs(), |_| false);
    let mut through_copies = Tracer::new(facts.reaching_defs(), |Site { instr, index }| {
        index == 1
            && function.instrs[instr].role == Role::Copy
            && crossing.binary_search(&instr).is_err()
            && is_whole(instr)
    });
    let mut writers = LoopWriters::new(facts);
    // What a convergent move gives depends on which threads are active, not on its source alone.
    let is_pure = |instr: InstrId| !function.instrs[instr].flags.contains(InstrFlags::CONVERGENT);
    let mut origins = Vec::new();
    for index in 0..copies.found.len() {
        let mut copy = copies.found[index];
        let source = Site::new(copy.instr, 1);
        direct.trace([source], &mut origins)?;
        copy.producer = origins.first().and_then(|origin| origin.instr());
        if let Some(cycle) = cycles.innermost(function.parent(copy.instr))
            && is_pure(copy.instr)
        {
            let [result, read] = [0, 1].map(|index| function.reg_at(Site::new(copy.instr, index)).reg);
            copy.is_invariant =
                writers.of(read, cycle) == Written::Never && writers.of(result, cycle) == Written::OnlyBy(copy.instr);
        }
        through_copies.trace([source], &mut origins)?;
        if let [Source::Def(only)] = origins[..] {
            let is_undone = copies.at(only.instr).is_some_and(|first| first.from == copy.to && is_pure(first.instr));
            copy.undoes = is_undone.then_some(only.instr);
        }
        copies.found[index] = copy;
    }
    let recurrences = Recurrences::new(facts.reaching_defs(), cycles, crossing.iter().copied())?;
    copies.found.iter_mut().for_each(|copy| copy.is_loop_carried = Some(recurrences.contains(copy.instr)));
    Some(())
}

/// A bit for each bank. A class may lie in several, as AMDGPU's scalar classes do in `sgpr` and `vcc`.
type BankSet = u32;

struct Banks<'a> {
    function: &'a Function,
    of_classes: FxHashMap<ClassId, BankSet>,
    of_registers: FxHashMap<PhysReg, BankSet>,
}

impl Banks<'_> {
    /// The banks of the two registers, if they are known to differ.
    fn crossed(&mut self, source: &RegOperand, result: &RegOperand) -> Option<(BankId, BankId)> {
        let (from, to) = (self.of(source), self.of(result));
        let target = self.function.target();
        let first = |set: BankSet| BankId::new(set.trailing_zeros() as usize);
        // Of the banks that a class may lie in, one with a direct move is the likeliest.
        let within = |set: BankSet, name| target.bank(name).filter(|bank| set >> bank.index() & 1 != 0);
        let direct =
            || target.arch_tables().bank_moves.iter().find_map(|row| within(from, row.0).zip(within(to, row.1)));
        let (from, to) =
            (from != 0 && to != 0 && from & to == 0).then(|| direct().unwrap_or((first(from), first(to))))?;
        // Lane masks are kept in scalar registers, so only GlobalISel's own banks tell the two apart.
        let is_lane_mask =
            [from, to].iter().any(|&bank| Some(target.bank_name(bank)) == target.arch_tables().lane_mask_bank);
        (!is_lane_mask || (has_bank(self.function, source) && has_bank(self.function, result))).then_some((from, to))
    }

    fn of(&mut self, operand: &RegOperand) -> BankSet {
        let target = self.function.target();
        match operand.reg {
            Reg::Virtual(vreg) => match self.function.vregs[vreg].class {
                RegClass::Bank(bank) => BankSet::checked_shl(1, bank.index() as u32).unwrap_or(0),
                // A class of one bit, such as `vreg_1`, stands for a lane mask whose bank is not settled.
                RegClass::Class(class) if self.function.subtarget.class_size(class) > 1 => {
                    *self.of_classes.entry(class).or_insert_with(|| covering(target, class))
                }
                _ => 0,
            },
            Reg::Physical(reg) => *self.of_registers.entry(reg).or_insert_with(|| {
                let sets = target.classes_of(reg).map(|class| covering(target, class));
                sets.filter(|&set| set != 0).reduce(|a, b| a & b).unwrap_or(0)
            }),
            Reg::None | Reg::Unknown => 0,
        }
    }
}

fn covering(target: &Target, class: ClassId) -> BankSet {
    let banks = 0..target.bank_names().count().min(BankSet::BITS as usize);
    banks.filter(|&bank| target.bank_covers(BankId::new(bank), class)).fold(0, |set, bank| set | 1 << bank)
}

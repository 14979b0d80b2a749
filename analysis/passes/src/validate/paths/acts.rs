//! Compares what the two versions have done since they were last in step.

use itertools::Itertools;
use mir_model::ir::{Base, Operand, SymbolBase};
use mir_model::meaning::{Op, POISON_FLAGS};
use mir_model::target::InstrFlags;
use mir_syntax::ast::MiFlags;

use super::judge::{Evidence, Judgement};
use super::walk::Walk;
use crate::validate::memory::Bytes;
use crate::validate::program::{Temp, world};
use crate::validate::terms::Term;
use crate::validate::trace::Run;
use crate::validate::{Cause, Doubt, Effect};

/// A store, a call or another side effect, and the run that did it.
type Act = (Term, Run);

impl Walk<'_> {
    /// If either version `has_stopped` early, the other may have gone further.
    pub(super) fn compare_acts(&mut self, has_stopped: bool) {
        let [mut old, mut new] = self
            .pair
            .machines
            .each_mut()
            .map(|it| it.trace.as_mut().map(|trace| std::mem::take(&mut trace.acts)).unwrap_or_default());
        if has_stopped {
            new.truncate(old.len());
            old.truncate(new.len());
        }
        let worlds = self.pair.machines.each_ref().map(|it| it.world());
        self.pair.machines[1].values[world()] = worlds[0];
        let same = old.iter().zip(&new).take_while(|(a, b)| a.0 == b.0).map(|(a, b)| [a.1, b.1]).collect_vec();
        let (old, new) = (&old[same.len()..], &new[same.len()..]);
        self.agreed.extend(same);
        if worlds[0] == worlds[1] || self.witness.is_some() {
            return;
        }
        let left = [without(old, new), without(new, old)];
        match (old.first(), new.first()) {
            (None, None) if !has_stopped => self.doubts.push(Doubt::SameWay(self.ends())),
            (Some(&a), Some(&b)) if left.iter().all(Vec::is_empty) => self.compare_order(old, a, b),
            _ if old.len() == new.len() => self.compare_pairs(&left[0], &left[1]),
            _ => self.compare_counts([old, new], left),
        }
    }

    /// The old version did `first` next, and the new one `other`, which the old did later.
    fn compare_order(&mut self, old: &[Act], first: Act, other: Act) {
        let Some(&later) = old.iter().find(|it| it.0 == other.0) else { return };
        let [a, b] = [first, later].map(|(_, run)| self.located(0, run));
        let terms = &self.pair.terms;
        if self.is_path_sure()
            && self.must_keep_order((a, Bytes::written(terms, first.0)), (b, Bytes::written(terms, other.0)))
        {
            let evidence = Evidence::of(Cause::Order(a));
            self.witness = Some(self.blame(self.effect(1, other.1), [Some(later.1), Some(other.1)], evidence));
        } else {
            self.doubts.push(Doubt::Apart([a, b]));
        }
    }

    fn compare_pairs(&mut self, old: &[Act], new: &[Act]) {
        let mut rest = new.to_vec();
        for &act in old {
            let terms = &self.pair.terms;
            let address = |act: Term| (terms.op(act) == Op::Store).then(|| terms.operands(act)[0]);
            let position = rest
                .iter()
                .position(|it| address(act.0).is_some() && address(it.0) == address(act.0))
                .filter(|_| address(rest[0].0).is_some());
            let is_next_its_own = old.iter().all(|it| address(it.0) != address(rest[0].0));
            let other = rest.remove(position.filter(|_| !is_next_its_own).unwrap_or(0));
            match self.judge([act.0, other.0]) {
                Judgement::Differs(evidence) => {
                    self.witness = Some(self.blame(self.effect(1, other.1), [Some(act.1), Some(other.1)], evidence));
                    return;
                }
                Judgement::Unknown(doubts) => self.doubts.extend(doubts),
            }
        }
    }

    /// One version has done more. It is sure to matter only if all the rest is alike.
    fn compare_counts(&mut self, acts: [&[Act]; 2], left: [Vec<Act>; 2]) {
        let side = usize::from(acts[1].len() > acts[0].len());
        let terms = &self.pair.terms;
        let shape = |&(act, _): &Act| (terms.op(act), terms.operands(act).last().map(|&it| terms.bits(it)));
        let (odd, rest) = (acts[side][0], &acts[side][1..]);
        let is_alone = rest.iter().map(shape).eq(acts[1 - side].iter().map(shape)) && left[side].contains(&odd);
        if is_alone && self.is_sure_to_matter(side, odd) && self.is_path_sure() {
            let mut runs = [0, 1].map(|side| acts[side].first().map(|it| it.1).or(self.trace(side).last()));
            runs[side] = Some(odd.1);
            let cause = if side == 0 { Cause::Missing } else { Cause::Added };
            self.witness = Some(self.blame(self.effect(side, odd.1), runs, Evidence::of(cause)));
            return;
        }
        let unmatched = (0..2).flat_map(|side| left[side].iter().map(move |&(_, run)| (side, run)));
        let firsts = left.each_ref().map(|acts| acts.first().map(|it| it.1));
        let doubts = match firsts {
            [Some(old), Some(new)] => {
                vec![Doubt::Equal([Some(self.trace(0).instr(old)), Some(self.trace(1).instr(new))])]
            }
            _ => unmatched.map(|(side, run)| Doubt::Harmless(self.located(side, run))).collect(),
        };
        self.doubts.extend(doubts);
    }

    /// A pass may add a call to a library, or a store to the frame.
    fn is_sure_to_matter(&self, side: usize, (act, run): Act) -> bool {
        let machine = &self.pair.machines[side];
        let (function, terms) = (machine.program.function, &self.pair.terms);
        let instr = self.trace(side).instr(run);
        let is_global =
            |operand: &Operand| function.symbol(operand).is_some_and(|it| matches!(it.base, SymbolBase::Global(_)));
        match (terms.op(act), terms.operands(act)) {
            (Op::Store, &[_, value]) if terms.has_hole(value) || terms.is_vague(value) => false,
            // A pipelined loop stores in a later iteration.
            (Op::Store, _) if self.versions.decisions[1] > self.versions.decisions[0] => false,
            (Op::Store, &[address, _]) => {
                let (base, _) = terms.base_and_offset(address);
                let is_frame = function.memory(instr).any(|it| matches!(it.base(), Base::Frame(_) | Base::Stack));
                let is_stack = function.regs(instr).any(|(_, it)| {
                    it.physical().is_some_and(|reg| {
                        function.subtarget.is_stack_register(reg) || function.subtarget.is_frame_pointer(reg)
                    })
                });
                let is_new_frame = side == 1 && (is_frame || is_stack || machine.memory.is_in_frame(terms, address));
                !is_new_frame && !matches!(terms.op(base), Op::Unknown(_)) && !self.has_lone_opaque(1 - side)
            }
            _ => {
                side == 0
                    && function.is_call(instr)
                    && function.operands(instr).iter().any(is_global)
                    && !self.has_lone_opaque(1)
            }
        }
    }

    /// The new version has run off the end of a block where the old one returns. Returns `None` if that is not sure.
    pub(super) fn miss_return(&mut self) -> Option<()> {
        let runs = [0, 1].map(|side| self.trace(side).last());
        let last = self.versions.programs[1].function.instrs[self.trace(1).instr(runs[1]?)];
        let is_sure = self.is_path_sure()
            && !self.is_one_sided
            && !last.flags.intersects(InstrFlags::CALL | InstrFlags::TERMINATOR | InstrFlags::SIDE_EFFECTS);
        if is_sure && self.witness.is_none() {
            self.witness = Some(self.blame(Effect::Return, runs, Evidence::of(Cause::Missing)));
        }
        is_sure.then_some(())
    }

    pub(super) fn compare_exits(&mut self, temps: [Temp; 2]) {
        let [old, new] = [0, 1].map(|side| self.pair.machines[side].result(temps[side]));
        let runs = [0, 1].map(|side| self.trace(side).last());
        if old == new || self.witness.is_some() {
            self.agreed.extend(runs[0].zip(runs[1]).map(<[Run; 2]>::from));
            return;
        }
        let parts = self
            .pair
            .terms
            .operands(old)
            .iter()
            .copied()
            .zip(self.pair.terms.operands(new).iter().copied())
            .skip(1)
            .collect_vec();
        let (returned, kept) = (parts[0], &parts[1..]);
        if returned.0 != returned.1 {
            match self.judge(returned.into()) {
                Judgement::Differs(evidence) => return self.witness = Some(self.blame(Effect::Return, runs, evidence)),
                Judgement::Unknown(doubts) => self.doubts.extend(doubts),
            }
        }
        let program = &self.versions.programs[1];
        let fields = program.stack_pointer.into_iter().chain(program.saves.iter().map(|&(field, _)| field));
        for (position, (&(before, now), field)) in kept.iter().zip(fields).enumerate() {
            let is_stack_pointer = position == 0 && program.stack_pointer.is_some();
            let Some(instr) = self.ends()[1].filter(|_| before != now && !self.pair.terms.has_hole(before)) else {
                continue;
            };
            let reg = program.function.subtarget.register_of(field);
            let cause = match is_stack_pointer {
                true => self.stack_imbalance(before, now).map(Cause::StackPointer),
                false => self
                    .is_lost(position - usize::from(program.stack_pointer.is_some()), before, now)
                    .then_some(Cause::CalleeSaved(reg)),
            };
            match cause.filter(|_| self.is_path_sure()) {
                Some(cause) => return self.witness = Some(self.blame(Effect::Return, runs, Evidence::of(cause))),
                None => self.doubts.push(Doubt::Convention(instr, reg)),
            }
        }
    }

    /// Some conventions have the callee pop its arguments, which the epilogue is the first to show.
    fn stack_imbalance(&self, before: Term, now: Term) -> Option<i64> {
        let [(old_base, old), (new_base, new)] = [before, now].map(|it| self.pair.terms.base_and_offset(it));
        let is_tail_call = self.ends()[1].is_some_and(|it| self.versions.programs[1].function.is_call(it));
        let may_pop = self.versions.programs[0].stack_pointer.is_none() && (new > old || is_tail_call);
        (old_base == new_base && !may_pop).then_some(new.wrapping_sub(old))
    }

    /// Whether the new version returns another value in a register that one of the two takes care to save.
    fn is_lost(&self, save: usize, before: Term, now: Term) -> bool {
        let is_saved = |side: usize| {
            let machine = &self.pair.machines[side];
            machine
                .program
                .saves
                .get(save)
                .is_some_and(|&(_, loc)| self.pair.terms.op(machine.values[loc]) == Op::Store)
        };
        let is_incoming = self.pair.machines[1].memory.callee_saved.get(save) == Some(&before);
        let is_restored_somehow = self.trace(1).maker(now).is_some_and(|run| {
            let function = self.versions.programs[1].function;
            let instr = self.trace(1).instr(run);
            function.instrs[instr].flags.contains(InstrFlags::MAY_LOAD) && self.pair.terms.op(now) != Op::Load
        });
        let is_realigned = self.pair.terms.op(now) == Op::Load
            && !self.pair.machines[1].memory.is_in_frame(&self.pair.terms, self.pair.terms.operands(now)[1])
            && self.trace(1).maker(now).is_some_and(|run| {
                let function = self.versions.programs[1].function;
                function.instr_syntax(self.trace(1).instr(run)).flags.contains(MiFlags::FRAME_DESTROY)
            });
        is_incoming && (is_saved(0) || is_saved(1)) && !is_restored_somehow && !is_realigned
    }

    /// A flag that the old version lacked is a difference where an act reads the very result.
    pub(super) fn compare_promises(&mut self) {
        for (value, instr) in self.pair.broken_promises() {
            let flags_read = |side: usize, run: Run| {
                let read = self.trace(side).reads(run).iter().find(|it| it.term == value)?;
                let producer = self.trace(side).instr(self.producer(side, *read)?);
                Some((producer, self.versions.programs[side].function.instr_syntax(producer).flags & POISON_FLAGS))
            };
            let shown = self.agreed.iter().find_map(|&runs| {
                let (old, new) = (flags_read(0, runs[0])?, flags_read(1, runs[1])?);
                (!old.1.contains(new.1)).then_some((runs, old.0, new.0))
            });
            let Some((runs, old, new)) = shown else {
                self.doubts.push(Doubt::Promise(instr));
                continue;
            };
            let mut witness = self.blame(self.effect(1, runs[1]), runs.map(Some), Evidence::of(Cause::Poison));
            witness.suspects.insert(0, new);
            witness.counterpart = Some(old);
            return self.witness = Some(witness);
        }
    }

    fn effect(&self, side: usize, run: Run) -> Effect {
        let flags = self.versions.programs[side].function.instrs[self.trace(side).instr(run)].flags;
        let kinds = [
            (InstrFlags::CALL, Effect::Call),
            (InstrFlags::RETURN, Effect::Return),
            (InstrFlags::MAY_STORE, Effect::Store),
        ];
        kinds.into_iter().find(|(flag, _)| flags.contains(*flag)).map_or(Effect::Other, |(_, effect)| effect)
    }
}

/// Those of `acts` that `others` lacks, each of which stands for one.
fn without(acts: &[Act], others: &[Act]) -> Vec<Act> {
    let mut counts = others.iter().map(|it| it.0).counts();
    let is_unmatched = |it: &&Act| counts.get_mut(&it.0).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    acts.iter().filter(is_unmatched).copied().collect()
}

//! Does every read of a physical register find a value?
//!
//! As in LLVM's verifier, each block is walked alone from its `liveins:`. A register comes to life together with its
//! sub-registers, and may be read while any of them lives. The cost is linear in the operands and their sub-registers.

use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::{Includes, Mask, Operand, Site};
use mir_model::target::PhysReg;
use mir_syntax::ast::{BlockFlags, RegFlags};

use super::exemptions::Exemptions;
use super::{Context, Diagnostic, invalid_live_in, not_live, stale_flag};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum State {
    /// Nothing in the block has touched it.
    #[default]
    Untouched,
    Live,
    /// By the `killed` or `dead` here.
    Ended(Site),
    /// By this instruction's register mask.
    Clobbered(InstrId),
}

/// The registers at one point of a block.
pub(super) struct Walk<'a> {
    pub(super) cx: &'a Context<'a>,
    exemptions: Exemptions<'a>,
    states: IdVec<PhysReg, State>,
    touched: Vec<PhysReg>,
    /// Something unknown came before, so an untouched register may be live.
    is_uncertain: bool,
}

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    if !function.syntax.properties.tracks_liveness || !cx.target.is_known() {
        return;
    }
    let exemptions = Exemptions::new(cx);
    let mut live_ins = invalid_live_in::LiveIns::new(cx, &exemptions, out);
    let states = IdVec::filled(cx.target.num_registers(), State::Untouched);
    let mut walk = Walk { cx, exemptions, states, touched: Vec::new(), is_uncertain: false };
    for block in function.blocks() {
        checkpoint();
        walk.enter(block);
        for members in function.bundle_heads(block).map(|head| function.bundle(head)) {
            if members.clone().any(|member| cx.is_opaque[member]) {
                walk.forget(true);
                continue;
            }
            let members = members.filter(|&member| !function.is_debug(member));
            let physical = members.clone().filter(|&it| function.includes(it, Includes::PHYSICAL | Includes::MASK));
            physical.clone().for_each(|member| walk.read(member, out));
            physical.for_each(|member| walk.end_lives(member));
            members.for_each(|member| walk.define(member));
        }
        if !cx.has_doubtful_edges[block] {
            live_ins.check_edges(block, &walk, out);
        }
    }
}

impl Walk<'_> {
    pub(super) fn state(&self, reg: PhysReg) -> State {
        match self.states[reg] {
            State::Untouched if self.is_uncertain => State::Live,
            state => state,
        }
    }

    pub(super) fn is_live(&self, reg: PhysReg) -> bool {
        self.state(reg) == State::Live || (self.state(reg) == State::Untouched && self.exemptions.may_be_pristine(reg))
    }

    fn forget(&mut self, is_uncertain: bool) {
        self.touched.drain(..).for_each(|reg| self.states[reg] = State::Untouched);
        self.is_uncertain = is_uncertain;
    }

    fn enter(&mut self, block: BlockId) {
        let mut known = 0;
        let written = self.cx.function.block_syntax(block);
        self.forget(false);
        for (reg, _) in self.cx.function.live_ins(block) {
            self.set(reg, State::Live);
            known += 1;
        }
        self.is_uncertain = known < written.live_ins.len()
            || self.cx.function.syntax.is_excerpt
            || written.number.is_none()
            || written.flags.intersects(BlockFlags::BROKEN_LIVE_INS | BlockFlags::BROKEN_HEADER);
    }

    fn with_parts(&self, reg: PhysReg) -> impl Iterator<Item = PhysReg> + use<> {
        std::iter::once(reg).chain(self.cx.target.subregs(reg).map(|(_, part)| part))
    }

    fn set(&mut self, reg: PhysReg, state: State) {
        self.with_parts(reg).for_each(|part| {
            if matches!(std::mem::replace(&mut self.states[part], state), State::Untouched) {
                self.touched.push(part);
            }
        });
    }

    fn read(&mut self, instr: InstrId, out: &mut Vec<Diagnostic>) {
        let cx = self.cx;
        for (index, operand) in cx.function.regs(instr).filter(|(_, operand)| operand.reads()) {
            let Some(reg) = operand.physical() else { continue };
            if self.state(reg) == State::Live
                || self.exemptions.may_be_reserved(reg)
                || self.with_parts(reg).any(|part| self.is_live(part))
                || self.is_part_of_implicit_operand(instr, reg)
            {
                continue;
            }
            let site = Site::new(instr, index);
            let mut states = self.with_parts(reg).map(|part| self.state(part));

            out.push(match states.find(|&state| state != State::Untouched) {
                Some(State::Ended(end)) => stale_flag::diagnostic(cx, site, end),
                Some(State::Clobbered(call)) => not_live::clobbered(cx, site, call),
                _ => not_live::missing_live_in(cx, site, reg),
            });
            self.set(reg, State::Live);
        }
    }

    /// Then it is the wider register that must be live.
    fn is_part_of_implicit_operand(&self, instr: InstrId, reg: PhysReg) -> bool {
        let target = self.cx.target;
        let implicit = self.cx.function.regs(instr).filter(|(_, operand)| operand.is_implicit());
        implicit
            .filter_map(|(_, operand)| operand.physical())
            .any(|whole| whole != reg && target.units(reg).all(|unit| target.units(whole).any(|other| other == unit)))
    }

    fn end_lives(&mut self, instr: InstrId) {
        for (index, operand) in self.cx.function.operands(instr).iter().enumerate() {
            match *operand {
                Operand::Reg(operand) => {
                    let Some(reg) = operand.physical() else { continue };
                    if operand.flags.contains(RegFlags::DEF | RegFlags::DEAD)
                        || (operand.flags.contains(RegFlags::KILLED) && operand.reads())
                    {
                        self.set(reg, State::Ended(Site::new(instr, index)));
                    }
                }
                Operand::Mask(mask) if mask != Mask::Unknown => {
                    for &reg in &self.touched {
                        if self.states[reg] == State::Live && self.cx.function.preserves(mask, reg) == Some(false) {
                            self.states[reg] = State::Clobbered(instr);
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn define(&mut self, instr: InstrId) {
        let defs = || self.cx.function.regs(instr).map(|(_, operand)| operand).filter(|operand| operand.is_def());
        for reg in
            defs().filter(|operand| !operand.flags.contains(RegFlags::DEAD)).filter_map(|operand| operand.physical())
        {
            self.set(reg, State::Live);
        }
        // An implicit definition that was left out has a diagnostic of its own.
        let Some(desc) = self.cx.function.desc(instr) else { return };
        for reg in desc.implicit_defs() {
            if !defs().rev().any(|operand| operand.physical() == Some(reg)) {
                self.set(reg, State::Live);
            }
        }
    }
}

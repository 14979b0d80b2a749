//! Does every read of a virtual register find a value, along every path?
//!
//! One register at a time: its mentions, in text order, give each block that has any a final state, and leave the reads
//! that need a value from outside their block. From those a search runs backwards until it meets a definition, the end
//! of a life, or the entry. A read that a definition dominates needs no search unless a flag ends the register's life
//! somewhere, so SSA form is checked in near-linear time. The searches share a budget. LLVM's verifier solves the same
//! equations for all registers at once.

use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, Id, IdVec};
use mir_model::ir::{Function, Role, Site, VReg};
use mir_syntax::ast::RegFlags;

use super::{Code, Context, Diagnostic, Severity, stale_flag, undefined_register, use_before_definition};

pub(super) const GAVE_UP: Code = Code {
    name: "liveness-unchecked",
    severity: Severity::Information,
    summary: "So many virtual registers live across so many blocks that not all of their paths were checked.",
    example: "",
};

/// The edges that the searches may follow, in all and for each operand of the function.
const STEPS: usize = 4_000_000;
const STEPS_PER_OPERAND: usize = 16;

/// What a block leaves in a register that it mentions.
#[derive(Clone, Copy)]
enum State {
    Live,
    /// By the `killed` or `dead` here.
    Ended(Site),
}

/// A read that needs a value at the start of its block, or for a PHI at the end of `from`.
struct Need {
    read: Site,
    from: Option<BlockId>,
}

struct Search<'a> {
    cx: &'a Context<'a>,
    states: IdVec<BlockId, Option<(VReg, State)>>,
    /// The last search of a register that came through each block, and the current one.
    visited: IdVec<BlockId, u32>,
    visited_in: u32,
    /// To LLVM a dead definition is none at all, and a read in the entry block needs none.
    is_llvms_view: bool,
    needs: Vec<Need>,
    stack: Vec<BlockId>,
    steps: usize,
    gave_up: bool,
}

pub(super) fn check(cx: &Context<'_>, out: &mut Vec<Diagnostic>) {
    let function = cx.function;
    if function.vregs.is_empty() || !function.syntax.properties.tracks_liveness {
        return;
    }
    let mut search = Search {
        cx,
        states: IdVec::filled(function.cfg.len(), None),
        visited: IdVec::filled(function.cfg.len(), 0),
        visited_in: 0,
        is_llvms_view: false,
        needs: Vec::new(),
        stack: Vec::new(),
        steps: STEPS + STEPS_PER_OPERAND * function.syntax.operands.len(),
        gave_up: false,
    };
    for vreg in function.vregs.ids() {
        let is_defined = function.syntax.is_excerpt || !function.defs(vreg).is_empty();
        if is_defined
            && !is_plainly_live(function, vreg)
            && !undefined_register::may_be_defined(cx, function.uses(vreg))
        {
            out.extend(search.verdict(vreg));
        }
    }
    if search.gave_up {
        let message = "this function is too large to check the liveness of every virtual register";
        out.extend(function.syntax.name_range.map(|name| cx.report(&GAVE_UP, name, message)));
    }
}

/// Whether `vreg` is written once, and only read further down in that block, with nothing to end its life before that.
fn is_plainly_live(function: &Function, vreg: VReg) -> bool {
    let Some(def) = function.single_def(vreg) else { return false };
    let uses = function.uses(vreg);
    let is_plain = |(position, &site): (usize, &Site)| {
        let instr = &function.instrs[site.instr];
        instr.bundle_head > def.instr
            && instr.block == function.parent(def.instr)
            && instr.role != Role::Phi
            && (position + 1 == uses.len() || !function.reg_at(site).flags.contains(RegFlags::KILLED))
    };
    (uses.is_empty() || !function.reg_at(def).flags.contains(RegFlags::DEAD)) && uses.iter().enumerate().all(is_plain)
}

impl Search<'_> {
    /// The first finding on `vreg`. One that LLVM would overlook gives way to one that it refuses.
    fn verdict(&mut self, vreg: VReg) -> Option<Diagnostic> {
        let function = self.cx.function;
        let found = self.register(vreg);
        let has_dead_def = function.defs(vreg).iter().any(|&def| function.reg_at(def).flags.contains(RegFlags::DEAD));
        if found.as_ref().map_or(!has_dead_def, |found| found.severity == Severity::Error) {
            return found;
        }
        for site in function.sites(vreg) {
            self.states[function.parent(site.instr)] = None;
        }
        self.is_llvms_view = true;
        let refused = self.register(vreg).filter(|refused| refused.severity == Severity::Error);
        self.is_llvms_view = false;
        match (found, refused) {
            (Some(found), Some(_)) if found.code == stale_flag::CODE.name => Some(found.with_severity(Severity::Error)),
            (found, refused) => refused.or(found),
        }
    }

    /// The first error in `vreg`.
    fn register(&mut self, vreg: VReg) -> Option<Diagnostic> {
        self.needs.clear();
        self.visited_in += 1;
        let ever_ends = match self.scan(vreg) {
            Ok(ever_ends) => ever_ends,
            Err((read, end)) => return Some(stale_flag::diagnostic(self.cx, read, end)),
        };
        if self.cx.function.syntax.is_excerpt {
            return None;
        }
        let block_of = |site: Site| self.cx.function.parent(site.instr);
        let home = block_of(self.cx.function.defs(vreg)[0]);
        for index in 0..self.needs.len() {
            let Need { read, from } = self.needs[index];
            let block = from.unwrap_or(block_of(read));
            if self.is_llvms_view && from.is_none() && block.index() == 0 {
                continue;
            }
            if !ever_ends
                && !self.is_llvms_view
                && (from.is_some() || block != home)
                && self.cx.facts.dominators().dominates(home, block)
            {
                continue;
            }
            self.stack.clear();
            match from {
                Some(from) => self.stack.push(from),
                None if block.index() == 0 => return Some(use_before_definition::diagnostic(self.cx, vreg, read)),
                None => self.push_predecessors(block),
            }
            match self.search(vreg) {
                Ok(()) => {}
                Err(Some(end)) => return Some(stale_flag::diagnostic(self.cx, read, end)),
                Err(None) => return Some(use_before_definition::diagnostic(self.cx, vreg, read)),
            }
        }
        None
    }

    /// Fills in the states and needs. Tells whether a block ends the register's life, or fails with a read that
    /// follows such an end in its own block.
    fn scan(&mut self, vreg: VReg) -> Result<bool, (Site, Site)> {
        let function = self.cx.function;
        let mut defs = function.defs(vreg);
        let mut uses = function.uses(vreg);
        let mut ever_ends = false;
        while let Some(first) = defs.first().into_iter().chain(uses.first()).min() {
            let head = function.instrs[first.instr].bundle_head;
            let block = function.parent(first.instr);
            let in_bundle = |sites: &[Site]| {
                sites.iter().take_while(|site| function.instrs[site.instr].bundle_head == head).count()
            };
            let (written, read);
            ((written, defs), (read, uses)) = (defs.split_at(in_bundle(defs)), uses.split_at(in_bundle(uses)));
            let before = self.state(vreg, block);
            let mut after = before;
            for &site in read.iter().chain(written) {
                let operand = function.reg_at(site);
                if !operand.reads() || self.cx.is_opaque[site.instr] {
                    continue;
                }
                if function.is_phi(site.instr) {
                    self.needs.extend(function.phi_source(site).map(|from| Need { read: site, from: Some(from) }));
                } else {
                    match before {
                        Some(State::Ended(end)) => return Err((site, end)),
                        Some(State::Live) => {}
                        None => self.needs.push(Need { read: site, from: None }),
                    }
                }
                if operand.flags.contains(RegFlags::KILLED) {
                    after = Some(State::Ended(site));
                }
            }
            // A part that is dead says nothing of the rest.
            let is_dead = |&site: &Site| {
                let operand = function.reg_at(site);
                operand.flags.contains(RegFlags::DEAD) && (self.is_llvms_view || !operand.is_partial())
            };
            if let Some(&last) = written.last() {
                after = match written.iter().all(is_dead) {
                    true => (!self.is_llvms_view).then_some(State::Ended(last)),
                    false => Some(State::Live),
                };
            }
            ever_ends |= matches!(after, Some(State::Ended(_)));
            self.states[block] = after.map(|state| (vreg, state));
        }
        Ok(ever_ends)
    }

    fn state(&self, vreg: VReg, block: BlockId) -> Option<State> {
        self.states[block].filter(|&(of, _)| of == vreg).map(|(_, state)| state)
    }

    /// Looks for a value at the end of each block on the stack. Fails with the flag that ended its life, or with
    /// nothing at the entry.
    fn search(&mut self, vreg: VReg) -> Result<(), Option<Site>> {
        checkpoint();
        while let Some(block) = self.stack.pop() {
            if self.cx.has_doubtful_edges[block]
                || std::mem::replace(&mut self.visited[block], self.visited_in) == self.visited_in
            {
                continue;
            }
            match self.state(vreg, block) {
                Some(State::Live) => {}
                Some(State::Ended(end)) => return Err(Some(end)),
                None if block.index() == 0 => return Err(None),
                None => self.push_predecessors(block),
            }
        }
        Ok(())
    }

    fn push_predecessors(&mut self, block: BlockId) {
        let predecessors = self.cx.function.cfg.predecessors(block);
        match self.steps.checked_sub(predecessors.len()) {
            Some(left) => {
                self.steps = left;
                self.stack.extend(predecessors);
            }
            None => self.gave_up = true,
        }
    }
}

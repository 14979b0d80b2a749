//! Which definitions of a physical register reach a use, and which uses they reach.
//!
//! Both are searches of the CFG from one place, over the units of one register, so aliases need no special case. A
//! block is scanned again only for units that have not yet been through it. An unknown instruction is taken to do what
//! its operands say, a predicated write to happen, and the members of a bundle to run in order.

use std::ops::Range;

use mir_syntax::ast::{BlockFlags, Bundle, RegFlags};
use text_size::TextRange;

use crate::cancel::checkpoint;
use crate::ide::names::Occurrence;
use crate::ids::{BlockId, Id, IdVec, InstrId, ids};
use crate::ir::{Function, Operand, Role, Site};
use crate::target::{PhysReg, RegUnit};

/// A place where a physical register is written down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A register operand, or the mask of a call that clobbers the register.
    Operand(Site),
    /// An entry of `liveins:`.
    LiveIn(BlockId, TextRange),
}

/// Both lists are in text order.
pub(super) struct Chain {
    pub(super) definitions: Vec<Origin>,
    pub(super) uses: Vec<Origin>,
}

/// A set of the register's units, by their position among them.
type Units = u128;

struct Search<'a> {
    function: &'a Function,
    reg: PhysReg,
    units: Vec<RegUnit>,
}

/// The definitions that reach `origin`, which is its own if it is one, and all the uses that those reach.
pub(super) fn chain(function: &Function, reg: PhysReg, origin: Origin) -> Chain {
    let search = Search { function, reg, units: function.target().units(reg).take(Units::BITS as usize).collect() };
    let all = search.units_of(reg);
    let definitions = match origin {
        Origin::Operand(site) if function.reg_at(site).is_def() => vec![(origin, all)],
        Origin::Operand(site) if function.reg_at(site).flags.contains(RegFlags::UNDEF) => Vec::new(),
        Origin::Operand(site) => search.backwards(function.instrs[site.instr].block, site.instr.index(), all),
        Origin::LiveIn(block, _) => search.backwards(block, search.span(block).start, all),
    };
    let mut uses = search.forwards(&definitions);
    let mut definitions: Vec<_> = definitions.into_iter().map(|(definition, _)| definition).collect();
    uses.extend((!definitions.contains(&origin)).then_some(origin));
    for list in [&mut definitions, &mut uses] {
        list.sort_by_key(|origin| origin.range(function).start());
        list.dedup();
    }
    Chain { definitions, uses }
}

impl Origin {
    pub(super) fn range(self, function: &Function) -> TextRange {
        match self {
            Self::Operand(site) => match function.operands(site.instr)[site.index as usize] {
                Operand::Reg(_) => function.register_syntax(site).name,
                _ => function.operand_syntax(site.instr)[site.index as usize].range,
            },
            Self::LiveIn(_, name) => name,
        }
    }
}

impl Chain {
    pub(super) fn occurrences(&self, function: &Function) -> Vec<Occurrence> {
        let all =
            self.definitions.iter().map(|origin| (origin, true)).chain(self.uses.iter().map(|origin| (origin, false)));
        all.map(|(origin, is_definition)| Occurrence { range: origin.range(function), is_definition }).collect()
    }
}

impl Search<'_> {
    /// The definitions of `wanted` before the instruction at `end`, each with the units that it provides.
    fn backwards(&self, block: BlockId, end: usize, wanted: Units) -> Vec<(Origin, Units)> {
        let (mut found, mut work) = (Vec::new(), vec![(block, end, wanted)]);
        let mut seen = IdVec::<BlockId, Units>::filled(self.function.blocks().len(), 0);
        while let Some((block, end, mut wanted)) = work.pop() {
            checkpoint();
            for instr in self.instrs(self.span(block).start..end).rev() {
                let mut written = 0;
                for (site, units) in self.writes(instr) {
                    // A call's results are among what its mask clobbers, and come first.
                    let is_mask = self.function.operands(instr)[site.index as usize].reg().is_none();
                    let provided = units & wanted & if is_mask { !written } else { Units::MAX };
                    found.extend((provided != 0).then_some((Origin::Operand(site), provided)));
                    written |= units;
                }
                wanted &= !written;
                if wanted == 0 {
                    break;
                }
            }
            if self.receives_values(block) {
                let live_ins = self.live_ins(block).map(|(origin, units)| (origin, units & wanted));
                found.extend(live_ins.filter(|&(_, units)| units != 0));
            }
            for &before in self.function.cfg.predecessors(block) {
                let new = wanted & !seen[before];
                seen[before] |= new;
                work.extend((new != 0).then(|| (before, self.span(before).end, new)));
            }
        }
        found
    }

    fn forwards(&self, definitions: &[(Origin, Units)]) -> Vec<Origin> {
        let function = self.function;
        let mut work: Vec<_> = definitions.iter().map(|&(origin, units)| (self.after(origin), units)).collect();
        let (mut found, mut seen) = (Vec::new(), IdVec::<BlockId, Units>::filled(function.blocks().len(), 0));
        while let Some(((block, start), mut held)) = work.pop() {
            checkpoint();
            for instr in self.instrs(start..self.span(block).end) {
                for (index, operand) in function.regs(instr) {
                    let reads = !operand.is_def() && !operand.flags.contains(RegFlags::UNDEF);
                    if reads && operand.physical().is_some_and(|reg| self.units_of(reg) & held != 0) {
                        found.push(Origin::Operand(Site::new(instr, index)));
                    }
                }
                held &= !self.writes(instr).fold(0, |all, (_, units)| all | units);
                if held == 0 {
                    break;
                }
            }
            for &next in function.cfg.successors(block) {
                let new = held & !seen[next];
                seen[next] |= new;
                if new != 0 {
                    let passed =
                        self.live_ins(next).filter(|&(_, units)| units & new != 0 && !self.receives_values(next));
                    found.extend(passed.map(|(origin, _)| origin));
                    work.push(((next, self.span(next).start), new));
                }
            }
        }
        found
    }

    /// The block and the instruction from which a definition's value is there.
    fn after(&self, origin: Origin) -> (BlockId, usize) {
        match origin {
            Origin::LiveIn(block, _) => (block, self.span(block).start),
            Origin::Operand(Site { instr, .. }) => {
                let (info, next) = (self.function.instrs[instr], instr.index() + 1);
                let members = self.function.syntax.instrs[next..].iter();
                let summed_up =
                    members.take_while(|member| info.role == Role::Bundle && member.bundle == Bundle::Inside);
                (info.block, next + summed_up.count())
            }
        }
    }

    /// The operands of `instr` that write a part of the register: definitions, then masks.
    fn writes(&self, instr: InstrId) -> impl Iterator<Item = (Site, Units)> {
        let function = self.function;
        let defs = function.regs(instr).filter(|(_, operand)| operand.is_def());
        let defs = defs.filter_map(|(index, operand)| Some((index, self.units_of(operand.physical()?))));
        let masks = function.operands(instr).iter().enumerate().filter_map(move |(index, operand)| {
            // Masks leave out the reserved registers, such as the stack pointer, though calls keep them.
            let &Operand::Mask(mask) = operand else { return None };
            if function.preserves(mask, self.reg) != Some(false) || function.subtarget.is_reserved(self.reg) {
                return None;
            }
            let parts = function.target().subregs(self.reg).map(|(_, part)| part);
            let kept = parts.filter(|&part| function.preserves(mask, part) == Some(true));
            Some((index, kept.fold(self.units_of(self.reg), |lost, part| lost & !self.units_of(part))))
        });
        defs.chain(masks).map(move |(index, units)| (Site::new(instr, index), units))
    }

    /// Whether the block's live-ins come from outside the function's own code.
    fn receives_values(&self, block: BlockId) -> bool {
        block.index() == 0
            || self.function.cfg.predecessors(block).is_empty()
            || self.function.block_syntax(block).flags.contains(BlockFlags::LANDING_PAD)
    }

    fn live_ins(&self, block: BlockId) -> impl Iterator<Item = (Origin, Units)> {
        let written = self.function.written_live_ins(block);
        written.filter_map(move |(live_in, reg)| Some((Origin::LiveIn(block, live_in.name), self.units_of(reg?))))
    }

    /// The units that `other` shares with the register.
    fn units_of(&self, other: PhysReg) -> Units {
        let shared = self.function.target().units(other).filter_map(|unit| self.units.binary_search(&unit).ok());
        shared.fold(0, |all, position| all | 1 << position)
    }

    fn span(&self, block: BlockId) -> Range<usize> {
        let instrs = &self.function.block_syntax(block).instrs;
        instrs.start as usize..instrs.end as usize
    }

    /// A `BUNDLE` only repeats the operands of its members.
    fn instrs(&self, positions: Range<usize>) -> impl DoubleEndedIterator<Item = InstrId> {
        ids::<InstrId>(positions).filter(|&instr| self.function.instrs[instr].role != Role::Bundle)
    }
}

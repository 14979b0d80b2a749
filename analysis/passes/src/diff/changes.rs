//! What differs between the two instructions, or the two blocks, of a pair.

use itertools::{EitherOrBoth, Itertools};
use mir_model::ids::{BlockId, InstrId};
use mir_model::ir::{Function, Operand, Reg, RegClass, RegOperand, Site};
use mir_syntax::TextRange;
use mir_syntax::ast::{self, BlockFlags, OperandKind, RegFlags};

use smallvec::SmallVec;

use super::flow::Side;
use super::pairing::Pairing;
use super::renaming::{Name, Renaming};

/// The ranges are those of the two texts. One is missing for what only the other side has.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub kind: ChangeKind,
    pub old: Option<TextRange>,
    pub new: Option<TextRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    Opcode,
    Operand,
    /// Of the instruction or of an operand.
    Flags,
    /// A result's class, bank or type.
    Class,
    Memory,
    Successors,
    /// A block's alignment and the like.
    Attributes,
    /// `killed`, `dead`, `undef`, `renamable`, a block's live-ins, and implicit operands that only keep a register live.
    Liveness,
    /// A virtual register became a physical one. That is no change to the instruction.
    Assignment,
}

impl ChangeKind {
    /// Whether passes make such changes by the hundred, with no effect on the code.
    pub(crate) fn is_minor(self) -> bool {
        matches!(self, Self::Liveness | Self::Assignment)
    }
}

const LIVENESS: RegFlags = RegFlags::KILLED.union(RegFlags::DEAD).union(RegFlags::UNDEF).union(RegFlags::RENAMABLE);

pub(super) struct Comparer<'a> {
    pub(super) old: &'a Side<'a>,
    pub(super) new: &'a Side<'a>,
    pub(super) blocks: &'a Pairing<BlockId>,
    pub(super) instrs: &'a Pairing<InstrId>,
    pub(super) renaming: &'a Renaming,
}

impl Comparer<'_> {
    pub(super) fn of_instr(&self, old: InstrId, new: InstrId) -> Vec<Change> {
        let pair = [(self.old.function, old), (self.new.function, new)];
        let [was, is] = pair.map(|(function, instr)| function.instr_syntax(instr));
        let mut changes = Vec::new();
        if self.is_untouched(old, new) {
            return changes;
        }
        let mut note = |kind, [old, new]: [Option<TextRange>; 2]| changes.push(Change { kind, old, new });
        if was.is_broken || is.is_broken {
            // Where only one line of a dump could be read, the difference is the log's and not the pass's.
            let is_damage = was.is_broken != is.is_broken && self.new.function.syntax.is_dump;
            if !is_damage && self.old.text(old) != self.new.text(new) {
                note(ChangeKind::Operand, [Some(was.range), Some(is.range)]);
            }
            return changes;
        }
        let is_same_opcode = self.old.has_opcode_of(old, self.new, new);
        if !is_same_opcode {
            note(ChangeKind::Opcode, [Some(was.opcode), Some(is.opcode)]);
        }
        if was.flags != is.flags {
            note(ChangeKind::Flags, pair.map(|(function, instr)| flags_range(function, instr)));
        }
        let operands = self.pair_operands(old, new, is_same_opcode);
        let is_assigned = |both: &EitherOrBoth<Site>| {
            matches!(*both, EitherOrBoth::Both(old, new) if self.old.function.operand(old).reg().is_some_and(|it| it.vreg().is_some())
                && self.new.function.operand(new).reg().is_some_and(|it| it.physical().is_some()))
        };
        let was_assigned = operands.iter().any(is_assigned);
        for both in operands {
            let kind = match both {
                EitherOrBoth::Both(old, new) if is_assigned(&both) => {
                    self.of_operand(old, new).filter(|kind| !kind.is_minor()).or(Some(ChangeKind::Assignment))
                }
                EitherOrBoth::Both(old, new) => self.of_operand(old, new),
                EitherOrBoth::Left(site) => Some(lone_operand(self.old.function, site)),
                EitherOrBoth::Right(site) => Some(lone_operand(self.new.function, site)),
            };
            // Assigning a register brings its own flags and implicit operands.
            if let Some(kind) = kind.filter(|&kind| !(was_assigned && kind == ChangeKind::Liveness)) {
                let is_bare = both.is_both() && matches!(kind, ChangeKind::Operand | ChangeKind::Assignment);
                let range = |side: &Side<'_>, site: Site| match &side.function.operand_syntax(site.instr)
                    [site.index as usize]
                {
                    ast::Operand { kind: OperandKind::Register(it), .. } if is_bare => {
                        it.name.cover(it.subreg.unwrap_or(it.name))
                    }
                    operand => operand.range,
                };
                let (old, new) = both.left_and_right();
                note(kind, [old.map(|it| range(self.old, it)), new.map(|it| range(self.new, it))]);
            }
        }
        if self.old.memory[old] != self.new.memory[new] {
            let ranges = pair.map(|(function, it)| function.memory(it).map(|it| it.range()).reduce(TextRange::cover));
            note(ChangeKind::Memory, ranges);
        }
        changes
    }

    /// The quick case of an instruction whose line is the same, and still means the same.
    fn is_untouched(&self, old: InstrId, new: InstrId) -> bool {
        let means_same = |(index, operand): (usize, &Operand)| match operand {
            Operand::Imm(_) | Operand::Reg(RegOperand { reg: Reg::None | Reg::Physical(_), .. }) => true,
            _ => self.of_operand(Site::new(old, index), Site::new(new, index)).is_none(),
        };
        self.old.text(old) == self.new.text(new) && self.new.function.operands(new).iter().enumerate().all(means_same)
    }

    /// Operands go by their position if the opcode stayed. Other ones, and implicit ones, find their equals first.
    fn pair_operands(&self, old: InstrId, new: InstrId, is_same_opcode: bool) -> Vec<EitherOrBoth<Site>> {
        let [before, after] = [(self.old.function, old), (self.new.function, new)].map(|(function, instr)| {
            let sites = (0..function.operands(instr).len()).map(|index| Site::new(instr, index));
            let is_implicit = |&site: &Site| function.operand(site).reg().is_some_and(|it| it.is_implicit());
            let (implicit, explicit): (Vec<_>, Vec<_>) = sites.partition(is_implicit);
            [explicit, implicit]
        });
        let mut paired = Vec::new();
        for (group, (mut before, mut after)) in before.into_iter().zip(after).enumerate() {
            let is_explicit = group == 0;
            if !is_explicit || !is_same_opcode || before.len() != after.len() {
                after.retain(|&new| {
                    let equal = before.iter().position(|&old| self.is_same_operand(old, new));
                    paired.extend(equal.map(|position| EitherOrBoth::Both(before.remove(position), new)));
                    equal.is_none()
                });
            }
            match is_explicit {
                true => paired.extend(before.into_iter().zip_longest(after)),
                false => paired.extend(
                    before.into_iter().map(EitherOrBoth::Left).chain(after.into_iter().map(EitherOrBoth::Right)),
                ),
            }
        }
        paired
    }

    /// Flags and classes apart.
    fn is_same_operand(&self, old: Site, new: Site) -> bool {
        let (before, after) = (self.old.function, self.new.function);
        match (before.operand(old), after.operand(new)) {
            (Operand::Reg(was), Operand::Reg(is)) if was.is_def() != is.is_def() => false,
            (Operand::Reg(was), Operand::Reg(is)) if !matches!(was.reg, Reg::None | Reg::Unknown) => {
                // A register that is joined into a wider one becomes a part of that.
                let is_joined = was.subreg.is_none() && self.old.name(old) != self.new.name(new);
                (was.subreg == is.subreg || is.physical().is_some() || is_joined)
                    && self.renaming.accepts([self.old, self.new], old, new)
            }
            (&Operand::Block(Some(was)), &Operand::Block(Some(is))) => self.blocks.to_new[was] == Some(is),
            (Operand::Imm(was), Operand::Imm(is)) => was == is,
            (_, is) if Name::of_object(after, is).is_some() => self.renaming.accepts([self.old, self.new], old, new),
            (Operand::Metadata(_), Operand::Metadata(_)) => true,
            (Operand::Reg(_), Operand::Reg(_)) => {
                before.operand_text(old.instr, old.index as usize) == after.operand_text(new.instr, new.index as usize)
            }
            _ => {
                let [was, is] = [(before, old), (after, new)].map(|(function, site)| {
                    &function.text[function.operand_syntax(site.instr)[site.index as usize].range]
                });
                was == is
            }
        }
    }

    fn of_operand(&self, old: Site, new: Site) -> Option<ChangeKind> {
        if !self.is_same_operand(old, new) {
            return Some(ChangeKind::Operand);
        }
        let (before, after) = (self.old.function, self.new.function);
        let (was, is) = before.operand(old).reg().zip(after.operand(new).reg())?;
        let class = |function: &Function, vreg| match function.vregs[vreg] {
            info if let RegClass::Unknown(name) = info.class => (None, function.text[name].to_owned(), info.ty),
            info => (Some(info.class), String::new(), info.ty),
        };
        let has_other_class = was.vreg().zip(is.vreg()).is_some_and(|(was, is)| class(before, was) != class(after, is));
        let is_only_def =
            is.vreg().is_some_and(|vreg| after.defs(vreg).iter().all(|def| self.instrs.to_old[def.instr].is_some()));
        match was.flags ^ is.flags {
            _ if is.is_def() && has_other_class && is_only_def && was.subreg == is.subreg => Some(ChangeKind::Class),
            flags if !LIVENESS.contains(flags) => Some(ChangeKind::Flags),
            flags => (!flags.is_empty()).then_some(ChangeKind::Liveness),
        }
    }

    pub(super) fn of_block(&self, old: BlockId, new: BlockId) -> Vec<Change> {
        let (before, after) = (self.old.function, self.new.function);
        let (was, is) = (before.block_syntax(old), after.block_syntax(new));
        let edges = |function: &Function, block, now: &dyn Fn(BlockId) -> Option<BlockId>| {
            let odds =
                function.probabilities[function.cfg.edge_range(block)].iter().map(|odds| (odds * 1e4).round() as u32);
            let mut all: SmallVec<[_; 4]> =
                function.cfg.successors(block).iter().map(|&next| now(next)).zip(odds).collect();
            all.sort_unstable();
            all
        };
        let attributes = |function: &Function, block| {
            let written = function.block_syntax(block);
            let alignment =
                function.text[written.header].split_once("align ").map(|(_, rest)| rest.split([',', ')']).next());
            (written.flags - BlockFlags::BROKEN_HEADER, alignment.flatten().map(str::to_owned))
        };
        let live_ins = |function: &Function, block| function.live_ins(block).sorted().collect_vec();
        let has_other_live_ins =
            !before.live_ins(old).eq(after.live_ins(new)) && live_ins(before, old) != live_ins(after, new);
        let all = [
            (
                before.text[was.header] != after.text[is.header] && attributes(before, old) != attributes(after, new),
                ChangeKind::Attributes,
                Some(was.header),
                Some(is.header),
            ),
            (
                edges(before, old, &|block| self.blocks.to_new[block]) != edges(after, new, &Some),
                ChangeKind::Successors,
                was.successor_list,
                is.successor_list,
            ),
            (has_other_live_ins, ChangeKind::Liveness, was.live_in_list, is.live_in_list),
        ];
        all.into_iter().filter(|row| row.0).map(|(_, kind, old, new)| Change { kind, old, new }).collect()
    }
}

/// The kind of change that an operand is if the other side lacks it.
fn lone_operand(function: &Function, site: Site) -> ChangeKind {
    let Some(operand) = function.operand(site).reg().filter(|it| it.is_implicit()) else { return ChangeKind::Operand };
    let overlaps = |other: &RegOperand| {
        operand.physical().zip(other.physical()).is_some_and(|(a, b)| function.target().overlap(a, b))
    };
    let mut others = function.regs(site.instr).filter(|&(index, _)| index != site.index as usize);
    if others.any(|(_, other)| overlaps(other)) { ChangeKind::Liveness } else { ChangeKind::Operand }
}

/// The words between the `=` and the opcode.
fn flags_range(function: &Function, instr: InstrId) -> Option<TextRange> {
    let written = function.instr_syntax(instr);
    let before = &function.text[TextRange::new(written.range.start(), written.opcode.start())];
    let words = before.rsplit('=').next()?.trim_ascii();
    (!words.is_empty()).then(|| mir_syntax::range_of(&function.text, words))
}

//! What became of each instruction between two versions of a function: was it kept, moved, rewritten, erased or added?
//!
//! [`skeleton`] pairs the blocks and [`matching`] the instructions. [`renaming`] then tells which registers only got
//! other names, so that [`changes`] can leave those out of what differs in each pair. LLVM has no counterpart; its
//! `-print-changed=diff` compares text. It takes time about linear in the two functions.

mod changes;
mod expansions;
mod flow;
mod matching;
mod pairing;
mod renaming;
mod shape;
mod skeleton;

use std::sync::Arc;

use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, IdVec, InstrId, Lists};

pub use self::changes::{Change, ChangeKind};
pub(crate) use self::flow::Flows;
use self::flow::Side;
pub use self::pairing::Pairing;
use self::renaming::Renaming;
pub use self::shape::mix;
pub use self::skeleton::Skeleton;
pub(crate) use self::skeleton::{match_blocks, match_loops};
use super::Facts;

/// It holds no reference to either function. Tables are indexed by the new version's ids unless they say otherwise.
pub struct InstrDiff {
    pub blocks: Pairing<BlockId>,
    pub instrs: Pairing<InstrId>,
    pub fates: IdVec<InstrId, Fate>,
    pub changes: Lists<InstrId, Change>,
    pub block_fates: IdVec<BlockId, Fate>,
    pub block_changes: Lists<BlockId, Change>,
    /// The old registers and frame objects that were assigned, joined or split, each with its new names.
    pub renamed: Vec<(String, Vec<String>)>,
    pub counts: Counts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Unchanged,
    /// Its changes are all [minor](ChangeKind::is_minor).
    Touched,
    Rewritten,
    /// It may be rewritten too.
    Moved,
    Added,
    /// It is a part of what this old instruction became. The part that has the result is that one's partner.
    Expanded(InstrId),
}

/// Each instruction counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub moved: u32,
    pub rewritten: u32,
    pub erased: u32,
    pub added: u32,
    /// Those that were moved, added or erased, or got other successors or attributes.
    pub blocks: u32,
    /// Registers and frame objects that were assigned, joined or split.
    pub renamed: u32,
    /// Changes to liveness alone, and to debug instructions.
    pub minor: u32,
}

impl Counts {
    /// Whether the code is the same, minor changes apart.
    pub fn is_idle(self) -> bool {
        Self { minor: 0, ..self } == Self::default()
    }
}

impl Facts {
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        self.cache.skeleton.get(|| Arc::new(Skeleton::new(self)))
    }
}

impl InstrDiff {
    /// Both functions are lowered for the same target.
    pub fn new(old: &Facts, new: &Facts) -> Self {
        let blocks = match_blocks(new.skeleton(), old.skeleton());
        let sides = [Side::new(old), Side::new(new)];
        let [old, new] = &sides;
        let instrs = matching::match_instrs(&sides, &blocks);
        let renaming = Renaming::new(&sides, &instrs);
        let comparer = changes::Comparer { old, new, blocks: &blocks, instrs: &instrs, renaming: &renaming };

        let function = new.function;
        let mut fates = IdVec::filled(function.instrs.len(), Fate::Added);
        let mut block_fates = IdVec::filled(function.cfg.len(), Fate::Added);
        let (mut changes, mut block_changes) = (Vec::new(), Vec::new());
        for block in function.blocks() {
            checkpoint();
            if let Some(partner) = blocks.to_old[block] {
                block_fates[block] = Fate::Moved;
                block_changes.extend(comparer.of_block(partner, block).into_iter().map(|change| (block, change)));
            }
            for instr in function.instrs_of(block) {
                let Some(partner) = instrs.to_old[instr] else { continue };
                fates[instr] = Fate::Moved;
                changes.extend(comparer.of_instr(partner, instr).into_iter().map(|change| (instr, change)));
            }
        }
        let changes = Lists::group(fates.len(), &changes);
        let block_changes = Lists::group(block_fates.len(), &block_changes);
        for (block, _) in blocks.kept_in_order(function.blocks()) {
            block_fates[block] = Fate::in_place(&block_changes[block]);
        }
        for block in function.blocks() {
            let stayed =
                |&instr: &InstrId| instrs.to_old[instr].map(|it| old.function.parent(it)) == blocks.to_old[block];
            // PHIs have no order, and debug instructions must not outvote the code on what has moved.
            let was_phi = |&instr: &InstrId| instrs.to_old[instr].is_some_and(|it| old.function.is_phi(it));
            let (phis, rest): (Vec<_>, Vec<_>) = function.instrs_of(block).filter(stayed).partition(was_phi);
            let (notes, code): (Vec<_>, Vec<_>) = rest.into_iter().partition(|&instr| function.is_debug(instr));
            let in_order = [notes, code].into_iter().flat_map(|all| instrs.kept_in_order(all.into_iter()));
            for instr in in_order.map(|(instr, _)| instr).chain(phis) {
                fates[instr] = Fate::in_place(&changes[instr]);
            }
        }
        expansions::mark(&sides, &instrs, &mut fates);
        let renamed = renaming.listed(&sides);
        let mut diff =
            Self { blocks, instrs, fates, changes, block_fates, block_changes, renamed, counts: Counts::default() };
        diff.counts = diff.count(&sides);
        diff
    }

    fn count(&self, [old, new]: &[Side<'_>; 2]) -> Counts {
        let mut counts = Counts { renamed: self.renamed.len() as u32, ..Counts::default() };
        for (instr, fate) in self.fates.entries() {
            *match fate {
                Fate::Unchanged => continue,
                Fate::Added if new.is_unread(instr) => continue,
                _ if new.function.is_debug(instr) => &mut counts.minor,
                Fate::Touched => &mut counts.minor,
                Fate::Rewritten => &mut counts.rewritten,
                Fate::Moved => &mut counts.moved,
                Fate::Added | Fate::Expanded(_) => &mut counts.added,
            } += 1;
        }
        for (instr, _) in
            self.instrs.to_new.entries().filter(|&(instr, partner)| partner.is_none() && !old.is_unread(instr))
        {
            *if old.function.is_debug(instr) { &mut counts.minor } else { &mut counts.erased } += 1;
        }
        for fate in self.block_fates.iter().filter(|&&fate| fate != Fate::Unchanged) {
            *if *fate == Fate::Touched { &mut counts.minor } else { &mut counts.blocks } += 1;
        }
        counts.blocks += self.blocks.to_new.iter().filter(|partner| partner.is_none()).count() as u32;
        counts
    }
}

impl Fate {
    fn in_place(changes: &[Change]) -> Self {
        match changes {
            _ if changes.iter().all(|change| change.kind == ChangeKind::Assignment) => Self::Unchanged,
            _ if changes.iter().all(|change| change.kind.is_minor()) => Self::Touched,
            _ => Self::Rewritten,
        }
    }
}

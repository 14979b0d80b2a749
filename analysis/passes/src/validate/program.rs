//! A function in the form that is executed: pieces of straight code, whose steps read and write bits of locations.

use std::ops::Range;

use mir_model::graph::Cfg;
use mir_model::ids::{BlockId, Id, IdVec, InstrId, Lists, id, ids};
use mir_model::ir::Function;
use mir_model::meaning::{Key, Op};
use mir_model::target::{BitRange, Field, PhysReg};

use super::Side;

id! {
    /// A virtual register, a cell of the physical ones, a private stack slot, or memory as a whole.
    Loc,
    /// A step, and its result.
    Temp,
    PieceId
}

pub(super) struct Program<'a> {
    pub(super) function: &'a Function,
    pub(super) side: Side,
    /// Each with the width of its result.
    pub(super) steps: IdVec<Temp, (Step, u32)>,
    pub(super) operands: Vec<Temp>,
    /// The first are those that start the blocks.
    pub(super) pieces: IdVec<PieceId, Piece>,
    pub(super) entry: PieceId,
    pub(super) locations: IdVec<Loc, Location>,
    /// One for each register mask.
    pub(super) clobbers: Vec<Clobber>,
    /// The callee-saved registers that are followed, each with the location that holds the store that saved it.
    pub(super) saves: Vec<(Field, Loc)>,
    /// The cell of the stack pointer, once the frame is laid out.
    pub(super) stack_pointer: Option<Field>,
    /// Where the objects lie that no register may be saved over, from the stack pointer on entry.
    pub(super) objects: Vec<Range<i64>>,
}

pub(super) struct Clobber {
    /// The locations that it changes, and the bits of each that it keeps.
    pub(super) kept: Vec<(Loc, Option<BitRange>)>,
    pub(super) filler: Op,
}

/// All that has been done that can be seen from outside, which is also the state of memory.
pub(super) fn world() -> Loc {
    Loc::new(0)
}

/// The bit or the address that the next branch goes by.
pub(super) fn decision() -> Loc {
    Loc::new(1)
}

#[derive(Clone, Copy)]
pub(super) struct Location {
    pub(super) bits: u32,
    /// No higher bit is ever read.
    pub(super) read_bits: u32,
    /// Its value on entry. Otherwise that is undefined.
    pub(super) input: Option<Key>,
    pub(super) cell: Option<PhysReg>,
    /// The number after `%stack.`.
    pub(super) slot: Option<u32>,
}

#[derive(Clone)]
pub(super) enum Step {
    /// The following steps are those of this instruction.
    Instr(InstrId),
    Read(Loc, u32),
    Write(Loc, u32, Temp),
    Apply(Op, Range<u32>),
    AnyOf(Range<u32>),
    ZeroExtend(Temp),
    /// The state of this memory as far as the instruction can tell.
    Visible(Temp),
    Load {
        memory: Temp,
        address: Temp,
    },
    Store {
        address: Temp,
        value: Temp,
    },
    Act(Temp),
    /// A call is made with this stack pointer.
    Call(Temp),
    Clobber(usize),
    /// The instruction may trap for this address or result.
    Risk(Temp),
}

#[derive(Clone)]
pub(super) struct Piece {
    pub(super) block: BlockId,
    pub(super) steps: Range<usize>,
    pub(super) end: End,
}

#[derive(Clone)]
pub(super) enum End {
    Jump(PieceId),
    /// By the bit of [`decision`]: where it goes if that is clear, and if it is set. Such a piece has no steps.
    Branch(InstrId, [PieceId; 2]),
    /// By the address in [`decision`]. Each target has a name that it has in any version.
    Dispatch(InstrId, Vec<(Key, PieceId)>),
    /// The step's operands are the world, the return, then the stack pointer and the callee-saved registers if those
    /// are followed.
    Exit(InstrId, Temp),
    Unreachable,
}

impl End {
    pub(super) fn targets(&self) -> impl Iterator<Item = PieceId> {
        let (plain, named): (&[PieceId], &[(Key, PieceId)]) = match self {
            Self::Jump(target) => (std::slice::from_ref(target), &[]),
            Self::Branch(_, targets) => (targets, &[]),
            Self::Dispatch(_, targets) => (&[], targets),
            Self::Exit(..) | Self::Unreachable => (&[], &[]),
        };
        plain.iter().copied().chain(named.iter().map(|&(_, target)| target))
    }

    pub(super) fn instr(&self) -> Option<InstrId> {
        match *self {
            Self::Branch(instr, _) | Self::Dispatch(instr, _) | Self::Exit(instr, _) => Some(instr),
            Self::Jump(_) | Self::Unreachable => None,
        }
    }

    pub(super) fn is_decision(&self) -> bool {
        matches!(self, Self::Branch(..) | Self::Dispatch(..))
    }
}

/// What a fixed point over a [`Program`] needs.
pub(super) struct Flow {
    /// In reverse postorder. Those that cannot be reached are last.
    pub(super) rank: IdVec<PieceId, u32>,
    pub(super) joins: IdVec<PieceId, Join>,
    /// The locations that may be read before they are written.
    pub(super) live: Lists<PieceId, Loc>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Join {
    No,
    /// It jumps on to another join, as an outer loop's header does to an inner one's.
    Earlier,
    /// It is the last join before a decision or an exit.
    Last,
    /// It is a join in a loop that has no way out.
    Endless,
}

impl Program<'_> {
    pub(super) fn operands(&self, range: &Range<u32>) -> &[Temp] {
        &self.operands[range.start as usize..range.end as usize]
    }

    /// Returns `None` if too many locations are live at too many pieces for `budget`.
    pub(super) fn flow(&self, budget: usize) -> Option<Flow> {
        // A graph starts at its first node.
        let node = |piece: PieceId| BlockId::new(if piece == self.entry { 0 } else { piece.index() + 1 });
        let piece = |node: &BlockId| node.index().checked_sub(1).map_or(self.entry, PieceId::new);
        let edges =
            self.pieces.entries().flat_map(|(from, piece)| piece.end.targets().map(move |to| (node(from), node(to))));
        let mut edges: Vec<_> = edges.collect();
        edges.sort_by_key(|&(from, _)| from);
        let cfg = Cfg::new(self.pieces.len() + 1, &edges);
        let mut rank = IdVec::filled(self.pieces.len(), u32::MAX);
        cfg.reverse_postorder().iter().enumerate().for_each(|(position, node)| rank[piece(node)] = position as u32);
        let reached =
            edges.iter().filter(|(from, _)| cfg.is_reachable(*from)).map(|(from, to)| (piece(to), piece(from)));
        let predecessors = Lists::group(self.pieces.len(), &reached.collect::<Vec<_>>());
        Some(Flow { rank, joins: self.joins(&predecessors), live: self.liveness(&predecessors, budget)? })
    }

    fn joins(&self, predecessors: &Lists<PieceId, PieceId>) -> IdVec<PieceId, Join> {
        let is_join = |piece: PieceId| predecessors[piece].len() > 1;
        let mut joins: IdVec<_, _> =
            self.pieces.ids().map(|it| if is_join(it) { Join::Endless } else { Join::No }).collect();
        let ends = self.pieces.entries().filter(|(_, piece)| !matches!(piece.end, End::Jump(_)));
        let mut stack: Vec<_> = ends.map(|(piece, _)| (piece, false)).collect();
        while let Some((piece, has_later_join)) = stack.pop() {
            if is_join(piece) {
                joins[piece] = if has_later_join { Join::Earlier } else { Join::Last };
            }
            let jumps = predecessors[piece].iter().filter(|&&from| matches!(self.pieces[from].end, End::Jump(_)));
            stack.extend(jumps.map(|&from| (from, has_later_join || is_join(piece))));
        }
        joins
    }

    /// Walks back from the reads of one location at a time, which costs as much as the answer is long.
    fn liveness(&self, predecessors: &Lists<PieceId, PieceId>, budget: usize) -> Option<Lists<PieceId, Loc>> {
        let mut first_access = IdVec::<Loc, Option<PieceId>>::filled(self.locations.len(), None);
        let mut accesses = Vec::new();
        for (id, piece) in self.pieces.entries() {
            let mut note = |loc: Loc, is_read| {
                if first_access[loc].replace(id) != Some(id) {
                    accesses.push((loc, (id, is_read)));
                }
            };
            for (step, _) in &(*self.steps)[piece.steps.clone()] {
                match *step {
                    Step::Read(loc, _) => note(loc, true),
                    Step::Write(loc, _, value) if self.steps[value].1 == self.locations[loc].bits => note(loc, false),
                    _ => {}
                }
            }
            piece.end.is_decision().then(|| note(decision(), true));
            note(world(), true);
            self.saves.iter().for_each(|&(_, loc)| note(loc, true));
        }
        let accesses = Lists::group(self.locations.len(), &accesses);
        let mut visited = IdVec::<PieceId, Option<Loc>>::filled(self.pieces.len(), None);
        let mut live = Vec::new();
        for loc in ids::<Loc>(0..self.locations.len()) {
            accesses[loc].iter().for_each(|&(piece, _)| visited[piece] = Some(loc));
            let mut next = live.len();
            live.extend(accesses[loc].iter().filter(|(_, is_read)| *is_read).map(|&(piece, _)| (piece, loc)));
            while let Some(&(piece, _)) = live.get(next) {
                let unvisited = predecessors[piece].iter().filter(|&&from| visited[from].replace(loc) != Some(loc));
                live.extend(unvisited.map(|&from| (from, loc)));
                next += 1;
            }
            if live.len() > budget / 8 {
                return None;
            }
        }
        Some(Lists::group(self.pieces.len(), &live))
    }
}

//! Finds the values that can live inside a larger vector's registers, so that the moves between them cost nothing.
//!
//! The rules are those of `VariableReuseAnalysis` in Intel's graphics compiler; LLVM's nearest counterpart is the
//! register coalescer. There are three passes over the moves. The first finds the *slices*: values that equal a run of
//! another's elements (extract-from). The second goes from users to definitions, so that a vector has its final place
//! before its pieces are put inside it (insert-to). The third puts each slice where its vector has ended up. So every
//! aliaser is checked against its root once, and maps straight to it.
//!
//! The same moves are the input of the [`coalescer`], which has the last word on selected code: where it leaves a copy,
//! no value is in place and the move is no no-op.

pub mod coalescer;
mod interference;
mod layout;
mod moves;
mod timeline;
mod transfers;

use coalescer::Obstacle;
use interference::{Interference, Member};
use layout::{Choices, Layouts, Span};
use mir_model::cancel::checkpoint;
use mir_model::ids::{BlockId, IdVec, InstrId, items_of};
use mir_model::ir::VReg;
pub use moves::Form;
use moves::{Move, Piece};
use rustc_hash::FxHashMap;

use super::Facts;
use super::origins::{Origin, origin};

#[derive(Debug, Default)]
pub struct Aliases {
    /// Admitted and refused, by instruction.
    pub candidates: Vec<Candidate>,
    /// The moves that have nothing left to do, in order, each with its root.
    pub no_ops: Vec<(InstrId, VReg)>,
}

/// A value that a move would put inside `root`.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub instr: InstrId,
    pub form: Form,
    pub role: Part,
    pub value: VReg,
    pub root: VReg,
    /// In elements of `element_bits`.
    pub offset: u32,
    pub elements: u32,
    pub element_bits: u32,
    pub refusal: Option<Refusal>,
}

/// What a candidate is to its move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The result, which equals a run of the root: extract-from.
    Slice,
    /// An operand that goes into the result: insert-to.
    Piece,
    /// The vector that an insertion starts from.
    Base,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    ElementSize,
    /// It has another bank, or a class of another register file.
    OtherFile,
    Alignment,
    Interferes(VReg),
    Argument,
    /// It is a scalar, in a block above the size limit.
    LargeBlock,
    /// It is a part of this value already.
    Taken(VReg),
    Budget,
}

/// Where the registers of a root are first needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    At(InstrId),
    /// The definitions lie on different paths from this block.
    EndOf(BlockId),
}

impl Aliases {
    pub fn admitted(&self) -> impl Iterator<Item = &Candidate> + Clone {
        self.candidates.iter().filter(|candidate| candidate.refusal.is_none())
    }

    pub fn at(&self, instr: InstrId) -> &[Candidate] {
        items_of(&self.candidates, instr, |candidate| candidate.instr)
    }

    pub fn is_no_op(&self, instr: InstrId) -> bool {
        self.no_ops.binary_search_by_key(&instr, |no_op| no_op.0).is_ok()
    }

    /// The last point that dominates the definitions of `root` and all its aliasers.
    pub fn lifetime_start(&self, facts: &Facts, root: VReg) -> Start {
        let function = &facts.function;
        let members = self.admitted().filter(|alias| alias.root == root).map(|alias| alias.value).chain([root]);
        let defs = members.map(|value| function.defs(value)[0].instr);
        let mut top = function.instrs[function.defs(root)[0].instr].block;
        for block in defs.clone().map(|def| function.parent(def)) {
            while !facts.dominators().dominates(top, block)
                && let Some(above) = facts.dominators().idom(top)
            {
                top = above;
            }
        }
        defs.filter(|&def| function.parent(def) == top).min().map_or(Start::EndOf(top), Start::At)
    }
}

/// A value, and a bit in it.
type Place = (VReg, u32);

pub(super) fn find(facts: &Facts) -> Aliases {
    let function = &facts.function;
    let mut layouts = Layouts::new(function);
    let moves = moves::moves(function, &mut layouts);
    if moves.is_empty() {
        return Aliases::default();
    }
    let mut made_by = IdVec::filled(function.vregs.len(), None);
    moves.iter().for_each(|made| made_by[made.result] = Some(made));
    let mut placer = Placer {
        facts,
        layouts,
        made_by: &made_by,
        interference: Interference::new(facts, &made_by),
        slices: IdVec::filled(function.vregs.len(), None),
        places: IdVec::filled(function.vregs.len(), None),
        roots: FxHashMap::default(),
        candidates: Vec::new(),
    };
    moves.iter().for_each(|made| placer.find_slice(made));
    moves.iter().rev().for_each(|made| placer.place_operands(made));
    moves.iter().for_each(|made| placer.place_slice(made));
    let by_instr = moves.chunk_by(|a, b| a.instr == b.instr);
    let no_ops = by_instr.filter(|moves| moves.iter().all(|made| placer.is_no_op(made)));
    let mut no_ops: Vec<_> = no_ops.map(|moves| (moves[0].instr, placer.place(moves[0].result).0)).collect();
    no_ops.sort_unstable();
    placer.candidates.sort_by_key(|candidate| candidate.instr);
    Aliases { candidates: placer.candidates, no_ops }
}

struct Root {
    members: Vec<Member>,
    choices: Choices,
    /// Some members differ on the bits that they share.
    is_overwritten: bool,
}

struct Placer<'a> {
    facts: &'a Facts,
    layouts: Layouts<'a>,
    made_by: &'a IdVec<VReg, Option<&'a Move>>,
    interference: Interference<'a>,
    /// What each slice is a run of.
    slices: IdVec<VReg, Option<Place>>,
    /// Each aliaser's place in its root.
    places: IdVec<VReg, Option<Place>>,
    roots: FxHashMap<VReg, Root>,
    candidates: Vec<Candidate>,
}

impl Placer<'_> {
    fn find_slice(&mut self, made: &Move) {
        let pieces = made.pieces.iter().map(|piece| (piece.value, piece.from, piece.to.offset));
        let mut starts = pieces.chain(made.base.map(|base| (base, 0, 0))).map(|(value, from, to)| {
            let (vector, offset) = self.slices[value].unwrap_or((value, 0));
            Some((vector, offset.checked_add(from)?.checked_sub(to)?))
        });
        let Some(Some(start @ (vector, offset))) = starts.next() else { return };
        if !starts.all(|other| other == Some(start)) || vector == made.result {
            return;
        }
        if offset.saturating_add(self.bits(made.result)) <= self.bits(vector) {
            match self.layouts.check_kind(made.result, vector) {
                Ok(()) => self.slices[made.result] = Some(start),
                refused => self.note(made, Part::Slice, made.result, start, refused),
            }
        }
    }

    fn place_operands(&mut self, made: &Move) {
        if made.form == Form::Extract || self.slices[made.result].is_some() {
            return;
        }
        checkpoint();
        let (root, offset) = self.place(made.result);
        if let Some(base) = made.base {
            // The first links of a chain may look like a slice by chance.
            if self.made_by[base].is_some_and(|link| link.form == Form::Insert) {
                self.slices[base] = None;
            }
            let element = self.element(root);
            let overwrites = self.interference.overwrites(made, element).unwrap_or(true);
            self.root(root).is_overwritten |= overwrites;
            let outcome = self.insert(made, base, (root, offset));
            self.note(made, Part::Base, base, (root, offset), outcome);
        }
        // The pieces of one value may put all of it together again.
        let start = |piece: &Piece| piece.to.offset.checked_sub(piece.from);
        for pieces in made.pieces.chunk_by(|a, b| a.value == b.value && a.from < b.from && start(a) == start(b)) {
            let value = pieces[0].value;
            if pieces.iter().map(|piece| piece.to.bits).sum::<u32>() == self.bits(value) {
                let place = (root, offset + pieces[0].to.offset);
                let outcome = self.insert(made, value, place);
                self.note(made, Part::Piece, value, place, outcome);
            }
        }
    }

    fn place_slice(&mut self, made: &Move) {
        if let Some((vector, offset)) = self.slices[made.result] {
            checkpoint();
            let (root, start) = self.place(vector);
            let outcome = self.admit(made, made.result, (root, start + offset));
            self.note(made, Part::Slice, made.result, (root, start + offset), outcome);
        }
    }

    fn insert(&mut self, made: &Move, value: VReg, place @ (root, _): Place) -> Result<(), Refusal> {
        // A root is only ever an operand here where a use comes before its definition.
        let own_root = (value == root || self.roots.contains_key(&value)).then_some((value, 0));
        if let Some((owner, _)) = self.places[value].or(self.slices[value]).or(own_root) {
            return Err(Refusal::Taken(owner));
        }
        self.layouts.check_kind(value, root)?;
        if origin(self.facts, value) == Origin::Argument && self.bits(value) < self.bits(root) {
            return Err(Refusal::Argument);
        }
        self.admit(made, value, place)
    }

    fn admit(&mut self, made: &Move, value: VReg, place @ (root, offset): Place) -> Result<(), Refusal> {
        let span = Span { offset, bits: self.bits(value) };
        let element = self.element(root);
        let block_size = self.facts.function.instrs_of(self.facts.function.parent(made.instr)).len();
        if span.bits <= element
            && self.facts.options.scalar_alias_block_limit.is_some_and(|it| block_size > it as usize)
        {
            return Err(Refusal::LargeBlock);
        }
        if let Some(refusal) = self.staying_copy(made, value) {
            return Err(refusal);
        }
        let choices = self.layouts.aligned(value, root, span) & self.root(root).choices;
        if choices == 0 {
            return Err(Refusal::Alignment);
        }
        if self.roots[&root].is_overwritten {
            self.interference.check((value, span), &self.roots[&root].members, element)?;
        }
        let root = self.root(root);
        root.choices = choices;
        root.members.push((value, span));
        self.places[value] = Some(place);
        Ok(())
    }

    /// Why the coalescer leaves a copy of `value` at `made`, if it does.
    fn staying_copy(&self, made: &Move, value: VReg) -> Option<Refusal> {
        let staying = self.facts.coalescing()?.at(made.instr).iter();
        staying.filter(|copy| value == copy.source || value == made.result).find_map(|copy| match copy.obstacle {
            Obstacle::OtherFile => Some(Refusal::OtherFile),
            Obstacle::Alignment | Obstacle::Width => Some(Refusal::Alignment),
            Obstacle::Interference(a, b) => Some(Refusal::Interferes(if a == value { b } else { a })),
            // Of a value that is used twice, one use can still be in place.
            Obstacle::Elsewhere => None,
        })
    }

    fn is_coalesced_at(&mut self, value: VReg, (root, offset): Place) -> bool {
        let lane_bits = self.bits(root) / self.layouts.lanes(root).0;
        self.facts.coalescing().and_then(|it| it.lane_in(value, root)).is_some_and(|lane| lane * lane_bits == offset)
    }

    fn is_no_op(&self, made: &Move) -> bool {
        if self.facts.coalescing().is_some_and(|coalescing| !coalescing.at(made.instr).is_empty()) {
            return false;
        }
        let (root, start) = self.place(made.result);
        // A slice finds its bits in the root even if its operands lie elsewhere, unless something replaces them.
        if self.slices[made.result].is_some() && root != made.result && !self.roots[&root].is_overwritten {
            return true;
        }
        let lies_at = |value, from: u32, to: u32| {
            let (own, offset) = self.place(value);
            own == root && offset + from == start + to
        };
        (made.base.is_some() || !made.pieces.is_empty())
            && made.base.is_none_or(|base| lies_at(base, 0, 0))
            && made.pieces.iter().all(|piece| lies_at(piece.value, piece.from, piece.to.offset))
    }

    fn note(&mut self, made: &Move, role: Part, value: VReg, (root, offset): Place, outcome: Result<(), Refusal>) {
        // The coalescer knows which lanes are dead, and so finds room where the checks here do not.
        if matches!(outcome, Err(Refusal::Interferes(_))) && self.is_coalesced_at(value, (root, offset)) {
            return;
        }
        let bits = self.bits(value);
        let element_bits = self.element(root).min(bits).max(1);
        let offset = offset / element_bits;
        let elements = bits.div_ceil(element_bits);
        let refusal = outcome.err();
        let Move { instr, form, .. } = *made;
        self.candidates.push(Candidate { instr, form, role, value, root, offset, elements, element_bits, refusal });
    }

    /// A value that is no aliaser is its own root.
    fn place(&self, value: VReg) -> Place {
        self.places[value].unwrap_or((value, 0))
    }

    fn root(&mut self, root: VReg) -> &mut Root {
        let whole = (root, Span { offset: 0, bits: self.bits(root) });
        let new = || Root { members: vec![whole], choices: Choices::MAX, is_overwritten: false };
        self.roots.entry(root).or_insert_with(new)
    }

    fn bits(&mut self, value: VReg) -> u32 {
        self.layouts.shape(value).map_or(0, |shape| shape.bits)
    }

    fn element(&mut self, value: VReg) -> u32 {
        self.layouts.shape(value).map_or(1, |shape| shape.element)
    }
}

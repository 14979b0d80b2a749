//! Whether two values can lie on the same bits of a root.
//!
//! In SSA form they can if they hold the same bits there, if either is undefined there, or if they are never live at
//! once. So only an insertion that overwrites a defined element can cause a conflict.

use mir_model::dataflow::{LiveRange, Ranges, SlotIndex};
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::{Role, VReg};
use mir_syntax::ast::RegFlags;
use rustc_hash::FxHashMap;

use super::moves::{Move, Piece};
use super::{Facts, Refusal, Span};

/// How many moves, pairs and blocks may be visited in one function.
const STEP_BUDGET: usize = 4_000_000;

/// A value, and the bits of the root that it takes.
pub(super) type Member = (VReg, Span);

pub(super) struct Interference<'a> {
    facts: &'a Facts,
    made_by: &'a IdVec<VReg, Option<&'a Move>>,
    ranges: Option<Ranges<'a>>,
    known: FxHashMap<VReg, LiveRange>,
    steps: usize,
}

impl<'a> Interference<'a> {
    pub(super) fn new(facts: &'a Facts, made_by: &'a IdVec<VReg, Option<&'a Move>>) -> Self {
        Self { facts, made_by, ranges: None, known: FxHashMap::default(), steps: 0 }
    }

    /// Whether `insert` replaces an element that its base defines.
    pub(super) fn overwrites(&mut self, insert: &Move, element: u32) -> Result<bool, Refusal> {
        let Some(base) = insert.base else { return Ok(false) };
        for piece in &insert.pieces {
            for bit in (piece.to.offset..piece.to.end()).step_by(element as usize) {
                if self.content(base, bit)?.is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Checks `new` against the values that are in a root already.
    pub(super) fn check(&mut self, new: Member, members: &[Member], element: u32) -> Result<(), Refusal> {
        for &old in members {
            self.step()?;
            let shared = new.1.offset.max(old.1.offset)..new.1.end().min(old.1.end());
            for bit in shared.step_by(element as usize) {
                let (a, b) = ((new.0, bit - new.1.offset), (old.0, bit - old.1.offset));
                let contents = self.content(a.0, a.1)?.zip(self.content(b.0, b.1)?);
                if contents.is_some_and(|(a, b)| a != b) && (self.clobbers(a.0, b)? || self.clobbers(b.0, a)?) {
                    return Err(Refusal::Interferes(old.0));
                }
            }
        }
        Ok(())
    }

    /// The value that first made this bit, and which of its bits it is; `None` if the bit is undefined.
    fn content(&mut self, mut value: VReg, mut bit: u32) -> Result<Option<(VReg, u32)>, Refusal> {
        self.step()?;
        while let Some(made) = self.made_by[value] {
            self.steps += made.pieces.len();
            self.step()?;
            (value, bit) = match (made.pieces.iter().find(|piece| covers(piece.to, bit)), made.base) {
                (Some(piece), _) => (piece.value, bit - piece.to.offset + piece.from),
                (None, Some(base)) => (base, bit),
                (None, None) => return Ok(None),
            };
        }
        Ok(Some((value, bit)))
    }

    /// Whether `writer` is defined while this bit of `victim` is live. Of two SSA values that are ever live at once,
    /// one is live at the definition of the other.
    fn clobbers(&mut self, writer: VReg, (victim, bit): (VReg, u32)) -> Result<bool, Refusal> {
        let function = &self.facts.function;
        let (def, other) = (function.defs(writer)[0], function.defs(victim)[0]);
        let slot = function.acting_slot(def.instr);
        if slot == function.acting_slot(other.instr) {
            return Ok(true);
        }
        let is_early = function.reg_at(def).flags.contains(RegFlags::EARLY_CLOBBER);
        let point = if is_early { slot } else { slot + 1 };
        Ok(self.is_live(victim, point)? && !self.is_spent(victim, bit, point))
    }

    /// Whether this bit of `value` is certainly not needed from `point` on, although others are: all that can still
    /// read the value are insertions that replace the bit.
    fn is_spent(&mut self, value: VReg, bit: u32, point: SlotIndex) -> bool {
        let function = &self.facts.function;
        self.steps += function.uses(value).len();
        let home = function.instrs[function.defs(value)[0].instr].block;
        let is_past = |reader: InstrId| {
            let instr = function.instrs[reader];
            let slots = function.slots(home);
            instr.block == home && instr.role != Role::Phi && (function.slot(reader) < point || !slots.contains(&point))
        };
        let replaces = |reader| {
            let made = function.regs(reader).next().and_then(|(_, result)| self.made_by[result.vreg()?]);
            let replaces = |piece: &Piece| piece.value != value && covers(piece.to, bit);
            made.is_some_and(|made| made.base == Some(value) && made.pieces.iter().any(replaces))
        };
        function.readers(value).all(|site| is_past(site.instr) || replaces(site.instr))
    }

    fn is_live(&mut self, value: VReg, slot: SlotIndex) -> Result<bool, Refusal> {
        let liveness = self.facts.liveness().ok_or(Refusal::Budget)?;
        let ranges = self.ranges.get_or_insert_with(|| liveness.ranges(&self.facts.function));
        Ok(self.known.entry(value).or_insert_with(|| ranges.of(value)).lanes_at(slot) != 0)
    }

    fn step(&mut self) -> Result<(), Refusal> {
        self.steps += 1;
        let spent = self.steps + self.ranges.as_ref().map_or(0, Ranges::steps);
        if spent > STEP_BUDGET { Err(Refusal::Budget) } else { Ok(()) }
    }
}

fn covers(span: Span, bit: u32) -> bool {
    (span.offset..span.end()).contains(&bit)
}

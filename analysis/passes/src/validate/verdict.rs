//! What a validation finds.

use mir_model::ids::{BlockId, InstrId};
use mir_model::target::PhysReg;

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Unless it is proved, some values were only found equal on [`TESTED_INPUTS`](super::TESTED_INPUTS) inputs.
    Same {
        is_proved: bool,
    },
    Differs(Box<Witness>),
    /// There is at least one doubt.
    Unknown(Vec<Doubt>),
}

impl Verdict {
    pub fn differs(&self) -> bool {
        matches!(self, Self::Differs(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Old,
    New,
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Old, Self::New];
}

/// An instruction of either version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Located {
    pub side: Side,
    pub instr: InstrId,
}

/// A path on which the two versions do different things.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness {
    /// The new version's blocks, from the entry.
    pub path: Vec<BlockId>,
    pub effect: Effect,
    /// The instruction that has that effect, in the old version and in the new.
    pub effect_at: [Option<InstrId>; 2],
    pub cause: Cause,
    /// The old version's counterpart of the first suspect.
    pub counterpart: Option<InstrId>,
    /// Instructions of the new version, the likeliest first.
    pub suspects: Vec<InstrId>,
}

/// What can be seen to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Store,
    Call,
    /// Another instruction with side effects.
    Other,
    Branch,
    Return,
    /// An operand depends on how fast the hardware is.
    Timing,
}

/// What is wrong with the first suspect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It reads the second where its counterpart read the first.
    Operand([Source; 2]),
    /// It reads another part of this than its counterpart did.
    OtherBits(Source),
    /// It makes something else of the same values.
    Computation,
    /// It has its counterpart's opcode and values, but another immediate or symbol.
    Constant,
    /// It reads the same values in another order.
    Swapped,
    /// Its counterpart is no longer run, and it stands where that did.
    Missing,
    Added,
    /// It has changed places with this act, which may touch the same memory.
    Order(Located),
    /// It branches in the opposite cases.
    Inverted,
    /// It has a flag that makes its result poison for some operands.
    Poison,
    /// It returns with the stack pointer off by these bytes.
    StackPointer(i64),
    /// It returns without this register's incoming value.
    CalleeSaved(PhysReg),
    /// It no longer waits for this load.
    MissingWait(InstrId),
    /// It stands too close to this instruction, by so many wait states.
    MissingStates(InstrId, u32),
}

/// Where a value comes from, copies aside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Result(InstrId),
    /// The value of this register on entry.
    Incoming(PhysReg),
    /// With the instruction that clobbered it or left it undefined, if one did.
    Undefined(Option<InstrId>),
    /// The operand has the flag `undef`.
    MarkedUndef,
    Constant(u64),
    Other,
}

/// What stands in the way of a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// Whether the old instruction and the new give the same. Without one, that version has a value from outside.
    Equal([Option<InstrId>; 2]),
    /// Whether this act, which only one version does, changes nothing.
    Harmless(Located),
    /// Whether these two never touch the same memory.
    Apart([Located; 2]),
    /// Whether this instruction of the new version cannot trap where it now runs.
    Safe(InstrId),
    /// Whether the flags of this instruction of the new version hold.
    Promise(InstrId),
    /// Whether this instruction of the new version may run after less of a wait than before.
    Waited(InstrId),
    /// Whether these two branches or ends, old and new, lead the same way.
    SameWay([Option<InstrId>; 2]),
    /// Whether the function need not return with this register as it came in.
    Convention(InstrId, PhysReg),
    /// The line is broken, or has a name that the target lacks. Without one, that is so of the header or of a label.
    Unread {
        side: Side,
        instr: Option<InstrId>,
    },
    /// The way in which the instruction moves values or passes control is not modelled.
    NotFollowed {
        side: Side,
        instr: Option<InstrId>,
    },
    /// Only a part of the function is there.
    Partial(Side),
    /// It has no blocks, as after GlobalISel has given up.
    Empty(Side),
    /// This many paths showed no difference, but the proof failed at this instruction of the new version.
    Unproved {
        paths: usize,
        instr: Option<InstrId>,
    },
    Budget,
}

//! Turns a function into a [`Program`].

mod body;
mod control;
mod copies;
mod instrs;
mod masks;
mod registers;

use mir_model::ids::{BlockId, Id, IdVec, InstrId};
use mir_model::ir::{FrameObject, Function, Role, VReg};
use mir_model::meaning::{Key, Meaning, Op};
use mir_model::target::{Generic, InstrFlags, PhysReg, Standard};
use rustc_hash::FxHashMap;

use self::masks::Preserved;
pub(super) use self::registers::entry_key;
use super::frame::Frame;
use super::program::{End, Loc, Location, Piece, PieceId, Program, Step, Temp};
use super::{Doubt, Side};

/// The width of the locations that hold no number.
pub(super) const TOKEN: u32 = 64;

struct Lowering<'a, 'f> {
    function: &'a Function,
    frame: &'f Frame,
    program: Program<'a>,
    vregs: IdVec<VReg, Option<Loc>>,
    cells: FxHashMap<PhysReg, Loc>,
    slots: FxHashMap<FrameObject, Loc>,
    /// Each by its text.
    masks: Vec<(&'a str, Preserved)>,
    /// The piece that takes the steps, and its first.
    open: (PieceId, usize),
    /// The edges into blocks with PHIs and into landing pads, whose pieces are still to be filled.
    edges: Vec<control::Edge>,
    meaning: Meaning,
    instr: Option<InstrId>,
}

pub(super) fn lower<'a>(function: &'a Function, frame: &Frame, side: Side) -> Result<Program<'a>, Doubt> {
    let mut lowering = start(function, frame, side);
    match lowering.blocks() {
        Some(()) => Ok(lowering.finish()),
        None => Err(Doubt::NotFollowed { side, instr: lowering.instr }),
    }
}

/// The entry block and those that leave the function, with one piece between them that overwrites all that any other
/// block does. Returns `None` if one of those others has a part in the frame.
pub(super) fn lower_outline<'a>(function: &'a Function, frame: &Frame) -> Option<Program<'a>> {
    let mut lowering = start(function, frame, Side::New);
    lowering.outline()?;
    Some(lowering.finish())
}

fn start<'a, 'f>(function: &'a Function, frame: &'f Frame, side: Side) -> Lowering<'a, 'f> {
    let program = Program {
        function,
        side,
        steps: Vec::with_capacity(if frame.skips_body { 0 } else { 8 * function.instrs.len() }).into(),
        operands: Vec::new(),
        pieces: IdVec::default(),
        entry: PieceId::new(0),
        locations: IdVec::default(),
        clobbers: Vec::new(),
        saves: Vec::new(),
        stack_pointer: frame.stack_pointer.filter(|_| frame.is_laid_out),
        objects: frame.occupied.clone(),
    };
    let mut lowering = Lowering {
        function,
        frame,
        program,
        vregs: IdVec::filled(function.vregs.len(), None),
        cells: FxHashMap::default(),
        slots: FxHashMap::default(),
        masks: Vec::new(),
        open: (PieceId::new(0), 0),
        edges: Vec::new(),
        meaning: Meaning::default(),
        instr: None,
    };
    lowering.location(TOKEN, Some(Key::of("world")));
    lowering.location(TOKEN, None);
    if frame.is_laid_out {
        lowering.program.saves =
            frame.callee_saved.iter().map(|&field| (field, lowering.location(TOKEN, None))).collect();
    }
    lowering
}

/// Whether `instr` has no part in what the program computes.
pub(super) fn does_nothing(function: &Function, instr: InstrId) -> bool {
    use Standard::{FakeUse, JumpTableDebugInfo, LifetimeEnd, LifetimeStart};
    let info = &function.instrs[instr];
    info.role.is_note()
        || function.is_call_frame(instr) && pushed_bytes(function, instr) == 0
        || matches!(info.standard, Some(LifetimeStart | LifetimeEnd | FakeUse | JumpTableDebugInfo))
        || info.generic == Some(Generic::InvokeRegionStart)
        || function.waits().is_some_and(|waits| waits.only_delays(function, instr))
        || (info.role == Role::Other
            && info.standard.is_none()
            && info.flags.contains(InstrFlags::META)
            && function.operands(instr).is_empty())
}

/// How many bytes of the call frame that `instr` sets up are pushed after it.
fn pushed_bytes(function: &Function, instr: InstrId) -> i64 {
    let is_setup = function.target().call_frame_opcodes().map(|[setup, _]| setup) == function.instrs[instr].opcode;
    let position = function.target().arch_tables().pushed_bytes_operand.filter(|_| is_setup);
    position.and_then(|position| function.operands(instr).get(position)?.imm()).unwrap_or(0)
}

impl<'a> Lowering<'a, '_> {
    fn finish(mut self) -> Program<'a> {
        self.program.clobbers = self.masks.iter().map(|(_, mask)| self.clobbered_by(mask)).collect();
        self.program
    }

    fn location(&mut self, bits: u32, input: Option<Key>) -> Loc {
        self.program.locations.push(Location { bits, read_bits: 0, input, cell: None, slot: None })
    }

    fn step(&mut self, step: Step, bits: u32) -> Temp {
        self.program.steps.push((step, bits))
    }

    fn bits(&self, temp: Temp) -> u32 {
        self.program.steps[temp].1
    }

    fn list(&mut self, operands: impl IntoIterator<Item = Temp>) -> std::ops::Range<u32> {
        let start = self.program.operands.len() as u32;
        self.program.operands.extend(operands);
        start..self.program.operands.len() as u32
    }

    fn apply(&mut self, op: Op, bits: u32, operands: &[Temp]) -> Temp {
        let operands = self.list(operands.iter().copied());
        self.step(Step::Apply(op, operands), bits)
    }

    fn concat(&mut self, parts: &[Temp]) -> Temp {
        match *parts {
            [only] => only,
            _ => self.apply(Op::Concat, parts.iter().map(|&part| self.bits(part)).sum(), parts),
        }
    }

    fn slice(&mut self, value: Temp, offset: u32, bits: u32) -> Temp {
        if bits == self.bits(value) { value } else { self.apply(Op::Slice(offset), bits, &[value]) }
    }

    /// Cuts `value` to `bits`, or extends it with `filler`.
    fn fit(&mut self, value: Temp, bits: u32, filler: Op) -> Temp {
        match bits.checked_sub(self.bits(value)) {
            Some(1..) if filler == Op::Const(0) => self.step(Step::ZeroExtend(value), bits),
            Some(more @ 1..) => {
                let rest = self.apply(filler, more, &[]);
                self.concat(&[value, rest])
            }
            _ => self.slice(value, 0, bits),
        }
    }

    fn new_piece(&mut self, block: BlockId) -> PieceId {
        self.program.pieces.push(Piece { block, steps: 0..0, end: End::Unreachable })
    }

    fn open(&mut self, piece: PieceId) {
        self.open = (piece, self.program.steps.len());
    }

    fn close(&mut self, end: End) {
        let (piece, first) = self.open;
        self.program.pieces[piece].steps = first..self.program.steps.len();
        self.program.pieces[piece].end = end;
    }

    fn begin(&mut self, instr: InstrId) {
        self.instr = Some(instr);
        self.step(Step::Instr(instr), 0);
    }
}

//! Which bits of which locations an operand reads and writes.

use mir_model::ir::{FrameObject, Reg, RegClass, RegOperand, VReg};
use mir_model::meaning::{Key, Op};
use mir_model::target::{BitRange, Field, PhysReg, SubRegIdx};
use mir_syntax::ast::RegFlags;
use smallvec::{SmallVec, smallvec};

use super::Lowering;
use super::masks::Preserved;
use crate::validate::Side;
use crate::validate::frame::Placement;
use crate::validate::program::{Clobber, Loc, Step, Temp};

type Parts = SmallVec<[(Loc, BitRange); 2]>;

/// What a write does to the rest of its location.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rest {
    Kept,
    Undefined,
    /// The instruction says that it defines the rest, in a way that we do not know.
    Unknown,
}

/// What does the writing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writer {
    Instruction,
    /// It may yet be left out, so the old version cannot count on what the processor would do to the rest.
    Copy,
    /// It writes nothing, and only says so.
    Marker,
}

/// The value of a cell on entry.
pub(in crate::validate) fn entry_key(cell: PhysReg) -> Key {
    Key::of(("register", cell))
}

impl Lowering<'_, '_> {
    pub(super) fn read_bits(&mut self, loc: Loc, range: BitRange) -> Temp {
        let location = &mut self.program.locations[loc];
        location.read_bits = location.read_bits.max(range.end());
        self.step(Step::Read(loc, range.offset), range.bits)
    }

    pub(super) fn read_whole(&mut self, loc: Loc) -> Temp {
        self.read_bits(loc, BitRange::whole(self.program.locations[loc].bits))
    }

    pub(super) fn read_field(&mut self, field: Field) -> Temp {
        let loc = self.cell(field.cell);
        self.read_bits(loc, field.range)
    }

    pub(super) fn entry_value(&mut self, field: Field) -> Temp {
        let whole =
            self.apply(Op::Input(entry_key(field.cell)), self.function.subtarget.register_bits(field.cell), &[]);
        self.slice(whole, field.range.offset, field.range.bits)
    }

    /// The low `bits` of an operand. Those that it lacks are undefined.
    pub(super) fn read(&mut self, operand: &RegOperand, bits: u32) -> Option<Temp> {
        if operand.flags.contains(RegFlags::UNDEF) && !operand.is_def() && !self.reads_anyway(operand) {
            return Some(self.apply(Op::Undef, bits, &[]));
        }
        if operand.physical().is_some_and(|reg| self.is_zero(reg)) {
            return Some(self.apply(Op::Const(0), bits, &[]));
        }
        let mut left = bits;
        let mut values = SmallVec::<[Temp; 2]>::new();
        for (loc, range) in self.parts(operand)? {
            if left > 0 {
                values.push(self.read_bits(loc, BitRange { bits: range.bits.min(left), ..range }));
                left = left.saturating_sub(range.bits);
            }
        }
        let value = self.concat(&values);
        Some(self.fit(value, bits, Op::Undef))
    }

    /// Whether `undef` only means that a part of `operand` may be so: another part is an implicit use, or a copy of a
    /// tuple has just been split into moves.
    fn reads_anyway(&self, operand: &RegOperand) -> bool {
        let function = self.function;
        let Some((reg, instr)) = operand.physical().zip(self.instr) else { return false };
        let is_move =
            function.instrs[instr].opcode.is_some_and(|opcode| function.target().move_operands(opcode).len() > 0);
        is_move
            || function.reads(instr).any(|(_, it)| {
                it.is_implicit() && it.physical().is_some_and(|part| function.target().overlap(part, reg))
            })
    }

    pub(super) fn write(&mut self, operand: &RegOperand, value: Temp, writer: Writer) -> Option<()> {
        if operand.physical().is_some_and(|reg| self.function.subtarget.is_constant(reg)) {
            return Some(());
        }
        let parts = self.parts(operand)?;
        let value = self.fit(value, parts.iter().map(|(_, range)| range.bits).sum(), Op::Undef);
        let mut offset = 0;
        for (position, &(loc, range)) in parts.iter().enumerate() {
            let mut part = self.slice(value, offset, range.bits);
            offset += range.bits;
            let whole = self.program.locations[loc].bits;
            if range.bits < whole
                && writer != Writer::Marker
                && let Some(cleared) = self.cleared_bits(operand, loc, range)
            {
                let is_sure = writer == Writer::Instruction || self.program.side == Side::New;
                part =
                    self.fit(part, cleared.min(whole - range.offset), if is_sure { Op::Const(0) } else { Op::Undef });
            }
            let is_later_part = position > 0 && operand.vreg().is_some();
            let rest = if self.bits(part) == whole || is_later_part {
                Rest::Kept
            } else {
                self.rest(operand, loc, range, writer)
            };
            let filler = match rest {
                Rest::Kept => {
                    self.step(Step::Write(loc, range.offset, part), 0);
                    continue;
                }
                Rest::Undefined => Op::Undef,
                Rest::Unknown => Op::Unknown(Key::of(("rest", self.instr.map(|it| self.function.instrs[it].opcode)))),
            };
            let below = (range.offset > 0).then(|| self.apply(filler, range.offset, &[]));
            let low = self.concat(&below.into_iter().chain([part]).collect::<SmallVec<[_; 2]>>());
            let all = self.fit(low, whole, filler);
            self.step(Step::Write(loc, 0, all), 0);
        }
        Some(())
    }

    /// How many bits from the start of `range` the processor writes, if it clears some above it.
    fn cleared_bits(&self, operand: &RegOperand, loc: Loc, range: BitRange) -> Option<u32> {
        let function = self.function;
        let (subtarget, target) = (&function.subtarget, function.target());
        let names = Some(target.arch_tables().clearing_writes).filter(|names| !names.is_empty())?;
        // A virtual register is like any member of its class.
        let (field, room) =
            match (self.program.locations[loc].cell, operand.vreg().map(|vreg| function.vregs[vreg].class)) {
                (Some(cell), _) => (Field { cell, range }, subtarget.register_bits(cell)),
                (None, Some(RegClass::Class(class))) => {
                    let (whole, part) = target
                        .class_members(class)
                        .find_map(|reg| Some((reg, target.subreg(reg, operand.subreg?)?)))?;
                    let [field] = *subtarget.fields(part) else { return None };
                    (field, subtarget.fields(whole).iter().find(|it| it.cell == field.cell)?.range.bits)
                }
                _ => return None,
            };
        let mut low_parts = names.iter().filter_map(|name| target.subreg(field.cell, target.subreg_index(name)?));
        low_parts.any(|low| subtarget.fields(low) == [field]).then_some(room)
    }

    fn rest(&self, operand: &RegOperand, loc: Loc, range: BitRange, writer: Writer) -> Rest {
        let function = self.function;
        let (subtarget, target) = (&function.subtarget, function.target());
        let (Some(cell), Some(reg), Some(instr)) = (self.program.locations[loc].cell, operand.physical(), self.instr)
        else {
            return if operand.flags.contains(RegFlags::UNDEF) { Rest::Undefined } else { Rest::Kept };
        };
        let is_wider = |it: &RegOperand| {
            let mut fields = it.physical().into_iter().flat_map(|reg| subtarget.fields(reg));
            it.is_implicit() && fields.any(|field| field.cell == cell && field.range.bits > range.bits)
        };
        let wider = || function.regs(instr).map(|(_, it)| it).filter(|it| is_wider(it));
        let covers_units = || target.units(cell).all(|unit| target.has_unit(reg, unit));
        match (wider().any(RegOperand::is_def), self.program.side) {
            _ if wider().any(|it| !it.is_def() && it.reads()) => Rest::Kept,
            (true, Side::Old) => Rest::Undefined,
            _ if !covers_units() => Rest::Kept,
            (true, Side::New) if writer == Writer::Instruction => Rest::Unknown,
            _ => Rest::Undefined,
        }
    }

    pub(super) fn clears(&self, index: SubRegIdx) -> bool {
        self.function.target().arch_tables().clearing_writes.contains(&self.function.target().subreg_index_name(index))
    }

    fn is_zero(&self, reg: PhysReg) -> bool {
        let target = self.function.target();
        self.function.subtarget.is_constant(reg)
            && target
                .arch_tables()
                .zero_register
                .and_then(|name| target.register(name))
                .is_some_and(|zero| self.function.subtarget.fields(reg).len() == 1 && target.overlap(zero, reg))
    }

    fn parts(&mut self, operand: &RegOperand) -> Option<Parts> {
        let function = self.function;
        match operand.reg {
            Reg::Virtual(vreg) if !operand.has_unknown_subreg => {
                let loc = self.vreg(vreg)?;
                let whole = BitRange::whole(self.program.locations[loc].bits);
                let Some(index) = operand.subreg else { return Some(smallvec![(loc, whole)]) };
                let ranges = self.subreg_ranges(&RegOperand { subreg: None, ..*operand }, index)?;
                ranges.into_iter().map(|range| whole.contains(range).then_some((loc, range))).collect()
            }
            Reg::Physical(reg) => {
                let fields = function.subtarget.fields(reg);
                (!fields.is_empty()).then(|| fields.iter().map(|field| (self.cell(field.cell), field.range)).collect())
            }
            _ => None,
        }
    }

    /// Where `index` lies in the bits of `operand`.
    pub(super) fn subreg_ranges(&self, operand: &RegOperand, index: SubRegIdx) -> Option<SmallVec<[BitRange; 2]>> {
        let function = self.function;
        let (subtarget, target) = (&function.subtarget, function.target());
        let class = match (operand.reg, operand.subreg) {
            (Reg::Physical(reg), _) => return subtarget.ranges_within(reg, target.subreg(reg, index)?),
            (Reg::Virtual(vreg), outer) => match (function.vregs[vreg].class, outer) {
                (RegClass::Class(class), None) => Some(class),
                (RegClass::Class(class), Some(outer)) => target.subreg_class(class, outer),
                _ => None,
            },
            _ => None,
        };
        let stated = || {
            Some(smallvec![BitRange { offset: subtarget.subreg_offset(index)?, bits: subtarget.subreg_size(index)? }])
        };
        class.and_then(|class| subtarget.subreg_ranges(class, index)).or_else(stated)
    }

    fn vreg(&mut self, vreg: VReg) -> Option<Loc> {
        if self.vregs[vreg].is_none() {
            self.vregs[vreg] = Some(self.location(self.function.vreg_bits(vreg)?, None));
        }
        self.vregs[vreg]
    }

    pub(super) fn cell(&mut self, cell: PhysReg) -> Loc {
        self.cells.get(&cell).copied().unwrap_or_else(|| {
            let loc = self.location(self.function.subtarget.register_bits(cell), Some(entry_key(cell)));
            self.program.locations[loc].cell = Some(cell);
            self.cells.insert(cell, loc);
            loc
        })
    }

    /// The location of a private object.
    pub(super) fn slot(&mut self, object: FrameObject) -> Option<Loc> {
        let Placement::Private { bits, input } = *self.frame.objects.get(&object)? else { return None };
        if !self.slots.contains_key(&object) {
            // Each version may read another part of an argument.
            let loc = self.location(if input.is_some() { bits.next_multiple_of(512) } else { bits }, input);
            self.program.locations[loc].slot =
                if let FrameObject::Stack(number) = object { Some(number) } else { None };
            self.slots.insert(object, loc);
        }
        self.slots.get(&object).copied()
    }

    /// LLVM takes a reserved register to outlive a call, whatever the mask says.
    pub(super) fn clobbered_by(&self, mask: &Preserved) -> Clobber {
        let cells = self.program.locations.entries().filter_map(|(loc, it)| Some((loc, it.cell?, it.bits)));
        let unreserved = cells.filter(|&(_, cell, _)| !self.function.subtarget.is_reserved(cell));
        let kept = unreserved.map(|(loc, cell, bits)| (loc, mask.cells.get(&cell).copied(), bits));
        Clobber {
            kept: kept
                .filter(|&(_, kept, bits)| kept != Some(BitRange::whole(bits)))
                .map(|(loc, kept, _)| (loc, kept))
                .collect(),
            filler: if mask.is_guessed { Op::Unknown(Key::of("clobbered")) } else { Op::Undef },
        }
    }
}

//! The steps of an instruction, from its meaning.

use mir_model::ids::InstrId;
use mir_model::ir::{FrameObject, Includes, Instruction, Operand, Reg, RegOperand, Site};
use mir_model::meaning::{Address, Key, Meaning, Node, Op, Value, mask};
use mir_model::target::{BitRange, InstrFlags, PhysReg};
use mir_syntax::ast::{MemFlags, RegFlags};
use smallvec::SmallVec;

use super::masks::preserved;
use super::registers::Writer;
use super::{Lowering, TOKEN};
use crate::validate::Side;
use crate::validate::frame::Placement;
use crate::validate::program::{End, Loc, Step, Temp, world};

/// What an instruction does about the next one to run.
pub(super) enum Control {
    Continues,
    /// It goes to its block if this bit is set.
    Branch(Temp),
    Dispatch(Temp),
    Exit(End),
}

/// The result of each node that has been lowered.
type Results = SmallVec<[Option<Temp>; 16]>;

impl Lowering<'_, '_> {
    /// Returns the bit on which a conditional return or indirect branch depends, and does nothing else.
    pub(super) fn condition_of_exit(&mut self, instr: &Instruction<'_>, meaning: &Meaning) -> Option<Temp> {
        let results = self.values(instr, meaning, false)?;
        let of = |value: Value| results[value.node as usize];
        if let Some(guard) = meaning.guard {
            return of(guard);
        }
        let token = meaning
            .nodes
            .iter()
            .find_map(|(node, _)| if let Node::Act(it) | Node::Return(it) = *node { of(it) } else { None })?;
        Some(self.apply(Op::Result(u32::MAX), 1, &[token]))
    }

    /// Lowers all of `instr`. Unless it `is_guarded`, its guard is known to hold.
    pub(super) fn instruction(
        &mut self,
        instr: &Instruction<'_>,
        meaning: &Meaning,
        is_guarded: bool,
    ) -> Option<Control> {
        let results = self.values(instr, meaning, true)?;
        let of = |value: Value| results[value.node as usize];
        let guard = meaning.guard.filter(|_| is_guarded).and_then(of);
        let is_exit = instr.desc.flags.contains(InstrFlags::RETURN);
        let mut control = guard.map_or(Control::Continues, Control::Branch);
        let mut writes = SmallVec::<[(RegOperand, Temp); 2]>::new();
        let mut returned = None;
        for (node, _) in &meaning.nodes {
            match *node {
                Node::Store(address, value) => self.store(instr, meaning, &results, address, of(value)?, guard)?,
                Node::Act(token) => self.act(instr.id, of(token)?, guard),
                Node::SetOperand(index, value) => {
                    writes.push((*instr.reg(index)?, self.guarded(instr, index, of(value)?, guard)?))
                }
                Node::SetRegister(reg, value) => {
                    let value = match guard {
                        Some(guard) => self.chosen(guard, of(value)?, &physical(reg))?,
                        None => of(value)?,
                    };
                    writes.push((physical(reg), value));
                }
                Node::Branch(bit) => control = Control::Branch(of(bit)?),
                Node::Dispatch(address) => control = Control::Dispatch(of(address)?),
                Node::Return(token) => returned = of(token),
                _ => {}
            }
        }
        // A tail call's results are its caller's business.
        if !(is_exit && instr.desc.flags.contains(InstrFlags::CALL)) {
            self.clobber(instr)?;
            writes.iter().try_for_each(|(operand, value)| self.write(operand, *value, Writer::Instruction))?;
        }
        Some(returned.map_or(control, |token| Control::Exit(self.exit(instr.id, token))))
    }

    /// Lowers the nodes that have a result.
    fn values(&mut self, instr: &Instruction<'_>, meaning: &Meaning, notes_risks: bool) -> Option<Results> {
        let mut results = Results::new();
        let is_needed = meaning.needed();
        let is_risky = notes_risks && (self.program.side == Side::Old || !self.cannot_fault(instr.id));
        let mut memory = None;
        for ((node, bits), is_needed) in meaning.nodes.iter().zip(is_needed) {
            let all = |values: &[Value]| {
                values.iter().map(|it| results[it.node as usize]).collect::<Option<SmallVec<[_; 4]>>>()
            };
            let result = match node {
                _ if !is_needed => None,
                &Node::Operand(index) => match &instr.operands[index] {
                    Operand::Reg(operand) => Some(self.read(operand, *bits)?),
                    other => self.address_of(other.frame_object()?, *bits),
                },
                &Node::Register(reg) => Some(self.read(&physical(reg), *bits)?),
                Node::Apply(op, operands) => {
                    let operands = all(operands)?;
                    let result = self.apply(*op, *bits, &operands);
                    let loads = instr.desc.flags.contains(InstrFlags::MAY_LOAD)
                        && operands.last().copied() == memory
                        && memory.is_some();
                    if is_risky && !instr.desc.flags.intersects(InstrFlags::MAY_STORE | InstrFlags::CALL) && loads
                        || notes_risks && matches!(op, Op::Div(_) | Op::Rem(_)) && self.may_be_zero(operands[1])
                    {
                        self.step(Step::Risk(result), 0);
                    }
                    Some(result)
                }
                Node::AnyOf(values) => {
                    let values = self.list(all(values)?);
                    Some(self.step(Step::AnyOf(values), *bits))
                }
                Node::Memory => {
                    let all = self.memory(instr.id);
                    Some(*memory.insert(self.step(Step::Visible(all), TOKEN)))
                }
                &Node::Load(address) => Some(self.load(instr, meaning, &results, address, *bits, is_risky)?),
                _ => None,
            };
            results.push(result);
        }
        Some(results)
    }

    fn may_be_zero(&self, divisor: Temp) -> bool {
        !matches!(self.program.steps[divisor].0, Step::Apply(Op::Const(1..), _))
    }

    fn cannot_fault(&self, instr: InstrId) -> bool {
        let mut all = self.function.memory(instr);
        all.len() > 0 && all.all(|it| it.has_constant_base() || it.flags().contains(MemFlags::DEREFERENCEABLE))
    }

    fn memory(&mut self, instr: InstrId) -> Temp {
        if self.function.loads_constants(instr) { self.apply(Op::Undef, TOKEN, &[]) } else { self.read_whole(world()) }
    }

    /// Returns `None` for a private object, which has no address.
    fn address_of(&mut self, object: FrameObject, bits: u32) -> Option<Temp> {
        let pointer_bits = self.function.pointer_bits(0);
        let address = match *self.frame.objects.get(&object)? {
            Placement::Private { .. } => return None,
            Placement::Shared(key) => self.apply(Op::Object(key), pointer_bits, &[]),
            Placement::Opaque(key) => self.apply(Op::Unknown(key), pointer_bits, &[]),
            Placement::OnStack(offset) => {
                let top = self.entry_value(self.frame.stack_pointer?);
                self.offset(top, offset)
            }
        };
        Some(self.fit(address, bits, Op::Const(0)))
    }

    fn offset(&mut self, base: Temp, offset: i64) -> Temp {
        let bits = self.bits(base);
        if offset == 0 {
            return base;
        }
        let offset = self.apply(Op::Const(offset as u64 & mask(bits)), bits, &[]);
        self.apply(Op::Add, bits, &[base, offset])
    }

    /// The location and the first bit that `address` stands for, if it is that of a private object.
    fn private(&mut self, instr: &Instruction<'_>, meaning: &Meaning, address: Address) -> Option<(Loc, u32)> {
        let Node::Operand(index) = meaning.nodes[address.base.node as usize].0 else { return None };
        Some((self.slot(instr.operands[index].frame_object()?)?, address.offset.max(0) as u32 * 8))
    }

    fn load(
        &mut self,
        instr: &Instruction<'_>,
        meaning: &Meaning,
        results: &Results,
        address: Address,
        bits: u32,
        is_risky: bool,
    ) -> Option<Temp> {
        if let Some((loc, offset)) = self.private(instr, meaning, address) {
            let is_outside = address.offset < 0;
            return Some(if is_outside {
                self.apply(Op::Undef, bits, &[])
            } else {
                self.read_bits(loc, BitRange { offset, bits })
            });
        }
        let address = self.offset(results[address.base.node as usize]?, address.offset);
        let memory = self.memory(instr.id);
        if self.function.memory(instr.id).any(|access| access.is_load() && access.is_ordered()) {
            let token = self.apply(Op::Unknown(Key::of(("ordered load", bits))), TOKEN, &[address]);
            self.step(Step::Act(token), 0);
        }
        is_risky.then(|| self.step(Step::Risk(address), 0));
        Some(self.step(Step::Load { memory, address }, bits))
    }

    fn store(
        &mut self,
        instr: &Instruction<'_>,
        meaning: &Meaning,
        results: &Results,
        address: Address,
        value: Temp,
        guard: Option<Temp>,
    ) -> Option<()> {
        let bits = self.bits(value);
        if let Some((loc, offset)) = self.private(instr, meaning, address) {
            let value = guard.map_or(value, |guard| {
                let kept = self.read_bits(loc, BitRange { offset, bits });
                self.apply(Op::Select, bits, &[guard, value, kept])
            });
            self.step(Step::Write(loc, offset, value), 0);
            return Some(());
        }
        let address = self.offset(results[address.base.node as usize]?, address.offset);
        let is_ordered = self.function.memory(instr.id).any(|access| access.is_store() && access.is_ordered());
        if is_ordered || guard.is_some() {
            let token = self.apply(Op::Unknown(Key::of(("store", is_ordered))), TOKEN, &[address, value]);
            self.act(instr.id, token, guard);
        } else {
            self.step(Step::Store { address, value }, 0);
        }
        Some(())
    }

    fn act(&mut self, instr: InstrId, token: Temp, guard: Option<Temp>) {
        let token = guard.map_or(token, |guard| self.apply(Op::Unknown(Key::of("guarded")), TOKEN, &[guard, token]));
        let token = match self.frame.stack_pointer {
            Some(field)
                if self.frame.calls_see_stack
                    && self.function.is_call(instr)
                    && !self.function.instrs[instr].flags.contains(InstrFlags::RETURN) =>
            {
                let top = self.read_field(field);
                self.apply(Op::Unknown(Key::of("call")), TOKEN, &[token, top])
            }
            _ => token,
        };
        self.step(Step::Act(token), 0);
        if let Some(field) = self
            .frame
            .stack_pointer
            .filter(|_| self.function.is_call(instr) && !self.function.instrs[instr].flags.contains(InstrFlags::RETURN))
        {
            let top = self.read_field(field);
            self.step(Step::Call(top), 0);
        }
    }

    /// What the result at `index` is, if it is `value` only where `guard` holds.
    fn guarded(&mut self, instr: &Instruction<'_>, index: usize, value: Temp, guard: Option<Temp>) -> Option<Temp> {
        let Some(guard) = guard else { return Some(value) };
        let tied = instr.regs().find(|(_, it)| it.tied_to == Some(index as u16));
        self.chosen(guard, value, tied.map_or(instr.reg(index)?, |(_, it)| it))
    }

    fn chosen(&mut self, guard: Temp, value: Temp, otherwise: &RegOperand) -> Option<Temp> {
        let kept = self.read(otherwise, self.bits(value))?;
        Some(self.apply(Op::Select, self.bits(value), &[guard, value, kept]))
    }

    fn clobber(&mut self, instr: &Instruction<'_>) -> Option<()> {
        if instr.includes(Includes::MASK) {
            let mask = self.mask(instr.id)?;
            self.step(Step::Clobber(mask), 0);
        }
        Some(())
    }

    /// The position of the mask of `call` among those of the program.
    pub(super) fn mask(&mut self, call: InstrId) -> Option<usize> {
        let function = self.function;
        let index = function.operands(call).iter().position(|it| matches!(it, Operand::Mask(_)))?;
        let text = function.operand_text(call, index);
        self.masks.iter().position(|it| it.0 == text).or_else(|| {
            self.masks.push((text, preserved(function, Site::new(call, index))?));
            Some(self.masks.len() - 1)
        })
    }

    /// Before the frame is laid out, the stack pointer stands for the bottom of any call frame. So it is raised by what
    /// is going to be pushed.
    pub(super) fn make_room(&mut self, bytes: i64) -> Option<()> {
        let pointer = physical(self.function.subtarget.stack_pointer()?);
        let top = self.read(&pointer, self.function.operand_bits(&pointer)?)?;
        let raised = self.offset(top, bytes);
        self.write(&pointer, raised, Writer::Instruction)
    }

    /// Gives the registers that the prologue is yet to set the values that they will have.
    pub(super) fn anticipate_prologue(&mut self) -> Option<()> {
        for &(field, offset) in &self.frame.anticipated {
            let value = match offset {
                Some(offset) => {
                    let top = self.entry_value(field);
                    self.offset(top, offset)
                }
                None => self.apply(Op::Unknown(Key::of(("frame", field.cell))), field.range.bits, &[]),
            };
            self.write(&physical(self.function.subtarget.register_of(field)), value, Writer::Instruction)?;
        }
        Some(())
    }

    fn exit(&mut self, instr: InstrId, token: Temp) -> End {
        let mut all = vec![self.read_whole(world()), token];
        let frame = self.frame;
        for &field in frame.stack_pointer.iter().chain(&frame.callee_saved) {
            all.push(if frame.is_laid_out { self.read_field(field) } else { self.entry_value(field) });
        }
        End::Exit(instr, self.apply(Op::Unknown(Key::of("exit")), TOKEN, &all))
    }
}

pub(super) fn physical(reg: PhysReg) -> RegOperand {
    RegOperand {
        reg: Reg::Physical(reg),
        flags: RegFlags::empty(),
        subreg: None,
        has_unknown_subreg: false,
        tied_to: None,
    }
}

//! The words in which a meaning is written down.

use std::cell::{Cell, RefCell};

use mir_syntax::ast::{FloatType, RefKind};
use smallvec::SmallVec;

use super::{Address, FlagSource, Key, Node, Op, Sign, Test, Value, mask, signed};
use crate::ir::{Function, Instruction, Operand, Reg, Site, SymbolBase};
use crate::target::{Opcode, PhysReg};

/// What stands at a position of the instruction that is described.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The operand with this position in the instruction as it is written.
    Operand(usize),
    /// A folded load or store at this address.
    Memory(Value),
    /// A part of a predicate that has been read.
    Hidden,
}

pub(crate) struct Builder<'a> {
    pub(crate) instr: &'a Instruction<'a>,
    /// That of the form with registers, if a load or store is folded.
    pub(super) opcode: Opcode,
    /// One for each explicit operand of that form.
    pub(super) places: SmallVec<[Place; 8]>,
    nodes: RefCell<Vec<(Node, u32)>>,
    /// An operand was not of the kind that the description took it for.
    has_failed: Cell<bool>,
}

/// The instruction.
impl<'a> Builder<'a> {
    pub(super) fn new(instr: &'a Instruction<'a>, mut nodes: Vec<(Node, u32)>) -> Self {
        nodes.clear();
        let places = (0..instr.explicit).map(Place::Operand).collect();
        Self { instr, opcode: instr.opcode, places, nodes: nodes.into(), has_failed: false.into() }
    }

    pub(super) fn finish(self) -> Vec<(Node, u32)> {
        self.nodes.into_inner()
    }

    /// Leaves no trace of a description that fails.
    pub(super) fn attempt(&self, describe: impl FnOnce(&Self) -> Option<()>) -> bool {
        let before = self.nodes.borrow().len();
        self.has_failed.set(false);
        let has_succeeded = describe(self).is_some() && !self.has_failed.get();
        if !has_succeeded {
            self.nodes.borrow_mut().truncate(before);
        }
        has_succeeded
    }

    pub(super) fn has_node(&self, is_wanted: impl Fn(&Node) -> bool) -> bool {
        self.nodes.borrow().iter().any(|(node, _)| is_wanted(node))
    }

    pub(crate) fn function(&self) -> &'a Function {
        self.instr.function
    }

    pub(crate) fn name(&self) -> &'static str {
        self.function().target().opcode_name(self.opcode)
    }

    /// How many explicit operands there are.
    pub(crate) fn count(&self) -> usize {
        self.places.len()
    }

    pub(crate) fn hide(&mut self, index: usize) {
        self.places[index] = Place::Hidden;
    }

    pub(crate) fn operand(&self, index: usize) -> Option<&'a Operand> {
        match *self.places.get(index)? {
            Place::Operand(written) => self.instr.operands.get(written),
            _ => None,
        }
    }

    pub(crate) fn imm(&self, index: usize) -> Option<i64> {
        self.operand(index)?.imm()
    }

    pub(crate) fn physical(&self, index: usize) -> Option<PhysReg> {
        self.operand(index)?.reg()?.physical()
    }

    pub(crate) fn is_noreg(&self, index: usize) -> bool {
        self.operand(index).and_then(Operand::reg).is_some_and(|it| it.reg == Reg::None)
    }

    /// How many bits of a register operand the instruction can see.
    pub(crate) fn bits(&self, index: usize) -> Option<u32> {
        let subtarget = &self.function().subtarget;
        let class = subtarget.operand_class(self.opcode, index);
        match (*self.places.get(index)?, class, self.physical(index)) {
            (Place::Memory(_), class, _) => Some(subtarget.class_bits(class?)),
            (_, Some(class), Some(reg)) => Some(subtarget.bits_as(reg, class)),
            // A register that has a class may be wider than its type.
            (_, None, None)
                if self.instr.generic.is_some()
                    && let Some(ty) = self.instr.ty(index).filter(|ty| ty.lanes == 0 && !ty.is_pointer()) =>
            {
                Some(ty.element)
            }
            (_, class, _) => {
                let own = self.function().operand_bits(self.operand(index)?.reg()?)?;
                let seen = class.map(|class| subtarget.class_size(class)).filter(|&size| size >= 8);
                let is_narrower = |&size: &u32| size < own && class.is_some_and(|it| subtarget.class_bits(it) == size);
                Some(seen.filter(is_narrower).unwrap_or(own))
            }
        }
    }

    /// The low `bits` of a register, a number or an address.
    pub(crate) fn get(&self, index: usize, bits: u32) -> Value {
        match self.places.get(index) {
            Some(&Place::Operand(written)) => self.written(written, bits),
            Some(&Place::Memory(address)) => self.load(address, bits),
            _ => self.fail(bits),
        }
    }

    /// All that the instruction can see of a register.
    pub(crate) fn whole(&self, index: usize) -> Value {
        self.bits(index).map_or_else(|| self.fail(1), |bits| self.get(index, bits))
    }

    pub(super) fn written(&self, index: usize, bits: u32) -> Value {
        let function = self.function();
        match self.instr.operands[index] {
            Operand::Reg(operand) if operand.reg == Reg::None => self.apply(Op::Undef, bits, &[]),
            Operand::Reg(_) | Operand::Frame(_) => self.push(Node::Operand(index), bits),
            _ if bits > 64 => self.fail(bits),
            Operand::Imm(value) if function.target_flags(Site::new(self.instr.id, index)).is_none() => {
                self.constant(value, bits)
            }
            Operand::Int { value, .. } => self.constant(value, bits),
            Operand::Float { ty: FloatType::Double, double } => self.constant(double as i64, bits),
            Operand::Float { ty: FloatType::Float, double } if !f64::from_bits(double).is_nan() => {
                self.constant((f64::from_bits(double) as f32).to_bits().into(), bits)
            }
            Operand::Symbol(symbol) => {
                let symbol = &function.literals.symbols[symbol];
                match (&symbol.base, &symbol.flags) {
                    (SymbolBase::Global(name), None) => {
                        let object = self.apply(Op::Object(Key::of(name)), function.pointer_bits(0), &[]);
                        self.offset(self.zext(object, bits), symbol.offset)
                    }
                    _ => self.apply(Op::Unknown(self.key_of(index)), bits, &[]),
                }
            }
            _ => self.fail(bits),
        }
    }

    /// Stands for an operand that is no register, as it is written at `index`.
    pub(super) fn key_of(&self, index: usize) -> Key {
        self.function().operand_key(Site::new(self.instr.id, index))
    }

    pub(crate) fn set(&self, index: usize, value: Value) {
        match self.places.get(index) {
            Some(&Place::Memory(address)) => self.store(address, value),
            Some(&Place::Operand(written)) if self.instr.reg(written).is_some_and(|it| it.is_def()) => {
                self.emit(Node::SetOperand(written, value));
            }
            _ => _ = self.fail(1),
        }
    }

    pub(crate) fn register(&self, name: &str) -> Value {
        let subtarget = &self.function().subtarget;
        let Some(reg) = subtarget.target().register(name) else { return self.fail(1) };
        self.push(Node::Register(reg), subtarget.register_bits(reg))
    }

    pub(crate) fn set_register(&self, name: &str, value: Value) {
        match self.function().target().register(name) {
            Some(reg) => self.emit(Node::SetRegister(reg, value)),
            None => _ = self.fail(1),
        }
    }

    pub(crate) fn emit(&self, node: Node) {
        self.push(node, 0);
    }

    pub(super) fn push(&self, node: Node, bits: u32) -> Value {
        let mut nodes = self.nodes.borrow_mut();
        nodes.push((node, bits));
        Value { node: nodes.len() as u32 - 1, bits }
    }

    fn fail(&self, bits: u32) -> Value {
        self.has_failed.set(true);
        self.push(Node::Apply(Op::Undef, SmallVec::new()), bits.max(1))
    }
}

/// Values.
impl Builder<'_> {
    pub(crate) fn apply(&self, op: Op, bits: u32, operands: &[Value]) -> Value {
        let has_odd_width = || {
            let may_differ = matches!(op, Op::Shl | Op::Shr(_));
            operands.iter().any(|it| it.bits > 64 || (!may_differ && it.bits != operands[0].bits))
        };
        if bits == 0 || (op.is_arithmetic() && (bits > 64 || has_odd_width())) {
            return self.fail(bits);
        }
        self.push(Node::Apply(op, operands.into()), bits)
    }

    pub(crate) fn constant(&self, value: i64, bits: u32) -> Value {
        self.apply(Op::Const(value as u64 & mask(bits)), bits, &[])
    }

    /// One whose result is as wide as `a`.
    pub(crate) fn op(&self, op: Op, a: Value, b: Value) -> Value {
        self.apply(op, a.bits, &[a, b])
    }

    pub(crate) fn with(&self, op: Op, a: Value, b: i64) -> Value {
        self.op(op, a, self.constant(b, a.bits))
    }

    pub(crate) fn offset(&self, base: Value, offset: i64) -> Value {
        if offset == 0 { base } else { self.with(Op::Add, base, offset) }
    }

    pub(crate) fn not(&self, value: Value) -> Value {
        self.with(Op::Xor, value, -1)
    }

    pub(crate) fn not_if(&self, is_inverted: bool, value: Value) -> Value {
        if is_inverted { self.not(value) } else { value }
    }

    pub(crate) fn negate(&self, value: Value) -> Value {
        self.op(Op::Sub, self.constant(0, value.bits), value)
    }

    /// A shift of a processor that takes the amount modulo `modulus`.
    pub(crate) fn shift(&self, op: Op, value: Value, amount: Value, modulus: u32) -> Value {
        self.op(op, value, self.with(Op::And, amount, i64::from(modulus) - 1))
    }

    pub(crate) fn rotate_right(&self, value: Value, amount: i64) -> Value {
        match amount.rem_euclid(value.bits.into()) as u32 {
            0 => value,
            low => self.concat(&[self.slice(value, low, value.bits - low), self.slice(value, 0, low)]),
        }
    }

    pub(crate) fn slice(&self, value: Value, offset: u32, bits: u32) -> Value {
        match offset.checked_add(bits) {
            _ if offset == 0 && bits == value.bits => value,
            Some(end) if end <= value.bits => self.apply(Op::Slice(offset), bits, &[value]),
            _ => self.fail(bits),
        }
    }

    pub(crate) fn concat(&self, parts: &[Value]) -> Value {
        self.apply(Op::Concat, parts.iter().map(|part| part.bits).sum(), parts)
    }

    /// Extends `value`, or cuts it to `bits`.
    pub(crate) fn extend(&self, sign: Sign, value: Value, bits: u32) -> Value {
        match sign {
            _ if bits <= value.bits => self.slice(value, 0, bits),
            Sign::Unsigned => self.concat(&[value, self.constant(0, bits - value.bits)]),
            Sign::Signed => self.apply(Op::Sext, bits, &[value]),
        }
    }

    pub(crate) fn zext(&self, value: Value, bits: u32) -> Value {
        self.extend(Sign::Unsigned, value, bits)
    }

    pub(crate) fn sext(&self, value: Value, bits: u32) -> Value {
        self.extend(Sign::Signed, value, bits)
    }

    pub(crate) fn compare(&self, op: Op, a: Value, b: Value) -> Value {
        self.apply(op, 1, &[a, b])
    }

    pub(crate) fn select(&self, condition: Value, chosen: Value, otherwise: Value) -> Value {
        if chosen.bits != otherwise.bits {
            return self.fail(chosen.bits);
        }
        self.apply(Op::Select, chosen.bits, &[condition, chosen, otherwise])
    }

    pub(crate) fn set_flags(&self, register: &str, source: FlagSource, operands: &[Value]) {
        let subtarget = &self.function().subtarget;
        let bits = subtarget.target().register(register).map_or(0, |reg| subtarget.register_bits(reg));
        self.set_register(register, self.apply(Op::Flags(source), bits, operands));
    }

    pub(crate) fn holds(&self, register: &str, (test, is_inverted): (Test, bool)) -> Value {
        self.not_if(is_inverted, self.apply(Op::Holds(test), 1, &[self.register(register)]))
    }

    pub(crate) fn load(&self, address: Value, bits: u32) -> Value {
        if bits == 0 { self.fail(1) } else { self.push(Node::Load(self.split(address)), bits) }
    }

    pub(crate) fn store(&self, address: Value, value: Value) {
        self.emit(Node::Store(self.split(address), value));
    }

    /// An ordinary return, which also pops `bytes` of the caller's stack.
    pub(crate) fn plain_return(&self, bytes: i64) {
        super::tabled::describe_return(self, Key::of(bytes));
    }

    fn split(&self, address: Value) -> Address {
        let nodes = self.nodes.borrow();
        if let (Node::Apply(Op::Add, parts), _) = &nodes[address.node as usize]
            && let (Node::Apply(Op::Const(offset), _), bits) = nodes[parts[1].node as usize]
        {
            return Address { base: parts[0], offset: signed(offset, bits) };
        }
        Address { base: address, offset: 0 }
    }
}

impl Function {
    /// Stands for an operand that is no register, and is equal for one that means the same in another version of the
    /// function.
    pub fn operand_key(&self, site: Site) -> Key {
        let literals = &self.literals;
        let own = match *self.operand(site) {
            Operand::Symbol(symbol) => match &literals.symbols[symbol] {
                symbol @ crate::ir::Symbol { base: SymbolBase::Constant(number), .. } => {
                    match self.object(RefKind::Constant, *number).filter(|it| !it.contents.is_empty()) {
                        Some(constant) => Key::of((&self.text[constant.contents], symbol.offset, &symbol.flags)),
                        None => Key::of(symbol),
                    }
                }
                symbol => Key::of(symbol),
            },
            Operand::WideInt { bits, value } => Key::of((bits, &literals.wide[value])),
            Operand::FloatBits { ty, bits } => Key::of((ty, &literals.wide[bits])),
            Operand::Intrinsic { name, .. } => Key::of(&literals.names[name]),
            Operand::ShuffleMask(lanes) => Key::of(&literals.shuffles[lanes]),
            Operand::Block(block) => {
                Key::of(block.map(|block| self.ir_block_name(block).ok_or(self.block_syntax(block).number)))
            }
            Operand::Mask(crate::ir::Mask::Custom(list)) | Operand::LiveOut(list) => {
                Key::of(&literals.register_lists[list])
            }
            // A dump numbers its nodes anew in each printing.
            Operand::Metadata(_) => Key::of(()),
            Operand::Anonymous | Operand::Cfi(_) => Key::of(self.operand_text(site.instr, site.index as usize)),
            plain => Key::of(plain),
        };
        Key::of((own, self.target_flags(site)))
    }
}

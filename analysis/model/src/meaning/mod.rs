//! What an instruction does, as a short list of [operations](Op) on its operands.
//!
//! Generic opcodes have their defined meaning, and `arch` gives that of the common integer instructions of some targets.
//! Any other instruction is an [unknown function](Op::Unknown) of what it reads, in one form for all the ways in which
//! LLVM's tables let it be written. The opcodes that only move values between registers, such as `COPY` and `PHI`, are
//! left to the reader.

mod builder;
mod generic;
mod op;
mod tabled;

use mir_syntax::ast::Llt;
use smallvec::SmallVec;

pub(crate) use self::builder::Builder;
pub use self::generic::POISON_FLAGS;
pub use self::op::{FlagSource, FloatOp, Key, Op, Sign, Test, mask, mix, signed};
use crate::ir::{Function, InstrId, Instruction, Reg, RegClass, RegOperand, VReg};
use crate::target::PhysReg;

/// The result of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub node: u32,
    pub bits: u32,
}

/// All reads come before all writes, whatever the order of the nodes.
#[derive(Clone, Debug)]
pub enum Node {
    /// The low bits of a register operand, or the address of a frame object.
    Operand(usize),
    Register(PhysReg),
    Apply(Op, SmallVec<[Value; 3]>),
    /// These are one value, written in several ways.
    AnyOf(SmallVec<[Value; 3]>),
    /// As this instruction finds it. It is `undef` for memory that never changes.
    Memory,
    Load(Address),
    Store(Address, Value),
    /// It does what the value stands for, which can be seen from outside.
    Act(Value),
    SetOperand(usize, Value),
    SetRegister(PhysReg, Value),
    /// It goes to its block if this bit is set.
    Branch(Value),
    /// It goes to this address, or to this entry of its jump table.
    Dispatch(Value),
    /// It returns. The value stands for the kind of return, with its operands.
    Return(Value),
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
}

#[derive(Default)]
pub struct Meaning {
    /// Each with the width of its result.
    pub nodes: Vec<(Node, u32)>,
    /// The instruction does nothing unless this bit is set.
    pub guard: Option<Value>,
}

impl Meaning {
    /// Replaces this by the meaning of `instr`.
    pub fn read(&mut self, instr: &Instruction<'_>) {
        let mut builder = Builder::new(instr, std::mem::take(&mut self.nodes));
        let semantics = instr.function.target().arch_tables().semantics;
        self.guard = semantics.guard(&mut builder);
        let describe = |builder: &Builder<'_>| match instr.generic {
            Some(generic) => builder.attempt(|it| generic::describe(it, generic)),
            None => builder.attempt(tabled::describe_move) || builder.attempt(|it| semantics.describe(it)),
        };
        let is_known = describe(&builder) || tabled::unfold(&mut builder) && describe(&builder);
        if is_known || builder.attempt(tabled::describe_slot_move) {
            tabled::describe_other_results(&builder);
        } else {
            tabled::describe_unknown(&builder);
        }
        self.nodes = builder.finish();
    }

    /// For each node, whether anything that the instruction does depends on it.
    pub fn needed(&self) -> SmallVec<[bool; 32]> {
        let mut needed: SmallVec<[bool; 32]> = self.nodes.iter().map(|&(_, bits)| bits == 0).collect();
        self.guard.iter().for_each(|guard| needed[guard.node as usize] = true);
        for (position, (node, _)) in self.nodes.iter().enumerate().rev() {
            if needed[position] || matches!(node, Node::Load(_)) {
                needed[position] = true;
                node.operands().for_each(|operand| needed[operand.node as usize] = true);
            }
        }
        needed
    }
}

impl Node {
    /// An address comes first.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        let (address, rest): (_, &[Value]) = match self {
            Self::Operand(_) | Self::Register(_) | Self::Memory => (None, &[]),
            Self::Apply(_, all) | Self::AnyOf(all) => (None, all),
            Self::Load(address) => (Some(address.base), &[]),
            Self::Store(address, value) => (Some(address.base), std::slice::from_ref(value)),
            Self::Act(value)
            | Self::SetOperand(_, value)
            | Self::SetRegister(_, value)
            | Self::Branch(value)
            | Self::Dispatch(value)
            | Self::Return(value) => (None, std::slice::from_ref(value)),
        };
        address.into_iter().chain(rest.iter().copied())
    }
}

/// What the instructions of one architecture do.
pub(crate) trait Semantics: Sync {
    /// Returns `None` for an instruction that it does not know. The builder shows a folded load as a register.
    fn describe(&self, _: &Builder<'_>) -> Option<()> {
        None
    }

    /// The address that these operands of a folded load or store give.
    fn address(&self, _: &Builder<'_>, _operands: std::ops::Range<usize>) -> Option<Value> {
        None
    }

    /// Whether an unknown instruction may do the same with another value at `index`.
    fn may_ignore(&self, _: &Builder<'_>, _index: usize) -> bool {
        false
    }

    /// The source that the immediate at `index` negates, or picks a part of. The two change places together, and the
    /// instruction's other immediates hold for either order.
    fn modified_source(&self, _: &Builder<'_>, _index: usize) -> Option<usize> {
        None
    }

    /// The condition of a predicated instruction. It hides the predicate's operands from the builder.
    fn guard(&self, _: &mut Builder<'_>) -> Option<Value> {
        None
    }
}

/// Of an architecture whose instructions are all unknown.
impl Semantics for () {}

impl Function {
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.target().arch().pointer_bits(&self.subtarget, address_space)
    }

    pub fn element_bits(&self, ty: Llt) -> u32 {
        if ty.is_pointer() { self.pointer_bits(ty.element) } else { ty.element }
    }

    /// The size of a scalable vector counts twice, as that of its register does.
    pub fn vreg_bits(&self, vreg: VReg) -> Option<u32> {
        let info = &self.vregs[vreg];
        let bits = match (info.class, info.ty) {
            (RegClass::Class(class), _) => self.subtarget.class_bits(class),
            (_, Some(ty)) => {
                self.element_bits(ty).checked_mul(u32::from(ty.lanes.max(1)) << u32::from(ty.is_scalable))?
            }
            _ => return None,
        };
        (1..=MOST_BITS).contains(&bits).then_some(bits)
    }

    /// How many bits an operand names.
    pub fn operand_bits(&self, operand: &RegOperand) -> Option<u32> {
        match (operand.reg, operand.subreg) {
            (Reg::Physical(reg), _) => Some(self.subtarget.register_bits(reg)),
            (Reg::Virtual(vreg), None) => self.vreg_bits(vreg),
            (Reg::Virtual(vreg), Some(index)) => match self.vregs[vreg].class {
                RegClass::Class(class) => {
                    Some(self.subtarget.subreg_ranges(class, index)?.iter().map(|it| it.bits).sum())
                }
                _ => self.subtarget.subreg_size(index),
            },
            _ => None,
        }
    }

    /// Whether `instr` loads only memory that never changes.
    pub fn loads_constants(&self, instr: InstrId) -> bool {
        self.memory(instr).len() > 0 && self.memory(instr).all(|access| access.is_immutable())
    }
}

/// No register is wider.
pub const MOST_BITS: u32 = 1 << 16;

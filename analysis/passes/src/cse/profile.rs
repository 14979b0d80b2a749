//! What an instruction computes, as a list of terms that can be hashed and compared.
//!
//! This is `GISelInstProfileBuilder`'s profile, with registers replaced by their values. Flags, classes and banks
//! are left out, as two instructions that differ in them can still be merged.

use mir_model::ir::{Function, InstrId, Operand, Reg, RegOperand, Site, VReg};
use mir_model::target::{PhysReg, SubRegIdx};
use mir_syntax::ast::{AccessMetadata, ElementKind, Llt, MemSize, RegFlags};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Term<'a> {
    /// A virtual result.
    Result(Option<Shape>),
    /// The size of a memory access.
    Access(Option<Shape>),
    /// The `!range` metadata of an access.
    Range(&'a str),
    Sets(PhysReg),
    /// The first register to hold this value.
    Value(VReg, Option<SubRegIdx>),
    /// A virtual register that holds different values at different places.
    Variable(VReg, Option<SubRegIdx>),
    Physical(PhysReg),
    /// Any value will do, so the original's does. A defined value would not be served by it.
    Undefined(Option<VReg>, Option<PhysReg>),
    NoRegister,
    /// An operand that is no register, with its target flags.
    Literal(Operand, Option<&'a str>),
    /// The text of an operand that the target lacks.
    Unknown(&'a str),
}

/// A type or a size, in a form that has an order.
type Shape = (u32, u16, ElementKind, bool);

impl Term<'_> {
    /// Whether this tells the form of the result, rather than what it is computed from.
    pub(super) fn is_shape(&self) -> bool {
        matches!(self, Self::Result(..) | Self::Sets(_) | Self::Access(_) | Self::Range(_))
    }
}

/// Fills `terms` with one term per operand, then those of the memory operands. `value` is `None` for a variable.
pub(super) fn describe<'a>(
    function: &'a Function,
    instr: InstrId,
    value: impl Fn(VReg) -> Option<VReg>,
    terms: &mut Vec<Term<'a>>,
) {
    terms.clear();
    terms.extend(function.operands(instr).iter().enumerate().map(|(index, operand)| match operand {
        Operand::Reg(operand) if operand.reg != Reg::Unknown => register(function, operand, &value),
        Operand::Reg(_) | Operand::Anonymous => Term::Unknown(function.operand_text(instr, index)),
        _ => Term::Literal(*operand, function.target_flags(Site::new(instr, index))),
    }));
    for access in function.memory(instr) {
        terms.push(Term::Access(match access.size() {
            MemSize::Type(ty) => Some(shape(ty.untyped())),
            MemSize::Bytes(bytes) => {
                u32::try_from(bytes.saturating_mul(8)).ok().map(|bits| (bits, 0, ElementKind::Scalar, false))
            }
            MemSize::Unknown => None,
        }));
        terms.extend(access.metadata(AccessMetadata::Range).map(Term::Range));
    }
}

/// Orders the operands that commute. Each step is a swap that keeps the result.
pub(super) fn commute(function: &Function, instr: InstrId, terms: &mut [Term<'_>]) {
    let Some(pairs) = function.desc(instr).map(|desc| desc.commutable_pairs()) else { return };
    let operands = function.operands(instr).len();
    for (first, second) in pairs {
        if second < operands && terms[first] > terms[second] {
            terms.swap(first, second);
        }
    }
}

fn register<'a>(function: &Function, operand: &RegOperand, value: impl Fn(VReg) -> Option<VReg>) -> Term<'a> {
    match operand.reg {
        Reg::Virtual(vreg) if operand.is_def() => Term::Result(function.vregs[vreg].ty.map(shape)),
        Reg::Physical(reg) if operand.is_def() => Term::Sets(reg),
        Reg::None | Reg::Unknown => Term::NoRegister,
        _ if operand.flags.contains(RegFlags::UNDEF) => Term::Undefined(operand.vreg(), operand.physical()),
        Reg::Physical(reg) => Term::Physical(reg),
        Reg::Virtual(vreg) => {
            value(vreg).map_or(Term::Variable(vreg, operand.subreg), |value| Term::Value(value, operand.subreg))
        }
    }
}

fn shape(ty: Llt) -> Shape {
    (ty.element, ty.lanes, ty.kind, ty.is_scalable)
}

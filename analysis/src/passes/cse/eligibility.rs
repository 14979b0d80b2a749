//! Whether one instruction, seen alone, is a function of its operands.

use mir_syntax::ast::{Bundle, MemFlags, MemOperand, MemSource, MiFlags, OperandKind, Ordering};
use mir_syntax::{TokenKind, yaml};
use rustc_hash::FxHashSet;

use super::Obstacle;
use crate::ids::InstrId;
use crate::ir::{Function, Reg, Role};
use crate::target::{InstrFlags, Intrinsic};

const ACTS: InstrFlags = InstrFlags::SIDE_EFFECTS.union(InstrFlags::MAY_STORE).union(InstrFlags::NOT_DUPLICABLE);

/// Whether `instr` yields a value and has to do with a virtual register. Allocated code is left out, because it relies
/// on state that no operand shows, such as the x87 stack, IT blocks and hazard distances.
pub(super) fn is_computation(function: &Function, instr: InstrId) -> bool {
    let info = function.instrs[instr];
    matches!(info.role, Role::Other | Role::RegSequence | Role::InsertSubreg | Role::ExtractSubreg)
        && !info.flags.intersects(InstrFlags::CALL | InstrFlags::TERMINATOR)
        && function.regs(instr).any(|(_, operand)| operand.is_def())
        && function.regs(instr).any(|(_, operand)| operand.vreg().is_some())
}

/// The fixed stack objects that never change. A tail call may overwrite any of them.
pub(super) fn immutable_objects(function: &Function) -> FxHashSet<u32> {
    let is_set = |node: &yaml::Node, key| node.get(key).and_then(yaml::Node::boolean) == Some(true);
    let has_tail_call = function.syntax.header_value("frameInfo").is_some_and(|frame| is_set(frame, "hasTailCall"));
    let objects = function.syntax.header_value("fixedStack").filter(|_| !has_tail_call);
    let immutable = objects.into_iter().flat_map(yaml::Node::items).filter(|object| is_set(object, "isImmutable"));
    immutable.filter_map(|object| object.get("id")?.scalar()?.parse().ok()).collect()
}

pub(super) fn check(function: &Function, immutable: &FxHashSet<u32>, instr: InstrId) -> Result<(), Obstacle> {
    let (info, written) = (function.instrs[instr], function.instr_syntax(instr));
    if info.is_opaque {
        return Err(Obstacle::Unknown);
    }
    if info.flags.intersects(ACTS) {
        return Err(Obstacle::SideEffects);
    }
    let memory = function.memory(instr);
    if info.flags.contains(InstrFlags::MAY_LOAD) && memory.is_empty() {
        return Err(Obstacle::MutableLoad);
    }
    memory.iter().try_for_each(|access| check_access(access, immutable))?;
    if info.flags.contains(InstrFlags::MAY_RAISE_FP_EXCEPTION) && !written.flags.contains(MiFlags::NO_FP_EXCEPT) {
        return Err(Obstacle::FpException);
    }
    if written.bundle != Bundle::Outside {
        return Err(Obstacle::Bundled);
    }
    // A guard that is kept in a register may be spilled where an overflow reaches it, and a token names a place.
    let name = function.opcode_name(instr);
    if name == "LOAD_STACK_GUARD" || name.starts_with("CONVERGENCECTRL_") {
        return Err(Obstacle::SideEffects);
    }
    if written.flags.contains(MiFlags::NO_MERGE) || has_marker(function, instr) {
        return Err(Obstacle::Marked);
    }
    check_registers(function, instr)?;
    function.operand_syntax(instr).iter().try_for_each(|operand| {
        let text = || &function.text[operand.range];
        match operand.kind {
            OperandKind::Intrinsic => check_intrinsic(function, text()),
            OperandKind::NamedMask | OperandKind::CustomMask | OperandKind::AbbreviatedMask => {
                Err(Obstacle::SideEffects)
            }
            // A dump prints different nameless things alike.
            OperandKind::Opaque => Err(Obstacle::Unknown),
            OperandKind::McSymbol if text().contains("<mcsymbol >") => Err(Obstacle::Unknown),
            OperandKind::BlockAddress if text().contains("<badref>") => Err(Obstacle::Unknown),
            _ => Ok(()),
        }
    })
}

fn check_access(access: &MemOperand, immutable: &FxHashSet<u32>) -> Result<(), Obstacle> {
    let is_constant = match access.source {
        MemSource::ConstantPool | MemSource::Got | MemSource::JumpTable => true,
        MemSource::FixedStackObject(number) => immutable.contains(&number),
        _ => false,
    };
    if access.flags.contains(MemFlags::STORE) {
        Err(Obstacle::SideEffects)
    } else if access.flags.contains(MemFlags::VOLATILE) || !matches!(access.ordering, None | Some(Ordering::Unordered))
    {
        Err(Obstacle::OrderedLoad)
    } else if is_constant || access.flags.contains(MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE) {
        Ok(())
    } else if access.flags.contains(MemFlags::INVARIANT) {
        Err(Obstacle::UnsafeLoad)
    } else {
        Err(Obstacle::MutableLoad)
    }
}

fn check_registers(function: &Function, instr: InstrId) -> Result<(), Obstacle> {
    function.regs(instr).try_for_each(|(index, operand)| match operand.reg {
        Reg::Unknown => Err(Obstacle::Unknown),
        _ if operand.has_unknown_subreg => Err(Obstacle::Unknown),
        Reg::Virtual(vreg) if operand.is_def() && (operand.is_partial() || function.defs(vreg).len() > 1) => {
            Err(Obstacle::SharedResult(vreg))
        }
        Reg::Physical(reg) if operand.is_def() && !operand.is_implicit() => {
            let declared = function.desc(instr).and_then(|desc| desc.operand(index));
            let is_incidental = function.subtarget.is_constant(reg) || declared.is_some_and(|it| it.is_optional_def);
            if is_incidental { Ok(()) } else { Err(Obstacle::PhysicalResult(reg)) }
        }
        _ => Ok(()),
    })
}

fn check_intrinsic(function: &Function, operand: &str) -> Result<(), Obstacle> {
    let name = operand.split_once('@').map_or("", |(_, name)| name.trim_end_matches([')', ' ']).trim_matches('"'));
    match function.target().intrinsic(name) {
        None => Err(Obstacle::Unknown),
        Some(it) if it.intersects(Intrinsic::SIDE_EFFECTS | Intrinsic::WRITES_MEMORY) => Err(Obstacle::SideEffects),
        Some(it) if it.contains(Intrinsic::READS_MEMORY) => Err(Obstacle::MutableLoad),
        Some(_) => Ok(()),
    }
}

fn has_marker(function: &Function, instr: InstrId) -> bool {
    let attachments = &function.text[function.attachments(instr)];
    !attachments.is_empty()
        && mir_syntax::tokens(attachments, 0).any(|token| {
            token.kind == TokenKind::Word
                && (token.text.ends_with("-symbol")
                    || matches!(token.text, "heap-alloc-marker" | "pcsections" | "mmra" | "cfi-type"))
        })
}

//! Which of LLVM's two mechanisms would remove a common subexpression.
//!
//! MachineCSE also asks the target whether an instruction is as cheap as a move. Only the opcode's flag is known here.

use mir_model::ids::{Id, InstrId, ids};
use mir_model::ir::{Function, RegClass, Role, VReg};
use mir_model::target::{Generic, InstrFlags};
use rustc_hash::FxHashSet;

use super::{CommonSubexpr, Facts, availability};

/// When GlobalISel's `CSEMIRBuilder` reuses an opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalIsel {
    /// `CSEConfigConstantOnly`.
    Always,
    /// `CSEConfigFull`.
    Optimising,
}

/// What MachineCSE does with a common subexpression, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MachineCse {
    Removes,
    NotSsa,
    Optnone,
    Unreachable,
    PhysicalTooFar,
    Convergent,
    Cheap,
    OnlyCopied,
    FeedsPhi,
}

/// The opcodes are those for which LLVM 22's two configurations answer `shouldCSEOpc` with yes.
pub(super) fn level(function: &Function, instr: InstrId) -> Option<GlobalIsel> {
    use Generic::*;
    match function.instrs[instr].generic? {
        Constant | FConstant | ImplicitDef => Some(GlobalIsel::Always),
        Add | Sub | Mul | SDiv | UDiv | SRem | URem | And | Or | Xor | Shl | LShr | AShr | Extract | UnmergeValues
        | BuildVector | BuildVectorTrunc | AnyExt | Sext | Zext | Trunc | SextInReg | Select | PtrAdd | FAdd | FSub
        | FMul | FDiv | FAbs | FMinnum | FMaxnum | FMinnumIeee | FMaxnumIeee => Some(GlobalIsel::Optimising),
        _ => None,
    }
}

/// `None` unless the two have the same GlobalISel profile, which takes in the block, the flags and the classes.
pub fn global_isel(function: &Function, subexpr: CommonSubexpr) -> Option<GlobalIsel> {
    let CommonSubexpr { instr, original, .. } = subexpr;
    let class = |vreg: VReg| function.vregs[vreg].class;
    let is_narrowed = |(a, b)| {
        class(a) != class(b) && [a, b].iter().any(|&it| matches!(class(it), RegClass::Class(_) | RegClass::Bank(_)))
    };
    let is_equal = function.parent(instr) == function.parent(original)
        && function.instr_syntax(instr).flags == function.instr_syntax(original).flags
        && function.virtual_sources(instr).eq(function.virtual_sources(original))
        && !subexpr.results(function).any(is_narrowed);
    if is_equal { level(function, instr) } else { None }
}

pub fn machine_cse(facts: &Facts, subexpr: CommonSubexpr) -> MachineCse {
    let function = &facts.function;
    if !function.is_ssa {
        MachineCse::NotSsa
    } else if function.origin.is_optnone {
        MachineCse::Optnone
    } else if !function.cfg.is_reachable(function.parent(subexpr.instr)) {
        MachineCse::Unreachable
    } else if function.instrs[subexpr.instr].flags.contains(InstrFlags::CONVERGENT)
        && function.parent(subexpr.instr) != function.parent(subexpr.original)
    {
        MachineCse::Convergent
    } else if depends_on_physical(facts, subexpr) && !is_within_sight(function, subexpr) {
        MachineCse::PhysicalTooFar
    } else {
        let mut objections = subexpr.results(function).filter_map(|pair| objection(function, subexpr, pair));
        objections.next().unwrap_or(MachineCse::Removes)
    }
}

/// LLVM passes over a register that no operand in the function defines, and over the uses that the target calls
/// ignorable.
fn depends_on_physical(facts: &Facts, subexpr: CommonSubexpr) -> bool {
    let function = &facts.function;
    let target = function.target();
    let read = function.reads(subexpr.instr).filter_map(|(_, operand)| operand.physical());
    let mut read = read.filter(|&reg| {
        !availability::is_constant(function, reg)
            && Some(target.register_name(reg)) != target.arch_tables().ignorable_use
    });
    subexpr.available.is_some()
        || read.any(|reg| !function.subtarget.is_reserved(reg) || facts.reaching_defs().is_defined(reg))
}

fn is_within_sight(function: &Function, subexpr: CommonSubexpr) -> bool {
    let look_ahead = function.target().arch_tables().cse_look_ahead;
    let (from, to) = (function.parent(subexpr.original), function.parent(subexpr.instr));
    let count = |span| ids::<InstrId>(span).filter(|&instr| !function.is_debug(instr)).count();
    let (start, end) = (subexpr.original.index() + 1, subexpr.instr.index());
    if from == to {
        return count(start..end) < look_ahead;
    }

    function.cfg.predecessors(to) == [from]
        && count(start..function.span(from).end) + count(function.span(to).start..end) < look_ahead
}

/// MachineCSE's reasons to spare the register allocator a longer live range.
fn objection(function: &Function, subexpr: CommonSubexpr, (kept, removed): (VReg, VReg)) -> Option<MachineCse> {
    let role = |instr: InstrId| function.instrs[instr].role;
    let users = |vreg| function.uses(vreg).iter().map(|site| site.instr).filter(|&user| !function.is_debug(user));
    let kept_users: FxHashSet<_> = users(kept).collect();
    let (from, to) = (function.parent(subexpr.original), function.parent(subexpr.instr));
    let is_near = from == to || function.cfg.successors(from).contains(&to);
    if users(removed).all(|user| kept_users.contains(&user)) {
        None
    } else if function.instrs[subexpr.instr].flags.contains(InstrFlags::CHEAP_AS_A_MOVE) && !is_near {
        Some(MachineCse::Cheap)
    } else if function.virtual_sources(subexpr.instr).next().is_none()
        && users(removed).all(|user| matches!(role(user), Role::Copy | Role::SubregToReg))
    {
        Some(MachineCse::OnlyCopied)
    } else {
        let feeds_phi = users(kept).any(|user| function.is_phi(user));
        (feeds_phi && users(kept).all(|user| function.parent(user) != to)).then_some(MachineCse::FeedsPhi)
    }
}

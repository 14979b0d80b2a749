//! What a hover says about a common subexpression, its original, a look-alike, and a function's common subexpressions.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;
use mir_model::ir::{Function, Impurity, InstrId, Reg, RegClass};
use mir_model::target::InstrFlags;
use mir_passes::cse::{self, CommonSubexpr, GlobalIsel, MachineCse, Obstacle};
use mir_passes::options::CseMode;
use mir_syntax::ast::MiFlags;

use super::saving;
use crate::{Links, View, code, cycles, list, number, plural};

pub(super) fn instruction(view: &View<'_>, instr: InstrId) -> Vec<String> {
    let subexprs = view.common_subexprs();
    if let Some(&subexpr) = subexprs.at(instr) {
        return vec![explain(view, subexpr)];
    }
    let later: Vec<_> = subexprs.all.iter().filter(|subexpr| subexpr.original == instr).collect();
    let links = || list(later.iter().map(|subexpr| view.instr_link(subexpr.instr)));
    let recomputed = (!later.is_empty()).then(|| format!("**Recomputed by** {}", links()));
    let refused = cse::look_alike(view, instr).map(|found| {
        let (subject, at) = if found.is_in_earlier { ("the earlier one", found.earlier) } else { ("it", instr) };
        let reason = reason(view, at, subject, found.obstacle);
        format!("**Not a common subexpression** of {}: {reason}.", view.instr_link(found.earlier))
    });
    recomputed.into_iter().chain(refused).collect()
}

/// The function's common subexpressions by opcode, the commonest first.
pub(super) fn counts(view: &View<'_>) -> Option<String> {
    let all = Some(&view.common_subexprs().all).filter(|all| !all.is_empty())?;
    let mut by_opcode = BTreeMap::<_, (usize, InstrId)>::new();
    for subexpr in all {
        by_opcode.entry(view.function.opcode_name(subexpr.instr)).or_insert((0, subexpr.instr)).0 += 1;
    }
    let rows = by_opcode.into_iter().sorted_by_key(|&(_, (count, _))| std::cmp::Reverse(count));
    let rows = rows.map(|(opcode, (count, first))| {
        format!("{count} × {}", view.link(opcode, view.function.instr_syntax(first).range))
    });
    let title = plural(all.len(), "common subexpression");
    Some(format!("**{title}**: {}\n\n- Removal saves: {}", list(rows), savings(view, all)))
}

fn explain(view: &View<'_>, subexpr: CommonSubexpr) -> String {
    let function = &view.function;
    let mut text = format!("**Recomputes** {}\n", view.instr_link(subexpr.original));
    _ = write!(text, "\n- Saves: {}", savings(view, &[subexpr]));
    _ = write!(text, "\n- LLVM: {}", mechanism(view, subexpr));
    _ = write!(text, "\n- Legal: {}", legality(view, subexpr).join("; "));
    if let Some((kept, removed)) = subexpr.results(function).next()
        && let Some([before, after]) = view.live_range_extension(kept, removed)
    {
        _ = write!(text, "\n- Live range of {}: ", code(function.vreg_name(kept)));
        _ = match before.instrs == after.instrs {
            true => write!(text, "no longer than now"),
            false => write!(text, "{} → {} instructions", before.instrs, after.instrs),
        };
        if before.blocks != after.blocks {
            _ = write!(text, ", {} → {} blocks", before.blocks, after.blocks);
        }
        if let Some((before, after)) = before.peak.zip(after.peak) {
            let (old, new) = (before.registers, after.registers);
            let change = if old == new { format!("stays at {old}") } else { format!("goes {old} → {new}") };
            _ = write!(text, "; the {} peak {change}", code(before.set));
            text.extend(after.limit.map(|limit| format!(" of {limit}")));
        }
    }
    let changes = changes(function, subexpr);
    if !changes.is_empty() {
        _ = write!(text, "\n- The fix {}", changes.join(", and "));
    }
    text
}

fn legality(view: &View<'_>, subexpr: CommonSubexpr) -> Vec<String> {
    let function = &view.function;
    let home = function.parent(subexpr.original);
    let info = function.instrs[subexpr.instr];
    let sorted_sources = |instr| function.virtual_sources(instr).sorted();
    let mut operands = match sorted_sources(subexpr.instr).eq(sorted_sources(subexpr.original)) {
        true => "the same operands",
        false => "the same values, through copies or other common subexpressions",
    }
    .to_owned();
    operands.extend(subexpr.is_commuted.then_some(", commuted"));
    let mut reasons = vec![operands];
    reasons.push(match home == info.block {
        true => "the original is earlier in the block".to_owned(),
        false => format!("the original's block {} dominates this one", view.block_link(home)),
    });
    reasons.push(match function.memory(subexpr.instr).len() == 0 {
        true => "no side effects".to_owned(),
        false => "the memory never changes".to_owned(),
    });
    for (_, operand) in function.regs(subexpr.instr) {
        let Some(reg) = operand.physical().filter(|&reg| !function.subtarget.is_constant(reg)) else { continue };
        let state = match (operand.is_def(), subexpr.available) {
            (false, _) => "reads the same at both",
            (true, None) => "is not read afterwards",
            (true, Some(_)) => "still holds what the original set",
        };
        reasons.push(format!("{} {state}", code(function.physical_name(reg))));
    }
    reasons
}

fn mechanism(view: &View<'_>, subexpr: CommonSubexpr) -> String {
    let function = &view.function;
    let machine = match cse::machine_cse(view, subexpr) {
        MachineCse::Removes => "would remove it",
        MachineCse::NotSsa => "does not run on this function, which is not in SSA form",
        MachineCse::Optnone => "skips this `optnone` function",
        MachineCse::Unreachable => "does not visit unreachable blocks",
        MachineCse::PhysicalTooFar => "would keep it, as it follows physical registers only a short way",
        MachineCse::Convergent => "would keep it, as it is convergent and the original is in another block",
        MachineCse::Cheap => "would keep it, as it is as cheap as a move and the original is not near",
        MachineCse::OnlyCopied => "would keep it, as it reads no virtual register and is only copied",
        MachineCse::FeedsPhi => "would keep it, as the original feeds a PHI and is not used in this block",
    };
    match cse::global_isel(function, subexpr) {
        Some(GlobalIsel::Always) => "GlobalISel's `CSEMIRBuilder` would reuse the original, even at `-O0`".to_owned(),
        Some(GlobalIsel::Optimising) => "GlobalISel's `CSEMIRBuilder` would reuse the original, above `-O0`".to_owned(),
        None if function.instrs[subexpr.instr].flags.contains(InstrFlags::GENERIC) => {
            format!("GlobalISel's `CSEMIRBuilder` misses it; `machine-cse` {machine}")
        }
        None => format!("`machine-cse` {machine}"),
    }
}

fn savings(view: &View<'_>, subexprs: &[CommonSubexpr]) -> String {
    let frequency = |subexpr: CommonSubexpr| view.frequency(view.function.parent(subexpr.instr));
    let Some(((once, mark), (weighted, _))) =
        saving(&view.function, subexprs, |_| 1.0).zip(saving(&view.function, subexprs, frequency))
    else {
        return format!("{}, of unknown cost", plural(subexprs.len(), "instruction"));
    };
    let mut text = format!("{mark}{}", cycles(once));
    if number(weighted) != number(once) {
        _ = write!(text, ", or {mark}{} per call by frequency", number(weighted));
    }
    text
}

/// What the fix changes on the original.
fn changes(function: &Function, subexpr: CommonSubexpr) -> Vec<String> {
    let lost = subexpr.lost_flags(function);
    let words: Vec<_> = MiFlags::WORDS.iter().filter(|(_, flag)| lost.contains(*flag)).map(|it| code(it.0)).collect();
    let mut changes = Vec::new();
    if !words.is_empty() {
        changes.push(format!("drops {} from the original, as this instruction lacks it", words.join(", ")));
    }
    for (kept, removed) in subexpr.results(function) {
        let class = function.vregs[kept].class;
        if let Some(RegClass::Class(common)) = cse::common_class(function, class, function.vregs[removed].class)
            && class != RegClass::Class(common)
        {
            let name = function.target().class_name(common);
            changes.push(format!("narrows {} to {}", code(function.vreg_name(kept)), code(name)));
        }
    }
    changes
}

/// `subject` is the word for `instr`.
fn reason(view: &View<'_>, instr: InstrId, subject: &str, obstacle: Obstacle) -> String {
    let function = &view.function;
    let opcode = code(function.opcode_name(instr));
    match obstacle {
        Obstacle::Impure(Impurity::Unknown) if function.instrs[instr].opcode.is_none() => {
            format!("{opcode} is unknown, so it may read, write or trap")
        }
        Obstacle::Impure(Impurity::Unknown) => format!("{subject} has a part that is unknown or does not parse"),
        Obstacle::Impure(Impurity::SideEffects) => format!("{subject} has effects besides its result"),
        Obstacle::Impure(Impurity::OrderedLoad) => format!("{subject} is a volatile or atomic load"),
        Obstacle::Impure(Impurity::MutableLoad) => format!(
            "{subject} loads memory that may change; only loads of constants and `dereferenceable invariant` loads \
             are merged"
        ),
        Obstacle::Impure(Impurity::UnsafeLoad) => {
            format!("{subject} is `invariant` but not `dereferenceable`, and LLVM asks for both")
        }
        Obstacle::Impure(Impurity::FpException) => {
            format!("{subject} may raise a floating-point exception, as it lacks `nofpexcept`")
        }
        Obstacle::Bundled => format!("{subject} is part of a bundle"),
        Obstacle::Marked => "a symbol, a marker, `nomerge` or a frame flag sets one of them apart".to_owned(),
        Obstacle::PhysicalResult(reg) => {
            format!("{subject} writes the physical register {}", code(function.physical_name(reg)))
        }
        Obstacle::SharedResult(vreg) => {
            format!("{} is not defined once, whole and before its uses", code(function.vreg_name(vreg)))
        }
        Obstacle::Mode => match view.options.cse_mode {
            CseMode::Constants => "the CSE mode `constants` takes only equal constants in one block".to_owned(),
            _ => "the CSE mode `globalisel` takes only GlobalISel's opcodes, with equal profiles in one block".into(),
        },
        Obstacle::Swapped if function.instrs[instr].flags.contains(InstrFlags::COMMUTABLE) => format!(
            "its operands are swapped. LLVM calls {opcode} commutable, but this swap is not known to keep the result \
             unless the opcode or an immediate changes with it"
        ),
        Obstacle::Swapped => format!("its operands are in another order, and {opcode} does not commute"),
        Obstacle::Shapes => "they differ in the type, bank or class of a result, or in a memory operand".to_owned(),
        Obstacle::NotDominated => "that one does not run on every path to this one".to_owned(),
        Obstacle::UncertainFlow => "a broken line or an unknown name hides some of the control flow".to_owned(),
        Obstacle::SideExit => "that one follows a call or an `asm goto` that may leave its block early".to_owned(),
        Obstacle::Convergent => {
            "it is convergent or makes a lane mask, and other threads may be active here".to_owned()
        }
        Obstacle::ModeChanged(change) => {
            format!("{} lies between them, and sets a mode that the result may depend on", view.instr_link(change))
        }
        Obstacle::Changed(reg, write) => {
            let name = match reg {
                Reg::Physical(reg) => code(function.physical_name(reg)),
                Reg::Virtual(vreg) => code(function.vreg_name(vreg)),
                Reg::None | Reg::Unknown => "a register".to_owned(),
            };
            format!("it reads {name}, which {} may change in between", view.instr_link(write))
        }
        Obstacle::LiveResult(reg, write) => {
            let fate = match write {
                Some(write) => format!("{} overwrites the earlier value", view.instr_link(write)),
                None => "the earlier value cannot be kept until here".to_owned(),
            };
            format!("the {} that it sets may be read, and {fate}", code(function.physical_name(reg)))
        }
        Obstacle::TooFar => "too many blocks lie between them to check the registers that it reads".to_owned(),
    }
}

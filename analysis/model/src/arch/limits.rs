//! The limits that the description has for each operand.

use itertools::Itertools;

use super::{Check, Violation, ViolationKind};
use crate::ir::{Function, Instruction, Operand};
use crate::target::{Limit, Refusals, RefusedValues};

/// A message lists at most this many ranges of accepted values.
const SHOWN_RANGES: usize = 3;

pub fn rule(function: &Function) -> Check<'_> {
    if function.is_mode_guessed() {
        return Box::new(|instr| on_every_cpu(instr).or_else(|| unencodable(instr)));
    }
    Box::new(|instr| {
        let limits = || function.subtarget.limits(instr.opcode);
        limits().find_map(|limit| check(instr, &limit)).or_else(|| unencodable(instr)).or_else(|| {
            let is_lacking =
                !function.origin.is_other_version && limits().any(|it| it.refusals.contains(Refusals::ENCODING));
            let reason = || {
                format!("{} has no encoding for `{}`, so it cannot be emitted", function.subtarget.cpu(), instr.name())
            };
            is_lacking.then(|| ViolationKind::UnavailableOpcode.at(Violation::OPCODE, reason()))
        })
    })
}

/// Another LLVM may have other operands, or encode them otherwise.
fn unencodable(instr: &Instruction<'_>) -> Option<Violation> {
    let function = instr.function;
    let mut limits = function.target().encoding_limits(instr.opcode).take_while(|_| !function.origin.is_other_version);
    limits.find_map(|limit| check(instr, &limit)).map(|found| Violation { kind: ViolationKind::Unencodable, ..found })
}

/// Where the CPU is not known, only what every CPU refuses counts.
fn on_every_cpu(instr: &Instruction<'_>) -> Option<Violation> {
    let mut found = None;
    for mut limits in instr.function.target().all_limits(instr.opcode) {
        found = Some(limits.find_map(|limit| check(instr, &limit))?);
    }
    found
}

fn check(instr: &Instruction<'_>, limit: &Limit) -> Option<Violation> {
    let index = limit.operand.filter(|&index| index < instr.explicit)?;
    let refuses = |refusal| limit.refusals.contains(refusal);
    let name = || instr.name();
    let wrong_kind = |wanted| {
        let reason = format!("`{}` takes {wanted} here, not `{}`", name(), instr.text(index));
        Some(ViolationKind::OperandKind.at(index, reason))
    };
    // The extractor tried none of these: an offset from a frame object, which is split later; an implicit operand that
    // is tied; and one literal in two places.
    let is_untried = || {
        instr.operands.iter().any(|it| it.frame_object().is_some())
            || instr.regs().any(|(_, it)| it.is_implicit() && it.tied_to.is_some())
    };
    let is_lone_literal = |value| {
        (instr.function.target().arch_tables().is_literal)(value)
            && instr.operands.iter().filter(|operand| operand.imm() == Some(value)).count() == 1
    };
    match instr.operands[index] {
        Operand::Reg(_) if refuses(Refusals::REGISTER) => wrong_kind("an immediate"),
        Operand::Block(_) if refuses(Refusals::BLOCK) => wrong_kind("an immediate"),
        Operand::Imm(_) if refuses(Refusals::IMMEDIATE) => wrong_kind("a register"),
        Operand::Imm(value) if refuses(Refusals::LITERAL) && is_lone_literal(value) => {
            Some(refuse_literal(instr, index))
        }
        Operand::Imm(value) => {
            let values = limit.values.filter(|values| values.contains(value) && !is_untried())?;
            let mut others = (0..32).filter(|other| limit.conditions >> other & 1 != 0);
            let reason = || match accepted(values) {
                Some(accepted) => format!("`{}` takes {accepted} here, not {value}", name()),
                None => format!("`{}` cannot take {value} here", name()),
            };
            others.all(|other| instr.imm(other) == Some(0)).then(|| ViolationKind::DescribedRange.at(index, reason()))
        }
        _ => None,
    }
}

/// `0 to 4095`, or `None` if it would be a long list. LLVM reads some values as 32 bits, so only those count.
fn accepted(refused: RefusedValues) -> Option<String> {
    let ranges = refused.ranges().filter(|range| *range.end() >= i32::MIN.into() && *range.start() <= i32::MAX.into());
    let is_bounded =
        refused.ranges().any(|it| it.contains(&(-1 << 30))) && refused.ranges().any(|it| it.contains(&(1 << 30)));
    // The negative values of a narrow field are also accepted as 16 bits without a sign.
    let gaps = ranges.tuple_windows().filter(|(below, above)| *below.end() < 1 << 15 || *above.start() != 1 << 16);
    let gaps = gaps.map(|(below, above)| {
        match (below.end().saturating_add(refused.step), above.start().saturating_sub(refused.step)) {
            (low, high) if low == high => low.to_string(),
            (low, high) => format!("{low} to {high}"),
        }
    });
    let gaps = gaps.collect_vec();
    let step = if refused.step > 1 { format!(" in steps of {}", refused.step) } else { String::new() };
    (is_bounded && (1..=SHOWN_RANGES).contains(&gaps.len())).then(|| gaps.join(" or ") + &step)
}

pub(super) fn refuse_literal(instr: &Instruction<'_>, index: usize) -> Violation {
    let reason =
        format!("`{}` takes no literal here, and {} is not an inline constant", instr.name(), instr.text(index));
    ViolationKind::DescribedRange.at(index, reason)
}

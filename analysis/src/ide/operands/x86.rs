//! x86's condition codes and its five-part address.

use super::{Condition, Slot, condition};
use crate::target::{Opcode, Subtarget};

/// The operands of an address, each with what to write for its absence.
pub(in super::super) const ADDRESS_PARTS: [(&str, Option<&str>); 5] = [
    ("base", None),
    ("scale", Some("1")),
    ("index", Some("$noreg")),
    ("displacement", Some("0")),
    ("segment", Some("$noreg")),
];

/// By their encoding, which is also LLVM's number.
pub(super) const CONDITIONS: [Condition; 16] = [
    condition("o", "overflow", "OF = 1"),
    condition("no", "no overflow", "OF = 0"),
    condition("b", "below", "CF = 1"),
    condition("ae", "above or equal", "CF = 0"),
    condition("e", "equal", "ZF = 1"),
    condition("ne", "not equal", "ZF = 0"),
    condition("be", "below or equal", "CF = 1 or ZF = 1"),
    condition("a", "above", "CF = 0 and ZF = 0"),
    condition("s", "negative", "SF = 1"),
    condition("ns", "not negative", "SF = 0"),
    condition("p", "parity even", "PF = 1"),
    condition("np", "parity odd", "PF = 0"),
    condition("l", "less", "SF ≠ OF"),
    condition("ge", "greater or equal", "SF = OF"),
    condition("le", "less or equal", "ZF = 1 or SF ≠ OF"),
    condition("g", "greater", "ZF = 0 and SF = OF"),
];

/// The position of the address's base. The operand types cannot tell, since `LEA` does not mark its address as memory.
pub(in super::super) fn address_operand(subtarget: &Subtarget, opcode: Opcode) -> Option<usize> {
    let target = subtarget.target();
    let segments = target.class("segment_reg").filter(|_| target.arch() == "x86")?;
    let class = |index| subtarget.operand_class(opcode, index);
    (0..target.desc(opcode).operands().len().saturating_sub(4)).find(|&base| {
        class(base + 4) == Some(segments) && class(base + 2).is_some() && class(base + 1).or(class(base + 3)).is_none()
    })
}

pub(super) fn name_address(subtarget: &Subtarget, opcode: Opcode, slots: &mut [Slot]) {
    let Some(base) = address_operand(subtarget, opcode) else { return };
    for (slot, (name, neutral)) in slots[base..].iter_mut().zip(ADDRESS_PARTS) {
        (slot.name, slot.neutral) = (name, neutral);
    }
}

/// `$fs:[base + index*4 + 16]`, from the parts as written. An absent register is empty.
pub(in super::super) fn address([base, scale, index, displacement, segment]: [&str; 5]) -> String {
    let scaled = if scale == "1" || index.is_empty() { index.to_owned() } else { format!("{index}*{scale}") };
    let mut sum = [base, &scaled].into_iter().filter(|term| !term.is_empty()).collect::<Vec<_>>().join(" + ");
    match displacement.strip_prefix('-') {
        _ if sum.is_empty() => sum += displacement,
        Some(size) => sum.extend([" - ", size]),
        None if displacement == "0" => {}
        None => sum.extend([" + ", displacement]),
    }
    format!("{segment}{}[{sum}]", if segment.is_empty() { "" } else { ":" })
}

//! Execution domains: blend and shuffle immediates, and registers that bar a rewrite.

use super::X86;
use crate::arch::{Execution, ExecutionDomains, Model, Rewrite};
use crate::ir::{Function, InstrId, Reg, RegClass};
use crate::target::{Domain, DomainSet, Opcode};

impl ExecutionDomains for X86 {
    fn name(&self, domain: Domain) -> &'static str {
        ["single", "double", "integer"][domain.index()]
    }

    fn execution(&self, model: Model<'_>, instr: InstrId, opcode: Opcode, of_opcode: Execution) -> Execution {
        let Execution { domain, mut choices } = of_opcode;
        if choices.is_empty() {
            if model.function.target().opcode_name(opcode) == "MOVHLPSrr" && has_equal_inputs(model.function, instr) {
                choices = DomainSet::of(Domain::SINGLE).with(Domain::DOUBLE);
            }
            return Execution { domain, choices };
        }
        for choice in choices.iter().filter(|&choice| choice != domain) {
            let Some(rewrite) = self.rewrite(model, instr, opcode, choice) else {
                choices = choices.without(choice);
                continue;
            };
            if !registers_fit(model.function, instr, opcode, rewrite.opcode) {
                choices = choices.without(choice);
                // Without AVX-512DQ the floating-point logic is VEX-encoded, and LLVM calls what does not fit it hard.
                if choices.only().is_some() {
                    choices = DomainSet::default();
                }
            }
        }
        Execution { domain, choices }
    }

    fn rewrite(&self, model: Model<'_>, instr: InstrId, opcode: Opcode, domain: Domain) -> Option<Rewrite> {
        let function = model.function;
        let target = model.function.target();
        let name = target.opcode_name(opcode);
        // With equal inputs, these two both repeat the high half.
        if matches!(name, "MOVHLPSrr" | "UNPCKHPDrr") && domain != Domain::INTEGER && has_equal_inputs(function, instr)
        {
            let opcode = target.opcode(if domain == Domain::SINGLE { "MOVHLPSrr" } else { "UNPCKHPDrr" })?;
            return Some(Rewrite { instr, opcode, immediate: None });
        }
        let new = model.table.replacement(opcode, domain)?;
        let last = target.desc(opcode).operands().len().checked_sub(1)?;
        let old_value = || function.operands(instr).get(last)?.imm();
        let value = match blend_lanes(name) {
            _ if new == opcode => None,
            Some(lanes) => Some(rescale_blend(old_value()?, lanes, blend_lanes(target.opcode_name(new))?)?),
            None if name == "SHUFPDrri" => Some(shufps_immediate(old_value()?)),
            None => None,
        };
        Some(Rewrite { instr, opcode: new, immediate: value.map(|value| (last, value)) })
    }
}

fn has_equal_inputs(function: &Function, instr: InstrId) -> bool {
    let whole = |index: usize| Some(function.operands(instr).get(index)?.reg().filter(|o| !o.is_partial())?.reg);
    whole(0).is_some() && whole(1).is_some() && whole(1) == whole(2)
}

/// Whether each register of `instr` is of the class that `new` wants in its place.
fn registers_fit(function: &Function, instr: InstrId, old: Opcode, new: Opcode) -> bool {
    let target = function.target();
    function.regs(instr).all(|(index, operand)| {
        let is_changed = |&class: &_| Some(class) != function.subtarget.operand_class(old, index);
        let Some(wanted) = function.subtarget.operand_class(new, index).filter(is_changed) else { return true };
        match operand.reg {
            Reg::Physical(reg) => target.class_contains(wanted, reg),
            Reg::Virtual(vreg) => {
                !operand.is_partial()
                    && matches!(function.vregs[vreg].class, RegClass::Class(class) if target.is_subclass(class, wanted))
            }
            Reg::None => true,
            Reg::Unknown => false,
        }
    })
}

/// The number of lanes that a blend's immediate chooses among.
fn blend_lanes(name: &str) -> Option<u32> {
    let (element, form) = name.strip_prefix('V').unwrap_or(name).split_at_checked(7)?;
    let lanes = match element {
        "BLENDPD" => 2,
        "BLENDPS" | "PBLENDD" => 4,
        "PBLENDW" => 8,
        _ => return None,
    };
    Some(if form.starts_with('Y') { 2 * lanes } else { lanes })
}

/// The immediate that chooses the same bytes with `to` lanes as `mask` does with `from`, if there is one.
fn rescale_blend(mask: i64, from: u32, to: u32) -> Option<i64> {
    // With sixteen lanes, both halves read the same eight bits.
    let chooses = |lane: u32| mask >> (lane % 8) & 1;
    (0..to.min(8)).try_fold(0, |new, lane| {
        let first = lane * from / to;
        let agree = (first..(lane + 1) * from / to).all(|old| chooses(old) == chooses(first));
        agree.then(|| new | chooses(first) << lane)
    })
}

/// Each bit of `SHUFPD` picks a double, which for `SHUFPS` is singles 0 and 1, or 2 and 3.
fn shufps_immediate(mask: i64) -> i64 {
    let pair = |bit: i64| if bit & 1 == 0 { 0b01_00 } else { 0b11_10 };
    pair(mask) | pair(mask >> 1) << 4
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of 16 equal parts of the register come from the second input.
    fn parts(mask: i64, lanes: u32) -> Vec<i64> {
        (0..16).map(|part| mask >> (part * lanes / 16 % 8) & 1).collect()
    }

    #[test]
    fn a_blend_is_rescaled_exactly_when_some_immediate_chooses_the_same_bytes() {
        for (from, to) in [2, 4, 8, 16].into_iter().flat_map(|from| [2, 4, 8].map(|to| (from, to))) {
            for mask in -128..256 {
                let same = (0..1 << to).find(|&new| parts(new, to) == parts(mask, from));
                assert_eq!(rescale_blend(mask, from, to), same, "{mask} from {from} to {to} lanes");
            }
        }
    }
}

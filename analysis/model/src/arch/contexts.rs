//! Names operands by where they stand in the assembly, which works alike for most targets.

use super::{AssemblyPrinter, OperandRole};
use crate::target::{Argument, Opcode, OperandType, Subtarget};

/// One of these is printed by nearly any immediate, even by one that hides its default.
const PROBES: [i64; 3] = [2, 1, 12];

/// Names the uses that nothing else has named.
pub(super) fn describe(subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
    let target = subtarget.target();
    let desc = target.desc(opcode);
    let is_named = target.operand_name(opcode, 0).is_some();
    if is_named {
        return;
    }
    let Some(template) = AssemblyPrinter::any_template(subtarget, opcode) else { return };
    // A template tells registers apart by their names.
    let names: Vec<_> = (0..roles.len()).map(|index| format!("%{index}")).collect();
    let plain = roles.iter().zip(desc.operands()).zip(&names).map(|((role, info), name)| match role.neutral {
        Some("$noreg") => Argument::Physical(None),
        _ if role.class.is_some() => Argument::Virtual(name),
        _ if info.ty == OperandType::PcRel => Argument::Symbol(name.into()),
        neutral => Argument::Immediate(neutral.and_then(|value| value.parse().ok()).unwrap_or(0)),
    });
    let plain: Vec<_> = plain.collect();
    for (index, role) in roles.iter_mut().enumerate().skip(desc.num_defs) {
        if role.class.map_or(!["imm", "operand"].contains(&role.name), |class| target.class_name(class) != role.name) {
            continue;
        }
        let is_register = role.class.is_some();
        let name = PROBES[..if is_register { 1 } else { PROBES.len() }].iter().find_map(|&value| {
            let mut arguments = plain.clone();
            if !is_register {
                arguments[index] = Argument::Immediate(value);
            }
            let assembly = template.fill(&arguments)?;
            let (span, piece) = assembly.pieces(index).find(|(span, _)| !span.encloses)?;
            let (before, after) = (&assembly.text[..span.range.start], &assembly.text[span.range.end..]);
            if is_register { register_role(before, after) } else { immediate_role(before, piece, after) }
        });
        if let Some(name) = name {
            role.rename(name);
            role.neutral = role.neutral.or(["shift", "offset"].contains(&name).then_some("0"));
        }
    }
}

/// The text before an open square bracket.
fn before_bracket(before: &str) -> Option<&str> {
    before.rsplit_once('[').filter(|(_, inside)| !inside.contains(']')).map(|(outside, _)| outside)
}

fn register_role(before: &str, after: &str) -> Option<&'static str> {
    match before_bracket(before) {
        _ if before.ends_with(['[', '(']) => Some("base"),
        Some(_) => Some("index"),
        None if after.starts_with("/m") || after.starts_with("/z") => Some("predicate"),
        None => (before.ends_with('{') && after.starts_with('}')).then_some("mask"),
    }
}

fn immediate_role(before: &str, piece: &str, after: &str) -> Option<&'static str> {
    let last_operand = format!("{}{piece}", before.rsplit(',').next().unwrap_or_default());
    let has = |words: &[&str]| before.contains(',') && words.iter().any(|word| last_operand.contains(word));
    Some(match before_bracket(before) {
        _ if has(&["uxt", "sxt"]) => "extend",
        _ if has(&["lsl", "lsr", "asr", "ror", "msl"]) => "shift",
        _ if piece.contains("-sae") => "rounding",
        _ if before.is_empty() && piece.contains("cmp") => "predicate",
        _ if piece.contains('.') && piece.trim_start_matches('#').parse::<f64>().is_ok() => "float",
        Some(outside) if !outside.ends_with(' ') => "lane",
        Some(_) => "offset",
        None if after.starts_with('(') || before.trim_end_matches([' ', ',', '#']).ends_with(']') => "offset",
        None => return None,
    })
}

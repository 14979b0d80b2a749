//! Describes the flag words of `INLINEASM`.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::ids::{Id, InstrId};
use mir_model::ir::{AsmConstraint, AsmFlags, Function, Site};

use super::is_explained;
use crate::{code, plural};

/// How many words a hint decodes.
const SHOWN: usize = 4;

/// In the order of the bits of [`AsmFlags`].
const PROPERTIES: [&str; 7] =
    ["side effects", "aligns the stack", "Intel syntax", "may load", "may store", "convergent", "may unwind"];

/// `llc` writes a comment after each word, so only words that were typed bare get a hint.
pub(super) fn hint(function: &Function, instr: InstrId) -> Option<String> {
    let flags = function.asm_flags(instr)?;
    let mut words = Vec::new();
    if !is_explained(function, instr, AsmFlags::OPERAND) {
        words.extend(properties(flags).map(String::from));
    }
    for group in function.asm_groups(instr).filter(|group| !is_explained(function, instr, group.index)) {
        let operand = function.operand_text(instr, group.index + 1);
        words.push(format!("{} {operand}", group.kind()?).trim_end().into());
    }
    if words.len() > SHOWN {
        words.splice(SHOWN.., ["…".into()]);
    }
    (!words.is_empty()).then(|| words.join(", "))
}

pub(super) fn hover(function: &Function, site: Site) -> Option<String> {
    let flags = function.asm_flags(site.instr)?;
    if site.index as usize == AsmFlags::OPERAND {
        let all = properties(flags).join(", ");
        let all = if all.is_empty() { "no effects but its operands" } else { &all };
        return Some(format!("**Inline assembly**: {all}"));
    }
    let group = function.asm_groups(site.instr).find(|group| group.index == site.index as usize)?;
    let mut text = format!(
        "**Inline-assembly operand**: {}, in the next {}",
        group.kind()?,
        plural(group.operand_count(), "operand")
    );
    match group.constraint() {
        Some(AsmConstraint::Tied(operand)) => _ = write!(text, "\n- Tied to the assembly's operand `${operand}`"),
        Some(AsmConstraint::Memory(letters)) => _ = write!(text, "\n- Constraint `{letters}`"),
        Some(AsmConstraint::Class { class, may_be_folded }) => {
            let target = function.target();
            _ = write!(text, "\n- Register class number {}", class.index());
            if class.index() < target.num_classes() {
                _ = write!(text, ", which in LLVM {} is {}", target.llvm_version(), code(target.class_name(class)));
            }
            text.extend(may_be_folded.then_some("\n- May be folded into a memory operand"));
        }
        None => {}
    }
    Some(text)
}

fn properties(flags: AsmFlags) -> impl Iterator<Item = &'static str> {
    AsmFlags::all().iter().zip(PROPERTIES).filter_map(move |(flag, name)| flags.contains(flag).then_some(name))
}

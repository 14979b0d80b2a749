//! The bytes that control shuffles, blends, rounding and ternary logic.

use itertools::Itertools;

use super::address::base_operand;
use super::shuffles::{Pick, Shuffle};
use super::ternary;
use crate::arch::{AssemblyPrinter, Decoded, Decoder, OperandRole};
use crate::ir::Instruction;
use crate::target::{Opcode, Subtarget};

pub(super) struct Control;

#[derive(Clone, Copy)]
enum Kind {
    Shuffle(Shuffle),
    Ternary,
    Round,
}

fn kind(subtarget: &Subtarget, opcode: Opcode) -> Option<Kind> {
    let mnemonic = AssemblyPrinter::any_template(subtarget, opcode)?.mnemonic;
    let last = subtarget.target().desc(opcode).operands().len().checked_sub(1)?;
    let kind = match mnemonic.strip_prefix('v').unwrap_or(mnemonic) {
        // Some have a form that takes its control from a vector.
        _ if subtarget.operand_class(opcode, last).is_some() => return None,
        "pternlogd" | "pternlogq" => Kind::Ternary,
        other if other.starts_with("round") || other.starts_with("rndscale") => Kind::Round,
        other => Kind::Shuffle(Shuffle::named(other)?),
    };
    Some(kind)
}

impl Kind {
    /// The operand's name, and a title.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Ternary => ("table", "Ternary logic"),
            Self::Round => ("rounding", "Rounding"),
            _ => ("lanes", Decoded::LANES),
        }
    }
}

impl Decoder for Control {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        if let Some((kind, role)) = kind(subtarget, opcode).zip(roles.last_mut()) {
            role.name = kind.names().0;
        }
    }

    fn decode(&self, instr: &Instruction<'_>) -> Option<Decoded> {
        let subtarget = &instr.function.subtarget;
        let index = instr.declared.checked_sub(1)?;
        let byte = instr.imm(index)? as u8;
        let kind = kind(subtarget, instr.opcode)?;
        let bits = subtarget.class_size(subtarget.operand_class(instr.opcode, 0)?);
        let sources = sources(instr);
        let last = |count| sources.get(sources.len().checked_sub(count)?..);
        let (value, summary) = match kind {
            Kind::Shuffle(shuffle) => {
                let from = last(shuffle.sources())?;
                let picks = shuffle.picks(byte, bits, from.last() == Some(&MEMORY));
                let mask = write_mask(instr).map_or(String::new(), |mask| format!(" under {mask}"));
                let value = lanes(&picks, from, false) + &mask;
                let summary = (value.len() > LONGEST_LIST).then(|| lanes(&picks, from, true) + &mask);
                (value, summary)
            }
            Kind::Ternary => (ternary::expression(byte, last(3)?.try_into().ok()?), None),
            Kind::Round => (rounding(byte), None),
        };
        let meaning = matches!(kind, Kind::Shuffle(_)).then_some("the elements of the result, from the lowest");
        let summary = summary.or_else(|| Some(value.clone()));
        Some(Decoded {
            operands: index..index + 1,
            kind: kind.names().1,
            value,
            meaning: meaning.map(Into::into),
            summary,
        })
    }
}

const MEMORY: &str = "mem";
/// A hint gives a longer list of elements as ranges.
const LONGEST_LIST: usize = 56;

/// The vectors that `instr` reads, which leaves out its write mask.
fn sources<'a>(instr: &Instruction<'a>) -> Vec<&'a str> {
    let subtarget = &instr.function.subtarget;
    let base = base_operand(subtarget, instr.opcode);
    let is_vector = |&index: &usize| holds_mask(instr, index) == Some(false);
    let registers = (instr.desc.num_defs..base.unwrap_or(instr.declared)).filter(is_vector);
    registers.map(|index| instr.function.operand_text(instr.id, index)).chain(base.map(|_| MEMORY)).collect()
}

fn write_mask<'a>(instr: &Instruction<'a>) -> Option<&'a str> {
    let index = (instr.desc.num_defs..instr.declared).find(|&index| holds_mask(instr, index) == Some(true))?;
    Some(instr.function.operand_text(instr.id, index))
}

/// `None` if the operand is no register.
fn holds_mask(instr: &Instruction<'_>, index: usize) -> Option<bool> {
    let subtarget = &instr.function.subtarget;
    Some(subtarget.target().class_name(subtarget.operand_class(instr.opcode, index)?).starts_with("vk"))
}

/// `%1[2,3], zero, %2[0]`, or if `is_brief` `%1[4–15], 4 zeros`.
fn lanes(picks: &[Pick], sources: &[&str], is_brief: bool) -> String {
    let source = |pick: &Pick| if let Pick::Element(source, _) = *pick { Some(sources[source]) } else { None };
    let mut runs = picks.chunk_by(|a, b| source(a) == source(b)).map(|run| {
        let Some(name) = source(&run[0]) else {
            return if is_brief && run.len() > 1 {
                format!("{} zeros", run.len())
            } else {
                vec!["zero"; run.len()].join(", ")
            };
        };
        let elements =
            run.iter().filter_map(|pick| if let Pick::Element(_, at) = *pick { Some(at) } else { None }).collect_vec();
        let mut ranges = elements.chunk_by(|a, b| is_brief && a + 1 == *b).map(|range| match range {
            [first, _, .., last] => format!("{first}–{last}"),
            few => few.iter().join(","),
        });
        format!("{name}[{}]", ranges.join(","))
    });
    runs.join(", ")
}

fn rounding(byte: u8) -> String {
    let modes = ["to nearest", "down", "up", "towards zero"];
    let mut text = String::from(if byte & 4 != 0 { "as MXCSR says" } else { modes[usize::from(byte & 3)] });
    text.extend((byte >> 4 != 0).then(|| format!(", to {} fraction bits", byte >> 4)));
    text + if byte & 8 != 0 { ", without inexact" } else { "" }
}

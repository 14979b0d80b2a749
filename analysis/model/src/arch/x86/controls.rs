//! The bytes that control shuffles, blends, rounding and ternary logic.

use itertools::Itertools;

use super::address::base_operand;
use super::ternary;
use crate::arch::{AssemblyPrinter, Decoded, Decoder, OperandRole};
use crate::ir::Instruction;
use crate::target::{Opcode, Subtarget};

pub(super) struct Control;

#[derive(Clone, Copy)]
enum Kind {
    /// Four elements of two bits each, counted from this one. The low two may come from another source.
    Quad {
        first: u8,
        sources: usize,
    },
    /// A bit for each 64-bit element, which picks within its pair.
    Pairs {
        sources: usize,
    },
    /// A bit for each element of this many bits.
    Blend(u32),
    Halves,
    Insert,
    Ternary,
    Round,
}

fn kind(subtarget: &Subtarget, opcode: Opcode) -> Option<Kind> {
    let mnemonic = AssemblyPrinter::any_template(subtarget, opcode)?.mnemonic;
    let last = subtarget.target().desc(opcode).operands().len().checked_sub(1)?;
    let kind = match mnemonic.strip_prefix('v').unwrap_or(mnemonic) {
        // Some have a form that takes its control from a vector.
        _ if subtarget.operand_class(opcode, last).is_some() => return None,
        "pshufd" | "pshufw" | "pshuflw" | "permilps" | "permq" | "permpd" => Kind::Quad { first: 0, sources: 1 },
        "pshufhw" => Kind::Quad { first: 4, sources: 1 },
        "shufps" => Kind::Quad { first: 0, sources: 2 },
        "permilpd" => Kind::Pairs { sources: 1 },
        "shufpd" => Kind::Pairs { sources: 2 },
        "blendpd" => Kind::Blend(64),
        "blendps" | "pblendd" => Kind::Blend(32),
        "pblendw" => Kind::Blend(16),
        "perm2f128" | "perm2i128" => Kind::Halves,
        "insertps" => Kind::Insert,
        "pternlogd" | "pternlogq" => Kind::Ternary,
        other if other.starts_with("round") || other.starts_with("rndscale") => Kind::Round,
        _ => return None,
    };
    Some(kind)
}

impl Kind {
    /// The operand's name, and a title.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Ternary => ("table", "Ternary logic"),
            Self::Round => ("rounding", "Rounding"),
            _ => ("lanes", "Lanes"),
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
        let value = match kind {
            Kind::Quad { first, sources } => {
                let from = last(sources)?;
                lanes((0..4).map(|lane| (from[lane / 2 % sources], first + (byte >> (2 * lane) & 3))))
            }
            Kind::Pairs { sources } => {
                let from = last(sources)?;
                lanes(
                    (0..(bits / 64) as u8)
                        .map(|lane| (from[usize::from(lane) % sources], (lane & !1) + (byte >> lane & 1))),
                )
            }
            Kind::Blend(element) => {
                let from = last(2)?;
                lanes((0..(bits / element).min(8) as u8).map(|lane| (from[usize::from(byte >> lane & 1)], lane)))
            }
            Kind::Halves => {
                let from = last(2)?;
                let half =
                    |nibble: u8| (if nibble & 8 != 0 { ZERO } else { from[usize::from(nibble >> 1 & 1)] }, nibble & 1);
                lanes([byte & 15, byte >> 4].map(half).into_iter())
            }
            Kind::Insert => {
                let &[into, from] = last(2)? else { return None };
                lanes((0..4).map(|lane| match byte >> lane & 1 {
                    1 => (ZERO, 0),
                    _ if lane == byte >> 4 & 3 => (from, if from == MEMORY { 0 } else { byte >> 6 }),
                    _ => (into, lane),
                }))
            }
            Kind::Ternary => ternary::expression(byte, last(3)?.try_into().ok()?),
            Kind::Round => rounding(byte),
        };
        let meaning = match kind {
            Kind::Ternary | Kind::Round => None,
            Kind::Halves => Some("the halves of the result, from the low one"),
            Kind::Quad { .. } | Kind::Blend(16) if bits > 128 => {
                Some("from the lowest, and alike in each further group")
            }
            _ => Some("the elements of the result, from the lowest"),
        };
        let summary = Some(value.clone());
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
const ZERO: &str = "zero";

/// The vectors that `instr` reads, which leaves out its write mask.
fn sources<'a>(instr: &Instruction<'a>) -> Vec<&'a str> {
    let subtarget = &instr.function.subtarget;
    let base = base_operand(subtarget, instr.opcode);
    let is_vector = |&index: &usize| {
        subtarget
            .operand_class(instr.opcode, index)
            .is_some_and(|it| !subtarget.target().class_name(it).starts_with("vk"))
    };
    let registers = (instr.desc.num_defs..base.unwrap_or(instr.declared)).filter(is_vector);
    registers.map(|index| instr.function.operand_text(instr.id, index)).chain(base.map(|_| MEMORY)).collect()
}

/// `%1[2,3], %2[0,1]`.
fn lanes<'a>(picks: impl Iterator<Item = (&'a str, u8)>) -> String {
    let runs = picks.chunk_by(|&(source, _)| source);
    let mut runs = runs.into_iter().map(|(source, run)| match source {
        ZERO => run.map(|_| ZERO).join(", "),
        _ => format!("{source}[{}]", run.map(|(_, lane)| lane).join(",")),
    });
    runs.join(", ")
}

fn rounding(byte: u8) -> String {
    let modes = ["to nearest", "down", "up", "towards zero"];
    let mut text = String::from(if byte & 4 != 0 { "as MXCSR says" } else { modes[usize::from(byte & 3)] });
    text.extend((byte >> 4 != 0).then(|| format!(", to {} fraction bits", byte >> 4)));
    text + if byte & 8 != 0 { ", without inexact" } else { "" }
}

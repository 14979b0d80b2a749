//! Where Intel's and AMD's large cores differ from LLVM's models of them.

use std::ops::Range;

use super::address::base_operand;
use crate::ir::{Function, InstrId, Operand, Pipeline, Sourced};
use crate::target::{InstrFlags, Opcode, Subtarget};

const INTEL: &str = "Intel's Optimization Reference Manual";
const AMD_17H: &str = "AMD's Software Optimization Guide for family 17h";
const AMD_19H: &str = "AMD's Software Optimization Guide for family 19h";
const DOWNS: &str = "Travis Downs's uarch-bench";
const FOG: &str = "Agner Fog's microarchitecture manual";

const ADDRESS_OPERANDS: usize = 5;
/// The condition codes of overflow, sign and parity, and those that read the carry, without their inverses.
const UNFUSED_CONDITIONS: [i64; 3] = [0, 8, 10];
const CARRY_CONDITIONS: [i64; 2] = [2, 6];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// From Sandy Bridge on.
    Core,
    /// Ice Lake and its kin, whose microcode has turned off the elimination of integer moves.
    SunnyCove,
    /// From Alder Lake on.
    GoldenCove,
    Zen,
    Zen2,
    /// From Zen 3 on.
    LateZen,
}

/// How the names of each model's resources start. Many CPUs share one model.
const MODELS: [(&str, Family); 13] = [
    ("SB", Family::Core),
    ("HW", Family::Core),
    ("BW", Family::Core),
    ("SKL", Family::Core),
    ("SKX", Family::Core),
    ("ICX", Family::SunnyCove),
    ("ADLP", Family::GoldenCove),
    ("SPR", Family::GoldenCove),
    ("LNL", Family::GoldenCove),
    ("Zn3", Family::LateZen),
    ("Zn4", Family::LateZen),
    ("Zn2", Family::Zen2),
    ("Zn", Family::Zen),
];

pub(super) fn of(subtarget: &Subtarget) -> Pipeline {
    let Some(family) = family(subtarget) else { return Pipeline::PLAIN };
    let source = match family {
        Family::Core | Family::SunnyCove | Family::GoldenCove => INTEL,
        Family::Zen | Family::Zen2 => AMD_17H,
        Family::LateZen => AMD_19H,
    };
    // The cores before Sandy Bridge, and before Ivy Bridge, have its model too.
    let is_since = |feature| subtarget.costs_are_fallback() || family != Family::Core || subtarget.has_feature(feature);
    let fusion = match family {
        Family::Core | Family::SunnyCove | Family::GoldenCove if is_since("avx") => fuses_on_intel,
        Family::LateZen => fuses_arithmetic,
        _ => fuses_comparison,
    };
    let free_moves = if family == Family::SunnyCove { is_vector_move } else { is_move };
    let forwarding = match family {
        Family::Core if subtarget.has_feature("clflushopt") => {
            Sourced { rule: forwarding::<4, 4, 5, 5> as _, source: DOWNS }
        }
        Family::Core => Sourced { rule: forwarding::<5, 5, 6, 7> as _, source: DOWNS },
        Family::SunnyCove | Family::GoldenCove => Sourced { rule: forwarding::<5, 0, 5, 5> as _, source: DOWNS },
        Family::Zen => Sourced { rule: forwarding::<4, 4, 8, 8> as _, source: FOG },
        Family::Zen2 => Sourced { rule: forwarding::<4, 0, 8, 8> as _, source: DOWNS },
        Family::LateZen => Sourced { rule: forwarding::<6, 0, 9, 10> as _, source: "timing it on Zen 3" },
    };
    Pipeline {
        split_loads: Some(Sourced { rule: address, source }),
        fusion: Some(Sourced { rule: fusion, source }),
        free_moves: is_since("f16c").then_some(Sourced { rule: free_moves, source }),
        forwarding: Some(forwarding),
        taken_branch: Some(Sourced {
            rule: if matches!(family, Family::Zen | Family::Zen2) { 2.0 } else { 1.0 },
            source: FOG,
        }),
        ..Pipeline::PLAIN
    }
}

fn family(subtarget: &Subtarget) -> Option<Family> {
    let (resource, _) = subtarget.sched_class(subtarget.target().opcode("ADD32rr")?)?.resources().next()?;
    Some(MODELS.iter().find(|(prefix, _)| subtarget.resource_name(resource).starts_with(prefix))?.1)
}

fn address(subtarget: &Subtarget, opcode: Opcode) -> Option<Range<usize>> {
    base_operand(subtarget, opcode).map(|base| base..base + ADDRESS_OPERANDS)
}

/// The mnemonic of `first` and the condition of `branch`, if their forms let them fuse at all.
fn pair(function: &Function, first: InstrId, branch: InstrId) -> Option<(&str, i64)> {
    let name = function.opcode_name(first);
    let flags = function.instrs[first].flags;
    let mut operands = function.operands(first).iter().filter_map(Operand::reg);
    let is_relative = operands.any(|it| it.physical().is_some_and(|reg| function.target().register_name(reg) == "rip"));
    if function.opcode_name(branch) != "JCC_1"
        || flags.contains(InstrFlags::MAY_STORE)
        || is_relative
        || name.contains("mi")
    {
        return None;
    }
    Some((&name[..name.find(|c: char| c.is_ascii_digit())?], function.operands(branch).get(1)?.imm()? & !1))
}

fn fuses_comparison(function: &Function, first: InstrId, branch: InstrId) -> bool {
    matches!(pair(function, first, branch), Some(("CMP" | "TEST", _)))
}

fn fuses_arithmetic(function: &Function, first: InstrId, branch: InstrId) -> bool {
    let mnemonics = ["CMP", "TEST", "ADD", "SUB", "INC", "DEC", "AND", "OR", "XOR"];
    pair(function, first, branch).is_some_and(|(mnemonic, _)| mnemonics.contains(&mnemonic))
}

fn fuses_on_intel(function: &Function, first: InstrId, branch: InstrId) -> bool {
    match pair(function, first, branch) {
        Some(("TEST" | "AND", _)) => true,
        Some(("CMP" | "ADD" | "SUB", condition)) => !UNFUSED_CONDITIONS.contains(&condition),
        Some(("INC" | "DEC", condition)) => {
            !UNFUSED_CONDITIONS.contains(&condition) && !CARRY_CONDITIONS.contains(&condition)
        }
        _ => false,
    }
}

/// The cycles for 8 or 16 bits, for a whole general register, for up to 128 bits of a vector, and for more. With 0 the
/// core renames the memory.
fn forwarding<const NARROW: u8, const WHOLE: u8, const VECTOR: u8, const WIDE: u8>(
    function: &Function,
    store: InstrId,
) -> f32 {
    let class = function.instrs[store].opcode.and_then(|it| function.subtarget.operand_class(it, ADDRESS_OPERANDS));
    let vector = class.filter(|&class| !function.target().class_name(class).starts_with("gr"));
    f32::from(match vector.map(|class| function.subtarget.class_size(class)) {
        Some(..=128) => VECTOR,
        Some(_) => WIDE,
        None if ["8m", "16m"].iter().any(|it| function.opcode_name(store).contains(it)) => NARROW,
        None => WHOLE,
    })
}

fn is_move(subtarget: &Subtarget, opcode: Opcode) -> bool {
    matches!(subtarget.target().opcode_name(opcode), "MOV32rr" | "MOV64rr") || is_vector_move(subtarget, opcode)
}

fn is_vector_move(subtarget: &Subtarget, opcode: Opcode) -> bool {
    let name = subtarget.target().opcode_name(opcode).trim_start_matches('V');
    name.ends_with("rr") && ["MOVAP", "MOVUP", "MOVDQA", "MOVDQU"].iter().any(|it| name.starts_with(it))
}

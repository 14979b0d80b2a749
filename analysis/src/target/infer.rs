//! Guesses the triple of a function that names none, from its opcodes and physical registers.

use itertools::Itertools;

use super::Target;
use super::schema::Text;

/// The triple of the first of `targets` that has all the names, or else of the one that has most, if more than half.
pub(super) fn infer(
    targets: impl Iterator<Item = &'static Target>,
    opcodes: &[&str],
    registers: &[&str],
) -> Option<&'static str> {
    let opcodes =
        opcodes.iter().copied().unique().filter(|name| Target::unknown().opcode(name).is_none()).collect_vec();
    let registers = registers.iter().copied().unique().filter(|&name| name != "noreg").collect_vec();
    let total = opcodes.len() + registers.len();
    if total == 0 {
        return None;
    }
    let mut best = None;
    let mut best_score = total / 2;
    for target in targets {
        // Registers come first because their table is the smaller one to decode.
        let known_registers = registers.iter().filter(|name| target.register(name).is_some()).count();
        if known_registers + opcodes.len() <= best_score {
            continue;
        }
        let known_opcodes = opcodes.iter().filter(|name| target.opcode(name).is_some()).count();
        let score = known_registers + known_opcodes;
        // Many targets have `r0` or `x1`, so registers alone do not outvote opcodes.
        if score > best_score && (opcodes.len() < 2 || 2 * known_opcodes >= opcodes.len()) {
            (best, best_score) = (Some(target), score);
        }
        if best_score == total {
            break;
        }
    }
    best.map(|target| choose_triple(target, &opcodes, &registers))
}

/// The mode that the names show; 64 bits where they show none.
fn choose_triple(target: &'static Target, opcodes: &[&str], registers: &[&str]) -> &'static str {
    let any_opcode = |test: fn(&str) -> bool| opcodes.iter().any(|name| test(name));
    let any_register = |test: fn(&str) -> bool| registers.iter().any(|name| test(name));
    match target.arch_name() {
        "x86" => {
            let is_32 = any_register(|name| name == "esp") || any_opcode(|name| name == "RET32");
            if is_32 && !any_register(|name| name.starts_with('r')) { "i386--" } else { "x86_64--" }
        }
        "arm" if any_opcode(|name| name.starts_with("MVE_")) => "thumbv8.1m.main--",
        "arm" if any_opcode(|name| name.starts_with('t')) => "thumbv7--",
        "arm" => "armv7--",
        "riscv" => "riscv64--",
        "loongarch" => "loongarch64--",
        "mips" if any_register(|name| name.ends_with("_64") && !name.starts_with('d')) => "mips64--",
        "mips" => "mips--",
        "ppc" if any_register(|name| name == "lr") && !any_register(|name| name.starts_with('x')) => "powerpc--",
        "ppc" => "powerpc64le--",
        _ => target.text(Text::Triples).get(0),
    }
}

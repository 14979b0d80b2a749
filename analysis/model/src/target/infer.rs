//! Guesses the triple of a function that names none, from its opcodes and physical registers.

use itertools::Itertools;

use super::Target;
use super::schema::Text;

/// A function counts as another target's if that has at least this many of its names.
const NAMES_TO_DIFFER: usize = 3;

/// What some code shows of its target.
#[derive(Default)]
pub struct Sample<'a> {
    pub opcodes: Vec<&'a str>,
    /// Physical registers, without `$`.
    pub registers: Vec<&'a str>,
    /// An argument lies 4 bytes above the stack pointer on entry.
    pub has_argument_at_4: bool,
}

impl<'a> Sample<'a> {
    /// The opcodes and the registers that not every target has, each once.
    fn names(&self) -> (Vec<&'a str>, Vec<&'a str>) {
        let opcodes = self.opcodes.iter().copied().unique().filter(|name| Target::unknown().opcode(name).is_none());
        (opcodes.collect(), self.registers.iter().copied().unique().filter(|&name| name != "noreg").collect())
    }

    /// How many of its names `target` has, and how many there are.
    fn known_to(&self, target: &Target) -> (usize, usize) {
        let (opcodes, registers) = self.names();
        let known_opcodes = opcodes.iter().filter(|name| target.opcode(name).is_some()).count();
        let known_registers = registers.iter().filter(|name| target.register(name).is_some()).count();
        (known_opcodes + known_registers, opcodes.len() + registers.len())
    }

    /// Whether `target` has no more than half of the names.
    pub(super) fn contradicts(&self, target: &Target) -> bool {
        let (known, total) = self.known_to(target);
        2 * known <= total && total > 0
    }

    pub(super) fn confirms(&self, target: &Target) -> bool {
        self.known_to(target).0 >= NAMES_TO_DIFFER
    }
}

/// The triple of the first of `targets` that has all the names, or else of the one that has most, if more than half.
pub(super) fn infer(targets: impl Iterator<Item = &'static Target>, sample: &Sample<'_>) -> Option<&'static str> {
    let (opcodes, registers) = sample.names();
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
    best.map(|target| choose_triple(target, sample))
}

/// The mode that the names show; 64 bits where they show none.
fn choose_triple(target: &'static Target, sample: &Sample<'_>) -> &'static str {
    let any_opcode = |test: fn(&str) -> bool| sample.opcodes.iter().any(|name| test(name));
    let any_register = |test: fn(&str) -> bool| sample.registers.iter().any(|name| test(name));
    match target.arch_name() {
        "x86" => {
            let is_32 =
                sample.has_argument_at_4 || any_register(|name| name == "esp") || any_opcode(|name| name == "RET32");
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

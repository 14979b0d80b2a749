//! Verdicts on random edits, against an interpreter.

use std::fmt::Write;

use mir_model::meaning::mix;
use mir_testing::{document, file, seeded};
use proptest::prelude::*;

use super::validate;
use crate::json::Behaviour;

type Operation = fn(u32, u32) -> u32;

const REGISTERS: [&str; 4] = ["$eax", "$ecx", "$edx", "$esi"];
const ARITHMETIC: [(&str, Operation); 4] =
    [("ADD", u32::wrapping_add), ("SUB", u32::wrapping_sub), ("XOR", |a, b| a ^ b), ("IMUL", u32::wrapping_mul)];
const WORDS: usize = 3;
const ITERATIONS: usize = 12;

#[derive(Clone, Copy, Debug)]
enum Instr {
    Arithmetic(usize, usize, usize),
    Move(usize, usize),
    Load(usize, usize),
    Store(usize, usize),
}

fn instr() -> impl Strategy<Value = Instr> {
    let register = || 0..REGISTERS.len();
    prop_oneof![
        3 => (0..ARITHMETIC.len(), register(), register()).prop_map(|(op, a, b)| Instr::Arithmetic(op, a, b)),
        2 => (register(), register()).prop_map(|(a, b)| Instr::Move(a, b)),
        1 => (register(), 0..WORDS).prop_map(|(a, word)| Instr::Load(a, word)),
        1 => (register(), 0..WORDS).prop_map(|(a, word)| Instr::Store(a, word)),
    ]
}

/// A loop with this body, which runs `$r8d` times and returns `$eax`.
fn source(body: &[Instr]) -> String {
    let live_ins = format!("  liveins: $rdi, $r8d, {}\n", REGISTERS.join(", "));
    let mut text = format!("bb.0:\n{live_ins}bb.1:\n{live_ins}");
    for instr in body {
        let address = |word: usize| format!("$rdi, 1, $noreg, {}, $noreg", 4 * word);
        let line = match *instr {
            Instr::Arithmetic(op, a, b) => {
                format!(
                    "{0} = {1}32rr {0}, {2}, implicit-def dead $eflags",
                    REGISTERS[a], ARITHMETIC[op].0, REGISTERS[b]
                )
            }
            Instr::Move(a, b) => format!("{} = MOV32rr {}", REGISTERS[a], REGISTERS[b]),
            Instr::Load(a, word) => format!("{} = MOV32rm {} :: (load (s32))", REGISTERS[a], address(word)),
            Instr::Store(a, word) => format!("MOV32mr {}, {} :: (store (s32))", address(word), REGISTERS[a]),
        };
        _ = writeln!(text, "  {line}");
    }
    text + "  $r8d = DEC32r $r8d, implicit-def $eflags\n  JCC_1 %bb.1, 5, implicit $eflags\nbb.2:\n  liveins: $eax\n  RET 0, $eax\n"
}

/// What is stored to each word, and what would be returned after each iteration.
fn run(body: &[Instr], seed: u64) -> [Vec<u32>; WORDS + 1] {
    let mut registers: [u32; 4] = std::array::from_fn(|index| mix(seed, index as u64) as u32);
    let mut memory: [u32; WORDS] = std::array::from_fn(|index| mix(!seed, index as u64) as u32);
    let mut seen: [Vec<u32>; WORDS + 1] = Default::default();
    for _ in 0..ITERATIONS {
        for instr in body {
            match *instr {
                Instr::Arithmetic(op, a, b) => registers[a] = ARITHMETIC[op].1(registers[a], registers[b]),
                Instr::Move(a, b) => registers[a] = registers[b],
                Instr::Load(a, word) => registers[a] = memory[word],
                Instr::Store(a, word) => {
                    memory[word] = registers[a];
                    seen[word].push(registers[a]);
                }
            }
        }
        seen[WORDS].push(registers[0]);
    }
    seen
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_verdict_agrees_with_runs(
        old in prop::collection::vec(instr(), 2..9),
        position: prop::sample::Index,
        replacement in prop::option::of(instr()),
    ) {
        let mut new = old.clone();
        let at = position.index(old.len() - 1);
        match replacement {
            Some(instr) => new[at] = instr,
            None => new.swap(at, at + 1),
        }
        let agree = (0..8).all(|seed| run(&old, seed) == run(&new, seed));
        let found = validate([&document(&source(&old)), &document(&source(&new))]);
        prop_assert_ne!(found.verdict, if agree { Behaviour::Differs } else { Behaviour::Same }, "{:#?}", found);
    }

    #[test]
    fn a_file_that_is_cut_off_is_never_the_same(body in prop::collection::vec(instr(), 1..5), end: prop::sample::Index) {
        let whole = file(&source(&body));
        let cut = document(&whole[..end.index(whole.rfind("$eax").unwrap() + "$ea".len())]);
        prop_assume!(cut.function_count() > 0);
        prop_assert_ne!(validate([&document(&whole), &cut]).verdict, Behaviour::Same);
        prop_assert_ne!(validate([&cut, &document(&whole)]).verdict, Behaviour::Same);
    }
}

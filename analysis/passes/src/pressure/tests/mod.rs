//! Tests of liveness, pressure, reuse and aliasing.

mod aliases;
mod coalescer;
mod naive_interference;
mod naive_liveness;
mod pressure;
mod reuse;

use mir_model::ir::Function;
use mir_testing::{document, seeded};

use super::Facts;
use crate::options::Options;

const GFX900: &str = "-mtriple=amdgcn -mcpu=gfx900";
const GFX90A: &str = "-mtriple=amdgcn -mcpu=gfx90a";
const AARCH64: &str = "-mtriple=aarch64";
const X86: &str = "-mtriple=x86_64-- -mcpu=skylake";

/// Asks about a function whose lines are separated by line ends or by ` | `, and whose first label is left out.
fn ask_with<T>(target: &str, body: &str, change: impl FnOnce(&mut Options), question: impl FnOnce(&Facts) -> T) -> T {
    let lines = body.lines().flat_map(|line| line.split(" | ")).map(str::trim);
    let indented = lines.flat_map(|line| [if line.starts_with("bb.") { "" } else { "  " }, line, "\n"]);
    let document = document(&format!("# {target}\nbb.0:\n{}", indented.collect::<String>()));
    let setup = document.setup(0);
    let function = Function::parse(document.function_chunk(0).1.text.clone(), setup.subtarget, setup.origin);
    assert!(function.instrs.iter().all(|instr| !instr.is_opaque), "a line is not understood in:\n{body}");
    let mut options = Options::default();
    change(&mut options);
    question(&Facts::new(function, options.into()))
}

fn ask<T>(target: &str, body: &str, question: impl FnOnce(&Facts) -> T) -> T {
    ask_with(target, body, |_| {}, question)
}

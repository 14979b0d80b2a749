//! Files that make a careless algorithm quadratic. Each grows in proportion to a number.

use std::fmt::Write;
use std::path::PathBuf;

use itertools::Itertools;
use mir_lsp_tests::x86_function;

use crate::inputs::cached;

const RUN_LINE: &str = "# RUN: llc -mtriple=x86_64-- -mcpu=skylake -run-pass=machine-cse -o - %s";

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    text: fn(usize) -> String,
    /// The number for the smaller file.
    pub size: usize,
}

pub const FUNCTIONS: Shape = Shape { name: "functions", text: functions, size: 2000 };
pub const STRAIGHT: Shape = Shape { name: "straight", text: straight, size: 10_000 };

/// Those that `llc` reads.
pub const VALID: [Shape; 6] = [
    STRAIGHT,
    Shape { name: "chain", text: chain, size: 5000 },
    Shape { name: "nest", text: nest, size: 2000 },
    Shape { name: "mesh", text: mesh, size: 5000 },
    Shape { name: "repeats", text: repeats, size: 10_000 },
    FUNCTIONS,
];

pub const MISTAKEN: [Shape; 4] = [
    Shape { name: "globals", text: wrong_globals, size: 2000 },
    Shape { name: "names", text: wrong_names, size: 2000 },
    Shape { name: "prefixes", text: prefixes, size: 1000 },
    Shape { name: "line", text: errors_on_one_line, size: 5000 },
];

pub const PRINTINGS: Shape = Shape { name: "printings", text: printings, size: 2000 };

pub const REPORTS: Shape = Shape { name: "reports", text: verifier_reports, size: 2000 };

/// A short function below a module of many long ones.
pub const MODULE: Shape = Shape { name: "module", text: large_module, size: 300 };

impl Shape {
    pub fn file(self, times: usize) -> PathBuf {
        let size = self.size * times;
        cached(&format!("{}-{size}.mir", self.name), || (self.text)(size).into())
    }

    /// The same program in another text.
    pub fn renumbered(self, times: usize) -> PathBuf {
        let size = self.size * times;
        cached(&format!("{}-{size}-renumbered.mir", self.name), || (self.text)(size).replace("%0", "%9999999").into())
    }
}

fn add(result: usize, operands: String) -> String {
    format!("%{result}:gr32 = ADD32{operands}, implicit-def dead $eflags\n")
}

fn branch(target: usize) -> String {
    format!("TEST32rr %0, %0, implicit-def $eflags\nJCC_1 %bb.{target}, 4, implicit $eflags\n")
}

fn function(blocks: impl IntoIterator<Item = String>) -> String {
    let all = ["liveins: $edi\n%0:gr32 = COPY $edi".to_owned()].into_iter().chain(blocks).chain(["RET 0".into()]);
    let mut body = String::new();
    for (number, block) in all.enumerate() {
        _ = writeln!(body, "bb.{number}:\n  {}", block.trim_end().replace('\n', "\n  "));
    }
    x86_function(&body)
}

/// One block, whose values live for nine instructions.
fn straight(n: usize) -> String {
    function([(1..n).map(|i| add(i, format!("rr %{}, %{}", i - 1, i.saturating_sub(9)))).collect()])
}

/// Blocks in a row that all share one exit.
fn chain(n: usize) -> String {
    function((1..=n).map(|i| add(i, format!("ri %{}, {i}", i - 1)) + &branch(n + 1)))
}

/// Headers going down, then their latches coming back up.
fn nest(n: usize) -> String {
    function((0..n).map(|_| "NOOP\n".into()).chain((1..=n).rev().map(branch)))
}

/// Each block branches to a scattered other, which makes nested irreducible cycles.
fn mesh(n: usize) -> String {
    function((0..n).map(|i| branch(1 + i * 7919 % n)))
}

fn repeats(n: usize) -> String {
    function([(1..n).map(|i| add(i, "rr %0, %0".into())).collect()])
}

/// It has a common subexpression to fix.
fn short_function(name: &str, first_line: &str) -> String {
    let sums = [1, 2].map(|result| add(result, "rr %0, %0".into())).join("    ");
    format!(
        "---\nname: {name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $edi\n    {first_line}\n    \
         %0:gr32 = COPY $edi\n    {sums}    $eax = COPY %1\n    $edx = COPY %2\n    RET 0, $eax, $edx\n...\n"
    )
}

/// They all have one length.
fn functions(n: usize) -> String {
    format!("{RUN_LINE}\n{}", (0..n).map(|i| short_function(&format!("f{i:06}"), "NOOP")).join(""))
        + &short_function("f", "NOOP")
}

fn module(lines: impl Iterator<Item = String>) -> String {
    format!("{RUN_LINE}\n--- |\n  {}\n...\n", lines.format("\n  "))
}

fn wrong_globals(n: usize) -> String {
    let globals = (0..n).map(|i| format!("@table_{i} = global i32 0")).chain(["define void @f() { ret void }".into()]);
    module(globals) + &short_function("f", &(0..n).map(|i| format!("$rax = MOV64ri @tabel_{i}")).join("\n    "))
}

fn wrong_names(n: usize) -> String {
    let functions = (0..n).map(|i| short_function(&format!("kernle_{i}"), &format!("$rax = MOV64ri @kenrel_{i}")));
    module((0..n).map(|i| format!("define void @kernel_{i}() {{ ret void }}")))
        + &functions.collect::<String>()
        + &short_function("f", "NOOP")
}

/// Each function has a `RUN:` line and a prefix, and one more line has as many prefixes that nothing uses.
fn prefixes(n: usize) -> String {
    let run = |prefixes| format!("{RUN_LINE} | FileCheck %s --check-prefixes={prefixes}\n");
    let runs = (0..n).map(|i| format!("P{i}")).chain([(0..n).map(|i| format!("Q{i}")).join(",")]).map(run);
    let functions = (0..n).map(|i| short_function(&format!("f{i}"), &format!("; P{i}-LABEL: name: f{i}")));
    ["# NOTE: update_mir_test_checks.py wrote the checks\n".to_owned()]
        .into_iter()
        .chain(runs)
        .chain(functions)
        .chain([short_function("f", "NOOP")])
        .collect()
}

fn errors_on_one_line(n: usize) -> String {
    function([format!("KILL {}", (0..n).map(|i| format!("$r{i}x, killed %{}", i + 1)).join(", "))])
}

/// One function, which every other pass changes.
fn printings(n: usize) -> String {
    let one = |i| {
        format!(
            "# *** IR Dump After Pass (pass) ***:\n# Machine code for function f: NoPHIs, TracksLiveness, NoVRegs\n\n\
             bb.0:\n  $eax = MOV32ri {}\n  RET64 $eax\n\n# End machine code for function f.\n\n",
            i / 2
        )
    };
    (0..n).map(one).collect()
}

/// Half of them read the same, and half name a register each.
fn verifier_reports(n: usize) -> String {
    let line =
        |i: usize| if i.is_multiple_of(2) { "$eax = COPY $ebx".to_owned() } else { format!("%{i}:gr32 = COPY $ebx") };
    let report = |i| {
        format!(
            "*** Bad machine code: Using an undefined physical register ***\n- function:    f\n- basic block: %bb.0\n\
             - instruction: {}\n- operand 1:   $ebx\n\n",
            line(i)
        )
    };
    format!(
        "# Machine code for function f: IsSSA, TracksLiveness\n\nbb.0:\n  {}\n  RET64\n\n# End machine code for function f.\n\n{}",
        (0..n).map(line).join("\n  "),
        (0..n).map(report).join("")
    )
}

fn large_module(n: usize) -> String {
    let body = (1..1000).map(|i| format!("  %sum{i} = add nuw nsw i32 %sum{}, 1", i - 1)).join("\n  ");
    let functions = (0..n).map(|i| format!("define void @f{i}(i32 %sum0) {{\n  {body}\n    ret void\n  }}"));
    module(functions) + &short_function("f0", "NOOP")
}

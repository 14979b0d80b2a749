//! GlobalISel with the real `llc`: known bits against runs, fallbacks against remarks, and silence on compiled code.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use itertools::{Itertools, iproduct};
use mir_lsp_tests::{on_every_core, require, run, summary, tool, workspace};

const ITERATIONS: usize = 40;

/// A loop of random 32-bit instructions, none of which makes poison. Each iteration stores every value.
struct Program {
    random: fastrand::Rng,
    lines: String,
    values: Vec<String>,
    next: usize,
}

impl Program {
    fn emit(&mut self, ty: &str, code: &str) -> String {
        self.next += 1;
        writeln!(self.lines, "    %v{}:_({ty}) = {code}", self.next).unwrap();
        format!("%v{}", self.next)
    }

    fn constant(&mut self, value: i32) -> String {
        self.emit("s32", &format!("G_CONSTANT i32 {value}"))
    }

    fn pick(&mut self) -> String {
        match self.random.u8(..4) {
            0 => {
                let value = self.random.i32(..) >> self.random.u32(..32) << self.random.u32(..4);
                self.constant(value)
            }
            _ => self.values[self.values.len() - 1 - self.random.usize(..self.values.len().min(8))].clone(),
        }
    }

    fn masked(&mut self, mask: i32) -> String {
        let [value, mask] = [self.pick(), self.constant(mask)];
        self.emit("s32", &format!("G_AND {value}, {mask}"))
    }

    fn add_value(&mut self) {
        let [a, b] = [self.pick(), self.pick()];
        let mut random = self.random.fork();
        let mut any = |names: &'static str| random.choice(names.split(' ').collect_vec()).unwrap();
        let code = match self.random.u8(..12) {
            0..=4 => format!("G_{} {a}, {b}", any("ADD SUB MUL AND AND OR XOR SMIN SMAX UMIN UMAX UMULH SMULH")),
            5 | 6 => format!("G_{} {a}, {}", any("SHL LSHR ASHR ROTR"), self.masked(any("31 12 3").parse().unwrap())),
            7 => {
                let [small, one] = [self.masked(1023), self.constant(any("1 8").parse().unwrap())];
                format!("G_{} {a}, {}", any("UDIV UREM SDIV SREM"), self.emit("s32", &format!("G_OR {small}, {one}")))
            }
            8 => format!("G_{} {a}", any("CTPOP CTLZ CTTZ ABS BSWAP")),
            9 => format!("G_{} {}", any("ZEXT SEXT"), self.emit(any("s8 s16"), &format!("G_TRUNC {a}"))),
            10 => format!("G_SEXT_INREG {a}, {}", any("5 8 20")),
            _ => {
                let condition = self.emit("s1", &format!("G_ICMP intpred({}), {a}, {b}", any("eq ult slt sge ugt")));
                format!("G_SELECT {condition}, {}, {}", self.pick(), self.pick())
            }
        };
        let value = self.emit("s32", &code);
        self.values.push(value);
    }
}

/// The function `f(out, a, b)`, and the registers that it stores.
fn random_function(seed: u64) -> (String, Vec<String>) {
    let values = ["%a", "%b", "%x", "%y"].map(String::from).into();
    let mut program = Program { random: fastrand::Rng::with_seed(seed), lines: String::new(), values, next: 0 };
    (0..60).for_each(|_| program.add_value());
    let mut address = "%row".to_owned();
    for value in program.values.clone() {
        writeln!(program.lines, "    G_STORE {value}, {address} :: (store (s32))").unwrap();
        address = program.emit("p0", &format!("G_PTR_ADD {address}, %four"));
    }
    let Program { lines, values, .. } = program;
    let text = format!(
        "---\nname: f{seed}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    liveins: $x0, $w1, $w2\n    \
         %out:_(p0) = COPY $x0\n    %a:_(s32) = COPY $w1\n    %b:_(s32) = COPY $w2\n    %four:_(s64) = G_CONSTANT i64 4\n    \
         %start:_(s32) = G_CONSTANT i32 8\n    %size:_(s64) = G_CONSTANT i64 {}\n    %end:_(p0) = G_PTR_ADD %out, %size\n  \
         bb.1:\n    %row:_(p0) = G_PHI %out(p0), %bb.0, {address}(p0), %bb.1\n    \
         %x:_(s32) = G_PHI %start(s32), %bb.0, {}(s32), %bb.1\n    %y:_(s32) = G_PHI %start(s32), %bb.0, {}(s32), %bb.1\n\
         {lines}    %more:_(s1) = G_ICMP intpred(ne), {address}, %end\n    G_BRCOND %more, %bb.1\n    G_BR %bb.2\n  \
         bb.2:\n    RET_ReallyLR\n...\n",
        4 * ITERATIONS * values.len(),
        values[8],
        values[20],
    );
    (text, values)
}

#[test]
#[ignore = "needs clang-22, llc-22, lld-22, qemu-user and the C library of AArch64"]
fn known_bits_hold_in_runs_on_random_inputs() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let functions = (0..60).map(random_function).collect_vec();
    let text: String = functions.iter().map(|it| &*it.0).collect();
    let count = functions[0].1.len();
    let names = (0..functions.len()).map(|seed| format!("f{seed}")).collect_vec();
    // For each value it prints the bits that were ever set, those that were ever clear, and the fewest sign bits.
    let driver = format!(
        "#include <stdio.h>\n#include <stdlib.h>\ntypedef void F(int *, int, int);\nF {0};\nF *all[] = {{{0}}};\n\
         int main(void) {{ static int out[{ITERATIONS}][{count}];\n\
           for (int f = 0; f < {1}; f++) {{ unsigned set[{count}] = {{0}}, clear[{count}] = {{0}}, size[{count}] = {{0}};\n\
             for (int run = 0; run < 300; run++) {{ all[f](out[0], mrand48() >> run % 32, mrand48() >> run % 29);\n\
               for (int i = 0; i < {ITERATIONS}; i++) for (int v = 0; v < {count}; v++) {{\n\
                 int x = out[i][v]; set[v] |= x; clear[v] |= ~x; size[v] |= x ^ x >> 31; }} }}\n\
             for (int v = 0; v < {count}; v++) printf(\"%u %u %u\\n\", set[v], clear[v], size[v]); }} }}\n",
        names.join(", "),
        names.len(),
    );
    fs::write(folder.join("f.mir"), &text).unwrap();
    fs::write(folder.join("main.c"), driver).unwrap();
    tool(
        folder,
        "llc-22 -mtriple=aarch64-linux-gnu -O0 -global-isel -start-before=legalizer -filetype=obj f.mir -o f.o",
    );
    tool(folder, "clang-22 --target=aarch64-linux-gnu -O1 -static -fuse-ld=lld main.c f.o -o p");
    let printed = require(folder, "qemu-aarch64", &["p"]);
    let mut seen = printed.lines().map(|line| line.split(' ').map(|it| it.parse::<u32>().unwrap()).collect_vec());

    let report = run(&["analyze", "--json", "--triple=aarch64", "-"], &text).json();
    let lines = text.lines().collect_vec();
    let mut known = 0;
    for ((_, values), function) in functions.iter().zip(report["functions"].as_array().unwrap()) {
        for (value, seen) in values.iter().zip(seen.by_ref().take(count)) {
            let line = |instr: &serde_json::Value| lines[instr["line"].as_u64().unwrap() as usize - 1].trim();
            let instrs = function["instructions"].as_array().unwrap();
            let instr = instrs.iter().find(|it| line(it).starts_with(&format!("{value}:"))).unwrap();
            let bits = instr["known_bits"].as_str().unwrap();
            let claimed = |digit| bits.chars().fold(0u32, |all, it| all << 1 | u32::from(it == digit));
            let is_right = claimed('0') & seen[0] == 0 && claimed('1') & seen[1] == 0;
            let sign_bits = instr["sign_bits"].as_u64().unwrap() as u32;
            assert!(
                is_right && sign_bits <= seen[2].leading_zeros(),
                "{}: {}: {bits} {seen:x?}",
                function["name"],
                line(instr)
            );
            known += (claimed('0') | claimed('1')).count_ones();
        }
    }
    assert!(known as usize > 8 * count * functions.len(), "only {known} bits are known");
}

#[test]
#[ignore = "needs llc-22"]
fn a_fallback_names_the_instruction_with_and_without_the_remark() {
    let folder = tempfile::tempdir().unwrap();
    let ir = "define i32 @f(ptr %p, i32 %a) {\n  %b = mul i32 %a, %a\n  %c = atomicrmw xchg ptr %p, i32 %b seq_cst\n  \
              %d = add i32 %c, %a\n  ret i32 %d\n}\n";
    fs::write(folder.path().join("f.ll"), ir).unwrap();
    for (remarks, words) in [("-pass-remarks-missed=gisel", "legalizer on"), ("-O2", "legalizer, probably on")] {
        let options = ["-mtriple=x86_64", "-global-isel", "-global-isel-abort=2", "-print-after-all", remarks, "f.ll"];
        let dump = Command::new("llc-22").args(options).current_dir(&folder).output().expect("llc-22").stderr;
        let history = run(&["analyze", "-"], &dump).stdout;
        let rows = history.lines().filter(|row| row.contains("GlobalISel failed")).collect_vec();
        let expected = format!("failed in {words} G_ATOMICRMW_XCHG (line ");
        assert!(matches!(rows[..], [row] if row.contains(&expected) && !row.contains('−')), "{history}");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn compiled_code_has_no_illegal_instruction_and_lacks_no_feature() {
    let selected = [
        "x86_64-linux-gnu",
        "x86_64-linux-gnu -march=sandybridge",
        "x86_64-linux-gnu -march=icelake-server",
        "aarch64-linux-gnu -mcpu=neoverse-v2",
        "riscv64-linux-gnu -march=rv64gcv_zba_zbb",
        "armv7a-none-eabihf -mfpu=neon",
        "thumbv6m-none-eabi",
        "thumbv8.1m.main-none-eabihf -mcpu=cortex-m55",
    ];
    let generic =
        ["aarch64-linux-gnu", "riscv32-none-elf -march=rv32i_zbb", "amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib"];
    let selected = selected.map(|target| format!("{target} -mllvm -stop-before=livedebugvalues"));
    let generic = generic
        .map(|target| format!("{target} -fglobal-isel -mllvm -global-isel-abort=2 -mllvm -stop-after=legalizer"));
    let jobs =
        iproduct!(selected.iter().chain(&generic), ["tests/programs/awkward.c", "examples/blur.c"]).collect_vec();
    on_every_core(&jobs, |(options, source)| {
        let text = tool(workspace(), &format!("clang-22 --target={options} -O3 -w -S {source} -o -"));
        let found = summary(&[], &text);
        assert!(
            found.contains(" blocks") && !found.contains("information[un") && !found.contains("[illegal"),
            "{options}: {found}"
        );
    });
}

//! Makes the inputs, once: compiler output for a real library, and single functions of hostile shape.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use mir_lsp_tests::x86_function;

pub const SHAPES: [&str; 5] = ["straight", "chain", "nest", "mesh", "repeats"];

const LIBRARIES: [&str; 5] = ["image", "image_write", "truetype", "sprintf", "dxt"];

pub fn real_ssa() -> PathBuf {
    cached("real-ssa.mir", || llc(&stb(&LIBRARIES), "-stop-before=machine-cse -o -").stdout)
}

pub fn real_allocated() -> PathBuf {
    cached("real-allocated.mir", || llc(&stb(&LIBRARIES), "-stop-before=x86-execution-domain-fix -o -").stdout)
}

pub fn real_dump() -> PathBuf {
    cached("real-dump.txt", || llc(&stb(&["sprintf"]), "-print-after-all -o /dev/null").stderr)
}

/// One function for x86 and one for AMDGPU, each short enough to make a file of about 3 KB.
pub fn small() -> [PathBuf; 2] {
    let sum = "int sum(int *p, int n) { int s = 0; do s += *p++; while (--n); return s; }";
    [
        one_function("small-x86.mir", sum, "x86_64-linux-gnu -march=haswell"),
        one_function("small-amdgpu.mir", "int next(int n) { return n + 1; }", "amdgcn-amd-amdhsa -mcpu=gfx90a"),
    ]
}

fn one_function(name: &str, source: &str, target: &str) -> PathBuf {
    cached(name, || {
        let module = clang(source, &format!("-O1 -fno-unroll-loops -nogpulib --target={target}"));
        llc(&module, "-stop-before=machine-cse -simplify-mir -o -").stdout
    })
}

pub fn shape(shape: &str, n: usize) -> PathBuf {
    let add = |result, operands| format!("%{result}:gr32 = ADD32{operands}, implicit-def dead $eflags\n");
    let branch = |target| format!("TEST32rr %0, %0, implicit-def $eflags\nJCC_1 %bb.{target}, 4, implicit $eflags\n");
    let blocks = || -> Vec<String> {
        match shape {
            // One block, whose values live for nine instructions.
            "straight" => {
                vec![(1..5 * n).map(|i| add(i, format!("rr %{}, %{}", i - 1, i.saturating_sub(9)))).collect()]
            }
            // Blocks in a row that all share one exit.
            "chain" => (1..=n).map(|i| add(i, format!("ri %{}, {i}", i - 1)) + &branch(n + 1)).collect(),
            // Headers going down, then their latches coming back up.
            "nest" => (0..n / 10).map(|_| "NOOP\n".into()).chain((1..=n / 10).rev().map(branch)).collect(),
            // Each block branches to a scattered other, which makes nested irreducible cycles.
            "mesh" => (0..n / 4).map(|i| branch(1 + i * 7919 % (n / 4))).collect(),
            _ => vec![(1..n).map(|i| add(i, "rr %0, %0".into())).collect()],
        }
    };
    cached(&format!("{shape}-{n}.mir"), || {
        let all = ["liveins: $edi\n%0:gr32 = COPY $edi".to_owned()].into_iter().chain(blocks()).chain(["RET 0".into()]);
        let mut body = String::new();
        for (number, block) in all.enumerate() {
            _ = writeln!(body, "bb.{number}:\n  {}", block.trim_end().replace('\n', "\n  "));
        }
        x86_function(&body).into()
    })
}

fn cached(name: &str, make: impl FnOnce() -> Vec<u8>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if !path.exists() {
        std::fs::write(&path, make()).expect("room for the inputs");
    }
    path
}

fn stb(libraries: &[&str]) -> Vec<u8> {
    let mut source = "#include <string.h>\n".to_owned();
    for name in libraries {
        _ = writeln!(source, "#define STB_{}_IMPLEMENTATION\n#include <stb/stb_{name}.h>", name.to_uppercase());
    }
    clang(&source, "-O2 -march=haswell")
}

fn clang(source: &str, flags: &str) -> Vec<u8> {
    pipe("clang-22", &format!("{flags} -w -S -emit-llvm -x c - -o -"), source.as_bytes()).stdout
}

fn llc(module: &[u8], flags: &str) -> Output {
    pipe("llc-22", flags, module)
}

/// Both programs read all their input before they write.
fn pipe(program: &str, flags: &str, input: &[u8]) -> Output {
    let mut command = Command::new(program);
    command.args(flags.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    child.stdin.take().expect("a pipe").write_all(input).expect("it reads");
    let output = child.wait_with_output().expect("it ends");
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

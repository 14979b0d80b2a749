//! Makes the inputs, once each: compiler output for a real library.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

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

/// Ten times the dump, with other names each time.
pub fn large_dump() -> PathBuf {
    cached("large-dump.txt", || {
        let dump = std::fs::read_to_string(real_dump()).expect("a dump");
        (0..10).flat_map(|copy| dump.replace("stbsp_", &format!("stbsp{copy}_")).into_bytes()).collect()
    })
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

pub fn cached(name: &str, make: impl FnOnce() -> Vec<u8>) -> PathBuf {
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

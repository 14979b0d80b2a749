//! Predicted opcodes and immediates against live `ExecutionDomainFix`, on seeded random functions.

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;
use mir_lsp_tests::run;
use serde_json::Value;

const FUNCTIONS: u64 = 300;

/// In a template, `$d` is one register throughout, each `$r` a random one of the same kind, `$m` an address and `$i` an
/// immediate. An entry gives a register prefix and how many there are, operands, and the opcodes that take them.
type Family = (&'static str, usize, &'static str, &'static str);

const SSE: &[Family] = &[
    ("xmm", 5, "$d = @ $d, $r, implicit $mxcsr", "ADDPSrr MULPDrr"),
    ("xmm", 5, "$d = @ $d, $r", "PADDDrr PANDrr XORPSrr ANDNPDrr MOVHLPSrr MOVLHPSrr UNPCKHPDrr PUNPCKLDQrr MOVSDrr"),
    ("xmm", 5, "$d = @ $d, $d", "MOVHLPSrr UNPCKHPDrr PUNPCKHQDQrr"),
    ("xmm", 5, "$d = @ $d, $r, $i", "BLENDPSrri BLENDPDrri PBLENDWrri SHUFPDrri SHUFPSrri"),
    ("xmm", 5, "$d = @ $d, $m, $i", "BLENDPSrmi PBLENDWrmi SHUFPDrmi"),
    ("xmm", 5, "$d = @ $d, $m", "MOVHPSrm MOVLPDrm PORrm"),
    ("xmm", 5, "$d = @ $r", "MOVAPSrr MOVDQArr COPY"),
    ("xmm", 5, "$d = @ $m", "MOVUPSrm MOVDQArm MOVSDrm MOVSSrm_alt"),
    ("xmm", 5, "@ $m, $r", "MOVAPDmr MOVDQUmr MOVSSmr MOVHPDmr"),
    ("xmm", 5, "@ $rax, csr_64, implicit $rsp, implicit $ssp, implicit-def $d", "CALL64r"),
];
const AVX: &[Family] = &[
    ("ymm", 5, "$d = @ $r, $r, implicit $mxcsr", "VADDPSYrr VMULPDYrr"),
    ("xmm", 5, "$d = @ $r, $r", "VPADDDrr VPANDrr VORPSrr VUNPCKLPDrr VMOVHLPSrr"),
    ("ymm", 5, "$d = @ $r, $r", "VANDPSYrr VXORPDYrr VUNPCKHPSYrr"),
    ("xmm", 5, "$d = @ $r, $r, $i", "VBLENDPSrri VBLENDPDrri VPBLENDWrri VSHUFPDrri"),
    ("ymm", 5, "$d = @ $r, $r, $i", "VBLENDPSYrri VBLENDPDYrri VPERM2F128rri VSHUFPDYrri"),
    ("ymm", 5, "$d = @ $r, $i", "VPERMILPSYri"),
    ("ymm", 5, "$xmm1 = @ $r, 1", "VEXTRACTF128rri"),
    ("ymm", 5, "$d = @ $m", "VMOVDQUYrm VBROADCASTSSYrm"),
    ("ymm", 5, "@ $m, $r", "VMOVAPSYmr VMOVDQAYmr"),
    ("xmm", 5, "$d = @ $r", "VMOVDQArr VMOVAPDrr"),
];
const AVX2: &[Family] = &[
    ("ymm", 5, "$d = @ $r, $r", "VPADDDYrr VPXORYrr"),
    ("ymm", 5, "$d = @ $r, $r, $i", "VPBLENDDYrri VPBLENDWYrri"),
    ("xmm", 5, "$d = @ $r, $m, $i", "VPBLENDDrmi"),
    ("ymm", 5, "$d = @ $r, $i", "VPERMQYri VPSHUFDYri"),
];
const AVX512: &[Family] = &[
    ("zmm", 5, "$d = @ $r, $r", "VPANDDZrr VPXORQZrr VPADDQZrr VPERMDZrr"),
    ("zmm", 5, "$d = @ $k1, $r, $r", "VPANDDZrrkz VPORQZrrkz"),
    ("zmm", 5, "$d = @ $r, $m", "VPANDDZrmb VPORQZrmb"),
    ("zmm", 5, "$d = @ $m", "VMOVDQA32Zrm VMOVDQU64Zrm VMOVAPSZrm"),
    ("xmm", 20, "$d = @ $r, $r", "VPANDDZ128rr VPXORQZ128rr"),
    ("ymm", 20, "$d = @ $r, $m", "VPORDZ256rm VPANDNQZ256rm"),
];
const ARM: &[Family] = &[
    ("d", 4, "$d = @ $r, $r, 14, $noreg, implicit $fpscr_rm", "VADDD"),
    ("d", 4, "$d = @ $r, $r, 14, $noreg", "VADDv2i32"),
    ("d", 4, "$d = @ $r, 14, $noreg", "VMOVD"),
    ("d", 4, "$d = @ $r, 0, $cpsr", "VMOVD"),
    ("q", 2, "$d = @ $r, $r, 14, $noreg", "VADDv4i32"),
    ("s", 8, "$d = @ $r, $r, 14, $noreg, implicit $fpscr_rm", "VADDS"),
    ("s", 8, "$d = @ $r, 14, $noreg", "VMOVS"),
    ("s", 8, "$d = @ $r0, 14, $noreg", "VMOVSR"),
    ("s", 8, "$r1 = @ $r, 14, $noreg", "VMOVRS"),
    ("s", 8, "$r1 = @ $r, 1, $cpsr", "VMOVRS"),
    ("d", 4, "$d = @ $r0, 0, 14, $noreg", "VLDRD"),
];

fn instruction(rng: &mut Rng, families: &[Family]) -> String {
    let &(prefix, count, template, opcodes) = rng.choice(families).unwrap();
    let opcode = rng.choice(opcodes.split(' ').collect::<Vec<_>>()).unwrap();
    let result = format!("${prefix}{}", rng.usize(..count));
    let words = template.split(' ').map(|word| {
        let text = match word.trim_end_matches(',') {
            "@" => opcode.to_owned(),
            "$d" => result.clone(),
            "$r" => format!("${prefix}{}", rng.usize(..count)),
            "$m" => "$rdi, 1, $noreg, 0, $noreg".to_owned(),
            "$i" => [rng.i32(-128..256), 0x0f, 0x33, 0xcc, 0xf0, 3, 1][rng.usize(..7)].to_string(),
            other => other.to_owned(),
        };
        text + if word.ends_with(',') { "," } else { "" }
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Blocks with any edges, so that some are unreachable and some loops are irreducible. Each ends in `jump`, an
/// indirect branch, which lets the verifier accept them.
fn function(seed: u64, families: &[Family], jump: &str) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = format!("---\nname: f{seed}\nbody: |\n");
    let blocks = rng.usize(1..8);
    for block in 0..blocks {
        let mut successors = vec![block + 1, rng.usize(1..=blocks), rng.usize(1..=blocks)];
        rng.shuffle(&mut successors[..2]);
        successors.truncate(rng.usize(1..4));
        let distinct = successors.iter().enumerate().filter(|(index, to)| !successors[..*index].contains(to));
        let list: Vec<_> = distinct.map(|(_, to)| format!("%bb.{to}")).collect();
        _ = writeln!(text, "  bb.{block}:\n    successors: {}", list.join(", "));
        let length = if rng.usize(..10) == 0 { 40 } else { 8 };
        for _ in 0..rng.usize(..length) {
            _ = writeln!(text, "    {}", instruction(&mut rng, families));
        }
        _ = writeln!(text, "    {jump}");
    }
    text + &format!("  bb.{blocks}:\n    {jump}\n...\n")
}

/// Each function's instruction lines.
fn bodies(mir: &str) -> Vec<Vec<&str>> {
    let is_instruction = |line: &&str| line.starts_with("    ") && !line.contains(": ") && !line.trim().is_empty();
    mir.split("\nbody:")
        .skip(1)
        .map(|rest| rest.lines().skip(1).take_while(|&l| l != "...").filter(is_instruction).collect())
        .collect()
}

/// The opcode, and the last operand if it is a number.
fn shape(line: &str) -> (String, Option<i64>) {
    let operation = line.rsplit(" = ").next().unwrap().trim();
    (operation.split(' ').next().unwrap().to_owned(), operation.rsplit(' ').next().unwrap().parse().ok())
}

fn predicted(lines: &[&str], function: &Value) -> Vec<(String, Option<i64>)> {
    let mut shapes: Vec<_> = lines.iter().map(|line| shape(line)).collect();
    for rewrite in function["domains"]["rewrites"].as_array().unwrap().iter().rev() {
        let index = rewrite["instruction"].as_u64().unwrap() as usize;
        shapes[index] =
            (rewrite["opcode"].as_str().unwrap().to_owned(), rewrite["immediate"].as_i64().or(shapes[index].1));
        if shapes[index].0 == "VEXTd32" {
            shapes.insert(index, shapes[index].clone());
        }
    }
    shapes
}

fn compare(pass: &str, options: &str, families: &[&[Family]]) {
    let jump = if pass == "x86" { "JMP64r $rax" } else { "BX $r2" };
    let sources: Vec<_> = (0..FUNCTIONS).map(|seed| function(seed, &families.concat(), jump)).collect();
    let text = format!("# RUN: llc {options} %s\n{}", sources.concat());
    let file = tempfile::Builder::new().suffix(".mir").tempfile().unwrap();
    std::fs::write(&file, &text).unwrap();
    let mut llc = Command::new("llc-22");
    llc.args(options.split(' ')).args([&format!("-run-pass={pass}-execution-domain-fix"), "-o", "-"]);
    let output = llc.arg(file.path()).output().expect("llc-22 is on the path");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (fixed, report) = (String::from_utf8(output.stdout).unwrap(), run(&["analyze", "--json", "-"], &text).json());
    let (before, after) = (bodies(&text), bodies(&fixed));
    assert_eq!(before.len(), after.len());
    let mut rewrites = 0;
    for (index, (before, after)) in before.iter().zip(&after).enumerate() {
        let function = &report["functions"][index];
        // LLVM drops the unused bits of a blend's immediate even where it keeps the opcode.
        let significant = |shapes: Vec<(String, Option<i64>)>| -> Vec<_> {
            let bits = |opcode: &str| match opcode.trim_start_matches('V').trim_end_matches(char::is_lowercase) {
                "BLENDPD" => 0x3,
                "BLENDPS" | "BLENDPDY" | "PBLENDD" => 0xf,
                _ => 0xff,
            };
            shapes.into_iter().map(|(opcode, value)| (value.map(|value| value & bits(&opcode)), opcode)).collect()
        };
        let actual = significant(after.iter().map(|line| shape(line)).collect());
        let source = &sources[index];
        assert_eq!(significant(predicted(before, function)), actual, "with {options}:\n{source}");
        let weighted = |key: &str| function["domains"]["weighted"][key].as_f64().unwrap();
        assert!(weighted("best") <= weighted("after_llvm").min(weighted("written")) * (1.0 + 1e-6) + 1e-6, "{source}");
        rewrites += function["domains"]["rewrites"].as_array().unwrap().len();
    }
    assert!(rewrites > 20, "only {rewrites} rewrites with {options}");
}

#[test]
#[ignore = "needs llc-22"]
fn x86_predictions_match_the_pass() {
    compare("x86", "-mtriple=x86_64-- -mcpu=nehalem", &[SSE]);
    compare("x86", "-mtriple=x86_64-- -mcpu=sandybridge", &[AVX]);
    compare("x86", "-mtriple=x86_64-- -mcpu=znver1", &[AVX, AVX2]);
    compare("x86", "-mtriple=x86_64-- -mattr=+avx512vl", &[AVX, AVX2, AVX512]);
    compare("x86", "-mtriple=x86_64-- -mcpu=skylake-avx512", &[AVX, AVX2, AVX512]);
}

#[test]
#[ignore = "needs llc-22"]
fn arm_predictions_match_the_pass() {
    for cpu in ["cortex-a8", "cortex-a9", "cortex-a57"] {
        compare("arm", &format!("-mtriple=armv7-- -mcpu={cpu} -mattr=+neon"), &[ARM]);
    }
}

//! Which target a file gets, and what is left when it has none that we know.

use expect_test::expect;
use mir_lsp_tests::{run, summary};
use serde_json::{Value, json};

const TWO_SUMS: &str = "---\nname: f\nbody: |\n  bb.0:\n    %0:gpr64 = COPY $x1\n    %1:gpr64 = SUBXrr %0, %0\n    \
                        %2:gpr64 = SUBXrr %0, %0\n    RET_ReallyLR implicit %1, implicit %2\n";

fn analyze(text: &str) -> Value {
    run(&["analyze", "--json", "-"], text).json()
}

fn codes(report: &Value) -> Vec<&str> {
    report["diagnostics"].as_array().unwrap().iter().map(|found| found["code"].as_str().unwrap()).collect()
}

#[test]
fn a_file_that_names_no_target_gets_the_one_that_fits_its_names() {
    let report = analyze(TWO_SUMS);
    assert_eq!(report["functions"][0]["arch"], "aarch64");
    assert_eq!(codes(&report), ["redundant-computation"]);
}

#[test]
fn the_run_line_beats_the_module_and_an_attribute_beats_mcpu() {
    let module =
        "--- |\n  target triple = \"riscv64\"\n  define void @f() #0 { ret void }\n  attributes #0 = { CPU }\n...\n";
    let run_line = "# RUN: not llc -march aarch64 \\\n# RUN:   -mcpu=cortex-a53 %s\n";
    let chosen = |head: String| {
        let function = analyze(&(head + TWO_SUMS))["functions"][0].take();
        format!("{} {}", function["arch"].as_str().unwrap(), function["cpu"].as_str().unwrap())
    };
    assert!(chosen(module.replace("CPU", "nounwind")).starts_with("riscv "));
    assert_eq!(chosen(run_line.to_owned() + &module.replace("CPU", "nounwind")), "aarch64 cortex-a53");
    assert_eq!(chosen(run_line.to_owned() + &module.replace("CPU", r#""target-cpu"="apple-m1""#)), "aarch64 apple-m1");
}

#[test]
fn a_private_target_gets_one_notice_and_the_analyses_that_need_no_target() {
    let body = "  bb.0:\n    %0:_(s8) = G_CONSTANT i8 1\n    %1:_(s8) = G_CONSTANT i8 1\n  bb.1:\n    \
                %2:acc = TOY_POP $q\n    %3:acc = TOY_POP $q\n    TOY_JUMP %bb.1\n";
    let report = analyze(&format!("# RUN: llc -mtriple=toy16 %s\n---\nname: f\ntoyMode: fast\nbody: |\n{body}"));
    assert_eq!(codes(&report), ["unknown-target", "redundant-computation"]);
    let function = &report["functions"][0];
    assert_eq!(function["cycles"][0]["blocks"], json!([1]));
    assert_eq!(function["instructions"][2]["rthroughput"], Value::Null);
}

#[test]
fn the_mir_of_rustc_gets_one_notice() {
    let report = analyze("fn one() -> u8 {\n    bb0: {\n        _0 = const 1_u8;\n        return;\n    }\n}\n");
    assert_eq!((codes(&report), &report["functions"]), (vec!["not-machine-ir"], &json!([])));
}

#[test]
fn each_part_of_split_file_has_the_run_lines_that_name_it() {
    let runs = "# RUN: split-file %s %t && cd %t\n# DEFINE: %{cpu} = -mcpu=apple-m1\n\
                # RUN: llc -mtriple=arm64 %{cpu} %t/arm.mir && llc '-mtriple=riscv32' < rv.mir\n";
    let riscv = "---\nname: f\nbody: |\n  bb.0:\n    PseudoRET\n";
    let text = format!("{runs}#--- notes.txt\nnot MIR\n#--- rv.mir\n{riscv}#--- arm.mir\n{TWO_SUMS}");
    expect![[r#"
        f: riscv generic-rv32, 1 blocks, 1 instructions, 0 loops
        f: aarch64 apple-m1, 1 blocks, 4 instructions, 0 loops
    "#]]
    .assert_eq(&summary(&[], text));
}

#[test]
fn a_pinned_cpu_or_feature_applies_to_its_own_architecture_alone() {
    let text = format!("# RUN: llc -mtriple=aarch64 -mcpu=cortex-a53 %s\n{TWO_SUMS}");
    expect![[r#"
        f: aarch64 cortex-a53, 1 blocks, 4 instructions, 0 loops
    "#]]
    .assert_eq(&summary(&["--cpu", "znver4", "--features", "+avx2"], &text));
    expect![[r#"
        f: aarch64 apple-m1, 1 blocks, 4 instructions, 0 loops
        3:7 information[unknown-feature] LLVM 22.1.8 has no feature `sve7` for this target
    "#]]
    .assert_eq(&summary(&["--cpu", "apple-m1", "--features", "+sve,+sve7"], &text));
    expect![[r#"
        f: aarch64 cortex-a53, 1 blocks, 4 instructions, 0 loops
        1:1 information[unknown-feature] LLVM 22.1.8 has no feature `avx2` for this target
    "#]]
    .assert_eq(&summary(&[], text.replace("%s", "-mattr=+avx2 %s")));
}

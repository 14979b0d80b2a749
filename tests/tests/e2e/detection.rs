//! Which target a file gets, and what is left when it has none that we know.

use mir_lsp_tests::run;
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

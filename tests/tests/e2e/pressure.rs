//! Pressure, reuse and aliasing through the protocol and the command line.

use mir_lsp_tests::{Client, run, x86_function};
use serde_json::json;

const HALVES: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx90a %s
---
name: halves
tracksRegLiveness: true
body: |
  bb.0:
    %wide:vreg_256_align2 = IMPLICIT_DEF
    %half:vreg_64_align2 = REG_SEQUENCE %wide.sub4, %subreg.sub0, %wide.sub5, %subreg.sub1
  bb.1:
    %one:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
    %two:vgpr_32 = V_NOT_B32_e32 %one, implicit $exec
    S_ENDPGM 0, implicit %half, implicit %two
...
";

/// Defines `count` values and uses them all at the end.
fn crowded(count: u32) -> String {
    let defs: String =
        (0..count).map(|number| format!("  %{number}:gr32 = MOV32rm $rsp, 1, $noreg, {number}, $noreg\n")).collect();
    let uses: String = (0..count).map(|number| format!(", implicit %{number}")).collect();
    x86_function(&format!("bb.0:\n{defs}  RET 0{uses}"))
}

#[test]
fn high_pressure_goes_when_an_edit_frees_a_register() {
    let mut client = Client::start();
    let mut file = client.open(&crowded(16));
    let [found] = &client.diagnostics(&file)[..] else { panic!("not one diagnostic") };
    assert_eq!((&found["code"], &found["severity"]), (&json!("high-pressure"), &json!(3)));
    assert_eq!(file.line(&found["range"]["start"]), "%15:gr32 = MOV32rm $rsp, 1, $noreg, 15, $noreg");
    assert!(client.hint(&file, "name: f").contains("peak 16/15 GPR"));
    let hover = client.hover(&file, "%15:gr32 = <|>MOV32rm");
    assert!(hover.starts_with("**Likely to spill**"), "{hover}");
    assert_eq!(hover.matches("next used at [`RET`]").count(), 16, "{hover}");
    client.replace(&mut file, ", implicit %3,", ",");
    assert!(client.diagnostics(&file).iter().all(|found| found["code"] != "high-pressure"));
    assert!(client.hint(&file, "name: f").contains("peak 15/15 GPR"));
}

#[test]
fn the_hover_on_a_register_gives_its_live_range() {
    let mut client = Client::start();
    let file = client.open(HALVES);
    let hover = client.hover(&file, "%half:");
    assert!(hover.contains("**Live range**: 3 instructions"), "{hover}");
    assert!(hover.contains(&format!("Live into [`bb.1`](<{}#L9>)", file.uri)), "{hover}");
}

#[test]
fn reuse_follows_its_settings() {
    let mut client = Client::start();
    let file = client.open(HALVES);
    assert!(!client.hints(&file).contains("reuse"));
    assert!(!client.hover(&file, "V_NOT_B32_e32").contains("Takes over the register of"));
    client.configure(json!({"hints": {"reuse": true, "instructionPressure": true}}));
    assert!(client.hover(&file, "V_NOT_B32_e32").contains("Takes over the register of"));
    assert!(client.hint(&file, "%two:").contains("reuses %one: last use, low pressure · 3/128 VGPR"));
    client.configure(json!({"hints": {"reuse": true}, "reuse": {"threshold": 2}}));
    assert!(client.hint(&file, "%two:").contains("does not reuse %one: high pressure"));
    assert!(client.hover(&file, "V_NOT_B32_e32").contains("and the threshold is 2"));
}

#[test]
fn an_alias_is_refused_once_an_edit_misaligns_it() {
    let mut client = Client::start();
    let mut file = client.open(HALVES);
    client.configure(json!({"findings": {"all": true}}));
    assert!(client.hint(&file, "%half:").contains("%half = %wide[4..6] · no-op"));
    client.replace(&mut file, "%wide.sub4, %subreg.sub0, %wide.sub5", "%wide.sub5, %subreg.sub0, %wide.sub6");
    assert!(client.hint(&file, "%half:").contains("cannot alias %wide[5..7]: misaligned"));
    assert!(client.hover(&file, "REG_SEQUENCE").contains("no register of class `vreg_64_align2` is aligned"));
}

#[test]
fn the_json_has_live_ins_pressure_reuse_and_aliases() {
    let report = run(&["analyze", "--json", "-"], HALVES).json();
    let function = &report["functions"][0];
    assert_eq!(function["blocks"][1]["live_in"], json!(["%half"]));
    let peak =
        json!({"set": "VGPR_32", "peak": 8, "peak_coalesced": 8, "peak_virtual": 3, "limit": 128, "instruction": 0});
    assert_eq!(function["pressure"], json!([peak]));
    assert_eq!(function["reuse"], json!([{"def": 2, "use": 3, "applied": true}]));
    let alias = json!({"register": "%half", "base": "%wide", "offset": 4, "elements": 2, "element_bits": 32});
    assert_eq!((&function["aliases"], &function["alias_no_ops"]), (&json!([alias]), &json!([1])));
}

//! Domain crossings through the protocol and the command line.

use mir_lsp_tests::{Client, run, x86_function};
use serde_json::json;

const MASKED_PRODUCT: &str = "
    bb.0:
      liveins: $xmm0, $xmm1
    bb.1:
      successors: %bb.1(0x60000000), %bb.2(0x20000000)
      liveins: $xmm0, $xmm1
      $xmm0 = nofpexcept VMULPSrr $xmm0, $xmm1, implicit $mxcsr
      $xmm0 = VPXORrr $xmm0, $xmm1
      JCC_1 %bb.1, 5, implicit undef $eflags
    bb.2:
      liveins: $xmm0
      RET64 implicit $xmm0";

#[test]
fn the_quick_fix_removes_both_crossings_of_a_loop() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(MASKED_PRODUCT));
    assert_eq!(client.diagnostic_lines(&file), [""; 0], "LLVM removes them");
    client.configure(json!({"findings": {"all": true}}));
    assert_eq!(
        client.diagnostic_lines(&file),
        [
            "domain-crossing `VMULPSrr` int→fp crossing from $xmm0 = VPXORrr, ~1 cycle on a loop-carried chain: \
             removed by LLVM's pass",
            "domain-crossing `VPXORrr` fp→int crossing from $xmm0 = VMULPSrr, ~1 cycle on a loop-carried chain: \
             removed by LLVM's pass",
        ]
    );
    client.act(
        &mut file,
        "VPXORrr",
        "Avoid domain crossings: change VPXORrr to VXORPSrr (~−8 cycles/call; LLVM's pass would do so too)",
    );
    assert_eq!(client.diagnostic_lines(&file), [""; 0]);
    assert_eq!(client.hint(&file, "VXORPSrr"), "");
}

#[test]
fn hints_and_hovers_follow_an_edit_and_a_setting() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(MASKED_PRODUCT));
    assert_eq!(client.hint(&file, "VPXORrr"), "becomes VXORPSrr");
    client.replace(&mut file, "VPXORrr", "VPSUBDrr");
    assert_eq!(client.hint(&file, "VPSUBDrr"), "fp→int ~1 cycle per iteration");
    client.configure(json!({"domains": {"penalties": {"skylake": 3}}}));
    assert_eq!(client.hint(&file, "VPSUBDrr"), "fp→int +3 cycles per iteration");
    let hover = client.hover(&file, "VPSUBDrr");
    assert!(hover.contains("3 cycles (from the setting `domains.penalties`), ×4: 12 cycles per call"), "{hover}");
}

#[test]
fn the_json_gives_the_prediction_and_the_totals() {
    let report = run(&["analyze", "--json", "-"], x86_function(MASKED_PRODUCT)).json();
    let domains = &report["functions"][0]["domains"];
    assert_eq!(domains["rewrites"], json!([{"instruction": 1, "opcode": "VXORPSrr", "forced_by": 0}]));
    assert_eq!(domains["weighted"], json!({"written": 8.0, "after_llvm": 0.0, "best": 0.0}));
    let crossing = json!({
        "from": 1, "to": 0, "cycles": 1.0, "avoidable": true, "label": "removed", "leaves": "int", "enters": "fp",
        "estimated": true, "frequency": 4.0, "loop_carried": true,
    });
    assert_eq!(domains["crossings"][0], crossing);
}

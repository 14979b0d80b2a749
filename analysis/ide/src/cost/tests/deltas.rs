//! Costs, and their deltas against an earlier text.

use expect_test::expect;

use super::{edited, hints, lenses, regressions};
use crate::Hints;
use crate::testing::{check_hover, document, hinted_lines};

const NEST: &str = "
    bb.0:
      %0:gr32 = MOV32ri 7
    bb.1:
      %1:gr32 = NOT32r %0
    bb.2:
      successors: %bb.2(0x60000000), %bb.3(0x20000000)
      %2:gr32 = ADD32ri %1, 5, implicit-def $eflags
      %4:gr32 = IMUL32rri %0, 9, implicit-def $eflags
      %3:gr32 = SUB32rr %2, %0, implicit-def $eflags
      JCC_1 %bb.2, 5, implicit $eflags
    bb.3:
      JCC_1 %bb.1, 5, implicit undef $eflags
    bb.4:
      RET64";
const ADD: &str = "ADD32ri %1, 5";
const MULTIPLY: &str = "IMUL32rri %1, 5";

#[test]
fn functions_loops_and_blocks_have_costs() {
    expect![[r#"
        name: f  « ≈1 cycle/iteration in bb.2
        bb.1:  « ~6 cycles/iteration
        bb.2:  « ≈1 cycle/iteration (SKLPort1)
    "#]]
    .assert_eq(&hints(NEST));
}

#[test]
fn an_edit_shows_in_every_region_around_it() {
    let document = edited(NEST, &NEST.replace(ADD, MULTIPLY));
    expect![[r#"
        name: f  « ≈2 cycles/iteration in bb.2
        bb.1:  « ~10 cycles/iteration (~+4 since opened)
        bb.2:  « ≈2 cycles/iteration (slower)
    "#]]
    .assert_eq(&hinted_lines(&document, Hints::COST));
    expect![[r#"
        function f: +1 cycle/iteration in bb.2 since opened · ~+8/call
    "#]]
    .assert_eq(&lenses(&document));
}

#[test]
fn only_the_innermost_slower_loop_is_reported() {
    let costlier_nest = NEST.replace(ADD, MULTIPLY).replace("SUB32rr", "IMUL32rr");
    assert_eq!(
        regressions(&edited(NEST, &costlier_nest)),
        ["loop at bb.2 is slower: +2 cycles/iteration since opened, from 1 to 3"]
    );
    assert_eq!(regressions(&edited(&costlier_nest, NEST)), [""; 0]);
    assert_eq!(regressions(&edited(NEST, &NEST.replace(ADD, "XOR32ri %1, 5"))), [""; 0]);
}

#[test]
fn hoisting_saves_time_and_no_instruction() {
    let line = "      %1:gr32 = NOT32r %0\n";
    let hoisted = NEST.replace(line, "").replace("    bb.1:", &format!("{line}    bb.1:"));
    expect![[r#"
        function f: ~−1 cycle/call since opened
    "#]]
    .assert_eq(&lenses(&edited(NEST, &hoisted)));
}

#[test]
fn a_new_block_does_not_unsettle_the_others() {
    let new =
        NEST.replace("bb.2", "bb.9").replace("    bb.9:", "    bb.2:\n      NOOP\n    bb.9:").replace(ADD, MULTIPLY);
    expect![[r#"
        function f: +1 cycle/iteration in bb.9 since opened · ~+10/call · +1 instruction
    "#]]
    .assert_eq(&lenses(&edited(NEST, &new)));
}

#[test]
fn a_loop_is_found_again_when_every_block_changes_and_moves() {
    let new = "
        bb.0:
          %0:gr32 = MOV32ri 8
          JMP_1 %bb.5
        bb.6:
          NOOP
          RET64 implicit %0
        bb.5:
          %1:gr32 = IMUL32rri %0, 3, implicit-def $eflags
          %2:gr32 = IMUL32rri %1, 3, implicit-def $eflags
          JCC_1 %bb.5, 5, implicit $eflags
          JMP_1 %bb.6";
    let old = "
        bb.0:
          %0:gr32 = MOV32ri 7
        bb.1:
          JCC_1 %bb.1, 5, implicit undef $eflags
        bb.2:
          RET64";
    assert_eq!(
        regressions(&edited(old, new)),
        ["loop at bb.5 is slower: +1 cycle/iteration since opened, from 1 to 2"]
    );
}

#[test]
fn exchanging_two_immediates_is_a_change() {
    let body = |a, b| format!("bb.0:\n  $eax = MOV32ri {a}\n  $rcx = MOV64ri {b}");
    assert_eq!(lenses(&edited(&body(1, 2), &body(2, 1))), "function f: ±0 cycles/call since opened\n");
}

#[test]
fn an_unknown_cost_makes_neither_a_saving_nor_a_regression() {
    let unknown = NEST.replace(ADD, "ACME %1, 5");
    expect![[r#"
        name: f  « ≥1 cycle/iteration in bb.2
        bb.1:  « ≥6 cycles/iteration (±unknown since opened)
        bb.2:  « ≥1 cycle/iteration (±unknown since opened)
    "#]]
    .assert_eq(&hinted_lines(&edited(NEST, &unknown), Hints::COST));
    assert_eq!(regressions(&edited(&unknown, &NEST.replace(ADD, MULTIPLY))), [""; 0]);
}

#[test]
fn another_order_of_the_same_instructions_changes_the_time_of_an_in_order_core() {
    let [first, use_first, second, use_second] =
        ["$x2 = LDRXui $x0, 0", "$x2 = ADDXri $x2, 1, 0", "$x3 = LDRXui $x0, 1", "$x3 = ADDXri $x3, 1, 0"];
    let source = |body: [&str; 4]| {
        format!("# -mtriple=aarch64 -mcpu=cortex-a55\nbb.0:\nbb.1:\n  {}\n  CBNZX $x1, %bb.1\nbb.2:", body.join("\n  "))
    };
    let (apart, close) =
        (source([first, second, use_first, use_second]), source([first, use_first, second, use_second]));
    expect!["loop at bb.1 is slower: +2 cycles/iteration since opened, from 6 to 8"]
        .assert_eq(&regressions(&edited(&apart, &close)).concat());
    assert_eq!(regressions(&edited(&close, &apart)), [""; 0]);
}

#[test]
fn a_retargeted_back_edge_changes_no_untouched_block() {
    let (old, new) = (document(NEST), document(&NEST.replace("JCC_1 %bb.1", "JCC_1 %bb.3")));
    let diff = crate::diff(&new, 0, &old, 0, false);
    let blocks = diff.regions.iter().filter(|region| region.kind == "block");
    assert!(blocks.map(|region| region.figures.delta).all(|delta| delta == 0.0));
}

#[test]
fn the_baseline_is_costed_on_the_current_cpu() {
    let on = |cpu| format!("    # -mtriple=x86_64-- -mcpu={cpu}{NEST}");
    let commented = on("skylake").replace("RET64", "RET64 ; done");
    assert_eq!(lenses(&edited(&on("atom"), &commented)), "");
}

#[test]
fn the_hover_lists_what_was_erased_and_added() {
    let document = edited(NEST, &NEST.replace(ADD, MULTIPLY));
    let offset = document.text().find("bb.2:").expect("a label");
    let hover = crate::hover(&document, (offset as u32).into()).expect("a hover").markdown(|_| None);
    expect![[r#"
        **+1 cycle/iteration** since opened, ~+8 for each call

        - Erased, cost 0.25:
          - `%2:gr32 = ADD32ri %1, 5, implicit-def $eflags`: 0.25
        - Added, cost 1:
          - `%2:gr32 = IMUL32rri %1, 5, implicit-def $eflags`: 1
        - Per iteration: from ≈1 cycle (SKLPort1) to ≈2 cycles (SKLPort1)

        **≈2 cycles/iteration** for the loop at `bb.2` on `skylake`

        - The bottleneck: SKLPort1; without that limit, 1 cycle
        - Loop-carried latency chain: 0
        - Port pressure: 2 on `SKLPort1`, from `%2 = IMUL32rri` (1), `%4 = IMUL32rri` (1)
        - Issue width: 0.5 at 6 micro-ops a cycle
        - For each call of the function: 16 cycles
        - 4 instructions, whose reciprocal throughputs add up to 2.75 cycles"#]]
    .assert_eq(hover.split("\n\n---\n\n").find(|part| part.contains("Erased")).expect("a scoreboard"));
}

#[test]
fn an_unknown_cost_has_a_hover_and_any_cost_on_request_a_hint() {
    check_hover("bb.0:\n  <|>ACME", "**Cost**", expect!["**Cost** unknown, so it is left out of every sum"]);
    let source = "bb.0:\n  %0:gr32 = IMPLICIT_DEF\n  %1:gr32 = NOT32r %0\n  %2:_(s32) = G_CONSTANT i32 1\n  ACME";
    expect![[r#"
        %1:gr32 = NOT32r %0  « cost 0.25 · latency 1
        %2:_(s32) = G_CONSTANT i32 1  « cost ~0.25 · latency ~1
        ACME  « cost unknown
    "#]]
    .assert_eq(&hinted_lines(&document(source), Hints::INSTRUCTION_COST));
}

#[test]
fn a_target_without_a_description_has_no_cost() {
    let source = "# -mtriple=acme32\nbb.0:\n  %0:r = COPY $a0\nbb.1:\n  ACME_RET %0";
    assert_eq!(hints(source), "name: f  « time unknown\n");
}

#[test]
fn a_screen_has_the_same_hints_before_and_after_the_whole_function_is_timed() {
    let new = NEST.replace(ADD, MULTIPLY).replace("MOV32ri 7", "POPCNT32rr undef $eax, implicit-def $eflags");
    let whole = edited(NEST, &new);
    assert_ne!(lenses(&whole), "");
    let text = whole.text();
    let labels = Vec::from_iter(mir_syntax::lines(&text).filter(|line| line.content().starts_with("bb.")));
    let mut changed = 0;
    for label in labels {
        let expected = crate::hints(&whole, label.range(), Hints::COST);
        assert_eq!(crate::hints(&edited(NEST, &new), label.range(), Hints::COST), expected, "{}", label.text);
        changed += expected.len();
    }
    assert_eq!(changed, 3);
}

#[test]
fn other_probabilities_are_no_saving() {
    let rarer = NEST.replace("0x60000000", "0x40000000").replace("0x20000000", "0x40000000");
    expect![[r#"
        function f: ±0 cycles/call since opened · −4 by branch probabilities
    "#]]
    .assert_eq(&lenses(&edited(NEST, &rarer)));
    assert_eq!(regressions(&edited(&rarer, NEST)), [""; 0]);
    expect![[r#"
        function f: +1 cycle/iteration in bb.2 since opened · ~+4/call · −4 by branch probabilities
    "#]]
    .assert_eq(&lenses(&edited(NEST, &rarer.replace(ADD, MULTIPLY))));
}

#[test]
fn without_a_model_there_is_only_size() {
    let old = "# -mtriple=wasm32\nbb.0:\n  %0:i32 = CONST_I32 1, implicit-def $arguments";
    expect![[r#"
        name: f  « 1 instruction
    "#]]
    .assert_eq(&hints(old));
    expect![[r#"
        function f: +1 instruction since opened
    "#]]
    .assert_eq(&lenses(&edited(old, &format!("{old}\n  %1:i32 = CONST_I32 2, implicit-def $arguments"))));
}

use expect_test::expect;
use itertools::Itertools;
use mir_testing::file;

use crate::testing::{check_diagnostics, document, hinted_lines};
use crate::{Document, Hints};

const FIRST: &str = "$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec";
const SECOND: &str = "$vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec";
const USE: &str = "$vgpr4 = V_MOV_B32_e32 $vgpr2, implicit $exec";
/// On GFX9.
const VM_1: &str = "S_WAITCNT 3953";
const VM_0: &str = "S_WAITCNT 3952";

fn source(cpu: &str, lines: &[&str]) -> String {
    let body = lines.iter().map(|line| if line.starts_with("bb.") { line.to_string() } else { format!("  {line}") });
    format!("# -mtriple=amdgcn -mcpu={cpu}\nbb.0:\n{}", body.format("\n"))
}

fn messages(document: &Document) -> Vec<String> {
    let all = crate::diagnostics(document, usize::MAX).into_iter();
    all.filter(|it| it.code.starts_with("missing-wait")).map(|it| it.message).collect()
}

fn missing(cpu: &str, lines: &[&str]) -> Vec<String> {
    messages(&document(&source(cpu, lines)))
}

#[test]
fn a_wait_covers_the_loads_that_have_enough_behind_them() {
    check_diagnostics(
        &source("gfx900", &[SECOND, FIRST, VM_1, USE, ";                      ^^^^^^ information[missing-wait]"]),
        |it| it.code == "missing-wait",
    );
    assert_eq!(missing("gfx900", &[FIRST, SECOND, VM_1, USE]), [""; 0]);
}

#[test]
fn each_generation_has_its_own_encoding() {
    for (cpu, wait, counter) in [
        ("gfx1030", "S_WAITCNT 16241", "vmcnt(0)"),
        ("gfx1100", "S_WAITCNT 2039", "vmcnt(0)"),
        ("gfx1200", "S_WAIT_LOADCNT 1", "loadcnt(0)"),
    ] {
        assert_eq!(missing(cpu, &[FIRST, SECOND, wait, USE]), [""; 0]);
        assert!(missing(cpu, &[SECOND, FIRST, wait, USE])[0].ends_with(counter), "{cpu}");
    }
}

#[test]
fn scalar_loads_finish_in_any_order() {
    let loads = ["$sgpr4 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0", "$sgpr5 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 4, 0"];
    let with = |wait| missing("gfx900", &[loads[0], loads[1], wait, "$sgpr6 = S_MOV_B32 $sgpr4"]);
    assert!(with("S_WAITCNT 49535")[0].ends_with("lgkmcnt(0)"));
    assert_eq!(with("S_WAITCNT 49279"), [""; 0]);
}

#[test]
fn a_load_is_followed_round_a_loop() {
    let with = |wait| {
        missing("gfx900", &[VM_0, "bb.1:", wait, USE, FIRST, "S_CBRANCH_SCC1 %bb.1, implicit undef $scc", "bb.2:"])
    };
    assert_eq!((with(VM_1).len(), with(VM_0).len()), (1, 0));
}

#[test]
fn only_a_load_of_the_same_kind_may_overwrite_a_result_that_is_under_way() {
    assert_eq!(missing("gfx900", &[VM_0, FIRST, FIRST]), [""; 0]);
    assert!(
        missing("gfx900", &[VM_0, FIRST, "$vgpr2 = V_MOV_B32_e32 0, implicit $exec"])[0].contains("is overwritten")
    );
}

#[test]
fn nothing_is_missing_before_the_pass_that_inserts_it() {
    assert_eq!(missing("gfx900", &[FIRST, USE]), [""; 0]);
    assert_eq!(missing("gfx900", &["S_WAITCNT_soft 3952", FIRST, USE]), [""; 0]);
    let test = file(&source("gfx900", &[VM_0, FIRST, USE]));
    let under = |pass| {
        messages(&Document::new(test.replacen("llc ", &format!("llc -run-pass={pass} "), 1), Default::default())).len()
    };
    assert_eq!(["si-insert-waitcnts", "machine-cp", "branch-relaxation"].map(under), [0, 0, 1]);
}

#[test]
fn in_a_dump_the_banner_tells_the_stage() {
    let code = format!(
        "  {FIRST}\n  {USE}\n  $sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec\n  $sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0"
    );
    let after = |pass| {
        let text = format!(
            "# *** IR Dump After Some Pass ({pass}) ***:\n# Machine code for function f: NoVRegs\n\nbb.0:\n{code}\n\n\
             # End machine code for function f.\n"
        );
        let options = mir_passes::options::Options { cpu: Some("gfx900".into()), ..Default::default() };
        messages(&Document::new(text, options.into())).len()
    };
    assert_eq!(["si-memory-legalizer", "si-insert-waitcnts", "post-RA-hazard-rec"].map(after), [0, 1, 2]);
}

#[test]
fn wait_states_are_counted_on_the_shortest_path() {
    let read = "$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec";
    let lane = "$sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0";
    assert_eq!(missing("gfx900", &[read, "S_NOP 3", lane]), [""; 0]);
    assert_eq!(missing("gfx1030", &[read, "S_NOP 0", lane]), [""; 0]);
    let branch = "S_CBRANCH_SCC1 %bb.2, implicit undef $scc";
    expect!["this needs 4 wait states after `V_READFIRSTLANE_B32` and has 1, as a lane is selected by an SGPR that a VALU instruction wrote (`$sgpr0`)"].assert_eq(&missing("gfx900", &[read, branch, "bb.1:", "S_NOP 3", "bb.2:", lane]).concat());
}

#[test]
fn the_common_hazards_need_their_states() {
    let vector = "$vgpr1 = V_MOV_B32_e32 0, implicit $exec";
    let dpp = "$vgpr5 = V_MOV_B32_dpp $vgpr5, $vgpr1, 1, 15, 15, 0, implicit $exec";
    let mask = "V_CMPX_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit-def $exec, implicit $exec";
    let tile = "$vgpr4_vgpr5_vgpr6_vgpr7";
    let product = format!(
        "{tile} = V_MFMA_F32_4X4X1F32_vgprcd_e64 $vgpr0, $vgpr1, {tile}, 0, 0, 0, implicit $mode, implicit $exec"
    );
    let pairs = [
        (vector, dpp, 2),
        (mask, dpp, 5),
        (&product, "$vgpr8 = V_MOV_B32_e32 $vgpr5, implicit $exec", 5),
        (
            "$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec",
            "$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0, implicit $exec",
            5,
        ),
    ];
    for (first, second, states) in pairs {
        let with = |states: u32| missing("gfx90a", &[first, &format!("S_NOP {}", states - 1), second]).len();
        assert_eq!((with(states - 1), with(states)), (1, 0), "{first}");
    }
}

#[test]
fn a_wait_takes_the_time_of_what_it_waits_for() {
    let hints = |lines: &[&str]| hinted_lines(&document(&source("gfx900", lines)), Hints::WAITS | Hints::COST);
    expect![[r#"
        name: f  « ≈82 cycles/call
        S_WAITCNT 3952  « waits ≈79 cycles for lines 7, 8
    "#]]
    .assert_eq(&hints(&[FIRST, SECOND, VM_0]));
    expect![[r#"
        name: f  « ≈162 cycles/call
        S_WAITCNT 3952  « waits ≈79 cycles for line 7
        S_WAITCNT 3952  « waits ≈79 cycles for line 9
    "#]]
    .assert_eq(&hints(&[FIRST, VM_0, SECOND, VM_0]));
    expect![[r#"
        name: f  « ≈12 cycles/call
    "#]]
    .assert_eq(&hints(&["S_NOP 7", "S_NOP 3"]));
    expect![[r#"
        name: f  « ≥1 cycle/call
    "#]]
    .assert_eq(&hints(&["S_BARRIER"]));
}

//! A GPU's waits and wait states.

use super::{check_differs, check_proved, check_unknown};

fn kernel(body: &str) -> String {
    let body =
        body.replace("LOAD", "GLOBAL_LOAD_DWORD $vgpr0_vgpr1,").replace("STORE", "GLOBAL_STORE_DWORD $vgpr0_vgpr1,");
    let lines = body.lines().skip(1).map(|line| match line.trim().split_at(1) {
        (mark @ ("+" | "-"), rest) => format!("{mark}{rest}"),
        _ => format!("  {}", line.trim()),
    });
    let lines = lines.map(|line| if line.contains("GLOBAL") { line + ", 0, implicit $exec\n" } else { line + "\n" });
    format!("# -mtriple=amdgcn -mcpu=gfx900\nbb.0:\n  liveins: $vgpr0_vgpr1\n{}  S_ENDPGM 0", lines.collect::<String>())
}

#[test]
fn loads_may_change_places_if_their_waits_do() {
    let swapped = "
        - $vgpr2 = LOAD 0
          $vgpr3 = LOAD 4
        + $vgpr2 = LOAD 0
        - S_WAITCNT 3953
        + S_WAITCNT 3952
          STORE $vgpr2, 8";
    check_proved(&kernel(swapped));
    check_differs(
        &kernel(&swapped.replace("3952", "3953")),
        "GLOBAL_STORE",
        "a wait is missing: `GLOBAL_STORE_DWORD` may run before `$vgpr2 = GLOBAL_LOAD_DWORD` has finished",
    );
}

#[test]
fn too_few_wait_states_differ() {
    let source = "
          $sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec
        - S_NOP 3
        + S_NOP 1
          $sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0";
    check_differs(
        &kernel(source),
        "V_READLANE",
        "a wait is missing: `$sgpr1 = V_READLANE_B32` needs 2 more wait states after `$sgpr0 = V_READFIRSTLANE_B32`",
    );
    check_proved(&kernel(&source.replace("S_NOP 1", "S_NOP 5")));
}

#[test]
fn a_wait_before_a_barrier_may_be_for_other_waves() {
    let source = "
          STORE $vgpr0, 8
        - S_WAITCNT 3952
          S_BARRIER";
    check_unknown(&kernel(source), "the same if `S_BARRIER` need not wait as long as before");
}

#[test]
fn a_wait_for_nothing_that_we_know_is_not_called_idle() {
    let source = "
        - S_WAITCNT 0
          STORE $vgpr0, 8";
    check_unknown(&kernel(source), "the same if `S_WAITCNT`, which only the old version runs, changes nothing");
}

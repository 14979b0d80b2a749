//! The copies that survive coalescing, and the pressure after it.

use crate::pressure::aliases::coalescer::Obstacle;

/// The VGPR peak before and after, and the source and obstacle of each surviving copy.
fn coalesced(cpu: &str, body: &str) -> (u32, u32, Vec<String>) {
    super::ask(&format!("-mtriple=amdgcn -mcpu={cpu}"), body, |view| {
        let name = |vreg| view.function.vreg_name(vreg).to_string();
        let survivors = view.coalescing().unwrap().survivors.iter().map(|survivor| match survivor.obstacle {
            Obstacle::Interference(a, b) => format!("{} {}|{}", name(survivor.source), name(a.min(b)), name(a.max(b))),
            other => format!("{} {other:?}", name(survivor.source)),
        });
        let [before, after] = [view.profile(), view.coalesced_profile()].map(|it| it.unwrap().peak_of("VGPR_32"));
        (before, after, survivors.collect())
    })
}

#[test]
fn a_slice_takes_no_room_beside_its_tuple_unless_it_is_misaligned() {
    let body = |part| {
        format!(
            "S_NOP 0, implicit-def %0:vreg_128_align2\n%1:vreg_64_align2 = COPY %0.{part}\nS_NOP 0, implicit %1, implicit %0"
        )
    };
    assert_eq!(coalesced("gfx90a", &body("sub2_sub3")), (6, 4, vec![]));
    assert_eq!(coalesced("gfx90a", &body("sub1_sub2")), (6, 6, vec!["%0 Alignment".into()]));
    assert_eq!(coalesced("gfx900", &body("sub1_sub2").replace("_align2", "")), (6, 4, vec![]));
}

#[test]
fn one_value_in_two_lanes_or_files_needs_a_copy_and_a_constant_none() {
    let body =
        |def| format!("{def}\n%1:vreg_64 = REG_SEQUENCE %0, %subreg.sub0, %0, %subreg.sub1\nS_NOP 0, implicit %1");
    assert_eq!(coalesced("gfx900", &body("S_NOP 0, implicit-def %0:vgpr_32")).2, ["%0 Elsewhere"]);
    let scalar = "%0:sreg_32 = S_MOV_B32 7\n%1:vgpr_32 = COPY %0\nS_NOP 0, implicit %1";
    assert_eq!(coalesced("gfx900", scalar).2, [""; 0]);
    assert_eq!(coalesced("gfx900", &scalar.replace("S_MOV_B32 7", "COPY $sgpr10")).2, ["%0 OtherFile"]);
}

#[test]
fn an_insertion_overwrites_only_a_lane_that_is_no_longer_needed() {
    let body = |kept| {
        format!(
            "S_NOP 0, implicit-def %0:vreg_64\n%1:vgpr_32 = V_NOT_B32_e32 %0.sub1, implicit $exec
             %2:vreg_64 = INSERT_SUBREG %0, %1, %subreg.sub1\nS_NOP 0, implicit %2, implicit %0.{kept}"
        )
    };
    assert_eq!(coalesced("gfx900", &body("sub0")), (3, 2, vec![]));
    assert_eq!(coalesced("gfx900", &body("sub1")), (3, 3, vec!["%0 %0|%1".into()]));
}

#[test]
fn a_phi_keeps_the_copy_of_a_value_that_overlaps_its_result() {
    let body = |last| {
        format!(
            "S_NOP 0, implicit-def %0:vgpr_32\nbb.1:\n%1:vgpr_32 = PHI %0, %bb.0, %2, %bb.1
             %2:vgpr_32 = V_NOT_B32_e32 %1, implicit $exec\nS_NOP 0, implicit {last}\nS_BRANCH %bb.1"
        )
    };
    assert_eq!(coalesced("gfx900", &body("%2")).2, [""; 0]);
    assert_eq!(coalesced("gfx900", &body("%1")).2, ["%2 %1|%2"]);
}

#[test]
fn a_reg_sequence_of_sub_registers_is_a_no_op() {
    let body = "S_NOP 0, implicit-def %0:vreg_64, implicit-def %1:vreg_64\n  %2:vreg_128 = REG_SEQUENCE %0.sub0, %subreg.sub0, \
                %0.sub1, %subreg.sub1, %1.sub0, %subreg.sub2, %1.sub1, %subreg.sub3\n  S_NOP 0, implicit %2";
    assert_eq!(coalesced("gfx900", body), (4, 4, vec![]));
    assert_eq!(super::ask(super::GFX900, body, |facts| facts.aliases().no_ops.len()), 1);
}

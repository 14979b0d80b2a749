//! Copies between register banks.

use expect_test::expect;

use super::{check_crossings, check_hints};
use crate::testing::check_hover;

const LOOP: &str = "
    # -mtriple=aarch64 -mcpu=neoverse-n1
    bb.0:
      liveins: $x0, $x1
      %0:gpr64 = COPY $x0
      %1:gpr64 = COPY $x1
      %9:fpr64 = COPY $xzr
    bb.1:
      %2:gpr64 = PHI %0, %bb.0, %6, %bb.1
      %3:fpr64 = <|>COPY %1
      %4:fpr64 = FMOVXDr %2
      %5:fpr64 = ADDv1i64 %3, %4
      %6:gpr64 = COPY %5
      CBZX %6, %bb.1
    bb.2:
      %7:gpr64 = COPY %6
      $d0 = COPY %7
      RET_ReallyLR implicit $d0";

#[test]
fn round_trips_invariants_and_carried_copies_are_told_apart() {
    check_hints(
        &LOOP.replace("<|>", ""),
        expect![[r#"
        %3:fpr64 = COPY %1  « gpr→fpr +3 cycles, loop-invariant
        %4:fpr64 = FMOVXDr %2  « gpr→fpr +3 cycles per iteration
        %6:gpr64 = COPY %5  « fpr→gpr +2 cycles per iteration
        $d0 = COPY %7  « gpr→fpr +3 cycles, round trip
    "#]],
    );
    check_hover(
        LOOP,
        "Bank crossing",
        expect![[r#"
            **Bank crossing** from `gpr` to `fpr`, of the result of `%1 = COPY`.

            - Cost: 3 cycles (the latency of `FMOVXDr` on `neoverse-n1`), ×2: 6 cycles per call
            - No innermost loop carries a dependence through it, so other work may hide it
            - Its source does not change in the loop at `bb.1`, so one copy before that could serve"#]],
    );
}

#[test]
fn a_value_that_may_have_changed_makes_no_round_trip() {
    check_crossings(
        "
        # -mtriple=riscv64 -mcpu=sifive-u74
        bb.0:
          liveins: $x10, $x11, $f10_d
          $f11_d = FMV_D_X $x10
          ;        ^^^^^^^ hint[domain-crossing] gprb→fprb copy
          $x12 = FMV_X_D $f11_d
          ;      ^^^^^^^ information[domain-crossing] fprb→gprb copy
          BEQ $x11, $x0, %bb.2
        bb.1:
          liveins: $f10_d
          $f11_d = FSGNJN_D $f10_d, $f10_d
        bb.2:
          liveins: $f11_d
          $x10 = FMV_X_D $f11_d
          ;      ^^^^^^^ hint[domain-crossing] fprb→gprb copy
          PseudoRET implicit $x10",
    );
}

#[test]
fn lane_masks_stay_in_scalar_registers() {
    check_hints(
        "
        # -mtriple=amdgcn -mcpu=gfx90a
        bb.0:
          liveins: $sgpr0, $sgpr2_sgpr3
          %0:sgpr(s32) = COPY $sgpr0
          %1:vgpr(s32) = COPY %0
          %2:vcc(s1) = COPY $sgpr2_sgpr3
          %3:sreg_64 = COPY %2
          %4:vreg_1 = COPY %3
          %5:agpr_32 = COPY %1
          %6:av_32 = COPY %1
          %7:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
          S_ENDPGM 0",
        expect![[r#"
            %1:vgpr(s32) = COPY %0  « sgpr→vgpr +1 cycle
            %5:agpr_32 = COPY %1  « vgpr→agpr +1 cycle
        "#]],
    );
}

#[test]
fn other_targets_count_only_the_banks_that_globalisel_chose() {
    check_hints(
        "
        bb.0:
          liveins: $edi
          %0:gpr(s32) = COPY $edi
          %1:vecr(s32) = COPY %0
          %2:gr32 = COPY $edi
          %3:fr32 = COPY %2
          %4:_(s32) = COPY %1
          RET64",
        expect![[r#"
            %1:vecr(s32) = COPY %0  « gpr→vecr ~1 cycle
        "#]],
    );
}

#[test]
fn reading_the_first_lane_is_neither_invariant_nor_undone() {
    check_crossings(
        "
        # -mtriple=amdgcn -mcpu=gfx90a
        bb.0:
          liveins: $vgpr0
          %0:vgpr_32 = COPY $vgpr0
        bb.1:
          %1:sreg_32_xm0 = V_READFIRSTLANE_B32 %0, implicit $exec
          ;                ^^^^^^^^^^^^^^^^^^^ hint[domain-crossing] vgpr→sgpr copy
          %2:vgpr_32 = COPY %1
          ;            ^^^^ hint[domain-crossing] sgpr→vgpr copy
          S_CBRANCH_EXECNZ %bb.1, implicit $exec
        bb.2:
          S_ENDPGM 0",
    );
}

#[test]
fn a_value_that_is_parked_in_an_agpr_makes_no_round_trip() {
    crate::testing::check_diagnostics(
        "
        # -mtriple=amdgcn -mcpu=gfx90a
        bb.0:
          liveins: $vgpr0
          $agpr0 = COPY $vgpr0
          $vgpr1 = COPY $agpr0
          S_ENDPGM 0, implicit $vgpr1",
        |_| true,
    );
}

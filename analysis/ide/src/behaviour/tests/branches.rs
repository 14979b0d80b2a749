use super::{check_differs, check_proved, check_unknown};

#[test]
fn an_invariant_may_leave_its_loop() {
    check_proved(
        "
        bb.0:
          liveins: $rdi, $esi
          %0:gr64 = COPY $rdi
          %1:gr32 = COPY $esi
        + %3:gr32 = POPCNT32rr %1, implicit-def dead $eflags
        bb.1:
          %2:gr32 = PHI %1, %bb.0, %4, %bb.1
        - %3:gr32 = POPCNT32rr %1, implicit-def dead $eflags
          MOV32mr %0, 1, $noreg, 0, $noreg, %3 :: (store (s32))
          %4:gr32 = DEC32r %2, implicit-def $eflags
          JCC_1 %bb.1, 5, implicit $eflags
        bb.2:
          RET 0
        ",
    );
}

#[test]
fn a_value_of_an_outer_loop_may_be_kept_across_an_inner_one() {
    check_proved(
        "
        bb.0:
          liveins: $rdi
          %0:gr64 = COPY $rdi
        bb.1:
          %1:gr64 = PHI %0, %bb.0, %6, %bb.3
          %2:gr64 = NOT64r %1
        bb.2:
          %3:gr64 = PHI %2, %bb.1, %4, %bb.2
          %4:gr64 = DEC64r %3, implicit-def $eflags
          JCC_1 %bb.2, 5, implicit $eflags
        bb.3:
        - %5:gr64 = NOT64r %1
        + %5:gr64 = COPY %2
          MOV64mr %0, 1, $noreg, 0, $noreg, %5 :: (store (s64))
          %6:gr64 = INC64r %1, implicit-def $eflags
          JCC_1 %bb.1, 5, implicit $eflags
        bb.4:
          RET 0
        ",
    );
}

#[test]
fn a_value_that_is_right_only_in_the_first_iteration_differs() {
    check_differs(
        "
        bb.0:
          liveins: $rdi, $esi
          %0:gr64 = COPY $rdi
          %1:gr32 = COPY $esi
        + %3:gr32 = POPCNT32rr %1, implicit-def dead $eflags
        bb.1:
          %2:gr32 = PHI %1, %bb.0, %4, %bb.1
        - %3:gr32 = POPCNT32rr %2, implicit-def dead $eflags
          MOV32mr %0, 1, $noreg, 0, $noreg, %3 :: (store (s32))
          %4:gr32 = DEC32r %2, implicit-def $eflags
          JCC_1 %bb.1, 5, implicit $eflags
        bb.2:
          RET 0
        ",
        "MOV32mr",
        "a store changes: `MOV32mr` reads another value than before, though both are the result of `%3 = POPCNT32rr`",
    );
}

#[test]
fn a_reversed_branch_is_proved() {
    check_proved(
        "
        bb.0:
          liveins: $edi
          TEST32rr $edi, $edi, implicit-def $eflags
        - JCC_1 %bb.2, 4, implicit $eflags
        + JCC_1 %bb.1, 5, implicit $eflags
        + JMP_1 %bb.2
        bb.1:
          $eax = MOV32ri 1
          RET 0, $eax
        bb.2:
          $eax = MOV32ri 2
          RET 0, $eax
        ",
    );
}

#[test]
fn a_branch_that_is_only_half_reversed_differs() {
    check_differs(
        "
        bb.0:
          liveins: $edi
          TEST32rr $edi, $edi, implicit-def $eflags
        - JCC_1 %bb.2, 4, implicit $eflags
        + JCC_1 %bb.2, 5, implicit $eflags
        bb.1:
          $eax = MOV32ri 1
          RET 0, $eax
        bb.2:
          $eax = MOV32ri 2
          RET 0, $eax
        ",
        "JCC_1",
        "a branch changes: `JCC_1` is taken in the opposite cases",
    );
}

#[test]
fn merged_tails_are_proved() {
    check_proved(
        "
        bb.0:
          liveins: $edi, $rsi
          TEST32rr $edi, $edi, implicit-def $eflags
          JCC_1 %bb.2, 4, implicit $eflags
        bb.1:
          liveins: $rsi
          $eax = MOV32ri 1
        - MOV32mr $rsi, 1, $noreg, 0, $noreg, $eax :: (store (s32))
        - RET 0
        + JMP_1 %bb.3
        bb.2:
          liveins: $rsi
          $eax = MOV32ri 2
       +bb.3:
        + liveins: $rsi, $eax
          MOV32mr $rsi, 1, $noreg, 0, $noreg, $eax :: (store (s32))
          RET 0
        ",
    );
}

#[test]
fn copies_in_place_of_phis_must_not_lose_a_swap() {
    check_differs(
        "
        bb.0:
          liveins: $edi, $esi, $rdx
          %0:gr32 = COPY $edi
          %1:gr32 = COPY $esi
          %9:gr64 = COPY $rdx
        + %2:gr32 = COPY %0
        + %3:gr32 = COPY %1
        bb.1:
        - %2:gr32 = PHI %0, %bb.0, %3, %bb.1
        - %3:gr32 = PHI %1, %bb.0, %2, %bb.1
          MOV32mr %9, 1, $noreg, 0, $noreg, %3 :: (volatile store (s32))
        + %2:gr32 = COPY %3
        + %3:gr32 = COPY %2
          CMP32mi %9, 1, $noreg, 4, $noreg, 0, implicit-def $eflags :: (load (s32))
          JCC_1 %bb.1, 5, implicit $eflags
        bb.2:
          RET 0
        ",
        "MOV32mr",
        "a store changes: `MOV32mr` reads the incoming `$esi`, and before it read the incoming `$edi`",
    );
}

#[test]
fn a_load_that_leaves_its_guard_may_trap() {
    check_unknown(
        "
        bb.0:
          liveins: $rdi
        + $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))
          TEST64rr $rdi, $rdi, implicit-def $eflags
          JCC_1 %bb.2, 4, implicit $eflags
        bb.1:
        - liveins: $rdi
        - $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))
        + liveins: $eax
          RET 0, $eax
        bb.2:
          $eax = MOV32ri 0
          RET 0, $eax
        ",
        "the same if `$eax = MOV32rm` cannot trap where it now runs",
    );
}

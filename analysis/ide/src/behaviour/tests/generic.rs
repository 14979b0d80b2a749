use super::{check_differs, check_proved, check_tested, check_unknown};

#[test]
fn a_product_may_become_a_shift() {
    check_proved(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %2:_(s32) = G_CONSTANT i32 8
        - %9:_(s32) = G_MUL %0, %2
        + %2:_(s32) = G_CONSTANT i32 3
        + %9:_(s32) = G_SHL %0, %2
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
    );
}

#[test]
fn an_identity_is_only_tested() {
    check_tested(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %9:_(s32) = G_XOR %0, %1
        + %2:_(s32) = G_OR %0, %1
        + %3:_(s32) = G_AND %0, %1
        + %9:_(s32) = G_SUB %2, %3
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
    );
}

#[test]
fn a_signed_division_is_no_shift() {
    check_differs(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %2:_(s32) = G_CONSTANT i32 4
        - %9:_(s32) = G_SDIV %0, %2
        + %2:_(s32) = G_CONSTANT i32 2
        + %9:_(s32) = G_ASHR %0, %2
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "G_ASHR",
        "the return changes: `%9 = G_ASHR` computes something else",
    );
}

#[test]
fn a_bound_that_is_off_by_one_differs() {
    check_differs(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %2:_(s1) = G_ICMP intpred(slt), %0, %1
        + %2:_(s1) = G_ICMP intpred(sle), %0, %1
          %9:_(s32) = G_ZEXT %2
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "G_ICMP",
        "the return changes: `%2 = G_ICMP` has another immediate or symbol",
    );
}

#[test]
fn a_flag_may_be_dropped() {
    check_proved(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %9:_(s32) = nsw G_ADD %0, %1
        + %9:_(s32) = G_ADD %0, %1
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
    );
}

#[test]
fn a_flag_may_not_be_added() {
    check_differs(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %9:_(s32) = G_ADD %0, %1
        + %9:_(s32) = nsw G_ADD %0, %1
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "nsw",
        "the return changes: `%9 = G_ADD` has a flag that makes its result poison, where the value that was used had none",
    );
}

#[test]
fn an_assertion_may_be_dropped_by_selection() {
    check_unknown(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
        - %0:_(s32) = COPY $w0
        + %0:gpr32 = COPY $w0
        - %9:_(s32) = G_ASSERT_ZEXT %0, 8
        + %9:gpr32 = COPY %0
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "the same if `RET_ReallyLR` reads what it read before",
    );
}

#[test]
fn a_pass_may_count_on_a_flag() {
    check_unknown(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
          %2:_(s16) = G_TRUNC %0
        - %9:_(s32) = nneg G_ZEXT %2
        + %9:_(s32) = G_SEXT %2
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "the same if `%9 = G_SEXT` does what `%9 = G_ZEXT` did",
    );
}

#[test]
fn a_shift_by_the_width_is_undefined() {
    check_proved(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %2:_(s32) = G_CONSTANT i32 32
        - %9:_(s32) = G_SHL %0, %2
        + %9:_(s32) = G_IMPLICIT_DEF
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
    );
}

#[test]
fn a_carry_may_be_found_from_either_operand() {
    check_unknown(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %2:_(s32), %3:_(s1) = G_UADDO %0, %1
        + %2:_(s32) = G_ADD %0, %1
        + %3:_(s1) = G_ICMP intpred(ult), %2, %1
          %9:_(s32) = G_ZEXT %3
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "the same if `%3 = G_ICMP` does what `%2 = G_UADDO` did",
    );
}

#[test]
fn an_operation_of_unknown_meaning_may_move() {
    check_unknown(
        "
        # -mtriple=aarch64
        bb.0:
          liveins: $w0, $w1
          %0:_(s32) = COPY $w0
          %1:_(s32) = COPY $w1
        - %2:_(s32) = G_AND %0, %1
        - %9:_(s32) = G_FREEZE %2
        + %2:_(s32) = G_FREEZE %0
        + %9:_(s32) = G_AND %2, %1
          $w0 = COPY %9
          RET_ReallyLR implicit $w0
        ",
        "the same if `%9 = G_AND` does what `%9 = G_FREEZE` did",
    );
}

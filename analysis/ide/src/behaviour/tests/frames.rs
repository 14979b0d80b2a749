use super::{check_differs, check_proved};

#[test]
fn a_prologue_and_its_epilogue_are_proved() {
    check_proved(
        "
        # -mtriple=riscv64
        bb.0:
          liveins: $x10, $x9
        + $x2 = frame-setup ADDI $x2, -16
        + frame-setup SD $x9, $x2, 8 :: (store (s64))
          $x9 = ADDI $x10, 3
          $x10 = XOR $x9, $x10
        + $x9 = frame-destroy LD $x2, 8 :: (load (s64))
        + $x2 = frame-destroy ADDI $x2, 16
          PseudoRET implicit $x10
        ",
    );
}

#[test]
fn the_stack_must_be_freed() {
    check_differs(
        "
        # -mtriple=riscv64
        bb.0:
          liveins: $x10, $x9
        + $x2 = frame-setup ADDI $x2, -16
        + frame-setup SD $x9, $x2, 8 :: (store (s64))
          $x9 = ADDI $x10, 3
          $x10 = XOR $x9, $x10
        + $x9 = frame-destroy LD $x2, 8 :: (load (s64))
          PseudoRET implicit $x10
        ",
        "PseudoRET",
        "the return changes: `PseudoRET` leaves the stack pointer 16 bytes too low",
    );
}

#[test]
fn a_register_must_come_back_from_its_own_place() {
    check_differs(
        "
        # -mtriple=riscv64
        bb.0:
          liveins: $x10, $x9
        + $x2 = frame-setup ADDI $x2, -16
        + frame-setup SD $x9, $x2, 8 :: (store (s64))
          $x9 = ADDI $x10, 3
          $x10 = XOR $x9, $x10
        + $x9 = frame-destroy LD $x2, 0 :: (load (s64))
        + $x2 = frame-destroy ADDI $x2, 16
          PseudoRET implicit $x10
        ",
        "PseudoRET",
        "the return changes: `PseudoRET` does not restore `$x9`",
    );
}

use super::{check_differs, check_proved};

#[test]
fn a_load_may_pass_a_store_to_other_bytes() {
    check_proved(
        "
        bb.0:
          liveins: $rdi, $rsi
        - $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))
          MOV32mi $rdi, 1, $noreg, 4, $noreg, 5 :: (store (s32))
        + $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))
          RET 0, $eax
        ",
    );
}

#[test]
fn a_load_may_not_pass_a_store_that_may_alias() {
    check_differs(
        "
        bb.0:
          liveins: $rdi, $rsi
        - $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))
          MOV32mi $rsi, 1, $noreg, 0, $noreg, 5 :: (store (s32))
        + $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32))
          RET 0, $eax
        ",
        "MOV32rm",
        "the return changes: `$eax = MOV32rm` has changed places with `MOV32mi`, which may touch the same memory",
    );
}

#[test]
fn a_lost_store_differs() {
    check_differs(
        "
        bb.0:
          liveins: $rdi
        - MOV32mi $rdi, 1, $noreg, 0, $noreg, 5 :: (store (s32))
          RET 0
        ",
        "RET",
        "a store is gone: `MOV32mi` is no longer run",
    );
}

#[test]
fn another_argument_differs() {
    check_differs(
        "
        bb.0:
        - $edi = MOV32ri 16
        + $edi = MOV32ri 17
          CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp, implicit $edi
          RET 0
        ",
        "MOV32ri",
        "a call changes: `$edi = MOV32ri` has another immediate or symbol",
    );
}

#[test]
fn stores_may_become_pushes() {
    check_proved(
        "
        bb.0:
          liveins: $rdi
        - ADJCALLSTACKDOWN64 8, 0, 0, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp
        - MOV64mr $rsp, 1, $noreg, 0, $noreg, $rdi :: (store (s64) into stack)
        + ADJCALLSTACKDOWN64 8, 0, 8, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp
        + PUSH64r $rdi, implicit-def $rsp, implicit $rsp :: (store (s64) into stack)
          CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
          ADJCALLSTACKUP64 8, 0, implicit-def $rsp, implicit-def $eflags, implicit-def $ssp, implicit $rsp, implicit $ssp
          RET 0
        ",
    );
}

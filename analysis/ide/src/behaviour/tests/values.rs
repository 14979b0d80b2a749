use super::{check_differs, check_proved, check_unknown};

#[test]
fn allocation_with_a_spill_is_proved() {
    check_proved(
        "
        # RUN: llc -mtriple=x86_64 %s
        ---
        name: f
        stack: [{ id: 0, type: spill-slot, size: 8 }]
        body: |
          bb.0:
            liveins: $rdi, $rsi
          - %0:gr64 = COPY $rdi
          - %1:gr64 = COPY $rsi
          + MOV64mr %stack.0, 1, $noreg, 0, $noreg, $rdi :: (store (s64) into %stack.0)
          + $rbx = COPY $rsi
            CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
          - %2:gr64 = SUB64rr %1, %0, implicit-def dead $eflags
          - $rax = COPY %2
          + $rbx = SUB64rm $rbx, %stack.0, 1, $noreg, 0, $noreg, implicit-def dead $eflags :: (load (s64) from %stack.0)
          + $rax = COPY $rbx
            RET 0, $rax
        ",
    );
}

#[test]
fn a_value_must_not_stay_in_a_register_that_a_call_clobbers() {
    check_differs(
        "
        bb.0:
          liveins: $rdi
        - %0:gr64 = COPY $rdi
        + $rcx = COPY $rdi
          CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
        - MOV64mi32 %0, 1, $noreg, 0, $noreg, 1 :: (store (s64))
        + MOV64mi32 $rcx, 1, $noreg, 0, $noreg, 1 :: (store (s64))
          RET 0
        ",
        "MOV64mi32",
        "a store changes: `MOV64mi32` reads bits that `CALL64pcrel32` clobbers, and before it read the incoming `$rdi`",
    );
}

#[test]
fn flags_that_are_overwritten_are_blamed_on_their_reader() {
    check_differs(
        "
        bb.0:
          liveins: $edi, $esi
        - $eax = MOV32r0 implicit-def dead $eflags
          CMP32ri $esi, 9, implicit-def $eflags
        + $eax = MOV32r0 implicit-def $eflags
          $eax = CMOV32rr $eax, $edi, 7, implicit $eflags
          RET 0, $eax
        ",
        "CMOV32rr",
        "the return changes: `$eax = CMOV32rr` reads the result of `$eax = MOV32r0`, and before it read the result of `CMP32ri`",
    );
}

#[test]
fn a_swap_that_llvm_knows_is_proved() {
    check_proved(
        "
        bb.0:
          liveins: $xmm0, $xmm1, $xmm2
          %0:vr128 = COPY $xmm0
          %1:vr128 = COPY $xmm1
          %2:vr128 = COPY $xmm2
        - %3:vr128 = nofpexcept VFMADD213PSr %0, %1, %2, implicit $mxcsr
        + %3:vr128 = nofpexcept VFMADD231PSr %2, %1, %0, implicit $mxcsr
          $xmm0 = COPY %3
          RET 0, $xmm0
        ",
    );
}

#[test]
fn operands_that_do_not_commute_differ() {
    check_differs(
        "
        bb.0:
          liveins: $xmm0, $xmm1
        - $xmm0 = nofpexcept VDIVPSrr $xmm0, $xmm1, implicit $mxcsr
        + $xmm0 = nofpexcept VDIVPSrr $xmm1, $xmm0, implicit $mxcsr
          RET 0, $xmm0
        ",
        "VDIVPSrr",
        "the return changes: `$xmm0 = VDIVPSrr` has its operands in another order",
    );
}

#[test]
fn another_opcode_of_unknown_meaning_is_a_doubt() {
    check_unknown(
        "
        bb.0:
          liveins: $xmm0
        - $xmm0 = VPSLLDri $xmm0, 1
        + $xmm0 = VPADDDrr $xmm0, $xmm0
          RET 0, $xmm0
        ",
        "the same if `$xmm0 = VPADDDrr` does what `$xmm0 = VPSLLDri` did",
    );
}

#[test]
fn lanes_are_followed() {
    check_proved(
        "
        # -mtriple=amdgcn -mcpu=gfx90a
        bb.0:
          liveins: $vgpr0_vgpr1
          %0:vreg_64_align2 = COPY $vgpr0_vgpr1
        - %1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
        - %2:vreg_96_align2 = REG_SEQUENCE %0.sub1, %subreg.sub0, %1, %subreg.sub1, %1, %subreg.sub2
        + undef %2.sub2:vreg_96_align2 = V_MOV_B32_e32 0, implicit $exec
        + %2.sub1:vreg_96_align2 = COPY %2.sub2
        + %2.sub0:vreg_96_align2 = COPY %0.sub1
          GLOBAL_STORE_DWORDX3 %0, %2, 0, 0, implicit $exec :: (store (s96), addrspace 1)
          S_ENDPGM 0
        ",
    );
}

#[test]
fn another_lane_differs() {
    check_differs(
        "
        # -mtriple=amdgcn -mcpu=gfx90a
        bb.0:
          liveins: $vgpr0_vgpr1
          %0:vreg_64_align2 = COPY $vgpr0_vgpr1
          %1:vreg_64_align2 = GLOBAL_LOAD_DWORDX2 %0, 0, 0, implicit $exec :: (load (s64), addrspace 1)
        - GLOBAL_STORE_DWORD %0, %1.sub0, 0, 0, implicit $exec :: (store (s32), addrspace 1)
        + GLOBAL_STORE_DWORD %0, %1.sub1, 0, 0, implicit $exec :: (store (s32), addrspace 1)
          S_ENDPGM 0
        ",
        "GLOBAL_STORE_DWORD",
        "a store changes: `GLOBAL_STORE_DWORD` reads other bits of the result of `%1 = GLOBAL_LOAD_DWORDX2`",
    );
}

#[test]
fn a_narrow_wave_defines_half_of_the_declared_register() {
    check_unknown(
        "
        # -mtriple=amdgcn -mcpu=gfx1030
        bb.0:
          liveins: $vgpr0, $vgpr1, $vgpr2_vgpr3
        - $vcc_lo = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec
        + V_CMP_EQ_U32_e32 0, $vgpr0, implicit-def $vcc_lo, implicit $exec
          $vgpr0 = V_CNDMASK_B32_e32 0, $vgpr1, implicit $vcc_lo, implicit $exec
          GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr0, 0, 0, implicit $exec :: (store (s32), addrspace 1)
          S_ENDPGM 0
        ",
        "the same if `V_CMP_EQ_U32_e32` does what `$vcc_lo = V_CMP_EQ_U32_e64` did",
    );
}

#[test]
fn an_undefined_value_may_become_any() {
    check_proved(
        "
        bb.0:
          liveins: $esi
        - $eax = IMPLICIT_DEF
        + $eax = COPY $esi
          RET 0, $eax
        ",
    );
}

#[test]
fn a_value_may_not_become_undefined() {
    check_differs(
        "
        bb.0:
          liveins: $rdi, $esi
        - MOV32mr $rdi, 1, $noreg, 0, $noreg, $esi :: (store (s32))
        + MOV32mr $rdi, 1, $noreg, 0, $noreg, undef $esi :: (store (s32))
          RET 0
        ",
        "undef $esi",
        "a store changes: `MOV32mr` reads an operand that is marked `undef`, and before it read the incoming `$esi`",
    );
}

#[test]
fn a_target_without_meanings_is_followed_by_its_tables() {
    check_proved(
        "
        # -mtriple=powerpc64le
        bb.0:
          liveins: $x3, $x4
        - %0:g8rc = COPY $x3
        - %1:g8rc = ADD8 %0, $x4
        - $x3 = COPY %1
        + $x5 = OR8 $x3, $x3
        + $x3 = ADD8 $x4, $x5
          BLR8 implicit $lr8, implicit $rm, implicit $x3
        ",
    );
}

#[test]
fn an_unknown_opcode_is_never_the_same() {
    check_unknown(
        "
        bb.0:
          FROBNICATE
          RET 0
        ",
        "the new version has an instruction that cannot be read, or that the target lacks",
    );
}

#[test]
fn a_function_with_an_error_is_never_the_same() {
    check_unknown(
        "
        bb.0:
          $eax = COPY $ebx
          RET 0, $eax
        ",
        "the new version has an error",
    );
}

#[test]
fn a_source_changes_places_with_its_modifier() {
    let compare = |new: &str| {
        format!(
            "
            # -mtriple=amdgcn -mcpu=gfx900
            bb.0:
              liveins: $vgpr0, $vgpr1
            - $vgpr2 = V_SUB_F32_e64 2, $vgpr0, 0, $vgpr1, 1, 0, implicit $mode, implicit $exec
            + $vgpr2 = {new}, 1, 0, implicit $mode, implicit $exec
              SI_RETURN implicit $vgpr2"
        )
    };
    check_proved(&compare("V_SUBREV_F32_e64 0, $vgpr1, 2, $vgpr0"));
    assert_ne!(super::result(&compare("V_SUBREV_F32_e64 2, $vgpr1, 0, $vgpr0")).verdict, crate::json::Behaviour::Same);
}

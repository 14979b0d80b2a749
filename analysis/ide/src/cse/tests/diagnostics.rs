//! Each line that is a common subexpression ends in `; same as …`, and each look-alike in `; not: …` with words from
//! its hover.

use mir_db::CseMode;
use mir_syntax::lines;

use crate::Hints;
use crate::testing::{check_diagnostics, check_diagnostics_with, document_with, show_idle};

#[track_caller]
fn check_in(mode: CseMode, source: &str) {
    let document = document_with(source, |options| (options.cse_mode, options.shows_idle) = (mode, true));
    let text = document.text();
    for line in lines(&text) {
        let remark = line.text.split_once(" ; ").map_or("", |(_, remark)| remark);
        let hint: String =
            crate::hints(&document, line.content_range(), Hints::CSE).into_iter().map(|hint| hint.label).collect();
        assert_eq!(hint, if remark.starts_with("same as") { remark } else { "" }, "{}", line.text);
        if let Some(words) = remark.strip_prefix("not: ") {
            let hover = crate::hover(&document, line.content_range().start()).map(|hover| hover.markdown(|_| None));
            let hover = hover.unwrap_or_default();
            assert!(
                hover.contains("**Not a common subexpression**") && hover.contains(words),
                "{}\n{hover}",
                line.text
            );
        }
    }
}

#[track_caller]
fn check(source: &str) {
    check_in(CseMode::Dominator, source);
}

#[test]
fn a_constant_is_reported_only_on_request_and_other_work_always() {
    let source = "
        bb.0:
          %0:gr32 = MOV32ri 7
          %1:gr32 = MOV32ri 7
        ; ^^^^^^^^^^^^^^^^^^^ hint[redundant-computation] `%1` repeats `%0`
          %2:gr32 = BSWAP32r %0
          %3:gr32 = BSWAP32r %0
        ; ^^^^^^^^^^^^^^^^^^^^^ hint[redundant-computation] `%3` repeats `%2`";
    let is_cse = |found: &crate::Diagnostic| found.code == "redundant-computation";
    check_diagnostics_with(source, show_idle, is_cse);
    check_diagnostics(&source.replace("^^^^^^^^^^^^^^^^^^^ hint[redundant-computation] `%1`", ""), is_cse);
}

#[test]
fn chains_pass_through_copies_and_commuted_operands() {
    check(
        "
        bb.0:
          %0:gr32 = COPY $edi
          %1:gr32 = COPY $esi
          %2:gr32 = ADD32rr %0, %1, implicit-def dead $eflags
          %3:gr32 = NOT32r %2
          %4:gr32_nosp = COPY %1
          %5:gr32 = ADD32rr %4, %0, implicit-def dead $eflags ; same as %2
          %6:gr32 = NOT32r %5 ; same as %3
          %7:gr32 = SUB32rr %0, %1, implicit-def dead $eflags
          %8:gr32 = SUB32rr %1, %0, implicit-def dead $eflags ; not: does not commute",
    );
}

#[test]
fn a_swap_that_would_change_the_immediate_or_the_opcode_is_none() {
    check(
        "
        bb.0:
          %0:vr128 = COPY $xmm0
          %1:vr128 = COPY $xmm1
          %2:vr128 = BLENDPDrri %0, %1, 2
          %3:vr128 = BLENDPDrri %1, %0, 2 ; not: an immediate changes with it
          %4:gr64 = COPY $rdi
          %5:gr64 = COPY $rsi
          %6:gr64 = SHRD64rri8 %4, %5, 9, implicit-def dead $eflags
          %7:gr64 = SHRD64rri8 %5, %4, 9, implicit-def dead $eflags ; not: an immediate changes with it",
    );
}

#[test]
fn a_copy_that_loses_bits_makes_a_new_value() {
    check(
        "
        bb.0:
          %0:vr128 = COPY $xmm0
          %1:fr32 = COPY %0
          %2:vr128 = COPY %1
          %3:vr128 = PADDDrr %2, %2
          %4:vr128 = PADDDrr %0, %0",
    );
}

#[test]
fn the_original_must_dominate() {
    check(
        "
        bb.0:
          %0:gr32 = MOV32ri 1
          JCC_1 %bb.2, 4, implicit undef $eflags
        bb.1:
          %1:gr32 = MOV32ri 1 ; same as %0
          %2:gr32 = MOV32ri 2
        bb.2:
          %3:gr32 = MOV32ri 2 ; not: does not run on every path
          RET 0
        bb.3:
          %4:gr32 = MOV32ri 1
          %5:gr32 = MOV32ri 1 ; same as %4",
    );
}

#[test]
fn what_follows_a_throwing_call_has_not_run_at_the_landing_pad() {
    check(
        "
        bb.0:
          successors: %bb.1, %bb.2
          %0:gr32 = MOV32ri 1
          CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
          %1:gr32 = MOV32ri 2
        bb.1:
          RET 0
        bb.2 (landing-pad):
          %2:gr32 = MOV32ri 1 ; same as %0
          %3:gr32 = MOV32ri 2 ; not: may leave its block early",
    );
}

#[test]
fn only_memory_that_cannot_change_is_loaded_once() {
    check(
        "
        bb.0:
          %0:_(p0) = COPY $rdi
          %1:_(s32) = G_LOAD %0(p0) :: (dereferenceable invariant load (s32))
          %2:_(s32) = G_LOAD %0(p0) :: (dereferenceable invariant load (s32)) ; same as %1
          %3:_(s32) = G_LOAD %0(p0) :: (load (s32)) ; not: memory that may change
          %4:_(s32) = G_LOAD %0(p0) :: (invariant load (s32)) ; not: not `dereferenceable`
          %5:_(s32) = G_LOAD %0(p0) :: (volatile dereferenceable invariant load (s32)) ; not: volatile
          %6:_(s32) = G_ZEXTLOAD %0(p0) :: (load (s8) from constant-pool)
          %7:_(s32) = G_ZEXTLOAD %0(p0) :: (load (s16) from constant-pool) ; not: a memory operand
          %8:_(s32) = G_ZEXTLOAD %0(p0) :: (load (s8) from constant-pool) ; same as %6",
    );
}

#[test]
fn an_immutable_argument_is_constant_unless_a_tail_call_overwrites_it() {
    let source = "
        # RUN: llc -mtriple=x86_64-- %s
        ---
        name: f
        frameInfo: { hasTailCall: false }
        fixedStack:
          - { id: 0, offset: 0, size: 4, isImmutable: true }
        body: |
          bb.0:
            %0:gr32 = MOV32rm %fixed-stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %fixed-stack.0)
            %1:gr32 = MOV32rm %fixed-stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %fixed-stack.0) ; same as %0";
    check(source);
    check(&source.replace("false", "true").replace("same as %0", "not: memory that may change"));
}

#[test]
fn floating_point_needs_no_exceptions_and_an_unchanged_mode() {
    check(
        "
        bb.0:
          %0:fr32 = COPY $xmm0
          %1:fr32 = MULSSrr %0, %0, implicit $mxcsr
          %2:fr32 = MULSSrr %0, %0, implicit $mxcsr ; not: floating-point exception
          %3:fr32 = nofpexcept ADDSSrr %0, %0, implicit $mxcsr
          %4:fr32 = nofpexcept ADDSSrr %0, %0, implicit $mxcsr ; same as %3
          CALL64pcrel32 &fesetround, csr_64, implicit $rsp, implicit $ssp
          %5:fr32 = nofpexcept ADDSSrr %0, %0, implicit $mxcsr ; not: it reads `$mxcsr`, which `CALL64pcrel32`",
    );
}

#[test]
fn a_physical_operand_must_be_unchanged_on_every_path() {
    check(
        "
        bb.0:
          %0:gr32 = NOT32r $ebx
          %1:gr32 = NOT32r $ecx
          %2:gr32 = NOT32r $r12d
        bb.1:
          %3:gr32 = NOT32r $ebx ; not: it reads `$ebx`, which `$bh = MOV8ri`
          %4:gr32 = NOT32r $ecx ; not: it reads `$ecx`
          %5:gr32 = NOT32r $r12d ; same as %2
        bb.2:
          $bh = MOV8ri 1
          CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp
          JMP_1 %bb.1",
    );
}

#[test]
fn flags_that_are_read_must_still_be_there() {
    check(
        "
        bb.0:
          %0:gr32 = COPY $edi
          CMP32ri %0, 5, implicit-def $eflags
          CMP32ri %0, 5, implicit-def $eflags ; same as the CMP32ri above
          %1:gr8 = SETCCr 4, implicit $eflags
          CMP32ri %0, 5, implicit-def $eflags ; same as the CMP32ri above
          %2:gr32 = ADC32ri %0, 1, implicit-def $eflags, implicit $eflags
          %3:gr32 = ADC32ri %0, 1, implicit-def dead $eflags, implicit $eflags ; not: it reads `$eflags`
          CMP32ri %0, 5, implicit-def $eflags ; not: `%2 = ADC32ri` overwrites
          %4:gr8 = SETCCr 4, implicit $eflags ; not: it reads `$eflags`
          %5:gr32 = NEG32r %0, implicit-def $eflags
          TEST32rr %0, %0, implicit-def $eflags
          %6:gr32 = NEG32r %0, implicit-def $eflags ; same as %5
          RET 0",
    );
}

#[test]
fn registers_with_several_definitions_are_no_values() {
    check(
        "
        bb.0:
          %0:gr32 = COPY $edi
          %1:gr32 = NOT32r %0
          %2:gr32 = NOT32r %0 ; same as %1
          %0:gr32 = COPY $esi
          %3:gr32 = NOT32r %0 ; not: it reads `%0`
          %4:gr32 = NOT32r %0 ; not: `%4` is not defined once
          %4:gr32 = COPY $edx
          undef %5.sub_32bit:gr64 = NOT32r %0 ; not: `%5` is not defined once, whole
          $eax = NOT32r %0 ; not: the physical register `$eax`
          %6:gr32 = NOT32r undef %0
          %7:gr32 = NOT32r undef %0 ; same as %6",
    );
}

#[test]
fn parts_of_a_register_differ() {
    check(
        "
        bb.0:
          %0:gr32_abcd = COPY $eax
          %1:gr8 = NOT8r %0.sub_8bit
          %2:gr8 = NOT8r %0.sub_8bit_hi
          %3:gr8 = NOT8r %0.sub_8bit ; same as %1",
    );
}

#[test]
fn effects_bundles_and_symbols_keep_an_instruction() {
    check(
        "
        bb.0:
          %0:gr32 = RDRAND32r implicit-def dead $eflags
          %1:gr32 = RDRAND32r implicit-def dead $eflags ; not: effects besides its result
          %2:gr32 = MOV32ri 1
          %3:gr32 = MOV32ri 1, pre-instr-symbol <mcsymbol here> ; not: a symbol
          BUNDLE {
            %4:gr32 = MOV32ri 1 ; not: part of a bundle
          }",
    );
}

#[test]
fn threads_must_be_the_same() {
    check(
        "
        # -mtriple=amdgcn-- -mcpu=gfx900
        bb.0:
          %0:_(s32) = COPY $vgpr0
          %1:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0(s32)
          %2:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0(s32) ; same as %1
          %3:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
        bb.1:
          %4:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0(s32) ; same as %1
          %5:vgpr_32 = V_MOV_B32_e32 1, implicit $exec ; same as %3
          $exec = S_MOV_B64 -1
          %6:vgpr_32 = V_MOV_B32_e32 1, implicit $exec ; not: it reads `$exec`",
    );
}

#[test]
fn a_convergent_operation_crosses_only_a_uniform_branch() {
    let source = |register, remark| {
        format!(
            "
            # -mtriple=amdgcn-- -mcpu=gfx900
            bb.0:
              liveins: $vgpr0, $sgpr4
              %0:_(s32) = COPY $vgpr0
              %1:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0(s32)
              %2:_(s32) = COPY {register}
              %3:_(s1) = G_TRUNC %2
              G_BRCOND %3, %bb.2
            bb.1:
              %4:_(s32) = G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.readfirstlane), %0(s32) ; {remark}
            bb.2:"
        )
    };
    check(&source("$sgpr4", "same as %1"));
    check(&source("$vgpr0", "not: convergent"));
}

#[test]
fn structured_control_flow_keeps_what_each_thread_has_computed() {
    check(
        "
        # -mtriple=amdgcn-- -mcpu=gfx900
        bb.0:
          liveins: $vgpr0
          %0:vgpr_32 = COPY $vgpr0
          %1:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
          %2:sreg_64 = V_CMP_EQ_U32_e64 0, %0, implicit $exec
          %3:sreg_64 = SI_IF %2, %bb.2, implicit-def $exec, implicit-def $scc, implicit $exec
        bb.1:
          %4:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec ; same as %1
          %5:sreg_64 = V_CMP_EQ_U32_e64 0, %0, implicit $exec ; not: threads
        bb.2:
          %6:vgpr_32 = V_BFREV_B32_e32 %0, implicit $exec
          SI_END_CF %3, implicit-def $exec, implicit-def $scc, implicit $exec
          %7:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec ; same as %1
          %8:vgpr_32 = V_BFREV_B32_e32 %0, implicit $exec ; not: it reads `$exec`",
    );
}

#[test]
fn a_uniform_operand_goes_on_after_a_thread_has_left_its_loop() {
    check(
        "
        # -mtriple=amdgcn-- -mcpu=gfx900
        bb.0:
          liveins: $vgpr0
          %0:vgpr_32 = COPY $vgpr0
          %1:sreg_32 = S_MOV_B32 0
          %9:sreg_64 = S_MOV_B64 0
        bb.1:
          %2:sreg_32 = PHI %1, %bb.0, %3, %bb.1
          %10:sreg_64 = PHI %9, %bb.0, %11, %bb.1
          %3:sreg_32 = S_ADD_I32 %2, 1, implicit-def dead $scc
          %4:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec
          %5:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec
          %6:sreg_64 = V_CMP_EQ_U32_e64 %3, %0, implicit $exec
          %11:sreg_64 = SI_IF_BREAK %6, %10, implicit-def dead $scc
          SI_LOOP %11, %bb.1, implicit-def $exec, implicit-def $scc, implicit $exec
        bb.2:
          SI_END_CF %11, implicit-def $exec, implicit-def $scc, implicit $exec
          %7:vgpr_32 = V_NOT_B32_e32 %3, implicit $exec ; not: it reads `$exec`
          %8:vgpr_32 = V_NOT_B32_e32 %0, implicit $exec ; same as %5",
    );
}

#[test]
fn constants_are_compared_by_value_type_and_bank() {
    check(
        "
        # -mtriple=aarch64
        bb.0:
          %0:gpr(s8) = G_CONSTANT i8 -1
          %1:gpr(s8) = G_CONSTANT i8 255 ; same as %0
          %2:fpr(s8) = G_CONSTANT i8 -1 ; not: type, bank or class
          %3:_(s64) = G_FCONSTANT double 0.0
          %4:_(s64) = G_FCONSTANT double -0.0
          %5:_(s64) = G_FCONSTANT double 0x8000000000000000 ; same as %4
          %6:_(s16) = G_FCONSTANT half -1.5
          %7:_(s16) = G_FCONSTANT half 0xHBE00 ; same as %6
          %8:_(s16) = G_FCONSTANT bfloat -1.5
          %9:_(s16) = G_FCONSTANT bfloat 0xRBFC0 ; same as %8",
    );
}

#[test]
fn an_unknown_target_keeps_its_generic_subexprs() {
    check(
        "
        # -mtriple=zork
        bb.0:
          %0:_(s32) = G_IMPLICIT_DEF
          %1:zreg = ZORK_ROLL %0
          %2:zreg = ZORK_ROLL %0 ; not: `ZORK_ROLL` is unknown
          %3:_(s32) = G_IMPLICIT_DEF ; same as %0",
    );
}

#[test]
fn the_narrow_modes_are_globalisels() {
    let source = |constant: &str, sum: &str| {
        format!(
            "
            bb.0:
              %0:_(s32) = G_CONSTANT i32 1
              %1:_(s32) = G_CONSTANT i32 1 ; {constant}
              %2:_(s32) = COPY $edi
              %3:_(s32) = G_ADD %0, %2
              %4:_(s32) = nsw G_ADD %0, %2 ; not: the CSE mode
              %5:_(s32) = G_ADD %0, %2 ; {sum}
              %6:_(s32) = G_ADD %2, %0 ; not: the CSE mode
              %7:_(s32) = G_CTPOP %2
              %8:_(s32) = G_CTPOP %2 ; not: the CSE mode
            bb.1:
              %9:_(s32) = G_CONSTANT i32 1 ; not: the CSE mode"
        )
    };
    check_in(CseMode::Constants, &source("same as %0", "not: the CSE mode `constants`"));
    check_in(CseMode::GlobalIsel, &source("same as %0", "same as %3"));
}

#[test]
fn a_lane_mask_depends_on_the_active_lanes() {
    check(
        "
        # -mtriple=amdgcn-- -mcpu=gfx1030
        bb.0:
          %a:vgpr(s32) = COPY $vgpr0
          %saved:sgpr(s32) = COPY $sgpr0
          %0:vcc(s1) = G_ICMP intpred(eq), %a, %a
          %1:vcc(s1) = G_ICMP intpred(eq), %a, %a ; same as %0
          %2:vgpr(s32) = G_SELECT %0, %a, %a
          %3:_(s1) = G_ICMP intpred(ne), %a, %a
          %4:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
          %5:sgpr(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readfirstlane), %a(s32)
          G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %saved
          %6:vcc(s1) = G_ICMP intpred(eq), %a, %a ; not: lane mask
          %7:vgpr_32 = V_MOV_B32_e32 1, implicit $exec ; not: it reads `$exec`
          $exec_lo = S_MOV_B32 -1
          %8:vcc(s1) = G_ICMP intpred(eq), %a, %a ; not: lane mask
        bb.1:
          %9:vgpr(s32) = G_SELECT %0, %a, %a ; same as %2
          %10:_(s1) = G_ICMP intpred(ne), %a, %a ; not: lane mask
          %11:sgpr(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.readfirstlane), %a(s32) ; not: convergent",
    );
}

#[test]
fn a_change_of_mode_parts_all_but_constants() {
    check(
        "
        # -mtriple=aarch64 -mattr=+sme
        bb.0:
          %0:_(s64) = G_VSCALE i64 1
          %1:_(s64) = G_VSCALE i64 1 ; same as %0
          %2:_(s64) = G_CONSTANT i64 1
        bb.1:
          MSRpstatesvcrImm1 1, 1, implicit-def $vg
        bb.2:
          %3:_(s64) = G_VSCALE i64 1 ; not: sets a mode
          %4:_(s64) = G_CONSTANT i64 1 ; same as %2
          %5:_(s64) = G_FADD %2, %2
          G_SET_FPMODE %2(s64)
          %6:_(s64) = G_FADD %2, %2 ; not: sets a mode
          G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.aarch64.set.fpcr), %2(s64)
          %7:_(s64) = G_FADD %2, %2 ; not: sets a mode",
    );
}

#[test]
fn vector_length_type_and_rounding_are_operands_on_risc_v() {
    check(
        "
        # -mtriple=riscv64 -mattr=+v
        bb.0:
          %a:vr = COPY $v8
          %f:fpr32 = COPY $f10_f
          %0:vr = PseudoVADD_VV_M1 $noreg, %a, %a, 4, 5, 0, implicit $vl, implicit $vtype
          %1:vr = PseudoVADD_VV_M1 $noreg, %a, %a, 4, 5, 0, implicit $vl, implicit $vtype ; same as %0
          dead $x0 = PseudoVSETIVLI 2, 208, implicit-def $vl, implicit-def $vtype
          %2:vr = PseudoVADD_VV_M1 $noreg, %a, %a, 4, 5, 0, implicit $vl, implicit $vtype ; not: it reads `$vl`
          %3:fpr32 = nofpexcept FADD_S %f, %f, 7
          WriteFRMImm 1, implicit-def $frm
          %4:fpr32 = nofpexcept FADD_S %f, %f, 7 ; not: sets a mode",
    );
}

#[test]
fn target_flags_are_part_of_an_immediate() {
    check(
        "
        # -mtriple=aarch64
        bb.0:
          %0:gpr64 = MOVZXi target-flags(aarch64-g2) 9, 0
          %1:gpr64 = MOVZXi target-flags(aarch64-g3) 9, 0
          %2:gpr64 = MOVZXi 9, 0
          %3:gpr64 = MOVZXi target-flags(aarch64-g3) 9, 0 ; same as %1",
    );
}

#[test]
fn a_constant_that_is_moved_to_another_bank_is_still_a_constant() {
    let source =
        "# -mtriple=riscv64 -mattr=+f\nbb.0:\n  %0:gpr = LUI 260096\n  %1:fpr32 = FMV_W_X %0\n  %2:fpr32 = FMV_W_X %0";
    check_diagnostics(source, |found| found.code == "redundant-computation");
    check(&format!("{source} ; same as %1"));
}

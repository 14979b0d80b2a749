//! Instructions as assembly, and the roles and values of their operands.

use expect_test::{Expect, expect};

use crate::Hints;
use crate::testing::{at_cursor, check_hover, document, document_with, hinted_lines};

#[track_caller]
fn check(families: Hints, source: &str, expected: Expect) {
    expected.assert_eq(&hinted_lines(&document(source), families));
}

/// The hover's section on the operand at the cursor of each line.
#[track_caller]
fn check_operands(options: &str, lines: &[&str], expected: Expect) {
    let section = |line: &&str| {
        let (document, offset) = at_cursor(&format!("# -mtriple={options}\nbb.0:\n  {line}"));
        let markdown = crate::hover(&document, offset).expect("a hover").markdown(|_| None);
        let is_wanted = |section: &&str| !section.starts_with("**Virtual") && !section.starts_with("**Live");
        markdown.split("\n\n---\n\n").find(is_wanted).expect("a section").replace("\n\n", " ") + "\n"
    };
    expected.assert_eq(&lines.iter().map(section).collect::<String>());
}

#[test]
fn aarch64_has_its_aliases_and_decoded_immediates() {
    check(
        Hints::ALL_ASSEMBLY,
        "
        # -mtriple=aarch64
        bb.0:
          $x1 = ANDXri $x0, 39
          %1:gpr64 = LDRXui %0, 7
          %2:fpr64 = FMOVDi 116
          %3:gpr32 = UBFMWri %9, 29, 28
          $w4 = ORRWrs $wzr, $w5, 0
          $xzr = SUBSXri $x1, 3, 12, implicit-def $nzcv
          $x2 = EXTRXrri $x3, $x3, 9
          $x2 = EXTRXrri $x3, $x4, 9
          %4:gpr64sp = ADDXri %1, target-flags(aarch64-pageoff, aarch64-nc) @table, 0
          %5:fpr128 = ADDv4i32 %6, %7
          Bcc 11, %bb.0, implicit $nzcv",
        expect![[r#"
            $x1 = ANDXri $x0, 39  « and x1, x0, #0xff00ff00ff00ff
            %1:gpr64 = LDRXui %0, 7  « ldr %1, [%0, #56]
            %2:fpr64 = FMOVDi 116  « fmov %2, #1.25000000
            %3:gpr32 = UBFMWri %9, 29, 28  « lsl %3, %9, #3
            $w4 = ORRWrs $wzr, $w5, 0  « mov w4, w5
            $xzr = SUBSXri $x1, 3, 12, implicit-def $nzcv  « cmp x1, #3, lsl #12
            $x2 = EXTRXrri $x3, $x3, 9  « ror x2, x3, #9
            $x2 = EXTRXrri $x3, $x4, 9  « extr x2, x3, x4, #9
            %4:gpr64sp = ADDXri %1, target-flags(aarch64-pageoff, aarch64-nc) @table, 0  « add %4, %1, :lo12:@table
            %5:fpr128 = ADDv4i32 %6, %7  « add %5.4s, %6.4s, %7.4s
            Bcc 11, %bb.0, implicit $nzcv  « b.lt %bb.0
        "#]],
    );
}

#[test]
fn x86_has_both_syntaxes() {
    let source = "
        bb.0:
          %2:gr32 = ADD32rm %1, %0, 4, %3, 16, $noreg, implicit-def $eflags
          $xmm0 = VPADDDrr $xmm1, $xmm2
          $xmm0 = VPADDDrr $xmm1, $xmm9
          $xmm0 = VCMPPSrri $xmm1, $xmm2, 1, implicit $mxcsr
          $rax = MOV64rm $rip, 1, $noreg, target-flags(x86-gotpcrel) @g, $noreg
          $al = SETCCr 7, implicit $eflags";
    check(
        Hints::ALL_ASSEMBLY,
        source,
        expect![[r#"
            %2:gr32 = ADD32rm %1, %0, 4, %3, 16, $noreg, implicit-def $eflags  « addl 16(%0,%3,4), %2
            $xmm0 = VPADDDrr $xmm1, $xmm2  « vpaddd %xmm2, %xmm1, %xmm0
            $xmm0 = VPADDDrr $xmm1, $xmm9  « vpaddd %xmm1, %xmm9, %xmm0
            $xmm0 = VCMPPSrri $xmm1, $xmm2, 1, implicit $mxcsr  « vcmpltps %xmm2, %xmm1, %xmm0
            $rax = MOV64rm $rip, 1, $noreg, target-flags(x86-gotpcrel) @g, $noreg  « movq @g@GOTPCREL(%rip), %rax
            $al = SETCCr 7, implicit $eflags  « seta %al
        "#]],
    );
    let intel = document_with(source, |options| options.is_intel_syntax = true);
    expect![[r#"
        %2:gr32 = ADD32rm %1, %0, 4, %3, 16, $noreg, implicit-def $eflags  « add %2, dword ptr [%0 + 4*%3 + 16]
        $xmm0 = VPADDDrr $xmm1, $xmm2  « vpaddd xmm0, xmm1, xmm2
        $xmm0 = VPADDDrr $xmm1, $xmm9  « vpaddd xmm0, xmm9, xmm1
        $xmm0 = VCMPPSrri $xmm1, $xmm2, 1, implicit $mxcsr  « vcmpltps xmm0, xmm1, xmm2
        $rax = MOV64rm $rip, 1, $noreg, target-flags(x86-gotpcrel) @g, $noreg  « mov rax, qword ptr [rip + @g@GOTPCREL]
        $al = SETCCr 7, implicit $eflags  « seta al
    "#]]
    .assert_eq(&hinted_lines(&intel, Hints::ALL_ASSEMBLY));
}

#[test]
fn a_pseudo_shows_the_instruction_that_this_cpu_has() {
    let body = "
        bb.0:
          S_WAITCNT 64519
          %1:vgpr_32 = V_FMA_F32_e64 0, 1050253722, 2, %5, 1, %6, 0, 0, implicit $mode, implicit $exec
          $vgpr0 = V_ADD_U32_e32 $sgpr1, $vgpr2, implicit $exec
          %2:vreg_64 = V_MOV_B64_PSEUDO 0, implicit $exec";
    check(
        Hints::ALL_ASSEMBLY,
        &format!("\n        # -mtriple=amdgcn -mcpu=gfx900{body}"),
        expect![[r#"
        S_WAITCNT 64519  « s_waitcnt vmcnt(55) expcnt(0) lgkmcnt(12)
        %1:vgpr_32 = V_FMA_F32_e64 0, 1050253722, 2, %5, 1, %6, 0, 0, implicit $mode, implicit $exec  « v_fma_f32 %1, 0x3e99999a, |%5|, -%6
        $vgpr0 = V_ADD_U32_e32 $sgpr1, $vgpr2, implicit $exec  « v_add_u32_e32 v0, s1, v2
    "#]],
    );
    check(
        Hints::ALL_ASSEMBLY,
        &format!("\n        # -mtriple=amdgcn -mcpu=gfx1100{body}"),
        expect![[r#"
        S_WAITCNT 64519  « s_waitcnt lgkmcnt(0)
        %1:vgpr_32 = V_FMA_F32_e64 0, 1050253722, 2, %5, 1, %6, 0, 0, implicit $mode, implicit $exec  « v_fma_f32 %1, 0x3e99999a, |%5|, -%6
        $vgpr0 = V_ADD_U32_e32 $sgpr1, $vgpr2, implicit $exec  « v_add_nc_u32_e32 v0, s1, v2
    "#]],
    );
    check(
        Hints::ALL_ASSEMBLY,
        "
        # -mtriple=riscv64 -mattr=+v
        bb.0:
          %2:vr = PseudoVADD_VV_M1 undef %2, %0, %1, %3, 5, 3
          $x10 = ADDI $x0, 5
          $x11 = LD $x2, 24",
        expect![[r#"
            %2:vr = PseudoVADD_VV_M1 undef %2, %0, %1, %3, 5, 3  « vadd.vv %2, %0, %1
            $x10 = ADDI $x0, 5  « li a0, 5
            $x11 = LD $x2, 24  « ld a1, 24(sp)
        "#]],
    );
    check_hover(
        "bb.0:\n  %0:gr32 = MOV32<|>r0 implicit-def $eflags",
        "Pseudo",
        expect!["**Pseudo**: a later pass replaces it, or this CPU lacks it"],
    );
}

#[test]
fn by_default_only_what_the_line_hides_gets_a_hint() {
    check(
        Hints::ASSEMBLY,
        "
        # -mtriple=aarch64
        bb.0:
          %1:gpr64sp = ANDXri %0, 39
          %2:gpr64 = LDRXui %0, 7
          %3:gpr64 = LDRXui %0, 0
          %4:gpr64sp = ADDXri %0, 7, 0
          %5:gpr64 = ADDXrr %0, %2
          %6:gpr64 = ANDXri %0
          Bcc 11, %bb.0, implicit $nzcv",
        expect![[r#"
            %1:gpr64sp = ANDXri %0, 39  « and %1, %0, #0xff00ff00ff00ff
            %2:gpr64 = LDRXui %0, 7  « [%0, #56]
        "#]],
    );
}

#[test]
fn operands_have_roles_and_values() {
    check_operands(
        "aarch64",
        &["$x8 = LDRXui $x0, <|>7", "$x8 = ADDXrs $x0, $x1, <|>131", "$d0 = FMOVDi <|>116"],
        expect![[r#"
            **Operand** `offset`: `#56` in assembly
            **Operand** `shift`: `asr #3` in assembly
            **Operand** `float`: `1.25000000` in assembly
        "#]],
    );
    check_operands(
        "x86_64",
        &[
            "$xmm0 = PSHUFDri $xmm1, <|>27",
            "$zmm0 = VPTERNLOGDZrri $zmm0, $zmm1, $zmm2, <|>202",
            "$xmm0 = ROUNDPSri $xmm1, <|>9, implicit $mxcsr",
            "$xmm0 = VCMPPSrri $xmm1, $xmm2, <|>1, implicit $mxcsr",
        ],
        expect![[r#"
            **Lanes** `$xmm1[3,2,1,0]`: the elements of the result, from the lowest
            **Ternary logic** `$zmm0 ? $zmm1 : $zmm2`
            **Rounding** `down, without inexact`
            **Operand** `imm`: `vcmpltps` in assembly
        "#]],
    );
    check_operands(
        "riscv64 -mattr=+v",
        &[
            "$v8 = PseudoVADD_VV_M1 undef $v8, $v9, $v10, <|>-1, 5, 1",
            "$v8 = PseudoVADD_VV_M1 undef $v8, $v9, $v10, 4, <|>5, 1",
            "$v8 = PseudoVADD_VV_M1 undef $v8, $v9, $v10, 4, 5, <|>1",
            "$x11 = ADDI $x<|>10, 1",
        ],
        expect![[r#"
            **Application vector length** `VLMAX`: as many elements as the register group holds
            **Element width** `e32`: 32 bits
            **Policy** `ta, mu`: tail agnostic, mask undisturbed
            **Physical register** `a0` (`$x10`): class `gpr` - Sub-registers: `$x10_h`, `$x10_w`
            - Definitions that reach here: none
        "#]],
    );
    check_operands(
        "riscv64 -mattr=+v",
        &[
            "$v8 = PseudoVFADD_VV_M1_E32 undef $v8, $v9, $v10, <|>1, 4, 5, 1",
            "$v8 = PseudoVAADD_VV_M1 undef $v8, $v9, $v10, <|>1, 4, 5, 1",
            "$x10 = SLLI $x10, <|>3",
        ],
        expect![[r#"
            **Rounding mode** `rtz`: towards zero
            **Rounding mode** `rne`: to nearest, ties to even
            **Operand** 2 of `SLLI`: `3` in assembly
        "#]],
    );

    check_operands(
        "amdgcn -mcpu=gfx1100",
        &[
            "$vgpr0 = V_ADD_F32_e64 <|>3, $vgpr1, 0, $vgpr2, 0, 0, implicit $mode, implicit $exec",
            "$vgpr0 = V_ADD_F32_e64 0, <|>1050253722, 0, $vgpr2, 0, 0, implicit $mode, implicit $exec",
            "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, <|>273, 15, 15, 0, implicit $exec",
            "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, <|>3, implicit $exec",
            "S_DELAY_ALU <|>145",
            "$sgpr0 = S_GETREG_B32 <|>2177, implicit $mode",
        ],
        expect![[r#"
            **Operand** `src0_modifiers`: `-|v1|` in assembly Modifiers of the next source: 1 `neg`, 2 `abs` or `neg_hi`, 4 `op_sel`, 8 `op_sel_hi`.
            **Float** `0.3`
            **Operand** `dpp_ctrl`: `row_shr:1` in assembly The lane from which each lane reads its first source.
            **Operand** `cpol`: `glc` `slc` in assembly Cache policy.
            **Operand** `simm16`: `instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)` in assembly
            **Operand** `simm16`: `HW_REG_MODE` `2, 2` in assembly
        "#]],
    );
    check_operands(
        "thumbv7",
        &["t2IT 0, <|>12, implicit-def $itstate"],
        expect![[r#"
        **IT mask** `ite`: the instructions that follow run on `eq`, `ne`
    "#]],
    );
}

#[test]
fn a_mask_and_a_scalable_vector_have_no_fixed_size() {
    let cases = [
        ("riscv64", "vmv0", "a mask with a bit for each element"),
        ("riscv64", "vrm2", "vscale × 128 bits"),
        ("aarch64", "ppr", "a mask with a bit for each element"),
        ("aarch64", "fpr128", "128 bits"),
    ];
    for (triple, class, words) in cases {
        let (document, offset) = at_cursor(&format!("# -mtriple={triple}\nbb.0:\n  <|>%0:{class} = IMPLICIT_DEF"));
        let markdown = crate::hover(&document, offset).unwrap().markdown(|_| None);
        assert!(markdown.contains(&format!("class `{class}`, {words}")), "{markdown}");
    }
}

#[test]
fn completion_leads_with_what_the_subtarget_has() {
    let (document, offset) = at_cursor("# -mtriple=amdgcn -mcpu=gfx1100\nbb.0:\n  V_FMA_F32<|>");
    let first = crate::completions(&document, offset).items.swap_remove(0);
    expect![[r#"${1:%0:vgpr_32} = V_FMA_F32_e64 ${2:0}, ${3:src0}, ${4:0}, ${5:src1}, ${6:0}, ${7:src2}, ${8:0}, ${9:0}, implicit \$mode, implicit \$exec"#]].assert_eq(&first.snippet.unwrap_or_default());
    let (document, offset) = at_cursor("# -mtriple=amdgcn -mcpu=gfx1100\nbb.0:\n  V_M<|>");
    assert!(crate::completions(&document, offset).items.iter().take(50).all(|item| !item.label.contains("MFMA")));
}

#[test]
fn an_immediate_that_arm_cannot_encode_has_no_assembly() {
    let assembly = |value| {
        let source = format!("# -mtriple=armv7\nbb.0:\n  $r0 = ADDri undef $r0, {value}, 14, $noreg, $noreg");
        let document = mir_testing::document(&source);
        crate::report(&document, 0, |_| 0).instructions.remove(0).assembly
    };
    assert_eq!([1024, 1025].map(assembly), [Some("add r0, r0, #1024".to_owned()), None]);
}

#[test]
fn a_negative_immediate_and_a_prologue_need_no_decoding() {
    check(
        Hints::ASSEMBLY | Hints::DECODING,
        "
        # -mtriple=aarch64
        bb.0:
          early-clobber $sp = frame-setup STPXpre $fp, $lr, $sp, -2
          early-clobber $x2 = STPXpre $x0, $x1, $x2, -2
          $x0 = LDURXi $x1, -8
        ",
        expect![[r#"
            early-clobber $x2 = STPXpre $x0, $x1, $x2, -2  « [x2, #-16]!
        "#]],
    );
}

#[test]
fn a_float_shows_once_and_a_whole_one_with_all_of_its_digits() {
    check(
        Hints::ASSEMBLY | Hints::DECODING,
        "
        # -mtriple=amdgcn -mcpu=gfx90a
        bb.0:
          $vgpr0 = V_FMA_F32_e64 2, $vgpr2, 0, 1073741824, 0, $vgpr1, 0, 0, implicit $mode, implicit $exec
          $vgpr0 = V_MUL_F32_e32 1333788672, $vgpr0, implicit $mode, implicit $exec",
        expect![[r#"
            $vgpr0 = V_FMA_F32_e64 2, $vgpr2, 0, 1073741824, 0, $vgpr1, 0, 0, implicit $mode, implicit $exec  « v_fma_f32 v0, |v2|, 2.0, v1
            $vgpr0 = V_MUL_F32_e32 1333788672, $vgpr0, implicit $mode, implicit $exec  « 4294967296.0
        "#]],
    );
}

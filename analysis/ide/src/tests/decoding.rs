//! The hints and hovers that spell out numbers, and the hover on an opcode.

use expect_test::{Expect, expect};

use crate::Hints;
use crate::testing::{check_hover, document, hinted_lines};

#[track_caller]
fn check_hints(source: &str, expected: Expect) {
    expected.assert_eq(&hinted_lines(&document(source), Hints::DECODING));
}

#[test]
fn x86_conditions_and_indexed_addresses_get_hints() {
    check_hints(
        "bb.0:
           %1:gr32 = MOV32rm %0, 1, $noreg, 0, $noreg
           %2:gr32 = MOV32rm $rsp, 1, $noreg, 8, $noreg
           %3:gr32 = MOV32rm killed %0, 4, %9, 16, $noreg
           %4:gr64 = LEA64r %0, 1, %9, -8, $noreg
           %5:gr64 = MOV64rm $noreg, 1, $noreg, 40, $fs
           %6:gr32 = CMOV32rm %1, $noreg, 8, %9, target-flags(x86-gotoff) @table + 4, $noreg, 7, implicit $eflags
           %7:gr8 = SETCCr 99, implicit $eflags
           %8:gr32 = MOV32rm %0, 4, %9",
        expect![[r#"
            %3:gr32 = MOV32rm killed %0, 4, %9, 16, $noreg  « [%0 + %9*4 + 16]
            %4:gr64 = LEA64r %0, 1, %9, -8, $noreg  « [%0 + %9 - 8]
            %5:gr64 = MOV64rm $noreg, 1, $noreg, 40, $fs  « $fs:[40]
            %6:gr32 = CMOV32rm %1, $noreg, 8, %9, target-flags(x86-gotoff) @table + 4, $noreg, 7, implicit $eflags  « if above · [%9*8 + @table + 4]
        "#]],
    );
}

#[test]
fn weights_are_shown_as_percentages() {
    check_hints(
        "bb.0:
           successors: %bb.1(0x80000000)
         bb.1:
           successors: %bb.1(0x7c000000), %bb.2(0x04000000)
           JCC_1 %bb.1, 12, implicit $eflags
         bb.2:
           successors: %bb.4(1), %bb.3(2000)
           JCC_1 %bb.4, 4, implicit $eflags
         bb.3:
           successors: %bb.3, %bb.4
           JCC_1 %bb.3, 5, implicit $eflags
         bb.4:
           successors: %bb.5(0x40000000), %bb.6(0x40000000)
         bb.5:
           successors: %bb.6(5), %bb.7(3)
         bb.6:
         bb.7:",
        expect![[r#"
            successors: %bb.1(0x7c000000), %bb.2(0x04000000)  « 97%, 3%
            JCC_1 %bb.1, 12, implicit $eflags  « if less · back edge 97%
            successors: %bb.4(1), %bb.3(2000)  « <1%, >99%
            JCC_1 %bb.4, 4, implicit $eflags  « if equal
            JCC_1 %bb.3, 5, implicit $eflags  « if not equal
            successors: %bb.6(5), %bb.7(3)  « 62%, 38%
        "#]],
    );
}

#[test]
fn arm_conditions_get_hints_unless_they_always_hold_or_have_a_comment() {
    check_hints(
        "
        # -mtriple=aarch64
        bb.0:
          $w0 = CSELWr $w1, $w2, 8, implicit $nzcv
          $w0 = CSINCWr $wzr, $wzr, 1, implicit $nzcv
          CCMPWi $w0, 3, 4, 10, implicit-def $nzcv, implicit $nzcv
          Bcc 11, %bb.0, implicit $nzcv",
        expect![[r#"
            $w0 = CSELWr $w1, $w2, 8, implicit $nzcv  « if higher
            $w0 = CSINCWr $wzr, $wzr, 1, implicit $nzcv  « 1 if equal
            CCMPWi $w0, 3, 4, 10, implicit-def $nzcv, implicit $nzcv  « if greater or equal
            Bcc 11, %bb.0, implicit $nzcv  « if less
        "#]],
    );
    check_hints(
        "
        # -mtriple=armv7
        bb.0:
          $r0 = ADDri $r0, 1, 14, $noreg, $noreg
          $r0 = ADDri $r0, 1, 12, $cpsr, $noreg
          Bcc %bb.0, 0 /* CC::eq */, $cpsr",
        expect![[r#"
            $r0 = ADDri $r0, 1, 12, $cpsr, $noreg  « if greater
        "#]],
    );
}

#[test]
fn bare_inline_assembly_words_get_a_hint() {
    check_hints(
        r#"bb.0:
           INLINEASM &"", 9, 10, def $eax, 2147483657, $eax(tied-def 3), 12, implicit-def early-clobber $ecx
           INLINEASM &"", 1 /* sideeffect attdialect */, 13 /* imm */, 4"#,
        expect![[r#"
            INLINEASM &"", 9, 10, def $eax, 2147483657, $eax(tied-def 3), 12, implicit-def early-clobber $ecx  « side effects, may load, def $eax, use $eax, …
        "#]],
    );
}

#[test]
fn hovers_decode_operands() {
    check_hover(
        "bb.0:\n  JCC_1 %bb.0, <|>14, implicit $eflags",
        "Condition",
        expect!["**Condition** `le`: less or equal (ZF = 1 or SF ≠ OF)"],
    );
    check_hover(
        "bb.0:\n  $eax = MOV32rm $rsp, 1, $noreg, <|>8, $noreg",
        "Address",
        expect!["**Address** `[$rsp + 8]`, of which this operand is the displacement"],
    );
    check_hover(
        "bb.0:\n  CALL64r $rax, <|>csr_64",
        "mask",
        expect!["**Register mask** that preserves `$r12`–`$r15`, `$rbp`, `$rbx`, with their sub-registers"],
    );
    check_hover(
        "# -mtriple=aarch64\nbb.0:\n  BLR $x0, <|>csr_aarch64_aapcs",
        "mask",
        expect![
            "**Register mask** that preserves `$d8`–`$d15`, `$fp`, `$lr`, `$x19`–`$x28`, `$xzr`, with their sub-registers"
        ],
    );
    check_hover(
        "bb.0:\n  <|>successors: %bb.0(3), %bb.1(1)\nbb.1:",
        "Successors",
        expect!["**Successors** `bb.0` 75%, `bb.1` 25%"],
    );
    check_hover(
        "bb.0:\n  INLINEASM &\"\", 0, <|>262190, $rdi, 1, $noreg, 0, $noreg",
        "Inline",
        expect![[r#"
        **Inline-assembly operand**: memory, in the next 5 operands
        - Constraint `m`"#]],
    );
}

#[test]
fn a_mask_lists_registers_whose_names_have_a_suffix() {
    check_hover(
        "# -mtriple=riscv64\nbb.0:\n  PseudoCALL &f, <|>csr_ilp32d_lp64d",
        "mask",
        expect![
            "**Register mask** that preserves `$f8_d`, `$f9_d`, `$f18_d`–`$f27_d`, `$vlenb`, `$x0`, `$x1`, `$x8`, `$x9`, `$x18`–`$x27`, with their sub-registers"
        ],
    );
}

#[test]
fn an_opcode_s_hover_gives_its_tables() {
    check_hover(
        "bb.0:\n  %0:vr128 = <|>VPANDrm %1, $rdi, 1, $noreg, 0, $noreg",
        "Opcode",
        expect![[r#"
            **Opcode** `vr128 = VPANDrm vr128, base, scale, index, displacement, segment`

            - Properties: may load
            - Timing: latency 7 cycles, reciprocal throughput 0.5, 2 micro-ops on `skylake`
            - Ports: `SKLPort23`, `SKLPort015`"#]],
    );
    check_hover(
        "# -mtriple=aarch64\nbb.0:\n  %0:gpr32 = <|>SDIVWr ,,",
        "Opcode",
        expect![[r#"
        **Opcode** `gpr32 = SDIVWr gpr32, gpr32`

        - Size: 4 bytes
        - Timing: latency 12 cycles, reciprocal throughput 5, 1 micro-op (an estimate, from `neoverse-n1`)
        - Ports: `N1UnitM` for 5 cycles"#]],
    );
}

#[test]
fn a_wide_shuffle_shows_every_lane() {
    let hint = |code: &str| {
        let hinted = crate::testing::hinted_lines(
            &mir_testing::document(&format!("bb.0:\n  $ymm0 = {code}")),
            crate::Hints::DECODING,
        );
        hinted.split_once("« ").unwrap().1.trim_end().to_owned()
    };
    assert_eq!(hint("VPSHUFDYri $ymm0, 27"), "$ymm0[3,2,1,0,7,6,5,4]");
    assert_eq!(hint("VPERMQYri $ymm0, 27"), "$ymm0[3,2,1,0]");
    assert_eq!(hint("VPALIGNRYrri $ymm0, $ymm1, 4"), "$ymm1[4–15], $ymm0[0–3], $ymm1[20–31], $ymm0[16–19]");
    assert_eq!(hint("VPSLLDQYri $ymm0, 4"), "4 zeros, $ymm0[0–11], 4 zeros, $ymm0[16–27]");
}

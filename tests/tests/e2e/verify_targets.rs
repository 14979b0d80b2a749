//! The verifier's rules that depend on the target, the function's frame and the `RUN:` lines.

use expect_test::{Expect, expect};
use mir_lsp_tests::summary;

/// The diagnostics of a function with these `llc` flags, header and instructions, without their places.
fn verify(flags: &str, header: &str, lines: &[&str]) -> String {
    let body: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    let said =
        summary(&[], format!("# RUN: llc -mtriple={flags} %s\n{header}---\nname: f\nbody: |\n  bb.0:\n{body}...\n"));
    said.lines()
        .skip(1)
        .map(|line| format!("{}\n", line.split_once(' ').unwrap().1.replace("in LLVM 22.1.8, ", "")))
        .collect()
}

#[track_caller]
fn check(flags: &str, lines: &[&str], expected: Expect) {
    expected.assert_eq(&verify(flags, "", lines));
}

/// Whether a read of `register` is reported, in a function with this IR and these keys.
fn needs_live_in(flags: &str, definition: &str, keys: &str, register: &str) -> bool {
    let text = format!(
        "# RUN: llc -mtriple={flags} %s\n--- |\n  define {definition} {{ ret void }}\n...\n---\nname: f\n\
         tracksRegLiveness: true\n{keys}\nbody: |\n  bb.0:\n    KILL ${register}\n"
    );
    summary(&[], text).contains("register-not-live")
}

#[test]
fn the_reserved_registers_are_the_functions_own() {
    let plain = "void @f()";
    assert!(needs_live_in("x86_64", plain, "", "rbp") && needs_live_in("x86_64", plain, "", "ebx"));
    assert!(!needs_live_in("x86_64", r#"void @f() "frame-pointer"="all""#, "", "rbp"));
    assert!(!needs_live_in("x86_64 -frame-pointer=all", plain, "", "rbp"));
    assert!(!needs_live_in("x86_64", plain, "stack: [{ id: 0, type: variable-sized }]", "ebx"));
    assert!(needs_live_in("aarch64-linux", plain, "", "x18") && !needs_live_in("arm64-apple-ios", plain, "", "x18"));
    assert!(needs_live_in("mips", plain, "", "s0") && !needs_live_in("mips -mattr=+mips16", plain, "", "s0"));

    let kernel = |waves| {
        format!(r#"amdgpu_kernel void @f() "amdgpu-flat-work-group-size"="1,64" "amdgpu-waves-per-eu"="{waves}""#)
    };
    assert!(needs_live_in("amdgcn -mcpu=gfx900", &kernel(1), "", "vgpr200"));
    assert!(!needs_live_in("amdgcn -mcpu=gfx900", &kernel(4), "", "vgpr200"));
}

#[test]
fn a_callee_saved_register_is_pristine_only_if_the_prologue_leaves_it() {
    let saves = "stack: [{ id: 0, type: spill-slot, size: 8, callee-saved-register: '$x20' }]";
    assert!(needs_live_in("aarch64", "void @f()", saves, "w20"));
    assert!(!needs_live_in("aarch64", "void @f()", saves, "x21"));
}

#[test]
fn immediates_have_the_limits_of_each_targets_verifier() {
    check(
        "aarch64",
        &["$x1 = LDRXui $x2, 4095", "$x1 = LDRXui $x2, 4096", "$x1, $x2 = LDPXi $x3, -65"],
        expect![[r#"
        warning[immediate-range] `LDRXui` takes 0 to 4095 here, not 4096
        warning[immediate-range] `LDPXi` takes -64 to 63 here, not -65
    "#]],
    );
    check(
        "thumbv7",
        &["$r0, $r1 = t2LDRDi8 $r2, 6, 14, $noreg"],
        expect![[r#"
        warning[immediate-range] `t2LDRDi8` takes -1020 to 1020 in steps of 4 here, not 6
    "#]],
    );
    check(
        "s390x",
        &["$r2l = L 3, 8, $noreg"],
        expect![[r#"
        warning[operand-kind] `L` takes a register here, not `3`
    "#]],
    );
    let add = |operands| format!("$v8 = PseudoVFADD_VV_M1_E32 undef $v8, $v9, $v10, {operands}");
    let vector = ["0, 4, 5, 3", "0, 4, 9, 3", "0, 4, 5, 4", "0, 40, 5, 0", "7, 4, 5, 0"].map(add);
    check(
        "riscv64",
        &[&vector.each_ref().map(String::as_str)[..], &["$x5 = ADDI $x6, $x7"]].concat(),
        expect![[r#"
            information[unavailable-opcode] `PseudoVFADD_VV_M1_E32` needs `+zve32f`, which neither the CPU `generic-rv64` nor a feature gives; the same holds for 4 other instructions
            warning[immediate-range] `PseudoVFADD_VV_M1_E32` takes 3 to 6 here, not 9
            warning[immediate-range] `PseudoVFADD_VV_M1_E32` takes 0 to 3 here, not 4
            warning[immediate-range] `PseudoVFADD_VV_M1_E32` takes -1 to 31 here, not 40
            warning[target-rule] the dynamic rounding mode needs `implicit $frm`
            warning[operand-kind] `ADDI` takes an immediate here, not `$x7`
        "#]],
    );
}

#[test]
fn amdgpus_limits_are_those_of_the_cpu() {
    let lines = ["$vgpr0 = V_MUL_LO_U32_e64 $vgpr1, 999, implicit $exec", "$sgpr0 = S_MOVK_I32 70000"];
    check(
        "amdgcn -mcpu=gfx900",
        &lines,
        expect![[r#"
        warning[immediate-range] `V_MUL_LO_U32_e64` takes no literal here, and 999 is not an inline constant
        warning[immediate-range] `S_MOVK_I32` takes -32768 to 32767 here, not 70000
    "#]],
    );
    check(
        "amdgcn -mcpu=gfx1030",
        &lines,
        expect![[r#"
        warning[immediate-range] `S_MOVK_I32` takes -32768 to 32767 here, not 70000
    "#]],
    );
}

#[test]
fn every_target_of_the_run_lines_is_verified_unless_it_is_meant_to_fail() {
    let line = ["$vgpr0 = V_MUL_LO_U32_e64 $sgpr1, $sgpr2, implicit $exec"];
    let later =
        |command| verify("amdgcn -mcpu=gfx1100", &format!("# RUN: {command} -mtriple=amdgcn -mcpu=gfx908 %s\n"), &line);
    expect![[r#"
        warning[constant-bus] `V_MUL_LO_U32_e64` can have only 1 SGPR or literal operand (for gfx908)
    "#]]
    .assert_eq(&later("llc"));
    assert_eq!(later("not llc"), "");
}

#[test]
fn bugs_that_llvm_accepts_are_information() {
    check(
        "aarch64",
        &["$w1 = ANDWri $w2, 7", "$w1 = ANDWri $w2, 31", "$w1 = ANDWri $w2, 4096"],
        expect![[r#"
        information[unencodable-immediate] `ANDWri` takes an encoded bit mask, and 31 is not one
        information[unencodable-immediate] `ANDWri` takes an encoded bit mask, and 4096 is not one
    "#]],
    );
    check(
        "thumbv7",
        &["$r0 = t2MOVi 16711935, 14, $noreg, $noreg", "$r0 = t2MOVi 257, 14, $noreg, $noreg"],
        expect![[r#"
            information[unencodable-immediate] `t2MOVi` takes a rotated byte, and 257 is not one
        "#]],
    );
    let vector = [
        "$x0 = PseudoVSETIVLI 4, 208 /* e32, m1, ta, ma */, implicit-def $vl, implicit-def $vtype",
        "$v8 = PseudoVLE16_V_MF2 undef $v8, $x10, 4, 4 /* e16 */, 3, implicit $vl, implicit $vtype",
        "$v8 = PseudoVADD_VV_M1 undef $v8, $v8, $v9, 4, 6, 3, implicit $vl, implicit $vtype",
        "$v8 = PseudoVADD_VV_M1 undef $v8, $v8, $v9, 4, 5 /* e8 */, 3, implicit $vl, implicit $vtype",
    ];
    check(
        "riscv64",
        &vector,
        expect![[r#"
            information[unavailable-opcode] `PseudoVSETIVLI` needs `+zve32x`, which neither the CPU `generic-rv64` nor a feature gives; the same holds for 3 other instructions
            information[mode-mismatch] this needs `e64, m1`, but the `vsetvli` above sets `e32, m1, ta, ma`
            information[stale-comment] 5 means `e32`, but its comment says `e8`
        "#]],
    );
}

#[test]
fn the_parser_refuses_what_llvms_does() {
    let lines = [
        "%0:_(s32) = G_FCONSTANT float 0.375",
        "%1:_(s32) = G_FCONSTANT float 0.3",
        "NOOP debug-instr-number 0x2",
        "NOOP debug-instr-number 3, cfi-type 4",
        "NOOP cfi-type 4, implicit $eax",
        "NOOP {",
        "NOOP }",
        "bb.1 (bb_id):",
        "bb.2 (align 4,):",
    ];
    check(
        "x86_64",
        &lines,
        expect![[r#"
        warning[unsupported-syntax] `0.3` must be exactly a `float`
        error[syntax-error] a hexadecimal literal cannot stand here; write it in decimal
        error[syntax-error] `cfi-type` cannot follow `debug-instr-number`
        error[syntax-error] operands come before `cfi-type`
        error[syntax-error] a bundle's `}` starts a line
        error[syntax-error] `bb_id` takes one or two numbers
    "#]],
    );
    assert!(summary(&[], "---\nname: f\nbody: |\n  bb.0:\n    RET64\n...").contains("unless it has a line end"));
}

#[test]
fn a_pointers_size_is_the_targets() {
    let lines = ["%0:_(p0) = COPY $w0", "%1:_(p0) = COPY $x0", "%2:_(s32) = COPY $w1", "%3:_(p0) = G_PTR_ADD %1, %2"];
    check(
        "aarch64",
        &lines,
        expect![[r#"
        warning[copy-mismatch] `COPY` joins `p0` and `$w0`, which has 32 bits
        warning[generic-type] `G_PTR_ADD` needs an offset as wide as its pointer, but `%2` is `s32` and `%1` is `p0`
    "#]],
    );
}

#[test]
fn a_stray_successor_is_information_where_llvm_cannot_analyse_the_branch() {
    let block = |branch| ["successors: %bb.1, %bb.2, %bb.3", branch, "bb.1:", "bb.2:", "bb.3:"];
    assert!(
        verify("mips", "", &block("BC1F $fcc0, %bb.2, implicit-def $at")).starts_with("warning[unexpected-successor]")
    );
    assert!(
        verify("mips", "", &block("BC1F_MM $fcc0, %bb.2, implicit-def $at")).starts_with("information[unexpected-")
    );
}

//! Files from other versions of LLVM, and from forks.

use expect_test::expect;
use mir_lsp_tests::{Client, run, summary, x86_function};
use serde_json::json;

const LATER: &str = r#"# RUN: llc -mtriple=x86_64-- %s
---
name: f
tracksRegLiveness: true
registers:
  - { id: 0, class: gr32, split-from: '', assigned-phys: '' }
frameInfo:
  framePointerPolicy: none
prefetch-targets: []
body: |
  bb.0:
    liveins: $edi
    %0:gr32 = lr-split COPY $edi
    INLINEASM &"bswap $0", attdialect, regdef:GR32, def %1:gr32, reguse tiedto:$0, %0(tied-def 3), clobber, implicit-def dead early-clobber $eflags
    %2:gr64 = SUBREG_TO_REG %1, %subreg.sub_32bit
    %3:_(f32) = G_FCONSTANT float f0x3FC00000
    %4:_(f32) = G_FCONSTANT float 1.5
    %5:_(f32) = G_FCONSTANT float -inf
    %6:_(i32) = G_BITCAST %4(s32)
    %7:_(f32) = G_IMPLICIT_DEF
    %8:_(i32) = G_IMPLICIT_DEF
    RET 0, implicit %2, implicit %3, implicit %5, implicit %6, implicit %7, implicit %8
...
"#;

fn with_ident(major: u32, body: &str) -> String {
    let function = x86_function(body).split_once('\n').unwrap().1.to_owned();
    let module = format!("define void @f() {{ ret void }}\n  !0 = !{{!\"clang version {major}.1.0\"}}");
    format!("--- |\n  target triple = \"x86_64\"\n  {module}\n...\n{function}")
}

#[test]
fn the_syntax_of_llvm_23_is_read_with_its_meaning() {
    expect![[r#"
        f: x86 generic, 1 blocks, 10 instructions, 0 loops
        6:27 information[other-llvm-version] this is for an LLVM after 22, by its syntax; what differs from LLVM 22.1.8 is taken as unknown, not as wrong
    "#]].assert_eq(&summary(&[], LATER));
    let mut client = Client::start();
    let file = client.open(LATER);
    let repeats: Vec<_> = client.diagnostic_lines(&file).into_iter().filter(|it| it.contains("repeats")).collect();
    assert!(matches!(&repeats[..], [only] if only.contains("`%4` repeats `%3`")), "{repeats:?}");
    assert!(client.hover(&file, "attdialect").contains("no effects but its operands"));
    assert!(client.hover(&file, "reguse").contains("Tied to the assembly's operand `$0`"));
    assert_eq!(client.request("mir/status", file.at("bb.0"))["otherVersion"], "an LLVM after 22, by its syntax");
}

#[test]
fn a_stated_version_beats_what_the_file_shows() {
    expect![[r#"
        f: x86 generic, 1 blocks, 10 instructions, 0 loops
        6:27 warning[unsupported-syntax] in LLVM 22.1.8, there is no key `split-from`
        8:3 warning[unsupported-syntax] in LLVM 22.1.8, there is no key `framePointerPolicy`
        9:1 warning[unsupported-syntax] in LLVM 22.1.8, there is no key `prefetch-targets`
        13:15 warning[unsupported-syntax] in LLVM 22.1.8, there is no `lr-split`
        14:28 warning[unsupported-syntax] in LLVM 22.1.8, the flags of inline assembly are written as numbers
        15:15 warning[unsupported-syntax] in LLVM 22.1.8, `SUBREG_TO_REG` takes an immediate before its register
        16:10 warning[unsupported-syntax] in LLVM 22.1.8, a scalar type is written `s32`
        17:10 warning[unsupported-syntax] in LLVM 22.1.8, a scalar type is written `s32`
        18:10 warning[unsupported-syntax] in LLVM 22.1.8, a scalar type is written `s32`
        19:10 warning[unsupported-syntax] in LLVM 22.1.8, a scalar type is written `s32`
        20:10 warning[unsupported-syntax] in LLVM 22.1.8, a scalar type is written `s32`
        21:10 warning[unsupported-syntax] in LLVM 22.1.8, a scalar type is written `s32`
    "#]]
    .assert_eq(&summary(&["--llvm-version", "22"], LATER));
    let text = x86_function("bb.0:\n  $eax = MOV32rk 1");
    let mut client = Client::with_settings(json!({"target": {"llvmVersion": 24}}));
    let file = client.open(&text);
    assert_eq!(client.diagnostics(&file).iter().map(|found| &found["severity"]).collect::<Vec<_>>(), [3]);
}

#[test]
fn a_later_triple_names_its_cpu() {
    let file =
        |arch| format!("# RUN: llc -mtriple={arch}-amd-amdhsa %s\n---\nname: f\nbody: |\n  bb.0:\n    S_ENDPGM 0\n");
    for (arch, cpu) in [("amdgpu9.0a", "gfx90a"), ("amdgpu10.30", "gfx1030"), ("amdgpu9.4", "gfx9-4-generic")] {
        assert!(summary(&[], file(arch)).starts_with(&format!("f: amdgcn {cpu},")));
    }
}

#[test]
fn in_another_version_a_mismatch_is_information_once_and_a_mistake_is_still_an_error() {
    let body = "bb.0:\n  %0:gr32 = MOV32rk 1\n  %1:gr32 = MOV32rk 2\n  %2:gr32 = MOV32ri 3, 0\n  \
                %3:gr32 = MOV32ri 3, 0\n  %4:gr32 = MOV32rk %9:gr32";
    let text = with_ident(19, body);
    expect![[r#"
        f: x86 generic, 1 blocks, 5 instructions, 0 loops
        4:10 information[other-llvm-version] this is for LLVM 19, by its `!llvm.ident`; what differs from LLVM 22.1.8 is taken as unknown, not as wrong
        11:15 information[unknown-opcode] LLVM 22.1.8 has no x86 opcode `MOV32rk`
        13:26 information[operand-count] in LLVM 22.1.8, `MOV32ri` takes 1 operand, so `0` is one too many
        15:23 error[undefined-register] `%9` is never defined
    "#]].assert_eq(&summary(&[], &text));
    let report = run(&["analyze", "--json", "-"], &text);
    assert!(report.json()["functions"][0]["instructions"][2]["rthroughput"].is_null());
    assert!(!report.stdout.contains("redundant-computation"));
    assert!(run(&["--version", "-"], &text).stdout.ends_with("<stdin>: LLVM 19, by its `!llvm.ident`\n"));
    // A test keeps its ident for years.
    assert!(summary(&[], format!("# RUN: llc %s\n{text}")).contains("warning[unknown-opcode]"));
    assert!(summary(&[], with_ident(22, body)).contains("warning[unknown-opcode]"));
}

#[test]
fn a_mismatch_in_a_dump_shows_another_compiler() {
    let printing = "# Machine code for function f: IsSSA\n\nbb.0:\n  $eax = MOV32rk 1\n  RET64 $eax\n\n\
                    # End machine code for function f.\n";
    expect![[r#"
        f: x86 generic, 1 blocks, 2 instructions, 0 loops
        f: x86 generic, 1 blocks, 2 instructions, 0 loops
        1:29 information[other-llvm-version] this is for another LLVM or a fork, by its names and operands; what differs from LLVM 22.1.8 is taken as unknown, not as wrong
        4:10 information[unknown-opcode] LLVM 22.1.8 has no x86 opcode `MOV32rk`
    "#]].assert_eq(&summary(&[], printing.repeat(2)));
}

#[test]
fn an_unknown_name_is_reported_once_in_a_file() {
    let first = x86_function("bb.0:\n  $eax = FORKMAC32 $zz1\n  $eax = FORKMAC32 $zz1");
    expect![[r#"
        f: x86 skylake, 1 blocks, 2 instructions, 0 loops
        g: x86 skylake, 1 blocks, 2 instructions, 0 loops
        7:12 warning[unknown-opcode] LLVM 22.1.8 has no x86 opcode `FORKMAC32`
        7:22 warning[unknown-register] LLVM 22.1.8 has no x86 register `$zz1`
    "#]]
    .assert_eq(&summary(&[], first.clone() + &first.replace("name: f", "name: g")));
}

#[test]
fn a_spelling_that_llvm_22_refuses_gets_one_piece_of_information() {
    let text = x86_function("bb.0:\n  RET64\nbb.1 (address-taken):\n  RET64");
    expect![[r#"
        f: x86 skylake, 2 blocks, 2 instructions, 0 loops
        5:1 information[other-llvm-version] this is for an earlier LLVM: in LLVM 22.1.8, `hasEHCatchret` is called `hasEHContTarget`
    "#]].assert_eq(&summary(&[], text.replace("body:", "hasEHCatchret: false\nbody:")));
    assert!(summary(&[], text).contains("`address-taken` is called"));
}

#[test]
fn an_unknown_last_instruction_falls_through_only_to_what_nothing_else_reaches() {
    let body = "bb.0:\n  FORKFENCE\nbb.1:\n  JMP_1 %bb.3\nbb.2:\n  FORKRET\nbb.3:\n  $eflags = IMPLICIT_DEF\n  \
                JCC_1 %bb.2, 4, implicit $eflags\n  JMP_1 %bb.3";
    let report = run(&["analyze", "--json", "-"], x86_function(body)).json();
    let blocks = report["functions"][0]["blocks"].as_array().unwrap();
    assert_eq!(
        json!(blocks.iter().map(|block| &block["successors"]).collect::<Vec<_>>()),
        json!([[1], [3], [], [2, 3]])
    );
}

#[test]
fn a_vector_constant_in_a_debug_value_is_only_of_a_later_llvm() {
    let code = "bb.0:\n  DBG_VALUE <4 x float> zeroinitializer, $noreg, !DIExpression(), !DIExpression()\n  \
                DBG_VALUE <2 x i64> splat (i64 1), $noreg, !DIExpression(), !DIExpression()\n  RET64";
    let said = |flags| mir_lsp_tests::summary(flags, mir_lsp_tests::x86_function(code));
    assert!(said(&[]).contains("warning[unsupported-syntax] in LLVM 22.1.8, an operand cannot be a vector constant"));
    assert!(!said(&["--llvm-version", "23"]).contains("syntax"));
}

use expect_test::expect;
use mir_db::{Severity, Shortfall, Trim};

use crate::testing::{at_cursor, check_action, check_diagnostics, check_hover, document};

const PRINTING: &str = r#"
    # *** IR Dump After Machine Sinking (machine-sink) ***:
    # Machine code for function pick: IsSSA, TracksLiveness
    Frame Objects:
      fi#-1: size=8, align=16, fixed, at location [SP+8]
      fi#0: dead
      fi#1: size=4, align=4, at location [SP+8]
    Jump Tables:
    %jump-table.0: %bb.1 %bb.1
    Constant Pool:
      cp#0: 1.500000e+00, align=4
      cp#1: splat (i16 7), align=16
    Function Live Ins: $rdi in %0, $rsi in %9

    0B	bb.0.entry:
    	  successors: %bb.1(0x80000000); %bb.1(100.00%)
    	  liveins: $rdi, $rsi
    16B	  %0:gr64_nosp = COPY $rdi, debug-location !4; a.c:1:2
      DBG_VALUE %0:gr64_nosp, $noreg, !"x", !DIExpression(), debug-location !4
    32B	  %1:gr64 = ADD64rm %0:gr64_nosp(tied-def 0), %stack.1.v, 1, $noreg, 4, $noreg, implicit-def $eflags :: (load (s64) from %ir.v + 4, !tbaa !7)
      INLINEASM &"nop" [sideeffect] [attdialect], $0:[reguse:GR64], %1:gr64, !9
      JMP64m $noreg, 8, %0:gr64_nosp, %jump-table.0, $noreg

    bb.1 (%ir-block.3, align 16):
    ; predecessors: %bb.0
      CALL64pcrel32 @0, csr_64, implicit $rsp, implicit $ssp

    bb.2:
      RET 0

    # End machine code for function pick."#;

#[test]
fn a_printing_becomes_a_file() {
    let extracted = document(PRINTING).extract(0, false).unwrap();
    expect![[r##"
        # RUN: llc -mtriple=x86_64-- -run-pass=none -verify-machineinstrs -o - %s | FileCheck %s

        # Debug instructions are left out, as the dump has no metadata.
        # The dump does not give the types of constants, so they are told from their values and alignments.
        # The dump has no IR: the function's signature and attributes, and the IR values of accesses, are lost.
        # The dump names no CPU and no features: add those of your llc command to the RUN line.
        # The dump names no triple, so it is told from the opcodes.
        # The kind of the jump tables is a guess.

        --- |
          declare void @global.0()
          define void @pick() {
            unreachable
          }
        ...
        ---
        name: pick
        tracksRegLiveness: true
        noPhis: false
        liveins:
          - { reg: '$rdi', virtual-reg: '%0' }
          - { reg: '$rsi' }
        frameInfo:
          adjustsStack: true
          hasCalls: true
        stack:
          - { id: 1, size: 4, alignment: 4 }
        fixedStack:
          - { id: 0, size: 8, alignment: 16 }
        constants:
          - { id: 0, value: 'float 1.500000e+00', alignment: 4 }
          - { id: 1, value: '<8 x i16> splat (i16 7)', alignment: 16 }
        jumpTable:
          kind: block-address
          entries:
            - { id: 0, blocks: [ '%bb.1', '%bb.1' ] }
        body: |
          bb.0:
            successors: %bb.1(0x80000000)
            liveins: $rdi, $rsi
            %0:gr64_nosp = COPY $rdi
            %1:gr64 = ADD64rm %0, %stack.1, 1, $noreg, 4, $noreg, implicit-def $eflags :: (load (s64) from unknown-address + 4)
            INLINEASM &"nop", 1, 4784137, %1
            JMP64m $noreg, 8, %0, %jump-table.0, $noreg

          bb.1 (align 16):
            successors:
            CALL64pcrel32 @global.0, csr_64, implicit $rsp, implicit $ssp

          bb.2:
            RET 0
        ...
    "##]].assert_eq(&extracted);
    assert_eq!(crate::diagnostics::diagnostics_down_to(&document(&extracted), Severity::Warning, 9), []);
}

#[test]
fn a_pass_is_given_its_input_unless_its_name_could_do_harm() {
    let after = |pass: &str| {
        let later = PRINTING.replace("machine-sink", pass).replace("$noreg, 4,", "$noreg, 8,");
        document(&format!("{PRINTING}\n{later}")).extract(1, true).unwrap()
    };
    assert!(after("peephole-opt").contains(" -run-pass=peephole-opt ") && after("peephole-opt").contains("$noreg, 4,"));
    assert!(after("x; touch y").contains(" -run-pass=none "));
    assert_eq!(document(PRINTING).extract(0, true), Err("nothing is printed before this pass".into()));
}

#[test]
fn an_excerpt_is_closed() {
    let excerpt = "
        ; predecessors: %bb.1, %bb.4
        bb.4.loop:
          successors: %bb.5(0x04000000), %bb.4(0x7c000000); %bb.5(3.12%), %bb.4(96.88%)
          %7:gr64 = PHI %0:gr64, %bb.1, %8:gr64, %bb.4, %2:gr64, %bb.3
          %8:gr64 = SUB64rm %7:gr64(tied-def 0), %stack.3, 1, $noreg, 0, $noreg, implicit-def $eflags
          JCC_1 %bb.4, 5, implicit $eflags";
    let extracted = document(excerpt).extract(0, false).unwrap();
    expect![[r#"
        # RUN: llc -mtriple=x86_64-- -run-pass=none -verify-machineinstrs -o - %s | FileCheck %s

        # The blocks and definitions that lie outside the excerpt are stand-ins.
        # The dump has no IR: the function's signature and attributes, and the IR values of accesses, are lost.
        # The dump names no CPU and no features: add those of your llc command to the RUN line.
        # The dump names no triple, so it is told from the opcodes.
        # The excerpt does not declare its frame objects, constants and jump tables, so they are stand-ins.

        ---
        name: excerpt
        tracksRegLiveness: true
        stack:
          - { id: 3, size: 8 }
        body: |
          bb.6:
            %0:gr64 = IMPLICIT_DEF
            %2:gr64 = IMPLICIT_DEF

          bb.4:
            successors: %bb.5(0x04000000), %bb.4(0x7c000000)
            %7:gr64 = PHI %0:gr64, %bb.6, %8, %bb.4
            %8:gr64 = SUB64rm %7, %stack.3, 1, $noreg, 0, $noreg, implicit-def $eflags
            JCC_1 %bb.4, 5, implicit $eflags

          bb.5:
            successors:
        ...
    "#]]
    .assert_eq(&extracted);
    assert_eq!(crate::diagnostics::diagnostics_down_to(&document(&extracted), Severity::Warning, 9), []);
}

const VERBOSE: &str = r#"
    --- |
      ; ModuleID = 'a.c'
      target triple = "x86_64-unknown-linux-gnu"
      %pair = type { i32, i32 }
      @unused = global i32 0
      @table = global %pair zeroinitializer, !dbg !3

      define i32 @f(ptr %p) #0 !dbg !3 {
      entry:
        ; CHECK: kept
        %slot = alloca i32
        br label %next
      next:
        ret i32 0
      }
      attributes #0 = { nounwind "target-cpu"="skylake" "target-features"="+avx2,+sse2,-bmi" }
      !llvm.ident = !{!3}
      !3 = !{}
    ...
    ---
    name:            f
    legalized:       false
    tracksRegLiveness: true
    isSSA:           true
    registers:
      - { id: 0, class: gr64, preferred-register: '' }
      - { id: 1, class: gr32, preferred-register: '' }
      - { id: 2, class: gr32, preferred-register: '$eax' }
    frameInfo:
      hasCalls:        false
      maxAlignment:    4
      maxCallFrameSize: 4294967295
    stack:
      - { id: 0, name: slot, type: default, offset: 0, size: 4, alignment: 4,
          stack-id: default, callee-saved-register: '', callee-saved-restored: true }
    constants:       [] # none yet
    body:             |
      bb.0.entry:
        successors: %bb.1(0x80000000)
        liveins: $rdi

        %0:gr64 = COPY $rdi
        %1 = MOV32rm %0, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p, !tbaa !3)

      bb.1 (%ir-block.next):
        %2:gr32 = ADD32rm %1, $rip, 1, $noreg, @table, $noreg, implicit-def $eflags :: (load (s32) from %ir.p + 4)
        MOV32mr %stack.0.slot, 1, $noreg, 0, $noreg, %2
        RET 0
    ..."#;

#[test]
fn a_file_is_trimmed_to_what_its_functions_need() {
    expect![[r##"
        # RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=skylake -run-pass=none -verify-machineinstrs -o - %s | FileCheck %s
        --- |
          %pair = type { i32, i32 }
          @table = global %pair zeroinitializer

          define i32 @f(ptr %p) #0 {
            ; CHECK: kept
            unreachable
          }
          attributes #0 = { nounwind "target-cpu"="skylake" "target-features"="+avx2,+sse2,-bmi" }
        ...
        ---
        name:            f
        tracksRegLiveness: true
        registers:
          - { id: 2, class: gr32, preferred-register: '$eax' }
        frameInfo:
          maxAlignment: 4
        stack:
          - { id: 0, size: 4, alignment: 4 }
        constants:       [] # none yet
        body:             |
          bb.0:
            liveins: $rdi

            %0:gr64 = COPY $rdi
            %1:gr32 = MOV32rm %0, 1, $noreg, 0, $noreg :: (load (s32))

          bb.1:
            %2:gr32 = ADD32rm %1, $rip, 1, $noreg, @table, $noreg, implicit-def $eflags :: (load (s32) from unknown-address + 4)
            MOV32mr %stack.0, 1, $noreg, 0, $noreg, %2
            RET 0
        ...
    "##]].assert_eq(&document(VERBOSE).simplified(Trim::Ir).unwrap());
}

#[test]
fn a_module_that_is_not_needed_leaves_its_target_and_its_comments() {
    let simplified = document(&VERBOSE.replace("@table, $noreg", "0, $noreg")).simplified(Trim::Ir).unwrap();
    expect![[r#"
        # RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=skylake -mattr=-bmi -run-pass=none -verify-machineinstrs -o - %s | FileCheck %s
        # CHECK: kept
    "#]].assert_eq(simplified.split_once("---").unwrap().0);
    let with_run = format!("    # RUN: llc -run-pass=machine-cse %s{}", VERBOSE.replace("@table, $noreg", "0, $noreg"));
    expect!["# RUN: llc -mtriple=x86_64-unknown-linux-gnu -mcpu=skylake -mattr=-bmi -run-pass=machine-cse %s"]
        .assert_eq(document(&with_run).simplified(Trim::Ir).unwrap().lines().next().unwrap());
}

#[test]
fn a_file_with_other_line_ends_is_trimmed_alike() {
    let text = document(VERBOSE).text();
    let windows = document("").sibling(format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let expected = document(VERBOSE).simplified(Trim::Ir).unwrap().replace('\n', "\r\n");
    assert_eq!(windows.simplified(Trim::Ir), Ok(format!("\u{feff}{expected}")));
}

#[test]
fn what_llc_could_not_read_is_not_trimmed() {
    assert!(matches!(
        document(&VERBOSE.replace("RET 0", "RET 0, %9")).simplified(Trim::Ir),
        Err(Shortfall::Invalid(_))
    ));
    assert_eq!(document(PRINTING).simplified(Trim::Ir), Err(Shortfall::Dump));
}

#[test]
fn a_dangling_name_from_the_ir_can_be_removed() {
    let load =
        |address| format!("bb.0:\n  $eax = MOV32rm undef $rdi, 1, $noreg, 0, $noreg :: (load (s32){address}, align 8)");
    check_action(&load(" from <|>%ir.p"), "Remove the reference", &load(""));
}

#[test]
fn check_lines_and_run_lines_are_checked() {
    check_diagnostics(
        r"
        # RUN: llc -mtriple=x86_64-- -run-pass=machine-cs -verify-machineinstr %s | FileCheck %s --check-prefixes=A,B
        #                                      ^^^^^^^^^^ information[misspelt-run-option] there is no pass `machine-cs`; did you mean `machine-cse`?
        #                                                  ^^^^^^^^^^^^^^^^^^^ information[misspelt-run-option]
        #                                                                                                           ^ information[unused-check-prefix]
        ---
        name: sum
        body: |
          bb.0:
            ; A-LABEL: name: product
            ;                ^^^^^^^ information[unmatchable-check] the file has no function `product`; did you mean `sum`?
            ; A: [[X:%[0-9]+]]:gr32 = nsw ADD23rr [[X]], [[Y]]
            ;                             ^^^^^^^ information[unmatchable-check]
            ;                                              ^ information[undefined-check-variable]
            ; A-NETX: RET
            ; ^^^^^^ information[misspelt-check]
            ; A-NEXT RET
            ; ^^^^^^ information[misspelt-check] `A-NEXT` has no colon
            ; CHEKC: RET
            ; ^^^^^ information[misspelt-check]
            RET64",
        |_| true,
    );
}

#[test]
fn sound_check_lines_are_left_alone() {
    check_diagnostics(
        r#"
        # RUN: llc -mtriple=x86_64-- -run-pass="machine-cse,a-forks-pass" %s | FileCheck %s -DSIZE=4 --check-prefixes=A,A-NET
        # RUN: llc -mtriple=x86_64-- %s | FileCheck %s --check-prefixes=A,NONE --allow-unused-prefixes
        ---
        name: sum_all
        body: |
          bb.0:
            ; A-LABEL: name: sum
            ; A-NET: [[ADD99rr:%[0-9]+]]:gr32 = ADD99rr s[[[LO:[0-9]+]]:[[SIZE]]], {{[[:space:]]}} [[#N+1]] [[@LINE]]
            ; A-COUNT-2: [[LO]] = ADD32r
            ; A-NOT: = ADD23rr
            ; A2: [[UNSEEN]]
            ; CHECK2: x
            RET64"#,
        |_| true,
    );
}

#[test]
fn a_misspelt_prefix_has_a_fix() {
    let test = |prefix| {
        format!("# RUN: llc -mtriple=x86_64-- %s | FileCheck %s --check-prefix={prefix}\n# CHECK: f\n---\nname: f\n")
    };
    check_action(&test("C<|>HK"), "Change to `CHECK`", &test("CHECK"));
}

#[test]
fn passes_complete_and_have_hovers() {
    let (test, offset) = at_cursor("# RUN: llc -run-pass=machine-cse,machine-si<|> %s\n---\nname: f\n");
    let items = crate::completions(&test, offset).items;
    assert_eq!((&*items[0].label, items[0].detail.as_deref()), ("machine-sink", Some("Machine code sinking")));
    check_hover(
        "# RUN: llc -stop-after gre<|>edy %s\n---\nname: f\n",
        "Pass",
        expect!["**Pass** `Greedy Register Allocator`"],
    );
}

#[test]
fn every_key_of_the_header_has_a_hover() {
    check_hover(
        "---\nname: f\nframeInfo:\n  adjusts<|>Stack: true\n",
        "adjustsStack",
        expect![
            "`adjustsStack` The stack pointer changes in the body, as it does around calls. Once out of SSA form, call-frame pseudos need it."
        ],
    );
    let nested = ["registers", "frameInfo", "stack", "fixedStack", "constants", "jumpTable", "liveins"].map(Some);
    for under in nested.into_iter().chain([None]) {
        let is_plain = |key: &&str| !matches!(*key, "name" | "point");
        for key in mir_syntax::schema::header_keys(under).into_iter().filter(is_plain) {
            let (test, offset) = at_cursor(&format!(
                "---\nname: f\n{}<|>{key}: 0\n",
                under.map_or(String::new(), |it| format!("{it}:\n  "))
            ));
            assert!(crate::hover(&test, offset).is_some(), "{key}");
        }
    }
}

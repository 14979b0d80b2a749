//! Each policy of `ir/effects.rs`, as the analyses that depend on it see it.

use expect_test::expect;
use mir_model::dataflow::dependences;
use mir_model::ids::{Id, InstrId};
use mir_syntax::TextRange;

use crate::testing::{at_cursor, check_hover, document};

/// The text of the operands that "go to definition" leads to, each with its line in the body.
fn definitions(source: &str) -> Vec<(usize, String)> {
    let (document, offset) = at_cursor(source);
    let text = document.text();
    let line = |range: TextRange| text[text.find("bb.0").unwrap()..range.start().into()].matches('\n').count();
    document.definitions(offset).into_iter().map(|range| (line(range), text[range].to_owned())).collect()
}

/// The positions of the writer and the reader, and whether the dependence is loop-carried.
fn loop_dependences(source: &str) -> Vec<(usize, usize, bool)> {
    let document = document(source);
    let view = document.view(0);
    let cycles = view.cycles();
    let all = dependences::in_loop(view.reaching_defs(), cycles, cycles.ids().next().unwrap()).unwrap();
    all.iter().map(|edge| (edge.def.instr.index(), edge.read.instr.index(), edge.is_carried)).collect()
}

/// How many registers of the file with that label are in use at each instruction.
fn pressure(source: &str, label: &str) -> Vec<u32> {
    let document = document(source);
    let view = document.view(0);
    let at = |instr: InstrId| {
        view.peaks([instr].into_iter()).iter().find(|peak| peak.set == label).map_or(0, |peak| peak.registers)
    };
    view.function.instrs.ids().map(at).collect()
}

#[test]
fn a_constant_register_carries_nothing() {
    let source = "
        # -mtriple=aarch64
        bb.0:
          liveins: $x2
          $x3 = SUBXrs $xzr, $x2, 0
          $d1 = FMOVXDr $x3
          $x4 = FMOVDXr $d1
          $xzr = ANDSXrs $x4, $x4, 0, implicit-def $nzcv
          Bcc 0, %bb.0, implicit $nzcv";
    assert!(loop_dependences(source).iter().all(|&(.., is_carried)| !is_carried));
    let document = document(source);
    let carried: Vec<_> = document.view(0).bank_copies().found.iter().map(|it| it.is_loop_carried).collect();
    assert_eq!(carried, [Some(false), Some(false)]);
}

#[test]
fn a_bundle_reads_before_it_writes_unless_the_use_is_internal() {
    let source = |flag: &str| {
        format!(
            "
            bb.0:
              $eax = MOV32ri 1
              BUNDLE implicit-def $eax, implicit-def $ecx, implicit $eax {{
                $eax = MOV32ri 2
                $ecx = MOV32rr {flag}$<|>eax
              }}
              RET 0, $eax, $ecx"
        )
    };
    assert_eq!(definitions(&source("")), [(1, "$eax".into())]);
    assert_eq!(definitions(&source("internal ")), [(3, "$eax".into())]);
    check_hover(&source(""), "Live range", expect!["**Live range**: from `$eax = MOV32ri` to `$ecx = MOV32rr`"]);
    check_hover(&source("internal "), "Live range", expect!["**Live range**: from `$eax = MOV32ri` to `RET`"]);

    let swap = "bb.0:\n  $eax = MOV32rr $ecx {\n    $ecx = MOV32rr $eax\n  }\n  JMP_1 %bb.0";
    assert_eq!(loop_dependences(swap), [(1, 0, true), (0, 1, true)]);
}

#[test]
fn every_mask_of_a_block_ends_the_values_that_it_clobbers() {
    let source = |first: &str| {
        format!(
            "
            bb.0:
              liveins: $xmm6
              $xmm6 = PADDDrr $xmm6, $xmm6
              CALL64pcrel32 &f, {first}, implicit $rsp
              CALL64pcrel32 &g, csr_win64, implicit $rsp
              $xmm0 = SQRTPSr $xmm6, implicit $mxcsr"
        )
    };
    let crossings = |source: &str| document(source).view(0).crossings().found.len();
    assert_eq!((pressure(&source("csr_win64"), "XMM"), crossings(&source("csr_win64"))), (vec![1, 1, 1, 1], 1));
    assert_eq!((pressure(&source("csr_64"), "XMM"), crossings(&source("csr_64"))), (vec![1, 0, 0, 1], 0));
}

#[test]
fn a_call_keeps_the_half_of_a_register_that_its_mask_preserves() {
    let source = |read: &str| {
        format!(
            "
            # -mtriple=aarch64
            bb.0:
              $q8 = MOVIv2d_ns 0
              BL &f, csr_aarch64_aapcs, implicit-def $lr, implicit $sp
              RET_ReallyLR implicit {read}"
        )
    };
    assert_eq!(definitions(&source("$<|>d8")), [(1, "$q8".into())]);
    assert_eq!(definitions(&source("$<|>q8")), [(1, "$q8".into()), (2, "csr_aarch64_aapcs".into())]);
    assert_eq!(pressure(&source("$q8"), "FPR"), [1, 1, 1]);
    check_hover(
        &source("$d8").replace("$q8", "$<|>q8"),
        "Live range",
        expect!["**Live range**: from `$q8 = MOVIv2d_ns` to `RET_ReallyLR`"],
    );
}

#[test]
fn a_partial_definition_keeps_the_other_lanes_and_does_not_wait_for_them() {
    let source = |flag: &str| {
        format!(
            "
            # -mtriple=amdgcn -mcpu=gfx900
            bb.0:
              %0.sub0:vreg_64 = V_NOT_B32_e32 %0.sub0, implicit $exec
              {flag}%0.sub1:vreg_64 = V_MOV_B32_e32 1, implicit $exec
              S_NOP 0, implicit %0
              S_BRANCH %bb.0"
        )
    };
    assert_eq!(loop_dependences(&source("")), [(0, 0, true), (0, 2, false), (1, 2, false)]);
    assert_eq!(loop_dependences(&source("undef ")), [(1, 2, false)]);
}

#[test]
fn a_use_depends_on_the_definitions_of_every_path_to_it_and_no_others() {
    let source = "
        bb.0:
          JCC_1 %bb.2, 4, implicit undef $eflags
        bb.1:
          $eax = MOV32ri 1
          JMP_1 %bb.3
        bb.2:
          $ecx = MOV32rr $eax
        bb.3:
          JMP_1 %bb.0";
    assert_eq!(loop_dependences(source), [(1, 3, true)]);
}

#[test]
fn an_unknown_instruction_ends_no_live_range_but_may_write_any_register() {
    let source = |between: &str| {
        format!(
            "
            # -mtriple=aarch64
            bb.0:
              $x1 = MOVZXi 1, 0
            bb.1:
              liveins: $x1
              {between}
              $d0 = FMOVXDr $<|>x1
              B %bb.1"
        )
    };
    let is_invariant = |source: &str| at_cursor(source).0.view(0).bank_copies().found[0].is_invariant;
    assert!(is_invariant(&source("$x2 = MOVZXi 1, 0")));
    assert!(!is_invariant(&source("MYSTERY")));
    assert_eq!(definitions(&source("MYSTERY")), [(1, "$x1".into())]);
    assert_eq!(pressure(&source("MYSTERY"), "GPR"), [1, 1, 1, 1]);
}

//! Each rule of reuse, with a case that it admits and one that it refuses.

use super::super::reuse::Refusal::*;
use super::super::reuse::Verdict::{Applied, HeldBack, Refused};
use super::super::reuse::{LowPressure, Reuse, Tie, Verdict};
use super::{AARCH64, X86, ask, ask_with};

const ADMITTED: Verdict = Applied(LowPressure::Function);
const SOURCE: &str = "%s:gr32 = MOV32ri 1";
const USER: &str = "%r:gr32 = MOV32rr %s";

/// Whether `%r` takes over `%s`.
fn judge(target: &str, lines: &[&str], threshold: Option<u32>) -> Reuse {
    let change = |options: &mut crate::options::Options| options.reuse_threshold = threshold;
    ask_with(target, &lines.join("\n"), change, |facts| {
        let pair = ["%s", "%r"].map(|name| facts.function.vreg_named(name).unwrap());
        *facts.reuse().iter().find(|reuse| [reuse.source, reuse.result] == pair).expect("a verdict")
    })
}

fn verdict(lines: &[&str]) -> Verdict {
    judge(X86, lines, None).verdict
}

#[test]
fn the_use_must_be_the_last() {
    assert_eq!(verdict(&[SOURCE, "NOOP implicit %s", USER, "DBG_VALUE %s, $noreg"]), ADMITTED);
    assert_eq!(verdict(&[SOURCE, USER, "NOOP implicit %s"]), Refused(SourceLivesOn));
    assert_eq!(verdict(&[SOURCE, USER, "bb.1:", "NOOP implicit %s"]), Refused(SourceLivesOn));
}

#[test]
fn class_or_bank_and_size_must_agree() {
    assert_eq!(verdict(&[SOURCE, "%r:gr64 = MOVSX64rr32 %s"]), Refused(OtherKind));
    let generic = |user| judge(AARCH64, &["%s:gpr(s64) = G_CONSTANT i64 1", user], None).verdict;
    assert_eq!(generic("%r:gpr(p0) = G_INTTOPTR %s"), ADMITTED);
    assert_eq!(generic("%r:gpr(s32) = G_TRUNC %s"), Refused(OtherKind));
    assert_eq!(generic("%r:fpr(s64) = COPY %s"), Refused(OtherKind));
}

#[test]
fn both_values_must_be_local() {
    assert_eq!(verdict(&["bb.1:", SOURCE, USER, "NOOP implicit %r"]), ADMITTED);
    assert_eq!(verdict(&[SOURCE, "bb.1:", USER]), Refused(SourceFromOtherBlock));
    assert_eq!(verdict(&[SOURCE, USER, "bb.1:", "NOOP implicit %r"]), Refused(ResultLeavesBlock));
}

#[test]
fn neither_may_touch_a_phi() {
    let (before, phi) = ("%0:gr32 = MOV32ri 0 | bb.1: | successors: %bb.1", "%1:gr32 = PHI %0, %bb.0, %1, %bb.1");
    assert_eq!(verdict(&[before, phi, "%s:gr32 = MOV32rr %1", USER]), ADMITTED);
    assert_eq!(verdict(&[before, "%s:gr32 = PHI %0, %bb.0, %0, %bb.1", USER]), Refused(SourceIsPhi));
    assert_eq!(verdict(&[before, "%1:gr32 = PHI %0, %bb.0, %r, %bb.1", SOURCE, USER]), Refused(ResultFeedsPhi));
}

#[test]
fn the_source_is_no_argument_or_call_result() {
    let copy = "%s:gr32 = COPY $eax";
    assert_eq!(verdict(&["liveins: $eax", "$eax = MOV32ri 1", copy, USER]), ADMITTED);
    assert_eq!(verdict(&["liveins: $eax", copy, USER]), Refused(SourceIsArgument));
    assert_eq!(verdict(&["CALL64pcrel32 &g, csr_64, implicit-def $rax", copy, USER]), Refused(SourceIsCallResult));
}

#[test]
fn the_result_is_no_early_clobber() {
    assert_eq!(verdict(&["early-clobber %s:gr32 = MOV32ri 1", USER]), ADMITTED);
    assert_eq!(verdict(&[SOURCE, "early-clobber %r:gr32 = MOV32rr %s"]), Refused(EarlyClobber));
}

#[test]
fn each_is_written_once() {
    assert_eq!(verdict(&[SOURCE, SOURCE, USER]), Refused(NotSsa));
    assert_eq!(verdict(&[SOURCE, USER, "%r:gr32 = MOV32ri 2"]), Refused(NotSsa));
}

#[test]
fn a_tied_result_takes_its_own_operand_or_one_that_commutes_with_it() {
    let with =
        |opcode| verdict(&[SOURCE, "%0:gr32 = MOV32ri 2", &format!("%r:gr32 = {opcode} %0, %s, implicit-def $eflags")]);
    assert_eq!(with("ADD32rr"), ADMITTED);
    assert_eq!(with("SUB32rr"), Refused(TiedToOther));
}

#[test]
fn a_tied_source_that_lives_on_needs_a_copy() {
    let tie = |opcode, after| {
        let user = format!("%r:gr32 = {opcode} %s, %0, implicit-def $eflags");
        judge(X86, &[SOURCE, "%0:gr32 = MOV32ri 2", &user, after], None).tie
    };
    assert_eq!(tie("SUB32rr", "NOOP implicit %0"), Tie::Free);
    assert_eq!(tie("SUB32rr", "NOOP implicit %s"), Tie::NeedsCopy);
    assert!(matches!(tie("ADD32rr", "NOOP implicit %s"), Tie::Commutes(_)));
    assert_eq!(tie("ADD32rr", "NOOP implicit %s, implicit %0"), Tie::NeedsCopy);
    let rewritten = "%r:gr32 = MOV32ri 1 | %r:gr32 = NEG32r %r, implicit-def $eflags | NOOP implicit %r";
    assert!(ask(X86, rewritten, |facts| facts.reuse().is_empty()));
}

#[test]
fn high_pressure_holds_reuse_back_only_where_the_pair_crosses_it() {
    const BUMP: &str = "NOOP implicit-def %0:gr32, implicit-def %1:gr32, implicit-def %2:gr32, implicit-def %3:gr32";
    let under = |threshold, lines: &[&str]| judge(X86, lines, Some(threshold)).verdict;
    assert_eq!(under(5, &[SOURCE, BUMP, USER]), Applied(LowPressure::Function));
    assert_eq!(under(3, &[SOURCE, USER, "bb.1:", BUMP]), Applied(LowPressure::Block));
    assert_eq!(under(3, &[BUMP, SOURCE, USER]), Applied(LowPressure::Range));
    assert_eq!(under(3, &[SOURCE, USER, BUMP, "NOOP implicit %r"]), Applied(LowPressure::Range));
    assert!(matches!(under(3, &[SOURCE, BUMP, USER]), HeldBack { slot: 1, threshold: 3, .. }));
    assert!(matches!(under(3, &[SOURCE, USER, &format!("{BUMP}, implicit %r")]), HeldBack { slot: 2, .. }));
}

#[test]
fn the_threshold_is_the_limit_unless_it_is_set() {
    let bump =
        |count| (0..count).fold("NOOP implicit %s".to_owned(), |line, n| line + &format!(", implicit-def %{n}:gr32"));
    assert_eq!(verdict(&[SOURCE, &bump(14), USER]), ADMITTED);
    assert!(matches!(verdict(&[SOURCE, &bump(15), USER]), HeldBack { threshold: 15, .. }));
}

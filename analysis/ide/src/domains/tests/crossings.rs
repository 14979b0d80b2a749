//! Crossings between x86's vector units, their labels and their fix.

use std::fmt::Write;

use expect_test::expect;
use mir_db::apply_edits;
use mir_model::ids::{Id, InstrId};

use super::{check_crossings, check_hints, hints};
use crate::domains::fix;
use crate::testing::{check_action, check_hover, document, file};

#[test]
fn a_crossing_passes_through_copies_moves_and_phis() {
    check_crossings(
        "
        # -mtriple=x86_64-- -mcpu=nehalem
        bb.0:
          liveins: $xmm0
          %0:vr128 = COPY $xmm0
        bb.1:
          %1:vr128 = PHI %0, %bb.0, %5, %bb.1
          %2:vr128 = ADDPDrr %1, %0, implicit $mxcsr
          ;          ^^^^^^^ information[domain-crossing] int→fp crossing from %5 = PADDQrr, +2 cycles on a loop-carried chain: forced
          %3:vr128 = MOVDQArr %2
          %4:vr128 = COPY %3
          %5:vr128 = PADDQrr %4, %4
          ;          ^^^^^^^ information[domain-crossing] fp→int crossing from %2 = ADDPDrr
          JCC_1 %bb.1, 4, implicit undef $eflags
        bb.2:
          %6:vr128 = MULPSrr %5, %2, implicit $mxcsr
          ;          ^^^^^^^ hint[domain-crossing] int→fp crossing from %5 = PADDQrr, +2 cycles: forced
          RET64",
    );
}

#[test]
fn loads_stores_arguments_precisions_and_undefined_inputs_cost_nothing() {
    check_crossings(
        "
        # -mtriple=x86_64-- -mcpu=nehalem
        bb.0:
          liveins: $rdi, $xmm0
          $xmm1 = MOVDQUrm $rdi, 1, $noreg, 0, $noreg
          $xmm1 = ADDPSrr $xmm1, $xmm0, implicit $mxcsr
          $xmm1 = ADDPDrr $xmm1, $xmm1, implicit $mxcsr
          MOVDQAmr $rdi, 1, $noreg, 0, $noreg, $xmm1
          $xmm1 = PCMPEQDrr undef $xmm1, undef $xmm1
          $eax = MOVPDI2DIrr $xmm1
          $xmm2 = CVTSI2SSrr $eax, implicit $mxcsr
          $xmm1 = NO_SUCH_OPCODE $xmm1
          $xmm1 = ADDPSrr $xmm1, $xmm0, implicit $mxcsr
          RET64",
    );
}

#[test]
fn a_load_that_computes_is_in_a_unit() {
    check_crossings(
        "
        bb.0:
          liveins: $rdi
          $xmm0 = SQRTPSm $rdi, 1, $noreg, 0, $noreg, implicit $mxcsr
          $xmm0 = PADDDrr $xmm0, $xmm0
          ;       ^^^^^^^ hint[domain-crossing] fp→int crossing from $xmm0 = SQRTPSm, ~1 cycle: forced
          RET64",
    );
}

#[test]
fn the_cpus_tuning_names_what_is_free() {
    let on = |cpu: &str| {
        hints(&format!(
            "# -mtriple=x86_64-- -mcpu={cpu}\nbb.0:\n  liveins: $xmm0\n  $xmm0 = PADDDrr $xmm0, $xmm0\n  \
             $xmm0 = SHUFPSrri $xmm0, $xmm0, 1\n  RET64"
        ))
    };
    assert_eq!(on("core2"), "$xmm0 = SHUFPSrri $xmm0, $xmm0, 1  « int→fp +1 cycle\n");
    assert_eq!([on("skylake"), on("atom")], ["", ""]);
}

/// LLVM follows the first input, and so crosses three times where once would do.
const GREEDY: &str = "
    # -mtriple=x86_64-- -mcpu=nehalem
    bb.0:
      liveins: $xmm0, $xmm1, $xmm2
      $xmm0 = ADDPSrr $xmm0, $xmm0, implicit $mxcsr
      $xmm0 = <|>BLENDPSrri $xmm0, $xmm1, 6
      $xmm1 = PADDDrr $xmm1, $xmm0
      $xmm2 = PSUBDrr $xmm2, $xmm0
      $xmm0 = PADDWrr $xmm0, $xmm2
      RET64";

#[test]
fn the_cut_beats_the_greedy_choice() {
    check_hints(
        &GREEDY.replace("<|>", ""),
        expect![[r#"
        $xmm1 = PADDDrr $xmm1, $xmm0  « fp→int +2 cycles, avoidable
        $xmm2 = PSUBDrr $xmm2, $xmm0  « fp→int +2 cycles, avoidable
        $xmm0 = PADDWrr $xmm0, $xmm2  « fp→int +2 cycles, avoidable
    "#]],
    );
    check_hover(
        &GREEDY.replace("<|>", "").replace("PSUB", "<|>PSUB"),
        "Domain crossing",
        expect![[r#"
            **Domain crossing**, +2 cycles, avoidable but missed by LLVM: `$xmm0 = BLENDPSrri` makes its result in the floating-point unit, and this reads it in the integer unit.

            - To remove it, change `$xmm0 = BLENDPSrri` to `PBLENDWrri` with immediate 60
            - LLVM's pass chooses greedily, and may undo the change if it runs afterwards
            - No innermost loop carries a dependence through it, so other work may hide it
            - Cost: 2 cycles (on `nehalem`; source: Intel developer forum, topic 279382), ×1: 2 cycles per call"#]],
    );
    let whole = file(GREEDY).replace("<|>", "").replace("name: f", "name: <|>f");
    check_hover(
        &whole,
        "domain crossings",
        expect![[r#"
        **3 domain crossings**

        - 3 avoidable but missed by LLVM: `$xmm1 = PADDDrr`, `$xmm2 = PSUBDrr`, `$xmm0 = PADDWrr`

        Per call: 6 cycles as written, 6 cycles after LLVM's pass, 2 cycles at best."#]],
    );
}

#[test]
fn the_fix_rescales_a_blend() {
    let after = GREEDY.replace("<|>BLENDPSrri $xmm0, $xmm1, 6", "PBLENDWrri $xmm0, $xmm1, 60");
    check_action(
        GREEDY,
        "Avoid domain crossings: change BLENDPSrri to PBLENDWrri with immediate 60 (±0 cycles/call)",
        &after,
    );
}

#[test]
fn a_crossing_that_can_only_move_is_forced() {
    check_crossings(
        "
        bb.0:
          liveins: $xmm0
          $xmm0 = ADDPSrr $xmm0, $xmm0, implicit $mxcsr
          $xmm0 = PANDrr $xmm0, $xmm0
          ;       ^^^^^^ hint[domain-crossing] fp→int crossing from $xmm0 = ADDPSrr, ~1 cycle: forced
          $xmm0 = PADDDrr $xmm0, $xmm0
          RET64",
    );
}

#[test]
fn no_fix_needs_a_narrower_class_a_missing_feature_or_a_coarser_blend() {
    let is_fixed = |features: &str, class: &str, around: &str, middle: &str| {
        let source = format!(
            "# -mtriple=x86_64-- -mattr={features}\nbb.0:\n  %0:{class} = IMPLICIT_DEF\n  %1:{class} = {around} %0, %0\n  \
             %2:{class} = {middle}\n  %3:{class} = {around} %2, %2\n  RET64"
        );
        fix::all(&document(&source).view(0)).is_some()
    };
    assert!(is_fixed("+avx512vl", "vr128", "VADDPSZ128rr", "VPANDDZ128rr %1, %1"));
    assert!(!is_fixed("+avx512vl", "vr128x", "VADDPSZ128rr", "VPANDDZ128rr %1, %1"));
    assert!(is_fixed("+avx512vl,+avx512dq", "vr128x", "VADDPSZ128rr", "VPANDDZ128rr %1, %1"));
    assert!(is_fixed("+avx2", "vr256", "VPADDDYrr", "VANDPSYrr %1, %1"));
    assert!(!is_fixed("+avx", "vr256", "VPADDDYrr", "VANDPSYrr %1, %1"));
    assert!(is_fixed("+avx", "vr128", "VADDPSrr", "VPBLENDWrri %1, %0, 12"));
    assert!(!is_fixed("+avx", "vr128", "VADDPSrr", "VPBLENDWrri %1, %0, 6"));
}

#[test]
fn a_value_that_enters_a_loop_delays_no_iteration() {
    let document = document(
        "
        # -mtriple=x86_64-- -mcpu=nehalem
        bb.0:
          %0:vr128 = PCMPEQDrr undef %9:vr128, undef %9
        bb.1:
          %1:vr128 = PHI %0, %bb.0, %2, %bb.1
          %2:vr128 = ADDPSrr %1, %1, implicit $mxcsr
          %3:vr128 = COPY %2
          %4:vr128 = PADDDrr %3, %0
          JCC_1 %bb.1, 4, implicit undef $eflags
        bb.2:
          RET64",
    );
    let view = document.view(0);
    let penalty = |(from, to)| view.crossing_penalty(InstrId::new(from), InstrId::new(to));
    assert_eq!([(1, 2), (2, 3), (3, 4), (0, 4)].map(penalty), [0.0, 0.0, 2.0, 0.0]);
}

#[test]
fn a_group_past_the_budget_is_left_undecided_and_says_so() {
    let body = "  $xmm0 = PANDrr $xmm0, $xmm0\n".repeat(5000);
    let add = "  $xmm0 = ADDPSrr $xmm0, $xmm0, implicit $mxcsr\n";
    let document =
        document(&format!("bb.0:\n  liveins: $xmm0\n{add}{body}  $xmm0 = PADDDrr $xmm0, $xmm0\n{add}  RET64"));
    assert!(crate::diagnostics(&document, usize::MAX).iter().any(|found| found.code == "domain-analysis-limit"));
    assert_eq!(fix::all(&document.view(0)), None);
}

/// A seeded function of three blocks, the second of them a loop.
fn random_function(seed: u64) -> String {
    const OPCODES: [&str; 7] = ["VADDPSrr", "VMULPDrr", "VPADDDrr", "VPSUBWrr", "VPANDrr", "VXORPSrr", "VPORrr"];
    let mut random = fastrand::Rng::with_seed(seed);
    let mut below = |bound: usize| random.usize(..bound);
    let mut text = String::new();
    for (block, end) in ["NOOP", "JCC_1 %bb.1, 4, implicit undef $eflags", "RET64"].into_iter().enumerate() {
        _ = writeln!(text, "bb.{block}:");
        for _ in 0..3 {
            let (opcode, [result, a, b]) = (OPCODES[below(OPCODES.len())], [(); 3].map(|()| below(3)));
            _ = writeln!(text, "  $xmm{result} = {opcode} $xmm{a}, $xmm{b}");
        }
        _ = writeln!(text, "  {end}");
    }
    text
}

#[test]
fn the_fix_reaches_the_best_of_all_texts_and_llvm_does_no_better() {
    const SWAPS: [(&str, &str); 3] = [("VPANDrr", "VANDPSrr"), ("VXORPSrr", "VPXORrr"), ("VPORrr", "VORPSrr")];
    let totals = |text: &str| document(text).view(0).crossings().totals;
    for seed in 0..40 {
        let text = random_function(seed);
        let mut variants = vec![String::new()];
        for line in text.split_inclusive('\n') {
            let swapped = SWAPS.iter().find(|(old, _)| line.contains(old)).map(|(old, new)| line.replace(old, new));
            let forms: Vec<_> = swapped.as_deref().into_iter().chain([line]).collect();
            variants = variants.iter().flat_map(|start| forms.iter().map(move |form| start.clone() + form)).collect();
        }
        let least = variants.iter().map(|variant| totals(variant).written).fold(f64::INFINITY, f64::min);
        assert!(totals(&text).best == least && least <= totals(&text).after_llvm, "{text}");
        let before = document(&text);
        let view = before.view(0);
        let mut fix = fix::all(&view);
        fix.iter_mut().for_each(|fix| fix.shift(view.start));
        let fixed = apply_edits(&before.text(), &fix.map(|fix| fix.edits).unwrap_or_default());
        assert_eq!((totals(&fixed).written, fix::all(&document(&fixed).view(0))), (least, None), "{text}");
    }
}

#[test]
fn a_conversion_gives_its_result_in_the_unit_of_its_type() {
    let source = |next| {
        format!(
            "# -mtriple=x86_64-- -mcpu=nehalem\nbb.0:\n  $xmm0 = CVTTPS2DQrr $xmm1, implicit $mxcsr\n  $xmm0 = {next}"
        )
    };
    assert!(!super::hints(&source("PADDDrr $xmm0, $xmm2")).contains('→'));
    assert!(super::hints(&source("ADDPSrr $xmm0, $xmm2, implicit $mxcsr")).contains("int→fp"));
}

#[test]
fn a_forced_crossing_is_marked_by_default_only_on_a_loop_carried_chain() {
    let body = "$xmm0 = PADDDrr $xmm0, $xmm1\n  $xmm0 = ADDPSrr $xmm0, $xmm1, implicit $mxcsr";
    let marks = |end| {
        let source =
            format!("# -mtriple=x86_64-- -mcpu=nehalem\nbb.0:\nbb.1:\n  liveins: $xmm0, $xmm1\n  {body}\n  {end}");
        crate::testing::hinted_lines(&crate::testing::document(&source), crate::Hints::DOMAINS).lines().count()
    };
    assert_eq!((marks("RET 0"), marks("JMP_1 %bb.1")), (0, 2));
}

#[test]
fn zen_3_shuffles_floats_in_its_integer_unit() {
    let crossings = |cpu, other| {
        let source =
            format!("# -mtriple=x86_64-- -mcpu={cpu}\nbb.0:\n  $xmm0 = {other}\n  $xmm0 = VSHUFPSrri $xmm0, $xmm1, 1");
        crate::report(&document(&source), 0, |_| 0).domains.crossings.len()
    };
    let others = ["VADDPSrr $xmm0, $xmm1, implicit $mxcsr", "VPADDDrr $xmm0, $xmm1"];
    assert_eq!(others.map(|it| crossings("znver3", it)), [1, 0]);
    assert_eq!(others.map(|it| crossings("sandybridge", it)), [0, 1]);
}

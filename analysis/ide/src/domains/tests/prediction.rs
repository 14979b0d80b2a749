//! What LLVM's pass will do. The `llvm_domains` tests compare far more cases with `llc` itself.

use expect_test::expect;
use mir_model::target::Domain;

use super::{check_hints, hints};
use crate::testing::{check_hover, document};

const OPEN_VALUES: &str = "
    bb.0:
      liveins: $rdi
      $xmm0 = <|>VMOVAPSrm $rdi, 1, $noreg, 0, $noreg
      $xmm1 = VMOVUPDrm $rdi, 1, $noreg, 16, $noreg
      $xmm0 = VBLENDPDrri $xmm0, $xmm1, 2
      $xmm0 = VPADDDrr $xmm0, $xmm0
      $xmm2 = VMOVDQArm $rdi, 1, $noreg, 32, $noreg
      RET64";

#[test]
fn open_values_merge_and_take_the_domain_of_their_first_hard_reader() {
    check_hints(
        &OPEN_VALUES.replace("<|>", ""),
        expect![[r#"
        $xmm0 = VMOVAPSrm $rdi, 1, $noreg, 0, $noreg  « becomes VMOVDQArm
        $xmm1 = VMOVUPDrm $rdi, 1, $noreg, 16, $noreg  « becomes VMOVDQUrm
        $xmm0 = VBLENDPDrri $xmm0, $xmm1, 2  « becomes VPBLENDDrri with immediate 12
        $xmm2 = VMOVDQArm $rdi, 1, $noreg, 32, $noreg  « becomes VMOVAPSrm
    "#]],
    );
    check_hover(
        OPEN_VALUES,
        "**Execution domain**",
        expect![[r#"
        **Execution domain**: single. Equivalents: `VMOVAPDrm`, `VMOVDQArm`.

        - LLVM's pass will make it `VMOVDQArm`: `$xmm0 = VPADDDrr` forces the integer domain
        - A loaded value reaches either unit at no cost"#]],
    );
}

#[test]
fn the_second_visit_to_a_loop_settles_what_flows_round_it() {
    check_hints(
        "
        bb.0:
          liveins: $rdi, $xmm1
          $xmm0 = MOVAPSrm $rdi, 1, $noreg, 0, $noreg
        bb.1:
          liveins: $xmm0, $xmm1
          $xmm0 = PSHUFLWri $xmm1, 0
          JCC_1 %bb.1, 4, implicit undef $eflags
        bb.2:
          RET64",
        expect![[r#"
            $xmm0 = MOVAPSrm $rdi, 1, $noreg, 0, $noreg  « becomes MOVDQArm
        "#]],
    );
}

#[test]
fn arm_moves_follow_neon_unless_they_are_predicated() {
    check_hints(
        "
        # -mtriple=armv7-- -mcpu=cortex-a9 -mattr=+neon
        bb.0:
          liveins: $d0, $cpsr
          $d0 = VADDv2i32 $d0, $d0, 14, $noreg
          $d1 = VMOVD $d0, 14, $noreg
          $r0 = VMOVRS $s1, 14, $noreg
          $s4 = VMOVS $s0, 14, $noreg
          $d3 = VMOVD $d0, 0, $cpsr
          $d4 = VMOVD $d3, 14, $noreg",
        expect![[r#"
            $d1 = VMOVD $d0, 14, $noreg  « becomes VORRd
            $r0 = VMOVRS $s1, 14, $noreg  « becomes VGETLNi32
            $s4 = VMOVS $s0, 14, $noreg  « becomes VEXTd32
        "#]],
    );
}

#[test]
fn nothing_is_promised_before_allocation_or_for_optnone() {
    assert_eq!(hints("bb.0:\n  %0:vr128 = MOVDQArm $rdi, 1, $noreg, 0, $noreg\n  RET64"), "");
    let with = |attributes: &str| {
        hints(&format!(
            "--- |\n  target triple = \"x86_64--\"\n  define void @f() #0 {{ ret void }}\n  attributes #0 = {{ {attributes} }}\n\
             ...\n---\nname: f\nbody: |\n  bb.0:\n    $xmm0 = MOVDQArr $xmm1\n...\n"
        ))
    };
    assert_eq!(with("noinline"), "$xmm0 = MOVDQArr $xmm1  « becomes MOVAPSrr\n");
    assert_eq!(with("noinline optnone"), "");
}

/// The fix changes only the opcode and an immediate, which is enough only if this holds.
#[test]
fn x86_equivalents_take_the_same_operands() {
    let mut checked = 0;
    for features in ["+sse2", "+avx2", "+avx512dq"] {
        let document = document(&format!("# -mtriple=x86_64-- -mattr={features}\nbb.0:\n  RET64"));
        let view = document.view(0);
        let (target, table) = (view.function.target(), view.function.subtarget.domain_table().unwrap());
        let layout = |opcode| {
            let desc = target.desc(opcode);
            let operands: Vec<_> = desc.operands().map(|operand| (operand.ty, operand.tied_to)).collect();
            (desc.num_defs, operands, desc.implicit_defs().chain(desc.implicit_uses()).collect::<Vec<_>>())
        };
        for old in target.opcode_names().filter_map(|name| target.opcode(name)) {
            for new in Domain::ALL.into_iter().filter_map(|domain| table.replacement(old, domain)) {
                assert_eq!(layout(old), layout(new), "{} and {}", target.opcode_name(old), target.opcode_name(new));
                checked += 1;
            }
        }
    }
    assert!(checked > 1000);
}

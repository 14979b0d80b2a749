//! What counts towards pressure, and how much.

use std::fmt::Write;

use mir_model::dataflow::{Liveness, LivenessOptions};
use mir_model::ids::{BlockId, Id};

use super::{AARCH64, GFX90A, X86, ask};

/// The function's peaks, as `2/15 GPR`.
fn peaks(target: &str, body: &str) -> String {
    let peaks = ask(target, body, |facts| facts.peaks(facts.function.instrs.ids()));
    let limit = |limit: Option<u32>| limit.map(|limit| format!("/{limit}")).unwrap_or_default();
    let words: Vec<_> =
        peaks.iter().map(|peak| format!("{}{} {}", peak.registers, limit(peak.limit), peak.set)).collect();
    words.join(", ")
}

/// The pressure of the function's first set at each instruction.
fn column(target: &str, body: &str) -> Vec<u32> {
    ask(target, body, |facts| {
        let at = |instr| facts.profile().unwrap().at(Id::new(0), facts.function.slot(instr));
        facts.function.instrs.ids().map(at).collect()
    })
}

#[test]
fn a_tuple_counts_only_its_live_lanes() {
    let defs = "undef %0.sub1:vreg_256_align2 = IMPLICIT_DEF | %0.sub5:vreg_256_align2 = IMPLICIT_DEF";
    assert_eq!(peaks(GFX90A, &format!("{defs} | S_ENDPGM 0, implicit %0")), "2/128 VGPR");
    assert_eq!(peaks(GFX90A, "%0:vreg_256_align2 = IMPLICIT_DEF | S_ENDPGM 0, implicit %0"), "8/128 VGPR");
}

#[test]
fn a_tuple_counts_whole_where_llvm_follows_no_lanes() {
    assert_eq!(peaks(AARCH64, "undef %0.qsub1:qqq = IMPLICIT_DEF | RET_ReallyLR implicit %0.qsub1"), "3/32 FPR");
}

#[test]
fn pressure_is_told_in_whole_registers() {
    let defs = "%0:gr8 = IMPLICIT_DEF | %1:gr8 = IMPLICIT_DEF | %2:gr64 = IMPLICIT_DEF | %3:vr256 = IMPLICIT_DEF";
    let body = format!("{defs} | RET 0, implicit %0, implicit %1, implicit %2, implicit %3");
    assert_eq!(peaks(X86, &body), "3/15 GPR, 1/16 XMM");
    assert_eq!(peaks(&format!("{X86} -mattr=+avx512f"), &body), "3/15 GPR, 1/32 XMM");
    assert_eq!(peaks(X86, "liveins: $al, $ebx, $rsp | RET 0, implicit $al, implicit $ebx, implicit $rsp"), "2/15 GPR");
    assert_eq!(peaks("-mtriple=armv7", "%0:qpr = IMPLICIT_DEF"), "2/32 DPR");
    assert_eq!(peaks("-mtriple=riscv64 -mattr=+v", "%0:vrm4 = IMPLICIT_DEF"), "4/32 VR");
}

#[test]
fn generic_registers_count_by_bank_and_size() {
    assert_eq!(peaks(GFX90A, "%0:vgpr(<3 x s32>) = G_IMPLICIT_DEF"), "3/128 VGPR");
    assert_eq!(peaks(GFX90A, "%0:vgpr(p3) = G_IMPLICIT_DEF"), "1/128 VGPR");
    assert_eq!(peaks(AARCH64, "%0:fpr(<4 x s32>) = G_IMPLICIT_DEF"), "1/32 FPR");
    assert_eq!(peaks(X86, "%0:gpr(s128) = G_IMPLICIT_DEF"), "2/15 GPR");
    assert_eq!(peaks(X86, "%0:_(s128) = G_IMPLICIT_DEF"), "1 unassigned");
}

#[test]
fn a_target_without_an_allocator_has_no_limit() {
    assert_eq!(peaks("-mtriple=wasm32", "%0:i32 = IMPLICIT_DEF"), "1 I32");
}

#[test]
fn an_early_clobber_is_live_together_with_the_sources() {
    assert_eq!(column(X86, "%0:gr32 = MOV32ri 1 | %1:gr32 = MOV32rr %0"), [1, 1]);
    assert_eq!(column(X86, "%0:gr32 = MOV32ri 1 | early-clobber %1:gr32 = MOV32rr %0"), [1, 2]);
}

#[test]
fn undef_and_debug_uses_keep_nothing_alive() {
    let body = "%0:gr32 = MOV32ri 1 | NOOP | DBG_VALUE %0, $noreg | RET 0, implicit undef %0";
    assert_eq!(column(X86, body), [1, 0, 0, 0]);
}

#[test]
fn a_mask_ends_the_registers_that_it_clobbers() {
    let body = "$ebx = MOV32ri 1 | $ecx = MOV32ri 2 | CALL64pcrel32 &g, csr_64 | RET 0, implicit $ebx, implicit $ecx";
    assert_eq!(column(X86, body), [1, 2, 1, 1]);
}

#[test]
fn a_list_of_clobbers_holds_no_values_after_allocation() {
    let clobbers: String = (1..16).map(|number| format!(", implicit-def $ymm{number}")).collect();
    let body = format!("liveins: $xmm0 | VZEROUPPER implicit-def $ymm0{clobbers} | RET 0, $xmm0");
    assert_eq!(peaks(X86, &body), "1/16 XMM");
}

#[test]
fn a_physical_register_is_live_out_where_a_successor_lists_it() {
    let body = "$ebx = MOV32ri 1 | $ecx = MOV32ri 2 | NOOP | bb.1: | liveins: $ebx | NOOP | RET 0, implicit $bl";
    assert_eq!(column(X86, body), [1, 2, 1, 1, 1]);
}

#[test]
fn a_bundle_reads_before_it_writes() {
    let body = "%0:gr32 = MOV32ri 1 | BUNDLE { | %1:gr32 = MOV32ri 2 | %2:gr32 = MOV32rr %0 | } | RET 0, implicit %1";
    assert_eq!(column(X86, body), [1, 2, 2, 2, 1]);
}

#[test]
fn a_phi_input_is_live_out_of_its_own_predecessor_only() {
    let body = "%0:gr32 = MOV32ri 1 | JCC_1 %bb.2, 4, implicit undef $eflags
                bb.1: | NOOP | %1:gr32 = MOV32ri 2
                bb.2: | %2:gr32 = PHI %0, %bb.0, %1, %bb.1 | RET 0, implicit %2";
    assert_eq!(column(X86, body), [1, 1, 0, 1, 1, 1]);
    assert_eq!(ask(X86, body, |facts| facts.live_in(BlockId::new(2)).unwrap().len()), 0);
}

#[test]
fn merging_a_subexpr_lengthens_the_original() {
    let change = |body: &str| {
        ask(X86, body, |facts| {
            let [original, repeat] = ["%0", "%2"].map(|name| facts.function.vreg_named(name).unwrap());
            let [before, after] = facts.live_range_extension(original, repeat)?;
            Some((before.peak?.registers, after.peak?.registers))
        })
    };
    let apart =
        "%0:gr32 = MOV32ri 1 | NOOP implicit %0 | %1:gr32 = MOV32ri 2 | %2:gr32 = MOV32ri 1 | RET 0, implicit %2";
    assert_eq!(change(apart), Some((1, 2)));
    assert_eq!(change("%0:gr32 = MOV32ri 1 | %2:gr32 = MOV32ri 1 | RET 0, implicit %0, implicit %2"), Some((2, 1)));
}

#[test]
fn work_grows_with_a_sixty_fourth_of_blocks_times_registers_and_stops_at_its_budget() {
    let mut body = String::new();
    (0..640).for_each(|number| _ = writeln!(body, "%{number}:gr32 = IMPLICIT_DEF"));
    (1..=100).for_each(|number| _ = writeln!(body, "bb.{number}:"));
    (0..640).for_each(|number| _ = writeln!(body, "NOOP implicit %{number}"));
    ask(X86, &body, |facts| {
        assert!(Liveness::within(&facts.function, LivenessOptions::default(), 1000).is_some());
        assert!(Liveness::within(&facts.function, LivenessOptions::default(), 999).is_none());
        assert!(facts.liveness().unwrap().live_ins(&facts.function, 1000).is_none());
        assert_eq!(facts.profile().unwrap().at(Id::new(0), facts.function.slots(BlockId::new(50)).start), 640);
    });
}

#[test]
fn a_shortage_is_the_same_in_a_small_function_and_in_a_large_one() {
    let shortages = |live: usize, idle: usize| {
        let loads = (0..live + idle).map(|n| format!("%{n}:gr32 = MOV32rm $rsp, 1, $noreg, {n}, $noreg\n"));
        let stores = (0..live).map(|n| format!("MOV32mr $rsp, 1, $noreg, 0, $noreg, %{}\n", idle + n));
        let body: String = loads.chain(stores).collect();
        ask(X86, &body, |facts| Vec::from_iter(facts.shortages().iter().map(|it| (it.needed, it.available))))
    };
    for idle in [0, 200] {
        assert_eq!(shortages(15, idle), []);
        assert_eq!(shortages(18, idle), [(18, 15)]);
    }
}

#[test]
fn a_peak_is_never_on_a_debug_instruction() {
    let body = "successors: %bb.1 | JMP_1 %bb.1 | bb.1: | liveins: $edi, $esi | DBG_VALUE $edi, $noreg, !1, !DIExpression() | RET 0, $edi, $esi";
    super::ask(super::X86, body, |facts| {
        let (_, slot) = facts.profile().unwrap().fullest_of("GR16").unwrap();
        assert!(facts.function.at_slot(slot).1.is_some_and(|instr| !facts.function.is_debug(instr)));
    });
}

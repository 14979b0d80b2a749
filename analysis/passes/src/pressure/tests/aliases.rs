//! Each form and rule of aliasing, with a case that it admits and one that it refuses.

use mir_model::ids::{BlockId, Id, InstrId};

use super::super::aliases::{Refusal, Start};
use super::{AARCH64, Facts, GFX90A, GFX900, X86, ask, ask_with};

/// Each candidate, as `%1=%0[2..4]` or `%1:Alignment`.
fn describe(facts: &Facts) -> String {
    let name = |vreg| facts.function.vreg_name(vreg);
    let words = facts.aliases().candidates.iter().map(|alias| match alias.refusal {
        None => {
            format!("{}={}[{}..{}]", name(alias.value), name(alias.root), alias.offset, alias.offset + alias.elements)
        }
        Some(Refusal::Interferes(other)) => format!("{}:Interferes({})", name(alias.value), name(other)),
        Some(Refusal::Taken(other)) => format!("{}:Taken({})", name(alias.value), name(other)),
        Some(refusal) => format!("{}:{refusal:?}", name(alias.value)),
    });
    words.collect::<Vec<_>>().join(" ")
}

fn aliases(target: &str, lines: &[&str]) -> String {
    ask(target, &lines.join("\n"), describe)
}

fn no_ops(target: &str, lines: &[&str]) -> Vec<usize> {
    ask(target, &lines.join("\n"), |facts| facts.aliases().no_ops.iter().map(|no_op| no_op.0.index()).collect())
}

const VECTOR: &str = "%v:_(<4 x s32>) = G_FREEZE undef %u:_(<4 x s32>)";
const SCALARS: &str = "%a:_(s32) = G_CONSTANT i32 7 | %b:_(s32) = G_CONSTANT i32 8";
const INDEXES: &str = "%i0:_(s64) = G_CONSTANT i64 0 | %i1:_(s64) = G_CONSTANT i64 1
                       %i2:_(s64) = G_CONSTANT i64 2 | %i3:_(s64) = G_CONSTANT i64 3";
const VGPRS: &str = "%a:vgpr_32 = V_MOV_B32_e32 1, implicit $exec | %b:vgpr_32 = V_MOV_B32_e32 2, implicit $exec";
const PAIR: &str = "%p:vreg_64 = REG_SEQUENCE %a, %subreg.sub0, %b, %subreg.sub1";

#[test]
fn a_chain_of_consecutive_elements_is_a_slice() {
    let chain = |first, second| {
        let extracts =
            format!("%x:_(s32) = G_EXTRACT_VECTOR_ELT %v, {first} | %y:_(s32) = G_EXTRACT_VECTOR_ELT %v, {second}");
        let inserts = "%e:_(<2 x s32>) = G_IMPLICIT_DEF | %h:_(<2 x s32>) = G_INSERT_VECTOR_ELT %e, %x, %i0
                       %w:_(<2 x s32>) = G_INSERT_VECTOR_ELT %h, %y, %i1";
        aliases(GFX900, &[VECTOR, INDEXES, &extracts, inserts])
    };
    assert_eq!(chain("%i2", "%i3"), "%x=%v[2..3] %y=%v[3..4] %h=%v[2..4] %w=%v[2..4]");
    assert_eq!(chain("%i2", "%i1"), "%x=%v[2..3] %y=%v[1..2] %x:Taken(%v) %h=%w[0..2] %y:Taken(%v)");
}

#[test]
fn an_index_must_be_a_constant_in_range() {
    let at = |index| aliases(GFX900, &[VECTOR, index, "%x:_(s32) = G_EXTRACT_VECTOR_ELT %v, %i"]);
    assert_eq!(at("%i:_(s64) = G_CONSTANT i64 3"), "%x=%v[3..4]");
    assert_eq!(at("%i:_(s64) = G_CONSTANT i64 4"), "");
    assert_eq!(at("%i:_(s64) = G_CONSTANT i64 -1"), "");
    assert_eq!(at("%i:_(s64) = G_IMPLICIT_DEF"), "");
}

#[test]
fn nested_vectors_map_straight_to_the_root() {
    let lines = [
        SCALARS,
        "%p:_(<2 x s32>) = G_BUILD_VECTOR %a, %b | %q:_(<2 x s32>) = G_FREEZE %p",
        "%w:_(<4 x s32>) = G_CONCAT_VECTORS %q, %p | %x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %p",
    ];
    assert_eq!(aliases(GFX900, &lines), "%a=%w[2..3] %b=%w[3..4] %q=%w[0..2] %p=%w[2..4] %x=%w[2..3] %y=%w[3..4]");
    assert_eq!(no_ops(GFX900, &lines), [2, 4, 5]);
}

#[test]
fn the_subvector_opcodes_alias() {
    let lines = [VECTOR, "%h:_(<2 x s32>) = G_EXTRACT_SUBVECTOR %v, 2 | %n:_(<2 x s32>) = G_FREEZE %h"];
    let insert = "%w:_(<4 x s32>) = G_INSERT_SUBVECTOR %v, %n, 0";
    assert_eq!(aliases(AARCH64, &[&lines.join("\n"), insert]), "%h=%w[2..4] %v=%w[0..4] %n=%w[0..2]");
}

#[test]
fn selected_code_aliases_on_every_target_but_not_inside_an_integer() {
    assert_eq!(aliases(AARCH64, &["%0:qq = IMPLICIT_DEF | %1:fpr128 = COPY %0.qsub1"]), "%1=%0[1..2]");
    assert_eq!(
        aliases(X86, &["%0:vr256 = IMPLICIT_DEF | %1:vr128 = EXTRACT_SUBREG %0, %subreg.sub_xmm"]),
        "%1=%0[0..4]"
    );
    assert_eq!(aliases("-mtriple=armv7", &["%0:qpr = IMPLICIT_DEF | %1:dpr = COPY %0.dsub_1"]), "%1=%0[2..4]");
    assert_eq!(aliases("-mtriple=riscv64", &["%0:vrm4 = IMPLICIT_DEF | %1:vrm2 = COPY %0.sub_vrm2_1"]), "%1=%0[2..4]");
    assert_eq!(aliases(X86, &["%0:gr64 = IMPLICIT_DEF | %1:gr32 = COPY %0.sub_32bit"]), "");
}

#[test]
fn elements_must_be_of_one_size() {
    let unmerge = |ty: &str| aliases(GFX900, &[VECTOR, &format!("%x:_({ty}), %y:_({ty}) = G_UNMERGE_VALUES %v")]);
    assert_eq!(unmerge("<2 x s32>"), "%x=%v[0..2] %y=%v[2..4]");
    assert_eq!(unmerge("s64"), "%x:ElementSize %y:ElementSize");
}

#[test]
fn both_must_be_in_one_register_file() {
    let copy = |class: &str| aliases(GFX900, &[&format!("%0:sgpr_64 = IMPLICIT_DEF | %1:{class} = COPY %0.sub1")]);
    assert_eq!(copy("sreg_32"), "%1=%0[1..2]");
    assert_eq!(copy("vgpr_32"), "%1:OtherFile");
}

#[test]
fn a_slice_must_be_aligned_as_the_target_wants() {
    let middle = |target, large: &str, small: &str| {
        let slice = format!("%1:{small} = REG_SEQUENCE %0.sub1, %subreg.sub0, %0.sub2, %subreg.sub1");
        aliases(target, &[&format!("%0:{large} = IMPLICIT_DEF"), &slice])
    };
    assert_eq!(middle(GFX900, "vreg_128", "vreg_64"), "%1=%0[1..3]");
    assert_eq!(middle(GFX90A, "vreg_128_align2", "vreg_64_align2"), "%1:Alignment");
    assert_eq!(middle(GFX900, "sgpr_128", "sreg_64"), "%1:Alignment");
    let generic = [
        VECTOR,
        "%a:_(s32), %b:_(s32), %c:_(s32), %d:_(s32) = G_UNMERGE_VALUES %v",
        "%w:_(<2 x s32>) = G_BUILD_VECTOR %b, %c",
    ];
    assert!(aliases(GFX900, &generic).ends_with("%w=%v[1..3]"));
    assert!(aliases(GFX90A, &generic).ends_with("%w:Alignment"));
}

#[test]
fn a_lane_of_one_register_is_no_register_of_its_own() {
    let lines = ["%v:fpr(<2 x s64>) = G_IMPLICIT_DEF", "%x:fpr(s64), %y:fpr(s64) = G_UNMERGE_VALUES %v"];
    assert_eq!(aliases(AARCH64, &lines), "%x=%v[0..1] %y:Alignment");
    assert_eq!(no_ops(AARCH64, &lines), [0; 0]);
}

#[test]
fn overlapping_aliasers_must_not_interfere() {
    let late = "%c:vgpr_32 = V_NOT_B32_e32 %a, implicit $exec | %w:vreg_64 = INSERT_SUBREG %p, %c, %subreg.sub1";
    let then = |last| aliases(GFX900, &[VGPRS, PAIR, late, last]);
    assert_eq!(then("S_NOP 0, implicit %a"), "%a=%w[0..1] %b=%w[1..2] %p=%w[0..2] %c=%w[1..2]");
    assert_eq!(then("S_NOP 0, implicit %b"), "%a=%w[0..1] %b:Interferes(%w) %p=%w[0..2] %c=%w[1..2]");
    assert_eq!(then("S_NOP 0, implicit %p"), "%a=%p[0..1] %b=%p[1..2] %p:Interferes(%w) %c=%w[1..2]");
}

#[test]
fn a_value_has_one_place() {
    let lines = [SCALARS, "%w:_(<2 x s32>) = G_BUILD_VECTOR %a, %a"];
    assert_eq!(aliases(GFX900, &lines), "%a=%w[0..1] %a:Taken(%w)");
    assert_eq!(no_ops(GFX900, &lines), [0; 0]);
}

#[test]
fn an_argument_is_taken_apart_but_never_put_into_something_larger() {
    let whole = "liveins: $vgpr0_vgpr1 | %0:vreg_64 = COPY $vgpr0_vgpr1 | %1:vgpr_32 = COPY %0.sub1";
    assert_eq!(aliases(GFX900, &[whole]), "%1=%0[1..2]");
    let parts = "liveins: $vgpr0 | %a:vgpr_32 = COPY $vgpr0 | %b:vgpr_32 = V_NOT_B32_e32 %a, implicit $exec";
    assert_eq!(aliases(GFX900, &[parts, PAIR]), "%a:Argument %b=%p[1..2]");
}

#[test]
fn scalars_are_not_aliased_in_large_blocks() {
    let body = [VGPRS, PAIR, "%w:vreg_128 = INSERT_SUBREG undef %u:vreg_128, %p, %subreg.sub2_sub3"].join("\n");
    let under = |limit| ask_with(GFX900, &body, |options| options.scalar_alias_block_limit = Some(limit), describe);
    assert_eq!(under(4), "%a=%w[2..3] %b=%w[3..4] %p=%w[2..4]");
    assert_eq!(under(3), "%a:LargeBlock %b:LargeBlock %p=%w[2..4]");
}

#[test]
fn a_root_starts_to_live_at_its_first_aliaser() {
    let start = |body: &str| {
        ask(GFX900, body, |facts| facts.aliases().lifetime_start(facts, facts.function.vreg_named("%p").unwrap()))
    };
    assert_eq!(start(&["S_NOP 0", VGPRS, "bb.1:", PAIR].join("\n")), Start::At(InstrId::new(1)));
    // Only code that breaks the rules of SSA has definitions with none above the others.
    let apart = ["S_CBRANCH_SCC1 %bb.2, implicit undef $scc | bb.1:", VGPRS, "bb.2:", PAIR].join("\n");
    assert_eq!(start(&apart), Start::EndOf(BlockId::new(0)));
}

#[test]
fn a_move_whose_copy_stays_is_no_no_op() {
    // `%b` is the odd lane of `%p`, so it cannot start an aligned pair too.
    let second = "%q:vreg_64_align2 = REG_SEQUENCE %b, %subreg.sub0, undef %u:vgpr_32, %subreg.sub1";
    let inputs = "%a:vgpr_32 = V_NOT_B32_e32 1, implicit $exec | %b:vgpr_32 = V_NOT_B32_e32 2, implicit $exec";
    let first = PAIR.replace("vreg_64", "vreg_64_align2");
    let lines = [inputs, &first, "S_NOP 0, implicit %p", second, "S_NOP 0, implicit %q"];
    assert_eq!(aliases(GFX90A, &lines), "%a=%p[0..1] %b=%p[1..2] %b:Alignment");
    assert_eq!(no_ops(GFX90A, &lines), [2]);
}

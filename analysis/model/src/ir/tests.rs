//! What operands and memory operands are lowered to, and the answers that rest on them.

use mir_syntax::ast::{AccessMetadata, FloatType, Ordering, Outcomes, Predicate};

use super::*;
use crate::ids::Id;
use crate::target::Targets;

fn function(header: &str, lines: &[&str]) -> Function {
    let text = format!("name: f\n{header}\nbody: |\n  bb.0:\n    {}\n", lines.join("\n    "));
    let function =
        Function::parse(text.into(), Targets::default().subtarget("x86_64--", None, None, ""), Origin::default());
    assert!(function.instrs.iter().all(|instr| !instr.is_opaque), "{:?}", function.syntax.diagnostics);
    function
}

/// The function, and the operands of its only instruction.
fn operands(written: &str) -> (Function, Vec<Operand>) {
    let function = function("", &[&format!("FAKE_USE {written}")]);
    let operands = function.operands(InstrId::new(0)).to_vec();
    (function, operands)
}

#[test]
fn an_operand_stays_small() {
    assert_eq!(size_of::<Operand>(), 24);
}

#[test]
fn two_spellings_of_one_value_are_one_operand() {
    for (first, second) in [
        ("@g", "@\"g\" + 0"),
        ("i8 255", "i8 -1"),
        ("i128 340282366920938463463374607431768211455", "i128 -1"),
        ("i72 2361183241434822606848", "i72 -2361183241434822606848"),
        ("float 1.0", "float 0x3FF0000000000000"),
        ("shufflemask(0,undef)", "shufflemask(0, undef)"),
        ("CustomRegMask($rax,$rbx)", "CustomRegMask($rbx, $rax)"),
    ] {
        let all = operands(&format!("{first}, {second}")).1;
        assert!(all[0] == all[1] && all[0] != Operand::Anonymous, "{first}: {all:?}");
    }
}

#[test]
fn a_symbol_has_its_offset_and_flags() {
    let (function, all) =
        operands("target-flags(x86-gotpcrel) @g - 8, &memcpy, %const.1 + 4, <mcsymbol .La>, <mcsymbol >");
    let symbol = |index: usize| function.symbol(&all[index]).cloned();
    let plain = |base, offset| Some(Symbol { base, offset, flags: None });
    assert_eq!(
        symbol(0),
        Some(Symbol { base: SymbolBase::Global("g".into()), offset: -8, flags: Some("x86-gotpcrel".into()) })
    );
    assert_eq!(symbol(1), plain(SymbolBase::External("memcpy".into()), 0));
    assert_eq!(symbol(2), plain(SymbolBase::Constant(1), 4));
    assert_eq!(symbol(3), plain(SymbolBase::Mc(".La".into()), 0));
    assert_eq!(all[4], Operand::Anonymous);
}

#[test]
fn wide_constants_keep_every_bit() {
    let (function, all) =
        operands("i256 -36893488147419103233, fp128 0xL00000000000000013FFF000000000000, half 0xH7E00");
    let [
        Operand::WideInt { bits: 256, value },
        Operand::FloatBits { ty: FloatType::Fp128, bits: quad },
        Operand::FloatBits { bits: nan, .. },
    ] = all[..]
    else {
        panic!("{all:?}")
    };
    assert_eq!(function.literals.wide[value], [u64::MAX, u64::MAX - 2]);
    assert_eq!(function.literals.wide[quad], [1, 0x3fff << 48]);
    assert_eq!(function.literals.wide[nan], [0x7e00]);
}

#[test]
fn predicates_masks_and_directives_have_their_values() {
    let (function, all) = operands("intpred(sle), floatpred(ugt), shufflemask(3, undef), offset $rbp, -16");
    assert_eq!(
        all[0],
        Operand::Predicate(Predicate::Integer { outcomes: Outcomes::LESS | Outcomes::EQUAL, is_signed: true })
    );
    assert_eq!(all[1], Operand::Predicate(Predicate::Float(Outcomes::UNORDERED | Outcomes::GREATER)));
    let [.., Operand::ShuffleMask(mask), Operand::Cfi(cfi)] = all[..] else { panic!("{all:?}") };
    assert_eq!(function.literals.shuffles[mask], [Some(3), None]);
    let registers = vec![function.target().register("rbp")];
    assert_eq!(function.literals.cfis[cfi], Cfi { directive: "offset".into(), registers, numbers: vec![-16] });
}

#[test]
fn a_memory_operand_keeps_all_that_is_written() {
    let access = r#"("own" load store syncscope("agent") acq_rel monotonic (s64) on %ir.p - 4, basealign 16, !tbaa !3, !noalias !4, addrspace 1)"#;
    let function = function("", &[&format!("FAKE_USE 0 :: {access}, (load (s24))")]);
    let [full, bare] = function.memory(InstrId::new(0)).collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!((full.base(), full.offset(), full.bytes()), (Base::Value("%ir.p"), -4, Some(8)));
    assert_eq!((full.base_align(), full.align(), full.address_space()), (Some(16), Some(4), 1));
    assert_eq!((full.ordering(), full.failure_ordering()), (Some(Ordering::AcquireRelease), Some(Ordering::Monotonic)));
    assert_eq!((full.sync_scope(), full.target_flags().collect()), (Some("agent"), vec!["\"own\""]));
    let kinds = [AccessMetadata::Tbaa, AccessMetadata::NoAlias, AccessMetadata::Range];
    assert_eq!(kinds.map(|kind| full.metadata(kind)), [Some("!3"), Some("!4"), None]);
    assert_eq!((bare.base(), bare.align(), bare.metadata(AccessMetadata::Tbaa)), (Base::Unknown, Some(4), None));
}

#[test]
fn accesses_alias_unless_their_bases_or_offsets_part_them() {
    let header = "stack:\n  - { id: 0, size: 8 }\n  - { id: 1, size: 8, type: spill-slot }";
    for (load, store, aliases) in [
        ("(load (s32) from %ir.p)", "(store (s32) into %ir.q)", true),
        ("(load (s32) from %ir.p)", "(store (s32) into %ir.p + 4)", false),
        ("(load (s64) from %ir.p)", "(store (s32) into %ir.p + 4)", true),
        ("(load (s32) from %ir.p)", "(volatile store (s32) into %ir.p + 4)", true),
        ("(load (s32) from unknown-address + 4)", "(store (s32))", true),
        ("(load (s32) from %stack.0)", "(store (s32) into %ir.p)", true),
        ("(load (s32) from %stack.1)", "(store (s32) into %ir.p)", false),
        ("(load (s32) from %stack.1)", "(store (s32))", true),
        ("(load (s32) from %stack.0)", "(store (s32) into %stack.1)", false),
        ("(load (s32) from constant-pool)", "(store (s32))", false),
    ] {
        let address = "$rdi, 1, $noreg, 0, $noreg";
        let lines = [format!("$eax = MOV32rm {address} :: {load}"), format!("MOV32mr {address}, $eax :: {store}")];
        let function = function(header, &[&lines[0], &lines[1]]);
        let [a, b] = [0, 1].map(InstrId::new);
        assert_eq!([function.may_alias(a, b), function.may_alias(b, a)], [aliases; 2], "{load} {store}");
    }
}

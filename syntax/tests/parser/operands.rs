//! Well-formed statements.

use mir_syntax::ast::{
    BlockFlags, Bundle, MemFlags, MemSize, MemSource, MiFlags, OperandKind, Ordering, RegFlags, RegisterKind,
};

use super::Parsed;

/// One of each kind but registers, with how the kind prints.
pub(super) const OPERANDS: &[(&str, &str)] = &[
    ("-7", "Immediate(-7)"),
    ("18446744073709551615", "Immediate(-1)"),
    ("i8 255", "TypedInt { bits: 8, value: Some(-1) }"),
    ("i128 18446744073709551616", "TypedInt { bits: 128, value: None }"),
    ("double 1.500000e+00", "Float { ty: Double, value: Some(1.5) }"),
    ("half 0xH3C00", "Float { ty: Half, value: Some(1.0) }"),
    ("%bb.3.for.body", "Block(3)"),
    ("%stack.1.x", "Stack(1)"),
    ("%fixed-stack.2", "FixedStack(2)"),
    ("%const.4 + 8", "Symbol { kind: Constant(4), offset: 8 }"),
    ("%jump-table.5", "JumpTable(5)"),
    ("target-flags(lo, nc) @\"größe, 2\" - 4", "Symbol { kind: Global, offset: -4 }"),
    ("&memcpy", "Symbol { kind: External, offset: 0 }"),
    ("<mcsymbol .Ltmp0>", "Symbol { kind: Mc, offset: 0 }"),
    ("blockaddress(@f, %ir-block.1)", "Symbol { kind: BlockAddress, offset: 0 }"),
    ("target-index(start) + 8", "Symbol { kind: TargetIndex, offset: 8 }"),
    ("!12", "Metadata"),
    ("!DIExpression(DW_OP_plus_uconst, 4)", "Metadata"),
    ("%subreg.sub0", "SubregIndex"),
    ("csr_64", "NamedMask"),
    ("CustomRegMask($a,$b)", "CustomMask"),
    ("liveout($a, $b)", "LiveOut"),
    ("lanemask(0x00000000000000C0)", "LaneMask(192)"),
    ("intrinsic(@llvm.trap)", "Intrinsic"),
    ("intpred(eq)", "Predicate(Integer { outcomes: Outcomes(EQUAL), is_signed: false })"),
    ("floatpred(une)", "Predicate(Float(Outcomes(GREATER | LESS | UNORDERED)))"),
    ("shufflemask(0, undef)", "ShuffleMask"),
    ("offset $rbp, -16", "Cfi"),
    ("escape 0x0f, 0x09", "Cfi"),
    ("dbg-instr-ref(1, 0)", "DbgInstrRef { instr: 1, operand: 0 }"),
    (".id0_VALU_DEP_1", "Opaque"),
];

#[test]
fn every_kind_of_operand_is_told_apart() {
    for &(written, kind) in OPERANDS {
        let parsed = Parsed::block(&format!("OP {written} /* note */ ; comment"));
        assert_eq!(parsed.diagnostics(), [""; 0], "{written}");
        let operands = parsed.function.operands.iter();
        let found: Vec<_> =
            operands.map(|operand| (&parsed.text[operand.range], format!("{:?}", operand.kind))).collect();
        assert_eq!(found, [(written, kind.to_owned())]);
    }
}

#[test]
fn a_register_has_flags_a_part_a_class_a_type_and_a_tie() {
    let parsed =
        Parsed::block("undef %7.lo:gpr(<vscale x 2 x p1>) = nsw OP killed %x(tied-def 0), _, implicit-def dead $cc");
    let registers: Vec<_> = (parsed.function.operands.iter())
        .filter_map(|operand| if let OperandKind::Register(register) = operand.kind { Some(register) } else { None })
        .collect();
    assert_eq!(
        registers.iter().map(|register| (register.kind, register.flags, register.tied_def)).collect::<Vec<_>>(),
        [
            (RegisterKind::Numbered(7), RegFlags::DEF | RegFlags::UNDEF, None),
            (RegisterKind::Named, RegFlags::KILLED, Some(0)),
            (RegisterKind::None, RegFlags::empty(), None),
            (RegisterKind::Physical, RegFlags::IMPLICIT | RegFlags::DEF | RegFlags::DEAD, None),
        ]
    );
    let first = registers[0];
    assert_eq!(
        [first.subreg, first.class].map(|range| range.map(|range| &parsed.text[range])),
        [Some("lo"), Some("gpr")]
    );
    assert_eq!(first.ty.map(|ty| ty.to_string()).as_deref(), Some("<vscale x 2 x p1>"));
    assert_eq!(parsed.function.instrs[0].flags, MiFlags::NSW);
}

#[test]
fn attachments_and_memory_operands_are_not_operands() {
    let parsed = Parsed::block(
        "OP 1, pre-instr-symbol <mcsymbol a>, debug-instr-number 2, debug-location !3 :: \
         (volatile load store syncscope(\"agent\") seq_cst monotonic 4 on %stack.1 + 8, align 8, !tbaa !4), \
         (load unknown-size from got)",
    );
    assert_eq!((parsed.diagnostics().len(), parsed.function.operands.len()), (0, 1));
    let found: Vec<_> = parsed.function.memory.iter().map(|m| (m.flags, m.ordering, m.size, m.source)).collect();
    let both = MemFlags::VOLATILE | MemFlags::LOAD | MemFlags::STORE;
    assert_eq!(
        found,
        [
            (both, Some(Ordering::SequentiallyConsistent), MemSize::Bytes(4), MemSource::StackObject(1)),
            (MemFlags::LOAD, None, MemSize::Unknown, MemSource::Got),
        ]
    );
}

#[test]
fn a_block_has_attributes_and_any_number_of_lists() {
    let parsed = Parsed::body(
        "bb.4.a (landing-pad, align 16):
         successors: %bb.1(0x10), %bb.2
         liveins: $a:0x3, $b
         successors: %bb.3",
    );
    let function = &parsed.function;
    assert_eq!((function.blocks[0].number, function.blocks[0].flags), (Some(4), BlockFlags::LANDING_PAD));
    let successors: Vec<_> = function.successors.iter().map(|s| (s.number, s.weight, s.starts_list)).collect();
    assert_eq!(successors, [(1, Some(16), true), (2, None, false), (3, None, true)]);
    assert_eq!(function.live_ins.iter().map(|live_in| live_in.lanes).collect::<Vec<_>>(), [Some(3), None]);
}

#[test]
fn a_bundle_may_share_lines() {
    let parsed = Parsed::block("BUNDLE { A\nB\n} C");
    let bundles: Vec<_> = parsed.function.instrs.iter().map(|instr| instr.bundle).collect();
    assert_eq!(bundles, [Bundle::Header, Bundle::Inside, Bundle::Inside, Bundle::Outside]);
    assert_eq!(parsed.diagnostics(), [""; 0]);
}

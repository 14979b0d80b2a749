//! The YAML around a body.

use mir_syntax::ast::RefKind;
use mir_syntax::yaml::parse_integer;

use super::Parsed;

#[test]
fn properties_rows_and_objects_are_read() {
    let parsed = Parsed::new(
        "name: f
tracksRegLiveness: true
isSSA: false
registers:
  - { id: 0, class: gr32, preferred-register: '', flags: [  ] }
  - id: 7
    class: _
stack: [ { id: 0x10, name: x, size: 4 } ]
jumpTable:
  entries:
    - { id: 2, blocks: [ '%bb.0' ] }
machineMetadataNodes:
  - '!3 = !{}'
callSites:
  - { bb: 0, offset: 0, fwdArgRegs:
      - { arg: 0, reg: '$edi' } }
",
    );
    let (text, function) = (&parsed.text, &parsed.function);
    assert_eq!(parsed.diagnostics(), [""; 0]);
    let properties = function.properties;
    assert_eq!((properties.tracks_liveness, properties.is_ssa, properties.no_phis), (true, Some(false), None));
    let rows: Vec<_> = function.registers.iter().map(|row| (row.number, row.class.map(|class| &text[class]))).collect();
    assert_eq!(rows, [(0, Some("gr32")), (7, Some("_"))]);
    let objects: Vec<_> = function.objects.iter().map(|object| (object.kind, object.number, &*object.name)).collect();
    assert_eq!(objects, [(RefKind::Stack, 16, "x"), (RefKind::JumpTable, 2, ""), (RefKind::Metadata, 3, "")]);
    let references: Vec<_> = function.references.iter().map(|reference| &text[reference.range]).collect();
    assert_eq!(references, ["%bb.0", "!3", "$edi"]);
}

#[test]
fn a_broken_entry_costs_that_entry_alone() {
    let parsed = Parsed::new("name: f\nstack: [ { id: 0 ]\nselected: true\nbody: |\n  bb.0:\n    RET\n");
    assert_eq!(parsed.diagnostics().len(), 1);
    assert!(parsed.function.header_is_broken && parsed.function.properties.selected);
    assert_eq!(parsed.opcodes(), ["RET"]);
}

#[test]
fn mistakes_of_layout_are_fixed() {
    for (before, after) in [
        ("; note\nname: f\n", "# note\nname: f\n"),
        ("blocks: [ %bb.0, '%bb.1' ]\n", "blocks: [ '%bb.0', '%bb.1' ]\n"),
        ("name: f\nbody:\n  bb.0:\n", "name: f\nbody: |\n  bb.0:\n"),
        ("body: |\n  bb.0:\n\tRET\n", "body: |\n  bb.0:\n    RET\n"),
        ("body: |\n  bb.0:\n bb.1:\n", "body: |\n  bb.0:\n  bb.1:\n"),
        ("body: |\n  bb.0:\n# note\n    RET\n", "body: |\n  bb.0:\n  ; note\n    RET\n"),
    ] {
        assert_eq!(Parsed::new(before).with_fix(), after);
        assert_eq!(Parsed::new(after).diagnostics(), [""; 0]);
    }
}

#[test]
fn a_comment_may_follow_the_body() {
    assert_eq!(Parsed::new("body: |\n  bb.0:\n    RET\n# CHECK: RET\n...\n").diagnostics(), [""; 0]);
}

#[test]
fn integers_have_bases() {
    let values = ["0", "-12", "0x1F", "010", "0b11", "1.0", "é1", ""].map(parse_integer);
    assert_eq!(values, [Some(0), Some(-12), Some(31), Some(8), Some(3), None, None, None]);
}

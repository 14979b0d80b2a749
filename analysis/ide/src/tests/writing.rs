//! Completion, signature help, rename and renumbering.

use expect_test::expect;
use mir_db::apply_edits;
use mir_syntax::TextRange;

use super::{DUMP, WHOLE_FILE, with_cursor};
use crate::Completion;
use crate::testing::{at_cursor, check_action, file};

fn items(source: &str) -> Vec<Completion> {
    let (document, offset) = at_cursor(source);
    crate::completions(&document, offset).items
}

fn labels(source: &str) -> Vec<String> {
    items(source).into_iter().map(|item| item.label).collect()
}

/// The labels for a line typed at the end of the last block of [`WHOLE_FILE`].
fn labels_in_body(line: &str) -> Vec<String> {
    labels(&WHOLE_FILE.replace("%jump-table.0, $noreg\n", &format!("%jump-table.0, $noreg\n        {line}\n")))
}

fn renamed(source: &str, before: &str, name: &str) -> Result<String, String> {
    let (document, offset) = at_cursor(&with_cursor(source, before));
    Ok(apply_edits(&document.text(), &document.rename(offset, name)?))
}

fn renumberings(source: &str) -> Vec<String> {
    let (document, offset) = at_cursor(source);
    let titles = crate::actions(&document, TextRange::empty(offset)).into_iter().map(|action| action.fix.title);
    titles.filter(|title| title.starts_with("Renumber")).collect()
}

#[test]
fn an_opcode_comes_with_its_operands() {
    let snippet = |source| items(source).swap_remove(0).snippet.unwrap_or_default();
    expect![[r#"${1:%7:gr32} = ADD32rr ${2:gr32}, ${3:gr32}, implicit-def \$eflags"#]]
        .assert_eq(&snippet("bb.0:\n  %6:gr32 = IMPLICIT_DEF\n  add32rr<|>"));
    expect![[r#"LEA64r ${1:base}, ${2:1}, ${3:\$noreg}, ${4:0}, ${5:\$noreg}"#]]
        .assert_eq(&snippet("bb.0:\n  %0:gr64 = LEA64r<|>"));
    expect![[r#"ADDri ${1:gpr}, ${2:operand}, ${3:14}, ${4:\$noreg}, ${5:\$noreg}"#]]
        .assert_eq(&snippet("# -mtriple=armv7\nbb.0:\n  $r0 = ADDri<|>"));
    assert_eq!(items("bb.0:\n  %0:gr32 = ADD32r<|>i %1, %2")[0].text, None);
}

#[test]
fn a_long_list_is_cut_short_but_keeps_the_exact_match() {
    let (document, offset) = at_cursor("# -mtriple=amdgcn -mcpu=gfx900\nbb.0:\n  V_<|>");
    let found = crate::completions(&document, offset);
    assert!(found.is_incomplete && found.items.len() == 200);
    assert_eq!(labels("# -mtriple=amdgcn\nbb.0:\n  KILL $vgpr1<|>")[0], "$vgpr1");
}

#[test]
fn each_place_in_a_body_has_its_own_names() {
    for (line, expected) in [
        ("KILL %<|>", &["%4", "%sum", "%2", "%bb.3", "%bb.5", "%stack.0", "%const.0", "%jump-table.0"][..]),
        ("successors: <|>", &["%bb.3", "%bb.5"]),
        ("KILL $efl<|>", &["$eflags"]),
        ("%9:gr32_nos<|> = COPY %2", &["gr32_nosp"]),
        ("KILL %4.sub_32<|>", &["sub_32bit"]),
        ("KILL %subreg.sub_32<|>", &["%subreg.sub_32bit"]),
        ("KILL impl<|>", &["implicit", "implicit-def"]),
        ("frame-<|>", &["frame-setup", "frame-destroy"]),
        ("KILL target-flags(x86-pl<|>", &["x86-plt"]),
        ("CALL64pcrel32 @<|>", &["@f", "@g", "@\"größe\""]),
        ("CALL64pcrel32 @g, csr_32e<|>", &["csr_32ehret"]),
        ("KILL :: (vol<|>", &["volatile"]),
        ("KILL :: (load (s8) from %ir.<|>)", &["%ir.p"]),
        ("JCC_1 %bb.5, g<|>", &["ge", "g"]),
        ("KILL ; %<|>", &[]),
    ] {
        assert_eq!(labels_in_body(line), expected, "in `{line}`");
    }
}

#[test]
fn the_header_completes_keys_and_classes() {
    let header =
        |lines: &str| labels(&format!("# RUN: llc -mtriple=x86_64--\n---\nname: f\n{lines}\nbody: |\n  bb.0:\n"));
    assert_eq!(header("tracksR<|>"), ["tracksRegLiveness"]);
    assert!(header("nam<|>").is_empty());
    assert_eq!(header("frameInfo:\n  stackS<|>"), ["stackSize"]);
    assert_eq!(header("stack:\n  - { id: 0, si<|> }"), ["size"]);
    assert_eq!(header("registers:\n  - { id: 0, class: gr32_nos<|> }"), ["gr32_nosp"]);
    assert_eq!(header("liveins:\n  - { reg: '$efl<|>' }"), ["$eflags"]);
    assert_eq!(labels("---\nnam<|>"), ["name"]);
}

#[test]
fn signature_help_follows_the_cursor() {
    let active = |line: &str| {
        let (document, offset) = at_cursor(&format!("bb.0:\n  {line}"));
        let signature = crate::signature(&document, offset)?;
        Some(signature.label[signature.parameters[signature.active?]].to_owned())
    };
    assert_eq!(active("%0:gr32 = ADD32rm <|>%1").as_deref(), Some("gr32 (tied to 0)"));
    assert_eq!(active("%0:gr32 = ADD32rm %1(tied-def 0), %2, 4,<|>").as_deref(), Some("index"));
    assert_eq!(active("%<|>0:gr8 = SETCCr 4").as_deref(), Some("gr8"));
    assert_eq!(active("BUNDLE implicit $eax, implicit $ebx { JCC_1 %bb.0, <|>4").as_deref(), Some("cond"));
    assert_eq!(active("%0:gr32 = ADC32rr %1, %2, implicit $ef<|>lags").as_deref(), Some("implicit $eflags"));
    assert_eq!(active("%0:gr32 = PHI %1, %bb.0, %2, <|>%bb.1").as_deref(), Some("..."));
    assert_eq!(active("JMP_1 %bb.0 ; a, <|>b"), None);
}

#[test]
fn a_rename_reaches_the_header_and_spares_comments() {
    let whole = file(WHOLE_FILE);
    let register = whole.replace("%4", "%9").replace("id: 4", "id: 9").replace("CHECK: %9", "CHECK: %4");
    assert_eq!(renamed(WHOLE_FILE, "MOV32rm %", "%9"), Ok(register));
    assert_eq!(renamed(WHOLE_FILE, "successors: %", "bb.8"), Ok(whole.replace("bb.5", "bb.8")));
    assert_eq!(renamed(WHOLE_FILE, "bb.3", "0"), Ok(whole.replace("bb.3.entry", "bb.0.entry")));
}

#[test]
fn a_register_that_takes_a_name_moves_its_class_inline() {
    let source =
        "---\nname: f\nregisters:\n  - { id: 0, class: _ }\nbody: |\n  bb.0:\n    %0(s8) = G_IMPLICIT_DEF\n    KILL %0";
    let after = "---\nname: f\nbody: |\n  bb.0:\n    %x:_(s8) = G_IMPLICIT_DEF\n    KILL %x\n";
    assert_eq!(renamed(source, "KILL %", "x").as_deref(), Ok(after));
}

#[test]
fn a_rename_reaches_into_a_broken_header() {
    let source = "---\nname: f\nliveins:\n  - { reg: ]\n  - { virtual-reg: '%0' }\nbody: |\n  bb.0:\n    KILL %0";
    assert_eq!(renamed(source, "KILL %", "1"), Ok(file(source).replace("%0", "%1")));
}

#[test]
fn a_rename_that_llvm_would_misread_is_refused() {
    for (before, name, reason) in [
        ("MOV32rm %", "2", "%2 is already used"),
        ("MOV32rm %", "sum", "%sum is already used"),
        ("MOV32rm %", "base", "the YAML header refers to it"),
        ("$noreg, %2", "word", "holds more than a class"),
        ("%sum", "a b", "takes a number, or a name"),
        ("%sum", "stack", "is reserved"),
        ("bb.3", "5", "bb.5 is already used"),
        ("bb.3", "exit", "takes a number"),
        ("COPY $", "rsi", "Only virtual registers and blocks"),
    ] {
        let answer = renamed(WHOLE_FILE, before, name);
        assert!(answer.as_ref().is_err_and(|error| error.contains(reason)), "{name}: {answer:?}");
    }
    assert!(renamed(DUMP, "%0", "1").is_err());
}

#[test]
fn renumbering_registers_sorts_their_rows() {
    let source = "
        # RUN: llc -mtriple=x86_64--
        ---
        name: f
        registers:
          - { id: 1, class: gr32, preferred-register: '%7' }
          - { id: 7, class: gr64 }
        body: |
          bb.0:
            %<|>7 = IMPLICIT_DEF
            %kept:gr64 = COPY %7
            %1 = COPY %7.sub_32bit";
    let after = "
        # RUN: llc -mtriple=x86_64--
        ---
        name: f
        registers:
          - { id: 0, class: gr64 }
          - { id: 1, class: gr32, preferred-register: '%0' }
        body: |
          bb.0:
            %0 = IMPLICIT_DEF
            %kept:gr64 = COPY %0
            %1 = COPY %0.sub_32bit";
    check_action(source, "Renumber the virtual registers", after);
}

#[test]
fn renumbering_blocks_reaches_jump_tables() {
    let after = WHOLE_FILE.replace("bb.3", "bb.0").replace("bb.5", "bb.1");
    check_action(&with_cursor(WHOLE_FILE, "name: f"), "Renumber the blocks", &after);
}

#[test]
fn a_call_site_follows_its_block_unless_its_position_is_right() {
    let function = |site, first, second| {
        format!(
            "# RUN: llc -mtriple=x86_64--\n---\nname: f\ncallSites:\n  - {{ bb: {site}, offset: 0 }}\nbody: |\n  \
             bb.0:\n  bb.{first}:\n  bb.{second}:\n    CALL64r undef $rax, csr_64, implicit $rsp, implicit $ssp"
        )
    };
    for site in [1, 2] {
        check_action(&with_cursor(&function(site, 2, 1), "bb.0"), "Renumber the blocks", &function(2, 1, 2));
    }
}

#[test]
fn renumbering_is_offered_only_where_it_changes_something_safely() {
    assert_eq!(renumberings("bb.<|>4:\n  %3:gr32 = IMPLICIT_DEF"), ["Renumber the blocks in order"]);
    assert!(renumberings("bb.<|>0:\n  %3:gr32 = IMPLICIT_DEF").is_empty());
    assert!(renumberings("bb.4:\n  %<|>0:gr32 = IMPLICIT_DEF").is_empty());
    assert!(renumberings("bb.4:\n  %3:gr32 = IMPLICIT_<|>DEF").is_empty());
    assert!(renumberings("bb.<|>4:\n  JMP_1 %bb.0").is_empty());
}

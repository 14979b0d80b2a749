use expect_test::expect;

use crate::testing::{at_cursor, check_action, check_diagnostics, check_hover, document, unindent};

/// A function for AArch64 with these `properties`.
fn function(properties: &str, body: &str) -> String {
    let body: String = unindent(body).lines().map(|line| format!("  {line}\n")).collect();
    format!("# RUN: llc -mtriple=aarch64 %s\n---\nname: f\n{properties}body: |\n{body}")
}

const MAPPED: &str = "legalized: true\nregBankSelected: true\n";

/// The bits of each instruction's result.
fn bits(body: &str) -> Vec<String> {
    let report = crate::report(&document(&function("", body)), 0, |_| 0);
    report.instructions.into_iter().map(|it| it.known_bits.unwrap_or_default()).collect()
}

#[test]
fn the_hover_says_what_the_legalizer_will_do() {
    let of = |line: &str, expected| check_hover(&function("", &format!("bb.0:\n  {line}")), "Legalizer", expected);
    of("%1:_(s8) = <|>G_ADD %0:_(s8), %0", expect!["**Legalizer**: widened to `s32`; it is legal for `s32` and `s64`"]);
    of("%1:_(s64) = <|>G_ADD %0:_(s64), %0", expect!["**Legalizer**: legal"]);
    of(
        "%1:_(s32) = <|>G_FREM %0:_(s32), %0",
        expect!["**Legalizer**: libcall, to a function of the runtime; it is legal for none of the common types"],
    );
    of(
        "%1:_(s33) = <|>G_ADD %0:_(s33), %0",
        expect!["**Legalizer**: unknown, as LLVM was not asked about these types and features"],
    );
}

#[test]
fn a_dump_without_features_gets_only_what_holds_for_all() {
    let dump = "# Machine code for function f: IsSSA\n\nbb.0:\n  %0:_(s64) = COPY $x10\n  %1:_(s64) = G_MUL %0, %0\n  \
                %2:_(s8) = G_TRUNC %1\n  %3:_(s8) = G_ADD %2, %2\n  PseudoRET\n# End machine code for function f.\n";
    let legal: Vec<_> = crate::report(&document(dump), 0, |_| 0).instructions.iter().map(|it| it.legal).collect();
    assert_eq!([legal[0], legal[1], legal[3]], [None, None, Some(false)]);
}

#[test]
fn bits_are_followed_round_loops() {
    let found = bits(
        "
        bb.0:
          %0:_(s8) = G_CONSTANT i8 0
          %1:_(s8) = G_CONSTANT i8 4
          %2:_(s8) = G_CONSTANT i8 63
        bb.1:
          %3:_(s8) = G_PHI %0(s8), %bb.0, %4(s8), %bb.1
          %5:_(s8) = G_PHI %0(s8), %bb.0, %7(s8), %bb.1
          %4:_(s8) = G_ADD %3, %1
          %6:_(s8) = G_ADD %5, %1
          %7:_(s8) = G_AND %6, %2
          G_BR %bb.1
        ",
    );
    assert_eq!(found[3..], ["??????00", "00????00", "??????00", "0?????00", "00????00", ""]);
}

#[test]
fn what_is_undefined_or_unknown_has_no_known_bits() {
    let found = bits(
        "
        bb.0:
          %0:_(s4) = G_CONSTANT i4 1
          %1:_(s8) = G_ANYEXT %0
          %2:_(s4) = G_FREEZE %0
          %3:_(s4) = G_NOVEL %0
          %4:_(s4) = G_AND %3, %0
          %5:_(<2 x s4>) = G_BUILD_VECTOR %0, %4
        ",
    );
    assert_eq!(found[1..], ["????0001", "????", "????", "000?", "000?"]);
}

#[test]
fn a_register_has_its_bits_in_words() {
    let body = "
        bb.0:
          %0:_(s32) = COPY $w0
          %1:_(s32) = G_CONSTANT i32 252
          %2:_(s32) = G_AND %0, %1
          %3:_(s32) = G_SEXT_INREG %0, 8
    ";
    let of = |register: &str, expected| {
        check_hover(&function("", &body.replacen(register, &format!("<|>{register}"), 1)), "Known", expected)
    };
    of("%1", expect!["**Known bits**: always 252 (0xfc)"]);
    of(
        "%2",
        expect![[r#"
        **Known bits**: top 24 bits zero, multiple of 4

        `00000000 00000000 00000000 ??????00`"#]],
    );
    of("%3", expect!["**Known bits**: top 25 bits alike"]);
}

const NEEDLESS: &str = "
    bb.0:
      %0:gpr(p0) = COPY $x0
      %1:gpr(s32) = G_ZEXTLOAD %0 :: (load (s8))
      %2:gpr(s32) = G_CONSTANT i32 255
      %3:gpr(s32) = G_AND %1, %2
    ;               ^^^^^ hint[missed-combine] this mask clears no bit (`%1`: top 24 bits zero; `%2`: always 255 (0xff))
      %4:gpr(s32) = G_SEXT_INREG %3, 9
    ;               ^^^^^^^^^^^^ hint[missed-combine] this extension changes nothing
      %5:gpr(s32) = G_SEXT_INREG %4, 8
      %6:gpr(s32) = G_CONSTANT i32 256
      %7:gpr(s32) = G_ICMP intpred(ult), %4, %6
    ;               ^^^^^^ hint[missed-combine] this comparison is always true
      $w0 = COPY %5
      $w1 = COPY %7
";

fn without_carets(text: &str) -> String {
    text.lines().filter(|line| !line.contains('^')).map(|line| format!("{line}\n")).collect()
}

#[test]
fn combines_are_marked_only_after_the_last_combiner() {
    check_diagnostics(&function(MAPPED, NEEDLESS), |_| true);
    let clean = without_carets(NEEDLESS);
    check_diagnostics(&function("legalized: true\n", &clean), |_| true);
    check_diagnostics(&function(MAPPED, &clean).replace("%s", "-run-pass=aarch64-postlegalizer-combiner"), |_| true);
}

#[test]
fn each_combine_has_a_fix() {
    let clean = without_carets(NEEDLESS);
    let masked = "      %2:gpr(s32) = G_CONSTANT i32 255\n      %3:gpr(s32) = G_AND %1, %2\n";
    let after = clean.replace(masked, "").replace("%3", "%1");
    check_action(&function(MAPPED, &clean.replace("G_AND", "<|>G_AND")), "Replace %3 by %1", &function(MAPPED, &after));
    let after = clean.replace("G_ICMP intpred(ult), %4, %6", "G_CONSTANT i32 1");
    let after = after.replace("      %6:gpr(s32) = G_CONSTANT i32 256\n", "");
    check_action(&function(MAPPED, &clean.replace("G_ICMP", "<|>G_ICMP")), "Make %7", &function(MAPPED, &after));
}

#[test]
fn completion_puts_legal_types_first_after_the_legalizer() {
    let items = |properties, line: &str| {
        let (document, offset) = at_cursor(&function(properties, &format!("bb.0:\n  {line}")));
        crate::completions(&document, offset).items
    };
    let labels =
        |properties| items(properties, "%1:_(s<|>) = G_ADD %0, %0").into_iter().map(|it| (it.label, it.detail));
    let legal = |name: &str| (name.to_owned(), Some("legal".to_owned()));
    assert_eq!(labels(MAPPED).take(3).collect::<Vec<_>>(), [legal("s32"), legal("s64"), ("s1".into(), None)]);
    assert_eq!(items(MAPPED, "%1:_(<|>) = G_PTR_ADD %0, %0")[0].label, "p0");
    assert_eq!(items("", "%1:_(<|>) = G_PTR_ADD %0, %0")[0].label, "s32");
    assert!(items(MAPPED, "G_PTR_AD<|>")[0].text.as_ref().unwrap().contains(":_(p0) = "));
    assert!(items("", "CRC32Brr<|>")[0].detail.as_ref().unwrap().ends_with("(needs +crc)"));
}

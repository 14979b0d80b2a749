use expect_test::expect;
use itertools::Itertools;

use super::Side;
use crate::Document;
use crate::testing::{at_cursor, check_hover, document};

const SELECTED: &str = "%0:gr32 = COPY $edi; %1:gr32 = NOT32r %0; %2:gr32 = IMUL32rri %0, 2, implicit-def dead $eflags; \
                        RET 0, %1, %2";

/// Each printing is its pass's banner, without the stars, and its instructions.
fn dump(name: &str, printings: &[(&str, &str)]) -> String {
    let printing = |(banner, code): &(&str, &str)| {
        let code = code.replace("; ", "\n  ");
        format!(
            "# *** IR Dump {banner} ***:\n# Machine code for function {name}: TracksLiveness\n\nbb.0:\n  \
             liveins: $edi\n  {code}\n\n# End machine code for function {name}.\n\n"
        )
    };
    printings.iter().map(printing).collect()
}

/// The same under `-print-after-all`: idle passes come after the first.
fn full_dump(printings: &[(&str, &str)]) -> String {
    let names = (0..12).map(|number| format!("After Idle {number} (idle-{number})")).collect_vec();
    let idle = names.iter().map(|name| (name.as_str(), printings[0].1));
    dump("f", &[printings[0]].into_iter().chain(idle).chain(printings[1..].iter().copied()).collect_vec())
}

fn history(text: &str) -> String {
    let points = crate::history(&document(text), 0, |_| 0);
    let all = points.iter().flat_map(|point| [point].into_iter().chain(point.fold.as_ref().map(|fold| &fold.net)));
    let shown = all.filter(|point| !point.pass.starts_with("idle-")).map(|point| {
        let marks = [(point.shared, " shared"), (point.idle, " idle")].map(|it| if it.0 { it.1 } else { "" });
        format!("{}{} [{}]\n", point.pass, marks.concat(), point.caption)
    });
    shown.collect()
}

const ISEL: &str = "After X86 DAG->DAG Instruction Selection (x86-isel)";

fn reordered() -> String {
    SELECTED.replace("%1:gr32 = NOT32r %0; ", "").replace("RET", "%1:gr32 = NOT32r %0; RET")
}

#[test]
fn a_pass_that_only_reorders_is_not_idle() {
    let text = full_dump(&[(ISEL, SELECTED), ("After Scheduler (misched)", &reordered())]);
    expect![[r#"
        x86-isel []
        misched [1 moved]
    "#]]
    .assert_eq(&history(&text));
}

#[test]
fn passes_that_cancel_are_folded() {
    let copied = SELECTED.replace("%1:gr32 = NOT32r %0", "%1:gr32 = COPY %0; %1:gr32 = NOT32r %1");
    let text = full_dump(&[
        (ISEL, SELECTED),
        ("After Eliminate PHI nodes (phi-node-elimination)", SELECTED),
        ("After Two-Address (twoaddressinstruction)", &copied),
        ("After Register Coalescer (register-coalescer)", SELECTED),
    ]);
    expect![[r#"
        x86-isel []
        phi-node-elimination idle [no change]
        twoaddressinstruction [1 rewritten, 1 added]
        register-coalescer [1 rewritten, 1 erased]
        phi-node-elimination to register-coalescer idle [no change]
    "#]]
    .assert_eq(&history(&text));
}

#[test]
fn a_pass_is_not_credited_with_what_unprinted_ones_may_have_done() {
    let later = reordered();
    let sparse = [
        (ISEL, SELECTED),
        ("After Sink (sink)", &*later),
        ("Before Fold (fold)", &later),
        ("After Fold (fold)", SELECTED),
    ];
    expect![[r#"
        x86-isel []
        sink shared [1 moved]
        before fold idle [no change]
        fold [1 moved]
    "#]]
    .assert_eq(&history(&dump("f", &sparse)));
    let outlined = SELECTED.replace("RET", "CALL64pcrel32 @OUTLINED_FUNCTION_0; RET");
    expect![[r#"
        x86-isel []
        unpack shared [±unknown cycles/call · 1 added]
    "#]]
    .assert_eq(&history(&full_dump(&[(ISEL, SELECTED), ("After Unpack (unpack)", &outlined)])));
}

fn life() -> String {
    let rewritten = reordered().replace("NOT32r", "BSWAP32r");
    full_dump(&[
        (ISEL, SELECTED),
        ("After Scheduler (misched)", &reordered()),
        ("After Peephole (peephole)", &rewritten.replace("%1:", "<|>%1:")),
        ("After Rewriter (rewriter)", &rewritten.replace(":gr32", "").replace("%1", "$ecx")),
        ("After Dead Code (dce)", "%0 = COPY $edi; %2 = IMUL32rri %0, 2, implicit-def dead $eflags; RET 0, %2"),
    ])
}

#[test]
fn an_instruction_is_followed_both_ways() {
    let (document, offset) = at_cursor(&life());
    let steps = crate::trace(&document, offset, &|_| 0).unwrap();
    let lines = steps.iter().map(|step| format!("{}: {}, {}\n", step.pass, step.verb(), step.place.text));
    expect![[r#"
        x86-isel: made, %1:gr32 = NOT32r %0
        peephole: rewritten, %1:gr32 = BSWAP32r %0
        rewriter: assigned, $ecx = BSWAP32r %0
        dce: erased, $ecx = BSWAP32r %0
    "#]]
    .assert_eq(&lines.collect::<String>());
    let on_opcode = life().replace("<|>%1:gr32 = ", "%1:gr32 = <|>");
    check_hover(
        &on_opcode,
        "Through the passes",
        expect![[r#"
        **Through the passes**

        - `x86-isel`: made
        - `peephole`: rewritten, `NOT32r → BSWAP32r`
        - `rewriter`: assigned, `%1 → $ecx`
        - `dce`: erased"#]],
    );
}

#[test]
fn two_dumps_part_in_code_before_they_part_in_cost() {
    let old = full_dump(&[(ISEL, SELECTED), ("After A (a)", SELECTED), ("After B (b)", SELECTED)]);
    let renumbered = SELECTED.replace("%1", "%9");
    let flagged = SELECTED.replace("= IMUL", "= nsw IMUL");
    let dearer = flagged.replace(
        "RET 0, %1, %2",
        &("%2:gr32 = IMUL32rr %2, %2, implicit-def dead $eflags; ".repeat(4) + "RET 0, %1, %2"),
    );
    let new = full_dump(&[
        (ISEL, &renumbered),
        ("After A (a)", &flagged),
        ("After New (new)", &dearer),
        ("After B (b)", &dearer),
    ]);
    let documents = [&old, &new].map(|text| document(text));
    let [old, new] = documents.each_ref().map(|document| Side { document, function: 0, line_of: &|_| 0 });
    let parting = new.first_divergence(old).unwrap();
    let passes = [parting.code, parting.cost].map(|it| it.map(|it| (it.pass, it.only)));
    assert_eq!(passes, [Some(("a".into(), None)), Some(("new".into(), Some("new")))]);
    assert!(old.first_divergence(old).is_some_and(|same| same.code.is_none() && same.cost.is_none()));
}

#[test]
fn a_function_goes_by_its_mangled_or_demangled_name() {
    let names =
        ["_ZN2ns3addEii", "_ZN2ns3addEf", "_ZN4core3fmt5write17h0123456789abcdefE", "_RNvCs1234_4demo3run", "f"];
    let document = document(&names.map(|name| dump(name, &[(ISEL, SELECTED)])).concat());
    for (wanted, found) in [
        ("_ZN2ns3addEf", &[1][..]),
        ("ns::add(int,int)", &[0]),
        ("ns::add", &[0, 1]),
        ("core::fmt::write", &[2]),
        ("demo::run", &[3]),
        ("f", &[4]),
    ] {
        assert_eq!(document.functions_named(Some(wanted)).as_deref(), Ok(found), "{wanted}");
    }
    expect![
        "there is no function `float`, only `ns::add(int, int)`, `ns::add(float)`, `core::fmt::write`, `demo::run`, `f`"
    ]
    .assert_eq(&document.functions_named(Some("float")).unwrap_err());
}

#[test]
fn a_pass_goes_by_any_name_that_is_unambiguous() {
    let copies = "After Machine Copy Propagation Pass (machine-cp)";
    let text = dump("f", &[ISEL, copies, "After Machine CSE (machine-cse)", copies].map(|it| (it, SELECTED)));
    let made_by = |wanted| document(&text).made_by(&[0, 1, 2, 3], wanted);
    assert_eq!(made_by("machine-cp"), Ok(vec![1, 3]));
    assert_eq!(made_by("machine-cp,1"), Ok(vec![3]));
    assert_eq!(made_by("propagation"), Ok(vec![1, 3]));
    expect![[r#"
        `machine-c` could be `machine-cp`, `machine-cse`
        no pass matches `greedy` among `x86-isel`, `machine-cp`, `machine-cse`
        `machine-cp` is not printed that often; its printings count from 0
    "#]]
    .assert_eq(&["machine-c", "greedy", "machine-cp,2"].map(|it| made_by(it).unwrap_err() + "\n").concat());
}

#[test]
fn a_large_function_is_served_in_pages_that_overlap_and_leave_repeats_out() {
    let code = |value: u32| format!("$eax = MOV32ri {value}{}", "\n".repeat(100_000));
    let banners = (0..6).map(|number| (format!("After P{number} (p{number})"), code(number.max(2)))).collect_vec();
    let whole = document(&dump("f", &banners.iter().map(|(banner, code)| (&**banner, &**code)).collect_vec()));
    let ends = crate::dumped_functions(&whole, None).remove(0).pages.unwrap();
    assert_eq!(ends, [["p0", "p3"], ["p3", "p4"], ["p4", "p5"]]);
    let passes = |page: Document| crate::history(&page, 0, |_| 0).into_iter().map(|point| point.pass).collect_vec();
    for (number, ends) in ends.iter().enumerate() {
        assert_eq!(passes(document(&whole.page(0, number).unwrap())), ends);
    }
    assert_eq!(whole.page(0, 3), None);
}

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

const IDLE: &str = "finalize-isel early-tailduplication opt-phis stack-coloring localstackalloc dead-mi-elimination \
                    early-machinelicm machine-cse machine-sink peephole-opt detect-dead-lanes processimpdefs";

/// The same under `-print-after-all`: idle passes come after the first.
fn full_dump(printings: &[(&str, &str)]) -> String {
    let names = IDLE.split(' ').map(|name| format!("After Idle {name} ({name})")).collect_vec();
    let idle = names.iter().map(|name| (name.as_str(), printings[0].1));
    dump("f", &[printings[0]].into_iter().chain(idle).chain(printings[1..].iter().copied()).collect_vec())
}

fn history(text: &str) -> String {
    let points = crate::history(&document(text), 0, |_| 0);
    let all = points.iter().flat_map(|point| [point].into_iter().chain(point.fold.as_ref().map(|fold| &fold.net)));
    let shown = all.filter(|point| !IDLE.split(' ').contains(&&*point.pass)).map(|point| {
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

#[test]
fn a_dump_prints_every_pass_only_if_it_names_the_standard_ones() {
    let whole = full_dump(&[(ISEL, SELECTED), ("After Scheduler (misched)", &reordered())]);
    assert!(!history(&whole).contains("shared"));
    for missing in ["machine-sink", "localstackalloc"] {
        assert!(history(&whole.replace(missing, "chosen")).contains("misched shared"), "{missing}");
    }
}

#[test]
fn functions_of_one_name_are_kept_apart() {
    let labels = |text: &str| {
        let document = document(text);
        (0..document.function_count()).map(|function| document.function_label(function)).join(" ")
    };
    let after = |pass: &str| dump("f", &[(&format!("After Pass ({pass})"), SELECTED)]);
    let [sink, copies] = ["machine-sink", "machine-cp"].map(after);
    assert_eq!(labels(&[&*sink, &copies, &copies, &sink, &copies].concat()), "f f f f#2 f#2");
    assert_eq!(labels(&sink.repeat(2)), "f f#2");
    // This pass runs twice, but not with anything between.
    assert_eq!(labels(&copies.repeat(2)), "f f");
    assert_eq!(labels(&[&*copies, "[2/2] b.o\n", &copies].concat()), "f f#2");
    assert_eq!(labels(&(copies.clone() + &sink.replace(": Tracks", ": IsSSA, Tracks"))), "f f#2");
    let document = document(&sink.repeat(2));
    assert_eq!(
        ["f", "f#1", "f#2"].map(|it| document.functions_named(Some(it)).unwrap()),
        [vec![0, 1], vec![0], vec![1]]
    );
}

#[test]
fn a_damaged_line_is_read_or_reported_and_never_erased() {
    let store = "MOV32mr $noreg, 1, $noreg, 0, $noreg, $edi :: (volatile store (s32))";
    let code = format!("$eax = COPY $edi; {store}; RET 0, $eax");
    let [first, second] = ["After A (a)", "After B (b)"].map(|banner| dump("f", &[(banner, &code)]));
    let quoted = |text: &str| text.lines().map(|line| format!("> {line}\n")).join("");
    let cases = [
        (second.replace("  MOV32mr", "[3/9] Building a.o  MOV32mr"), true),
        (second.replace("  ", "\u{a0} "), true),
        (second.replace("  MOV32mr", "\u{200b}  MOV32mr"), true),
        (quoted(&second).replace(">   MOV32mr", "  MOV32mr"), true),
        (second.replace("MOV32mr", "MOV\u{200b}32mr"), false),
        (second.replace(" :: (vol", "\n:: (vol"), false),
        (second.replace(" 0, $noreg, $edi", "\n0, $noreg, $edi"), false),
        (quoted(&second).replace(" :: (vol", "\n:: (vol"), false),
    ];
    for (damaged, is_read) in cases {
        for text in [format!("{first}{damaged}"), damaged.replace("B (b)", "C (c)") + &second] {
            let document = document(&text);
            assert_eq!(mir_testing::faults(&document).is_empty(), is_read, "{text}");
            assert!(history(&text).ends_with("no change]\n"), "{text}: {}", history(&text));
        }
    }
}

#[test]
fn a_fallback_is_one_row_without_a_delta() {
    let generic = "bb.1:\n  %0:_(p0) = COPY $rdi\n  %1:_(s32) = COPY $esi\n  \
                   %2:_(s32) = G_ATOMICRMW_XCHG %0:_(p0), %1:_ :: (load store seq_cst (s32))\n  RET 0\n";
    let printings = [
        ("IRTranslator (irtranslator)", "", generic),
        ("Legalizer (legalizer)", ", FailedISel, Legalized", generic),
        ("ResetMachineFunction (reset-machine-function)", "", ""),
        ("X86 DAG->DAG Instruction Selection (x86-isel)", "", "bb.0:\n  RET 0\n"),
    ];
    let text = printings.map(|(pass, properties, body)| {
        format!("# *** IR Dump After {pass} ***:\n# Machine code for function f: IsSSA{properties}\n\n{body}\n# End machine code for function f.\n\n")
    });
    let points = crate::history(&crate::testing::document(&text.concat()), 0, |_| 0);
    let fold = points[3].fold.as_ref().unwrap();
    assert_eq!((fold.printings, &*fold.net.pass), (3, "legalizer to x86-isel"));
    assert_eq!(
        fold.net.caption,
        "GlobalISel failed in legalizer, probably on G_ATOMICRMW_XCHG (line 18); SelectionDAG took over"
    );
    assert!(points.iter().all(|point| point.time_delta.is_none()) && fold.net.time_delta.is_none());
}

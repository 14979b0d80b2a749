//! In a dump a finding stands once, and the right pass gets the blame.

use expect_test::expect;
use itertools::Itertools;
use mir_lsp_tests::{run, run_in};

/// Each printing is its pass, its properties and its instructions.
fn dump(printings: &[(&str, &str, &str)]) -> String {
    let printing = |(pass, properties, code): &(&str, &str, &str)| {
        format!(
            "# *** IR Dump After Pass {pass} ({pass}) ***:\n# Machine code for function f: {properties}\n\
             Frame Objects:\n  fi#0: size=4, align=4, at location [SP+8]\n\nbb.0:\n  liveins: $edi\n  {}\n\n\
             # End machine code for function f.\n\n",
            code.replace("; ", "\n  ")
        )
    };
    printings.iter().map(printing).collect()
}

fn messages(text: &str) -> String {
    let report = run(&["analyze", "--json", "-"], text).json();
    let all = report["diagnostics"].as_array().unwrap().iter();
    all.map(|it| format!("{} {}\n", it["line"], it["message"].as_str().unwrap())).collect()
}

const SSA: &str = "IsSSA, TracksLiveness";
const TWICE: &str = "%0:gr32 = COPY $edi; %1:gr32 = NOT32r %0:gr32(tied-def 0); %2:gr32 = NOT32r %0:gr32(tied-def 0); \
                     RET 0, %1:gr32, %2:gr32";
const ONCE: &str = "%0:gr32 = COPY $edi; %1:gr32 = NOT32r %0:gr32(tied-def 0); RET 0, %1:gr32, %1:gr32";

#[test]
fn a_finding_stands_where_it_first_appears_and_says_how_long_it_lasts() {
    let renumbered = TWICE.replace("%2", "%9");
    let passes = [("a", SSA, ONCE), ("b", SSA, TWICE), ("c", SSA, TWICE), ("d", SSA, &renumbered), ("b", SSA, ONCE)];
    expect![[r#"
        23 `%2` repeats `%1` (until b,1)
    "#]]
    .assert_eq(&messages(&dump(&passes)));
    expect![[r#"
        23 `%2` repeats `%1` (to the last printing)
    "#]]
    .assert_eq(&messages(&dump(&passes[..4])));
    let alone = run(&["analyze", "--json", "--pass", "d", "-"], dump(&passes)).json();
    assert_eq!(alone["diagnostics"].as_array().unwrap().len(), 1);
}

#[test]
fn a_fault_that_comes_back_or_is_another_is_reported_again() {
    let [wrong, other] = ["%7", "%8"].map(|unknown| ONCE.replace("NOT32r %0", &format!("NOT32r {unknown}")));
    let both = other.replace("RET", "%3:gr32 = NOT32r %7:gr32(tied-def 0); RET");
    let codes = [&wrong, &wrong, ONCE, &wrong, &both];
    let text = dump(&["a", "b", "c", "d", "e"].iter().zip(codes).map(|(it, code)| (*it, SSA, code)).collect_vec());
    expect![[r#"
        9 `%7` is never defined (until c)
        48 `%7` is never defined (to the last printing)
        61 `%8` is never defined
    "#]]
    .assert_eq(&messages(&text));
}

#[test]
fn a_spill_shows_at_the_allocator_that_makes_it() {
    let properties = "NoPHIs, TracksLiveness, TiedOpsRewritten, TracksDebugUserValues";
    let spilled = "%0:gr32 = COPY $edi; MOV32mr %stack.0, 1, $noreg, 0, $noreg, %0:gr32 :: (store (s32) into %stack.0); \
                   %1:gr32 = MOV32rm %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %stack.0); RET 0, %1:gr32";
    let assigned = spilled.replace("%0:gr32 = COPY $edi; ", "").replace("%0:gr32", "$edi").replace("%1:gr32", "$eax");
    let text = dump(&[
        ("machine-scheduler", "NoPHIs, TracksLiveness, TiedOpsRewritten", "%0:gr32 = COPY $edi; RET 0, %0:gr32"),
        ("greedy", properties, spilled),
        ("virtregrewriter", &properties.replace("Tied", "NoVRegs, Tied"), &assigned),
    ]);
    let text = text.replacen("Frame Objects:\n  fi#0: size=4, align=4, at location [SP+8]\n", "", 1);
    expect![[r#"
        <stdin>

        f: cycles per call, estimated on x86-64-v3 (choose with --cpu)
          pass               line  time  change  size  spills  reloads  peak   what it did
          machine-scheduler     1    ~7             2                   1 GPR
          greedy *             11   ~13     ~+6     4       1        1  1 GPR  1 rewritten, 2 added
          virtregrewriter *    25   ~13             3       1        1  1 GPR  1 erased, 2 renamed
          * with any passes before it that the dump does not print
    "#]]
    .assert_eq(&run(&["analyze", "-"], text).stdout);
}

#[test]
fn tied_virtual_registers_must_be_one_after_the_two_address_pass() {
    let after = |properties| messages(&dump(&[("a", properties, ONCE)]));
    assert_eq!(after("NoPHIs, TracksLiveness"), "");
    expect![[r#"
        9 `NOT32r` ties this operand to its result, so it must be `%1`
    "#]]
    .assert_eq(&after("NoPHIs, TracksLiveness, TiedOpsRewritten"));
}

#[test]
fn a_debug_value_that_the_allocator_puts_back_is_not_its_work() {
    let [before, after] =
        ["%0:gr32", "$edi"].map(|it| format!("DBG_VALUE {it}, $noreg, !\"x\", !DIExpression(); RET 0, {it}"));
    let text = dump(&[
        ("machine-scheduler", "NoPHIs, TracksLiveness", &format!("%0:gr32 = COPY $edi; {before}")),
        ("livedebugvars", "NoPHIs, TracksLiveness, TracksDebugUserValues", "%0:gr32 = COPY $edi; RET 0, %0:gr32"),
        ("greedy", "NoPHIs, TracksLiveness, TracksDebugUserValues", "%0:gr32 = COPY $edi; RET 0, %0:gr32"),
        ("virtregrewriter", "NoPHIs, TracksLiveness, NoVRegs, TracksDebugUserValues", &after),
    ]);
    let lines = text.lines().positions(|line| line.contains("DBG_VALUE")).map(|it| (it + 1).to_string());
    let traces = lines.map(|line| run(&["trace", "-", "--line", &line], &text).stdout).collect_vec();
    expect![[r#"
        pass               line
          machine-scheduler     9  already there  DBG_VALUE %0:gr32, $noreg, !"x", !DIExpression()
          virtregrewriter      45  assigned       DBG_VALUE $edi, $noreg, !"x", !DIExpression()
          It stays so to the last printing.
    "#]]
    .assert_eq(traces[0].trim_start());
    assert_eq!(traces[0], traces[1]);
}

#[test]
fn a_pass_with_another_name_is_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    let with = |name| dump(&[("a", SSA, TWICE), (name, SSA, ONCE), ("c", SSA, ONCE)]);
    std::fs::write(folder.path().join("old.txt"), with("old-name")).unwrap();
    let report = run_in(folder.path(), &["diff", "old.txt", "-"], with("new-name")).stdout;
    assert_eq!(report, "0 of 1 functions in both changed\n");
}

#[test]
fn the_runs_of_a_pass_are_told_apart() {
    let text =
        dump(&[("a", SSA, ONCE), ("cp", SSA, TWICE), ("b", SSA, TWICE), ("cp", SSA, ONCE), ("postra-cp", SSA, TWICE)]);
    expect![[r#"
        <stdin>

        f: cycles per call, estimated on x86-64-v3 (choose with --cpu)
          pass         line  time  change  size  spills  reloads  peak   what it did
          a               1    ~8             3                   1 GPR
          cp,0 *         14    ~8             4                   2 GPR  1 rewritten, 1 added
          cp,1 *         42    ~8             3                   1 GPR  1 rewritten, 1 erased
          postra-cp *    55    ~8             4                   2 GPR  1 rewritten, 1 added
          * with any passes before it that the dump does not print
          1 other printing changes nothing
    "#]]
    .assert_eq(&run(&["analyze", "-"], &text).stdout);
    let graph = |pass| run(&["graph", "--pass", pass, "-"], &text).stdout;
    assert!(graph("cp,0").contains("%2") && !graph("cp,1").contains("%2"));
}

#[test]
fn a_file_that_is_mapped_and_split_in_halves_is_read_as_from_a_pipe() {
    let broken = ONCE.replace("NOT32r %0", "NOT32r %7");
    let function = |number| {
        let padding = format!("; {}\nbb.0:", "x".repeat(20_000));
        let text = dump(&[("a", SSA, TWICE), ("b", SSA, if number % 50 == 0 { &broken } else { ONCE })]);
        text.replace("function f", &format!("function f{number}")).replace("bb.0:", &padding)
    };
    let text: String = (0..120).map(function).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), &text).unwrap();
    let [mapped, piped] = [("a.txt", ""), ("-", &text)]
        .map(|(path, input)| run_in(folder.path(), &["analyze", "--json", path], input).json());
    assert_eq!(mapped["diagnostics"], piped["diagnostics"]);
    let lines = mapped["diagnostics"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap() as usize - 1);
    let expected = text.lines().positions(|line| line.contains("%2:gr32 = ") || line.contains("%7"));
    assert_eq!(lines.collect_vec(), expected.collect_vec());
}

use std::path::Path;

use expect_test::expect;
use itertools::Itertools;
use mir_syntax::TextSize;

use crate::testing::{at_cursor, check_hover, document, hinted_lines, unindent};
use crate::{Document, Hints, Side, SourceFile};

const MODULE: &str = r#"
    # RUN: llc -mtriple=x86_64-- -mcpu=skylake %s
    --- |
      define void @f(ptr %out, i32 %count) !dbg !2 { ret void }
      !1 = !DIFile(filename: "lib/a b.c", directory: "/src")
      !2 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1)
      !3 = distinct !DILexicalBlock(scope: !2, file: !1, line: 2)
      !4 = !DIFile(filename: "clamp.h", directory: "/src")
      !5 = distinct !DISubprogram(name: "clamp", scope: !4, file: !4, line: 7)
      !10 = !DILocation(line: 2, column: 3, scope: !3)
      !11 = !DILocation(line: 3, column: 9, scope: !3)
      !12 = !DILocation(line: 8, column: 5, scope: !5, inlinedAt: !11)
      !13 = !DILocation(line: 4, scope: !13, inlinedAt: !13)
      !20 = !DILocalVariable(name: "gain", scope: !2, line: 1)
      !21 = !DILocalVariable(name: "i", scope: !3, line: 2)
    ...
    ---
    name: f
    liveins:
      - { reg: '$rdi' }
      - { reg: '$esi' }
    stack:
      - { id: 0, type: spill-slot, size: 4 }
      - { id: 1, type: spill-slot, size: 4 }
      - { id: 2, size: 4, debug-info-variable: '!20', debug-info-expression: '!DIExpression()', debug-info-location: '!10' }
    body: |
"#;

/// `SPILL n, reg` and `reg = RELOAD n` stand for the accesses, and `NAME reg, !n` for a `DBG_VALUE`.
fn file(body: &str) -> String {
    let expand = |line: &str| match *line.split([' ', ',']).filter(|it| !it.is_empty()).collect_vec() {
        ["SPILL", n, reg] => {
            format!("  MOV32mr %stack.{n}, 1, $noreg, 0, $noreg, {reg} :: (store (s32) into %stack.{n})")
        }
        [reg, "=", "RELOAD", n] => {
            format!("  {reg} = MOV32rm %stack.{n}, 1, $noreg, 0, $noreg :: (load (s32) from %stack.{n})")
        }
        ["NAME", reg, node] => format!("  DBG_VALUE {reg}, $noreg, {node}, !DIExpression(), debug-location !10"),
        _ => line.to_owned(),
    };
    unindent(MODULE).trim_end().to_owned()
        + "\n"
        + &unindent(body).lines().map(|line| format!("  {}\n", expand(line))).join("")
}

fn labels(text: &str, families: Hints) -> Vec<String> {
    hinted_lines(&document(text), families).lines().map(|line| line.split_once("« ").unwrap().1.to_owned()).collect()
}

/// The hint on the last reload.
fn reloaded(body: &str) -> String {
    labels(&file(&format!("bb.0:\n{}", body.split("; ").map(|it| format!("  {it}\n")).join(""))), Hints::SPILLS)
        .pop()
        .unwrap()
}

const LOOP: &str = "
    bb.0:
      $eax = MOV32ri 0
      SPILL 0, $eax
    bb.1:
      successors: %bb.1
      $ecx = RELOAD 0
      $ecx = INC32r $ecx, implicit-def $eflags, debug-location !12
      NAME $ecx, !21
      SPILL 0, $ecx
      JMP_1 %bb.1, debug-location !10";

#[test]
fn a_loop_has_its_line_and_its_counter_has_its_name() {
    assert_eq!(labels(&file(LOOP), Hints::SOURCE), ["a b.c:2"]);
    expect!["2 spills, 1 reload; spills a constant; 1 spill, 1 reload; reloads `i`; spills `i`"]
        .assert_eq(&labels(&file(LOOP), Hints::SPILLS).join("; "));
    check_hover(
        &file(&LOOP.replace("bb.1:", "<|>bb.1:")),
        "Spilled in",
        expect![[r#"
        **Spilled in this loop**

        - `i` in `%stack.0`: 1 spill, 1 reload"#]],
    );
    check_hover(&file(&LOOP.replace("INC32r $", "INC32r <|>$")), "Holds", expect!["**Holds** `i`"]);
}

#[test]
fn a_name_follows_its_value_and_not_its_register() {
    let named = "$eax = MOV32ri 1; $eax = IMUL32rr $eax, $edx, implicit-def $eflags; NAME $eax, !20";
    let end = "SPILL 0, $eax; $eax = MOV32ri 2; $ebx = RELOAD 0";
    let after = |between: &str| reloaded(&format!("{named}; {between}; {end}"));
    assert_eq!(after("$ecx = COPY $eax; $eax = MOV32rr $ecx"), "reloads `gain`");
    assert_eq!(after("SPILL 1, $eax; $eax = MOV32ri 3; $eax = RELOAD 1"), "reloads `gain`");
    assert_eq!(after("$eax = NOT32r $eax"), "reloads a value made from `gain`");
    assert_eq!(after("$al = COPY $ah"), "reload");
    assert_eq!(after("CALL64r $rbx, csr_64"), "reload");
    assert_eq!(after("$eax = COPY $r8d"), "reload");
}

#[test]
fn a_value_that_a_variable_is_only_computed_from_is_not_that_variable() {
    let describe = |rest: &str| {
        reloaded(&format!(
            "DBG_VALUE $r8d, {rest}, debug-location !10; SPILL 0, $r8d; $r8d = MOV32ri 0; $ebx = RELOAD 0"
        ))
    };
    assert_eq!(describe("$noreg, !20, !DIExpression(DW_OP_LLVM_fragment, 0, 32)"), "reloads `gain`");
    assert_eq!(describe("$noreg, !20, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value)"), "reload");
    assert_eq!(describe("0, !20, !DIExpression()"), "reload");
}

#[test]
fn references_the_frame_and_the_ir_give_names_too() {
    let reference = "DBG_INSTR_REF !20, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(1, 0), debug-location !10";
    let after = |start: &str| reloaded(&format!("{start}; SPILL 0, $eax; $eax = MOV32ri 0; $ebx = RELOAD 0"));
    assert_eq!(after(&format!("$eax = NOT32r $eax, debug-instr-number 1; {reference}")), "reloads `gain`");
    assert_eq!(after(&format!("DBG_PHI $eax, 1; {reference}")), "reloads `gain`");
    assert_eq!(after("$eax = RELOAD 2"), "reloads `gain`");
    assert_eq!(after("$eax = COPY $esi"), "reloads `count`");
    assert_eq!(
        after("$eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32) from %ir.out)"),
        "reloads a value read from `%ir.out`"
    );
}

#[test]
fn a_reload_of_what_a_register_still_has_says_so() {
    let after = |between: &str| reloaded(&format!("SPILL 0, $r8d; {between}; $ebx = RELOAD 0"));
    assert_eq!(after("NOOP"), "reload · still in $r8d");
    assert_eq!(after("$r9d = RELOAD 0; $r8b = MOV8ri 0"), "reload · still in $r9d");
    assert_eq!(after("$r8b = MOV8ri 0"), "reload");
    assert_eq!(after("CALL64r $rbx, csr_64"), "reload");
    assert_eq!(
        after("NOT32m %stack.0, 1, $noreg, 0, $noreg :: (load (s32) from %stack.0), (store (s32) into %stack.0)"),
        "reload"
    );
}

fn source_section(text: &str, source: Option<&str>) -> Option<String> {
    let (document, offset) = at_cursor(text);
    let mut hover = crate::hover(&document, offset).unwrap();
    hover.add_source(&document, |directory, file| {
        let path = Path::new(directory).join(file).to_string_lossy().replace('\\', "/").replace(' ', "%20");
        Some(SourceFile { uri: Some(format!("file://{path}")), text: source?.to_owned() })
    });
    hover.markdown(|_| None).split("\n\n---\n\n").find(|it| it.starts_with("**Source")).map(str::to_owned)
}

#[test]
fn a_hover_quotes_the_line_as_text_and_lists_the_inlined_calls() {
    let text = file(&LOOP.replace("INC32r", "<|>INC32r"));
    let source = "\r\n\r\n  x = `[a](command:b)`;\r\n\n\n\n\n\treturn <b>;\n";
    expect![[r#"
        **Source** [`clamp.h:8:5`](<file:///src/clamp.h#L8>): `return <b>;`

        - Inlined at [`a b.c:3:9`](<file:///src/lib/a%20b.c#L3>): `` x = `[a](command:b)`; ``"#]]
    .assert_eq(&source_section(&text, Some(source)).unwrap());
    expect![[r#"
        **Source** `clamp.h:8:5`

        - Inlined at `a b.c:3:9`"#]]
    .assert_eq(&source_section(&text, None).unwrap());
    assert_eq!(source_section(&text, Some("one line")), source_section(&text, None));
}

#[test]
fn broken_metadata_costs_only_its_own_hint() {
    let text = file(&LOOP.replace("INC32r", "<|>INC32r"));
    for (old, new) in [
        ("location !12", "location !13"),
        ("location !12", "location !99"),
        ("file: !4", "file: null"),
        ("scope: !5,", ""),
    ] {
        assert_eq!(source_section(&text.replace(old, new), Some("")), None, "{new}");
        assert_eq!(labels(&file(LOOP).replace(old, new), Hints::SOURCE), ["a b.c:2"]);
    }
}

fn lost(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|body| document(&file(body)));
    let line_of = &|_: TextSize| 0;
    let side = |document| Side { document, function: 0, line_of };
    side(&new).lost(side(&old)).iter().join("; ")
}

const NAMED: &str = "
    bb.0:
      $eax = NOT32r $eax, debug-location !10
      NAME $eax, !20
      $ecx = IMUL32rr $ecx, $eax, implicit-def $eflags, debug-location !11
      RET 0, $ecx, debug-location !11";

#[test]
fn a_variable_is_lost_only_while_its_value_lives() {
    let message = "`gain` is lost, though its value lives on in $eax";
    assert_eq!(lost(NAMED, &NAMED.replace("NAME $eax", "NAME $noreg")), message);
    assert_eq!(lost(NAMED, &NAMED.replace("NAME $eax, !20", "")), message);
    let moved = NAMED.replace("NAME $eax", "$edx = COPY $eax\n      NAME $edx");
    let gone = NAMED.replace("NAME $eax", "NAME $noreg").replace("$eax = NOT32r $eax, debug-location !10", "");
    let unread = NAMED.replace("NAME $eax", "NAME $noreg").replace("$ecx, $eax", "$ecx, $edx");
    for new in [moved, gone, unread, NAMED.replace("NAME $eax", "NAME 7")] {
        assert_eq!(lost(NAMED, &new), "", "{new}");
    }
}

#[test]
fn a_line_is_lost_unless_its_instruction_was_hoisted_or_merged() {
    assert_eq!(
        lost(NAMED, &NAMED.replace("$eflags, debug-location !11", "$eflags")),
        "`$ecx = IMUL32rr` has lost its source line 3"
    );
    assert_eq!(
        lost(
            NAMED,
            &NAMED.replace("$eflags, debug-location !11", "$eflags, debug-location !DILocation(line: 0, scope: !2)")
        ),
        ""
    );
    let invariant = "      $edx = NOT32r $edx";
    let inside = LOOP.replace("      SPILL 0, $ecx", &format!("{invariant}, debug-location !11"));
    let hoisted = LOOP.replace("      SPILL 0, $ecx", "").replace("    bb.1:", &format!("{invariant}\n    bb.1:"));
    assert_eq!(lost(&inside, &hoisted), "");
    let without =
        NAMED.replace("NAME $eax, !20", "").replace(", debug-location !10", "").replace(", debug-location !11", "");
    assert_eq!(lost(NAMED, &without), "");
}

fn printing(pass: &str, properties: &str, body: &str) -> String {
    let body = body.split(" | ").map(|line| format!("  {line}\n")).join("");
    format!(
        "# *** IR Dump After {pass} ({pass}) ***:\n# Machine code for function f: {properties}\n\nbb.0.entry:\n{body}\n# End machine code for function f.\n\n"
    )
}

fn allocation(restored: &str) -> Document {
    let place = "debug-location !7; C:\\src\\a.c:3:9 @[ C:\\src\\b.c:5 ]";
    let name = |reg| format!("DBG_VALUE {reg}, $noreg, !\"gain\", !DIExpression(), {place} line no:1");
    let code = |[first, second]: [&str; 2], name: &str, spill: bool| {
        let slot = "%stack.0, 1, $noreg, 0, $noreg";
        let spill =
            if spill { format!("MOV32mr {slot}, {first} :: (store (s32) into %stack.0) | ") } else { String::new() };
        let reload = if spill.is_empty() {
            String::new()
        } else {
            format!("{second} = MOV32rm {slot} :: (load (s32) from %stack.0) | ")
        };
        format!(
            "{first} = POPCNT32rr $edi, implicit-def $eflags, {place} | {name} | {spill}CALL64r $rbx, csr_64 | {reload}PUSH32r {second}, implicit-def $esp, implicit $esp"
        )
    };
    let aside = "TracksDebugUserValues";
    document(
        &[
            printing("machine-scheduler", "NoPHIs", &code(["%5:gr32"; 2], &name("%5:gr32"), false)),
            printing("livedebugvars", aside, &code(["%5:gr32"; 2], "", false)),
            printing("greedy", aside, &code(["%8:gr32", "%9:gr32"], "", true)),
            printing("virtregrewriter", &format!("NoVRegs, {aside}"), &code(["$eax", "$ecx"], &name(restored), true)),
        ]
        .concat(),
    )
}

#[test]
fn a_dump_names_a_spill_while_the_debug_instructions_are_set_aside() {
    let labels =
        labels(&allocation("$eax").text(), Hints::SPILLS).into_iter().filter(|it| !it.starts_with('1')).collect_vec();
    assert_eq!(labels, ["spills `gain` (%5)", "reloads `gain` (%5)"].repeat(2));
    let source = crate::report(&allocation("$eax"), 0, |_| 0).instructions.swap_remove(0);
    let places = source.source.iter().chain(&source.inlined_at).map(|it| (&*it.file, it.line, it.column)).collect_vec();
    assert_eq!(places, [("C:\\src\\a.c", 3, 9), ("C:\\src\\b.c", 5, 0)]);
}

#[test]
fn the_pass_that_puts_them_back_answers_for_what_is_lost() {
    let losses = |restored| crate::history(&allocation(restored), 0, |_| 0).into_iter().map(|it| it.lost).collect_vec();
    assert_eq!(losses("$eax"), [None, None, None, None]);
    assert_eq!(losses("$noreg"), [None, None, None, Some("lost `gain`".into())]);
}

const IR: &str = "
    ; *** IR Dump After SROAPass on f ***
    define i32 @f(ptr %p) #0 !dbg !4 {
    entry:
      %0 = load i32, ptr %p, !dbg !5
      br label %loop
    loop:
      %1 = add i32 %0, 1
      br label %loop
    }
    ; *** IR Dump After InlinerPass on (f) ***
    define i32 @f(ptr %p) #1 !dbg !8 {
    entry:
        #dbg_value(ptr %p, !9, !DIExpression(), !10)
      %0 = load i32, ptr %p, !dbg !11
      br label %loop
    loop:                    ; preds = %entry
      %1 = add i32 %0, 1
      br label %loop
    }
    ; *** IR Dump After LICMPass on loop %loop in function f ***

    ; Loop:
    loop:
      %1 = add nsw i32 %0, 1
      br label %loop
    ; *** IR Dump After DCEPass on f ***
    define i32 @f(ptr %p) {
    entry:
      %0 = load i32, ptr %p
      br label %loop
    loop:
      %1 = add nsw i32 %0, 1
      br label %loop
    }
    *** IR Dump After CodeGen Prepare (codegenprepare) ***
    define i32 @f(ptr %p) {
    entry:
      %0 = freeze ptr %p
      %1 = load i32, ptr %p
      br label %loop
    loop:
      %2 = add nsw i32 %1, 1
      br label %loop
    }
    *** IR Dump After CodeGen Prepare (codegenprepare) ***
    define i32 @g(ptr %p) {
      ret i32 0
    }
";

fn with_ir() -> String {
    unindent(IR)
        + &printing("x86-isel", "IsSSA", "%0:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p)")
}

#[test]
fn the_history_starts_with_the_passes_that_changed_the_ir() {
    let document = document(&with_ir());
    let points = crate::ir_history(Side { document: &document, function: 0, line_of: &|_| 0 });
    expect![[r#"
        SROAPass: LLVM IR
        LICMPass: LLVM IR: 1 erased, 1 added
        codegenprepare: LLVM IR: 1 added
    "#]]
    .assert_eq(&points.iter().map(|it| format!("{}: {}\n", it.pass, it.caption)).join(""));
}

#[test]
fn a_block_and_an_access_lead_to_the_last_printing_of_their_ir() {
    let last = with_ir().find("(codegenprepare)").unwrap();
    for (place, found) in [("bb.0.entry", "entry"), ("%ir.p", "%p")] {
        let (document, offset) = at_cursor(&with_ir().replace(place, &format!("<|>{place}")));
        let [range] = document.definitions(offset)[..] else { panic!("{place}") };
        assert_eq!(
            (document.text_at(range), usize::from(range.start())),
            (found, last + with_ir()[last..].find(found).unwrap())
        );
    }
}

//! The pass explorer, on a real dump, through the command line and the protocol.

use expect_test::expect;
use mir_lsp_tests::{Client, File, run, workspace};
use serde_json::{Value, json};

const DUMP: &str = "examples/damp-passes.txt";

fn dump() -> String {
    std::fs::read_to_string(workspace().join(DUMP)).unwrap()
}

/// From 1, of the first line with `text` below the first with `banner`.
fn line_of(banner: &str, text: &str) -> usize {
    dump().lines().enumerate().skip_while(|it| !it.1.contains(banner)).find(|it| it.1.contains(text)).unwrap().0 + 1
}

fn output(args: &[&str], stdin: &str) -> String {
    let done = run(args, stdin);
    assert_eq!((done.code, done.stderr.as_str()), (0, ""));
    done.stdout
}

fn refusal(args: &[&str], stdin: &str) -> String {
    let done = run(args, stdin);
    assert_eq!((done.code, done.stdout.as_str()), (2, ""));
    done.stderr
}

#[test]
fn a_pass_is_shown_by_its_instructions() {
    expect![[r#"
        0 of 1 printings changed
    "#]]
    .assert_eq(&output(&["diff", "--pass", "machine-cse", DUMP], ""));
    expect![[r#"
        damp, early-machinelicm with any unprinted passes before it, line 87: ~−158 cycles/call · 1 rewritten, 1 added

            137  bb.3.do.end:                                                            ; −160 cycles/call
                  …
            142    %32:fr32 = COPY %9:vr128
            143    %31:gr32 = MOV32r0 implicit-def dead $eflags
        <    57    nofpexcept UCOMISSrm killed %32:fr32, $rip, 1, $noreg, %const.0, $noreg, implicit-def $eflags, implicit $mxcsr :: (load (s32) from constant-pool)
        >   144    UCOMISSrr killed %32:fr32, %35:fr32, implicit-def $eflags, implicit $mxcsr
            145    JCC_1 %bb.5, 6, implicit $eflags
            146    JMP_1 %bb.4

             93  bb.0.entry:                                                             ; +2 cycles/call
                  …
            108    %27:gr32 = MOV32r0 implicit-def dead $eflags
            109    %23:gr64 = SUBREG_TO_REG 0, killed %27:gr32, %subreg.sub_32bit
        +   110    %35:fr32 = MOVSSrm_alt $rip, 1, $noreg, %const.0, $noreg :: (load (s32) from constant-pool)

        1 of 1 printings changed: 1 faster
    "#]].assert_eq(&output(&["diff", "--pass", "licm", DUMP], ""));
}

#[test]
fn assigning_registers_rewrites_no_instruction() {
    let report = run(&["diff", "--json", "--pass", "virtregrewriter", DUMP], "").json();
    let code = &report["functions"][0]["code"];
    assert_eq!((&code["counts"]["rewritten"], &code["counts"]["added"]), (&json!(0), &json!(0)));
    assert!(code["renamed"].as_array().unwrap().contains(&json!({"old": "%17", "new": ["$rsi"]})), "{code}");
}

#[test]
fn two_files_are_compared_by_their_instructions() {
    let args = ["diff", "--instructions", "examples/damp.mir", "examples/damp-edited.mir"];
    expect![[r#"
        damp: ~+64 cycles/call · 1 rewritten

            162  bb.1.do.body:                                                           ; +64 cycles/call
            163    %2:gr64 = PHI %16, %bb.0, %15, %bb.5
            164    %3:gr64_nosp = PHI %23, %bb.0, %14, %bb.5
        <   166    %28:gr64_nosp = nuw nsw SHL64ri %3, 4, implicit-def dead $eflags
        >   166    %28:gr64_nosp = nuw nsw IMUL64rri32 %3, 16, implicit-def dead $eflags
            167    %4:gr64 = nuw ADD64rr %17, %28, implicit-def dead $eflags
            169    %5:vr128 = MOVAPSrm %4, 1, $noreg, 0, $noreg :: (load (s128) from %ir.arrayidx)

        1 of 1 functions in both changed: 1 slower
    "#]]
    .assert_eq(&output(&args, ""));
}

#[test]
fn two_dumps_part_at_a_pass() {
    let dump = dump();
    let (same, rest) = dump.split_at(dump.find("(virtregrewriter)").unwrap());
    let (renamed, slower) = rest.split_at(rest.find("(block-placement)").unwrap());
    let other = [same, &renamed.replace("MOV32ri 1", "MOV32ri 7"), &slower.replace("MULPSrr", "DIVPSrr")].concat();
    expect![[r#"
                code first differs after            lines     time first differs after                  by
          damp  postrapseudos or an unprinted pass  528, 528  block-placement or an unprinted pass  ~+8192

                         old     new  change  per call  size
          damp         ~9740  ~17900  ~+8192    ~+8192    ±0  x86-64-v3
            loop bb.1   ~304    ~560   ~+256    ~+8192    ±0
            loop bb.2     ~9     ~17     ~+8    ~+8192    ±0
        1 of 1 functions in both changed: 1 slower
    "#]]
    .assert_eq(&output(&["diff", DUMP, "-"], &other));
    expect![[r#"
        0 of 1 functions in both changed
    "#]]
    .assert_eq(&output(&["diff", DUMP, "-"], &dump));
}

#[test]
fn an_instruction_has_one_trace_from_wherever_it_is_asked_for() {
    let trace = |banner, text| {
        let table = output(&["trace", DUMP, "--line", &line_of(banner, text).to_string()], "");
        table.lines().map(|line| format!("{}\n", line.trim_start())).collect::<String>()
    };
    let hoisted = trace("(machine-cse)", "MOVSSrm_alt");
    expect![[r#"
          pass                 line
          early-machinelicm *   110  made      %35:fr32 = MOVSSrm_alt $rip, 1, $noreg, %const.0, $noreg :: (load (s32) from constant-pool)
          virtregrewriter *     468  assigned  renamable $xmm2 = MOVSSrm_alt $rip, 1, $noreg, %const.0, $noreg :: (load (s32) from constant-pool)
          It stays so to the last printing.
          * or a pass before it that the dump does not print
    "#]].assert_eq(&hoisted);
    assert_eq!(trace("(block-placement)", "MOVSSrm_alt"), hoisted);
    expect![[r#"
          pass               line
          finalize-isel        56  already there  %31:gr32 = MOV32r0 implicit-def dead $eflags
          virtregrewriter *   498  assigned       renamable $r9d = MOV32r0 implicit-def dead $eflags
          postrapseudos *     572  rewritten      renamable $r9d = XOR32rr undef $r9d(tied-def 0), undef $r9d, implicit-def dead $eflags
          It stays so to the last printing.
          * or a pass before it that the dump does not print
    "#]].assert_eq(&trace("(finalize-isel)", "%31:gr32 = MOV32r0"));
}

#[test]
fn a_function_goes_by_either_name() {
    let cpp = dump().replace("function damp", "function _ZN3dsp4dampEPfi");
    let rust = dump().replace("function damp", "function _ZN3dsp6filter17h0123456789abcdefE");
    let both = format!("{cpp}{rust}");
    let heading = |name| output(&["analyze", "--function", name, "-"], &both).lines().nth(2).unwrap().to_owned();
    for name in ["_ZN3dsp4dampEPfi", "dsp::damp", "dsp::damp(float*, int)"] {
        assert!(heading(name).starts_with("dsp::damp(float*, int): cycles"), "{name}");
    }
    assert!(heading("dsp::filter").starts_with("dsp::filter: cycles"));
    expect![[r#"
        error: <stdin>: there is no function `damp`, only `dsp::damp(float*, int)`, `dsp::filter`
    "#]]
    .assert_eq(&refusal(&["check", "--function", "damp", "-"], &both));
}

#[test]
fn check_and_analyze_keep_to_the_chosen_pass() {
    let broken = dump().replacen("%29:vr128 = nofpexcept MULPSrr", "%29:vr128 = = MULPSrr", 1);
    assert!(output(&["check", "--pass", "finalize-isel", "-"], &broken).contains("unread-line"));
    assert!(!output(&["check", "--pass", "machine-cse", "-"], &broken).contains("unread-line"));
    let report = run(&["analyze", "--json", "--pass", "postrapseudos", DUMP], "").json();
    let lines: Vec<_> = report["functions"].as_array().unwrap().iter().map(|it| it["line"].clone()).collect();
    assert_eq!(lines, [line_of("(postrapseudos)", "Machine code for")]);
}

#[test]
fn what_cannot_be_shown_is_refused_with_the_reason() {
    let all = [
        &["diff", "--pass", "greedy", DUMP][..],
        &["diff", "--pass", "machine", DUMP],
        &["diff", "--pass", "finalize-isel", DUMP],
        &["diff", "--pass", "machine-cse,1", DUMP],
        &["diff", "--pass", "machine-cse", "examples/damp.mir"],
        &["trace", "--line", "1", DUMP],
        &["trace", "--line", "9999", DUMP],
        &["trace", "--line", "20", "examples/damp.mir"],
    ];
    expect![[r#"
        error: examples/damp-passes.txt: no pass matches `greedy` among `finalize-isel`, `early-machinelicm`, `machine-cse`, `twoaddressinstruction`, `register-coalescer`, `virtregrewriter`, `postrapseudos`, `block-placement`, `x86-execution-domain-fix`
        error: examples/damp-passes.txt: `machine` could be `early-machinelicm`, `machine-cse`
        error: examples/damp-passes.txt: nothing is printed before `finalize-isel`; add -print-before
        error: examples/damp-passes.txt: `machine-cse` is not printed that often; its printings count from 0
        error: examples/damp.mir: --pass needs a dump
        error: examples/damp-passes.txt:1: this is no instruction of a whole printing
        error: examples/damp-passes.txt has only 747 lines
        error: examples/damp.mir is not a dump of llc -print-after-all
    "#]].assert_eq(&all.map(|args| refusal(args, "")).concat());
}

/// Runs the action at `place` whose title has `words`, and returns what the server asks to be shown.
pub fn explore(client: &mut Client, file: &File, place: &str, words: &str) -> Value {
    let actions = client.actions(file, place);
    let command = &actions.iter().find(|it| it["title"].as_str().unwrap().contains(words)).unwrap()["command"];
    client.command(command["command"].as_str().unwrap(), command["arguments"].clone());
    client.expect_request("window/showDocument");
    client.shown.pop().unwrap()
}

#[test]
fn code_actions_show_a_pass_and_step_through_the_dump() {
    let mut client = Client::start();
    let file = client.open(&dump());
    let shown = explore(&mut client, &file, "(postrapseudos)", "Show what this pass did");
    let text = std::fs::read_to_string(shown["uri"].as_str().unwrap().strip_prefix("file://").unwrap()).unwrap();
    assert!(output(&["diff", "--pass", "postrapseudos", DUMP], "").contains(text.trim()), "{text}");

    let mut line = |place, words| explore(&mut client, &file, place, words)["selection"]["start"]["line"].take();
    assert_eq!(line("(machine-cse)", "previous pass that changed this"), line_of("(early-machinelicm)", "") - 1);
    assert_eq!(line("UCOMISSrm", "instruction in the next"), line_of("(early-machinelicm)", "UCOMISSrr") - 1);

    let ordinary = client.open(&std::fs::read_to_string(workspace().join("examples/damp.mir")).unwrap());
    assert!(client.actions(&ordinary, "PANDrr").iter().all(|action| action["command"].is_null()));
}

#[test]
fn the_views_get_a_pass_a_trace_and_the_functions() {
    let mut client = Client::start();
    let file = client.open(&dump());
    let view = client.request("mir/pass", file.at("(machine-cse)"));
    assert_eq!(
        (&view["previous"], &view["next"], &view["diff"]["pass"]),
        (&json!(86), &json!(260), &json!("machine-cse"))
    );
    assert_eq!(client.request("mir/pass", file.at("(finalize-isel)"))["diff"], Value::Null);
    let trace = client.request("mir/trace", file.at("UCOMISSrm"));
    assert_eq!((&trace[1]["event"], &trace[1]["pass"]), (&json!("rewritten"), &json!("early-machinelicm")));
    assert_eq!(
        client.request("mir/functions", file.at("bb.0")),
        json!([{"name": "damp", "demangled": null, "printings": 9, "line": 0, "pages": null}])
    );
    assert!(client.hover(&file, "MOVSSrm_alt").contains("early-machinelicm"));
}

#[test]
fn a_dump_on_disk_is_served_by_function_and_read_again_when_it_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("two.txt");
    std::fs::write(&path, dump() + &dump().replace("function damp", "function other")).unwrap();
    let params = |mut more: Value| {
        more["textDocument"] = json!({"uri": format!("file://{}", path.display())});
        more
    };
    let mut client = Client::start();
    let functions = client.request("mir/openDump", params(json!({"workDoneToken": "t"})));
    assert_eq!(functions[1]["pages"], json!([["finalize-isel", "x86-execution-domain-fix"]]));
    let kinds = std::iter::repeat_with(|| client.notification("$/progress")["value"]["kind"].take());
    assert_eq!(kinds.take_while(|kind| kind != "end").collect::<Vec<_>>()[..2], ["begin", "report"]);

    let page = client.request("mir/dumpPage", params(json!({"function": "damp"})));
    let (page, whole) = (client.open(page.as_str().unwrap()), client.open(&dump()));
    assert_eq!(client.hints(&page), client.hints(&whole));

    std::fs::write(&path, dump().replace("function damp", "function third")).unwrap();
    let error = client.try_request("mir/dumpPage", params(json!({"function": "damp"}))).unwrap_err();
    assert!(error["message"].as_str().unwrap().ends_with("there is no function `damp`, only `third`"), "{error}");
    std::fs::write(&path, "no dump\n").unwrap();
    let error = client.try_request("mir/openDump", params(json!({}))).unwrap_err();
    assert!(error["message"].as_str().unwrap().ends_with("there is no whole printing of a machine function"));
    assert_eq!(client.request("mir/closeDump", params(json!({}))), Value::Null);
}

#[test]
fn an_instruction_is_followed_to_where_it_was_erased_and_back() {
    let mut client = Client::start();
    let file = client.open(&dump());
    let mut step = |line: &Value, way| {
        let arguments = json!([file.uri, {"line": line, "character": 0}, way, true]);
        client.request("workspace/executeCommand", json!({"command": "mir-lsp.explore", "arguments": arguments}))
    };
    let start = json!(line_of("(twoaddressinstruction)", "= COPY killed %") - 1);
    let mut way = vec![start];
    while way.last().unwrap().is_number() {
        way.push(step(way.last().unwrap(), "nextChange"));
    }
    let [.., before, banner, message] = &way[..] else { panic!("{way:?}") };
    assert_eq!(message, "register-coalescer erased this instruction");
    assert_eq!(*banner, line_of("(register-coalescer)", "") - 1);
    assert!(step(banner, "previousChange").as_u64() <= before.as_u64());
    assert_eq!(step(&json!(0), "nextChange"), "put the cursor on an instruction of a dump first");
}

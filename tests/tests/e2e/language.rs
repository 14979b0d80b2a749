//! Navigation, writing and decoding through the protocol, in a file with a broken line and non-ASCII text.

use expect_test::expect;
use mir_lsp_tests::{Client, File};
use serde_json::{Value, json};

const SOURCE: &str = "\
# RUN: llc -mtriple=x86_64-- -mcpu=skylake %s
--- |
  @total = global i32 0
  define void @sum(ptr %data) {
    ret void
  }
...
---
name: sum
tracksRegLiveness: true
registers:
  - { id: 7, class: gr64 }
liveins:
  - { reg: '$rdi', virtual-reg: '%7' }
body: |
  ; CHECK-LABEL: name: sum
  ; CHECK: MOV32rm
  bb.0:
    liveins: $rdi, $rsi
    %7 = /* 𝛑 */ COPY $rdi
    %1:gr64_nosp = COPY $rsi
    %9:gr32 = COPY ...
  bb.4:
    successors: %bb.4(0x7c000000), %bb.2(0x04000000)
    %2:gr32 = MOV32rm %7, 4, %1, 16, $noreg :: (load (s32) from %ir.data)
    CMP32ri %2, 9, implicit-def $eflags
    JCC_1 %bb.4, 12, implicit $eflags
  bb.2:
    MOV32mr $rip, 1, $noreg, @total, $noreg, %2
    $eax = COPY %2
    RET 0, $al
...
";

const DUMP: &str = "\
# *** IR Dump After Machine code sinking (machine-sink) ***:
# Machine code for function summary: IsSSA, TracksLiveness

bb.0:
  RET 0

# End machine code for function summary.
";

fn open(text: &str) -> (Client, File) {
    let mut client = Client::start();
    let file = client.open(text);
    (client, file)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap_or_else(|| panic!("not a list: {list}"))
}

fn with(mut params: Value, key: &str, value: Value) -> Value {
    params[key] = value;
    params
}

/// Each item's text, and the line that it is on, from 1.
fn places(file: &File, list: &Value) -> Vec<String> {
    let place = |range: &Value| format!("{}@{}", file.slice(range), range["start"]["line"].as_u64().unwrap() + 1);
    items(list).iter().map(|item| place(&item["range"])).collect()
}

fn tree(symbols: &Value) -> String {
    let one = |symbol: &Value| match tree(&symbol["children"]).as_str() {
        "" => symbol["name"].as_str().unwrap().to_owned(),
        children => format!("{} [{children}]", symbol["name"].as_str().unwrap()),
    };
    items(symbols).iter().map(one).collect::<Vec<_>>().join(", ")
}

#[test]
fn definitions_are_found_in_the_body_and_the_module() {
    let (mut client, file) = open(SOURCE);
    for (place, expected) in [
        ("MOV32rm <|>%7", "%7@20"),
        ("JCC_1 <|>%bb.4", "bb.4@23"),
        ("$noreg, <|>@total", "@total@3"),
        ("%ir.data", "%data@4"),
        ("$al", "$eax@30"),
        ("COPY <|>$rdi", "$rdi@19"),
    ] {
        assert_eq!(places(&file, &client.request("textDocument/definition", file.at(place))), [expected]);
    }
}

#[test]
fn references_reach_into_the_header() {
    let (mut client, file) = open(SOURCE);
    for (declarations, expected) in [(true, &["7@12", "%7@14", "%7@20", "%7@25"][..]), (false, &["%7@14", "%7@25"])] {
        let params = with(file.at("%7 ="), "context", json!({"includeDeclaration": declarations}));
        assert_eq!(places(&file, &client.request("textDocument/references", params)), expected);
    }
}

#[test]
fn highlights_follow_a_physical_register_through_its_aliases() {
    let (mut client, file) = open(SOURCE);
    let found = client.request("textDocument/documentHighlight", file.at("$eax"));
    assert_eq!(places(&file, &found), ["$eax@30", "$al@31"]);
    assert_eq!([&found[0]["kind"], &found[1]["kind"]], [3, 2]);
}

#[test]
fn the_outline_follows_an_edit() {
    let (mut client, mut file) = open(SOURCE);
    let outline =
        |client: &mut Client, file: &File| tree(&client.request("textDocument/documentSymbol", file.params()));
    assert_eq!(outline(&mut client, &file), "IR module, sum [bb.0, loop at bb.4 [bb.4], bb.2]");
    client.replace(&mut file, "%bb.4(0x7c000000), ", "");
    assert_eq!(outline(&mut client, &file), "IR module, sum [bb.0, bb.4, bb.2]");
    let dump = client.open(DUMP);
    assert_eq!(outline(&mut client, &dump), "After Machine code sinking (machine-sink) [summary]");
}

#[test]
fn workspace_symbols_cover_the_open_files() {
    let (mut client, file) = open(SOURCE);
    let dump = client.open(DUMP);
    let mut find = |query| {
        let found = client.request("workspace/symbol", json!({"query": query}));
        let mut all: Vec<_> =
            items(&found).iter().map(|item| format!("{} {}", item["name"], item["location"]["uri"])).collect();
        all.sort();
        all
    };
    let [sum, summary] = [("sum", &file), ("summary", &dump)].map(|(name, file)| format!("{name:?} {:?}", file.uri));
    assert_eq!(find("smry"), [summary.as_str()]);
    assert_eq!(find("sum"), [sum, summary]);
}

#[test]
fn the_module_the_header_blocks_and_check_lines_fold() {
    let (mut client, file) = open(SOURCE);
    let folds = client.request("textDocument/foldingRange", file.params());
    let fold = |first: u32| items(&folds).iter().find(|fold| fold["startLine"] == first - 1).expect("a fold");
    for (first, last) in [(2, 7), (10, 14), (16, 17), (18, 22), (23, 27)] {
        assert_eq!(fold(first)["endLine"], last - 1);
    }
    assert_eq!(fold(16)["kind"], "comment");
}

#[test]
fn semantic_tokens_count_utf16_units() {
    let (mut client, file) = open(SOURCE);
    let line = file.find("%7 =");
    let params = with(file.params(), "range", file.range(line..line + 1));
    let tokens = client.request("textDocument/semanticTokens/range", params);
    assert_eq!(tokens["data"], json!([19, 4, 2, 1, 1, 0, 14, 4, 0, 0, 0, 5, 4, 2, 0]));
    let whole = client.request("textDocument/semanticTokens/full", file.params());
    assert!(items(&whole["data"]).chunks(5).any(|token| token == &items(&tokens["data"])[5..10]));
}

#[test]
fn completion_fills_in_an_opcode_s_operands() {
    let (mut client, mut file) = open(SOURCE);
    client.replace(&mut file, "COPY ...", "adc32rr");
    let found = client.request("textDocument/completion", file.at("adc32rr<|>"));
    let edit = &found["items"][0]["textEdit"];
    assert_eq!(file.slice(&edit["range"]), "adc32rr");
    assert_eq!(edit["newText"], r"ADC32rr ${1:gr32}, ${2:gr32}, implicit-def \$eflags, implicit \$eflags");
    assert_eq!(found["isIncomplete"], false);
    assert_eq!(client.request("textDocument/completion", file.at("adc32rr"))["isIncomplete"], true);
}

#[test]
fn completion_offers_registers_classes_blocks_flags_and_keys() {
    let (mut client, file) = open(SOURCE);
    for (place, label) in [
        ("CMP32ri %<|>2", "%1"),
        ("$ea<|>x", "$eax"),
        ("%2:gr<|>32", "gr64"),
        ("JCC_1 %bb.<|>4", "%bb.2"),
        ("9, impl<|>icit", "implicit-def"),
        ("tracks<|>Reg", "tracksDebugUserValues"),
    ] {
        let found = client.request("textDocument/completion", file.at(place));
        assert!(items(&found["items"]).iter().any(|item| item["label"] == label), "no `{label}` in {found}");
    }
}

#[test]
fn signature_help_names_the_operand_at_the_cursor() {
    let (mut client, file) = open(SOURCE);
    let help = client.request("textDocument/signatureHelp", file.at("%7, <|>4"));
    assert_eq!(help["signatures"][0]["label"], "gr32 = MOV32rm base, scale, index, displacement, segment");
    assert_eq!(help["activeParameter"], 2);
}

#[test]
fn a_rename_changes_every_mention_or_says_why_not() {
    let (mut client, mut file) = open(SOURCE);
    assert_eq!(file.slice(&client.request("textDocument/prepareRename", file.at("%bb.4"))), "4");
    assert_eq!(client.request("textDocument/prepareRename", file.at("$eax")), Value::Null);
    let clash = client.try_request("textDocument/rename", with(file.at("%7 ="), "newName", json!("1")));
    assert_eq!(clash.unwrap_err()["message"], "%1 is already used in this function.");
    for (place, name) in [("%7 =", "0"), ("%2:", "item"), ("%bb.4", "1")] {
        let edit = client.request("textDocument/rename", with(file.at(place), "newName", json!(name)));
        client.apply(&mut file, &edit);
    }
    assert_eq!(
        file.text,
        SOURCE.replace("%7", "%0").replace("id: 7", "id: 0").replace("%2", "%item").replace("bb.4", "bb.1")
    );
}

#[test]
fn actions_renumber_registers_and_blocks() {
    let (mut client, mut file) = open(SOURCE);
    client.act(&mut file, "name: sum", "Renumber the virtual registers");
    client.act(&mut file, "bb.4:", "Renumber the blocks");
    let changes = [("%7", "%0"), ("id: 7", "id: 0"), ("%2", "%3"), ("%9", "%2"), ("bb.4", "bb.1")];
    assert_eq!(file.text, changes.iter().fold(SOURCE.to_owned(), |text, (old, new)| text.replace(old, new)));
    let left = client.actions(&file, "name: sum");
    assert!(left.iter().all(|action| !action["title"].to_string().contains("Renumber")), "{left:?}");
}

#[test]
fn hovers_describe_opcodes_registers_and_numbers() {
    let (mut client, file) = open(SOURCE);
    for (place, words) in [
        ("= <|>MOV32rm", "latency 5 cycles, reciprocal throughput 0.5, 1 micro-op on `skylake`\n- Ports: `SKLPort23`"),
        ("CMP32ri <|>%2", "class `gr32`, 32 bits"),
        ("CMP32ri <|>%2", "3 uses"),
        ("%bb.4, <|>12", "less (SF ≠ OF)"),
        ("$rip, <|>1", "`[$rip + @total]`"),
        ("$noreg, <|>@total", "`@total = global i32 0`"),
    ] {
        let hover = client.hover(&file, place);
        assert!(hover.contains(words), "no `{words}` in:\n{hover}");
    }
}

#[test]
fn hints_decode_numbers_until_they_are_switched_off() {
    let mut client = Client::without_hints(&["target", "loops", "cost", "pressure"], json!({}));
    let file = client.open(SOURCE);
    expect![[r#"
        successors: %bb.4(0x7c000000), %bb.2(0x04000000)  « 97%, 3%
        %2:gr32 = MOV32rm %7, 4, %1, 16, $noreg :: (load (s32) from %ir.data)  « [%7 + %1*4 + 16]
        JCC_1 %bb.4, 12, implicit $eflags  « if less · back edge 97%
    "#]]
    .assert_eq(&client.hints(&file));
    client.configure(json!({"hints": {"decoding": false}}));
    assert_eq!(client.hints(&file), "");
}

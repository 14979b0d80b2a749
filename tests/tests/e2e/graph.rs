//! The control-flow graph, through `mir/graph` and `mir-lsp graph`.

use mir_lsp_tests::{Client, run, x86_function};
use serde_json::{Value, json};

use crate::loops::NEST;

fn column(list: &Value, key: &str) -> Value {
    list.as_array().expect("a list").iter().map(|item| item[key].clone()).collect()
}

fn draw(args: &[&str], text: &str) -> String {
    let done = run(&[&["graph", "-"], args].concat(), text);
    assert_eq!((done.code, done.stderr.as_str()), (0, ""), "{text}");
    done.stdout
}

fn refusal(args: &[&str], text: &str) -> String {
    let done = run(&[&["graph", "-"], args].concat(), text);
    assert_eq!((done.code, done.stdout.as_str()), (2, ""));
    done.stderr
}

fn chain(blocks: usize) -> String {
    x86_function(&(0..blocks).map(|block| format!("bb.{block}:\n  NOOP\n")).collect::<String>())
}

#[test]
fn the_graph_has_the_nest_its_heat_and_the_lines() {
    let mut client = Client::start();
    let file = client.open(&x86_function(NEST));
    let graph = client.request("mir/graph", file.at("RUN"));
    assert_eq!(column(&graph["blocks"], "name"), json!(["bb.0", "bb.10", "bb.20", "bb.30", "bb.40"]));
    assert_eq!(column(&graph["blocks"], "line"), json!([5, 7, 9, 12, 14]));
    assert_eq!(column(&graph["blocks"], "loop"), json!([null, 0, 1, 0, null]));
    assert_eq!(column(&graph["loops"], "parent"), json!([null, 0]));
    assert_eq!(graph["blocks"][2]["heat"], 1.0);
    assert_eq!(graph["edges"][2], json!({"from": 2, "to": 2, "probability": 0.875, "kind": "back"}));
}

#[test]
fn an_edit_that_jumps_into_a_loop_marks_its_entries_and_badges_the_diagnostic() {
    let mut client = Client::start();
    let mut file = client.open(&x86_function(NEST));
    client.replace(&mut file, "NOOP", "JCC_1 %bb.30, 4, implicit undef $eflags");
    let graph = client.request("mir/graph", file.at("bb.40:"));
    assert_eq!(column(&graph["blocks"], "isIrreducibleEntry"), json!([false, true, false, true, false]));
    assert_eq!(graph["edges"][0]["kind"], "irreducibleEntry");
    assert_eq!(
        column(&column(&graph["blocks"], "findings"), "severity"),
        json!([null, "information", null, null, null])
    );
}

#[test]
fn the_status_and_the_graph_are_about_the_function_at_the_cursor() {
    let mut client = Client::start();
    let file = client.open(&(x86_function(NEST) + "---\nname: g\n...\n"));
    let status = client.request("mir/status", file.at("name: g"));
    assert_eq!([&status["function"], &status["line"], &status["cpu"]], [&json!("g"), &json!(17), &json!("skylake")]);
    assert_eq!(client.request("mir/graph", file.at("name: g"))["blocks"], json!([]));
    let empty = client.open("# nothing\n");
    assert_eq!(client.request("mir/graph", empty.at("nothing")), Value::Null);
}

#[test]
fn each_size_limit_is_stated_and_dot_has_none() {
    let mut client = Client::start();
    let file = client.open(&chain(2001));
    let graph = client.request("mir/graph", file.at("bb.0:"));
    assert!(graph["refusal"].as_str().is_some_and(|text| text.contains("2001 blocks")) && graph["blocks"] == json!([]));
    assert!(refusal(&["--format=svg"], &chain(1001)).contains("SVG is limited to 1000 and 2000; use --format dot"));
    assert_eq!(draw(&["--format=svg"], &chain(1000)).matches("<title>").count(), 1000);
    assert_eq!(draw(&[], &chain(2001)).matches(" -> ").count(), 2000);
}

#[test]
fn dot_nests_a_cluster_for_each_loop() {
    let dot = draw(&[], &x86_function(NEST));
    let skeleton = dot.lines().filter_map(|line| line.split(" [").next()).map(str::trim).skip(4);
    assert_eq!(
        skeleton.take(11).collect::<Vec<_>>().join(" "),
        "b0 b4 subgraph cluster_0 { graph b1 b3 subgraph cluster_1 { graph b2 } }"
    );
    assert_eq!(dot.matches("class=back").count(), 2);
    let saved_on_windows = format!("\u{feff}{}", x86_function(NEST).replace('\n', "\r\n"));
    assert_eq!(draw(&[], &saved_on_windows), dot);
}

#[test]
fn names_stay_text() {
    let text = x86_function(NEST).replace("name: f", r#"name: '"] \N &lt; <script>é'"#);
    assert!(draw(&[], &text).contains(r#"label="\"] \\N &amp;lt; <script>é\n5 blocks"#));
    assert!(draw(&["--format=svg"], &text).contains(r#">"] \N &amp;lt; &lt;script&gt;é</text>"#));
}

#[test]
fn a_file_with_several_functions_needs_a_choice() {
    let text = x86_function(NEST) + "---\nname: g\n...\n";
    assert_eq!(refusal(&[], &text), "error: <stdin>: choose with --function among `f`, `g`\n");
    assert!(refusal(&["--function=h"], &text).contains("there is no function `h`, only `f`, `g`"));
    assert!(draw(&["--function=g", "--format=svg"], &text).contains("0 blocks"));
    assert!(refusal(&[], "# nothing\n").contains("there is no machine function"));
}

#[test]
fn a_dump_is_drawn_after_its_last_pass_or_the_chosen_one() {
    let printing = |pass| {
        format!(
            "# *** IR Dump After {pass} ***:\n# Machine code for function f: IsSSA\n\nbb.0:\n  RET64\n\n\
             # End machine code for function f.\n\n"
        )
    };
    let dump = printing("First Pass (one)") + &printing("Second Pass (two)");
    assert!(draw(&[], &dump).contains("f, after Second Pass"));
    assert!(draw(&["--pass=one"], &dump).contains("f, after First Pass"));
    let longer_name_last = printing("Sink (machine-sink)") + &printing("Late Sink (postra-machine-sink)");
    assert!(draw(&["--pass=machine-sink"], &longer_name_last).contains("f, after Sink"));
    assert!(refusal(&["--pass=three"], &dump).contains("among `one`, `two`"));
}

/// The rectangle of each block, in the picture's own coordinates.
fn block_corners(svg: &str) -> Vec<(f64, f64)> {
    let (mut origin, mut corners) = ((0.0, 0.0), Vec::new());
    for line in svg.lines().filter(|line| line.starts_with("<g ")) {
        let mut numbers = line.split(['(', ')']).nth(1).expect("a translation").split(' ').flat_map(str::parse::<f64>);
        let (x, y) = numbers.next().zip(numbers.next()).expect("two numbers");
        match line.contains("<title>") {
            true => corners.push((origin.0 + x, origin.1 + y)),
            false => origin = (x, y),
        }
    }
    corners
}

#[test]
fn any_graph_is_drawn_with_every_block_and_none_on_top_of_another() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..40 {
        let count = random.usize(1..40);
        let mut block = |number| {
            let successors: Vec<_> =
                (0..random.usize(1..4)).map(|_| format!("%bb.{}", random.usize(..count))).collect();
            format!("bb.{number}:\n  successors: {}\n", successors.join(", "))
        };
        let text = x86_function(&(0..count).map(&mut block).collect::<String>());
        let corners = block_corners(&draw(&["--format=svg"], &text));
        assert_eq!(corners.len(), count, "{text}");
        for (index, a) in corners.iter().enumerate() {
            assert!(corners[..index].iter().all(|b| (a.0 - b.0).abs() >= 148.0 || (a.1 - b.1).abs() >= 40.0), "{text}");
        }
    }
}

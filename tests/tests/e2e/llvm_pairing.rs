//! The instruction diff against the debug locations that `mir-debugify` gives, which the diff is not shown.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use itertools::Itertools;
use mir_lsp_tests::{on_every_core, run_in, tool, workspace};

const TARGETS: [(&str, &str); 7] = [
    ("--target=x86_64-linux-gnu -march=skylake", "scalar.c"),
    ("--target=x86_64-linux-gnu -march=btver2", "vector.c"),
    ("--target=aarch64-linux-gnu -mcpu=cortex-a55", "scalar.c"),
    ("--target=aarch64-linux-gnu -mcpu=neoverse-n1", "vector.c"),
    ("--target=riscv64-linux-gnu -mcpu=sifive-u74", "scalar.c"),
    ("--target=riscv64-linux-gnu -mcpu=sifive-u74", "vector.c"),
    ("--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -fno-unroll-loops", "kernels.cl"),
];

/// Passes add instructions without tags of their own, so the code is tagged afresh after each of these.
const STAGES: [&str; 4] = ["finalize-isel", "rename-independent-subregs", "prologepilog", "block-placement"];

struct Printing {
    function: String,
    pass: String,
    /// Each line without its debug location, and that location's line.
    lines: Vec<(String, Option<u32>)>,
}

fn printings(dump: &str) -> Vec<Printing> {
    let parts = dump.split("*** IR Dump After ").skip(1).filter_map(|part| {
        let pass = part.lines().next()?.rsplit_once('(')?.1.split(')').next()?.to_owned();
        let (function, rest) = part.split_once("# Machine code for function ")?.1.split_once(':')?;
        let untagged = |line: &str| {
            let Some((code, after)) = line.split_once(" debug-location !") else { return (line.to_owned(), None) };
            let (after, place) = after.split_once("; ").unwrap_or((after, ""));
            let tag = place.split(':').nth(1).and_then(|tag| tag.parse().ok()).filter(|&tag| tag != 0);
            let rest = [" ::", " {"].iter().find_map(|start| after.find(start)).map_or("", |at| &after[at..]);
            (code.trim_end_matches(',').to_owned() + rest, tag)
        };
        let lines = rest.split_once("# End machine code")?.0.lines().skip(1).map(untagged).collect();
        Some(Printing { function: function.to_owned(), pass, lines })
    });
    parts.collect()
}

/// The printings of one stage, up to the next.
fn stage(folder: &Path, index: usize) -> Vec<Printing> {
    let start = STAGES[index];
    tool(folder, &format!("llc-22 -stop-before={start} a.ll -o plain.mir"));
    tool(folder, "llc-22 -run-pass=mir-debugify -debugify-level=locations plain.mir -o tagged.mir");
    let stop = STAGES.get(index + 1).map(|next| format!("-stop-after={next}"));
    let mut llc = std::process::Command::new("llc-22");
    llc.args([format!("-start-before={start}"), format!("-print-after={start}")]);
    llc.args(["-print-changed=quiet", "tagged.mir", "-o", "out"]);
    let output = llc.args(stop).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "llc fails after {start}");
    printings(&String::from_utf8_lossy(&output.stderr))
}

/// For each pass, how many instructions survived it, and how many of those are paired with their survivors.
fn score(folder: &Path, all: &[Printing]) -> BTreeMap<String, [u32; 2]> {
    let code = |printing: &Printing| {
        printing.lines.iter().map(|line| line.0.rsplit('\t').next().unwrap().trim().to_owned()).collect_vec()
    };
    let steps =
        all.iter().tuple_windows().filter(|(a, b)| a.function == b.function && code(a) != code(b)).collect_vec();
    let mut tags = [vec![None], vec![None]];
    for (side, file) in ["old.txt", "new.txt"].into_iter().enumerate() {
        let mut lines = Vec::new();
        for (number, &(old, new)) in steps.iter().enumerate() {
            lines.push((format!("# Machine code for function f{number}: TracksLiveness"), None));
            lines.extend([old, new][side].lines.iter().cloned());
            lines.push((format!("# End machine code for function f{number}."), None));
        }
        std::fs::write(folder.join(file), lines.iter().map(|line| format!("{}\n", line.0)).join("")).unwrap();
        tags[side].extend(lines.iter().map(|line| line.1));
    }
    let mut scores = BTreeMap::<_, [u32; 2]>::new();
    if steps.is_empty() {
        return scores;
    }
    let report = run_in(folder, &["diff", "--instructions", "--json", "old.txt", "new.txt"], "").json();
    assert_eq!(report["functions"].as_array().unwrap().len(), steps.len());
    for (function, (old, new)) in report["functions"].as_array().unwrap().iter().zip(steps) {
        let [before, after] = [old, new].map(|it| it.lines.iter().filter_map(|line| line.1).counts());
        let rows = function["code"]["blocks"].as_array().unwrap().iter().flat_map(|it| it["rows"].as_array().unwrap());
        let mut partners = HashMap::new();
        for row in rows.filter(|row| row["status"] != "expanded" && row["status"] != "vacated") {
            let [was, is] = [0, 1].map(|side| tags[side][row[["old", "new"][side]]["line"].as_u64()? as usize]);
            let Some(tag) = was.filter(|tag| before[tag] == 1 && after.contains_key(tag)) else { continue };
            assert!(partners.insert(tag, is).is_none(), "two rows for {row}");
            let score = scores.entry(new.pass.clone()).or_default();
            score[0] += 1;
            score[1] += u32::from(is == was);
        }
        let survivors = before.iter().filter(|&(tag, &count)| count == 1 && after.contains_key(tag));
        assert_eq!(survivors.count(), partners.len(), "an instruction has no row after {}", new.pass);
    }
    scores
}

#[test]
#[ignore = "needs clang-22 and llc-22"]
fn surviving_instructions_are_paired_with_themselves() {
    let results = on_every_core(&TARGETS, |(target, program)| {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        std::fs::copy(workspace().join("tests/programs").join(program), folder.join(program)).unwrap();
        tool(folder, &format!("clang-22 {target} -O2 -fno-discard-value-names -S -emit-llvm {program} -o a.ll"));
        (0..STAGES.len()).flat_map(|index| score(folder, &stage(folder, index))).collect_vec()
    });
    let by_pass = results.into_iter().flatten().into_grouping_map().reduce(|a, _, b| [a[0] + b[0], a[1] + b[1]]);
    let [all, right] = [0, 1].map(|index| by_pass.values().map(|score| score[index]).sum::<u32>());
    for (pass, [all, right]) in by_pass.iter().sorted().filter(|(_, score)| score[0] != score[1]) {
        eprintln!("{pass}: {right} of {all}");
    }
    eprintln!("in all: {right} of {all}");
    assert!(all > 20_000 && 100 * right >= 97 * all);
    for pass in ["machine-scheduler", "postmisched", "register-coalescer", "greedy", "virtregrewriter"] {
        assert!(100 * by_pass[pass][1] >= 97 * by_pass[pass][0], "{pass}");
    }
}

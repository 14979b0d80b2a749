//! Holds `mir-lsp fix` and the quick fixes against live LLVM 22: what they write still verifies.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use mir_lsp_tests::{Client, attempt, on_every_core, require, run_in, tool, workspace};

/// The notes of `fix`. It must have found no reason to hold a fix back.
#[track_caller]
pub(crate) fn fix(folder: &Path, path: &str) -> String {
    let run = run_in(folder, &["fix", "--all-findings", "--allow-stale-checks", path], "");
    let is_trouble = |line: &&str| line.starts_with("error") || line.contains("left out") || line.contains("remain;");
    assert_eq!(run.stderr.lines().filter(is_trouble).collect::<Vec<_>>(), [""; 0]);
    run.stderr
}

pub(crate) fn mir_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("an entry").path());
    let files = entries.flat_map(|path| if path.is_dir() { mir_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|ending| ending == "mir")).collect()
}

pub(crate) fn conformance_cases() -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    let archive = workspace().join("../shared/conformance/cases.tar.xz");
    assert!(archive.is_file(), "this test needs {}; see docs/conformance.md", archive.display());
    require(folder.path(), "tar", &["-xf", archive.to_str().expect("UTF-8")]);
    folder
}

fn is_exhaustive() -> bool {
    std::env::var_os("MIR_LSP_EVERY_FIX").is_some()
}

/// One in `step` of the conformance files, or all of them on request.
pub(crate) fn sampled_cases(step: usize) -> tempfile::TempDir {
    let folder = conformance_cases();
    let files = mir_files(folder.path()).into_iter().sorted().enumerate();
    for (_, file) in files.filter(|(index, _)| index % step != 0 && !is_exhaustive()) {
        fs::remove_file(file).expect("a file");
    }
    folder
}

/// The target options of the first `RUN:` line that calls `llc`. Nothing else is taken from it.
pub(crate) fn target_options(text: &str) -> Vec<String> {
    let parts = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    let commands: String =
        parts.map(|part| part.strip_suffix('\\').map_or(format!("{part}\n"), |part| format!("{part} "))).collect();
    let command = commands.lines().find(|command| command.contains("llc ")).unwrap_or_default();
    let words: Vec<_> = command.split([' ', '\t', '=', '"', '\'']).filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).map(|pair| (pair[0].trim_start_matches('-'), pair[1]));
    let wanted = pairs.filter(|(name, _)| matches!(*name, "mtriple" | "march" | "mcpu" | "mattr"));
    wanted.map(|(name, value)| format!("-{name}={value}")).collect()
}

/// What `llc` prints for `text`, which it verifies in a file beside `file`, without the two empty keys that only an
/// earlier LLVM reads.
pub(crate) fn verify(file: &Path, text: &str) -> Result<String, String> {
    let is_outdated = |line: &str| matches!(line.trim().split_once(':'), Some(("savePoint" | "restorePoint", value)) if value.trim() == "''");
    let (copy, options) = (file.with_extension("verified"), target_options(text));
    fs::write(&copy, text.split_inclusive('\n').filter(|line| !is_outdated(line)).collect::<String>()).expect("a file");
    let mut args = vec!["-x=mir", "-run-pass=none", "-emit-call-site-info", "-verify-machineinstrs", "-o", "-"];
    args.push(copy.to_str().expect("UTF-8"));
    args.extend(options.iter().map(String::as_str));
    attempt(file.parent().expect("a folder"), "llc-22", &args)
}

#[test]
#[ignore = "needs llc-22 and ../shared/conformance"]
fn llvm_accepts_after_the_fix_every_conformance_file_that_it_accepted_before() {
    let folder = sampled_cases(7);
    let read = |file: &PathBuf| fs::read_to_string(file).expect("a text");
    let mut files: Vec<_> = mir_files(folder.path()).into_iter().map(|file| (read(&file), file)).collect();
    fix(folder.path(), ".");
    files.retain(|(before, file)| *before != read(file));
    let mut again = vec!["fix", "--all-findings", "--allow-stale-checks", "--diff"];
    again.extend(files.iter().map(|(_, file)| file.to_str().expect("UTF-8")));
    assert_eq!(run_in(folder.path(), &again, "").stdout, "", "a second run finds more to fix");

    let verdicts = on_every_core(&files, |(before, file)| {
        let name = file.to_str().expect("UTF-8");
        verify(file, &read(file)).map(drop).map_err(|complaint| {
            let lines = complaint.lines().filter(|line| line.contains("error") || line.starts_with(['*', '-']));
            verify(file, before).ok().map(|_| format!("{name}:\n{}", lines.take(6).collect::<Vec<_>>().join("\n")))
        })
    });
    let accepted = verdicts.iter().flatten().count();
    let broken: Vec<_> = verdicts.into_iter().filter_map(|verdict| verdict.err().flatten()).collect();
    eprintln!("{} files changed, {accepted} accepted, {} broken", files.len(), broken.len());
    assert!(broken.is_empty(), "{}", broken.join("\n\n"));
    assert!(accepted >= 50, "only {accepted} fixed files were put to the test");
}

/// How badly `llc` takes a text: the verifier's count of errors, or the most for one that it cannot read.
fn badness(verdict: &Result<String, String>) -> usize {
    match verdict.as_ref().map_err(|complaint| complaint.matches("*** Bad machine code").count()) {
        Ok(_) => 0,
        Err(0) => usize::MAX,
        Err(errors) => errors,
    }
}

/// The code, title and resulting text of each quick fix in `text`. Of those for valid code, which a file may have
/// hundreds of, only the first `few` of each code are taken.
fn quick_fixes(client: &mut Client, text: &str, few: usize) -> Vec<(String, String, String)> {
    let file = client.open(text);
    let (mut fixes, mut seen, mut counts) = (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for found in client.diagnostics(&file) {
        let code = found["code"].as_str().expect("a code").to_owned();
        let count = counts.entry(code.clone()).or_insert(0);
        if found["severity"].as_u64() > Some(2) && *count >= few {
            continue;
        }
        let mut params = file.params();
        params["range"] = found["range"].clone();
        params["context"] = serde_json::json!({"diagnostics": [], "only": ["quickfix"]});
        for action in client.request("textDocument/codeAction", params).as_array().expect("actions") {
            if seen.insert(action["edit"].to_string()) {
                *count += 1;
                fixes.push((code.clone(), action["title"].to_string(), file.edited(&action["edit"])));
            }
        }
    }
    client.notify("textDocument/didClose", file.params());
    fixes
}

#[test]
#[ignore = "needs llc-22 and ../shared/conformance"]
fn no_quick_fix_makes_a_conformance_file_worse_for_llvm() {
    let folder = sampled_cases(7);
    let few = if is_exhaustive() { usize::MAX } else { 1 };
    let mut texts = BTreeSet::new();
    let mut files = mir_files(folder.path());
    files.retain(|file| texts.insert(fs::read(file).expect("a file")));
    let verdicts = on_every_core(&files.chunks(50).collect::<Vec<_>>(), |files| {
        let mut client = Client::start();
        let mut verdicts = Vec::new();
        for (file, text) in files.iter().filter_map(|file| Some((file, fs::read_to_string(file).ok()?))) {
            let before = std::cell::LazyCell::new(|| badness(&verify(file, &text)));
            for (code, title, fixed) in quick_fixes(&mut client, &text, few) {
                let verdict = verify(file, &fixed);
                let is_worse = verdict.is_err() && badness(&verdict) > *before;
                let harm = is_worse.then(|| format!("{}: {title}\n{:.600}", file.display(), format!("{verdict:?}")));
                verdicts.push((code, verdict.is_ok(), harm));
            }
        }
        verdicts
    })
    .concat();
    let accepted: Vec<_> = verdicts.iter().filter(|(_, is_accepted, _)| *is_accepted).map(|(code, ..)| code).collect();
    let codes = BTreeSet::from_iter(&accepted);
    let harms: Vec<_> = verdicts.iter().filter_map(|(.., harm)| harm.as_deref()).collect();
    eprintln!("{} fixes, {} accepted, {} harmful; for {codes:?}", verdicts.len(), accepted.len(), harms.len());
    assert!(harms.is_empty(), "{}", harms.join("\n\n"));
    assert!(codes.len() >= 10, "only the fixes for {codes:?} were put to the test");
}

#[test]
#[ignore = "needs clang-22, opt-22 and llc-22"]
fn llvm_accepts_each_hoisted_invariant() {
    const SOURCE: &str = "
        void scale(float *a, float x, float y, int n) { for (int i = 0; i < n; i++) a[i] *= x / (y + 1); }
        long sum(long *a, long k, int n) { long s = 0; for (int i = 0; i < n; i++) s += a[i] ^ k * k * k * k; return s; }
        void rows(double *a, double x, int m, int n) {
          for (int j = 0; j < m; j++) for (int i = 0; i < n; i++) if (a[i] > 0) a[j * n + i] = x / j / 3;
        }";
    let folder = tempfile::tempdir().unwrap();
    let (folder, mut client) = (folder.path(), Client::start());
    fs::write(folder.join("a.c"), SOURCE).unwrap();
    for triple in ["x86_64", "aarch64", "riscv64"] {
        tool(
            folder,
            &format!("clang-22 --target={triple}-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm a.c"),
        );
        tool(folder, "opt-22 -passes=sroa,simplifycfg,loop-rotate -S a.ll -o b.ll");
        let text = tool(folder, "llc-22 -disable-lsr -stop-before=early-machinelicm b.ll -o -");
        let fixes = quick_fixes(&mut client, &text, usize::MAX);
        let hoists: Vec<_> = fixes.iter().filter(|fix| fix.1.contains("Hoist")).collect();
        assert!(hoists.len() >= 3, "{triple}: {} hoists", hoists.len());
        for (_, title, fixed) in hoists {
            assert_eq!(verify(&folder.join("a.mir"), fixed).err(), None, "{triple}: {title}");
        }
    }
}

//! Holds `mir-lsp fix` against live LLVM 22: what it writes still verifies, and still computes the same.

use std::fs;
use std::path::{Path, PathBuf};

use mir_lsp_tests::{attempt, require, run_in, workspace};

/// The notes of `fix`. It must have found no reason to hold a fix back.
#[track_caller]
fn fix(folder: &Path, path: &str) -> String {
    let run = run_in(folder, &["fix", path], "");
    let is_trouble = |line: &&str| line.starts_with("error") || line.contains("left out") || line.contains("remain;");
    assert_eq!(run.stderr.lines().filter(is_trouble).collect::<Vec<_>>(), [""; 0]);
    run.stderr
}

fn on_every_core<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let (cores, work) = (std::thread::available_parallelism().map_or(1, usize::from), &work);
    std::thread::scope(|scope| {
        let share = |core| scope.spawn(move || items.iter().skip(core).step_by(cores).map(work).collect::<Vec<_>>());
        let threads: Vec<_> = (0..cores).map(share).collect();
        threads.into_iter().flat_map(|thread| thread.join().expect("no failure")).collect()
    })
}

fn mir_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("an entry").path());
    let files = entries.flat_map(|path| if path.is_dir() { mir_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|ending| ending == "mir")).collect()
}

/// The target options of the first `RUN:` line that calls `llc`. Nothing else is taken from it.
fn target_options(text: &str) -> Vec<String> {
    let parts = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    let commands: String =
        parts.map(|part| part.strip_suffix('\\').map_or(format!("{part}\n"), |part| format!("{part} "))).collect();
    let command = commands.lines().find(|command| command.contains("llc ")).unwrap_or_default();
    let words: Vec<_> = command.split([' ', '\t', '=', '"', '\'']).filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).map(|pair| (pair[0].trim_start_matches('-'), pair[1]));
    let wanted = pairs.filter(|(name, _)| matches!(*name, "mtriple" | "march" | "mcpu" | "mattr"));
    wanted.map(|(name, value)| format!("-{name}={value}")).collect()
}

/// Verifies `text` in a file beside `file`, without the two empty keys that only an earlier LLVM reads.
fn verify(file: &Path, text: &str) -> Result<String, String> {
    let is_outdated = |line: &str| matches!(line.trim().split_once(':'), Some(("savePoint" | "restorePoint", value)) if value.trim() == "''");
    let (copy, options) = (file.with_extension("verified"), target_options(text));
    fs::write(&copy, text.split_inclusive('\n').filter(|line| !is_outdated(line)).collect::<String>()).expect("a file");
    let mut args = vec!["-x=mir", "-run-pass=none", "-verify-machineinstrs", "-o", "/dev/null"];
    args.push(copy.to_str().expect("UTF-8"));
    args.extend(options.iter().map(String::as_str));
    attempt(file.parent().expect("a folder"), "llc-22", &args)
}

#[test]
#[ignore = "needs llc-22 and ../shared/conformance"]
fn llvm_accepts_after_the_fix_every_conformance_file_that_it_accepted_before() {
    let folder = tempfile::tempdir().expect("a folder");
    let archive = workspace().join("../shared/conformance/cases.tar.xz");
    require(folder.path(), "tar", &["-xf", archive.to_str().expect("UTF-8")]);
    let read = |file: &PathBuf| fs::read_to_string(file).expect("a text");
    let mut files: Vec<_> = mir_files(folder.path()).into_iter().map(|file| (read(&file), file)).collect();
    fix(folder.path(), ".");
    files.retain(|(before, file)| *before != read(file));
    let mut again = vec!["fix", "--diff"];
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
    assert!(accepted >= 200, "only {accepted} fixed files were put to the test");
}

/// Compiles a program up to each of `passes`, and finishes it with and without the fixes. Returns the notes of `fix`.
fn compare_runs(program: &str, cpu: &str, is_optimised: bool, selector: &[&str], passes: &[&str]) -> String {
    let folder = tempfile::tempdir().expect("a folder");
    let (folder, source) = (folder.path(), workspace().join("tests/programs").join(program));
    let (source, march) = (source.to_str().expect("UTF-8"), format!("-march={cpu}"));
    let clang = ["-O2", "-g", "-ffp-contract=off", &march, "-S", "-emit-llvm", source, "-o", "p.ll"];
    if is_optimised {
        require(folder, "clang-22", &clang);
    } else {
        // With only its variables in registers, the code keeps the repeats that its source has.
        require(folder, "clang-22", &[&clang[..], &["-Xclang", "-disable-llvm-passes"]].concat());
        require(folder, "opt-22", &["-passes=sroa", "-S", "p.ll", "-o", "p.ll"]);
    }
    let llc = |args: &[&str]| require(folder, "llc-22", &[&["-relocation-model=pic"], selector, args].concat());
    let mut notes = String::new();
    for pass in passes {
        let finish = || {
            llc(&[&format!("-start-before={pass}"), "-verify-machineinstrs", "-filetype=obj", "p.mir", "-o", "p.o"]);
            require(folder, "clang-22", &["p.o", "-o", "p"]);
            require(folder, folder.join("p").to_str().expect("UTF-8"), &[])
        };
        llc(&[&format!("-stop-before={pass}"), "p.ll", "-o", "p.mir"]);
        let (expected, said) = (finish(), fix(folder, "p.mir"));
        let case = format!("{program} for {cpu} before {pass}, optimised: {is_optimised}\n{said}");
        assert!(expected.lines().count() >= 100 && !said.contains("left alone"), "{case}");
        assert!(said.contains("nothing to fix") || finish() == expected, "the results differ: {case}");
        notes += &said;
    }
    notes
}

/// In SSA form, then without PHIs, then allocated: before LLVM's domain pass, and after it, where nothing undoes a fix.
const PASSES: &[&str] = &["machine-cse", "register-coalescer", "x86-execution-domain-fix", "break-false-deps"];

fn cases() -> Vec<(&'static str, bool)> {
    let flags = fs::read_to_string("/proc/cpuinfo").expect("a Linux host");
    let cpus = [("nehalem", "sse4_2"), ("haswell", "avx2"), ("skylake-avx512", "avx512vl")];
    let runnable: Vec<_> = cpus.into_iter().filter(|(_, flag)| flags.contains(flag)).collect();
    assert!(!runnable.is_empty(), "this needs an x86-64 host");
    runnable.into_iter().flat_map(|(cpu, _)| [(cpu, false), (cpu, true)]).collect()
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22 and an x86-64 Linux host"]
fn a_scalar_program_prints_the_same_after_the_fix() {
    let notes =
        on_every_core(&cases(), |&(cpu, is_optimised)| compare_runs("scalar.c", cpu, is_optimised, &[], PASSES));
    assert!(notes.concat().contains("chains: Remove"), "{notes:?}");
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22 and an x86-64 Linux host"]
fn generic_code_prints_the_same_after_the_fix() {
    let passes = ["legalizer", "regbankselect", "instruction-select"];
    let notes = compare_runs("generic.c", "x86-64", false, &["-global-isel"], &passes);
    assert!(notes.contains("chains: Remove"), "{notes}");
}

#[test]
#[ignore = "needs clang-22, opt-22, llc-22 and an x86-64 Linux host"]
fn a_vector_program_prints_the_same_after_the_fix() {
    let notes =
        on_every_core(&cases(), |&(cpu, is_optimised)| compare_runs("vector.c", cpu, is_optimised, &[], PASSES));
    assert!(notes.concat().contains("common subexpression") && notes.concat().contains("crossing"), "{notes:?}");
}

//! What the manual and the help show is what the program does.

use std::fs;
use std::path::{Path, PathBuf};

use mir_lsp_tests::{run, run_in, workspace};

fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "docs/guides", "docs/reference", "examples"].map(|it| workspace().join(it));
    let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `…` stands for any text.
fn shows(output: &str, sample: &str) -> bool {
    sample.split('…').map(words).try_fold(output, |rest, piece| Some(rest.split_once(&piece)?.1)).is_some()
}

/// What a terminal would show.
fn output_of(command: &str, folder: &Path) -> String {
    match command.split(' ').collect::<Vec<_>>()[..] {
        ["cp", from, to] => fs::copy(folder.join(from), folder.join(to)).map(|_| String::new()).unwrap(),
        ["mir-lsp", ref arguments @ ..] => {
            let done = run_in(folder, arguments, "");
            done.stdout + &done.stderr
        }
        _ => panic!("cannot run `{command}`"),
    }
}

/// The `console` blocks of a page run in order, in a folder that holds the examples.
#[test]
fn the_samples_are_real_output() {
    let (mut count, mut stale) = (0, String::new());
    for page in pages() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("examples")).unwrap();
        for example in workspace().join("examples").read_dir().unwrap().map(Result::unwrap) {
            fs::copy(example.path(), folder.path().join("examples").join(example.file_name())).unwrap();
        }
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text.split("```console").skip(1).map(|block| block.split_once("```").unwrap().0);
        for sample in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, sample) = sample.split_once('\n').unwrap_or((sample, ""));
            let output = output_of(command, folder.path());
            if !shows(&words(&output), sample) {
                stale += &format!("{}: `{command}` prints\n{output}\n", page.display());
            }
            count += 1;
        }
    }
    assert!(count >= 15 && stale.is_empty(), "{stale}");
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept =
            heading.trim_start_matches(['#', ' ']).replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for link in
            text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0).filter(|it| !it.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            if !target.exists() || !heading.is_empty() && !fs::read_to_string(target).is_ok_and(has_heading) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn a_shell_learns_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = run(&["completions", shell], "").stdout;
        assert!(script.contains("simplify") && script.contains("deny-warnings"), "{script}");
    }
    assert_eq!(run(&["completions", "cmd"], "").code, 2);
}

//! What the manual and the help show is what the program does.

use mir_lsp_tests::{run, run_in, workspace};

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `…` stands for any text.
fn shows(output: &str, sample: &str) -> bool {
    sample.split('…').map(words).try_fold(output, |rest, piece| Some(rest.split_once(&piece)?.1)).is_some()
}

/// A sample is a `console` block with one command.
#[test]
fn the_samples_are_real_output() {
    let pages = workspace().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([workspace().join("README.md")]).filter(|path| path.extension().unwrap() == "md");
    let (mut count, mut stale) = (0, String::new());
    for page in pages {
        for block in std::fs::read_to_string(&page).unwrap().split("```console\n$ mir-lsp ").skip(1) {
            let (command, sample) = block.split_once("```").unwrap().0.split_once('\n').unwrap();
            let output = run_in(workspace(), &command.split(' ').collect::<Vec<_>>(), "").stdout;
            if !shows(&words(&output), sample) {
                stale += &format!("{}: `{command}` prints\n{output}\n", page.display());
            }
            count += 1;
        }
    }
    assert!(count >= 6 && stale.is_empty(), "{stale}");
}

#[test]
fn a_shell_learns_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = run(&["completions", shell], "").stdout;
        assert!(script.contains("simplify") && script.contains("deny-warnings"), "{script}");
    }
    assert_eq!(run(&["completions", "cmd"], "").code, 2);
}

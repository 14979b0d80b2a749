//! What the manual and the help show is what the program does.

use mir_lsp_tests::{run, run_in, workspace};

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A sample is a `console` block with one command. `…` stands for any text.
#[test]
fn the_samples_are_real_output() {
    let pages = workspace().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([workspace().join("README.md")]).filter(|path| path.extension().unwrap() == "md");
    let mut count = 0;
    for page in pages {
        for block in std::fs::read_to_string(&page).unwrap().split("```console\n$ mir-lsp ").skip(1) {
            let (command, sample) = block.split_once("```").unwrap().0.split_once('\n').unwrap();
            let output = words(&run_in(workspace(), &command.split(' ').collect::<Vec<_>>(), "").stdout);
            let mut rest = output.as_str();
            for piece in sample.split('…').map(words) {
                let found = rest.split_once(&piece);
                rest = found.unwrap_or_else(|| panic!("{}: `{command}` lacks {piece:?} in {rest:?}", page.display())).1;
            }
            count += 1;
        }
    }
    assert!(count >= 6);
}

#[test]
fn a_shell_learns_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script = run(&["completions", shell], "").stdout;
        assert!(script.contains("simplify") && script.contains("deny-warnings"), "{script}");
    }
    assert_eq!(run(&["completions", "cmd"], "").code, 2);
}

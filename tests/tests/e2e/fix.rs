//! `mir-lsp fix`.

use std::fs;

use expect_test::expect;
use mir_lsp_tests::{require, run, run_in, x86_function};
use tempfile::TempDir;

fn before() -> String {
    x86_function(
        "
        bb.0:
          liveins: $edi
          %9:gr32 = COPY $edi
          %0:gr32 = NOT32r %9 ; première
          %1:gr32 = NOT32r %9
          RET 0, implicit %0, implicit %1",
    )
}

fn after() -> String {
    before().replace("    %1:gr32 = NOT32r %9\n", "").replace("%1", "%0")
}

fn folder_with(text: &str) -> TempDir {
    let folder = tempfile::tempdir().expect("a folder");
    fs::write(folder.path().join("a.mir"), text).expect("a file");
    folder
}

fn read(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join("a.mir")).expect("a file")
}

#[test]
fn a_file_keeps_its_comments_line_ends_and_byte_order_mark() {
    let as_saved = |text: String| format!("\u{feff}{}", text.replace('\n', " \r\n"));
    let folder = folder_with(&as_saved(before()));
    let first = run_in(folder.path(), &["fix", "a.mir"], "");
    assert_eq!(
        (first.code, &*first.stdout, &*first.stderr),
        (0, "", "a.mir:3: f: Remove 1 common subexpression (no gain: MachineCSE would do so too)\n")
    );
    assert_eq!(read(&folder), as_saved(after()));
    assert_eq!(run_in(folder.path(), &["fix", "a.mir"], "").stderr, "a.mir: nothing to fix\n");
}

#[test]
fn a_diff_changes_no_file() {
    let folder = folder_with(&before());
    expect![[r#"
        --- a.mir
        +++ a.mir
        @@ -7,6 +7,5 @@
             liveins: $edi
             %9:gr32 = COPY $edi
             %0:gr32 = NOT32r %9 ; première
        -    %1:gr32 = NOT32r %9
        -    RET 0, implicit %0, implicit %1
        +    RET 0, implicit %0, implicit %0
         ...
    "#]]
    .assert_eq(&run_in(folder.path(), &["fix", "--diff", "a.mir"], "").stdout);
    assert_eq!(read(&folder), before());
}

#[test]
fn standard_input_comes_back_whole_whether_or_not_it_changes() {
    let coloured = |text: String| text.replace("première", "\u{1b}[1mbold");
    assert_eq!(run(&["fix", "-"], coloured(before())).stdout, coloured(after()));
    assert_eq!(run(&["fix", "-"], after()).stdout, after());
}

#[test]
fn a_function_with_an_error_is_named_and_the_others_are_fixed() {
    let broken = before().replace("name: f", "name: g").replace("RET 0,", "RET 0,,");
    let folder = folder_with(&(before() + &broken));
    let run = run_in(folder.path(), &["fix", "a.mir"], "");
    assert_eq!(read(&folder), after() + &broken);
    assert!(run.code == 1 && run.stderr.contains("a.mir:23: g: left alone because of this error: "), "{run:?}");
}

#[test]
fn a_dump_is_left_alone() {
    let dump = "# Machine code for function f: IsSSA, TracksLiveness\n\nbb.0:\n  %0:gr32 = MOV32ri 7\n  \
                %1:gr32 = MOV32ri 7\n  RET 0, implicit %1:gr32\n\n# End machine code for function f.\n";
    let run = run(&["fix", "-"], dump);
    assert_eq!(
        (&*run.stdout, &*run.stderr),
        (dump, "<stdin>: left alone, as LLVM cannot read a dump or pasted text back\n")
    );
}

#[test]
fn a_missing_file_is_named_and_the_others_are_fixed() {
    let folder = folder_with(&before());
    let run = run_in(folder.path(), &["fix", "gone.mir", "."], "");
    assert!(run.code == 2 && run.stderr.contains("cannot read gone.mir"), "{run:?}");
    assert_eq!(read(&folder), after());
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_its_file_is_replaced_whole_with_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder_with(&before());
    let (file, link) = (folder.path().join("a.mir"), folder.path().join("link.mir"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o754)).expect("permissions");
    symlink("a.mir", &link).expect("a link");
    let reader = fs::File::open(&file).expect("a file");
    assert_eq!(run_in(folder.path(), &["fix", "link.mir"], "").code, 0);
    assert!(link.is_symlink());
    assert_eq!(read(&folder), after());
    assert_eq!(file.metadata().expect("a file").permissions().mode() & 0o777, 0o754);
    assert_eq!(std::io::read_to_string(reader).expect("a text"), before(), "the file was written in place");
    assert_eq!(fs::read_dir(folder.path()).expect("a folder").count(), 2);
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = folder_with(&before());
    let file = folder.path().join("a.mir");
    let mut permissions = file.metadata().expect("a file").permissions();
    permissions.set_readonly(true);
    fs::set_permissions(file, permissions).expect("permissions");
    let run = run_in(folder.path(), &["fix", "a.mir"], "");
    assert!(run.code == 2 && run.stderr.contains("cannot write a.mir: it is read-only"), "{run:?}");
    assert_eq!(read(&folder), before());
}

#[cfg(unix)]
#[test]
fn a_link_out_of_a_folder_is_not_followed() {
    let (outside, folder) = (folder_with(&before()), folder_with(&before()));
    std::os::unix::fs::symlink(outside.path().join("a.mir"), folder.path().join("out.mir")).expect("a link");
    std::os::unix::fs::symlink("a.mir", folder.path().join("in.mir")).expect("a link");
    let run = run_in(folder.path(), &["fix", "."], "");
    assert!(run.code == 0 && run.stderr.contains("out.mir: left alone, as it is a link"), "{run:?}");
    assert_eq!((read(&outside), read(&folder)), (before(), after()));
}

#[cfg(unix)]
#[test]
fn an_interruption_leaves_whole_files_and_no_others() {
    use std::process::{Command, Stdio};

    let folder = folder_with(&before());
    for number in 0..500 {
        fs::write(folder.path().join(format!("b{number}.mir")), before()).expect("a file");
    }
    let mut command = Command::new(mir_lsp_tests::binary());
    let mut child = command.args(["fix", "."]).current_dir(&folder).stderr(Stdio::null()).spawn().expect("it starts");
    while read(&folder) == before() && child.try_wait().expect("a status").is_none() {
        std::thread::yield_now();
    }
    _ = mir_lsp_tests::attempt(folder.path(), "sh", &["-c", &format!("kill -INT {}", child.id())]);
    child.wait().expect("it ends");
    let files = fs::read_dir(&folder).expect("a folder").flatten();
    let texts: Vec<_> = files.map(|file| fs::read_to_string(file.path()).expect("a text")).collect();
    assert_eq!(texts.len(), 501);
    assert!(texts.iter().all(|text| *text == before() || *text == after()));
}

#[test]
#[ignore = "needs patch and git"]
fn the_diff_is_a_patch_that_applies() {
    let saved: [fn(String) -> String; 4] = [
        |text| text.replace("première", "\u{1b}[1m\u{9b}0m"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.trim_end().to_owned(),
    ];
    for (name, as_saved) in ["a b.mir", "größe.mir", "\"a\tb\\.mir", "a.mir"].into_iter().zip(saved) {
        for (tool, args) in [("patch", &["--binary", "-p0", "-i", "p"][..]), ("git", &["apply", "-p0", "p"])] {
            let folder = tempfile::tempdir().expect("a folder");
            fs::write(folder.path().join(name), as_saved(before())).expect("a file");
            fs::write(folder.path().join("p"), run_in(folder.path(), &["fix", "--diff", name], "").stdout)
                .expect("a file");
            require(folder.path(), tool, args);
            assert_eq!(
                fs::read_to_string(folder.path().join(name)).expect("a file"),
                as_saved(after()),
                "{tool} {name}"
            );
        }
    }
}

#[test]
fn a_function_with_check_lines_is_named_and_fixed_only_on_request() {
    let checked = |text: String| text.replace("    RET", "    ; CHECK: NOT32r\n    RET");
    let refused = run(&["fix", "-"], checked(before()));
    assert_eq!((refused.code, refused.stdout), (0, checked(before())));
    assert!(refused.stderr.contains("f: left alone, as its check lines would be stale; --allow-stale-checks"));
    assert_eq!(run(&["fix", "--allow-stale-checks", "-"], checked(before())).stdout, checked(after()));
}

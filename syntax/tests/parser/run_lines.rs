//! `RUN:` lines.

use mir_syntax::run_lines;

#[test]
fn options_take_either_spelling_and_continue_over_lines() {
    let runs = run_lines(
        "# RUN: opt -mtriple=arm %s
# RUN: not llc --mtriple aarch64 -mcpu=a57 -mattr=+sve \\
# RUN:   -mattr=-neon -run-pass=a,b %s | FileCheck --check-prefixes=X,Y %s
# RUN: llc -march=x86-64 -mcpu=%cpu %s | FileCheck %s
# no RUN: llc -mtriple=mips",
    );
    let [first, second] = &runs[..] else { panic!("{runs:?}") };
    assert_eq!(
        (first.triple.as_deref(), first.cpu.as_deref(), &*first.features),
        (Some("aarch64"), Some("a57"), "+sve,-neon")
    );
    assert_eq!([first.passes.join(" "), first.check_prefixes.join(" ")], ["a b", "X Y"]);
    assert_eq!((second.march.as_deref(), second.cpu.as_deref()), (Some("x86-64"), None));
    assert_eq!(second.check_prefixes, ["CHECK"]);
}

//! `RUN:` lines.

use mir_syntax::lit::{self, RunLine};

fn run_lines(text: &str) -> Vec<RunLine> {
    lit::run_lines(lit::directives(text).iter().map(|directive| (directive.range, directive)))
}

fn cpus(text: &str) -> Vec<String> {
    run_lines(text).into_iter().map(|run| run.cpu.unwrap_or_default()).collect()
}

#[test]
fn a_definition_holds_until_it_is_redefined_and_may_use_an_earlier_one() {
    let text = "# DEFINE: %{cpu} = znver2
# DEFINE: %{compile} = llc \\
# DEFINE:   -mcpu=%{cpu} %s
# RUN: %{compile}
# REDEFINE: %{cpu} = haswell
# RUN: %{compile}";
    assert_eq!(cpus(text), ["znver2", "haswell"]);
}

#[test]
fn definitions_that_double_one_another_stop_growing() {
    let chain: String = (1..64).map(|n| format!("# DEFINE: %{{d{n}}} = %{{d{0}}} %{{d{0}}}\n", n - 1)).collect();
    assert_eq!(cpus(&format!("{chain}# RUN: llc -mcpu=atom %{{d63}}")), ["atom"]);
}

#[test]
fn each_call_in_a_command_has_its_own_options() {
    let text = r#"# RUN: rm -rf %t && llc "-mcpu=atom" %s; llc -mcpu='k8' %s|FileCheck %s && llc -mcpu=native %s"#;
    assert_eq!(cpus(text), ["atom", "k8", ""]);
    assert_eq!(run_lines(text).iter().map(|run| run.check_prefixes.len()).collect::<Vec<_>>(), [0, 1, 0]);
}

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

//! Where the cycles go.

use expect_test::expect;
use itertools::Itertools;

use super::iterations::in_loop;
use crate::Hints;
use crate::testing::{document, hinted_lines};

const CHAIN: &str =
    "%1:gr32 = PHI %0, %bb.0, %3, %bb.1\n%2:gr32 = IMUL32rri %1, 3\n%3:gr32 = NOT32r %2\n%4:gr32 = NOT32r %0";

fn marks(cpu: &str, body: &str) -> String {
    hinted_lines(&document(&in_loop(cpu, body)), Hints::BOTTLENECKS)
}

#[test]
fn a_chain_is_marked_with_the_next_bound() {
    expect![[r#"
        bb.1:  « without this chain, 1 cycle
        %2:gr32 = IMUL32rri %1, 3  « chain +3
        %3:gr32 = NOT32r %2  « chain +1
    "#]]
    .assert_eq(&marks("skylake", CHAIN));
}

#[test]
fn the_next_bound_may_be_another_chain() {
    let other = "$xmm0 = MULPSrr $xmm0, $xmm1, implicit $mxcsr\n$xmm0 = MULPSrr $xmm0, $xmm1, implicit $mxcsr";
    assert!(marks("skylake", &format!("{CHAIN}\n{other}")).contains("without this chain, 4 cycles"));
}

#[test]
fn the_busiest_unit_is_marked_on_those_that_load_it() {
    expect![[r#"
        bb.1:  « without that limit, 1 cycle
        %1:gr32 = IMUL32rri %0, 3  « SKLPort1 +1
        %3:gr32 = IMUL32rri %0, 5  « SKLPort1 +1
    "#]]
    .assert_eq(&marks("skylake", "%1:gr32 = IMUL32rri %0, 3\n%2:gr32 = NOT32r %0\n%3:gr32 = IMUL32rri %0, 5"));
}

#[test]
fn a_stall_names_the_line_that_computes_and_not_a_copy() {
    let body = "%1:gr32 = IMUL32rri %0, 3\n%2:gr32 = COPY %1\n%3:gr32 = NOT32r %2";
    let document = document(&in_loop("atom", body));
    let line = document.text().lines().position(|it| it.contains("IMUL")).unwrap() + 1;
    let marks = hinted_lines(&document, Hints::BOTTLENECKS);
    assert!(
        marks.contains("%3:gr32 = NOT32r %2  « waits ") && marks.contains(&format!(" cycles for line {line}\n")),
        "{marks}"
    );
}

#[test]
fn a_timeline_shows_three_iterations_before_allocation() {
    let [timeline] = &crate::timelines(&document(&in_loop("skylake", CHAIN)), 0, |_| 0)[..] else { panic!() };
    let rows = timeline.rows.iter().map(|it| format!("{} {} {} {}\n", it.text, it.dispatch, it.start, it.finish));
    expect![[r#"
        %2 = IMUL32rri 0 0 3
        %3 = NOT32r 0 3 4
        %4 = NOT32r 0 0 1
        JCC_1 0 0 1
        %2 = IMUL32rri 0 4 7
        %3 = NOT32r 0 7 8
        %4 = NOT32r 1 1 2
        JCC_1 1 1 2
        %2 = IMUL32rri 1 8 11
        %3 = NOT32r 1 11 12
        %4 = NOT32r 1 1 2
        JCC_1 1 1 2
    "#]]
    .assert_eq(&rows.format("").to_string());
}

//! The scoreboard's laws, on random functions and edits.

use std::fmt::Write;

use mir_passes::cost::Region;
use proptest::collection::vec;
use proptest::prelude::*;

use super::edited;
use crate::testing::document;

const OPERATIONS: [&str; 6] = ["NOT32r", "BSWAP32r", "POPCNT32rr", "COPY", "MOV32rr", "ACME"];

#[derive(Clone, Debug)]
enum Line {
    Label,
    Branch(usize),
    /// An operation, a register, and perhaps a marked region.
    Instr(usize, usize, Option<usize>),
}

fn line() -> impl Strategy<Value = Line> {
    prop_oneof![
        1 => Just(Line::Label),
        1 => (0..8_usize).prop_map(Line::Branch),
        4 => (0..OPERATIONS.len(), 0..6_usize, proptest::option::of(0..3_usize)).prop_map(|(a, b, c)| Line::Instr(a, b, c)),
    ]
}

/// A second spelling has other numbers, kill flags and comments, and names its regions differently.
fn source(lines: &[Line], is_respelt: bool) -> String {
    let number = |number: usize| if is_respelt { 99 - number } else { number };
    let (killed, note, name) = if is_respelt { ("killed ", " ; a note", "other") } else { ("", "", "region") };
    let blocks = 1 + lines.iter().filter(|line| matches!(line, Line::Label)).count();
    let (mut text, mut block) = (format!("bb.{}:\n", number(0)), 0);
    for (index, line) in lines.iter().enumerate() {
        _ = match *line {
            Line::Label => {
                block += 1;
                writeln!(text, "bb.{}:", number(block))
            }
            Line::Branch(to) => writeln!(text, "  JCC_1 %bb.{}, 5, implicit {killed}$eflags", number(to % blocks)),
            Line::Instr(operation, input, region) => {
                let marker = region.map(|region| format!(" ; mir-region {name}{region}")).unwrap_or_default();
                let (result, input) = (number(index), number(input));
                writeln!(text, "  %{result}:gr32 = {} {killed}%{input}{note}{marker}", OPERATIONS[operation])
            }
        };
    }
    text
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    #[test]
    fn after_minus_before_is_the_change_in_the_total(
        old in vec(line(), 0..40),
        edits in vec((0..40_usize, proptest::option::of(line())), 1..10),
        is_respelt: bool,
    ) {
        let mut new = old.clone();
        for (at, inserted) in edits {
            match inserted {
                Some(line) => new.insert(at.min(new.len()), line),
                None if at < new.len() => _ = new.remove(at),
                None => {}
            }
        }
        let (old, new) = (document(&source(&old, false)), document(&source(&new, is_respelt)));
        let comparison = new.compare(0, &old, 0);
        for region in comparison.current.regions() {
            let (score, change) = (comparison.score(region), comparison.change(region));
            prop_assert!((score.after.cost - score.before.cost - change.delta()).abs() < 1e-6);
            prop_assert_eq!(score.after.unknown + change.old.unknown, score.before.unknown + change.new.unknown);
            if region != Region::Function {
                let takes_other_time = change.times.is_some_and(|(old, new)| (new.cycles - old.cycles).abs() >= 0.005);
                prop_assert_eq!(comparison.has_changed(region), score.erased.len() + score.added.len() > 0 || takes_other_time);
            }
        }
        // The totals are checked against the instructions' own costs, and the blocks must add up to the function.
        let total = |document: &crate::Document| -> f64 {
            let view = document.view(0);
            let timings = view.function.instrs.ids().filter_map(|instr| view.function.cost(instr).timing());
            timings.map(|timing| f64::from(timing.rthroughput)).sum()
        };
        let diff = crate::diff(&new, 0, &old, 0, false);
        let of_blocks: f64 = diff.regions.iter().filter(|r| r.kind == "block").map(|r| r.figures.after - r.figures.before).sum();
        prop_assert!((diff.figures.after - diff.figures.before - (total(&new) - total(&old))).abs() < 1e-4);
        prop_assert!((of_blocks - diff.figures.delta).abs() < 1e-4);
    }

    #[test]
    fn numbers_flags_and_comments_count_for_nothing(lines in vec(line(), 0..40)) {
        prop_assert_eq!(crate::lenses(&edited(&source(&lines, false), &source(&lines, true)), ), []);
    }
}

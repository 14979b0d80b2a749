//! Runs random vector code with every aliaser stored inside its root and every no-op skipped. Each read must still see
//! the value that it sees without aliasing.

use std::collections::BTreeMap;
use std::fmt::Write;

use mir_model::ids::{Id, InstrId};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{GFX900, ask, seeded};

/// A value's number and one of its elements.
type Element = (usize, usize);

#[derive(Debug)]
enum Step {
    /// Makes a value that no other equals.
    Compute(usize),
    /// Makes a value out of these elements, of which some may be undefined.
    Move(usize, Vec<Option<Element>>),
    Use(usize),
}

#[derive(Default)]
struct Program {
    text: String,
    steps: Vec<Step>,
    /// In elements.
    sizes: Vec<usize>,
}

fn index(offset: usize, len: usize) -> String {
    (offset..offset + len).map(|lane| format!("sub{lane}")).collect::<Vec<_>>().join("_")
}

impl Program {
    fn define(&mut self, size: usize) -> (usize, String) {
        self.sizes.push(size);
        let class = if size == 1 { "vgpr_32".to_owned() } else { format!("vreg_{}", 32 * size) };
        (self.sizes.len() - 1, format!("%{}:{class}", self.sizes.len() - 1))
    }

    /// One of the latest values of a size that `fits`.
    fn pick(&self, choice: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let values: Vec<_> = (0..self.sizes.len()).rev().filter(|&value| fits(self.sizes[value])).take(3).collect();
        values.get(choice % values.len().max(1)).copied()
    }

    fn add(&mut self, [kind, a, b, c]: [usize; 4]) -> Option<()> {
        let all = |value: usize, size: usize| (0..size).map(move |lane| Some((value, lane)));
        let (line, step) = match kind % 8 {
            0 | 1 => {
                let (value, def) = self.define([1, 1, 2, 4][a % 4]);
                (format!("S_NOP 0, implicit-def {}{def}", ["", "early-clobber "][b % 2]), Step::Compute(value))
            }
            2 => {
                let value = self.pick(a, |_| true)?;
                (format!("S_NOP 0, implicit %{value}"), Step::Use(value))
            }
            3 => {
                let from = self.pick(a, |size| size > 1)?;
                let len = 1 + b % (self.sizes[from] / 2);
                let (offset, (value, def)) = (c % (self.sizes[from] - len + 1), self.define(len));
                let elements = all(from, offset + len).skip(offset).collect();
                (format!("{def} = COPY %{from}.{}", index(offset, len)), Step::Move(value, elements))
            }
            4 => {
                let first = self.pick(a, |size| size < 4)?;
                let len = self.sizes[first];
                let (second, (value, def)) = (self.pick(b, |size| size == len)?, self.define(2 * len));
                let (low, high, undef) = (index(0, len), index(len, len), if c % 4 == 0 { "undef " } else { "" });
                let elements =
                    all(first, len).chain(all(second, len).map(|lane| if undef.is_empty() { lane } else { None }));
                let line = format!("{def} = REG_SEQUENCE %{first}, %subreg.{low}, {undef}%{second}, %subreg.{high}");
                (line, Step::Move(value, elements.collect()))
            }
            _ => {
                let base = self.pick(a, |size| size > 1)?;
                let size = self.sizes[base];
                let piece = self.pick(b, |len| len < size)?;
                let (len, (value, def)) = (self.sizes[piece], self.define(size));
                let (offset, undef) = (c % (size - len + 1), if kind % 8 == 5 { "undef " } else { "" });
                let mut elements: Vec<_> =
                    all(base, size).map(|lane| if undef.is_empty() { lane } else { None }).collect();
                elements.splice(offset..offset + len, all(piece, len));
                let line = format!("{def} = INSERT_SUBREG {undef}%{base}, %{piece}, %subreg.{}", index(offset, len));
                (line, Step::Move(value, elements))
            }
        };
        _ = writeln!(self.text, "{line}");
        self.steps.push(step);
        Some(())
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_aliaser_destroys_a_value_that_is_read_later(
        before in vec([0..24usize, 0..24, 0..24, 0..24], 0..8),
        looping in vec([0..24usize, 0..24, 0..24, 0..24], 1..16),
    ) {
        let mut program = Program::default();
        before.into_iter().for_each(|choices| _ = program.add(choices));
        let header = program.steps.len();
        program.text += "bb.1:\nsuccessors: %bb.1\n";
        looping.into_iter().for_each(|choices| _ = program.add(choices));
        ask(GFX900, &program.text, |facts| {
            let number = |vreg| facts.function.vreg_name(vreg).to_string()[1..].parse::<usize>().unwrap();
            let places: BTreeMap<_, _> = (facts.aliases().admitted())
                .map(|alias| (number(alias.value), (number(alias.root), alias.offset as usize)))
                .collect();
            assert!(places.values().all(|(root, _)| !places.contains_key(root)), "a root is an aliaser");
            let cell = |(value, lane): Element| {
                places.get(&value).map_or((value, lane), |&(root, at)| (root, at + lane))
            };
            let (mut values, mut cells) = (BTreeMap::new(), BTreeMap::new());
            for (time, at) in (0..program.steps.len()).chain(header..program.steps.len()).enumerate() {
                let read = |element: Element| {
                    let value = values.get(&element).copied()?;
                    assert_eq!(cells.get(&cell(element)), Some(&value), "step {at} of:\n{}", program.text);
                    Some(value)
                };
                let (result, written): (_, Vec<_>) = match &program.steps[at] {
                    &Step::Use(value) => {
                        (0..program.sizes[value]).for_each(|lane| _ = read((value, lane)));
                        continue;
                    }
                    &Step::Compute(value) => {
                        (value, (0..program.sizes[value]).map(|lane| Some((time, lane))).collect())
                    }
                    Step::Move(value, elements) => (*value, elements.iter().map(|&from| read(from?)).collect()),
                };
                for (lane, value) in written.into_iter().enumerate().filter_map(|(lane, value)| Some((lane, value?))) {
                    values.insert((result, lane), value);
                    if !facts.aliases().is_no_op(InstrId::new(at)) {
                        cells.insert(cell((result, lane)), value);
                    }
                }
            }
        });
    }
}

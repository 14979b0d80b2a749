//! The shortest expression for the truth table of `vpternlog`.

use std::sync::LazyLock;

/// The tables of the three sources.
const SOURCES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The operands are truth tables.
#[derive(Clone, Copy)]
enum Form {
    Leaf,
    Not(u8),
    Binary(u8, char, u8),
    Select(u8, u8, u8),
}

/// By table: the number of symbols, and the form that has so few.
static SHORTEST: LazyLock<[(u8, Form); 256]> = LazyLock::new(|| {
    let mut best = [(u8::MAX, Form::Leaf); 256];
    let leaves = || SOURCES.into_iter().chain([0, 0xff]);
    leaves().for_each(|table| best[usize::from(table)].0 = 1);
    for size in 2.. {
        let known: Vec<_> = (0..=u8::MAX).zip(best).map(|(table, it)| (table, it.0)).filter(|it| it.1 < size).collect();
        if known.len() == best.len() {
            break;
        }
        let mut offer = |table: u8, own: u8, form| {
            if own == size && size < best[usize::from(table)].0 {
                best[usize::from(table)] = (size, form);
            }
        };
        // Sources come in their own order, which is that of falling tables.
        for &(left, left_size) in known.iter().rev() {
            offer(!left, left_size + 1, Form::Not(left));
            for &(right, right_size) in known.iter().rev() {
                let both = left_size + right_size + 1;
                for (table, operator) in [(left & right, '&'), (left | right, '|'), (left ^ right, '^')] {
                    offer(table, both, Form::Binary(left, operator, right));
                }
                for test in SOURCES {
                    offer(test & left | !test & right, both + 1, Form::Select(test, left, right));
                }
            }
        }
    }
    best
});

pub(super) fn expression(table: u8, sources: [&str; 3]) -> String {
    let form = |table: u8| SHORTEST[usize::from(table)].1;
    let operand = |inner: u8, outer: char| match form(inner) {
        Form::Leaf | Form::Not(_) => expression(inner, sources),
        Form::Binary(_, operator, _) if operator == outer => expression(inner, sources),
        _ => format!("({})", expression(inner, sources)),
    };
    match form(table) {
        Form::Leaf => match SOURCES.iter().position(|&source| source == table) {
            Some(position) => sources[position].into(),
            None => table.cast_signed().to_string(),
        },
        Form::Not(inner) => format!("~{}", operand(inner, '~')),
        Form::Binary(left, operator, right) => {
            format!("{} {operator} {}", operand(left, operator), operand(right, operator))
        }
        Form::Select(test, set, clear) => {
            format!("{} ? {} : {}", operand(test, '?'), operand(set, '?'), operand(clear, '?'))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn evaluate(table: u8) -> u8 {
        match SHORTEST[usize::from(table)].1 {
            Form::Leaf => SOURCES.into_iter().chain([0, 0xff]).find(|&leaf| leaf == table).expect("a leaf"),
            Form::Not(inner) => !evaluate(inner),
            Form::Binary(left, '&', right) => evaluate(left) & evaluate(right),
            Form::Binary(left, '|', right) => evaluate(left) | evaluate(right),
            Form::Binary(left, _, right) => evaluate(left) ^ evaluate(right),
            Form::Select(test, set, clear) => evaluate(test) & evaluate(set) | !evaluate(test) & evaluate(clear),
        }
    }

    #[test]
    fn every_table_has_an_expression_that_computes_it() {
        assert!((0..=u8::MAX).all(|table| evaluate(table) == table));
        let texts = [0x96, 0xca, 0xea, 0x0f, 0xff].map(|table| expression(table, ["a", "b", "c"]));
        assert_eq!(texts, ["a ^ b ^ c", "a ? b : c", "(a & b) | c", "~a", "-1"]);
    }
}

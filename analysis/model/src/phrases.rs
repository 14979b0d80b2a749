//! Counts, lists and floats, as the messages of the target rules and of every later layer write them.

use std::fmt::Display;

use itertools::Itertools;

/// `1 cycle`, `0.5 cycles`.
pub fn plural(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!(
        "{count} {noun}{}",
        if matches!(count.trim_start_matches(['+', '−', '~', '≥', '≤']), "1") { "" } else { "s" }
    )
}

/// The first few of `items`, and how many more there are: `a, b, c and 12 more`.
pub fn list(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

/// Such as "`a`, `b` or `c`".
pub fn listed(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let quoted: Vec<_> = items.iter().map(|item| format!("`{}`", item.as_ref())).collect();
    match quoted.as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => quoted.concat(),
    }
}

/// A float of that many bits, with the digits that tell it from its neighbours. A whole number has all of its digits,
/// since 2³² would be `4294967300.0`.
pub fn float(value: f64, bits: u32) -> String {
    match bits {
        _ if value.fract() == 0.0 && value.abs() < 1e16 => format!("{value:.1}"),
        ..=16 => format!("{:?}", format!("{value:.3e}").parse().unwrap_or(value)),
        32 => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

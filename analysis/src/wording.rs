//! How figures and lists are written, in the editor and on the command line alike.

use std::fmt::Display;

use itertools::Itertools;

/// About three significant digits, without trailing zeros: `0.25`, `3.5`, `400`, `1.8e16`.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 1e7 || (size < 0.0005 && size > 1e-9) {
        return format!("{value:.1e}").replace(".0e", "e");
    }
    let text = format!("{value:.*}", [100.0, 10.0, 0.01, 0.001].iter().filter(|&&bound| size < bound).count());
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

/// A difference, always with its sign: `+1`, `−0.5`, `±0`.
pub fn signed(value: f64) -> String {
    let size = number(value.abs());
    if size == "0" { "±0".into() } else { format!("{}{size}", if value < 0.0 { '−' } else { '+' }) }
}

/// Rounding never makes a possible edge look impossible, nor a likely one certain.
pub fn percent(share: f64) -> String {
    match (share * 100.0).round_ties_even() {
        0.0 if share > 0.0 => "<1%".into(),
        100.0 if share < 1.0 => ">99%".into(),
        whole => format!("{whole}%"),
    }
}

/// `1 cycle`, `0.5 cycles`.
pub fn plural(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!(
        "{count} {noun}{}",
        if matches!(count.trim_start_matches(['+', '−', '~', '≥', '≤']), "1") { "" } else { "s" }
    )
}

/// `1 cycle`, `0.25 cycles`.
pub(crate) fn cycles(count: f64) -> String {
    plural(number(count), "cycle")
}

/// The mark before an estimate.
pub(crate) fn tilde(is_estimate: bool) -> &'static str {
    if is_estimate { "~" } else { "" }
}

/// The first few of `items`, and how many more there are: `a, b, c and 12 more`.
pub fn list(items: impl ExactSizeIterator<Item = impl Display>) -> String {
    const SHOWN: usize = 12;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}

/// Such as "`a`, `b` or `c`".
pub(crate) fn listed(items: &[impl AsRef<str>], conjunction: &str) -> String {
    let quoted: Vec<_> = items.iter().map(|item| format!("`{}`", item.as_ref())).collect();
    match quoted.as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => quoted.concat(),
    }
}

/// A float of that many bits, with the digits that tell it from its neighbours.
pub(crate) fn float(value: f64, bits: u32) -> String {
    match bits {
        ..=16 => format!("{:?}", format!("{value:.3e}").parse().unwrap_or(value)),
        32 => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_short() {
        let written = [0.0, -0.0, 0.25, 1.0 / 3.0, 12.345, 400.0, 4096.4, 1.8e16, 0.0001].map(number);
        assert_eq!(written, ["0", "0", "0.25", "0.33", "12.3", "400", "4096", "1.8e16", "1e-4"]);
        assert_eq!([-0.5, 1.0, 0.0].map(signed), ["−0.5", "+1", "±0"]);
    }
}

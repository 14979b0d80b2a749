//! How figures are written, in the editor and on the command line alike.

pub use mir_model::phrases::{list, plural};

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

/// `1 cycle`, `0.25 cycles`.
pub(crate) fn cycles(count: f64) -> String {
    plural(number(count), "cycle")
}

/// The mark before an estimate.
pub(crate) fn tilde(is_estimate: bool) -> &'static str {
    if is_estimate { "~" } else { "" }
}

pub(crate) fn loop_kind(is_reducible: bool) -> &'static str {
    if is_reducible { "loop" } else { "irreducible loop" }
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

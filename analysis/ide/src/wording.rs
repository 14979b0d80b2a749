//! How figures are written, in the editor and on the command line alike.

pub use mir_model::phrases::{list, plural};

/// About three significant digits, without trailing zeros: `0.25`, `3.5`, `400`, `32000`, `18 million`.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if size >= 1e15 {
        return "countless".into();
    }
    if let Some((unit, word)) =
        [(1e12, "trillion"), (1e9, "billion"), (1e6, "million")].into_iter().find(|it| size >= it.0)
    {
        return format!("{} {word}", number(value / unit));
    }
    let step = if size >= 1e4 { 10f64.powi(size.log10() as i32 - 2) } else { 0.0 };
    let rounded = if step > 0.0 { (value / step).round() * step } else { value };
    let decimals = [100.0, 10.0, 0.01].iter().filter(|&&bound| size < bound).count();
    let text = format!("{rounded:.decimals$}");
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0".into() } else { text.into() }
}

/// How often a block runs for each call: `×400`, or `rare` for less than once in a thousand calls.
pub(crate) fn frequency(times: f64, is_estimate: bool) -> String {
    if times > 0.0 && times < 0.001 { "rare".into() } else { format!("{}×{}", tilde(is_estimate), number(times)) }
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
        let written = [0.0, -0.0, 0.25, 1.0 / 3.0, 12.345, 400.0, 4096.4, 32_016.0, 1.8e7, 0.0001].map(number);
        assert_eq!(written, ["0", "0", "0.25", "0.33", "12.3", "400", "4096", "32000", "18 million", "0"]);
        assert_eq!([-0.5, 1.0, 0.0].map(signed), ["−0.5", "+1", "±0"]);
    }
}

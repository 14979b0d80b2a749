//! Known bits, in words and as LLVM prints them.

use itertools::Itertools;
use mir_model::ir::VReg;
use mir_model::meaning::{mask, signed};
use mir_passes::known_bits::Bits;

use crate::{Cursor, Spot, View, code};

pub(super) fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor) -> Option<String> {
    let Spot::Operand(site) = spot else { return None };
    let vreg = view.function.operand(site).reg()?.vreg()?;
    let pieces = view.known_bits()?.of_element(&view.function, vreg)?;
    let lanes = if view.function.vregs[vreg].ty?.lanes > 0 { " in every lane" } else { "" };
    let mut text = format!("**Known bits**{lanes}: {}", in_words(view, vreg)?);
    if let [bits] = pieces[..]
        && bits.value().is_none()
        && bits.zeros | bits.ones != 0
    {
        let bytes = pattern(&pieces).into_bytes();
        text += &format!("\n\n{}", code(bytes.rchunks(8).rev().map(String::from_utf8_lossy).join(" ")));
    }
    Some(text)
}

/// `top 24 bits zero, multiple of 4`. Returns `None` if nothing is known.
pub(super) fn in_words(view: &View<'_>, vreg: VReg) -> Option<String> {
    let pieces = view.known_bits()?.of_element(&view.function, vreg)?;
    if let [bits] = pieces[..]
        && let Some(value) = bits.value()
    {
        let number = if bits.width == 1 { value.cast_signed() } else { signed(value, bits.width) };
        let hexadecimal = if (0..10).contains(&number) { String::new() } else { format!(" ({value:#x})") };
        return Some(format!("always {number}{hexadecimal}"));
    }
    let zeros = run(pieces.iter().rev(), Bits::leading_zeros);
    let ones = run(pieces.iter().rev(), Bits::leading_ones);
    let low = run(pieces.iter(), Bits::trailing_zeros);
    let is_odd = pieces[0].ones & mask(1) != 0;
    let top = match (zeros, ones, sign_bits(&pieces)) {
        (0, 0, 1) => None,
        (0, 0, alike) => Some(format!("top {alike} bits alike")),
        (1, ..) => Some("not negative".to_owned()),
        (_, 1, _) => Some("negative".to_owned()),
        (0, ones, _) => Some(format!("top {ones} bits one")),
        (zeros, ..) => Some(format!("top {zeros} bits zero")),
    };
    let bottom = match low {
        0 => is_odd.then(|| "odd".to_owned()),
        1 => Some("even".to_owned()),
        2..=12 => Some(format!("multiple of {}", 1 << low)),
        _ => Some(format!("low {low} bits zero")),
    };
    let known: u32 = pieces.iter().map(|it| (it.zeros | it.ones).count_ones()).sum();
    let others = known.saturating_sub(zeros + ones + low + u32::from(is_odd));
    let more = if top.is_some() || bottom.is_some() { " more" } else { "" };
    let others = (others > 0).then(|| format!("{others}{more} {} known", if others == 1 { "bit" } else { "bits" }));
    [top, bottom, others].into_iter().flatten().reduce(|all, next| format!("{all}, {next}"))
}

/// `0`, `1` or `?` for each bit, the highest first.
pub(super) fn pattern(pieces: &[Bits]) -> String {
    let bits = pieces.iter().rev().flat_map(|piece| (0..piece.width).rev().map(move |bit| (piece, bit)));
    bits.map(|(piece, bit)| ['?', '0', '1'][((piece.zeros >> bit & 1) + 2 * (piece.ones >> bit & 1)) as usize])
        .collect()
}

pub(super) fn sign_bits(pieces: &[Bits]) -> u32 {
    let known = [Bits::leading_zeros, Bits::leading_ones].map(|count| run(pieces.iter().rev(), count));
    pieces.last().map_or(1, |top| top.sign_bits).max(known[0]).max(known[1])
}

/// The length of a run of bits that goes on into the next piece wherever it fills one.
fn run<'a>(pieces: impl Iterator<Item = &'a Bits>, count: fn(Bits) -> u32) -> u32 {
    pieces.take_while_inclusive(|it| count(**it) == it.width).map(|&it| count(it)).sum()
}

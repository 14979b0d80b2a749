//! Joins what the features have to say about one line.

use itertools::Itertools;

use super::{Hint, Rank};

const MOST_FIGURES: usize = 3;
const COLUMNS: usize = 100;
const SEPARATOR: &str = " · ";

/// One hint from `parts`, for a line that is `width` columns wide. Background goes until it fits.
pub(super) fn join(mut parts: Vec<Hint>, width: usize) -> Option<Hint> {
    // An address or a float may be an operand in its instruction's assembly.
    parts.dedup_by(|next, first| format!(", {}, ", first.label).contains(&format!(", {}, ", next.label)));
    let fits = |parts: &[Hint]| {
        let length: usize = parts.iter().map(|part| part.label.chars().count() + SEPARATOR.chars().count()).sum();
        parts.iter().filter(|part| part.rank != Rank::Label).count() <= MOST_FIGURES && width + length <= COLUMNS
    };
    while !fits(&parts)
        && parts.len() > 1
        && let Some(position) = parts.iter().position(|part| part.rank == Rank::Background)
    {
        parts.remove(position);
    }
    let label = parts.iter().map(|part| &part.label).join(SEPARATOR);
    Some(Hint { label, ..parts.into_iter().next()? })
}

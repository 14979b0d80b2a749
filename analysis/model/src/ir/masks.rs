//! Finds the register mask that a dump prints in short.

use rustc_hash::FxHashMap;

use super::Mask;
use crate::target::{MaskId, Target};

/// The masks that a dump abbreviates, by their text.
#[derive(Default)]
pub(super) struct Abbreviations<'a>(FxHashMap<&'a str, Mask>);

impl<'a> Abbreviations<'a> {
    pub(super) fn mask(&mut self, written: &'a str, target: &Target) -> Mask {
        *self.0.entry(written).or_insert_with(|| expand(written, target).map_or(Mask::Unknown, Mask::Named))
    }
}

/// The mask that a dump prints as `<regmask $a $b and 12 more...>`, if all that fit preserve the same registers.
fn expand(written: &str, target: &Target) -> Option<MaskId> {
    let words = || written.trim_end_matches('>').split(' ');
    let listed: Vec<_> =
        words().filter_map(|word| word.strip_prefix('$')).map(|name| target.register(name)).collect::<Option<_>>()?;
    let total = listed.len().saturating_add(words().find_map(|word| word.parse().ok()).unwrap_or(0));
    let mut fitting = target.mask_names().filter_map(|name| target.mask(name)).filter(|&mask| {
        listed.iter().all(|&reg| target.preserves(mask, reg))
            && target.preserved(mask).take(listed.len()).eq(listed.iter().copied())
            && target.preserved(mask).count() == total
    });
    let first = fitting.next()?;
    fitting.all(|other| target.preserved(other).eq(target.preserved(first))).then_some(first)
}

//! Finds the register mask that a dump prints in short.

use mir_syntax::ast::OperandKind;
use rustc_hash::FxHashMap;

use super::{Function, Mask, Site};
use crate::target::{MaskId, PhysReg, Target};

/// The masks that a dump abbreviates, by their text.
#[derive(Default)]
pub(super) struct Abbreviations<'a>(FxHashMap<&'a str, Mask>);

impl<'a> Abbreviations<'a> {
    pub(super) fn mask(&mut self, written: &'a str, target: &Target) -> Mask {
        *self.0.entry(written).or_insert_with(|| expand(written, target).map_or(Mask::Unknown, Mask::Named))
    }
}

impl Function {
    /// For a mask that a dump abbreviates: the listed registers that the target has, and whether there are more.
    pub fn listed_in_mask(&self, site: Site) -> Option<(Vec<PhysReg>, bool)> {
        let written = &self.operand_syntax(site.instr)[site.index as usize];
        let (listed, more) = read(&self.text[written.range], self.target());
        matches!(written.kind, OperandKind::AbbreviatedMask).then(|| (listed.flatten().collect(), more > 0))
    }
}

fn read(written: &str, target: &Target) -> (impl Iterator<Item = Option<PhysReg>>, usize) {
    let words = written.trim_end_matches('>').split(' ');
    let more = words.clone().find_map(|word| word.parse().ok()).unwrap_or(0);
    (words.filter_map(|word| word.strip_prefix('$')).map(|name| target.register(name)), more)
}

/// The mask that a dump prints as `<regmask $a $b and 12 more...>`, if all that fit preserve the same registers.
fn expand(written: &str, target: &Target) -> Option<MaskId> {
    let (listed, more) = read(written, target);
    let listed: Vec<_> = listed.collect::<Option<_>>()?;
    let total = listed.len().saturating_add(more);
    let mut fitting = target.mask_names().filter_map(|name| target.mask(name)).filter(|&mask| {
        listed.iter().all(|&reg| target.preserves(mask, reg))
            && target.preserved(mask).take(listed.len()).eq(listed.iter().copied())
            && target.preserved(mask).count() == total
    });
    let first = fitting.next()?;
    fitting.all(|other| target.preserved(other).eq(target.preserved(first))).then_some(first)
}

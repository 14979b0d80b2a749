//! Resolves the three ways of writing a register mask.

use itertools::Itertools;
use mir_syntax::ast::{self, OperandKind};
use rustc_hash::FxHashMap;

use super::Mask;
use crate::target::{MaskId, PhysReg, Target};

#[derive(Default)]
pub(super) struct Masks<'a> {
    /// The preserved registers of each `CustomRegMask`, sorted.
    pub(super) custom: Vec<Vec<PhysReg>>,
    /// By their text, so that equal masks are one.
    known: FxHashMap<&'a str, Mask>,
}

impl<'a> Masks<'a> {
    /// `None` if the operand is no mask.
    pub(super) fn lower(
        &mut self,
        text: &'a str,
        syntax: &ast::Function,
        operand: &ast::Operand,
        target: &Target,
    ) -> Option<Mask> {
        let written = &text[operand.range];
        Some(match operand.kind {
            OperandKind::NamedMask => target.mask(written).map_or(Mask::Unknown, Mask::Named),
            OperandKind::AbbreviatedMask => {
                *self.known.entry(written).or_insert_with(|| expand(written, target).map_or(Mask::Unknown, Mask::Named))
            }
            OperandKind::CustomMask => *self.known.entry(written).or_insert_with(|| {
                let names = syntax.references_in(operand.range).iter();
                self.custom.push(names.filter_map(|name| target.register(&text[name.range][1..])).sorted().collect());
                Mask::Custom(self.custom.len() as u32 - 1)
            }),
            _ => return None,
        })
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

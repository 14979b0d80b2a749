//! Chooses the version against which a function may have lost variables and lines, and keeps the result.

use std::sync::Arc;

use by_address::ByAddress;
use mir_passes::diff::InstrDiff;
use mir_passes::variables::{Loss, losses};
use mir_syntax::heading_properties;

use crate::Document;
use crate::behaviour::{ChunkId, Version};
use crate::document::caches::LossesKey;

impl Document {
    /// Nothing is lost against a version without debug information, nor by one that was compiled without.
    pub fn losses(&self, function: usize, old: Version<'_>) -> Arc<[Loss]> {
        let sides = [old, Version { document: self, function }];
        if !sides.iter().all(|it| it.document.function_chunk(it.function).1.has_debug_locations()) {
            return Arc::default();
        }
        let key = LossesKey {
            old: ChunkId::of(old.document.function_chunk(old.function).1),
            setups: sides.map(|it| it.document.setup(it.function)),
            modules: sides.map(|it| Some(ByAddress(it.document.module(it.document.part_of(it.function))?.2.clone()))),
        };
        if !std::ptr::eq(key.setups[0].subtarget.target(), key.setups[1].subtarget.target()) {
            return Arc::default();
        }
        self.function_chunk(function).1.caches.losses.get(key, || {
            let [before, now] = sides.map(|it| it.document.view(it.function));
            let mut names = [before.names(), now.names()];
            if self.has_variables_set_aside(function) {
                names.iter_mut().for_each(|names| names.forget_variables());
            }
            let [old_names, new_names] = names;
            match std::ptr::eq(self, old.document) && self.previous(function) == Some(old.function) {
                true => losses(old_names, new_names, self.compare(function, self, old.function).instrs()).into(),
                false => losses(old_names, new_names, &InstrDiff::new(&before, &now)).into(),
            }
        })
    }

    /// What the pass that made `printing` is compared with. The pass that puts the debug instructions back answers for
    /// all of register allocation.
    pub fn input_for_losses(&self, printing: usize) -> Option<Version<'_>> {
        let input = self.step_input(printing)?;
        let is_back = self.allocator_before(printing).is_some();
        Some(Version { function: if is_back { self.before_allocation(printing)? } else { input.function }, ..input })
    }

    /// If `printing` is the first with the assigned registers in place, the one at which they were assigned. Only now does
    /// it show which of the allocator's copies remain.
    pub fn allocator_before(&self, printing: usize) -> Option<usize> {
        let input = self.step_input(printing)?.function;
        (self.has_variables_set_aside(input) && !self.has_variables_set_aside(printing))
            .then(|| self.first_of_repeats(input))
    }

    /// LLVM takes the debug instructions out while it allocates registers.
    pub(super) fn has_variables_set_aside(&self, function: usize) -> bool {
        let properties = heading_properties(&self.function_chunk(function).1.text);
        properties.tracks_debug_values && properties.no_vregs == Some(false)
    }

    /// The last printing up to `printing` that has the virtual registers with their debug instructions.
    pub(super) fn before_allocation(&self, printing: usize) -> Option<usize> {
        std::iter::successors(Some(printing), |&it| self.previous(it)).find(|&it| {
            let properties = heading_properties(&self.function_chunk(it).1.text);
            !properties.tracks_debug_values && properties.no_vregs == Some(false)
        })
    }
}

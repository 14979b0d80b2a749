//! The pressure passes.

#[derive(Default)]
pub(super) struct Cache {}

/// The most registers of one set that are live at once, in whole registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Peak {
    pub(crate) set: &'static str,
    pub(crate) registers: u32,
    pub(crate) limit: Option<u32>,
}

impl super::Facts {
    /// The peak over `instrs` of each set worth showing, the fullest first.
    pub(crate) fn peaks(&self, _instrs: impl Iterator<Item = crate::ids::InstrId>) -> Vec<Peak> {
        Vec::new()
    }

    /// The function's peak in the set of `original`, before and after `original` takes over every use of `repeat`.
    pub(crate) fn peak_after_merge(
        &self,
        _original: crate::ir::VReg,
        _repeat: crate::ir::VReg,
    ) -> Option<(Peak, Peak)> {
        None
    }
}

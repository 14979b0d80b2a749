//! Changes to a text. Those to a function's code go through [`FunctionEditor`], which speaks of instructions and
//! registers, and knows what has to follow: bundles, `registers:` rows, call sites, kill flags, live-ins, debug uses and
//! comments.
//!
//! An operation only notes what is wanted, by the ids of the function as it stands. [`FunctionEditor::finish`] then
//! writes the edits, so operations may come in any order, and may concern what another moves or erases. Whether the
//! program stays the same is the caller's business.

mod blocks;
mod call_sites;
mod debug;
mod instrs;
pub(crate) mod ir_references;
mod operands;
mod registers;
pub(crate) mod rows;
pub mod text;

use std::collections::{BTreeMap, BTreeSet};

use mir_model::ids::{BlockId, InstrId};
use mir_model::ir::{Function, VReg};
use mir_model::target::PhysReg;

pub use self::ir_references::Kept;
use self::text::outermost;
pub use self::text::{TextEdit, apply_edits};

pub struct FunctionEditor<'a> {
    function: &'a Function,
    /// Those that depend on no other operation.
    edits: Vec<TextEdit>,
    erased: BTreeSet<InstrId>,
    /// The instructions that keep their results, and read nothing from now on.
    constants: BTreeSet<InstrId>,
    /// The first instructions of bundles, by the blocks that they go to, in their new order.
    hoisted: BTreeMap<BlockId, Vec<InstrId>>,
    /// Erased instructions, each with the one that computes its results from now on.
    stand_ins: BTreeMap<InstrId, InstrId>,
    replacements: BTreeMap<VReg, VReg>,
    /// What follows the `%` from now on.
    names: BTreeMap<VReg, String>,
    /// The registers that are to do without their rows.
    rowless: BTreeSet<VReg>,
    sorts_rows: bool,
    drops_empty_rows: bool,
    live_ins: BTreeMap<BlockId, Vec<PhysReg>>,
    block_numbers: BTreeMap<BlockId, u32>,
}

impl<'a> FunctionEditor<'a> {
    pub fn new(function: &'a Function) -> Self {
        Self {
            function,
            edits: Vec::new(),
            erased: BTreeSet::new(),
            constants: BTreeSet::new(),
            hoisted: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            replacements: BTreeMap::new(),
            names: BTreeMap::new(),
            rowless: BTreeSet::new(),
            sorts_rows: false,
            drops_empty_rows: false,
            live_ins: BTreeMap::new(),
            block_numbers: BTreeMap::new(),
        }
    }

    /// The edits that `change` comes to.
    pub fn edits(function: &'a Function, change: impl FnOnce(&mut Self)) -> Vec<TextEdit> {
        let mut editor = Self::new(function);
        change(&mut editor);
        editor.finish()
    }

    /// Takes out the names of IR values and blocks, the metadata of accesses, and debug locations.
    pub fn forget_ir(&mut self, kept: Kept) {
        self.edits.extend(ir_references::removals(self.function, kept));
    }

    /// In text order, and relative to the function. They do not overlap.
    pub fn finish(mut self) -> Vec<TextEdit> {
        self.write_registers();
        self.write_block_numbers();
        self.write_debug_numbers();
        self.write_call_sites();
        self.write_live_ins();
        // Rows and instructions take the edits inside them along.
        let inner = outermost(std::mem::take(&mut self.edits));
        let mut all = inner.clone();
        all.extend(self.moved_rows(&inner));
        all.extend(self.moved_instrs(&inner));
        let mut all = outermost(all);
        all.retain(|edit| self.function.text[edit.range] != edit.text);
        all
    }
}

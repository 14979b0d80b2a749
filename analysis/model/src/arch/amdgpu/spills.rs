//! The figures that llc gives as `.sgpr_spill_count`, `.vgpr_spill_count` and `ScratchSize`.

use mir_syntax::ast::RefKind;

use crate::ir::{Base, FrameObject, Function, InstrId};

const REGISTER_BITS: u32 = 32;

/// Each store of a register counts, so one that is spilled in two places counts twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpillTotals {
    pub scalar: u32,
    pub vector: u32,
    /// For each thread, without its callees'. `None` until the frame is laid out.
    pub scratch_bytes: Option<u64>,
}

impl SpillTotals {
    /// Each count with what people call those registers.
    pub fn labelled(self) -> [(u32, &'static str); 2] {
        [(self.vector, "VGPR"), (self.scalar, "SGPR")]
    }
}

pub(super) fn totals(function: &Function) -> SpillTotals {
    let mut totals = SpillTotals { scratch_bytes: scratch_bytes(function), ..SpillTotals::default() };
    // A `BUNDLE` repeats the accesses of its members.
    for instr in function.instrs.ids().filter(|&it| !function.instrs[it].role.is_note()) {
        let name = function.opcode_name(instr);
        if let Some(kind) = name.strip_prefix("SI_SPILL_").and_then(|it| it.strip_suffix("_SAVE")) {
            let bits: u32 = kind.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0);
            *if kind.starts_with('S') { &mut totals.scalar } else { &mut totals.vector } +=
                bits.div_ceil(REGISTER_BITS);
        } else if name == "SI_SPILL_S32_TO_VGPR" || name == "V_WRITELANE_B32" {
            totals.scalar += 1;
        } else {
            totals.vector += stored_registers(function, instr);
        }
    }
    totals
}

fn stored_registers(function: &Function, instr: InstrId) -> u32 {
    let is_slot =
        |slot| function.object(RefKind::Stack, slot).is_some_and(|it| it.is_spill_slot || function.syntax.is_dump);
    let stores = function
        .memory(instr)
        .filter(|it| it.is_store() && matches!(it.base(), Base::Frame(FrameObject::Stack(slot)) if is_slot(slot)));
    stores.filter_map(|it| u32::try_from(it.bits()?).ok()).map(|bits| bits.div_ceil(REGISTER_BITS)).sum()
}

fn scratch_bytes(function: &Function) -> Option<u64> {
    let mut code = function.instrs.ids().filter(|&it| !function.is_debug(it));
    if function.mentions_vregs() || code.any(|it| function.operands(it).iter().any(|it| it.frame_object().is_some())) {
        return None;
    }
    if !function.syntax.is_dump {
        return function.syntax.stack_size;
    }
    let objects =
        function.syntax.objects.iter().filter(|it| !it.layout.is_dead && it.layout.stack_id.is_none_or(|id| id == 0));
    let ends = objects
        .filter(|it| it.kind == RefKind::Stack)
        .map(|it| Some(u64::try_from(it.layout.offset?).ok()? + it.layout.size?));
    ends.collect::<Option<Vec<_>>>()?.into_iter().max().or(Some(0))
}

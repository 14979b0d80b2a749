//! The wait states that must stand between two instructions. GFX10 and later interlock all of these.
//!
//! The figures are those of AMD's instruction set manuals. Where one depends on a kind of MFMA that the tables do not
//! tell, the smaller is taken.

use itertools::Itertools;

use super::encoding::{self, BUFFER, DOT, DPP, DS, EXPORT, FLAT, HIGH_RESULT, MAI, SDWA, SMRD, TRANS, VALU, VMEM, is};
use crate::ir::{Function, Hazard, InstrId, Operand};
use crate::target::{InstrFlags, PhysReg, Subtarget};

const LONGEST_AFTER_VALU: u32 = 5;
const LONGEST_AFTER_MFMA: u32 = 19;
const LONGEST_AFTER_STORE: u32 = 2;
/// The value of `dst_sel` for a whole register.
const DWORD: i64 = 6;

pub(super) struct Hazards {
    applies: bool,
    is_gfx90a: bool,
    is_gfx940: bool,
    /// A page fault replays a whole clause of accesses.
    replays: bool,
}

/// Two instructions, the second of which follows the first.
struct Pair<'a> {
    function: &'a Function,
    first: InstrId,
    second: InstrId,
}

/// Each gives a hazard between the two, if there is one.
const RULES: [fn(&Hazards, &Pair<'_>) -> Option<Hazard>; 7] =
    [scalar_result, thread_mask, dpp_source, forwarded_result, stored_data, matrix_result, matrix_source];

impl Hazards {
    pub(super) fn new(subtarget: &Subtarget) -> Self {
        let has = |feature| subtarget.has_feature(feature);
        Self {
            applies: has("gfx8-insts") && !has("gfx10-insts"),
            is_gfx90a: has("gfx90a-insts"),
            is_gfx940: has("gfx940-insts"),
            replays: has("xnack") || has("xnack-support") && !subtarget.forbids_xnack,
        }
    }

    pub(super) fn span(&self, function: &Function, instr: InstrId) -> u32 {
        match function.desc(instr).map_or(0, |desc| desc.ts_flags) {
            _ if !self.applies => 0,
            flags if flags & MAI != 0 => LONGEST_AFTER_MFMA,
            flags if flags & VALU != 0 => LONGEST_AFTER_VALU,
            flags if flags & VMEM != 0 => LONGEST_AFTER_STORE,
            _ => 0,
        }
    }

    pub(super) fn between(&self, function: &Function, first: InstrId, second: InstrId) -> Option<Hazard> {
        let pair = Pair { function, first, second };
        RULES.iter().filter_map(|rule| rule(self, &pair)).max_by_key(|hazard| hazard.wait_states)
    }

    /// An access in a clause may be run again, so none may overwrite what one reads, and none may store.
    pub(super) fn in_clause(
        &self,
        function: &Function,
        run: &mut dyn Iterator<Item = InstrId>,
        second: InstrId,
    ) -> Option<(InstrId, Hazard)> {
        let kind = [VMEM, SMRD].into_iter().find(|&kind| self.applies && self.replays && is(function, second, kind))?;
        let clause = run.take_while(|&it| is(function, it, kind)).collect_vec();
        let (load, reg) = clause.iter().find_map(|&it| Some((it, results(function, it).next()?)))?;
        if function.instrs[second].flags.contains(InstrFlags::MAY_STORE) {
            return Some((
                load,
                Hazard { wait_states: 1, reg, reason: "a store joins a clause that XNACK may replay" },
            ));
        }
        let reason = "a clause that XNACK may replay overwrites its own source";
        clause.iter().find_map(|&first| {
            let is_overwritten = |[reader, writer]: [InstrId; 2]| {
                results(function, writer)
                    .find(|&reg| sources(function, reader).any(|it| function.target().overlap(reg, it)))
            };
            let reg =
                [[first, second], [second, first], [second; 2], [first; 2]].into_iter().find_map(is_overwritten)?;
            Some((first, Hazard { wait_states: 1, reg, reason }))
        })
    }
}

fn results(function: &Function, instr: InstrId) -> impl Iterator<Item = PhysReg> {
    let declared = move |reg| function.desc(instr).is_some_and(|it| it.implicit_defs().contains(&reg));
    let written = function.regs(instr).filter(|(_, it)| it.is_def());
    written.filter_map(move |(_, it)| it.physical().filter(|&reg| !it.is_implicit() || declared(reg)))
}

/// Those that are encoded.
fn sources(function: &Function, instr: InstrId) -> impl Iterator<Item = PhysReg> {
    function
        .regs(instr)
        .filter(|(_, it)| !it.is_def() && !it.is_implicit() && it.reads())
        .filter_map(|(_, it)| it.physical())
}

impl Pair<'_> {
    fn first_is(&self, flags: u64) -> bool {
        is(self.function, self.first, flags)
    }

    fn second_is(&self, flags: u64) -> bool {
        is(self.function, self.second, flags)
    }

    fn second_starts_with(&self, names: &[&str]) -> bool {
        names.iter().any(|it| self.function.opcode_name(self.second).starts_with(it))
    }

    fn is_mfma(&self, instr: InstrId) -> bool {
        is(self.function, instr, MAI) && !self.function.opcode_name(instr).starts_with("V_ACCVGPR")
    }

    fn is_vector(&self, reg: PhysReg) -> bool {
        ["vgpr", "agpr"].iter().any(|it| self.function.target().register_name(reg).starts_with(it))
    }

    /// The one of `regs` that the first writes.
    fn written(&self, regs: impl IntoIterator<Item = PhysReg>) -> Option<PhysReg> {
        let target = self.function.target();
        regs.into_iter().find(|&reg| results(self.function, self.first).any(|it| target.overlap(it, reg)))
    }

    fn written_named(&self, name: &str) -> Option<PhysReg> {
        self.written(self.function.target().register(name))
    }

    fn written_operand(&self, name: &str) -> Option<PhysReg> {
        self.written(encoding::operand(self.function, self.second, name)?.reg()?.physical())
    }

    fn written_source(&self, is_vector: bool) -> Option<PhysReg> {
        self.written(sources(self.function, self.second).filter(|&reg| self.is_vector(reg) == is_vector))
    }
}

fn scalar_result(hazards: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    if !pair.first_is(VALU) {
        return None;
    }
    let (wait_states, reg, reason) = if pair.second_is(VMEM) {
        (5, pair.written_source(false)?, "a memory access reads an SGPR that a VALU instruction wrote")
    } else if pair.second_starts_with(&["V_DIV_FMAS"])
        && let Some(reg) = pair.written_named("vcc")
    {
        (4, reg, "`V_DIV_FMAS` reads a `$vcc` that a VALU instruction wrote")
    } else if pair.second_starts_with(&["V_READLANE", "V_WRITELANE"])
        && let Some(reg) = pair.written_operand("src1")
    {
        (4, reg, "a lane is selected by an SGPR that a VALU instruction wrote")
    } else if hazards.is_gfx940 && pair.second_is(VALU) {
        let reads = |reg| pair.function.desc(pair.second).is_some_and(|it| it.implicit_uses().contains(&reg));
        let reg = pair.written_source(false).or_else(|| pair.written_named("vcc").filter(|&reg| reads(reg)))?;
        (2, reg, "a VALU instruction reads an SGPR that another wrote")
    } else {
        return None;
    };
    Some(Hazard { wait_states, reg, reason })
}

fn thread_mask(hazards: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    let wait_states = match () {
        () if !pair.first_is(VALU) => return None,
        () if pair.second_is(DPP | VMEM) => 5,
        () if pair.is_mfma(pair.second) => 4,
        () if hazards.is_gfx940 && pair.second_starts_with(&["V_READLANE", "V_READFIRSTLANE", "V_WRITELANE"]) => 4,
        () => return None,
    };
    Some(Hazard { wait_states, reg: pair.written_named("exec")?, reason: "a VALU instruction wrote `$exec`" })
}

fn dpp_source(_: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    let reg = (pair.first_is(VALU) && pair.second_is(DPP)).then(|| pair.written_source(true))??;
    Some(Hazard { wait_states: 2, reg, reason: "DPP reads a VGPR that has just been written" })
}

fn forwarded_result(hazards: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    if !hazards.is_gfx90a || !pair.first_is(VALU) || !pair.second_is(VALU | VMEM | DS) {
        return None;
    }
    let (function, first) = (pair.function, pair.first);
    let immediate = |name| encoding::operand(function, first, name).and_then(Operand::imm);
    let writes_part = || match pair.first_is(SDWA) {
        true => immediate("dst_sel").is_some_and(|it| it != DWORD),
        false => immediate("op_sel").and(immediate("src0_modifiers")).is_some_and(|it| it & HIGH_RESULT != 0),
    };
    let (wait_states, reason) = match () {
        () if pair.first_is(DOT)
            && function.instrs[first].opcode != function.instrs[pair.second].opcode
            && !pair.is_mfma(pair.second) =>
        {
            (3, "a dot product's result is read")
        }
        () if !hazards.is_gfx940 || !pair.second_is(VALU) => return None,
        () if pair.first_is(TRANS) && !pair.second_is(TRANS) => (1, "a transcendental result is read"),
        () if pair.second_starts_with(&["V_READLANE", "V_READFIRSTLANE"]) => {
            (1, "a lane that has just been written is read")
        }
        () if writes_part() => (1, "a result that is written in parts is read"),
        () => return None,
    };
    Some(Hazard { wait_states, reg: pair.written_source(true)?, reason })
}

fn stored_data(hazards: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    let (function, first) = (pair.function, pair.first);
    if !pair.first_is(FLAT | BUFFER)
        || !pair.second_is(VALU)
        || !function.instrs[first].flags.contains(InstrFlags::MAY_STORE)
    {
        return None;
    }
    let reg = encoding::operand(function, first, "vdata")?.reg()?.physical()?;
    let has_offset_register = encoding::operand(function, first, "soffset").is_some_and(|it| it.reg().is_some());
    let is_overwritten = results(function, pair.second).any(|it| function.target().overlap(it, reg));
    let wait_states = 1 + u32::from(hazards.is_gfx940);
    (is_overwritten && function.subtarget.register_bits(reg) > 64 && !has_offset_register).then_some(Hazard {
        wait_states,
        reg,
        reason: "the data of a wide store is overwritten",
    })
}

fn matrix_result(hazards: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    let function = pair.function;
    if !hazards.is_gfx90a || !pair.is_mfma(pair.first) || !pair.second_is(VALU | VMEM | DS | EXPORT) {
        return None;
    }
    let name = function.opcode_name(pair.first);
    let passes = function.cost(pair.first).timing()?.latency as u32;
    let is_double = name.contains("_F64_");
    // On GFX940 those of 32-bit floats run on the ordinary pipeline.
    let is_plain = hazards.is_gfx940
        && name.split('_').nth(3).is_some_and(|shape| shape.ends_with("F32") && !shape.ends_with("XF32"));
    let whole = match passes {
        ..=4 if is_double => 6,
        _ if is_double => 11,
        _ => passes + if is_plain { 2 } else { 3 },
    };
    let (wait_states, reg) = if !pair.is_mfma(pair.second) {
        (
            whole,
            pair.written(
                sources(function, pair.second).chain(results(function, pair.second)).filter(|&it| pair.is_vector(it)),
            )?,
        )
    } else if let Some(reg) = pair.written_operand("src0").or_else(|| pair.written_operand("src1")) {
        (whole, reg)
    } else {
        // A sum in the very same registers is handed on inside the unit.
        let reg = pair.written_operand("src2").filter(|reg| !results(function, pair.first).contains(reg))?;
        (if is_double || is_plain { 0 } else { passes }, reg)
    };
    Some(Hazard { wait_states, reg, reason: "an MFMA's result is used" })
}

fn matrix_source(_: &Hazards, pair: &Pair<'_>) -> Option<Hazard> {
    let applies = pair.first_is(VALU) && !pair.first_is(DOT | MAI) && pair.is_mfma(pair.second);
    let reg = applies.then(|| pair.written_source(true))??;
    Some(Hazard { wait_states: 2, reg, reason: "an MFMA reads a VGPR that a VALU instruction wrote" })
}

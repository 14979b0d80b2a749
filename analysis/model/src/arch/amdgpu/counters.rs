//! Which counter counts which access, and what each wait waits for, from GFX6 to GFX12.

use smallvec::{SmallVec, smallvec};

use super::encoding::{self, is};
use super::hazards::Hazards;
use crate::ir::{Counter, Counts, Event, Function, Hazard, InstrId, Operand, Waits};
use crate::target::{InstrFlags, Subtarget};

const VM: Counter = Counter("vmcnt");
const VS: Counter = Counter("vscnt");
const LGKM: Counter = Counter("lgkmcnt");
const LOAD: Counter = Counter("loadcnt");
const STORE: Counter = Counter("storecnt");
const SAMPLE: Counter = Counter("samplecnt");
const BVH: Counter = Counter("bvhcnt");
const DS: Counter = Counter("dscnt");
const KM: Counter = Counter("kmcnt");

const LOCAL_MEMORY: u32 = 3;

const LATE_PASSES: [&str; 20] = [
    "si-insert-waitcnts",
    "si-mode-register",
    "si-insert-hard-clauses",
    "si-late-branch-lowering",
    "amdgpu-set-wave-priority",
    "si-pre-emit-peephole",
    "post-RA-hazard-rec",
    "amdgpu-wait-sgpr-hazards",
    "amdgpu-lower-vgpr-encoding",
    "amdgpu-insert-single-use-vdst",
    "amdgpu-insert-delay-alu",
    "branch-relaxation",
    "reg-usage-collector",
    "RegUsageInfoCollector",
    "remove-loads-into-fake-uses",
    "livedebugvalues",
    "machine-sanmd",
    "amdgpu-preload-kern-arg-prolog",
    "stack-frame-layout",
    "amdgpu-resource-usage",
];
const HAZARD_PASS: usize = 6;

pub(super) struct Counters {
    /// 9 stands for the earlier ones too.
    generation: u32,
    hazards: Hazards,
}

impl Counters {
    pub(super) fn new(subtarget: &Subtarget) -> Self {
        let generations = [(12, "gfx12-insts"), (11, "gfx11-insts"), (10, "gfx10-insts")];
        let generation = generations.into_iter().find(|it| subtarget.has_feature(it.1)).map_or(9, |it| it.0);
        Self { generation, hazards: Hazards::new(subtarget) }
    }

    /// The first before GFX12, which split the counters.
    fn either(&self, joint: Counter, split: Counter) -> Counter {
        if self.generation < 12 { joint } else { split }
    }

    fn vector_counter(&self, function: &Function, instr: InstrId) -> Counter {
        let (name, flags) = (function.opcode_name(instr), function.instrs[instr].flags);
        let is_store = flags.contains(InstrFlags::MAY_STORE) && !flags.contains(InstrFlags::MAY_LOAD)
            || is(function, instr, encoding::ATOMIC_WITHOUT_RESULT)
            || name.starts_with("GLOBAL_WB");
        let has_sampler = || ["ssamp", "samp"].iter().any(|it| encoding::position(function, instr, it).is_some());
        match self.generation {
            9 => VM,
            _ if is_store => self.either(VS, STORE),
            12 if name.contains("BVH") => BVH,
            12 if name.starts_with("IMAGE") && (has_sampler() || name.starts_with("IMAGE_MSAA")) => SAMPLE,
            _ => self.either(VM, LOAD),
        }
    }

    fn joint_counts(&self, bits: u32) -> Counts {
        let (vector, others) = match self.generation {
            9 => (bits & 15 | (bits >> 14 & 3) << 4, bits >> 8 & 15),
            10 => (bits & 15 | (bits >> 14 & 3) << 4, bits >> 8 & 63),
            _ => (bits >> 10 & 63, bits >> 4 & 63),
        };
        // The largest count stands for no wait.
        let all = [
            (self.either(VM, LOAD), vector, 63),
            (self.either(LGKM, DS), others, if self.generation == 9 { 15 } else { 63 }),
        ];
        all.into_iter().filter(|it| it.1 < it.2).map(|(counter, count, _)| (counter, count)).collect()
    }
}

impl Waits for Counters {
    fn events(&self, function: &Function, instr: InstrId) -> SmallVec<[Event; 2]> {
        let flags = function.desc(instr).map_or(0, |desc| desc.ts_flags);
        let in_order = |counter| Event { counter, is_in_order: true };
        let local = in_order(self.either(LGKM, DS));
        let scalar = Event { counter: self.either(LGKM, KM), is_in_order: false };
        if flags & encoding::VMEM == 0 {
            return match flags {
                _ if flags & encoding::SMRD != 0 && !function.opcode_name(instr).contains("PREFETCH") => {
                    smallvec![scalar]
                }
                _ if flags & encoding::DS != 0 && flags & encoding::LGKM_COUNT != 0 => smallvec![local],
                _ if flags & encoding::LGKM_COUNT != 0 && function.writes(instr).next().is_some() => smallvec![scalar],
                _ => smallvec![],
            };
        }
        let name = function.opcode_name(instr);
        if name.starts_with("BUFFER_") && ["INV", "WBL2"].iter().any(|it| name.contains(it))
            || name.contains("PREFETCH")
        {
            return smallvec![];
        }
        let vector = in_order(self.vector_counter(function, instr));
        if flags & encoding::FLAT == 0 || flags & encoding::GLOBAL_OR_SCRATCH != 0 || !name.starts_with("FLAT") {
            return smallvec![vector];
        }
        // A flat address may be one of local memory.
        let spaces = || function.memory(instr).map(|access| access.address_space());
        match (
            spaces().len() == 0 || spaces().any(|it| it != LOCAL_MEMORY),
            spaces().len() == 0 || spaces().any(|it| it == 0 || it == LOCAL_MEMORY),
        ) {
            (true, true) => [vector, local].map(|it| Event { is_in_order: self.generation > 9, ..it }).into(),
            (true, false) => smallvec![vector],
            _ => smallvec![local],
        }
    }

    fn counts(&self, function: &Function, instr: InstrId) -> Option<Counts> {
        let name = function.opcode_name(instr).strip_prefix("S_WAIT")?.trim_end_matches("_soft");
        let bits = function.operands(instr).iter().find_map(Operand::imm).unwrap_or(0) as u32;
        let counter = match name {
            "CNT" => return Some(self.joint_counts(bits)),
            "_LOADCNT_DSCNT" => return Some(smallvec![(LOAD, bits >> 8 & 63), (DS, bits & 63)]),
            "_STORECNT_DSCNT" => return Some(smallvec![(STORE, bits >> 8 & 63), (DS, bits & 63)]),
            "_IDLE" => {
                return Some([VM, VS, LGKM, LOAD, STORE, SAMPLE, BVH, DS, KM].map(|it| (it, 0)).into_iter().collect());
            }
            "CNT_VMCNT" => VM,
            "CNT_VSCNT" => VS,
            "CNT_LGKMCNT" => LGKM,
            "_LOADCNT" => LOAD,
            "_STORECNT" => STORE,
            "_SAMPLECNT" => SAMPLE,
            "_BVHCNT" => BVH,
            "_DSCNT" => DS,
            "_KMCNT" => KM,
            // No access is counted on these here.
            "CNT_EXPCNT" | "_EXPCNT" | "_XCNT" => return Some(Counts::new()),
            _ => return None,
        };
        Some(smallvec![(counter, bits)])
    }

    fn is_provisional(&self, function: &Function, instr: InstrId) -> bool {
        function.opcode_name(instr).ends_with("_soft")
    }

    /// Tests use an `S_NOP` with registers as any instruction that reads or writes them.
    fn idle_states(&self, function: &Function, instr: InstrId) -> Option<u32> {
        match *function.operands(instr) {
            [Operand::Imm(count @ 0..128)] if function.opcode_name(instr) == "S_NOP" => Some(count as u32 + 1),
            _ => None,
        }
    }

    fn is_advice(&self, function: &Function, instr: InstrId) -> bool {
        matches!(function.opcode_name(instr), "S_DELAY_ALU" | "S_CLAUSE")
    }

    fn ends_program(&self, function: &Function, instr: InstrId) -> bool {
        function.opcode_name(instr).starts_with("S_ENDPGM")
    }

    fn is_barrier(&self, function: &Function, instr: InstrId) -> bool {
        function.opcode_name(instr).starts_with("S_BARRIER")
    }

    fn hazard_span(&self, function: &Function, instr: InstrId) -> u32 {
        self.hazards.span(function, instr)
    }

    fn hazard(&self, function: &Function, first: InstrId, second: InstrId) -> Option<Hazard> {
        self.hazards.between(function, first, second)
    }

    fn breaks_replay(
        &self,
        function: &Function,
        run: &mut dyn Iterator<Item = InstrId>,
        second: InstrId,
    ) -> Option<(InstrId, Hazard)> {
        self.hazards.in_clause(function, run, second)
    }

    fn shows_wait_states(&self, text: &str) -> bool {
        let is_plain =
            |line: &str| line.trim_ascii().strip_prefix("S_NOP ").is_some_and(|rest| !rest.contains(['$', '%']));
        text.contains("S_NOP") && text.lines().any(is_plain)
    }

    fn late_passes(&self) -> (&'static [&'static str], usize) {
        (&LATE_PASSES, HAZARD_PASS)
    }
}

/// The immediate of `S_DELAY_ALU`, from its name, such as `.id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1`.
pub(super) fn delay(name: &str) -> Option<i64> {
    let numbered = |text: &str, kinds: &[(&str, i64)]| {
        let (rest, base) = kinds.iter().find_map(|&(prefix, base)| Some((text.strip_prefix(prefix)?, base)))?;
        Some(base + if rest.is_empty() { 0 } else { i64::from(rest.parse::<u8>().ok()?) })
    };
    let producer = |text| numbered(text, &[("NONE", 0), ("VALU_DEP_", 0), ("TRANS32_DEP_", 4), ("SALU_CYCLE_", 8)]);
    let name = name.strip_prefix(".id0_")?;
    let Some((first, rest)) = name.split_once("_skip_") else { return producer(name) };
    let (skip, second) = rest.split_once("_id1_")?;
    Some(producer(first)? | numbered(skip, &[("SAME", 0), ("NEXT", 1), ("SKIP_", 1)])? << 4 | producer(second)? << 7)
}

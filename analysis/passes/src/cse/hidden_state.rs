//! State that a result depends on though no operand shows it: the active threads, and modes such as rounding.

use std::cell::OnceCell;
use std::ops::Range;

use mir_model::ids::{Id, InstrId};
use mir_model::ir::{Function, Instr, RegClass, VReg};
use mir_model::target::{Generic, InstrFlags, Intrinsic};
use mir_syntax::ast::{ElementKind, Llt, MiFlags};
use rustc_hash::FxHashMap;

use super::{Facts, GlobalIsel, mechanism};

/// The starts of the names of the intrinsics that set a mode on any target.
const MODE_INTRINSICS: &[&str] = &["llvm.set.fp", "llvm.reset.fp", "llvm.set.rounding"];

const BIT: Llt = Llt { element: 1, lanes: 0, kind: ElementKind::Scalar, is_scalable: false };

/// Each list holds instructions in text order, and is made when it is first searched.
pub(crate) struct HiddenState<'a> {
    facts: &'a Facts,
    function: &'a Function,
    thread_changes: OnceCell<Vec<InstrId>>,
    generic_thread_changes: OnceCell<Vec<InstrId>>,
    unstructured_changes: OnceCell<Vec<InstrId>>,
    widenings: OnceCell<Vec<InstrId>>,
    mode_changes: OnceCell<Vec<InstrId>>,
}

impl<'a> HiddenState<'a> {
    pub(crate) fn new(facts: &'a Facts) -> Self {
        Self {
            facts,
            function: &facts.function,
            unstructured_changes: OnceCell::new(),
            widenings: OnceCell::new(),
            thread_changes: OnceCell::new(),
            generic_thread_changes: OnceCell::new(),
            mode_changes: OnceCell::new(),
        }
    }

    /// Whether the result depends on which threads are active.
    pub(crate) fn is_convergent(&self, instr: InstrId) -> bool {
        let function = self.function;
        let is_declared = function.instrs[instr].flags.contains(InstrFlags::CONVERGENT)
            || self.intrinsic(instr).is_some_and(|intrinsic| intrinsic.contains(Intrinsic::CONVERGENT));
        (is_declared && !function.instr_syntax(instr).flags.contains(MiFlags::NO_CONVERGENT)) || self.mixes_lanes(instr)
    }

    /// A generic instruction has no operand for the active lanes, yet a lane mask that it makes has bits for those
    /// alone. Opcodes that all targets share read a mask lane by lane; any other may look at all of it.
    fn mixes_lanes(&self, instr: InstrId) -> bool {
        let function = self.function;
        let target = function.target();
        let Some(mask_bank) = target.arch_tables().lane_mask_bank else { return false };
        let is_mask = |vreg: VReg| match function.vregs[vreg].class {
            RegClass::Bank(bank) => target.bank_name(bank) == mask_bank,
            _ => function.vregs[vreg].ty.is_some_and(|ty| ty.matches(BIT)),
        };
        let info = function.instrs[instr];
        let reads_by_lane =
            info.opcode.is_some_and(|opcode| target.is_target_independent(opcode)) && self.intrinsic(instr).is_none();
        info.flags.contains(InstrFlags::GENERIC)
            && !self.is_constant(instr)
            && function.regs(instr).any(|(_, it)| (it.is_def() || !reads_by_lane) && it.vreg().is_some_and(is_mask))
    }

    /// Whether no mode can change the result.
    pub(crate) fn is_constant(&self, instr: InstrId) -> bool {
        mechanism::level(self.function, instr) == Some(GlobalIsel::Always)
    }

    /// Whether each thread computes its own result, whichever other threads are active.
    pub(super) fn is_by_thread(&self, instr: InstrId) -> bool {
        let function = self.function;
        !function.instrs[instr].flags.contains(InstrFlags::COMPARE)
            && !self.is_convergent(instr)
            // A second result, such as a carry, is a lane mask.
            && function.writes(instr).skip(1).all(|(_, def)| def.vreg().is_none_or(|it| function.uses(it).is_empty()))
    }

    /// An instruction in `span` that may change which threads are active. Any branch may, unless it is known to be
    /// uniform.
    pub(crate) fn thread_change(&self, span: Range<usize>) -> Option<InstrId> {
        let function = self.function;
        let parts_threads = |block| {
            function.cfg.successors(block).len() > 1
                && self.facts.uniformity().is_none_or(|it| it.branches[block].is_some())
        };
        self.first(&self.thread_changes, span, |instr| {
            let info = function.instrs[instr];
            info.is_opaque
                || info.flags.intersects(InstrFlags::CALL | InstrFlags::SIDE_EFFECTS)
                || self.writes_lanes(instr)
                || (function.instrs_of(info.block).next_back() == Some(instr) && parts_threads(info.block))
        })
    }

    /// An instruction in `span` that writes the mask of active threads outside structured control flow. After it the
    /// graph no longer tells where each thread has been.
    pub(crate) fn unstructured_change(&self, span: Range<usize>) -> Option<InstrId> {
        let function = self.function;
        let switches = function.target().arch_tables().thread_switches;
        self.first(&self.unstructured_changes, span, |instr| {
            function.instrs[instr].is_opaque
                || self.writes_lanes(instr)
                    && !switches.iter().any(|names| names.contains(&function.opcode_name(instr)))
        })
    }

    /// An instruction in `span` that brings back threads which have not run what stands above it in its block.
    pub(super) fn widening(&self, span: Range<usize>) -> Option<InstrId> {
        let [_, names] = self.function.target().arch_tables().thread_switches;
        self.first(&self.widenings, span, |instr| names.contains(&self.function.opcode_name(instr)))
    }

    fn writes_lanes(&self, instr: InstrId) -> bool {
        let target = self.function.target();
        let mut written = self.function.writes(instr).filter_map(|(_, def)| def.physical());
        let lanes = target.arch_tables().ignorable_use.and_then(|name| target.register(name));
        lanes.is_some_and(|lanes| written.any(|reg| target.overlap(reg, lanes)))
    }

    /// An instruction in `span` that may change the active threads without an operand that says so, as `llvm.amdgcn.end.cf` does.
    pub(super) fn generic_thread_change(&self, span: Range<usize>) -> Option<InstrId> {
        self.first(&self.generic_thread_changes, span, |instr| {
            self.function.instrs[instr].flags.contains(InstrFlags::GENERIC | InstrFlags::SIDE_EFFECTS)
        })
    }

    /// An instruction in `span` that sets a mode.
    pub(crate) fn mode_change(&self, span: Range<usize>) -> Option<InstrId> {
        let function = self.function;
        let changes = |name: &str| {
            let mut starts = MODE_INTRINSICS.iter().chain(function.target().arch_tables().mode_changes);
            starts.any(|start| name.starts_with(start))
        };
        let mut by_opcode = FxHashMap::default();
        self.first(&self.mode_changes, span, |instr| {
            use Generic::{ResetFpEnv, ResetFpMode, SetFpEnv, SetFpMode, SetRounding, WriteRegister};
            let by_name = || changes(function.opcode_name(instr));
            match (function.intrinsic(instr), function.instrs[instr]) {
                (Some((name, _)), _) => changes(name),
                (_, Instr { generic: Some(opcode), .. }) => {
                    matches!(opcode, SetFpEnv | SetFpMode | ResetFpEnv | ResetFpMode | SetRounding | WriteRegister)
                }
                (_, Instr { opcode: Some(opcode), .. }) => *by_opcode.entry(opcode).or_insert_with(by_name),
                _ => by_name(),
            }
        })
    }

    fn intrinsic(&self, instr: InstrId) -> Option<Intrinsic> {
        self.function.intrinsic(instr)?.1
    }

    fn first(
        &self,
        list: &OnceCell<Vec<InstrId>>,
        span: Range<usize>,
        mut belongs: impl FnMut(InstrId) -> bool,
    ) -> Option<InstrId> {
        let list = list.get_or_init(|| self.function.instrs.ids().filter(|&instr| belongs(instr)).collect());
        let next = list.get(list.partition_point(|instr| instr.index() < span.start));
        next.copied().filter(|instr| instr.index() < span.end)
    }
}

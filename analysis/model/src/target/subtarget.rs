//! A target as one triple, CPU and feature string configure it.
//!
//! The extractor built LLVM's own subtarget for each pair of a probed triple and a CPU. We take the nearest such
//! set-up, and apply the tuning and the feature string to it as LLVM does.

use std::sync::OnceLock;

use super::cells::Cells;
use super::cost::CostModel;
use super::schema::{Table, Text};
use super::tables::{Set, optional};
use super::{ClassId, Opcode, PhysReg, PressureSet, SubRegIdx, Target};
use crate::ids::Id;

/// What depends on the triple, the CPU or the features. Get one from [`super::Targets::subtarget`].
#[derive(Debug, PartialEq)]
pub struct Subtarget {
    target: &'static Target,
    triple: String,
    cpu: String,
    tune_cpu: String,
    cpu_recognized: bool,
    pub(super) features: Vec<bool>,
    /// The feature string turns XNACK off. Without a word of it, AMDGPU's code must run either way.
    pub(crate) forbids_xnack: bool,
    /// The row of the `triple` sections.
    pub(super) probed_triple: usize,
    /// The row of the `setup` sections.
    pub(super) setup: usize,
    /// The row of the `mode` sections.
    mode: usize,
    /// The registers that features such as `reserve-x18` name.
    user_reserved: Vec<PhysReg>,
    pub(super) costs: CostModel,
    /// The rows that are read for nearly every operand.
    reserved: Set<'static>,
    constant: Set<'static>,
    operand_classes: &'static [u32],
}

impl Subtarget {
    pub(super) fn new(target: &'static Target, triple: &str, cpu: &str, tune: &str, features: &str) -> Self {
        let cpus = target.text(Text::Cpus);
        let (cpu_index, tune_index) = (cpus.find(cpu), cpus.find(tune));
        let probed_triple = super::triple::nearest(target, triple).unwrap_or_default();
        let setup = probed_triple * (cpus.len() + 1) + cpu_index.map_or(0, |index| index + 1);
        let default_cpu = target.table(Table::Setup).cell(setup, 0);
        let forbids_xnack =
            features.split(',').rfind(|flag| feature_name(flag) == "xnack").is_some_and(|flag| flag.contains('-'));
        let features = resolve_features(target, setup, tune_index, features);
        let cpu_name = if cpu.is_empty() { default_cpu.map_or("generic", |index| cpus.get(index)) } else { cpu };
        let named_model = match (tune_index, cpu_index) {
            (Some(tune), _) => Some((tune, target.table(Table::CpuModel).cell(tune, 0))),
            (None, Some(cpu)) => Some((cpu, target.table(Table::Setup).cell(setup, 1))),
            (None, None) => None,
        };
        let mode = hardware_mode(target, setup, &features);
        Self {
            target,
            triple: triple.to_owned(),
            cpu: cpu_name.to_owned(),
            tune_cpu: if tune.is_empty() { cpu_name } else { tune }.to_owned(),
            cpu_recognized: cpu.is_empty() || cpu == "generic" || cpu_index.is_some(),
            probed_triple,
            setup,
            mode,
            reserved: target.table(Table::Reserved).set(setup),
            constant: target.table(Table::Constant).set(setup),
            operand_classes: target.table(Table::OperandClasses).row(mode),
            user_reserved: user_reserved(target, &features),
            features,
            forbids_xnack,
            costs: CostModel::choose(target, named_model.and_then(|(cpu, model)| Some((cpu, model?)))),
        }
    }

    #[inline]
    pub fn target(&self) -> &'static Target {
        self.target
    }

    /// The triple, as it was given.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// The CPU that was named, recognized or not, or else the triple's default.
    pub fn cpu(&self) -> &str {
        &self.cpu
    }

    /// The CPU that was named for tuning, or else [`Self::cpu`].
    pub fn tune_cpu(&self) -> &str {
        &self.tune_cpu
    }

    /// False if a CPU was named that the description lacks. The features are then those of the default CPU.
    pub fn is_cpu_recognized(&self) -> bool {
        self.cpu_recognized
    }

    /// Whether the feature spelled as in `-mattr`, without a sign, is on. It hashes `name`: ask once per function.
    pub fn has_feature(&self, name: &str) -> bool {
        self.target.text(Text::Features).find(name).is_some_and(|feature| self.features[feature])
    }

    /// The class that a register in the declared operand `index` must have.
    #[inline]
    pub fn operand_class(&self, opcode: Opcode, index: usize) -> Option<ClassId> {
        let &[_, _, _, column] = self.target.table(Table::Operands).items(opcode.index()).get(index)?;
        optional(*self.operand_classes.get(column as usize)?).map(ClassId::new)
    }

    /// The size in bits of a register of `class`.
    #[inline]
    pub fn class_size(&self, class: ClassId) -> u32 {
        self.target.table(Table::ClassSizes).row(self.mode).get(class.index()).copied().unwrap_or_default()
    }

    /// The first bit that `index` selects; `None` if its bits are not contiguous.
    pub fn subreg_offset(&self, index: SubRegIdx) -> Option<u32> {
        self.target.table(Table::SubRegRanges).cell(self.mode, 2 * index.index()).map(|bits| bits as u32)
    }

    /// How many bits `index` selects, where that is fixed.
    pub fn subreg_size(&self, index: SubRegIdx) -> Option<u32> {
        self.target.table(Table::SubRegRanges).cell(self.mode, 2 * index.index() + 1).map(|bits| bits as u32)
    }

    /// Whether `reg` is reserved in a plain function without a frame pointer. Of the feature string, only
    /// `reserve-…` counts.
    #[inline]
    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        self.reserved.contains(reg.index())
            || self.user_reserved.iter().any(|&reserved| self.target.overlap(reserved, reg))
    }

    /// Whether `reg` is reserved on some CPU, system or kind of frame with this triple's pointer width.
    #[inline]
    pub fn may_be_reserved(&self, reg: PhysReg) -> bool {
        self.target.table(Table::MaybeReserved).set(self.probed_triple).contains(reg.index()) || self.is_reserved(reg)
    }

    /// Whether `reg` is reserved on every CPU of the triple.
    pub fn is_always_reserved(&self, reg: PhysReg) -> bool {
        self.target.table(Table::AlwaysReserved).set(self.probed_triple).contains(reg.index())
    }

    /// Whether the description tells which registers each kind of frame reserves.
    pub fn knows_frames(&self) -> bool {
        self.target.table(Table::FramePointer).len() > 0
    }

    /// Whether a frame pointer reserves `reg`.
    pub fn is_frame_pointer(&self, reg: PhysReg) -> bool {
        self.target.table(Table::FramePointer).set(self.setup).contains(reg.index())
    }

    /// Whether a realigned or dynamic frame reserves `reg` besides, or speculative load hardening does.
    pub fn is_base_pointer(&self, reg: PhysReg) -> bool {
        self.target.table(Table::BasePointer).set(self.setup).contains(reg.index())
    }

    /// The registers that a C function preserves on some CPU of the triple.
    pub fn callee_saved(&self) -> impl Iterator<Item = PhysReg> {
        self.target.table(Table::CalleeSaved).set(self.probed_triple).iter().map(PhysReg::new)
    }

    pub fn stack_pointer(&self) -> Option<PhysReg> {
        let reg = self.target.table(Table::Triple).cell(self.probed_triple, 1)?;
        (reg < self.target.num_registers()).then(|| PhysReg::new(reg))
    }

    /// Whether `reg` is the stack pointer, or follows it as a shadow stack's does.
    pub fn is_stack_register(&self, reg: PhysReg) -> bool {
        let pseudos = self.target.call_frame_opcodes().into_iter().flatten().map(|opcode| self.target.desc(opcode));
        let mut moved = pseudos
            .flat_map(|desc| desc.implicit_defs().filter(move |&it| desc.implicit_uses().any(|used| used == it)));
        self.stack_pointer().is_some_and(|pointer| self.target.overlap(pointer, reg))
            || moved.any(|it| self.target.overlap(it, reg))
    }

    pub fn is_big_endian(&self) -> bool {
        let machine = self.triple.split('-').next().unwrap_or_default();
        let has_big_family = ["powerpc", "ppc", "mips", "sparc", "s390", "systemz", "m68k", "lanai"];
        let is_big_by_default = has_big_family.iter().any(|family| machine.starts_with(family));
        machine.contains("eb") && !machine.starts_with("web")
            || machine.ends_with("_be")
            || is_big_by_default && !machine.ends_with("le") && !machine.ends_with("el")
    }

    pub(super) fn cells(&self) -> &'static Cells {
        let modes = || (0..=self.target.table(Table::ClassSizes).len()).map(|_| OnceLock::new()).collect();
        let all: &Vec<_> = self.target.cells.get_or_init(modes);
        all[self.mode.min(all.len() - 1)].get_or_init(|| Cells::new(self))
    }

    /// The size of the index of `G_EXTRACT_VECTOR_ELT`.
    pub fn vector_index_bits(&self) -> Option<usize> {
        self.target.table(Table::Triple).cell(self.probed_triple, 0)
    }

    /// Whether `reg` always reads the same, as a zero register does.
    #[inline]
    pub fn is_constant(&self, reg: PhysReg) -> bool {
        self.constant.contains(reg.index())
    }

    /// The weight that `set` holds without spilling, reserved registers left out. On AMDGPU it is the limit at the
    /// lowest occupancy.
    pub(crate) fn pressure_limit(&self, set: PressureSet) -> u32 {
        self.target.table(Table::PressureLimits).row(self.setup).get(set.index()).copied().unwrap_or_default()
    }
}

impl Target {
    pub fn has_cpu(&self, name: &str) -> bool {
        self.text(Text::Cpus).find(name).is_some()
    }

    /// `flag` is written as in `-mattr`, with or without a sign.
    pub fn has_feature(&self, flag: &str) -> bool {
        self.text(Text::Features).find(&feature_name(flag)).is_some()
    }
}

fn feature_name(flag: &str) -> String {
    flag.trim().trim_start_matches(['+', '-']).to_ascii_lowercase()
}

fn resolve_features(target: &Target, setup: usize, tune: Option<usize>, string: &str) -> Vec<bool> {
    let names = target.text(Text::Features);
    let mut enabled = vec![false; names.len()];
    target.table(Table::SetupFeatures).set(setup).iter().for_each(|feature| enabled[feature] = true);
    if let Some(tune) = tune {
        let tunings = target.table(Table::TuneFeatures);
        if let Some(cpu) = target.table(Table::Setup).cell(setup, 0) {
            let own = target.table(Table::CpuFeatures).set(cpu);
            tunings.set(cpu).iter().for_each(|feature| enabled[feature] &= own.contains(feature));
        }
        tunings.set(tune).iter().for_each(|feature| enabled[feature] = true);
    }
    let implies = target.table(Table::Implies);
    for flag in string.split(',').map(str::trim) {
        let name = feature_name(flag);
        let Some(feature) = names.find(&name) else { continue };
        if flag.starts_with('-') {
            enabled.iter_mut().enumerate().for_each(|(other, on)| *on &= !implies.set(other).contains(feature));
            continue;
        }
        // AMDGPU's wave sizes exclude each other, which LLVM has in code alone.
        if name.starts_with(WAVE_SIZE) {
            enabled.iter_mut().enumerate().for_each(|(other, on)| *on &= !names.get(other).starts_with(WAVE_SIZE));
        }
        implies.set(feature).iter().for_each(|implied| enabled[implied] = true);
    }
    // Switching the default size off leaves the other one.
    if let (Some(wave32), Some(wave64)) = (names.find("wavefrontsize32"), names.find("wavefrontsize64")) {
        enabled[wave64] |= !enabled[wave32];
    }
    enabled
}

const WAVE_SIZE: &str = "wavefrontsize";

/// The set-up's own mode, unless a feature that selects the mode has changed.
fn hardware_mode(target: &Target, setup: usize, features: &[bool]) -> usize {
    let selectors = target.table(Table::ModeFeatures).row(0).iter().map(|&feature| feature as usize);
    let probed = target.table(Table::SetupFeatures).set(setup);
    let changed = selectors.clone().any(|feature| features[feature] != probed.contains(feature));
    let combination = selectors.rfold(0, |bits, feature| bits << 1 | usize::from(features[feature]));
    let chosen = if changed { target.table(Table::ModeChoice).cell(0, combination) } else { None };
    chosen.or(target.table(Table::Setup).cell(setup, 2)).unwrap_or_default()
}

fn user_reserved(target: &Target, features: &[bool]) -> Vec<PhysReg> {
    let names = target.text(Text::Features);
    (0..features.len())
        .filter(|&feature| features[feature])
        .filter_map(|feature| target.register(names.get(feature).strip_prefix("reserve-")?))
        .collect()
}

//! What LLVM has only as code, for each architecture. No other module but `target` names one.

mod aarch64;
mod amdgpu;
mod arm;
mod assembly;
mod conditions;
mod contexts;
mod domains;
mod limits;
mod mips;
mod operands;
mod others;
mod riscv;
mod rules;
mod x86;

use mir_syntax::module::Attributes;
use mir_syntax::schema::Key;

pub use self::amdgpu::{Budget, Limiter, Occupancy, SpillTotals, Usage};
pub use self::assembly::AssemblyPrinter;
pub use self::domains::{Bypass, Execution, ExecutionDomains, Model, Rewrite};
pub use self::limits::rule as described_limits;
use self::operands::type_like;
pub use self::operands::{Decoded, Decoder, OperandRole, implicit_operands, roles};
pub use self::rules::{Check, Rule, Violation, ViolationKind, check_range};
use crate::ir::{Function, InstrId, Instruction, Launch, Pipeline, VReg, Waits};
use crate::meaning::Semantics;
use crate::target::{ClassId, Divergence, LaneMask, PhysReg, RegUnit, Subtarget, Target};

/// The counterpart of LLVM's `TargetInstrInfo` and `TargetRegisterInfo`. The defaults claim nothing special.
pub trait Arch: Sync {
    fn tables(&self) -> &Tables;

    /// Whether LLVM follows the lanes of virtual registers, as `enableSubRegLiveness` says.
    fn tracks_lanes(&self, _: &Subtarget) -> bool {
        self.tables().tracks_lanes
    }

    /// Whether the CPU leaves open which registers and encodings the code may use.
    fn is_mode_open(&self, _: &Subtarget) -> bool {
        false
    }

    fn launch(&self, _: &Attributes<'_>) -> Launch {
        Launch::default()
    }

    /// The registers that `function` may use on a GPU. `None` for other processors, and where the CPU is not known.
    fn budget(&self, _function: &Function) -> Option<Budget> {
        None
    }

    /// What `function` spills, as a GPU's compiler counts it. `None` for other processors.
    fn spill_totals(&self, _function: &Function) -> Option<SpillTotals> {
        None
    }

    /// Whether `instr` is divergent or uniform by itself, as `getInstructionUniformity` says.
    fn divergence(&self, _: &Function, _instr: InstrId) -> Divergence {
        Divergence::Inherited
    }

    /// Whether `vreg` can hold only one value for a whole wave, as `isUniformReg` says.
    fn is_uniform_register(&self, _: &Function, _vreg: VReg) -> bool {
        true
    }

    /// `None` where the hardware waits by itself.
    fn waits(&self, _: &Subtarget) -> Option<Box<dyn Waits>> {
        None
    }

    /// Whether the C convention has some callees pop their arguments, which the call does not show.
    fn callees_may_pop(&self, _: &Subtarget) -> bool {
        false
    }

    /// Whether `function` may have `reg` reserved, though a plain function has not.
    fn may_withhold(&self, _function: &Function, _reg: PhysReg) -> bool {
        false
    }

    /// Whether [`Self::pointer_bits`] is sure, and not just likely.
    fn knows_pointer_bits(&self, subtarget: &Subtarget, address_space: u32) -> bool {
        address_space == 0 && !["x32", "n32", "ilp32", "lv2", "nacl"].iter().any(|abi| subtarget.triple().contains(abi))
    }

    fn pointer_bits(&self, subtarget: &Subtarget, _address_space: u32) -> u32 {
        let machine = subtarget.triple().split('-').next().unwrap_or_default();
        if self.tables().is_64_bit || (machine.contains("64") && !machine.ends_with("_32")) { 64 } else { 32 }
    }

    /// The pressure that a register of `class` adds to its file, in which a whole register weighs `_whole`.
    fn class_weight(&self, subtarget: &Subtarget, class: ClassId, _whole: u32) -> u32 {
        subtarget.target().class_weight(class)
    }

    /// The same for a register unit.
    fn unit_weight(&self, target: &Target, unit: RegUnit, _whole: u32) -> u32 {
        target.unit_weight(unit)
    }

    /// The pieces of a register of `class` that can be allocated apart, each with its weight.
    fn allocated_parts(&self, subtarget: &Subtarget, class: ClassId) -> Vec<(LaneMask, u32)> {
        let target = subtarget.target();
        let units = target.class_members(class).take(1).flat_map(|reg| target.unit_lanes(reg));
        let allocated = units.filter(|&(unit, _)| target.unit_pressure_sets(unit).len() > 0);
        allocated.map(|(unit, lanes)| (lanes, target.unit_weight(unit))).collect()
    }

    /// How many registers a pressure set has. `of_cpu` is the CPU's own number, which features may raise.
    fn register_limit(&self, _: &Subtarget, _set: &str, of_cpu: u32) -> u32 {
        of_cpu
    }

    /// The classes in which the CPU's model has a write wait for the rest of the full register.
    fn merged_classes(&self, _: &Subtarget) -> &'static [&'static str] {
        &[]
    }

    /// The size of a value in [`Tables::lane_mask_bank`].
    fn lane_mask_bits(&self, _: &Subtarget) -> u32 {
        1
    }

    /// What a dump leaves out of `function`, as far as its code tells.
    fn unprinted(&self, _function: &Function) -> Unprinted {
        Unprinted::default()
    }

    /// The alignment in bits of a part of a generic vector, in the register file with that label. `None` if the
    /// register classes decide.
    fn subvector_alignment(&self, _: &Subtarget, _file: &str, _bits: u32) -> Option<u32> {
        None
    }
}

/// What is a list or a constant, and needs no method.
pub struct Tables {
    pub rules: &'static [Rule],
    /// Whether one of them also looks at the instructions around its own.
    pub rules_read_other_lines: bool,
    pub decoders: &'static [&'static dyn Decoder],
    pub(crate) semantics: &'static dyn Semantics,
    /// How the names start of the classes whose size is a multiple of `vscale`.
    pub scalable_classes: &'static [&'static str],
    /// How the names start of the classes that hold a bit for each element of a vector.
    pub mask_classes: &'static [&'static str],
    /// The register that reads as zero.
    pub zero_register: Option<&'static str>,
    /// The sub-register indexes whose write clears the rest of the register.
    pub clearing_writes: &'static [&'static str],
    /// The value of an immediate that is written as a name, such as `.id0_VALU_DEP_1`.
    pub(crate) named_immediate: fn(&str) -> Option<i64>,
    /// The bits of the immediate at this position that are neither encoded nor printed.
    unencoded_bits: fn(&Instruction<'_>, usize) -> i64,
    /// Where the set-up of a call frame says how many of its bytes are pushed after it.
    pub pushed_bytes_operand: Option<usize>,
    /// A register class, and a sub-register index that selects another part of it in earlier versions of LLVM.
    pub redefined_subreg: Option<(&'static str, &'static str)>,
    pub execution_domains: Option<&'static dyn ExecutionDomains>,
    pub bypass: Option<Bypass>,
    /// Of a register's pressure sets, one of these wins over any other.
    pub register_files: &'static [RegisterFile],
    /// The pressure set of the classes that LLVM puts in none.
    pub default_file: Option<&'static str>,
    /// False if virtual registers are kept to the end, so that limits mean nothing.
    pub allocates_registers: bool,
    /// Two banks, and the opcodes that only move bits from the first to the second, as in `copyPhysReg`. A `COPY`
    /// costs what the first of them does.
    pub bank_moves: &'static [(&'static str, &'static str, &'static [&'static str])],
    /// The bank of the values that have one bit for each thread.
    pub lane_mask_bank: Option<&'static str>,
    /// The bank in which the allocator parks values, so that a trip there and back is a cheap spill.
    pub parking_bank: Option<&'static str>,
    /// The classes that take types narrower than their registers, each with the size of such an element.
    pub narrow_types: &'static [(&'static str, u32)],
    /// The register that makes an address relative to its instruction. The address is the same wherever that stands.
    pub program_counter: Option<&'static str>,
    /// The register whose reads MachineCSE ignores, as `isIgnorableUse` says.
    pub ignorable_use: Option<&'static str>,
    /// A register that has one value all through a function, as `isCallerPreservedPhysReg` says.
    pub caller_preserved: Option<&'static str>,
    /// The pseudos of structured control flow that write that register: those that only switch threads off, and those
    /// that switch them on again.
    pub thread_switches: [&'static [&'static str]; 2],
    /// How the names start of the opcodes and intrinsics that set a mode on which other results depend, such as a
    /// rounding mode or the vector length, where those need not have an operand for it.
    pub mode_changes: &'static [&'static str],
    /// `getMachineCSELookAheadLimit`.
    pub cse_look_ahead: usize,
    /// How the names start of the branches that `analyzeBranch` gives up on. The empty name stands for all.
    pub unanalyzed_branches: &'static [&'static str],
    /// How the names end of the terminators that are ordinary instructions.
    pub plain_terminators: &'static [&'static str],
    /// Registers that only some functions reserve, in ways that the text does not show.
    pub sometimes_reserved: &'static [&'static str],
    /// Registers that a feature, or a function attribute of the same name, may reserve.
    pub reserved_by_feature: &'static [(&'static str, &'static [&'static str])],
    /// Registers that a plain function has reserved, but a `.mir` file only if its function info names them.
    pub reserved_by_info: &'static [&'static str],
    /// Whether there is a frame pointer until the call frames are known to be small.
    pub presumes_frame_pointer: bool,
    /// GlobalISel has a combiner after the choice of register banks.
    pub combines_after_banks: bool,
    /// A sign extension from this many bits is folded into its source, or removed by a pass of its own.
    pub free_extension: Option<i64>,
    /// Whether `analyzeBranch` passes over a branch that follows an unconditional one, and does not give up.
    pub ignores_dead_branches: bool,
    /// Whether an immediate is no inline constant, where there are such.
    is_literal: fn(i64) -> bool,
    /// Whether LLVM would print other operands than the instruction has, since it cannot encode them.
    is_misprinted: fn(&Instruction<'_>) -> bool,
    /// The branches that are always taken, though they are no barrier.
    pub always_taken: &'static [&'static str],
    /// Pseudos, each with the one instruction that it becomes, and is timed as.
    pub expansions: &'static [(&'static str, &'static str)],
    /// Register classes, each with the instruction that a `COPY` within it becomes.
    pub moves: &'static [(&'static str, &'static str)],
    /// Whether people know the registers by the names that they have in assembly, and not by LLVM's numbers.
    pub has_abi_names: bool,
    /// Whether a PC-relative operand may be a register.
    pub has_pc_relative_registers: bool,
    /// The forms of the values in `machineFunctionInfo`. It also has the keys of earlier LLVM versions.
    pub function_info: &'static [Key],
    /// The flags that a row of `registers:` may have.
    pub vreg_flags: &'static [&'static str],
    /// Target flags that LLVM 14 or a later version wrote, and that have since been dropped.
    pub earlier_target_flags: &'static [&'static str],
    /// How the names start of the opcodes that are added by passes which even `-print-after-all` does not print.
    pub added_by_unprinted_passes: &'static [&'static str],
    /// The passes that its pipeline has more than once, besides those that every pipeline has so.
    pub repeated_passes: &'static [&'static str],
    pub(crate) pipeline: fn(&Subtarget) -> Pipeline,
    // The methods of `Arch` answer for these.
    tracks_lanes: bool,
    is_64_bit: bool,
}

/// What a `.mir` file must say of a function, and a dump does not.
#[derive(Default)]
pub struct Unprinted {
    /// A CPU that can run it, where the target's default cannot.
    pub cpu: Option<&'static str>,
    pub convention: Option<&'static str>,
    /// A function attribute, as IR writes it.
    pub attribute: Option<&'static str>,
    /// The entries of `machineFunctionInfo`.
    pub info: Vec<(&'static str, String)>,
    /// What a dump adds to each frame object's offset: the negated `getOffsetOfLocalArea`.
    pub frame_bias: i64,
}

/// A pressure set that stands for a whole register file.
pub struct RegisterFile {
    /// LLVM's name, such as `GR16`.
    pub set: &'static str,
    /// What people call its registers, such as `GPR`.
    pub label: &'static str,
    /// The class of one whole register, if that is not named like the set.
    pub class: Option<&'static str>,
    /// The sub-registers of one register are elements of a vector, and not the low bits of an integer.
    pub holds_vectors: bool,
}

const DEFAULT: Tables = Tables {
    rules: &[],
    rules_read_other_lines: false,
    decoders: &[],
    semantics: &(),
    scalable_classes: &[],
    mask_classes: &[],
    zero_register: None,
    clearing_writes: &[],
    named_immediate: |_| None,
    unencoded_bits: |_, _| 0,
    pipeline: |_| Pipeline::PLAIN,
    pushed_bytes_operand: None,
    redefined_subreg: None,
    execution_domains: None,
    bypass: None,
    register_files: &[],
    default_file: None,
    allocates_registers: true,
    bank_moves: &[],
    lane_mask_bank: None,
    parking_bank: None,
    narrow_types: &[],
    program_counter: None,
    ignorable_use: None,
    caller_preserved: None,
    thread_switches: [&[]; 2],
    mode_changes: &[],
    cse_look_ahead: 5,
    unanalyzed_branches: &[],
    plain_terminators: &[],
    sometimes_reserved: &[],
    reserved_by_feature: &[],
    reserved_by_info: &[],
    presumes_frame_pointer: false,
    combines_after_banks: false,
    free_extension: None,
    ignores_dead_branches: false,
    is_literal: |_| false,
    is_misprinted: |_| false,
    always_taken: &[],
    expansions: &[],
    moves: &[],
    has_abi_names: false,
    has_pc_relative_registers: false,
    function_info: &[],
    vreg_flags: &[],
    earlier_target_flags: &[],
    added_by_unprinted_passes: &[],
    repeated_passes: &[],
    tracks_lanes: false,
    is_64_bit: false,
};

/// An architecture that overrides no method is just its tables.
impl Arch for Tables {
    fn tables(&self) -> &Tables {
        self
    }
}

impl Target {
    pub fn arch(&self) -> &'static dyn Arch {
        match self.arch_name() {
            "x86" => &x86::X86,
            "aarch64" => &aarch64::TABLES,
            "amdgcn" => &amdgpu::Amdgpu,
            "arm" => &arm::Arm,
            "riscv" => &riscv::TABLES,
            "mips" => &mips::TABLES,
            other => others::tables(other),
        }
    }

    pub fn arch_tables(&self) -> &'static Tables {
        self.arch().tables()
    }
}

impl Function {
    /// Whether the pointer width, wave size or register alignment may be other than the subtarget's.
    pub fn is_mode_guessed(&self) -> bool {
        self.syntax.is_dump || !self.subtarget.is_cpu_recognized() || self.target().arch().is_mode_open(&self.subtarget)
    }
}

const fn scalars(set: &'static str, label: &'static str) -> RegisterFile {
    RegisterFile { set, label, class: None, holds_vectors: false }
}

const fn vectors(set: &'static str, label: &'static str) -> RegisterFile {
    RegisterFile { holds_vectors: true, ..scalars(set, label) }
}

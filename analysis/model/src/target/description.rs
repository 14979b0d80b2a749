//! One target's description, and the lookups from MIR spellings to ids and back.

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use super::cells::Cells;
use super::container::{Container, DescriptionError};
use super::schema::{self, Table, Text};
use super::tables::{Names, Rows};
use super::{BankId, ClassId, Cost, Generic, MaskId, Opcode, PhysReg, Standard, SubRegIdx};
use crate::ids::Id;

/// What holds for every CPU of one back end. Each section is decoded when it is first read.
pub struct Target {
    container: Container,
    texts: [OnceLock<Names>; Text::COUNT],
    tables: [OnceLock<Rows>; Table::COUNT],
    arch: OnceLock<Box<str>>,
    /// See [`Self::unit_root`].
    pub(super) unit_roots: OnceLock<Vec<Option<PhysReg>>>,
    /// How many registers hold each unit.
    pub(super) unit_holders: OnceLock<Vec<u32>>,
    pub(super) independent_opcodes: OnceLock<Vec<(Option<Standard>, Option<Generic>)>>,
    /// By hardware mode.
    pub(super) cells: OnceLock<Vec<OnceLock<Cells>>>,
    /// The estimate for each target-independent opcode.
    pub(super) generic_costs: OnceLock<Vec<Option<Cost>>>,
}

bitflags::bitflags! {
    /// What a call of an intrinsic may do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Intrinsic: u32 {
        const READS_MEMORY = 1;
        const WRITES_MEMORY = 1 << 1;
        /// It writes memory, or may unwind or not return. GlobalISel's `_W_SIDE_EFFECTS` opcodes go by the two
        /// memory flags instead.
        const SIDE_EFFECTS = 1 << 2;
        const CONVERGENT = 1 << 3;
        /// Its name may go on with type suffixes.
        const OVERLOADED = 1 << 4;
    }
}

/// Declares an iterator over each section of names.
macro_rules! name_lists {
    ($($(#[$doc:meta])* $names:ident in $text:ident;)*) => {$(
        $(#[$doc])*
        pub fn $names(&self) -> impl Iterator<Item = &str> + Clone {
            self.text(Text::$text).iter()
        }
    )*};
}

/// Declares the three lookups of one kind of name.
macro_rules! lookups {
    ($($(#[$doc:meta])* $id:ident in $text:ident: $find:ident, $names:ident $(, $name:ident)?;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $find(&self, name: &str) -> Option<$id> {
            self.text(Text::$text).find(name).map($id::new)
        }

        $(
            /// The MIR spelling.
            pub fn $name(&self, id: $id) -> &str {
                self.text(Text::$text).get(id.index())
            }
        )?

        name_lists!($names in $text;);
    )*};
}

impl Target {
    /// Stands for a target without a description: it has the target-independent opcodes and intrinsics alone.
    pub fn unknown() -> &'static Target {
        static UNKNOWN: LazyLock<Target> = LazyLock::new(|| Target::embedded(super::registry::GENERIC));
        &UNKNOWN
    }

    /// A description that ships with the program. The tests validate these, so that start-up need not.
    pub(super) fn embedded(bytes: &'static [u8]) -> Self {
        Self::new(Container::open(bytes.into()).unwrap_or_default())
    }

    /// A user's description, validated in full.
    pub(super) fn load(bytes: Vec<u8>) -> Result<Self, DescriptionError> {
        let container = Container::open(bytes.into())?;
        schema::validate(&container)?;
        let target = Self::new(container);
        schema::check_required(&target)?;
        Ok(target)
    }

    fn new(container: Container) -> Self {
        Self {
            container,
            texts: [const { OnceLock::new() }; Text::COUNT],
            tables: [const { OnceLock::new() }; Table::COUNT],
            arch: OnceLock::new(),
            unit_roots: OnceLock::new(),
            unit_holders: OnceLock::new(),
            independent_opcodes: OnceLock::new(),
            cells: OnceLock::new(),
            generic_costs: OnceLock::new(),
        }
    }

    /// Whether it describes what all targets share.
    pub(super) fn is_generic(&self) -> bool {
        self.text(Text::Meta).value("arch") == Self::unknown().text(Text::Meta).value("arch")
    }

    /// The description's file.
    pub(super) fn bytes(&self) -> &[u8] {
        self.container.bytes()
    }

    #[inline]
    pub(super) fn text(&self, text: Text) -> &Names {
        self.texts[text as usize].get_or_init(|| self.container.names(text.name()).unwrap_or_default())
    }

    #[inline]
    pub(super) fn table(&self, table: Table) -> &Rows {
        self.tables[table as usize].get_or_init(|| self.container.rows(table.name()).unwrap_or_default())
    }

    /// Decodes the largest of the sections that every function needs.
    pub fn decode_common(&self) {
        self.text(Text::Opcodes);
        [Table::Opcode, Table::Operands, Table::Limits].into_iter().for_each(|table| _ = self.table(table));
    }

    /// The prefix of the target's intrinsics, such as `x86`, `amdgcn` or `s390`; `unknown` for [`Target::unknown`].
    pub fn arch_name(&self) -> &str {
        self.arch.get_or_init(|| self.text(Text::Meta).value("arch").unwrap_or("unknown").into())
    }

    /// The version of the LLVM that was described, such as `22.1.8`.
    pub fn llvm_version(&self) -> &str {
        self.text(Text::Meta).value("llvm-version").unwrap_or_default()
    }

    pub fn llvm_major(&self) -> u32 {
        self.llvm_version().split('.').next().and_then(|major| major.parse().ok()).unwrap_or_default()
    }

    /// False for [`Target::unknown`] alone.
    pub fn is_known(&self) -> bool {
        !std::ptr::eq(self, Self::unknown())
    }

    lookups! {
        /// The opcode spelled `ADD32rr` or `G_ADD`.
        Opcode in Opcodes: opcode, opcode_names, opcode_name;
        /// The register spelled `eax`: lower case, without `$`. `noreg` gives `None`.
        PhysReg in Registers: register, register_names, register_name;
        /// The class spelled `gr32`, in lower case.
        ClassId in Classes: class, class_names, class_name;
        /// The bank spelled `gpr`, in lower case.
        BankId in Banks: bank, bank_names, bank_name;
        /// The index spelled `sub_32bit`. Its case is LLVM's.
        SubRegIdx in SubRegs: subreg_index, subreg_index_names, subreg_index_name;
        /// The register mask spelled `csr_64`, in lower case.
        MaskId in Masks: mask, mask_names, mask_name;
    }

    name_lists! {
        /// The names in `target-flags(…)` of which an operand has at most one, which comes first.
        direct_flag_names in DirectFlags;
        /// The names in `target-flags(…)` that combine.
        bitmask_flag_names in BitmaskFlags;
        /// The quoted flags of a memory operand, without their quotes.
        memory_flag_names in MemoryFlags;
        /// The names in `target-index(…)`.
        target_index_names in TargetIndexes;
        /// The top-level keys of `machineFunctionInfo`.
        function_info_keys in FunctionInfoKeys;
        /// `name=title` for each machine pass. Only the generic description has them.
        passes in Passes;
        pass_classes in PassClasses;
        /// The values of `-mcpu`.
        cpu_names in Cpus;
        /// The names of the intrinsics, without type suffixes.
        intrinsic_names in Intrinsics;
    }

    /// The generic or target intrinsic spelled `llvm.ctpop`, or `llvm.ctpop.i32` if it is overloaded.
    pub fn intrinsic(&self, name: &str) -> Option<Intrinsic> {
        let find = |name| {
            let [bits] = self.table(Table::Intrinsic).head(self.text(Text::Intrinsics).find(name)?)?;
            Some(Intrinsic::from_bits_truncate(bits))
        };
        find(name).or_else(|| {
            let base = name.rmatch_indices('.').find_map(|(dot, _)| find(&name[..dot]))?;
            base.contains(Intrinsic::OVERLOADED).then_some(base)
        })
    }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Target {}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Target({})", self.arch_name())
    }
}

//! Every section of a description, what its words may hold, and the check of a user's file against that.
//!
//! A new section costs one line here and one `add` in the extractor.

use Shape::{List, Record, SetOf};
use Text::{Classes, Cpus, Features, Opcodes, PressureSets, Registers, Resources, SubRegs};
use Word::{Any, Cycles, In, Maybe};

use super::container::{Container, DescriptionError};
use super::description::Target;
use super::tables::{NONE, Rows};

/// Declares an enum of sections, with each one's name in the file and, optionally, its shape.
macro_rules! sections {
    ($kind:ident { $($(#[$doc:meta])* $variant:ident = $name:literal $(: $shape:expr)?,)* }) => {
        #[derive(Clone, Copy)]
        pub(super) enum $kind { $($(#[$doc])* $variant,)* }

        impl $kind {
            pub(super) const COUNT: usize = [$($name),*].len();
            const ALL: [(Self, Option<Shape>); Self::COUNT] = [$((Self::$variant, sections!(@shape $($shape)?))),*];

            pub(super) fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
    (@shape) => { None };
    (@shape $shape:expr) => { Some($shape) };
}

/// What each row of a section is.
#[derive(Clone, Copy)]
enum Shape {
    /// These words. Further ones are ignored.
    Record(&'static [Word]),
    /// Any number of items, each of these words.
    List(&'static [Word]),
    /// A set of positions in that section.
    SetOf(Text),
}

/// What a word is. A position that is only used to look up another row needs no check, and is `Any`.
#[derive(Clone, Copy)]
enum Word {
    Any,
    /// A finite `f32` that is not negative.
    Cycles,
    /// A position in that section.
    In(Text),
    /// A position in that section, or `NONE`.
    Maybe(Text),
}

sections! { Text {
    /// `key=value`: `arch`, `llvm-version`, `generic-opcodes` (their count), `credit`.
    Meta = "meta",
    Opcodes = "opcode.names",
    Registers = "register.names",
    Classes = "class.names",
    Banks = "bank.names",
    SubRegs = "subreg.names",
    Masks = "mask.names",
    PressureSets = "pressure.names",
    DirectFlags = "flag.direct",
    BitmaskFlags = "flag.bitmask",
    MemoryFlags = "flag.memory",
    TargetIndexes = "index.names",
    Intrinsics = "intrinsic.names",
    /// The intrinsics whose results are the same in all threads of a wave, and those whose results never are.
    UniformIntrinsics = "intrinsic.uniform",
    DivergentIntrinsics = "intrinsic.divergent",
    FunctionInfoKeys = "function-info.keys",
    /// `name=title`, for the machine passes of all targets.
    Passes = "pass.names",
    /// `class=name`, for those of the new pass manager.
    PassClasses = "pass.classes",
    Features = "feature.names",
    Cpus = "cpu.names",
    /// The probed triples. The first of an architecture is its plainest.
    Triples = "triple.names",
    /// `name=triple`, for each `-march` name.
    Marches = "march.triples",
    /// The resources of all scheduling models.
    Resources = "resource.names",
    /// The names that LLVM gives to operands, where it has them at run time.
    OperandNames = "operand.names",
    /// What selects each dialect of assembly, with commas between: features, `syntax:intel`, `triple:apple`. The last
    /// that fits wins.
    Dialects = "assembly.dialects",
    Mnemonics = "assembly.mnemonics",
    /// Pieces of templates, and the entries of their tables, where `?` is unknown. U+0001 stands for the mnemonic, and
    /// U+0003 for an entry's key.
    Pieces = "assembly.texts",
    Entries = "assembly.entries",
    /// Per register: its name in assembly; if that varies, one for each dialect, with tabs between.
    AssemblyRegisters = "assembly.registers",
    /// `flags=text`: how target flags wrap a symbol, for which U+0001 stands.
    SymbolForms = "assembly.symbols",
}}

sections! { Table {
    /// Per opcode: flags (2 words), `TSFlags` (2), number of definitions, size in bytes.
    Opcode = "opcode.desc": Record(&[Any; 6]),
    /// Per opcode and operand: type, flags, the operand it is tied to, its column in `mode.operand-classes`.
    Operands = "opcode.operands": List(&[Any; 4]),
    ImplicitDefs = "opcode.implicit-defs": List(&[In(Registers)]),
    ImplicitUses = "opcode.implicit-uses": List(&[In(Registers)]),
    /// Per opcode: pairs of operands.
    Commutes = "opcode.commutes": List(&[Any; 2]),
    /// Per opcode: the swaps that change more. Each has two operands, the new opcode (`NONE` for the same), and the
    /// immediates before and after: two halves of a word, `NONE` for any, or `NONE - 1` for any number of zeros.
    Swaps = "opcode.swaps": List(&[Any, Any, Maybe(Opcodes), Any, Any]),
    /// Per opcode: the branch that is taken in the other cases, as an opcode and immediates in the same form.
    Reversals = "opcode.reversals": List(&[Maybe(Opcodes), Any, Any]),
    /// Per opcode: the opcode that has registers in place of its address, their position and count, and how many
    /// operands the address has.
    Folds = "opcode.folds": List(&[In(Opcodes), Any, Any, Any]),
    /// Per opcode and operand, where it is a copy: a kind (result, source, immediate, register) and a value.
    Moves = "opcode.moves": List(&[Any; 2]),
    /// Per opcode: its column in `model.timings`.
    TimingColumn = "opcode.timing": Record(&[Any]),
    /// Per opcode: a row of `variant.tests`, and the column that holds instead if all those pass. The first counts.
    Variants = "opcode.variants": List(&[Any; 2]),
    /// An operand, a kind and a value. By kind, the operand is: an immediate in that row of `variant.values`; `$noreg`;
    /// that physical register; the same register as that operand.
    VariantTests = "variant.tests": List(&[Any; 3]),
    /// A set of immediates, in which 255 also stands for all that are higher, negative or symbols.
    VariantValues = "variant.values": List(&[Any]),
    /// One row: the opcodes that only load a register from a stack slot, or store one to it.
    SlotMoves = "opcode.slot-moves": SetOf(Opcodes),
    /// Per opcode: a feature, and the mask of the operands that then have a false dependence.
    FalseDependences = "opcode.false-dependences": List(&[Maybe(Features), Any]),
    /// One row: the opcodes that set up and destroy a call frame.
    CallFrame = "opcode.call-frame": Record(&[Maybe(Opcodes); 2]),
    /// One row: the branches that `analyzeBranch` gives up on.
    Unanalyzed = "opcode.unanalyzed": SetOf(Opcodes),
    /// Per opcode and column of `setup.limits`: a row of `limit.operands`. Empty if all those are.
    Limits = "opcode.limits": List(&[Any]),
    /// What `verifyInstruction` refuses: an operand (`NONE` for the opcode), the bits of [`super::Refusals`], the mask
    /// of the operands that must be 0 for the next to hold, a row of `limit.values`.
    LimitOperands = "limit.operands": List(&[Any; 4]),
    /// What the accepted values are multiples of; then the first and last of each refused range (2 words each).
    LimitValues = "limit.values": Record(&[Any]),
    /// Per opcode: an operand, the mask of those that must be 0, and the row of `encodable.values` with the values
    /// that the encoding then has no room for. Those rows are like the rows of `limit.values`.
    Encodable = "opcode.encodable": List(&[Any; 3]),
    EncodableValues = "encodable.values": Record(&[Any]),
    /// Per opcode: rows of `requirement.features`, of each of which it needs one feature.
    Requirements = "opcode.requirements": List(&[Any]),
    RequiredFeatures = "requirement.features": SetOf(Features),
    /// Per generic opcode: the features on which the legalizer's rules depend.
    LegalityFeatures = "legality.features": List(&[In(Features)]),
    /// Per generic opcode: a value of `triple.legality` or `NONE` for any, a bit for each of those features, and the
    /// root of the rules.
    LegalityChoices = "legality.choices": List(&[Any; 3]),
    /// Per triple: a number that those share which have the same pointer width, system and environment.
    LegalitySystem = "triple.legality": Record(&[Any]),
    /// A row with the keys, and a child for each key: a row, or with the top bit set a row of `legality.steps`. The
    /// levels choose each type, and for an access its `AtomicOrdering`, its type in memory and its alignment as a power
    /// of two. A type has its bits or address space in the low half, then 14 bits of lanes, "scalable" and "pointer".
    LegalityNodes = "legality.nodes": List(&[Any]),
    /// A `LegalizeAction`, a type index and a type.
    LegalitySteps = "legality.steps": Record(&[Any; 3]),
    /// One row: for each opcode, its [`super::Divergence`], counted from 0.
    Divergence = "opcode.uniformity": List(&[Any]),
    /// Per opcode and operand: its name.
    OperandNames = "opcode.operand-names": List(&[Maybe(Text::OperandNames)]),
    /// One row: the opcodes that only the emitter makes, from pseudos.
    Encodings = "opcode.encodings": SetOf(Opcodes),
    /// Per opcode and dialect: the root of its template, or `NONE - 1` if it is no single instruction; and its
    /// mnemonic.
    Templates = "opcode.templates": List(&[Any]),
    Mnemonics = "opcode.mnemonics": List(&[In(Text::Mnemonics)]),
    /// One row. A node of a template is a position in it, a line of `assembly.texts` with the top bit set, or `NONE`
    /// for unknown. At a position stand a length and that many words, of which the first is the kind. A number takes 2.
    ///
    /// 0. Nodes, one after the other.
    /// 1. An operand, a mask and a node, whose key is that operand: its bits under the mask, unless that is 0.
    /// 2. Cases, of which the first that has the key counts: a kind (immediate, register, symbol, length of a register
    ///    list), the first and last number, a node. A virtual register has the number `NONE`.
    /// 3. Two operands, the node for when they are the same register, and the node for when not.
    /// 4. The key's name.
    /// 5. The key times a number plus a number, in a style that comes first: signed, unsigned, hexadecimal.
    /// 6. A line of `assembly.entries`, and the number of the key that has it. Higher keys have the next lines.
    Nodes = "assembly.nodes": List(&[Any]),
    /// Per intrinsic: the bits of [`super::Intrinsic`].
    Intrinsic = "intrinsic.flags": Record(&[Any]),

    FirstUnit = "register.first-unit": Record(&[Any]),
    /// Per register and unit: distance from the first unit, lane mask (2 words). Distances let tuples share a row.
    Units = "register.units": List(&[Any; 3]),
    /// Per register, by rising index: the index, the wrapping distance to the sub-register.
    SubRegisters = "register.subregs": List(&[In(SubRegs), Any]),
    UnitWeight = "unit.weight": Record(&[Any]),
    UnitPressure = "unit.pressure": List(&[In(PressureSets)]),
    /// Per class: lane mask (2 words), allocatable, weight.
    Class = "class.desc": Record(&[Any; 4]),
    Members = "class.members": SetOf(Registers),
    SubClasses = "class.subclasses": SetOf(Classes),
    /// Per class, by rising index: the index, the largest sub-class that has it, the sub-registers' class.
    ClassSubRegs = "class.subregs": List(&[In(SubRegs), In(Classes), Maybe(Classes)]),
    ClassPressure = "class.pressure": List(&[In(PressureSets)]),
    /// Per sub-register index: lane mask (2 words).
    SubRegLanes = "subreg.lanes": Record(&[Any; 2]),
    Preserved = "mask.preserved": SetOf(Registers),
    /// Per bank: the most bits that it holds.
    BankSize = "bank.size": Record(&[Any]),
    BankClasses = "bank.classes": SetOf(Classes),

    /// Per feature: those it implies, directly or not, and itself.
    Implies = "feature.implies": SetOf(Features),
    CpuFeatures = "cpu.features": SetOf(Features),
    TuneFeatures = "cpu.tune-features": SetOf(Features),
    CpuModel = "cpu.model": Record(&[Any]),
    /// Per triple: the registers reserved in any set-up of its pointer width.
    MaybeReserved = "triple.maybe-reserved": SetOf(Registers),
    /// Per triple: the registers reserved on all its CPUs, and those that a C function preserves on any.
    AlwaysReserved = "triple.always-reserved": SetOf(Registers),
    CalleeSaved = "triple.callee-saved": SetOf(Registers),
    /// Per triple: the bits of a vector index and, optionally, the stack pointer.
    Triple = "triple.desc": Record(&[Any]),
    /// Per set-up (each triple with no CPU, then with each CPU): the CPU in effect, its scheduling model, its
    /// hardware mode.
    Setup = "setup.desc": Record(&[Maybe(Cpus), Any, Any]),
    SetupFeatures = "setup.features": SetOf(Features),
    Reserved = "setup.reserved": SetOf(Registers),
    /// Per set-up: what a frame pointer reserves besides, and then what the most demanding frame does.
    FramePointer = "setup.frame-pointer": SetOf(Registers),
    BasePointer = "setup.base-pointer": SetOf(Registers),
    /// Per set-up: its column in `opcode.limits`.
    LimitColumn = "setup.limits": Record(&[Any]),
    Constant = "setup.constant": SetOf(Registers),
    PressureLimits = "setup.pressure-limits": List(&[Any]),
    /// One row: the features that select the hardware mode.
    ModeFeatures = "mode.features": List(&[In(Features)]),
    /// One row: the mode for each combination of those features, the first being the lowest bit.
    ModeChoice = "mode.choice": List(&[Any]),
    OperandClasses = "mode.operand-classes": List(&[Maybe(Classes)]),
    ClassSizes = "mode.class-sizes": List(&[Any]),
    /// Per mode and sub-register index: offset and size in bits.
    SubRegRanges = "mode.subreg-ranges": List(&[Any; 2]),

    /// Per scheduling model: issue width and, optionally, whether it runs in order and the micro-ops in its window.
    Model = "model.desc": Record(&[Any]),
    /// Per model: the opcodes that do not wait for their two sources if those are one register.
    Idioms = "model.idioms": SetOf(Opcodes),
    /// Per model: rows of the `timing` sections.
    ModelTimings = "model.timings": List(&[Any]),
    /// Latency, reciprocal throughput, micro-ops and, optionally, the bits of [`super::IssueRules`].
    Timing = "timing.desc": Record(&[Cycles, Cycles, Any]),
    /// Resource, cycles.
    TimingResources = "timing.resources": List(&[In(Resources), Any]),
    /// Per definition: latency, kind of write.
    Writes = "timing.writes": List(&[Any; 2]),
    /// Use, kind of write (0 for all), signed cycles.
    ReadAdvances = "timing.read-advances": List(&[Any; 3]),
    /// Per resource: its units and, optionally, its `BufferSize`.
    ResourceUnits = "resource.units": Record(&[Any]),
    ResourceMembers = "resource.members": List(&[In(Resources)]),

    /// Per register: a bit for each register that it overlaps, of those that `ExecutionDomainFix` tracks.
    DomainRegisters = "domain.registers": Record(&[Any]),
    /// One row: the features on which execution domains depend.
    DomainFeatures = "domain.features": List(&[In(Features)]),
    /// Per opcode and combination of those features, the first being the lowest bit: its domain, the mask of those
    /// that it can move to, and its opcode in domains 1 to 3.
    DomainOpcodes = "domain.opcodes": List(&[Any, Any, Maybe(Opcodes), Maybe(Opcodes), Maybe(Opcodes)]),
}}

/// Checks that every known section of `container` decodes, and that no id in it is out of range.
pub(super) fn validate(container: &Container) -> Result<(), DescriptionError> {
    let texts = Text::ALL.into_iter().map(|(text, _)| text.name());
    container.check_names(texts.chain(Table::ALL.map(|(table, _)| table.name())))?;
    let mut counts = [0; Text::COUNT];
    for (text, _) in Text::ALL {
        counts[text as usize] = container.names(text.name())?.len();
    }
    for (table, shape) in Table::ALL {
        let rows = container.rows(table.name())?;
        if let Some(shape) = shape {
            check_rows(&rows, shape, &counts).map_err(|reason| corrupt(table.name(), reason))?;
        }
    }
    Ok(())
}

/// Checks that `target` has what no description can do without.
pub(super) fn check_required(target: &Target) -> Result<(), DescriptionError> {
    let meta = target.text(Text::Meta);
    if meta.value("arch").is_none() || meta.value("llvm-version").is_none() {
        return Err(corrupt(Text::Meta.name(), "it lacks the architecture or the LLVM version"));
    }
    for text in [Text::Opcodes, if target.is_generic() { Text::Passes } else { Text::Triples }] {
        if target.text(text).len() == 0 {
            return Err(corrupt(text.name(), "it is missing or empty"));
        }
    }
    for table in [Table::Opcode, Table::Operands] {
        if target.table(table).len() != target.text(Text::Opcodes).len() {
            return Err(corrupt(table.name(), "it does not have one row per opcode"));
        }
    }
    Ok(())
}

fn corrupt(section: &'static str, reason: &'static str) -> DescriptionError {
    DescriptionError::Corrupt { section, reason }
}

fn check_rows(rows: &Rows, shape: Shape, counts: &[usize]) -> Result<(), &'static str> {
    let allows = |(kind, &word): (&Word, &u32)| match *kind {
        Any => true,
        Cycles => (0.0..f32::INFINITY).contains(&f32::from_bits(word)),
        In(text) => (word as usize) < counts[text as usize],
        Maybe(text) => word == NONE || (word as usize) < counts[text as usize],
    };
    let mut seen = rustc_hash::FxHashSet::default();
    for index in 0..rows.len() {
        let row = rows.try_row(index).ok_or("a row lies outside it")?;
        if !seen.insert(row.as_ptr()) {
            continue;
        }
        let valid = match shape {
            Record(words) => row.len() >= words.len() && words.iter().zip(row).all(allows),
            List(words) => row.len().is_multiple_of(words.len()) && words.iter().cycle().zip(row).all(allows),
            SetOf(text) => rows.set(index).iter().all(|member| member < counts[text as usize]),
        };
        if !valid {
            return Err("a row has the wrong length or a value out of range");
        }
    }
    Ok(())
}

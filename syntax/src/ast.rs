//! One parsed function, as flat arrays. Every range is relative to the function's chunk.

use std::fmt;
use std::ops::Range;

use crate::body::known_lines::ParsedLine;
use crate::{TextRange, yaml};

#[derive(Debug, Default)]
pub struct Function {
    pub name: String,
    pub name_range: Option<TextRange>,
    /// It is in the syntax of a dump, or an excerpt, and so has no YAML header.
    pub is_dump: bool,
    /// It is only a part of a function, so what it lacks may lie outside.
    pub is_excerpt: bool,
    /// A block without `successors:` has none. Otherwise they are inferred.
    pub lists_all_successors: bool,
    pub properties: Properties,
    /// The top-level YAML entries. The values of `body`, and of `registers` when it has rows, are left out.
    pub header: Vec<yaml::Entry>,
    /// Whether part of the header did not parse, so that a declaration may be missing.
    pub header_is_broken: bool,
    pub registers: Vec<RegisterRow>,
    pub objects: Vec<Object>,
    pub function_live_ins: Vec<FunctionLiveIn>,
    /// The rows of `callSites` and `calledGlobals`.
    pub call_sites: Vec<CallSite>,
    /// The values under `machineFunctionInfo`, other than where the arguments arrive.
    pub info_values: Vec<TextRange>,
    /// The bytes of local memory that `machineFunctionInfo` gives each work-group of a GPU.
    pub local_memory: u32,
    /// The value of `calleeSavedRegisters`, which replaces the list of the calling convention.
    pub callee_saved: Option<TextRange>,
    /// The value of `liveins`.
    pub listed_live_ins: Option<TextRange>,
    /// The `stackSize` of `frameInfo`.
    pub stack_size: Option<u64>,
    /// The rows of `debugValueSubstitutions`: the number and the operand of an instruction, and those that replace them.
    pub substitutions: Vec<[(u32, u32); 2]>,
    /// The text after `body: |`.
    pub body: Option<TextRange>,
    pub blocks: Vec<Block>,
    pub successors: Vec<Successor>,
    pub live_ins: Vec<LiveIn>,
    pub instrs: Vec<Instr>,
    pub operands: Vec<Operand>,
    pub memory: Vec<MemOperand>,
    /// In text order.
    pub attachments: Vec<Attachment>,
    /// Every name that is not an opcode or a register operand, in text order. Broken lines have theirs too.
    pub references: Vec<Reference>,
    /// The `;` comments of the body.
    pub comments: Vec<TextRange>,
    pub stray_lines: Vec<StrayLine>,
    /// The lines of a dump that the next printing may take over.
    pub(crate) lines: Vec<ParsedLine>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A line inside a printing that is no statement.
#[derive(Clone, Copy, Debug)]
pub struct StrayLine {
    pub range: TextRange,
    /// It may be the rest of the line above, and not the output of something else.
    pub may_be_code: bool,
}

impl Function {
    #[inline]
    pub fn operands_of(&self, instr: &Instr) -> &[Operand] {
        slice(&self.operands, &instr.operands)
    }

    pub fn successors_of(&self, block: &Block) -> &[Successor] {
        slice(&self.successors, &block.successors)
    }

    #[inline]
    pub fn memory_of(&self, instr: &Instr) -> &[MemOperand] {
        slice(&self.memory, &instr.memory)
    }

    pub fn attachments_in(&self, range: TextRange) -> &[Attachment] {
        starting_in(&self.attachments, range, |attachment| attachment.range)
    }

    /// The references that start inside `range`.
    pub fn references_in(&self, range: TextRange) -> &[Reference] {
        starting_in(&self.references, range, |reference| reference.range)
    }

    /// The positions of the instructions that touch `range`.
    pub fn instrs_in(&self, range: TextRange) -> Range<usize> {
        touching(&self.instrs, range, |instr| instr.range)
    }

    /// The positions of the blocks whose headers touch `range`.
    pub fn headers_in(&self, range: TextRange) -> Range<usize> {
        touching(&self.blocks, range, |block| block.header)
    }

    /// The value of a top-level YAML key.
    pub fn header_value(&self, key: &str) -> Option<&yaml::Node> {
        self.header.iter().find(|entry| *entry.key == *key).map(|entry| &entry.value)
    }

    pub(crate) fn error(&mut self, range: TextRange, message: impl Into<String>) {
        self.report(DiagnosticKind::Syntax, range, message);
    }

    pub(crate) fn report(&mut self, kind: DiagnosticKind, range: TextRange, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(kind, range, message));
    }
}

fn slice<'a, T>(items: &'a [T], range: &Range<u32>) -> &'a [T] {
    &items[range.start as usize..range.end as usize]
}

fn starting_in<T>(items: &[T], range: TextRange, range_of: impl Fn(&T) -> TextRange) -> &[T] {
    let rest = &items[items.partition_point(|item| range_of(item).start() < range.start())..];
    // Most ranges are short, and hold few.
    let near = &rest[..rest.len().min(8)];
    let searched = if near.last().is_some_and(|last| range_of(last).start() < range.end()) { rest } else { near };
    &searched[..searched.partition_point(|item| range_of(item).start() < range.end())]
}

fn touching<T>(items: &[T], range: TextRange, range_of: impl Fn(&T) -> TextRange) -> Range<usize> {
    let start = items.partition_point(|item| range_of(item).end() < range.start());
    start..items.partition_point(|item| range_of(item).start() <= range.end()).max(start)
}

/// What the function declares about itself. LLVM computes the optional ones where they are not written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Properties {
    pub tracks_liveness: bool,
    pub legalized: bool,
    pub reg_bank_selected: bool,
    pub selected: bool,
    pub failed_isel: bool,
    pub fails_verification: bool,
    pub tracks_debug_values: bool,
    /// Only a dump tells that the two-address pass has run.
    pub has_rewritten_ties: bool,
    pub has_tail_call: bool,
    pub is_callee_saved_info_valid: bool,
    pub adjusts_stack: bool,
    /// Something in it may need a frame pointer or a base pointer, such as an object of variable size.
    pub has_dynamic_frame: bool,
    /// In bytes, of the frame or of any object in it.
    pub max_alignment: u64,
    /// `None` until it is computed.
    pub max_call_frame_size: Option<u32>,
    pub is_ssa: Option<bool>,
    pub no_phis: Option<bool>,
    pub no_vregs: Option<bool>,
}

/// A row of `registers:`.
#[derive(Clone, Debug)]
pub struct RegisterRow {
    /// From the dash to the end of the row.
    pub range: TextRange,
    pub number: u32,
    pub id: TextRange,
    pub class: Option<TextRange>,
    /// The row's YAML, unless it is in the plain form that `llc` writes.
    pub node: Option<Box<yaml::Node>>,
}

impl RegisterRow {
    /// Whether it has flags of the target's own, which change how the register is allocated.
    pub fn has_flags(&self) -> bool {
        self.node.as_ref().and_then(|row| row.get("flags")).is_some_and(|flags| !flags.items().is_empty())
    }
}

/// A declared stack object, constant, jump table or machine metadata node.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub kind: RefKind,
    pub number: u32,
    /// The number where it is declared.
    pub id: TextRange,
    pub range: TextRange,
    pub name: String,
    pub is_immutable: bool,
    /// A dump does not say.
    pub is_spill_slot: bool,
    /// The register that the prologue saves in it, with its `$`.
    pub saved_register: Option<TextRange>,
    /// The metadata of the variable that lives in it.
    pub variable: Option<TextRange>,
    pub layout: FrameLayout,
    /// The blocks of a jump table, or the value of a constant, which in a dump has its alignment.
    pub contents: TextRange,
}

/// Where an object of the frame lies. Sizes and offsets are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameLayout {
    pub size: Option<u64>,
    pub alignment: Option<u64>,
    /// A dump counts from the local area, and a `.mir` file from the stack pointer on entry.
    pub offset: Option<i64>,
    /// The number of its stack, as a dump gives it.
    pub stack_id: Option<u8>,
    pub is_variable_sized: bool,
    /// It has been removed. Only a dump lists such objects.
    pub is_dead: bool,
}

/// An entry of a dump's `Function Live Ins`.
#[derive(Clone, Copy, Debug)]
pub struct FunctionLiveIn {
    /// With its `$`.
    pub physical: TextRange,
    /// The virtual register that it is copied to.
    pub copy: Option<TextRange>,
}

/// Refers to a call by the positions of its block and of the instruction in that block.
#[derive(Clone, Copy, Debug)]
pub struct CallSite {
    pub range: TextRange,
    pub block: Position,
    pub offset: Position,
}

#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub value: usize,
    pub range: TextRange,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The number after `bb.`. It is missing where a label is malformed, or instructions come before any label.
    pub number: Option<u32>,
    /// `bb.1.name`, without attributes.
    pub label: TextRange,
    /// The label, its attributes and the colon.
    pub header: TextRange,
    /// From the label to the last token of the block.
    pub range: TextRange,
    pub flags: BlockFlags,
    /// The bytes of a call frame that is set up on entry.
    pub call_frame_size: u32,
    /// The first name among its attributes, such as `%ir-block.7`.
    pub first_reference: Option<TextRange>,
    /// The last `successors:` and `liveins:` lists.
    pub successor_list: Option<TextRange>,
    pub live_in_list: Option<TextRange>,
    pub successors: Range<u32>,
    pub live_ins: Range<u32>,
    pub instrs: Range<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Successor {
    pub number: u32,
    pub weight: Option<u32>,
    /// The reference and its weight.
    pub range: TextRange,
    /// It is the first of its `successors:` line. A block may have several.
    pub starts_list: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LiveIn {
    /// The register with its `$`.
    pub name: TextRange,
    pub lanes: Option<u64>,
}

#[derive(Clone, Debug)]
pub struct Instr {
    /// Without a bundle's brace or a comment.
    pub range: TextRange,
    /// Empty where a broken line has none.
    pub opcode: TextRange,
    pub flags: MiFlags,
    /// The definitions before `=`, then the rest.
    pub operands: Range<u32>,
    pub memory: Range<u32>,
    pub bundle: Bundle,
    /// The line did not parse. Its operands are the registers and blocks that could be picked out of it.
    pub is_broken: bool,
    /// Its position in the function whose parse has helped with this one, if it was copied from there.
    pub copy_of: Option<u32>,
}

/// What follows an instruction's operands without being one.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    pub kind: AttachmentKind,
    /// With its keyword.
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttachmentKind {
    DebugLocation,
    InstrNumber(u32),
    /// A symbol, a marker or other data that belongs to this very instruction.
    ExtraInfo,
    /// These two lie in a memory operand.
    SyncScope,
    AccessMetadata(AccessMetadata),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessMetadata {
    Tbaa,
    AliasScope,
    NoAlias,
    Range,
    NoAliasAddressSpace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bundle {
    Outside,
    /// The instruction before `{`.
    Header,
    Inside,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// With its flags, class and offset.
    pub range: TextRange,
    pub kind: OperandKind,
}

/// The kinds that carry no value are told apart by their text, and their names are among the [`Reference`]s.
#[derive(Clone, Copy, Debug)]
pub enum OperandKind {
    Register(Register),
    Immediate(i64),
    /// `i32 7`. The value is sign-extended, and missing if it does not fit.
    TypedInt {
        bits: u32,
        value: Option<i64>,
    },
    /// `float 1.0`. The value is missing for the types that are wider than a double.
    Float {
        ty: FloatType,
        value: Option<f64>,
    },
    Block(u32),
    Stack(u32),
    FixedStack(u32),
    JumpTable(u32),
    Symbol {
        kind: SymbolKind,
        offset: i64,
    },
    Metadata,
    SubregIndex,
    NamedMask,
    CustomMask,
    /// A dump's `<regmask $a $b and 12 more...>`.
    AbbreviatedMask,
    LiveOut,
    LaneMask(u64),
    Intrinsic,
    Predicate(Predicate),
    ShuffleMask,
    Cfi,
    DbgInstrRef {
        instr: u32,
        operand: u32,
    },
    /// A flag word of inline assembly in words, such as `sideeffect attdialect` or `regdef:GR32`.
    AsmWords,
    /// An immediate in a target's own spelling, or what a dump prints in a form of its own, such as an inline-asm flag.
    Opaque,
}

/// What an offset can be added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Constant(u32),
    Global,
    External,
    Mc,
    BlockAddress,
    TargetIndex,
}

/// The words for the bits of inline assembly's extra info, from the lowest.
pub const ASM_PROPERTIES: [&str; 7] =
    ["sideeffect", "alignstack", "inteldialect", "mayload", "maystore", "isconvergent", "unwind"];
/// The words for the kinds of its operand groups, from 1.
pub const ASM_KINDS: [&str; 6] = ["reguse", "regdef", "regdef-ec", "clobber", "imm", "mem"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FloatType {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatType {
    /// Each with its name, its size in bits, and the start of a hexadecimal literal that gives those bits.
    pub(crate) const ALL: [(Self, &str, u32, Option<&str>); 7] = [
        (Self::Half, "half", 16, Some("0xH")),
        (Self::BFloat, "bfloat", 16, Some("0xR")),
        (Self::Float, "float", 32, None),
        (Self::Double, "double", 64, None),
        (Self::X86Fp80, "x86_fp80", 80, Some("0xK")),
        (Self::Fp128, "fp128", 128, Some("0xL")),
        (Self::PpcFp128, "ppc_fp128", 128, Some("0xM")),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn bits(self) -> u32 {
        Self::ALL[self as usize].2
    }

    /// The type that a literal such as `0xH3C00` is written for.
    pub fn of_literal(literal: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.3.is_some_and(|start| literal.starts_with(start))).map(|row| row.0)
    }
}

/// LLVM's `CmpInst::Predicate`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Predicate {
    /// It holds in any of these cases.
    Float(Outcomes),
    /// The same for integers, which are signed or not. A test of equality counts as unsigned.
    Integer { outcomes: Outcomes, is_signed: bool },
}

bitflags::bitflags! {
    /// How a left operand may compare with a right one. For floats the bits are LLVM's own number of the predicate.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Outcomes: u8 {
        const EQUAL = 1;
        const GREATER = 1 << 1;
        const LESS = 1 << 2;
        const UNORDERED = 1 << 3;
    }
}

/// The value of a finite 16-bit float with this many bits of fraction.
pub fn widen_float(bits: u16, fraction_bits: i32) -> Option<f64> {
    let exponent = i32::from((bits & 0x7fff) >> fraction_bits);
    let largest = 0x7fff >> fraction_bits;
    let significand = bits & ((1 << fraction_bits) - 1) | u16::from(exponent > 0) << fraction_bits;
    let size = f64::from(significand) * 2f64.powi(exponent.max(1) - largest / 2 - fraction_bits);
    (exponent < largest).then_some(if bits >> 15 == 0 { size } else { -size })
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub kind: RegisterKind,
    /// With its sigil.
    pub name: TextRange,
    pub flags: RegFlags,
    pub subreg: Option<TextRange>,
    /// A class, a bank or `_`.
    pub class: Option<TextRange>,
    pub ty: Option<Llt>,
    pub tied_def: Option<u16>,
}

impl Register {
    /// Whether anything is written after its name.
    #[inline]
    pub fn is_annotated(&self) -> bool {
        self.subreg.is_some() | self.class.is_some() | self.ty.is_some() | self.tied_def.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterKind {
    Numbered(u32),
    Named,
    Physical,
    /// `$noreg` or `_`.
    None,
}

/// A GlobalISel low-level type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Llt {
    /// The bits of a scalar element, or the address space of a pointer.
    pub element: u32,
    /// Zero for what is not a vector.
    pub lanes: u16,
    pub kind: ElementKind,
    pub is_scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ElementKind {
    /// `s32`, which stands for any scalar of its size.
    Scalar,
    Integer,
    Float,
    BFloat,
    Pointer,
}

impl ElementKind {
    pub(crate) const LETTERS: [(Self, &str); 5] =
        [(Self::Scalar, "s"), (Self::Integer, "i"), (Self::Float, "f"), (Self::BFloat, "bf"), (Self::Pointer, "p")];
}

impl Llt {
    /// Whether it is a pointer or a vector of them.
    pub fn is_pointer(self) -> bool {
        self.kind == ElementKind::Pointer
    }

    /// With `s32` in place of `i32` or `f32`.
    pub fn untyped(self) -> Self {
        if self.is_pointer() { self } else { Self { kind: ElementKind::Scalar, ..self } }
    }

    /// LLVM's equality of types: `s32` is both `i32` and `f32`, which differ.
    pub fn matches(self, other: Self) -> bool {
        self == other || self == other.untyped() || self.untyped() == other
    }
}

impl fmt::Display for Llt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = ElementKind::LETTERS[self.kind as usize].1;
        let element = self.element;
        match (self.lanes, self.is_scalable) {
            (0, _) => write!(f, "{kind}{element}"),
            (lanes, false) => write!(f, "<{lanes} x {kind}{element}>"),
            (lanes, true) => write!(f, "<vscale x {lanes} x {kind}{element}>"),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MemOperand {
    pub range: TextRange,
    pub flags: MemFlags,
    pub ordering: Option<Ordering>,
    /// Of a compare-and-exchange that fails.
    pub failure_ordering: Option<Ordering>,
    pub size: MemSize,
    pub source: MemSource,
    /// The name in `source`, if it has one that is not a number.
    pub source_name: TextRange,
    pub offset: i64,
    /// The logarithm of the alignment of the source without the offset, if one is written.
    pub base_align: Option<u8>,
    /// 0 unless one is written.
    pub address_space: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemSize {
    Type(Llt),
    Bytes(u64),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemSource {
    /// An unknown address, or nothing written.
    Unknown,
    /// `%ir.p`, or a constant expression.
    Value,
    Global,
    Stack,
    StackObject(u32),
    FixedStackObject(u32),
    Got,
    JumpTable,
    ConstantPool,
    CallEntry,
    Custom,
}

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub kind: RefKind,
    /// The whole token, sigil and all.
    pub range: TextRange,
    /// The number in `%bb.3`, `%stack.0`, `!12` and the like.
    pub number: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RefKind {
    #[default]
    Block,
    Stack,
    FixedStack,
    Constant,
    JumpTable,
    Global,
    IrValue,
    IrBlock,
    Metadata,
    SubregIndex,
    Intrinsic,
    TargetFlag,
    TargetIndex,
    MemoryFlag,
    RegisterMask,
    /// In the header, or in a CFI, `liveout` or `CustomRegMask` operand.
    PhysicalRegister,
    /// In the header.
    VirtualRegister,
    /// A word where only a flag can stand, which is none.
    UnknownInstrFlag,
    UnknownRegisterFlag,
}

impl RefKind {
    /// What a function's header declares by `id`, each with the key of its list.
    pub const DECLARED: [(Self, &str); 4] = [
        (Self::Stack, "stack"),
        (Self::FixedStack, "fixedStack"),
        (Self::Constant, "constants"),
        (Self::JumpTable, "jumpTable"),
    ];

    /// What comes before the number of an [`Object`].
    pub fn sigil(self) -> &'static str {
        match self {
            Self::Stack => "%stack.",
            Self::FixedStack => "%fixed-stack.",
            Self::Constant => "%const.",
            Self::JumpTable => "%jump-table.",
            _ => "!",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub range: TextRange,
    pub message: String,
    pub fix: Option<Fix>,
}

/// An edit that removes a diagnostic.
#[derive(Clone, Debug)]
pub struct Fix {
    pub title: String,
    pub range: TextRange,
    pub text: String,
}

impl Diagnostic {
    pub(crate) fn new(kind: DiagnosticKind, range: TextRange, message: impl Into<String>) -> Self {
        Self { kind, range, message: message.into(), fix: None }
    }

    pub(crate) fn with_fix(self, title: impl Into<String>, range: TextRange, text: impl Into<String>) -> Self {
        Self { fix: Some(Fix { title: title.into(), range, text: text.into() }), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// Wrong in every LLVM version.
    Syntax,
    Yaml,
    /// Refused by the LLVM that we describe, though another version may take it.
    Version,
    /// The same, where later versions are known to take it.
    Outdated,
}

/// Declares flags together with the words that spell them.
macro_rules! spelled_flags {
    ($(#[$doc:meta])* $name:ident: $bits:ty { $($flag:ident = $bit:literal $($word:literal)?,)* }) => {
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $name: $bits { $(const $flag = 1 << $bit;)* }
        }

        impl $name {
            pub const WORDS: &[(&str, Self)] = &[$($(($word, Self::$flag),)?)*];

            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($($word => Some(Self::$flag),)?)*
                    _ => None,
                }
            }
        }
    };
}

spelled_flags! {
    /// `implicit-def` is `IMPLICIT | DEF`, and a register before `=` has `DEF`.
    RegFlags: u16 {
        DEF = 0 "def",
        IMPLICIT = 1 "implicit",
        DEAD = 2 "dead",
        KILLED = 3 "killed",
        UNDEF = 4 "undef",
        INTERNAL = 5 "internal",
        EARLY_CLOBBER = 6 "early-clobber",
        DEBUG = 7 "debug-use",
        RENAMABLE = 8 "renamable",
    }
}

spelled_flags! {
    /// The flags before an opcode.
    MiFlags: u32 {
        FRAME_SETUP = 0 "frame-setup",
        FRAME_DESTROY = 1 "frame-destroy",
        NNAN = 2 "nnan",
        NINF = 3 "ninf",
        NSZ = 4 "nsz",
        ARCP = 5 "arcp",
        CONTRACT = 6 "contract",
        AFN = 7 "afn",
        REASSOC = 8 "reassoc",
        NUW = 9 "nuw",
        NSW = 10 "nsw",
        EXACT = 11 "exact",
        NO_FP_EXCEPT = 12 "nofpexcept",
        NO_MERGE = 13 "nomerge",
        UNPREDICTABLE = 14 "unpredictable",
        NO_CONVERGENT = 15 "noconvergent",
        NNEG = 16 "nneg",
        DISJOINT = 17 "disjoint",
        NUSW = 18 "nusw",
        SAME_SIGN = 19 "samesign",
        IN_BOUNDS = 20 "inbounds",
        LIVE_RANGE_SPLIT = 21 "lr-split",
    }
}

spelled_flags! {
    MemFlags: u8 {
        LOAD = 0,
        STORE = 1,
        VOLATILE = 2 "volatile",
        NON_TEMPORAL = 3 "non-temporal",
        DEREFERENCEABLE = 4 "dereferenceable",
        INVARIANT = 5 "invariant",
    }
}

spelled_flags! {
    BlockFlags: u16 {
        ADDRESS_TAKEN = 0 "machine-block-address-taken",
        IR_ADDRESS_TAKEN = 1 "ir-block-address-taken",
        LANDING_PAD = 2 "landing-pad",
        ASM_BR_TARGET = 3 "inlineasm-br-indirect-target",
        FUNCLET_ENTRY = 4 "ehfunclet-entry",
        SCOPE_ENTRY = 5 "ehscope-entry",
        BROKEN_HEADER = 6,
        BROKEN_SUCCESSORS = 7,
        BROKEN_LIVE_INS = 8,
    }
}

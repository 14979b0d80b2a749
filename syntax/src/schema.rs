//! The keys of a function's YAML document and the forms of their values, from LLVM 14 to 23.

use Shape::*;

use crate::yaml::Node;

pub enum Shape {
    Any,
    Text,
    Bool,
    Unsigned,
    Signed,
    /// A power of two, or 0 for none.
    Alignment,
    OneOf(&'static [&'static str]),
    Physical,
    /// A physical register of the class, or else the placeholder register that is named second.
    PhysicalIn(&'static str, &'static str),
    Virtual,
    Register,
    Block,
    StackObject,
    /// A metadata node of this kind.
    Metadata(&'static str),
    /// The definition of a metadata node.
    MetadataDefinition,
    /// An IR constant with its type.
    Constant,
    /// A flag of a virtual register, which the target names.
    RegisterFlag,
    /// This, or `''` for none.
    Optional(&'static Shape),
    List(&'static Shape),
    /// A list, or the single value that earlier versions had.
    ListOr(&'static Shape, &'static Shape),
    Map(&'static [Key]),
    /// A mapping whose keys depend on the target.
    FunctionInfo,
}

pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub is_required: bool,
    pub default: Omitted,
}

/// The value that leaving a key out stands for.
#[derive(Clone, Copy)]
pub enum Omitted {
    /// `false`, 0, `default`, or nothing, as fits the key's shape.
    Usual,
    Is(&'static str),
    /// LLVM works it out, or tells a missing key from any value.
    Never,
}

impl Key {
    pub const fn or(self, value: &'static str) -> Self {
        Self { default: Omitted::Is(value), ..self }
    }

    pub const fn without_default(self) -> Self {
        Self { default: Omitted::Never, ..self }
    }

    /// Whether LLVM reads the same with and without the key, when it has this value.
    pub fn is_default(&self, value: &Node) -> bool {
        match (self.default, value.scalar(), &self.shape) {
            _ if self.is_required => false,
            (Omitted::Never, ..) => false,
            (Omitted::Is(default), written, _) => written == Some(default),
            (_, None, _) => value.items().is_empty() && value.entries().is_empty(),
            (_, Some(""), _) => true,
            (_, _, Bool) => value.boolean() == Some(false),
            (_, _, Unsigned | Signed | Alignment) => value.integer() == Some(0),
            (_, written, OneOf(_)) => written == Some("default"),
            _ => false,
        }
    }
}

pub const fn key(name: &'static str, shape: Shape) -> Key {
    Key { name, shape, is_required: false, default: Omitted::Usual }
}

const fn required(name: &'static str, shape: Shape) -> Key {
    Key { is_required: true, ..key(name, shape) }
}

/// The keys that LLVM 22 writes at the top level, or at any depth under one top-level key.
pub fn header_keys(under: Option<&str>) -> Vec<&'static str> {
    let is_current = |name: &&str| *name != EARLIER_KEY && !crate::spellings::LATER_KEYS.contains(name);
    let Some(under) = under else {
        return FUNCTION.iter().map(|key| key.name).filter(is_current).collect();
    };
    let top = FUNCTION.iter().find(|key| key.name == under).map(|key| &key.shape);
    let mut names = Vec::new();
    let mut shapes = Vec::from_iter(if under == "registers" { Some(&REGISTER) } else { top });
    while let Some(shape) = shapes.pop() {
        match shape {
            List(inner) | ListOr(inner, _) => shapes.push(inner),
            Map(keys) => {
                names.extend(keys.iter().map(|key| key.name).filter(|name| !names.contains(name)).collect::<Vec<_>>());
                shapes.extend(keys.iter().map(|key| &key.shape));
            }
            _ => {}
        }
    }
    names.retain(is_current);
    names
}

/// The earlier name of `hasEHContTarget`.
const EARLIER_KEY: &str = "hasEHCatchret";

pub const FUNCTION: &[Key] = &[
    required("name", Text),
    key("alignment", Alignment).or("1"),
    key("exposesReturnsTwice", Bool),
    key("legalized", Bool),
    key("regBankSelected", Bool),
    key("selected", Bool),
    key("failedISel", Bool),
    key("tracksRegLiveness", Bool),
    key("hasWinCFI", Bool),
    key("noPhis", Bool).without_default(),
    key("isSSA", Bool).without_default(),
    key("noVRegs", Bool).without_default(),
    key("hasFakeUses", Bool).without_default(),
    key("callsEHReturn", Bool),
    key("callsUnwindInit", Bool),
    key("hasEHContTarget", Bool),
    key(EARLIER_KEY, Bool),
    key("hasEHScopes", Bool),
    key("hasEHFunclets", Bool),
    key("isOutlined", Bool),
    key("debugInstrRef", Bool),
    key("failsVerification", Bool),
    key("tracksDebugUserValues", Bool),
    key("registers", List(&REGISTER)),
    key("liveins", List(&Map(&[required("reg", Physical), key("virtual-reg", Optional(&Virtual))]))),
    key("calleeSavedRegisters", List(&Physical)).without_default(),
    key("frameInfo", Map(FRAME)),
    key("fixedStack", List(&Map(FIXED_STACK_OBJECT))),
    key("stack", List(&Map(STACK_OBJECT))),
    key("entry_values", List(&Map(ENTRY_VALUE))),
    key("callSites", List(&Map(CALL_SITE))),
    key("debugValueSubstitutions", List(&Map(SUBSTITUTION))),
    key("constants", List(&Map(CONSTANT))),
    key("machineFunctionInfo", FunctionInfo),
    key("jumpTable", Map(JUMP_TABLES)),
    key("machineMetadataNodes", List(&MetadataDefinition)),
    key("calledGlobals", List(&Map(CALLED_GLOBAL))),
    key("prefetch-targets", List(&Text)),
    key("body", Any),
];

pub const REGISTER: Shape = Map(&[
    required("id", Unsigned),
    required("class", Text),
    key("preferred-register", Optional(&Register)),
    key("flags", List(&RegisterFlag)),
    key("split-from", Optional(&Virtual)),
    key("assigned-phys", Optional(&Physical)),
]);

const POINTS: Shape = ListOr(&Map(&[required("point", Block), key("registers", List(&Physical))]), &Optional(&Block));

const FRAME: &[Key] = &[
    key("isFrameAddressTaken", Bool),
    key("isReturnAddressTaken", Bool),
    key("hasStackMap", Bool),
    key("hasPatchPoint", Bool),
    key("stackSize", Unsigned),
    key("offsetAdjustment", Signed),
    key("maxAlignment", Unsigned).or("1"),
    key("adjustsStack", Bool),
    key("hasCalls", Bool),
    key("framePointerPolicy", OneOf(&["none", "non-leaf", "all", "reserved", "non-leaf-no-reserve"])),
    key("stackProtector", Optional(&StackObject)),
    key("functionContext", Optional(&StackObject)),
    key("maxCallFrameSize", Unsigned).or("4294967295"),
    key("cvBytesOfCalleeSavedRegisters", Unsigned),
    key("hasOpaqueSPAdjustment", Bool),
    key("hasVAStart", Bool),
    key("hasMustTailInVarArgFunc", Bool),
    key("hasTailCall", Bool),
    key("isCalleeSavedInfoValid", Bool),
    key("localFrameSize", Unsigned),
    key("savePoint", POINTS),
    key("restorePoint", POINTS),
];

/// In the order of LLVM's `TargetStackID`, whose last is 255.
const STACK_IDS: &[&str] =
    &["default", "sgpr-spill", "scalable-vector", "wasm-local", "scalable-predicate-vector", "noalloc"];
const STACK_ID: Shape = OneOf(STACK_IDS);

/// The name of the stack that a dump gives by its number.
pub fn stack_id(number: usize) -> &'static str {
    STACK_IDS[number.min(STACK_IDS.len() - 1)]
}

const VARIABLE: Shape = Optional(&Metadata("DILocalVariable"));
const EXPRESSION: Shape = Optional(&Metadata("DIExpression"));
const LOCATION: Shape = Optional(&Metadata("DILocation"));

const FIXED_STACK_OBJECT: &[Key] = &[
    required("id", Unsigned),
    key("type", OneOf(&["default", "spill-slot"])),
    key("offset", Signed),
    key("size", Unsigned),
    key("alignment", Alignment),
    key("stack-id", STACK_ID),
    key("isImmutable", Bool),
    key("isAliased", Bool),
    key("callee-saved-register", Optional(&Physical)),
    key("callee-saved-restored", Bool).or("true"),
    key("debug-info-variable", VARIABLE),
    key("debug-info-expression", EXPRESSION),
    key("debug-info-location", LOCATION),
];

const STACK_OBJECT: &[Key] = &[
    required("id", Unsigned),
    key("name", Text),
    key("type", OneOf(&["default", "spill-slot", "variable-sized"])),
    key("offset", Signed),
    required("size", Unsigned),
    key("alignment", Alignment),
    key("stack-id", STACK_ID),
    key("callee-saved-register", Optional(&Physical)),
    key("callee-saved-restored", Bool).or("true"),
    key("local-offset", Signed).without_default(),
    key("debug-info-variable", VARIABLE),
    key("debug-info-expression", EXPRESSION),
    key("debug-info-location", LOCATION),
];

const ENTRY_VALUE: &[Key] = &[
    required("entry-value-register", Physical),
    required("debug-info-variable", VARIABLE),
    required("debug-info-expression", EXPRESSION),
    required("debug-info-location", LOCATION),
];

const CALL_SITE: &[Key] = &[
    required("bb", Unsigned),
    required("offset", Unsigned),
    key("fwdArgRegs", List(&Map(&[required("arg", Unsigned), required("reg", Physical)]))),
    key("calleeTypeIds", List(&Unsigned)),
];

const CALLED_GLOBAL: &[Key] =
    &[required("bb", Unsigned), required("offset", Unsigned), required("callee", Text), required("flags", Unsigned)];

const SUBSTITUTION: &[Key] = &[
    required("srcinst", Unsigned),
    required("srcop", Unsigned),
    required("dstinst", Unsigned),
    required("dstop", Unsigned),
    required("subreg", Unsigned),
];

const CONSTANT: &[Key] =
    &[required("id", Unsigned), key("value", Constant), key("alignment", Alignment), key("isTargetSpecific", Bool)];

const JUMP_TABLE_KIND: Shape = OneOf(&[
    "block-address",
    "gp-rel64-block-address",
    "gp-rel32-block-address",
    "label-difference32",
    "label-difference64",
    "inline",
    "custom32",
]);

const JUMP_TABLES: &[Key] = &[
    required("kind", JUMP_TABLE_KIND),
    key("entries", List(&Map(&[required("id", Unsigned), key("blocks", List(&Block))]))),
];

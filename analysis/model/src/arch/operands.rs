//! What each operand of an opcode is for, and what its value means. LLVM's tables give classes and kinds, and the
//! decoders of each architecture the rest.

use std::ops::Range;

use super::conditions::Condition;
use crate::ir::Instruction;
use crate::target::{ClassId, InstrFlags, Opcode, OperandType, Subtarget, Target};

/// Knows one kind of operand, such as a condition code or an address.
pub trait Decoder: Sync {
    /// Refines the roles of the operands of `opcode` that are of its kind.
    fn describe(&self, _: &Subtarget, _opcode: Opcode, _roles: &mut [OperandRole]) {}

    fn decode(&self, _instr: &Instruction<'_>) -> Option<Decoded> {
        None
    }
}

/// The meaning of some operands of one instruction.
pub struct Decoded {
    pub operands: Range<usize>,
    /// Such as `Condition`.
    pub kind: &'static str,
    /// As assembly would have it.
    pub value: String,
    pub meaning: Option<String>,
    /// A few words for the end of the line, if the line is hard to read without them.
    pub summary: Option<String>,
}

impl Decoded {
    /// The kind of a shuffle's control.
    pub const LANES: &str = "Lanes";
}

/// A declared operand, in words.
pub struct OperandRole {
    /// Such as `gr32`, `imm` or `scale`.
    pub name: &'static str,
    /// What it is for, where the name does not say.
    pub meaning: Option<&'static str>,
    pub class: Option<ClassId>,
    pub notes: Vec<String>,
    /// What to write where the operand is not wanted.
    pub neutral: Option<&'static str>,
    /// Its values from 0 on, if they have names.
    pub values: &'static [Condition],
}

impl OperandRole {
    /// The name of one that LLVM's tables say nothing of.
    pub const UNNAMED: &str = "operand";

    /// A register's class moves to the notes.
    pub(super) fn rename(&mut self, name: &'static str) {
        if self.class.is_some() && self.notes.iter().all(|note| note.starts_with("tied")) {
            self.notes.insert(0, self.name.into());
        }
        self.name = name;
    }

    /// `gr32 (tied to 0)`.
    pub fn label(&self) -> String {
        if self.notes.is_empty() { self.name.into() } else { format!("{} ({})", self.name, self.notes.join("; ")) }
    }
}

/// The declared operands, definitions first.
pub fn roles(subtarget: &Subtarget, opcode: Opcode) -> Vec<OperandRole> {
    const TYPES: [&str; 6] = ["type0", "type1", "type2", "type3", "type4", "type5"];
    let target = subtarget.target();
    let desc = subtarget.target().desc(opcode);
    let is_direct_branch = desc.flags.contains(InstrFlags::BRANCH)
        && !desc.flags.intersects(InstrFlags::INDIRECT_BRANCH | InstrFlags::CALL);
    let mut all = Vec::new();
    for (index, info) in desc.operands().enumerate() {
        let class = subtarget.operand_class(opcode, index);
        let name = match (class, info.ty) {
            (Some(class), _) => target.class_name(class),
            (_, OperandType::Generic(ty)) => TYPES.get(usize::from(ty)).unwrap_or(&"reg"),
            (_, OperandType::Immediate | OperandType::GenericImm) => "imm",
            (_, OperandType::PcRel) if is_direct_branch => "block",
            (_, OperandType::PcRel) => "target",
            (_, OperandType::Register) => "reg",
            _ if index < desc.num_defs => "reg",
            _ if info.is_predicate => "predicate",
            _ => OperandRole::UNNAMED,
        };
        let mut notes: Vec<_> = info.tied_to.map(|def| format!("tied to {def}")).into_iter().collect();
        notes.extend(info.is_early_clobber.then(|| "early-clobber".into()));
        notes.extend(info.is_optional_def.then(|| "optional def".into()));
        let neutral = info.is_optional_def.then_some("$noreg");
        all.push(OperandRole { name, meaning: None, class, notes, neutral, values: &[] });
    }
    target.arch_tables().decoders.iter().for_each(|decoder| decoder.describe(subtarget, opcode, &mut all));
    super::contexts::describe(subtarget, opcode, &mut all);
    all
}

/// The type of an operand of `opcode`. A target's own types are numbered differently in each LLVM, so each is found
/// through an opcode that has it.
pub(super) fn type_like(target: &'static Target, opcode: &str, index: usize) -> Option<OperandType> {
    Some(target.desc(target.opcode(opcode)?).operand(index)?.ty).filter(|ty| matches!(ty, OperandType::Target(_)))
}

/// The implicit operands as they are written, definitions first.
pub fn implicit_operands(subtarget: &Subtarget, opcode: Opcode) -> Vec<String> {
    let desc = subtarget.target().desc(opcode);
    let defs = desc.implicit_defs().map(|reg| format!("implicit-def ${}", subtarget.target().register_name(reg)));
    defs.chain(desc.implicit_uses().map(|reg| format!("implicit ${}", subtarget.target().register_name(reg)))).collect()
}

//! What each operand of an opcode is for. LLVM's tables give classes and kinds; what condition codes and addresses
//! mean is written down in one module per target.

pub(super) mod arm;
pub(super) mod x86;

use crate::target::{ClassId, InstrFlags, Opcode, OperandType, Subtarget};

/// One value of a condition code.
pub(super) struct Condition {
    pub(super) mnemonic: &'static str,
    /// It reads well after "if".
    pub(super) meaning: &'static str,
    /// The test on the flags. It is empty for a condition that always holds.
    pub(super) test: &'static str,
}

const fn condition(mnemonic: &'static str, meaning: &'static str, test: &'static str) -> Condition {
    Condition { mnemonic, meaning, test }
}

/// The position of the opcode's condition code, and its values.
pub(super) fn condition_operand(subtarget: &Subtarget, opcode: Opcode) -> Option<(usize, &'static [Condition])> {
    let target = subtarget.target();
    let all = match target.arch() {
        "x86" => &x86::CONDITIONS,
        "arm" => &arm::CONDITIONS[..=arm::ALWAYS],
        _ => &arm::CONDITIONS,
    };
    Some((target.condition_operand(opcode)?, all))
}

/// A declared operand, in words.
pub(super) struct Slot {
    /// Such as `gr32`, `imm` or `scale`.
    pub(super) name: &'static str,
    pub(super) class: Option<ClassId>,
    pub(super) notes: Vec<String>,
    /// What to write where the operand is not wanted.
    pub(super) neutral: Option<&'static str>,
}

impl Slot {
    /// `gr32 (tied to 0)`.
    pub(super) fn label(&self) -> String {
        if self.notes.is_empty() { self.name.into() } else { format!("{} ({})", self.name, self.notes.join("; ")) }
    }
}

/// The declared operands, definitions first.
pub(super) fn slots(subtarget: &Subtarget, opcode: Opcode) -> Vec<Slot> {
    const TYPES: [&str; 6] = ["type0", "type1", "type2", "type3", "type4", "type5"];
    let (target, desc) = (subtarget.target(), subtarget.target().desc(opcode));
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
            _ => "operand",
        };
        let mut notes: Vec<_> = info.tied_to.map(|def| format!("tied to {def}")).into_iter().collect();
        notes.extend(info.is_early_clobber.then(|| "early-clobber".into()));
        notes.extend(info.is_optional_def.then(|| "optional def".into()));
        all.push(Slot { name, class, notes, neutral: info.is_optional_def.then_some("$noreg") });
    }
    if let Some(slot) = condition_operand(subtarget, opcode).and_then(|(index, _)| all.get_mut(index)) {
        slot.name = "cond";
    }
    match target.arch() {
        "x86" => x86::name_address(subtarget, opcode, &mut all),
        "arm" => arm::default_predicate(desc, &mut all),
        _ => {}
    }
    all
}

/// The implicit operands as they are written, definitions first.
pub(super) fn implicit_operands(subtarget: &Subtarget, opcode: Opcode) -> Vec<String> {
    let (target, desc) = (subtarget.target(), subtarget.target().desc(opcode));
    let defs = desc.implicit_defs().map(|reg| format!("implicit-def ${}", target.register_name(reg)));
    defs.chain(desc.implicit_uses().map(|reg| format!("implicit ${}", target.register_name(reg)))).collect()
}

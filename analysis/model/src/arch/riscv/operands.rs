//! The operands of vector pseudos, and rounding modes.

use crate::arch::{Decoded, Decoder, OperandRole, type_like};
use crate::ir::Instruction;
use crate::target::{Opcode, OperandType, Subtarget, Target};

pub(super) const DECODERS: &[&dyn Decoder] =
    &[&VectorRegisters, &LENGTH, &SEW, &MASK_SEW, &POLICY, &ROUNDING, &SCALAR_ROUNDING, &FIXED_ROUNDING];

/// The operands of one type.
pub(super) struct Kind {
    /// An opcode, and its operand that has the type.
    example: (&'static str, usize),
    /// Tells the opcodes apart by name, where two kinds have one type.
    is_of: fn(&str) -> bool,
    name: &'static str,
    title: &'static str,
    neutral: Option<&'static str>,
    /// The value in assembly, and in words.
    spell: fn(i64) -> Option<(String, String)>,
    /// Whether a value other than the neutral one gets a hint.
    is_hinted: bool,
}

const EXAMPLE: &str = "PseudoVFADD_VV_M1_E32";

pub(super) const LENGTH: Kind = Kind {
    example: (EXAMPLE, 5),
    is_of: |_| true,
    name: "avl",
    title: "Application vector length",
    neutral: Some("-1"),
    spell: |length| match length {
        -1 => Some(("VLMAX".into(), "as many elements as the register group holds".into())),
        _ => Some((length.to_string(), "this many elements, if they fit".into())),
    },
    is_hinted: false,
};

pub(super) const SEW: Kind = Kind {
    example: (EXAMPLE, 6),
    is_of: |_| true,
    name: "sew",
    title: "Element width",
    neutral: None,
    spell: |log| (3..=6).contains(&log).then(|| (format!("e{}", 1 << log), format!("{} bits", 1 << log))),
    is_hinted: true,
};

const MASK_SEW: Kind = Kind {
    example: ("PseudoVMAND_MM_B8", 4),
    neutral: Some("0"),
    spell: |log| (log == 0).then(|| ("e8".into(), "it works on a mask, one bit for each element".into())),
    ..SEW
};

pub(super) const POLICY: Kind = Kind {
    example: (EXAMPLE, 7),
    is_of: |_| true,
    name: "policy",
    title: "Policy",
    neutral: Some("3"),
    spell: |bits| {
        let word = |bit| if bits & bit != 0 { "agnostic" } else { "undisturbed" };
        (0..4).contains(&bits).then(|| (policy_text(bits), format!("tail {}, mask {}", word(1), word(2))))
    },
    is_hinted: true,
};

pub(super) const ROUNDING: Kind = Kind {
    example: (EXAMPLE, 4),
    is_of: |name| !is_fixed_point(name),
    name: "frm",
    title: "Rounding mode",
    neutral: Some("7"),
    spell: |mode| {
        let (name, meaning) = match mode {
            0 => ("rne", "to nearest, ties to even"),
            1 => ("rtz", "towards zero"),
            2 => ("rdn", "down"),
            3 => ("rup", "up"),
            4 => ("rmm", "to nearest, ties away from zero"),
            7 => ("dyn", "as `frm` says"),
            _ => return None,
        };
        Some((name.into(), meaning.into()))
    },
    is_hinted: true,
};

const SCALAR_ROUNDING: Kind = Kind { example: ("FADD_S", 3), ..ROUNDING };

const FIXED_ROUNDING: Kind = Kind {
    example: ("PseudoVAADD_VV_M1", 4),
    is_of: is_fixed_point,
    name: "vxrm",
    neutral: None,
    spell: |mode| {
        let modes =
            [("rnu", "to nearest, ties up"), ("rne", "to nearest, ties to even"), ("rdn", "down"), ("rod", "to odd")];
        modes.get(usize::try_from(mode).ok()?).map(|&(name, meaning)| (name.into(), meaning.into()))
    },
    ..ROUNDING
};

fn is_fixed_point(name: &str) -> bool {
    let operation = name.strip_prefix("PseudoV").unwrap_or_default();
    ["AADD", "ASUB", "SMUL", "SSRL", "SSRA", "NCLIP"].iter().any(|start| operation.starts_with(start))
}

impl Kind {
    pub(super) fn ty(&self, target: &'static Target) -> Option<OperandType> {
        type_like(target, self.example.0, self.example.1)
    }

    fn position(&self, target: &'static Target, opcode: Opcode) -> Option<usize> {
        let ty = self.ty(target)?;
        target
            .desc(opcode)
            .operands()
            .position(|info| info.ty == ty)
            .filter(|_| (self.is_of)(target.opcode_name(opcode)))
    }
}

impl Decoder for Kind {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        if let Some(role) = self.position(subtarget.target(), opcode).map(|index| &mut roles[index]) {
            (role.name, role.meaning, role.neutral) = (self.name, Some(self.title), self.neutral);
        }
    }

    fn decode(&self, instr: &Instruction<'_>) -> Option<Decoded> {
        let index = self.position(instr.function.target(), instr.opcode)?;
        let number = instr.imm(index)?;
        let (value, meaning) = (self.spell)(number)?;
        let summary = (self.is_hinted && self.neutral != Some(&number.to_string())).then(|| value.clone());
        Some(Decoded { operands: index..index + 1, kind: self.title, value, meaning: Some(meaning), summary })
    }
}

pub(super) fn policy_text(bits: i64) -> String {
    format!("t{}, m{}", if bits & 1 != 0 { 'a' } else { 'u' }, if bits & 2 != 0 { 'a' } else { 'u' })
}

/// The passthru and the mask.
struct VectorRegisters;

impl Decoder for VectorRegisters {
    fn describe(&self, subtarget: &Subtarget, opcode: Opcode, roles: &mut [OperandRole]) {
        let desc = subtarget.target().desc(opcode);
        if LENGTH.position(subtarget.target(), opcode).is_none() {
            return;
        }
        for (role, info) in roles.iter_mut().zip(desc.operands()).skip(desc.num_defs) {
            if role.name == "vmv0" {
                role.rename("mask");
                role.meaning = Some("A bit for each element, which must end up in `v0`");
            } else if info.tied_to.is_some() && is_passthru(subtarget.target().opcode_name(opcode)) {
                role.rename("passthru");
                role.meaning = Some("The elements that stay undisturbed, or `$noreg` if none need to");
                role.neutral = Some("$noreg");
            }
        }
    }
}

/// A multiply-add and a `_TIED` form compute with their tied operand.
fn is_passthru(name: &str) -> bool {
    let accumulates = ["MACC", "MSAC", "MADD", "MSUB"].iter().any(|part| name.contains(part));
    !accumulates && !name.ends_with("_TIED")
}

//! Constants that are the bits of a float.

use mir_syntax::ast::widen_float;

use crate::arch::{AssemblyPrinter, Decoded, Decoder};
use crate::ir::Instruction;
use crate::phrases::float;

pub(super) struct FloatLiteral;

/// Bits that are only moved are taken for a float if that is this short.
const LONGEST_GUESS: usize = 7;

impl Decoder for FloatLiteral {
    fn decode(&self, instr: &Instruction<'_>) -> Option<Decoded> {
        let subtarget = &instr.function.subtarget;
        let (index, bits) = instr.described().find_map(|(index, operand, _)| {
            let bits = operand.imm().filter(|bits| !(-16..=64).contains(bits))?;
            let is_source = subtarget.operand_class(instr.opcode, index).is_some()
                || subtarget.target().operand_name(instr.opcode, index) == Some("imm");
            is_source.then_some((index, bits))
        })?;
        // The last type in a mnemonic is that of the sources.
        let mnemonic = AssemblyPrinter::any_template(subtarget, instr.opcode)?.mnemonic;
        let is_type = |word: &&str| word.starts_with(['b', 'f', 'i', 'u']) && word.ends_with(char::is_numeric);
        let has_integer_source = ["ldexp", "class", "trig_preop", "scale", "dual", "mix"];
        let single = || f64::from(f32::from_bits(bits as u32));
        let (value, is_sure) = match mnemonic.rsplit('_').find(is_type)? {
            _ if has_integer_source.iter().any(|word| mnemonic.contains(word)) => return None,
            "f64" if bits >> 32 != 0 => (float(f64::from_bits(bits.cast_unsigned()), 64), true),
            "f32" => (float(single(), 32), true),
            "f16" if (-0x8000..0x1_0000).contains(&bits) => (float(widen_float(bits as u16, 10)?, 16), true),
            "b32" if mnemonic.contains("mov") || mnemonic.contains("cndmask") => (float(single(), 32), false),
            _ => return None,
        };
        let is_plausible = value.len() <= LONGEST_GUESS && (1e-6..1e9).contains(&single().abs());
        let meaning = (!is_sure).then(|| "if these bits are meant as one".into());
        let summary = Some(if is_sure { value.clone() } else { format!("{value} as a float") });
        (is_sure || is_plausible).then(|| Decoded {
            operands: index..index + 1,
            kind: "Float",
            value,
            meaning,
            summary,
        })
    }
}

//! Signature help: the operands of the opcode on the cursor's line.

use mir_model::arch::{implicit_operands, roles};
use mir_model::target::{InstrFlags, Opcode, Subtarget};
use mir_syntax::statement::{lex, statement_at};
use mir_syntax::{TextRange, TextSize, TokenKind, span};

use super::Document;

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// ASCII.
    pub label: String,
    /// Ranges in `label`.
    pub parameters: Vec<TextRange>,
    pub active: Option<usize>,
}

pub fn signature(document: &Document, offset: TextSize) -> Option<Signature> {
    let function = document.function_at(offset)?;
    let (start, chunk) = document.function_chunk(function);
    let offset = offset - start;
    let line = lex(chunk.code_at(offset)?);
    let statement = statement_at(&line, offset)?;
    let subtarget = document.setup(function).subtarget;
    let opcode = subtarget.target().opcode(statement.0[statement.opcode()?].text)?;
    let signature = of_opcode(&subtarget, opcode);
    let desc = subtarget.target().desc(opcode);

    let declared = desc.operands().len();
    let active = statement.operand_at(offset, desc.num_defs).and_then(|(position, tokens)| {
        let implicit =
            tokens.iter().find(|token| token.kind == TokenKind::RegisterFlag && token.text.starts_with("implicit"));
        let register = tokens.iter().find(|token| token.kind == TokenKind::PhysicalRegister);
        match (implicit, register) {
            (Some(flag), Some(register)) => {
                let written = format!("{} {}", flag.text, register.text);
                signature.parameters.iter().position(|&range| signature.label[range] == written)
            }
            (None, _) if desc.flags.contains(InstrFlags::VARIADIC) => Some(position.min(declared)),
            _ => Some(position).filter(|&position| position < signature.parameters.len()),
        }
    });
    Some(Signature { active, ..signature })
}

/// `gr32 = ADD32rr gr32 (tied to 0), gr32, implicit-def $eflags`.
pub(super) fn of_opcode(subtarget: &Subtarget, opcode: Opcode) -> Signature {
    let name = subtarget.target().opcode_name(opcode);
    let desc = subtarget.target().desc(opcode);
    let mut operands: Vec<_> = roles(subtarget, opcode).iter().map(|role| role.label()).collect();
    let defs = desc.num_defs.min(operands.len());
    operands.extend(desc.flags.contains(InstrFlags::VARIADIC).then(|| "...".into()));
    operands.extend(implicit_operands(subtarget, opcode));

    let mut signature = Signature { label: String::new(), parameters: Vec::new(), active: None };
    add_list(&mut signature, &operands[..defs]);
    signature.label.extend([if defs > 0 { " = " } else { "" }, name, if operands.len() > defs { " " } else { "" }]);
    add_list(&mut signature, &operands[defs..]);
    signature
}

fn add_list(signature: &mut Signature, operands: &[String]) {
    for (index, operand) in operands.iter().enumerate() {
        signature.label += if index > 0 { ", " } else { "" };
        signature.parameters.push(span(signature.label.len(), operand.len()));
        signature.label += operand;
    }
}

//! A dump's blocks, in the syntax of a `.mir` file.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::ids::{BlockId, Id, InstrId};
use mir_model::ir::{Function, Mask, Operand, RegOperand, Role, encode_group, encode_properties};
use mir_model::target::PhysReg;
use mir_passes::Facts;
use mir_syntax::ast::{AttachmentKind, Bundle, OperandKind, RefKind, SymbolKind};
use mir_syntax::module::{quote, unquote};
use mir_syntax::{TextRange, TextSize, TokenKind, tokens};

use super::Notes;
use super::surroundings::Surroundings;
use crate::TextEdit;
use crate::edit::ir_references::{self, Kept};
use crate::edit::text::{delete_item, edited_part, outermost};

pub(super) fn write(facts: &Facts, notes: &mut Notes) -> String {
    let function = &facts.function;
    let surroundings = Surroundings::new(facts, notes);
    let mut edits = ir_references::removals(function, Kept::default());
    edits.extend(renamings(function));
    function.instrs.ids().for_each(|instr| respell(function, instr, &mut edits, notes));
    edits.extend(function.instrs.ids().filter(|&it| function.is_phi(it)).flat_map(|phi| surroundings.cut_inputs(phi)));
    let edits = outermost(edits);
    let edited = |range: TextRange| edited_part(&function.text, range, &edits);
    let mut blocks = Vec::from_iter(surroundings.entry());
    blocks.extend(function.blocks().map(|block| write_block(function, block, &surroundings, &edited, notes)));
    blocks.extend(surroundings.exits());
    blocks.join("\n")
}

fn write_block(
    function: &Function,
    block: BlockId,
    surroundings: &Surroundings<'_>,
    edited: &impl Fn(TextRange) -> String,
    notes: &mut Notes,
) -> String {
    let written = function.block_syntax(block);
    let label =
        if written.number.is_some() { edited(written.header) } else { format!("bb.{}:", surroundings.number(block)) };
    let mut text = format!("  {label}\n");
    // Without a list, the parser would let a block that ends in a call without return fall through.
    let needs_list = || function.syntax.lists_all_successors && function.guessed_successors(block) != Some(Vec::new());
    let successors = written.successor_list.map(edited).or_else(|| needs_list().then(|| "successors:".to_owned()));
    let successors = if surroundings.has_sound_successors(block) { successors } else { None };
    for list in successors.into_iter().chain(written.live_in_list.map(edited)) {
        _ = writeln!(text, "    {list}");
    }
    let instrs = function.instrs_of(block).filter(|&instr| !is_left_out(function, instr, notes)).collect_vec();
    for (index, &instr) in instrs.iter().enumerate() {
        let syntax = function.instr_syntax(instr);
        let is_inside = syntax.bundle == Bundle::Inside;
        let continues = instrs.get(index + 1).is_some_and(|&it| function.instr_syntax(it).bundle == Bundle::Inside);
        let (indent, end) = match (is_inside, continues) {
            (false, false) => ("", ""),
            (false, true) => ("", " {"),
            (true, true) => ("  ", ""),
            (true, false) => ("  ", "\n    }"),
        };
        if syntax.is_broken {
            notes.insert("Some lines could not be read, and are copied as they are.");
        }
        _ = writeln!(text, "    {indent}{}{end}", edited(syntax.range));
    }
    text
}

fn is_left_out(function: &Function, instr: InstrId, notes: &mut Notes) -> bool {
    let note = match function.instrs[instr].role {
        Role::Debug => "Debug instructions are left out, as the dump has no metadata.",
        Role::Cfi if function.text[function.instr_syntax(instr).range].contains('<') => {
            "CFI directives that cannot be read back are left out."
        }
        _ => return false,
    };
    notes.insert(note);
    true
}

/// A global's name in the file, without `@`. A number would have to be its position in the module.
pub(super) fn global_name(written: &str) -> String {
    numberless("global", &written[1..])
}

/// The same for `%ir-block.3`.
pub(super) fn block_name(written: &str) -> String {
    numberless("block", written.trim_start_matches("%ir-block."))
}

fn numberless(stem: &str, name: &str) -> String {
    if name.parse::<u32>().is_ok() { format!("{stem}.{name}") } else { quote(&unquote(name)).into_owned() }
}

/// Whether the IR block at `range` is that of a `blockaddress` or of `ir-block-address-taken`.
pub(super) fn is_address_taken(text: &str, range: TextRange) -> bool {
    let line = mir_syntax::line_at(text, range.start());
    let before = &text[line.start..range.start().into()];
    before.ends_with("ir-block-address-taken ") || before.contains("blockaddress(")
}

fn renamings(function: &Function) -> impl Iterator<Item = TextEdit> {
    function.syntax.references.iter().filter_map(|reference| {
        let written = &function.text[reference.range];
        let name = match reference.kind {
            RefKind::Global => format!("@{}", global_name(written)),
            RefKind::IrBlock if is_address_taken(&function.text, reference.range) => {
                format!("%ir-block.{}", block_name(written))
            }
            _ => return None,
        };
        (name != written).then(|| TextEdit::replace(reference.range, name))
    })
}

fn respell(function: &Function, instr: InstrId, edits: &mut Vec<TextEdit>, notes: &mut Notes) {
    let text = &*function.text;
    let all = function.operand_syntax(instr);
    let is_asm = function.instrs[instr].role == Role::InlineAsm;
    for (index, (written, operand)) in all.iter().zip(function.operands(instr)).enumerate() {
        let range = written.range;
        let mut replace = |new: String| edits.push(TextEdit::replace(range, new));
        match (&written.kind, operand) {
            (OperandKind::Register(register), Operand::Reg(operand))
                if operand.is_implicit() && register.tied_def.is_none() && operand.physical().is_some() =>
            {
                let whole = described_whole(function, instr, operand);
                edits.extend(
                    whole.map(|whole| TextEdit::replace(register.name, function.physical_name(whole).to_string())),
                );
            }
            (OperandKind::Register(register), Operand::Reg(operand)) if !operand.is_def() => {
                let is_defined = operand.vreg().is_some_and(|vreg| !function.defs(vreg).is_empty());
                let class = if is_defined { register.class } else { None };
                edits
                    .extend(class.map(|class| TextEdit::delete(class.cover_offset(class.start() - TextSize::of(':')))));
                // The parser ties these by itself, and an LLVM with assertions refuses to do so twice.
                let is_tied = function.desc(instr).and_then(|desc| desc.operand(index)?.tied_to).is_some();
                let tie = if is_tied { text[range].find("(tied-def").map(|at| &text[range][at..]) } else { None };
                let tie = tie.and_then(|tie| tie.split_inclusive(')').next());
                edits.extend(tie.map(|tie| TextEdit::delete(mir_syntax::range_of(text, tie))));
            }
            (OperandKind::AbbreviatedMask, Operand::Mask(Mask::Named(mask))) => {
                replace(function.target().mask_name(*mask).to_owned());
            }
            (OperandKind::AbbreviatedMask, _) => {
                notes.insert("A register mask is cut short in the dump, and keeps only the registers that are named.");
                replace(format!(
                    "CustomRegMask({})",
                    text[range].split([' ', '>']).filter(|it| it.starts_with('$')).join(",")
                ));
            }
            (OperandKind::Symbol { kind: SymbolKind::External, .. }, _)
                if is_asm && index == 0 && function.asm_flags(instr).is_none() =>
            {
                let (properties, code): (Vec<_>, Vec<_>) =
                    tokens(&text[range], 0).partition(|token| token.kind == TokenKind::AsmProperty);
                let word = encode_properties(properties.iter().map(|token| token.text.trim_matches(['[', ']'])));
                replace(format!("{}, {word}", code[0].text));
            }
            (OperandKind::Opaque, _) if is_asm && text[range].starts_with('$') => {
                let words = text[range].split_once('[').map_or("", |(_, words)| words.trim_end_matches(']'));
                replace(encode_group(words, &all[index + 1..], function.target()).to_string());
            }
            (OperandKind::Symbol { kind: SymbolKind::Mc, .. }, Operand::Anonymous) => {
                replace(format!("<mcsymbol .Lunnamed{}>", instr.index()))
            }
            (OperandKind::Metadata, _) => edits.push(delete_item(text, range)),
            (OperandKind::Opaque, _) if text[range].starts_with("<0x") => edits.push(delete_item(text, range)),
            _ => {}
        }
    }
    let has_metadata = |range: TextRange| text[range].contains(['!']) || text[range].contains("<0x");
    let extras = function.attachments(instr).iter().filter(|it| it.kind == AttachmentKind::ExtraInfo);
    edits.extend(extras.filter(|it| has_metadata(it.range)).map(|it| delete_item(text, it.range)));
}

/// The implicit register of the opcode that a pass has narrowed to `operand`. The parser insists on the opcode's.
fn described_whole(function: &Function, instr: InstrId, operand: &RegOperand) -> Option<PhysReg> {
    if function.is_call(instr) {
        return None;
    }
    let desc = function.desc(instr)?;
    let part = operand.physical()?;
    let described = if operand.is_def() { desc.implicit_defs().collect_vec() } else { desc.implicit_uses().collect() };
    let is_written = |reg| {
        function
            .regs(instr)
            .any(|(_, it)| it.is_implicit() && it.is_def() == operand.is_def() && it.physical() == Some(reg))
    };
    described.into_iter().find(|&whole| !is_written(whole) && function.target().subregs(whole).any(|it| it.1 == part))
}

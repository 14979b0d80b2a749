//! Renames a virtual register or a block throughout its function, header included. Check lines are left alone: they
//! describe a pass's output, which LLVM numbers afresh.

use mir_model::ir::{Function, VReg};
use mir_syntax::ast::RefKind;
use mir_syntax::{TextRange, TextSize, TokenKind, tokens};

use crate::edit::rows;
use crate::names::{Name, RESERVED_NAMES, digits, header_references, mentions, name_at, referent};
use crate::{Document, FunctionEditor, TextEdit, View};

impl Document {
    /// The part of the name at `offset` that a rename replaces.
    pub fn prepare_rename(&self, offset: TextSize) -> Option<TextRange> {
        let view = self.view(self.function_at(offset)?);
        let (name, range) = name_at(&view.function, offset - view.start)?;
        let is_renamed = matches!(name, Name::Virtual(_) | Name::Block(_)) && !view.function.syntax.is_dump;
        is_renamed.then(|| changing_part(view.text(), &name, range) + view.start)
    }

    /// The error is a sentence for the user.
    pub fn rename(&self, offset: TextSize, new_name: &str) -> Result<Vec<TextEdit>, String> {
        const NOTHING: &str = "Only virtual registers and blocks can be renamed.";
        let view = self.view(self.function_at(offset).ok_or(NOTHING)?);
        if view.function.syntax.is_dump {
            return Err("A dump is the compiler's output, so nothing in it is renamed.".into());
        }
        let mut edits = match name_at(&view.function, offset - view.start).ok_or(NOTHING)?.0 {
            Name::Virtual(vreg) => register(&view, vreg, new_name.trim())?,
            Name::Block(number) => block(&view, number, new_name.trim())?,
            _ => return Err(NOTHING.into()),
        };
        edits.iter_mut().for_each(|edit| edit.range += view.start);
        Ok(edits)
    }
}

/// A block's number, or what follows a register's `%`.
fn changing_part(text: &str, name: &Name<'_>, range: TextRange) -> TextRange {
    match name {
        Name::Block(_) => digits(&text[range]) + range.start(),
        _ => mir_syntax::range_of(text, text[range].trim_start_matches('%')),
    }
}

fn block(view: &View<'_>, old: u32, new_name: &str) -> Result<Vec<TextEdit>, String> {
    let number = new_name.trim_start_matches('%').trim_start_matches("bb.").parse::<u32>().map_err(|_| {
        "A block takes a number, such as 7. The name after the number is that of its IR block, and cannot be chosen."
    })?;
    if number == old {
        return Ok(Vec::new());
    }
    if !mentions(view, &Name::Block(number)).is_empty() {
        return Err(format!("bb.{number} is already used in this function."));
    }
    let function = &view.function;
    let labelled =
        function.blocks().filter(|&block| function.block_syntax(block).number == Some(old)).collect::<Vec<_>>();
    if labelled.is_empty() {
        return Err(format!("No block has the label bb.{old}."));
    }
    Ok(FunctionEditor::edits(function, |editor| labelled.iter().for_each(|&it| editor.renumber_block(it, number))))
}

fn register(view: &View<'_>, vreg: VReg, new_name: &str) -> Result<Vec<TextEdit>, String> {
    const NAME_RULE: &str =
        "A virtual register takes a number, or a name of letters, digits, _ and - that starts with no digit.";
    let function = &view.function;
    let bare = new_name.strip_prefix('%').unwrap_or(new_name);
    let written = format!("%{bare}");
    let kind = tokens(&written, 0).next().filter(|token| token.text == written).map(|token| token.kind);
    let is_named = match kind {
        Some(TokenKind::NumberedRegister) if bare.parse::<u32>().is_ok() => false,
        Some(TokenKind::NamedRegister) if RESERVED_NAMES.contains(&bare) => {
            return Err(format!("{written} is reserved: {written}.… is another kind of operand."));
        }
        Some(TokenKind::NamedRegister) if !bare.starts_with('$') => true,
        _ => return Err(NAME_RULE.into()),
    };
    match function.vreg_named(&written) {
        Some(other) if other == vreg => return Ok(Vec::new()),
        Some(_) => return Err(format!("{written} is already used in this function.")),
        None => {}
    }
    if is_named {
        check_can_be_named(function, vreg)
            .map_err(|why| format!("{} cannot take a name: {why}.", function.vreg_name(vreg)))?;
    }
    Ok(FunctionEditor::edits(function, |editor| editor.rename_register(vreg, bare)))
}

fn check_can_be_named(function: &Function, vreg: VReg) -> Result<(), &'static str> {
    let is_this = |found: &_| referent(function, found) == Some(Name::Virtual(vreg));
    if header_references(function).iter().filter(|found| found.kind == RefKind::VirtualRegister).any(is_this) {
        return Err("the YAML header refers to it, and LLVM reads only numbers there");
    }
    match function.vreg_row(vreg) {
        Some(row) if !rows::is_plain(row) => {
            Err("its row in registers: holds more than a class, and only numbered registers have rows")
        }
        Some(row) if !rows::has_own_lines(&function.text, row) => {
            Err("only numbered registers have rows in registers:, so move its class to its definition first")
        }
        _ => Ok(()),
    }
}

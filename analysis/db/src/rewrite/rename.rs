//! Renames a virtual register or a block throughout its function, header included. Check lines are left alone: they
//! describe a pass's output, which LLVM numbers afresh.

use mir_model::ir::{Function, VReg};
use mir_syntax::ast::{RefKind, RegisterRow};
use mir_syntax::{TextRange, TextSize, TokenKind, line_at, tokens};

use crate::names::{Name, RESERVED_NAMES, digits, header_references, mentions, name_at, referent};
use crate::{Document, TextEdit, View};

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
        edits.sort_by_key(|edit| edit.range.start());
        // A label that is misspelt `%bb.1:` is also a reference.
        edits.dedup_by_key(|edit| edit.range);
        edits.iter_mut().for_each(|edit| edit.range += view.start);
        Ok(edits)
    }
}

/// A block's number, or what follows a register's `%`.
pub(super) fn changing_part(text: &str, name: &Name<'_>, range: TextRange) -> TextRange {
    match name {
        Name::Block(_) => digits(&text[range]) + range.start(),
        _ => mir_syntax::range_of(text, text[range].trim_start_matches('%')),
    }
}

fn replace_all(view: &View<'_>, name: &Name<'_>, new: &str) -> Vec<TextEdit> {
    let parts = mentions(view, name).into_iter().map(|found| changing_part(view.text(), name, found.range));
    parts.map(|part| TextEdit::replace(part, new)).collect()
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
    Ok(replace_all(view, &Name::Block(old), &number.to_string()))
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
    let mut edits = replace_all(view, &Name::Virtual(vreg), bare);
    if !is_named {
        return Ok(edits);
    }
    let old = function.vreg_name(vreg);
    let is_this = |found: &_| referent(function, found) == Some(Name::Virtual(vreg));
    if header_references(view).iter().filter(|found| found.kind == RefKind::VirtualRegister).any(is_this) {
        return Err(format!(
            "{old} cannot take a name: the YAML header refers to it, and LLVM reads only numbers there."
        ));
    }
    if let Some(row) = function.vreg_row(vreg) {
        let lines = removable_lines(function, row).map_err(|why| format!("{old} cannot take a name: {why}."))?;
        edits.retain(|edit| !lines.contains_range(edit.range));
        edits.push(TextEdit::delete(lines));
        edits.extend(row.class.map(|class| inline_class(function, vreg, &function.text[class])).unwrap_or_default());
    }
    Ok(edits)
}

/// The lines of a row of `registers:`, which only a numbered register can have.
fn removable_lines(function: &Function, row: &RegisterRow) -> Result<TextRange, &'static str> {
    let entries = row.node.as_deref().map_or(&[][..], |node| node.entries());
    let mut others = entries.iter().filter(|entry| !matches!(&*entry.key, "id" | "class")).map(|entry| &entry.value);
    if others.any(|value| !value.items().is_empty() || value.scalar().is_some_and(|text| !text.is_empty())) {
        return Err("its row in registers: holds more than a class, and only numbered registers have rows");
    }
    let (first, last) = (line_at(&function.text, row.range.start()), line_at(&function.text, row.range.end()));
    if first.content_range().cover(last.content_range()) != row.range || !first.content().starts_with('-') {
        return Err("only numbered registers have rows in registers:, so move its class to its definition first");
    }
    Ok(first.full_range().cover(last.full_range()))
}

/// Writes the class on each definition that lacks it, or with no definition on each use.
fn inline_class(function: &Function, vreg: VReg, class: &str) -> Vec<TextEdit> {
    let sites = Some(function.defs(vreg)).filter(|defs| !defs.is_empty()).unwrap_or(function.uses(vreg));
    let bare = sites.iter().map(|&site| function.register_syntax(site)).filter(|register| register.class.is_none());
    bare.map(|register| TextEdit::insert(register.subreg.unwrap_or(register.name).end(), format!(":{class}"))).collect()
}

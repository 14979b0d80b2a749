//! Text edits, and those that several fixes share.

use itertools::Itertools;
use mir_model::ids::Id;
use mir_model::ir::{BlockId, Function, InstrId, Site};
use mir_syntax::ast::{CallSite, RegFlags};
use mir_syntax::{TextRange, TextSize, line_at, range_of, tokens};

#[derive(Clone, Debug, PartialEq)]
pub struct TextEdit {
    pub range: TextRange,
    pub text: String,
}

impl TextEdit {
    pub fn replace(range: TextRange, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }

    pub fn insert(offset: TextSize, text: impl Into<String>) -> Self {
        Self::replace(TextRange::empty(offset), text)
    }

    pub fn delete(range: TextRange) -> Self {
        Self::replace(range, "")
    }
}

/// `text` after `edits`, which do not overlap. Insertions at one offset keep their order.
pub fn apply_edits(text: &str, edits: &[TextEdit]) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for edit in edits.iter().sorted_by_key(|edit| (edit.range.start(), edit.range.end())) {
        result.push_str(&text[done..edit.range.start().into()]);
        result.push_str(&edit.text);
        done = edit.range.end().into();
    }
    result + &text[done..]
}

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &str {
    let line = line_at(text, TextSize::new(0));
    if line.next > line.text.len() { &text[line.text.len()..line.next] } else { "\n" }
}

/// Adds `names` to the `liveins:` of `block`. Returns `None` if it has neither a list nor instructions.
pub fn add_live_ins(function: &Function, block: BlockId, names: &str) -> Option<TextEdit> {
    let written = function.block_syntax(block);
    if let Some(list) = written.live_in_list {
        let comma = if written.live_ins.is_empty() { "" } else { "," };
        return Some(TextEdit::insert(list.end(), format!("{comma} {names}")));
    }
    let above = line_at(&function.text, written.successor_list.unwrap_or(written.header).end());
    let code = line_at(&function.text, function.instr_syntax(function.instrs_of(block).next()?).range.start());
    let indent = &code.text[..code.indent()];
    Some(TextEdit::insert(above.range().end(), format!("{}{indent}liveins: {names}", line_end(&function.text))))
}

/// Deletes a word and the blanks after it.
pub fn delete_word(text: &str, word: TextRange) -> TextEdit {
    let rest = text[word.end().into()..].trim_start_matches([' ', '\t']);
    TextEdit::delete(word.cover_offset(range_of(text, rest).start()))
}

/// Returns `None` if the register operand at `site` is not written with `flag`.
pub fn remove_register_flag(function: &Function, site: Site, flag: RegFlags) -> Option<TextEdit> {
    let range = function.operand_syntax(site.instr)[site.index as usize].range;
    let mut words = tokens(&function.text[range], range.start().into());
    let word = words.find(|word| RegFlags::from_word(word.text) == Some(flag))?;
    Some(delete_word(&function.text, word.range()))
}

/// Adds `operands` after the last one, and so before a debug location or memory operands.
pub fn append_operands(function: &Function, instr: InstrId, operands: &str) -> TextEdit {
    let instr = function.instr_syntax(instr);
    let last = function.syntax.operands_of(instr).last().filter(|last| last.range.start() > instr.opcode.start());
    let end = last.map_or(instr.opcode.end(), |last| last.range.end());
    let rest = &function.text[end.into()..instr.range.end().into()];
    let comment = comment_length(&function.text[end.into()..]);
    match last {
        // An immediate keeps the comment that spells it out.
        Some(_) => TextEdit::insert(end + comment.unwrap_or_default(), format!(", {operands}")),
        None if rest.is_empty() || rest.trim_ascii_start().starts_with("::") => {
            TextEdit::insert(end, format!(" {operands}"))
        }
        None => TextEdit::insert(end, format!(" {operands},")),
    }
}

/// The length of the `/* … */` that starts `text`, with the blank before it.
fn comment_length(text: &str) -> Option<TextSize> {
    let inside = text.strip_prefix(" /*")?.lines().next()?.find("*/")?;
    Some(((inside + " /**/".len()) as u32).into())
}

/// Removes `instrs`, which are in text order and no calls. Every fix that does so comes here, because `callSites:` and
/// `calledGlobals:` name a call by its position in its block.
pub fn remove_instrs(function: &Function, instrs: &[InstrId]) -> Vec<TextEdit> {
    let removed_before = |position: usize| instrs.partition_point(|instr| instr.index() < position);
    let rows = function.syntax.call_sites.iter().filter(|row| row.block.value < function.blocks().len());
    let moved = rows.filter_map(|CallSite { block, offset }| {
        let start = function.span(BlockId::new(block.value)).start;
        let gone = removed_before(start.saturating_add(offset.value)) - removed_before(start);
        (gone > 0).then(|| TextEdit::replace(offset.range, (offset.value - gone).to_string()))
    });
    moved.chain(instrs.iter().map(|&instr| TextEdit::delete(removed_text(function, instr)))).collect()
}

/// The instruction's line, or all of it but a comment.
fn removed_text(function: &Function, instr: InstrId) -> TextRange {
    let range = function.instr_syntax(instr).range;
    let line = line_at(&function.text, range.start());
    let rest = TextRange::new(range.end(), line.range().end().max(range.end()));
    match tokens(&function.text[rest], rest.start().into()).next() {
        Some(next) => TextRange::new(range.start(), next.range().start()),
        None if line.content_range().start() < range.start() => range.cover(rest),
        None => line.full_range(),
    }
}

/// Deletes an item of a list, with the comma and the blanks before it.
pub fn delete_item(text: &str, item: TextRange) -> TextEdit {
    let before = text[..item.start().into()].trim_end_matches([' ', '\t']);
    TextEdit::delete(item.cover_offset(TextSize::of(before.strip_suffix(',').unwrap_or(before))))
}

/// Takes the address out of the memory operand whose address is at `address`. An offset still tells the alignment.
pub fn forget_address(text: &str, access: TextRange, address: TextRange) -> Option<TextEdit> {
    let all = tokens(&text[access], access.start().into());
    let (word, _, next) = all.tuple_windows().find(|(_, token, _)| token.range() == address)?;
    Some(match next.text {
        "+" | "-" => TextEdit::replace(address, "unknown-address"),
        _ => delete_item(text, word.range().cover(address)),
    })
}

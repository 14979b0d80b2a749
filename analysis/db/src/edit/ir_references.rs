//! Cuts a function's body loose from its IR: names of values and blocks, metadata of accesses, and debug locations.

use itertools::Itertools;
use mir_model::ir::Function;
use mir_syntax::ast::{AttachmentKind, Block, MemOperand, RefKind};
use mir_syntax::{TextRange, TextSize, Token, TokenKind, tokens};

use crate::TextEdit;
use crate::edit::text::{delete_item, delete_word};

#[derive(Clone, Copy, Default)]
pub struct Kept {
    pub debug_locations: bool,
    /// The address of an access that states no address space, which LLVM then takes from the address's type.
    pub typed_addresses: bool,
}

/// In no order.
pub(crate) fn removals(function: &Function, kept: Kept) -> Vec<TextEdit> {
    let (syntax, text) = (&function.syntax, &*function.text);
    let named = syntax.references.iter().filter(|it| matches!(it.kind, RefKind::Block | RefKind::Stack));
    let named = named.map(|it| it.range).filter(|range| syntax.body.is_some_and(|body| body.contains_range(*range)));
    let mut edits =
        Vec::from_iter(named.chain(syntax.blocks.iter().map(|it| it.label)).flat_map(|it| suffix(text, it)));
    edits.extend(syntax.blocks.iter().flat_map(|block| ir_block(text, block)));
    edits.extend(syntax.memory.iter().flat_map(|access| of_access(text, access, kept)));
    let debug = syntax.attachments.iter().filter(|it| {
        matches!(it.kind, AttachmentKind::DebugLocation | AttachmentKind::InstrNumber(_)) && !kept.debug_locations
    });
    edits.extend(debug.map(|attachment| delete_item(text, attachment.range)));
    edits
}

/// The `.x` of `%stack.0.x` or `bb.1.x`.
pub(crate) fn suffix(text: &str, name: TextRange) -> Option<TextEdit> {
    let (dot, _) = text[name].match_indices('.').nth(1)?;
    Some(TextEdit::delete(TextRange::new(name.start() + TextSize::new(dot as u32), name.end())))
}

/// The attribute `%ir-block.3`.
fn ir_block(text: &str, block: &Block) -> Option<TextEdit> {
    let is_attribute = |(before, token, _): &(Token<'_>, Token<'_>, Token<'_>)| {
        matches!(before.text, "(" | ",") && matches!(token.kind, TokenKind::IrBlock | TokenKind::Opaque)
    };
    let mut all = tokens(&text[block.header], block.header.start().into()).tuple_windows();
    let (before, token, after) = all.find(is_attribute)?;
    Some(match (before.text, after.text) {
        ("(", ")") => delete_item(text, before.range().cover(after.range())),
        ("(", _) => delete_word(text, token.range().cover(after.range())),
        _ => delete_item(text, token.range()),
    })
}

fn of_access(text: &str, access: &MemOperand, kept: Kept) -> Vec<TextEdit> {
    let all = tokens(&text[access.range], access.range.start().into()).collect_vec();
    let mut edits = Vec::new();
    let is_from_ir = |token: &Token<'_>| {
        matches!(token.kind, TokenKind::IrValue | TokenKind::IrConstant | TokenKind::Global | TokenKind::Opaque)
    };
    let address = all.iter().tuple_windows().find(|(word, _)| matches!(word.text, "from" | "into" | "on"));
    if let Some((_, address)) = address.filter(|it| is_from_ir(it.1)) {
        let is_constant = address.kind == TokenKind::IrConstant;
        let is_unstated = !text[access.range].contains(", addrspace ");
        let space = address.text.split_once("addrspace(").and_then(|(_, rest)| rest.split_once(')'));
        if is_constant
            && is_unstated
            && let Some((space, _)) = space
        {
            edits.push(TextEdit::replace(all[all.len() - 1].range(), format!(", addrspace {space})")));
        }
        if is_constant || !(kept.typed_addresses && is_unstated) {
            edits.extend(forget_address(text, access.range, address.range()));
        }
    }
    // A tuple that is written in place has commas of its own.
    let mut details = all[..all.len() - 1].split(|token| token.kind == TokenKind::Comma).skip(1).peekable();
    while let Some(detail) = details.find(|detail| detail.first().is_some_and(|it| it.kind == TokenKind::MetadataWord))
    {
        let is_own = |next: &&[Token<'_>]| next.first().is_some_and(|it| it.kind == TokenKind::Metadata);
        let last = std::iter::from_fn(|| details.next_if(is_own)).last().unwrap_or(detail);
        edits.push(delete_item(text, detail[0].range().cover(last[last.len() - 1].range())));
    }
    edits
}

/// Takes the address out of the memory operand whose address is at `address`. An offset still tells the alignment.
pub(crate) fn forget_address(text: &str, access: TextRange, address: TextRange) -> Option<TextEdit> {
    let all = tokens(&text[access], access.start().into());
    let (word, _, next) = all.tuple_windows().find(|(_, token, _)| token.range() == address)?;
    Some(match next.text {
        "+" | "-" => TextEdit::replace(address, "unknown-address"),
        _ => delete_item(text, word.range().cover(address)),
    })
}

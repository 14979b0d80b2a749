//! The outline: functions with their loops and blocks, or a dump's passes with their functions.

use std::sync::Arc;

use mir_db::document::chunk::Chunk;
use mir_db::document::nest::Member;
use mir_db::history::run_name;
use mir_model::cancel::checkpoint;
use mir_model::ir::block_label;
use mir_syntax::{ChunkKind, TextRange, TextSize, line_at};

use super::{Document, plural};
use crate::wording::loop_kind;

#[derive(Clone, Debug, PartialEq)]
pub struct Symbol {
    /// Never blank.
    pub name: String,
    pub detail: Option<String>,
    pub kind: SymbolKind,
    pub range: TextRange,
    /// Inside `range`.
    pub selection: TextRange,
    /// Nested at most 16 deep.
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Module,
    Pass,
    Function,
    Loop,
    Block,
}

pub fn outline(document: &Document) -> Vec<Symbol> {
    if document.is_dump() {
        return passes(document);
    }
    let mut all: Vec<_> = document.chunks().filter_map(module).collect();
    for function in 0..document.function_count() {
        checkpoint();
        let (start, chunk) = document.function_chunk(function);
        let children = document.nest(function).iter().map(|it| member(it, &chunk.text, start)).collect();
        all.push(Symbol { children, ..function_symbol(document, function) });
    }
    all.sort_by_key(|symbol| symbol.range.start());
    all
}

/// Consecutive dumps under one banner share a pass, so the outline keeps the order of the text.
fn passes(document: &Document) -> Vec<Symbol> {
    let mut all: Vec<Symbol> = Vec::new();
    for index in 0..document.function_count() {
        checkpoint();
        let function = function_symbol(document, index);
        let Some(banner) = document.banner(index) else {
            all.push(function);
            continue;
        };
        let mut name = format!("{} {}", if banner.is_before { "Before" } else { "After" }, banner.pass);
        let run = document.run(index).filter(|_| !banner.is_before);
        name.extend(banner.argument.map(|argument| format!(" ({})", run_name(&argument, run))));
        match all.last_mut().filter(|last| last.kind == SymbolKind::Pass && last.name == name) {
            Some(pass) => {
                pass.range = pass.range.cover(function.range);
                pass.children.push(function);
                pass.detail = Some(plural(pass.children.len(), "function"));
            }
            None => {
                let pass = symbol(name, SymbolKind::Pass, function.range, banner.range);
                all.push(Symbol { detail: Some(function.name.clone()), children: vec![function], ..pass });
            }
        }
    }
    all
}

fn module((start, chunk): (TextSize, &Arc<Chunk>)) -> Option<Symbol> {
    if chunk.kind != ChunkKind::Module {
        return None;
    }
    let range = TextRange::at(start, TextSize::of(chunk.text.trim_ascii_end()));
    let first_line = line_at(&chunk.text, 0.into()).content_range() + start;
    Some(symbol("IR module".into(), SymbolKind::Module, range, first_line))
}

fn function_symbol(document: &Document, function: usize) -> Symbol {
    let range = document.function_range(function);
    let named = document.function_name(function).filter(|(name, _)| !name.trim().is_empty());
    let (name, selection) = named.unwrap_or(("(unnamed)", TextRange::empty(range.start())));
    symbol(name.into(), SymbolKind::Function, range, selection)
}

fn symbol(name: String, kind: SymbolKind, range: TextRange, selection: TextRange) -> Symbol {
    Symbol { name, detail: None, kind, range: range.cover(selection), selection, children: Vec::new() }
}

/// `text` is the function's, and starts at `start`.
fn member(member: &Member, text: &str, start: TextSize) -> Symbol {
    let (range, label) = (member.range + start, member.label + start);
    let block = block_label(member.number);
    let Some(cycle) = &member.cycle else {
        let name = if label.is_empty() { block.to_string() } else { text[member.label].to_owned() };
        return symbol(name, SymbolKind::Block, range, label);
    };
    Symbol {
        detail: Some(format!("depth {}, {}", cycle.depth, plural(cycle.blocks, "block"))),
        children: cycle.members.iter().map(|inner| self::member(inner, text, start)).collect(),
        ..symbol(format!("{} at {block}", loop_kind(cycle.is_reducible)), SymbolKind::Loop, range, label)
    }
}

//! The outline: functions with their loops and blocks, or a dump's passes with their functions.

use std::sync::Arc;

use itertools::Itertools;
use mir_syntax::{ChunkKind, TextRange, TextSize, line_at};

use super::{Document, plural};
use crate::cancel::checkpoint;
use crate::document::chunk::Chunk;
use crate::ids::{BlockId, Id, IdVec};
use crate::ir::Function;
use crate::passes::Facts;
use crate::sorting::{SortOn, SortedOn};

/// With the function above and a block below, that makes 16 levels. Deeper loops are left out, but not their blocks.
const SHOWN_DEPTH: u32 = 14;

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

impl Document {
    pub fn outline(&self) -> Vec<Symbol> {
        if self.is_dump() {
            return passes(self);
        }
        let mut all: Vec<_> = self.chunks().filter_map(module).collect();
        for function in 0..self.function_count() {
            checkpoint();
            let (start, chunk) = self.function_chunk(function);
            // Loops depend on the target, which tells what falls through.
            let members =
                chunk.cached(self.setup(function), || Arc::<[_]>::from(members(&self.passing_view(function))));
            let mut children = members.to_vec();
            shift(&mut children, start);
            all.push(Symbol { children, ..function_symbol(self, function) });
        }
        all.sort_on(|symbol| symbol.range.start());
        all
    }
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
        name.extend(banner.argument.map(|argument| format!(" ({argument})")));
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

/// A loop's blocks need not lie together, so its range runs from its first to its last.
fn members(facts: &Facts) -> Vec<Symbol> {
    let function = &facts.function;
    let cycles = facts.cycles();
    // The children of each loop, then those of the function; and the list that each loop's blocks go to.
    let top = cycles.len();
    let mut children = vec![Vec::new(); top + 1];
    let mut owner = IdVec::filled(top, top);
    for cycle in cycles.ids() {
        let hidden_in = if cycles.depth(cycle) > SHOWN_DEPTH { cycles.parent(cycle) } else { None };
        owner[cycle] = hidden_in.map_or(cycle.index(), |parent| owner[parent]);
    }
    for block in function.blocks() {
        children[cycles.innermost(block).map_or(top, |cycle| owner[cycle])].push(block_symbol(function, block));
    }
    let in_order = |symbols: Vec<Symbol>| symbols.into_iter().sorted_on(|it| it.range.start()).collect_vec();
    let shown: Vec<_> = cycles.ids().filter(|&cycle| cycles.depth(cycle) <= SHOWN_DEPTH).collect();
    for cycle in shown.into_iter().rev() {
        let header = cycles.header(cycle);
        let inside = in_order(std::mem::take(&mut children[cycle.index()]));
        let kind = super::loops::kind(cycles, cycle);
        let label = function.block_syntax(header).label;
        let range = inside.iter().fold(label, |range, child| range.cover(child.range));
        let detail = Some(format!("depth {}, {}", cycles.depth(cycle), plural(cycles.blocks(cycle).len(), "block")));
        let bare = symbol(format!("{kind} at {}", function.block_name(header)), SymbolKind::Loop, range, label);
        children[cycles.parent(cycle).map_or(top, Id::index)].push(Symbol { detail, children: inside, ..bare });
    }
    in_order(children.pop().unwrap_or_default())
}

fn block_symbol(function: &Function, block: BlockId) -> Symbol {
    let written = function.block_syntax(block);
    let label = &function.text[written.label];
    let name = if label.is_empty() { function.block_name(block).to_string() } else { label.into() };
    symbol(name, SymbolKind::Block, written.range, written.label)
}

fn symbol(name: String, kind: SymbolKind, range: TextRange, selection: TextRange) -> Symbol {
    Symbol { name, detail: None, kind, range: range.cover(selection), selection, children: Vec::new() }
}

fn shift(symbols: &mut [Symbol], by: TextSize) {
    for symbol in symbols {
        symbol.range += by;
        symbol.selection += by;
        shift(&mut symbol.children, by);
    }
}

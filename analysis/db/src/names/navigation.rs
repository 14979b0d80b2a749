//! Definitions and references. The names of a function come from its syntax. Those of the IR module are shared by all
//! functions, so they are looked for in the text, and no other function is parsed.

use memchr::memmem;
use mir_model::cancel::checkpoint;
use mir_model::ids::BlockId;
use mir_syntax::module::unquote;
use mir_syntax::{ChunkKind, TextRange, TextSize, Token, TokenKind, line_at, tokens};

use super::physical::chain;
use super::{Name, Occurrence, locals, mentions, name_at};
use crate::document::Part;
use crate::document::chunk::Chunk;
use crate::{Document, View};

impl Document {
    pub fn definitions(&self, offset: TextSize) -> Vec<TextRange> {
        let part = self.part_at(offset);
        let found = with_name(self, offset, |view, name| match (view, name) {
            (_, Name::Global(global)) => {
                // A machine function and its IR lead to each other.
                let machine = machine_function(self, part, view, global);
                let mut places = in_module(self, part, view, name).into_iter().chain(machine).peekable();
                let first = places.peek().copied();
                places.find(|place| !place.contains_inclusive(offset)).or(first).into_iter().collect()
            }
            (_, Name::Metadata(_) | Name::Local(_)) => in_module(self, part, view, name).into_iter().collect(),
            (Some(view), Name::Block(_))
                if let Some(block) = view.function.headers_in(TextRange::empty(offset - view.start)).next()
                    && let Some(ir) = ir_block(view, block) =>
            {
                vec![ir]
            }
            (Some(view), Name::Virtual(vreg)) if !view.function.defs(*vreg).is_empty() => {
                view.function.defs(*vreg).iter().map(|&site| view.function.name_range(site) + view.start).collect()
            }
            _ => occurrences_of(self, part, view, name).iter().filter(|o| o.is_definition).map(|o| o.range).collect(),
        });
        found.unwrap_or_default()
    }

    /// For references and highlights, in text order.
    pub fn occurrences(&self, offset: TextSize) -> Vec<Occurrence> {
        with_name(self, offset, |view, name| occurrences_of(self, self.part_at(offset), view, name)).unwrap_or_default()
    }
}

/// Calls `answer` with the name at `offset` and its function, which a name in the IR module lacks.
fn with_name<T>(
    document: &Document,
    offset: TextSize,
    answer: impl FnOnce(Option<&View<'_>>, &Name<'_>) -> T,
) -> Option<T> {
    if let Some(function) = document.function_at(offset) {
        let view = document.view(function);
        return Some(answer(Some(&view), &name_at(&view.function, offset - view.start)?.0));
    }
    let (start, chunk, _) = document.module(document.part_at(offset))?;
    let offset = offset.checked_sub(start)?;
    let line = line_at(&chunk.text, offset);
    let here = tokens(line.text, line.start).filter(|token| token.range().contains_inclusive(offset));
    Some(answer(None, &here.filter_map(shared_name).last()?))
}

fn occurrences_of(document: &Document, part: &Part, view: Option<&View<'_>>, name: &Name<'_>) -> Vec<Occurrence> {
    let mut all = match (view, name) {
        (None, _) | (_, Name::Global(_) | Name::Metadata(_)) => shared_mentions(document, part, view, name),
        (Some(view), _) => {
            let found = match *name {
                Name::Physical(reg, Some(mention)) => {
                    let [definitions, uses] = chain(view, reg, mention);
                    let all = definitions.iter().map(|it| (it, true)).chain(uses.iter().map(|it| (it, false)));
                    all.map(|(it, is_definition)| Occurrence { range: it.range(&view.function), is_definition })
                        .collect()
                }
                _ => mentions(view, name),
            };
            found.into_iter().map(|found| Occurrence { range: found.range + view.start, ..found }).collect()
        }
    };
    let machine = if let Name::Global(global) = name { machine_function(document, part, view, global) } else { None };
    let definitions = in_module(document, part, view, name).into_iter().chain(machine);
    all.extend(definitions.map(|range| Occurrence { range, is_definition: true }));
    all.sort_by_key(|found| (found.range.start(), !found.is_definition));
    all.dedup_by_key(|found| found.range.start());
    all
}

/// Where the IR defines `name`, in the document.
pub fn in_module(document: &Document, part: &Part, view: Option<&View<'_>>, name: &Name<'_>) -> Option<TextRange> {
    if let Name::Local(name) = name {
        let (start, locals) = locals(view?)?;
        return Some(locals.get(name)?.range + start);
    }
    let (start, chunk, module) = document.module(part)?;
    match name {
        Name::Global(name) => Some(module.global(name)?.range + start),
        // A dump numbers the nodes anew in each printing.
        Name::Metadata(number) if chunk.kind == ChunkKind::Module => Some(module.metadata(*number)?.range + start),
        _ => None,
    }
}

/// Where the IR has the block that `block` comes from.
pub fn ir_block(view: &View<'_>, block: BlockId) -> Option<TextRange> {
    let (start, locals) = locals(view)?;
    Some(locals.get(&unquote(view.function.ir_block_name(block)?)).filter(|it| it.is_block)?.range + start)
}

/// The name of the machine function `name`. Of a dump's many, it is the nearest.
pub fn machine_function(document: &Document, part: &Part, view: Option<&View<'_>>, name: &str) -> Option<TextRange> {
    let here = view.map_or(0, |view| view.index);
    let is_named = |&function: &usize| document.function_name(function).is_some_and(|found| found.0 == name);
    let nearest = part.functions.clone().filter(is_named).min_by_key(|function| function.abs_diff(here))?;
    Some(document.function_name(nearest)?.1)
}

/// A dump repeats every function for every pass, so there only the function at hand is searched.
fn shared_mentions(document: &Document, part: &Part, view: Option<&View<'_>>, name: &Name<'_>) -> Vec<Occurrence> {
    let needle = match name {
        // Any other character may be written as an escape.
        Name::Global(name) => name.chars().take_while(|c| c.is_ascii_alphanumeric() || "_.".contains(*c)).collect(),
        Name::Metadata(number) => format!("!{number}"),
        _ => return Vec::new(),
    };
    let is_searched = |&(start, chunk): &(TextSize, &std::sync::Arc<Chunk>)| match view {
        Some(view) if part.is_log || view.chunk.kind.is_excerpt() => view.start == start,
        _ => matches!(chunk.kind, ChunkKind::Module | ChunkKind::Function | ChunkKind::Dumped),
    };
    let finder = memmem::Finder::new(if needle.is_empty() { "@" } else { &needle });
    let mut all = Vec::new();
    for (start, chunk) in document.chunks_of(part).filter(is_searched) {
        let mut done = 0;
        while let Some(found) = finder.find(&chunk.text.as_bytes()[done..]) {
            checkpoint();
            let line = line_at(&chunk.text, TextSize::new((done + found) as u32));
            done = line.next;
            let code = if line.content().starts_with('#') { "" } else { line.text };
            let on_line = tokens(code, usize::from(start) + line.start);
            let same = on_line.filter(|&token| shared_name(token).as_ref() == Some(name));
            all.extend(same.map(|token| Occurrence { range: token.range(), is_definition: false }));
        }
    }
    all
}

/// Globals and metadata are spelled alike in IR and in Machine IR.
fn shared_name(token: Token<'_>) -> Option<Name<'_>> {
    match token.kind {
        TokenKind::Global => Some(Name::Global(unquote(&token.text[1..]))),
        TokenKind::Metadata => token.text[1..].parse().ok().map(Name::Metadata),
        _ => None,
    }
}

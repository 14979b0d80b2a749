//! The names that the file itself defines, found by searching its text.

use memchr::{memchr_iter, memmem, memrchr_iter};
use mir_db::names::digits;
use mir_syntax::ast::RefKind;
use mir_syntax::module::Locals;
use mir_syntax::{TextSize, Token, TokenKind, line_at, tokens};
use rustc_hash::FxHashMap;

use super::{List, MAX_ITEMS, Request};
use crate::HighlightKind::{Block, SubregIndex, Symbol, VirtualRegister};

/// Everything that starts with `%`.
pub(super) fn percent_names(request: &Request<'_>, list: &mut List<'_>) {
    match list.typed.split_once('.') {
        Some(("%subreg", _)) => {
            _ = list.add_all("%subreg.", request.subtarget.target().subreg_index_names(), SubregIndex)
        }
        Some(("%ir", _)) => _ = ir_locals(request, "%ir.", list),
        Some(("%ir-block", _)) => _ = ir_locals(request, "%ir-block.", list),
        dotted => {
            if dotted.is_none() {
                registers(request, list);
            }
            blocks(request, list);
            objects(request, list);
        }
    }
}

/// The virtual registers, those above the cursor first and the nearest of them at the top.
fn registers(request: &Request<'_>, list: &mut List<'_>) {
    let text = &*request.chunk.text;
    let cursor = usize::from(list.range.start());
    let above = memrchr_iter(b'%', &text.as_bytes()[..cursor]);
    let below =
        memchr_iter(b'%', &text.as_bytes()[list.range.end().into()..]).map(|at| at + usize::from(list.range.end()));
    let mut order = Vec::new();
    let mut classes = FxHashMap::default();
    for at in above.chain(below) {
        let Some(name) = register_at(text, at).filter(|name| list.matches("", name)) else { continue };
        let class = text[at + name.len()..]
            .strip_prefix(':')
            .map(|rest| &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())]);
        if let Some(known) = classes.get_mut(name) {
            *known = class.or(*known);
        } else if !is_in_comment(text, at) {
            classes.insert(name, class);
            order.push(name);
        }
        if order.len() > MAX_ITEMS {
            break;
        }
    }
    order.into_iter().for_each(|name| list.add_with_detail(name, VirtualRegister, classes[name].unwrap_or("")));
    list.add_all("%", ids(request, "registers"), VirtualRegister);
}

/// A number above that of every virtual register.
pub(super) fn first_unused_register(request: &Request<'_>) -> u64 {
    let text = &*request.chunk.text;
    let written = memchr_iter(b'%', text.as_bytes()).map(|at| leading_digits(&text[at + 1..]));
    let numbers = written.chain(ids(request, "registers")).filter_map(|number| number.parse::<u32>().ok());
    numbers.max().map_or(0, |highest| u64::from(highest) + 1)
}

/// A number above that of every block.
pub(super) fn first_unused_block(request: &Request<'_>) -> u64 {
    labels(&request.chunk.text).filter_map(|label| label.number()).max().map_or(0, |highest| u64::from(highest) + 1)
}

fn labels(text: &str) -> impl Iterator<Item = Token<'_>> {
    let starts_line = |&at: &usize| text[..at].trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
    let starts = memmem::find_iter(text.as_bytes(), "bb.").filter(starts_line);
    starts.filter_map(|at| tokens(&text[at..], at).next()).filter(|token| token.kind == TokenKind::Label)
}

pub(super) fn blocks(request: &Request<'_>, list: &mut List<'_>) {
    if !list.matches("%bb.", list.typed.get(4..).unwrap_or("")) {
        return;
    }
    for label in labels(&request.chunk.text) {
        let (number, name) = label.text.split_at(digits(label.text).end().into());
        if list.matches("%", number) {
            list.add_with_detail(&format!("%{number}"), Block, name.trim_start_matches('.'));
        }
        if list.is_incomplete {
            break;
        }
    }
}

pub(super) fn globals(request: &Request<'_>, list: &mut List<'_>) {
    if let Some((_, chunk, module)) = request.document.module(request.part) {
        list.add_all("", module.globals.iter().map(|global| &chunk.text[global.range]), Symbol);
    }
}

fn objects(request: &Request<'_>, list: &mut List<'_>) {
    for (kind, key) in RefKind::DECLARED {
        list.add_all(kind.sigil(), ids(request, key), Symbol);
    }
}

fn ir_locals(request: &Request<'_>, prefix: &str, list: &mut List<'_>) -> Option<()> {
    let (_, chunk, module) = request.document.module(request.part)?;
    let locals = Locals::parse(&chunk.text, module.global(request.chunk.name()?.0)?.definition?);
    let is_plain = |name: &&str| name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.$".contains(&b));
    list.add_all(prefix, locals.names(prefix == "%ir-block.").into_iter().filter(is_plain), Symbol);
    Some(())
}

/// The numbers after `id:` under the top-level key `key`.
fn ids<'a>(request: &Request<'a>, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let text = &*request.chunk.text;
    let section = request.chunk.sections().all.iter().find(|section| text[section.key] == *key);
    let rows = section.map_or("", |section| &text[section.range]);
    let keys = memmem::find_iter(rows.as_bytes(), "id:").filter(move |&at| rows[..at].ends_with([' ', '{', ',']));
    keys.map(move |at| leading_digits(rows[at + "id:".len()..].trim_start_matches(' '))).filter(|id| !id.is_empty())
}

fn leading_digits(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_digit).count()]
}

/// The virtual register whose `%` is at `at`.
fn register_at(text: &str, at: usize) -> Option<&str> {
    let token = tokens(&text[at..], at).next()?;
    matches!(token.kind, TokenKind::NumberedRegister | TokenKind::NamedRegister).then_some(token.text)
}

fn is_in_comment(text: &str, at: usize) -> bool {
    let line = line_at(text, TextSize::new(at as u32));
    text[line.start..at].contains([';', '#'])
}

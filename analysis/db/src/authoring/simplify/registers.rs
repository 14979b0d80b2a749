//! Takes out the rows of `registers:` that say no more than a class, which the definition can state itself.

use mir_model::ir::Function;
use mir_syntax::ast::{RefKind, RegisterRow};
use mir_syntax::schema::{REGISTER, Shape};
use mir_syntax::{TextRange, line_at, whole_lines};
use rustc_hash::FxHashSet;

use crate::TextEdit;

pub(super) fn edits(function: &Function) -> Vec<TextEdit> {
    let (syntax, text) = (&function.syntax, &*function.text);
    let Some(entry) = syntax.header.iter().find(|entry| &*entry.key == "registers") else { return Vec::new() };
    let in_header =
        syntax.references.iter().filter(|it| it.kind == RefKind::VirtualRegister).filter_map(|it| it.number);
    let in_header: FxHashSet<_> = in_header.collect();
    let mut edits = Vec::new();
    let mut removed = 0;
    for vreg in function.vregs.ids() {
        let Some(row) = function.vreg_row(vreg).filter(|row| is_plain(text, row)) else { continue };
        let mut sites = function.defs(vreg).iter().chain(function.uses(vreg)).map(|&it| function.register_syntax(it));
        match (sites.clone().any(|site| site.class.is_some()), sites.next(), row.class) {
            (true, ..) => {}
            (false, Some(site), Some(class))
                if site.flags.contains(mir_syntax::ast::RegFlags::DEF) || function.vregs[vreg].ty.is_none() =>
            {
                edits.push(TextEdit::insert(site.subreg.unwrap_or(site.name).end(), format!(":{}", &text[class])));
            }
            (false, None, _) if function.mentions_vregs() && !in_header.contains(&row.number) => {}
            _ => continue,
        }
        edits.push(TextEdit::delete(lines_of(text, row.range)));
        removed += 1;
    }
    let key = line_at(text, entry.key_range.start());
    let is_bare = matches!(key.content().split_once(':').map(|it| it.1.trim_ascii()), Some("" | "[]"));
    edits.extend((removed == syntax.registers.len() && is_bare).then(|| TextEdit::delete(key.full_range())));
    edits
}

/// Whether the row has lines of its own, and nothing but its number and class.
fn is_plain(text: &str, row: &RegisterRow) -> bool {
    let Shape::Map(keys) = REGISTER else { return false };
    let mut entries = row.node.iter().flat_map(|node| node.entries());
    let lines = text[lines_of(text, row.range)].trim_ascii();
    lines.starts_with('-')
        && !lines.contains('#')
        && entries.all(|entry| {
            keys.iter().any(|key| *key.name == *entry.key && (key.is_required || key.is_default(&entry.value)))
        })
}

fn lines_of(text: &str, range: TextRange) -> TextRange {
    let lines = whole_lines(text, range);
    lines.cover(line_at(text, lines.end()).full_range())
}

//! What can be written in a function's YAML header: keys, and the values that name something.

use mir_db::document::chunk::Chunk;
use mir_syntax::schema::header_keys;
use mir_syntax::{Section, key_of, line_at};

use super::{List, Request, written};
use crate::HighlightKind::Flag;

pub(super) fn complete(request: &Request<'_>, list: &mut List<'_>) {
    let text = &*request.chunk.text;
    let sections = request.chunk.sections();
    let line = line_at(text, request.offset);
    let before = &text[line.start..list.range.start().into()];
    let section = sections.all.iter().find(|section| section.range.contains_inclusive(request.offset));
    let under = section.map_or("", |section| &text[section.key]);
    // The entry that the cursor is in: what follows the last dash, brace or comma.
    let entry = before.rsplit(['{', ',']).next().unwrap_or(before).trim_start_matches([' ', '\t', '-']);
    match (list.typed.chars().next(), key_of(entry)) {
        _ if before.contains('#') => {}
        (Some('$'), _) => request.physical_registers(list),
        (Some('%'), _) => written::percent_names(request, list),
        (_, Some(("class", _))) => request.classes(list),
        _ if !entry.is_empty() => {}
        _ if before.len() <= sections.margin => keys(request.chunk, section, list),
        _ if under == "machineFunctionInfo" => {
            add_keys(request.chunk, request.subtarget.target().function_info_keys(), list)
        }
        _ => add_keys(request.chunk, header_keys(Some(under)).into_iter(), list),
    }
}

/// The top-level keys that the function lacks. None belongs in the middle of the body.
pub(super) fn keys(chunk: &Chunk, section: Option<&Section>, list: &mut List<'_>) {
    let text = &*chunk.text;
    let cursor = list.range;
    let is_inside_body = section.is_some_and(|section| {
        let below = line_at(text, cursor.end()).full_range().end().min(section.range.end());
        text[section.key] == *"body"
            && section.key.end() < cursor.start()
            && !text[below.into()..section.range.end().into()].trim_ascii_start().is_empty()
    });
    let is_written =
        |key: &str| chunk.sections().all.iter().any(|other| text[other.key] == *key && other.key != cursor);
    if !is_inside_body {
        add_keys(chunk, header_keys(None).into_iter().filter(|key| !is_written(key)), list);
    }
}

fn add_keys<'a>(chunk: &Chunk, keys: impl Iterator<Item = &'a str>, list: &mut List<'_>) {
    let has_colon = chunk.text[usize::from(list.range.end())..].starts_with(':');
    for item in list.add_all("", keys, Flag) {
        let rest = if item.label == "body" { ": |" } else { ": " };
        item.text = (!has_colon).then(|| format!("{}{rest}", item.label));
    }
}

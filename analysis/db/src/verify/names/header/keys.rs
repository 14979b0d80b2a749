//! Unknown, repeated and missing keys of one mapping.

use mir_model::phrases::listed;
use mir_syntax::schema::{Key, Shape};
use mir_syntax::yaml::{Entry, Node};
use mir_syntax::{TextRange, range_of};
use rustc_hash::FxHashMap;

use super::values;
use crate::verify::names::{Check, Code, Diagnostic, Dictionary, Severity, TextEdit, redefinition};

pub(in crate::verify::names) const UNKNOWN_KEY: Code = Code {
    name: "unknown-key",
    severity: Severity::Warning,
    summary: "The YAML has no such key at this place. Keys that LLVM 14 or later had are accepted.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\ntracksLiveness: true\nbody: |\n  bb.0:\n    RET64\n",
};

pub(in crate::verify::names) const MISSING_KEY: Code = Code {
    name: "missing-key",
    severity: Severity::Error,
    summary: "A function needs its `name`, and an entry of a list such keys as `id`.",
    example: "# RUN: llc -mtriple=x86_64-- %s\n---\nname: f\nstack:\n  - { id: 0 }\nbody: |\n  bb.0:\n    RET64\n",
};

/// The keys under which the body's names are declared.
const DECLARING: &[&str] =
    &["registers", "stack", "fixedStack", "constants", "jumpTable", "entries", "machineMetadataNodes", "id", "class"];

/// Checks the keys and their values. A missing key is reported at `whole`.
pub(super) fn check(check: &mut Check<'_>, entries: &[Entry], keys: &[Key], whole: TextRange) {
    let value = |name| entries.iter().find(|entry| &*entry.key == name).map(|entry| &entry.value);
    let is_target_specific = value("isTargetSpecific").and_then(Node::boolean) == Some(true);
    let mut misspelt = Vec::new();
    // Keys that come in the schema's order, as LLVM writes them, are found at once and cannot repeat.
    let mut later = keys.iter();
    let mut is_in_order = true;
    for entry in entries {
        let is_its = |key: &&Key| *key.name == *entry.key;
        let next = later.find(is_its);
        is_in_order &= next.is_some();
        match next.or_else(|| keys.iter().find(is_its)) {
            Some(Key { shape: Shape::Constant, .. }) if is_target_specific => {
                values::unreadable(check, entry.value.range)
            }
            // Nothing is written after the key, so there is no value to mark.
            Some(key)
                if entry.value.range.is_empty()
                    && !check.text[entry.value.range.end().into()..].starts_with(['\'', '"']) =>
            {
                match key.shape {
                    Shape::Any | Shape::List(_) | Shape::ListOr(..) | Shape::Map(_) | Shape::FunctionInfo => {}
                    Shape::Optional(_) | Shape::Text if !key.is_required => {}
                    _ if check.syntax.header_is_broken => {}
                    _ => values::absent(check, entry),
                }
            }
            Some(key) => super::node(check, &entry.value, &key.shape),
            None => misspelt.extend(unknown(check, entry, keys.iter().map(|key| key.name))),
        }
    }
    if !is_in_order {
        duplicates(check, entries);
    }
    let is_excused = |name| {
        misspelt.contains(&name)
            || (name == "size" && value("type").and_then(Node::scalar).is_some_and(|ty| ty.starts_with("var")))
    };
    let missing = keys.iter().filter(|key| key.is_required && value(key.name).is_none() && !is_excused(key.name));
    let missing: Vec<_> = missing.map(|key| key.name).collect();
    check.may_lack_declarations |= missing.iter().chain(&misspelt).any(|name| DECLARING.contains(name));
    if !missing.is_empty() && !check.syntax.header_is_broken {
        let what = if missing == ["name"] { "function" } else { "entry" };
        check.report(Diagnostic::new(&MISSING_KEY, whole, format!("this {what} needs {}", listed(&missing, "and"))));
    }
}

/// Reports the key, and returns those that it may stand for.
pub(super) fn unknown<'n>(check: &mut Check<'_>, entry: &Entry, names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    if let Some((key, value)) = check.text[entry.key_range].split_once(':') {
        let space = TextEdit::insert(range_of(check.text, value).start(), " ");
        let diagnostic = Diagnostic::new(&UNKNOWN_KEY, entry.key_range, format!("YAML needs a space after `{key}:`"));
        check.report(diagnostic.with_severity(Severity::Error).with_fix("Insert a space", [space]));
        return names.filter(|&name| name == key).collect();
    }
    let nearest = Dictionary::new(names).nearest(&entry.key);
    check.unknown(&UNKNOWN_KEY, "key", entry.key_range, nearest.iter().map(|&name| name.to_owned()).collect());
    nearest
}

/// Earlier versions took the last value.
pub(super) fn duplicates(check: &mut Check<'_>, entries: &[Entry]) {
    let mut firsts = FxHashMap::with_capacity_and_hasher(entries.len(), Default::default());
    for entry in entries {
        let first = *firsts.entry(&entry.key).or_insert(entry.key_range);
        if first != entry.key_range {
            let mut diagnostic = redefinition::repeated(&entry.key, entry.key_range, first);
            diagnostic.message += &format!(", and {} refuses a repeated key", check.llvm());
            check.report(diagnostic.with_severity(Severity::Warning));
        }
    }
}

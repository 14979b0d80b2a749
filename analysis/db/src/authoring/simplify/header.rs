//! Takes out the YAML keys that have their default values, and those that name something in the IR.
//!
//! An entry that changes is written anew, so one with a comment in it is left alone.

use itertools::Itertools;
use mir_model::ir::Function;
use mir_model::target::Standard;
use mir_syntax::schema::{FUNCTION, Key, Shape};
use mir_syntax::yaml::{Entry, Node, Value};
use mir_syntax::{TextRange, TextSize, line_at, lines_touching, tokens};

use super::Trim;
use crate::edit::ir_references::suffix;
use crate::edit::text::line_end;
use crate::{TextEdit, View};

struct Trimmer<'a> {
    function: &'a Function,
    keeps_ir: bool,
    keeps_debug_info: bool,
}

/// `body` is the new one.
pub(super) fn edits(view: &View<'_>, body: &str, trim: Trim, has_debug_instrs: bool) -> Vec<TextEdit> {
    let function = &view.function;
    let header = &function.syntax.header;
    let text = view.text();
    let keeps_ir = trim == Trim::Unread;
    let trimmer = Trimmer { function, keeps_ir, keeps_debug_info: keeps_ir || has_debug_instrs };
    let ends = header.iter().skip(1).map(|next| next.key_range.start()).chain([TextSize::of(text)]);
    let one = |(entry, end): (&Entry, TextSize)| {
        let first = line_at(text, entry.key_range.start());
        let lines = lines_touching(text, TextRange::new(entry.key_range.start(), end));
        let lines = lines.filter(|line| line.full_range().end() <= end && line.content() != "...");
        let last = lines.filter(|line| !line.is_blank_or_comment()).last()?;
        let range = first.full_range().cover(last.full_range());
        let is_own_line = first.content_range().start() == entry.key_range.start();
        if !is_own_line || text[range].contains(" #") || matches!(&*entry.key, "name" | "body" | "registers") {
            return None;
        }
        let key = FUNCTION.iter().find(|key| *key.name == *entry.key)?;
        let is_idle = trimmer.is_idle(entry, body);
        let node = if is_idle { None } else { trimmer.trimmed(key, entry) };
        let Some(node) = node else { return Some(TextEdit::delete(range)) };
        if size(&node) == size(&entry.value) && !trimmer.has_suffix(&node) {
            return None;
        }
        let lines = trimmer.entry(&Entry { value: node, ..entry.clone() })?;
        let indent = &first.text[..first.indent()];
        Some(TextEdit::replace(range, lines.iter().map(|line| format!("{indent}{line}{}", line_end(text))).join("")))
    };
    header.iter().zip(ends).filter_map(one).collect()
}

fn size(node: &Node) -> usize {
    1 + node.items().iter().chain(node.entries().iter().map(|entry| &entry.value)).map(size).sum::<usize>()
}

impl Trimmer<'_> {
    /// Whether a top-level entry says what the parser would work out, or is of use to nothing in the new `body`.
    fn is_idle(&self, entry: &Entry, body: &str) -> bool {
        let function = self.function;
        let has = |test: &dyn Fn(_) -> bool| function.instrs.ids().any(test);
        let computed = match &*entry.key {
            "isSSA" => function.looks_like_ssa(),
            "noPhis" => !has(&|instr| function.is_phi(instr)),
            "noVRegs" if function.mentions_vregs() => false,
            "noVRegs" if function.syntax.registers.is_empty() => true,
            "hasFakeUses" => has(&|instr| function.instrs[instr].standard == Some(Standard::FakeUse)),
            "debugValueSubstitutions" => return !self.keeps_debug_info,
            "machineMetadataNodes" => {
                let mut all = mir_syntax::lines(body).flat_map(|line| tokens(line.text, 0));
                return !all.any(|token| token.kind == mir_syntax::TokenKind::Metadata);
            }
            _ => return false,
        };
        entry.value.boolean() == Some(computed)
    }

    /// `None` if the entry can go.
    fn trimmed(&self, key: &Key, entry: &Entry) -> Option<Node> {
        let is_of_ir =
            (key.name == "name" && !self.keeps_ir) || (key.name.starts_with("debug-info-") && !self.keeps_debug_info);
        let node = self.below(&key.shape, &entry.value);
        ((key.is_required || !is_of_ir) && !key.is_default(&node)).then_some(node)
    }

    fn below(&self, shape: &Shape, node: &Node) -> Node {
        let keys = match shape {
            Shape::Map(keys) => keys,
            Shape::FunctionInfo => self.function.target().arch_tables().function_info,
            _ => &[],
        };
        let value = match (shape, &node.value) {
            (Shape::List(shape) | Shape::ListOr(shape, _), Value::Sequence(items)) => {
                Value::Sequence(items.iter().map(|item| self.below(shape, item)).collect())
            }
            (_, Value::Mapping(entries)) => {
                let one = |entry: &Entry| match keys.iter().find(|key| *key.name == *entry.key) {
                    Some(key) => Some(Entry { value: self.trimmed(key, entry)?, ..entry.clone() }),
                    None => Some(entry.clone()),
                };
                Value::Mapping(entries.iter().filter_map(one).collect())
            }
            (_, value) => value.clone(),
        };
        Node { range: node.range, value }
    }

    /// The `.x` of a value such as `'%stack.0.x'`.
    fn suffix(&self, value: &str, range: TextRange) -> Option<TextEdit> {
        if !self.keeps_ir && (value.starts_with("%stack.") || value.starts_with("%bb.")) {
            suffix(&self.function.text, range)
        } else {
            None
        }
    }

    fn has_suffix(&self, node: &Node) -> bool {
        let mut found = false;
        node.for_each_scalar(&mut |value, range| found |= self.suffix(value, range).is_some());
        found
    }

    /// The lines of an entry in block style. `None` if it has a scalar of several lines.
    fn entry(&self, Entry { key, value, .. }: &Entry) -> Option<Vec<String>> {
        let below =
            |lines: Vec<String>| [format!("{key}:")].into_iter().chain(lines.into_iter().map(|it| format!("  {it}")));
        Some(match self.inline(value) {
            Some(text) => vec![format!("{key}: {text}")],
            None => below(self.block(value)?).collect(),
        })
    }

    fn block(&self, node: &Node) -> Option<Vec<String>> {
        let item = |item: &Node| {
            let lines = self.inline(item).map(|line| vec![line]).or_else(|| self.block(item))?.into_iter();
            Some(
                lines
                    .enumerate()
                    .map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' }))
                    .collect(),
            )
        };
        let parts: Option<Vec<Vec<String>>> = match &node.value {
            Value::Scalar(_) => None,
            Value::Sequence(items) => items.iter().map(item).collect(),
            Value::Mapping(entries) => entries.iter().map(|entry| self.entry(entry)).collect(),
        };
        Some(parts?.concat())
    }

    /// On one line, if it is a scalar or was written in flow style.
    fn inline(&self, node: &Node) -> Option<String> {
        let text = &*self.function.text;
        let is_flow = text[node.range].starts_with(['{', '[']);
        match &node.value {
            Value::Scalar(value) => {
                let quote = text[..node.range.start().into()].chars().next_back().filter(|c| matches!(c, '\'' | '"'));
                let end = self.suffix(value, node.range).map_or(node.range.end(), |edit| edit.range.start());
                let written = &text[TextRange::new(node.range.start(), end)];
                let quote = quote.map(String::from).unwrap_or_default();
                (!written.contains('\n') && !value.contains('\n')).then(|| format!("{quote}{written}{quote}"))
            }
            Value::Sequence(items) if is_flow => {
                Some(format!("[ {} ]", items.iter().map(|it| self.inline(it)).collect::<Option<Vec<_>>>()?.join(", ")))
            }
            Value::Mapping(entries) if is_flow => {
                let entries = entries.iter().map(|it| Some(format!("{}: {}", it.key, self.inline(&it.value)?)));
                Some(format!("{{ {} }}", entries.collect::<Option<Vec<_>>>()?.join(", ")))
            }
            _ => None,
        }
    }
}

//! One top-level entry in exactly the form that `llc` prints. That is nearly every entry of a large file, and the YAML
//! library would take a tenth of the whole run for them. Any other form is left to the library.

use super::{Entry, Node, Value};
use crate::{TextRange, range_of};

/// `llc` indents no deeper, and this bounds the recursion.
const DEEPEST_INDENT: usize = 8;
/// YAML has a limit on the length of a key.
const LONGEST_WORD: usize = 256;

/// The tree that the library would give for the part `range` of `text`.
pub(super) fn parse(text: &str, range: TextRange) -> Option<Node> {
    let mut reader = Reader { text, rest: &text[range] };
    let node = reader.block_mapping(0)?;
    reader.rest.is_empty().then_some(node)
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Reader<'a> {
    /// Lines of `key: value` at `indent`, from the first key on.
    fn block_mapping(&mut self, indent: usize) -> Option<Node> {
        let mut entries = vec![self.block_entry(indent)?];
        while self.take_indent(indent) {
            entries.push(self.block_entry(indent)?);
        }
        let last =
            entries.last().map(|last| if last.value.range.is_empty() { last.key_range } else { last.value.range });
        Some(Node { range: entries[0].key_range.cover(last?), value: Value::Mapping(entries) })
    }

    fn block_entry(&mut self, indent: usize) -> Option<Entry> {
        let key = self.word()?;
        self.take(":")?;
        let value = if self.take("\n").is_some() {
            (indent < DEEPEST_INDENT && self.take_indent(indent + 2)).then(|| self.block(indent + 2))??
        } else {
            self.take(" ")?;
            self.rest = self.rest.trim_start_matches(' ');
            let value = if self.rest.starts_with('[') { self.list(indent) } else { self.scalar() }?;
            self.take("\n").and(Some(value))?
        };
        Some(Entry { key: key.into(), key_range: range_of(self.text, key), value })
    }

    /// A list of mappings, or one mapping.
    fn block(&mut self, indent: usize) -> Option<Node> {
        let Some(first) = self.take("- ") else { return self.block_mapping(indent) };
        let mut items = Vec::new();
        loop {
            items.push(if self.rest.starts_with('{') { self.row(indent)? } else { self.block_mapping(indent + 2)? });
            if !self.take_indent(indent) {
                return Some(Node { range: first.cover(items.last()?.range), value: Value::Sequence(items) });
            }
            self.take("- ")?;
        }
    }

    /// `{ key: value, key: value }`, wrapped as `llc` wraps the rows of a top-level list.
    fn row(&mut self, indent: usize) -> Option<Node> {
        let open = self.take("{ ")?;
        let mut entries = Vec::with_capacity(12);
        loop {
            let key = self.word()?;
            self.take(": ")?;
            entries.push(Entry { key: key.into(), key_range: range_of(self.text, key), value: self.scalar()? });
            if self.take(", ").is_none() {
                let range = open.cover(self.take(" }")?);
                return self.take("\n").map(|_| Node { range, value: Value::Mapping(entries) });
            }
            if indent == 2 {
                self.take("\n      ");
            }
        }
    }

    /// `[]`, or the wrapped `[ 'a', 'b' ]` of a jump table.
    fn list(&mut self, indent: usize) -> Option<Node> {
        if let Some(range) = self.take("[]") {
            return Some(Node { range, value: Value::Sequence(Vec::new()) });
        }
        let open = self.take("[ ")?;
        let mut items = vec![self.scalar()?];
        while self.take(", ").is_some() {
            if self.take("\n").is_some() {
                self.take_while(|b| b == b' ').filter(|blanks| blanks.len() > indent)?;
            }
            items.push(self.scalar()?);
        }
        Some(Node { range: open.cover(self.take(" ]")?), value: Value::Sequence(items) })
    }

    fn scalar(&mut self) -> Option<Node> {
        let value = match self.take("'") {
            Some(_) => self
                .take_while(|b| (b' '..=b'~').contains(&b) && b != b'\'')
                .and_then(|text| self.take("'").and(Some(text))),
            None => self.word(),
        }?;
        Some(Node { range: range_of(self.text, value), value: Value::Scalar(value.into()) })
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = self.take_while(|b| b.is_ascii_alphanumeric() || matches!(b, b'_' | b'-' | b'.'))?;
        (word.len() <= LONGEST_WORD && word.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '_')).then_some(word)
    }

    /// Takes the line's indentation if it is exactly `indent`.
    fn take_indent(&mut self, indent: usize) -> bool {
        let is_exact = self.rest.bytes().position(|b| b != b' ') == Some(indent);
        if is_exact {
            self.rest = &self.rest[indent..];
        }
        is_exact
    }

    #[inline]
    fn take(&mut self, start: &str) -> Option<TextRange> {
        let taken = range_of(self.text, self.rest.get(..start.len()).filter(|&written| written == start)?);
        self.rest = &self.rest[start.len()..];
        Some(taken)
    }

    /// `None` if the text ends first.
    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.bytes().position(|b| !is_wanted(b))?);
        Some(taken)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRINTED: &[&str] = &[
        "name:            _Z1f.cold\n",
        "registers:       []\n",
        "frameInfo:\n  offsetAdjustment: -8\n  stackProtector:  ''\n",
        "stack:\n  - { id: 0, name: '', offset: -280, \n      stack-id: default, r: '$rbx' }\n  - { id: 1, name: a.b }\n",
        "constants:\n  - id:              0\n    value:           'float 1.0'\n  - id:              1\n",
        "machineFunctionInfo:\n  mode:\n    ieee:            true\n  rows:\n    - { a: b, c: d }\n  occupancy:       8\n",
        "jumpTable:\n  entries:\n    - id:              0\n      blocks:          [ '%bb.1', '%bb.2', \n       '%bb.1' ]\n",
    ];

    /// Whether `text` is read here, in which case the library must agree.
    fn is_read(text: &str) -> bool {
        let range = range_of(text, text);
        let Some(found) = parse(text, range) else { return false };
        let expected = super::super::parse_source(text, text, range);
        assert_eq!(format!("{:?}", (Some(found), None::<()>)), format!("{expected:?}"), "{text}");
        true
    }

    #[test]
    fn what_llc_prints_gives_the_tree_that_the_library_gives() {
        PRINTED.iter().for_each(|text| assert!(is_read(text), "{text}"));
    }

    #[test]
    fn any_small_change_gives_that_tree_too_or_is_left_to_the_library() {
        let mut read = 0;
        for (text, at) in PRINTED.iter().flat_map(|text| (0..text.len()).map(move |at| (text, at))) {
            for new in ["", " ", "  ", "\n", "\t", "-", "- ", ":", ": ", "'", ",", "#", "{", "}", "[]", "~", "x", "é"]
            {
                for replaced in 0..=1 {
                    read += usize::from(is_read(&[&text[..at], new, &text[at + replaced..]].concat()));
                }
            }
        }
        assert!(read > 500, "{read}");
    }
}

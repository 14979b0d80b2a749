//! The rows of `stack:`. Spills make them a good part of an allocated function, so the form that `llc` writes is read
//! directly, and only other forms go to the YAML library.

use crate::range_of;
use crate::yaml::{Entry, Node, Value};

/// The sequence in `rows`, a slice of `text`, if each row is `- { key: word, key: 'text' }` at the same indentation.
pub(crate) fn plain(text: &str, mut rows: &str) -> Option<Node> {
    let mut items: Vec<Node> = Vec::new();
    let first = range_of(text, rows.get(2..3)?);
    while !rows.is_empty() {
        let mut rest = rows.strip_prefix("  - ")?;
        let open = range_of(text, rest.get(..1)?);
        rest = rest.strip_prefix("{ ")?;
        let mut entries = Vec::with_capacity(12);
        loop {
            let (key, after) = word(rest)?;
            let after = after.strip_prefix(": ")?;
            let (value, after) = after.strip_prefix('\'').map_or_else(|| word(after), quoted)?;
            let value = Node { range: range_of(text, value), value: Value::Scalar(value.into()) };
            entries.push(Entry { key: key.into(), key_range: range_of(text, key), value });
            rest = after;
            let Some(more) = rest.strip_prefix(", ") else { break };
            rest = more.strip_prefix("\n      ").unwrap_or(more);
        }
        rows = rest.strip_prefix(" }\n")?;
        items.push(Node { range: open.cover(range_of(text, &rest[..2])), value: Value::Mapping(entries) });
    }
    Some(Node { range: first.cover(items.last()?.range), value: Value::Sequence(items) })
}

fn word(text: &str) -> Option<(&str, &str)> {
    let length = text.bytes().position(|b| !b.is_ascii_alphanumeric() && !b"_-.".contains(&b))?;
    Some(text.split_at(length)).filter(|(word, _)| word.ends_with(|c: char| c.is_ascii_alphanumeric()))
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text.split_at(text.bytes().position(|b| !(b' '..=b'~').contains(&b) || b == b'\'')?);
    Some((inside, rest.strip_prefix('\'')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: &str =
        "  - { id: 0, name: '', offset: -280, \n      stack-id: default, r: '$rbx' }\n  - { id: 1, name: a.b }\n";

    #[test]
    fn the_tree_is_the_one_that_the_library_gives() {
        let text = format!("stack:\n{ROWS}");
        let expected = crate::yaml::parse(&text, range_of(&text, &text)).0.unwrap();
        let found = plain(&text, &text["stack:\n".len()..]);
        assert_eq!(format!("{found:?}"), format!("{:?}", expected.get("stack")));
    }

    #[test]
    fn any_other_form_is_left_to_the_library() {
        for (old, new) in [("''", "'it''s'"), ("a.b", "a b"), ("a.b", "[ ]"), (" }\n", " } # c\n"), ("-280", "-")] {
            let text = ROWS.replace(old, new);
            assert!(plain(&text, &text).is_none(), "{text}");
        }
    }
}

//! Source locations and variables, from metadata or from the comments of a dump. A node is read when it is asked for,
//! and one that is missing or broken gives nothing.

use std::borrow::Cow;

use super::Module;
use super::lexer::{Kind, tokens, unquote};
use crate::range_of;

/// Broken metadata may refer to itself.
const MOST_DEPTH: usize = 64;

/// A place in the source. Line and column count from 1, and 0 is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame<'a> {
    pub file: Cow<'a, str>,
    /// What a relative `file` starts from. A dump does not tell.
    pub directory: Cow<'a, str>,
    pub line: u32,
    pub column: u32,
}

/// A module with its text, if there is one. Without it only nodes that are written in place can be read.
#[derive(Clone, Copy, Default)]
pub struct Metadata<'a>(pub Option<(&'a Module, &'a str)>);

impl<'a> Metadata<'a> {
    /// The place of a `DILocation`, and then each call that it was inlined at.
    pub fn frames(self, location: &'a str) -> impl Iterator<Item = Frame<'a>> {
        self.chain(location, "inlinedAt").map_while(move |location| {
            let scope = self.field(location, "scope")?;
            let file = self.chain(scope, "scope").find_map(|scope| self.field(scope, "file"))?;
            Some(Frame {
                file: unquote(self.field(file, "filename")?),
                directory: self.field(file, "directory").map(unquote).unwrap_or_default(),
                line: self.number(location, "line"),
                column: self.number(location, "column"),
            })
        })
    }

    /// For each of [`Self::frames`], the line where its function starts.
    pub fn function_lines(self, location: &'a str) -> impl Iterator<Item = u32> {
        self.chain(location, "inlinedAt").map_while(move |location| {
            self.chain(self.field(location, "scope")?, "scope").find_map(|scope| Some(self.declaration(scope)?.1))
        })
    }

    /// The name and the line of a variable or a function.
    pub fn declaration(self, node: &'a str) -> Option<(Cow<'a, str>, u32)> {
        Some((unquote(self.field(node, "name")?), self.number(node, "line")))
    }

    fn chain(self, first: &'a str, key: &'static str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(first), move |node| self.field(node, key)).take(MOST_DEPTH)
    }

    fn number(self, node: &'a str, key: &str) -> u32 {
        self.field(node, key).and_then(|number| number.parse().ok()).unwrap_or(0)
    }

    /// `node` is `!12`, or a text that starts with a node. So is the result, unless it is a number or a string.
    fn field(self, node: &'a str, key: &str) -> Option<&'a str> {
        let text = match node.strip_prefix('!').and_then(|number| number.parse().ok()) {
            Some(number) => {
                self.0.and_then(|(module, text)| Some(&text[module.metadata(number)?.kind?.start().into()..]))?
            }
            None => node,
        };
        let mut depth = 0;
        let mut rest = tokens(text);
        while let Some(token) = rest.next() {
            match token.kind {
                Kind::Open => depth += 1,
                Kind::Close if depth > 1 => depth -= 1,
                Kind::Close | Kind::Equals => return None,
                Kind::Label if depth == 1 && token.text.strip_suffix(':') == Some(key) => {
                    let value = rest.find(|value| value.kind != Kind::LineEnd).filter(|value| value.text != "null")?;
                    let is_in_place = value.text.starts_with("!DI") || value.text == "distinct";
                    return Some(if is_in_place {
                        &text[range_of(text, value.text).start().into()..]
                    } else {
                        value.text
                    });
                }
                _ => {}
            }
        }
        None
    }
}

/// Reads a dump's `; a.c:1:66 @[ a.c:7:14 ] line no:1`. The number at its end is the line that declares a variable.
pub fn read_location_comment(comment: &str) -> (impl Iterator<Item = Frame<'_>>, u32) {
    let comment = comment.trim_start_matches([';', ' ']).trim_ascii_end();
    let (places, declared) = comment.rsplit_once("line no:").unwrap_or((comment, ""));
    let frames = places.trim_end_matches([' ', ']']).split(" @[ ").map_while(|place| {
        let (rest, last) = without_number(place)?;
        let (file, line, column) = without_number(rest).map_or((rest, last, 0), |(file, line)| (file, line, last));
        Some(Frame { file: file.into(), line, column, ..Frame::default() })
    });
    (frames, declared.split(' ').next().and_then(|line| line.parse().ok()).unwrap_or(0))
}

fn without_number(place: &str) -> Option<(&str, u32)> {
    let (rest, number) = place.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}

//! Where a function's top-level YAML entries and its body lie, found from indentation alone. Requests that must not
//! wait for a parse use this.

use crate::chunks::content_lines;
use crate::envelope::parts;
use crate::recognise::is_statement;
use crate::{ChunkKind, Line, TextRange, dump, range_of, without_index};

pub struct Sections {
    /// The indentation of the top-level keys.
    pub margin: usize,
    /// In text order. A dumped function has none.
    pub all: Vec<Section>,
    /// The lines after `body: |`, or those of a dumped function's blocks.
    pub body: Option<TextRange>,
    is_dumped: bool,
}

pub struct Section {
    pub key: TextRange,
    /// From the key to the next section.
    pub range: TextRange,
}

impl Sections {
    pub fn new(text: &str, kind: ChunkKind) -> Self {
        if kind.is_dumped() {
            return Self { margin: 0, all: Vec::new(), body: dump::body_range(text), is_dumped: true };
        }
        let margin = content_lines(text).next().map_or(0, |first| first.indent());
        let mut sections = Self { margin, all: Vec::new(), body: None, is_dumped: false };
        for part in parts(text) {
            let Some((key, _)) = part.key else { continue };
            sections.body = sections.body.or((key == "body").then(|| part.below()));
            let key = range_of(text, key);
            sections.all.push(Section { key, range: key.cover_offset(part.range().end()) });
        }
        sections
    }

    /// The part of `line` that holds statements, if it is a line of the body.
    pub fn code<'a>(&self, line: Line<'a>) -> Option<Line<'a>> {
        let is_in_body = self.body?.contains(line.range().start());
        if self.is_dumped {
            return Some(without_index(line)).filter(|&line| is_in_body && is_statement(line));
        }
        let is_code = line.indent() > self.margin || line.content().starts_with("bb.");
        (is_in_body && is_code && !line.content().starts_with('#')).then_some(line)
    }
}

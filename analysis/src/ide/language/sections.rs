//! Where a function's top-level YAML entries and its body lie, found from indentation alone.

use mir_syntax::{ChunkKind, Line, line_at, lines, range_of, span, without_slot_index};
use text_size::{TextRange, TextSize};

use crate::ide::chunk::Chunk;

pub(super) struct Sections {
    /// The indentation of the top-level keys.
    pub(super) margin: usize,
    /// In text order. A dumped function has none.
    pub(super) all: Vec<Section>,
    /// The lines after `body: |`, or those of a dumped function's blocks.
    pub(super) body: Option<TextRange>,
}

pub(super) struct Section {
    pub(super) key: TextRange,
    /// From the key to the next section.
    pub(super) range: TextRange,
}

impl Chunk {
    pub(super) fn sections(&self) -> &Sections {
        self.language.sections.get_or_init(|| match self.kind {
            ChunkKind::Dumped => of_dumped(&self.text),
            _ => of_document(&self.text),
        })
    }

    /// The part of `line` that holds statements, if it is a line of the body.
    pub(super) fn code<'a>(&self, line: Line<'a>) -> Option<Line<'a>> {
        let sections = self.sections();
        sections.body.filter(|body| body.contains(line.range().start()))?;
        let line = if self.kind == ChunkKind::Dumped { without_slot_index(line) } else { line };
        let is_code = line.indent() > sections.margin || line.content().starts_with("bb.");
        (is_code && !line.content().starts_with('#')).then_some(line)
    }

    /// [`Self::code`] for the line that holds `offset`.
    pub(super) fn code_at(&self, offset: TextSize) -> Option<Line<'_>> {
        self.code(line_at(&self.text, offset))
    }
}

/// The lines of `text` that touch `range`.
pub(super) fn lines_touching(text: &str, range: TextRange) -> impl Iterator<Item = Line<'_>> {
    let first = line_at(text, range.start()).start;
    lines(&text[first..])
        .map(move |line| Line { start: line.start + first, next: line.next + first, ..line })
        .take_while(move |line| line.start <= range.end().into())
}

/// The key of a line such as `key: value`.
pub(super) fn key_of(content: &str) -> Option<&str> {
    let key = content.split_once(':')?.0.trim_ascii_end();
    let is_name = key.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
    (is_name && key.starts_with(|c: char| c.is_ascii_alphabetic())).then_some(key)
}

fn of_document(text: &str) -> Sections {
    let (mut all, mut margin, mut end) = (Vec::<Section>::new(), None, TextSize::of(text));
    for line in lines(text) {
        if line.text.starts_with("...") {
            end = line.range().start();
            break;
        }
        if margin.is_some_and(|margin| line.indent() > margin) {
            continue;
        }
        let content = line.content().strip_prefix("--- ").unwrap_or(line.content());
        if let Some(key) = key_of(content).filter(|&key| key != "successors") {
            margin.get_or_insert(line.indent());
            let key = range_of(text, key);
            all.push(Section { key, range: key });
        }
    }
    for section in all.iter_mut().rev() {
        section.range = section.range.cover_offset(end);
        end = line_at(text, section.key.start()).range().start();
    }
    let body = all.iter().find(|section| text[section.key] == *"body").map(|body| {
        let below = line_at(text, body.key.start()).full_range().end();
        TextRange::new(below.min(body.range.end()), body.range.end())
    });
    Sections { margin: margin.unwrap_or(0), all, body }
}

fn of_dumped(text: &str) -> Sections {
    let first = lines(text).find(|&line| without_slot_index(line).content().starts_with("bb."));
    Sections { margin: 0, all: Vec::new(), body: first.map(|first| span(first.start, text.len() - first.start)) }
}

//! Completion. It reads the cursor's line and the target's tables, and searches the function's text for names; only a
//! PHI and generic code wait for the function to be parsed.

mod body;
mod header;
mod opcodes;
mod snippets;
mod types;
mod written;

use mir_db::document::Part;
use mir_db::document::chunk::Chunk;
use mir_db::names::RESERVED_NAMES;
use mir_db::verify::run_lines::expects_pass;
use mir_model::target::Subtarget;
use mir_syntax::{ChunkKind, TextRange, TextSize, line_at, span};

use super::name_hover::class_width;
use super::{Document, HighlightKind, TextEdit};

/// The most items in one answer.
const MAX_ITEMS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completions {
    /// The text that an item replaces, on one line and around the cursor.
    pub range: TextRange,
    pub items: Vec<Completion>,
    /// More would match, so the editor must ask again as the user types.
    pub is_incomplete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: HighlightKind,
    pub detail: Option<String>,
    /// What the editor matches the typed text with, if not the label.
    pub filter: Option<String>,
    /// What to insert, if not the label.
    pub text: Option<String>,
    /// The same as an LSP snippet with placeholders, for the editors that take one.
    pub snippet: Option<String>,
    /// A change to the line's indentation. The item's further lines then have all of theirs.
    pub indentation: Option<TextEdit>,
}

/// A request in a function, with offsets relative to its chunk.
struct Request<'a> {
    document: &'a Document,
    function: usize,
    part: &'a Part,
    chunk: &'a Chunk,
    subtarget: &'a Subtarget,
    offset: TextSize,
}

/// The answer so far: the items that start with what has been typed, whatever its case.
struct List<'a> {
    typed: &'a str,
    /// What is before the cursor of a word that only holds an operand's place, and so counts as nothing typed.
    placeholder: Option<&'a str>,
    /// The whole word around the cursor.
    range: TextRange,
    items: Vec<Completion>,
    is_incomplete: bool,
}

pub fn completions(document: &Document, offset: TextSize) -> Completions {
    completions_at(document, offset).unwrap_or(Completions { range: TextRange::empty(offset), ..Default::default() })
}

fn completions_at(document: &Document, offset: TextSize) -> Option<Completions> {
    let (start, chunk) = document.chunks().take_while(|(start, _)| *start <= offset).last()?;
    let function = document.function_at(offset);
    let offset = offset - start;
    let mut list = List::new(&chunk.text, offset)?;
    if without_number(list.typed).is_some() {
        return None;
    }
    let before = &chunk.text[line_at(&chunk.text, offset).start..offset.into()];
    match function {
        _ if expects_pass(before) => {
            let passes = document.options.targets.passes();
            for item in list.add_all("", passes.clone().map(|(name, _)| name), HighlightKind::Flag) {
                item.detail = passes.clone().find(|(name, _)| *name == item.label).map(|(_, title)| title.into());
            }
        }
        Some(function) => {
            let request = Request {
                document,
                function,
                part: document.part_of(function),
                chunk,
                subtarget: &document.setup(function).subtarget,
                offset,
            };
            match chunk.code_at(offset).filter(|line| line.start <= list.range.start().into()) {
                Some(line) => body::complete(&request, line, &mut list),
                None if chunk.kind == ChunkKind::Function => header::complete(&request, &mut list),
                None => {}
            }
        }
        // A document that has neither a name nor a body yet.
        None if chunk.kind != ChunkKind::Module && chunk.text.starts_with("---") => {
            header::keys(chunk, None, &mut list)
        }
        None => {}
    }
    if before == list.typed {
        snippets::documents(document.options.targets.usual_triple(), &mut list);
    }
    for item in &mut list.items {
        item.filter = list.placeholder.or(without_number(&item.label)).map(str::to_owned);
    }
    list.items.iter_mut().flat_map(|item| &mut item.indentation).for_each(|edit| edit.range += start);
    Some(Completions { range: list.range + start, items: list.items, is_incomplete: list.is_incomplete })
}

/// `%` for `%12`, and `%bb.` for `%bb.3`. A number is whole as it is typed: `%2` may be a new register, and must not
/// become `%20`.
fn without_number(word: &str) -> Option<&str> {
    let stem = word.trim_end_matches(|c: char| c.is_ascii_digit());
    (stem.len() < word.len() && stem.starts_with('%') && stem.ends_with(['%', '.'])).then_some(stem)
}

impl<'a> List<'a> {
    fn new(text: &'a str, offset: TextSize) -> Option<Self> {
        let line = line_at(text, offset);
        let (before, after) = line.text.split_at_checked(usize::from(offset) - line.start)?;
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        let stem = before.trim_end_matches(is_name);
        let mut typed = &before[stem.strip_suffix(['%', '$', '@']).unwrap_or(stem).len()..];
        // After a virtual register, a dot starts a word of its own: the sub-register index.
        if let Some((register, index)) = typed.split_once('.')
            && register.starts_with('%')
            && !RESERVED_NAMES.contains(&&register[1..])
        {
            typed = index;
        }
        let has_dots = typed.contains('.') || typed.starts_with('@');
        let rest = after.find(|c| !is_name(c) || (c == '.' && !has_dots)).unwrap_or(after.len());
        let range = span(usize::from(offset) - typed.len(), typed.len() + rest);
        Some(Self { typed, placeholder: None, range, items: Vec::new(), is_incomplete: false })
    }

    /// For a word that is typed in front of another, which stays.
    fn end_at_cursor(&mut self) {
        self.range = TextRange::at(self.range.start(), TextSize::of(self.typed));
    }

    /// Whether the label `sigil` + `name` starts with what has been typed.
    fn matches(&self, sigil: &str, name: &str) -> bool {
        let mut label = sigil.bytes().chain(name.bytes());
        self.typed.bytes().all(|typed| label.next().is_some_and(|byte| byte.eq_ignore_ascii_case(&typed)))
    }

    /// Returns the new item, if `label` matches and there is room for it.
    fn add(&mut self, label: &str, kind: HighlightKind) -> Option<&mut Completion> {
        if !self.matches("", label) || self.items.iter().any(|item| item.label == label) {
            return None;
        }
        if self.items.len() == MAX_ITEMS {
            self.is_incomplete = true;
            return None;
        }
        self.items.push(Completion {
            label: label.into(),
            kind,
            detail: None,
            filter: None,
            text: None,
            snippet: None,
            indentation: None,
        });
        self.items.last_mut()
    }

    fn add_with_detail(&mut self, label: &str, kind: HighlightKind, detail: &str) {
        if let Some(item) = self.add(label, kind) {
            item.detail = (!detail.is_empty()).then(|| detail.into());
        }
    }

    /// Adds the shortest first, so that a name that is typed in full is never crowded out. Returns the new items.
    fn add_all<'n>(
        &mut self,
        sigil: &str,
        names: impl Iterator<Item = &'n str>,
        kind: HighlightKind,
    ) -> &mut [Completion] {
        self.add_ranked(sigil, names, kind, |_| 0)
    }

    /// The same, with the lower ranks first. Only a name that is typed in full comes before them.
    fn add_ranked<'n>(
        &mut self,
        sigil: &str,
        names: impl Iterator<Item = &'n str>,
        kind: HighlightKind,
        rank: impl Fn(&str) -> u8,
    ) -> &mut [Completion] {
        let mut matching: Vec<_> = names.filter(|name| !name.is_empty() && self.matches(sigil, name)).collect();
        matching.sort_by_cached_key(|name| (sigil.len() + name.len() > self.typed.len(), rank(name), name.len()));
        let first = self.items.len();
        for name in matching {
            if self.is_incomplete {
                break;
            }
            self.add(&format!("{sigil}{name}"), kind);
        }
        &mut self.items[first..]
    }
}

impl Request<'_> {
    fn is_legalized(&self) -> bool {
        self.document.view(self.function).function.syntax.properties.legalized
    }

    fn classes(&self, list: &mut List<'_>) {
        let target = self.subtarget.target();
        list.add_with_detail("_", HighlightKind::Type, "generic");
        let allocatable =
            target.class_names().filter(|name| target.class(name).is_some_and(|c| target.is_allocatable(c)));
        for item in list.add_all("", allocatable, HighlightKind::Type) {
            item.detail = target.class(&item.label).map(|class| class_width(self.subtarget, class));
        }
        target.bank_names().for_each(|bank| list.add_with_detail(bank, HighlightKind::Type, "bank"));
    }

    fn physical_registers(&self, list: &mut List<'_>) {
        list.add("$noreg", HighlightKind::PhysicalRegister);
        list.add_all("$", self.subtarget.target().register_names(), HighlightKind::PhysicalRegister);
    }
}

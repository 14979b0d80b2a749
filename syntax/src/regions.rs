//! Reads the comments with which users mark regions of their own. `docs/guides/faster.md` defines the format.
//! Instructions are referred to by their positions in the function.

use rustc_hash::{FxHashMap, FxHashSet};

use self::MarkerErrorKind::{Aux, Format, Region};
use crate::ast::Function;
use crate::{TextRange, line_at};

/// Comments in a later format say so with `; mir-region-format N`.
const FORMAT_VERSION: u32 = 1;
/// An instruction is listed in every region around it, so the nesting is bounded.
const MAX_DEPTH: usize = 16;

#[derive(Default)]
pub struct Markers {
    /// In order of their first comments. One whose end is missing is left out.
    pub regions: Vec<MarkedRegion>,
    /// Each from a `mir-region-begin` comment to its `mir-region-end`.
    pub spans: Vec<TextRange>,
    pub errors: Vec<MarkerError>,
}

#[derive(Default)]
pub struct MarkedRegion {
    pub name: String,
    /// Those that name or end it, in text order. There is at least one.
    pub comments: Vec<TextRange>,
    /// The members that are not auxiliary, in text order.
    pub counted: Vec<usize>,
    /// In order of index.
    pub auxiliaries: Vec<Auxiliary>,
    is_unclosed: bool,
}

pub struct Auxiliary {
    pub index: u32,
    pub instr: usize,
    comment: TextRange,
}

pub struct MarkerError {
    pub kind: MarkerErrorKind,
    pub range: TextRange,
    pub message: String,
    /// An earlier comment that this one repeats.
    pub first: Option<TextRange>,
}

pub enum MarkerErrorKind {
    Region,
    Aux,
    Format,
}

fn error(kind: MarkerErrorKind, range: TextRange, message: impl Into<String>) -> MarkerError {
    MarkerError { kind, range, message: message.into(), first: None }
}

enum Marker<'a> {
    /// The name is missing in a malformed one, which still pairs with its end.
    Begin(Option<&'a str>),
    End(Option<&'a str>),
    Member {
        name: Option<&'a str>,
        aux: Option<u32>,
    },
    Format(u32),
}

struct Open {
    region: Option<usize>,
    comment: TextRange,
    first: usize,
}

#[derive(Default)]
struct Reader<'a> {
    markers: Markers,
    by_name: FxHashMap<&'a str, usize>,
    open: Vec<Open>,
}

impl Markers {
    pub fn read(text: &str, function: &Function) -> Self {
        let mut reader = Reader::default();
        for &comment in function.comments.iter().filter(|&&comment| text[comment].contains("mir-")) {
            let line = line_at(text, comment.start());
            let instr = function.instrs_in(line.range()).next_back();
            let is_alone = line.content_range().start() == comment.start();
            let next = function.instrs.partition_point(|instr| instr.range.start() < comment.start());
            // On a line of its own, what follows a second `;` may be an instruction that was commented out.
            for part in text[comment].split(';').skip(1).take(if is_alone { 1 } else { usize::MAX }) {
                let comment = crate::range_of(text, part.trim_ascii());
                let words: Vec<_> = part.split_ascii_whitespace().collect();
                let (marker, expected) = parse(&words);
                let misplaced = match marker {
                    Some(Marker::Format(version)) if version != FORMAT_VERSION => {
                        let message = format!(
                            "this function's regions are ignored: they are in format {version}, and this release reads \
                             format {FORMAT_VERSION}"
                        );
                        return Self { errors: vec![error(Format, comment, message)], ..Self::default() };
                    }
                    Some(Marker::Member { .. }) => {
                        instr.is_none().then_some("this marker goes after an instruction, on the same line")
                    }
                    Some(_) => (!is_alone).then_some("this marker needs a line of its own"),
                    None => None,
                };
                let message = expected.map(|form| format!("expected {form}")).or(misplaced.map(String::from));
                reader.markers.errors.extend(message.map(|message| error(Region, comment, message)));
                match (marker, instr) {
                    (Some(Marker::Begin(name)), _) => reader.begin(name, comment, next),
                    (Some(Marker::End(name)), _) => reader.end(name, comment, next),
                    (Some(Marker::Member { name, aux }), Some(instr)) => reader.member(name, aux, comment, instr),
                    _ => {}
                }
            }
        }
        reader.finish()
    }
}

/// What the words mean, and the right form if they are malformed.
fn parse<'a>(words: &[&'a str]) -> (Option<Marker<'a>>, Option<&'static str>) {
    let indexed = |name, index: &str| match index.parse() {
        Ok(index) => (Some(Marker::Member { name, aux: Some(index) }), None),
        Err(_) => (None, Some("`mir-aux N`, where N counts from 0")),
    };
    match *words {
        ["mir-region-begin", name] => (Some(Marker::Begin(Some(name))), None),
        ["mir-region-begin", ..] => (Some(Marker::Begin(None)), Some("`mir-region-begin NAME`, with a one-word name")),
        ["mir-region-end"] => (Some(Marker::End(None)), None),
        ["mir-region-end", name] => (Some(Marker::End(Some(name))), None),
        ["mir-region-end", ..] => (Some(Marker::End(None)), Some("`mir-region-end` or `mir-region-end NAME`")),
        ["mir-region", name] => (Some(Marker::Member { name: Some(name), aux: None }), None),
        ["mir-region", name, "mir-aux", index] => indexed(Some(name), index),
        ["mir-region", ..] => (None, Some("`mir-region NAME` or `mir-region NAME mir-aux N`")),
        ["mir-aux", index] => indexed(None, index),
        ["mir-aux", ..] => indexed(None, ""),
        ["mir-region-format", version] if let Ok(version) = version.parse() => (Some(Marker::Format(version)), None),
        [word, ..] if word.starts_with("mir-region-") => {
            (None, Some("`mir-region-begin NAME`, `mir-region-end` or `mir-region-format N`"))
        }
        _ => (None, None),
    }
}

impl<'a> Reader<'a> {
    fn region(&mut self, name: &'a str, comment: TextRange) -> usize {
        let regions = &mut self.markers.regions;
        let index = *self.by_name.entry(name).or_insert_with(|| {
            regions.push(MarkedRegion { name: name.to_owned(), ..MarkedRegion::default() });
            regions.len() - 1
        });
        regions[index].comments.push(comment);
        index
    }

    fn begin(&mut self, name: Option<&'a str>, comment: TextRange, first: usize) {
        if self.open.len() == MAX_DEPTH {
            self.markers.errors.push(error(Region, comment, format!("regions nest at most {MAX_DEPTH} deep")));
        }
        let region = if self.open.len() < MAX_DEPTH { name.map(|name| self.region(name, comment)) } else { None };
        self.open.push(Open { region, comment, first });
    }

    fn end(&mut self, name: Option<&str>, comment: TextRange, next: usize) {
        let Some(open) = self.open.pop() else {
            return self.markers.errors.push(error(Region, comment, "no region is open here"));
        };
        self.markers.spans.push(open.comment.cover(comment));
        let Some(region) = open.region.map(|index| &mut self.markers.regions[index]) else { return };
        region.comments.push(comment);
        region.counted.extend(open.first..next);
        if name.is_some_and(|name| name != region.name) {
            self.markers.errors.push(error(Region, comment, format!("the innermost open region is `{}`", region.name)));
        }
    }

    fn member(&mut self, name: Option<&'a str>, aux: Option<u32>, comment: TextRange, instr: usize) {
        let region = match (name, self.open.last()) {
            (Some(name), _) => self.region(name, comment),
            (None, Some(&Open { region: Some(region), .. })) => region,
            (None, Some(_)) => return,
            (None, None) => {
                return self.markers.errors.push(error(Aux, comment, "an auxiliary instruction must be in a region"));
            }
        };
        let region = &mut self.markers.regions[region];
        region.counted.push(instr);
        region.auxiliaries.extend(aux.map(|index| Auxiliary { index, instr, comment }));
    }

    fn finish(self) -> Markers {
        let mut markers = self.markers;
        for open in self.open {
            markers.errors.push(error(Region, open.comment, "this region has no `; mir-region-end`"));
            if let Some(region) = open.region {
                markers.regions[region].is_unclosed = true;
            }
        }
        markers.regions.retain(|region| !region.is_unclosed);
        for region in &mut markers.regions {
            let auxiliary: FxHashSet<_> = region.auxiliaries.iter().map(|aux| aux.instr).collect();
            region.counted.retain(|instr| !auxiliary.contains(instr));
            region.counted.sort_unstable();
            region.counted.dedup();
            region.auxiliaries.sort_by_key(|aux| aux.index);
            let mut missing = 0;
            for equals in region.auxiliaries.chunk_by(|a, b| a.index == b.index) {
                let index = equals[0].index;
                let first = equals[0].comment;
                markers.errors.extend(
                    (index > missing).then(|| error(Aux, first, format!("this region has no `mir-aux {missing}`"))),
                );
                markers.errors.extend(equals[1..].iter().map(|aux| MarkerError {
                    first: Some(first),
                    ..error(Aux, aux.comment, format!("this region already has a `mir-aux {index}`"))
                }));
                missing = index.saturating_add(1);
            }
        }
        markers
    }
}

//! What `llc -print-after` and its relatives print: banners, and functions in a syntax close to a `.mir` body.

use crate::ast::{Function, Object, Properties, RefKind};
use crate::header::references_in;
use crate::lines::{Line, line_at, lines};
use crate::{TextRange, TextSize, body, range_of, span};

pub(crate) const FUNCTION_START: &str = "# Machine code for function ";
pub(crate) const FUNCTION_END: &str = "# End machine code for function ";

/// The line that says which pass a dumped function belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banner {
    pub range: TextRange,
    /// The function is the pass's input, not its output.
    pub is_before: bool,
    /// Such as `Machine Common Subexpression Elimination`.
    pub pass: String,
    /// Such as `machine-cse`.
    pub argument: Option<String>,
}

pub(crate) fn starts_chunk(line: &str) -> bool {
    line.starts_with(['#', ';', '*']) && (line.starts_with(FUNCTION_START) || after_dump_words(line).is_some())
}

fn after_dump_words(line: &str) -> Option<&str> {
    line.strip_prefix(['#', ';']).unwrap_or(line).trim_start_matches(' ').strip_prefix("*** IR Dump ")
}

/// The banner that ends `text`, which is the chunk before a dumped function.
pub fn banner_at_end(text: &str) -> Option<Banner> {
    let line = line_at(text, TextSize::of(text.trim_ascii_end()));
    // The machine verifier's banner is `# After Instruction Selection`.
    let words = after_dump_words(line.text).or_else(|| line.text.strip_prefix("# "))?;
    let words = words.trim_end_matches([' ', '\t', ':', '*']);
    let (is_before, pass) = match words.split_once(' ')? {
        ("Before", pass) => (true, pass),
        ("After", pass) => (false, pass),
        ("At", _) => (true, "the first pass"),
        _ => return None,
    };
    // `Name (argument)`, `Name (argument) on function` or `NamePass on function`.
    let named = pass.rsplit_once(" (").and_then(|(name, rest)| Some((name, rest.split_once(')')?.0)));
    let (pass, argument) = match (named, pass.split_once(" on ")) {
        // The name of a template has blanks in it.
        (_, Some((name, _))) if name.ends_with('>') => (name, None),
        (Some((name, argument)), _) => (name, Some(argument).filter(|argument| !argument.is_empty())),
        (None, Some((name, _))) if !name.contains(' ') => (name, None),
        _ => (pass, None),
    };
    Some(Banner { range: line.content_range(), is_before, pass: pass.into(), argument: argument.map(Into::into) })
}

/// The function's name and its list of properties.
pub(crate) fn heading(text: &str) -> Option<(&str, &str)> {
    let rest = lines(text).next()?.content().strip_prefix(FUNCTION_START)?;
    Some(rest.rsplit_once(':').unwrap_or((rest, "")))
}

/// Parses a chunk of kind [`Dumped`](crate::ChunkKind::Dumped). It has no diagnostics, since nobody typed it.
pub fn parse_dumped(text: &str) -> Function {
    let mut function = Function { is_dump: true, ..Function::default() };
    if let Some((name, list)) = heading(text) {
        (function.name, function.name_range) = (name.to_owned(), Some(range_of(text, name)));
        function.properties = properties(list);
    }
    let mut lines = lines(text).skip(1).map(without_slot_index).peekable();
    let mut fixed_objects = 0;
    while let Some(line) = lines.next_if(|line| !line.text.starts_with("bb.")) {
        function.objects.extend(object(text, line, &mut fixed_objects));
        if line.text.starts_with(['%', 'F']) {
            let list = line.text.split_once(':').map_or(line.text, |(_, list)| list);
            function.references.extend(references_in(list, range_of(text, list).start()));
        }
    }
    function.body = lines.peek().map(|first| span(first.start, text.len() - first.start));
    // Anything else at the margin is log text.
    let mut function =
        body::parse(function, lines.filter(|line| line.text.starts_with([' ', '\t']) || line.text.starts_with("bb.")));
    function.diagnostics.clear();
    function
}

fn properties(list: &str) -> Properties {
    let has = |name| list.split(',').any(|property| property.trim_ascii() == name);
    Properties {
        tracks_liveness: has("TracksLiveness"),
        reg_bank_selected: has("RegBankSelected"),
        selected: has("Selected"),
        failed_isel: has("FailedISel"),
        fails_verification: has("FailsVerification"),
        is_ssa: Some(has("IsSSA")),
        no_phis: Some(has("NoPHIs")),
        no_vregs: Some(has("NoVRegs")),
        ..Properties::default()
    }
}

/// Drops the `16B` and the tab that start a line once instructions are numbered.
pub fn without_slot_index(line: Line<'_>) -> Line<'_> {
    let rest = line.text.trim_start_matches(|c: char| c.is_ascii_digit());
    let text = match rest.strip_prefix('B') {
        _ if rest.len() == line.text.len() => line.text,
        Some(rest) if rest.trim_ascii_start().starts_with("bb.") => rest.trim_ascii_start(),
        Some(rest) => rest,
        None => line.text,
    };
    Line { start: line.start + line.text.len() - text.len(), text, ..line }
}

/// `fi#0: size=4, …`, `cp#0: …` or `%jump-table.0: …`. Fixed objects come first, and count up to `fi#-1`.
fn object(text: &str, line: Line<'_>, fixed_objects: &mut u32) -> Option<Object> {
    let (id, _) = line.content().split_once(':')?;
    let (kind, number) = match id.split_once(['#', '.'])? {
        ("fi", number) if number.starts_with('-') => {
            *fixed_objects += 1;
            (RefKind::FixedStack, *fixed_objects - 1)
        }
        ("fi", number) => (RefKind::Stack, number.parse().ok()?),
        ("cp", number) => (RefKind::Constant, number.parse().ok()?),
        ("%jump-table", number) => (RefKind::JumpTable, number.parse().ok()?),
        _ => return None,
    };
    Some(Object { kind, number, id: range_of(text, id), range: line.content_range(), ..Object::default() })
}

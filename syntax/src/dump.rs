//! What `llc -print-after` and its relatives print: banners, and functions in a syntax close to a `.mir` body. Excerpts
//! of either syntax are read here too.

use crate::ast::{BlockFlags, FrameLayout, Function, FunctionLiveIn, Object, Properties, RefKind, StrayLine};
use crate::body::Input;
use crate::body::known_lines::KnownLines;
use crate::header::references_in;
use crate::lines::{Line, line_at, lines, lines_from};
use crate::pasted::rewriter::FUNCTION_NAME;
use crate::recognise::{is_label, is_statement, may_be_operands, statement_after_output};
use crate::{Parsed, TextRange, TextSize, body, range_of, span};

pub(crate) const FUNCTION_START: &str = "# Machine code for function ";
pub(crate) const FUNCTION_END: &str = "# End machine code for function ";
pub(crate) const BANNER_WORDS: &str = "*** IR Dump ";
pub(crate) const FINAL_SCHEDULE: &str = "*** Final schedule for ";
/// The name of a function that has no heading.
const EXCERPT: &str = "excerpt";
/// With live intervals at hand, LLVM prints them between a banner and its function, from this line on.
const INTERVALS: &str = "********** INTERVALS **********";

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

impl Banner {
    /// The name that `llc` takes, where the banner has it.
    pub fn short_name(&self) -> &str {
        self.argument.as_deref().unwrap_or(&self.pass)
    }
}

pub(crate) fn starts_chunk(line: &str) -> bool {
    line.starts_with(['#', ';', '*']) && (line.starts_with(FUNCTION_START) || after_dump_words(line).is_some())
}

fn after_dump_words(line: &str) -> Option<&str> {
    line.strip_prefix(['#', ';']).unwrap_or(line).trim_start_matches(' ').strip_prefix(BANNER_WORDS)
}

/// The banner that ends `text`, which is the chunk before a dumped function.
pub fn banner_at_end(text: &str) -> Option<Banner> {
    let text = memchr::memmem::find_iter(text.as_bytes(), INTERVALS).last().map_or(text, |at| &text[..at]);
    let last = line_at(text, TextSize::of(text.trim_ascii_end()));
    // Other output, such as a warning, may come between a machine pass's banner and its function.
    banner(last).or_else(|| banner(lines(text).next().filter(|first| first.text.starts_with("# ***"))?))
}

/// The banner that starts `text`, unless it only says that `-filter-passes` left the pass out.
pub fn banner_at_start(text: &str) -> Option<Banner> {
    banner(lines(text).next().filter(|first| !first.text.contains(" filtered out ***"))?)
}

fn banner(line: Line<'_>) -> Option<Banner> {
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
        // The name of a template has blanks in it, and a pass on the call graph has its functions in brackets.
        (_, Some((name, unit))) if name.ends_with('>') || unit.starts_with('(') => (name, None),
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

pub(crate) fn excerpt_name(text: &str) -> (String, TextRange) {
    let named = lines(text).next().and_then(|first| first.content().strip_prefix(FUNCTION_NAME));
    named.map_or((EXCERPT.to_owned(), TextRange::default()), |name| (name.to_owned(), range_of(text, name)))
}

/// What a dumped function's heading says. Nothing else is read.
pub fn heading_properties(text: &str) -> Properties {
    heading(text).map(|(_, list)| properties(list)).unwrap_or_default()
}

/// Whether a dumped function has both its heading and its end.
pub fn is_whole_dump(text: &str) -> bool {
    let last = line_at(text, TextSize::of(text.trim_ascii_end()));
    text.starts_with(FUNCTION_START) && last.text.starts_with(FUNCTION_END)
}

/// Whether a printing has slot indexes.
pub fn has_indexes(text: &str) -> bool {
    body_range(text).is_some_and(|body| text[body].starts_with("0B"))
}

/// Whether two printings are the same but for their slot indexes.
pub fn is_same_without_indexes(a: &str, b: &str) -> bool {
    let code = |text| lines(text).map(|line| without_index(line).content());
    code(a).eq(code(b))
}

/// From the first line of a dumped function's blocks to its end.
pub(crate) fn body_range(text: &str) -> Option<TextRange> {
    let has_heading = text.starts_with(FUNCTION_START) || text.starts_with(FUNCTION_NAME);
    let first = lines(text).find(|&line| !has_heading || is_label(without_index(line).text))?;
    Some(span(first.start, text.len() - first.start))
}

/// Parses a chunk whose kind [is dumped](crate::ChunkKind::is_dumped).
pub fn parse_dumped(text: &str) -> Function {
    parse_dumped_after(text, None)
}

/// The same, but sooner if `old` has many of its lines.
pub fn parse_dumped_after(text: &str, old: Option<Parsed<'_>>) -> Function {
    let is_excerpt = !is_whole_dump(text);
    let mut function = Function { is_dump: true, is_excerpt, body: body_range(text), ..Function::default() };
    if let Some((name, list)) = heading(text) {
        (function.name, function.name_range) = (name.to_owned(), Some(range_of(text, name)));
        function.properties = properties(list);
        function.lists_all_successors = true;
    } else {
        let (name, range) = excerpt_name(text);
        (function.name, function.name_range) = (name, Some(range));
        function.properties.tracks_liveness = true;
        // Only a dump has these comments.
        function.lists_all_successors = text.contains("; predecessors:") || text.contains("%)");
    }
    let body_start = function.body.map_or(text.len(), |body| body.start().into());
    let mut fixed_objects = 0;
    for line in lines(&text[..body_start]).skip(1) {
        function.objects.extend(object(text, line, &mut fixed_objects));
        if let Some(list) = line.content().strip_prefix("Function Live Ins: ") {
            function.function_live_ins = live_ins(text, list);
        }
        if line.text.starts_with(['%', 'F']) {
            let list = line.text.split_once(':').map_or(line.text, |(_, list)| list);
            function.references.extend(references_in(list, range_of(text, list).start()));
        }
    }
    let is_printing = text.starts_with(FUNCTION_START);
    let mut strays = Vec::new();
    let mut known = old.and_then(KnownLines::new);
    let statements = lines_from(text, body_start).map(without_index).filter_map(|line| {
        if line.text.starts_with(';') || line.content().is_empty() {
            return None;
        }
        if let Some(known) = known.as_mut().and_then(|known| known.find(line)) {
            return Some(Input::Known(known));
        }
        if is_statement(line) {
            return Some(Input::New(line));
        }
        if !is_printing || line.text.starts_with(FUNCTION_END) {
            return None;
        }
        let glued = statement_after_output(line);
        strays.extend(glued.is_none().then_some(line));
        glued.map(Input::New)
    });
    body::reserve(&mut function);
    let mut function = body::parse(function, statements);
    // What follows a printing that is cut off is no part of it.
    let end = if is_excerpt { function.blocks.last().map(|block| block.range.end()) } else { Some(TextSize::of(text)) };
    strays.into_iter().filter(|line| Some(line.range().start()) < end).for_each(|line| note_stray(&mut function, line));
    // Nobody typed a dump, so all that matters is which lines could not be read.
    function.diagnostics.clear();
    function
}

/// A line that may be the rest of the one above leaves that one unread, since it then says less than it did.
fn note_stray(function: &mut Function, line: Line<'_>) {
    let range = line.content_range();
    let may_be_code = may_be_operands(line.text);
    function.stray_lines.push(StrayLine { range, may_be_code });
    if !may_be_code {
        return;
    }
    let above = function.blocks.partition_point(|block| block.range.start() < range.start());
    let Some(block) = function.blocks[..above].last_mut() else { return };
    let instrs = &mut function.instrs[block.instrs.start as usize..block.instrs.end as usize];
    let above = instrs.partition_point(|instr| instr.range.start() < range.start());
    match instrs[..above].last_mut() {
        Some(instr) => instr.is_broken = true,
        None => block.flags |= BlockFlags::BROKEN_SUCCESSORS | BlockFlags::BROKEN_LIVE_INS,
    }
}

fn properties(list: &str) -> Properties {
    let has = |name| list.split(',').any(|property| property.trim_ascii() == name);
    Properties {
        tracks_liveness: has("TracksLiveness"),
        legalized: has("Legalized"),
        reg_bank_selected: has("RegBankSelected"),
        selected: has("Selected"),
        failed_isel: has("FailedISel"),
        fails_verification: has("FailsVerification"),
        tracks_debug_values: has("TracksDebugUserValues"),
        has_rewritten_ties: has("TiedOpsRewritten"),
        is_ssa: Some(has("IsSSA")),
        no_phis: Some(has("NoPHIs")),
        no_vregs: Some(has("NoVRegs")),
        ..Properties::default()
    }
}

/// Drops the slot index `16B`, or the scheduler's `SU(3):`, that starts a line once instructions are numbered.
pub fn without_index(line: Line<'_>) -> Line<'_> {
    fn after_number<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        rest.strip_prefix(suffix).filter(|after| rest.len() < text.len() && after.starts_with([' ', '\t']))
    }
    let content = line.text.trim_ascii_start();
    let rest = match content.strip_prefix("SU(") {
        Some(number) => after_number(number, "):").filter(|rest| rest.starts_with("  ")),
        None => after_number(content, "B"),
    };
    let text = match rest {
        Some(rest) if rest.trim_ascii_start().starts_with("bb.") => rest.trim_ascii_start(),
        Some(rest) => rest,
        None => line.text,
    };
    Line { start: line.start + line.text.len() - text.len(), text, ..line }
}

/// `fi#0: size=4, …`, `cp#0: …` or `%jump-table.0: …`. Fixed objects come first, and count up to `fi#-1`.
fn object(text: &str, line: Line<'_>, fixed_objects: &mut u32) -> Option<Object> {
    let (id, contents) = line.content().split_once(':')?;
    let contents = contents.trim_ascii();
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
    Some(Object {
        kind,
        number,
        id: range_of(text, id),
        range: line.content_range(),
        layout: if id.starts_with("fi") { layout(contents) } else { FrameLayout::default() },
        contents: range_of(text, contents),
        ..Object::default()
    })
}

/// `id=1 size=4, align=4, fixed, at location [SP+8]`, `variable sized, align=1` or `dead`.
fn layout(printed: &str) -> FrameLayout {
    let mut layout = FrameLayout::default();
    for word in printed.split([' ', ',']) {
        match word.split_once('=').unwrap_or((word, "")) {
            ("size", size) => layout.size = size.parse().ok(),
            ("align", alignment) => layout.alignment = alignment.parse().ok(),
            ("id", id) => layout.stack_id = id.parse().ok(),
            ("variable", _) => layout.is_variable_sized = true,
            ("dead", _) => layout.is_dead = true,
            _ => {
                if let Some(offset) = word.strip_prefix("[SP") {
                    layout.offset = Some(offset.trim_end_matches(']').parse().unwrap_or(0));
                }
            }
        }
    }
    layout
}

/// `$edi in %0, $rsi`.
fn live_ins(text: &str, list: &str) -> Vec<FunctionLiveIn> {
    let one = |entry: &str| {
        let (physical, copy) = entry.split_once(" in ").map_or((entry, None), |(reg, copy)| (reg, Some(copy)));
        FunctionLiveIn { physical: range_of(text, physical), copy: copy.map(|copy| range_of(text, copy)) }
    };
    list.split(", ").filter(|entry| entry.starts_with('$')).map(one).collect()
}

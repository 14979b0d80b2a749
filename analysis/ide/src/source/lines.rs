//! The source line of an instruction or a loop, in hints, hovers and reports.

use itertools::Itertools;
use mir_syntax::module::Frame;
use mir_syntax::{TextRange, TextSize, lines};

use crate::json::{FunctionReport, SourceLines, SourcePlace};
use crate::name_hover::quote;
use crate::{Document, Hint, Hover, Rank, Spot, View, code, more};

/// How many inlined calls a hover lists.
const SHOWN_CALLS: usize = 8;

/// A source file that was found.
pub struct SourceFile {
    /// It can stand between `<` and `>` in Markdown. Without it there is no link.
    pub uri: Option<String>,
    pub text: String,
}

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    for (cycle, header) in view.loops_in(range) {
        let Some(place) = view.place_of_loop(cycle) else { continue };
        let label = format!("{}:{}", quote(base_name(&place.file)), place.line);
        out.push(Hint::new(header, label).ranked(Rank::Label));
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Hover {
    /// Adds the source line of the instruction or the loop that it is about. `open` is given a folder and a file's path
    /// from there.
    pub fn add_source(&mut self, document: &Document, open: impl Fn(&str, &str) -> Option<SourceFile>) {
        let Some(view) = document.function_at(self.range.start()).map(|function| document.view(function)) else {
            return;
        };
        if view.text().len() > crate::feature::QUICK_HOVER_BYTES {
            return;
        }
        let frames = match Spot::at(&view, self.range.start() - view.start).0 {
            Spot::Instr(instr) => view.debug_info().frames(instr),
            Spot::Block(block) => {
                Vec::from_iter(view.cycles().headed_by(block).and_then(|cycle| view.place_of_loop(cycle)))
            }
            _ => Vec::new(),
        };
        let described = frames.iter().take(SHOWN_CALLS + 1).map(|frame| {
            describe(frame, if frame.line > 0 { open(&directory(&view, frame), &frame.file) } else { None })
        });
        let described = described.collect_vec();
        if let [own, calls @ ..] = &described[..] {
            let calls = calls.iter().map(|call| format!("\n- Inlined at {call}")).join("");
            let section = format!("**Source** {own}\n{calls}{}", more(frames.len(), described.len()));
            self.sections.insert(self.sections.len().min(1), section);
        }
    }
}

fn describe(frame: &Frame<'_>, file: Option<SourceFile>) -> String {
    let name = base_name(&frame.file);
    let label = match (frame.line, frame.column) {
        (0, _) => return format!("{}, on no one line", code(name)),
        (line, 0) => code(format!("{name}:{line}")),
        (line, column) => code(format!("{name}:{line}:{column}")),
    };
    let Some(file) = file else { return label };
    let text = file.text.strip_prefix('\u{feff}').unwrap_or(&file.text);
    let Some(line) = lines(text).nth(frame.line as usize - 1) else { return label };
    let label = file.uri.map_or(label.clone(), |uri| format!("[{label}](<{uri}#L{}>)", frame.line));
    if line.content().is_empty() { label } else { format!("{label}: {}", code(quote(line.text))) }
}

fn directory(view: &View<'_>, frame: &Frame<'_>) -> String {
    let recorded = || view.document.record(view.index).map(|record| record.directory).unwrap_or_default();
    if frame.directory.is_empty() { recorded() } else { frame.directory.to_string() }
}

/// Each source line that code of `function` comes from, by an inlined call too. `locate` gives a file's URI, as `open`
/// above gives its text.
pub fn source_lines(
    document: &Document,
    function: usize,
    line_of: impl Fn(TextSize) -> u32,
    locate: impl Fn(&str, &str) -> Option<String>,
) -> Vec<SourceLines> {
    let view = document.view(function);
    let code = view.function.instrs.ids().filter(|&instr| !view.function.is_debug(instr));
    let places = code.flat_map(|instr| {
        let frames = view.debug_info().frames(instr).into_iter().filter(|frame| frame.line > 0).enumerate();
        let line = line_of(view.start + view.function.instr_syntax(instr).range.start());
        frames.map(move |(depth, frame)| {
            (Frame { line: 0, column: 0, ..frame.clone() }, (frame.line - 1, line, depth == 0))
        })
    });
    let mut all = Vec::new();
    for (file, places) in
        places.into_group_map().into_iter().sorted_by_key(|(file, _)| (file.file.clone(), file.directory.clone()))
    {
        let Some(uri) = locate(&directory(&view, &file), &file.file) else { continue };
        for (line, places) in &places.into_iter().sorted().chunk_by(|&(line, ..)| line) {
            let (own, inlined): (Vec<_>, Vec<_>) = places.partition(|&(.., is_own)| is_own);
            let [own, inlined] = [own, inlined].map(|all| all.into_iter().map(|(_, line, _)| line).dedup().collect());
            all.push(SourceLines { uri: uri.clone(), line, own, inlined });
        }
    }
    all
}

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    let place = |frame: Frame<'_>| SourcePlace { file: frame.file.into(), line: frame.line, column: frame.column };
    for (instr, report) in view.function.instrs.ids().zip(&mut out.instructions) {
        let mut frames = view.debug_info().frames(instr).into_iter().map(place);
        report.source = frames.next();
        report.inlined_at = frames.collect();
    }
    if view.function.has_debug_locations() {
        for (cycle, report) in view.cycles().ids().zip(&mut out.cycles) {
            report.source = view.place_of_loop(cycle).map(place);
        }
    }
}

//! Diagnostics about a file as a whole, each given once.

use std::sync::Arc;

use mir_model::phrases::listed;
use mir_syntax::{ChunkKind, TextRange, TextSize, has_function_key, line_at};

use super::names;
use super::syntax::{INVALID_YAML, UNSUPPORTED_SYNTAX};
use crate::document::Part;
use crate::document::chunk::Chunk;
use crate::document::detect::{Source, function_target};
use crate::{Code, Diagnostic, Document, Severity};

const NOT_MACHINE_IR: Code = Code {
    name: "not-machine-ir",
    severity: Severity::Information,
    summary: "The file holds no machine function, and the message gives the likely cause. rustc's MIR, for one, shares the extension.",
    example: "// MIR for `main`\nfn main() -> () {\n}\n",
};

const UNKNOWN_TARGET: Code = Code {
    name: "unknown-target",
    severity: Severity::Information,
    summary: "No description fits the file's target, so only the analyses that need none are run.",
    example: "# RUN: llc -mtriple=acme32 %s\n---\nname: f\nbody: |\n  bb.0:\n    ACME_RET\n",
};

const UNKNOWN_CPU: Code = Code {
    name: "unknown-cpu",
    severity: Severity::Information,
    summary: "The target has no such CPU. As in LLVM, its default CPU is used instead.",
    example: "# RUN: llc -mtriple=x86_64-- -mcpu=skylark %s\n---\nname: f\nbody: |\n  bb.0:\n    RET64\n",
};

const UNKNOWN_FEATURE: Code = Code {
    name: "unknown-feature",
    severity: Severity::Information,
    summary: "A `RUN:` line or a setting names a feature that the target lacks. As in LLVM, it is ignored.",
    example: "# RUN: llc -mtriple=x86_64-- -mattr=+avx3 %s\n---\nname: f\nbody: |\n  bb.0:\n    RET64\n",
};

const SKIPPED_TEXT: Code = Code {
    name: "skipped-text",
    severity: Severity::Information,
    summary: "Text beside the YAML is not Machine IR, such as a section that a tool has appended. `llc` would refuse it.",
    example: "# A kernel.\n---\nname: f\nbody: |\n  bb.0:\n    RET64\n...\n=== statistics ===\n",
};

pub const TOO_MANY_FINDINGS: Code = Code {
    name: "too-many-findings",
    severity: Severity::Information,
    summary: "The file has more diagnostics than the limit. The most severe are shown.",
    example: "",
};

pub(crate) const INTERNAL_ERROR: Code = Code {
    name: "internal-error",
    severity: Severity::Information,
    summary: "An analysis failed on this function because of a bug in mir-lsp. The other analyses are not affected.",
    example: "",
};

pub(super) const CODES: &[&Code] = &[
    &NOT_MACHINE_IR,
    &UNKNOWN_TARGET,
    &UNKNOWN_CPU,
    &UNKNOWN_FEATURE,
    &SKIPPED_TEXT,
    &TOO_MANY_FINDINGS,
    &INTERNAL_ERROR,
];

type Cause = (fn(&str) -> bool, &'static str);

/// The likely causes of a file without a function, each with the kind of line that shows it. The first that fits wins.
const CAUSES: &[Cause] = &[
    (
        |line| line.starts_with("fn ") || line.starts_with("// MIR for"),
        "this is rustc's MIR, not LLVM Machine IR, so it is not analysed",
    ),
    (
        |line| line.starts_with("define "),
        "this is LLVM IR with no machine function; llc writes those from instruction selection on",
    ),
    (
        |line| !matches!(line, "" | "\u{feff}"),
        "no LLVM machine function was found; one starts with `---` and `name:`, or with a block",
    ),
];

impl Diagnostic {
    /// Whether this is about the file or the analysis of it, and not about a line.
    pub(crate) fn is_about_file(&self) -> bool {
        CODES.iter().any(|code| code.name == self.code)
    }

    /// Whether this says that some of the text is wrong or not understood. The others are findings about sound code.
    pub fn is_doubt(&self) -> bool {
        self.severity <= Severity::Warning || self.mismatch.is_some() || self.is_about_file()
    }
}

pub(super) fn check(document: &Document) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::from_iter(no_function(document));
    for part in document.parts() {
        diagnostics.extend(stray_text(document, part));
        diagnostics.extend(target_diagnostic(document, part));
        diagnostics.extend(unknown_features(document, part));
    }
    diagnostics
}

/// Text between the documents of a `.mir` file. It is a mistake in a test, and where it looks like part of a function.
fn stray_text(document: &Document, part: &Part) -> Vec<Diagnostic> {
    if !part.is_file {
        return Vec::new();
    }
    // A log that is appended may quote instructions further down.
    let is_mistake = |(position, (_, chunk)): (usize, &(_, &Arc<Chunk>))| {
        !part.run_lines.is_empty()
            || position == 0 && chunk.kind.is_excerpt()
            || mir_syntax::lines(&chunk.text).any(has_function_key)
    };
    // What was cut out of one text gets one diagnostic.
    let mut texts: Vec<Vec<_>> = Vec::new();
    for (start, chunk) in document.chunks_of(part).filter(|(_, it)| it.kind == ChunkKind::Text || it.kind.is_excerpt())
    {
        match texts.last_mut() {
            Some(text) if chunk.continues => text.push((start, chunk)),
            _ => texts.push(vec![(start, chunk)]),
        }
    }
    let (mistakes, others): (Vec<_>, Vec<_>) = texts.iter().partition(|text| text.iter().enumerate().any(is_mistake));
    let report = |code, text: &[(TextSize, &Arc<Chunk>)], message| {
        Diagnostic::new(code, first_line(text[0].0, text[0].1), message)
    };
    let mistakes =
        mistakes.iter().map(|text| report(&INVALID_YAML, text, "expected a function, which starts with `name:`"));
    let skipped = others.first().map(|text| report(&SKIPPED_TEXT, text, "this is not Machine IR, and is skipped"));
    mistakes.chain(skipped).collect()
}

/// Says why a file with any text in it has no function, on the line that shows it.
fn no_function(document: &Document) -> Option<Diagnostic> {
    if document.function_count() > 0 {
        return None;
    }
    let find = |is_wanted: fn(&str) -> bool| {
        document.chunks().find_map(|(start, chunk)| {
            Some(mir_syntax::lines(&chunk.text).find(|line| is_wanted(line.content()))?.content_range() + start)
        })
    };
    let (range, cause) = CAUSES.iter().find_map(|&(shows, cause)| Some((find(shows)?, cause)))?;
    Some(Diagnostic::new(&NOT_MACHINE_IR, range, cause))
}

fn first_line(start: TextSize, chunk: &Chunk) -> TextRange {
    let mut lines = mir_syntax::lines(&chunk.text).filter(|line| !matches!(line.content(), "" | "---"));
    lines.find(|line| !line.content().starts_with('#')).map_or(TextRange::default(), |line| line.content_range())
        + start
}

fn target_diagnostic(document: &Document, part: &Part) -> Option<Diagnostic> {
    let function = part.functions.clone().next()?;
    let file = document.file_target(part);
    let chosen = function_target(document, function);
    let subtarget = &chosen.setup.subtarget;
    let version = subtarget.target().llvm_version();
    if !subtarget.target().is_known() {
        let cause = match file.source {
            Source::Default => "the file names no target, and none fits its opcodes and registers".to_owned(),
            _ => format!("the target `{}` is unknown to LLVM {version}", file.triple),
        };
        let remedy = if file.source == Source::Default {
            "; choose one in a RUN line, or with the setting target.triple"
        } else {
            ""
        };
        let message = format!("{cause}, so only the analyses that need no target are run{remedy}");
        return Some(Diagnostic::new(&UNKNOWN_TARGET, place(document, part, file.source), message));
    }
    (!subtarget.is_cpu_recognized()).then(|| {
        let message =
            format!("LLVM {version} has no CPU `{}` for this target, so the default is used", subtarget.cpu());
        Diagnostic::new(&UNKNOWN_CPU, place(document, part, chosen.cpu_source), message)
    })
}

/// Those in a function's attributes are left alone, since a compiler wrote them.
fn unknown_features(document: &Document, part: &Part) -> Option<Diagnostic> {
    let chosen = function_target(document, part.functions.clone().next()?);
    let target = chosen.setup.subtarget.target();
    let is_unknown = |flag: &&str| {
        !flag.is_empty() && !target.has_feature(flag) && chosen.features.split(',').any(|used| used == *flag)
    };
    let lists = [
        (part.run_lines.first().map(|run| &run.features), Source::RunLine),
        (document.options.features.as_ref(), Source::Setting),
    ];
    if !target.is_known() {
        return None;
    }
    lists.into_iter().find_map(|(list, source)| {
        let unknown: Vec<_> = list?.split(',').filter(is_unknown).map(|it| it.trim_start_matches(['+', '-'])).collect();
        let message =
            format!("LLVM {} has no feature {} for this target", target.llvm_version(), listed(&unknown, "or"));
        (!unknown.is_empty()).then(|| Diagnostic::new(&UNKNOWN_FEATURE, place(document, part, source), message))
    })
}

/// The `RUN:` line that made a choice, or else the part's first function.
fn place(document: &Document, part: &Part, source: Source) -> TextRange {
    let (start, chunk) = document.function_chunk(part.functions.start);
    match part.run_lines.first() {
        Some(run) if source == Source::RunLine => run.range,
        _ => chunk.name().map_or_else(|| first_line(start, chunk), |(_, name)| name + start),
    }
}

pub(super) fn repeated_functions(document: &Document) -> Vec<Diagnostic> {
    let files = document.parts().iter().filter(|part| !part.is_log);
    let of_each = files.flat_map(|part| {
        let functions = part.functions.clone().filter(|&function| !document.is_excerpt(function)).map(|function| {
            let (start, chunk) = document.function_chunk(function);
            (start, &*chunk.text, document.function_name(function))
        });
        names::across_functions(functions, document.module(part).is_some())
    });
    of_each.collect()
}

/// This is no fault of the last function's, so it does not keep fixes from it.
pub(super) fn unended_marker(document: &Document) -> Vec<Diagnostic> {
    let Some(function) = document.function_count().checked_sub(1) else { return Vec::new() };
    let (start, chunk) = document.function_chunk(function);
    let last = line_at(&chunk.text, TextSize::of(&*chunk.text));
    let message = "llc reads a last line `...` as a key unless it has a line end";
    let is_refused = last.text == "..." && document.part_of(function).is_file && !chunk.kind.is_dumped();
    Vec::from_iter(is_refused.then(|| Diagnostic::new(&UNSUPPORTED_SYNTAX, last.range() + start, message)))
}

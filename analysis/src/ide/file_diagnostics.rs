//! Diagnostics about a file as a whole, each given once.

use mir_syntax::{ChunkKind, TextRange, TextSize};

use super::{Code, Diagnostic, Document, Feature, Severity};
use crate::document::chunk::Chunk;
use crate::document::detect::{Source, function_target};
use crate::verify::syntax::INVALID_YAML;

pub(super) const NOT_MACHINE_IR: Code = Code {
    name: "not-machine-ir",
    severity: Severity::Information,
    summary: "The file holds no machine function, and the message gives the likely cause. rustc's MIR, for one, shares the extension.",
    example: "// MIR for `main`\nfn main() -> () {\n}\n",
};

pub(super) const UNKNOWN_TARGET: Code = Code {
    name: "unknown-target",
    severity: Severity::Information,
    summary: "No description fits the file's target, so only the analyses that need none are run.",
    example: "# RUN: llc -mtriple=acme32 %s\n---\nname: f\nbody: |\n  bb.0:\n    ACME_RET\n",
};

pub(super) const UNKNOWN_CPU: Code = Code {
    name: "unknown-cpu",
    severity: Severity::Information,
    summary: "The target has no such CPU. As in LLVM, its default CPU is used instead.",
    example: "# RUN: llc -mtriple=x86_64-- -mcpu=skylark %s\n---\nname: f\nbody: |\n  bb.0:\n    RET64\n",
};

pub(super) const TOO_MANY_FINDINGS: Code = Code {
    name: "too-many-findings",
    severity: Severity::Information,
    summary: "The file has more diagnostics than the limit. The most severe are shown.",
    example: "",
};

pub(super) const INTERNAL_ERROR: Code = Code {
    name: "internal-error",
    severity: Severity::Information,
    summary: "An analysis failed on this function because of a bug in mir-lsp. The other analyses are not affected.",
    example: "",
};

pub(super) const FEATURE: Feature =
    Feature { codes: || CODES.to_vec(), file_diagnostics: diagnostics, ..Feature::EMPTY };

const CODES: &[&Code] = &[&NOT_MACHINE_IR, &UNKNOWN_TARGET, &UNKNOWN_CPU, &TOO_MANY_FINDINGS, &INTERNAL_ERROR];

type Cause = (fn(&str) -> bool, &'static str);

/// The likely causes of a file without a function, each with the kind of line that shows it. The first that fits wins.
const CAUSES: &[Cause] = &[
    (
        |line| line.starts_with("fn ") || line.starts_with("// MIR for"),
        "this is rustc's MIR, not LLVM Machine IR, so it is not analysed",
    ),
    (
        |line| line.contains("# Machine code for function "),
        "no machine function was read: remove what stands before `# Machine code` from every line",
    ),
    (
        |line| line.split_whitespace().any(|word| word.starts_with("bb.") && word.ends_with(':')),
        "no machine function was read: blocks need `---`, `name:` and `body: |` above them, and no prefix on their lines",
    ),
    (
        |line| line.starts_with("define "),
        "this is LLVM IR with no machine function; llc writes those from instruction selection on",
    ),
    (|line| !matches!(line, "" | "\u{feff}"), "no LLVM machine function was found; one starts with `---` and `name:`"),
];

impl Diagnostic {
    /// Whether this is about the file or the analysis of it, and not about a line.
    pub fn is_about_file(&self) -> bool {
        CODES.iter().any(|code| code.name == self.code)
    }
}

fn diagnostics(document: &Document) -> Vec<Diagnostic> {
    let texts = document.chunks().filter(|(_, chunk)| chunk.kind == ChunkKind::Text && !document.is_dump());
    let mut diagnostics = Vec::from_iter(no_function(document));
    if document.function_count() > 0 || document.module().is_some() {
        let message = "expected a function, which starts with `name:`";
        diagnostics
            .extend(texts.map(|(start, chunk)| Diagnostic::new(&INVALID_YAML, first_line(start, chunk), message)));
    }
    diagnostics.extend(target_diagnostic(document));
    diagnostics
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

fn target_diagnostic(document: &Document) -> Option<Diagnostic> {
    let (start, chunk) = (document.function_count() > 0).then(|| document.function_chunk(0))?;
    let file = document.file_target();
    let chosen = function_target(document, chunk);
    let subtarget = &chosen.setup.subtarget;
    let version = subtarget.target().llvm_version();
    let first_function = chunk.name().map_or_else(|| first_line(start, chunk), |(_, name)| name + start);
    if !subtarget.target().is_known() {
        let cause = match file.source {
            Source::Default => "the file names no target, and none fits its opcodes and registers".to_owned(),
            _ => format!("the target `{}` is unknown to LLVM {version}", file.triple),
        };
        let message = format!("{cause}, so only the analyses that need no target are run");
        return Some(Diagnostic::new(&UNKNOWN_TARGET, file.range().unwrap_or(first_function), message));
    }
    (!subtarget.is_cpu_recognized()).then(|| {
        let run_line = if chosen.cpu_source == Source::RunLine { file.run_line.as_ref() } else { None };
        let message =
            format!("LLVM {version} has no CPU `{}` for this target, so the default is used", subtarget.cpu());
        Diagnostic::new(&UNKNOWN_CPU, run_line.map_or(first_function, |run| run.range), message)
    })
}

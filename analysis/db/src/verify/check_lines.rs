//! Mistakes in FileCheck's lines. They are information, since `llc` does not mind them.
//!
//! A line whose prefix no `RUN:` line names is left alone: tests keep such lines on purpose, or for years by accident.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use itertools::Itertools;
use mir_model::cancel::checkpoint;
use mir_model::target::Target;
use mir_syntax::check_lines::{Comment, SUFFIXES, comments, split_directive, variables};
use mir_syntax::module::SortedNames;
use mir_syntax::statement::{Statement, lex};
use mir_syntax::{Line, TextRange, TextSize, range_of};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::Part;
use crate::document::detect::run_target;
use crate::verify::names::{Dictionary, Vocabulary, suggesting};
use crate::{Code, Diagnostic, Document, Severity, TextEdit};

const MISSPELT: Code = Code {
    name: "misspelt-check",
    severity: Severity::Information,
    summary: "A comment is nearly one of FileCheck's directives. FileCheck passes over it, so it checks nothing.",
    example: "# RUN: llc -mtriple=x86_64-- %s | FileCheck %s\n---\nname: f\nbody: |\n  bb.0:\n    ; CHECK: bb.0\n    ; CHECK-NXT: RET\n    RET64\n",
};

const UNUSED_PREFIX: Code = Code {
    name: "unused-check-prefix",
    severity: Severity::Information,
    summary: "No check line has a prefix that FileCheck is given, so the test fails.",
    example: "# RUN: llc -mtriple=x86_64-- %s | FileCheck %s --check-prefix=CHK\n---\nname: f\nbody: |\n  bb.0:\n    ; CHECK: RET\n    RET64\n",
};

const UNDEFINED_VARIABLE: Code = Code {
    name: "undefined-check-variable",
    severity: Severity::Information,
    summary: "A check line uses a variable that no line above it defines, so the test fails.",
    example: "# RUN: llc -mtriple=x86_64-- %s | FileCheck %s\n---\nname: f\nbody: |\n  bb.0:\n    ; CHECK: RET64 [[SUM]]\n    RET64\n",
};

const UNKNOWN_NAME: Code = Code {
    name: "unmatchable-check",
    severity: Severity::Information,
    summary: "A check line expects a function that the file lacks, or an opcode that the target lacks.",
    example: "# RUN: llc -mtriple=x86_64-- %s | FileCheck %s\n---\nname: f\nbody: |\n  bb.0:\n    ; CHECK-LABEL: name: g\n    RET64\n",
};

pub(super) const CODES: &[&Code] = &[&MISSPELT, &UNUSED_PREFIX, &UNDEFINED_VARIABLE, &UNKNOWN_NAME];

/// It is checked even where no `RUN:` line names it, since that is then the likely mistake.
const DEFAULT_PREFIX: &str = "CHECK";

/// A word of a chunk.
type Mention = (Box<str>, TextRange);

/// What one chunk's check lines say. It depends on the prefixes alone, and so is kept.
#[derive(Default)]
pub(crate) struct Summary {
    used: BTreeSet<Box<str>>,
    /// It has a directive that is no label.
    checks_code: bool,
    misspelt: Vec<Diagnostic>,
    defined: FxHashSet<Box<str>>,
    /// The variables that are used above any definition in this chunk.
    inherited: Vec<Mention>,
    labels: Vec<Mention>,
    /// Each once, and with whether the pattern ends there, so that a longer name would match too.
    opcodes: Vec<(Mention, bool)>,
}

pub(crate) fn check(document: &Document) -> Vec<Diagnostic> {
    // The parts of `split-file` share prefixes in ways that only lit can tell.
    let [part] = document.parts() else { return Vec::new() };
    if !part.is_file || part.run_lines.iter().all(|run| run.check_prefixes.is_empty()) {
        return Vec::new();
    }
    let summaries = summaries(document, part);
    let misspelt =
        summaries.iter().flat_map(|(start, it)| it.misspelt.iter().map(|found| found.clone().shifted(*start)));
    let mut all = misspelt.collect_vec();
    all.extend(unused_prefixes(document, part, &summaries));
    all.extend(undefined_variables(document, &summaries));
    all.extend(unknown_functions(document, part, &summaries));
    all.extend(unknown_opcodes(document, part, &summaries));
    all
}

impl Document {
    /// Whether any check line, other than a label, may be about `function`. Those outside it count if a label there names
    /// it, or if they have no label at all.
    pub fn has_check_lines(&self, function: usize) -> bool {
        let part = self.part_of(function);
        part.checked_functions.get_or_init(|| checked_functions(self, part)).contains(&function)
    }
}

fn checked_functions(document: &Document, part: &Part) -> FxHashSet<usize> {
    let mut checked = FxHashSet::default();
    for (start, summary) in summaries(document, part).iter().filter(|(_, summary)| summary.checks_code) {
        let own = document.function_at(*start);
        if own.is_none() && summary.labels.is_empty() {
            return part.functions.clone().collect();
        }
        checked.extend(own);
        checked.extend(summary.labels.iter().flat_map(|(name, _)| document.named(Some(name))));
    }
    checked
}

fn summaries(document: &Document, part: &Part) -> Vec<(TextSize, Arc<Summary>)> {
    let named = part.run_lines.iter().flat_map(|run| &run.check_prefixes);
    let prefixes: BTreeSet<_> = named.map(String::as_str).chain([DEFAULT_PREFIX]).collect();
    // There may be thousands of prefixes, and as many chunks to compare them for.
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(&prefixes);
    let summaries = document.chunks_of(part).map(|(start, chunk)| {
        checkpoint();
        (start, chunk.caches.check_summary.get(key, || Arc::new(summarise(&chunk.text, &prefixes))))
    });
    summaries.collect()
}

fn summarise(text: &str, prefixes: &BTreeSet<&str>) -> Summary {
    let mut summary = Summary::default();
    let mention = |word: &str| (Box::from(word), range_of(text, word));
    let mut seen = FxHashSet::default();
    for comment in comments(text) {
        let (prefix, suffix) = split_directive(comment.word);
        let (prefix, suffix) = if prefixes.contains(comment.word) { (comment.word, "") } else { (prefix, suffix) };
        let pattern = if prefixes.contains(prefix) { comment.pattern } else { None };
        let Some(pattern) = pattern else {
            summary.misspelt.extend(misspelling(text, &comment, prefixes));
            continue;
        };
        summary.used.insert(prefix.into());
        summary.checks_code |= suffix != "-LABEL";
        for (name, is_definition) in variables(pattern) {
            if is_definition {
                summary.defined.insert(name.into());
            } else if !summary.defined.contains(name) {
                summary.inherited.push(mention(name));
            }
        }
        let name = if suffix == "-LABEL" { pattern.strip_prefix("name:") } else { None };
        let name = name.map(|it| it.trim_ascii().trim_matches(['\'', '"', '@']));
        summary
            .labels
            .extend(name.and_then(|name| name.split("{{").next()).filter(|it| !it.contains("[[")).map(mention));
        // A script that names a variable after the opcode has seen that opcode, in some LLVM.
        let is_typed = |opcode: &str| !pattern.strip_prefix("[[").is_some_and(|variable| variable.starts_with(opcode));
        let opcode = opcode(pattern).filter(|&opcode| suffix != "-NOT" && seen.insert(opcode) && is_typed(opcode));
        summary.opcodes.extend(opcode.map(|opcode| (mention(opcode), pattern.ends_with(opcode))));
    }
    summary
}

/// The word after ` = ` and any flags, if no wildcard touches it.
fn opcode(pattern: &str) -> Option<&str> {
    let (_, rest) = pattern.split_once(" = ")?;
    let tokens = lex(Line { start: 0, text: rest, next: 0 });
    let word = &rest[tokens[Statement(&tokens).opcode()?].range()];
    let after = &rest[range_of(rest, word).end().into()..];
    let is_first =
        rest[..range_of(rest, word).start().into()].bytes().all(|b| b.is_ascii_lowercase() || b" -".contains(&b));
    (is_first && word.starts_with(|c: char| c.is_ascii_uppercase()) && (after.is_empty() || after.starts_with(' ')))
        .then_some(word)
}

fn misspelling(text: &str, Comment { word, pattern }: &Comment<'_>, prefixes: &BTreeSet<&str>) -> Option<Diagnostic> {
    let range = range_of(text, word);
    let (prefix, suffix) = split_directive(word);
    if pattern.is_none() {
        let message = format!("`{word}` has no colon, so FileCheck passes over this line");
        let is_directive =
            prefixes.contains(prefix) && !suffix.is_empty() && !text[range.end().into()..].starts_with(';');
        return is_directive.then(|| {
            Diagnostic::new(&MISSPELT, range, message).with_fix("Add the colon", [TextEdit::insert(range.end(), ":")])
        });
    }
    let by_suffix = || {
        let (prefix, written) = word.rsplit_once(['-', '_']).filter(|(prefix, _)| prefixes.contains(*prefix))?;
        let is_near = |known: &&str| {
            strsim::osa_distance(&written.to_ascii_uppercase(), &known[1..]) <= usize::from(known.len() > 4)
        };
        Some(format!("{prefix}{}", SUFFIXES.into_iter().find(is_near)?))
    };
    // A digit more or less makes another prefix, as do other letters in any but the usual one.
    let by_prefix = || {
        let is_near = strsim::osa_distance(prefix, DEFAULT_PREFIX) == 1 && !prefix.starts_with(DEFAULT_PREFIX);
        (is_near && !prefix.ends_with(DEFAULT_PREFIX) && prefix.bytes().all(|b| b.is_ascii_alphabetic()))
            .then(|| format!("{DEFAULT_PREFIX}{suffix}"))
    };
    let meant = by_suffix().or_else(by_prefix)?;
    Some(suggesting(
        &MISSPELT,
        &[range],
        format!("`{word}` is no directive, so FileCheck passes over this line"),
        &[meant],
    ))
}

/// A test without any check lines is still being written.
fn unused_prefixes(document: &Document, part: &Part, summaries: &[(TextSize, Arc<Summary>)]) -> Vec<Diagnostic> {
    let used: BTreeSet<_> = summaries.iter().flat_map(|(_, summary)| &summary.used).map(|it| &**it).collect();
    let runs = part.run_lines.iter().filter(|run| run.needs_every_prefix && !used.is_empty());
    let unused = runs.flat_map(|run| run.check_prefixes.iter().map(move |prefix| (prefix.as_str(), run.range)));
    let unused = unused.filter(|(prefix, _)| !used.contains(prefix) && !prefix.contains('%')).unique_by(|it| it.0);
    let is_default_named = part.run_lines.iter().any(|run| run.check_prefixes.iter().any(|it| it == DEFAULT_PREFIX));
    let mut words_by_line = FxHashMap::default();
    let report = |(prefix, line): (&str, TextRange)| {
        let words: &mut FxHashMap<_, _> = words_by_line.entry(line).or_insert_with(|| {
            let (start, chunk) = document.chunk_at(line.start());
            let words = chunk.text[line - start].split([' ', ',', '=']);
            words.map(|word| (word, range_of(&chunk.text, word) + start)).collect()
        });
        let written = words.get(prefix).copied();
        let is_meant = written.is_some() && used.contains(DEFAULT_PREFIX) && !is_default_named;
        let meant = Vec::from_iter(is_meant.then(|| DEFAULT_PREFIX.to_owned()));
        suggesting(
            &UNUSED_PREFIX,
            &[written.unwrap_or(line)],
            format!("no check line has the prefix `{prefix}`"),
            &meant,
        )
    };
    unused.map(report).collect()
}

fn undefined_variables(document: &Document, summaries: &[(TextSize, Arc<Summary>)]) -> Vec<Diagnostic> {
    let directives = document.chunks().flat_map(|(_, chunk)| chunk.directives());
    let mut defined: FxHashSet<&str> = directives.flat_map(|directive| directive.defined_variables()).collect();
    let mut all = Vec::new();
    for (start, summary) in summaries {
        for (name, range) in summary.inherited.iter().filter(|(name, _)| defined.insert(name)) {
            all.push(Diagnostic::new(
                &UNDEFINED_VARIABLE,
                range + start,
                format!("no check line above defines `{name}`"),
            ));
        }
        defined.extend(summary.defined.iter().map(|name| &**name));
    }
    all
}

/// A label matches the start of a name too. Passes make functions of their own, whose names have underscores in front
/// or capitals.
fn unknown_functions(document: &Document, part: &Part, summaries: &[(TextSize, Arc<Summary>)]) -> Vec<Diagnostic> {
    let names =
        LazyCell::new(|| SortedNames::new(part.functions.clone().filter_map(|it| Some(document.function_name(it)?.0))));
    let is_known = |name: &str| {
        name.starts_with("__")
            || name.starts_with("OUTLINED")
            || names.has_prefix(name)
            || document.module(part).is_some_and(|(.., module)| module.sorted_names().has_prefix(name))
    };
    let labels = summaries
        .iter()
        .flat_map(|(start, summary)| summary.labels.iter().map(move |(name, range)| (&**name, range + start)));
    let report = |(name, range): (&str, TextRange)| {
        let own = document
            .function_at(range.start())
            .and_then(|function| Some(document.function_name(function)?.0.to_owned()));
        suggesting(&UNKNOWN_NAME, &[range], format!("the file has no function `{name}`"), own.as_slice())
    };
    labels.filter(|(name, _)| !is_known(name)).map(report).collect()
}

/// Only those that are near a known one. A name that a body has too gets its diagnostic there.
fn unknown_opcodes(document: &Document, part: &Part, summaries: &[(TextSize, Arc<Summary>)]) -> Vec<Diagnostic> {
    if document.version_evidence(part).is_some() {
        return Vec::new();
    }
    let Some(function) = part.functions.clone().next() else {
        return Vec::new();
    };
    let runs = part.run_lines.iter().unique_by(|run| (&run.triple, &run.march));
    let targets = runs.map(|run| run_target(document, function, run).setup.subtarget.target());
    let Ok(target): Result<&Target, _> = targets.dedup().exactly_one() else { return Vec::new() };
    let all = summaries.iter().flat_map(|(start, summary)| summary.opcodes.iter().map(move |it| (*start, it)));
    let unknown = all.filter(|(_, ((name, _), _))| target.is_known() && target.opcode(name).is_none());
    let report = |(start, ((name, range), is_open)): (TextSize, &(Mention, bool))| {
        let is_in_body = |line: Line<'_>| !line.content().starts_with([';', '#']) && line.text.contains(&**name);
        if (*is_open && target.opcode_names().any(|known| known.starts_with(&**name)))
            || mir_syntax::lines(&document.chunk_at(start).1.text).any(is_in_body)
        {
            return None;
        }
        let opcodes: Arc<Dictionary<'_>> = Vocabulary::Opcodes.of(target);
        let nearest = opcodes.nearest(name).into_iter().map(str::to_owned).collect_vec();
        let message = format!("LLVM {} has no opcode `{name}` for this target", target.llvm_version());
        (!nearest.is_empty()).then(|| suggesting(&UNKNOWN_NAME, &[range + start], message, &nearest))
    };
    unknown.unique_by(|(_, ((name, _), _))| name).filter_map(report).collect()
}

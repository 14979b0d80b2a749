//! The user's own `llc` as the judge: what it is given, and what its verdict does to our diagnostics.

mod lit;
mod messages;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use mir_syntax::lit::RunLine;
use mir_syntax::{ChunkKind, TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::diagnostics::Found;
use super::{Code, Diagnostic, Document, Feature, LlcTarget, Severity, verifier};
use crate::document::detect::{Source, function_target, run_target};
use crate::document::judgement::Finding;
use crate::document::{Judgement, Part};

const LLC_ERROR: Code = Code {
    name: "llc-error",
    severity: Severity::Error,
    summary: "The `llc` of `llvm.path` refused the file when it was saved. Where one of the other checks agrees, the two \
              are one diagnostic with that check's code.",
    example: "",
};

const LLC_FAILED: Code = Code {
    name: "llc-failed",
    severity: Severity::Warning,
    summary: "The `llc` of `llvm.path` crashed or ran out of time on this file, so it gave no verdict.",
    example: "",
};

const TEST_FAILED: Code = Code {
    name: "test-failed",
    severity: Severity::Error,
    summary: "The test failed here when it was last run through lit.",
    example: "",
};

pub(super) const FEATURE: Feature = Feature { codes: || vec![&LLC_ERROR, &LLC_FAILED, &TEST_FAILED], ..Feature::EMPTY };

/// A file is judged for at most this many of its targets.
const MOST_TARGETS: usize = 8;

/// One part of a file, to be read by `llc` for each of its targets until one refuses it.
pub struct Hearing {
    pub input: String,
    pub targets: Vec<LlcTarget>,
    part: usize,
    /// Where `input` starts in the document.
    start: TextSize,
}

pub enum Verdict<'a> {
    Accepted,
    /// With standard error, and how `llc` ended, as in `it was ended by signal 11`.
    Refused(&'a str, &'a str),
}

impl Document {
    /// None for a dump or pasted text, which `llc` cannot read.
    pub fn hearings(&self) -> Vec<Hearing> {
        let hearing = |(index, part): (usize, &Part)| {
            let function = part.functions.clone().next().filter(|_| part.is_file)?;
            let chunks =
                self.chunks_of(part).skip_while(|(_, it)| it.kind == ChunkKind::Separator || &*it.text == "\u{feff}");
            let (starts, texts): (Vec<_>, Vec<_>) = chunks.map(|(start, chunk)| (start, &*chunk.text)).unzip();
            let runs = part.run_lines.iter().enumerate().filter(|(index, run)| *index == 0 || !run.expects_failure);
            let runs = runs.map(|(_, run)| Some(run)).chain(part.run_lines.is_empty().then_some(None));
            let target = |run: Option<&RunLine>| {
                let chosen = run.map_or_else(|| function_target(self, function), |run| run_target(self, function, run));
                // `llc` reads a function's attributes by itself.
                let cpu = if chosen.cpu_source == Source::Setting {
                    &self.options.cpu
                } else {
                    run.map_or(&None, |it| &it.cpu)
                };
                let features = run.map(|run| &run.features).into_iter().chain(&self.options.features);
                LlcTarget {
                    triple: chosen.setup.subtarget.triple().to_owned(),
                    cpu: cpu.clone().unwrap_or_default(),
                    features: features.filter(|list| !list.is_empty()).join(","),
                }
            };
            let targets = runs.map(target).unique().take(MOST_TARGETS).collect();
            Some(Hearing { input: texts.concat(), targets, part: index, start: *starts.first()? })
        };
        self.parts().iter().enumerate().filter_map(hearing).collect()
    }

    /// `llc` stops at the first function that it refuses. What `earlier` overruled in the rest stays so.
    pub fn judge(&self, verdicts: &[(&Hearing, Verdict<'_>)], earlier: &Judgement) -> Judgement {
        let mut judgement = Judgement { found: Vec::new(), ..earlier.clone() };
        for (hearing, verdict) in verdicts {
            let functions = self.parts()[hearing.part].functions.clone();
            let found = match verdict {
                Verdict::Accepted => Vec::new(),
                Verdict::Refused(output, ending) => messages::read(self, hearing, output, ending),
            };
            let accepted = match found.first() {
                Some((first, _)) if first.code == LLC_FAILED.name => functions.start,
                Some((first, _)) => self.function_at(first.range.start()).unwrap_or(functions.start),
                None => functions.end,
            };
            for function in functions.start..accepted {
                let name = self.function_name(function).map_or("", |(name, _)| name);
                let ours = self.faults(function);
                let doubts = ours.iter().filter(|found| is_our_verdict(found));
                judgement.overruled.extend(doubts.map(|found| (name.to_owned(), found.code, found.message.clone())));
            }
            judgement.found.extend(found.into_iter().map(|(diagnostic, around)| self.anchor(diagnostic, around)));
        }
        judgement
    }

    fn anchor(&self, mut diagnostic: Diagnostic, around: Option<TextRange>) -> Finding {
        let (start, chunk) = self.chunk_at(diagnostic.range.start());
        let module = self.module(self.part_at(start)).map(|(_, module, _)| module.clone());
        diagnostic.range -= start;
        Finding { chunk: chunk.clone(), module, diagnostic, around: around.map(|range| range - start) }
    }
}

/// Whether it claims that `llc` would refuse the code.
fn is_our_verdict(found: &Diagnostic) -> bool {
    (found.severity <= Severity::Warning || found.mismatch.is_some())
        && (verifier::FEATURE.codes)().iter().any(|code| code.name == found.code)
}

pub(super) fn apply(document: &Document, all: &mut Vec<Found<'_>>) {
    for judgement in document.judgements.iter().filter(|it| !it.overruled.is_empty() || !it.found.is_empty()) {
        all.retain(|(start, found)| {
            let function = document.function_at(found.range.start() + start);
            let name = function.and_then(|function| document.function_name(function)).map_or("", |(name, _)| name);
            !judgement.overruled.contains(&(name.to_owned(), found.code, found.message.clone()))
        });
        if judgement.found.is_empty() {
            continue;
        }
        let starts: FxHashMap<_, _> = document.chunks().map(|(start, chunk)| (Arc::as_ptr(chunk), start)).collect();
        for finding in &judgement.found {
            let has_module = finding.module.as_ref().is_none_or(|module| starts.contains_key(&Arc::as_ptr(module)));
            if let Some(&start) = starts.get(&Arc::as_ptr(&finding.chunk)).filter(|_| has_module) {
                join(finding, start, all);
            }
        }
    }
}

/// Ours keeps its code, range and fixes.
fn join(Finding { diagnostic, around, .. }: &Finding, start: TextSize, all: &mut Vec<Found<'_>>) {
    let is_in = |(own, found): &Found<'_>, range: TextRange| (found.range + own).intersect(range + start).is_some();
    let candidates =
        all.iter_mut().filter(|it| around.is_some_and(|around| is_in(it, around)) && is_our_verdict(&it.1));
    match candidates.min_by_key(|it| !is_in(it, diagnostic.range)) {
        Some((_, ours)) => {
            let message = format!("{}; {}", ours.message, diagnostic.message);
            *ours = Cow::Owned(Diagnostic {
                severity: Severity::Error,
                mismatch: None,
                message,
                ..ours.clone().into_owned()
            });
        }
        None => all.push((start, Cow::Owned(diagnostic.clone()))),
    }
}

//! The options and passes that a test's `RUN:` lines name.

use itertools::Itertools;
use mir_syntax::lit::is_llc;
use mir_syntax::{TextRange, TextSize, line_at, range_of};

use crate::verify::names::{Dictionary, suggesting};
use crate::{Code, Diagnostic, Document, Severity};

const MISSPELT_OPTION: Code = Code {
    name: "misspelt-run-option",
    severity: Severity::Information,
    summary: "A `RUN:` line has an option or a pass that is nearly one of the usual ones.",
    example: "# RUN: llc -mtriple=x86_64-- -run-pass=peephole-opts %s\n---\nname: f\nbody: |\n  bb.0:\n    RET64\n",
};

pub(super) const CODES: &[&Code] = &[&MISSPELT_OPTION];

const PASS_OPTIONS: [&str; 5] = ["run-pass", "start-before", "start-after", "stop-before", "stop-after"];
const OTHER_OPTIONS: [&str; 7] =
    ["verify-machineinstrs", "mtriple", "mattr", "simplify-mir", "global-isel", "check-prefix", "check-prefixes"];

/// Each option of `llc` and FileCheck in a `RUN:` line, without its dashes, and the passes that it names.
fn options(line: &str) -> impl Iterator<Item = (&str, impl Iterator<Item = &str>)> {
    let words = line.split_once("RUN:").map_or("", |(_, command)| command).split([' ', '\t']);
    // A continued line starts with the options of a program that it does not name.
    let mut program = None;
    words.clone().zip(words.skip(1).chain([""])).filter_map(move |(word, next)| {
        match word {
            "|" | "||" | "&&" | ";" => program = None,
            "" | "not" | "--crash" | "env" => {}
            _ => _ = program.get_or_insert(word),
        }
        if program.is_some_and(|it| !it.starts_with(['-', '%']) && !is_llc(it) && !it.ends_with("FileCheck")) {
            return None;
        }
        let option = word.strip_prefix('-')?.trim_start_matches('-');
        let (name, value) = option.split_once('=').unwrap_or((option, next));
        Some((name, value.trim_matches(['"', '\'']).split(',').filter(move |_| PASS_OPTIONS.contains(&name))))
    })
}

/// Whether a pass's name belongs at the end of `before`, which starts a line.
pub fn expects_pass(before: &str) -> bool {
    let last = options(before).flat_map(|(_, passes)| passes).last();
    last.is_some_and(|pass| pass.as_bytes().as_ptr_range().end == before.as_bytes().as_ptr_range().end)
}

pub(crate) fn check(document: &Document) -> Vec<Diagnostic> {
    let parts = document.parts().iter().filter(|part| part.is_file && document.version_evidence(part).is_none());
    let lines = parts.flat_map(|part| &*part.run_lines).map(|run| run.range).unique().collect_vec();
    if lines.is_empty() {
        return Vec::new();
    }
    let passes = document.options.targets.passes().map(|(name, _)| name).chain(["none"]);
    let vocabularies =
        [("option", Dictionary::new(PASS_OPTIONS.into_iter().chain(OTHER_OPTIONS))), ("pass", Dictionary::new(passes))];
    let mut all = Vec::new();
    for line in lines {
        let (start, chunk) = document.chunk_at(line.start());
        for (option, passes) in options(&chunk.text[line - start]) {
            for (word, (noun, known)) in
                std::iter::once((option, &vocabularies[0])).chain(passes.map(|it| (it, &vocabularies[1])))
            {
                let nearest = known.nearest(word).into_iter().find(|near| strsim::osa_distance(near, word) <= 1);
                let Some(meant) = nearest.filter(|&near| near != word) else { continue };
                let range = range_of(&chunk.text, word) + start;
                all.push(suggesting(
                    &MISSPELT_OPTION,
                    &[range],
                    format!("there is no {noun} `{word}`"),
                    &[meant.to_owned()],
                ));
            }
        }
    }
    all
}

/// The range and the title of the pass that is named at `offset`.
pub fn pass_at(document: &Document, offset: TextSize) -> Option<(TextRange, &str)> {
    let (start, chunk) = (!document.range().is_empty()).then(|| document.chunk_at(offset))?;
    let mut passes = options(line_at(&chunk.text, offset - start).text).flat_map(|(_, passes)| passes);
    let pass =
        passes.find(|pass| !pass.is_empty() && range_of(&chunk.text, pass).contains_inclusive(offset - start))?;
    let (_, title) = document.options.targets.passes().find(|(name, _)| *name == pass)?;
    Some((range_of(&chunk.text, pass) + start, title))
}

//! Which functions of two files are compared, and what keeps their costs from meaning anything.

use std::collections::{HashMap, HashSet};

use mir_db::{Diagnostic, Document, Severity};
use mir_ide::Wanted;

use crate::cli::input::{Source, last_of_each};

/// How many diagnostics of one file are quoted.
const QUOTED: usize = 5;

/// A document, and its [`functions`].
type Compared<'a> = (&'a Document, &'a [(String, usize)]);

/// Each function's label and position, in order. Of its printings, the last that is whole counts.
pub(super) fn functions(document: &Document, among: &[usize]) -> Vec<(String, usize)> {
    last_of_each(document, among.iter().copied().filter(|&function| !document.is_cut_off(function)))
}

/// A message for each thing that is wrong with `new`. Code that does not parse, is unknown or is missing costs nothing,
/// and would pass for a saving. A warning that `old` has too is about the version of LLVM, and not about the change.
pub(super) fn faults([old, new]: [Compared<'_>; 2], source: &Source) -> Vec<String> {
    let document = new.0;
    let place = |offset| format!("{}:{}", source.name(), source.line_of(offset));
    let mut messages = Vec::new();

    let earlier: HashSet<_> = doubts(old).into_iter().map(|found| found.message).collect();
    let is_fault = |found: &Diagnostic| found.severity == Severity::Error || !earlier.contains(&found.message);
    for found in doubts(new).into_iter().filter(is_fault).take(QUOTED) {
        messages.push(format!("{}: {}", place(found.range.start()), found.message));
    }

    let old_functions: HashMap<_, _> = old.1.iter().cloned().collect();
    let has_code = |document: &Document, function| mir_ide::totals(document, function).size > 0;
    for &(ref name, function) in new.1 {
        if !has_code(document, function) && old_functions.get(name).is_some_and(|&before| has_code(old.0, before)) {
            let start = document.function_range(function).start();
            messages.push(format!("{}: `{name}` has no body, or no instruction in it", place(start)));
        }
    }
    match document.function_count().checked_sub(1) {
        Some(last) if document.is_cut_off(last) => {
            messages.push(format!("{}: the dump is cut off", place(document.function_range(last).start())));
        }
        None if !old_functions.is_empty() => messages.push(format!("{} holds no machine function", source.name())),
        _ => {}
    }
    messages
}

/// What is wrong or not understood, but for that in printings that are not compared.
fn doubts((document, functions): Compared<'_>) -> Vec<Diagnostic> {
    let compared: Vec<_> = functions.iter().map(|&(_, function)| function).collect();
    let mut found = mir_ide::diagnostics_of(document, &compared, Wanted::Doubts, usize::MAX);
    found.retain(Diagnostic::is_doubt);
    found
}

//! The checks of [`crate::verify`], as features.

use super::{Document, Feature};
use crate::diagnostic::Diagnostic;
use crate::verify::{machine, names, syntax};

pub(super) const SYNTAX: Feature = Feature {
    codes: || syntax::CODES.to_vec(),
    diagnostics: &[|view, out| syntax::check(&view.function, out)],
    ..Feature::EMPTY
};

pub(super) const NAMES: Feature = Feature {
    codes: names::codes,
    diagnostics: &[|view, out| names::check(view, view.module(), out)],
    file_diagnostics: across_functions,
    ..Feature::EMPTY
};

pub(super) const MACHINE: Feature = Feature {
    codes: || machine::CODES.to_vec(),
    diagnostics: &[|view, out| machine::check(view, view.module(), out)],
    ..Feature::EMPTY
};

fn across_functions(document: &Document) -> Vec<Diagnostic> {
    let count = if document.is_dump() { 0 } else { document.function_count() };
    let functions = (0..count).map(|function| {
        let (start, chunk) = document.function_chunk(function);
        (start, &*chunk.text, document.function_name(function))
    });
    names::across_functions(functions, document.module().is_some())
}

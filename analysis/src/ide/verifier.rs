//! The checks of [`crate::verify`], as a feature.

use super::{Diagnostic, Document, Feature};
use crate::verify::{machine, names, syntax};

pub(super) const FEATURE: Feature = Feature {
    codes: || [syntax::CODES, &names::codes(), machine::CODES].concat(),
    diagnostics: &[
        |view, out| syntax::check(&view.function, out),
        |view, out| names::check(view, view.module(), out),
        |view, out| machine::check(view, view.module(), out),
    ],
    file_diagnostics: across_functions,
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

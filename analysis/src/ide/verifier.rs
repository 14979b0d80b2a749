//! The checks of [`crate::verify`], as a feature.

use super::{Diagnostic, Document, Feature, View, versions};
use crate::verify::{machine, names, syntax};

pub(super) const FEATURE: Feature = Feature {
    codes: || [syntax::CODES, &names::codes(), machine::CODES].concat(),
    diagnostics: &[
        |view, out| run(view, out, |out| syntax::check(&view.function, out)),
        |view, out| run(view, out, |out| names::check(view, view.module(), out)),
        |view, out| run(view, out, |out| machine::check(view, view.module(), out)),
    ],
    file_diagnostics: across_functions,
    ..Feature::EMPTY
};

fn run(view: &View<'_>, out: &mut Vec<Diagnostic>, check: impl FnOnce(&mut Vec<Diagnostic>)) {
    let before = out.len();
    check(out);
    if view.function.origin.is_other_version {
        out[before..].iter_mut().for_each(|found| versions::excuse(&view.function, found));
    }
}

fn across_functions(document: &Document) -> Vec<Diagnostic> {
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

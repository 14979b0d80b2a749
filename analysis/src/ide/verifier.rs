//! The checks of [`crate::verify`], as a feature.

use itertools::Itertools;
use mir_syntax::{TextSize, line_at};
use rustc_hash::FxHashMap;

use super::{Diagnostic, Document, Feature, View, list, versions};
use crate::document::chunk::Setup;
use crate::document::detect::{FunctionTarget, function_target, other_targets};
use crate::ir::Function;
use crate::passes::Facts;
use crate::verify::{machine, names, syntax};

pub(super) const FEATURE: Feature = Feature {
    codes: || [syntax::CODES, &names::codes(), machine::CODES].concat(),
    diagnostics: &[|view, out| run(view, out, |out| syntax::check(&view.function, out)), for_each_target],
    uncached_diagnostics: &[(&syntax::UNSUPPORTED_SYNTAX, |document, function| {
        Vec::from_iter(unended_marker(document, function))
    })],
    file_diagnostics: across_functions,
    ..Feature::EMPTY
};

/// What holds for only some of the targets of the `RUN:` lines names those.
fn for_each_target(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let verify = |facts: &Facts| {
        let mut found = Vec::new();
        run(facts, &mut found, |out| names::check(facts, view.module(), out));
        run(facts, &mut found, |out| machine::check(facts, view.module(), out));
        found
    };
    let others = other_targets(view.document, view.index);
    if others.is_empty() {
        return out.append(&mut verify(view));
    }
    let own = function_target(view.document, view.index);
    let targets = [&own].into_iter().chain(&others).collect_vec();
    let mut all: Vec<(Diagnostic, Vec<String>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (index, target) in targets.iter().enumerate() {
        let Setup { subtarget, options, origin } = target.setup.clone();
        let other =
            (index > 0).then(|| Facts::new(Function::parse(view.chunk.text.clone(), subtarget, origin), options));
        for found in verify(other.as_ref().unwrap_or(view)) {
            let position = *positions.entry((found.code, found.range)).or_insert(all.len());
            all.extend((position == all.len()).then(|| (found, Vec::new())));
            all[position].1.push(target_name(target, &targets));
        }
    }
    out.extend(all.into_iter().map(|(mut found, names)| {
        if names.len() < targets.len() {
            found.message += &format!(" (for {})", list(names.into_iter().unique().collect_vec().into_iter()));
        }
        found
    }));
}

/// As much of the triple, the CPU and the features as tells `target` from the others.
fn target_name(target: &FunctionTarget, all: &[&FunctionTarget]) -> String {
    let parts =
        |it: &FunctionTarget| [it.setup.subtarget.triple(), it.setup.subtarget.cpu(), &it.features].map(str::to_owned);
    let own = parts(target);
    let differs = |part: usize, others: &mut dyn Iterator<Item = &&FunctionTarget>| {
        others.map(|it| parts(it)).any(|it| it[part] != own[part])
    };
    let needs_features = differs(2, &mut all.iter().filter(|it| parts(it)[..2] == own[..2]));
    let shown = [differs(0, &mut all.iter()), true, needs_features];
    own.iter().zip(shown).filter(|(part, is_shown)| *is_shown && !part.is_empty()).map(|(part, _)| part).join(" ")
}

fn run(facts: &Facts, out: &mut Vec<Diagnostic>, check: impl FnOnce(&mut Vec<Diagnostic>)) {
    let before = out.len();
    check(out);
    if facts.function.origin.is_other_version {
        out[before..].iter_mut().for_each(|found| versions::excuse(&facts.function, found));
    }
}

/// This is no fault of the function's, so it does not keep fixes from it.
fn unended_marker(document: &Document, function: usize) -> Option<Diagnostic> {
    let chunk = document.function_chunk(function).1;
    let last = line_at(&chunk.text, TextSize::of(&*chunk.text));
    let message = "llc reads a last line `...` as a key unless it has a line end";
    let is_refused = last.text == "..." && document.part_of(function).is_file && !chunk.kind.is_dumped();
    is_refused.then(|| Diagnostic::new(&syntax::UNSUPPORTED_SYNTAX, last.range(), message))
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

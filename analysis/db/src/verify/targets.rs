//! Runs LLVM's checks on a function, for each target of its `RUN:` lines.

use itertools::Itertools;
use mir_model::phrases::list;
use mir_passes::Facts;
use rustc_hash::FxHashMap;

use super::{machine, names, syntax, versions};
use crate::document::detect::{FunctionTarget, function_target, other_targets};
use crate::{Diagnostic, View};

pub(super) fn check_syntax(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    run(view, out, |out| syntax::check(&view.function, out));
}

/// What holds for only some of the targets of the `RUN:` lines names those.
pub(super) fn check_for_each(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let verify = |facts: &Facts, trusts_copies| {
        let mut found = Vec::new();
        run(facts, &mut found, |out| names::check(facts, view.module(), out));
        run(facts, &mut found, |out| machine::check(facts, view.module(), trusts_copies, out));
        found
    };
    let others = other_targets(view.document, view.index);
    if others.is_empty() {
        let mut found = verify(view, view.analysis.has_valid_source());
        if found.is_empty() {
            view.analysis.mark_valid();
        }
        return out.append(&mut found);
    }
    let own = function_target(view.document, view.index);
    let targets = [&own].into_iter().chain(&others).collect_vec();
    let mut all: Vec<(Diagnostic, Vec<String>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (index, target) in targets.iter().enumerate() {
        let other = (index > 0).then(|| target.setup.analyse(view.chunk.text.clone()));
        for found in verify(other.as_ref().unwrap_or(view), false) {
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
        out[before..].iter_mut().for_each(|found| versions::downgrade_to_information(&facts.function, found));
    }
}

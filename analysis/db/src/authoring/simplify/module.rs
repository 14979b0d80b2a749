//! Cuts the IR module down to what the functions still need, and moves its target to the `RUN:` lines.

use itertools::Itertools;
use mir_model::ir::Function;
use mir_syntax::ast::RefKind;
use mir_syntax::module::{Module, Needs, prune, remove, unquote};
use mir_syntax::{ChunkKind, TextRange, TextSize, TokenKind, tokens};

use super::Trim;
use crate::authoring::LlcTarget;
use crate::authoring::llc_target::NO_PASS;
use crate::document::Part;
use crate::edit::text::line_end;
use crate::{Document, TextEdit};

/// With ranges in the document.
pub(super) fn edits(document: &Document, part: &Part, trim: Trim) -> Vec<TextEdit> {
    let Some(first) = part.functions.clone().next() else { return Vec::new() };
    let subtarget = document.setup(first).subtarget;
    let mut target = LlcTarget { triple: subtarget.triple().to_owned(), ..LlcTarget::default() };
    let module = document.module(part).filter(|(_, chunk, _)| chunk.kind == ChunkKind::Module);
    let Some((start, chunk, module)) = module else {
        return tell_run_lines(document, part, &target).unwrap_or_default();
    };

    let placed = |(range, text): (TextRange, String)| TextEdit::replace(range + start, text);
    let mut needs = Needs::default();
    for function in part.functions.clone() {
        add_needs(&document.passing_view(function).function, &mut needs);
    }
    let own = part.functions.clone().filter_map(|function| Some(document.function_name(function)?.0)).collect_vec();
    if trim == Trim::Unread {
        needs.all_that_is_emitted = true;
        let told = if part.run_lines.is_empty() { tell_run_lines(document, part, &target) } else { None };
        return told.into_iter().flatten().chain(prune(&chunk.text, &needs).into_iter().map(placed)).collect();
    }
    let shared = shared_cpu(document, module, &own, &target);
    let is_plain = |name: &&str| module.global(name).is_some_and(|global| module.attributes(global).are_plain());
    let is_needless = needs.names.is_empty() && needs.bodies.is_empty() && own.iter().all(is_plain);
    if is_needless
        && let Some(shared) = &shared
        && let Some(mut edits) = tell_run_lines(document, part, shared)
    {
        edits.extend(remove(&chunk.text).into_iter().map(placed));
        return edits;
    }
    if part.run_lines.is_empty() {
        target.cpu = shared.map(|shared| shared.cpu).unwrap_or_default();
    }
    let told = tell_run_lines(document, part, &target);
    needs.triple = told.is_none();
    needs.names.extend(own.iter().map(|name| format!("@{name}")));
    let pruned = prune(&chunk.text, &needs).into_iter().map(placed);
    told.into_iter().flatten().chain(pruned).collect()
}

fn add_needs(function: &Function, needs: &mut Needs) {
    let (syntax, text) = (&function.syntax, &*function.text);
    let mut owner = syntax.name.clone();
    let mut add_names = |text: &str, needs: &mut Needs| {
        for token in tokens(text, 0) {
            match token.kind {
                TokenKind::Global => {
                    owner = unquote(&token.text[1..]).into_owned();
                    needs.names.push(format!("@{owner}"));
                }
                TokenKind::Metadata => needs.names.push(token.text.to_owned()),
                TokenKind::IrBlock => needs.bodies.extend([owner.clone(), syntax.name.clone()]),
                TokenKind::IrValue => _ = needs.bodies.insert(syntax.name.clone()),
                TokenKind::IrConstant => needs.names.extend(mir_syntax::module::names(token.text.trim_matches('`'))),
                _ => {}
            }
        }
    };
    let is_of_ir = |kind| matches!(kind, RefKind::Global | RefKind::Metadata | RefKind::IrBlock | RefKind::IrValue);
    syntax.references.iter().filter(|it| is_of_ir(it.kind)).for_each(|it| add_names(&text[it.range], needs));
    syntax.memory.iter().for_each(|access| add_names(&text[access.range], needs));
    let rows = |key| syntax.header_value(key).into_iter().flat_map(|list| list.items());
    let values = |key, field| rows(key).filter_map(move |row| row.get(field)?.scalar()).filter(|it| !it.is_empty());
    needs.names.extend(values("constants", "value").flat_map(mir_syntax::module::names));
    needs.names.extend(rows("machineMetadataNodes").filter_map(|row| row.scalar()).flat_map(mir_syntax::module::names));
    needs.names.extend(values("calledGlobals", "callee").map(|name| format!("@{name}")));
    needs.bodies.extend(values("stack", "name").next().map(|_| syntax.name.clone()));
    let has_variables = ["stack", "fixedStack", "entry_values"]
        .into_iter()
        .any(|it| values(it, "debug-info-variable").next().is_some());
    if has_variables || function.instrs.ids().any(|instr| function.is_debug(instr)) {
        needs.debug_info = true;
        // LLVM's printer finds the metadata of inlined functions only through the body.
        needs.bodies.insert(syntax.name.clone());
    }
}

/// `target` with the CPU and features that all the functions named `own` have, if they agree.
fn shared_cpu(document: &Document, module: &Module, own: &[&str], target: &LlcTarget) -> Option<LlcTarget> {
    let of = |name: &&str| {
        let attributes = module.global(name).map(|global| module.attributes(global)).unwrap_or_default();
        ["target-cpu", "target-features"].map(|key| attributes.get(key).unwrap_or_default())
    };
    let [cpu, features] = own.iter().map(of).all_equal_value().ok()?;
    // Most of what clang lists is implied by the CPU, or by other features.
    let all = features.split(',').filter(|flag| flag.len() > 1 && flag.is_ascii()).collect_vec();
    let outcome = |flags: &[&str]| {
        let subtarget = document.options.targets.subtarget(&target.triple, Some(cpu), None, &flags.join(","));
        all.iter().map(|flag| subtarget.has_feature(&flag[1..])).collect_vec()
    };
    let described = document.options.targets.for_triple(&target.triple);
    let wanted = outcome(&all);
    let mut kept = all.clone();
    for flag in all.iter().filter(|flag| described.is_some_and(|target| target.has_feature(flag))) {
        let fewer = kept.iter().copied().filter(|other| other != flag).collect_vec();
        if outcome(&fewer) == wanted {
            kept = fewer;
        }
    }
    Some(LlcTarget { cpu: cpu.to_owned(), features: kept.join(","), ..target.clone() })
}

/// Makes every call of `llc` name `target`, or adds one. `None` if they say something else, or cannot be edited.
fn tell_run_lines(document: &Document, part: &Part, target: &LlcTarget) -> Option<Vec<TextEdit>> {
    if part.run_lines.is_empty() {
        let (start, chunk) = document.chunks_of(part).find(|(_, chunk)| &*chunk.text != "\u{feff}")?;
        let has_directives = document.chunks().any(|(_, chunk)| chunk.text.contains("RUN:"));
        let line = format!("{}{}", target.run_line(NO_PASS), line_end(&chunk.text));
        return (!has_directives && document.parts().len() == 1).then(|| vec![TextEdit::insert(start, line)]);
    }
    let one = |run: &mir_syntax::lit::RunLine| {
        let has_own = run.cpu.is_some() || !run.features.is_empty();
        if (run.march.is_some() && run.triple.is_none())
            || (has_own && !(target.cpu.is_empty() && target.features.is_empty()))
        {
            return None;
        }
        let triple = if run.triple.is_some() { String::new() } else { target.triple.clone() };
        let added: String =
            LlcTarget { triple, ..target.clone() }.arguments().iter().map(|it| format!(" {it}")).collect();
        if added.is_empty() {
            return Some(None);
        }
        let (start, chunk) = document.chunk_at(run.range.start());
        let (at, name) = chunk.text[run.range - start].match_indices(" llc").exactly_one().ok()?;
        let end = run.range.start() + TextSize::new((at + name.len()) as u32);
        (document.parts().len() == 1 && chunk.text[(end - start).into()..].starts_with(' '))
            .then(|| Some(TextEdit::insert(end, added)))
    };
    Some(part.run_lines.iter().map(one).collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

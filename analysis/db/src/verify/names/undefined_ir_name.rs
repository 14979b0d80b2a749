//! A name that the IR module lacks: the function itself, a global, a value or a block.

use std::cell::LazyCell;

use itertools::Itertools;
use mir_syntax::TextRange;
use mir_syntax::ast::{BlockFlags, RefKind};
use mir_syntax::module::{Locals, Module, SortedNames, quote, unquote};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ir_scope::block_addresses;
use super::{Check, Code, Diagnostic, Dictionary, Severity, TextEdit, suggesting};
use crate::edit::ir_references::forget_address;

pub(super) const CODE: Code = Code {
    name: "undefined-ir-name",
    severity: Severity::Error,
    summary: "The IR module does not define this function, global, value or block. Block labels and stack objects take their names from it too.",
    example: "bb.0:\n  $eax = MOV32rm $rdi, 1, $noreg, 0, $noreg :: (load (s32) from %ir.p)\n",
};

/// A mention of an IR value or block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Local<'a> {
    /// What comes before the name. There is nothing in a label or a stack object's `name`.
    sigil: &'static str,
    /// As written, so perhaps in quotes.
    name: &'a str,
    is_block: bool,
}

pub(super) fn check(check: &mut Check<'_>) {
    let Some((module, _)) = check.ir.module else { return without_module(check) };
    function_name(check, module);
    globals(check, module);
    let mentions = own_locals(check);
    if !mentions.is_empty()
        && let Some(locals) = check.ir.locals()
    {
        let missing = missing_locals(locals, mentions);
        report_locals(check, &check.syntax.name, missing);
    }
    let mut by_function = FxHashMap::default();
    for (function, block) in block_addresses(check.syntax) {
        let Some(function) = check.ir.global(&check.text[function.range]) else { continue };
        if let Some(locals) = by_function.entry(&function.name).or_insert_with(|| check.ir.locals_of(function)) {
            let missing = missing_locals(locals, vec![(referred_to(check.text, block.range, true), block.range)]);
            report_locals(check, &function.name, missing);
        }
    }
}

/// LLVM then makes up a function with one block, `entry`. See [`super::across_functions`] for globals.
fn without_module(check: &mut Check<'_>) {
    let mentions = own_locals(check).into_iter().filter(|(local, _)| !(local.is_block && local.name == "entry"));
    let mentions = mentions.map(|(_, range)| ((), range)).sorted_by_key(|(_, range)| range.start());
    check.report_once_each(mentions, |check, (), ranges| {
        let message = format!("`{}` is a name from LLVM IR, but the file has no IR module", &check.text[ranges[0]]);
        Diagnostic::new(&CODE, ranges[0], message).with_fix("Remove the references to IR", removals(check, ranges))
    });
}

fn function_name(check: &mut Check<'_>, module: &Module) {
    let name = &check.syntax.name;
    if check.ir.function.is_none()
        && !name.is_empty()
        && let Some(range) = check.syntax.name_range
    {
        let is_defined = |other: &&str| module.global(other).is_some_and(|global| global.definition.is_some());
        let nearest = Dictionary::new(module.sorted_names().neighbours(name).filter(is_defined)).nearest(name);
        // Any other name would need YAML's quotes.
        let nearest: Vec<_> = nearest.into_iter().filter(|name| quote(name) == *name).map(str::to_owned).collect();
        let message = format!("the IR module has no function `{name}`");
        check.report(suggesting(&CODE, &[range], message, &nearest));
    }
}

fn globals(check: &mut Check<'_>, module: &Module) {
    let mentions = check.references(RefKind::Global).map(|reference| (&check.text[reference.range], reference.range));
    let missing: Vec<_> = mentions.filter(|(written, _)| check.ir.global(written).is_none()).collect();
    check.report_once_each(missing, |_, written, ranges| {
        let nearest = spelled("@", module.sorted_names(), &unquote(&written[1..]));
        suggesting(&CODE, ranges, format!("the IR module has no global `{written}`"), &nearest)
    });
}

/// The mentions of the function's own values and blocks.
fn own_locals<'a>(check: &Check<'a>) -> Vec<(Local<'a>, TextRange)> {
    let syntax = check.syntax;
    let foreign: FxHashSet<_> = block_addresses(syntax).map(|(_, block)| block.range).collect();
    let references = syntax.references.iter().filter_map(|reference| match reference.kind {
        RefKind::IrValue => Some((reference.range, false)),
        RefKind::IrBlock if !foreign.contains(&reference.range) => Some((reference.range, true)),
        _ => None,
    });
    let references = references.map(|(range, is_block)| (referred_to(check.text, range, is_block), range));
    let labels = syntax.blocks.iter().filter(|block| !block.flags.contains(BlockFlags::BROKEN_HEADER));
    let labels = labels.filter_map(|block| check.name_after_number(block.label));
    let labels = labels.map(|(name, range)| (Local { sigil: "", name, is_block: true }, range));
    let allocas = syntax.header_value("stack").into_iter().flat_map(|stack| stack.items()).filter_map(|row| {
        let node = row.get("name")?;
        let name = node.scalar().filter(|name| !name.is_empty())?;
        Some((Local { sigil: "", name, is_block: false }, node.range))
    });
    allocas.chain(labels).chain(references).collect()
}

fn referred_to(text: &str, range: TextRange, is_block: bool) -> Local<'_> {
    let sigil = if is_block { "%ir-block." } else { "%ir." };
    Local { sigil, name: &text[range][sigil.len()..], is_block }
}

/// Mentions that do not resolve, and what each name may stand for.
struct Missing<'a> {
    mentions: Vec<(Local<'a>, TextRange)>,
    nearest: FxHashMap<Local<'a>, Vec<String>>,
}

fn missing_locals<'a>(locals: &Locals<'_>, mut mentions: Vec<(Local<'a>, TextRange)>) -> Missing<'a> {
    mentions.retain(|(local, _)| {
        let may_be_hidden =
            locals.has_hidden_numbers && local.name.parse().is_ok_and(|number: u32| number < locals.number_limit);
        !may_be_hidden && locals.get(&unquote(local.name)).is_none_or(|found| found.is_block != local.is_block)
    });
    mentions.sort_by_key(|(_, range)| range.start());
    let names = [false, true].map(|of_blocks| LazyCell::new(move || SortedNames::new(locals.names(of_blocks))));
    let mut nearest = FxHashMap::default();
    for &(local, _) in &mentions {
        let search = || spelled(local.sigil, &names[usize::from(local.is_block)], &unquote(local.name));
        nearest.entry(local).or_insert_with(search);
    }
    Missing { mentions, nearest }
}

fn report_locals(check: &mut Check<'_>, function: &str, Missing { mentions, nearest }: Missing<'_>) {
    check.report_once_each(mentions, |check, local, ranges| {
        let what = if local.is_block { "block" } else { "value" };
        let message = format!("the IR function `{function}` has no {what} `{}`", local.name);
        let title = format!("Remove the {}", if ranges.len() > 1 { "references" } else { "reference" });
        suggesting(&CODE, ranges, message, &nearest[&local]).with_fix(title, removals(check, ranges))
    });
}

/// Takes those of the mentions that are addresses out of their memory operands.
fn removals(check: &Check<'_>, mentions: &[TextRange]) -> Vec<TextEdit> {
    let memory = &check.syntax.memory;
    let removal = |&mention: &TextRange| {
        let access = memory.get(memory.partition_point(|access| access.range.end() < mention.end()))?;
        forget_address(check.text, access.range, mention)
    };
    mentions.iter().filter_map(removal).collect()
}

/// The names near `name`, as they are written after `sigil`. A number gets no suggestion.
fn spelled(sigil: &str, names: &SortedNames, name: &str) -> Vec<String> {
    let nearest = if name.bytes().all(|b| b.is_ascii_digit()) {
        Vec::new()
    } else {
        Dictionary::new(names.neighbours(name)).nearest(name)
    };
    let nearest = nearest.into_iter().filter(|name| !sigil.is_empty() || quote(name) == *name);
    nearest.map(|name| format!("{sigil}{}", quote(name))).collect()
}

#[cfg(test)]
mod tests {
    use crate::verify::names::testing::check_with;

    const MODULE: &str = r#"@table = global i32 0
  define void @f(ptr %source, ptr %"a b") {
  start:
    %slot = alloca i32
    ret void
  }
  define void @g() {
  other:
    ret void
  }"#;

    #[test]
    fn each_kind_of_name_is_looked_up() {
        check_with(
            MODULE,
            r#"
            stack: [ { id: 0, size: 4, name: slot }, { id: 1, size: 4, name: slto } ]
            #                                                                ^^^^ error[undefined-ir-name] the IR function `f` has no value `slto`; did you mean `slot`?
            body: |
              bb.0.strat:
              ;    ^^^^^ error[undefined-ir-name] the IR function `f` has no block `strat`; did you mean `start`?
                $eax = MOV32rm $rip, 1, _, @tabel, _ :: (load (s32) from @tabel), (load (s32) from %ir."a b")
              ;                            ^^^^^^ error[undefined-ir-name] the IR module has no global `@tabel`; did you mean `@table`?
                $eax = MOV32rm $rip, 1, _, @table, _ :: (load (s32) from %ir.sorce)
              ;                                                          ^^^^^^^^^ error[undefined-ir-name] the IR function `f` has no value `sorce`; did you mean `%ir.source`?
                $rax = MOV64ri blockaddress(@g, %ir-block.other)
                $rax = MOV64ri blockaddress(@g, %ir-block.start)
              ;                                 ^^^^^^^^^^^^^^^ error[undefined-ir-name] the IR function `g` has no block `start`
                JMP_1 %bb.0.start
            "#,
        );
    }

    #[test]
    fn a_missing_module_is_reported_once() {
        check_with("", "
            body: |
              bb.0.entry:
                $eax = MOV32rm $rdi, 1, _, 0, _ :: (load (s32) from %ir.p), (load (s32) from %ir.q)
              ;                                                     ^^^^^ error[undefined-ir-name] `%ir.p` is a name from LLVM IR, but the file has no IR module
            ");
    }
}

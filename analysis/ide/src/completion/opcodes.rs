//! Opcodes, each with its operands and implicit registers filled in.

use std::cell::LazyCell;

use itertools::Itertools;
use mir_model::arch::{OperandRole, implicit_operands, roles};
use mir_model::target::{Generic, Opcode, Refusals, Standard, Subtarget};
use mir_syntax::TokenKind;
use mir_syntax::ast::Llt;
use mir_syntax::statement::Statement;

use super::{List, Request, snippets, types, written};
use crate::HighlightKind;
use crate::signature::of_opcode;

pub(super) fn complete(request: &Request<'_>, statement: Statement<'_>, list: &mut List<'_>) {
    let subtarget = request.subtarget;
    let target = request.subtarget.target();
    let is_first = statement.before(list.range.start()).0.is_empty();
    let mut after = statement.0.iter().filter(|token| token.range().start() >= list.range.end());
    let has_operands = after.any(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::CloseBrace));
    let unused = LazyCell::new(|| written::first_unused_register(request));
    let has_features = LazyCell::new(|| request.document.setup(request.function).origin.has_known_features);
    let is_typed = !list.typed.is_empty();
    let rank = |name: &str| target.opcode(name).map_or(0, |opcode| rank(subtarget, opcode, *has_features));
    for item in list.add_ranked("", target.opcode_names(), HighlightKind::Opcode, rank) {
        let Some(opcode) = target.opcode(&item.label) else { continue };
        let missing = subtarget.missing_features(opcode).filter(|_| *has_features);
        let missing = missing.map(|mut names| format!(" (needs +{})", names.join(" or +")));
        item.detail = Some(of_opcode(subtarget, opcode).label + &missing.unwrap_or_default());
        if has_operands {
            continue;
        }
        if (target.standard(opcode) == Some(Standard::Phi) || target.generic(opcode) == Some(Generic::Phi)) && is_typed
        {
            snippets::fill_phi(request, is_first.then(|| *unused), item);
            continue;
        }
        let roles = roles(subtarget, opcode);
        let (defs, uses) = roles.split_at(target.desc(opcode).num_defs.min(roles.len()));
        // Definitions stand before the flags, so they can be added only where nothing is written yet.
        let defs = if is_first { defs } else { &[] };
        let legal_type = |position| {
            let is_due = is_typed && target.generic(opcode).is_some() && request.is_legalized();
            is_due.then(|| types::legal_types(subtarget, opcode, position).first().copied())?
        };
        let defs = defs.iter().enumerate().map(|(at, role)| definition(role, *unused + at as u64, legal_type(at)));
        let defs: Vec<_> = defs.collect();
        let uses: Vec<_> = uses.iter().map(|role| role.neutral.unwrap_or(role.name).to_owned()).collect();
        let implicit = implicit_operands(subtarget, opcode);
        item.text = Some(instruction(&defs, &item.label, &[&uses[..], &implicit].concat()));

        let escape = |text: &String| text.replace('$', "\\$");
        let mut stops = defs.iter().chain(&uses).zip(1..).map(|(text, stop)| format!("${{{stop}:{}}}", escape(text)));
        let defs: Vec<_> = stops.by_ref().take(defs.len()).collect();
        let rest: Vec<_> = stops.chain(implicit.iter().map(escape)).collect();
        item.snippet = Some(instruction(&defs, &item.label, &rest));
    }
}

/// What MIR uses on this subtarget comes first, then what it lacks, and last what only the emitter makes.
fn rank(subtarget: &Subtarget, opcode: Opcode, has_features: bool) -> u8 {
    let is_lacking = || {
        subtarget.limits(opcode).any(|limit| limit.refusals.contains(Refusals::ENCODING))
            || (has_features && subtarget.missing_features(opcode).is_some())
    };
    if subtarget.target().is_encoding(opcode) { 2 } else { u8::from(is_lacking()) }
}

fn definition(role: &OperandRole, number: u64, legal_type: Option<Llt>) -> String {
    match (role.neutral, role.class) {
        (Some(neutral), _) => neutral.into(),
        (None, Some(_)) => format!("%{number}:{}", role.name),
        (None, None) if let Some(ty) = legal_type => format!("%{number}:_({ty})"),
        (None, None) if role.name.starts_with("type") => format!("%{number}:_({})", role.name),
        (None, None) => format!("%{number}"),
    }
}

fn instruction(defs: &[String], opcode: &str, uses: &[String]) -> String {
    let equals = if defs.is_empty() { "" } else { " = " };
    format!("{}{equals}{opcode} {}", defs.join(", "), uses.join(", ")).trim_end().into()
}

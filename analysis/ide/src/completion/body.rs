//! What can be written at a place in a line of the body.

use mir_model::arch::roles;
use mir_model::target::{InstrFlags, Opcode};
use mir_syntax::ast::{BlockFlags, MemFlags, MiFlags, RegFlags};
use mir_syntax::statement::{Statement, lex, statement_at};
use mir_syntax::{Line, TokenKind};

use super::{List, Request, opcodes, snippets, types, written};
use crate::HighlightKind::{self, Flag, PhysicalRegister, SubregIndex};

pub(super) fn complete(request: &Request<'_>, line: Line<'_>, list: &mut List<'_>) {
    let target = request.subtarget.target();
    let tokens = lex(line);
    let Some(statement) = statement_at(&tokens, request.offset) else { return };
    let before = statement.before(list.range.start());
    let has = |kind| before.0.iter().any(|token| token.kind == kind);
    let is_operand = before.opcode().is_some();
    let operand = statement
        .opcode()
        .and_then(|index| target.opcode(statement.0[index].text))
        .and_then(|opcode| Some((opcode, statement.operand_at(request.offset, target.desc(opcode).num_defs)?.0)));
    let call = before.open_call().map(|token| token.text);
    // As in `%1(` and `%1:gpr(`.
    let is_type = matches!(before.0, [.., first, second, open] if open.kind == TokenKind::Open
        && (first.kind == TokenKind::Colon || second.is_register()));
    let sigil = list.typed.chars().next();
    let rest = &request.chunk.text[request.offset.into()..list.range.end().into()];
    let is_whole = |word: &str| {
        target.opcode(word).is_some()
            || MiFlags::from_word(word).is_some()
            || RegFlags::from_word(word).is_some()
            || word == "implicit-def"
    };
    let is_in_front =
        sigil.is_some_and(char::is_lowercase) && is_whole(rest) && !is_whole(&request.chunk.text[list.range]);
    if is_in_front {
        list.end_at_cursor();
    }
    let follows_colon = list.typed.is_empty() && request.chunk.text[..request.offset.into()].ends_with(':');
    match (before.list(), before.0.last().map(|last| last.kind)) {
        // Enter usually comes next, and an open list would take it.
        (list, last) if follows_colon && (list.is_some() || last != Some(TokenKind::Colon) || before.is_label()) => {}
        (Some("successors"), _) if call.is_none() => written::blocks(request, list),
        (Some("liveins"), _) => request.physical_registers(list),
        (Some(_), _) => {}
        _ if sigil == Some('$') => {
            expected_registers(request, operand, list);
            request.physical_registers(list);
        }
        _ if sigil == Some('%') => written::percent_names(request, list),
        _ if call == Some("intrinsic") => _ = list.add_all("@", target.intrinsic_names(), HighlightKind::Symbol),
        _ if sigil == Some('@') => written::globals(request, list),
        _ if before.is_label() => add_words(BlockFlags::WORDS, &["align"], list),
        _ if has(TokenKind::DoubleColon) => {
            add_words(MemFlags::WORDS, &["load", "store", "from", "into", "align"], list)
        }
        _ if call == Some("target-flags") => {
            list.add_all("", target.direct_flag_names().chain(target.bitmask_flag_names()), Flag);
        }
        _ if call == Some("target-index") => _ = list.add_all("", target.target_index_names(), HighlightKind::Symbol),
        _ if is_type => types::complete(request, operand, list),
        _ if call.is_some() => {}
        (_, Some(TokenKind::Colon)) => request.classes(list),
        (_, Some(TokenKind::Dot)) => _ = list.add_all("", target.subreg_index_names(), SubregIndex),
        (_, Some(TokenKind::Comma | TokenKind::RegisterFlag)) if !is_operand => register_flags(list),
        _ if is_operand => operands(request, before, operand, list),
        _ if has(TokenKind::Equals) || before.0.iter().all(|token| token.kind == TokenKind::Word) => {
            statement_start(request, statement, list)
        }
        _ => {}
    }
    if is_in_front || request.chunk.text[list.range.end().into()..].starts_with(['%', '$']) {
        list.items.retain(|item| item.kind == Flag);
        list.items.iter_mut().for_each(|item| item.text = Some(format!("{} ", item.label)));
    }
}

fn statement_start(request: &Request<'_>, statement: Statement<'_>, list: &mut List<'_>) {
    if statement.before(list.range.start()).0.is_empty() {
        snippets::block(request, list);
        let end = usize::from(list.range.end());
        for item in list.add_all("", ["successors:", "liveins:"].into_iter(), Flag) {
            let rest = &request.chunk.text[end..];
            item.text = (!rest.starts_with(' ')).then(|| format!("{} ", item.label));
        }
        add_words::<()>(&[], &["dead", "undef", "early-clobber", "renamable"], list);
    }
    add_words(MiFlags::WORDS, &[], list);
    opcodes::complete(request, statement, list);
}

fn operands(request: &Request<'_>, before: Statement<'_>, operand: Option<(Opcode, usize)>, list: &mut List<'_>) {
    let target = request.subtarget.target();
    if let Some((opcode, position)) = operand {
        let roles = roles(request.subtarget, opcode);
        if roles.get(position).is_some_and(|role| role.name == &request.chunk.text[list.range]) {
            list.placeholder = Some(std::mem::take(&mut list.typed));
        }
        if let Some(all @ [_, ..]) = roles.get(position).map(|role| role.values) {
            // A condition is found by its number or by its mnemonic.
            let is_word = list.typed.starts_with(char::is_alphabetic);
            for (value, condition) in all.iter().enumerate() {
                let label = if is_word { condition.mnemonic.into() } else { value.to_string() };
                if let Some(item) = list.add(&label, HighlightKind::Number) {
                    item.detail = Some(format!("{value}, {}: {}", condition.mnemonic, condition.meaning));
                    item.text = Some(value.to_string());
                }
            }
            return;
        }
        let follows_comma = before.0.last().is_some_and(|last| last.kind == TokenKind::Comma);
        if follows_comma && target.desc(opcode).flags.contains(InstrFlags::CALL) {
            list.add_all("", target.mask_names(), HighlightKind::Symbol);
        }
    }
    if list.placeholder.is_none() {
        register_flags(list);
        list.add("target-flags", Flag);
    }
    if list.typed.is_empty() {
        written::percent_names(request, list);
        expected_registers(request, operand, list);
        // A `$` brings the registers of other classes.
        list.is_incomplete = true;
    }
}

/// The members of the class that the operand must have.
fn expected_registers(request: &Request<'_>, operand: Option<(Opcode, usize)>, list: &mut List<'_>) {
    let target = request.subtarget.target();
    let Some(class) = operand.and_then(|(opcode, index)| request.subtarget.operand_class(opcode, index)) else {
        return;
    };
    for item in list.add_all("$", target.class_members(class).map(|reg| target.register_name(reg)), PhysicalRegister) {
        item.detail = Some(target.class_name(class).into());
    }
}

fn register_flags(list: &mut List<'_>) {
    add_words(RegFlags::WORDS, &["implicit-def"], list);
}

fn add_words<T>(flags: &[(&str, T)], others: &[&str], list: &mut List<'_>) {
    list.add_all("", flags.iter().map(|flag| flag.0).chain(others.iter().copied()), Flag);
}

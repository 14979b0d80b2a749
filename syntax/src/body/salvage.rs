//! Picks out of a broken statement what the rest of the function depends on, so that it gets one error.

use super::grammar::{Statement, Tokens, bare_register};
use crate::ast::{BlockFlags, Function, LiveIn, Operand, OperandKind, RegFlags, Successor};
use crate::lexer::TokenKind;

/// How much the function held before a statement.
pub(super) struct Mark {
    pub(super) references: usize,
    operands: usize,
    memory: usize,
    pub(super) attachments: usize,
    pub(super) successors: usize,
    pub(super) live_ins: usize,
    diagnostics: usize,
}

impl Mark {
    pub(super) fn new(function: &Function) -> Self {
        Self {
            references: function.references.len(),
            operands: function.operands.len(),
            memory: function.memory.len(),
            attachments: function.attachments.len(),
            successors: function.successors.len(),
            live_ins: function.live_ins.len(),
            diagnostics: function.diagnostics.len(),
        }
    }

    pub(super) fn restore(&self, function: &mut Function) {
        function.references.truncate(self.references);
        function.operands.truncate(self.operands);
        function.memory.truncate(self.memory);
        function.attachments.truncate(self.attachments);
        function.successors.truncate(self.successors);
        function.live_ins.truncate(self.live_ins);
        function.diagnostics.truncate(self.diagnostics);
    }
}

pub(super) fn salvage(statement: Statement, tokens: Tokens<'_>, function: &mut Function) {
    let of_kind = |kind| tokens.iter().filter(move |token| token.kind == kind);
    let broken = match statement {
        Statement::Header => BlockFlags::BROKEN_HEADER,
        Statement::Successors => {
            let successors = of_kind(TokenKind::Block).filter_map(|block| {
                Some(Successor { number: block.number()?, weight: None, range: block.range(), starts_list: false })
            });
            function.successors.extend(successors);
            BlockFlags::BROKEN_SUCCESSORS
        }
        Statement::LiveIns => {
            let registers = of_kind(TokenKind::PhysicalRegister);
            function.live_ins.extend(registers.map(|register| LiveIn { name: register.range(), lanes: None }));
            BlockFlags::BROKEN_LIVE_INS
        }
        Statement::Assignment | Statement::Instruction => return instruction(tokens, function),
    };
    if let Some(block) = function.blocks.last_mut() {
        block.flags |= broken;
    }
}

fn instruction(tokens: Tokens<'_>, function: &mut Function) {
    let kind_at = |index: usize| tokens.get(index).map(|token| token.kind);
    let word_after = |index: usize, punctuation| {
        let name = tokens.get(index + 2).filter(|name| matches!(name.kind, TokenKind::Word | TokenKind::Underscore));
        (kind_at(index + 1)? == punctuation).then_some(name?.range())
    };
    let equals = tokens.iter().position(|token| token.kind == TokenKind::Equals);
    let opcode =
        (equals.unwrap_or(0)..tokens.len()).find(|&index| crate::statement::Statement(tokens).may_be_opcode(index));
    let definitions = equals.or(opcode).unwrap_or(tokens.len());

    let mut flags = RegFlags::empty();
    for (index, token) in tokens.iter().enumerate() {
        let kind = if let Some(flag) = token.register_flag() {
            flags |= flag;
            continue;
        } else if token.is_register() && token.kind != TokenKind::Underscore {
            let given = if index < definitions { RegFlags::DEF } else { RegFlags::empty() };
            let mut register = bare_register(token, flags | given, function);
            register.subreg = word_after(index, TokenKind::Dot);
            register.class = word_after(index + 2 * usize::from(register.subreg.is_some()), TokenKind::Colon);
            Some(OperandKind::Register(register))
        } else if token.kind == TokenKind::Block {
            token.number().map(OperandKind::Block)
        } else {
            None
        };
        function.operands.extend(kind.map(|kind| Operand { range: token.range(), kind }));
        flags = RegFlags::empty();
    }
    if let Some(instr) = function.instrs.last_mut() {
        instr.is_broken = true;
        instr.opcode = opcode.map_or(instr.opcode, |index| tokens[index].range());
    }
}

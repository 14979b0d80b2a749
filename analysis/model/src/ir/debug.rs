//! What a function says of its source: the place of each instruction, and where its variables are.

use std::borrow::Cow;

use mir_syntax::ast::{AttachmentKind, RefKind};
use mir_syntax::module::{Frame, Metadata, read_location_comment, unquote};
use mir_syntax::{TextRange, line_at};

use super::{FrameObject, Function, Operand, Reg, Site};
use crate::ids::InstrId;
use crate::target::Standard;

/// A function with the metadata of its module. A dump numbers its nodes apart from any module, so there the comments tell.
#[derive(Clone, Copy)]
pub struct DebugInfo<'a> {
    pub function: &'a Function,
    pub metadata: Metadata<'a>,
}

/// It compares equal across two versions of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable<'a> {
    pub name: Cow<'a, str>,
    pub line: u32,
    /// The line and column of each call that it was inlined at.
    pub inlined_at: Vec<(u32, u32)>,
}

/// What a `DBG_VALUE`, a `DBG_VALUE_LIST` or a `DBG_INSTR_REF` says of its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Described {
    /// It has no location from here on.
    Nothing,
    /// It, or a fragment of it, is in this register.
    Register(Site),
    Slot(u32),
    /// It is what this operand of the instruction with this number defines.
    Result {
        instr: u32,
        operand: u32,
    },
    /// It is a constant, lies behind a pointer, or is computed from other values.
    Otherwise,
}

impl Function {
    /// The node after `debug-location`.
    pub fn debug_location(&self, instr: InstrId) -> Option<&str> {
        let found = self.attachments(instr).iter().find(|it| it.kind == AttachmentKind::DebugLocation)?;
        Some(self.text[found.range].strip_prefix("debug-location")?.trim_ascii())
    }

    pub fn has_debug_locations(&self) -> bool {
        self.syntax.attachments.iter().any(|it| it.kind == AttachmentKind::DebugLocation)
    }

    /// Returns `None` for any other instruction.
    pub fn described(&self, instr: InstrId) -> Option<Described> {
        let variable = self.variable_operand(instr)?;
        let operands = self.operands(instr);
        let is_list = variable == 0;
        let first = if is_list { 2 } else { 0 };
        let values = operands.get(first..if is_list { operands.len() } else { 1 })?;
        if values.is_empty() || values.iter().any(|it| it.reg().is_some_and(|it| it.reg == Reg::None)) {
            return Some(Described::Nothing);
        }
        let is_indirect = !is_list && operands.get(1)?.imm().is_some();
        let loads = loads_in(self.operand_text(instr, variable + 1)).map(|loads| loads + usize::from(is_indirect));
        Some(match (values, loads) {
            ([Operand::Reg(_)], Some(0)) => Described::Register(Site::new(instr, first)),
            (&[Operand::DbgInstrRef { instr, operand }], Some(0)) => Described::Result { instr, operand },
            (&[Operand::Frame(FrameObject::Stack(slot))], Some(1)) => Described::Slot(slot),
            _ => Described::Otherwise,
        })
    }

    fn variable_operand(&self, instr: InstrId) -> Option<usize> {
        match self.instrs[instr].standard? {
            Standard::DbgValue => Some(2),
            Standard::DbgValueList | Standard::DbgInstrRef => Some(0),
            _ => None,
        }
    }

    fn comment_after(&self, instr: InstrId) -> &str {
        let end = self.instr_syntax(instr).range.end();
        let rest = TextRange::empty(end).cover(line_at(&self.text, end).range());
        let comments = &self.syntax.comments;
        let next = comments.get(comments.partition_point(|it| it.start() < end));
        next.filter(|&&it| rest.contains_range(it)).map_or("", |&it| &self.text[it])
    }
}

/// How often a `DIExpression` loads from its one operand. Returns `None` if it computes anything.
fn loads_in(expression: &str) -> Option<usize> {
    let words = expression.strip_prefix("!DIExpression(")?.strip_suffix(')')?.split([',', ' ']);
    let mut operations = words.filter(|word| word.starts_with("DW_OP_"));
    operations.try_fold(0, |loads, operation| match operation {
        "DW_OP_deref" | "DW_OP_deref_size" => Some(loads + 1),
        "DW_OP_LLVM_arg" | "DW_OP_LLVM_fragment" | "DW_OP_LLVM_convert" | "DW_OP_stack_value" => Some(loads),
        _ => None,
    })
}

impl<'a> DebugInfo<'a> {
    /// The instruction's own place, and then each call that it was inlined at.
    pub fn frames(self, instr: InstrId) -> Vec<Frame<'a>> {
        match self.function.debug_location(instr) {
            None => Vec::new(),
            Some(_) if self.function.syntax.is_dump => {
                read_location_comment(self.function.comment_after(instr)).0.collect()
            }
            Some(node) => self.metadata.frames(node).collect(),
        }
    }

    /// The variable that `instr` [describes](Function::described).
    pub fn variable(self, instr: InstrId) -> Option<Variable<'a>> {
        let node = self.function.operand_text(instr, self.function.variable_operand(instr)?);
        let (name, line) = match node.strip_prefix('!').filter(|name| name.starts_with('"')) {
            Some(name) => (unquote(name), read_location_comment(self.function.comment_after(instr)).1),
            None if self.function.syntax.is_dump => return None,
            None => self.metadata.declaration(node)?,
        };
        let inlined_at = self.frames(instr).iter().skip(1).map(|call| (call.line, call.column)).collect();
        Some(Variable { name, line, inlined_at })
    }

    /// The name of the variable that the function's header puts in a frame object.
    pub fn occupant(self, kind: RefKind, number: u32) -> Option<Cow<'a, str>> {
        let node = self.function.text[self.function.object(kind, number)?.variable?].trim_matches(['\'', '"']);
        Some(self.metadata.declaration(node)?.0)
    }
}

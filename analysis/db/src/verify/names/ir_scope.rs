//! The part of the IR module that one machine function can name.

use std::cell::OnceCell;

use mir_syntax::ast::{self, OperandKind, RefKind, Reference, SymbolKind};
use mir_syntax::module::{Global, Locals, Module, unquote};

pub(super) struct IrScope<'a> {
    /// With the text that its ranges are relative to.
    pub(super) module: Option<(&'a Module, &'a str)>,
    /// The IR function of the same name.
    pub(super) function: Option<&'a Global>,
    locals: OnceCell<Option<Locals<'a>>>,
}

impl<'a> IrScope<'a> {
    pub(super) fn new(module: Option<(&'a Module, &'a str)>, name: &str) -> Self {
        let function = module.and_then(|(module, _)| module.global(name)).filter(|global| global.is_function);
        Self { module, function, locals: OnceCell::new() }
    }

    /// The global written `@name`.
    pub(super) fn global(&self, written: &str) -> Option<&'a Global> {
        self.module?.0.global(&unquote(written.strip_prefix('@')?))
    }

    /// The values and blocks of the IR function, if the module defines it.
    pub(super) fn locals(&self) -> Option<&Locals<'a>> {
        self.locals.get_or_init(|| self.locals_of(self.function?)).as_ref()
    }

    pub(super) fn locals_of(&self, function: &Global) -> Option<Locals<'a>> {
        Some(Locals::parse(self.module?.1, function.definition?))
    }
}

/// The function and the block of each `blockaddress(@f, %ir-block.b)`, in text order.
pub(super) fn block_addresses(syntax: &ast::Function) -> impl Iterator<Item = (&Reference, &Reference)> {
    syntax.references.windows(2).filter_map(|pair| {
        let is_address = || {
            let after = syntax.operands.partition_point(|operand| operand.range.end() < pair[1].range.end());
            syntax.operands.get(after).is_some_and(|operand| {
                matches!(operand.kind, OperandKind::Symbol { kind: SymbolKind::BlockAddress, .. })
                    && operand.range.contains_range(pair[0].range)
            })
        };
        ((pair[0].kind, pair[1].kind) == (RefKind::Global, RefKind::IrBlock) && is_address())
            .then(|| (&pair[0], &pair[1]))
    })
}

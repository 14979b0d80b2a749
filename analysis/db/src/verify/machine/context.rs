//! What the checks share: the function, and which parts of it can be trusted.

use std::cell::{Cell, OnceCell};
use std::fmt::Display;

use mir_model::ids::{BlockId, IdVec, InstrId};
use mir_model::ir::{Function, Includes, Mask, Operand, Reg, RegClass, Site, VReg};
use mir_model::target::{PhysReg, Target};
use mir_passes::Facts;
use mir_syntax::TextRange;
use mir_syntax::ast::{BlockFlags, RefKind};

use super::{Code, Diagnostic, Severity};
use crate::verify::IrModule;
use crate::verify::names::is_meant_as_physical;

pub(super) struct Context<'a> {
    pub(super) facts: &'a Facts,
    pub(super) module: IrModule<'a>,
    pub(super) function: &'a Function,
    pub(super) target: &'static Target,
    /// False where LLVM skips its verifier.
    pub(super) is_verified: bool,
    /// The instruction is unknown or malformed, or has a misspelt register or flag, so its operands may not be the
    /// ones that were meant. Nothing more is reported on it.
    pub(super) is_opaque: IdVec<InstrId, bool>,
    /// The graph's edges out of the block may not be the ones that were meant.
    pub(super) has_doubtful_edges: IdVec<BlockId, bool>,
    /// A label is malformed, missing or repeated, so that a reference may mean another block.
    pub(super) has_broken_labels: bool,
    pub(super) first_phi: Option<InstrId>,
    is_reported: IdVec<VReg, Cell<bool>>,
    is_disputed: OnceCell<IdVec<VReg, bool>>,
}

impl<'a> Context<'a> {
    pub(super) fn new(facts: &'a Facts, module: IrModule<'a>) -> Self {
        let function = &facts.function;
        let properties = function.syntax.properties;
        let has_broken_label = |block| {
            let written = function.block_syntax(block);
            written.flags.contains(BlockFlags::BROKEN_HEADER)
                || written.number.and_then(|number| function.block_numbered(number)) != Some(block)
        };
        let has_broken_labels = function.blocks().any(has_broken_label);
        // An excerpt may lack any block, or the end of one.
        let has_no_sure_edges = has_broken_labels || function.syntax.is_excerpt;
        Self {
            facts,
            module,
            function,
            target: function.target(),
            is_verified: !properties.fails_verification && !properties.failed_isel,
            is_opaque: opaque_instructions(function),
            has_doubtful_edges: function.has_uncertain_successors.iter().map(|&is| is || has_no_sure_edges).collect(),
            has_broken_labels,
            first_phi: function.instrs.ids().find(|&instr| function.is_phi(instr)),
            is_reported: IdVec::filled(function.vregs.len(), Cell::new(false)),
            is_disputed: OnceCell::new(),
        }
    }

    /// A warning says which LLVM it disagrees with.
    pub(super) fn report(&self, code: &Code, range: TextRange, message: impl Display) -> Diagnostic {
        match code.severity {
            Severity::Warning => self.warn(code, range, message),
            _ => Diagnostic::new(code, range, message.to_string()),
        }
    }

    pub(super) fn warn(&self, code: &Code, range: TextRange, message: impl Display) -> Diagnostic {
        let message = format!("in LLVM {}, {message}", self.target.llvm_version());
        Diagnostic::new(code, range, message).with_severity(Severity::Warning)
    }

    /// For a likely mistake that LLVM accepts.
    pub(super) fn inform(&self, code: &Code, range: TextRange, message: impl Display) -> Diagnostic {
        Diagnostic::new(code, range, message.to_string()).with_severity(Severity::Information)
    }

    /// Whether only the function's info can make `reg` reserved, whatever a plain function does.
    pub(super) fn is_reserved_by_info_alone(&self, reg: PhysReg) -> bool {
        let mut names = self.target.arch_tables().reserved_by_info.iter();
        names.any(|name| self.target.register(name).is_some_and(|named| self.target.overlap(named, reg)))
    }

    /// The register at `site`, as it is written.
    pub(super) fn name(&self, site: Site) -> &'a str {
        self.text(self.function.name_range(site))
    }

    pub(super) fn text(&self, range: TextRange) -> &'a str {
        &self.function.text[range]
    }

    /// Returns `false` if the class or type of `vreg` has already been reported, or is stated in two ways.
    pub(super) fn can_report(&self, vreg: VReg) -> bool {
        !self.is_reported[vreg].get() && !self.is_disputed.get_or_init(|| disputed_registers(self.function))[vreg]
    }

    /// Returns `None` if `vreg` has already been reported.
    pub(super) fn mark_reported(&self, vreg: VReg) -> Option<()> {
        self.can_report(vreg).then(|| self.is_reported[vreg].set(true))
    }
}

fn opaque_instructions(function: &Function) -> IdVec<InstrId, bool> {
    let syntax = &function.syntax;
    let is_unknown = |operand: &Operand| match operand {
        Operand::Reg(operand) => operand.reg == Reg::Unknown,
        Operand::Mask(mask) => *mask == Mask::Unknown && !syntax.is_dump,
        _ => false,
    };
    let has_unknown = |id| {
        function.instrs[id].is_opaque
            || (function.includes(id, Includes::UNKNOWN) && function.operands(id).iter().any(is_unknown))
    };
    let mut is_opaque: IdVec<InstrId, bool> = function.instrs.ids().map(has_unknown).collect();
    for vreg in function.vregs.ids().filter(|&vreg| is_meant_as_physical(function, vreg)) {
        function.sites(vreg).for_each(|site| is_opaque[site.instr] = true);
    }
    let unknown_flags = syntax.references.iter().filter(|reference| reference.kind == RefKind::UnknownRegisterFlag);
    for range in unknown_flags.map(|flag| flag.range).chain(syntax.diagnostics.iter().map(|error| error.range)) {
        function.instrs_in(TextRange::empty(range.start())).for_each(|instr| is_opaque[instr] = true);
    }
    is_opaque
}

fn disputed_registers(function: &Function) -> IdVec<VReg, bool> {
    let mut is_disputed = IdVec::filled(function.vregs.len(), false);
    for (written, operand) in function.annotated_operands() {
        let Some(vreg) = operand.vreg() else { continue };
        let info = function.vregs[vreg];
        let class = written.class.map(|class| RegClass::resolve(&function.text, class, function.target()));
        is_disputed[vreg] |= class.is_some_and(|class| class != info.class)
            || written.ty.zip(info.ty).is_some_and(|(a, b)| !a.matches(b));
    }
    is_disputed
}

//! One version of a function as the matcher sees it: what each instruction is, and which ones it reads from and feeds.

use std::cell::OnceCell;

use mir_model::cancel::checkpoint;
use mir_model::dataflow::{Location, Source, Tracer};
use mir_model::ids::{Id, IdVec, InstrId, Lists};
use mir_model::ir::{Function, RegOperand, Role, Site};
use mir_syntax::TextRange;
use mir_syntax::ast::RefKind;

use super::shape::mix;
use crate::Facts;

/// A read with more origins than this says little, and a function may have thousands of such reads.
const MOST_ORIGINS: usize = 8;

pub(super) struct Side<'a> {
    pub(super) facts: &'a Facts,
    pub(super) function: &'a Function,
    /// A hash of the memory operands, or 0 if there is none.
    pub(super) memory: IdVec<InstrId, u64>,
    values: OnceCell<Flow>,
    registers: OnceCell<Flow>,
}

pub(super) struct Flow {
    /// Each with the position of the operand that reads it.
    pub(super) inputs: Lists<InstrId, (u32, Origin)>,
    /// In text order.
    pub(super) readers: Lists<InstrId, InstrId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Instr(InstrId),
    /// It is live into the function.
    Outside(Location),
}

impl<'a> Side<'a> {
    pub(super) fn new(facts: &'a Facts) -> Self {
        let function = &facts.function;
        let memory = function.instrs.ids().map(|instr| {
            function.memory(instr).map(|access| unnumbered(function, access.range())).fold(0, u64::wrapping_add)
        });
        Self { facts, function, memory: memory.collect(), values: OnceCell::new(), registers: OnceCell::new() }
    }

    pub(super) fn shape(&self, instr: InstrId) -> u64 {
        self.facts.skeleton().shapes[instr]
    }

    pub(super) fn text(&self, instr: InstrId) -> &'a str {
        &self.function.text[self.function.instr_syntax(instr).range]
    }

    /// The flow through copies and PHIs, which leaving SSA form, coalescing and assigning registers all keep.
    pub(super) fn values(&self) -> &Flow {
        let passes = |site: Site| matches!(self.function.instrs[site.instr].role, Role::Copy | Role::Phi | Role::Kill);
        self.values.get_or_init(|| Flow::new(self.facts, passes))
    }

    /// The flow from each definition of a register to its readers.
    pub(super) fn registers(&self) -> &Flow {
        self.registers.get_or_init(|| Flow::new(self.facts, |_| false))
    }

    /// The first definition before the `=`.
    pub(super) fn result(&self, instr: InstrId) -> Option<&'a RegOperand> {
        self.function.operands(instr).first()?.reg().filter(|first| first.is_def() && !first.is_implicit())
    }
}

impl Flow {
    fn new(facts: &Facts, passes: impl Fn(Site) -> bool) -> Self {
        let function = &facts.function;
        let mut tracer = Tracer::new(facts.reaching_defs(), passes);
        let mut inputs = Vec::new();
        let mut readers = Vec::new();
        let mut origins = Vec::new();
        for instr in function.instrs.ids() {
            checkpoint();
            for (site, read) in function.reads(instr) {
                let is_reserved = read.physical().is_some_and(|reg| function.subtarget.is_reserved(reg));
                if is_reserved || tracer.trace([site], &mut origins).is_none() {
                    continue;
                }
                let defs = origins.iter().filter_map(|origin| origin.instr());
                if defs.clone().count() <= MOST_ORIGINS {
                    inputs.extend(defs.clone().map(|def| (instr, (site.index, Origin::Instr(def)))));
                    readers.extend(defs.map(|def| (def, instr)));
                }
                // The lowest unit stands for a register, whichever width of it is read.
                inputs.extend(origins.iter().find_map(|origin| match *origin {
                    Source::Earlier(_, location, _) => Some((instr, (site.index, Origin::Outside(location)))),
                    Source::Def(_) => None,
                }));
            }
        }
        let count = function.instrs.len();
        Self { inputs: Lists::group(count, &inputs), readers: Lists::group(count, &readers) }
    }

    pub(super) fn sources(&self, instr: InstrId) -> impl Iterator<Item = InstrId> {
        self.inputs[instr].iter().filter_map(|input| if let Origin::Instr(def) = input.1 { Some(def) } else { None })
    }
}

/// A hash of the text in `range`, without the numbers of IR values, metadata and frame objects.
fn unnumbered(function: &Function, range: TextRange) -> u64 {
    let mut hash = 0;
    let mut start = range.start();
    for reference in function.syntax.references_in(range) {
        let is_numbered = reference.number.is_some()
            || (reference.kind == RefKind::IrValue && function.text[reference.range][4..].parse::<u32>().is_ok());
        if is_numbered {
            hash = mix((hash, &function.text[TextRange::new(start, reference.range.start())]));
            start = reference.range.end();
        }
    }
    mix((hash, &function.text[TextRange::new(start, range.end().max(start))]))
}

impl Origin {
    /// A number that tells it from the other origins outside the function.
    pub(super) fn outside(location: Location) -> u64 {
        if let Location::Unit(unit) = location { unit.index() as u64 } else { u64::MAX }
    }
}

impl Side<'_> {
    /// Whether it is a line of a dump that could not be read.
    pub(super) fn is_unread(&self, instr: InstrId) -> bool {
        self.function.syntax.is_dump && self.function.instr_syntax(instr).is_broken
    }
}

//! One version of a function as the matcher sees it: what each instruction is, and which ones it reads from and feeds.

use mir_model::dataflow::{Location, SourceGraph};
use mir_model::ids::{Id, IdVec, InstrId, Lists};
use mir_model::ir::{Function, RegOperand, Role, Site};
use mir_model::lazy::Lazy;
use mir_syntax::TextRange;
use mir_syntax::ast::RefKind;

use super::renaming::Name;
use super::shape::mix;
use crate::Facts;

/// What a function keeps for its next comparison. In a dump, each printing has two.
#[derive(Default)]
pub(crate) struct Flows {
    graph: Lazy<SourceGraph>,
    values: Lazy<Flow>,
    registers: Lazy<Flow>,
    memory: Lazy<IdVec<InstrId, u64>>,
    names: Lazy<Vec<Option<Name>>>,
}

pub(super) struct Side<'a> {
    pub(super) facts: &'a Facts,
    pub(super) function: &'a Function,
    /// A hash of the memory operands, or 0 if there is none.
    pub(super) memory: &'a IdVec<InstrId, u64>,
    /// One for each operand.
    names: &'a [Option<Name>],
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
        let names =
            || function.instrs.ids().flat_map(|it| function.operands(it)).map(|it| Name::of(function, it)).collect();
        Self {
            facts,
            function,
            names: facts.cache.flows.names.get(names),
            memory: facts.cache.flows.memory.get(|| memory.collect()),
        }
    }

    pub(super) fn names(&self, instr: InstrId) -> &'a [Option<Name>] {
        let operands = &self.function.instr_syntax(instr).operands;
        &self.names[operands.start as usize..operands.end as usize]
    }

    pub(super) fn name(&self, site: Site) -> Option<Name> {
        self.names(site.instr)[site.index as usize]
    }

    pub(super) fn has_opcode_of(&self, instr: InstrId, other: &Side<'_>, partner: InstrId) -> bool {
        match (self.function.instrs[instr].opcode, other.function.instrs[partner].opcode) {
            (None, None) => self.function.opcode_name(instr) == other.function.opcode_name(partner),
            (own, theirs) => own == theirs,
        }
    }

    pub(super) fn shape(&self, instr: InstrId) -> u64 {
        self.facts.skeleton().shapes[instr]
    }

    pub(super) fn text(&self, instr: InstrId) -> &'a str {
        &self.function.text[self.function.instr_syntax(instr).range]
    }

    /// The flow through copies and PHIs, which leaving SSA form, coalescing and assigning registers all keep.
    pub(super) fn values(&self) -> &Flow {
        let passes = |instr: InstrId| matches!(self.function.instrs[instr].role, Role::Copy | Role::Phi | Role::Kill);
        self.facts.cache.flows.values.get(|| Flow::new(self.facts, passes))
    }

    /// The flow from each definition of a register to its readers.
    pub(super) fn registers(&self) -> &Flow {
        self.facts.cache.flows.registers.get(|| Flow::new(self.facts, |_| false))
    }

    /// The first definition before the `=`.
    pub(super) fn result(&self, instr: InstrId) -> Option<&'a RegOperand> {
        self.function.operands(instr).first()?.reg().filter(|first| first.is_def() && !first.is_implicit())
    }
}

impl Flow {
    fn new(facts: &Facts, passes: impl Fn(InstrId) -> bool) -> Self {
        let function = &facts.function;
        let mut inputs = Vec::new();
        let mut readers = Vec::new();
        let graph = facts.cache.flows.graph.get(|| SourceGraph::new(facts.reaching_defs()));
        graph.for_each_read(function, passes, |Site { instr, index }, origins| {
            inputs.extend(origins.defs().iter().map(|&def| (instr, (index, Origin::Instr(def)))));
            inputs.extend(origins.outside.map(|location| (instr, (index, Origin::Outside(location)))));
            readers.extend(origins.defs().iter().map(|&def| (def, instr)));
        });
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

//! The def-use edges that may pay a bypass delay.
//!
//! Copies, PHIs and register moves pass their source's unit through. Loads and arguments have none, and stores need
//! none. Single and double precision share a unit.

use mir_model::arch::{Bypass, Model};
use mir_model::dataflow::Tracer;
use mir_model::ids::{IdVec, InstrId};
use mir_model::ir::Site;
use mir_model::target::{Domain, InstrFlags, OperandType};

use crate::Facts;

/// One of the two vector units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Integer,
    Float,
}

impl Unit {
    pub(super) fn of(domain: Domain) -> Self {
        if domain == Domain::INTEGER { Self::Integer } else { Self::Float }
    }

    pub fn other(self) -> Self {
        if self == Self::Integer { Self::Float } else { Self::Integer }
    }
}

/// Why an instruction that has a domain never pays for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exemption {
    Load,
    Store,
    Move,
    /// This feature of the CPU waives the delay.
    Tuning(&'static str),
}

/// `to` reads what `from` made.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub(super) from: InstrId,
    pub(super) to: InstrId,
    /// How often that happens per call, at most: the lower frequency of the two blocks.
    pub(super) frequency: f64,
    /// In the text as it stands.
    pub(super) crosses: bool,
}

/// Tells which unit an instruction occupies.
#[derive(Clone, Copy)]
pub struct Units<'a> {
    pub(super) model: Model<'a>,
    bypass: &'static Bypass,
    /// A bit for each of its waivers that the CPU has.
    waivers: u32,
    shuffles_as_integers: bool,
}

impl<'a> Units<'a> {
    /// `None` on other targets.
    pub fn new(model: Model<'a>) -> Option<Self> {
        let bypass = model.function.target().arch_tables().bypass.as_ref()?;
        let has = |feature: &&str| u32::from(model.function.subtarget.has_feature(feature));
        let shuffles_as_integers = (bypass.shuffles_as_integers)(&model.function.subtarget);
        Some(Self {
            model,
            bypass,
            shuffles_as_integers,
            waivers: bypass.waivers.iter().rfold(0, |bits, feature| bits << 1 | has(feature)),
        })
    }

    fn is_in_unit(self, instr: InstrId) -> bool {
        (self.model.opcode_domain(instr).is_some() || self.converted(instr).is_some())
            && self.exemption(instr).is_none()
    }

    /// The unit of a conversion's result, which reads in the other one whatever its domain is.
    pub(super) fn converted(self, instr: InstrId) -> Option<Unit> {
        let to_integers = (self.bypass.converts_to_integers)(self.model.function.opcode_name(instr))?;
        Some(if to_integers { Unit::Integer } else { Unit::Float })
    }

    /// Whether no other domain would change the units of `instr`.
    pub(super) fn is_fixed(self, instr: InstrId) -> bool {
        self.converted(instr).is_some() || self.is_integer_anyway(instr)
    }

    fn is_integer_anyway(self, instr: InstrId) -> bool {
        self.shuffles_as_integers && (self.bypass.is_integer_anyway)(self.model.function.opcode_name(instr))
    }

    /// The unit in which `instr` makes its result, or in which it reads, as it is written.
    pub(super) fn written(self, instr: InstrId, is_reader: bool) -> Unit {
        match self.converted(instr) {
            Some(result) if is_reader => result.other(),
            Some(result) => result,
            None if self.is_integer_anyway(instr) => Unit::Integer,
            None => self.model.opcode_domain(instr).map_or(Unit::Float, Unit::of),
        }
    }

    /// For an instruction that has a domain.
    pub fn exemption(self, instr: InstrId) -> Option<Exemption> {
        let flags = self.model.function.instrs[instr].flags;
        if flags.contains(InstrFlags::MAY_STORE) {
            Some(Exemption::Store)
        } else if self.is_move(instr) {
            Some(Exemption::Move)
        } else if flags.contains(InstrFlags::MAY_LOAD) && self.only_loads(instr) {
            Some(Exemption::Load)
        } else if self.waivers == 0 {
            None
        } else {
            let waiver = (self.bypass.waiver)(self.model.function.opcode_name(instr))?;
            let position = self.bypass.waivers.iter().position(|&feature| feature == waiver)?;
            (self.waivers >> position & 1 != 0).then_some(Exemption::Tuning(waiver))
        }
    }

    /// Whether the function has instructions in both units, or can come to.
    pub(super) fn may_cross(self) -> bool {
        let mut first = None;
        self.model.function.instrs.entries().any(|(id, instr)| {
            let Some((domain, choices)) = instr.opcode.and_then(|opcode| self.model.table.domain(opcode)) else {
                return self.converted(id).is_some();
            };
            let unit = Unit::of(domain);
            let has_both = choices.contains(Domain::INTEGER) || self.is_fixed(id);
            (has_both || first != Some(unit))
                && self.exemption(id).is_none()
                && (has_both || *first.get_or_insert(unit) != unit)
        })
    }

    /// Whether the instruction hands on the value that it reads there, in the unit that it came from.
    pub(super) fn passes(self, read: Site) -> bool {
        let info = &self.model.function.instrs[read.instr];
        let operand = self.model.function.reg_at(read);
        let is_moved = || !operand.is_implicit() && self.is_move(read.instr);
        !info.is_opaque && (info.role.is_copy_like() || is_moved()) && self.model.is_vector(operand)
    }

    /// LLVM marks `MOVAPSrr` as a register move, but not all of its equivalents.
    fn is_move(self, instr: InstrId) -> bool {
        self.model.function.instrs[instr].opcode.is_some_and(|opcode| {
            let single = self.model.table.replacement(opcode, Domain::SINGLE).unwrap_or(opcode);
            self.model.function.target().desc(single).flags.contains(InstrFlags::MOVE_REG)
        })
    }

    /// The vector registers whose values `instr` computes on.
    pub(super) fn inputs(self, instr: InstrId) -> impl Iterator<Item = Site> {
        self.model.function.reads(instr).map(|(read, _)| read).filter(move |&read| self.is_vector_input(read))
    }

    /// A gather's indexes are no input.
    fn is_vector_input(self, site: Site) -> bool {
        let function = self.model.function;
        let declared = function.desc(site.instr).and_then(|desc| desc.operand(site.index as usize));
        declared.is_some_and(|info| info.ty != OperandType::Memory) && self.model.is_vector(function.reg_at(site))
    }

    /// A load that shuffles or computes, such as `PSHUFDmi` or `SQRTPSm`, is in a unit all the same.
    fn only_loads(self, instr: InstrId) -> bool {
        let function = self.model.function;
        let is_plain = InstrFlags::FOLDABLE_AS_LOAD | InstrFlags::REMATERIALIZABLE;
        let is_soft = || self.model.execution(instr).is_some_and(|execution| !execution.choices.is_empty());
        let ends_in_address = || {
            function.desc(instr).and_then(|desc| desc.operands().last()).is_some_and(|o| o.ty == OperandType::Memory)
        };
        !function.regs(instr).any(|(index, operand)| !operand.is_def() && self.is_vector_input(Site::new(instr, index)))
            && (function.instrs[instr].flags.intersects(is_plain) || (ends_in_address() && is_soft()))
    }
}

/// Every edge between two reachable instructions that are in a unit, by consumer in text order. `None` if the budget
/// ran out.
pub(super) fn edges(facts: &Facts, units: Units<'_>) -> Option<Vec<Edge>> {
    let function = &facts.function;
    let frequency = |instr: InstrId| facts.frequency(function.parent(instr));
    let is_in_unit: IdVec<InstrId, _> = (function.instrs.entries())
        .map(|(id, instr)| units.is_in_unit(id) && function.cfg.is_reachable(instr.block))
        .collect();
    let is_in_unit = |instr: &InstrId| is_in_unit[*instr];
    let mut tracer = Tracer::new(facts.reaching_defs(), |read| units.passes(read));
    let (mut edges, mut origins) = (Vec::new(), Vec::new());
    for to in function.cfg.reverse_postorder().iter().flat_map(|&block| function.instrs_of(block)).filter(is_in_unit) {
        tracer.trace(units.inputs(to), &mut origins)?;
        let producers = origins.iter().filter_map(|origin| origin.instr()).filter(is_in_unit);
        edges.extend(producers.map(|from| {
            let crosses = units.written(from, false) != units.written(to, true);
            Edge { from, to, frequency: frequency(from).min(frequency(to)), crosses }
        }));
    }
    edges.sort_by_key(|edge| edge.to);
    Some(edges)
}

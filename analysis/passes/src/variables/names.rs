//! What to call a value: by its variable, by a name in the IR, or by what it is made from.

use std::borrow::Cow;

use itertools::Itertools;
use mir_model::ids::{Id, InstrId};
use mir_model::ir::{Base, DebugInfo, Described, FrameObject, Operand, Point, Reg, Site, SymbolBase, VReg, Variable};
use mir_model::target::{InstrFlags, Standard};
use mir_syntax::ast::RefKind;
use mir_syntax::module::unquote;
use rustc_hash::{FxHashMap, FxHashSet};

use super::values::{Value, Values};
use crate::Facts;
use crate::spills::Spill;

/// The operand by which a `DBG_INSTR_REF` means what its instruction stores.
const MEMORY_OPERAND: u32 = 1_000_000;
/// How many values are looked at for one name.
const MOST_VISITED: usize = 64;
const MOST_INGREDIENTS: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    /// It is the value of each of these. Those of the function itself come before the inlined.
    Variables(Vec<Cow<'a, str>>),
    /// An argument, by its name in the IR.
    Argument(Cow<'a, str>),
    /// It was loaded from this IR value.
    LoadedFrom(Cow<'a, str>),
    /// It is a temporary, computed from these variables, arguments and globals alone.
    MadeFrom(Vec<Cow<'a, str>>),
    Constant,
}

impl Name<'_> {
    pub fn into_owned(self) -> Name<'static> {
        let own = |name: Cow<'_, str>| Cow::Owned(name.into_owned());
        match self {
            Self::Variables(names) => Name::Variables(names.into_iter().map(own).collect()),
            Self::Argument(name) => Name::Argument(own(name)),
            Self::LoadedFrom(name) => Name::LoadedFrom(own(name)),
            Self::MadeFrom(names) => Name::MadeFrom(names.into_iter().map(own).collect()),
            Self::Constant => Name::Constant,
        }
    }
}

/// What one debug instruction says.
pub(super) struct Binding<'a> {
    pub(super) instr: InstrId,
    pub(super) variable: Variable<'a>,
    pub(super) described: Described,
    pub(super) value: Option<Value>,
}

pub struct Names<'a> {
    pub(super) facts: &'a Facts,
    pub(super) debug: DebugInfo<'a>,
    pub(super) values: Values<'a>,
    pub(super) bindings: Vec<Binding<'a>>,
    /// Positions among the bindings.
    bound: FxHashMap<Value, Vec<usize>>,
    arguments: FxHashMap<Value, Cow<'a, str>>,
}

impl<'a> Names<'a> {
    /// `parameters` are the names in the IR, if each of them arrives in one register.
    pub fn new(facts: &'a Facts, debug: DebugInfo<'a>, parameters: Vec<Cow<'a, str>>) -> Self {
        let function = &facts.function;
        let mut values = Values::new(facts);
        let numbered = if function.has_debug_locations() { Numbered::new(facts) } else { Numbered::default() };
        let bindings = function.instrs.ids().filter(|&it| function.is_debug(it)).filter_map(|instr| {
            let described = match function.described(instr)? {
                Described::Result { instr, .. } if numbered.repeated.contains(&instr) => Described::Otherwise,
                described => described,
            };
            let value = match described {
                Described::Register(site) => values.of_operand(site),
                Described::Slot(slot) => values.of_slot(function.before(instr), slot, 0),
                Described::Result { instr, operand } => numbered.value(facts, &mut values, (instr, operand)),
                Described::Nothing | Described::Otherwise => None,
            };
            Some(Binding { instr, variable: debug.variable(instr)?, described, value })
        });
        let bindings = bindings.collect_vec();
        let mut bound = FxHashMap::<_, Vec<_>>::default();
        for (position, binding) in bindings.iter().enumerate() {
            binding.value.into_iter().for_each(|value| bound.entry(value).or_default().push(position));
        }
        let registers = function.argument_registers();
        let entry = function.blocks().next().filter(|_| registers.len() == parameters.len());
        let arguments =
            registers.into_iter().zip(parameters).filter(|(_, name)| is_given(name)).filter_map(|(reg, name)| {
                Some((values.of_register(function.entry(entry?), Reg::Physical(reg))?, name))
            });
        let arguments = arguments.collect();
        Self { facts, debug, values, bindings, bound, arguments }
    }

    pub fn forget_variables(&mut self) {
        self.bindings.clear();
        self.bound.clear();
    }

    pub fn value_of_operand(&mut self, site: Site) -> Option<Value> {
        self.values.of_operand(site)
    }

    pub fn value_of_register(&mut self, point: Point, reg: Reg) -> Option<Value> {
        self.values.of_register(point, reg)
    }

    /// What `spill` loads from each of its slots, or else what it stores there.
    pub fn values_of_spill(&mut self, spill: Spill) -> Vec<Option<Value>> {
        let before = self.facts.function.before(spill.instr);
        let point = Point { position: before.position + u32::from(!spill.loads), ..before };
        self.facts.slot_accesses(spill).iter().map(|it| self.values.of_slot(point, it.slot, it.bits.offset)).collect()
    }

    pub fn name(&mut self, value: Value) -> Option<Name<'a>> {
        let variables = self.variables(value);
        if !variables.is_empty() {
            return Some(Name::Variables(variables));
        }
        let argument = self.arguments.get(&value).cloned().map(Name::Argument);
        argument.or_else(|| self.loaded_from(value).map(Name::LoadedFrom)).or_else(|| self.ingredients(value))
    }

    /// The name of what each block leaves in `vreg`, constants apart, if that is always the same.
    pub fn name_of_register(&mut self, vreg: VReg) -> Option<Name<'a>> {
        let function = &self.facts.function;
        let by_block = function.defs(vreg).chunk_by(|a, b| function.parent(a.instr) == function.parent(b.instr));
        let values: Vec<_> = by_block.map(|defs| self.values.of_operand(*defs.last()?)).collect::<Option<_>>()?;
        let varying = values.into_iter().filter(|&value| !self.is_constant(value)).collect_vec();
        varying.into_iter().map(|value| self.name(value)).all_equal_value().ok()?
    }

    /// A join is a variable if all that meets in it is that variable or a constant.
    fn variables(&mut self, value: Value) -> Vec<Cow<'a, str>> {
        let mut common: Option<Vec<Cow<'a, str>>> = None;
        let mut seen = FxHashSet::from_iter([value]);
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let own = self.own_variables(value);
            let joined = if own.is_empty() { self.values.joined(value) } else { Default::default() };
            if joined.is_empty() && !(own.is_empty() && self.is_constant(value)) {
                common =
                    Some(common.map_or(own.clone(), |all| all.into_iter().filter(|it| own.contains(it)).collect()));
            }
            pending.extend(joined.into_iter().filter(|&input| seen.insert(input)));
            if seen.len() > MOST_VISITED || common.as_ref().is_some_and(Vec::is_empty) {
                return Vec::new();
            }
        }
        common.unwrap_or_default()
    }

    fn own_variables(&self, value: Value) -> Vec<Cow<'a, str>> {
        let bound =
            self.bound.get(&value).into_iter().flatten().take(MOST_VISITED).map(|&it| &self.bindings[it].variable);
        let mut names = bound.sorted_by_key(|it| it.inlined_at.len()).map(|it| it.name.clone()).unique().collect_vec();
        if names.is_empty() {
            let loaded = self
                .loaded_base(value)
                .and_then(|base| if let Base::Frame(object) = base { Some(object) } else { None });
            names.extend(loaded.and_then(|object| self.occupant(object)));
        }
        names
    }

    fn occupant(&self, object: FrameObject) -> Option<Cow<'a, str>> {
        match object {
            FrameObject::Stack(number) => self.debug.occupant(RefKind::Stack, number),
            FrameObject::Fixed(number) => self.debug.occupant(RefKind::FixedStack, number),
        }
    }

    /// Whether it can be made again anywhere, from no register.
    pub(super) fn is_constant(&self, value: Value) -> bool {
        let function = &self.facts.function;
        value.instr().is_some_and(|instr| {
            let flags = function.instrs[instr].flags;
            let loads = flags.contains(InstrFlags::MAY_LOAD) && !function.loads_constants(instr);
            !loads && !flags.contains(InstrFlags::CALL) && self.operands(instr).next().is_none()
        })
    }

    /// The registers that `instr` computes on.
    pub(super) fn operands(&self, instr: InstrId) -> impl Iterator<Item = Site> + use<'a> {
        let function = &self.facts.function;
        let reads = function
            .reads(instr)
            .filter(|(_, read)| !read.physical().is_some_and(|it| function.subtarget.is_reserved(it)));
        reads.map(|(site, _)| site)
    }

    /// The base of the access, if `value` comes from a load that has no other input than its address.
    fn loaded_base(&self, value: Value) -> Option<Base<'a>> {
        let function = &self.facts.function;
        let Value::Result(Site { instr, index: 0 }, 0) = value else { return None };
        let access = function.memory(instr).exactly_one().ok().filter(|it| !it.is_store() && it.offset() == 0)?;
        let is_folded = function.target().fold(function.instrs[instr].opcode?).is_some_and(|it| it.address.start > 1);
        (!is_folded && function.regs(instr).all(|(_, it)| it.tied_to.is_none())).then(|| access.base())
    }

    fn loaded_from(&self, value: Value) -> Option<Cow<'a, str>> {
        let Base::Value(written) = self.loaded_base(value)? else { return None };
        Some(unquote(written.strip_prefix("%ir.")?)).filter(|name| is_given(name))
    }

    fn ingredients(&mut self, start: Value) -> Option<Name<'a>> {
        let function = &self.facts.function;
        let mut names = Vec::new();
        let mut is_constant = true;
        let mut seen = FxHashSet::from_iter([start]);
        let mut pending = vec![start];
        while let Some(value) = pending.pop() {
            let known = self.variables(value).into_iter().next().or_else(|| self.arguments.get(&value).cloned());
            if let Some(name) = known {
                names.push(name);
                continue;
            }
            let mut inputs = self.values.joined(value);
            is_constant &= inputs.is_empty();
            if inputs.is_empty() {
                let Value::Result(Site { instr, .. }, _) = value else { return None };
                if function.is_call(instr) || function.instrs[instr].is_opaque {
                    return None;
                }
                let is_literal = |it: &Operand| {
                    matches!(it, Operand::Imm(_) | Operand::Int { .. } | Operand::Float { .. } | Operand::Reg(_))
                };
                is_constant &= function.operands(instr).iter().all(is_literal)
                    && !function.instrs[instr].flags.intersects(InstrFlags::MAY_LOAD | InstrFlags::SIDE_EFFECTS)
                    && !function.instrs[instr].is_undef()
                    && function.reads(instr).count() == self.operands(instr).count();
                inputs = self.operands(instr).map(|read| self.values.of_operand(read)).collect::<Option<_>>()?;
                for folded in self.facts.spill_at(instr).map(|it| self.values_of_spill(it)).unwrap_or_default() {
                    inputs.push(folded?);
                }
                names.extend(function.operands(instr).iter().filter_map(|operand| self.object_name(operand)));
            }
            pending.extend(inputs.into_iter().filter(|&input| seen.insert(input)));
            if seen.len() > MOST_VISITED {
                return None;
            }
        }
        match names.into_iter().unique().collect_vec() {
            names if names.is_empty() => is_constant.then_some(Name::Constant),
            names => (names.len() <= MOST_INGREDIENTS).then_some(Name::MadeFrom(names)),
        }
    }

    fn object_name(&self, operand: &Operand) -> Option<Cow<'a, str>> {
        match *operand {
            Operand::Frame(object) => self.occupant(object),
            Operand::Symbol(symbol) => match &self.facts.function.literals.symbols[symbol].base {
                SymbolBase::Global(name) => Some((**name).into()),
                _ => None,
            },
            _ => None,
        }
    }
}

/// Whether a name in the IR is more than a number.
fn is_given(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
}

/// What a `DBG_INSTR_REF` may refer to.
#[derive(Default)]
struct Numbered {
    /// Those with a `debug-instr-number`, and the `DBG_PHI`s.
    instrs: FxHashMap<u32, InstrId>,
    /// Tail duplication copies a `DBG_PHI`, which then stands for the join of its copies.
    repeated: FxHashSet<u32>,
    substitutions: FxHashMap<(u32, u32), (u32, u32)>,
}

impl Numbered {
    fn new(facts: &Facts) -> Self {
        let function = &facts.function;
        let number = |instr| match function.instrs[instr].standard {
            Some(Standard::DbgPhi) => function.operands(instr).get(1)?.imm()?.try_into().ok(),
            _ => function.instr_number(instr).map(|(number, _)| number),
        };
        Self {
            instrs: function.instrs.ids().filter_map(|instr| Some((number(instr)?, instr))).collect(),
            repeated: function.instrs.ids().filter_map(number).duplicates().collect(),
            substitutions: function.syntax.substitutions.iter().map(|&[from, to]| (from, to)).collect(),
        }
    }

    fn value(&self, facts: &Facts, values: &mut Values<'_>, reference: (u32, u32)) -> Option<Value> {
        let function = &facts.function;
        let steps = std::iter::successors(Some(reference), |it| self.substitutions.get(it).copied());
        let (number, operand) = steps.take(MOST_VISITED).last()?;
        let instr = *self.instrs.get(&number)?;
        let after = Point { position: instr.index() as u32 + 1, ..function.before(instr) };
        if operand == MEMORY_OPERAND {
            return values.of_slot(after, facts.spill_at(instr)?.slot, 0);
        }
        match *function.operands(instr).get(operand as usize)? {
            Operand::Frame(FrameObject::Stack(slot)) => values.of_slot(after, slot, 0),
            // The implicit definition of a super-register has the value of the explicit one.
            Operand::Reg(written) if written.physical().is_some() => values.of_register(after, written.reg),
            _ => values.of_operand(Site::new(instr, operand as usize)),
        }
    }
}

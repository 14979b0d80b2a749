//! The heuristics that pair instructions, and their order. Each gives an instruction a key, and equal keys pair.
//!
//! A `same_` key holds within a block and its partner, and a `moved_` key across blocks. *Sources* are all that an
//! instruction is computed from, and its *flow* is those with all that it feeds. *Inputs* and *readers* are only its
//! direct neighbours that have been paired.

use mir_model::ids::InstrId;

use super::Matcher;
use crate::diff::shape::mix;

/// `None` keeps an instruction out of the round.
pub(super) type Key = fn(&Matcher<'_>, usize, InstrId) -> Option<u64>;

pub(super) enum Round {
    /// Pairs those whose key occurs once on each side, and repeats while that finds more.
    Unique(&'static [Key]),
    /// Pairs those with equal keys that stand between the same pairs.
    Aligned(Key),
    /// Pairs those with equal keys by their order.
    InOrder(Key),
}

pub(super) const ROUNDS: &[Round] = &[
    Round::Unique(SAME_SHAPE),
    Round::Aligned(operands),
    Round::Unique(LIKELY),
    Round::Aligned(shape),
    Round::InOrder(same_operands),
    Round::InOrder(computation_of_the_same_shape),
    Round::Aligned(opcode_and_result),
    Round::Unique(REWRITTEN),
    Round::Aligned(result),
    Round::Aligned(opcode),
    Round::Aligned(purpose),
];

/// For a pass that kept the numbers of the virtual registers.
pub(super) const SAME_NUMBERS: &[Key] = &[same_text, phi_and_its_copy];

/// For instructions that kept their shape.
const SAME_SHAPE: &[Key] = &[
    copy_of_a_fixed_register,
    same_flow,
    same_sources_and_operands,
    computed_from_the_same,
    same_operands,
    computed_for_the_same,
    same_operands_and_readers,
    same_shape_and_virtual_result,
    moved_with_its_flow,
    moved_computation,
];

/// The same, on weaker evidence.
const LIKELY: &[Key] = &[
    same_shape_and_readers,
    same_shape_and_inputs,
    computation_of_the_same_shape,
    moved_with_its_readers,
    moved_definition,
    same_sources,
];

/// For instructions that were rewritten.
const REWRITTEN: &[Key] = &[
    same_opcode_and_result,
    same_opcode_and_readers,
    same_opcode_and_memory,
    same_virtual_result,
    same_readers,
    same_result_and_inputs,
    same_inputs,
];

fn same_text(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.sides[side].text(it))))
}

fn phi_and_its_copy(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.phi_result(side, it)
}

fn copy_of_a_fixed_register(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.ancestry[side][it], m.fixed_registers(side, it)?)))
}

fn same_flow(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.ancestry[side][it], m.progeny[side][it])))
}

fn same_sources_and_operands(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.ancestry[side][it], m.spelling(side, it))))
}

fn computed_from_the_same(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.is_computation(side, it).then(|| mix((m.home(side, it), m.ancestry[side][it])))
}

fn same_operands(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.spelling(side, it))))
}

fn computed_for_the_same(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.is_computation(side, it).then(|| mix((m.home(side, it), m.progeny[side][it])))
}

fn same_operands_and_readers(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.spelling(side, it), m.paired_readers(side, it)?)))
}

fn same_shape_and_virtual_result(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.detail(side, it), m.virtual_result(side, it)?, m.home(side, it))))
}

fn moved_with_its_flow(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.can_travel(side, it).then(|| mix((m.ancestry[side][it], m.progeny[side][it], m.spelling(side, it))))
}

fn moved_computation(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    (m.can_travel(side, it) && m.is_computation(side, it)).then(|| m.spelling(side, it))
}

fn same_shape_and_readers(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.detail(side, it), m.paired_readers(side, it)?)))
}

fn same_shape_and_inputs(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.detail(side, it), m.paired_inputs(side, it)?)))
}

fn computation_of_the_same_shape(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.is_computation(side, it).then(|| mix((m.home(side, it), m.detail(side, it))))
}

fn moved_with_its_readers(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.detail(side, it), m.paired_readers(side, it)?)))
}

fn moved_definition(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.virtual_result(side, it).map(|_| m.spelling(side, it))
}

fn same_sources(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.ancestry[side][it])))
}

fn same_opcode_and_result(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.opcode(side, it), m.result(side, it)?, m.paired_inputs(side, it))))
}

fn same_opcode_and_readers(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.opcode(side, it), m.paired_readers(side, it)?)))
}

fn same_opcode_and_memory(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.opcode(side, it), m.memory(side, it)?, m.paired_inputs(side, it))))
}

fn same_virtual_result(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.virtual_result(side, it)?, m.is_last_definition(side, it))))
}

fn same_readers(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.paired_readers(side, it)?, m.is_spill_code(side, it))))
}

fn same_result_and_inputs(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.result(side, it), m.paired_inputs(side, it)?)))
}

fn same_inputs(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.home(side, it), m.paired_inputs(side, it)?, m.is_computation(side, it), m.is_spill_code(side, it))))
}

fn operands(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(m.spelling(side, it))
}

fn shape(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(m.detail(side, it))
}

fn opcode_and_result(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix((m.opcode(side, it), m.result(side, it))))
}

fn result(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix(m.result(side, it)?))
}

fn opcode(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    Some(mix(m.opcode(side, it)))
}

fn purpose(m: &Matcher<'_>, side: usize, it: InstrId) -> Option<u64> {
    m.kind(side, it)
}

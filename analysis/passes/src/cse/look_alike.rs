//! Why an instruction that looks like an earlier one is not redundant. It costs one scan of the function.

use mir_model::ids::{Id, InstrId, ids};

use super::numbering::Numbering;
use super::profile::Term;
use super::{Facts, Obstacle, eligibility};
use crate::options::CseMode;

pub struct LookAlike {
    pub earlier: InstrId,
    pub obstacle: Obstacle,
    /// The obstacle is a property of the earlier instruction alone.
    pub is_in_earlier: bool,
}

/// The nearest earlier instruction with the opcode and the operands of `instr`, in any order, and what parts the two.
pub fn look_alike(facts: &Facts, instr: InstrId) -> Option<LookAlike> {
    let function = &facts.function;
    let subexprs = facts.common_subexprs();
    if !eligibility::is_computation(function, instr) || subexprs.at(instr).is_some() {
        return None;
    }
    let mut numbering = Numbering::new(facts);
    numbering.values.clone_from(&subexprs.values);
    let inputs = |instr| {
        let mut terms = Vec::new();
        numbering.describe(instr, &mut terms);
        terms.retain(|term| !term.is_shape());
        terms.sort_unstable();
        terms
    };
    let name = function.opcode_name(instr);
    let wanted = inputs(instr);
    let earlier = ids::<InstrId>(0..function.instrs.len())
        .filter(|&other| function.opcode_name(other) == name && (other < instr || numbering.dominates(other, instr)))
        .filter(|&other| !numbering.dominates(instr, other) && subexprs.at(other).is_none() && inputs(other) == wanted)
        .max_by_key(|&other| {
            let depth = facts.dominators().depth(function.parent(other));
            (numbering.dominates(other, instr).then_some(depth), other.index())
        })?;
    let (obstacle, is_in_earlier) = match (numbering.check_alone(instr), numbering.check_alone(earlier)) {
        (Err(obstacle), _) => (obstacle, false),
        (_, Err(obstacle)) => (obstacle, true),
        _ => (between(facts, &numbering, earlier, instr)?, false),
    };
    Some(LookAlike { earlier, obstacle, is_in_earlier })
}

fn between(facts: &Facts, numbering: &Numbering<'_>, earlier: InstrId, instr: InstrId) -> Option<Obstacle> {
    let (mut first, mut second) = (Vec::new(), Vec::new());
    numbering.profile(earlier, &mut first);
    numbering.profile(instr, &mut second);
    let is_shape = |term: &&Term<'_>| term.is_shape();
    if !first.iter().filter(is_shape).eq(second.iter().filter(is_shape)) {
        Some(Obstacle::Shapes)
    } else if first == second {
        let later = facts.common_subexprs().all.iter().filter(|it| it.original == earlier && it.available.is_some());
        let available = later.map(|it| it.instr).rfind(|&it| numbering.dominates(it, instr));
        numbering.check_pair(earlier, available.unwrap_or(earlier), instr, &second).err()
    } else if facts.options.cse_mode == CseMode::Dominator {
        Some(Obstacle::Swapped)
    } else {
        Some(Obstacle::Mode)
    }
}

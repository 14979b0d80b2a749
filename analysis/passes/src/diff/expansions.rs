//! Which added instructions are a part of what an old one became?
//!
//! Where an opcode changed, or a tied result got a copy to start from, they are those that write a part of the result
//! beside it, and those whose values only the expansion reads. Spills and reloads belong to no expansion.

use mir_model::ids::{Id, IdVec, InstrId};
use mir_model::ir::Role;

use super::Fate;
use super::flow::Side;
use super::pairing::Pairing;

pub(super) fn mark([old, new]: &[Side<'_>; 2], pairs: &Pairing<InstrId>, fates: &mut IdVec<InstrId, Fate>) {
    let function = new.function;
    if !fates.contains(&Fate::Added) {
        return;
    }
    for root in function.instrs.ids() {
        if fates[root] == Fate::Unchanged {
            continue;
        }
        let Some(original) = pairs.to_old[root] else { continue };
        let is_replaced = old.function.opcode_name(original) != function.opcode_name(root);
        let is_free = |fates: &IdVec<InstrId, Fate>, instr: InstrId| {
            fates[instr] == Fate::Added && !function.instrs[instr].role.is_note() && new.facts.spill_at(instr).is_none()
        };
        let shares_result = |instr| match (new.result(root), new.result(instr)) {
            (Some(own), Some(other)) => {
                own.reg == other.reg
                    || own.physical().zip(other.physical()).is_some_and(|(a, b)| function.target().overlap(a, b))
                    || (is_replaced
                        && old
                            .result(original)
                            .and_then(|it| it.physical())
                            .zip(other.physical())
                            .is_some_and(|(a, b)| function.target().overlap(a, b)))
            }
            _ => false,
        };
        let span = function.span(function.parent(root));
        let above = (span.start..root.index()).rev();
        let below = root.index() + 1..span.end;
        let is_part = |&instr: &InstrId| is_free(fates, instr) && shares_result(instr);
        let mut members: Vec<_> = above.map(InstrId::new).take_while(is_part).collect();
        members.extend(below.map(InstrId::new).take_while(is_part));
        members.iter().for_each(|&member| fates[member] = Fate::Expanded(original));
        if !is_replaced {
            continue;
        }
        members.push(root);
        let is_phi = old.function.instrs[original].role == Role::Phi;
        while let Some(member) = members.pop() {
            let flow = new.registers();
            for source in flow.sources(member) {
                let is_inside = |&reader: &InstrId| reader == root || fates[reader] == Fate::Expanded(original);
                if is_free(fates, source)
                    && (is_phi || function.parent(source) == function.parent(root))
                    && flow.readers[source].iter().all(is_inside)
                {
                    fates[source] = Fate::Expanded(original);
                    members.push(source);
                }
            }
        }
    }
}

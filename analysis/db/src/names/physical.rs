//! The definitions of a physical register that reach a place, and the uses that those reach.

use itertools::Itertools;
use mir_model::dataflow::{Location, PhysicalValue, Source, Tracer};
use mir_model::ir::{Role, Site};
use mir_model::target::PhysReg;
use mir_passes::Facts;
use mir_syntax::ast::RegFlags;

use super::Mention;

/// The definitions and the uses, each in text order. A definition is reached by itself.
pub fn chain(facts: &Facts, reg: PhysReg, mention: Mention) -> [Vec<Mention>; 2] {
    let function = &facts.function;
    let reaching = facts.reaching_defs();
    let is_use = |site| !function.reg_at(site).flags.intersects(RegFlags::DEF | RegFlags::UNDEF);
    let mut origins: Vec<_> = match mention {
        Mention::Operand(site) if !is_use(site) && !function.reg_at(site).is_def() => Vec::new(),
        Mention::Operand(site) => reaching.physical_sources(function.point(site), reg).collect(),
        Mention::LiveIn(block, _) => reaching.physical_sources(function.entry(block), reg).collect(),
    };
    if Tracer::new(reaching, |_| false).resolve(&mut origins).is_none() {
        origins.clear();
    }
    let live_ins = |block| {
        function.written_live_ins(block).filter_map(move |(it, reg)| Some((Mention::LiveIn(block, it.name), reg?)))
    };
    let (mut definitions, mut uses) = (Vec::new(), Vec::new());
    for &origin in &origins {
        match origin {
            Source::Def(site) => definitions.push(Mention::Operand(site)),
            Source::Earlier(entry, Location::Unit(unit), _) => {
                definitions
                    .extend(live_ins(entry.block).filter(|it| function.target().has_unit(it.1, unit)).map(|it| it.0));
            }
            Source::Earlier(..) => {}
        }
    }
    let value = PhysicalValue::new(reaching, reg, origins).spread();
    for block in function.blocks().filter(|&block| !function.receives_values(block)) {
        uses.extend(live_ins(block).filter(|it| value.is_in(function.entry(block), it.1)).map(|it| it.0));
    }
    // A `BUNDLE` only repeats the operands of its members.
    for instr in function.instrs.ids().filter(|&instr| function.instrs[instr].role != Role::Bundle) {
        let sites = function.regs(instr).map(|(index, _)| Site::new(instr, index));
        uses.extend(sites.filter(|&site| is_use(site) && value.is_read_at(site)).map(Mention::Operand));
    }
    match mention {
        Mention::Operand(site) if function.reg_at(site).is_def() => definitions = vec![mention],
        _ => uses.extend((!definitions.contains(&mention)).then_some(mention)),
    }
    let in_order = |all: Vec<Mention>| all.into_iter().sorted_by_key(|it| it.range(function).start()).dedup().collect();
    [definitions, uses].map(in_order)
}

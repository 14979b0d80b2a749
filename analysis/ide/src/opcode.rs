//! The hover on an opcode: what LLVM's tables say about it on the function's CPU.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::target::{Cost, InstrFlags, Opcode, ResourceId, SchedClass, Subtarget};
use mir_syntax::statement::{lex, statements};
use mir_syntax::{TextRange, TextSize};

use super::signature::of_opcode;
use super::{Feature, View, code, cycles, number, plural};

const PROPERTIES: [(InstrFlags, &str); 25] = [
    (InstrFlags::GENERIC, "generic"),
    (InstrFlags::PSEUDO, "pseudo"),
    (InstrFlags::META, "emits no code"),
    (InstrFlags::CALL, "call"),
    (InstrFlags::RETURN, "return"),
    (InstrFlags::BRANCH, "branch"),
    (InstrFlags::INDIRECT_BRANCH, "indirect"),
    (InstrFlags::TERMINATOR, "terminator"),
    (InstrFlags::BARRIER, "barrier"),
    (InstrFlags::DELAY_SLOT, "has a delay slot"),
    (InstrFlags::TRAP, "trap"),
    (InstrFlags::COMPARE, "compare"),
    (InstrFlags::SELECT, "select"),
    (InstrFlags::MOVE_IMM, "moves an immediate"),
    (InstrFlags::MOVE_REG, "moves a register"),
    (InstrFlags::MAY_LOAD, "may load"),
    (InstrFlags::MAY_STORE, "may store"),
    (InstrFlags::MAY_RAISE_FP_EXCEPTION, "may raise a floating-point exception"),
    (InstrFlags::SIDE_EFFECTS, "has unmodelled side effects"),
    (InstrFlags::CONVERGENT, "convergent"),
    (InstrFlags::NOT_DUPLICABLE, "not duplicable"),
    (InstrFlags::PREDICABLE, "predicable"),
    (InstrFlags::COMMUTABLE, "commutable"),
    (InstrFlags::REMATERIALIZABLE, "rematerializable"),
    (InstrFlags::CHEAP_AS_A_MOVE, "as cheap as a move"),
];

pub(super) const FEATURE: Feature = Feature { line_hover, ..Feature::EMPTY };

/// The range and the description of the opcode at `offset`, from its line alone: the function is not parsed.
fn line_hover(view: &View<'_>, offset: TextSize) -> Option<(TextRange, String)> {
    let line = lex(view.chunk.code_at(offset)?);
    let mut opcodes = statements(&line).filter_map(|statement| Some(statement.0[statement.opcode()?]));
    let token = opcodes.find(|token| token.range().contains_inclusive(offset))?;
    let subtarget = view.document.setup(view.index).subtarget;
    Some((token.range(), describe(&subtarget, subtarget.target().opcode(token.text)?)))
}

fn describe(subtarget: &Subtarget, opcode: Opcode) -> String {
    let desc = subtarget.target().desc(opcode);
    let mut text = format!("**Opcode** {}\n", code(of_opcode(subtarget, opcode).label));

    let rows = [
        ("Properties", PROPERTIES.iter().filter(|row| desc.flags.contains(row.0)).map(|row| row.1).join(", ")),
        ("Size", if desc.size > 0 { plural(desc.size, "byte") } else { String::new() }),
        ("Timing", timing(subtarget, opcode)),
        ("Ports", ports(subtarget, opcode)),
    ];
    for (title, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
        _ = write!(text, "\n- {title}: {value}");
    }
    text
}

fn timing(subtarget: &Subtarget, opcode: Opcode) -> String {
    let cost = subtarget.cost(opcode);
    let Some(timing) = cost.timing() else { return "unknown".into() };
    let micro_ops = subtarget.sched_class(opcode).map(SchedClass::micro_ops);
    let latency = cycles(timing.latency.into());
    let mut text = format!("latency {latency}, reciprocal throughput {}", number(timing.rthroughput.into()));
    text.extend(micro_ops.map(|count| format!(", {}", plural(count, "micro-op"))));
    _ = match (cost, micro_ops.and(subtarget.cost_cpu())) {
        (Cost::Known(_), Some(cpu)) => write!(text, " on {}", code(cpu)),
        (Cost::Known(_), None) => Ok(()),
        (_, Some(cpu)) => write!(text, " (an estimate, from {})", code(cpu)),
        (_, None) => write!(text, " (an estimate)"),
    };
    text
}

/// LLVM counts a resource's cycles again on each group that contains it. They are shown once, on the smallest.
fn ports(subtarget: &Subtarget, opcode: Opcode) -> String {
    let mut used = subtarget
        .sched_class(opcode)
        .into_iter()
        .flat_map(SchedClass::resources)
        .sorted_by_key(|it| subtarget.sub_units(it.0).len())
        .collect_vec();
    let is_within = |inner: ResourceId, group: ResourceId| {
        let is_member = |unit| subtarget.sub_units(group).any(|member| member == unit);
        is_member(inner) || (subtarget.sub_units(inner).len() > 0 && subtarget.sub_units(inner).all(is_member))
    };
    for index in 0..used.len() {
        let (group, cycles) = used[index];
        let inner = used[..index].iter().filter(|&&(inner, _)| is_within(inner, group));
        used[index].1 = inner.fold(cycles, |left, &(_, taken)| left.saturating_sub(taken));
    }
    let shown = used.iter().filter(|(_, cycles)| *cycles > 0).map(|&(resource, cycles)| match cycles {
        1 => code(subtarget.resource_name(resource)),
        _ => format!("{} for {cycles} cycles", code(subtarget.resource_name(resource))),
    });
    shown.format(", ").to_string()
}

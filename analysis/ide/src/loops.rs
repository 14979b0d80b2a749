//! Loop nests: a hint on each block in a loop, the nest in its hover, and `irreducible-cycle`.

use std::fmt::Write;

use itertools::Itertools;
use mir_model::graph::CycleId;
use mir_model::ids::{BlockId, Id, positions};
use mir_model::ir::Operand;
use mir_model::target::InstrFlags;
use mir_syntax::TextRange;

use super::{Code, Cursor, Diagnostic, Feature, Hint, Hints, Rank, Severity, Spot, View, list, more, number, plural};
use crate::Links;
use crate::json::{CycleMembers, CycleReport, FunctionReport};
use crate::wording::loop_kind;

const IRREDUCIBLE_CYCLE: Code = Code {
    name: "irreducible-cycle",
    severity: Severity::Information,
    summary: "A CFG cycle can be entered at more than one block. It is no natural loop, so loop passes do not see it.",
    example: "bb.0:\n  JCC_1 %bb.2, 4, implicit undef $eflags\nbb.1:\n  NOOP\nbb.2:\n  JMP_1 %bb.1\n",
};

/// Entries in all are quadratic in a tangled function, so a diagnostic points at this many at most.
const RELATED_ENTRIES: usize = 16;
/// How many loops around a block its hover lists.
const SHOWN_LEVELS: usize = 8;

pub(super) const FEATURE: Feature = Feature {
    findings: &[(&IRREDUCIBLE_CYCLE, diagnostics)],
    hints: &[(Hints::LOOPS, hints)],
    hover,
    report,
    ..Feature::EMPTY
};

fn diagnostics(view: &View<'_>, out: &mut Vec<Diagnostic>) {
    let function = &view.function;
    let cycles = view.cycles();
    for cycle in cycles.ids().filter(|&cycle| !cycles.is_reducible(cycle)) {
        let mut entries: Vec<_> = cycles.unsorted_entries(cycle).take(RELATED_ENTRIES).collect();
        entries[1..].sort_unstable();
        let mut message = format!("irreducible CFG cycle, entered at {} (its header)", function.block_name(entries[0]));
        for &entry in &entries[1..] {
            _ = write!(message, ", {}", function.block_name(entry));
        }
        if cycles.entry_count(cycle) > entries.len() {
            _ = write!(message, " and {} more", cycles.entry_count(cycle) - entries.len());
        }
        let label = |block| function.block_syntax(block).label;
        let found = Diagnostic::new(&IRREDUCIBLE_CYCLE, label(entries[0]), message);
        out.push(found.with_each_related(entries[1..].iter().map(|&entry| label(entry)), "another entry"));
    }
}

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let cycles = view.cycles();
    for block in view.function.headers_in(range) {
        let Some(cycle) = cycles.innermost(block) else { continue };
        let kind = loop_kind(cycles.is_reducible(cycle));
        let role = match cycles.is_entry(cycle, block) {
            true if cycles.header(cycle) == block => " header,",
            true => " entry,",
            false => "",
        };
        let header = view.function.block_syntax(block).header;
        out.push(Hint::new(header, format!("{kind}{role} depth {}", cycles.depth(cycle))));
        out.push(Hint::new(header, times(view, block)).ranked(Rank::Background));
    }
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor, out: &mut Vec<String>) {
    match spot {
        Spot::Function => out.extend(forest(view)),
        Spot::Block(block) => {
            out.push(block_summary(view, block));
            out.extend(view.cycles().innermost(block).map(|cycle| nest(view, cycle)));
        }
        Spot::Operand(site) => {
            let from = view.function.parent(site.instr);
            if let Operand::Block(Some(to)) = *view.function.operand(site)
                && view.function.instrs[site.instr].flags.contains(InstrFlags::BRANCH)
            {
                out.extend(edge(view, from, to));
            }
        }
        _ => {}
    }
}

/// `×400`: how often the block runs per call.
fn times(view: &View<'_>, block: BlockId) -> String {
    crate::wording::frequency(view.frequency(block), view.frequencies_are_estimated())
}

fn links(view: &View<'_>, blocks: &[BlockId]) -> String {
    if blocks.is_empty() { "none".to_owned() } else { list(blocks.iter().map(|&block| view.block_link(block))) }
}

fn block_summary(view: &View<'_>, block: BlockId) -> String {
    let cfg = &view.function.cfg;
    let mut text = format!("**Block** {}", view.block_link(block));
    if !cfg.is_reachable(block) {
        text += " is unreachable";
    } else if view.frequencies_are_estimated() {
        let runs = number(view.frequency(block));
        _ = write!(text, " runs about {runs} times per call (the flow is too tangled to solve within the work budget)");
    } else {
        _ = write!(text, " runs {} per call", plural(number(view.frequency(block)), "time"));
    }
    _ = write!(text, "\n\n- Predecessors: {}", links(view, cfg.predecessors(block)));
    _ = write!(text, "\n- Successors: {}", links(view, cfg.successors(block)));
    if let Some(idom) = view.dominators().idom(block) {
        _ = write!(text, "\n- Immediate dominator: {}", view.block_link(idom));
    }
    text
}

fn loop_name(view: &View<'_>, cycle: CycleId) -> String {
    format!("{} at {}", loop_kind(view.cycles().is_reducible(cycle)), view.block_link(view.cycles().header(cycle)))
}

fn loop_line(view: &View<'_>, cycle: CycleId) -> String {
    let blocks = plural(view.cycles().blocks(cycle).len(), "block");
    let runs = times(view, view.cycles().header(cycle));
    format!("{}: depth {}, {blocks}, {runs}", loop_name(view, cycle), view.cycles().depth(cycle))
}

fn nest(view: &View<'_>, cycle: CycleId) -> String {
    let cycles = view.cycles();
    let cfg = &view.function.cfg;
    let mut text = format!("**In the** {}\n", loop_line(view, cycle));
    let blocks = cycles.blocks(cycle).iter().copied().sorted().collect_vec();
    let is_one_block = blocks.len() == 1;
    let mut rows = vec![("Blocks", blocks)];
    if !cycles.is_reducible(cycle) {
        rows.push(("Entries", cycles.entries(cycle)));
    }
    rows.extend([
        ("Preheader", view.preheader(cycle).into_iter().collect()),
        ("Latches", cycles.latches(cfg, cycle)),
        ("Exiting blocks", cycles.exiting(cfg, cycle)),
        ("Exits", cycles.exits(cfg, cycle)),
    ]);
    let children: Vec<_> = cycles.children(cycle).iter().map(|&child| cycles.header(child)).collect();
    rows.extend((!children.is_empty()).then_some(("Holds the loops at", children)));
    rows.retain(|(_, blocks)| !is_one_block || *blocks != [cycles.header(cycle)]);
    for (title, blocks) in rows {
        _ = write!(text, "\n- {title}: {}", links(view, &blocks));
    }
    for outer in std::iter::successors(cycles.parent(cycle), |&inner| cycles.parent(inner)).take(SHOWN_LEVELS) {
        _ = write!(text, "\n- Inside the {}", loop_line(view, outer));
    }
    text
}

fn forest(view: &View<'_>) -> Option<String> {
    const SHOWN: usize = 16;
    let cycles = view.cycles();
    let mut text = format!("**{}**\n", plural(Some(cycles.len()).filter(|&count| count > 0)?, "loop"));
    for cycle in cycles.ids().take(SHOWN) {
        _ = write!(text, "\n{}- {}", "  ".repeat(cycles.depth(cycle) as usize - 1), loop_line(view, cycle));
    }
    Some(text + &more(cycles.len(), SHOWN))
}

/// What a branch does to the nest, told by the smallest loop that holds both its ends.
fn edge(view: &View<'_>, from: BlockId, to: BlockId) -> Option<String> {
    let cycles = view.cycles();
    let (source, target) = (cycles.innermost(from), cycles.innermost(to));
    let common = source.zip(target).and_then(|(source, target)| cycles.smallest_common(source, target));
    let mut steps = Vec::new();
    steps.extend(source.filter(|&it| Some(it) != common).map(|cycle| format!("leaves the {}", loop_name(view, cycle))));
    steps.extend(target.filter(|&it| Some(it) != common).map(|cycle| format!("enters the {}", loop_name(view, cycle))));
    steps.extend(common.map(|cycle| match cycles.header(cycle) == to {
        true => format!("is a back edge of the {}", loop_name(view, cycle)),
        false => format!("stays in the {}", loop_name(view, cycle)),
    }));
    (!steps.is_empty()).then(|| format!("This branch {}.", steps.join(", and ")))
}

/// A cycle lists its nested blocks too, so a deep nest is quadratic. Past this many in all, the lists are left out.
const LISTED_CYCLE_BLOCKS: usize = 10_000_000;

fn report(view: &View<'_>, out: &mut FunctionReport) {
    let cycles = view.cycles();
    let cfg = &view.function.cfg;
    let is_listed = cycles.ids().map(|cycle| cycles.blocks(cycle).len()).sum::<usize>() <= LISTED_CYCLE_BLOCKS;
    let report = |cycle| CycleReport {
        source: None,
        depth: cycles.depth(cycle),
        parent: cycles.parent(cycle).map(Id::index),
        entries: if is_listed { positions(&cycles.entries(cycle)) } else { vec![cycles.header(cycle).index()] },
        members: is_listed.then(|| CycleMembers {
            blocks: positions(cycles.blocks(cycle)),
            latches: positions(&cycles.latches(cfg, cycle)),
            exiting: positions(&cycles.exiting(cfg, cycle)),
            exits: positions(&cycles.exits(cfg, cycle)),
            preheader: view.preheader(cycle).map(Id::index),
        }),
    };
    out.cycles = cycles.ids().map(report).collect();
}

//! What a region costs, what was erased and added, and what holds a loop up.

use std::fmt::Write;
use std::sync::Arc;

use itertools::Itertools;
use mir_db::Baseline;
use mir_db::baseline::Delta;
use mir_model::ids::{Id, InstrId};
use mir_model::target::Subtarget;
use mir_passes::cost::{CostSum, FunctionCosts, Region};
use mir_passes::diff::Fate;
use mir_syntax::{TextRange, TextSize, line_at};

use super::diff::Sides;
use super::report::time_delta;
use super::{bottleneck, wording};
use crate::json::Counts;
use crate::{Cursor, Links, Spot, View, code, cycles, list, more, number, plural};

/// How many instructions or regions a list shows.
const SHOWN: usize = 12;
/// How many characters of an instruction are shown.
const SHOWN_CHARS: usize = 100;

pub(super) fn hover(view: &View<'_>, Cursor { offset, spot }: Cursor, out: &mut Vec<String>) {
    let mut regions = Vec::new();
    match spot {
        Spot::Function => regions.push(Region::Function),
        Spot::Block(block) => {
            let cycle = view.costs().cycles().headed_by(block);
            let is_the_loop = cycle.is_some() && view.costs().is_duplicate(Region::Block(block));
            regions.extend((!is_the_loop).then_some(Region::Block(block)));
            regions.extend(cycle.map(Region::Loop));
        }
        Spot::Instr(instr) => {
            // The opcode's own section gives a known cost.
            if view.function.cost(instr).timing().is_none() {
                out.push("**Cost** unknown, so it is left out of every sum".to_owned());
            }
            regions.extend(marked_on_line(view, view.function.instr_syntax(instr).range.start()));
        }
        Spot::Elsewhere => regions.extend(marked_on_line(view, offset)),
        Spot::Operand(_) => {}
    }
    if regions.is_empty() {
        return;
    }
    let mut deltas = if spot == Spot::Function { view.document.check_deltas(view.index) } else { Vec::new() };
    if spot != Spot::Function || !matches!(view.document.baseline, Baseline::Checks) {
        deltas.splice(0..0, view.document.delta(view.index));
    }
    for region in regions {
        let changed = deltas.iter().filter_map(|delta| match delta.comparison.has_changed(region) {
            true => Some(changes(view, delta, region)),
            false => delta.comparison.looks_ahead.then(|| format!("**No change** {}", baseline_name(delta))),
        });
        out.push(changed.chain([totals(view, region)]).join("\n\n"));
    }
}

/// The regions that a comment on the line of `offset` names or ends.
fn marked_on_line(view: &View<'_>, offset: TextSize) -> Vec<Region> {
    let line = line_at(view.text(), offset).range();
    let regions = view.markers().regions.iter().enumerate();
    let is_on_line = |comments: &[TextRange]| comments.iter().any(|&comment| line.contains_range(comment));
    regions.filter(|(_, region)| is_on_line(&region.comments)).map(|(index, _)| Region::Marked(index)).collect()
}

/// ` on skylake`, and why if that is not the function's CPU.
fn model(subtarget: &Subtarget) -> String {
    match subtarget.cost_cpu() {
        Some(cpu) if subtarget.costs_are_fallback() => {
            format!(" on {}, which stands in as no CPU with a scheduling model is named", code(cpu))
        }
        Some(cpu) => format!(" on {}", code(cpu)),
        None => String::new(),
    }
}

fn totals(view: &View<'_>, region: Region) -> String {
    let costs = view.costs();
    let sum = costs.total(region);
    let title = wording::title(&costs, region, code);
    let size = plural(sum.instructions, "instruction");
    if costs.is_unknown(sum) {
        return format!("**Cost of the** {title}: unknown for {} of its {size}", sum.unknown);
    }
    if costs.has_only_size() {
        return format!("**{size}** in the {title}. LLVM has no scheduling model here, so there is no time");
    }
    let mut text = match wording::time(&costs, region) {
        Some(time) => format!("**{time}** for the {title}{}\n", model(&costs.subtarget)),
        None => format!("**Cost of the** {title}, which is timed with its loop\n"),
    };
    if let Region::Loop(cycle) = region {
        text.extend(bottleneck::bounds(view, cycle));
    }
    if let Some(time) = costs.time(region).filter(|time| number(time.weighted) != number(time.cycles)) {
        _ = write!(text, "\n- For each call of the function: {}", cycles(time.weighted));
    }
    if costs.time(region).is_some_and(|time| time.in_loops != 0.0) {
        text += "\n- Its loops run as often as the branch probabilities say, which is a guess unless they come from a profile";
    }
    text.extend(wording::spills(sum).map(|spills| format!("\n- {spills}")));
    _ = write!(text, "\n- {size}, whose reciprocal throughputs add up to {}", cycles(sum.cost));
    if sum.calls > 0 {
        _ = write!(text, "\n- Left out: the time of {}", plural(sum.calls, "callee"));
    }
    if sum.barriers > 0 {
        _ = write!(text, "\n- Left out: the wait for other waves at {}", plural(sum.barriers, "barrier"));
    }
    if sum.estimated > 0 && !costs.subtarget.costs_are_fallback() {
        _ = write!(text, "\n- Estimated, as no model has them: {}", plural(sum.estimated, "instruction"));
    }
    if sum.unknown > 0 {
        _ = write!(text, "\n- Left out, as their cost is unknown: {}", plural(sum.unknown, "instruction"));
    }
    if let Region::Marked(index) = region
        && let auxiliaries @ [_, ..] = &view.markers().regions[index].auxiliaries[..]
    {
        let links = list(auxiliaries.iter().map(|aux| view.instr_link(InstrId::new(aux.instr))));
        _ = write!(text, "\n- Auxiliary, not counted: {links}");
    }
    text
}

/// A name may hold a pass or a prefix from the file.
fn baseline_name(delta: &Delta) -> String {
    let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    wording::baseline(delta).split(' ').map(|word| if is_plain(word) { word.to_owned() } else { code(word) }).join(" ")
}

/// What was erased and added in `region`, which belongs to the function of `view`.
pub(super) fn changes(view: &View<'_>, delta: &Delta, region: Region) -> String {
    let comparison = &delta.comparison;
    let change = comparison.change(region);
    let score = comparison.score(region);
    let mut text = format!("**{}** {}", wording::delta_with_unit(&change, region), baseline_name(delta));
    let per_call = time_delta(&change).filter(|time| time.weighted != time.cycles);
    text.extend(per_call.map(|time| format!(", {} for each call", time.per_call())));
    text.extend(wording::by_probabilities(&change).map(|part| format!(", and besides {part}")));
    text.extend(wording::counts(&change).map(|count| format!(", {count}")));
    let occupancies = if region == Region::Function { comparison.occupancies() } else { None };
    text.extend(occupancies.map(|(old, new)| format!(", occupancy from {old} to {new}")));
    if !change.is_matched {
        _ = write!(text, "; the {} is {}", region.kind(), if comparison.looks_ahead { "removed" } else { "new" });
    }
    text.push('\n');
    let (old, new) = comparison.in_order((&comparison.current, Some(view)), (&comparison.baseline, None));
    instructions(&mut text, "Erased", &score.erased, score.before, old);
    instructions(&mut text, "Added", &score.added, score.after, new);
    kept_instructions(&mut text, view, delta, region);
    if text.ends_with('\n') {
        text += "\n- No instruction changed here, but a register, a branch's probability or the code around it did";
    }
    if region == Region::Function && view.document.is_dump() {
        _ = write!(
            text,
            "\n- In all: {}. *Show what this pass did* lists them",
            Counts::from(comparison.instrs().counts)
        );
    }
    let is_own_cpu = comparison.current.subtarget == view.function.subtarget;
    let sides = Sides::new(comparison, is_own_cpu.then(|| &**view));
    for peak in sides.peaks(region) {
        _ = write!(text, "\n- Peak pressure in {}: from {} to {}", code(peak.set), peak.old, peak.new);
    }
    if let (Some(old), Some(new)) = sides.iterations(region) {
        let [old, new] =
            [old, new].map(|found| format!("{} ({})", wording::iteration_time(found), wording::bottleneck(found)));
        if old != new {
            _ = write!(text, "\n- Per iteration: from {old} to {new}");
        }
    }
    if region == Region::Function {
        text += &changed_regions(view, delta);
    }
    text
}

/// A version of the function, with a view if it is the text on the screen, whose instructions are links.
type Side<'a> = (&'a Arc<FunctionCosts>, Option<&'a View<'a>>);

fn instructions(text: &mut String, verb: &str, all: &[InstrId], sum: CostSum, (costs, view): Side<'_>) {
    if !all.is_empty() {
        _ = write!(text, "\n- {verb}, cost {}:", wording::cost(costs, sum));
    }
    for &instr in all.iter().take(SHOWN) {
        let written = costs.instr_text(instr);
        let cut = written.char_indices().nth(SHOWN_CHARS).map(|(end, _)| format!("{}…", &written[..end]));
        let label = cut.as_deref().unwrap_or(written);
        let shown = view.map_or_else(|| code(label), |view| view.link(label, view.function.instr_syntax(instr).range));
        _ = write!(text, "\n  - {shown}: {}", wording::cost(costs, costs.sum([instr])));
    }
    *text += &more(all.len(), SHOWN).replace('-', "  -");
}

/// The instructions of `region` that kept their shapes, but moved or got other registers or flags.
fn kept_instructions(text: &mut String, view: &View<'_>, Delta { comparison, .. }: &Delta, region: Region) {
    let diff = comparison.instrs();
    let (old, new) = comparison.in_order(&comparison.current, &comparison.baseline);
    for (verb, fate) in [("Moved", Fate::Moved), ("Rewritten", Fate::Rewritten)] {
        let mut members = comparison.current.members(region);
        members.retain(|&instr| {
            let later = if comparison.looks_ahead { diff.instrs.to_new[instr] } else { Some(instr) };
            let is_kept = |later| diff.instrs.to_old[later].is_some_and(|it| old.shape(it) == new.shape(later));
            later.is_some_and(|later| diff.fates[later] == fate && is_kept(later))
        });
        if !members.is_empty() {
            _ = write!(text, "\n- {verb}: {}", list(members.iter().map(|&instr| view.instr_link(instr))));
        }
    }
}

/// Where in the function the change lies, the largest first.
fn changed_regions(view: &View<'_>, delta: &Delta) -> String {
    let costs = &delta.comparison.current;
    let weight = |region| delta.comparison.change(region).time_delta().map_or(0.0, |(time, _)| time.weighted.abs());
    let mut regions: Vec<_> = delta.comparison.changed_regions().filter(|&region| region != Region::Function).collect();
    regions.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    let one = |&region: &Region| {
        let title = wording::title(costs, region, |name| view.link(name, costs.head(region)));
        format!("{title} ({})", wording::delta(&delta.comparison.change(region)))
    };
    if regions.is_empty() { String::new() } else { format!("\n- Changed: {}", list(regions.iter().map(one))) }
}

//! Marks spills and reloads with what they hold, and counts them on the head of each loop.

use std::cell::LazyCell;

use itertools::Itertools;
use mir_model::ids::Id;
use mir_passes::cost::Region;
use mir_passes::spills::Spill;
use mir_passes::variables::Name;
use mir_syntax::TextRange;

use super::cost::wording;
use super::{Cursor, Feature, Hint, Hints, Spot, View, code, list, more, plural};
use crate::Links;
use crate::json::{FunctionReport, GpuSpills, SpillName};
use crate::source::{Held, held_by_spills};

/// How many slots a loop's hover lists.
const LISTED: usize = 16;

pub(super) const FEATURE: Feature = Feature {
    hints: &[(Hints::SPILLS, hints), (Hints::SPILLS, gpu_hint)],
    finding_hover: |view, cursor, out| out.extend(hover(view, cursor)),
    hover: |view, cursor, out| out.extend(summary(view, cursor)),
    report,
    ..Feature::EMPTY
};

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    if view.spills().is_empty() {
        return;
    }
    let costs = LazyCell::new(|| view.costs_in(range));
    let loops = view.loops_in(range).map(|(cycle, _)| Region::Loop(cycle));
    for region in view.name_in(range).map(|_| Region::Function).into_iter().chain(loops) {
        out.extend(wording::spills(costs.total(region)).map(|counts| Hint::new(costs.head(region), counts)));
    }
    let marked = function.instrs_in(range).filter_map(|instr| view.spill_at(instr)).collect_vec();
    for (&spill, held) in marked.iter().zip(held_by_spills(view, &marked, true)) {
        let line = function.instr_syntax(spill.instr).range;
        out.push(Hint::new(
            line,
            match held.label() {
                Some(held) if spill.is_folded || spill.loads && spill.stores => format!("{} of {held}", kind(spill)),
                Some(held) => format!("{}s {held}", kind(spill)),
                None => kind(spill).to_owned(),
            },
        ));
        out.extend(
            view.still_in_register(spill)
                .map(|site| Hint::new(line, format!("still in {}", &function.text[function.name_range(site)]))),
        );
    }
}

fn gpu_hint(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    out.extend(view.name_in(range).and_then(|name| Some(Hint::new(name, gpu_totals(view)?))));
}

fn gpu_totals(view: &View<'_>) -> Option<String> {
    let totals = view.function.target().arch().spill_totals(&view.function)?;
    let registers = totals.labelled().into_iter().filter(|&(count, _)| count > 0);
    let registers = registers.map(|(count, noun)| plural(count, noun)).reduce(|a, b| format!("{a} and {b}"));
    let scratch =
        totals.scratch_bytes.filter(|&bytes| bytes > 0).map(|bytes| format!("{} of scratch", plural(bytes, "byte")));
    registers.map(|it| it + " spilled").into_iter().chain(scratch).reduce(|a, b| format!("{a}, {b}"))
}

fn kind(spill: Spill) -> &'static str {
    match (spill.is_folded, spill.loads, spill.stores) {
        (_, true, true) => "folded reload and spill",
        (true, true, false) => "folded reload",
        (true, false, _) => "folded spill",
        (false, true, false) => "reload",
        (false, false, _) => "spill",
    }
}

fn hover(view: &View<'_>, Cursor { spot, .. }: Cursor) -> Option<String> {
    let Spot::Instr(instr) = spot else { return None };
    let spill = view.spill_at(instr)?;
    let runs = crate::wording::frequency(view.frequency(view.function.parent(instr)), false);
    let mut text =
        format!("**A {}** of {}, {runs} for each call\n", kind(spill), code(format!("%stack.{}", spill.slot)));
    text.extend(held_by_spills(view, &[spill], true)[0].markdown().map(|held| format!("\n- It holds {held}")));
    if let Some(site) = view.still_in_register(spill) {
        let register = code(&view.function.text[view.function.name_range(site)]);
        text +=
            &format!("\n- {register} still has that value from {}, so the load could go", view.instr_link(site.instr));
    }
    for (title, is_store) in [("Spilled at", true), ("Reloaded at", false)] {
        let others = view.spills().iter().filter(|other| other.slot == spill.slot && other.instr != instr);
        let others: Vec<_> = others.filter(|other| if is_store { other.stores } else { other.loads }).collect();
        if !others.is_empty() {
            text += &format!("\n- {title} {}", list(others.iter().map(|other| view.instr_link(other.instr))));
        }
    }
    Some(text)
}

/// What a loop spills, with the most often used slots first; and the totals of a GPU's function.
fn summary(view: &View<'_>, Cursor { spot, .. }: Cursor) -> Option<String> {
    let cycle = match spot {
        Spot::Function => return Some(format!("**Spills** {}", gpu_totals(view)?)),
        Spot::Block(block) => view.cycles().headed_by(block)?,
        _ => return None,
    };
    let block = |spill: &Spill| view.function.parent(spill.instr);
    let inside = view.spills().iter().copied().filter(|it| view.cycles().contains(cycle, block(it))).collect_vec();
    let named = inside
        .iter()
        .zip(held_by_spills(view, &inside, true))
        .map(|(spill, held)| ((spill.slot, held.markdown()), spill));
    let runs = |spills: &[&Spill]| spills.iter().map(|it| view.frequency(block(it))).sum::<f64>();
    let groups =
        named.into_group_map().into_iter().sorted_by(|a, b| runs(&b.1).total_cmp(&runs(&a.1)).then(a.0.cmp(&b.0)));
    let count = groups.len();
    let items = groups.take(LISTED).map(|((slot, held), spills)| {
        let reloads = spills.iter().filter(|it| it.loads).count() as u32;
        let counts = wording::spill_counts(spills.len() as u32 - reloads, reloads);
        let slot = view.link(format!("%stack.{slot}"), view.function.instr_syntax(spills[0].instr).range);
        format!("\n- {}{slot}: {}", held.map(|it| it + " in ").unwrap_or_default(), counts.unwrap_or_default())
    });
    (count > 0).then(|| format!("**Spilled in this loop**\n{}{}", items.format(""), more(count, LISTED)))
}

fn report(view: &View<'_>, out: &mut FunctionReport) {
    for (spill, Held { names, .. }) in view.spills().iter().zip(held_by_spills(view, view.spills(), false)) {
        out.spill_names.extend(names.into_iter().flatten().map(|name| {
            let (kind, names) = match name {
                Name::Variables(names) => ("variable", names),
                Name::Argument(name) => ("argument", vec![name]),
                Name::LoadedFrom(name) => ("loaded-from", vec![name]),
                Name::MadeFrom(names) => ("made-from", names),
                Name::Constant => ("constant", Vec::new()),
            };
            SpillName { instruction: spill.instr.index(), kind, names: names.into_iter().map(Into::into).collect() }
        }));
        out.repeated_reloads.extend(view.still_in_register(*spill).map(|_| spill.instr.index()));
    }
    let totals = view.function.target().arch().spill_totals(&view.function);
    out.gpu_spills =
        totals.map(|it| GpuSpills { scalar: it.scalar, vector: it.vector, scratch_bytes: it.scratch_bytes });
    let those = |keep: fn(&&Spill) -> bool| view.spills().iter().filter(keep).map(|it| it.instr.index()).collect();
    out.spills = those(|spill| !spill.loads);
    out.reloads = those(|spill| spill.loads);
    out.folded_spills = those(|spill| spill.is_folded);
}

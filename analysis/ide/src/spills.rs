//! Marks spills and reloads, and counts them on the head of each loop.

use std::cell::LazyCell;

use mir_model::ids::Id;
use mir_passes::cost::Region;
use mir_passes::spills::Spill;
use mir_syntax::TextRange;

use super::cost::wording;
use super::{Cursor, Feature, Hint, Hints, Spot, View, code, list, number};
use crate::Links;
use crate::json::FunctionReport;

pub(super) const FEATURE: Feature = Feature {
    hints: &[(Hints::SPILLS, hints)],
    finding_hover: |view, cursor, out| out.extend(hover(view, cursor)),
    report,
    ..Feature::EMPTY
};

fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let function = &view.function;
    if view.spills().is_empty() {
        return;
    }
    let costs = LazyCell::new(|| view.costs_in(range));
    let loops = function.headers_in(range).filter_map(|block| view.cycles().headed_by(block)).map(Region::Loop);
    for region in view.name_in(range).map(|_| Region::Function).into_iter().chain(loops) {
        out.extend(wording::spills(costs.total(region)).map(|counts| Hint::new(costs.head(region), counts)));
    }
    let marked = function.instrs_in(range).filter_map(|instr| view.spill_at(instr));
    out.extend(marked.map(|spill| Hint::new(function.instr_syntax(spill.instr).range, kind(spill))));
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
    let runs = number(view.frequency(view.function.parent(instr)));
    let mut text =
        format!("**A {}** of {}, ×{runs} for each call\n", kind(spill), code(format!("%stack.{}", spill.slot)));
    for (title, is_store) in [("Spilled at", true), ("Reloaded at", false)] {
        let others = view.spills().iter().filter(|other| other.slot == spill.slot && other.instr != instr);
        let others: Vec<_> = others.filter(|other| if is_store { other.stores } else { other.loads }).collect();
        if !others.is_empty() {
            text += &format!("\n- {title} {}", list(others.iter().map(|other| view.instr_link(other.instr))));
        }
    }
    Some(text)
}

fn report(view: &View<'_>, out: &mut FunctionReport) {
    let those = |keep: fn(&&Spill) -> bool| view.spills().iter().filter(keep).map(|it| it.instr.index()).collect();
    out.spills = those(|spill| !spill.loads);
    out.reloads = those(|spill| spill.loads);
    out.folded_spills = those(|spill| spill.is_folded);
}

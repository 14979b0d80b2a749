//! This feature's part of the JSON.

use mir_model::ids::Id;
use mir_passes::pressure::reuse::{Tie, Verdict};

use crate::View;
use crate::json::{AliasReport, CopyReport, FunctionReport, ReuseReport, SetReport};

pub(super) fn report(view: &View<'_>, out: &mut FunctionReport) {
    let function = &view.function;
    let name = |vreg| function.vreg_name(vreg).to_string();
    out.pressure = view.profile().map(|profile| {
        let peaks = profile.peaks(profile.slots()).into_iter().map(|(set, slot)| SetReport {
            set: profile.sets[set].name,
            peak: profile.at(set, slot),
            peak_virtual: profile.most_virtual(set),
            peak_coalesced: view.coalesced_profile().unwrap_or(profile).peak_of(profile.sets[set].name),
            limit: profile.sets[set].limit,
            instruction: function.at_slot(slot).1.map(Id::index),
        });
        peaks.collect()
    });
    let best = view.reuse().chunk_by(|a, b| a.user == b.user).filter_map(super::reuse::best);
    let reuse = best.filter(|reuse| !matches!(reuse.verdict, Verdict::Refused(_))).map(|reuse| ReuseReport {
        def: function.defs(reuse.source)[0].instr.index(),
        r#use: reuse.user.index(),
        applied: matches!(reuse.verdict, Verdict::Applied(_)),
    });
    let copies = view.reuse().iter().filter(|reuse| reuse.tie == Tie::NeedsCopy);
    let copies = copies.map(|reuse| CopyReport { instruction: reuse.user.index(), register: name(reuse.source) });
    let aliases = view.aliases().admitted().map(|alias| AliasReport {
        register: name(alias.value),
        base: name(alias.root),
        offset: alias.offset,
        elements: alias.elements,
        element_bits: alias.element_bits,
    });
    out.occupancy = super::occupancy::report(view);
    out.reuse = reuse.collect();
    out.tied_copies = copies.collect();
    out.surviving_copies = super::survivors::report(view);
    out.aliases = aliases.collect();
    out.alias_no_ops = view.aliases().no_ops.iter().map(|(instr, _)| instr.index()).collect();
    for (block, report) in function.blocks().zip(&mut out.blocks) {
        report.live_in = view.live_in(block).map(|live| live.map(name).collect());
    }
}

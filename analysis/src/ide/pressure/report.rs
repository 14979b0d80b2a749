//! This feature's part of the JSON.

use serde::Serialize;

use crate::ide::view::View;
use crate::ids::{BlockId, Id};
use crate::passes::pressure::reuse::{Tie, Verdict};

#[derive(Serialize)]
pub(in crate::ide) struct Report {
    /// `None` if liveness ran out of its step budget.
    pressure: Option<Vec<SetReport>>,
    reuse: Vec<ReuseReport>,
    tied_copies: Vec<CopyReport>,
    aliases: Vec<AliasReport>,
    alias_no_ops: Vec<usize>,
}

#[derive(Serialize)]
struct SetReport {
    set: &'static str,
    peak: u32,
    peak_virtual: u32,
    limit: Option<u32>,
    instruction: Option<usize>,
}

#[derive(Serialize)]
struct ReuseReport {
    def: usize,
    r#use: usize,
    applied: bool,
}

#[derive(Serialize)]
struct CopyReport {
    instruction: usize,
    register: String,
}

#[derive(Serialize)]
struct AliasReport {
    register: String,
    base: String,
    offset: u32,
    elements: u32,
    element_bits: u32,
}

pub(in crate::ide) fn report(view: &View<'_>) -> Report {
    let (facts, function) = (view.facts(), view.function());
    let name = |vreg| function.vreg_name(vreg).to_string();
    let pressure = facts.profile().map(|profile| {
        let peaks = profile.peaks(profile.slots()).into_iter().map(|(set, slot)| SetReport {
            set: profile.sets[set].name,
            peak: profile.at(set, slot),
            peak_virtual: profile.most_virtual(set),
            limit: profile.sets[set].limit,
            instruction: function.at_slot(slot).1.map(Id::index),
        });
        peaks.collect()
    });
    let best = facts.reuse().chunk_by(|a, b| a.user == b.user).filter_map(super::reuse::best);
    let reuse = best.filter(|reuse| !matches!(reuse.verdict, Verdict::Refused(_))).map(|reuse| ReuseReport {
        def: function.defs(reuse.source)[0].instr.index(),
        r#use: reuse.user.index(),
        applied: matches!(reuse.verdict, Verdict::Applied(_)),
    });
    let copies = facts.reuse().iter().filter(|reuse| reuse.tie == Tie::NeedsCopy);
    let copies = copies.map(|reuse| CopyReport { instruction: reuse.user.index(), register: name(reuse.source) });
    let aliases = facts.aliases().admitted().map(|alias| AliasReport {
        register: name(alias.value),
        base: name(alias.root),
        offset: alias.offset,
        elements: alias.elements,
        element_bits: alias.element_bits,
    });
    Report {
        pressure,
        reuse: reuse.collect(),
        tied_copies: copies.collect(),
        aliases: aliases.collect(),
        alias_no_ops: facts.aliases().no_ops.iter().map(|(instr, _)| instr.index()).collect(),
    }
}

/// The virtual registers that are live into `block`; `None` if that is unknown.
pub(in crate::ide) fn live_in_names(view: &View<'_>, block: BlockId) -> Option<Vec<String>> {
    Some(view.facts().live_in(block)?.map(|vreg| view.function().vreg_name(vreg).to_string()).collect())
}

//! The pressure feature.

use serde::Serialize;

use super::feature::Feature;
use super::view::View;

pub(super) struct Pressure;

impl Feature for Pressure {}

/// This feature's fields in a function's JSON.
#[derive(Serialize)]
pub(super) struct Report {
    pressure: Vec<SetReport>,
}

#[derive(Serialize)]
struct SetReport {
    set: &'static str,
    peak: u32,
    peak_virtual: u32,
    limit: Option<u32>,
}

pub(super) fn report(view: &View<'_>) -> Report {
    let pressure = view.facts().profile().into_iter().flat_map(|profile| {
        profile.peaks(profile.slots()).into_iter().map(|(set, slot)| SetReport {
            set: profile.sets[set].name,
            peak: profile.at(set, slot),
            peak_virtual: profile.most_virtual(set),
            limit: profile.sets[set].limit,
        })
    });
    Report { pressure: pressure.collect() }
}

/// The virtual registers that are live into `block`; `None` if that is unknown.
pub(super) fn live_in_names(view: &View<'_>, block: crate::ids::BlockId) -> Option<Vec<String>> {
    Some(view.facts().live_in(block)?.map(|vreg| view.function().vreg_name(vreg).to_string()).collect())
}

//! How costs and their changes are put in a few words.

use crate::ide::{cycles, number, plural, signed, tilde};
use crate::passes::cost::{Bottleneck, Change, CostSum, FunctionCosts, Iteration, Region};

/// `3.5`, `~3.5` if any of it is estimated, `3.5 + 2 unknown` or `unknown`.
pub(super) fn cost(costs: &FunctionCosts, sum: CostSum) -> String {
    let known = format!("{}{}", tilde(sum.estimated > 0), number(sum.cost));
    match sum.unknown {
        0 => known,
        _ if costs.is_unknown(sum) => "unknown".to_owned(),
        unknown => format!("{known} + {unknown} unknown"),
    }
}

/// `−0.5`, or `−0.5 ± unknown` if instructions of unknown cost came or went.
pub(super) fn delta(change: &Change) -> String {
    format!("{}{}", signed(change.delta()), if change.is_partial() { " ± unknown" } else { "" })
}

/// `−0.5 since opened, weighted −4`, or `new since opened`. The weighted delta is left out where it is the same.
pub(super) fn change(change: &Change, baseline: &str, looks_ahead: bool) -> String {
    let weighted = signed(change.weighted_delta());
    match change.is_matched {
        false => format!("{} {baseline}", if looks_ahead { "removed" } else { "new" }),
        true if weighted == signed(change.delta()) => format!("{} {baseline}", delta(change)),
        true => format!("{} {baseline}, weighted {weighted}", delta(change)),
    }
}

/// `loop at bb.3`, with the name written by `quote`.
pub(super) fn title(costs: &FunctionCosts, region: Region, quote: impl Fn(String) -> String) -> String {
    let kind = match region {
        Region::Function => "function",
        Region::Marked(_) => "region",
        Region::Loop(_) => "loop at",
        Region::Block(_) => "block",
    };
    format!("{kind} {}", quote(costs.name(region)))
}

/// `+2 instructions` after `separator`, or nothing if the size is the same.
pub(super) fn size(change: &Change, separator: &str) -> String {
    match change.size_delta() {
        0 => String::new(),
        delta => format!("{separator}{}", plural(signed(delta as f64), "instruction")),
    }
}

/// `≈4 cycles`, or `≥4 cycles` if some of the time is unknown.
pub(super) fn time(iteration: &Iteration) -> String {
    format!("{}{}", if iteration.is_partial { '≥' } else { '≈' }, cycles(iteration.cycles()))
}

pub(super) fn bottleneck(iteration: &Iteration) -> &'static str {
    match iteration.bottleneck() {
        Bottleneck::Latency => "latency chain",
        Bottleneck::Port => iteration.resource.unwrap_or("throughput"),
        Bottleneck::Issue => "issue width",
        Bottleneck::Stalls => "in-order stalls",
    }
}

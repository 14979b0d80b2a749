//! The words that crossings, bank copies and predictions share.

use mir_model::arch::Rewrite;
use mir_passes::domains::{Basis, Penalty};

use crate::{View, code, cycles};

/// `+2 cycles`, or `~1 cycle` for an estimate.
pub(super) fn delay(penalty: Penalty) -> String {
    format!("{}{}", if penalty.is_estimate() { "~" } else { "+" }, cycles(penalty.cycles.into()))
}

/// A list item that gives a penalty, its source and its total.
pub(super) fn cost_item(view: &View<'_>, penalty: Penalty, frequency: f64) -> String {
    let subtarget = &view.function.subtarget;
    let basis = match penalty.basis {
        Basis::Setting => "from the setting `domains.penalties`".to_owned(),
        Basis::Source(source) => format!("on {}; source: {source}", code(subtarget.tune_cpu())),
        Basis::Latency { opcode, is_estimate } => {
            let cpu = subtarget.cost_cpu().map(|cpu| format!(" on {}", code(cpu))).unwrap_or_default();
            format!("{}the latency of {}{cpu}", if is_estimate { "an estimate: " } else { "" }, code(opcode))
        }
        Basis::Estimate => format!("an estimate: no figure is established for {}", code(subtarget.tune_cpu())),
    };
    let total = cycles(f64::from(penalty.cycles) * frequency);
    format!(
        "\n- Cost: {} ({basis}), {}: {total} per call",
        cycles(penalty.cycles.into()),
        crate::wording::frequency(frequency, false)
    )
}

/// A list item that says whether the delay lengthens a loop.
pub(super) fn chain_item(is_loop_carried: Option<bool>) -> &'static str {
    match is_loop_carried {
        Some(true) => "\n- It is on a loop-carried dependence chain, so every iteration waits for it",
        Some(false) => "\n- No innermost loop carries a dependence through it, so other work may hide it",
        None => "",
    }
}

/// `BLENDPSrri with immediate 12`, with the opcode passed through `show`.
pub(super) fn new_form(view: &View<'_>, rewrite: Rewrite, show: impl Fn(&str) -> String) -> String {
    let opcode = show(view.function.target().opcode_name(rewrite.opcode));
    rewrite.immediate.map_or_else(|| opcode.clone(), |(_, value)| format!("{opcode} with immediate {value}"))
}

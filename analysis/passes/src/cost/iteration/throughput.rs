//! The bounds that no order of the instructions gets round: the busiest resource and the issue width.

use mir_model::target::{ResourceId, Subtarget};
use smallvec::SmallVec;

use super::body::Steps;

/// The cycles on the busiest resource, and which that is. What the model does not have counts as one nameless resource.
pub(super) fn busiest(subtarget: &Subtarget, body: &Steps) -> (f64, Option<ResourceId>) {
    let mut pressure = SmallVec::<[(ResourceId, f64); 32]>::new();
    let mut unmodelled = 0.0;
    for step in body.iter() {
        if step.class.is_none() && step.micro_ops > 0 {
            unmodelled += step.share * f64::from(step.timing.rthroughput);
        }
        for (resource, cycles) in step.resources() {
            let cycles = step.share * f64::from(cycles);
            match pressure.iter_mut().find(|entry| entry.0 == resource) {
                Some(entry) => entry.1 += cycles,
                None => pressure.push((resource, cycles)),
            }
        }
    }
    let per_unit =
        pressure.into_iter().map(|(it, cycles)| (cycles / f64::from(subtarget.resource_units(it)), Some(it)));
    per_unit.chain([(unmodelled, None)]).max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).unwrap_or_default()
}

/// The micro-ops over the issue width.
pub(super) fn issue(subtarget: &Subtarget, body: &Steps) -> f64 {
    body.iter().map(|step| step.share * f64::from(step.micro_ops)).sum::<f64>() / f64::from(subtarget.issue_width())
}

/// The same where the micro-ops of an instruction are dispatched together, so that a cycle may end with slots unused.
pub(super) fn issue_in_loop(subtarget: &Subtarget, body: &Steps) -> f64 {
    if subtarget.is_in_order() {
        return issue(subtarget, body);
    }
    // The slot in which an iteration starts comes round again within this many iterations.
    let width = subtarget.issue_width().min(16);
    let mut slot = 0;
    let mut unused = 0.0;
    for iteration in 0..3 * width {
        for step in body.iter() {
            let micro_ops = step.micro_ops;
            if slot > 0 && slot + micro_ops > width {
                unused += if iteration < width { 0.0 } else { step.share * f64::from(width - slot) };
                slot = 0;
            }
            slot += micro_ops;
            if slot >= width {
                slot %= width;
            }
        }
    }
    issue(subtarget, body) + unused / f64::from(2 * width * width)
}

//! How many waves of a GPU function run at once, what limits that, and what the next step needs.

use mir_model::arch::{Budget, Limiter, Occupancy};
use mir_syntax::TextRange;

use super::slot_link;
use crate::json::OccupancyReport;
use crate::{Hint, View, plural};

pub(super) fn hints(view: &View<'_>, range: TextRange, out: &mut Vec<Hint>) {
    let Some(name) = view.name_in(range) else { return };
    let Some((budget, occupancy)) = view.occupancy() else { return };
    let mark = if budget.lacks_facts {
        "at most "
    } else if view.function.mentions_vregs() {
        "~"
    } else {
        ""
    };
    let cause = cause(view, budget, occupancy).map_or(String::new(), |cause| format!(" ({cause})"));
    out.push(Hint::new(name, format!("occupancy {mark}{}{cause}", occupancy.waves)));
}

pub(super) fn hover(view: &View<'_>) -> Option<String> {
    let (budget, occupancy) = view.occupancy()?;
    let bound = if budget.lacks_facts { "at most " } else { "" };
    let mut text = format!("**Occupancy** {bound}{} on each SIMD", plural(occupancy.waves as usize, "wave"));
    text += &cause(view, budget, occupancy).map_or(", the most that it runs".to_owned(), |cause| format!(": {cause}"));
    if let Limiter::Registers { set, .. } = occupancy.limiter
        && let Some((_, slot)) = view.coalesced_profile()?.fullest_of(set)
    {
        text += &format!("\n\n- The pressure peaks at {}", slot_link(view, slot));
    } else {
        text.push('\n');
    }
    text += &format!(
        "\n- The budget is {} vector registers, which leaves room for {}",
        budget.registers,
        plural(budget.least_waves as usize, "wave")
    );
    if budget.is_assumed {
        text += "\n- The dump lacks the function's attributes, so a work-group of one wave and no LDS are assumed";
    } else if budget.lacks_facts {
        text += "\n- The function uses LDS, and the dump does not tell how much";
    }
    if view.function.mentions_vregs() {
        text += "\n- This is a forecast from the peak pressure, as registers are not allocated yet";
    }
    Some(text)
}

pub(super) fn report(view: &View<'_>) -> Option<OccupancyReport> {
    let (budget, Occupancy { waves, limiter }) = view.occupancy()?;
    let limited_by = match limiter {
        Limiter::Hardware => "hardware",
        Limiter::Request => "waves-per-eu",
        Limiter::WorkGroup => "work-group",
        Limiter::LocalMemory => "lds",
        Limiter::Registers { set, .. } => set,
    };
    Some(OccupancyReport { waves, at_most: budget.lacks_facts, limited_by, register_budget: budget.registers })
}

fn cause(view: &View<'_>, budget: Budget, occupancy: Occupancy) -> Option<String> {
    Some(match occupancy.limiter {
        Limiter::Hardware => return None,
        Limiter::Request => "as its attributes ask".to_owned(),
        Limiter::WorkGroup => "by the work-group size".to_owned(),
        Limiter::LocalMemory => format!("{} bytes of LDS", budget.local_memory),
        Limiter::Registers { set, used, next, next_waves } => {
            let files = view.function.target().arch_tables().register_files;
            let label = files.iter().find(|file| file.set == set).map_or(set, |file| file.label);
            let step =
                if next_waves > occupancy.waves { format!("; {next} gives {next_waves}") } else { String::new() };
            format!("{used} {label}s{step}")
        }
    })
}

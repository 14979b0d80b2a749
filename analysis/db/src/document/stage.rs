//! Which passes a function has been through, where its own text does not tell.

use mir_model::ir::Waits;
use mir_model::target::Target;
use mir_syntax::lit::RunLine;

use super::Document;
use super::pipeline::{is_spelt, undashed_name};

/// Whether a GPU's function has its waits, and its wait states; `None` where nothing outside the function tells.
pub(super) fn stage(
    document: &Document,
    function: usize,
    run: Option<&RunLine>,
    waits: &dyn Waits,
) -> [Option<bool>; 2] {
    let (late_passes, states_pass) = waits.late_passes();
    let position = |name: &str| late_passes.iter().position(|pass| is_spelt(pass, name));
    if let Some(banner) = document.banner(function) {
        let name = undashed_name(&banner, &document.options.targets);
        let done = name.as_deref().and_then(position).map_or(0, |it| it + usize::from(!banner.is_before));
        return [Some(done > 0), Some(done > states_pass)];
    }
    // A test of a late pass is often a sketch without waits, so a `RUN:` line can only rule them out.
    let first = run.and_then(|run| run.passes.first()).filter(|&pass| pass != "none");
    let done = first.map_or(usize::MAX, |pass| position(&pass.replace('-', "")).unwrap_or(0));
    let part = document.part_of(function);
    let shows_states = |function| {
        let chunk = document.function_chunk(function).1;
        *chunk.shows_wait_states.get_or_init(|| waits.shows_wait_states(&chunk.text))
    };
    let has_states = match done > states_pass {
        true => part.shows_wait_states.get_or_init(|| part.functions.clone().any(shows_states)).then_some(true),
        false => Some(false),
    };
    [(done == 0).then_some(false), has_states]
}

/// Whether a combiner of GlobalISel is still to come, though registers have their banks.
pub(super) fn awaits_combiner(document: &Document, function: usize, run: Option<&RunLine>, target: &Target) -> bool {
    let is_combiner = |name: &str| name.contains("combiner");
    let precedes_one = |banner: mir_syntax::Banner| {
        let name = banner.short_name();
        name.contains("regbank") && (banner.is_before || !is_combiner(name))
    };
    run.is_some_and(|run| run.passes.iter().any(|pass| is_combiner(pass)))
        || (target.arch_tables().combines_after_banks && document.banner(function).is_some_and(precedes_one))
}

/// A test with FileCheck has passed with some LLVM, and the legalizer's rules change with every release.
pub(super) fn skips_legality_check(run: &RunLine) -> bool {
    let checks = |pass: &String| ["none", "regbankselect", "instruction-select"].contains(&pass.as_str());
    let meets_check = if run.passes.is_empty() { run.stop.is_none() } else { run.passes.iter().any(checks) };
    !meets_check
        || run.has_flag("disable-gisel-legality-check")
        || run.expects_failure
        || !run.check_prefixes.is_empty()
}

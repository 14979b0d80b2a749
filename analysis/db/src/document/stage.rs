//! Whether a GPU's function has been through the passes that insert its waits and its wait states.

use mir_syntax::lit::RunLine;

use super::Document;
use super::pipeline::{is_spelt, undashed_name};
use mir_model::ir::Waits;

/// For the waits and for the wait states; `None` where nothing outside the function tells.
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

//! What a fix does to the function's time, for its title. It is measured on the edited text, as the delta will be.

use mir_passes::cost::{Change, Region};

use super::report::time_delta;
use super::wording;
use crate::{Fix, TextEdit, View};

/// The part of a fix that one of LLVM's passes would make by itself.
pub(crate) struct ByLlvm {
    pub(crate) pass: &'static str,
    pub(crate) edits: Vec<TextEdit>,
}

/// A quick fix whose title gives the change in the text as it stands.
pub(crate) fn timed_fix(view: &View<'_>, title: &str, edits: Vec<TextEdit>, by_llvm: &ByLlvm) -> Fix {
    let note = if by_llvm.edits == edits { format!("; {} would do so too", by_llvm.pass) } else { String::new() };
    let spills = if view.adds_spills(&edits) { "; it would spill" } else { "" };
    Fix { title: format!("{title} ({}{spills}{note})", change_between(view, &[], &edits)), edits }
}

/// A fix whose title gives only what it gains over LLVM.
pub(crate) fn net_fix(view: &View<'_>, title: &str, edits: Vec<TextEdit>, by_llvm: &ByLlvm) -> Fix {
    let note = match &by_llvm.edits[..] {
        [] => change_between(view, &[], &edits),
        all if all == edits => format!("no gain: {} would do so too", by_llvm.pass),
        some => format!("{} beyond {}", change_between(view, some, &edits), by_llvm.pass),
    };
    Fix { title: format!("{title} ({note})"), edits }
}

fn change_between(view: &View<'_>, old: &[TextEdit], new: &[TextEdit]) -> String {
    let [old, new] = [old, new].map(|edits| {
        if edits.is_empty() {
            return view.costs();
        }
        view.after(edits).costs().clone()
    });
    let whole = Region::Function;
    let times = old.time(whole).zip(new.time(whole));
    let change = Change {
        old: old.total(whole),
        new: new.total(whole),
        times,
        times_of_code: None,
        has_only_size: new.has_only_size(),
        is_matched: true,
        has_data_flow: true,
        behaves_otherwise: false,
        is_fallback: false,
    };
    match time_delta(&change) {
        Some(delta) if delta.cycles == 0.0 && change.size_delta() != 0 => wording::counts(&change).take(1).collect(),
        _ => wording::delta_with_unit(&change, whole),
    }
}

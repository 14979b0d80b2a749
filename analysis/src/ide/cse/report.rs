//! This feature's fields in a function's JSON.

use serde::Serialize;

use crate::ide::view::View;
use crate::ids::Id;
use crate::passes::cse::Repeat;

#[derive(Serialize)]
pub(in crate::ide) struct Report {
    cse: Vec<RepeatReport>,
}

#[derive(Serialize)]
struct RepeatReport {
    instruction: usize,
    original: usize,
    commuted: bool,
}

pub(in crate::ide) fn report(view: &View<'_>) -> Report {
    let one = |repeat: &Repeat| RepeatReport {
        instruction: repeat.instr.index(),
        original: repeat.original.index(),
        commuted: repeat.is_commuted,
    };
    Report { cse: view.facts().repeats().all.iter().map(one).collect() }
}
